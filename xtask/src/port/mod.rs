//! `cargo xtask port`: ported code against the tools that will read it.

mod builds;
mod release;
pub mod trial;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::peers;

pub fn run() -> Result<()> {
    let kferry = peers::kferry()?;
    release::names_are_declared()?;
    builds::flags_are_known()?;
    example_builds(&kferry)?;
    builds::own_projects(&kferry)?;
    corpus_ports(&kferry)
}

fn example_builds(kferry: &Path) -> Result<()> {
    let work = TempDir::new()?;
    for syntax in ["--cuda-kernel-execution-syntax", "--hip-kernel-execution-syntax"] {
        let mut port = Command::new(kferry);
        port.args(["port", syntax]).arg(peers::workspace().join("examples")).arg("-o-dir").arg(work.path());
        let report = String::from_utf8(peers::run(&mut port)?.stderr)?;
        ensure!(!report.contains("warning"), "the example is not clean:\n{report}");
        let flags = ["--offload-arch=gfx906", "vector_add.cu", "-o", "vector_add"];
        peers::run(Command::new("hipcc").args(flags).env("HIP_PLATFORM", "amd").current_dir(&work))?;
    }
    println!("the ported example compiles and links with hipcc, in both launch syntaxes");
    Ok(())
}

/// Real code ports without a failure, a second run changes nothing, and the patch gives what the mirror has.
fn corpus_ports(kferry: &Path) -> Result<()> {
    let (corpus, work) = (peers::installed("sources", "corpus/cuda")?, TempDir::new()?);
    let run = |program: &Path, arguments: &[&str]| peers::run(Command::new(program).args(arguments).current_dir(&work));
    peers::run(Command::new("cp").arg("-r").arg(corpus).arg(work.path().join("cuda")))?;
    let summary = run(kferry, &["port", "cuda", "-o-dir", "hip", "--quiet-warnings"])?.stderr;
    run(kferry, &["port", "hip", "--check"])?;

    let patch = run(kferry, &["port", "cuda", "--diff"])?.stdout;
    ensure!(!patch.is_empty(), "porting changed nothing");
    fs::write(work.path().join("port.patch"), patch)?;
    run("patch".as_ref(), &["-p1", "--fuzz=0", "--binary", "--input=port.patch"])?;
    run("diff".as_ref(), &["--recursive", "--brief", "cuda", "hip"])?;
    print!("{}", String::from_utf8(summary)?);
    Ok(())
}
