//! The flags that name passes. Their order matters and they may repeat, so they are taken out before clap looks.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use kferry_opt::{FlagArgument, Step, flag_argument};
use kferry_spirv::decode_text;

use crate::input;

const CONFIG: &str = "-Oconfig=";
const CONFIG_BYTES: usize = 1 << 20;

/// Gives the steps, and the other arguments.
pub fn take_steps(arguments: Vec<OsString>) -> Result<(Vec<Step>, Vec<OsString>)> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.to_str().and_then(|text| text.strip_prefix(CONFIG)) {
            Some(path) => expanded.extend(read_config(Path::new(path))?),
            None => expanded.push(argument),
        }
    }
    let (mut arguments, mut steps, mut rest) = (expanded.into_iter(), Vec::new(), Vec::new());
    while let Some(argument) = arguments.next() {
        let mut text = argument.to_string_lossy().into_owned();
        let flag = text.split('=').next().unwrap_or_default().to_owned();
        match flag_argument(&flag) {
            None if text == "--" => rest.extend([argument].into_iter().chain(&mut arguments)),
            None => rest.push(argument),
            Some(takes) => {
                if takes == FlagArgument::Required && text == flag {
                    text.extend(arguments.next().map(|value| format!("={}", value.to_string_lossy())));
                }
                steps.push(Step::parse(&text).map_err(|error| anyhow!(error.message))?);
            }
        }
    }
    Ok((steps, rest))
}

/// It has a shell's quotes and comments.
fn read_config(path: &Path) -> Result<Vec<OsString>> {
    let bytes = input::read(path, CONFIG_BYTES)?;
    ensure!(bytes.len() <= CONFIG_BYTES, "{} is larger than {} MiB", path.display(), CONFIG_BYTES >> 20);
    let text = String::from_utf8_lossy(&decode_text(&bytes)).replace('\r', "\n");
    let words = shlex::split(text.trim_start_matches('\u{feff}'));
    let words = words.with_context(|| format!("{} has a quote that is not closed", path.display()))?;
    ensure!(!words.iter().any(|word| word.starts_with(CONFIG)), "{} may not use -Oconfig itself", path.display());
    Ok(words.into_iter().map(OsString::from).collect())
}
