//! `cooperative_groups::reduce`, its operators and its header.

use kferry_lex::Kind;

use super::Claims;
use crate::findings::Findings;
use crate::job::Job;
use crate::source::Source;

pub const HEADER: &str = "cooperative_groups/reduce.h";
const OPERATORS: &[&str] = &["plus", "less", "greater", "bit_and", "bit_or", "bit_xor"];

pub fn is_rewritten(name: &str) -> bool {
    name.strip_prefix("cooperative_groups::").is_some_and(|name| name == "reduce" || OPERATORS.contains(&name))
}

pub fn claim(job: &Job, findings: &mut Findings, claims: &mut Claims) {
    let source = job.source;
    let mut is_namespace_used = false;
    for mention in job.named(|name| name.starts_with("cooperative_groups")) {
        let at = mention.at;
        match mention.entry.name().split_once("::") {
            None => is_namespace_used |= source.reads(at.saturating_sub(2), &["using", "namespace"]),
            Some((_, name)) if is_rewritten(mention.entry.name()) => {
                let is_rooted = source.kind(at - 3) == Kind::ColonColon;
                claims.convert(
                    job,
                    findings,
                    if is_rooted { at - 3 } else { at - 2 },
                    mention,
                    format!("kferry::{name}"),
                );
            }
            Some(_) => {}
        }
    }
    let names = |at: usize, header: &str| source.header(at).is_some_and(|found| found.0 == header.as_bytes());
    let includes = job.mentions.headers.iter().copied().filter(|&at| source.is(at - 1, "include"));
    let main =
        includes.clone().find(|&at| names(at, "cooperative_groups.h") || names(at, "hip/hip_cooperative_groups.h"));
    let mut has_reduce = false;
    for at in includes.filter(|&at| names(at, HEADER)) {
        has_reduce = true;
        match source.directive_of(at) {
            Some(include) if main.is_some_and(|main| job.branches.reach(main).contains(&at)) => {
                crate::rewrites::includes::remove(source, findings, include);
                claims.tokens.insert(at);
            }
            _ => claims.rename(job, findings, at..at + 1, "<hip/hip_cooperative_groups.h>".to_owned()),
        }
    }
    if has_reduce && is_namespace_used {
        claim_unqualified(job, findings, claims);
    }
}

/// Behind `using namespace`, a `reduce` is told from the user's own by its last argument.
fn claim_unqualified(job: &Job, findings: &mut Findings, claims: &mut Claims) {
    let source = job.source;
    let is_bare = |at: usize| !matches!(source.kind(at - 1), Kind::Dot | Kind::Arrow | Kind::ColonColon);
    for at in job.branches.ported(source).flatten().filter(|&at| source.is(at, "reduce") && is_bare(at)) {
        let Some([_, _, operator]) = source.arguments(at + 1).and_then(|all| <[_; 3]>::try_from(all).ok()) else {
            continue;
        };
        let is_qualified = claims.tokens.contains(&operator.start);
        if is_operator(source, operator.start) {
            claims.rename(
                job,
                findings,
                operator.start..operator.start + 1,
                format!("kferry::{}", source.shown(operator.start)),
            );
        } else if !is_qualified && source.kind(operator.start) != Kind::OpenBracket {
            continue;
        }
        claims.rename(job, findings, at..at + 1, "kferry::reduce".to_owned());
    }
}

fn is_operator(source: &Source, at: usize) -> bool {
    source.is_any(at, OPERATORS) && source.template_end(at + 1).is_some_and(|end| source.is_any(end + 1, &["(", "{"]))
}
