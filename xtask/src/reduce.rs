//! `cargo xtask reduce`: the reducer beside `spirv-reduce`, in the size of the result and in test runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_spirv::spec::Op;
use tempfile::TempDir;

use crate::peers;

/// Each module, with the opcodes that make it interesting. The peer crashes on several other kernel modules.
const CASES: [(&str, &str); 10] = [
    ("vulkan/soft_max_f32", "OpControlBarrier"),
    ("vulkan/argmax_f32", "OpControlBarrier OpLoopMerge"),
    ("vulkan/count_equal_i32", "OpAtomicIAdd"),
    ("vulkan/dequant_q4_0", "OpFConvert"),
    ("vulkan/group_norm_f32", "OpExtInst OpFDiv"),
    ("vulkan/pool2d_f32", "OpUMod"),
    ("vulkan/timestep_embedding_f32", "OpFMul OpStore"),
    ("vulkan/opt_step_adamw_f32", "OpAccessChain"),
    ("opencl/dwt", "OpFMul OpBranchConditional"),
    ("opencl/negadoctor", "OpImageWrite"),
];
const MOST_IN_FUNCTIONS: usize = 20;

/// Takes kferry, the opcodes and the module. It counts its runs in a file.
const TEST: &str =
    r#"echo >>runs; text=$("$0" dis "$2"); for op in $1; do case "$text" in *" $op "*) ;; *) exit 1; esac; done"#;

struct Outcome {
    runs: usize,
    bytes: Vec<u8>,
}

pub fn run() -> Result<()> {
    let (kferry, tools) = (peers::kferry()?, peers::installed("khronos", "khronos/bin")?);
    let (mut totals, mut faults) = ([0, 0], Vec::new());
    println!(
        "| Module | It must have | Bytes | Peer's result | kferry's | Peer's runs | kferry's |\n|---|---|--:|--:|--:|--:|--:|"
    );
    for (name, opcodes) in CASES {
        let input = peers::installed("modules", &format!("corpus/spirv/{name}.spv"))?;
        let reduce = |reducer: &mut Command| reduce(reducer, &input, &kferry, opcodes, &tools.join("spirv-val"));
        let peer = reduce(&mut Command::new(tools.join("spirv-reduce")))?;
        let ours = reduce(Command::new(&kferry).args(["reduce", "-j1"]))?;
        let sizes = [fs::metadata(&input)?.len() as usize, peer.bytes.len(), ours.bytes.len()];
        println!("| {name} | {opcodes} | {} | {} | {} | {} | {} |", sizes[0], sizes[1], sizes[2], peer.runs, ours.runs);
        totals = [totals[0] + peer.runs, totals[1] + ours.runs];
        faults.extend((sizes[2] > sizes[1]).then(|| format!("{name} is larger than the peer's")));
        if name == CASES[0].0 {
            let parallel = reduce(Command::new(&kferry).args(["reduce", "-j4"]))?;
            faults.extend((parallel.bytes != ours.bytes).then(|| format!("{name} is another with four jobs")));
            let left = instructions_in_functions(&ours.bytes)?;
            faults.extend((left > MOST_IN_FUNCTIONS).then(|| format!("{name} has {left} instructions in functions")));
        }
    }
    println!("| All | | | | | {} | {} |", totals[0], totals[1]);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(3 * totals[1] <= totals[0], "more than a third of the peer's runs");
    Ok(())
}

fn reduce(reducer: &mut Command, input: &Path, kferry: &Path, opcodes: &str, validator: &Path) -> Result<Outcome> {
    // The peer joins the test's arguments into one line for a shell, so they go into a script.
    let work = TempDir::new()?;
    let script = format!("exec sh -c '{TEST}' '{}' '{opcodes}' \"$1\"", kferry.display());
    fs::write(work.path().join("test"), script)?;
    peers::run(reducer.arg(input).args(["-o", "out.spv", "--", "/bin/sh", "test"]).current_dir(&work))?;
    let runs = fs::read(work.path().join("runs"))?.len();
    peers::run(Command::new("sh").args(["test", "out.spv"]).current_dir(&work))?;
    peers::run(Command::new(validator).arg("out.spv").current_dir(&work))?;
    Ok(Outcome { runs, bytes: fs::read(work.path().join("out.spv"))? })
}

fn instructions_in_functions(bytes: &[u8]) -> Result<usize> {
    let words = kferry_spirv::read_words(bytes)?;
    let module = kferry_spirv::Module::parse(&words)?;
    Ok(module.instructions().skip_while(|instruction| instruction.opcode() != Op::Function).count())
}
