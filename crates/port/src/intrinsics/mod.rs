//! Rewrites beyond names: warp functions, PTX, and what else HIP lacks but `kferry_hip.h` can supply.
//!
//! They are chosen before the other rules run, and take their tokens out of the job's mentions, so that
//! nothing warns of what has been mended.

mod divergence;
mod groups;
mod instructions;
mod lane_facts;
mod lanes;
mod ptx;
mod signs;
mod units;
mod values;
mod warp;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use lane_facts::LaneFacts;
pub use lanes::LanePlan;

use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::options::Rewrites;
use crate::rewrites::runtime_header;
use crate::source::Directive;

/// The name of the header that some rewrites need, in the project's top folder.
pub const HELPER_NAME: &str = "kferry_hip.h";
/// Its text.
pub const HELPER_TEXT: &str = include_str!("../../include/kferry_hip.h");

/// Whether a row of the name table has a rewrite here.
pub fn is_rewritten(name: &str) -> bool {
    warp::is_rewritten(name) || groups::is_rewritten(name) || name == groups::HEADER
}

/// What is still to be done when the other rules have run.
#[derive(Default)]
pub struct Claims {
    tokens: FxHashSet<usize>,
    statements: Vec<ptx::Statement>,
    /// The tokens at which the helper header is needed.
    helper_uses: Vec<usize>,
}

impl Claims {
    /// Chooses the rewrites, and applies those that move no text.
    pub fn new(job: &mut Job, findings: &mut Findings) -> Self {
        let mut claims = Self::default();
        if job.options.rewrites == Rewrites::None {
            return claims;
        }
        findings.facts.uses_warp_size = !signs::warp_sizes(job).is_empty();
        let is_alone = job.file.lanes.is_none() && findings.facts.uses_warp_size;
        let alone =
            if is_alone { LanePlan::for_files(&[LaneFacts::read(job)]).swap_remove(0) } else { LanePlan::default() };
        let lanes = job.file.lanes.unwrap_or(&alone);
        warp::claim(job, lanes, findings, &mut claims);
        ptx::claim(job, lanes, findings, &mut claims);
        groups::claim(job, findings, &mut claims);
        job.has_helper = !claims.helper_uses.is_empty() || includes_helper(job).is_some();
        warp::share_shims(job, &mut claims);
        job.mentions.forget(&claims.tokens);
        claims
    }

    /// Gives the name at the end of `tokens` a new one, with its qualifiers.
    fn rename(&mut self, job: &Job, findings: &mut Findings, tokens: Range<usize>, target: String) {
        if target.contains("kferry::") {
            self.helper_uses.push(tokens.start);
        }
        findings.edits.replace(job.source.span_of(&tokens), target.into_bytes());
        self.tokens.extend(tokens);
    }

    /// The same for a name of the table, which the statistics count.
    fn convert(&mut self, job: &Job, findings: &mut Findings, start: usize, mention: Mention, target: String) {
        findings.count(mention.entry, Some(if target.contains("kferry::") { HELPER_NAME } else { "a built-in" }));
        self.rename(job, findings, start..mention.at + 1, target);
    }

    pub fn finish(self, job: &Job, findings: &mut Findings) {
        for statement in &self.statements {
            statement.replace(job, findings);
        }
        let Some(&first) = self.helper_uses.iter().min() else { return };
        let reach = includes_helper(job).filter(|&at| at < first).map(|at| job.branches.reach(at));
        let is_provided = |at: &usize| reach.as_ref().is_some_and(|reach| reach.contains(at));
        let is_guarded = |at: usize| job.source.reads(at.saturating_sub(6), &["#", "ifdef", "__HIPCC__"]);
        if self.helper_uses.iter().all(is_provided)
            || includes_helper(job).is_some_and(|at| at < first && is_guarded(at))
        {
            return;
        }
        findings.needs = Some(crate::SuppliedFile { name: HELPER_NAME, text: HELPER_TEXT });
        let include = format!("#include \"{}{HELPER_NAME}\"", job.file.way_to_top());
        // A host compiler may read a header too, whose device code it then skips or never expands.
        let lines = if job.file.has_extension(&["cu", "hip"]) {
            &[&*include][..]
        } else {
            &["#ifdef __HIPCC__", &include, "#endif"]
        };
        runtime_header::insert_lines(job, findings, place(job), lines);
    }
}

fn includes_helper(job: &Job) -> Option<usize> {
    let is_helper = |&at: &usize| job.source.header(at).is_some_and(|(name, _)| name.ends_with(HELPER_NAME.as_bytes()));
    job.mentions.headers.iter().copied().find(is_helper)
}

/// Below the system's includes that open the file, and above the user's macros, which could upset the header.
fn place(job: &Job) -> usize {
    let (source, top) = (job.source, runtime_header::place(job));
    let opening = source.outline(source.token_from(top)..source.end()).map_while(|at| source.directive_of(at));
    let is_system = |found: &&Directive| source.header(found.subject()).is_some_and(|(_, is_quoted)| !is_quoted);
    let last = opening.take_while(is_system).last();
    last.map_or(top, |last| runtime_header::next_line(source.bytes, source.span(last.end).start..source.bytes.len()))
}
