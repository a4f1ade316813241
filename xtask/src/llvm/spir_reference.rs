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

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Same,
    /// The reference files are optimized, so they lack the calls whose results are not used.
    LacksCalls,
    /// The source has been edited since.
    OtherSource,
    Differs,
}

pub fn run(kferry: &Path, folder: &Path) -> Result<()> {
    let (sources, mut verdicts) = (peers::files_with_extension(folder, "cl")?, Vec::new());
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
                verdicts.push(judge(&source.with_extension(extension), &fs::read(source)?, &theirs, &ours));
            }
        }
    }
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    println!(
        "{} reference files: {} are the same, {} lack only calls that ours have, {} are of another source, {} differ",
        verdicts.len(),
        count(Verdict::Same),
        count(Verdict::LacksCalls),
        count(Verdict::OtherSource),
        count(Verdict::Differs)
    );
    ensure!(count(Verdict::Differs) == 0 && count(Verdict::Same) > 0, "a file differs, or there is none");
    Ok(())
}

fn judge(path: &Path, source: &[u8], theirs: &Interface, ours: &Interface) -> Verdict {
    let missing: Vec<_> =
        theirs.facts.difference(&ours.facts).chain(theirs.imports.difference(&ours.imports)).collect();
    let added: Vec<_> = ours.facts.difference(&theirs.facts).collect();
    if missing.is_empty() && added.is_empty() {
        return if ours.imports == theirs.imports { Verdict::Same } else { Verdict::LacksCalls };
    }
    let words: BTreeSet<_> = source.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').collect();
    let is_foreign = |name: &&str| !words.contains(name.as_bytes()) && !added.iter().any(|line| line.contains(name));
    if let Some(name) = missing.iter().flat_map(|line| names_in(line)).find(is_foreign) {
        println!("{} names `{name}`, and its source does not", path.display());
        return Verdict::OtherSource;
    }
    println!("{}:", path.display());
    missing.iter().for_each(|line| println!("  - {line}"));
    added.iter().for_each(|line| println!("  + {line}"));
    Verdict::Differs
}

/// A built-in function's name, or the types of kernels' arguments.
fn names_in(line: &str) -> Vec<&str> {
    if let Some((_, symbol)) = line.split_once("@_Z") {
        let name = symbol.trim_start_matches(|letter: char| letter.is_ascii_digit());
        return Vec::from_iter(symbol[..symbol.len() - name.len()].parse().ok().and_then(|length| name.get(..length)));
    }
    let lists = line.split("!\"kernel_arg_type\"").skip(1).filter_map(|rest| rest.split('}').next());
    lists.flat_map(|list| list.split('"').skip(1).step_by(2)).filter(|name| !name.contains([' ', '*'])).collect()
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
