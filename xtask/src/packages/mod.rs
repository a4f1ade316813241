//! `cargo xtask packages`: each way in which kferry reaches a user, and each system that it is built for.

mod installs;
mod targets;

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;

use crate::peers;
pub use installs::try_out;

/// Check the crates, the wheel, and the builds for other systems.
#[derive(clap::Args)]
pub struct Options {
    /// All, if none is named
    checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Check {
    /// Each crate builds from its own archive.
    Crates,
    /// `cargo install --git` of the last commit gives a kferry that works.
    Git,
    /// So does the wheel, in a new virtual environment.
    Wheel,
    /// So does the source distribution, which pip builds.
    Sdist,
    /// actionlint finds no fault in the workflow.
    Workflow,
    /// The libraries compile for WebAssembly, with the oldest Rust that the manifest allows.
    Wasm,
    /// With that Rust, everything compiles for Windows, the tests too.
    Windows,
    /// And for macOS.
    Macos,
}

/// The two toolchains build in different folders, so they can keep two cores busy.
pub fn run(options: &Options) -> Result<()> {
    let checks = if options.checks.is_empty() { Check::value_variants() } else { &options.checks };
    let (foreign, native): (Vec<Check>, Vec<Check>) =
        checks.iter().partition(|check| matches!(check, Check::Wasm | Check::Windows | Check::Macos));
    let run_all = |checks: Vec<Check>| checks.into_iter().try_for_each(run_one);
    let (foreign, native) = rayon::join(|| run_all(foreign), || run_all(native));
    foreign.and(native)
}

fn run_one(check: Check) -> Result<()> {
    let start = Instant::now();
    match check {
        Check::Crates => installs::crates(),
        Check::Git => installs::from_git(),
        Check::Wheel => installs::from_wheel(),
        Check::Sdist => installs::from_sdist(),
        Check::Workflow => lint_workflow(),
        Check::Wasm => targets::libraries("wasm32-unknown-unknown"),
        Check::Windows => targets::everything("x86_64-pc-windows-msvc"),
        Check::Macos => targets::everything("aarch64-apple-darwin"),
    }?;
    println!("{check:?}: passed in {} s", start.elapsed().as_secs());
    Ok(())
}

fn lint_workflow() -> Result<()> {
    let mut actionlint = Command::new(peers::installed("packaging", "oldest-rust/bin/actionlint")?);
    actionlint.args(peers::files_with_extension(&peers::workspace().join(".github/workflows"), "yml")?);
    // It prints its findings to the standard output.
    peers::run(actionlint.stdout(std::io::stderr())).map(drop)
}
