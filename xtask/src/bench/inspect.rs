//! The tools that look into modules, and the reducer.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::timing::{measure, one_process_each};
use super::{Bench, Page, modules, spirv_tools_release};
use crate::peers;

const METHOD: &str =
    "`diff` compares a shader with itself after `-O`. `reduce` keeps the barrier in `soft_max_f32`, with one job
and the same test on both sides.";

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let (libclc, shaders, output) = (modules("large")?, modules("vulkan")?, bench.file("output"));
    let both = |tool: &str, inputs: &[PathBuf], end: &[&dyn AsRef<OsStr>]| {
        measure(bench.spirv_tool(tool)?.map(|program| one_process_each(&[&program], inputs, end)).each_ref(), 3)
    };
    let shader = [peers::installed("modules", "corpus/spirv/vulkan/soft_max_f32.spv")?];
    let [optimized, test] = ["optimized.spv", "test"].map(|name| bench.file(name));
    peers::run(Command::new(&bench.kferry).args(["opt", "-O"]).args(&shader).arg("-o").arg(&optimized))?;
    fs::write(&test, format!("'{}' dis \"$1\" | grep -q OpControlBarrier", bench.kferry.display()))?;

    page.section("Inspecting and reducing", METHOD);
    page.beside(&spirv_tools_release()?);
    page.headline("`cfg`, libclc", &both("spirv-cfg", &libclc, &[&"-o", &output])?);
    page.headline("`diff`, one shader", &both("spirv-diff", &shader, &[&optimized])?);
    page.headline("`lint`, shaders", &both("spirv-lint", &shaders, &[])?);
    page.headline("`objdump --source`, libclc", &both("spirv-objdump", &libclc, &[&"--source", &"--list"])?);
    let prefix = format!("--temp-file-prefix={}", bench.file("candidate").display());
    let reduce = both("spirv-reduce", &shader, &[&"-o", &output, &prefix, &"--", &"/bin/sh", &test])?;
    page.headline("`reduce`, one shader", &reduce);
    Ok(())
}
