//! The command lines and exit statuses of SPIRV-Tools' programs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use super::{assemble, disassemble, optimize, validate};
use crate::batch::{Job, Outcome};
use crate::findings::Format;
use crate::output;

/// Build scripts look for the tools' name and release in this.
pub const VERSION: &str =
    concat!("(kferry ", env!("CARGO_PKG_VERSION"), "), in place of SPIRV-Tools v2026.4\nTarget: SPIR-V 1.6");

// SPIRV-Tools exits with the low byte of its result codes.
const INTERNAL: u8 = -1i8 as u8;
pub const INVALID_BINARY: u8 = -4i8 as u8;
const INVALID_TEXT: u8 = -5i8 as u8;
const INVALID_LOOKUP: u8 = -9i8 as u8;
const INVALID_ID: u8 = -10i8 as u8;

/// Assemble SPIR-V text into a module
#[derive(Parser)]
#[command(name = "spirv-as", version = VERSION, args_override_self = true)]
struct SpirvAs {
    /// The listing; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write the module; `-` is the standard output
    #[arg(short, value_name = "FILE", default_value = assemble::DEFAULT_OUTPUT, allow_hyphen_values = true)]
    output: PathBuf,
    #[command(flatten)]
    flags: assemble::Flags,
}

/// Disassemble a SPIR-V module into text
#[derive(Parser)]
#[command(name = "spirv-dis", version = VERSION, args_override_self = true)]
struct SpirvDis {
    /// The module, binary or as hexadecimal text; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write the listing; `-` is the standard output
    #[arg(short, value_name = "FILE", default_value = "-", allow_hyphen_values = true)]
    output: PathBuf,
    #[command(flatten)]
    flags: disassemble::Flags,
}

/// Check SPIR-V modules against the specification and a client's rules
#[derive(Parser)]
#[command(name = "spirv-val", version = VERSION, args_override_self = true)]
struct SpirvVal {
    /// A module, binary or as hexadecimal text, or a directory of .spv files; `-` is the standard input
    #[arg(value_name = "PATH", default_value = "-")]
    input: PathBuf,
    #[command(flatten)]
    rules: validate::Rules,
}

/// Optimize a SPIR-V module
///
/// Passes run in the order of their flags. -Oconfig=FILE stands for the flags in that file.
#[derive(Parser)]
#[command(name = "spirv-opt", version = VERSION, args_override_self = true, after_help = kferry_opt::FLAG_HELP)]
struct SpirvOpt {
    /// The module; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write the result; `-` is the standard output
    #[arg(short, value_name = "FILE", allow_hyphen_values = true)]
    output: PathBuf,
    #[command(flatten)]
    flags: optimize::Flags,
}

pub fn spirv_as(arguments: Vec<OsString>) -> Result<ExitCode> {
    let SpirvAs { input, output, flags } = parse(arguments);
    let outcome = assemble::run_job(&Job { input, output }, &flags)?;
    Ok(finish(&outcome, |code| match code {
        "unknown-opcode" | "unknown-mask" | "too-new" => INVALID_LOOKUP,
        "no-literal" => INTERNAL,
        _ => INVALID_TEXT,
    }))
}

pub fn spirv_dis(arguments: Vec<OsString>) -> Result<ExitCode> {
    let SpirvDis { input, output, flags } = parse(arguments);
    let outcome = disassemble::run_job(&Job { input, output }, &flags)?;
    Ok(finish(&outcome, |code| match code {
        "partial-word" | "bad-hex" => 1,
        "bad-id" | "bad-import" => INVALID_ID,
        "unknown-version" => INTERNAL,
        _ => INVALID_BINARY,
    }))
}

/// Assembly text fails here, since a build that gates on this must not pass a listing on as a module.
pub fn spirv_val(arguments: Vec<OsString>) -> Result<ExitCode> {
    let SpirvVal { input, rules } = parse(arguments);
    let inputs = if input.is_dir() { crate::input::files_in(&input, &["spv"])? } else { vec![input] };
    validate::check_all(&inputs, &rules, Format::Text, false)
}

pub fn spirv_opt(arguments: Vec<OsString>) -> Result<ExitCode> {
    let (steps, rest) = optimize::take_steps(arguments)?;
    let SpirvOpt { input, output, flags } = parse(rest);
    Ok(finish(&optimize::run_job(&Job { input, output }, &steps, &flags)?, |_| 1))
}

/// A filter for `LESSOPEN`: it lists a `.spv` file, and by printing nothing leaves any other to `less`.
pub fn spirv_lesspipe(arguments: Vec<OsString>) -> Result<ExitCode> {
    let Some(input) = arguments.into_iter().nth(1).filter(|name| name.as_encoded_bytes().ends_with(b".spv")) else {
        return Ok(ExitCode::FAILURE);
    };
    let outcome =
        disassemble::run_job(&Job { input: input.into(), output: "-".into() }, &disassemble::Flags::default())?;
    Ok(finish(&outcome, |_| 1))
}

/// A switch may be given as `--switch=true` or `--switch=false`, and a wrong command line has status 1.
pub fn parse<T: Parser>(mut arguments: Vec<OsString>) -> T {
    let rest = arguments.split_off(arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len()));
    let is_switch = |flag: &str| {
        let mut command = T::command();
        command.build();
        let found = command.get_arguments().find(|own| own.get_long().is_some_and(|long| flag == format!("--{long}")));
        found.is_some_and(|own| own.get_num_args().is_some_and(|count| !count.takes_values()))
    };
    let plain =
        arguments.into_iter().filter_map(|argument| match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((switch, "true")) if is_switch(switch) => Some(switch.into()),
            Some((switch, "false")) if is_switch(switch) => None,
            _ => Some(argument),
        });
    T::try_parse_from(plain.chain(rest)).unwrap_or_else(|error| {
        let _ = error.print();
        std::process::exit(error.use_stderr().into())
    })
}

fn finish(outcome: &Outcome, status_of: impl Fn(&str) -> u8) -> ExitCode {
    output::report(&outcome.messages);
    outcome.failure.map_or(ExitCode::SUCCESS, |code| status_of(code).into())
}
