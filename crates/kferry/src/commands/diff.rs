use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use kferry_inspect::diff;

use super::spirv_tools::{self, VERSION};
use crate::loaded::Loaded;
use crate::output;

/// Compare two SPIR-V modules by meaning, whatever their ids' numbers
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    #[command(flatten)]
    flags: Flags,
    /// Show so many lines around each change
    #[arg(short = 'U', long, value_name = "LINES", default_value_t = 3)]
    context: usize,
    /// Show the whole module
    #[arg(long, conflicts_with = "context")]
    full: bool,
    /// Show ids by number, not by friendly name
    #[arg(long)]
    raw_id: bool,
}

#[derive(clap::Args)]
struct Flags {
    /// The old module, binary or as assembly text; `-` is the standard input
    old: PathBuf,
    /// The new module
    new: PathBuf,
    /// Exit with 1 if the modules differ, and with 2 on an error
    #[arg(long)]
    exit_code: bool,
    /// Colour the output even if it is no terminal
    #[arg(long)]
    color: bool,
    /// Never colour
    #[arg(long)]
    no_color: bool,
    /// Do not line up the opcodes
    #[arg(long)]
    no_indent: bool,
    /// Leave out the comments that show the header
    #[arg(long)]
    no_header: bool,
    /// End with a table of which id is which
    #[arg(long)]
    with_id_map: bool,
    /// Do not match variables by their descriptor sets and bindings
    #[arg(long)]
    ignore_set_binding: bool,
    /// Do not match variables by their locations
    #[arg(long)]
    ignore_location: bool,
}

/// Compare two SPIR-V modules by meaning, whatever their ids' numbers
#[derive(Parser)]
#[command(name = "spirv-diff", version = VERSION, args_override_self = true)]
struct SpirvDiff {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut settings = diff::Options::default();
    settings.context = (!options.full).then_some(options.context);
    settings.friendly_names = !options.raw_id;
    Ok(status(&options.flags, settings))
}

pub fn spirv_diff(arguments: Vec<OsString>) -> Result<ExitCode> {
    Ok(status(&spirv_tools::parse::<SpirvDiff>(arguments).flags, diff::Options::default()))
}

fn status(flags: &Flags, settings: diff::Options) -> ExitCode {
    match compare(flags, settings).inspect_err(output::report_error) {
        Ok(differ) => u8::from(differ && flags.exit_code).into(),
        Err(_) if flags.exit_code => 2.into(),
        Err(_) => ExitCode::FAILURE,
    }
}

fn compare(flags: &Flags, mut settings: diff::Options) -> Result<bool> {
    settings.color = !flags.no_color && (flags.color || io::stdout().is_terminal());
    (settings.no_indent, settings.no_header, settings.id_map) = (flags.no_indent, flags.no_header, flags.with_id_map);
    (settings.ignore_set_binding, settings.ignore_location) = (flags.ignore_set_binding, flags.ignore_location);
    let (old, new) = (Loaded::read(&flags.old)?, Loaded::read(&flags.new)?);
    let difference = diff::compare(&old.parse()?, &new.parse()?, &settings).map_err(|error| match error {
        diff::Error::Old(error) => old.blame(error),
        diff::Error::New(error) => new.blame(error),
    })?;
    output::print(difference.text.as_bytes()).map(|()| difference.is_any)
}
