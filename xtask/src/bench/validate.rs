//! `cargo xtask bench validate`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use kferry_spirv::{AssembleOptions, assemble};
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading, spirv_tools};
use crate::peers;

const ROUNDS: usize = 5;
const BRANCHES: [usize; 5] = [1000, 4000, 10_000, 40_000, 400_000];
/// The peer's time grows faster than the module, so it gets only the smaller ones.
const PEER_BRANCHES: usize = 4000;

pub fn run() -> Result<()> {
    let work = TempDir::new()?;
    let (release, folders) = spirv_tools(work.path())?;
    let programs = folders.map(|folder| folder.join("spirv-val"));
    let corpus = |name: &str| peers::installed("modules", &format!("corpus/spirv/{name}"));
    let compare = |job: &str, inputs: &[PathBuf], rounds| {
        let [theirs, ours] = programs.each_ref().map(|program| one_process_each(program, inputs));
        measure([&theirs, &ours], rounds).map(|costs| print_comparison(job, &costs))
    };
    print_heading(&release);
    compare("large", &peers::files_under(&corpus("large")?)?, ROUNDS)?;
    compare("vulkan, one process a file", &peers::files_under(&corpus("vulkan")?)?, ROUNDS)?;
    compare("vulkan, as a directory", &[corpus("vulkan")?], ROUNDS)?;

    let modules = BRANCHES.map(|count| work.path().join(format!("{count}.spv")));
    for (count, module) in BRANCHES.into_iter().zip(&modules) {
        fs::write(module, bytemuck::cast_slice(&selections(count)?))?;
        if count <= PEER_BRANCHES {
            compare(&format!("{count} branches"), std::slice::from_ref(module), 1)?;
        }
    }
    println!("\n| Branches in one function | Time | For each branch | Peak memory |\n|--:|--:|--:|--:|");
    let workloads = modules.map(|module| one_process_each(&programs[1], &[module]));
    for (count, cost) in BRANCHES.into_iter().zip(measure(workloads.each_ref(), ROUNDS)?) {
        let (total, each) = (cost.seconds * 1e3, cost.seconds * 1e6 / count as f64);
        println!("| {count} | {total:.1} ms | {each:.2} µs | {:.1} MiB |", cost.peak_mebibytes);
    }
    Ok(())
}

fn one_process_each(program: &Path, inputs: &[PathBuf]) -> Workload {
    inputs.iter().map(|input| [program, input].map(OsString::from).to_vec()).collect()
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
