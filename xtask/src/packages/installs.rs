//! Installs kferry outside the checkout, and uses it there. Builds share cargo's folder, to spare the dependencies.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::peers;

pub fn crates() -> Result<()> {
    let mut package = Command::new(env!("CARGO"));
    package.args(["package", "--workspace", "--exclude=xtask", "--locked", "--allow-dirty"]);
    peers::run(package.env("CARGO_INCREMENTAL", "0").current_dir(peers::workspace())).map(drop)
}

pub fn from_git() -> Result<()> {
    let (root, url) = (TempDir::new()?, format!("file://{}", peers::workspace().display()));
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "--debug", "--locked", "--git", &url, "kferry", "--root"]).arg(root.path());
    peers::run(install.arg("--target-dir").arg(peers::target()).current_dir(&root))?;
    try_out(&root.path().join("bin"))
}

/// maturin takes the release binary that the other checks have built.
pub fn from_wheel() -> Result<()> {
    through_pip(&["build", "--release"], "whl")
}

pub fn from_sdist() -> Result<()> {
    through_pip(&["sdist"], "gz")
}

fn through_pip(maturin_arguments: &[&str], extension: &str) -> Result<()> {
    let work = TempDir::new()?;
    let (archives, environment) = (work.path().join("archives"), work.path().join("environment"));
    let mut maturin = Command::new(peers::installed("packaging", "maturin/bin/maturin")?);
    peers::run(maturin.args(maturin_arguments).arg("--out").arg(&archives).current_dir(peers::workspace()))?;
    peers::run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    let mut pip = Command::new(environment.join("bin/pip"));
    pip.args(["install", "--no-cache-dir"]).args(peers::files_with_extension(&archives, extension)?);
    // For the source distribution, a debug build shows as well that no file is missing.
    pip.env("MATURIN_PEP517_ARGS", "--profile dev").env("CARGO_TARGET_DIR", peers::target());
    peers::run(pip.current_dir(&work))?;
    try_out(&environment.join("bin"))
}

/// Ports a file, compiles a kernel and validates it, with nothing but `bin` on the path.
pub fn try_out(bin: &Path) -> Result<()> {
    let work = TempDir::new()?;
    for name in ["vector_add.cu", "blur.cl"] {
        fs::copy(peers::workspace().join("examples").join(name), work.path().join(name))?;
    }
    let run = |line: &[&str]| peers::run(Command::new(line[0]).args(&line[1..]).env("PATH", bin).current_dir(&work));
    run(&["kferry", "port", "vector_add.cu", "-o", "vector_add.hip"])?;
    let ported = fs::read_to_string(work.path().join("vector_add.hip"))?;
    ensure!(ported.contains("hipMalloc(") && !ported.contains("cuda"), "the port is wrong:\n{ported}");
    run(&["kferry", "cc", "blur.cl", "-o", "blur.spv"])?;
    run(&["kferry", "val", "blur.spv", "--target-env", "opencl1.2"])?;
    run(&["kferry", "aliases", &bin.to_string_lossy()])?;
    let listing = String::from_utf8(run(&["spirv-dis", "blur.spv"])?.stdout)?;
    ensure!(listing.contains("OpEntryPoint Kernel"), "the module has no kernel:\n{listing}");
    Ok(())
}
