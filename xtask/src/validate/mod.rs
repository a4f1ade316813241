//! The validator's verdicts against those of `spirv-val`.

mod rules;

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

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
}

pub fn run(options: &Options) -> Result<()> {
    match &options.check {
        Check::Rules { filter } => rules::run(filter),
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
