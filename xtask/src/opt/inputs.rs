//! The valid modules that the checks optimize.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_spirv::{TargetEnv, read_words};
use rayon::prelude::*;

use super::optimizer::{cached, kept_folder};
use crate::{assembly, peers};

/// The flags of the validator and the optimizer. A module is held to the first of these that it keeps to.
const RULES: [&[&str]; 7] = [
    &["--target-env=vulkan1.0"],
    &["--target-env=vulkan1.1"],
    &["--target-env=vulkan1.3"],
    &["--target-env=vulkan1.3", "--scalar-block-layout"],
    &["--target-env=opencl2.2"],
    &["--target-env=spv1.6"],
    ILLEGAL,
];
const ILLEGAL: &[&str] = &["--target-env=vulkan1.3", "--before-hlsl-legalization"];

#[derive(clap::Args)]
pub struct Selection {
    /// Only the files under these folders: modules, and shaders named as SPIRV-Cross names its own.
    #[arg(long, value_name = "DIR")]
    folder: Vec<PathBuf>,
    /// Take every Nth file of each set.
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Only the sets with these names: vulkan, opencl, large, stages or hlsl.
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    set: Vec<String>,
}

pub struct Input {
    pub path: PathBuf,
    pub rules: &'static [&'static str],
}

pub struct Set {
    pub name: String,
    pub inputs: Vec<Input>,
}

impl Input {
    /// The rules for the output of `flag`.
    pub fn rules_after(&self, flag: &str) -> &'static [&'static str] {
        if self.rules == ILLEGAL && flag.contains("--legalize-hlsl") { &ILLEGAL[..1] } else { self.rules }
    }
}

impl Selection {
    pub fn sets(&self) -> Result<Vec<Set>> {
        let mut sets = Vec::new();
        for folder in &self.folder {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            sets.push(valid(&name, modules_under(folder, self.every.get())?)?);
        }
        let is_wanted =
            |name: &&str| self.folder.is_empty() && (self.set.is_empty() || self.set.iter().any(|own| own == name));
        for name in ["vulkan", "opencl", "large", "stages", "hlsl"].into_iter().filter(is_wanted) {
            let modules = match name {
                "stages" => stages()?,
                "hlsl" => hlsl()?,
                _ => peers::files_under(&peers::installed("modules", &format!("corpus/spirv/{name}"))?)?,
            };
            let step = if name == "hlsl" { 1 } else { self.every.get() };
            sets.push(valid(name, modules.into_iter().step_by(step).collect())?);
        }
        ensure!(!sets.is_empty(), "there is no such set");
        Ok(sets)
    }
}

fn valid(name: &str, modules: Vec<PathBuf>) -> Result<Set> {
    let input = |path: PathBuf| rules_of(&path).map(|rules| rules.map(|rules| Input { path, rules })).transpose();
    let inputs: Vec<_> = modules.into_par_iter().filter_map(input).collect::<Result<_>>()?;
    ensure!(!inputs.is_empty(), "{name} has no valid modules");
    Ok(Set { name: name.to_owned(), inputs })
}

fn rules_of(path: &Path) -> Result<Option<&'static [&'static str]>> {
    let bytes = fs::read(path)?;
    let known = cached((&bytes, RULES))?;
    if let Ok(index) = fs::read(&known) {
        return Ok(index.first().and_then(|&index| RULES.get(usize::from(index))).copied());
    }
    let Ok(words) = read_words(&bytes) else { return Ok(None) };
    let index = RULES.iter().position(|rules| {
        let mut options = kferry_validate::Options::default();
        options.target_env = TargetEnv::named(rules[0].trim_start_matches("--target-env="));
        options.scalar_block_layout = rules.contains(&"--scalar-block-layout");
        options.before_hlsl_legalization = *rules == ILLEGAL;
        kferry_validate::validate(&words, &options).is_valid()
    });
    fs::write(known, Vec::from_iter(index.map(|index| index as u8)))?;
    Ok(index.map(|index| RULES[index]))
}

fn stages() -> Result<Vec<PathBuf>> {
    let folder = cached(include_str!("../assembly/stages.glsl"))?;
    if !folder.exists() {
        let work = tempfile::tempdir_in(kept_folder("cache")?)?;
        assembly::shaders(work.path())?;
        fs::rename(work.keep(), &folder)?;
    }
    peers::files_under(&folder)
}

/// Not legalized, since that is the optimizer's job.
fn hlsl() -> Result<Vec<PathBuf>> {
    let source = peers::workspace().join("xtask/src/opt/stages.hlsl");
    let compile = |(stage, debug): (&str, &str)| {
        let flags = ["-D", "-Od", debug, "-S", stage, "-e", &format!("{stage}_main")];
        glslang(&source, &format!("hlsl-{stage}{debug}"), &flags)?.ok_or_else(|| anyhow::anyhow!("{flags:?} failed"))
    };
    let stages = ["vert", "frag", "comp", "geom"].into_iter();
    stages.flat_map(|stage| ["-V", "-g", "-gVS"].map(|debug| (stage, debug))).map(compile).collect()
}

/// One GLSL or HLSL shader in four has debug information. Those that do not compile are left out.
fn modules_under(folder: &Path, every: usize) -> Result<Vec<PathBuf>> {
    let module = |(index, path): (usize, &PathBuf)| -> Result<Option<PathBuf>> {
        let name = path.strip_prefix(folder)?.to_string_lossy().replace('/', "+");
        let debug = ["-V", "-V", "-V", "-g", "-V", "-V", "-V", "-gVS"][index % 8];
        let version = [(".spv16.", "spv1.6"), (".spv14.", "spv1.4")].iter().find(|mark| name.contains(mark.0));
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("spv") => Ok(Some(path.clone())),
            _ if name.contains(".asm.") => {
                let mut assemble = Command::new(peers::installed("khronos", "khronos/bin/spirv-as")?);
                made_by(assemble.args(["--target-env", version.map_or("spv1.3", |mark| mark.1)]), path, &name)
            }
            _ if name.ends_with(".hlsl") => glslang(path, &name, &["-D", "-Od", debug, "-e", "main"]),
            _ => glslang(path, &name, &[debug, "--target-env", version.map_or("vulkan1.1", |_| "vulkan1.3")]),
        }
    };
    let files = peers::files_under(folder)?;
    files.par_iter().enumerate().step_by(every).filter_map(|file| module(file).transpose()).collect()
}

fn glslang(source: &Path, name: &str, flags: &[&str]) -> Result<Option<PathBuf>> {
    let mut glslang = Command::new(peers::installed("khronos", "glsl/bin/glslang")?);
    made_by(glslang.args(["-V", "--auto-map-bindings", "--auto-map-locations"]).args(flags), source, name)
}

fn made_by(command: &mut Command, source: &Path, name: &str) -> Result<Option<PathBuf>> {
    let stem = cached((fs::read(source)?, format!("{command:?}")))?;
    let module = stem.with_extension(format!("{name}.spv"));
    if !module.exists() && !command.arg(source).arg("-o").arg(&module).output()?.status.success() {
        fs::write(&module, "")?;
    }
    Ok((fs::metadata(&module)?.len() > 0).then_some(module))
}
