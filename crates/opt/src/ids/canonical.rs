//! Numbers each id by a hash of what it stands for, so that related modules have the same words in common and
//! compress better together. The old numbers play no part.

use kferry_ir::{Id, Inst, Module, Operand, Section};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

/// Modules of up to half as many ids all use this range, so that one hash is one number in each.
const SMALLEST_RANGE: usize = 1 << 15;
/// An instruction in a function is known by so many opcodes on each side. Its operands would spread any change.
const NEIGHBOURS: usize = 2;

#[derive(Default)]
struct Hashes {
    /// In the order in which ids choose their numbers: the most stable first.
    order: Vec<Id>,
    by_id: FxHashMap<Id, u64>,
    /// How often each hash has come up.
    repeats: FxHashMap<u64, u64>,
}

pub fn canonicalize(module: &mut Module) {
    let hashes = Hashes::of(module);
    let range = (2 * hashes.order.len()).next_power_of_two().max(SMALLEST_RANGE);
    let (mut is_taken, mut numbers) = (vec![false; range], FxHashMap::default());
    is_taken[0] = true;
    for id in &hashes.order {
        let mut hash = hashes.by_id[id];
        while std::mem::replace(&mut is_taken[hash as usize % range], true) {
            hash = mix(hash, 1);
        }
        numbers.insert(*id, (hash as usize % range) as Id);
    }
    module.renumber(|id| numbers.get(&id).copied().unwrap_or_default());
}

impl Hashes {
    fn of(module: &Module) -> Self {
        let mut hashes = Self::default();
        for &inst in module.section(Section::Names) {
            if let (Op::Name, [id, name @ ..]) = (module.op(inst), module.operands(inst))
                && name != [0]
            {
                hashes.give(*id, name.iter().map(|&word| word.into()).fold(0, mix));
            }
        }
        for section in [Section::Imports, Section::Sources, Section::Annotations, Section::Globals] {
            module.section(section).iter().for_each(|&inst| hashes.give_by_content(module, inst));
        }
        for function in &module.functions {
            hashes.give_by_content(module, function.definition);
            let (own, code) = (hashes.get(module.result(function.definition)), Vec::from_iter(function.instructions()));
            for (place, &inst) in code.iter().enumerate() {
                let around = &code[place.saturating_sub(NEIGHBOURS)..code.len().min(place + NEIGHBOURS + 1)];
                let start = mix(own, hashes.get(module.result_type(inst)));
                hashes.give(module.result(inst), around.iter().map(|&near| module.op(near).0.into()).fold(start, mix));
            }
        }
        module.instructions().for_each(|inst| hashes.give_by_content(module, inst));
        hashes
    }

    fn get(&self, id: Id) -> u64 {
        self.by_id.get(&id).copied().unwrap_or_default()
    }

    fn give_by_content(&mut self, module: &Module, inst: Inst) {
        let operands = module.marked_operands(inst).map(|operand| match operand {
            Operand::Id(id) => self.get(id),
            Operand::Literal(word) => word.into(),
        });
        let start = mix(module.op(inst).0.into(), self.get(module.result_type(inst)));
        self.give(module.result(inst), operands.fold(start, mix));
    }

    /// The first hash that an id is given stays.
    fn give(&mut self, id: Id, hash: u64) {
        if id != 0 && !self.by_id.contains_key(&id) {
            let repeats = self.repeats.entry(hash).or_default();
            *repeats += 1;
            self.by_id.insert(id, mix(hash, *repeats));
            self.order.push(id);
        }
    }
}

/// Our own, since the numbers must not change with the platform or a library's release.
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(5) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}
