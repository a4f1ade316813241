//! What shows that code counts on 32 lanes. A false sign only costs speed, since 32 lanes are always right.

use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use super::values::Values;
use crate::hazards::warp::{BALLOTS, is_used_whole, names_warp_size, takes_mask};
use crate::job::Job;
use crate::mentions::Mention;

/// The uses of the built-in `warpSize`, without those of the user's variables and macros of that name.
pub fn warp_sizes(job: &Job) -> Vec<Mention> {
    let source = job.source;
    let mut uses: Vec<_> = job.named(|name| name == "warpSize").collect();
    let is_declared = |at: usize| source.is_name(at - 1) && source.declaration_at(at, false).is_some();
    if uses.iter().any(|mention| source.is_macro_name(mention.at)) {
        return Vec::new();
    }
    if uses.iter().any(|mention| is_declared(mention.at)) {
        let bound = source.uses_of(&FxHashSet::from_iter([&b"warpSize"[..]]));
        let own: FxHashSet<_> =
            bound.iter().filter(|(_, found)| is_declared(found.name)).map(|found| found.0).collect();
        uses.retain(|mention| !is_declared(mention.at) && !own.contains(&mention.at));
    }
    let is_qualified = |at: usize| source.kind(at - 1) == Kind::ColonColon && source.is_qualifier(at - 2);
    uses.retain(|mention| !is_qualified(mention.at) && !job.branches.is_for_hip(mention.at));
    uses
}

impl Values<'_> {
    pub fn is_full_mask(&self, mask: Range<usize>) -> bool {
        let source = self.source;
        self.always(mask, &|tokens| {
            let is_cast = |&at: &usize| {
                source.is_any(at, &["(", ")", "<", ">", "unsigned", "int", "uint", "uint32_t", "static_cast"])
            };
            match tokens.filter(|at| !is_cast(at)).take(3).collect::<Vec<_>>()[..] {
                [only] if source.kind(only) == Kind::Number => {
                    source.integer(only).is_some_and(|value| value == u64::MAX || value == u32::MAX.into())
                }
                // A header's macro, which is not in sight.
                [only] => {
                    let name = source.shown(only).to_lowercase();
                    matches!(&*name, "uint_max" | "uint32_max")
                        || (self.of(only).is_empty()
                            && name.contains("mask")
                            && (name.contains("full") || name.contains("final")))
                }
                [sign, value] => matches!(
                    (source.kind(sign), source.integer(value)),
                    (Kind::Tilde, Some(0)) | (Kind::Minus, Some(1))
                ),
                _ => false,
            }
        })
    }

    fn is_warp_size(&self, tokens: Range<usize>) -> bool {
        self.always(tokens, &|tokens| {
            tokens.filter(|&at| !self.source.is_any(at, &["(", ")"])).map(|at| self.source.text(at)).eq([b"warpSize"])
        })
    }

    /// Whether a block of this size, or a row of it, leaves part of a wavefront of 64 empty.
    pub fn is_odd_block(&self, threads: Range<usize>) -> bool {
        let source = self.source;
        let is_even = |tokens: Range<usize>| match source.integer(tokens.start) {
            Some(count) if tokens.len() == 1 => count % 64 == 0,
            // So many warps of 32.
            _ => !tokens.clone().any(|at| source.is(at, "*")) || !tokens.clone().any(|at| self.is_32(at)),
        };
        !self.always(threads, &|tokens| {
            let sizes = source.arguments(tokens.start + 1).filter(|_| source.is(tokens.start, "dim3"));
            self.always(sizes.and_then(|sizes| sizes.into_iter().next()).unwrap_or(tokens), &is_even)
        })
    }

    fn is_32(&self, at: usize) -> bool {
        self.always(at..at + 1, &|tokens| tokens.len() == 1 && self.source.integer(tokens.start) == Some(32))
    }

    /// Whether `at` is the operator of `/ 32`, `% 32` or `>> 5`.
    pub fn divides_by_32(&self, at: usize) -> bool {
        match self.source.kind(at) {
            Kind::Slash | Kind::Percent => self.is_32(at + 1),
            Kind::ShiftRight => self.source.integer(at + 1) == Some(5),
            _ => false,
        }
    }

    /// Whether a call of a warp function has a mask, a width or a result that is meant for 32 lanes.
    pub fn is_narrow_call(&self, Mention { at, entry }: Mention) -> bool {
        let (source, name) = (self.source, entry.name());
        let Some(arguments) = source.arguments(at + 1) else { return false };
        let (mask, rest) = arguments.split_at(if takes_mask(name) { arguments.len().min(1) } else { 0 });
        let is_active_mask = |mask: &Range<usize>| mask.len() == 3 && source.is(mask.start, "__activemask");
        mask.iter().any(|mask| !is_active_mask(mask) && !self.is_full_mask(mask.clone()))
            || (name.starts_with("__shfl") && rest.get(2).is_some_and(|width| !self.is_warp_size(width.clone())))
            || (BALLOTS.contains(&name) && !is_used_whole(source, at))
    }

    /// Whether a token is one of the numbers that lane arithmetic uses, or a name for the warp's size.
    pub fn is_narrow_token(&self, at: usize, unit: &Range<usize>) -> bool {
        let source = self.source;
        match source.kind(at) {
            Kind::Number => match source.integer(at) {
                Some(32) => !self.sizes_one_per_warp(at, unit),
                Some(31 | 33) => true,
                Some(16) => {
                    !source.is_any(at - 1, &["<<", ">>"])
                        && !source.is_any(at.saturating_sub(2), &["__align__", "alignas"])
                }
                Some(5) => source.is_any(at - 1, &["<<", ">>", "<"]),
                _ => false,
            },
            Kind::Identifier => {
                let name = source.text(at);
                name.len() > 5
                    && name != b"warpSize"
                    && name.iter().any(|letter| b"wW".contains(letter))
                    && names_warp_size(name)
                    && !self.is_warp_size(at..at + 1)
            }
            _ => false,
        }
    }

    /// Whether `at` is in `__shared__ T sums[32]`, of which each warp writes one. Wider warps write fewer.
    fn sizes_one_per_warp(&self, at: usize, unit: &Range<usize>) -> bool {
        let source = self.source;
        if !source.is(at - 1, "[")
            || !source.reads(at + 1, &["]", ";"])
            || source.declaration_at(at - 2, false).is_none()
        {
            return false;
        }
        let is_warp_number = |index: Range<usize>| {
            self.always(index, &|tokens| tokens.len() > 2 && source.reads(tokens.end - 2, &["/", "warpSize"]))
        };
        let nearby = at..unit.end.min(at + 4 * crate::limits::LOOKAROUND);
        nearby.filter(|&other| source.text(other) == source.text(at - 2)).all(|name| {
            let end = source.after(name + 1);
            let is_written = matches!(source.kind(end), Kind::Assign | Kind::CompoundAssign);
            source.is(name + 1, "[") && (!is_written || is_warp_number(name + 2..end - 1))
        })
    }
}
