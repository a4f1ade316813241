use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use kferry_base::{Diagnostic, render};
use kferry_inspect::lint::{Finding, Lint, Note, Report, lint};
use kferry_spirv::Place;
use serde_json::{Value, json};

use super::spirv_tools::{self, VERSION};
use crate::findings::{self, Format};
use crate::loaded::Loaded;
use crate::{batch, input, output};

const ALL: &str = "all";

/// Find likely faults in valid SPIR-V modules
#[derive(clap::Args)]
pub struct Options {
    /// Modules, assembly text, or directories of .spv and .spvasm files; `-` is the standard input
    #[arg(value_name = "PATH", required = true)]
    inputs: Vec<PathBuf>,
    /// Do not look for this. A lint's own name counts for more than `all`
    #[arg(short = 'A', long, value_name = "LINT", value_delimiter = ',', value_parser = names())]
    allow: Vec<String>,
    /// Make this an error, with status 1
    #[arg(short = 'D', long, value_name = "LINT", value_delimiter = ',', value_parser = names())]
    deny: Vec<String>,
    /// Text goes to the standard error, and JSON to the standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

/// Find likely faults in valid SPIR-V modules
#[derive(Parser)]
#[command(name = "spirv-lint", version = VERSION)]
struct SpirvLint {
    #[command(flatten)]
    options: Options,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(Lint::ALL.iter().map(|lint| lint.name()).chain([ALL]))
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Allow,
    Warn,
    Deny,
}

impl Options {
    fn level(&self, lint: Lint) -> Level {
        let stated = |name: &str| {
            let lists = [(&self.deny, Level::Deny), (&self.allow, Level::Allow)];
            lists.into_iter().find(|(list, _)| list.iter().any(|own| own == name)).map(|found| found.1)
        };
        stated(lint.name()).or_else(|| stated(ALL)).unwrap_or(Level::Warn)
    }
}

/// The peer prints its findings to the standard output.
pub fn spirv_lint(arguments: Vec<OsString>) -> Result<ExitCode> {
    check_all(&spirv_tools::parse::<SpirvLint>(arguments).options, true)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    check_all(options, false)
}

fn check_all(options: &Options, prints_findings: bool) -> Result<ExitCode> {
    let lints: Vec<Lint> = Lint::ALL.iter().copied().filter(|&lint| options.level(lint) != Level::Allow).collect();
    let is_denied = |finding: &Finding| options.level(finding.lint) == Level::Deny;
    let reports = batch::each(&input::modules_in(&options.inputs)?, |path| (input::name(path), check(path, &lints)));
    let has_failed =
        reports.iter().any(|(_, report)| report.as_ref().map_or(true, |report| report.findings.iter().any(is_denied)));
    let mut objects = Vec::new();
    for (name, report) in reports {
        match (options.format, report) {
            (Format::Json, report) => objects.push(as_json(report, &name, is_denied).to_string()),
            (_, Ok(report)) if prints_findings => output::print(as_text(&report, &name, is_denied).as_bytes())?,
            (_, Ok(report)) => output::report(&as_text(&report, &name, is_denied)),
            (_, Err(error)) => output::report_error(&error),
        }
    }
    if options.format == Format::Json {
        output::print(findings::json_array(&objects).as_bytes())?;
    }
    Ok(u8::from(has_failed).into())
}

fn check(path: &Path, lints: &[Lint]) -> Result<Report> {
    let file = Loaded::read(path)?;
    lint(&file.parse()?, lints).map_err(|error| file.blame(error))
}

fn as_text(report: &Report, file: &str, is_denied: impl Fn(&Finding) -> bool) -> String {
    let mut out = String::new();
    for finding @ Finding { lint, note, reasons, .. } in &report.findings {
        let (code, message) = (lint.name(), note.message.clone());
        let headline =
            if is_denied(finding) { Diagnostic::error(code, message) } else { Diagnostic::warning(code, message) };
        out += &render(&[headline], file, &[]);
        out += &findings::instruction_lines(&note.place);
        out.extend(note.place.source.as_ref().map(findings::source_line));
        let mut last_line = note.place.source.as_ref().map(|source| (&source.file, source.line));
        for Note { message, place: Place { text, source, .. }, .. } in reasons {
            let _ = writeln!(out, "  because {message}\n    {}", findings::cut(text));
            let line = source.as_ref().map(|source| (&source.file, source.line));
            if std::mem::replace(&mut last_line, line) != line {
                out.extend(source.as_ref().map(findings::source_line));
            }
        }
    }
    if report.is_cut_short {
        out += &render(
            &[Diagnostic::warning("too-large", "a limit was reached, so there may be more to find")],
            file,
            &[],
        );
    }
    out
}

fn as_json(report: Result<Report>, file: &str, is_denied: impl Fn(&Finding) -> bool) -> Value {
    let note = |note: &Note| {
        let (instruction, source) = (findings::instruction_json(&note.place), note.place.source.as_ref());
        json!({ "message": note.message, "instruction": instruction, "source": source.map(findings::source_json) })
    };
    let error = report.as_ref().err().map(|error| output::error_line(error).trim_end().to_owned());
    let report = report.unwrap_or_default();
    let findings = report.findings.iter().map(|finding| {
        let mut object = note(&finding.note);
        object["code"] = finding.lint.name().into();
        object["severity"] = if is_denied(finding) { "error" } else { "warning" }.into();
        object["reasons"] = finding.reasons.iter().map(note).collect();
        object
    });
    let is_complete = error.is_none() && !report.is_cut_short;
    json!({ "file": file, "error": error, "complete": is_complete, "findings": findings.collect::<Vec<_>>() })
}
