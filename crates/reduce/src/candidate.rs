//! Makes a candidate: a module with a set of changes.

use kferry_ir::{Function, Id, Inst, Module, Section, Uses};
use kferry_spirv::spec::Op;

use crate::{collapse, edits, flow, signatures, slice};

/// Its handles are those of the base, which every load of the same words gives again.
#[derive(Clone, Copy)]
pub enum Change {
    /// The instruction is not wanted for its own sake. It stays while another cannot do without it.
    Drop(Inst),
    /// The branch always goes to this label.
    Take(Inst, Id),
    /// The loop of this `OpLoopMerge` runs once.
    Unloop(Inst),
    /// The instruction's users get this operand of it in its place.
    Forward(Inst, Id),
    /// The pointer's users get a variable of their own.
    Localize(Inst),
    /// Code gets zero for this constant.
    Zero(Inst),
    /// A capability, an extension, a mode or a decoration goes.
    Strip(Inst),
    /// The optimizer runs these flags.
    Optimize(&'static [&'static str]),
    CompactIds,
}

impl Change {
    pub fn subject(self) -> Option<Inst> {
        match self {
            Self::Drop(inst) | Self::Take(inst, _) | Self::Unloop(inst) | Self::Forward(inst, _) => Some(inst),
            Self::Localize(inst) | Self::Zero(inst) | Self::Strip(inst) => Some(inst),
            Self::Optimize(_) | Self::CompactIds => None,
        }
    }
}

/// The module that a pass starts from.
pub struct Base<'a> {
    view: &'a kferry_spirv::Module<'a>,
    pub module: Module,
    pub uses: Uses,
    pub target_function: Option<Id>,
}

/// For each instruction, whether it is wanted. One that is made on the way is neither wanted nor dropped: it stays
/// if it is used.
pub struct Wanted(Vec<Option<bool>>);

impl Wanted {
    pub fn has(&self, inst: Inst) -> bool {
        self.0.get(inst.index()) == Some(&Some(true))
    }

    pub fn was_dropped(&self, inst: Inst) -> bool {
        self.0.get(inst.index()) == Some(&Some(false))
    }

    pub fn drop(&mut self, inst: Inst) {
        self.0[inst.index()] = Some(false);
    }

    /// A new instruction takes an old one's place.
    pub fn pass_on(&mut self, old: Inst, new: Inst) {
        self.0.resize(self.0.len().max(new.index() + 1), None);
        self.0[new.index()] = self.0[old.index()];
    }
}

impl<'a> Base<'a> {
    pub fn new(view: &'a kferry_spirv::Module<'a>, target_function: Option<Id>) -> Option<Self> {
        let module = Module::load(view).ok()?;
        Some(Self { view, uses: Uses::new(&module), module, target_function })
    }

    /// Those that may change.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        let is_open =
            |function: &&Function| self.target_function.is_none_or(|id| id == self.module.result(function.definition));
        self.module.functions.iter().filter(is_open)
    }

    /// With `tidies`, the declarations go that lose their last use. Gives nothing if the module cannot be written.
    pub fn with(&self, changes: impl Iterator<Item = Change>, tidies: bool) -> Option<Vec<u32>> {
        let mut module = Module::load(self.view).ok()?;
        let mut wanted = Wanted(vec![Some(true); self.view.instructions().len()]);
        let changes: Vec<Change> = changes.collect();
        for &change in &changes {
            if let Change::Drop(inst) = change {
                wanted.drop(inst);
            }
        }
        if tidies && self.target_function.is_none() {
            let is_use = |&user: &Inst| self.module.op(user) != Op::EntryPoint;
            let is_used = |&&inst: &&Inst| self.uses.of(self.module.result(inst)).iter().any(is_use);
            let declarations = [Section::Imports, Section::Globals].map(|section| self.module.section(section));
            declarations.into_iter().flatten().filter(is_used).for_each(|&inst| wanted.drop(inst));
        }
        let originals: Vec<Inst> = module.instructions().collect();
        edits::apply(&mut module, &changes, &mut wanted);
        module.edit_functions(|module, function| {
            if flow::redirect(module, function, &changes) | collapse::unwanted_regions(module, function, &wanted) {
                flow::repair(module, function);
            }
            flow::join_blocks(module, function, &wanted);
        });
        signatures::narrow(&mut module, &mut wanted);
        slice::keep_wanted(&mut module, &originals, &wanted);
        edits::finish(&mut module, &changes)?;
        module.to_words().ok()
    }
}
