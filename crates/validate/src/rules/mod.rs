//! The rules, and the order in which they run.
//!
//! A family lists its opcodes, each with the one function that checks it. What spans many
//! instructions is a [`Pass`], and runs afterwards.

mod interface;
mod memory;
mod models;
mod operations;
mod structure;
mod unchecked;

use crate::prelude::*;

pub type Rule = fn(Inst) -> Check;
pub type Rules = &'static [(&'static [Op], Rule)];
/// It hands each of its checks to [`Context::report`].
pub type Pass = fn(&Context);

const GROUPS: [&[Rules]; 4] = [structure::FAMILIES, memory::FAMILIES, operations::FAMILIES, interface::FAMILIES];
const PASSES: [&[Pass]; 4] = [structure::PASSES, memory::PASSES, operations::PASSES, interface::PASSES];

const OPCODES: usize = 1 << 13;

/// For each opcode, its group, family and row. The group after the last has no rules.
static DISPATCH: [[u8; 3]; OPCODES] = {
    let mut table = [[GROUPS.len() as u8; 3]; OPCODES];
    let mut group = 0;
    while group < GROUPS.len() {
        let mut family = 0;
        while family < GROUPS[group].len() {
            let mut row = 0;
            while row < GROUPS[group][family].len() {
                let mut ops = GROUPS[group][family][row].0;
                while let [op, rest @ ..] = ops {
                    assert!(table[op.0 as usize][0] as usize == GROUPS.len(), "an opcode has two rules");
                    table[op.0 as usize] = [group as u8, family as u8, row as u8];
                    ops = rest;
                }
                row += 1;
            }
            family += 1;
        }
        group += 1;
    }
    table
};

#[inline]
fn rule_for(op: Op) -> Option<Rule> {
    let [group, family, row] = DISPATCH.get(usize::from(op.0))?.map(usize::from);
    Some(GROUPS.get(group)?[family][row].1)
}

/// Holds the operands of an `OpSpecConstantOp` to the rule of the instruction that it names.
fn check_operation(i: Inst) -> Check {
    i.with_operation(|operation| rule_for(operation.op()).map_or(Ok(()), |rule| rule(operation)))
}

pub fn check(cx: &Context) {
    unchecked::warn(cx);
    if !structure::check_outline(cx) {
        return;
    }
    let flow = structure::Flow::new(cx);
    let mut walk = structure::Walk::new(cx, &flow);
    for inst in cx.instructions() {
        let outcome = walk.step(inst).and_then(|()| rule_for(inst.op()).map_or(Ok(()), |rule| rule(inst)));
        if !cx.report(outcome) && cx.has_enough_faults() {
            return;
        }
    }
    structure::check_flow(cx, &flow);
    PASSES.iter().copied().flatten().for_each(|pass| pass(cx));
}
