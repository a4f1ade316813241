//! The validator's verdicts against those of `spirv-val`.

mod cases;
mod corpus;
mod mutants;
mod mutations;
mod peer;
mod rules;

use std::path::PathBuf;

use anyhow::{Context, Error, Result};
use kferry_spirv::TargetEnv;
use kferry_validate::{Flag, Report};

use peer::Peer;
pub use rules::rule_tests;

/// Compare the validator's verdicts with spirv-val's.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    check: Check,
    /// Keep the peer's answers in this file, and take them from there.
    #[arg(long, global = true, value_name = "FILE")]
    cache: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Check {
    /// On the rule tests.
    Rules {
        /// Only the files whose names have this.
        #[arg(default_value = "")]
        filter: String,
    },
    /// On a folder of listings with a `manifest.jsonl` of the peer's verdicts.
    Cases {
        folder: PathBuf,
        /// Only the files whose paths have one of these comma-separated words.
        #[arg(default_value = "")]
        filter: String,
        /// Show both messages for every invalid case.
        #[arg(long)]
        reasons: bool,
    },
    /// On the installed corpus, and on the modules in any other folders.
    Corpus { folders: Vec<PathBuf> },
    /// On mutants of those modules.
    Mutants(mutants::Options),
    /// Make a folder of modules for those two checks, from a folder of SPIRV-Cross's test shaders.
    Compile {
        sources: PathBuf,
        folder: PathBuf,
        /// More flags for glslang, after `--`, such as -gVS.
        #[arg(last = true)]
        flags: Vec<String>,
    },
}

pub fn run(options: &Options) -> Result<()> {
    let peer = || Peer::new(options.cache.as_deref());
    match &options.check {
        Check::Corpus { folders } => corpus::run(folders, &peer()?),
        Check::Mutants(options) => mutants::run(options, &peer()?),
        Check::Compile { sources, folder, flags } => corpus::compile(sources, folder, flags),
        Check::Rules { filter } => rules::run(filter, &peer()?),
        Check::Cases { folder, filter, reasons } => cases::run(folder, filter, *reasons),
    }
}

/// A flag's value follows an `=` or a space.
fn own_report(words: &[u32], env: &str, flags: &[String]) -> Result<Report> {
    let mut options = kferry_validate::Options::default();
    options.target_env = Some(TargetEnv::named(env).with_context(|| format!("no environment is named {env}"))?);
    let mut items = flags.iter().flat_map(|flag| flag.split(['=', ' ']));
    while let Some(item) = items.next() {
        let flag = Flag::ALL.iter().find(|flag| item.strip_prefix("--") == Some(flag.name()));
        let flag = flag.with_context(|| format!("unknown flag {item}"))?;
        flag.apply(flag.value_name().and_then(|_| items.next()).unwrap_or(""), &mut options).map_err(Error::msg)?;
    }
    Ok(kferry_validate::validate(words, &options))
}

/// The first few findings.
fn summary(report: &Report) -> String {
    let findings = report.errors().take(3).map(|found| {
        let instruction = found.place.as_ref().map_or("", |place| &place.text);
        format!("{} {}\n        {instruction}", found.diagnostic, found.vuid.as_deref().unwrap_or_default())
    });
    if report.is_valid() { "valid".to_owned() } else { findings.collect::<Vec<_>>().join("\n        ") }
}
