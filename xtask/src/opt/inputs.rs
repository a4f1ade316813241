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
    /// Only the modules under these folders. `cargo xtask validate compile` makes one of SPIRV-Cross's shaders.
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
        let needs_spirv_1_3 = ["--upgrade-memory-model", "--amd-ext-to-khr"].iter().any(|pass| flag.contains(pass));
        if self.rules == ILLEGAL && flag.contains("--legalize-hlsl") {
            &ILLEGAL[..1]
        } else if self.rules == RULES[0] && needs_spirv_1_3 {
            RULES[1]
        } else {
            self.rules
        }
    }
}

impl Selection {
    pub fn sets(&self) -> Result<Vec<Set>> {
        let mut sets = Vec::new();
        for folder in &self.folder {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            sets.push(valid(
                &name,
                peers::files_with_extension(folder, "spv")?.into_iter().step_by(self.every.get()).collect(),
            )?);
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
    made_once(include_str!("../assembly/stages.glsl"), |folder| assembly::shaders(folder).map(drop))
}

/// Not legalized, since that is the optimizer's job.
fn hlsl() -> Result<Vec<PathBuf>> {
    made_once(include_str!("stages.hlsl"), |folder| {
        for stage in ["vert", "frag", "comp", "geom"] {
            for debug in ["-V", "-g", "-gVS"] {
                let mut glslang = Command::new(peers::installed("khronos", "glsl/bin/glslang")?);
                glslang.args([
                    "-D",
                    "-V",
                    "-Od",
                    "--auto-map-locations",
                    debug,
                    "-S",
                    stage,
                    "-e",
                    &format!("{stage}_main"),
                ]);
                glslang.arg(peers::workspace().join("xtask/src/opt/stages.hlsl"));
                peers::run(glslang.arg("-o").arg(folder.join(format!("hlsl-{stage}{debug}.spv"))))?;
            }
        }
        Ok(())
    })
}

/// The files that `compile` puts in a folder. They are kept while `source` stays the same.
fn made_once(source: &str, compile: impl Fn(&Path) -> Result<()>) -> Result<Vec<PathBuf>> {
    let folder = cached(source)?;
    if !folder.exists() {
        let work = tempfile::tempdir_in(kept_folder("cache")?)?;
        compile(work.path())?;
        fs::rename(work.keep(), &folder)?;
    }
    peers::files_under(&folder)
}
