//! One of the two modules, with hashes of its ids that do not depend on their numbers.

use std::hash::{BuildHasher, Hash, Hasher};

use kferry_base::Diagnostic;
use kferry_ir::{Function, Id, Inst, Module, Operand, Section};
use kferry_spirv::IdMap;
use kferry_spirv::spec::Op;
use rustc_hash::{FxBuildHasher, FxHasher};

#[derive(Clone, Copy, Default)]
pub struct Hashes {
    /// Of its debug name, or else the name of its entry point; 0 if it has none.
    pub name: u64,
    /// Of its names and decorations.
    notes: u64,
    /// Of its definition, through all operands that are defined before it.
    pub shape: u64,
    /// The same, with the notes on each.
    pub full: u64,
    /// Of the ways in which it is used.
    pub usage: u64,
}

pub struct Side<'m> {
    pub view: &'m kferry_spirv::Module<'m>,
    pub module: Module,
    hashes: IdMap<Hashes>,
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'m> Side<'m> {
    pub fn new(view: &'m kferry_spirv::Module<'m>) -> Result<Self, Diagnostic> {
        let (module, mut hashes) = (Module::load(view)?, IdMap::<Hashes>::new(view.words().len()));
        note_names(&module, &mut hashes);
        let definitions = module.functions.iter().map(|function| function.definition);
        for inst in declarations(&module).chain(definitions) {
            define(&module, inst, 0, &mut hashes);
            note_uses(&module, inst, 0, &mut hashes);
        }
        for function in &module.functions {
            hash_body(&module, function, &mut hashes);
        }
        Ok(Self { view, module, hashes })
    }

    pub fn hashes(&self, inst: Inst) -> Hashes {
        self.hashes.get(self.module.result(inst))
    }

    /// Like [`Hashes::full`], for any instruction.
    pub fn deep_hash(&self, inst: Inst) -> u64 {
        match self.module.result(inst) {
            0 => hash_with(&self.module, inst, |id| self.hashes.get(id).full),
            id => self.hashes.get(id).full,
        }
    }
}

/// What has a result and is outside the functions.
pub fn declarations(module: &Module) -> impl Iterator<Item = Inst> {
    let sections = [Section::Imports, Section::Sources, Section::Annotations, Section::Globals, Section::Tail];
    let all = sections.into_iter().flat_map(|section| module.section(section)).copied();
    all.filter(|&inst| module.result(inst) != 0)
}

/// Hashes the opcode and the literals, and what `of_id` makes of the type and the other ids.
pub fn hash_with(module: &Module, inst: Inst, mut of_id: impl FnMut(Id) -> u64) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write_u16(module.op(inst).0);
    let ty = Some(module.result_type(inst)).filter(|&ty| ty != 0).map(Operand::Id);
    for operand in ty.into_iter().chain(module.marked_operands(inst)) {
        hasher.write_u64(match operand {
            Operand::Id(id) => of_id(id),
            Operand::Literal(word) => word.into(),
        });
    }
    hasher.finish()
}

fn note_names(module: &Module, hashes: &mut IdMap<Hashes>) {
    let sections = [Section::EntryPoints, Section::Names, Section::Annotations];
    for &inst in sections.into_iter().flat_map(|section| module.section(section)) {
        let is_entry = module.op(inst) == Op::EntryPoint;
        let Some(id) = module.ids(inst).next().filter(|_| is_entry || module.described_by(inst).is_some()) else {
            continue;
        };
        let hashes = hashes.slot(id);
        if is_entry || module.op(inst) == Op::Name {
            let name = module.string_at(inst, if is_entry { 2 } else { 1 });
            hashes.name = if name.is_empty() { hashes.name } else { hash(&name) };
            hashes.notes = hashes.notes.wrapping_add(hash(name));
        } else {
            hashes.notes = hashes.notes.wrapping_add(hash_with(module, inst, |_| 0));
        }
    }
}

/// `extra` tells apart what the instruction itself does not.
fn define(module: &Module, inst: Inst, extra: u64, hashes: &mut IdMap<Hashes>) {
    let shape = hash((hash_with(module, inst, |id| hashes.get(id).shape), extra));
    let full = hash_with(module, inst, |id| hashes.get(id).full);
    if module.result(inst) != 0 {
        let own = hashes.slot(module.result(inst));
        (own.shape, own.full) = (shape, hash((full, own.notes, extra)));
    }
}

fn note_uses(module: &Module, inst: Inst, function: u64, hashes: &mut IdMap<Hashes>) {
    let user = hash_with(module, inst, |id| hashes.get(id).shape);
    for (place, id) in module.ids(inst).enumerate() {
        let usage = &mut hashes.slot(id).usage;
        *usage = usage.wrapping_add(hash((user, place, function)));
    }
}

fn hash_body(module: &Module, function: &Function, hashes: &mut IdMap<Hashes>) {
    for (&parameter, place) in function.head.iter().zip(0..) {
        define(module, parameter, place, hashes);
    }
    for block in &function.blocks {
        let opcodes = block.code.iter().fold(0, |before, &inst| hash((before, module.op(inst))));
        define(module, block.label, opcodes, hashes);
    }
    let name = hashes.get(module.result(function.definition)).name;
    function.code().for_each(|inst| define(module, inst, 0, hashes));
    function.code().for_each(|inst| note_uses(module, inst, name, hashes));
}
