use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kferry_spirv::{AssembleOptions, TargetEnv, assemble, decode_text};

use crate::batch::{self, Job, Outcome};
use crate::input::is_standard_stream;

pub const DEFAULT_OUTPUT: &str = "out.spv";

/// Assemble SPIR-V text into modules
#[derive(clap::Args)]
pub struct Options {
    /// Listings; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// A file, `-` for the standard output, or a directory [default: out.spv; for several inputs, NAME.spv beside each]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
pub struct Flags {
    /// Make `%7` id 7, and give other names the numbers left over
    #[arg(long)]
    preserve_numeric_ids: bool,
    /// Write the newest SPIR-V version of this environment [default: the listing's `; Version:`, or 1.6]
    #[arg(long, value_name = "ENV", value_parser = target_env_parser())]
    target_env: Option<TargetEnv>,
}

pub fn target_env_parser() -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::ALL.iter().map(|env| env.name()))
        .try_map(|name| TargetEnv::named(&name).ok_or("unknown environment"))
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (several, output) = (options.inputs.len() > 1, options.output.as_deref());
    ensure!(!(several && output.is_some_and(is_standard_stream)), "the standard output can take only one module");
    let default = |input: &Path| if several { input.with_extension("spv") } else { DEFAULT_OUTPUT.into() };
    let jobs = batch::plan(&options.inputs, output, "spv", default)?;
    Ok(batch::run(&jobs, |job| run_job(job, &options.flags)))
}

pub fn run_job(job: &Job, flags: &Flags) -> Result<Outcome> {
    let mut options = AssembleOptions::default();
    options.version = flags.target_env.map(TargetEnv::spirv_version);
    options.preserve_numeric_ids = flags.preserve_numeric_ids;
    options.refuse_newer_instructions = true;
    let bytes = job.read()?;
    let text = decode_text(&bytes);
    match assemble(&text, &options) {
        Ok(words) => job.write(|sink| sink.write_all(bytemuck::cast_slice(&words))).map(|()| Outcome::default()),
        Err(errors) => Ok(Outcome {
            messages: kferry_base::render(&errors, &job.input_name(), &text),
            failure: errors.first().map(|error| error.code),
        }),
    }
}
