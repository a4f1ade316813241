//! Our SPIR beside that of Khronos's compiler, both as llvm-dis 15 shows them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};
use tempfile::TempDir;

use crate::peers;

/// So many files share one process.
const BATCH: usize = 500;
const NAMES_FLAG: &str = "-cl-kernel-arg-info";

/// What a driver or a linker sees of a module.
struct Interface {
    /// Kernels' signatures, the structs that those name, and the metadata.
    facts: BTreeSet<String>,
    /// The signatures of the functions that it imports.
    imports: BTreeSet<String>,
}

pub fn run(kferry: &Path, folder: &Path) -> Result<()> {
    let (sources, mut compared, mut faults, mut with_more) = (peers::files_with_extension(folder, "cl")?, 0, 0, 0);
    for (triple, extension) in [("spir-unknown-unknown", "bc32"), ("spir64-unknown-unknown", "bc64")] {
        let sources: Vec<_> = sources.iter().filter(|source| source.with_extension(extension).exists()).collect();
        for batch in sources.chunks(BATCH) {
            let work = TempDir::new()?;
            let copy = |(source, number): (&&PathBuf, usize)| {
                fs::copy(source, work.path().join(format!("{number}.cl")))?;
                fs::copy(source.with_extension(extension), work.path().join(format!("{number}.reference")))
            };
            batch.iter().zip(0..).map(copy).collect::<Result<Vec<_>, _>>()?;
            let theirs = interfaces(kferry, work.path(), batch.len(), "reference")?;
            compile(kferry, work.path(), triple, &theirs)?;
            for ((source, theirs), ours) in
                batch.iter().zip(theirs).zip(interfaces(kferry, work.path(), batch.len(), "bc")?)
            {
                let missing = theirs.facts.difference(&ours.facts).chain(theirs.imports.difference(&ours.imports));
                let added = ours.facts.difference(&theirs.facts);
                let lines: String =
                    missing.map(|it| format!("  - {it}\n")).chain(added.map(|it| format!("  + {it}\n"))).collect();
                if !lines.is_empty() {
                    print!("{}:\n{lines}", source.with_extension(extension).display());
                    faults += 1;
                } else if ours.imports != theirs.imports {
                    // The reference files are optimized, so they lack the calls whose results are not used.
                    println!(
                        "{} does not call {:?}",
                        source.with_extension(extension).display(),
                        ours.imports.difference(&theirs.imports).collect::<Vec<_>>()
                    );
                    with_more += 1;
                }
                compared += 1;
            }
        }
    }
    println!("{compared} reference files, {faults} differ; {with_more} of the others lack a call that ours has");
    ensure!(faults == 0 && compared > 0, "a file differs, or there is none");
    Ok(())
}

/// With the option that each reference was made with.
fn compile(kferry: &Path, work: &Path, triple: &str, references: &[Interface]) -> Result<()> {
    for options in ["", NAMES_FLAG] {
        let is_alike =
            |reference: &Interface| reference.facts.iter().any(|fact| fact.contains(NAMES_FLAG)) != options.is_empty();
        let numbered = references.iter().zip(0..).filter(|(reference, _)| is_alike(reference));
        let sources: Vec<_> = numbered.map(|(_, number): (_, usize)| format!("{number}.cl")).collect();
        if !sources.is_empty() {
            let mut command = Command::new(kferry);
            command.args(["cc", "-cc1", "-emit-llvm-bc", "-triple", triple]).args(options.split_whitespace());
            command.args(["-cl-spir-compile-options", options, "-include", "opencl_spir.h"]);
            peers::run(command.args(sources).current_dir(work))?;
        }
    }
    Ok(())
}

/// Each of the files must pass `kferry val` too.
fn interfaces(kferry: &Path, work: &Path, count: usize, extension: &str) -> Result<Vec<Interface>> {
    let files: Vec<_> = (0..count).map(|number| format!("{number}.{extension}")).collect();
    peers::run(Command::new(kferry).arg("val").args(&files).current_dir(work))?;
    peers::run(Command::new("llvm-dis-15").arg("-opaque-pointers=0").args(&files).current_dir(work))?;
    let read =
        |file: &String| Ok(interface(&fs::read_to_string(work.join(format!("{}.ll", file.trim_end_matches(".bc"))))?));
    files.iter().map(read).collect()
}

fn interface(text: &str) -> Interface {
    // What comes of optimizing, of numbering, and of reading many files in one process.
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(%(?:struct|union|opencl)\.\w+)\.\d+| nocapture| #\d+| %[\w.]+([,)])").expect("it is a pattern")
    });
    static NODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"!\d+").expect("it is a pattern"));
    let is_wanted = |line: &&str| line.starts_with(['%', '!', 'd', 't']);
    let lines: Vec<_> = text.lines().filter(is_wanted).map(|line| NOISE.replace_all(line, "$1$2")).collect();
    let nodes: BTreeMap<_, _> = lines.iter().filter_map(|line| line.split_once(" = ")).collect();
    let spell = |text: &str| NODE.replace_all(text, |found: &Captures| nodes[&found[0]].to_owned()).into_owned();
    let starting =
        |start: &'static str| lines.iter().filter(move |line| line.starts_with(start)).map(ToString::to_string);
    let kernels: Vec<_> = starting("define spir_kernel").collect();
    let is_passed =
        |line: &String| line.split_once(" = ").is_some_and(|(name, _)| kernels.iter().any(|it| it.contains(name)));
    let mut facts: BTreeSet<_> = starting("target ").chain(starting("%").filter(is_passed)).collect();
    facts.extend(starting("!opencl.").map(|line| spell(&spell(&line))).chain(kernels.iter().cloned()));
    Interface { facts, imports: starting("declare spir_func").collect() }
}
