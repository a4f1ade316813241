//! `cargo xtask bench compile`: `kferry cc` beside clang.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading};
use crate::peers;

pub fn run() -> Result<()> {
    let (kferry, work) = (peers::kferry()?, TempDir::new()?);
    let darktable = peers::files_with_extension(&peers::installed("sources", "corpus/opencl/darktable")?, "cl")?;
    let workload = |start: &[OsString], sources: &[PathBuf]| -> Workload {
        let line = |source: &PathBuf| {
            [start, &["-w".into(), source.into(), "-o".into(), work.path().join("out.spv").into()]].concat()
        };
        sources.iter().map(line).collect()
    };
    let (clang, ours) =
        (["clang-22", "--target=spirv64", "-O0", "-c"].map(OsString::from), [kferry.into(), "cc".into()]);
    let version = peers::run(Command::new("clang-22").arg("-dumpversion"))?.stdout;
    print_heading(&format!("clang {}", String::from_utf8_lossy(&version).trim()));
    let costs = measure([&workload(&clang, &darktable), &workload(&ours, &darktable)], 3)?;
    print_comparison(&format!("darktable's {} files, one process each", darktable.len()), &costs);

    println!("\n| Generated programs in one file | Size | kferry | Peak memory |\n|--:|--:|--:|--:|");
    for count in [10, 100, 1000] {
        let (path, source) =
            (work.path().join("generated.cl"), (0..count).map(crate::compile::program).collect::<String>());
        fs::write(&path, &source)?;
        let [cost] = measure([&workload(&ours, &[path])], 5)?;
        println!(
            "| {count} | {} kB | {:.1} ms | {:.1} MiB |",
            source.len() / 1000,
            cost.seconds * 1e3,
            cost.peak_mebibytes
        );
    }
    Ok(())
}
