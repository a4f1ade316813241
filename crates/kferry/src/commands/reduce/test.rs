//! Runs the user's test, and stops it on a time limit or a signal.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result};
use kferry_base::printable;
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::TempDir;

/// A running test is looked at after a tenth of its time so far, within these bounds.
const SHORTEST_WAIT: Duration = Duration::from_micros(200);
const LONGEST_WAIT: Duration = Duration::from_millis(20);

/// How much of a failed first run's output is shown.
const SHOWN_BYTES: u64 = 4000;

/// Has the signal's number.
#[derive(Debug)]
pub struct Interrupted(usize);

impl Interrupted {
    pub fn status(&self) -> u8 {
        128 + self.0 as u8
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "interrupted by signal {}", self.0)
    }
}

impl std::error::Error for Interrupted {}

pub struct Test<'a> {
    command: &'a [OsString],
    timeout: Option<Duration>,
    prefix: OsString,
    /// Absent if the user chose where the candidates go.
    directory: Option<TempDir>,
    runs: usize,
    signal: Arc<AtomicUsize>,
}

/// If it has not ended when it is dropped, it is killed with all that it has started.
struct Run {
    child: Child,
    started: Instant,
    temporary: Option<PathBuf>,
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.child),
                rustix::process::Signal::KILL,
            );
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
        let _ = self.temporary.as_ref().map(fs::remove_file);
    }
}

impl<'a> Test<'a> {
    pub fn new(command: &'a [OsString], timeout: Option<Duration>, prefix: Option<&OsStr>) -> Result<Self> {
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
        let directory = prefix.is_none().then(|| TempDir::with_prefix("kferry-reduce-")).transpose()?;
        let prefix =
            directory.as_ref().map_or(prefix.unwrap_or_default().into(), |own| own.path().join("temp_").into());
        Ok(Self { command, timeout, prefix, directory, runs: 0, signal })
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    /// Runs them all at once.
    pub fn judge(&mut self, candidates: &[&[u32]]) -> Result<Vec<bool>> {
        let mut runs: Vec<Run> = candidates.iter().map(|words| self.start(words, None)).collect::<Result<_>>()?;
        Ok(self.wait(&mut runs)?.iter().map(|status| status.is_some_and(|status| status.success())).collect())
    }

    /// If the module is not interesting, how the test ended and what it printed.
    pub fn refusal_of(&mut self, words: &[u32]) -> Result<Option<String>> {
        let mut log = tempfile::tempfile()?;
        let run = self.start(words, Some(&log))?;
        let ending = match self.wait(&mut [run])?[0] {
            Some(status) if status.success() => return Ok(None),
            Some(status) => format!("the test ended with {status}"),
            None => "the test ran out of time".to_owned(),
        };
        let mut printed = Vec::new();
        log.rewind().and_then(|()| log.take(SHOWN_BYTES).read_to_end(&mut printed))?;
        let lines = printed.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        Ok(Some(lines.fold(ending, |text, line| text + "\n    " + &printable(line))))
    }

    fn start(&mut self, words: &[u32], log: Option<&File>) -> Result<Run> {
        let mut path = self.prefix.clone();
        path.push(format!("{:04}.spv", self.runs));
        self.runs += 1;
        fs::write(&path, bytemuck::cast_slice(words)).with_context(|| format!("cannot write {}", path.display()))?;
        let sink = || log.map_or(Ok(Stdio::null()), |log| log.try_clone().map(Stdio::from));
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).arg(&path).stdin(Stdio::null()).stdout(sink()?).stderr(sink()?);
        // Out of reach of Ctrl-C, a test cannot take the death of what it runs for the crash that it looks for.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().with_context(|| format!("cannot run the test {}", self.command[0].display()))?;
        Ok(Run { child, started: Instant::now(), temporary: self.directory.as_ref().map(|_| path.into()) })
    }

    /// A run that is out of time has no status.
    fn wait(&self, runs: &mut [Run]) -> Result<Vec<Option<ExitStatus>>> {
        let wait_for = |run: &mut Run| loop {
            let (status, time) = (run.child.try_wait()?, run.started.elapsed());
            match self.signal.load(Ordering::Relaxed) {
                0 if status.is_some() || self.timeout.is_some_and(|timeout| time > timeout) => return Ok(status),
                0 => thread::sleep((time / 10).clamp(SHORTEST_WAIT, LONGEST_WAIT)),
                signal => return Err(Interrupted(signal).into()),
            }
        };
        runs.iter_mut().map(wait_for).collect()
    }
}
