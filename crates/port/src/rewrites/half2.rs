//! In ROCm before 6, the `x` and `y` of a `half2` are `unsigned short`, so using them reads the raw
//! bits as a number. A cast gives them CUDA's type in every release.

use kferry_lex::Kind;

use crate::findings::Findings;
use crate::job::Job;
use crate::source::{Body, Declaration, Source};

const TYPES: &[&str] = &["half2", "__half2", "nv_half2", "__nv_half2"];

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let names = source.names_declared_with(job.named(|name| TYPES.contains(&name)).map(|mention| mention.at));
    let mut accesses: Vec<_> = source
        .uses_of(&names)
        .into_iter()
        .filter_map(|(at, found)| Some((member(source, at, &found)?, at, found)))
        .collect();
    // A member in a subscript ends first, and must be wrapped first.
    accesses.sort_by_key(|access| access.0);
    for (member, at, found) in accesses {
        let Some(start) = source.postfix_start(at).filter(|_| !job.branches.is_untouched(at)) else { continue };
        if source.reads(start.saturating_sub(4), &["half", "&", ">", "("]) {
            continue;
        }
        let span = source.span_of(&(start..member + 1));
        if job.options.warn_of_half2_members {
            let (message, advice) = if job.options.keep_half2_members {
                ("this member of a half2 is an unsigned short in ROCm 5", "Use __low2half or __high2half.")
            } else {
                (
                    "undocumented feature: this member of a half2 is cast to half",
                    "--no-undocumented-features leaves it as it is.",
                )
            };
            findings.warn("half2-member", span.clone(), message, advice);
        }
        if !job.options.keep_half2_members {
            // Whether a field is const depends on its object, so only a write asks for a mutable one.
            let is_written = matches!(source.kind(member + 1), Kind::Assign | Kind::CompoundAssign)
                || source.kind(start - 1) == Kind::Ampersand;
            let is_const = found.is_const || (source.body(found.parent) == Body::Class && !is_written);
            findings.edits.wrap(
                span,
                if is_const { "reinterpret_cast<const half&>(" } else { "reinterpret_cast<half&>(" },
                ")",
            );
        }
    }
}

/// The `x` or `y` that a use of a `half2` variable, array or pointer leads to.
fn member(source: &Source, at: usize, found: &Declaration) -> Option<usize> {
    let (next, indirection) = source.after_subscripts(at, found);
    let reaches_value = matches!((source.kind(next), indirection?), (Kind::Dot, 0) | (Kind::Arrow, 1));
    (reaches_value && source.is_any(found.type_name, TYPES) && source.is_any(next + 1, &["x", "y"])).then_some(next + 1)
}
