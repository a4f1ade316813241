//! Finds what several inputs declare or state alike.

use std::hash::BuildHasher;

use kferry_base::graph::Graph;
use kferry_ir::{Id, Inst, Module, Operand, Section};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::program::Program;

/// Stands for an id whose class is not known yet.
const OPEN: Id = 0;

/// Gives each type, constant, string, instruction set and built-in variable the first equal one as its stand-in.
/// Two are equal if their operands and their decorations are.
pub fn declarations(program: &mut Program) {
    let module = &program.module;
    let candidates = candidates(module);
    // Equal ids get the same class, which is one of them.
    let mut classes: Vec<Id> = (0..module.bound()).map(|id| program.stand_in(id)).collect();
    candidates.iter().for_each(|&inst| classes[module.result(inst) as usize] = OPEN);
    let keys = Keys { module, block_names: block_names(module) };

    let mut interned = FxHashMap::with_capacity_and_hasher(candidates.len(), FxBuildHasher);
    let mut settle = |inst: Inst, classes: &mut [Id]| {
        let (id, mut is_open) = (module.result(inst), false);
        let key = keys.of(inst, |used| {
            is_open |= classes[used as usize] == OPEN;
            classes[used as usize]
        });
        if !is_open {
            classes[id as usize] = *interned.entry(key).or_insert(id);
        }
        !is_open
    };
    let waiting: Vec<Inst> = candidates.iter().copied().filter(|&inst| !settle(inst, &mut classes)).collect();
    let recursive: Vec<Inst> = by_need(module, &waiting).filter(|&inst| !settle(inst, &mut classes)).collect();
    refine(&keys, &recursive, &mut classes);

    let mut firsts = FxHashMap::default();
    for id in candidates.iter().map(|&inst| module.result(inst)) {
        program.canonical[id as usize] = *firsts.entry(classes[id as usize]).or_insert(id);
    }
}

fn candidates(module: &Module) -> Vec<Inst> {
    let can_merge = |inst: Inst| {
        let (op, id) = (module.op(inst), module.result(inst));
        let is_value_or_type = op
            .entry()
            .is_some_and(|entry| entry.class() == Some(Class::ConstantCreation) || entry.name().starts_with("OpType"));
        match op {
            Op::Variable => module.has_decoration(id, Decoration::BuiltIn),
            Op::ExtInstImport | Op::String | Op::Undef => true,
            _ => id != 0 && is_value_or_type,
        }
    };
    let sections = [Section::Imports, Section::Sources, Section::Globals];
    let whole = sections.into_iter().flat_map(|section| uncontinued(module, module.section(section)));
    whole.filter(|&inst| can_merge(inst)).collect()
}

/// The instructions that neither continue another nor are continued.
fn uncontinued(module: &Module, list: &[Inst]) -> impl Iterator<Item = Inst> {
    let continues = |inst| {
        matches!(
            module.op(inst),
            Op::SourceContinued
                | Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
        )
    };
    list.chunk_by(move |_, &next| continues(next)).filter(|parts| parts.len() == 1).map(|parts| parts[0])
}

/// Each after those of the list that it uses, except around a cycle.
fn by_need(module: &Module, list: &[Inst]) -> impl Iterator<Item = Inst> {
    let places: FxHashMap<Id, u32> = list.iter().map(|&inst| module.result(inst)).zip(0..).collect();
    let needed = |&inst: &Inst| {
        let used = module.ids(inst).chain([module.result_type(inst)]);
        used.filter_map(|id| places.get(&id).copied())
    };
    let order = list.iter().map(needed).collect::<Graph>().postorder(0..list.len() as u32);
    order.into_iter().map(|place| list[place as usize])
}

/// Recursive types are taken to be all equal, and then told apart by their operands until no class splits.
fn refine(keys: &Keys, recursive: &[Inst], classes: &mut [Id]) {
    let mut count = 0;
    loop {
        let mut interned = FxHashMap::default();
        let classify = |&inst: &Inst| {
            let id = keys.module.result(inst);
            *interned.entry(keys.of(inst, |used| classes[used as usize])).or_insert(id)
        };
        let finer: Vec<Id> = recursive.iter().map(classify).collect();
        recursive.iter().zip(finer).for_each(|(&inst, class)| classes[keys.module.result(inst) as usize] = class);
        if std::mem::replace(&mut count, interned.len()) == interned.len() {
            return;
        }
    }
}

struct Keys<'m> {
    module: &'m Module,
    block_names: FxHashMap<Id, u64>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    words: Vec<u32>,
    /// Sorted, since their order means nothing.
    decorations: Vec<(Option<u32>, Vec<u32>)>,
    names: Option<u64>,
}

impl Keys<'_> {
    fn of(&self, inst: Inst, mut class_of: impl FnMut(Id) -> Id) -> Key {
        let (module, id) = (self.module, self.module.result(inst));
        let mut word = |operand| match operand {
            Operand::Id(id) => class_of(id),
            Operand::Literal(word) => word,
        };
        let ty = Some(module.result_type(inst)).filter(|&ty| ty != 0).map(Operand::Id);
        let operands = ty.into_iter().chain(module.marked_operands(inst)).map(&mut word);
        let words = [module.op(inst).0.into()].into_iter().chain(operands).collect();
        let stated = module.decorations(id).map(|(member, decoration)| {
            let operands = module.marked_operands(decoration);
            let before = operands.len().saturating_sub(module.stated_by(decoration).1.len() + 1);
            (member, operands.skip(before).map(&mut word).collect())
        });
        let mut decorations: Vec<_> = stated.collect();
        decorations.sort_unstable();
        decorations.dedup();
        Key { words, decorations, names: self.block_names.get(&id).copied() }
    }
}

/// A hash of the names of each interface block and its members. Applications find blocks by them.
fn block_names(module: &Module) -> FxHashMap<Id, u64> {
    let mut hashes = FxHashMap::<Id, u64>::default();
    for &inst in module.section(Section::Names) {
        let Some(id) = module.described_by(inst).filter(|&id| module.made_by(id).0 == Op::TypeStruct) else { continue };
        if module.has_decoration(id, Decoration::Block) || module.has_decoration(id, Decoration::BufferBlock) {
            *hashes.entry(id).or_default() ^= FxBuildHasher.hash_one(&module.operands(inst)[1..]);
        }
    }
    hashes
}

/// Keeps one of each capability, extension, memory model and note on the source.
pub fn statements(module: &mut Module) {
    use Section::{Capabilities, Extensions, MemoryModel, Processes, Sources};
    for section in [Capabilities, Extensions, MemoryModel, Sources, Processes] {
        let mut seen = FxHashSet::default();
        let is_repeat =
            |&inst: &Inst| module.result(inst) == 0 && !seen.insert((module.op(inst), module.operands(inst)));
        let repeats: FxHashSet<Inst> = uncontinued(module, module.section(section)).filter(is_repeat).collect();
        module.section_mut(section).retain(|inst| !repeats.contains(inst));
    }
}
