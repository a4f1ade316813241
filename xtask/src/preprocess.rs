//! `cargo xtask preprocess`: the preprocessor's tokens against clang's.

#[path = "../../crates/lex/tests/preprocess/harness/mod.rs"]
mod harness;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use kferry_lex::preprocess::{self, Files, Preprocessed, Symbols};
use kferry_lex::{Kind, tokenize};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;
use harness::{Job, MAIN, cases, generate};

/// Check that the preprocessor gives clang's tokens, and fails where clang does.
#[derive(clap::Args)]
pub struct Options {
    /// Take every Nth of hashcat's kernels, which are many and large.
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// How many programs to generate.
    #[arg(long, value_name = "N", default_value_t = 2000)]
    programs: u64,
}

/// What hashcat passes to a driver, but for the folder.
pub const HASHCAT_FLAGS: &str = "-DKERNEL_STATIC -DXM2S(x)=#x -DM2S(x)=XM2S(x) -DVENDOR_ID=8 -DDEVICE_TYPE=2 \
    -DLOCAL_MEM_TYPE=1 -DVECT_SIZE=4 -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -D_unroll";

pub fn run(options: &Options) -> Result<()> {
    let files = cases::all(&peers::workspace().join("crates/lex"));
    let cases = files.iter().flat_map(|(_, cases)| cases).filter(|case| case.section("unlike clang").is_none());
    let mut differences = tally("test cases", cases.map(|case| (case.name.clone(), case.job())), check_job);
    let programs = (0..options.programs).map(|seed| (format!("seed {seed}"), Job::new(generate::program(seed))));
    differences += tally("generated programs", programs, check_job);

    for (folder, standard, every) in [
        ("opencl/darktable", "CL1.2", 1),
        ("opencl/ggml", "CL3.0", 1),
        ("opencl/hashcat", "CL1.2", options.every.get()),
        ("piglit", "CL1.2", 1),
    ] {
        let root = peers::installed("sources", &format!("corpus/{folder}"))?;
        let mut flags = Vec::new();
        if folder.ends_with("hashcat") {
            flags.extend(HASHCAT_FLAGS.split_whitespace().map(String::from));
            flags.extend(["-DINCLUDE_PATH=.".to_owned(), format!("-I{}", root.display())]);
        }
        let macros = peers::run(clang(standard).args(["-dM", "-"]).stdin(std::process::Stdio::null()))?.stdout;
        let ours = preprocess::Options { predefined: String::from_utf8(macros)?, ..harness::options(&flags) };
        let kernels = peers::files_with_extension(&root, "cl")?;
        let kernels = kernels.into_iter().step_by(every).map(|path| (path.display().to_string(), path));
        differences += tally(folder, kernels, |path: &PathBuf| {
            let mut symbols = Symbols::new(&[]);
            let output = preprocess::preprocess(path, fs::read(path)?, &ours, &Disk, &mut symbols);
            compare(&output, &symbols, clang(standard).args(&flags).arg(path))
        });
    }
    ensure!(differences == 0, "{differences} inputs differ from clang");
    Ok(())
}

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

fn clang(standard: &str) -> Command {
    let mut clang = Command::new("clang-22");
    clang.args(["--target=spirv64", "-cl-no-stdinc", "-nostdinc", "-w", "-E", "-P", "-x", "cl"]);
    clang.arg(format!("-cl-std={standard}"));
    clang
}

/// Prints the differences and a summary, and gives the number of differences.
fn tally<T: Sync>(
    title: &str,
    inputs: impl Iterator<Item = (String, T)>,
    check: impl Fn(&T) -> Result<Option<usize>> + Sync,
) -> usize {
    let inputs: Vec<_> = inputs.collect();
    let results: Vec<_> = inputs.par_iter().map(|(name, input)| check(input).context(name.clone())).collect();
    let (mut same, mut tokens, mut refused, mut differences) = (0, 0, 0, 0);
    for result in results {
        match result {
            Ok(Some(count)) => (same, tokens) = (same + 1, tokens + count),
            Ok(None) => refused += 1,
            Err(error) => {
                differences += 1;
                println!("{error:#}");
            }
        }
    }
    println!("{title}: {same} give the same {tokens} tokens, both refuse {refused}, {differences} differ");
    differences
}

fn check_job(job: &Job) -> Result<Option<usize>> {
    let work = TempDir::new()?;
    fs::write(work.path().join(MAIN), &job.source)?;
    for (path, text) in &job.files {
        fs::create_dir_all(work.path().join(path).parent().context("a file has a folder")?)?;
        fs::write(work.path().join(path), text)?;
    }
    let (output, symbols) = job.run();
    compare(&output, &symbols, clang("CL1.2").args(&job.flags).arg(MAIN).current_dir(&work))
}

/// Gives the number of tokens, or nothing if both refuse the input.
fn compare(output: &Preprocessed, symbols: &Symbols, clang: &mut Command) -> Result<Option<usize>> {
    let answer = clang.output().context("cannot start clang-22; run `scripts/setup llvm`")?;
    match (answer.status.success(), !harness::has_errors(output)) {
        (false, false) => return Ok(None),
        (false, true) => bail!("only clang refuses it:\n{}", String::from_utf8_lossy(&answer.stderr)),
        (true, false) => bail!("only kferry refuses it:\n{}", output.sources.render(&output.messages)),
        (true, true) => {}
    }
    let text = output.text(symbols, false);
    let (ours, theirs) = (tokens(&text)?, tokens(&answer.stdout)?);
    if let Some(at) = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at)) {
        let near = |tokens: &[&[u8]]| tokens[at.saturating_sub(4)..tokens.len().min(at + 6)].join(&b' ');
        let [ours, theirs] = [near(&ours), near(&theirs)].map(|text| String::from_utf8_lossy(&text).into_owned());
        bail!("token {at} differs\n  kferry: {ours}\n  clang:  {theirs}");
    }
    Ok(Some(ours.len()))
}

/// Clang expands the operands of some pragmas only when it parses them, so those are left out. So are messages.
fn tokens(text: &[u8]) -> Result<Vec<&[u8]>> {
    let (mut tokens, mut line_start) = (Vec::<&[u8]>::new(), 0);
    for token in tokenize(text)? {
        match token.kind {
            Kind::DirectiveStart => line_start = tokens.len(),
            Kind::DirectiveEnd => match tokens[line_start..] {
                [_, b"pragma", b"unroll" | b"pack", ..] => tokens.truncate(line_start + 3),
                [_, b"pragma", b"clang", b"loop" | b"fp", ..] => tokens.truncate(line_start + 4),
                [_, b"pragma", b"message", ..] | [_, b"pragma", b"GCC", b"warning", ..] => tokens.truncate(line_start),
                _ => {}
            },
            _ => {}
        }
        if token.kind != Kind::DirectiveEnd {
            tokens.push(&text[token.span()]);
        }
    }
    Ok(tokens)
}
