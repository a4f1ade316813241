//! A `switch` that names each of CUDA's error codes, as many a copied helper header has.

use rustc_hash::FxHashSet;

use super::Mender;
use crate::limits::LOOKAROUND;
use crate::mentions::Mention;
use crate::table::Target;

impl Mender<'_, '_> {
    /// Turns into comments the labels of codes that HIP never returns, and those that only name a code once more.
    pub(super) fn labels(&mut self) {
        let (job, source) = (self.job, self.job.source);
        let mut seen = FxHashSet::default();
        for &Mention { at, entry } in &job.mentions.names {
            if !(source.kind(at + 1) == kferry_lex::Kind::Colon && source.is(at - 1, "case") && is_status(entry.name()))
            {
                continue;
            }
            if self.mended.contains(&at) {
                continue;
            }
            let returns_name = source.is(at + 2, "return") && source.kind(at + 3) == kferry_lex::Kind::String;
            let is_needless = match entry.target(job.options) {
                Target::Missing | Target::Experimental(_) => true,
                Target::Renamed(target) => {
                    !seen.insert((source.parent(at), job.branches.reach(at).start, target)) && returns_name
                }
                Target::Same => false,
            };
            let label = source.span_of(&(at - 1..at + 2));
            if is_needless && !source.bytes[label.clone()].contains(&b'/') {
                self.findings.edits.wrap(label, "/* ", " */");
                self.mended.insert(at);
            }
        }
    }

    /// The overload that names a `CUresult` would redefine the one that names a `cudaError_t`, which serves for both.
    pub(super) fn status_names(&mut self) {
        let (job, source) = (self.job, self.job.source);
        let mut for_runtime = Vec::new();
        for Mention { at, entry } in job.named(|name| matches!(name, "cudaError_t" | "CUresult")) {
            let is_namer = at > 4
                && source.reads(at - 4, &["char", "*"])
                && source.is(at - 1, "(")
                && source.reads(at + 2, &[")", "{"]);
            let Some(close) = source.mate(at + 3).filter(|_| is_namer && source.directive_of(at).is_none()) else {
                continue;
            };
            let is_twin =
                |&name: &usize| source.text(name) == source.text(at - 2) && !job.branches.are_alternatives(name, at);
            if entry.name() == "cudaError_t" {
                for_runtime.push(at - 2);
            } else if for_runtime.iter().rev().take(LOOKAROUND).any(is_twin) {
                self.leave_to_cuda(at - 1, close);
                self.mended.extend(at - 2..close);
            }
        }
    }
}

fn is_status(name: &str) -> bool {
    let is_fft_status = name.starts_with("CUFFT_")
        && ["_FAIL", "INVALID_", "MISSING_", "_ERROR"].iter().any(|word| name.contains(word));
    is_fft_status || name.starts_with("cudaError") || name.contains("_ERROR_") || name.contains("_STATUS_")
}
