//! Compiles for systems that are not at hand. Nothing is linked or run.

use std::process::Command;

use anyhow::Result;

use crate::peers;

pub fn libraries(target: &str) -> Result<()> {
    let others = ["kferry", "kferry-capi", "xtask"].map(|package| format!("--exclude={package}"));
    peers::run(check(target)?.args(others)).map(drop)
}

pub fn everything(target: &str) -> Result<()> {
    let mut cargo = check(target)?;
    // stacker's build script compiles a little C, for which the system's compiler and headers are missing.
    cargo.env("TARGET_CC", "true").env("SDKROOT", peers::workspace());
    cargo.env("TARGET_AR", peers::workspace().join("xtask/src/packages/empty-archive.sh"));
    peers::run(cargo.arg("--all-targets")).map(drop)
}

fn check(target: &str) -> Result<Command> {
    let tools = peers::installed("packaging", "oldest-rust/bin")?;
    let mut cargo = Command::new(tools.join("cargo"));
    cargo
        .args(["check", "--workspace", "--locked", "--quiet", "--keep-going", "--target", target])
        .current_dir(peers::workspace());
    cargo.env("RUSTC", tools.join("rustc")).env("RUSTFLAGS", "--deny warnings").env("CARGO_INCREMENTAL", "0");
    cargo.env("CARGO_TARGET_DIR", peers::target().join("oldest-rust"));
    Ok(cargo)
}
