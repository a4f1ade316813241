//! The optimizer under test, and the flags that the checks give it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};

use crate::peers;

const SECONDS_A_RUN: &str = "120";

/// A row of `flags.txt`.
#[derive(Clone, Copy)]
pub struct PassFlag {
    pub text: &'static str,
    pub changes_results: bool,
    pub may_refuse: bool,
}

pub fn pass_flags() -> impl Iterator<Item = PassFlag> {
    include_str!("flags.txt").lines().filter(|line| line.starts_with('-')).map(|line| PassFlag {
        text: line.split(' ').next().unwrap_or(line),
        changes_results: line.contains(" changes"),
        may_refuse: line.contains(" refuses"),
    })
}

#[derive(clap::Args)]
pub struct Choice {
    /// A kferry binary in place of a fresh release build, or a program called spirv-opt.
    #[arg(long, value_name = "PATH", global = true)]
    optimizer: Option<PathBuf>,
}

pub struct Optimizer {
    pub program: PathBuf,
}

impl Optimizer {
    pub fn chosen(choice: &Choice) -> Result<Self> {
        Ok(Self { program: choice.optimizer.clone().map_or_else(peers::kferry, Ok)? })
    }

    pub fn peer() -> Result<Self> {
        Ok(Self { program: peers::installed("khronos", "khronos/bin/spirv-opt")? })
    }

    /// `output` is a folder if there are several inputs.
    pub fn run(&self, flags: &[impl AsRef<OsStr>], inputs: &[&Path], output: &Path) -> Result<Output> {
        let mut command = Command::new("timeout");
        command.args(["--signal=KILL", SECONDS_A_RUN]).arg(&self.program);
        command.args((!self.program.ends_with("spirv-opt")).then_some("opt"));
        Ok(command.args(flags).args(inputs).arg("-o").arg(output).output()?)
    }

    /// The flags that do not say that they are not implemented.
    pub fn implemented_flags(&self) -> Result<Vec<PassFlag>> {
        let mut implemented = Vec::new();
        for flag in pass_flags() {
            let said = self.run(&[flag.text], &[Path::new("/dev/null")], Path::new("-"))?.stderr;
            let said = String::from_utf8_lossy(&said);
            ensure!(!said.contains("unexpected argument"), "{} is unknown", flag.text);
            implemented.extend((!said.contains("not implemented")).then_some(flag));
        }
        Ok(implemented)
    }
}

/// The first line that a failed program said.
pub fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into_owned();
    let start = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect::<String>();
    if output.status.code() == Some(1) { start } else { format!("{}: {start}", output.status) }
}

/// A folder that lasts from one run to the next.
pub fn kept_folder(name: &str) -> Result<PathBuf> {
    let folder = peers::target().join("opt").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Where a peer's answer to `question` is kept.
pub fn cached(question: impl std::hash::Hash) -> Result<PathBuf> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    Ok(kept_folder("cache")?.join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(question))))
}
