//! Keeps the wanted instructions and what they cannot do without. Any other value that they use becomes a constant.

use kferry_ir::{Id, Inst, Module, Section, Type};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{Capability, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::Wanted;

struct Slice<'m> {
    module: &'m mut Module,
    wanted: &'m Wanted,
    /// For each instruction that stands in a function, that function's place.
    owners: FxHashMap<Inst, usize>,
    /// The original instructions that no longer stand anywhere.
    unplaced: FxHashSet<Inst>,
    kept: FxHashSet<Inst>,
    pending: Vec<Inst>,
}

/// `originals` are the instructions that the module had before any change.
pub fn keep_wanted(module: &mut Module, originals: &[Inst], wanted: &Wanted) {
    let functions = module.functions.iter().enumerate();
    let owners =
        functions.flat_map(|(place, function)| function.instructions().map(move |inst| (inst, place))).collect();
    let placed: FxHashSet<Inst> = module.instructions().collect();
    let unplaced = originals.iter().copied().filter(|inst| !placed.contains(inst)).collect();
    let mut slice = Slice { module, wanted, owners, unplaced, kept: FxHashSet::default(), pending: Vec::new() };
    let roots: Vec<Inst> =
        slice.module.instructions().filter(|&inst| wanted.has(inst) && is_root(slice.module, inst)).collect();
    slice.keep_all(roots);
    slice.keep_an_entry_point();
    slice.keep_statements();

    let Slice { kept, unplaced, .. } = slice;
    let unwanted: Vec<Inst> = module.instructions().filter(|inst| !kept.contains(inst)).chain(unplaced).collect();
    unwanted.into_iter().for_each(|inst| module.remove(inst));
    module.sweep();
}

/// The others come with what they belong to.
fn is_root(module: &Module, inst: Inst) -> bool {
    let op = module.op(inst);
    let is_annotation = op.entry().is_some_and(|entry| entry.class() == Some(Class::Annotation));
    let belongs = matches!(op, Op::Label | Op::Return | Op::Unreachable | Op::ExecutionMode | Op::ExecutionModeId);
    !is_annotation && !belongs && op != Op::TypeForwardPointer
}

/// Whether there can be a constant of this type.
pub fn can_stand_in(module: &Module, ty: Id) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let needed = match (module.ty(ty), module.definition(ty)) {
            (Type::Void, _) | (_, None) => return false,
            (Type::Pointer { .. } | Type::Other(Op::TypeUntypedPointerKHR), _) => Capability::Addresses,
            (Type::Int { width: 8 }, _) => Capability::Int8,
            (Type::Int { width: 16 }, _) => Capability::Int16,
            (Type::Float { width: 16 }, _) => Capability::Float16,
            (_, Some(inst)) => {
                let is_composite = module.part_type(ty, 0).is_some();
                pending.extend(
                    module.ids(inst).filter(|&part| is_composite && module.type_of(part) == 0 && seen.insert(part)),
                );
                continue;
            }
        };
        if !module.has_capability(needed) {
            return false;
        }
    }
    true
}

impl Slice<'_> {
    fn keep_all(&mut self, roots: Vec<Inst>) {
        roots.into_iter().for_each(|inst| self.keep(inst));
        while let Some(inst) = self.pending.pop() {
            self.visit(inst);
        }
    }

    fn keep(&mut self, inst: Inst) {
        if !self.unplaced.contains(&inst) && self.kept.insert(inst) {
            self.pending.push(inst);
        }
    }

    fn keep_definition(&mut self, id: Id) {
        self.module.definition(id).into_iter().for_each(|inst| self.keep(inst));
    }

    fn visit(&mut self, inst: Inst) {
        let op = self.module.op(inst);
        let owner = self.owners.get(&inst).map(|&place| &self.module.functions[place]);
        let frame: Vec<Inst> = match owner {
            Some(function) if op == Op::Function => {
                let is_frame = |op: Op| {
                    op.ends_block()
                        || matches!(op, Op::Label | Op::FunctionParameter | Op::SelectionMerge | Op::LoopMerge)
                };
                function.instructions().filter(|&part| is_frame(self.module.op(part))).collect()
            }
            Some(function) => vec![function.definition],
            None => Vec::new(),
        };
        let is_code = owner.is_some();
        frame.into_iter().for_each(|part| self.keep(part));
        let decorations =
            self.module.decorations(self.module.result(inst)).flat_map(|found| self.module.ids(found.1).skip(1));
        let operands = self.module.ids(inst).take(if op == Op::EntryPoint { 1 } else { usize::MAX });
        let mut stand_ins = FxHashMap::default();
        for id in operands.chain(decorations).chain([self.module.result_type(inst)]).collect::<Vec<_>>() {
            let stand_in = if is_code { self.stand_in(id) } else { None };
            stand_ins.extend(stand_in.map(|constant| (id, constant)));
            self.keep_definition(stand_in.unwrap_or(id));
        }
        if !stand_ins.is_empty() {
            self.module.map_ids(inst, |id| stand_ins.get(&id).copied().unwrap_or(id));
        }
    }

    /// The constant for a computed value that is not wanted. Zero makes a test that runs the module repeatable.
    fn stand_in(&mut self, id: Id) -> Option<Id> {
        let (definition, ty) = (self.module.definition(id)?, self.module.type_of(id));
        let is_unwanted = self.owners.contains_key(&definition) && self.wanted.was_dropped(definition);
        let is_value = ty != 0 && self.module.op(definition) != Op::Function;
        if !is_value || !(self.unplaced.contains(&definition) || is_unwanted && can_stand_in(self.module, ty)) {
            return None;
        }
        Some(match self.module.ty(self.module.lanes(ty).0) {
            Type::Bool | Type::Int { .. } | Type::Float { .. } | Type::Pointer { .. } => self.module.null(ty),
            _ => self.module.undefined(ty),
        })
    }

    /// A module without an entry point is of no use to a driver. One whose function is there anyway costs least.
    fn keep_an_entry_point(&mut self) {
        let all = self.module.section(Section::EntryPoints);
        let has_function = |&&entry: &&Inst| {
            self.module
                .ids(entry)
                .next()
                .and_then(|id| self.module.definition(id))
                .is_some_and(|own| self.kept.contains(&own))
        };
        if !all.iter().any(|entry| self.kept.contains(entry)) {
            self.keep_all(Vec::from_iter(all.iter().find(has_function).or(all.first()).copied()));
        }
    }

    /// The modes of the entry points that are left, and all annotations: the sweep drops those of what is gone.
    fn keep_statements(&mut self) {
        let module = &*self.module;
        let entries = module.section(Section::EntryPoints).iter().filter(|entry| self.kept.contains(entry));
        let functions: FxHashSet<Id> = entries.flat_map(|&entry| module.ids(entry).next()).collect();
        let is_left = |&mode: &Inst| module.ids(mode).next().is_some_and(|function| functions.contains(&function));
        let modes = module.section(Section::ExecutionModes).iter().copied().filter(is_left).collect();
        let announcements =
            module.section(Section::Globals).iter().filter(|&&inst| module.op(inst) == Op::TypeForwardPointer);
        let described: Vec<Inst> = module.section(Section::Annotations).iter().chain(announcements).copied().collect();
        self.keep_all(modes);
        self.kept.extend(described);
    }
}
