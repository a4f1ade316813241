//! Real modules give valid SPIR-V.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;

pub fn run(folder: Option<&Path>, every: usize) -> Result<()> {
    let (kferry, validator) = (peers::kferry()?, peers::installed("khronos", "khronos/bin/spirv-val")?);
    let root = folder.map_or_else(|| peers::installed("modules", "corpus/llvm"), |folder| Ok(folder.to_owned()))?;
    let mut inputs = peers::files_under(&root)?;
    inputs.retain(|path| path.extension().is_some_and(|extension| extension.as_encoded_bytes().starts_with(b"bc")));
    let inputs: Vec<&PathBuf> = inputs.iter().step_by(every).collect();
    let check = |bitcode: &Path| -> Result<()> {
        let work = TempDir::new()?;
        let [text, module, listing] = ["in.ll", "out.spv", "out.spvasm"].map(|name| work.path().join(name));
        let translate = |input: &Path, output: &Path| {
            let warnings = peers::run(Command::new(&kferry).arg("llvm").arg(input).arg("-o").arg(output))?.stderr;
            ensure!(warnings.is_empty(), "{}", String::from_utf8_lossy(&warnings));
            Ok(())
        };
        translate(bitcode, &module)?;
        peers::run(Command::new(&validator).arg(&module))?;
        if folder.is_none() {
            let disassembler = if bitcode.to_string_lossy().contains(".15.") { "llvm-dis-15" } else { "llvm-dis-22" };
            peers::run(Command::new(disassembler).arg(bitcode).arg("-o").arg(&text))?;
            translate(&text, &listing)?;
            fs::remove_file(&module)?;
            peers::run(Command::new(validator.with_file_name("spirv-as")).arg(&listing).arg("-o").arg(&module))?;
            peers::run(Command::new(&validator).arg(&module))?;
        }
        Ok(())
    };
    let fails = |path: &&&PathBuf| check(path).inspect_err(|error| println!("{}: {error:#}", path.display())).is_err();
    let faults = inputs.par_iter().filter(fails).count();
    println!("{} modules under {}, {faults} failed", inputs.len(), root.display());
    ensure!(faults == 0 && !inputs.is_empty(), "a module failed, or there is none");
    Ok(())
}
