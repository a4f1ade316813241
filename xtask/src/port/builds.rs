//! Builds a ported project with its own build command, as a user would.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::peers;

/// The release of ROCm that `scripts/setup hip` installs.
pub const ROCM: &str = "5.2";

/// Runs a line of the shell in a folder, with what CMake needs to find Debian's HIP.
pub fn shell(folder: &Path, line: &str) -> Result<Output> {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("exec 2>&1; . \"$0\" && {line}")]).arg(peers::installed("hip", "hip.env")?);
    shell.env("LC_ALL", "C").current_dir(folder).output().context("cannot start bash")
}

/// Each of `tests/projects` ports with no warning, to a result that builds and that a second run leaves alone.
pub fn own_projects(kferry: &Path) -> Result<()> {
    let cmake = "cmake -B build . && cmake --build build --parallel 2";
    for (name, command, program) in
        [("cmake", cmake, "build/app/app"), ("findcuda", cmake, "build/app"), ("make", "make -j2", "app")]
    {
        let (original, work) = (peers::workspace().join("tests/projects").join(name), TempDir::new()?);
        let port = || {
            let mut port = Command::new(kferry);
            port.args(["port", "--rocm", ROCM]);
            port
        };
        let report = String::from_utf8(peers::run(port().arg(original).arg("-o-dir").arg(work.path()))?.stderr)?;
        ensure!(!report.contains("warning"), "the project `{name}` is not clean:\n{report}");
        peers::run(port().arg("--check").arg(work.path()))?;
        let built = shell(work.path(), command)?;
        ensure!(
            built.status.success(),
            "the project `{name}` does not build:\n{}",
            String::from_utf8_lossy(&built.stdout)
        );
        let binary = fs::read(work.path().join(program))?;
        let gpu = b"amdgcn-amd-amdhsa--gfx906";
        ensure!(binary.windows(gpu.len()).any(|part| part == gpu), "the project `{name}` has no code for the GPU");
    }
    println!("the projects for CMake, FindCUDA and Make build with their own commands");
    Ok(())
}

/// Every flag that the table writes is one that clang takes, in ROCm 5.2's release and in a current one.
pub fn flags_are_known() -> Result<()> {
    let table = fs::read_to_string(peers::workspace().join("crates/port/data/nvcc-flags.txt"))?;
    let rights = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(" ->")?.1.split(" | ").next());
    let flags: Vec<_> = rights
        .flat_map(str::split_whitespace)
        .filter(|flag| (flag.starts_with("-f") || flag.starts_with("-g")) && !flag.contains('$'))
        .collect();
    ensure!(!flags.is_empty(), "the table has no flags");
    for clang in ["clang++-15", "clang++-22"] {
        peers::run(
            Command::new(clang).args(["-###", "-nogpuinc", "-nogpulib", "-c", "-x", "hip", "/dev/null"]).args(&flags),
        )?;
    }
    println!("clang 15 and 22 take the {} flags that stand for nvcc's", flags.len());
    Ok(())
}
