//! Installs kferry outside the checkout, and uses it as its clients do, beside an install of SPIRV-Tools.

mod clients;
mod interface;
mod lint;
mod survey;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::install::{Builds, install};
use crate::{packages, peers};

/// The prefixes of the two installs, and a folder for what is built on them.
struct Sides {
    peer: PathBuf,
    ours: PathBuf,
    work: PathBuf,
}

pub fn run(builds: &Builds) -> Result<()> {
    let (peer, work) = (peers::installed("khronos", "khronos")?, tempfile::tempdir()?);
    let sides = Sides { peer, ours: work.path().join("moved prefix"), work: work.path().to_owned() };
    // Packagers stage an install and move it. The second install replaces the first.
    let staged = work.path().join("staged");
    (0..2).try_for_each(|_| install(&staged, builds))?;
    fs::rename(staged, &sides.ours)?;

    use_the_program(&sides.ours)?;
    interface::compare(&sides)?;
    clients::compare(&sides)?;
    survey::compare(&sides)?;
    lint::run()
}

fn use_the_program(prefix: &Path) -> Result<()> {
    for file in ["bin/spirv-val", "share/man/man1/kferry-port.1", "share/bash-completion/completions/kferry.bash"] {
        ensure!(prefix.join(file).exists(), "{file} is not installed");
    }
    packages::try_out(&prefix.join("bin"))?;
    println!("the installed kferry ports, compiles and validates");
    Ok(())
}

fn programs() -> PathBuf {
    peers::workspace().join("xtask/src/library/programs")
}

fn stdout(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(peers::run(command)?.stdout)?)
}

/// What a program prints when its shared libraries are those of this prefix.
fn output_on(prefix: &Path, command: &mut Command) -> Result<String> {
    stdout(command.env("LD_LIBRARY_PATH", prefix.join("lib")))
}

fn ensure_same(what: &str, peer: &str, ours: &str) -> Result<()> {
    ensure!(!peer.is_empty(), "{what}: there is no output");
    let unequal = peer.lines().zip(ours.lines()).filter(|(peer, ours)| peer != ours).take(20);
    let unequal: Vec<_> = unequal.map(|(peer, ours)| format!("  SPIRV-Tools: {peer}\n  kferry:      {ours}")).collect();
    ensure!(peer == ours, "{what}: the outputs differ\n{}", unequal.join("\n"));
    Ok(())
}
