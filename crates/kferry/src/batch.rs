//! Commands that turn each of their inputs into one output: where that goes, and running them all.

use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use kferry_spirv::{DisassembleOptions, Module, disassemble};
use rayon::prelude::*;

use crate::input::{self, Content, is_standard_stream};
use crate::output::{self, Former};

/// `-` is the standard input or output.
pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

/// How a job went.
#[derive(Default)]
pub struct Outcome {
    pub messages: String,
    /// The code of its first error.
    pub failure: Option<&'static str>,
}

impl Job {
    pub fn input_name(&self) -> String {
        input::name(&self.input)
    }

    pub fn read(&self) -> Result<Content> {
        input::read_spirv(&self.input)
    }

    /// Writes the output as `fill` makes it, so that it need not be held in memory.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if is_standard_stream(&self.output) {
            output::print_with(fill)
        } else {
            let former = if self.output == self.input { Former::Precious } else { Former::Stale };
            output::write_file_with(&self.output, former, fill)
        }
    }

    pub fn write_llvm(&self, module: &kferry_llvm::Module, as_text: bool) -> Result<()> {
        let bytes =
            if as_text { kferry_llvm::print(module)?.into_bytes() } else { kferry_llvm::write_bitcode(module)? };
        self.write(|sink| sink.write_all(&bytes))
    }

    pub fn write_module(&self, words: &[u32], as_text: bool) -> Result<()> {
        if as_text {
            let module = Module::parse(words)?;
            self.write(|sink| disassemble(&module, &DisassembleOptions::default(), sink))
        } else {
            self.write(|sink| sink.write_all(bytemuck::cast_slice(words)))
        }
    }
}

/// Whether it is a directory already, or ends in a slash.
pub fn names_directory(path: &Path) -> bool {
    path.to_string_lossy().ends_with(is_separator) || path.is_dir()
}

/// `output` is a directory if it names one, or if there are several inputs. Outputs there are named after their
/// inputs, with `extension`.
pub fn plan(
    inputs: &[PathBuf],
    output: Option<&Path>,
    extension: &str,
    default: impl Fn(&Path) -> PathBuf,
) -> Result<Vec<Job>> {
    plan_by_input(inputs, output, |_| extension, default)
}

/// As [`plan`], with an extension that depends on the input.
pub fn plan_by_input<'a>(
    inputs: &[PathBuf],
    output: Option<&Path>,
    extension: impl Fn(&Path) -> &'a str,
    default: impl Fn(&Path) -> PathBuf,
) -> Result<Vec<Job>> {
    let directory = output.filter(|path| !is_standard_stream(path) && (inputs.len() > 1 || names_directory(path)));
    let job = |input: &PathBuf| {
        ensure!(
            !is_standard_stream(input) || (inputs.len() == 1 && directory.is_none()),
            "the standard input has no name to give its output"
        );
        let output = match directory {
            Some(directory) => directory.join(input.file_name().unwrap_or_default()).with_extension(extension(input)),
            None => output.map_or_else(|| default(input), Path::to_owned),
        };
        Ok(Job { input: input.clone(), output })
    };
    let jobs: Vec<Job> = inputs.iter().map(job).collect::<Result<_>>()?;
    let files = jobs.iter().filter(|job| !is_standard_stream(&job.output));
    output::check_distinct(inputs.iter().map(PathBuf::as_path), files.map(|job| (&*job.output, &*job.input)))?;
    directory.map(output::create_directory).transpose()?;
    Ok(jobs)
}

/// Runs `work` on each item, over all cores if there are several. One item starts no thread.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if let [one] = items { vec![work(one)] } else { items.par_iter().with_max_len(4).map(work).collect() }
}

/// The same for items that the work uses up.
pub fn each_owned<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    if items.len() == 1 { items.into_iter().map(work).collect() } else { items.into_par_iter().map(work).collect() }
}

/// Runs every job, whatever becomes of the others, and reports in their order.
pub fn run(jobs: &[Job], work: impl Fn(&Job) -> Result<Outcome> + Sync) -> ExitCode {
    let attempt = |job: &Job| {
        work(job).unwrap_or_else(|error| Outcome { messages: output::error_line(&error), failure: Some("io") })
    };
    let report = |failed: bool, outcome: Outcome| {
        output::report(&outcome.messages);
        failed || outcome.failure.is_some()
    };
    let failed = if jobs.iter().any(|job| is_standard_stream(&job.output)) {
        jobs.iter().map(attempt).fold(false, report)
    } else {
        each(jobs, attempt).into_iter().fold(false, report)
    };
    ExitCode::from(u8::from(failed))
}
