//! The assembler and the disassembler.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use kferry_spirv::{Module, read_words};

use super::timing::{measure, one_process_each};
use super::{Bench, Page, modules, spirv_tools_release};
use crate::peers;

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let (libclc, tenfold, output) = (modules("large")?, bench.file("tenfold.spv"), bench.file("output"));
    fs::write(&tenfold, repeated(&fs::read(&libclc[0])?, 10)?)?;

    page.section("Assembling and disassembling", "The assembler is given the peer's listings.");
    page.beside(&spirv_tools_release()?);
    for (name, modules, rounds) in
        [("libclc", libclc, 9), ("shaders", modules("vulkan")?, 3), ("libclc × 10", vec![tenfold.clone()], 1)]
    {
        for (tool, inputs) in [("dis", &modules), ("as", &listings(bench, &modules)?)] {
            let programs = bench.spirv_tool(&format!("spirv-{tool}"))?;
            let workloads = programs.map(|program| one_process_each(&[&program], inputs, &[&"-o", &output]));
            let show = if modules.contains(&tenfold) { Page::compare } else { Page::headline };
            show(page, &format!("`{tool}`, {name}"), &measure(workloads.each_ref(), rounds)?);
        }
    }
    Ok(())
}

fn listings(bench: &Bench, modules: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let [peer, _] = bench.spirv_tool("spirv-dis")?;
    let list = |(number, module)| {
        let listing = bench.file(&format!("{number}.spvasm"));
        peers::run(Command::new(&peer).arg(module).arg("-o").arg(&listing)).map(|_| listing)
    };
    modules.iter().enumerate().map(list).collect()
}

/// The module's instructions several times over, with new ids each time.
fn repeated(bytes: &[u8], times: u32) -> Result<Vec<u8>> {
    let words = read_words(bytes)?;
    let module = Module::parse(&words)?;
    let bound = module.header().bound;
    let mut out = vec![words[0], words[1], words[2], bound * times, words[4]];
    for copy in 0..times {
        for instruction in module.instructions() {
            let start = out.len();
            out.extend(instruction.words());
            for id in instruction.operands().filter(|operand| operand.id().is_some()) {
                out[start + id.position()] += copy * bound;
            }
        }
    }
    Ok(out.into_iter().flat_map(u32::to_le_bytes).collect())
}
