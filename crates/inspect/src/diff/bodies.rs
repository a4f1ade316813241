//! Matches functions, and then the instructions in them.

use kferry_ir::{Function, Id, Inst, Module};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::align::align;
use super::matching::Matching;
use super::side::{hash, hash_with};
use crate::limits::FUNCTION_PAIRS;

/// How alike two instructions must be to be aligned, from the strictest on.
#[derive(Clone, Copy)]
enum Likeness {
    /// They compute the same from the same, and no other instruction does.
    Deep,
    /// They differ at most in operands that are computed in the function.
    Shallow,
    OpcodeAndType,
    Opcode,
    /// Both have a result, of the same type.
    Type,
}

impl Matching<'_> {
    pub fn pair_functions(&mut self) {
        let sides = self.sides;
        let all = sides.each_ref().map(|side| Vec::from_iter(side.module.functions.iter().map(|own| own.definition)));
        let places = sides.each_ref().map(|side| side.module.function_places());
        let function =
            |side: usize, id: Id| places[side].get(&id).map(|&place| &sides[side].module.functions[place as usize]);
        let body = |side: usize, inst| {
            let instructions = function(side, sides[side].module.result(inst))?.instructions();
            Some(instructions.fold(0, |before, inst| hash((before, sides[side].deep_hash(inst)))))
        };
        self.pair_by(&all, |_, side, inst| body(side, inst));
        self.pair_by(&all, |_, side, inst| Some(sides[side].hashes(inst).name).filter(|&name| name != 0));
        self.pair_by(&all, |_, side, inst| {
            let module = &sides[side].module;
            module.decoration(module.result(inst), Decoration::LinkageAttributes).map(hash)
        });
        self.pair_similar_functions();

        // Aligning two bodies may pair the functions that they call.
        let mut left: Vec<&Function> = sides[0].module.functions.iter().collect();
        loop {
            let count = left.len();
            left.retain(|old| {
                let id = sides[0].module.result(old.definition);
                self.partner(0, id).and_then(|new| function(1, new)).map(|new| self.pair_bodies([old, new])).is_none()
            });
            if left.len() == count {
                return;
            }
        }
    }

    /// Pairs the most alike first, while more than half of their instructions are alike.
    fn pair_similar_functions(&mut self) {
        let [old, new] = [0, 1].map(|side| {
            let module = &self.sides[side].module;
            let all = module.functions.iter().map(|function| (module.result(function.definition), function));
            let free = all.filter(|&(id, _)| self.partner(side, id).is_none());
            let counted = free.map(|(id, function)| {
                let mut counts = FxHashMap::<u64, usize>::default();
                let keys = function.instructions().map(|inst| self.key(side, inst, Likeness::Shallow));
                keys.for_each(|key| *counts.entry(key).or_default() += 1);
                (id, function.instructions().count(), counts)
            });
            counted.collect::<Vec<_>>()
        });
        if old.len().saturating_mul(new.len()) > FUNCTION_PAIRS {
            return;
        }
        let mut scores = Vec::new();
        for (place, (old_id, old_size, old_counts)) in old.iter().enumerate() {
            for (other, (new_id, new_size, new_counts)) in new.iter().enumerate() {
                let common =
                    old_counts.iter().map(|(key, &count)| count.min(new_counts.get(key).copied().unwrap_or(0)));
                let missed_percent = 100 - 200 * common.sum::<usize>() / (old_size + new_size);
                scores.extend((missed_percent < 50).then_some((missed_percent, place, other, *old_id, *new_id)));
            }
        }
        scores.sort_unstable();
        for (.., old, new) in scores {
            self.pair(old, new);
        }
    }

    fn pair_bodies(&mut self, functions: [&Function; 2]) {
        let sides = self.sides;
        let modules = sides.each_ref().map(|side| &side.module);
        self.pair_parts_of(modules[0].result(functions[0].definition));
        let lists = functions.map(|function| function.instructions().collect::<Vec<_>>());
        let storage = [0, 1]
            .map(|side| Vec::from_iter(lists[side].iter().copied().filter(|&inst| is_storage(modules[side], inst))));
        self.pair_equal_or_named(&storage);
        self.pair_by(&storage, |matching, side, inst| Some(matching.key(side, inst, Likeness::Shallow)));

        let mut pairs = Vec::new();
        let levels = [Likeness::Deep, Likeness::Shallow, Likeness::OpcodeAndType, Likeness::Opcode, Likeness::Type];
        self.align_all([&lists[0], &lists[1]], &levels, &mut pairs);
        // Users come first, so that of two equal values each is paired with the one that is used alike.
        for &(old, new) in pairs.iter().rev() {
            self.pair(modules[0].result(old), modules[1].result(new));
            let used = |side: usize, inst| [modules[side].result_type(inst)].into_iter().chain(modules[side].ids(inst));
            for (old, new) in used(0, old).zip(used(1, new)) {
                let deep = |side: usize, id| modules[side].definition(id).map(|inst| sides[side].deep_hash(inst));
                if deep(0, old).is_some() && deep(0, old) == deep(1, new) {
                    self.pair(old, new);
                } else {
                    self.pair_in_same_role(old, new);
                }
            }
        }
    }

    /// Aligns by the first likeness, and what lies between its pairs by the others.
    fn align_all(&self, lists: [&[Inst]; 2], levels: &[Likeness], pairs: &mut Vec<(Inst, Inst)>) {
        let [likeness, looser @ ..] = levels else { return };
        if lists.iter().any(|list| list.is_empty()) {
            return;
        }
        let mut keys =
            [0, 1].map(|side| Vec::from_iter(lists[side].iter().map(|&inst| self.key(side, inst, *likeness))));
        if let Likeness::Deep = likeness {
            keys.iter_mut().enumerate().for_each(|(side, keys)| spoil_repeats(keys, side as u64));
        }
        let mut next = (0, 0);
        for (old, new) in align(&keys[0], &keys[1]) {
            self.align_all([&lists[0][next.0..old], &lists[1][next.1..new]], looser, pairs);
            pairs.push((lists[0][old], lists[1][new]));
            next = (old + 1, new + 1);
        }
        self.align_all([&lists[0][next.0..], &lists[1][next.1..]], looser, pairs);
    }

    fn key(&self, side: usize, inst: Inst, likeness: Likeness) -> u64 {
        let module = &self.sides[side].module;
        match likeness {
            Likeness::Deep => self.sides[side].deep_hash(inst),
            Likeness::Shallow => hash_with(module, inst, |id| self.shared(side, id).unwrap_or(0).into()),
            Likeness::OpcodeAndType => hash((module.op(inst), self.shared(side, module.result_type(inst)))),
            Likeness::Type if module.result_type(inst) != 0 => hash(self.shared(side, module.result_type(inst))),
            Likeness::Opcode | Likeness::Type => module.op(inst).0.into(),
        }
    }
}

/// One change alters the deep hash of all that follows from it, so of repeated code the wrong copy may be left equal.
fn spoil_repeats(keys: &mut [u64], spoilt: u64) {
    let mut counts = FxHashMap::<u64, u32>::default();
    keys.iter().for_each(|&key| *counts.entry(key).or_default() += 1);
    keys.iter_mut().filter(|key| counts[*key] > 1).for_each(|key| *key = spoilt);
}

fn is_storage(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Variable | Op::FunctionParameter)
}
