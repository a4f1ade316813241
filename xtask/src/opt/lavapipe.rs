//! Runs the generated shaders on Mesa's Vulkan driver for CPUs.

use std::env::consts::ARCH;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::peers;

pub struct Lavapipe {
    manifest: PathBuf,
    /// Holds the program made of `vulkan.c`.
    tools: TempDir,
}

impl Lavapipe {
    pub fn new() -> Result<Self> {
        let manifests = [format!("lvp_icd.{ARCH}.json"), "lvp_icd.json".to_owned()];
        let mut manifests = manifests.iter().map(|name| PathBuf::from("/usr/share/vulkan/icd.d").join(name));
        let manifest =
            manifests.find(|path| path.exists()).context("lavapipe is missing; run `scripts/setup drivers`")?;
        let (tools, source) = (TempDir::new()?, peers::workspace().join("xtask/src/opt/vulkan.c"));
        peers::run(Command::new("cc").arg(source).args(["-o", "vulkan", "-lvulkan"]).current_dir(&tools))?;
        let driver = Self { manifest, tools };
        peers::run(&mut driver.command())?;
        Ok(driver)
    }

    /// The results of each module, or `None` where the driver crashed or hung.
    pub fn run(&self, modules: &[PathBuf], specializes: bool) -> Result<Vec<Option<String>>> {
        let mut results = Vec::new();
        while results.len() < modules.len() {
            let mut command = self.command();
            let output =
                command.args(specializes.then_some("--specialize")).args(&modules[results.len()..]).output()?;
            results.extend(String::from_utf8(output.stdout)?.lines().map(|line| Some(line.to_owned())));
            if results.len() < modules.len() {
                ensure!(!output.status.success(), "the driver skipped a module");
                results.push(None);
            }
        }
        Ok(results)
    }

    /// Each shader runs once, so it is not worth a thread, a cache or LLVM's optimizations.
    fn command(&self) -> Command {
        let mut command = Command::new(self.tools.path().join("vulkan"));
        command.env("VK_ICD_FILENAMES", &self.manifest);
        command.envs([("LP_NUM_THREADS", "0"), ("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", "nopt")]);
        command
    }
}
