//! Ports the commands of a rule.

use super::unit::*;
use crate::buildfiles::BuildJob;
use crate::buildfiles::command_line::Context;
use crate::buildfiles::paths::after_quiet;
use crate::buildfiles::script::{Script, Span};

/// C++17 warns of each unused `hipError_t`, as it did of no `cudaError_t`.
pub const UNUSED_STATUS: &str = " -Wno-error=unused-result -Wno-error=unused-value";

/// The words of each simple command, without the `@`, `-` or `+` before the first.
pub fn commands(script: &Script, line: Span) -> Vec<Vec<Span>> {
    let start = line.end - script.get(&line).trim_start_matches(['\t', ' ', '@', '-', '+']).len();
    let mut words = script.words(start..line.end, true);
    words.truncate(words.iter().position(|word| script.get(word).starts_with('#')).unwrap_or(words.len()));
    let commands = words.split(|word| matches!(script.get(word), ";" | "&" | "|" | "(" | ")"));
    commands.filter(|words| !words.is_empty()).map(<[Span]>::to_vec).collect()
}

/// The index and the traits of the word that names the command's compiler.
pub fn compiler(unit: &Unit, script: &Script, words: &[Span]) -> Option<(usize, Traits)> {
    for (index, word) in words.iter().enumerate() {
        let (text, traits) = (script.get(word), unit.of_word(script, word));
        let is_setting = script.split(word.clone(), "=").len() > 1;
        if traits & (NVCC | HOST_COMPILER) != 0 && !is_setting {
            return Some((index, traits));
        }
        let is_variable =
            text.starts_with('$') && text.ends_with([')', '}']) && !text.contains("MAKE") && !text.contains("ECHO");
        if !(is_variable || is_setting || ["ccache", "sccache", "time", "env", "then", "else", "do"].contains(&text)) {
            break;
        }
    }
    None
}

/// The kinds of file among a rule's prerequisites, read once for all its commands.
#[derive(Default)]
pub struct Inputs {
    pub prerequisites: Span,
    first: Traits,
    all: Traits,
}

impl Inputs {
    pub fn new(unit: &Unit, script: &Script, prerequisites: Span) -> Self {
        let words = script.words(script.split(prerequisites.clone(), "|").swap_remove(0), true);
        let [first, all] = [&words[..words.len().min(1)], &words].map(|words| unit.of_words(script, words) & FILES);
        Self { prerequisites, first, all }
    }
}

pub fn port(job: &mut BuildJob, unit: &Unit, line: Span, inputs: &Inputs, context: Context) {
    let script = job.script;
    for words in commands(script, line) {
        let Some((index, kind)) = compiler(unit, script, &words) else {
            let first = script.get(&words[0]);
            if !["echo", "printf", "ECHO)"].iter().any(|printer| first.ends_with(printer)) {
                job.port_command(&words, context);
            }
            continue;
        };
        let mut traits = unit.of_words(script, &words[index..]);
        if traits & ALL_PREREQUISITES != 0 {
            traits |= inputs.all;
        } else if traits & FIRST_PREREQUISITE != 0 {
            traits |= inputs.first;
        }

        let is_nvcc = kind & NVCC != 0;
        job.port_words(
            &words,
            Context { is_nvcc, needs_library_path: context.needs_library_path && !is_nvcc, ..context },
        );
        let is_ported = ["HIPCC_DEFAULTS", "HIP_HOST_FLAGS", "-Wno-error=unused-result"]
            .iter()
            .any(|name| words.iter().any(|word| script.get(word).contains(name)));
        if is_nvcc && !is_ported && traits & (FILES | COMPILES_ONLY | OUTPUT) != 0 {
            complete_hipcc(job, unit, &words[index], kind, traits);
        } else if !is_nvcc && !is_ported && unit.survey.uses_cuda() {
            complete_host_compiler(job, unit, &words[index], traits);
        }
    }
}

/// Adds what nvcc does unasked.
fn complete_hipcc(job: &mut BuildJob, unit: &Unit, compiler: &Span, kind: Traits, traits: Traits) {
    let mixes_objects = traits & CPP_SOURCE != 0 && traits & OBJECT != 0 && traits & COMPILES_ONLY == 0;
    if mixes_objects || traits & (C_SOURCE | EXTRA_STEP) != 0 {
        job.findings.edits.prefix(after_quiet(job.script, compiler.clone()).start, b"$(HIPCC_STEPS) ");
    }
    let defaults = if kind & STANDARD == 0 { "$(HIPCC_DEFAULTS)" } else { "$(filter-out -std=%,$(HIPCC_DEFAULTS))" };
    let mut text = format!(" {defaults}");
    // A link must know how its objects were compiled.
    for (manner, flag) in [(RELOCATABLE, " -fgpu-rdc"), (OPENMP, " -fopenmp")] {
        if unit.survey.of_nvcc & manner != 0 && traits & (manner | COMPILES_ONLY) == 0 && traits & FILES != CPP_SOURCE {
            text += flag;
        }
    }
    job.findings.edits.suffix(compiler.end, text.into_bytes());
}

fn complete_host_compiler(job: &mut BuildJob, unit: &Unit, compiler: &Span, traits: Traits) {
    if traits & (C_SOURCE | CPP_SOURCE | COMPILES_ONLY) != 0 && traits & INCLUDE_FLAG == 0 {
        job.findings.edits.suffix(compiler.end, b" $(HIP_HOST_FLAGS)");
    }
    if traits & (CPP_SOURCE | COMPILES_ONLY) != 0 && traits & (C_SOURCE | WARNINGS_STOP) == WARNINGS_STOP {
        job.findings.edits.suffix(compiler.end, UNUSED_STATUS.as_bytes());
    }
    if traits & CUDA_LIBRARY != 0 && traits & COMPILES_ONLY == 0 && unit.survey.of_nvcc & OPENMP != 0 {
        job.findings.warn(
            "build-flag",
            compiler.clone(),
            "hipcc's -fopenmp calls LLVM's OpenMP library, which this link lacks",
            "If a .cu file uses OpenMP, link with `hipcc -fopenmp`.",
        );
    }
}
