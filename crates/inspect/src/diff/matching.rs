//! Which id of the new module is which of the old. Each step pairs what the surer ones before it left over.

use std::collections::VecDeque;

use kferry_ir::{Id, Inst, Module};
use kferry_spirv::IdMap;
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::Options;
use super::side::{Side, declarations, hash, hash_with};
use crate::limits::MATCHING_ROUNDS;

pub struct Matching<'s> {
    pub sides: &'s [Side<'s>; 2],
    /// For each id of each side, that of the other side, or 0.
    partners: [IdMap<Id>; 2],
}

impl<'s> Matching<'s> {
    pub fn find(sides: &'s [Side<'s>; 2], options: &Options) -> Self {
        let mut matching = Self { sides, partners: sides.each_ref().map(|side| IdMap::new(side.view.words().len())) };
        let globals = sides.each_ref().map(|side| declarations(&side.module).collect::<Vec<_>>());
        matching.pair_equal_or_named(&globals);
        let mut addresses = vec![&[Decoration::LinkageAttributes][..], &[Decoration::BuiltIn], &[Decoration::SpecId]];
        addresses
            .extend((!options.ignore_set_binding).then_some(&[Decoration::Binding, Decoration::DescriptorSet][..]));
        addresses.extend((!options.ignore_location).then_some(&[Decoration::Location, Decoration::Component][..]));
        for decorations in addresses {
            matching.pair_by(&globals, |_, side, inst| address(&sides[side].module, inst, decorations));
        }
        matching.pair_by_operands(&globals);
        for &old in &globals[0] {
            matching.pair_parts_of(sides[0].module.result(old));
        }
        matching.pair_functions();
        matching.pair_by_operands(&globals);
        matching.pair_by(&globals, |_, side, inst| Some(sides[side].hashes(inst).shape));
        matching
    }

    pub fn partner(&self, side: usize, id: Id) -> Option<Id> {
        Some(self.partners[side].get(id)).filter(|&partner| partner != 0)
    }

    /// The number that both sides go by: that of the old one.
    pub fn shared(&self, side: usize, id: Id) -> Option<Id> {
        self.partner(side, id).map(|partner| if side == 0 { id } else { partner })
    }

    /// Gives whether both were still free.
    pub fn pair(&mut self, old: Id, new: Id) -> bool {
        let are_free = old != 0 && new != 0 && self.partner(0, old).is_none() && self.partner(1, new).is_none();
        if are_free {
            (*self.partners[0].slot(old), *self.partners[1].slot(new)) = (new, old);
        }
        are_free
    }

    /// Pairs the free results that have equal keys, in their order. Gives whether there were any.
    pub fn pair_by(&mut self, lists: &[Vec<Inst>; 2], key: impl Fn(&Self, usize, Inst) -> Option<u64>) -> bool {
        let [old, new] = [0, 1].map(|side| {
            let results = lists[side].iter().map(|&inst| (inst, self.sides[side].module.result(inst)));
            let free = results.filter(|&(_, id)| self.partner(side, id).is_none());
            free.filter_map(|(inst, id)| Some((key(self, side, inst)?, id))).collect::<Vec<_>>()
        });
        let mut waiting = FxHashMap::<u64, VecDeque<Id>>::default();
        new.into_iter().for_each(|(key, id)| waiting.entry(key).or_default().push_back(id));
        let pairs = old.into_iter().filter_map(|(key, id)| Some((id, waiting.get_mut(&key)?.pop_front()?)));
        pairs.filter(|&(old, new)| self.pair(old, new)).count() > 0
    }

    pub fn pair_equal_or_named(&mut self, lists: &[Vec<Inst>; 2]) {
        let sides = self.sides;
        let hashes = |side: usize, inst| sides[side].hashes(inst);
        // If one of several that were used alike has changed, their use does not tell which, and their order must.
        let (with_usage, mut surplus) =
            (|side, inst| hash((hashes(side, inst).full, hashes(side, inst).usage)), FxHashMap::default());
        for (side, sign) in [(0, 1), (1, -1)] {
            lists[side].iter().for_each(|&inst| *surplus.entry(with_usage(side, inst)).or_insert(0i32) += sign);
        }
        self.pair_by(lists, |_, side, inst| Some(with_usage(side, inst)).filter(|key| surplus[key] == 0));
        self.pair_by(lists, |_, side, inst| Some(hashes(side, inst).full));
        self.pair_by(lists, |_, side, inst| {
            let name = Some(hashes(side, inst).name).filter(|&name| name != 0);
            name.map(|name| hash((name, sides[side].module.op(inst))))
        });
    }

    /// Those that are the same instruction, now that their operands are paired.
    fn pair_by_operands(&mut self, lists: &[Vec<Inst>; 2]) {
        let key = |matching: &Self, side: usize, inst| {
            let (module, mut is_known) = (&matching.sides[side].module, true);
            let key = hash_with(module, inst, |id| {
                is_known &= matching.shared(side, id).is_some();
                matching.shared(side, id).unwrap_or(0).into()
            });
            is_known.then_some(key)
        };
        (0..MATCHING_ROUNDS).take_while(|_| self.pair_by(lists, key)).for_each(drop);
    }

    /// Pairs two declarations that are used in one place, if they can be one thing that has changed.
    pub fn pair_in_same_role(&mut self, old: Id, new: Id) {
        if self.can_be_one(old, new) && self.pair(old, new) {
            self.pair_parts_of(old);
        }
    }

    fn can_be_one(&self, old: Id, new: Id) -> bool {
        let [(op, before), (new_op, after)] =
            [(0, old), (1, new)].map(|(side, id)| self.sides[side].module.made_by(id));
        op == new_op
            && match op {
                Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeFunction | Op::TypeImage => true,
                Op::TypeSampledImage | Op::Function | Op::String => true,
                Op::TypePointer | Op::Variable => before.first() == after.first(),
                _ => false,
            }
    }

    /// Goes from a paired id to its type and its operands, and on from those.
    pub fn pair_parts_of(&mut self, old: Id) {
        let (sides, mut pending) = (self.sides, vec![old]);
        while let Some(old) = pending.pop() {
            let parts = |side: usize, id: Id| {
                let module = &sides[side].module;
                let own = move |inst| [module.result_type(inst)].into_iter().chain(module.ids(inst));
                module.definition(id).into_iter().flat_map(own)
            };
            for (old, new) in parts(0, old).zip(parts(1, self.partner(0, old).unwrap_or(0))) {
                if self.can_be_one(old, new) && self.pair(old, new) {
                    pending.push(old);
                }
            }
        }
    }

    /// The new module with the old one's ids, and ids above those for what is new.
    pub fn renumbered(&self) -> Vec<u32> {
        let [old, new] = self.sides.each_ref().map(|side| side.view);
        let ids = old.instructions().flat_map(|instruction| instruction.operands()).filter_map(|operand| operand.id());
        let mut bound = ids.max().unwrap_or(0).saturating_add(1).max(old.header().bound);
        let (mut words, mut fresh) = (new.words().to_vec(), IdMap::<Id>::new(new.words().len()));
        for instruction in new.instructions() {
            for (position, id) in instruction.operands().filter_map(|operand| Some((operand.position(), operand.id()?)))
            {
                // An id that neither module defines is compared by its number.
                let is_undefined =
                    || new.definition(id).is_none() && old.definition(id).is_none() && id < old.header().bound;
                let known = self.partner(1, id).or_else(|| is_undefined().then_some(id));
                words[instruction.byte_offset() / 4 + position] = known.unwrap_or_else(|| {
                    if fresh.get(id) == 0 {
                        *fresh.slot(id) = bound;
                        bound = bound.saturating_add(1);
                    }
                    fresh.get(id)
                });
            }
        }
        words[3] = bound;
        words
    }
}

/// What an application finds it by. The first of the decorations must be there.
fn address(module: &Module, inst: Inst, decorations: &[Decoration]) -> Option<u64> {
    let id = module.result(inst);
    module.decoration(id, decorations[0])?;
    let values: Vec<_> = decorations.iter().map(|&decoration| module.decoration(id, decoration)).collect();
    let class = module.target(id).map(|target| target.0).filter(|_| decorations[0] != Decoration::Binding);
    Some(hash((module.op(inst), class, values)))
}
