//! `cargo xtask port-trial`: how many programs of a real collection build, untouched, after porting.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use super::builds::{self, ROCM};
use crate::peers;

/// Port a collection of CUDA programs, and build each with its own Makefile or CMakeLists.txt.
#[derive(clap::Args)]
pub struct Options {
    /// The top of the collection, such as a checkout of cuda-samples
    root: PathBuf,
    /// Folders below it that hold a program in each subfolder
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Where to port and build; it keeps each program's `build.log`
    #[arg(long)]
    work: PathBuf,
    /// Build only the programs of these names
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Take the sources from this hipify-perl. The build files are still kferry's, as if ported by hand
    #[arg(long, value_name = "SCRIPT")]
    hipify_perl: Option<PathBuf>,
    /// Use this binary, and do not build one
    #[arg(long)]
    kferry: Option<PathBuf>,
}

const SOURCES: &[&str] = &["cu", "cuh", "c", "cpp", "h", "hpp", "inl"];

pub fn run(options: &Options) -> Result<()> {
    let kferry = options.kferry.clone().map_or_else(peers::kferry, Ok)?;
    let (work, tree) = (std::path::absolute(&options.work)?, std::path::absolute(options.work.join("tree"))?);
    let ported = peers::run(
        Command::new(kferry)
            .args(["port", "--rocm", ROCM, "--format", "json"])
            .arg(&options.root)
            .arg("-o-dir")
            .arg(&tree),
    )?;
    let json: Value = serde_json::from_slice(&ported.stdout)?;
    let report = findings(&json);
    fs::write(work.join("report.txt"), &report)?;
    if let Some(script) = &options.hipify_perl {
        hipify(script, &options.root, &tree)?;
    }
    let (mut built, mut all) = (0, 0);
    for program in programs(options, &tree)? {
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        all += 1;
        let Some(error) = build(&program, &work)? else {
            println!("builds  {name}");
            built += 1;
            continue;
        };
        println!("FAILS   {name}: {error}");
        if options.hipify_perl.is_none() {
            println!(
                "        {}",
                warning_for(&error, &name, &report)
                    .map(str::to_owned)
                    .or_else(|| requirements_of(&name, &json))
                    .unwrap_or("the report has no name from this error".into())
            );
        }
    }
    println!("{built} of {all} programs build");
    Ok(())
}

fn programs(options: &Options, tree: &Path) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for folder in &options.folders {
        for entry in WalkDir::new(tree.join(folder)).min_depth(1).max_depth(1).sort_by_file_name() {
            let path = entry?.into_path();
            let is_chosen = options.only.is_empty() || options.only.iter().any(|name| path.ends_with(name));
            if is_chosen && ["CMakeLists.txt", "Makefile", "makefile"].iter().any(|name| path.join(name).exists()) {
                programs.push(path);
            }
        }
    }
    ensure!(!programs.is_empty(), "the folders hold no program");
    Ok(programs)
}

/// Puts the original sources back, and has the script port those that mention CUDA, in one run.
fn hipify(script: &Path, root: &Path, tree: &Path) -> Result<()> {
    let mut perl = Command::new("perl");
    perl.arg(script).args(["-inplace", "-quiet-warnings"]);
    for original in peers::files_under(root)? {
        if original.extension().is_some_and(|found| SOURCES.iter().any(|extension| found == *extension)) {
            let (copy, text) = (tree.join(original.strip_prefix(root)?), fs::read(&original)?);
            let lower = String::from_utf8_lossy(&text).to_ascii_lowercase();
            fs::write(&copy, text)?;
            perl.args(
                ["cuda", "__global__", "__device__", "curand"].iter().any(|word| lower.contains(word)).then_some(copy),
            );
        }
    }
    peers::run(&mut perl).map(drop)
}

/// The first error, if the program does not build.
fn build(program: &Path, work: &Path) -> Result<Option<String>> {
    let is_cmake = program.join("CMakeLists.txt").exists();
    // What CMake has learnt of the compilers serves the next program too, and would take as long as its build.
    let learnt = work.join("compilers");
    let cmake = format!(
        "mkdir -p build/CMakeFiles '{0}' && cp -r '{0}/.' build/CMakeFiles && \
         cmake -B build . $(ls '{0}' | grep -q . && echo -DCMAKE_PLATFORM_INFO_INITIALIZED=1 -DCMAKE_HIP_ARCHITECTURES=gfx906) && \
         cp -r build/CMakeFiles/[0-9]* '{0}' && cmake --build build",
        learnt.display()
    );
    let output = builds::shell(program, if is_cmake { &cmake } else { "make" })?;
    let log = String::from_utf8_lossy(&output.stdout);
    fs::write(program.join("build.log"), &*log)?;
    // A CMakeLists.txt may leave its program out when a library is missing.
    if output.status.success() && (!is_cmake || log.contains("executable") || log.contains("Built target")) {
        return Ok(None);
    }
    let signs = [
        "error:",
        "CMake Error",
        "undefined reference",
        "cannot find",
        "No such file",
        "***",
        "will not build",
        "Will not build",
    ];
    let line = log.lines().find(|line| signs.iter().any(|sign| line.contains(sign))).unwrap_or("it made no program");
    Ok(Some(line.replace(&format!("{}/", program.display()), "")))
}

/// A warning that quotes a word of the error: one about the program itself if there is one, else about the same file.
fn warning_for<'a>(error: &str, program: &str, report: &'a str) -> Option<&'a str> {
    let words: Vec<_> = error.split([' ', '\'', ':', ';', '"', '`']).filter(|word| word.len() > 3).collect();
    let file = Path::new(words.first()?).file_name()?.to_str()?;
    let quotes_word = |line: &&str| {
        line.split('`').skip(1).step_by(2).any(|name| {
            words.iter().any(|word| *word == name || name.contains('/') && word.ends_with(name.trim_start_matches('~')))
        })
    };
    let about = |part: String| report.lines().filter(quotes_word).find(|line| line.contains(&part));
    about(format!("/{program}/")).or_else(|| about(format!("/{file}:")))
}

fn rows<'a>(json: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> {
    json[list].as_array().into_iter().flatten()
}

/// One line for each.
fn findings(json: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let line = |row: &Value| format!("{}:{}: {}\n", text(&row["file"]), row["line"], text(&row["message"]));
    rows(json, "findings").map(line).collect()
}

/// The packages that the program's own files ask for, if any.
fn requirements_of(program: &str, json: &Value) -> Option<String> {
    let is_own = |row: &&Value| row["file"].as_str().is_some_and(|file| file.contains(&format!("/{program}/")));
    let names: BTreeSet<_> = rows(json, "requirements").filter(is_own).filter_map(|row| row["name"].as_str()).collect();
    (!names.is_empty()).then(|| format!("the report says that it asks for {}", Vec::from_iter(names).join(", ")))
}
