//! The modules that the check makes for itself.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use fastrand::Rng;
use kferry_spirv::grammar::{Entry, OperandKind, Quantifier};
use kferry_spirv::spec::Op;
use kferry_spirv::{AssembleOptions, Instruction, MAGIC, Module, Version, assemble};

use crate::peers;

#[path = "../../../crates/spirv/tests/generate/mod.rs"]
mod generate;

const STAGES: &str = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall";

/// A shader of every stage: plain, with source lines, with full debug information, and optimized.
pub fn shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let glslang = peers::installed("khronos", "glsl/bin/glslang")?;
    let source = peers::workspace().join("xtask/src/assembly/stages.glsl");
    let mut modules = Vec::new();
    for (stage, flag) in STAGES.split(' ').flat_map(|stage| ["-Od", "-g", "-gVS", "-Os"].map(|flag| (stage, flag))) {
        let module = folder.join(format!("{stage}{flag}.spv"));
        let mut command = Command::new(&glslang);
        command.args(["--target-env", "vulkan1.3", "-S", stage, flag, &format!("-D{}", stage.to_uppercase())]);
        peers::run(command.arg(&source).arg("-o").arg(&module))?;
        modules.push(module);
    }
    Ok(modules)
}

/// Every opcode and enumerant, and numbers of every type.
pub fn whole_grammar(folder: &Path) -> Result<Vec<PathBuf>> {
    (0..20)
        .map(|seed| {
            let generated = generate::module(seed, generate::Avoid { peer_faults: true });
            let module = Module::parse(&generated)?;
            let mut words = vec![MAGIC, Version::LATEST.word(), 0, module.header().bound, 0];
            words.extend(module.instructions().filter(|&one| !trips_peer(one)).flat_map(Instruction::words));
            // With --nested-indent, SPIRV-Tools drops the blocks that no OpFunctionEnd follows.
            words.push(1 << 16 | u32::from(Op::FunctionEnd.0));
            save(folder.join(format!("grammar-{seed}.spv")), &words, u32::to_le_bytes)
        })
        .collect()
}

/// With --handle-unknown-opcodes, SPIRV-Tools takes an instruction that omits every operand for
/// unknown. Where a memory access is not optional, its assembler takes only a single name.
fn trips_peer(instruction: Instruction) -> bool {
    let specs = instruction.opcode().entry().map_or(&[][..], Entry::operands);
    (instruction.words().len() == 1 && !specs.is_empty())
        || specs.iter().any(|spec| spec.kind() == OperandKind::MemoryAccess && spec.quantifier() == Quantifier::One)
}

/// Functions whose blocks branch anywhere, structured or not.
pub fn control_flow(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut random = Rng::with_seed(0);
    let mut text = String::from("%int = OpTypeInt 32 0 %x = OpUndef %int\n");
    for function in 0..2000 {
        writeln!(text, "%f{function} = OpFunction %int None %int")?;
        let blocks = random.usize(1..12);
        for block in 0..blocks {
            let [a, b, c, d, e] = [(); 5].map(|()| format!("%b{function}_{}", random.usize(..blocks)));
            let merges = ["", "", &format!("OpSelectionMerge {a} None"), &format!("OpLoopMerge {a} {b} None")];
            let branches = [
                &format!("OpBranch {c}"),
                &format!("OpBranchConditional %x {c} {d}"),
                &format!("OpSwitch %x {c} 1 {d} 2 {e}"),
                "OpReturn",
            ];
            writeln!(
                text,
                "%b{function}_{block} = OpLabel {} {}",
                merges[random.usize(..4)],
                branches[random.usize(..4)]
            )?;
        }
        text += "OpFunctionEnd\n";
    }
    Ok(vec![save_assembled(folder.join("control-flow.spv"), &text, u32::to_le_bytes)?])
}

/// Names of every length, as C++ mangles them, and types and constants that are named after them.
/// This one is big-endian, since in that order SPIRV-Tools fails on imports and on nested blocks.
pub fn long_names(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut text = String::new();
    for length in 0..300 {
        writeln!(text, "OpName %t{length} {:?} OpName %p{length} \"{length}\"", "n".repeat(length))?;
        writeln!(text, "%t{length} = OpTypeInt 32 1 %c{length} = OpConstant %t{length} -{length}")?;
        writeln!(text, "%a{length} = OpTypeArray %t{length} %c{length} %p{length} = OpTypePointer Input %a{length}")?;
    }
    Ok(vec![save_assembled(folder.join("long-names.spv"), &text, u32::to_be_bytes)?])
}

fn save_assembled(path: PathBuf, text: &str, order: fn(u32) -> [u8; 4]) -> Result<PathBuf> {
    let words = assemble(text.as_bytes(), &AssembleOptions::default()).map_err(|errors| anyhow!("{errors:?}"))?;
    save(path, &words, order)
}

fn save(path: PathBuf, words: &[u32], order: fn(u32) -> [u8; 4]) -> Result<PathBuf> {
    fs::write(&path, Vec::from_iter(words.iter().copied().flat_map(order)))?;
    Ok(path)
}
