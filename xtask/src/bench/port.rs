//! Porting, beside plain copying.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::page::{memory, ratio, time};
use super::timing::{measure_with_reset, one_process_each};
use super::{Bench, Page, version_of};
use crate::peers;

const METHOD: &str =
    "No registry that `scripts/setup` uses has HIPIFY, so the peer is what no porter can beat: copying the files.
A tree is ported on all cores, to a folder that is not there yet.";

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let (tree, tenfold) = (peers::installed("sources", "corpus/cuda")?, bench.file("tenfold"));
    fs::create_dir(&tenfold)?;
    for copy in 0..10 {
        peers::run(Command::new("cp").arg("-r").arg(&tree).arg(tenfold.join(copy.to_string())))?;
    }
    let mut sources = peers::files_with_extension(&tree, "cu")?;
    sources.sort_by_cached_key(|path| fs::metadata(path).map_or(0, |found| found.len()));
    let (example, largest) = (peers::workspace().join("examples/vector_add.cu"), &sources[sources.len() - 1]);
    let repeated = bench.file("repeated.cu");
    fs::write(&repeated, fs::read(largest)?.repeat(10))?;

    let results = bench.file("results");
    let reset = || Ok(fs::remove_dir_all(&results).and_then(|()| fs::create_dir(&results))?);
    fs::create_dir(&results)?;
    let result = results.join("result");

    page.section("Porting", METHOD);
    page.table(&[
        "Input",
        "Size",
        &format!("GNU `cp -r` {}", version_of("cp")?),
        "kferry",
        "Times as long",
        "Peak memory",
    ]);
    for (name, input, rounds) in [
        ("The tree", &tree, 51),
        ("The tree × 10", &tenfold, 11),
        ("The example", &example, 301),
        ("The tree's largest `.cu` file", largest, 301),
        ("That file × 10", &repeated, 51),
    ] {
        let (flag, inputs) = (if input.is_dir() { "-o-dir" } else { "-o" }, std::slice::from_ref(input));
        let copy = one_process_each(&[&"cp", &"-r"], inputs, &[&result]);
        let port = one_process_each(&[&bench.kferry, &"port"], inputs, &[&flag, &result]);
        let [copying, porting] = measure_with_reset([&copy, &port], rounds, reset)?;
        let bytes: u64 = peers::files_under(input)?.iter().flat_map(fs::metadata).map(|found| found.len()).sum();
        let size = format!("{} kB", bytes.div_ceil(1000));
        page.row(&[name, &size, &time(&copying), &time(&porting), &ratio(&[porting, copying]), &memory(&porting)]);
    }
    Ok(())
}
