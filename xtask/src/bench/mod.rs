//! `cargo xtask bench`: time and peak memory, as ratios to a peer that runs in the same minute.

mod assembly;
mod chart;
mod compile;
mod inspect;
mod link;
mod llvm;
mod opt;
mod page;
mod port;
mod timing;
mod validate;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use tempfile::TempDir;

use self::page::Page;
use crate::peers;

/// Measure speed and memory beside the peers.
#[derive(clap::Args)]
pub struct Options {
    /// All, if none is named
    tools: Vec<Tool>,
    /// Measure all, and write docs/benchmarks.md and its chart
    #[arg(long, conflicts_with = "tools")]
    write: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    Port,
    Compile,
    Llvm,
    Assembly,
    Validate,
    Opt,
    Link,
    /// cfg, diff, lint, objdump and reduce
    Inspect,
}

/// What every benchmark needs.
struct Bench {
    kferry: PathBuf,
    work: TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    let (bench, mut page) = (Bench { kferry: peers::kferry()?, work: TempDir::new()? }, Page::default());
    peers::run(Command::new(&bench.kferry).arg("aliases").arg(bench.file("bin")))?;
    for tool in if options.tools.is_empty() { Tool::value_variants() } else { &options.tools } {
        match tool {
            Tool::Port => port::run(&bench, &mut page),
            Tool::Compile => compile::run(&bench, &mut page),
            Tool::Llvm => llvm::run(&bench, &mut page),
            Tool::Assembly => assembly::run(&bench, &mut page),
            Tool::Validate => validate::run(&bench, &mut page),
            Tool::Opt => opt::run(&bench, &mut page),
            Tool::Link => link::run(&bench, &mut page),
            Tool::Inspect => inspect::run(&bench, &mut page),
        }?;
    }
    if options.write { page.write(&peers::workspace().join("docs")) } else { Ok(()) }
}

impl Bench {
    /// A place for a file of the benchmark's own.
    fn file(&self, name: &str) -> PathBuf {
        self.work.path().join(name)
    }

    /// One of SPIRV-Tools' programs, and kferry under its name.
    fn spirv_tool(&self, name: &str) -> Result<[PathBuf; 2]> {
        Ok([peers::installed("khronos", "khronos/bin")?, self.file("bin")].map(|folder| folder.join(name)))
    }
}

fn spirv_tools_release() -> Result<String> {
    Ok(format!("SPIRV-Tools {}", version_of(&peers::installed("khronos", "khronos/bin/spirv-as")?)?))
}

/// The first number with a dot that a program gives for `--version`.
fn version_of(program: &(impl AsRef<Path> + ?Sized)) -> Result<String> {
    let said = peers::run(Command::new(program.as_ref()).arg("--version"))?.stdout;
    let found = regex::bytes::Regex::new(r"\d+(\.\d+)+")?.find(&said);
    let version = found.ok_or_else(|| anyhow::anyhow!("{} tells no version", program.as_ref().display()))?;
    Ok(String::from_utf8_lossy(version.as_bytes()).into_owned())
}

/// The modules of one set of the corpus.
fn modules(set: &str) -> Result<Vec<PathBuf>> {
    peers::files_under(&peers::installed("modules", &format!("corpus/spirv/{set}"))?)
}
