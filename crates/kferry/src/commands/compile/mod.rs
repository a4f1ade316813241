mod dependencies;
mod flags;
mod format;
mod linking;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use kferry_opencl::{Compiled, Files, Goal, Product, compile};
use kferry_port::MAX_SOURCE_BYTES;

use crate::batch::{self, Job, Outcome};
use crate::input::{self, is_standard_stream};
use crate::output;

/// Compile OpenCL C to SPIR-V or SPIR 1.2
///
/// Flags take one dash or two, and are spelt as clang's.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// Sources, and .spv modules to link them with; - is the standard input
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// A file, - for the standard output, or a directory; several inputs are linked unless it is a directory [default: NAME.spv in the current directory]
    #[arg(short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Only preprocess, and print the result
    #[arg(short = 'E')]
    preprocesses: bool,
    /// With -E, leave out the line markers
    #[arg(short = 'P')]
    omits_line_markers: bool,
    /// Only check the source
    #[arg(long)]
    fsyntax_only: bool,
    #[command(flatten)]
    dependencies: dependencies::Flags,
    #[command(flatten)]
    format: format::Flags,
    #[command(flatten)]
    flags: flags::Flags,
    #[command(flatten)]
    linking: linking::Flags,
}

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        input::read_file(path, MAX_SOURCE_BYTES)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let settings = options.flags.settings(options.format.is_spir())?;
    let (goal, extension) = match options {
        Options { preprocesses: true, .. } => (Goal::Preprocessed { line_markers: !options.omits_line_markers }, "i"),
        Options { fsyntax_only: true, .. } => (Goal::Checked, "spv"),
        _ => (Goal::Module, options.format.extension()),
    };
    let output = options.output.as_deref();
    if options.inputs.len() > 1 {
        if let Some(file) = output.filter(|path| !batch::names_directory(path)) {
            ensure!(goal == Goal::Module, "with -E or -fsyntax-only and several inputs, -o takes a directory");
            ensure!(
                !settings.for_spir,
                "linking SPIR 1.2 is not implemented: for several inputs, -o takes a directory"
            );
            return linking::run(options, &settings, file);
        }
        options.dependencies.check_for_several()?;
    }
    let default = |input: &Path| match input.file_name().filter(|_| !is_standard_stream(input) && !options.preprocesses)
    {
        Some(_) if goal == Goal::Checked => input.with_extension(extension),
        Some(name) => Path::new(name).with_extension(extension),
        None => "-".into(),
    };
    let jobs = batch::plan(&options.inputs, output, extension, default)?;
    // Hosts pass the device's -cl-std whatever the source needs, so it is not a reason to give up on SPIR.
    let later =
        (settings.for_spir && options.flags.is_newer_than_spir()).then(|| options.flags.settings(false)).transpose()?;
    let choices: Vec<_> = [&settings].into_iter().chain(&later).collect();
    Ok(batch::run(&jobs, |job| run_job(job, options, &choices, goal)))
}

/// With the first of the settings that the source is valid for, or else the last. It gives their place too.
fn compile_file(path: &Path, choices: &[&kferry_opencl::Options], goal: Goal) -> Result<(Compiled, usize)> {
    let source = input::read(path, MAX_SOURCE_BYTES)?;
    let (path, last) = (if is_standard_stream(path) { Path::new("<stdin>") } else { path }, choices.len() - 1);
    let mut earlier = (0..last).map(|place| (compile(path, source.clone(), choices[place], &Disk, goal), place));
    let valid = earlier.find(|tried| tried.0.product.is_some());
    Ok(valid.unwrap_or_else(|| (compile(path, source, choices[last], &Disk, goal), last)))
}

fn run_job(job: &Job, options: &Options, choices: &[&kferry_opencl::Options], goal: Goal) -> Result<Outcome> {
    let (compiled, place) = compile_file(&job.input, choices, goal)?;
    let mut outcome = Outcome { messages: compiled.messages, failure: None };
    let written = compiled.product.map(|product| {
        outcome.messages += &write(job, product, options, choices[place])?;
        options.dependencies.write(job, &compiled.included)
    });
    match written {
        Some(Ok(())) => {}
        Some(Err(error)) => {
            outcome = Outcome { messages: outcome.messages + &output::error_line(&error), failure: Some("io") }
        }
        None => outcome.failure = Some("compile"),
    }
    Ok(outcome)
}

/// Gives a warning, if there is one.
fn write(job: &Job, product: Product, options: &Options, settings: &kferry_opencl::Options) -> Result<String> {
    match product {
        Product::Text(text) => job.write(|sink| sink.write_all(&text)).map(|()| String::new()),
        Product::Module(mut module) => {
            options.flags.level().apply(&mut module)?;
            options.format.write(job, &module, settings)
        }
        _ => Ok(String::new()),
    }
}
