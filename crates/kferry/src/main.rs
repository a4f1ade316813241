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

/// `kferry port` takes its flags with one dash too, as HIPIFY does.
fn with_two_dashes(arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_none_or(|subcommand| subcommand != "port") {
        return arguments;
    }
    dashes::normalize(&commands::port::Options::augment_args(clap::Command::new("port")), arguments)
}
