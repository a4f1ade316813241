use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use kferry_base::Diagnostic;
use kferry_spirv::{decode_text, read_words};
use kferry_validate::{Flag, Report, validate, validate_text};

use super::assemble::target_env_parser;
use crate::findings::{self, Format};
use crate::loaded::looks_like_assembly;
use crate::{batch, input, output};

/// Check SPIR-V modules against the specification and a client's rules, and LLVM IR against SPIR 1.2
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// Modules, assembly text, or directories of .spv and .spvasm files; `-` is the standard input
    #[arg(value_name = "PATH", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Text goes to the standard error, and JSON to the standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    rules: Rules,
}

/// The flags that choose the rules.
pub struct Rules(pub kferry_validate::Options);

impl clap::Args for Rules {
    fn augment_args(command: Command) -> Command {
        let env = Arg::new("target-env").long("target-env").value_name("ENV").value_parser(target_env_parser());
        let flags = Flag::ALL.iter().map(|flag| {
            let arg = Arg::new(flag.name()).long(flag.name()).help(flag.help());
            match flag.value_name() {
                Some(name) => arg.value_name(name).value_parser(|value: &str| {
                    flag.apply(value, &mut kferry_validate::Options::default()).map(|()| value.to_owned())
                }),
                None => arg.action(ArgAction::Set).num_args(0).default_missing_value(""),
            }
        });
        command.arg(env.help("Add the rules of this environment [default: spv1.6]")).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Rules {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut rules = Self(kferry_validate::Options::default());
        rules.update_from_arg_matches(matches).map(|()| rules)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.target_env = matches.get_one("target-env").copied();
        for flag in Flag::ALL {
            let Some(value) = matches.get_one::<String>(flag.name()) else { continue };
            flag.apply(value, &mut self.0).map_err(|why| clap::Error::raw(ErrorKind::InvalidValue, why))?;
        }
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    check_all(&input::modules_in(&options.inputs)?, &options.rules, options.format, true)
}

pub fn check_all(inputs: &[PathBuf], rules: &Rules, format: Format, takes_text: bool) -> Result<ExitCode> {
    let outcomes = batch::each(inputs, |input| check(input, rules, format, takes_text));
    let (verdicts, texts): (Vec<bool>, Vec<String>) = outcomes.into_iter().unzip();
    let failed = verdicts.iter().filter(|&&is_valid| !is_valid).count();
    match format {
        Format::Json => output::print(findings::json_array(&texts).as_bytes())?,
        Format::Text if failed > 0 && inputs.len() > 1 => {
            output::report(&format!("{}{failed} of {} files failed\n", texts.concat(), inputs.len()));
        }
        Format::Text => output::report(&texts.concat()),
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

/// Gives the verdict, and what to say of the input.
fn check(input: &Path, Rules(rules): &Rules, format: Format, takes_text: bool) -> (bool, String) {
    let tell = |report: Report, listing: &[u8]| {
        let show = if format == Format::Json { findings::as_json } else { findings::as_text };
        (report.is_valid(), show(&report, &input::name(input), listing))
    };
    let bytes = match input::read_spirv(input) {
        Ok(bytes) => bytes,
        Err(error) => return tell(Report::from_iter([Diagnostic::error("io", format!("{error:#}"))]), &[]),
    };
    if takes_text && looks_like_llvm(&bytes) {
        return tell(check_spir(&bytes, rules), &bytes);
    }
    match read_words(&bytes) {
        Ok(words) => tell(validate(&words, rules), &[]),
        Err(error) => {
            let text = decode_text(&bytes);
            let is_listing = takes_text && looks_like_assembly(&error, &text);
            if is_listing { tell(validate_text(&text, rules), &text) } else { tell(Report::from_iter([error]), &[]) }
        }
    }
}

fn check_spir(bytes: &[u8], rules: &kferry_validate::Options) -> Report {
    if rules.target_env.is_some() {
        return Report::from_iter([Diagnostic::error("not-spirv", "this is LLVM IR, and --target-env is for SPIR-V")]);
    }
    Report::from_iter(kferry_bridge::validate_spir(bytes))
}

/// Every SPIR module states its triple.
fn looks_like_llvm(bytes: &[u8]) -> bool {
    let is_text = || !bytes[..bytes.len().min(64)].contains(&0);
    kferry_llvm::is_bitcode(bytes)
        || (is_text() && bytes.split(|&byte| byte == b'\n').take(100).any(|line| line.starts_with(b"target triple")))
}
