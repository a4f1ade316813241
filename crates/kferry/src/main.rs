//! The command line: chooses a tool by the name that the program was started under.

mod alias;
mod batch;
mod commands;
mod dashes;
mod findings;
mod input;
mod output;
mod porting;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, Parser};

/// Carries GPU kernels between vendors.
#[derive(Parser)]
#[command(name = "kferry", version)]
enum Command {
    Port(commands::port::Options),
    Cc(Box<commands::compile::Options>),
    As(commands::assemble::Options),
    Dis(commands::disassemble::Options),
    Val(commands::validate::Options),
    Aliases(commands::aliases::Options),
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = match arguments.first().and_then(|program| alias::find(program)) {
        Some(alias) => (alias.run)(arguments),
        None => match Command::parse_from(with_two_dashes(arguments)) {
            Command::Port(options) => commands::port::run(&options),
            Command::Cc(options) => commands::compile::run(&options),
            Command::As(options) => commands::assemble::run(&options),
            Command::Dis(options) => commands::disassemble::run(&options),
            Command::Val(options) => commands::validate::run(&options),
            Command::Aliases(options) => commands::aliases::run(&options),
        },
    };
    outcome.unwrap_or_else(|error| {
        output::report_error(&error);
        ExitCode::FAILURE
    })
}

/// `kferry port` and `kferry cc` take their flags with one dash too, as HIPIFY and clang do.
fn with_two_dashes(arguments: Vec<OsString>) -> Vec<OsString> {
    let augment = match arguments.get(1).and_then(|subcommand| subcommand.to_str()) {
        Some("port") => commands::port::Options::augment_args,
        Some("cc") => commands::compile::Options::augment_args,
        _ => return arguments,
    };
    dashes::normalize(&augment(clap::Command::new("kferry")), arguments)
}
