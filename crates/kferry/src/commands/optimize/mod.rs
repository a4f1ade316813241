mod level;
mod pipeline;
mod steps;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use clap::error::ErrorKind;
use kferry_opt::Step;

use super::validate::Rules;
use crate::batch::{self, Job, Outcome};
use crate::input::is_standard_stream;
use crate::output;
pub use level::Level;
use pipeline::{Pipeline, Size};
pub use steps::take_steps;

/// Optimize SPIR-V shaders and kernels
///
/// Passes run in the order of their flags. -Oconfig=FILE stands for the flags in that file.
#[derive(clap::Args)]
#[command(args_override_self = true, after_help = kferry_opt::FLAG_HELP)]
pub struct Options {
    /// Modules or assembly text; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// A file, `-` for the standard output, or a directory
    #[arg(short, long, value_name = "PATH", required_unless_present_any = ["in_place", "stats"])]
    output: Option<PathBuf>,
    /// Replace each input
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Write assembly text
    #[arg(short = 'S')]
    writes_text: bool,
    /// Show sizes before and after; with no output, do only that
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    flags: Flags,
    #[arg(skip)]
    steps: Vec<Step>,
}

/// Those that spirv-opt has too.
#[derive(clap::Args)]
pub struct Flags {
    /// Keep unused variables that have a binding
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep unused inputs and outputs
    #[arg(long)]
    preserve_interface: bool,
    /// Keep unused specialization constants
    #[arg(long)]
    preserve_spec_constants: bool,
    /// The most instructions in a loop that --loop-peeling copies [default: 1000]
    #[arg(long, value_name = "N")]
    loop_peeling_threshold: Option<std::num::NonZero<usize>>,
    /// Trust the input to be valid
    #[arg(long)]
    skip_validation: bool,
    /// Validate the module after each pass
    #[arg(long)]
    validate_after_all: bool,
    /// List the module before each pass and after the last, on the standard error
    #[arg(long)]
    print_all: bool,
    /// Show the time that each pass takes
    #[arg(long)]
    time_report: bool,
    #[command(flatten, next_help_heading = "Validation")]
    rules: Rules,
}

/// `parse_rest` gets the arguments that name no pass.
pub fn parse(arguments: Vec<OsString>, parse_rest: impl FnOnce(Vec<OsString>) -> Options) -> Options {
    let refuse = |error| clap::Error::raw(ErrorKind::InvalidValue, format!("{error:#}\n")).exit();
    let (steps, rest) = take_steps(arguments).unwrap_or_else(refuse);
    Options { steps, ..parse_rest(rest) }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (pipeline, jobs) = (Pipeline::new(&options.steps, &options.flags), plan(options)?);
    let (is_dry, total) = (options.output.is_none() && !options.in_place, Mutex::new([Size::default(); 2]));
    let status = batch::run(&jobs, |job| {
        let (mut messages, bytes) = (String::new(), job.read()?);
        let Some(done) = pipeline.run(&bytes, &job.input_name(), true, &mut messages) else {
            return Ok(Outcome { messages, failure: Some("optimize") });
        };
        ensure!(
            !options.in_place || done.was_text == options.writes_text,
            "{} would change between text and binary; -S chooses text",
            job.input_name()
        );
        if !is_dry {
            job.write_module(&done.after, options.writes_text)?;
        }
        if options.stats {
            let sizes = [Size::of(&done.before)?, Size::of(&done.after)?];
            messages += &Size::comparison(&job.input_name(), sizes);
            total.lock().iter_mut().for_each(|total| **total = [total[0] + sizes[0], total[1] + sizes[1]]);
        }
        Ok(Outcome { messages, failure: None })
    });
    if let (true, 2.., Ok(total)) = (options.stats, jobs.len(), total.into_inner()) {
        output::report(&Size::comparison("total", total));
    }
    Ok(status)
}

/// One output may replace its own input, as build rules often have it do.
fn plan(options: &Options) -> Result<Vec<Job>> {
    match (&options.inputs[..], &options.output) {
        (inputs, None) => Ok(inputs.iter().map(|input| Job { input: input.clone(), output: input.clone() }).collect()),
        ([input], Some(output)) if !batch::names_directory(output) => {
            Ok(vec![Job { input: input.clone(), output: output.clone() }])
        }
        (inputs, Some(output)) => {
            ensure!(!is_standard_stream(output), "the standard output can take only one module");
            batch::plan(inputs, Some(output), if options.writes_text { "spvasm" } else { "spv" }, |_| output.clone())
        }
    }
}

/// What spirv-opt does: one binary module in, and one out.
pub fn run_job(job: &Job, steps: &[Step], flags: &Flags) -> Result<Outcome> {
    let (mut messages, bytes) = (String::new(), job.read()?);
    let done = Pipeline::new(steps, flags).run(&bytes, &job.input_name(), false, &mut messages);
    done.as_ref().map(|done| job.write_module(&done.after, false)).transpose()?;
    Ok(Outcome { messages, failure: done.is_none().then_some("optimize") })
}
