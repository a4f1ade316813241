//! Rewrites the arguments of calls whose two forms differ, by the rows of `data/calls.txt`.

use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use super::names;
use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::source::Source;
use crate::table::{self, CallForm, Target};

/// One argument of the HIP call.
#[derive(Clone, Copy)]
enum Piece {
    Argument(usize),
    Constant(&'static str),
}

/// The name that a call gets where it depends on the number of arguments.
pub fn callee(job: &Job, mention: Mention) -> Option<&'static str> {
    let mut forms = mention.entry.call_forms(job.options).peekable();
    forms.peek()?;
    let count = countable_arguments(job.source, mention.at + 1)?.len();
    forms.find(|form| fits(form, count)).map(CallForm::target)
}

fn fits(form: &CallForm, count: usize) -> bool {
    u8::try_from(count).is_ok_and(|count| form.counts.contains(&count))
}

fn countable_arguments(source: &Source, open: usize) -> Option<Vec<Range<usize>>> {
    source
        .arguments(open)
        .filter(|list| !source.has_open_count(open + 1..source.after(open) - 1) && !list.iter().any(Range::is_empty))
}

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let is_converted = |&mention: &Mention| {
        matches!(mention.entry.target(job.options), Target::Renamed(_)) && !names::is_legacy_cublas(job, mention)
    };
    let has_forms = |mention: &Mention| mention.entry.call_forms(job.options).next().is_some();
    let mentions: Vec<_> = job.mentions.names.iter().copied().filter(has_forms).filter(is_converted).collect();
    // A macro of that name takes CUDA's arguments still.
    let intercepted: FxHashSet<_> = mentions
        .iter()
        .filter(|mention| source.is_macro_name(mention.at))
        .map(|mention| mention.entry.name())
        .collect();
    // An inner call starts later, and must be rewritten before its text is moved.
    for &mention in mentions
        .iter()
        .rev()
        .filter(|mention| !source.introduces(mention.at) && !intercepted.contains(mention.entry.name()))
    {
        let Mention { at, entry } = mention;
        let mut forms = entry.call_forms(job.options);
        let arguments = countable_arguments(source, at + 1);
        match arguments.as_ref().and_then(|list| Some((list, forms.clone().find(|form| fits(form, list.len()))?))) {
            Some((arguments, form)) => Call { job, mention, arguments }.rewrite(findings, form),
            None => {
                let is_call = source.kind(at + 1) == Kind::OpenParen;
                let differs = forms.any(|form| {
                    form.items().any(|item| !item.starts_with('$') && !item.starts_with("symbol:"))
                        || form.warning().is_some()
                });
                let is_tested = source.is_tested_macro(at) || source.is(at - 1, "undef");
                if (entry.goes_to_roc(job.options) && !is_tested) || (is_call && arguments.is_none() && differs) {
                    let message =
                        format!("the arguments of `{}` differ in HIP, and could not be matched here", entry.name());
                    findings.warn(
                        "call-arguments",
                        source.span(at),
                        message,
                        "Compare this use with the new function's declaration.",
                    );
                }
            }
        }
    }
}

fn is_null(source: &Source, tokens: &Range<usize>) -> bool {
    tokens.len() == 1 && source.is_any(tokens.start, &["0", "NULL", "nullptr"])
}

struct Call<'a> {
    job: &'a Job<'a>,
    mention: Mention,
    arguments: &'a [Range<usize>],
}

impl Call<'_> {
    fn rewrite(&self, findings: &mut Findings, form: &CallForm) {
        let mut pieces = Vec::new();
        for item in form.items() {
            let Some((role, numbers)) = item.split_once('$') else {
                pieces.push(Piece::Constant(item));
                continue;
            };
            let number = |text: &str| text.trim_start_matches('$').parse().unwrap_or(usize::MAX);
            let (first, last) = numbers.split_once("..").unwrap_or((numbers, numbers));
            for (index, tokens) in
                self.arguments.iter().enumerate().filter(|(index, _)| (number(first)..=number(last)).contains(index))
            {
                self.adapt(findings, role, tokens);
                pieces.push(Piece::Argument(index));
            }
        }
        self.arrange(findings, &pieces);
        self.warn_if_newer(findings, form);
        let is_dropped = |index| !pieces.iter().any(|piece| matches!(piece, &Piece::Argument(used) if used == index));
        let mut dropped = (0..self.arguments.len()).filter(|&index| is_dropped(index)).peekable();
        let loses_nothing = dropped.peek().is_some()
            && dropped
                .map(|index| &self.arguments[index])
                .all(|tokens| is_null(self.job.source, tokens) || self.job.mended.contains(&tokens.start));
        if let Some(warning) = form.warning().filter(|_| !loses_nothing && !self.job.is_quiet(self.mention.entry)) {
            let message = format!("`{}` takes other arguments than `{}`", form.target(), self.mention.entry.name());
            findings.warn("call-arguments", self.job.source.span(self.mention.at), message, warning);
        }
    }

    /// An overload's counterpart can be newer than the plain name's. It has the row of its own CUDA name.
    fn warn_if_newer(&self, findings: &mut Findings, form: &CallForm) {
        let options = self.job.options;
        let row = form.target().strip_prefix("hip").and_then(|rest| table::find(format!("cuda{rest}").as_bytes()));
        if let Some(since) = row.map(|row| row.since(options)).filter(|&since| since > options.rocm) {
            let message = format!("this form of the call needs `{}`, which ROCm {} lacks", form.target(), options.rocm);
            let advice = format!("ROCm {since} has it: use that release, or the older form of the call.");
            findings.warn("newer-rocm", self.job.source.span(self.mention.at), message, &advice);
        }
    }

    fn adapt(&self, findings: &mut Findings, role: &str, tokens: &Range<usize>) {
        let (source, name) = (self.job.source, self.mention.entry.name());
        let (span, first) = (source.span_of(tokens), tokens.start);
        let is_c = self.job.file.has_extension(&["c"]);
        let is_string = tokens.clone().all(|at| source.kind(at) == Kind::String) || source.kind(first) == Kind::Hash;
        let (before, after) = match role {
            "symbol:" | "kernel:" if is_string => {
                let message = format!("`{name}` is given a name in a string, which HIP does not look up");
                return findings.warn(
                    "symbol-string",
                    span,
                    message,
                    "Pass the variable or kernel itself, not its name.",
                );
            }
            _ if is_null(source, tokens) => return,
            "symbol:" if source.is(first, "HIP_SYMBOL") => return,
            "symbol:" if source.has_bare_comma(tokens) => ("HIP_SYMBOL((", "))"),
            "symbol:" => ("HIP_SYMBOL(", ")"),
            "kernel:" if source.reads(first, &["reinterpret_cast", "<", "const", "void", "*", ">"]) => return,
            "kernel:" if is_c => ("(const void*)(", ")"),
            "kernel:" => ("reinterpret_cast<const void*>(", ")"),
            "size:" => {
                let message = format!("the counterpart of `{name}` writes a size_t here: 8 bytes into what was an int");
                findings.warn(
                    "size-cast",
                    span.clone(),
                    message,
                    "Declare the variable as size_t, and remove the cast.",
                );
                (if is_c { "(size_t*)(" } else { "reinterpret_cast<size_t*>(" }, ")")
            }
            _ => return,
        };
        findings.statistics.replaced_bytes += span.len();
        findings.edits.wrap(span, before, after);
    }

    /// Arguments that keep their order stay where they are, with their comments and line breaks.
    /// The rest is written in beside them.
    fn arrange(&self, findings: &mut Findings, pieces: &[Piece]) {
        let source = self.job.source;
        let span = |index: usize| source.span_of(&self.arguments[index]);
        let mut kept: Vec<(usize, Vec<u8>)> = Vec::new();
        let mut leading = Vec::new();
        for &piece in pieces {
            let text = match piece {
                Piece::Argument(index) if kept.last().is_none_or(|last| last.0 < index) => {
                    kept.push((index, Vec::new()));
                    continue;
                }
                Piece::Argument(index) => {
                    self.warn_if_evaluated_twice(findings, index, kept.iter().any(|other| other.0 == index));
                    findings.edits.edited(source.bytes, span(index))
                }
                Piece::Constant(text) => text.into(),
            };
            match kept.last_mut() {
                Some((_, trailing)) => trailing.extend([b", ", &text[..]].concat()),
                None => leading.extend([&text[..], b", "].concat()),
            }
        }
        let last_kept = kept.last().map(|last| last.0);
        for index in (0..self.arguments.len()).filter(|&index| kept.iter().all(|other| other.0 != index)) {
            self.remove(findings, index, last_kept.is_some_and(|last| last < index));
        }
        if !leading.is_empty() {
            leading.truncate(leading.len() - if kept.is_empty() { 2 } else { 0 });
            findings.edits.suffix(source.span(self.mention.at + 1).end, leading);
        }
        for (index, trailing) in kept.into_iter().filter(|(_, trailing)| !trailing.is_empty()) {
            findings.edits.suffix(span(index).end, trailing);
        }
    }

    /// Deletes an argument with one of its commas, and the space between if that holds no comment.
    fn remove(&self, findings: &mut Findings, index: usize, is_trailing: bool) {
        let (source, tokens) = (self.job.source, &self.arguments[index]);
        let (comma, gap) = if is_trailing { (tokens.start - 1, tokens.start) } else { (tokens.end, tokens.end + 1) };
        findings.edits.delete(source.span_of(tokens));
        if source.kind(comma) == Kind::Comma {
            findings.edits.delete(source.span(comma));
            if source.bytes[source.gap_before(gap)].trim_ascii().is_empty() {
                findings.edits.delete(source.gap_before(gap));
            }
        }
    }

    fn warn_if_evaluated_twice(&self, findings: &mut Findings, index: usize, is_copy: bool) {
        let (source, tokens) = (self.job.source, &self.arguments[index]);
        let has_effect =
            |at| matches!(source.kind(at), Kind::PlusPlus | Kind::MinusMinus | Kind::Assign | Kind::CompoundAssign);
        if is_copy && tokens.clone().any(has_effect) {
            let message = "the new call takes this argument twice, and it has a side effect";
            findings.warn("call-arguments", source.span_of(tokens), message, "Put its value in a variable first.");
        }
    }
}
