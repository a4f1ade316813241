//! `kferry llvm`, and the same under the names `llvm-spirv` and `llc`.

mod flags;
mod reverse;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use kferry_base::{Diagnostic, Severity};
use kferry_bridge::{ToSpirv, to_spirv};
use kferry_spirv::{AssembleOptions, MAGIC, assemble, decode_text, read_words};

use crate::batch::{self, Job, Outcome};
use crate::dashes;
use crate::input::is_standard_stream;

/// Translate LLVM IR to SPIR-V, or back
///
/// Flags take one dash or two, and are spelt as llvm-spirv's and llc's.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// Bitcode or text of any LLVM, or SPIR-V; - is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// A file, - for the standard output, or a directory [default: NAME.spv beside each input]
    #[arg(short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: flags::Flags,
    #[command(flatten)]
    reverse: reverse::Flags,
}

#[derive(clap::Parser)]
#[command(version, about = "Translate LLVM IR to SPIR-V, with kferry", long_about = None)]
struct Alias {
    #[command(flatten)]
    options: Options,
}

/// What a name implies where the flags say nothing.
struct Habits {
    writes_text: bool,
    /// For a binary and for text.
    extensions: [&'static str; 2],
}

const KFERRY: Habits = Habits { writes_text: false, extensions: ["spv", "spvasm"] };
const LLC: Habits = Habits { writes_text: true, extensions: ["o", "s"] };

pub fn run(options: &Options) -> Result<ExitCode> {
    translate(options, &KFERRY)
}

pub fn llvm_spirv(arguments: Vec<OsString>) -> Result<ExitCode> {
    run_alias(arguments, &KFERRY)
}

pub fn llc(arguments: Vec<OsString>) -> Result<ExitCode> {
    run_alias(arguments, &LLC)
}

fn run_alias(arguments: Vec<OsString>, habits: &Habits) -> Result<ExitCode> {
    flags::refuse_missing(&arguments)?;
    dashes::parse(arguments).map_or_else(Ok, |Alias { options }| translate(&options, habits))
}

fn translate(options: &Options, habits: &Habits) -> Result<ExitCode> {
    let (settings, output) = (options.flags.settings(), options.output.as_deref());
    ensure!(
        options.inputs.len() == 1 || !output.is_some_and(is_standard_stream),
        "the standard output can take only one module"
    );
    let habits = if options.reverse.is_wanted { &Habits { extensions: ["bc", "ll"], ..*habits } } else { habits };
    let text_extension = if options.reverse.is_wanted { "ll" } else { "spvasm" };
    let is_named_as_text = output.and_then(Path::extension).is_some_and(|extension| extension == text_extension);
    let writes_text = is_named_as_text || options.flags.writes_text().unwrap_or(habits.writes_text);
    let extension = habits.extensions[usize::from(writes_text)];
    let default = |input: &Path| if is_standard_stream(input) { "-".into() } else { input.with_extension(extension) };
    let jobs = batch::plan(&options.inputs, output, extension, default)?;
    Ok(batch::run(&jobs, |job| run_job(job, options, &settings, writes_text)))
}

fn run_job(job: &Job, options: &Options, settings: &ToSpirv, writes_text: bool) -> Result<Outcome> {
    if options.reverse.is_wanted {
        return reverse::run_job(job, &options.reverse, options.flags.level, writes_text);
    }
    let (bytes, mut diagnostics) = (job.read()?, Vec::new());
    let words = if is_spirv(&bytes) {
        convert(&bytes, options, settings, &mut diagnostics)?
    } else {
        from_llvm(&bytes, options, settings, &mut diagnostics)?
    };
    let words = words.filter(|words| !options.flags.verify_machineinstrs || is_valid(words, &mut diagnostics));
    words.as_ref().map(|words| job.write_module(words, writes_text)).transpose()?;
    let messages = kferry_base::render(&diagnostics, &job.input_name(), &bytes);
    Ok(Outcome { messages, failure: words.is_none().then_some("llvm") })
}

/// A module in either byte order, or a listing, whose first statement is a capability.
fn is_spirv(bytes: &[u8]) -> bool {
    let is_listing = || {
        let text = decode_text(&bytes[..bytes.len().min(4096)]);
        let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        lines.find(|line| !matches!(line, [] | [b';', ..])).is_some_and(|line| line.starts_with(b"OpCapability"))
    };
    [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].iter().any(|magic| bytes.starts_with(magic))
        || !kferry_llvm::is_bitcode(bytes) && is_listing()
}

fn from_llvm(
    bytes: &[u8],
    options: &Options,
    settings: &ToSpirv,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<u32>>> {
    let Ok(input) = kferry_llvm::read(bytes).map_err(|error| diagnostics.push(error)) else { return Ok(None) };
    let translated = to_spirv(&input, settings);
    *diagnostics = translated.diagnostics;
    discard(input, options);
    let Some(mut module) = translated.module else { return Ok(None) };
    if translated.has_verbatim_parts && !is_valid(&module.to_words()?, diagnostics) {
        return Ok(None);
    }
    options.flags.level.apply(&mut module)?;
    let words = module.to_words().map_err(|error| diagnostics.push(error)).ok();
    discard(module, options);
    Ok(words)
}

/// With one input the process is about to end, and freeing a module piece by piece would be a twentieth of the run.
fn discard<T>(module: T, options: &Options) {
    if options.inputs.len() == 1 {
        std::mem::forget(module);
    }
}

/// SPIR-V only changes its form, unless it is optimized.
fn convert(
    bytes: &[u8],
    options: &Options,
    settings: &ToSpirv,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<u32>>> {
    let read = match read_words(bytes) {
        Ok(words) => Ok(words.into_owned()),
        Err(error) if error.code != "not-spirv" => Err(vec![error]),
        Err(_) => assemble(&decode_text(bytes), &AssembleOptions::default()),
    };
    let Ok(words) = read.map_err(|errors| diagnostics.extend(errors)) else { return Ok(None) };
    let Ok(view) = kferry_spirv::Module::parse(&words).map_err(|error| diagnostics.push(error)) else {
        return Ok(None);
    };
    let version = view.header().version;
    if version > settings.max_version {
        let message = format!("the input is SPIR-V {version}, and kferry does not lower a module's version");
        diagnostics.push(Diagnostic::error("spirv-version", message));
        return Ok(None);
    } else if !options.flags.level.optimizes() {
        return Ok(Some(words));
    } else if !is_valid(&words, diagnostics) {
        return Ok(None);
    }
    let mut module = kferry_ir::Module::load(&view)?;
    options.flags.level.apply(&mut module)?;
    Ok(Some(module.to_words()?))
}

fn is_valid(words: &[u32], diagnostics: &mut Vec<Diagnostic>) -> bool {
    keeps_to(&kferry_validate::Options::default(), words, diagnostics)
}

fn keeps_to(rules: &kferry_validate::Options, words: &[u32], diagnostics: &mut Vec<Diagnostic>) -> bool {
    let report = kferry_validate::validate(words, rules);
    for finding in report.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error) {
        let mut diagnostic = finding.diagnostic.clone();
        diagnostic.message.insert_str(0, "the SPIR-V is not valid: ");
        diagnostic.advice = finding.place.as_ref().map(|place| place.text.trim().to_owned()).or(diagnostic.advice);
        diagnostics.push(diagnostic);
    }
    report.is_valid()
}
