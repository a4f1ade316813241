//! `cargo xtask generated`: what `kferry port` writes for other programs, in the hands of those programs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_lex::{Kind, tokenize};
use tempfile::TempDir;

use crate::peers;

/// Debian's, which has `jsonschema`.
const PYTHON: &str = "/usr/bin/python3";

const CHECK_SARIF: &str = "
import json, sys, jsonschema
schema, log = (json.load(open(path)) for path in sys.argv[1:])
jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
run = log['runs'][0]
assert all(run['tool']['driver']['rules'][found['ruleIndex']]['id'] == found['ruleId'] for found in run['results'])
assert run['results']
print(len(run['results']), 'SARIF results fit the schema')
";

const CHECK_MAP: &str = "
import csv, glob
from cuda_to_hip_mappings import *
names = {name: value for part in CUDA_TO_HIP_MAPPINGS for name, value in part.items()}
assert CUDA_IDENTIFIER_MAP['cudaMalloc'] == ('hipMalloc', CONV_MEMORY, API_RUNTIME)
assert CUDA_TYPE_NAME_MAP['cudaError_t'][0] == 'hipError_t'
assert CUDA_INCLUDE_MAP['cuda_runtime.h'][0] == 'hip/hip_runtime.h'
assert names['cub::'][0] == 'hipcub::' and HIP_UNSUPPORTED in names['cudaArrayGetPlane']
rows = [row for path in glob.glob('*.csv') for row in csv.DictReader(open(path))]
for row in rows:
    value = names.get(row['CUDA']) or names[row['CUDA'] + '::']
    assert len(row) == 5 and row['HIP'] == ('' if HIP_UNSUPPORTED in value else value[0].rstrip(':')), row
assert rows
print('Python reads', len(names), 'names, which agree with', len(rows), 'rows of the CSV tables')
";

/// Run the generated Perl and Python, and check the SARIF against its schema.
#[derive(clap::Args)]
pub struct Options {
    /// Check this binary, not a release build
    #[arg(long, value_name = "FILE")]
    kferry: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let kferry = std::path::absolute(options.kferry.clone().map_or_else(peers::kferry, Ok)?)?;
    let (corpus, work) = (peers::installed("sources", "corpus/cuda")?, TempDir::new()?);
    let port = || {
        let mut command = Command::new(&kferry);
        command.arg("port").current_dir(&work);
        command
    };
    let python = |arguments: &[&std::ffi::OsStr]| {
        let output = peers::run(Command::new(PYTHON).arg("-c").args(arguments).current_dir(&work))?;
        print!("{}", String::from_utf8(output.stdout)?);
        anyhow::Ok(())
    };

    // The missing file adds a finding with no line.
    let sarif = port().arg(&corpus).args(["no such.cu", "--check", "--format", "sarif"]).output()?.stdout;
    fs::write(work.path().join("port.sarif"), sarif)?;
    python(&[CHECK_SARIF.as_ref(), peers::installed("sarif", "sarif-2.1.0.json")?.as_ref(), "port.sarif".as_ref()])?;
    peers::run(port().args(["--python", "--csv", "--hipdnn", "--experimental"]))?;
    python(&[CHECK_MAP.as_ref()])?;

    peers::run(port().arg("--perl"))?;
    peers::run(port().arg(&corpus).args(["--rewrites", "none", "-o-dir", "ours"]))?;
    compare_perl(&corpus, work.path())
}

/// The script must rename all that kferry does. It renames more, since it knows neither `#if` nor scopes.
fn compare_perl(corpus: &Path, work: &Path) -> Result<()> {
    peers::run(Command::new("cp").arg("-r").arg(corpus).arg(work.join("perl")))?;
    let mut sources = peers::files_under(&work.join("perl"))?;
    sources.retain(|path| {
        path.extension().is_some_and(|found| ["cu", "cuh", "h", "hpp", "cpp"].iter().any(|known| found == *known))
    });
    peers::run(Command::new(work.join("hipify-perl")).args(["-inplace", "-quiet-warnings"]).args(&sources))?;

    let (mut ours_count, mut alike, mut further) = (0, 0, 0);
    for path in &sources {
        let name = path.strip_prefix(work.join("perl"))?;
        let (original, ours, perl) = (words(&corpus.join(name))?, words(&work.join("ours").join(name))?, words(path)?);
        let count = |words: &Words, word: &String| words.get(word).copied().unwrap_or(0);
        let before = further;
        for (word, &total) in original.iter().filter(|(word, _)| is_renamed_alone(word)) {
            let is_renamed = count(&ours, word) < total;
            ensure!(
                !is_renamed || count(&perl, word) <= count(&ours, word),
                "{}: the script leaves `{word}`",
                name.display()
            );
            ours_count += total.saturating_sub(count(&ours, word));
            further += count(&ours, word).min(total).saturating_sub(count(&perl, word));
        }
        if further == before {
            let is_strange = |word: &&String| !original.contains_key(*word) && !ours.contains_key(*word);
            let strange: Vec<_> = perl.keys().filter(is_strange).collect();
            ensure!(strange.is_empty(), "{}: only the script gives {strange:?}", name.display());
            alike += 1;
        }
    }
    ensure!(ours_count > 0, "nothing was renamed");
    println!("the Perl script renames all {ours_count} identifiers that kferry does, and {further} more");
    println!("{alike} of {} files are renamed alike", sources.len());
    Ok(())
}

/// kferry also removes whole includes, and converts `__CUDA_ARCH__` by what is done with it.
fn is_renamed_alone(word: &str) -> bool {
    !matches!(word, "include" | "__CUDA_ARCH__")
}

type Words = BTreeMap<String, usize>;

fn words(path: &Path) -> Result<Words> {
    let (text, mut words) = (fs::read(path)?, Words::new());
    for token in tokenize(&text)?.iter().filter(|token| token.kind == Kind::Identifier) {
        *words.entry(String::from_utf8_lossy(&text[token.span()]).into_owned()).or_default() += 1;
    }
    Ok(words)
}
