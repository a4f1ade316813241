//! Parts a counted loop in two at the round where a branch in it changes its way, so that neither part branches there.

use kferry_base::graph::Dominators;
use kferry_ir::{Block, Flow, Function, Id, Inst, Operand, Type};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::unroll::{Counter, incoming};
use super::whole_loops::{WholeLoop, whole_loops};
use super::{fold_branches, rename_predecessors};
use crate::general::editor::Editor;
use crate::general::limits;

/// Blocks are named by their places.
struct Cut {
    /// The block whose branch leaves the loop, and the condition's value that does not.
    test: u32,
    stays_if: u64,
    /// The block whose branch changes, and its condition's value at first.
    changing: u32,
    at_first: u64,
    /// The counter, and what it is in the first round of the second part.
    counter: Id,
    bits: u64,
}

/// Parts each loop of up to `most` instructions once. Gives whether there was any.
pub fn peel(editor: &mut Editor, function: &mut Function, most: usize) -> bool {
    let flow = Flow::new(editor, function);
    let dominators = flow.dominators();
    let loops = whole_loops(editor, function, &flow).into_iter().filter(|whole| whole.size(function) <= most);
    let cuts: Vec<_> =
        loops.filter_map(|whole| Some((find_cut(editor, function, &flow, &dominators, &whole)?, whole))).collect();
    cuts.iter().for_each(|(cut, whole)| part(editor, function, whole, cut));
    fold_branches(editor, function);
    !cuts.is_empty()
}

fn find_cut(
    editor: &Editor,
    function: &Function,
    flow: &Flow,
    dominators: &Dominators,
    whole: &WholeLoop,
) -> Option<Cut> {
    let condition = |place: u32| {
        let branch = function.blocks[place as usize].terminator();
        (editor.op(branch) == Op::BranchConditional).then(|| editor.operands(branch)[0])
    };
    let &[test] = flow.predecessors.successors(whole.places.end) else { return None };
    let tested = condition(test).filter(|_| dominators.dominates(test, whole.latch))?;
    let stays_if = (flow.successors.successors(test)[1] == whole.places.end).into();
    let entry = editor.label(&function.blocks[whole.entry as usize]);
    let counting = Counter { editor, header: &whole.blocks(function)[0], entry };
    let is_integer = |&phi: &Inst| matches!(editor.ty(editor.result_type(phi)), Type::Int { .. });
    editor.phis(counting.header).into_iter().filter(is_integer).find_map(|phi| {
        let ([first, next], counter) = (incoming(editor, phi, entry), editor.result(phi));
        let value = |id, bits| counting.value(id, (counter, bits), 3);
        // The counter in each round. The last is the one that leaves at the test.
        let mut rounds = vec![editor.constant_bits(first)?];
        while value(tested, rounds[rounds.len() - 1])? == stays_if {
            rounds.push(value(next, rounds[rounds.len() - 1]).filter(|_| rounds.len() <= limits::PEELED_ROUNDS)?);
        }
        whole.places.clone().filter(|&place| place != test).find_map(|changing| {
            let rounds = if dominators.dominates(test, changing) { &rounds[..rounds.len() - 1] } else { &rounds };
            let condition = condition(changing)?;
            let ways: Vec<u64> = rounds.iter().map(|&bits| value(condition, bits)).collect::<Option<_>>()?;
            let round =
                ways.iter().position(|&way| way != ways[0]).filter(|&round| !ways[round..].contains(&ways[0]))?;
            Some(Cut { test, stays_if, changing, at_first: ways[0], counter, bits: rounds[round] })
        })
    })
}

/// A copy runs the first rounds. The loop itself runs the rest, so the code after it stays as it is.
fn part(editor: &mut Editor, function: &mut Function, whole: &WholeLoop, cut: &Cut) {
    let (header, bool) = (&whole.blocks(function)[0], editor.bool());
    let (label, mut ids) = (editor.label(header), FxHashMap::default());
    let mut copies = whole.copy(editor, function, &[], label, &mut ids);
    let (start, between) = (ids[&label], ids[&editor.label(whole.merge(function))]);
    let mut decide = |block: &Block, value| {
        let constant = editor.constant(bool, value);
        editor.set_operand(block.terminator(), 0, constant);
    };
    decide(&copies[(cut.test - whole.places.start) as usize], cut.stays_if);
    decide(&copies[(cut.changing - whole.places.start) as usize], cut.at_first);
    decide(&function.blocks[cut.changing as usize], 1 - cut.at_first);

    // The copy leaves at the very top of a round, before anything has run.
    let (phi_count, merge) = (editor.phi_count(&copies[0]), editor.end_of(&copies[0]));
    let rest = copies[0].code.drain(phi_count..).filter(|&inst| inst != merge).collect();
    let rest = editor.create_block(rest);
    let (rest_label, ty) = (editor.label(&rest), editor.type_of(cut.counter));
    let compared = [ids[&cut.counter], editor.constant(ty, cut.bits)];
    let (comparison, goes_on) = editor.create_value(Op::INotEqual, bool, Operand::ids(&compared));
    copies[0].code.extend([
        comparison,
        merge,
        editor.instruction(Op::BranchConditional, &[goes_on, rest_label, between]),
    ]);
    rename_predecessors(editor, &copies[1..], &FxHashMap::from_iter([(start, rest_label)]));

    whole.enter_at(editor, function, start);
    let [entry, latch] = [whole.entry, whole.latch].map(|place| editor.label(&function.blocks[place as usize]));
    for phi in editor.phis(header) {
        let [_, next] = incoming(editor, phi, entry);
        editor.rewrite(phi, Op::Phi, &[ids[&editor.result(phi)], between, next, latch]);
    }
    function.blocks.extend(copies.into_iter().chain([rest]));
}
