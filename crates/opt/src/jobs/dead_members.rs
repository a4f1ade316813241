//! Removes the members of structures that no access chain and no extract selects.
//!
//! A structure stays whole if something outside the shader depends on its shape, or if an instruction that
//! this file does not list has to do with it. The members that are left keep their offsets.

use kferry_spirv::spec::MemoryAccess;

use super::prelude::*;

pub fn run(module: &mut Module) {
    if !module.has_capability(Capability::Shader) {
        return;
    }
    let mut liveness = Liveness { module, whole: FxHashSet::default(), selected: FxHashSet::default() };
    module.instructions().for_each(|inst| liveness.visit(inst));
    let places = liveness.new_places();
    if places.0.is_empty() {
        return;
    }
    // The structures change last, since indexes are followed through them.
    let instructions: Vec<Inst> = module.instructions().collect();
    instructions.iter().for_each(|&inst| places.update(module, inst));
    for &inst in &instructions {
        places.drop_operands(module, inst, module.result(inst));
    }
    // Makes the index of decorations anew, for the members' new numbers.
    module.section_mut(Section::Annotations);
    module.order_globals();
}

struct Liveness<'m> {
    module: &'m Module,
    whole: FxHashSet<Id>,
    selected: FxHashSet<(Id, u32)>,
}

impl Liveness<'_> {
    fn visit(&mut self, inst: Inst) {
        let module = self.module;
        let (op, operands, ty) = (module.op(inst), module.operands(inst), module.result_type(inst));
        let pointee = |pointer| module.target(pointer).map_or(0, |target| target.1);
        let is_plain = |mask: usize| operands.get(mask).is_none_or(|bits| bits & MemoryAccess::Volatile.0 == 0);
        let is_understood = match op {
            _ if is_chain(op) || is_pointer_chain(op) => {
                let selected = |step: &Step| Some((step.whole, constant_index(module, step.index)?));
                self.selected.extend(steps(module, inst).iter().filter_map(selected));
                true
            }
            Op::CompositeExtract => {
                self.selected.extend(path(module, module.type_of(operands[0]), &operands[1..]));
                true
            }
            Op::ArrayLength => {
                self.selected.insert((pointee(operands[0]), operands[1]));
                true
            }
            Op::TypePointer => operands[0] != StorageClass::PhysicalStorageBuffer.0,
            Op::Variable => Variable::of(module, module.result(inst)).is_some_and(|found| may_shrink(module, found)),
            Op::Function => !module.has_decoration(module.result(inst), Decoration::LinkageAttributes),
            Op::FunctionCall => {
                let signature = module.made_by(operands[0]).1.get(1).map_or(&[][..], |&ty| module.made_by(ty).1);
                operands[1..].iter().map(|&argument| module.type_of(argument)).eq(signature.iter().skip(1).copied())
            }
            Op::Load => pointee(operands[0]) == ty && is_plain(1),
            Op::Store => pointee(operands[0]) == module.type_of(operands[1]) && is_plain(2),
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeFunction | Op::EntryPoint => true,
            Op::CompositeInsert | Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => true,
            Op::ConstantNull | Op::Undef | Op::CopyObject | Op::Phi | Op::Select => true,
            Op::FunctionParameter | Op::ReturnValue => true,
            _ => module.described_by(inst).is_some(),
        };
        if !is_understood {
            // An operand may be a value or a type.
            module
                .ids(inst)
                .for_each(|id| self.keep_whole(Some(module.type_of(id)).filter(|&ty| ty != 0).unwrap_or(id)));
            self.keep_whole(ty);
        }
    }

    fn keep_whole(&mut self, ty: Id) {
        let module = self.module;
        let is_type = |&inst: &Inst| module.result_type(inst) == 0 && module.op(inst) != Op::Label;
        let Some(inst) = module.definition(ty).filter(is_type).filter(|_| self.whole.insert(ty)) else { return };
        let mut pending = vec![inst];
        while let Some(inst) = pending.pop() {
            let new = module.ids(inst).filter(|&id| self.whole.insert(id));
            pending.extend(new.filter_map(|id| module.definition(id)).filter(is_type));
        }
    }

    fn new_places(&self) -> Places {
        let mut places = FxHashMap::default();
        for ty in self.module.section(Section::Globals).iter().map(|&inst| self.module.result(inst)) {
            let (Op::TypeStruct, members) = self.module.made_by(ty) else { continue };
            let mut next = 0..;
            let place = |member| self.selected.contains(&(ty, member)).then(|| next.next()).flatten();
            let mut new: Vec<Option<u32>> = (0..members.len() as u32).map(place).collect();
            // Not every driver takes an empty structure.
            if next.start == 0 && !new.is_empty() {
                new[0] = Some(0);
            }
            if !self.whole.contains(&ty) && new.contains(&None) {
                places.insert(ty, new);
            }
        }
        Places(places)
    }
}

fn may_shrink(module: &Module, variable: Variable) -> bool {
    let is = |decoration| module.has_decoration(module.without_arrays(variable.ty), decoration);
    let is_read_only_here = match variable.class {
        StorageClass::Function | StorageClass::Private | StorageClass::PushConstant => true,
        StorageClass::Uniform => !is(Decoration::BufferBlock),
        // Such blocks overlay each other.
        StorageClass::Workgroup => !is(Decoration::Block),
        _ => false,
    };
    is_read_only_here && !module.has_decoration(variable.id, Decoration::LinkageAttributes)
}

/// Each index, with the type that it indexes.
fn path(module: &Module, mut ty: Id, indexes: &[u32]) -> Vec<(Id, u32)> {
    let step = |&index: &u32| {
        let part = module.part_type(ty, index)?;
        Some((std::mem::replace(&mut ty, part), index))
    };
    indexes.iter().map_while(step).collect()
}

/// For each structure that shrinks, the new number of each member that stays.
struct Places(FxHashMap<Id, Vec<Option<u32>>>);

impl Places {
    fn of(&self, ty: Id, member: u32) -> Option<u32> {
        self.0.get(&ty).and_then(|places| places.get(member as usize).copied()).unwrap_or(Some(member))
    }

    fn update(&self, module: &mut Module, inst: Inst) {
        match (module.op(inst), module.operands(inst)) {
            (op, _) if is_chain(op) || is_pointer_chain(op) => {
                for step in steps(module, inst).into_iter().filter(|step| self.0.contains_key(&step.whole)) {
                    if let Some(new) = constant_index(module, step.index).and_then(|old| self.of(step.whole, old)) {
                        let index = module.constant(module.type_of(step.index), new.into());
                        module.set_operand(inst, step.operand, index);
                    }
                }
            }
            (Op::CompositeExtract, &[composite, ..]) => self.renumber(module, inst, composite, 1),
            (Op::CompositeInsert, &[_, composite, ..]) => self.renumber(module, inst, composite, 2),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                self.drop_operands(module, inst, module.result_type(inst));
            }
            (Op::ArrayLength, &[pointer, member]) => {
                let ty = module.target(pointer).map_or(0, |target| target.1);
                module.set_operand(inst, 1, self.of(ty, member).unwrap_or(member));
            }
            (
                Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT,
                &[ty, old, ..],
            ) => match self.of(ty, old) {
                Some(new) => module.set_operand(inst, 1, new),
                None => module.remove(inst),
            },
            _ => {}
        }
    }

    fn renumber(&self, module: &mut Module, inst: Inst, composite: Id, first: usize) {
        for ((ty, old), operand) in
            path(module, module.type_of(composite), &module.operands(inst)[first..]).into_iter().zip(first..)
        {
            match self.of(ty, old) {
                Some(new) => module.set_operand(inst, operand, new),
                // Only an insert can name a dead member.
                None => return module.reform(inst, Op::CopyObject, [Operand::Id(composite)]),
            }
        }
    }

    fn drop_operands(&self, module: &mut Module, inst: Inst, ty: Id) {
        if let Some(places) = self.0.get(&ty) {
            let kept = module.marked_operands(inst).zip(places).filter(|(_, place)| place.is_some());
            let kept: Vec<Operand> = kept.map(|(operand, _)| operand).collect();
            module.set_operands(inst, kept);
        }
    }
}
