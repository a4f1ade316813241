//! The project's own mappings of names and headers, which go before the table's.

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use crate::findings::Findings;
use crate::job::Job;

/// Applies them, and takes their tokens out of the job's mentions.
pub fn claim(job: &mut Job, findings: &mut Findings) {
    let (source, options) = (job.source, job.options);
    if options.extra_names.is_empty() && options.extra_headers.is_empty() {
        return;
    }
    let mut claimed = FxHashSet::default();
    let mut claim = |at: usize, span: std::ops::Range<usize>, target: &String| {
        claimed.insert(at);
        if source.bytes[span.clone()] != *target.as_bytes() {
            findings.edits.replace(span, target.clone().into_bytes());
        }
    };
    let names = options.extra_names.keys().map(String::as_bytes).collect();
    for at in source
        .occurrences(&names, job.branches.ported(source))
        .into_iter()
        .filter(|&at| source.kind(at) == Kind::Identifier)
    {
        claim(at, source.span(at), &options.extra_names[&*source.shown(at)]);
    }
    for &at in &job.mentions.headers {
        if let Some(target) =
            source.header(at).and_then(|(name, _)| options.extra_headers.get(str::from_utf8(name).ok()?))
        {
            claim(at, source.span(at).start + 1..source.span(at).end - 1, target);
        }
    }
    job.mentions.forget(&claimed);
}
