//! Ports a Makefile, or a fragment that one includes.

mod files;
mod lines;
mod prelude;
mod recipes;
mod survey;
mod unit;

use std::path::Path;

pub use files::Makefiles;

use super::command_line::Context;
use super::libraries::{self, Counterpart};
use super::script::Span;
use super::{BuildJob, toolkit};
use crate::SuppliedFile;
use files::included_words;
use lines::Line;
use recipes::Inputs;
use unit::Unit;

pub fn port(job: &mut BuildJob, makefiles: &Makefiles) -> Option<SuppliedFile> {
    makefiles.with_survey(job.path, |file, survey| {
        let has_built_in_rules = file.included_by.is_empty() && makefiles.has_host_sources(job.path);
        port_lines(job, Unit::new(survey, None), has_built_in_rules)
    })?
}

/// `has_built_in_rules` if Make's own rules may compile host sources for this file.
fn port_lines(job: &mut BuildJob, unit: Unit, has_built_in_rules: bool) -> Option<SuppliedFile> {
    let script = job.script;
    let mut context = Context::new(&unit);
    context.needs_library_path = unit.survey.all & unit::LIBRARY_PATH == 0;
    let lines = lines::parse(script);
    let mut inputs = Inputs::default();
    for line in &lines {
        match line {
            Line::Assignment { value: span, .. } | Line::Recipe { command: span, .. } | Line::Other(span)
                if job.is_off(span) => {}
            Line::Assignment { name, value } => port_assignment(job, &unit, script.get(name), value.clone(), context),
            Line::Recipe { command, prerequisites } => {
                if inputs.prerequisites != *prerequisites {
                    inputs = Inputs::new(&unit, script, prerequisites.clone());
                }
                recipes::port(job, &unit, command.clone(), &inputs, context)
            }
            Line::Other(span) => drop(job.port_words(&script.words(span.clone(), true), context)),
            Line::Include(_) => {}
        }
    }
    if unit.survey.uses_cuda() {
        report_outside_fragments(job, &lines);
        if has_built_in_rules && lines.iter().any(|line| matches!(line, Line::Recipe { .. })) {
            complete_built_in_rules(job, &unit);
        }
    }
    prelude::add(job, &unit)
}

/// Gives Make's own rules for host sources what a recipe would get.
fn complete_built_in_rules(job: &mut BuildJob, unit: &Unit) {
    let traits = unit.of_variable("CPPFLAGS") | unit.of_variable("CXXFLAGS");
    let is_told = (traits | unit.of_variable("CFLAGS")) & unit::INCLUDE_FLAG != 0;
    let headers = if is_told { "" } else { " $(HIP_HOST_FLAGS)" };
    let warnings = if traits & unit::WARNINGS_STOP != 0 { recipes::UNUSED_STATUS } else { "" };
    if unit.survey.all & unit::OBJECT != 0 && !(is_told && warnings.is_empty()) {
        let (script, end) = (job.script, job.script.line_end());
        let start = if script.text.ends_with('\n') { "" } else { end };
        let text = format!("{start}{end}# For Make's built-in rules.{end}CPPFLAGS +={headers}{warnings}{end}");
        job.findings.edits.suffix(script.text.len(), text.into_bytes());
    }
}

fn port_assignment(job: &mut BuildJob, unit: &Unit, name: &str, value: Span, context: Context) {
    let script = job.script;
    let words = script.words(value.clone(), true);
    let traits = unit.of_span(script, value);
    let is_host = words.first().is_some_and(|first| unit.of_word(script, first) & unit::HOST_COMPILER != 0);
    let is_nvcc = !is_host
        && (traits & unit::NVCC != 0 || unit.survey.reaching_nvcc.contains(name) || toolkit::names_nvcc_flags(name));
    job.port_words(&words, Context { is_nvcc, ..context });
    // As in `LIBRARIES := cudart cublas`, where the -l is added later.
    if name.to_ascii_uppercase().contains("LIB") && words.iter().any(|word| script.get(word) == "cudart") {
        for word in words {
            if let Some(Counterpart::Library(library)) = libraries::find_file(script.get(&word), job.options) {
                job.require(library, &word);
                job.replace(word, library.file.unwrap_or_default());
            }
        }
    }
}

fn report_outside_fragments(job: &mut BuildJob, lines: &[Line]) {
    let script = job.script;
    for word in included_words(script, lines) {
        let text = script.get(&word);
        if !text.contains('$') && (text.starts_with(['/', '~']) || job.tree.is_outside(job.path, Path::new(text))) {
            let message = format!("`{text}` is outside the tree, so it is not ported");
            job.findings.warn(
                "build-construct",
                word,
                message,
                "Port a directory that holds both, and include it by a relative path.",
            );
        }
    }
}
