//! `__CUDA_ARCH__` marks the device pass, which HIP can say too, and names an NVIDIA generation, which it cannot.

use kferry_lex::Kind;

use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::source::{DirectiveKind, Source};
use crate::table::Target;

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let mentions: Vec<_> = job.named(|name| name == "__CUDA_ARCH__").collect();
    let hash = |mention: &Mention| source.directive_of(mention.at).map(|directive| directive.hash);
    // Half a conversion would change what `!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600` selects.
    for group in mentions.chunk_by(|left, right| hash(left).is_some() && hash(left) == hash(right)) {
        if source.directive_of(group[0].at).is_some_and(|directive| directive.kind == DirectiveKind::Message) {
            continue;
        }
        if let Some(&Mention { at, entry }) = group.iter().find(|mention| !is_pass_test(source, mention.at)) {
            if !job.is_quiet(entry) {
                findings.warn(
                    "arch-test",
                    source.span(at),
                    "the value of `__CUDA_ARCH__` names an NVIDIA generation; HIP does not define it, so in an #if it counts as 0",
                    "Decide what AMD GPUs should get, and test __HIP_DEVICE_COMPILE__, __HIP_ARCH_HAS_* or __gfx*__ for that.",
                );
            }
            continue;
        }
        for &Mention { at, entry } in group {
            if let Target::Renamed(target) = entry.target(job.options) {
                findings.rename(source.span(at), entry, target);
            }
        }
    }
}

/// Whether the use only asks if the macro is there or above zero.
fn is_pass_test(source: &Source, at: usize) -> bool {
    use Kind::*;
    if source.is_tested_macro(at) || source.is_macro_name(at) || source.is(at - 1, "undef") {
        return true;
    }
    if !source.directive_of(at).is_some_and(|directive| directive.is_condition()) {
        return false;
    }
    let (mut first, mut last) = (at, at);
    loop {
        if source.mate(first - 1) == Some(last + 1) && !source.is_name(first - 2) {
            (first, last) = (first - 1, last + 1);
        } else if matches!(source.kind(last + 1), Greater | Equal | NotEqual) && source.integer(last + 2) == Some(0) {
            last += 2;
        } else {
            let starts_operand = matches!(source.kind(first - 1), OpenParen | Not | And | Or)
                || source.is_any(first - 1, &["if", "elif"]);
            let is_argument = source.kind(first - 1) == OpenParen && source.is_name(first - 2);
            return starts_operand
                && !is_argument
                && matches!(source.kind(last + 1), CloseParen | And | Or | DirectiveEnd);
        }
    }
}
