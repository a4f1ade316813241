//! `cargo xtask bench llvm`: `kferry llvm` beside llvm-spirv and llc.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading};
use crate::peers;

pub fn run() -> Result<()> {
    let (kferry, work) = (peers::kferry()?, TempDir::new()?);
    let corpus = peers::files_with_extension(&peers::installed("modules", "corpus/llvm")?, "bc")?;
    let line = |start: &[OsString], input: &Path| {
        [start, &[input.into(), "-o".into(), work.path().join("out.spv").into()]].concat()
    };
    let ours = [kferry.into(), "llvm".into()];
    let jobs: [(_, _, &[&str]); 2] = [
        ("clang 15 -O0", ".15.", &["llvm-spirv-15"]),
        ("clang 22 -O2", ".22.", &["llc-22", "-O0", "-mtriple=spirv64", "-filetype=obj"]),
    ];
    print_heading("Peer");
    for (maker, mark, peer) in jobs {
        let peer_line: Vec<OsString> = peer.iter().map(OsString::from).collect();
        let is_translated =
            |input: &&PathBuf| peers::run(Command::new(peer[0]).args(&line(&peer_line, input)[1..])).is_ok();
        let inputs: Vec<_> =
            corpus.iter().filter(|path| path.to_string_lossy().contains(mark)).filter(is_translated).collect();
        let [theirs, ours]: [Workload; 2] =
            [&peer_line[..], &ours].map(|start| inputs.iter().map(|input| line(start, input)).collect());
        let job = format!("`{}` on {} files of {maker}, one process each", peer.join(" "), inputs.len());
        print_comparison(&job, &measure([&theirs, &ours], 3)?);
    }

    println!(
        "\n| Generated kernels in one file, by clang 22 -O0 | Bitcode | kferry | Peak memory |\n|--:|--:|--:|--:|"
    );
    for count in [30, 300] {
        let [source, bitcode] = ["generated.cl", "generated.bc"].map(|name| work.path().join(name));
        fs::write(&source, (0..count).map(crate::compile::program).collect::<String>())?;
        peers::run(
            Command::new("clang-22")
                .args(["-target", "spir64", "-O0", "-w", "-c", "-emit-llvm"])
                .arg(&source)
                .arg("-o")
                .arg(&bitcode),
        )?;
        let ([cost], size) = (measure([&vec![line(&ours, &bitcode)]], 5)?, fs::metadata(&bitcode)?.len() / 1000);
        println!("| {count} | {size} kB | {:.1} ms | {:.1} MiB |", cost.seconds * 1e3, cost.peak_mebibytes);
    }
    Ok(())
}
