//! Code that takes a warp for 32 lanes. Most AMD GPUs have 64, and HIP's masks are 64 bits wide on all.

use std::cell::LazyCell;
use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::source::{DirectiveKind, Source};

const WIDE_TYPES: &[&str] = &["long", "uint64_t", "int64_t", "size_t", "uint64", "u64", "ull"];
pub const BALLOTS: &[&str] = &["__ballot", "__ballot_sync", "__activemask", "__match_any_sync", "__match_all_sync"];
const NARROW_BIT_COUNTS: &[&str] = &["__popc", "__ffs", "__clz", "__brev"];

pub fn takes_mask(name: &str) -> bool {
    let families = ["__shfl", "__ballot", "__all_", "__any_", "__uni_", "__match_", "__reduce_"];
    name == "__syncwarp" || (name.ends_with("_sync") && families.iter().any(|family| name.starts_with(family)))
}

/// Whether the function's result depends on how many lanes a warp has.
pub fn spans_lanes(name: &str) -> bool {
    let maskless = ["shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all", "activemask"];
    name.strip_prefix("__").is_some_and(|rest| maskless.contains(&rest) || (takes_mask(name) && rest != "syncwarp"))
}

/// The calls whose mask is not evidently 64 bits wide, with that mask.
pub fn narrow_masks(job: &Job) -> Vec<(Mention, Range<usize>)> {
    let source = job.source;
    let calls =
        job.named(takes_mask).filter(|mention| !source.is_macro_name(mention.at) && !job.is_quiet(mention.entry));
    let mut masks: Vec<_> =
        calls.filter_map(|call| Some((call, source.arguments(call.at + 1)?.into_iter().next()?))).collect();
    if masks.is_empty() {
        return masks;
    }
    let widths = Widths::new(job, masks.iter().flat_map(|(_, mask)| source.outline(mask.clone())));
    masks.retain(|(_, mask)| !mask.is_empty() && !widths.is_wide(mask.clone()));
    masks
}

pub fn masks(job: &Job, findings: &mut Findings) {
    for (call, mask) in narrow_masks(job) {
        let (source, name) = (job.source, call.entry.name());
        findings.warn(
            "warp-mask",
            source.span_of(&mask),
            format!("`{name}` gets a 32-bit lane mask, but a warp can have 64 lanes and HIP takes a 64-bit mask"),
            "Pass __activemask() or a 64-bit mask, and check the code around it for a warp size of 32.",
        );
    }
}

pub fn ballots(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let calls =
        job.named(|name| BALLOTS.contains(&name)).filter(|mention| source.kind(mention.at + 1) == Kind::OpenParen);
    let calls: Vec<_> = calls.filter(|call| !source.is_macro_name(call.at) && !job.is_quiet(call.entry)).collect();
    let widths = LazyCell::new(|| Widths::new(job, calls.iter().filter_map(|call| assigned_name(source, call.at))));
    let counts_narrowly = LazyCell::new(|| job.named(|name| NARROW_BIT_COUNTS.contains(&name)).next().is_some());
    for call in &calls {
        let is_kept_whole = match assigned_name(source, call.at) {
            Some(name) if source.is(name - 1, "auto") => !*counts_narrowly,
            Some(name) => widths.is_wide(name..name + 1),
            None => is_used_whole(source, call.at),
        };
        if !is_kept_whole {
            findings.warn(
                "warp-ballot",
                source.span(call.at),
                format!(
                    "`{}` gives a 64-bit lane mask in HIP, and this code may truncate it to 32 bits",
                    call.entry.name()
                ),
                "Keep it in an unsigned long long, and count its bits with __popcll or __ffsll.",
            );
        }
    }
}

/// The variable that the expression around `at` is assigned to.
fn assigned_name(source: &Source, at: usize) -> Option<usize> {
    let mut statement = source
        .preceding(at)
        .take_while(|&at| !matches!(source.kind(at), Kind::Semicolon | Kind::Comma | Kind::CloseBrace));
    let sign =
        statement.find(|&at| matches!(source.kind(at), Kind::Assign | Kind::CompoundAssign | Kind::CloseParen))?;
    source
        .preceding(sign)
        .find(|&at| source.kind(at) != Kind::CloseBracket)
        .filter(|_| source.kind(sign) != Kind::CloseParen)
}

/// Whether a ballot is only tested for zero, or goes to something that takes 64 bits.
pub fn is_used_whole(source: &Source, at: usize) -> bool {
    let (open, next) = (source.parent(at), source.after(at + 1));
    let callee = source.shown(open.saturating_sub(1));
    let is_tested = source.kind(at - 1) == Kind::Not
        || matches!(source.kind(next), Kind::And | Kind::Or | Kind::Question)
        || (matches!(source.kind(next), Kind::Equal | Kind::NotEqual | Kind::Greater)
            && source.integer(next + 1) == Some(0))
        || (matches!(&*callee, "if" | "while")
            && source.mate(open) == Some(next)
            && matches!(source.kind(at - 1), Kind::OpenParen | Kind::And | Kind::Or));
    let is_returned_wide = source.is(at - 1, "return")
        && source
            .preceding(open)
            .take_while(|&at| !source.is_any(at, &[";", "}"]))
            .any(|at| source.is_any(at, WIDE_TYPES));
    is_tested
        || is_returned_wide
        || (open + 1 == at && takes_mask(&callee))
        || (callee.starts_with("__") && callee.ends_with("ll"))
}

/// Which variables and macros are evidently 64 bits wide.
struct Widths<'a> {
    source: &'a Source<'a>,
    variables: FxHashSet<usize>,
    macros: FxHashMap<&'a [u8], bool>,
}

impl<'a> Widths<'a> {
    fn new(job: &Job<'a>, tokens: impl Iterator<Item = usize>) -> Self {
        let source = job.source;
        let names = tokens.filter(|&at| source.kind(at) == Kind::Identifier).map(|at| source.text(at)).collect();
        let mut this = Self { source, variables: FxHashSet::default(), macros: FxHashMap::default() };
        for define in
            source.directives_of(DirectiveKind::Define).filter(|define| !job.branches.is_untouched(define.hash))
        {
            let is_wide = this.is_wide(source.macro_body(define));
            *this.macros.entry(source.text(define.subject())).or_insert(true) &= is_wide;
        }
        for (at, found) in source.uses_of(&names) {
            let value = found.name + 2;
            let is_wide_auto = source.is(found.type_name, "auto") && this.is_wide(value..value + 1);
            if is_wide_auto || source.is_any(found.type_name, WIDE_TYPES) || source.is(found.type_name - 1, "long") {
                this.variables.insert(at);
            }
        }
        this
    }

    fn is_wide(&self, mut tokens: Range<usize>) -> bool {
        let source = self.source;
        tokens.any(|at| match source.kind(at) {
            Kind::Number => source.integer(at).is_some_and(|value| {
                value > u32::MAX.into()
                    || (value != u32::MAX.into() && source.text(at).to_ascii_lowercase().contains(&b'l'))
            }),
            Kind::Identifier => {
                source.is_any(at, WIDE_TYPES)
                    || source.is_any(at, BALLOTS)
                    || self.variables.contains(&at)
                    || self.macros.get(source.text(at)) == Some(&true)
                    || source.declaration_at(at, false).is_some_and(|found| {
                        source.is_any(found.type_name, WIDE_TYPES) || source.is(found.type_name - 1, "long")
                    })
            }
            _ => false,
        })
    }
}

/// `WARP_SIZE = 32`, and `threadIdx.x % 32` beside intrinsics that work across the warp.
pub fn sizes(job: &Job, findings: &mut Findings) {
    let source = job.source;
    // The helper's warps have 32 lanes where the code counts on that. hipCUB's do not.
    if job.has_helper && job.named(|name| spans_lanes(name) || name.starts_with("cub::Warp")).next().is_none() {
        return;
    }
    let mut warn = |span, message: &str| {
        findings.warn("warp-size", span, message, "Use warpSize, or pass a width of 32 to each shuffle.");
    };
    for &at in job.mentions.thirty_twos.iter().filter(|&&at| source.integer(at) == Some(32)) {
        let is_parenthesized = source.mate(at - 1) == Some(at + 1);
        let before = at - 1 - usize::from(is_parenthesized).min(at - 1);
        let name = if source.kind(before) == Kind::Assign { before - 1 } else { before };
        let is_whole_value = source.is_any(at + 1 + usize::from(is_parenthesized), &["", ";", ",", "}", ">"]);
        if is_whole_value && (name < before || source.is_macro_name(name)) && names_warp_size(source.text(name)) {
            warn(source.span_of(&(name..at + 1)), "the warp size is fixed at 32, but most AMD GPUs have 64 lanes");
        }
    }
    let body_start = |at| job.device_body(at).map(|body| body.tokens.start);
    let unmasked =
        job.named(|name| matches!(name, "__shfl" | "__shfl_up" | "__shfl_down" | "__shfl_xor" | "__any" | "__all"));
    let unbounded = unmasked.filter(|call| source.arguments(call.at + 1).is_some_and(|arguments| arguments.len() < 3));
    let bodies: FxHashSet<_> = unbounded.filter_map(|call| body_start(call.at)).collect();
    for at in job.named(|name| name == "threadIdx" && !bodies.is_empty()).map(|mention| mention.at) {
        let splits_lanes = matches!(
            (source.text(at + 3), source.integer(at + 4)),
            (b"%" | b"/", Some(32)) | (b"&", Some(31)) | (b">>", Some(5))
        );
        if splits_lanes && body_start(at).is_some_and(|start| bodies.contains(&start)) {
            warn(
                source.span_of(&(at..at + 5)),
                "this numbers lanes by 32, but the function's warp intrinsics can span 64",
            );
        }
    }
}

pub fn names_warp_size(name: &[u8]) -> bool {
    let letters: Vec<u8> = name.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect();
    ["warpsize", "warpsz", "warpwidth", "threadsperwarp", "lanesperwarp", "warpthreads"]
        .iter()
        .any(|word| letters.ends_with(word.as_bytes()))
}
