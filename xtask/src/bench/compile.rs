//! `cargo xtask bench compile`: `kferry cc` beside clang.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading, seconds};
use crate::peers;

pub fn run() -> Result<()> {
    let (kferry, work) = (peers::kferry()?, TempDir::new()?);
    beside_clang(&kferry, "-O0", work.path())?;

    println!("\n| Generated programs in one file | Size | kferry | Peak memory |\n|--:|--:|--:|--:|");
    for count in [10, 100, 1000] {
        let (path, source) =
            (work.path().join("generated.cl"), (0..count).map(crate::compile::program).collect::<String>());
        fs::write(&path, &source)?;
        let [cost] = measure([&workload(&[kferry.as_ref(), "cc".as_ref()], &[path], work.path())], 5)?;
        println!(
            "| {count} | {} kB | {:.1} ms | {:.1} MiB |",
            source.len() / 1000,
            cost.seconds * 1e3,
            cost.peak_mebibytes
        );
    }
    Ok(())
}

pub fn beside_clang(kferry: &Path, level: &str, work: &Path) -> Result<()> {
    let mut darktable = peers::files_with_extension(&peers::installed("sources", "corpus/opencl/darktable")?, "cl")?;
    let clang = ["clang-22", "--target=spirv64", level, "-c"].map(OsStr::new);
    darktable.retain(|source| seconds(&workload(&clang, std::slice::from_ref(source), work)).is_ok());
    let version = peers::run(Command::new("clang-22").arg("-dumpversion"))?.stdout;
    print_heading(&format!("clang {}", String::from_utf8_lossy(&version).trim()));
    let ours = [kferry.as_ref(), "cc".as_ref(), level.as_ref()];
    let costs = measure([&workload(&clang, &darktable, work), &workload(&ours, &darktable, work)], 3)?;
    print_comparison(&format!("{} of darktable's files at {level}, one process each", darktable.len()), &costs);
    Ok(())
}

fn workload(start: &[&OsStr], sources: &[PathBuf], work: &Path) -> Workload {
    let output = work.join("out.spv");
    let line = |source: &PathBuf| {
        let end = ["-w".as_ref(), source.as_os_str(), "-o".as_ref(), output.as_os_str()];
        start.iter().chain(&end).map(OsString::from).collect()
    };
    sources.iter().map(line).collect()
}
