//! Verdicts on real kernels, and on the tests' cases.

#[path = "../../../crates/opencl/tests/harness/cases.rs"]
mod cases;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;
use crate::preprocess::HASHCAT_FLAGS;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Valid,
    BothRefuse,
    /// Clang refuses it, and ours is valid.
    OnlyOurs,
    Fault,
}

struct Tools {
    kferry: PathBuf,
    validator: PathBuf,
}

pub fn compile(every: usize, only: Option<&Path>) -> Result<()> {
    let tools = Tools { kferry: peers::kferry()?, validator: peers::installed("khronos", "khronos/bin/spirv-val")? };
    if let Some(folder) = only {
        return finish(tools.folder(folder, "-cl-std=CL1.2", 1)?);
    }
    let root = peers::installed("sources", "corpus/opencl")?;
    let hashcat = format!("{HASHCAT_FLAGS} -DINCLUDE_PATH=. -I.");
    let mut faults = tools.cases()?;
    for (folder, flags, every) in
        [("darktable", "-cl-std=CL1.2", 1), ("ggml", "-cl-std=CL3.0", 1), ("hashcat", &hashcat, every)]
    {
        faults += tools.folder(&root.join(folder), flags, every)?;
    }
    finish(faults)
}

fn finish(faults: usize) -> Result<()> {
    ensure!(faults == 0, "{faults} inputs failed");
    Ok(())
}

fn clang_accepts(folder: &Path, flags: &str, source: &Path) -> Result<bool> {
    let mut clang = Command::new("clang-22");
    clang.args(["--target=spirv64", "-fsyntax-only", "-w"]).args(flags.split_whitespace()).arg(source);
    Ok(clang.current_dir(folder).output()?.status.success())
}

impl Tools {
    fn folder(&self, folder: &Path, flags: &str, every: usize) -> Result<usize> {
        let kernels = peers::files_with_extension(&fs::canonicalize(folder)?, "cl")?;
        let verdicts: Vec<_> =
            kernels.par_iter().step_by(every).map(|path| self.verdict(folder, flags, path)).collect::<Result<_>>()?;
        let [valid, refused, ours, faults] = [Verdict::Valid, Verdict::BothRefuse, Verdict::OnlyOurs, Verdict::Fault]
            .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
        println!(
            "{}: {valid} valid, {ours} more that clang refuses, {refused} refused by both, {faults} failed",
            folder.display()
        );
        Ok(faults)
    }

    fn verdict(&self, folder: &Path, flags: &str, source: &Path) -> Result<Verdict> {
        let (ours, clang) = (self.valid_module(folder, flags, source)?, clang_accepts(folder, flags, source)?);
        Ok(match (ours, clang) {
            (Ok(()), true) => Verdict::Valid,
            (Ok(()), false) => Verdict::OnlyOurs,
            (Err((true, _)), false) => Verdict::BothRefuse,
            (Err((_, message)), _) => {
                println!("{}: {message}", source.display());
                Verdict::Fault
            }
        })
    }

    /// Otherwise it gives whether kferry refused the source in good order, and the message.
    fn valid_module(&self, folder: &Path, flags: &str, source: &Path) -> Result<Result<(), (bool, String)>> {
        let work = TempDir::new()?;
        let module = work.path().join("out.spv");
        let mut compiler = Command::new(&self.kferry);
        compiler.args(["cc", "-w"]).args(flags.split_whitespace()).arg(source).arg("-o").arg(&module);
        let compiled = compiler.current_dir(folder).output()?;
        let is_refused = compiled.status.code() == Some(1);
        let last =
            if compiled.status.success() { Command::new(&self.validator).arg(&module).output()? } else { compiled };
        Ok(if last.status.success() {
            Ok(())
        } else {
            Err((is_refused, String::from_utf8_lossy(&last.stderr).into_owned()))
        })
    }

    /// `cargo test` holds kferry to these cases. Here clang is held to them.
    fn cases(&self) -> Result<usize> {
        let cases = cases::all(&peers::workspace().join("crates/opencl"));
        let check = |case: &cases::Case| -> Result<usize> {
            let work = TempDir::new()?;
            let (source, flags) = (work.path().join("case.cl"), format!("-cl-std={}", case.standard));
            fs::write(&source, &case.source)?;
            let is_valid = self.valid_module(work.path(), &flags, &source)?.is_ok();
            let is_as_stated = clang_accepts(work.path(), &flags, &source)? == (is_valid != case.is_unlike_clang);
            if is_as_stated && is_valid == case.codes[0].is_none() {
                return Ok(0);
            }
            println!("{}: clang or spirv-val disagrees: {}", case.place, case.source);
            Ok(1)
        };
        let faults = cases.par_iter().map(check).sum::<Result<usize>>()?;
        println!("{} cases of the tests, {faults} failed", cases.len());
        Ok(faults)
    }
}

pub fn load() -> Result<()> {
    let modules = peers::files_with_extension(&peers::installed("modules", "corpus/spirv")?, "spv")?;
    modules.par_iter().try_for_each(|path| {
        let words: Vec<u32> = fs::read(path)?.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
        let written =
            kferry_spirv::Module::parse(&words).and_then(|module| kferry_ir::Module::load(&module)?.to_words());
        ensure!(written.as_ref() == Ok(&words), "{} changes: {:?}", path.display(), written.err());
        Ok(())
    })?;
    println!("{} modules are written back as they were", modules.len());
    Ok(())
}
