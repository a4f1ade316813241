//! `cargo xtask inspect`: the graphs, the differences and the lints, on real modules and beside the peers.

mod diff;
mod lint;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::peers;

#[derive(clap::Args)]
pub struct Options {
    /// All, if none is named
    check: Option<Check>,
    /// Take only every Nth module or shader
    #[arg(long, value_name = "N", default_value_t = 1)]
    every: usize,
    /// For `cfg` and `diff`, the .spv files under this folder, and not the corpus
    #[arg(long, value_name = "FOLDER")]
    modules: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Check {
    /// The graphs are the peer's, and Graphviz reads those that the peer lacks.
    Cfg,
    /// Shuffled ids are no change, and one changed instruction is one.
    Diff,
    /// Divergent derivatives in generated fragment shaders are found, as by the peer, and no others.
    Lint,
}

pub fn run(options: &Options) -> Result<()> {
    let (kferry, is_chosen) = (peers::kferry()?, |check| options.check.is_none_or(|chosen| chosen == check));
    let folder = options.modules.clone().map_or_else(|| peers::installed("modules", "corpus/spirv"), Ok)?;
    let modules: Vec<PathBuf> =
        peers::files_with_extension(&folder, "spv")?.into_iter().rev().step_by(options.every).collect();
    is_chosen(Check::Cfg).then(|| graphs(&kferry, &modules)).transpose()?;
    is_chosen(Check::Diff).then(|| diff::run(&kferry, &modules)).transpose()?;
    is_chosen(Check::Lint).then(|| lint::run(&kferry, options.every)).transpose()?;
    Ok(())
}

fn graphs(kferry: &Path, modules: &[PathBuf]) -> Result<()> {
    let (peer, work) = (peers::installed("khronos", "khronos/bin/spirv-cfg")?, TempDir::new()?);
    let file = work.path().join("graphs.dot");
    for module in modules {
        let ours =
            |flags: &[&str]| peers::run(Command::new(kferry).arg("cfg").args(flags).arg(module)).map(|run| run.stdout);
        ensure!(ours(&[])? == peers::run(Command::new(&peer).arg(module))?.stdout, "{} differs", module.display());
        fs::write(&file, [ours(&["--instructions"])?, ours(&["--call-graph"])?].concat())?;
        // Graphviz's `nop` reads graphs and lays out nothing.
        let read = peers::run(Command::new("nop").arg("-p").arg(&file))?;
        ensure!(read.stderr.is_empty(), "{}: {}", module.display(), String::from_utf8_lossy(&read.stderr));
    }
    println!("{} graphs are the peer's", modules.len());
    Ok(())
}
