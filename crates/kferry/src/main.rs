//! The command line: chooses a tool by the name that the program was started under.

mod alias;
mod batch;
mod commands;
mod output;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// Carries GPU kernels between vendors.
#[derive(Parser)]
#[command(name = "kferry", version)]
enum Command {
    As(commands::assemble::Options),
    Dis(commands::disassemble::Options),
    Aliases(commands::aliases::Options),
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = match arguments.first().and_then(|program| alias::find(program)) {
        Some(alias) => (alias.run)(arguments),
        None => match Command::parse_from(arguments) {
            Command::As(options) => commands::assemble::run(&options),
            Command::Dis(options) => commands::disassemble::run(&options),
            Command::Aliases(options) => commands::aliases::run(&options),
        },
    };
    outcome.unwrap_or_else(|error| {
        output::report_error(&error);
        ExitCode::FAILURE
    })
}
