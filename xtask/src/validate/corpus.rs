//! Real modules, each in the environments that it may be meant for.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_spirv::spec::{Capability, Op};
use kferry_spirv::{Module, read_words};
use rayon::prelude::*;

use super::peer::{Peer, Verdict};
use super::{own_report, summary};
use crate::peers;

pub struct Sample {
    pub path: PathBuf,
    pub words: Vec<u32>,
    pub env: &'static str,
    pub verdict: Verdict,
}

/// The installed corpus, and the modules in `folders`.
pub fn samples(folders: &[PathBuf], peer: &Peer) -> Result<Vec<Sample>> {
    let mut paths = peers::files_under(&peers::installed("modules", "corpus/spirv")?)?;
    for folder in folders {
        paths.extend(peers::files_under(folder)?);
    }
    let of_module = |path: &PathBuf| {
        let words = read_words(&fs::read(path)?)?.into_owned();
        let sample =
            |env| Ok(Sample { path: path.clone(), words: words.clone(), env, verdict: peer.ask(&words, env, &[])? });
        environments(&Module::parse(&words)?).into_iter().map(sample).collect::<Result<Vec<_>>>()
    };
    Ok(paths.par_iter().map(of_module).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn environments(module: &Module) -> [&'static str; 3] {
    let is_kernel = module.instructions().any(|i| i.opcode() == Op::Capability && i.words()[1] == Capability::Kernel.0);
    match module.header().version.minor() {
        _ if is_kernel => ["spv1.6", "opencl1.2", "opencl2.2"],
        0 => ["spv1.6", "vulkan1.0", "vulkan1.3"],
        1..=3 => ["spv1.6", "vulkan1.1", "vulkan1.3"],
        4 | 5 => ["spv1.6", "vulkan1.2", "vulkan1.4"],
        _ => ["spv1.6", "vulkan1.3", "vulkan1.4"],
    }
}

pub fn run(folders: &[PathBuf], peer: &Peer) -> Result<()> {
    let samples = samples(folders, peer)?;
    let reports: Vec<_> =
        samples.par_iter().map(|sample| own_report(&sample.words, sample.env, &[])).collect::<Result<_>>()?;
    let (mut invalid, mut wrong) = (0, 0);
    for (Sample { path, env, verdict, .. }, report) in samples.iter().zip(&reports) {
        invalid += usize::from(!report.is_valid());
        let said = match verdict {
            Verdict::Valid if !report.is_valid() => "valid",
            Verdict::Invalid(message) if report.is_valid() => message,
            Verdict::Crash => "a crash",
            _ => continue,
        };
        wrong += 1;
        println!("{} {env}\n  peer: {said}\n  ours: {}", path.display(), summary(report));
    }
    let modules = samples.chunk_by(|a, b| a.path == b.path).count();
    println!("{} verdicts on {modules} modules, {invalid} of them invalid; {wrong} differ", samples.len());
    ensure!(wrong == 0, "the verdicts differ");
    Ok(())
}

/// In SPIRV-Cross's tests, `.asm.` in a name marks assembly text, and `.spv14.` or `.spv16.` the version.
pub fn compile(sources: &Path, folder: &Path, flags: &[String]) -> Result<()> {
    let glslang = peers::installed("khronos", "glsl/bin/glslang")?;
    let assembler = peers::installed("khronos", "khronos/bin/spirv-as")?;
    fs::create_dir_all(folder)?;
    let compile = |source: &PathBuf| {
        let name = source.strip_prefix(sources)?.to_string_lossy().replace(std::path::is_separator, "+");
        let versions = [(".spv16.", 6), (".spv14.", 4), (".vk.", 3), (".asm.", 3)];
        let minor = versions.iter().find(|(mark, _)| name.contains(mark)).map_or(0, |found| found.1);
        let mut command = Command::new(if name.contains(".asm.") { &assembler } else { &glslang });
        if name.contains(".asm.") {
            command.args(["--target-env", &format!("spv1.{minor}")]);
        } else {
            command.args(["--amb", "--aml", "-V", "--target-env", &format!("spirv1.{minor}")]).args(flags);
        }
        Ok(command.arg(source).arg("-o").arg(folder.join(name + ".spv")).output()?.status.success())
    };
    let outcomes: Vec<bool> = peers::files_under(sources)?.par_iter().map(compile).collect::<Result<_>>()?;
    let made = outcomes.iter().filter(|&&is_made| is_made).count();
    println!("{made} modules from {} files", outcomes.len());
    ensure!(made > 0, "nothing compiled");
    Ok(())
}
