//! Where variable pointers may point (section 2.16.1).
//!
//! What is known of each logical pointer flows from its definition to what is made from it, through
//! calls and through memory. A fact can change only a few times, so the work is linear.

use rustc_hash::FxHashMap;

use super::chains::{Chain, indexed};
use super::logical_pointers::{is_logical, makes_variable};
use crate::context::NONE;
use crate::prelude::*;
use crate::rules::structure::parameters;

#[derive(Clone, Copy, Default, PartialEq)]
struct Facts {
    is_variable: bool,
    is_in_matrix: bool,
    /// The variable that it points into: 0 for none so far, and `NONE` for several.
    object: u32,
}

impl Facts {
    fn join(self, other: Self) -> Self {
        let object = match (self.object, other.object) {
            (0, one) | (one, 0) => one,
            (a, b) if a == b => a,
            _ => NONE,
        };
        let (is_variable, is_in_matrix) =
            (self.is_variable | other.is_variable, self.is_in_matrix | other.is_in_matrix);
        Self { is_variable, is_in_matrix, object }
    }
}

/// A value, or with `true` the pointers that a variable holds.
type Node = (u32, bool);

pub fn check(cx: &Context) {
    if !cx.has(Capability::VariablePointersStorageBuffer) || cx.relaxes_logical_pointers() {
        return;
    }
    let pointers = || cx.instructions().filter(|i| is_logical(i.ty()) && i.op() != Op::Function);
    if !pointers().any(|i| makes_variable(i.op())) {
        return;
    }
    let mut facts: FxHashMap<Node, Facts> = pointers().map(|i| ((i.id(), false), own_facts(i))).collect();
    let flows = flows(cx);
    let mut pending: Vec<Node> = pointers().map(|i| (i.id(), false)).collect();
    while let Some(from) = pending.pop() {
        let known = facts[&from];
        for &to in flows.get(&from).into_iter().flatten() {
            let old = facts.entry(to).or_default();
            if std::mem::replace(old, old.join(known)) != *old {
                pending.push(to);
            }
        }
    }
    let variable = |id| facts.get(&(id, false)).filter(|facts| facts.is_variable);
    for i in cx.instructions() {
        cx.report(check_use(i, |arg| variable(arg.word()).is_some()));
        cx.report(variable(i.id()).filter(|_| i.op() != Op::Function).map_or(Ok(()), |&facts| check_target(i, facts)));
    }
}

fn own_facts(i: Inst) -> Facts {
    let mut is_in_matrix = false;
    if let Some(chain) = Chain::of(i) {
        is_in_matrix = chain.start().op() == Op::TypeMatrix;
        chain.indexes().try_fold(chain.start(), |ty, index| {
            let part = indexed(ty, index).ok()?;
            is_in_matrix |= ty.op() == Op::TypeMatrix || part.op() == Op::TypeMatrix;
            Some(part)
        });
    }
    Facts { is_variable: makes_variable(i.op()), is_in_matrix, object: if i.is_variable() { i.id() } else { 0 } }
}

fn flows(cx: &Context) -> FxHashMap<Node, Vec<Node>> {
    let mut flows: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    let mut add = |from: Arg, to: Node| {
        if is_logical(from.ty()) {
            let source = if from.inst.op() == Op::Load {
                (cx.pointer_root(from.word()).id(), true)
            } else {
                (from.word(), false)
            };
            flows.entry(source).or_default().push(to);
        }
    };
    for i in cx.instructions() {
        let own = (i.id(), false);
        match i.op() {
            Op::Store if is_logical(i.arg(2).ty()) => add(i.arg(2), (cx.pointer_root(i.word(1)).id(), true)),
            Op::ReturnValue => add(i.arg(1), (i.function().map_or(0, |function| function.id), false)),
            Op::Variable if i.word_count() > 4 => add(i.arg(4), (i.id(), true)),
            Op::FunctionCall if i.arg(3).def().op() == Op::Function => {
                add(i.arg(3), own);
                i.args_from(4).zip(parameters(i.arg(3).def())).for_each(|(arg, to)| add(arg, (to.id(), false)));
            }
            _ if !is_logical(i.ty()) => {}
            Op::Load => add(i.arg(3), own),
            Op::Select | Op::Phi | Op::CopyObject => i.args_from(3).for_each(|arg| add(arg, own)),
            _ => Chain::of(i).into_iter().for_each(|chain| add(chain.base, own)),
        }
    }
    flows
}

fn check_target(i: Inst, facts: Facts) -> Check {
    let (pointee, code) = (i.ty().pointee(), "variable-pointer-target");
    ensure!(i, !facts.is_in_matrix, code, "a variable pointer cannot point to or into a matrix");
    ensure!(i, !pointee.holds(Holds::MATRIX), code, "a variable pointer cannot point to {pointee}, which has a matrix");
    ensure!(i, !pointee.is_block_array(), code, "a variable pointer cannot point to an array of blocks");
    if facts.object == NONE && matches!(i.op(), Op::Select | Op::Phi) {
        i.needs(
            "variable-pointer-objects",
            "choosing between pointers into different variables",
            &[Capability::VariablePointers],
        )?;
    }
    Ok(())
}

/// An untyped pointer shows what it points to only where it is used.
fn check_use(i: Inst, is_variable: impl Fn(Arg) -> bool) -> Check {
    let (pointer, seen_as) = match i.op() {
        Op::ArrayLength | Op::UntypedArrayLengthKHR => {
            let pointer = i.arg(i.word_count() - 2);
            expect!(pointer, !is_variable(pointer), "variable-pointer-length", "no variable pointer");
            return Ok(());
        }
        Op::Load => (i.arg(3), i.ty()),
        Op::Store => (i.arg(1), i.arg(2).ty()),
        _ => return Ok(()),
    };
    let is_refused = seen_as.holds(Holds::MATRIX) || seen_as.is_block_array();
    let is_allowed = !is_refused || !is_variable(pointer);
    ensure!(pointer, is_allowed, "variable-pointer-target", "a variable pointer cannot point to {seen_as}");
    Ok(())
}
