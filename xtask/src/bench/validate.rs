//! The validator.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use kferry_spirv::{AssembleOptions, assemble};

use super::timing::{measure, one_process_each};
use super::{Bench, Page, modules, spirv_tools_release};
use crate::peers;

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let [peer, ours] = bench.spirv_tool("spirv-val")?;
    let both = |inputs: &[PathBuf], rounds| {
        measure([&peer, &ours].map(|program| one_process_each(&[program], inputs, &[])).each_ref(), rounds)
    };
    let branches = |count: usize| -> Result<[PathBuf; 1]> {
        let module = bench.file(&format!("{count}.spv"));
        fs::write(&module, bytemuck::cast_slice(&selections(count)?))?;
        Ok([module])
    };
    page.section("Validating", "The branches are one `if` after another in one function, each with an `OpPhi`.");
    page.beside(&spirv_tools_release()?);
    page.headline("`val`, libclc", &both(&modules("large")?, 5)?);
    page.headline("`val`, shaders", &both(&modules("vulkan")?, 3)?);
    page.compare(
        "`val`, the shaders' folder in one process",
        &both(&[peers::installed("modules", "corpus/spirv/vulkan")?], 3)?,
    );
    page.compare("`val`, 4,000 branches", &both(&branches(4000)?, 1)?);

    page.growth();
    for count in [1000, 4000, 40_000] {
        let workloads = [branches(count)?, branches(10 * count)?].map(|input| one_process_each(&[&ours], &input, &[]));
        page.grow(&format!("{count} branches"), measure(workloads.each_ref(), 3)?);
    }
    Ok(())
}

/// A shader with one `if` after another. Each uses a value from the first block, far up the dominator tree.
fn selections(count: usize) -> Result<Vec<u32>> {
    let mut text = String::from(
        r#"OpCapability Shader  OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid  %bool = OpTypeBool  %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature  %b0 = OpLabel  %v0 = OpUndef %bool"#,
    );
    for (this, next) in (0..count).zip(1..) {
        text += &format!(
            "
            OpSelectionMerge %b{next} None  OpBranchConditional %v{this} %t{this} %b{next}
            %t{this} = OpLabel  %n{this} = OpLogicalNot %bool %v0  OpBranch %b{next}
            %b{next} = OpLabel  %v{next} = OpPhi %bool %v{this} %b{this} %n{this} %t{this}"
        );
    }
    text += "  OpReturn  OpFunctionEnd";
    assemble(text.as_bytes(), &AssembleOptions::default()).map_err(|errors| anyhow!("{}", errors[0]))
}
