//! The optimizations that keep a module's meaning and need no instructions from the user.

mod calls;
mod dead;
pub(crate) mod debug;
pub(crate) mod editor;
mod facts;
pub(crate) mod flow;
mod limits;
mod memory;
mod questions;
mod recipe;
mod values;

use kferry_ir::{Function, Id, Module};

use self::calls::Inlining;
use self::dead::Unused;
use self::editor::Editor;
use self::flow::Unrolling;
use self::recipe::Recipe;
use self::values::{Reach, Rules};
use crate::Options;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Optimization {
    /// All that makes a module faster, in a few sweeps over each function.
    Performance,
    /// The same, where that does not make the module larger.
    Size,
    /// Like `Performance`, but it inlines and splits without limit, as HLSL front ends need.
    Legalize,
    Inline,
    /// Inlines only the calls that pass or return images, samplers and the like.
    InlineOpaque,
    MergeReturn,
    WrapKill,
    PrivateToLocal,
    /// Splits variables of up to this many parts; 0 is no limit.
    ScalarReplacement(u32),
    /// Turns loads and stores of a variable's constant parts into whole ones, with extracts and inserts.
    ConvertAccessChains,
    /// Turns variables that are only loaded and stored whole into values.
    Promote,
    /// Constant propagation and folding, and algebra.
    Simplify,
    CombineAccessChains,
    StrengthReduction,
    /// Value numbering over the whole function.
    Redundancy,
    /// Value numbering in each block.
    LocalRedundancy,
    DeadBranches,
    MergeBlocks,
    IfConversion,
    /// Dead code in functions, and then unused functions and declarations.
    DeadCode,
    /// The same, and the outputs that an entry point only lists. The next stage must not declare them.
    DeadCodeAndOutputs,
    /// Inserts into composites, and vector lanes, that nothing reads.
    DeadLanes,
    DeadFunctions,
    DeadVariables,
    DeadConstants,
    RemoveDuplicates,
    UnifyConstants,
    CopyPropagateArrays,
    /// Splits a load if less than this share of its parts is used.
    ReduceLoadSize(f64),
    Sink,
    Unroll,
    UnrollPartially(u32),
    HoistInvariants,
    Unswitch,
    Peel,
}

impl Optimization {
    pub(crate) fn run(self, module: &mut Module, options: &Options) {
        let editor = &mut Editor::new(module);
        match self {
            Self::Performance => Recipe::PERFORMANCE.run(editor, options),
            Self::Size => Recipe::SIZE.run(editor, options),
            Self::Legalize => Recipe::LEGALIZE.run(editor, options),
            Self::Inline => drop(calls::inline(editor, Inlining::All)),
            Self::InlineOpaque => drop(calls::inline(editor, Inlining::Opaque)),
            Self::WrapKill => drop(calls::wrap_kills(editor)),
            Self::PrivateToLocal => memory::localize_private_variables(editor),
            Self::DeadFunctions => dead::drop_dead_functions(editor),
            Self::DeadVariables => dead::drop_unused(editor, Unused::Variables, options),
            Self::DeadConstants => dead::drop_unused(editor, Unused::Constants, options),
            Self::RemoveDuplicates => dead::remove_duplicates(editor),
            Self::UnifyConstants => dead::unify_constants(editor),
            Self::DeadCode | Self::DeadCodeAndOutputs => {
                each_function(editor, |editor, function| {
                    dead::drop_dead_code(editor, function);
                    editor.drop_idle_locations(function);
                });
                dead::drop_dead_functions(editor);
                let unused = if self == Self::DeadCode { Unused::All } else { Unused::AllAndOutputs };
                dead::drop_unused(editor, unused, options);
            }
            Self::MergeReturn => each_function(editor, flow::merge_returns),
            Self::ScalarReplacement(most) => each_function(editor, |editor, function| {
                memory::split_variables(editor, function, if most == 0 { u32::MAX } else { most })
            }),
            Self::ConvertAccessChains => each_function(editor, |editor, function| {
                let locals = memory::Locals::new(editor, function);
                memory::convert_access_chains(editor, &locals);
                editor.settle(function);
            }),
            Self::Promote => each_function(editor, |editor, function| memory::promote(editor, function, |_, _| true)),
            Self::Simplify => each_function(editor, |editor, function| {
                // The choices between images that an earlier pass had to put back in variables may fold now.
                if editor.facts.has_images {
                    memory::promote(editor, function, |editor, local| editor.is_handle(local.pointee));
                }
                values::propagate_constants(editor, function);
                values::simplify(editor, function, Some(Rules::All), None);
            }),
            Self::CombineAccessChains => sweep(editor, Some(Rules::AccessChains), None),
            Self::StrengthReduction => sweep(editor, Some(Rules::Strength), None),
            Self::Redundancy => sweep(editor, None, Some(Reach::Function)),
            Self::LocalRedundancy => sweep(editor, None, Some(Reach::Block)),
            Self::DeadBranches => each_function(editor, flow::fold_branches),
            Self::MergeBlocks => each_function(editor, flow::merge_blocks),
            Self::IfConversion => each_function(editor, flow::convert_ifs),
            Self::DeadLanes => each_function(editor, dead::drop_dead_lanes),
            Self::CopyPropagateArrays => each_function(editor, |editor, function| {
                (0..limits::ROUNDS).all(|_| {
                    let locals = memory::Locals::new(editor, function);
                    memory::propagate_copies(editor, function, &locals)
                });
            }),
            Self::ReduceLoadSize(share) => {
                each_function(editor, |editor, function| memory::narrow_loads(editor, function, share))
            }
            Self::Sink => each_function(editor, flow::sink),
            Self::Unroll => each_function(editor, |editor, function| {
                for _ in 0..limits::UNROLLED_DEPTH {
                    if flow::unroll(editor, function, Unrolling::ALL) {
                        values::simplify(editor, function, Some(Rules::All), None);
                    } else {
                        break;
                    }
                }
            }),
            Self::UnrollPartially(factor) => each_function(editor, |editor, function| {
                flow::unroll(editor, function, Unrolling { factor: Some(factor), ..Unrolling::ALL });
            }),
            Self::HoistInvariants => each_function(editor, flow::hoist_invariants),
            Self::Unswitch => each_function(editor, |editor, function| {
                (0..limits::BRANCHES_A_LOOP).all(|_| flow::unswitch(editor, function));
            }),
            Self::Peel => each_function(editor, |editor, function| {
                (0..limits::BRANCHES_A_LOOP).all(|_| flow::peel(editor, function, options.peeling_threshold));
            }),
        }
    }
}

fn sweep(editor: &mut Editor, rules: Option<Rules>, reach: Option<Reach>) {
    each_function(editor, |editor, function| values::simplify(editor, function, rules, reach));
}

fn each_function<T>(editor: &mut Editor, edit: impl FnMut(&mut Editor, &mut Function) -> T) {
    some_functions(editor, |_| true, edit);
}

/// Brings each chosen function into the shape that passes expect, and after `edit` into one that is valid.
fn some_functions<T>(
    editor: &mut Editor,
    is_chosen: impl Fn(Id) -> bool,
    mut edit: impl FnMut(&mut Editor, &mut Function) -> T,
) {
    editor.with_functions(|editor, functions| {
        for function in functions {
            if function.blocks.is_empty() || !is_chosen(editor.result(function.definition)) {
                continue;
            }
            flow::prune(editor, function);
            edit(editor, function);
            if !editor.facts.is_shader {
                values::split_lane_paths(editor, function);
            }
            if editor.facts.has_images {
                flow::demote_opaque_phis(editor, function);
                let first_variable = editor.bound();
                flow::repair_dominance(editor, function, first_variable);
            }
        }
    });
}
