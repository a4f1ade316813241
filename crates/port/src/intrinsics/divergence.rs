//! The one thing that `*_sync` promises and a wavefront cannot give: lanes that meet from two branches.

use kferry_lex::Kind;

use super::values::Values;
use crate::findings::Findings;
use crate::hazards::warp::takes_mask;
use crate::job::Job;
use crate::limits::LOOKAROUND;
use crate::mentions::Mention;
use crate::source::Source;

pub fn check(job: &Job, findings: &mut Findings, calls: &[Mention]) {
    let source = job.source;
    let values = Values::new(source);
    let has_full_mask = |at: usize| {
        source
            .arguments(at + 1)
            .is_some_and(|arguments| arguments.first().is_none_or(|mask| values.is_full_mask(mask.clone())))
    };
    for pair in calls.windows(2) {
        let (name, first, second) = (pair[0].entry.name(), pair[0].at, pair[1].at);
        let is_twin = name == pair[1].entry.name() && takes_mask(name) && second - first <= LOOKAROUND;
        if is_twin && (first..second).any(|at| parts_lanes(source, at, first, second)) && has_full_mask(second) {
            findings.warn(
                "warp-divergence",
                source.span(second),
                format!("lanes of one warp reach `{name}` in two branches, which an AMD GPU runs one after the other"),
                "Make one call, after the branches.",
            );
        }
    }
}

/// Whether `at` is an `else` between the two calls, whose condition asks for the lane.
fn parts_lanes(source: &Source, at: usize, first: usize, second: usize) -> bool {
    if !source.is(at, "else") {
        return false;
    }
    let end = source.following(at).find(|&at| matches!(source.kind(at), Kind::Semicolon | Kind::OpenBrace));
    let test = source.preceding(at).find(|&at| source.is(at, "if")).filter(|&test| source.after(test + 1) <= first);
    let asks_for_lane = |at: usize| {
        source.shown(at).to_lowercase().contains("lane")
            || (source.reads(at, &["threadIdx", ".", "x"]) && source.is_any(at + 3, &["%", "&"]))
    };
    end.is_some_and(|end| second < source.after(end))
        && test.is_some_and(|test| (test..source.after(test + 1)).any(asks_for_lane))
}
