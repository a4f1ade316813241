//! CUDA's warp functions go to `kferry::warp32` or `kferry::wave`, with their arguments as they are.

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use super::lanes::{LanePlan, Lanes};
use super::{Claims, divergence, signs};
use crate::findings::Findings;
use crate::hazards::warp::{narrow_masks, spans_lanes};
use crate::job::Job;
use crate::mentions::Mention;
use crate::project::{Definition, Reach};
use crate::source::DirectiveKind;

pub fn is_rewritten(name: &str) -> bool {
    spans_lanes(name) || matches!(name, "__syncwarp" | "__trap" | "__nanosleep")
}

/// The calls that may be rewritten, and whether those across lanes have CUDA's meaning.
pub fn calls(job: &Job) -> (Vec<Mention>, bool) {
    let mut calls: Vec<_> = job.named(is_rewritten).collect();
    // Whoever defines one of these names has chosen what it means in HIP.
    let mut own: FxHashSet<_> =
        calls.iter().filter(|call| defines(job, call.at)).map(|call| call.entry.name()).collect();
    own.extend(job.file.insight.own_names.iter().map(|definition| definition.name));
    let is_open =
        |call: &Mention| !own.contains(call.entry.name()) && !job.branches.is_for_hip(call.at) && is_use(job, call.at);
    calls.retain(is_open);
    // In a file that knows HIP, only a 32-bit mask shows that the warp code is still CUDA's.
    let is_cuda = !calls.is_empty() && (!job.knows_hip() || narrow_masks(job).iter().any(|(call, _)| is_open(call)));
    (calls, is_cuda)
}

pub fn claim(job: &Job, lanes: &LanePlan, findings: &mut Findings, claims: &mut Claims) {
    let source = job.source;
    let (calls, is_cuda) = calls(job);
    for &call in &calls {
        let name = call.entry.name();
        let target = match name {
            "__trap" => "__builtin_trap".to_owned(),
            "__nanosleep" => "kferry::nanosleep".to_owned(),
            _ if !is_cuda && call.entry.since(job.options) <= job.options.rocm => continue,
            "__syncwarp" => "kferry::syncwarp".to_owned(),
            _ => format!("{}::{}", if is_cuda { lanes.at(call.at) } else { Lanes::Wave }.scope(), &name[2..]),
        };
        let is_rooted = source.kind(call.at - 1) == Kind::ColonColon;
        claims.convert(job, findings, if is_rooted { call.at - 1 } else { call.at }, call, target);
    }
    // Where the warp functions keep 32 lanes, `warpSize` must say so too.
    for Mention { at, .. } in signs::warp_sizes(job).into_iter().filter(|mention| lanes.is_pinned(mention.at)) {
        claims.rename(job, findings, at..at + 1, "kferry::warp32_size".to_owned());
    }
    for &at in &lanes.doubts {
        findings.warn(
            "warp-size",
            source.span_of(&(at..at + 2)),
            "this divides by 32, beside the launch of a kernel whose warps can have 64 lanes",
            "Use the device's warpSize if this counts warps.",
        );
    }
    if is_cuda {
        divergence::check(job, findings, &calls);
        let mut spanning = calls.iter().filter(|call| spans_lanes(call.entry.name())).peekable();
        if spanning.peek().is_some() && spanning.all(|call| lanes.at(call.at) == Lanes::ThirtyTwo) {
            warn_of_host_sizes(job, findings);
        }
    }
}

/// Tells the project of the functions that this file defines for HIP, and hides the calls of another file's.
pub fn share_shims(job: &mut Job, claims: &mut Claims) {
    let mut shims = Vec::new();
    for Mention { at, entry } in job.named(is_rewritten) {
        if job.file.insight.own_names.iter().any(|definition| definition.name == entry.name()) {
            claims.tokens.insert(at);
        }
        if defines(job, at) && job.knows_hip() && job.branches.is_unconditional(at) {
            shims.push(Definition::new(entry, Reach::Everywhere, None));
        }
    }
    job.mentions.definitions.extend(shims);
}

fn defines(job: &Job, at: usize) -> bool {
    let source = job.source;
    source.is_macro_name(at)
        || (source.declaration_at(at, false).is_some() && source.kind(source.after(at + 1)) == Kind::OpenBrace)
}

/// A call, or the body of a macro that stands for the function.
fn is_use(job: &Job, at: usize) -> bool {
    let source = job.source;
    let is_code = source.directive_of(at).is_none_or(|found| found.kind == DirectiveKind::Define);
    let is_qualified = source.kind(at - 1) == Kind::ColonColon && source.is_qualifier(at - 2);
    is_code && !is_qualified && matches!(source.kind(at + 1), Kind::OpenParen | Kind::DirectiveEnd)
}

fn warn_of_host_sizes(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let words = memchr::memmem::find_iter(source.bytes, b"arpSize").map(|offset| source.token_from(offset));
    let is_member = |at: usize| source.is(at, "warpSize") && source.is_any(at - 1, &[".", "->"]);
    for at in words.filter(|&at| is_member(at) || source.is(at, "cudaDevAttrWarpSize")) {
        if !job.branches.is_untouched(at) {
            findings.warn(
                "warp-size",
                source.span(at),
                "this is 64 on most AMD GPUs, but the file's warp code keeps CUDA's 32 lanes",
                "Write 32 if this value sizes the launches or buffers of that code.",
            );
        }
    }
}
