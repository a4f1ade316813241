//! HIPIFY's scripts that run one of its two tools on every source under a directory.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::{hipify_clang, hipify_perl};
use crate::output;
use crate::porting::tree::{self, Code};

const CONVERT: &[&str] = &["-inplace", "-print-stats"];
const EXAMINE: &[&str] = &["-examine"];

pub fn convert(arguments: Vec<OsString>) -> Result<ExitCode> {
    run(hipify_clang::run, CONVERT, arguments)
}

pub fn convert_perl(arguments: Vec<OsString>) -> Result<ExitCode> {
    run(hipify_perl::run, CONVERT, arguments)
}

pub fn examine(arguments: Vec<OsString>) -> Result<ExitCode> {
    run(hipify_clang::run, EXAMINE, arguments)
}

pub fn examine_perl(arguments: Vec<OsString>) -> Result<ExitCode> {
    run(hipify_perl::run, EXAMINE, arguments)
}

/// The command line is `SCRIPT [DIR] [-filter=all|sources|headers] [the tool's flags]`.
fn run(tool: fn(Vec<OsString>) -> Result<ExitCode>, mode: &[&str], arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut arguments = arguments.into_iter().peekable();
    let mut command: Vec<OsString> = arguments.next().into_iter().chain(mode.iter().map(OsString::from)).collect();
    let root = arguments.next_if(|first| !first.as_encoded_bytes().starts_with(b"-")).map_or(".".into(), PathBuf::from);
    ensure!(root.is_dir(), "{} is not a directory", root.display());
    let (mut flags, mut wanted) = (Vec::new(), None);
    for argument in arguments {
        match argument.to_str().and_then(|text| text.trim_start_matches('-').strip_prefix("filter=")) {
            None => flags.push(argument),
            Some("all") => wanted = None,
            Some("sources") => wanted = Some(Code::Source),
            Some("headers") => wanted = Some(Code::Header),
            Some(other) => bail!("-filter={other} is not implemented; give all, sources or headers"),
        }
    }
    let (mut is_complete, without_files) = (true, command.len());
    for entry in tree::walk(&root, None) {
        match entry {
            Ok(entry) if tree::code_kind(&entry).is_some_and(|kind| wanted.is_none_or(|wanted| wanted == kind)) => {
                command.push(entry.into_path().into());
            }
            Ok(_) => {}
            Err(error) => {
                output::report_error(&error);
                is_complete = false;
            }
        }
    }
    let status = if command.len() > without_files || !flags.is_empty() {
        tool([command, flags].concat())?
    } else {
        ExitCode::SUCCESS
    };
    Ok(if is_complete { status } else { ExitCode::FAILURE })
}
