//! `cargo xtask bench`: time and peak memory, as ratios to a peer that runs in the same minute.

mod assembly;
mod compile;
mod link;
mod llvm;
mod opt;
mod port;
mod validate;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::peers;

#[derive(clap::Subcommand)]
pub enum Benchmark {
    /// The assembler and the disassembler, beside SPIRV-Tools.
    Assembly(assembly::Options),
    /// The OpenCL C compiler, beside clang.
    Compile,
    /// LLVM IR to SPIR-V, beside `llvm-spirv` and `llc`.
    Llvm,
    /// The optimizer, beside `spirv-opt` and `clang -O2`.
    Opt(opt::Options),
    /// The linker, beside `spirv-link`.
    Link,
    /// Porting, beside `cp`.
    Port,
    /// The validator, beside `spirv-val`.
    Validate,
}

pub fn run(benchmark: &Benchmark) -> Result<()> {
    match benchmark {
        Benchmark::Assembly(options) => assembly::run(options),
        Benchmark::Compile => compile::run(),
        Benchmark::Llvm => llvm::run(),
        Benchmark::Opt(options) => opt::run(options),
        Benchmark::Link => link::run(),
        Benchmark::Port => port::run(),
        Benchmark::Validate => validate::run(),
    }
}

/// The name of the installed release of SPIRV-Tools; its folder, and one in `work` with kferry under the same names.
fn spirv_tools(work: &Path) -> Result<(String, [PathBuf; 2])> {
    let (peer, ours) = (peers::installed("khronos", "khronos/bin")?, work.join("bin"));
    peers::run(Command::new(peers::kferry()?).arg("aliases").arg(&ours))?;
    let version = peers::run(Command::new(peer.join("spirv-as")).arg("--version"))?.stdout;
    Ok((String::from_utf8_lossy(&version).split(' ').take(2).collect::<Vec<_>>().join(" "), [peer, ours]))
}

/// Command lines that run one after the other, each with its program first.
type Workload = Vec<Vec<OsString>>;

struct Cost {
    /// The median over the rounds.
    seconds: f64,
    /// The largest resident size of any one process.
    peak_mebibytes: f64,
}

/// The workloads take turns, so that a change in the machine's load falls on all of them.
fn measure<const N: usize>(workloads: [&Workload; N], rounds: usize) -> Result<[Cost; N]> {
    measure_with_reset(workloads, rounds, || Ok(()))
}

/// `reset` runs before each workload, off the clock.
fn measure_with_reset<const N: usize>(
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

/// Starts a Markdown table for [`print_comparison`].
fn print_heading(peer: &str) {
    println!("| Job | {peer} | kferry | Times as fast | Peak memory, peer | kferry |\n|---|--:|--:|--:|--:|--:|");
}

fn print_comparison(job: &str, [peer, ours]: &[Cost; 2]) {
    println!(
        "| {job} | {:.1} ms | {:.1} ms | {:.1} | {:.1} MiB | {:.1} MiB |",
        peer.seconds * 1e3,
        ours.seconds * 1e3,
        peer.seconds / ours.seconds,
        peer.peak_mebibytes,
        ours.peak_mebibytes
    );
}
