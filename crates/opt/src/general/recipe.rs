//! The recipes: inline, and then a few walks through each function.

use kferry_ir::Function;

use super::calls::{Inlining, inline};
use super::dead::{Unused, drop_dead_code, drop_dead_functions, drop_dead_lanes, drop_unused};
use super::editor::Editor;
use super::flow::{Unrolling, convert_ifs, merge_blocks, skip_empty_blocks, unroll};
use super::memory::{
    Locals, convert_access_chains, localize_private_variables, narrow_loads, promote_locals, propagate_copies,
    split_variables,
};
use super::values::{Reach, Rules, propagate_constants, simplify};
use super::{each_function, limits};
use crate::Options;

#[derive(Clone, Copy)]
pub struct Recipe {
    /// A kernel's function is inlined everywhere if it has no more instructions. All of a shader's are.
    small_function: u64,
    unrolling: Unrolling,
}

impl Recipe {
    pub const PERFORMANCE: Self =
        Self { small_function: 16, unrolling: Unrolling { is_modest: true, ..Unrolling::ALL } };
    pub const SIZE: Self = Self { small_function: 3, unrolling: Unrolling { most_rounds: 1, ..Unrolling::ALL } };
    pub const LEGALIZE: Self = Self { unrolling: Unrolling::ALL, ..Self::PERFORMANCE };

    pub fn run(self, editor: &mut Editor, options: &Options) {
        if editor.facts.is_shader {
            inline(editor, Inlining::All);
            drop_dead_functions(editor);
            localize_private_variables(editor);
            each_function(editor, |editor, function| self.optimize(editor, function));
        } else {
            // Only after this do the functions' sizes mean something.
            drop_dead_functions(editor);
            each_function(editor, |editor, function| self.optimize(editor, function));
            let mut grown = inline(editor, Inlining::Small(self.small_function));
            grown.sort_unstable();
            super::some_functions(
                editor,
                |id| grown.binary_search(&id).is_ok(),
                |editor, function| self.optimize(editor, function),
            );
        }
        drop_dead_functions(editor);
        drop_unused(editor, Unused::All, options);
    }

    fn optimize(self, editor: &mut Editor, function: &mut Function) {
        let simplify = |editor: &mut Editor, function: &mut Function| {
            simplify(editor, function, Some(Rules::All), Some(Reach::Function))
        };
        make_values(editor, function);
        propagate_constants(editor, function);
        for _ in 0..limits::ROUNDS {
            let has_folded = simplify(editor, function);
            drop_dead_code(editor, function);
            // Unrolling makes indexes constant, that frees variables, and that may tell the next loop's count.
            let has_unrolled = editor.facts.is_shader && unroll(editor, function, self.unrolling);
            if !has_unrolled
                && let Some(locals) = make_values(editor, function)
                && !has_folded
                && !propagate_copies(editor, function, &locals)
            {
                break;
            }
        }
        merge_blocks(editor, function);
        let changes =
            [narrow_loads(editor, function, 0.9), convert_ifs(editor, function), drop_dead_lanes(editor, function)];
        if changes.contains(&true) {
            simplify(editor, function);
            drop_dead_code(editor, function);
            merge_blocks(editor, function);
        }
        skip_empty_blocks(editor, function);
        editor.drop_idle_locations(function);
    }
}

/// Turns the variables that can be into values. If there are none, it gives the variables.
fn make_values(editor: &mut Editor, function: &mut Function) -> Option<Locals> {
    let mut locals = split_variables(editor, function, u32::MAX);
    if convert_access_chains(editor, &locals) {
        editor.settle(function);
        locals = Locals::new(editor, function);
    }
    (!promote_locals(editor, function, &locals, |_, _| true)).then_some(locals)
}
