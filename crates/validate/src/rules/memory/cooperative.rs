//! Loads and stores of cooperative matrices and vectors.

use StorageClass as S;

use super::logical_pointers::accessed;
use super::memory_operands::{Direction, MemoryOperands};
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::CooperativeMatrixLoadKHR], |i| matrix(i.result(), i.arg(3), 4)),
    (&[Op::CooperativeMatrixStoreKHR], |i| matrix(i.arg(2), i.arg(1), 3)),
    (&[Op::CooperativeMatrixLoadNV], |i| matrix_nv(i.result(), i.arg(3), 4)),
    (&[Op::CooperativeMatrixStoreNV], |i| matrix_nv(i.arg(2), i.arg(1), 3)),
    (&[Op::CooperativeMatrixLoadTensorNV], load_tensor),
    (&[Op::CooperativeMatrixStoreTensorNV], |i| tensor(i.arg(2), i.arg(1), 3)),
    (&[Op::CooperativeVectorLoadNV], |i| vector(i.result(), i.arg(3), 5)),
    (&[Op::CooperativeVectorStoreNV], |i| vector(i.arg(3), i.arg(1), 4)),
];

const OPERAND: &str = "coop-access-operand";

fn declared_by(arg: Arg, op: Op) -> Check {
    expect!(arg, arg.ty().op() == op, OPERAND, "an {}", op.name());
    Ok(())
}

fn shared_memory<'c>(arg: Arg<'c>, code: &'static str) -> Check<Ty<'c>> {
    let pointer = accessed(arg)?;
    let is_shared = matches!(S(pointer.word(2)), S::Workgroup | S::StorageBuffer | S::PhysicalStorageBuffer);
    expect!(arg, is_shared, code, "a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer");
    Ok(pointer)
}

/// The NV instructions take no untyped pointer.
fn typed_memory<'c>(arg: Arg<'c>, code: &'static str) -> Check<Ty<'c>> {
    expect!(arg, arg.ty().op() != Op::TypeUntypedPointerKHR, "coop-access-pointer", "a typed pointer");
    shared_memory(arg, code)
}

fn points_to_numbers(arg: Arg, pointee: Ty) -> Check {
    let is_allowed = arg.ty().op() == Op::TypeUntypedPointerKHR || pointee.is(NUMBER.or_vector());
    expect!(arg, is_allowed, "coop-access-pointer", "a pointer to integer or float scalars or vectors");
    Ok(())
}

fn memory_operands(mask: Arg, pointer: Ty) -> Check {
    let check = |mask| MemoryOperands(mask).check(&[pointer], Direction::of(mask.inst), None);
    mask.inst.optional(mask.position()).map_or(Ok(()), check)
}

/// `rest` is the position of the operands after the object and the pointer.
fn matrix(object: Arg, pointer: Arg, rest: usize) -> Check {
    let i = object.inst;
    declared_by(object, Op::TypeCooperativeMatrixKHR)?;
    let code = "coop-access-pointer StandaloneSpirv-Pointer-08973";
    let ty = if i.cx.is_vulkan() { shared_memory(pointer, code) } else { accessed(pointer) }?;
    points_to_numbers(pointer, ty.pointee())?;
    let layout = i.arg(rest).must_be_constant(OPERAND, INT)?;
    match i.optional(rest + 1) {
        Some(stride) => _ = stride.must_be(OPERAND, INT)?,
        None => {
            let is_linear = layout.is_some_and(|layout| layout <= CooperativeMatrixLayout::ColumnMajorKHR.0.into());
            ensure!(i, !is_linear, OPERAND, "this layout needs a Stride");
        }
    }
    memory_operands(i.arg(rest + 2), ty)
}

fn matrix_nv(object: Arg, pointer: Arg, rest: usize) -> Check {
    let i = object.inst;
    declared_by(object, Op::TypeCooperativeMatrixNV)?;
    let ty = typed_memory(pointer, "coop-access-pointer")?;
    points_to_numbers(pointer, ty.pointee())?;
    i.arg(rest).must_be(OPERAND, INT)?;
    i.arg(rest + 1).must_be_constant(OPERAND, BOOL)?;
    memory_operands(i.arg(rest + 2), ty)
}

fn vector(object: Arg, pointer: Arg, mask: usize) -> Check {
    let i = object.inst;
    declared_by(object, Op::TypeVectorIdEXT)?;
    memory_operands(i.arg(mask), vector_memory(pointer)?)
}

/// A pointer to an array of numbers, and the offset after it. Gives the pointer's type.
pub fn vector_memory(pointer: Arg<'_>) -> Check<Ty<'_>> {
    let ty = typed_memory(pointer, "coop-access-pointer")?;
    expect!(pointer, ty.pointee().is_array(), "coop-access-pointer", "a pointer to an array");
    points_to_numbers(pointer, ty.pointee().element())?;
    pointer.inst.arg(pointer.position() + 1).must_be(OPERAND, INT.bits(32 | 64))?;
    Ok(ty)
}

fn load_tensor(i: Inst) -> Check {
    tensor(i.result(), i.arg(3), 5)?;
    i.arg(4).must_have_type(OPERAND, i.ty())
}

fn tensor(object: Arg, pointer: Arg, rest: usize) -> Check {
    use TensorAddressingOperands as Operands;
    let (i, layout) = (object.inst, object.inst.arg(rest));
    declared_by(object, Op::TypeCooperativeMatrixKHR)?;
    let ty = typed_memory(pointer, "coop-access-pointer StandaloneSpirv-Pointer-08973")?;
    declared_by(layout, Op::TypeTensorLayoutNV)?;
    memory_operands(i.arg(rest + 1), ty)?;
    let mask = i.arg(MemoryOperands(i.arg(rest + 1)).end());
    let mut parameters = i.args_from(mask.position() + 1);
    let [view, decode, decode_vector] = [Operands::TensorView, Operands::DecodeFunc, Operands::DecodeVectorFunc]
        .map(|bit| (mask.word() & bit.0 != 0).then(|| parameters.next()).flatten());
    view.map_or(Ok(()), |view| declared_by(view, Op::TypeTensorViewNV))?;
    ensure!(mask, decode.is_some() || decode_vector.is_none(), "coop-decode", "DecodeVectorFunc needs DecodeFunc too");
    let Some(decode) = decode else { return Ok(()) };
    ensure!(mask, i.has_result_type(), "coop-decode", "only a load can decode");
    let (component, dimensions) = (object.ty().scalar(), layout.ty().def().arg(2).int());
    expect!(decode, decoder(decode, dimensions)? == component, "coop-decode", "a function that returns {component}");
    let Some(decode) = decode_vector else { return Ok(()) };
    let result = decoder(decode, dimensions)?;
    let fits = result.is_vector() && result.scalar() == component && matches!(result.count(), 0 | 2 | 4 | 8);
    expect!(decode, fits, "coop-decode", "a function that returns a vector of 2, 4 or 8 {component}");
    Ok(())
}

/// Gives what the function returns.
fn decoder<'c>(arg: Arg<'c>, dimensions: Option<u64>) -> Check<Ty<'c>> {
    let function = arg.def();
    expect!(arg, function.op() == Op::Function, "coop-decode", "a function");
    let parameter = |index: usize| function.arg(4).def().arg(3 + index).as_type();
    let is_coordinates = |ty: Ty| {
        let has_length = ty.count() == 0 || dimensions.is_none_or(|count| count == ty.count().into());
        ty.op() == Op::TypeArray && ty.element().is(INT32) && has_length
    };
    let is_buffer = parameter(0).storage_class() == Some(S::PhysicalStorageBuffer);
    let wanted =
        "a function of a PhysicalStorageBuffer pointer and two arrays with a 32-bit integer for each dimension";
    expect!(arg, is_buffer && is_coordinates(parameter(1)) && is_coordinates(parameter(2)), "coop-decode", "{wanted}");
    Ok(function.ty())
}
