//! The command line: chooses a tool by the name that the program was started under.

mod alias;
mod batch;
mod commands;
mod dashes;
mod findings;
mod input;
mod loaded;
mod output;
mod porting;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser};

/// Carries GPU kernels between vendors.
#[derive(Parser)]
#[command(name = "kferry", version)]
enum Command {
    Port(commands::port::Options),
    Cc(Box<commands::compile::Options>),
    Llvm(commands::llvm::Options),
    As(commands::assemble::Options),
    Dis(commands::disassemble::Options),
    Val(commands::validate::Options),
    Opt(Box<commands::optimize::Options>),
    Link(commands::link::Options),
    Cfg(commands::cfg::Options),
    Diff(commands::diff::Options),
    Lint(commands::lint::Options),
    Objdump(commands::objdump::Options),
    Reduce(Box<commands::reduce::Options>),
    Aliases(commands::aliases::Options),
    #[command(hide = true)]
    Manuals(commands::manuals::Options),
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = match arguments.first().and_then(|program| alias::find(program)) {
        Some(alias) => (alias.run)(arguments),
        None => match parse(arguments) {
            Command::Port(options) => commands::port::run(&options),
            Command::Cc(options) => commands::compile::run(&options),
            Command::Llvm(options) => commands::llvm::run(&options),
            Command::As(options) => commands::assemble::run(&options),
            Command::Dis(options) => commands::disassemble::run(&options),
            Command::Val(options) => commands::validate::run(&options),
            Command::Opt(options) => commands::optimize::run(&options),
            Command::Link(options) => commands::link::run(&options),
            Command::Cfg(options) => commands::cfg::run(&options),
            Command::Diff(options) => commands::diff::run(&options),
            Command::Lint(options) => commands::lint::run(&options),
            Command::Objdump(options) => commands::objdump::run(&options),
            Command::Reduce(options) => commands::reduce::run(&options),
            Command::Aliases(options) => commands::aliases::run(&options),
            Command::Manuals(options) => commands::manuals::run(&options, Command::command()),
        },
    };
    outcome.unwrap_or_else(|error| {
        output::report_error(&error);
        ExitCode::FAILURE
    })
}

/// Describing every subcommand to clap would be a tenth of a short run, so only the one that is named is described.
fn parse(arguments: Vec<OsString>) -> Command {
    match arguments.get(1).and_then(|subcommand| subcommand.to_str()) {
        Some("port") => Command::Port(parse_subcommand("kferry port", arguments, true)),
        Some("cc") => Command::Cc(parse_subcommand("kferry cc", arguments, true)),
        Some("llvm") => Command::Llvm(parse_subcommand("kferry llvm", arguments, true)),
        Some("as") => Command::As(parse_subcommand("kferry as", arguments, false)),
        Some("dis") => Command::Dis(parse_subcommand("kferry dis", arguments, false)),
        Some("val") => Command::Val(parse_subcommand("kferry val", arguments, false)),
        Some("opt") => Command::Opt(Box::new(commands::optimize::parse(arguments, |rest| {
            parse_subcommand("kferry opt", rest, false)
        }))),
        Some("link") => Command::Link(parse_subcommand("kferry link", arguments, false)),
        Some("cfg") => Command::Cfg(parse_subcommand("kferry cfg", arguments, false)),
        Some("diff") => Command::Diff(parse_subcommand("kferry diff", arguments, false)),
        Some("lint") => Command::Lint(parse_subcommand("kferry lint", arguments, false)),
        Some("objdump") => Command::Objdump(parse_subcommand("kferry objdump", arguments, false)),
        Some("reduce") => Command::Reduce(parse_subcommand("kferry reduce", arguments, false)),
        _ => Command::parse_from(arguments),
    }
}

/// `takes_one_dash` is for the flags of HIPIFY and clang.
fn parse_subcommand<T: Args>(name: &'static str, mut arguments: Vec<OsString>, takes_one_dash: bool) -> T {
    let command = T::augment_args(clap::Command::new(name).bin_name(name));
    arguments.remove(0);
    let arguments = if takes_one_dash { dashes::normalize(&command, arguments) } else { arguments };
    T::from_arg_matches_mut(&mut command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit())
}
