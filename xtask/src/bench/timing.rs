//! Runs command lines, and takes their time and peak memory.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::peers;

/// Command lines that run one after the other, each with its program first.
pub type Workload = Vec<Vec<OsString>>;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The median over the rounds.
    pub seconds: f64,
    /// The largest resident size of any one process.
    pub peak_mebibytes: f64,
}

/// One process for each input: `start`, the input, and `end`.
pub fn one_process_each(start: &[&dyn AsRef<OsStr>], inputs: &[PathBuf], end: &[&dyn AsRef<OsStr>]) -> Workload {
    let line = |input: &PathBuf| {
        start.iter().copied().chain([input as _]).chain(end.iter().copied()).map(OsString::from).collect()
    };
    inputs.iter().map(line).collect()
}

/// The inputs on which a program succeeds, so that a peer is timed only on what it can do.
pub fn accepted(inputs: &[PathBuf], workload: impl Fn(&[PathBuf]) -> Workload) -> Result<Vec<PathBuf>> {
    let accepted = inputs.chunks(1).filter(|input| seconds(&workload(input)).is_ok());
    let accepted: Vec<_> = accepted.flatten().cloned().collect();
    ensure!(!accepted.is_empty(), "{:?} fails on every input; see `scripts/setup`", workload(inputs).first());
    Ok(accepted)
}

/// The workloads take turns, so that a change in the machine's load falls on all of them.
pub fn measure<const N: usize>(workloads: [&Workload; N], rounds: usize) -> Result<[Cost; N]> {
    measure_with_reset(workloads, rounds, || Ok(()))
}

/// `reset` runs before each workload, off the clock.
pub fn measure_with_reset<const N: usize>(
    workloads: [&Workload; N],
    rounds: usize,
    reset: impl Fn() -> Result<()>,
) -> Result<[Cost; N]> {
    let mut costs = workloads.map(|_| Cost { seconds: 0.0, peak_mebibytes: 0.0 });
    let mut times = workloads.map(|_| Vec::new());
    // This run also warms the caches.
    for (cost, workload) in costs.iter_mut().zip(workloads) {
        reset()?;
        cost.peak_mebibytes = peak_mebibytes(workload)?;
    }
    for _ in 0..rounds {
        for (times, workload) in times.iter_mut().zip(workloads) {
            reset()?;
            times.push(seconds(workload)?);
        }
    }
    for (cost, mut times) in costs.iter_mut().zip(times) {
        times.sort_by(f64::total_cmp);
        cost.seconds = times[rounds / 2];
    }
    Ok(costs)
}

fn seconds(workload: &Workload) -> Result<f64> {
    let start = Instant::now();
    for line in workload {
        let status = Command::new(&line[0]).args(&line[1..]).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        ensure!(status.success(), "{line:?} failed");
    }
    Ok(start.elapsed().as_secs_f64())
}

fn peak_mebibytes(workload: &Workload) -> Result<f64> {
    workload.iter().try_fold(0.0, |peak: f64, line| {
        let output = peers::run(Command::new("time").args(["--format", "\n%M"]).args(line).stdout(Stdio::null()))?;
        let kibibytes =
            String::from_utf8_lossy(&output.stderr).lines().last().and_then(|last| last.parse::<f64>().ok());
        Ok(peak.max(kibibytes.context("GNU time gave no size; run `scripts/setup bench`")? / 1024.0))
    })
}
