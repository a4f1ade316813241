//! Runs the generated shaders on Mesa's Vulkan driver for CPUs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::peers;

pub struct Lavapipe {
    pub manifest: PathBuf,
    /// Holds the program made of `vulkan.c`.
    tools: TempDir,
}

impl Lavapipe {
    /// The one that `scripts/setup` installs, or the system's, which is older.
    pub fn new(is_system_s: bool) -> Result<Self> {
        let root = if is_system_s { "/usr".into() } else { peers::installed("drivers", "lavapipe")? };
        let manifests = peers::files_under(&root.join("share/vulkan/icd.d")).unwrap_or_default();
        let manifest = manifests.into_iter().find(|path| path.to_string_lossy().contains("lvp_icd"));
        let manifest = manifest.context("lavapipe is missing; run `scripts/setup drivers`")?;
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
