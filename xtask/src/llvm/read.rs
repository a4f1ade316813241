//! `cargo xtask llvm read`: the readers and the printer beside LLVM's own.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;

/// Check that what kferry reads and prints is the module that LLVM 22 reads.
#[derive(clap::Subcommand)]
pub enum Check {
    /// The corpus, and the modules of the crate's tests.
    Modules {
        /// The bitcode and `.ll` files under this folder instead. Text that llvm-as refuses is counted and left out.
        #[arg(long, value_name = "DIR")]
        folder: Option<PathBuf>,
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
    /// Bitcode and text from clang: OpenCL C and C++, with and without -g and -O2.
    Compilers {
        #[arg(value_name = "CLANG", default_values = ["clang-15", "clang-22"])]
        clangs: Vec<PathBuf>,
    },
}

pub fn run(check: &Check) -> Result<()> {
    match check {
        Check::Modules { folder: Some(folder), every } => modules(folder, every.get()),
        Check::Modules { folder: None, every } => {
            modules(&tests().join("modules"), 1).and(modules(&peers::installed("modules", "corpus/llvm")?, every.get()))
        }
        Check::Compilers { clangs } => compilers(clangs),
    }
}

fn tests() -> PathBuf {
    peers::workspace().join("crates/llvm/tests")
}

fn modules(folder: &Path, every: usize) -> Result<()> {
    peers::run(Command::new("llvm-as-22").arg("--version"))?;
    let mut files = peers::files_under(folder)?;
    files.retain(|path| path.extension().is_some_and(|it| it == "ll" || it.as_encoded_bytes().starts_with(b"bc")));
    let files: Vec<_> = files.into_iter().step_by(every).collect();
    let check = |path: &PathBuf| {
        let work = TempDir::new()?;
        let bitcode = match kferry_llvm::is_bitcode(&fs::read(path)?) {
            true => path.clone(),
            false => match assemble(path, &work) {
                Ok(bitcode) => bitcode,
                Err(_) => return Ok(false),
            },
        };
        let expected = disassemble(&bitcode)?;
        if bitcode != *path {
            agrees_with_llvm(&bitcode, &expected).context("as bitcode")?;
        }
        agrees_with_llvm(path, &expected).map(|_| true)
    };
    let results = files.par_iter().map(|path| check(path).with_context(|| path.display().to_string())).collect();
    summarize(&format!("modules under {}", folder.display()), results)
}

fn compilers(clangs: &[PathBuf]) -> Result<()> {
    let sources =
        [("kernels.cl", "-target spir64 -cl-std=CL1.2"), ("classes.cpp", "-target x86_64-linux-gnu -std=c++11")];
    let variants = sources.iter().flat_map(|source| ["-O0", "-O2", "-O0 -g", "-O2 -g"].map(|flags| (source, flags)));
    let cases: Vec<_> = variants.flat_map(|variant| clangs.iter().map(move |clang| (clang, variant))).collect();
    let check = |clang: &Path, (source, target): (&str, &str), flags: &str| {
        let work = TempDir::new()?;
        let [bitcode, text] = ["-c", "-S"].map(|form| {
            let (mut command, output) = (Command::new(clang), work.path().join(form));
            command.args(target.split(' ')).args(flags.split(' ')).args(["-w", "-emit-llvm", form]);
            peers::run(command.arg(tests().join("sources").join(source)).arg("-o").arg(&output)).map(|_| output)
        });
        let (bitcode, text) = (bitcode?, text?);
        same(&ours(&bitcode)?, &ours(&text)?).context("its bitcode and its text read differently")?;
        // LLVM 22 upgrades a few old things one way in bitcode and another in text, and our print is text.
        let as_text = || agrees_with_llvm(&bitcode, &disassemble(&assemble(&text, &work)?)?);
        agrees_with_llvm(&bitcode, &disassemble(&bitcode)?).or_else(|error| as_text().or(Err(error))).map(|()| true)
    };
    let results = cases.par_iter().map(|&(clang, (&source, flags))| {
        check(clang, source, flags).with_context(|| format!("{} {flags} {}", clang.display(), source.0))
    });
    summarize("compilations", results.collect())
}

/// Each result says whether its input was checked.
fn summarize(what: &str, results: Vec<Result<bool>>) -> Result<()> {
    let failed =
        results.iter().filter_map(|result| result.as_ref().err()).inspect(|error| println!("{error:#}")).count();
    let agreed = results.iter().filter(|result| matches!(result, Ok(true))).count();
    println!("{what}: {agreed} agree, {failed} do not, and llvm-as refuses {}", results.len() - agreed - failed);
    ensure!(failed == 0 && agreed > 0, "a module was misread, or there is none");
    Ok(())
}

/// Our print of the file must read back as itself, and LLVM must make of it what it makes of the file.
fn agrees_with_llvm(path: &Path, expected: &str) -> Result<()> {
    let (work, printed) = (TempDir::new()?, ours(path)?);
    let text = work.path().join("printed.ll");
    fs::write(&text, &printed)?;
    same(&printed, &ours(&text)?).context("our text reads as another module")?;
    same(expected, &disassemble(&assemble(&text, &work)?)?).context("LLVM reads our text as another module")
}

fn ours(path: &Path) -> Result<String> {
    let bytes = fs::read(path)?;
    let text = kferry_llvm::read(&bytes).and_then(|module| kferry_llvm::print(&module));
    text.map_err(|error| anyhow!(kferry_base::render(&[error], &path.to_string_lossy(), &bytes)))
}

fn assemble(text: &Path, work: &TempDir) -> Result<PathBuf> {
    let bitcode = work.path().join("assembled.bc");
    peers::run(Command::new("llvm-as-22").arg(text).arg("-o").arg(&bitcode)).map(|_| bitcode)
}

fn disassemble(bitcode: &Path) -> Result<String> {
    let output = peers::run(Command::new("llvm-dis-22").arg(bitcode).args(["-o", "-"]))?;
    // LLVM 22 adds this to the `memory` of older bitcode, and not to that of the same module's text.
    Ok(String::from_utf8_lossy(&output.stdout).replace(", target_mem0: none, target_mem1: none", ""))
}

/// Compares all but the file's name and the order of a block's predecessors, which are no part of the module.
fn same(expected: &str, found: &str) -> Result<()> {
    fn lines(text: &str) -> impl Iterator<Item = &str> {
        let is_part = |line: &&str| !["; ModuleID", "source_filename"].iter().any(|start| line.starts_with(start));
        let lines = text.lines().filter(is_part).filter_map(|line| line.split("; preds = ").next());
        lines.filter(|line| !line.is_empty()).chain(["(the end)"])
    }
    match lines(expected).zip(lines(found)).find(|(expected, found)| expected != found) {
        Some((expected, found)) => bail!("\n  expected {expected:.400}\n  found    {found:.400}"),
        None => Ok(()),
    }
}
