//! Converts the prefix in `cuda##name`, where the macro builds API names with it.

use std::collections::BTreeMap;

use kferry_lex::Kind;
use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::job::Job;
use crate::source::{Directive, DirectiveKind, Source};
use crate::table::{self, Entry, Library, Target};

/// Shorter prefixes, such as `cu` and `CUDA_`, start many names of users too.
const SHORTEST_TELLING_PREFIX: usize = 6;

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let mut votes = FxHashMap::default();
    let mut invocations = None;
    for at in job.mentions.pastes.iter().map(|paste| paste - 1) {
        let prefix = source.text(at);
        let Some(define) = source.directive_of(at).filter(|directive| directive.kind == DirectiveKind::Define) else {
            continue;
        };
        let parameters = parameters(source, define);
        if source.kind(at) != Kind::Identifier
            || prefix.len() < 2
            || source.kind(at - 1) == Kind::HashHash
            || parameters.contains(&prefix)
        {
            continue;
        }
        let Some((new_prefix, is_majority)) = *votes.entry(prefix).or_insert_with(|| vote(job, prefix)) else {
            continue;
        };
        let invocations = invocations.get_or_insert_with(|| find_invocations(job));
        let calls = invocations.get(source.text(define.subject())).map_or(&[][..], Vec::as_slice);
        let built: Vec<_> =
            calls.iter().filter_map(|&call| Some((call, pasted_name(source, at, &parameters, call)?))).collect();
        let converts = if built.is_empty() {
            is_majority && parameters.contains(&source.text(at + 2))
        } else {
            built.iter().any(|(_, name)| {
                table::find(name).is_some_and(|entry| new_prefix_of(job, entry, prefix) == Some(new_prefix))
            })
        };
        if converts {
            findings.edits.replace(source.span(at), new_prefix.as_bytes());
        } else if built.is_empty()
            && prefix.len() >= SHORTEST_TELLING_PREFIX
            && parameters.contains(&source.text(at + 2))
        {
            let message = format!("names pasted from `{}` have no one prefix in HIP", source.shown(at));
            findings.warn("pasted-name", source.span(at), message, "Write out the names that this macro builds.");
        }
        for (call, name) in &built {
            let is_right = table::find(name).map_or(!converts, |entry| {
                if converts {
                    new_prefix_of(job, entry, prefix) == Some(new_prefix)
                } else {
                    entry.target(job.options) == Target::Same
                }
            });
            if !is_right {
                warn_of_call(job, findings, *call, name);
            }
        }
    }
}

fn warn_of_call(job: &Job, findings: &mut Findings, call: usize, name: &[u8]) {
    let advice = match table::find(name).map(|entry| entry.target(job.options)) {
        Some(Target::Renamed(target) | Target::Experimental(target)) => format!("Write `{target}` out."),
        Some(_) => "It has no counterpart in HIP: rewrite this use.".to_owned(),
        None => "It is your own name, and the macro's prefix was converted: write it out, or rename it.".to_owned(),
    };
    let message = format!("this builds `{}` by pasting, which gives no HIP name", String::from_utf8_lossy(name));
    findings.warn("pasted-name", job.source.span(call), message, &advice);
}

fn parameters<'a>(source: &Source<'a>, define: &Directive) -> Vec<&'a [u8]> {
    let list = source.macro_parameters(define).and_then(|open| source.arguments(open)).unwrap_or_default();
    list.iter().map(|tokens| source.text(tokens.start)).collect()
}

/// What `prefix` must become for this name to come out right, if anything will do.
fn new_prefix_of(job: &Job, entry: &Entry, prefix: &[u8]) -> Option<&'static str> {
    let Target::Renamed(target) = entry.target(job.options) else { return None };
    target.strip_suffix(entry.name().get(prefix.len()..)?).filter(|new_prefix| !new_prefix.is_empty())
}

/// The new prefix that serves the most names, and whether it serves half of those that convert.
fn vote(job: &Job, prefix: &[u8]) -> Option<(&'static str, bool)> {
    let mut tally = BTreeMap::<&str, usize>::new();
    let mut voters = 0;
    for entry in table::with_prefix(prefix) {
        let is_api = !entry.is_header()
            && !matches!(entry.library, Library::Language | Library::Device | Library::Caffe2 | Library::Thrust);
        if is_api && matches!(entry.target(job.options), Target::Renamed(_)) {
            voters += 1;
            if let Some(new_prefix) = new_prefix_of(job, entry, prefix) {
                *tally.entry(new_prefix).or_default() += 1;
            }
        }
    }
    let is_sdk_prefix = prefix.starts_with(b"cu") || prefix.starts_with(b"CU") || prefix.len() >= 4;
    let (new_prefix, count) = tally.into_iter().max_by_key(|&(_, count)| count).filter(|_| is_sdk_prefix)?;
    // These two are also how users start their own macros and functions.
    let is_generic = matches!(prefix, b"CUDA_" | b"CU_" | b"CUDA" | b"CU" | b"make_");
    Some((new_prefix, count * 2 >= voters && !is_generic))
}

/// The calls of each macro that pastes, outside other macros' bodies.
fn find_invocations<'a>(job: &Job<'a>) -> FxHashMap<&'a [u8], Vec<usize>> {
    let source = job.source;
    let defines = job.mentions.pastes.iter().filter_map(|&at| source.directive_of(at));
    let mut calls: FxHashMap<_, _> = defines.map(|define| (source.text(define.subject()), Vec::new())).collect();
    for at in job.branches.ported(source).flatten().filter(|&at| source.kind(at + 1) == Kind::OpenParen) {
        if let Some(list) = calls.get_mut(source.text(at)).filter(|_| source.directive_of(at).is_none()) {
            list.push(at);
        }
    }
    calls
}

/// The name that the chain of `##` from `first` makes in one call.
fn pasted_name(source: &Source, first: usize, parameters: &[&[u8]], call: usize) -> Option<Vec<u8>> {
    let arguments = source.arguments(call + 1)?;
    let mut name = Vec::new();
    let mut at = first;
    loop {
        let piece = match parameters.iter().position(|&parameter| parameter == source.text(at)) {
            Some(index) => arguments.get(index).cloned().unwrap_or(0..0),
            None => at..at + 1,
        };
        name.extend(piece.clone().take(1).flat_map(|at| source.text(at)));
        if piece.len() > 1 || source.kind(at + 1) != Kind::HashHash {
            return Some(name);
        }
        at += 2;
    }
}
