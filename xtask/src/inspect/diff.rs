//! Compares each module with itself under other ids, and then with one instruction changed too.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_spirv::spec::Op;
use tempfile::TempDir;

use crate::peers;

/// Each opcode, and another that takes the same operands.
const SWAPS: [(Op, Op); 4] = [(Op::IAdd, Op::ISub), (Op::IMul, Op::UDiv), (Op::FMul, Op::FDiv), (Op::FAdd, Op::FSub)];

pub fn run(kferry: &Path, modules: &[PathBuf]) -> Result<()> {
    let (work, mut random, mut changed) = (TempDir::new()?, fastrand::Rng::with_seed(1), 0);
    let other = work.path().join("other.spv");
    for path in modules {
        let bytes = fs::read(path)?;
        let words = kferry_spirv::read_words(&bytes)?;
        let mut module = kferry_ir::Module::load(&kferry_spirv::Module::parse(&words)?)?;
        let mut ids: Vec<u32> = (1..module.bound()).collect();
        random.shuffle(&mut ids);
        module.renumber(|id| ids[id as usize - 1]);
        let changes = |module: &kferry_ir::Module| -> Result<usize> {
            fs::write(&other, bytemuck::cast_slice(&module.to_words()?))?;
            let text = peers::run(Command::new(kferry).arg("diff").arg(path).arg(&other))?.stdout;
            Ok(text.split(|&byte| byte == b'\n').filter(|line| matches!(line.first(), Some(b'+' | b'-'))).count())
        };
        ensure!(changes(&module)? == 0, "{} differs from itself under other ids", path.display());

        let swap = |inst| Some((inst, SWAPS.iter().find(|swap| swap.0 == module.op(inst))?.1));
        let Some((inst, op)) = random.choice(module.instructions().filter_map(swap).collect::<Vec<_>>()) else {
            continue;
        };
        module.set_op(inst, op);
        let lines = changes(&module)?;
        ensure!(lines == 2, "{}: a change of instruction {} shows as {lines} lines", path.display(), inst.index() + 1);
        changed += 1;
    }
    println!("{} modules are the same under other ids; in {changed}, one change shows as one", modules.len());
    Ok(())
}
