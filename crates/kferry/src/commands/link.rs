use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use kferry_base::{Diagnostic, printable};
use kferry_link::{Input, PointerMismatch, link};
use kferry_spirv::TargetEnv;

use super::assemble::{DEFAULT_OUTPUT, target_env_parser};
use super::spirv_tools::{self, VERSION};
use crate::batch::Job;
use crate::loaded::Loaded;
use crate::output;

/// Link SPIR-V modules into one
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// Modules, binary or as assembly text; `-` is the standard input
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Where to write the result; `-` is the standard output
    #[arg(short, long, value_name = "FILE", default_value = DEFAULT_OUTPUT, allow_hyphen_values = true)]
    output: PathBuf,
    /// Keep the exports, so that the result can be linked again
    #[arg(long)]
    create_library: bool,
    /// Keep the imports that no input defines
    #[arg(long)]
    allow_partial_linkage: bool,
    /// Cast the pointers of an import whose pointees differ from the definition's
    #[arg(long)]
    allow_pointer_mismatch: bool,
    /// Take inputs of different SPIR-V versions, and give the result the highest
    #[arg(long)]
    use_highest_version: bool,
    /// Drop the functions and declarations that no entry point and no kept export needs
    #[arg(long)]
    only_needed: bool,
    /// Check that the result defines no id twice
    #[arg(long)]
    verify_ids: bool,
    /// Warn if the result is of a later SPIR-V version than this environment takes
    #[arg(long, value_name = "ENV", value_parser = target_env_parser())]
    target_env: Option<TargetEnv>,
    #[arg(long, alias = "fnvar-architectures", hide = true)]
    fnvar_targets: Option<OsString>,
    #[arg(long, hide = true)]
    fnvar_capabilities: bool,
}

/// Link SPIR-V modules into one
#[derive(Parser)]
#[command(name = "spirv-link", version = VERSION)]
struct SpirvLink {
    #[command(flatten)]
    options: Options,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    output::check_distinct(
        options.inputs.iter().map(PathBuf::as_path),
        [(&*options.output, Path::new(""))].into_iter(),
    )?;
    link_files(options)
}

/// Build scripts link a module onto itself, so here the output may replace an input.
pub fn spirv_link(arguments: Vec<OsString>) -> Result<ExitCode> {
    link_files(&spirv_tools::parse::<SpirvLink>(arguments).options)
}

fn link_files(options: &Options) -> Result<ExitCode> {
    ensure!(
        options.fnvar_targets.is_none() && !options.fnvar_capabilities,
        "function variants (--fnvar-targets, --fnvar-architectures, --fnvar-capabilities) are not implemented"
    );
    let mut settings = kferry_link::Options::default();
    settings.create_library = options.create_library;
    settings.allow_partial_linkage = options.allow_partial_linkage;
    settings.use_highest_version = options.use_highest_version;
    settings.only_needed = options.only_needed;
    if options.allow_pointer_mismatch {
        settings.pointer_mismatch = PointerMismatch::Always;
    }
    let files: Vec<Loaded> = options.inputs.iter().map(|path| Loaded::read(path)).collect::<Result<_>>()?;
    let Some(module) = link_loaded(&files, &settings)? else { return Ok(ExitCode::FAILURE) };
    let words = module.to_words()?;
    if let Some(env) = options.target_env.filter(|env| env.spirv_version() < module.version) {
        let message = format!("the result is SPIR-V {}, which {} does not take", module.version, env.name());
        report(&[Diagnostic::warning("too-new", message)]);
    }
    if options.verify_ids
        && let Err(error) = kferry_spirv::Module::parse(&words)
    {
        bail!("the result is not sound: {}", error.message);
    }
    Job { input: PathBuf::new(), output: options.output.clone() }.write_module(&words, false)?;
    Ok(ExitCode::SUCCESS)
}

/// Gives nothing if the linker found errors, which have then been reported.
pub fn link_loaded(files: &[Loaded], settings: &kferry_link::Options) -> Result<Option<kferry_ir::Module>> {
    let inputs = files.iter().map(|file| Ok(Input { name: &file.name, module: file.parse()? }));
    let linked = link(&inputs.collect::<Result<Vec<_>>>()?, settings);
    report(linked.as_ref().map_or_else(|errors| errors, |linked| &linked.warnings));
    Ok(linked.ok().map(|linked| linked.module))
}

fn report(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let advice = diagnostic.advice.iter().map(|advice| format!("      = {advice}"));
        for line in [diagnostic.to_string()].into_iter().chain(advice) {
            output::report(&(printable(line.as_bytes()) + "\n"));
        }
    }
}
