//! The validator's verdicts against those of `spirv-val`.

mod cases;
mod rules;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result};
use kferry_spirv::TargetEnv;
use kferry_validate::{Flag, Report};

use crate::peers;

/// Compare the validator's verdicts with spirv-val's.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    check: Check,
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
}

pub fn run(options: &Options) -> Result<()> {
    match &options.check {
        Check::Rules { filter } => rules::run(filter),
        Check::Cases { folder, filter, reasons } => cases::run(folder, filter, *reasons),
    }
}

enum Verdict {
    Valid,
    Invalid(String),
    Crash,
}

fn ask_peer(words: &[u32], env: &str, flags: &[String]) -> Result<Verdict> {
    let mut peer = Command::new(peers::installed("khronos", "khronos/bin/spirv-val")?);
    peer.args(["--target-env", env]).args(flags.iter().flat_map(|flag| flag.split('='))).arg("-");
    let mut child = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // A peer that refuses its flags reads nothing, and its status tells of that.
    let _ = child.stdin.take().context("no pipe")?.write_all(bytemuck::cast_slice(words));
    let output = child.wait_with_output()?;
    Ok(match output.status.code() {
        Some(0) => Verdict::Valid,
        Some(1) => {
            Verdict::Invalid(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim().to_owned())
        }
        _ => Verdict::Crash,
    })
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
    let findings = report.findings.iter().take(3).map(|found| {
        let instruction = found.place.as_ref().map_or("", |place| &place.text);
        format!("{} {}\n        {instruction}", found.diagnostic, found.vuid.as_deref().unwrap_or_default())
    });
    if report.is_valid() { "valid".to_owned() } else { findings.collect::<Vec<_>>().join("\n        ") }
}
