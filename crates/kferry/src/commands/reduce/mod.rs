mod test;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use kferry_reduce::{Progress, Reducer, Tester};

use super::spirv_tools::{self, VERSION};
use super::validate::Rules;
use crate::input::is_standard_stream;
use crate::loaded::Loaded;
use crate::{findings, output};
use test::{Interrupted, Test};

/// Shrink a SPIR-V module while a test still finds it interesting
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// The module, binary or as assembly text
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// A program and its arguments. It gets a module's path after them, and exits with 0 if that is interesting
    #[arg(value_name = "TEST", required = true)]
    command: Vec<OsString>,
    /// Where to keep the smallest module so far
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many tests may run at once [default: one a core; as spirv-reduce, 1]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// Stop a test after so long, and count its module as not interesting
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Stop after so many steps
    #[arg(long, value_name = "COUNT")]
    step_limit: Option<usize>,
    /// Change only the body of the function with this id; 0 is all
    #[arg(long, value_name = "ID", default_value_t = 0)]
    target_function: u32,
    /// Write the candidates to PREFIX0000.spv and so on, and leave them there [default: in a temporary directory]
    #[arg(long, value_name = "PREFIX")]
    temp_file_prefix: Option<OsString>,
    /// Take an invalid module. Candidates may break the rules that it breaks
    #[arg(long)]
    allow_invalid: bool,
    /// Never test an invalid module. This holds anyway without --allow-invalid
    #[arg(long, conflicts_with = "allow_invalid")]
    fail_on_validation_error: bool,
    /// Do not show progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten, next_help_heading = "Validation")]
    rules: Rules,
}

/// Shrink a SPIR-V module while a test still finds it interesting
#[derive(Parser)]
#[command(name = "spirv-reduce", version = VERSION)]
struct SpirvReduce {
    #[command(flatten)]
    options: Options,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    reduce(options, std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
}

/// A test that was written for the peer may use fixed names for its own files, so it runs alone.
pub fn spirv_reduce(arguments: Vec<OsString>) -> Result<ExitCode> {
    let SpirvReduce { options } = spirv_tools::parse(arguments);
    reduce(&options, NonZeroUsize::MIN)
}

fn reduce(options: &Options, default_jobs: NonZeroUsize) -> Result<ExitCode> {
    ensure!(!is_standard_stream(&options.output), "-o takes a file, which is rewritten as the module shrinks");
    output::check_distinct([&*options.input].into_iter(), [(&*options.output, &*options.input)].into_iter())?;
    let file = Loaded::read(&options.input)?;
    let mut settings = kferry_reduce::Options::default();
    settings.validation = options.rules.0.clone();
    (settings.allow_invalid, settings.step_limit) = (options.allow_invalid, options.step_limit);
    settings.target_function = Some(options.target_function).filter(|&id| id != 0);
    let reducer = match Reducer::new(file.words(), &settings) {
        Ok(reducer) => reducer,
        Err(report) => {
            output::report(&findings::as_text(&report, &file.name, &[]));
            ensure!(
                report.errors().all(|error| error.place.is_none()),
                "the module is invalid; --allow-invalid takes it"
            );
            return Ok(ExitCode::FAILURE);
        }
    };
    let mut session = Session {
        test: Test::new(&options.command, options.timeout, options.temp_file_prefix.as_deref())?,
        jobs: options.jobs.unwrap_or(default_jobs).get(),
        output: &options.output,
        is_quiet: options.quiet,
        best: None,
    };
    let outcome = session.start(&file).and_then(|()| reducer.run(&mut session));
    let (ending, status) = match outcome {
        Ok(reduced) if reduced.reached_step_limit => ("reached the step limit", 0),
        Ok(_) => ("done", 0),
        Err(error) => ("interrupted", error.downcast::<Interrupted>()?.status()),
    };
    if let Some(best) = session.best.filter(|_| !options.quiet) {
        let (before, runs) = (size(file.words()), session.test.runs());
        output::report(&format!(
            "{ending} after {runs} test runs: {} has {best}, of {before}\n",
            options.output.display()
        ));
    }
    Ok(status.into())
}

struct Session<'a> {
    test: Test<'a>,
    jobs: usize,
    output: &'a Path,
    is_quiet: bool,
    /// The size of what is in the output.
    best: Option<String>,
}

impl Session<'_> {
    fn start(&mut self, file: &Loaded) -> Result<()> {
        if let Some(refusal) = self.test.refusal_of(file.words())? {
            bail!("{} is not interesting to begin with: {refusal}", file.name);
        }
        self.keep(file.words())
    }

    fn keep(&mut self, words: &[u32]) -> Result<()> {
        output::write_file(self.output, bytemuck::cast_slice(words))?;
        self.best = Some(size(words));
        Ok(())
    }
}

impl Tester for Session<'_> {
    type Error = anyhow::Error;

    fn width(&self) -> usize {
        self.jobs
    }

    fn test(&mut self, candidates: &[&[u32]]) -> Result<Vec<bool>> {
        self.test.judge(candidates)
    }

    fn improved(&mut self, words: &[u32], progress: &Progress) -> Result<()> {
        self.keep(words)?;
        if !self.is_quiet {
            output::report(&format!("step {}, {}: {}\n", progress.steps, progress.pass, size(words)));
        }
        Ok(())
    }
}

fn size(words: &[u32]) -> String {
    let instructions = kferry_spirv::Module::parse(words).map_or(0, |module| module.instructions().len());
    format!("{instructions} instructions in {} bytes", size_of_val(words))
}
