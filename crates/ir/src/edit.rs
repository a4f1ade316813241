//! Edits that span the module. The usual pass calls [`Module::remove`] and collects replacements as it
//! goes, and ends with one [`Module::replace_uses`] and one [`Module::sweep`].

use kferry_base::graph::Graph;
use kferry_spirv::spec::{DebugInfo, Op};
use rustc_hash::FxHashMap;

use crate::{Block, Function, Id, Inst, Module, Operand, Section, Set};

#[doc(hidden)]
impl Module {
    /// Calls `edit` with each function that has a body. Meanwhile [`Self::functions`] is empty.
    pub fn edit_functions(&mut self, mut edit: impl FnMut(&mut Self, &mut Function)) {
        let mut functions = std::mem::take(&mut self.functions);
        functions.iter_mut().filter(|function| !function.blocks.is_empty()).for_each(|function| edit(self, function));
        functions.append(&mut self.functions);
        self.functions = functions;
    }

    /// Makes an instruction with a new result. It stands nowhere.
    pub fn create_value(&mut self, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> (Inst, Id) {
        let id = self.new_id();
        (self.create(op, ty, id, operands), id)
    }

    /// Makes it another instruction with the same result.
    pub fn reform(&mut self, inst: Inst, op: Op, operands: impl IntoIterator<Item = Operand>) {
        self.set_op(inst, op);
        self.set_operands(inst, operands);
    }

    /// Removes those of a section that `is_unwanted` takes.
    pub fn remove_from(&mut self, section: Section, is_unwanted: impl Fn(&Self, Inst) -> bool) {
        for inst in self.section(section).to_vec() {
            if is_unwanted(self, inst) {
                self.remove(inst);
            }
        }
    }

    /// A block with a new label.
    pub fn create_block(&mut self, code: Vec<Inst>) -> Block {
        Block::new(self.create_value(Op::Label, 0, []).0, code)
    }

    /// Rewrites every use of an id. Names and decorations stay with the old id.
    pub fn replace_uses(&mut self, mut map: impl FnMut(Id) -> Id) {
        for inst in self.instructions().collect::<Vec<_>>() {
            let target = self.described_by(inst);
            if !matches!(self.op(inst), Op::GroupDecorate | Op::GroupMemberDecorate) {
                self.map_ids(inst, &mut map);
            }
            if let Some(target) = target {
                self.set_operand(inst, 0, target);
            }
        }
        self.interned = None;
    }

    /// The id that a name or a decoration is for.
    pub fn described_by(&self, inst: Inst) -> Option<Id> {
        let describes = matches!(
            self.op(inst),
            Op::Name
                | Op::MemberName
                | Op::Decorate
                | Op::DecorateId
                | Op::DecorateString
                | Op::MemberDecorate
                | Op::MemberDecorateString
                | Op::MemberDecorateIdEXT
        );
        self.operands(inst).first().copied().filter(|_| describes)
    }

    /// Moves declarations up to before their first use. It is for after a global was made to use a new one.
    pub fn order_globals(&mut self) {
        let globals = &self.sections[Section::Globals as usize];
        let mut places = FxHashMap::default();
        for (&inst, place) in globals.iter().zip(0..) {
            // A pointer that was announced can be used from there on.
            let id = if self.op(inst) == Op::TypeForwardPointer { self.operands(inst)[0] } else { self.result(inst) };
            places.entry(id).or_insert(place);
        }
        places.remove(&0);
        let (module, places) = (&*self, &places);
        let needed = |&inst: &Inst| {
            let looks_back = self.op(inst) != Op::ExtInstWithForwardRefsKHR;
            // In debug information, a composite may name its members before they name it as their parent.
            let is_composite = self.extended(inst) == Some((Set::DebugInfo, DebugInfo::DebugTypeComposite.0));
            let is_later = move |id| places.get(&id) > places.get(&module.result(inst));
            let is_own_member = move |id| is_composite && is_later(id) && module.made_by(id).0 == Op::ExtInst;
            let ids = self.ids(inst).filter(move |&id| looks_back && !is_own_member(id));
            [self.result_type(inst)].into_iter().chain(ids).filter_map(|id| places.get(&id).copied())
        };
        let order = globals.iter().map(needed).collect::<Graph>().postorder(0..globals.len() as u32);
        self.sections[Section::Globals as usize] = order.iter().map(|&place| globals[place as usize]).collect();
    }
}
