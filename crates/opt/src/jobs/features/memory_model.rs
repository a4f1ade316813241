//! From the GLSL450 memory model to Vulkan's. There, `Coherent` and `Volatile` are stated on each access, and what
//! GLSL calls the device is a queue family.

use kferry_spirv::Version;
use kferry_spirv::grammar::{Class, OperandKind};
use kferry_spirv::spec::{ImageOperands, MemoryAccess, MemoryModel, MemorySemantics, Scope};

use crate::jobs::prelude::*;

/// The bits of what holds for a pointer or an image.
const COHERENT: u8 = 1;
const VOLATILE: u8 = 2;

pub fn run(module: &mut Module, warnings: &mut Warnings) {
    let is_glsl = |&inst: &Inst| module.operands(inst).get(1) == Some(&MemoryModel::GLSL450.0);
    let Some(model) = module.section(Section::MemoryModel).iter().copied().find(is_glsl) else { return };
    module.set_operand(model, 1, MemoryModel::Vulkan.0);
    module.add_capability(Capability::VulkanMemoryModel);
    raise_version(module, Version::new(1, 3), "the Vulkan memory model", warnings);
    if module.version < Version::new(1, 5) {
        module.add_extension("SPV_KHR_vulkan_memory_model");
    }
    let qualifiers = Qualifiers::new(module);
    spell_out_accesses(module, &qualifiers);
    all_code(module).into_iter().for_each(|inst| upgrade(module, &qualifiers, inst));
    let mut controls = entry_points(module);
    controls.retain(|entry| entry.model == ExecutionModel::TessellationControl);
    CallTrees::new(module).code(module, controls).into_iter().for_each(|inst| order_outputs(module, inst));
    remove_decorations(module, &[Decoration::Coherent, Decoration::Volatile]);
}

struct Qualifiers {
    of_values: FxHashMap<Id, u8>,
    /// What holds for some member, at any depth.
    in_types: ByType<u8>,
}

impl Qualifiers {
    fn new(module: &Module) -> Self {
        let in_types = ByType::new(module, |table, ty| {
            table.of_parts(module, ty).fold(stated(module, ty, |_| true), |all, part| all | part)
        });
        let mut pending = Vec::new();
        for inst in module.instructions().filter(|&inst| module.result_type(inst) != 0) {
            let mut bits = stated(module, module.result(inst), |_| true);
            if is_chain(module.op(inst)) || is_pointer_chain(module.op(inst)) {
                for step in steps(module, inst) {
                    bits |= stated(module, step.whole, |member| member == constant_index(module, step.index));
                }
            }
            pending.extend((bits != 0).then_some((module.result(inst), bits)));
        }
        Self { of_values: spread(module, pending), in_types }
    }

    fn of(&self, module: &Module, id: Id) -> u8 {
        let (class, pointee) = module.target(id).unwrap_or((StorageClass::Image, 0));
        let bits = self.of_values.get(&id).copied().unwrap_or(0) | self.in_types.of(pointee);
        match class {
            StorageClass::Workgroup => bits | COHERENT,
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::Image => bits,
            // The qualifiers of an image's variable are those of its texels.
            _ if module.holds_only_handles(pointee) => 0,
            _ => bits & VOLATILE,
        }
    }
}

fn stated(module: &Module, id: Id, is_wanted: impl Fn(Option<u32>) -> bool) -> u8 {
    let bit = |inst| match module.stated_by(inst).0 {
        Decoration::Coherent => COHERENT,
        Decoration::Volatile => VOLATILE,
        _ => 0,
    };
    module.decorations(id).filter(|found| is_wanted(found.0)).fold(0, |all, found| all | bit(found.1))
}

/// Follows pointers and images through chains, choices, calls and local variables.
fn spread(module: &Module, mut pending: Vec<(Id, u8)>) -> FxHashMap<Id, u8> {
    let uses = Uses::new(module);
    let (mut parameters, mut returning) = (FxHashMap::default(), FxHashMap::default());
    for function in &module.functions {
        let id = module.result(function.definition);
        let own = function.head.iter().filter(|&&inst| module.op(inst) == Op::FunctionParameter);
        parameters.insert(id, own.map(|&inst| module.result(inst)).collect::<Vec<_>>());
        returning.extend(function.blocks.iter().map(|block| (block.terminator(), id)));
    }
    let is_image = |id| module.holds_only_handles(module.type_of(id));
    let is_reference = |id| module.target(id).is_some() || is_image(id);
    let mut found = FxHashMap::<Id, u8>::default();
    while let Some((id, bits)) = pending.pop() {
        let known = found.entry(id).or_default();
        if *known & bits == bits {
            continue;
        }
        *known |= bits;
        let is_local = matches!(module.target(id), Some((StorageClass::Function | StorageClass::Private, _)));
        for &user in uses.of(id) {
            let result = module.result(user);
            let next = match (module.op(user), module.operands(user)) {
                // A function stands for what it returns.
                (Op::FunctionCall, [callee, arguments @ ..]) if *callee != id => {
                    let pairs = arguments.iter().zip(parameters.get(callee).into_iter().flatten());
                    pending.extend(pairs.filter(|pair| *pair.0 == id).map(|pair| (*pair.1, bits)));
                    None
                }
                (Op::ReturnValue, _) => returning.get(&user).copied(),
                (Op::Store, &[pointer, value, ..]) => (value == id && is_reference(id)).then_some(pointer),
                (Op::Load, _) => (is_image(result) || is_local && is_reference(result)).then_some(result),
                _ => is_reference(result).then_some(result),
            };
            pending.extend(next.map(|next| (next, bits)));
        }
    }
    found
}

/// Makes a plain load or store of each qualified access that has no room for its own scope.
fn spell_out_accesses(module: &mut Module, qualifiers: &Qualifiers) {
    let mut insertions = Insertions::default();
    for inst in all_code(module) {
        let is_qualified = |pointer| qualifiers.of(module, pointer) != 0;
        let pointee = |pointer| module.target(pointer).map_or(0, |target| target.1);
        match (module.op(inst), module.extended(inst), module.operands(inst)) {
            (Op::CopyMemory, _, &[to, from, ..]) if is_qualified(to) || is_qualified(from) => {
                let ty = if pointee(from) == 0 { pointee(to) } else { pointee(from) };
                let operands: Vec<Operand> = module.marked_operands(inst).collect();
                // A single mask is for both pointers.
                let end = Mask::of_memory(inst, 2).end_below(module, u64::MAX).min(operands.len());
                let (of_store, rest) = operands[2..].split_at(end - 2);
                let of_load = if rest.is_empty() { of_store } else { rest };
                let load = [&[Operand::Id(from)], of_load].concat();
                let value = insertions.before(module, inst).value_of(Op::Load, ty, load);
                module.reform(inst, Op::Store, [&[to, value].map(Operand::Id), of_store].concat());
            }
            (_, Some((Set::Glsl, number)), &[_, _, value, pointer]) => {
                let with_pair = match GlslStd450(number) {
                    GlslStd450::Modf if is_qualified(pointer) => GlslStd450::ModfStruct,
                    GlslStd450::Frexp if is_qualified(pointer) => GlslStd450::FrexpStruct,
                    _ => continue,
                };
                let members = [module.result_type(inst), pointee(pointer)].map(Operand::Id);
                let pair_type = module.declare(Op::TypeStruct, 0, &members);
                let mut code = insertions.before(module, inst);
                let pair = code.glsl(with_pair, pair_type, &[value]);
                let second = code.extract(pair, 1);
                code.store(pointer, second);
                let first = code.extract(pair, 0);
                code.finish(inst, first);
            }
            _ => {}
        }
    }
    insertions.apply(module);
}

fn upgrade(module: &mut Module, qualifiers: &Qualifiers, inst: Inst) {
    const POINTER: OperandKind = OperandKind::MemoryAccess;
    const TEXEL: OperandKind = OperandKind::ImageOperands;
    let (kind, index, is_write) = match module.op(inst) {
        Op::Load => (POINTER, 1, false),
        Op::Store => (POINTER, 2, true),
        Op::CooperativeVectorLoadNV => (POINTER, 2, false),
        Op::CooperativeVectorStoreNV => (POINTER, 3, true),
        Op::CooperativeMatrixLoadNV => (POINTER, 3, false),
        Op::CooperativeMatrixStoreNV => (POINTER, 4, true),
        Op::ImageRead | Op::ImageSparseRead => (TEXEL, 2, false),
        Op::ImageWrite => (TEXEL, 3, true),
        Op::MemoryBarrier => return upgrade_ordering(module, inst, 0, 0),
        Op::ControlBarrier => return upgrade_ordering(module, inst, 1, 0),
        op if op.entry().is_some_and(|entry| entry.class() == Some(Class::Atomic)) => {
            let is_volatile = qualifiers.of(module, module.operands(inst)[0]) & VOLATILE != 0;
            return upgrade_ordering(module, inst, 1, if is_volatile { MemorySemantics::Volatile.0 } else { 0 });
        }
        _ => return,
    };
    let [available, visible, shared, volatile] = if kind == POINTER {
        use MemoryAccess as A;
        [A::MakePointerAvailable, A::MakePointerVisible, A::NonPrivatePointer, A::Volatile].map(|bit| bit.0)
    } else {
        use ImageOperands as I;
        [I::MakeTexelAvailable, I::MakeTexelVisible, I::NonPrivateTexel, I::VolatileTexel].map(|bit| bit.0)
    };
    let (mask, accessed) = (Mask { inst, kind, index }, module.operands(inst)[0]);
    let bits = qualifiers.of(module, accessed);
    if bits & COHERENT != 0 {
        let is_workgroup = matches!(module.target(accessed), Some((StorageClass::Workgroup, _)));
        let scope = module.u32(if is_workgroup { Scope::Workgroup.0 } else { Scope::QueueFamily.0 });
        mask.set(module, if is_write { available } else { visible }, Some(scope));
        mask.set(module, shared, None);
    }
    if bits & VOLATILE != 0 {
        mask.set(module, volatile, None);
    }
}

/// The semantics follow the memory scope.
fn upgrade_ordering(module: &mut Module, inst: Inst, scope: usize, added: u32) {
    use MemorySemantics as S;
    if !edit_constant(module, inst, scope, |old| if old == Scope::Device.0 { Scope::QueueFamily.0 } else { old }) {
        module.add_capability(Capability::VulkanMemoryModelDeviceScope);
    }
    let op = module.op(inst);
    let count = if matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) { 2 } else { 1 };
    for which in 1..=count {
        // Vulkan has no total order, and takes the strongest that the operation can have for it.
        let strongest = match op {
            _ if op == Op::AtomicLoad || which == 2 => S::Acquire.0,
            Op::AtomicStore => S::Release.0,
            _ => S::AcquireRelease.0,
        };
        let total = S::SequentiallyConsistent.0;
        edit_constant(module, inst, scope + which, |old| {
            added | if old & total == 0 { old } else { old ^ total | strongest }
        });
    }
}

/// In GLSL, a barrier in a tessellation control shader also orders the accesses to its outputs.
fn order_outputs(module: &mut Module, inst: Inst) {
    use MemorySemantics as S;
    if module.op(inst) == Op::ControlBarrier {
        let is_narrow = |scope| scope == Scope::Invocation.0 || scope == Scope::Subgroup.0;
        edit_constant(module, inst, 1, |old| if is_narrow(old) { Scope::Workgroup.0 } else { old });
        edit_constant(module, inst, 2, |old| {
            old & !(S::Acquire.0 | S::Release.0) | S::AcquireRelease.0 | S::OutputMemory.0
        });
    }
}

/// Gives whether the operand is a constant.
fn edit_constant(module: &mut Module, inst: Inst, operand: usize, edit: impl Fn(u32) -> u32) -> bool {
    let id = module.operands(inst)[operand];
    let Some(old) = constant_index(module, id) else { return false };
    if edit(old) != old {
        let new = module.constant(module.type_of(id), edit(old).into());
        module.set_operand(inst, operand, new);
    }
    true
}
