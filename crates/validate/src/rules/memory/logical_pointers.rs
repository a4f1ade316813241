//! What may make and take a logical pointer: one with no address (section 2.16.1).

use kferry_spirv::grammar::Class;

use super::chains::Chain;
use crate::prelude::*;

pub const VARIABLE: &str =
    "StorageBuffer pointers with VariablePointersStorageBuffer, and Workgroup ones with VariablePointers";

#[inline]
pub fn is_logical(ty: Ty) -> bool {
    ty.is_pointer() && has_logical_pointers(ty.cx) && ty.word(2) != StorageClass::PhysicalStorageBuffer.0
}

#[inline]
pub fn has_logical_pointers(cx: &Context) -> bool {
    matches!(cx.addressing_model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
}

/// Whether pointers in this class may be variable pointers.
pub fn may_vary(cx: &Context, class: StorageClass) -> bool {
    match class {
        StorageClass::StorageBuffer => cx.has(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => cx.has(Capability::VariablePointers),
        _ => false,
    }
}

/// Where it points is known from the instruction alone.
#[inline]
fn makes_fixed(op: Op) -> bool {
    matches!(
        op,
        Op::Variable
            | Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::FunctionParameter
            | Op::ImageTexelPointer
            | Op::CopyObject
            | Op::UntypedVariableKHR
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedImageTexelPointerEXT
            | Op::BufferPointerEXT
            | Op::RawAccessChainNV
            | Op::AllocateNodePayloadsAMDX
    )
}

pub fn makes_variable(op: Op) -> bool {
    matches!(
        op,
        Op::Select
            | Op::Phi
            | Op::FunctionCall
            | Op::PtrAccessChain
            | Op::UntypedPtrAccessChainKHR
            | Op::Load
            | Op::ConstantNull
    )
}

#[inline]
fn is_checked(ty: Ty) -> bool {
    is_logical(ty) && !ty.cx.relaxes_logical_pointers()
}

#[inline]
pub fn result(i: Inst) -> Check {
    if makes_fixed(i.op()) || i.op() == Op::Undef || !is_checked(i.ty()) {
        return Ok(());
    }
    let (code, name) = ("logical-pointer-result", i.name());
    ensure!(i, makes_variable(i.op()) || i.op() == Op::Function, code, "{name} cannot give a logical pointer");
    ensure!(i, may_vary(i.cx, StorageClass(i.ty().word(2))), code, "of logical pointers, {name} gives only {VARIABLE}");
    Ok(())
}

#[inline]
pub fn operand(arg: Arg) -> Check {
    let (i, code) = (arg.inst, "logical-pointer-operand");
    if matches!(i.op(), Op::Load | Op::Store | Op::AccessChain) || !is_checked(arg.ty()) {
        return Ok(());
    }
    match i.op() {
        Op::CopyObject => {}
        Op::ReturnValue
        | Op::Select
        | Op::Phi
        | Op::Variable
        | Op::UntypedVariableKHR
        | Op::PtrAccessChain
        | Op::UntypedPtrAccessChainKHR
        | Op::PtrEqual
        | Op::PtrNotEqual
        | Op::PtrDiff => {
            Chain::of(i).map_or(Ok(()), Chain::may_step)?;
            let is_variable = may_vary(i.cx, StorageClass(arg.ty().word(2)));
            ensure!(arg, is_variable, code, "of logical pointers, {} takes only {VARIABLE}", i.name());
        }
        _ => {
            ensure!(arg, takes_pointers(i), code, "{} cannot take a logical pointer", i.name());
        }
    }
    Ok(())
}

/// Whether the instruction reaches memory through an operand, or only names it.
fn takes_pointers(i: Inst) -> bool {
    use Class as C;
    const FAMILIES: [&str; 9] = [
        "RayQuery",
        "HitObject",
        "OpTrace",
        "OpExecuteCallable",
        "OpCooperative",
        "NodePayload",
        "OpPredicated",
        "TexelPointer",
        "OpBufferPointer",
    ];
    match i.class() {
        _ if matches!(i.op(), Op::InBoundsPtrAccessChain | Op::UntypedInBoundsPtrAccessChainKHR) => false,
        Some(C::Atomic | C::Function | C::Extension | C::Graph | C::Tensor) => true,
        Some(C::Memory) if !i.op().name().ends_with("INTEL") => i.op() != Op::GenericPtrMemSemantics,
        Some(C::Group) if i.op().name().starts_with("OpGroup") => true,
        Some(C::Debug | C::Annotation | C::ModeSetting) => true,
        _ => i.op() == Op::EmitMeshTasksEXT || FAMILIES.iter().any(|family| i.op().name().contains(family)),
    }
}

/// The pointer that memory is read or written through. Gives its type.
#[inline]
pub fn accessed<'c>(arg: Arg<'c>) -> Check<Ty<'c>> {
    let (cx, ty) = (arg.inst.cx, arg.ty());
    expect!(arg, ty.is_pointer(), "access-pointer", "a pointer");
    if cx.addressing_model == AddressingModel::Logical {
        let op = arg.def().op();
        let is_allowed = makes_fixed(op) || makes_variable(op) && cx.has(Capability::VariablePointersStorageBuffer);
        ensure!(arg, is_allowed, "access-pointer", "under logical addressing, it cannot come from {}", op.name());
    }
    Ok(ty)
}
