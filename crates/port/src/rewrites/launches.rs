//! Kernel launches: joins spaced chevrons, or writes `hipLaunchKernelGGL`.

use std::ops::Range;

use kferry_lex::Kind;

use crate::Reference;
use crate::findings::Findings;
use crate::job::Job;
use crate::source::Source;
use crate::table::{Category, Library};

/// The tokens of `<<<configuration>>>`.
struct Chevrons {
    open: Range<usize>,
    close: Range<usize>,
    /// The first token of `close` is a `>>` whose first half closes a template.
    shares_first: bool,
}

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for &at in job.mentions.chevrons.iter().rev() {
        if source.is(at - 1, "operator") {
            if source.kind(at) == Kind::ShiftLeft && source.gap_before(at + 1).is_empty() {
                findings.edits.suffix(source.span(at).end, b" ");
            }
            continue;
        }
        let Some(chevrons) = find_chevrons(source, at) else { continue };
        if job.options.launch_macro {
            if write_macro(source, findings, &chevrons).is_some() {
                continue;
            }
            let message = "this launch keeps its chevrons: its parts cannot be told without the preprocessor";
            findings.warn("launch-syntax", source.span_of(&chevrons.open), message, "hipcc takes this form too.");
        }
        join(source, findings, chevrons.open, 0, b"<<<");
        join(source, findings, chevrons.close, chevrons.shares_first.into(), b">>>");
    }
}

fn find_chevrons(source: &Source, first: usize) -> Option<Chevrons> {
    let width = |at| source.text(at).len();
    let open = first..first + if width(first) + width(first + 1) == 3 { 2 } else { 3 };
    let is_greater = |at| matches!(source.kind(at), Kind::Greater | Kind::ShiftRight);
    let mut found = None;
    for last in source.following(open.end - 1).take_while(|&at| source.kind(at) != Kind::Semicolon) {
        if !is_greater(last) || is_greater(last + 1) {
            continue;
        }
        let total = |start: usize| (start..=last).map(width).sum::<usize>();
        if let Some(start) = (last - 2..last).rev().take_while(|&at| is_greater(at)).find(|&start| total(start) >= 3) {
            let chevrons = Chevrons { open: open.clone(), close: start..last + 1, shares_first: total(start) > 3 };
            // Three `>` without arguments after them end a template, unless a macro holds only the configuration.
            if source.kind(last + 1) == Kind::OpenParen {
                return Some(chevrons);
            }
            found.get_or_insert(chevrons);
        }
    }
    found
}

/// Comments from between the tokens go after the joined ones.
fn join(source: &Source, findings: &mut Findings, tokens: Range<usize>, skipped_bytes: usize, joined: &[u8]) {
    let span = source.span_of(&tokens);
    let span = span.start + skipped_bytes..span.end;
    if span.len() > joined.len() {
        let gaps = (tokens.start + 1..tokens.end).map(|at| &source.bytes[source.gap_before(at)]);
        let comments = gaps.filter(|gap| gap.contains(&b'/')).flatten();
        findings.edits.replace(span, joined.iter().chain(comments).copied().collect::<Vec<_>>());
    }
}

fn write_macro(source: &Source, findings: &mut Findings, chevrons: &Chevrons) -> Option<()> {
    let Chevrons { open, close, shares_first } = chevrons;
    let kernel = source.postfix_start(open.start - 1)?..open.start;
    let call_end = source.mate(close.end).filter(|_| source.kind(close.end) == Kind::OpenParen)?;
    let configuration = source.split_at_commas(open.end..close.start, false);
    // A directive among a macro's arguments is undefined behaviour, though compilers allow it.
    let is_readable =
        !shares_first && !source.has_open_count(open.end..close.start) && !configuration.iter().any(Range::is_empty);
    if !is_readable || !(2..=4).contains(&configuration.len()) {
        return None;
    }
    if kernel.clone().any(|at| source.kind(at) == Kind::Less) {
        findings.edits.wrap(source.span_of(&kernel), "HIP_KERNEL_NAME(", ")");
    }
    findings.edits.prefix(source.span(kernel.start).start, b"hipLaunchKernelGGL(");
    for (index, tokens) in configuration.iter().enumerate() {
        let is_dim3 = source.reads(tokens.start, &["dim3", "("]) && source.after(tokens.start + 1) == tokens.end;
        if index < 2 && !is_dim3 {
            findings.edits.wrap(source.span_of(tokens), "dim3(", ")");
        } else if source.has_bare_comma(tokens) {
            findings.edits.wrap(source.span_of(tokens), "(", ")");
        }
        if index > 0 && source.gap_before(tokens.start).is_empty() {
            findings.edits.prefix(source.span(tokens.start).start, b" ");
        }
    }
    separate(source, findings, open.clone(), ",".to_owned(), true);
    let has_arguments = call_end > close.end + 1;
    let defaults = ", 0".repeat(4 - configuration.len());
    separate(
        source,
        findings,
        close.start..close.end + 1,
        defaults + if has_arguments { "," } else { "" },
        has_arguments,
    );
    let (name, target) = ("cudaLaunchKernel", Some("hipLaunchKernelGGL"));
    findings.statistics.count(Reference { name, target, category: Category::KernelLaunch, library: Library::Runtime });
    Some(())
}

/// Puts `text` in place of the tokens and the spaces around them. Comments and line breaks there follow it.
fn separate(source: &Source, findings: &mut Findings, tokens: Range<usize>, text: String, wants_space: bool) {
    let gaps = (tokens.start..=tokens.end).map(|at| &source.bytes[source.gap_before(at)]);
    let kept: Vec<u8> =
        gaps.filter(|gap| gap.iter().any(|&byte| byte != b' ' && byte != b'\t')).flatten().copied().collect();
    let space: &[u8] = if wants_space && !kept.first().is_some_and(u8::is_ascii_whitespace) { b" " } else { b"" };
    let span = source.gap_before(tokens.start).start..source.gap_before(tokens.end).end;
    findings.edits.replace(span, [text.as_bytes(), space, &kept].concat());
}
