//! `cargo xtask bench port`: porting beside plain copying.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, measure_with_reset};
use crate::peers;

pub fn run() -> Result<()> {
    let (kferry, work) = (peers::kferry()?, TempDir::new()?);
    let tree = peers::installed("sources", "corpus/cuda")?;
    let tenfold = work.path().join("tenfold");
    fs::create_dir(&tenfold)?;
    for copy in 0..10 {
        peers::run(Command::new("cp").arg("-r").arg(&tree).arg(tenfold.join(copy.to_string())))?;
    }
    let mut sources = peers::files_with_extension(&tree, "cu")?;
    sources.sort_by_cached_key(|path| fs::metadata(path).map_or(0, |found| found.len()));
    let (example, largest) = (peers::workspace().join("examples/vector_add.cu"), &sources[sources.len() - 1]);
    let repeated = work.path().join("repeated.cu");
    fs::write(&repeated, fs::read(largest)?.repeat(10))?;

    let results = work.path().join("results");
    let reset = || Ok(fs::remove_dir_all(&results).and_then(|()| fs::create_dir(&results))?);
    fs::create_dir(&results)?;
    let result = results.join("result");
    let line = |words: &[&Path]| -> Workload { vec![words.iter().map(OsString::from).collect()] };

    println!("| Input | Size | `cp -r` | kferry | Times as long | Peak memory |\n|---|--:|--:|--:|--:|--:|");
    for (name, input, rounds) in [
        ("The tree", &tree, 51),
        ("The tree × 10", &tenfold, 11),
        ("The example", &example, 301),
        ("The tree's largest `.cu` file", largest, 301),
        ("That file × 10", &repeated, 51),
    ] {
        let flag = if input.is_dir() { "-o-dir" } else { "-o" };
        let copy = line(&["cp".as_ref(), "-r".as_ref(), input, &result]);
        let port = line(&[&kferry, "port".as_ref(), input, flag.as_ref(), &result]);
        let [copying, porting] = measure_with_reset([&copy, &port], rounds, reset)?;
        let bytes: u64 = peers::files_under(input)?.iter().flat_map(fs::metadata).map(|found| found.len()).sum();
        println!(
            "| {name} | {} kB | {:.2} ms | {:.2} ms | {:.1} | {:.1} MiB |",
            bytes.div_ceil(1000),
            copying.seconds * 1e3,
            porting.seconds * 1e3,
            porting.seconds / copying.seconds,
            porting.peak_mebibytes
        );
    }
    Ok(())
}
