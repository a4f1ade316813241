//! The rule for Make or Ninja that says which files an output was made from.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::batch::Job;
use crate::input::is_standard_stream;
use crate::output;

#[derive(clap::Args)]
#[group(id = "dependencies")]
#[command(next_help_heading = "Dependencies")]
pub struct Flags {
    /// Also write the files that were read, as a rule for Make, to NAME.d beside the output
    #[arg(long = "MD", alias = "MMD")]
    is_wanted: bool,
    /// Write that rule here
    #[arg(long = "MF", alias = "dependency-file", value_name = "FILE")]
    file: Option<PathBuf>,
    /// The rule's target [default: the output]
    #[arg(long = "MT", value_name = "TARGET")]
    targets: Vec<String>,
    /// Add an empty rule for each header
    #[arg(long = "MP")]
    has_phony_rules: bool,
}

impl Flags {
    pub fn check_for_several(&self) -> Result<()> {
        ensure!(self.file.is_none() && self.targets.is_empty(), "-MF and -MT take one input");
        Ok(())
    }

    pub fn write(&self, job: &Job, included: &[PathBuf]) -> Result<()> {
        if !self.is_wanted && self.file.is_none() {
            return Ok(());
        }
        let beside_input = || Path::new(job.input.file_name().unwrap_or_default()).with_extension("spv");
        let made = if is_standard_stream(&job.output) { beside_input() } else { job.output.clone() };
        let mut rule = if self.targets.is_empty() { escaped(&made)? } else { self.targets.join(" ").into_bytes() };
        rule.push(b':');
        let files = included.iter().skip(is_standard_stream(&job.input).into()).map(|path| escaped(path));
        let files = files.collect::<Result<Vec<_>>>()?;
        rule.extend(files.iter().flat_map(|file| [b" \\\n  ", &file[..]].concat()));
        rule.push(b'\n');
        if self.has_phony_rules {
            rule.extend(
                files[files.len() + 1 - included.len().max(1)..].iter().flat_map(|file| [&file[..], b":\n"].concat()),
            );
        }
        match self.file.clone().unwrap_or_else(|| made.with_extension("d")) {
            path if is_standard_stream(&path) => output::print(&rule),
            path => output::write_file(&path, &rule),
        }
    }
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let bytes = path.as_os_str().as_encoded_bytes();
    ensure!(!bytes.contains(&b'\n'), "a rule for Make cannot name {path:?}, which has a line end");
    let escape = |byte: &u8| match byte {
        b' ' | b'\t' | b'#' => Some(b'\\'),
        b'$' => Some(b'$'),
        _ => None,
    };
    Ok(bytes.iter().flat_map(|byte| escape(byte).into_iter().chain([*byte])).collect())
}
