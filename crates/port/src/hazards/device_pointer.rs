//! `CUdeviceptr` is an integer, and `hipDeviceptr_t` a `void *`.

use kferry_lex::Kind;

use crate::findings::Findings;
use crate::job::Job;
use crate::source::Source;

pub fn check(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let types: Vec<_> =
        job.named(|name| matches!(name, "CUdeviceptr" | "CUdeviceptr_v2")).map(|mention| mention.at).collect();
    let variables = source.uses_of(&source.names_declared_with(types.iter().copied()));
    let uses = variables.iter().filter(|(_, found)| types.binary_search(&found.type_name).is_ok()).filter_map(
        |(at, found)| {
            let (next, indirection) = source.after_subscripts(*at, found);
            let start = source.postfix_start(*at)?;
            let is_dereferenced = source.kind(start - 1) == Kind::Star && !ends_operand(source, start - 2);
            (indirection? == usize::from(is_dereferenced)).then(|| start - usize::from(is_dereferenced)..next)
        },
    );
    let casts = types.iter().filter_map(|&at| cast(source, at));
    for operand in uses
        .chain(casts)
        .filter(|operand| is_computed_with(source, operand) && !job.branches.is_untouched(operand.start))
    {
        findings.warn(
            "pointer-arithmetic",
            source.span_of(&operand),
            "arithmetic on a `CUdeviceptr`, which is an integer, while `hipDeviceptr_t` is a void pointer",
            "Cast it to char * or uintptr_t first.",
        );
    }
}

/// The tokens of `(CUdeviceptr)name` or `some_cast<CUdeviceptr>(...)`.
fn cast(source: &Source, at: usize) -> Option<std::ops::Range<usize>> {
    match (source.text(at - 1), source.text(at + 1), source.kind(at + 2)) {
        (b"(", b")", Kind::Identifier | Kind::OpenParen) if !source.is(at - 2, "sizeof") => {
            Some(at - 1..source.after(at + 2))
        }
        (b"<", b">", Kind::OpenParen) if source.text(at - 2).ends_with(b"_cast") => Some(at - 2..source.after(at + 2)),
        _ => None,
    }
}

fn ends_operand(source: &Source, at: usize) -> bool {
    let is_cast = || source.kind(at - 1) == Kind::Star;
    source.is_name(at)
        || matches!(source.kind(at), Kind::Number | Kind::CloseBracket)
        || (source.kind(at) == Kind::CloseParen && !is_cast())
}

fn is_computed_with(source: &Source, operand: &std::ops::Range<usize>) -> bool {
    use Kind::*;
    let (before, after) = (source.kind(operand.start - 1), source.kind(operand.end));
    // After a cast, such as `(char *)p + 1`, the arithmetic is on another type.
    let is_cast = before == CloseParen
        && source.mate(operand.start - 1).is_some_and(|open| !source.is_any(open - 1, &["if", "for", "while"]));
    let is_address = before == Ampersand && !ends_operand(source, operand.start - 2);
    let is_arithmetic = |kind| matches!(kind, Plus | Minus | Slash | Percent | Bar | Caret | PlusPlus | MinusMinus);
    !is_cast
        && !is_address
        && (is_arithmetic(before)
            || is_arithmetic(after)
            || matches!(after, CompoundAssign | Ampersand | ShiftRight | Star))
}
