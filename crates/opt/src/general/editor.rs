//! What all general passes share: edits of one function that wait until
//! [`Editor::settle`], so that no pass keeps lists of uses or shifts a block's code.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use kferry_ir::{Function, Id, Inst, Module, Operand};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use kferry_spirv::{IdMap, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use super::flow::Shape;

/// It dereferences to the module.
pub struct Editor<'m> {
    module: &'m mut Module,
    pub facts: Facts,
    aliases: IdMap<Id>,
    has_aliases: bool,
    insertions: FxHashMap<Inst, SmallVec<[Inst; 2]>>,
    variables: Vec<Inst>,
    /// One more than the place of the block that defines each id.
    homes: IdMap<u32>,
    pub volatile_roots: FxHashMap<Id, bool>,
    pub last_shape: Cell<Option<Rc<Shape>>>,
    /// For each pointer into a variable, the number of that variable. Each look at a function goes on counting.
    pub owners: IdMap<u32>,
    pub owner_count: u32,
}

impl Deref for Editor<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Editor<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl<'m> Editor<'m> {
    pub fn new(module: &'m mut Module) -> Self {
        // Inlining and unrolling may pass the usual bound before the ids are compacted.
        let table = || IdMap::new(4 * limits::ID_BOUND as usize);
        Self {
            facts: Facts::of(module),
            module,
            aliases: table(),
            has_aliases: false,
            insertions: FxHashMap::default(),
            variables: Vec::new(),
            homes: table(),
            volatile_roots: FxHashMap::default(),
            last_shape: Cell::new(None),
            owners: table(),
            owner_count: 1,
        }
    }

    /// Meanwhile the module's list holds only the functions that `edit` adds.
    pub fn with_functions(&mut self, edit: impl FnOnce(&mut Self, &mut [Function])) {
        let mut functions = std::mem::take(&mut self.module.functions);
        edit(self, &mut functions);
        functions.append(&mut self.module.functions);
        self.module.functions = functions;
    }

    /// All uses of `old` are to become uses of `new`.
    pub fn alias(&mut self, old: Id, new: Id) {
        let new = self.resolve(new);
        // Only code that cannot run is defined by itself.
        if new != old {
            self.carry_non_uniform(old, new);
            *self.aliases.slot(old) = new;
            self.has_aliases = true;
        }
    }

    /// Removes an instruction, and aliases its result.
    pub fn replace(&mut self, inst: Inst, value: Id) {
        self.alias(self.result(inst), value);
        self.module.remove(inst);
    }

    /// Takes an instruction from its place. Gives it back under a new handle, which stands nowhere.
    pub fn take(&mut self, inst: Inst) -> Inst {
        let moved = self.module.duplicate(inst, self.module.result(inst));
        self.module.remove(inst);
        moved
    }

    /// The mark is never wrong, and a descriptor access is wrong without it.
    pub fn carry_non_uniform(&mut self, from: Id, to: Id) {
        let is_marked = |id| self.has_decoration(id, Decoration::NonUniform);
        if self.facts.has_non_uniform && is_marked(from) && !is_marked(to) {
            let is_declared = matches!(
                self.made_by(to).0,
                Op::Variable | Op::Undef | Op::SpecConstant | Op::SpecConstantOp | Op::SpecConstantComposite
            );
            if !is_declared && !self.is_constant(to) {
                self.module.decorate(to, Decoration::NonUniform, &[]);
            }
        }
    }

    #[inline]
    pub fn resolve(&mut self, id: Id) -> Id {
        resolve(&mut self.aliases, id)
    }

    /// Brings one instruction's operands up to date.
    #[inline(always)]
    pub fn resolve_operands(&mut self, inst: Inst) {
        if self.has_aliases {
            let aliases = &mut self.aliases;
            self.module.map_operands(inst, |id| resolve(aliases, id));
        }
    }

    /// Instructions with one anchor keep the order of the calls. The anchor may be removed.
    pub fn insert_before(&mut self, anchor: Inst, inst: Inst) {
        self.insertions.entry(anchor).or_default().push(inst);
    }

    /// Inserts an instruction, and gives its result.
    pub fn emit(&mut self, anchor: Inst, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        let (inst, id) = self.module.create_value(op, ty, operands);
        self.insert_before(anchor, inst);
        id
    }

    pub fn emit_load(&mut self, anchor: Inst, ty: Id, pointer: Id) -> Id {
        self.emit(anchor, Op::Load, ty, [Operand::Id(pointer)])
    }

    pub fn emit_store(&mut self, anchor: Inst, pointer: Id, value: Id) {
        let store = self.instruction(Op::Store, &[pointer, value]);
        self.insert_before(anchor, store);
    }

    /// An instruction with no result. It stands nowhere.
    pub fn instruction(&mut self, op: Op, operands: &[Id]) -> Inst {
        self.module.create(op, 0, 0, Operand::ids(operands))
    }

    /// Makes it another instruction with the same result.
    pub fn rewrite(&mut self, inst: Inst, op: Op, operands: &[Id]) {
        self.module.reform(inst, op, Operand::ids(operands));
    }

    /// A new variable of the function.
    pub fn variable(&mut self, pointee: Id, initializer: Option<Id>) -> Id {
        let ty = self.module.pointer(StorageClass::Function, pointee);
        let operands = [Operand::Literal(StorageClass::Function.0)].into_iter().chain(initializer.map(Operand::Id));
        let (inst, id) = self.module.create_value(Op::Variable, ty, operands);
        self.add_variable(inst);
        id
    }

    pub fn add_variable(&mut self, variable: Inst) {
        self.variables.push(variable);
    }

    /// Applies the waiting edits, and drops what was removed. Gives whether any were waiting.
    pub fn settle(&mut self, function: &mut Function) -> bool {
        let had_edits = self.has_aliases || !self.insertions.is_empty() || !self.variables.is_empty();
        if let Some(entry) = function.blocks.first_mut().filter(|_| !self.variables.is_empty()) {
            entry.code.splice(0..0, self.variables.drain(..));
        }
        let mut spare = Vec::new();
        function.blocks.retain_mut(|block| {
            if !self.insertions.is_empty() && block.code.iter().any(|inst| self.insertions.contains_key(inst)) {
                std::mem::swap(&mut spare, &mut block.code);
                spare.drain(..).for_each(|inst| self.place(inst, &mut block.code));
            }
            if self.op(block.label) == Op::Nop {
                block.instructions().for_each(|inst| self.module.remove(inst));
                return false;
            }
            if self.has_aliases {
                let aliases = &mut self.aliases;
                self.module.tidy(&mut block.code, |id| (aliases.get(id) != 0).then(|| resolve(aliases, id)));
            } else {
                self.module.tidy(&mut block.code, |_| None);
            }
            true
        });
        debug_assert!(self.insertions.is_empty(), "an anchor stands in no block");
        self.has_aliases = false;
        if self.facts.has_debug_info {
            self.drop_stale_debug_values(function);
        }
        had_edits
    }

    fn place(&mut self, inst: Inst, code: &mut Vec<Inst>) {
        for before in self.insertions.remove(&inst).unwrap_or_default() {
            self.place(before, code);
        }
        code.push(inst);
    }

    /// Makes [`Self::home`] answer for this function as it is now.
    pub fn note_homes(&mut self, function: &Function) {
        for (block, place) in function.blocks.iter().zip(0..) {
            block.code.iter().for_each(|&inst| self.move_home(inst, place));
        }
    }

    #[inline]
    pub fn move_home(&mut self, inst: Inst, place: u32) {
        let id = self.module.result(inst);
        if id != 0 {
            *self.homes.slot(id) = place + 1;
        }
    }

    /// The place of the block that defines a value. Parameters and declarations have none.
    #[inline]
    pub fn home(&self, id: Id) -> Option<u32> {
        self.homes.get(id).checked_sub(1)
    }

    /// Copies of instructions, with their decorations. `ids` maps what they use, and gets their new results.
    /// One whose result is mapped already is left out. Give `ids` room for all.
    pub fn copy_code(&mut self, code: impl Iterator<Item = Inst>, ids: &mut FxHashMap<Id, Id>) -> Vec<Inst> {
        let mut copies = Vec::with_capacity(ids.capacity());
        for inst in code {
            let (old, mut new) = (self.result(inst), 0);
            if old != 0 {
                let std::collections::hash_map::Entry::Vacant(slot) = ids.entry(old) else { continue };
                new = *slot.insert(self.module.new_id());
                self.module.copy_decorations(old, new, |_| true);
            }
            copies.push(self.module.duplicate(inst, new));
        }
        copies.iter().for_each(|&copy| self.module.map_operands(copy, |id| ids.get(&id).copied().unwrap_or(id)));
        copies
    }
}

#[inline(always)]
fn resolve(aliases: &mut IdMap<Id>, id: Id) -> Id {
    match aliases.get(id) {
        0 => id,
        next if aliases.get(next) == 0 => next,
        _ => shorten(aliases, id),
    }
}

/// Makes each link of a chain of aliases lead to its end, and gives that.
#[inline(never)]
fn shorten(aliases: &mut IdMap<Id>, id: Id) -> Id {
    let mut last = id;
    while aliases.get(last) != 0 {
        last = aliases.get(last);
    }
    let mut step = id;
    while step != last {
        step = std::mem::replace(aliases.slot(step), last);
    }
    last
}
