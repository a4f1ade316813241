//! LLVM IR to SPIR-V and back.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::timing::{Workload, accepted, measure, one_process_each};
use super::{Bench, Page, compile, modules, version_of};
use crate::peers;

const METHOD: &str =
    "The inputs are those of darktable's files that the peer translates: for llvm-spirv as clang 15 `-O0` makes
them, and for `llc -O0 -mtriple=spirv64 -filetype=obj` as clang 22 `-O2` does.";

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let corpus = peers::files_with_extension(&peers::installed("modules", "corpus/llvm")?, "bc")?;
    let made_by = |mark| Vec::from_iter(corpus.iter().filter(|path| path.to_string_lossy().contains(mark)).cloned());
    let (kferry, output) = (bench.kferry.to_string_lossy(), bench.file("output"));
    let translate = |start: &[&str], inputs: &[PathBuf]| -> Workload {
        one_process_each(&Vec::from_iter(start.iter().map(|word| word as _)), inputs, &[&"-o", &output])
    };
    let compare = |page: &mut Page, peer: &[&str], ours: &[&str], inputs: &[PathBuf]| -> Result<()> {
        let inputs = accepted(inputs, |inputs| translate(peer, inputs))?;
        let costs = measure([&translate(peer, &inputs), &translate(ours, &inputs)], 5)?;
        page.headline(&format!("`{}`, {} of darktable", ours[1..].join(" "), inputs.len()), &costs);
        Ok(())
    };
    page.section("Translating LLVM IR", METHOD);
    page.beside(&format!("llvm-spirv {}", version_of("llvm-spirv-15")?));
    compare(page, &["llvm-spirv-15"], &[&kferry, "llvm"], &made_by(".15."))?;
    compare(page, &["llvm-spirv-15", "-r"], &[&kferry, "llvm", "-r"], &modules("opencl")?)?;
    page.beside(&format!("llc {}", version_of("llc-22")?));
    compare(page, &["llc-22", "-O0", "-mtriple=spirv64", "-filetype=obj"], &[&kferry, "llvm"], &made_by(".22."))?;

    page.growth();
    let workloads = [bitcode(bench, 30)?, bitcode(bench, 300)?].map(|input| translate(&[&kferry, "llvm"], &[input]));
    page.grow("30 generated kernels, by clang 22 `-O0`", measure(workloads.each_ref(), 5)?);
    Ok(())
}

fn bitcode(bench: &Bench, kernels: u64) -> Result<PathBuf> {
    let source = compile::generated(bench, kernels)?;
    let (bitcode, flags) = (source.with_extension("bc"), ["-target", "spir64", "-O0", "-w", "-c", "-emit-llvm"]);
    peers::run(Command::new("clang-22").args(flags).arg(&source).arg("-o").arg(&bitcode))?;
    Ok(bitcode)
}
