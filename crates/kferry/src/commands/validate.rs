use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use kferry_spirv::{AssembleOptions, TargetEnv, assemble, read_words};
use kferry_validate::{Flag, validate};

use super::assemble::target_env_parser;
use crate::batch::{self, Job, Outcome};

/// Check SPIR-V modules against the specification and a client's rules
#[derive(clap::Args)]
pub struct Options {
    /// Modules or assembly text; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    rules: Rules,
}

/// The flags that choose the rules.
struct Rules(kferry_validate::Options);

impl clap::Args for Rules {
    fn augment_args(command: Command) -> Command {
        let env = Arg::new("target-env").long("target-env").value_name("ENV").value_parser(target_env_parser());
        let flags = Flag::ALL.iter().map(|flag| {
            let arg = Arg::new(flag.name()).long(flag.name()).help(flag.help());
            match flag.value_name() {
                Some(name) => arg.value_name(name),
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
            flag.apply(value, &mut self.0).map_err(|why| {
                let message = format!("invalid value '{value}' for '--{}': {why}\n", flag.name());
                clap::Error::raw(clap::error::ErrorKind::InvalidValue, message)
            })?;
        }
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let jobs: Vec<Job> = options.inputs.iter().map(|input| Job { input: input.clone(), output: "".into() }).collect();
    Ok(batch::run(&jobs, |job| {
        let (bytes, name) = (job.read()?, job.input_name());
        let mut assembly = AssembleOptions::default();
        assembly.version = options.rules.0.target_env.map(TargetEnv::spirv_version);
        let words = match bytes.contains(&0) {
            true => read_words(&bytes).map_err(|(_, error)| vec![error]),
            false => assemble(&bytes, &assembly).map(Into::into),
        };
        let report = match words {
            Ok(words) => validate(&words, &options.rules.0),
            Err(errors) => {
                return Ok(Outcome { messages: kferry_base::render(&errors, &name, &bytes), failure: Some("") });
            }
        };
        let mut messages = String::new();
        for finding in &report.findings {
            let vuid = finding.vuid.as_ref().map_or(String::new(), |vuid| format!(" [{vuid}]"));
            writeln!(messages, "{name}: {}{vuid}", finding.diagnostic)?;
            if let Some(place) = &finding.place {
                writeln!(messages, "    {}", place.text)?;
            }
        }
        Ok(Outcome { messages, failure: (!report.is_valid()).then_some("") })
    }))
}
