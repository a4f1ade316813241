//! OpenCL.std.

use {OpenClStd as Cl, StorageClass as Class};

use super::{FIRST, no_result};
use crate::prelude::*;
use crate::rules::operations::signature::{
    all_of_result_type, declared_by, pointer_into, same_count, same_scalar, same_width, size_type,
};

const RESULT: &str = "opencl-result";
const OPERAND: &str = "opencl-operand";
const POINTER: &str = "opencl-pointer";

const READABLE: &[Class] =
    &[Class::UniformConstant, Class::Generic, Class::CrossWorkgroup, Class::Workgroup, Class::Function];
const WRITABLE: &[Class] = READABLE.split_at(1).1;

#[rustfmt::skip]
pub fn check(i: Inst, which: Cl) -> Check {
    match which {
        Cl::fract | Cl::modf | Cl::sincos => second_result(i, false),
        Cl::frexp | Cl::lgamma_r | Cl::remquo => second_result(i, true),
        Cl::ilogb => counted(i.arg(FIRST), FLOAT, numbers(i.result(), RESULT, INT32)?),
        Cl::ldexp | Cl::pown | Cl::rootn => power(i),
        Cl::nan => like_result(i.arg(FIRST), numbers(i.result(), RESULT, FLOAT)?),
        Cl::cross => cross(i),
        Cl::distance | Cl::length | Cl::fast_distance | Cl::fast_length => length(i),
        Cl::normalize | Cl::fast_normalize => point(i.result()).and_then(|()| all_of_result_type(i, OPERAND, FIRST)),
        Cl::s_mad24 | Cl::u_mad24 | Cl::s_mul24 | Cl::u_mul24 => uniform(i, INT32),
        Cl::u_upsample | Cl::s_upsample => upsample(i),
        Cl::bitselect => uniform(i, NUMBER),
        Cl::select => select(i),
        Cl::vloadn => load(i, NUMBER.vector(), false),
        Cl::vload_half => load(i, FLOAT, true),
        Cl::vload_halfn | Cl::vloada_halfn => load(i, FLOAT.vector(), true),
        Cl::vstoren => store(i, NUMBER.vector(), false),
        Cl::vstore_half | Cl::vstore_half_r => store(i, FLOAT.bits(32 | 64), true),
        Cl::vstore_halfn | Cl::vstore_halfn_r | Cl::vstorea_halfn | Cl::vstorea_halfn_r =>
            store(i, FLOAT.bits(32 | 64).vector(), true),
        Cl::shuffle | Cl::shuffle2 => shuffle(i),
        Cl::printf => printf(i),
        Cl::prefetch => prefetch(i),
        // The math and common functions come first in the set, and the integer functions after them.
        _ if which.0 < Cl::s_abs.0 => uniform(i, FLOAT),
        _ => uniform(i, INT),
    }
}

/// Gives its type if that has the shape, and a length that OpenCL C has.
fn sized<'c>(arg: Arg<'c>, code: &'static str, shape: Shape) -> Check<Ty<'c>> {
    let ty = arg.must_be(code, shape)?;
    expect!(arg, matches!(ty.count(), 1..=4 | 8 | 16), code, "a scalar, or 2, 3, 4, 8 or 16 components");
    Ok(ty)
}

fn numbers<'c>(arg: Arg<'c>, code: &'static str, scalar: Shape) -> Check<Ty<'c>> {
    sized(arg, code, scalar.or_vector())
}

fn counted(arg: Arg, scalar: Shape, like: Ty) -> Check {
    arg.must_be(OPERAND, scalar.or_vector())?;
    same_count(arg, OPERAND, like)
}

/// Integers with the result's number of components, and their width.
fn like_result(arg: Arg, result: Ty) -> Check {
    counted(arg, INT, result)?;
    same_width(arg, OPERAND, result)
}

fn uniform(i: Inst, scalar: Shape) -> Check {
    numbers(i.result(), RESULT, scalar)?;
    all_of_result_type(i, OPERAND, FIRST)
}

/// Checks that all operands but the last have the Result Type, and gives the last.
fn all_but_last<'c>(i: Inst<'c>, scalar: Shape) -> Check<Arg<'c>> {
    let ty = numbers(i.result(), RESULT, scalar)?;
    i.args_from(FIRST).rev().skip(1).try_for_each(|arg| arg.must_have_type(OPERAND, ty))?;
    Ok(i.arg(i.word_count() - 1))
}

/// Untyped pointers point to anything.
fn points_to(arg: Arg, classes: &[Class], suits: impl FnOnce(Ty) -> bool, wanted: impl std::fmt::Display) -> Check {
    let pointee = pointer_into(arg, POINTER, classes)?;
    expect!(arg, !pointee.exists() || suits(pointee), POINTER, "a pointer to {wanted}");
    Ok(())
}

fn second_result(i: Inst, is_integer: bool) -> Check {
    let (pointer, ty) = (all_but_last(i, FLOAT)?, i.ty());
    if is_integer {
        let shape = INT32.times(ty.count());
        points_to(pointer, WRITABLE, |pointee| pointee.is(shape), shape)
    } else {
        points_to(pointer, WRITABLE, |pointee| pointee == ty, ty)
    }
}

fn power(i: Inst) -> Check {
    counted(all_but_last(i, FLOAT)?, INT32, i.ty())
}

fn select(i: Inst) -> Check {
    like_result(all_but_last(i, NUMBER)?, i.ty())
}

fn cross(i: Inst) -> Check {
    expect!(i.result(), matches!(i.ty().count(), 3 | 4), RESULT, "a vector of 3 or 4 floats");
    uniform(i, FLOAT)
}

/// What the geometric functions take.
fn point(arg: Arg) -> Check {
    expect!(arg, arg.ty().is(FLOAT.or_vector()) && arg.ty().count() <= 4, OPERAND, "1 to 4 floats");
    Ok(())
}

fn length(i: Inst) -> Check {
    let (ty, first) = (i.result().must_be(RESULT, FLOAT)?, i.arg(FIRST));
    point(first)?;
    same_scalar(first, OPERAND, ty)?;
    i.args_from(FIRST).try_for_each(|arg| arg.must_have_type(OPERAND, first.ty()))
}

fn upsample(i: Inst) -> Check {
    let ty = numbers(i.result(), RESULT, INT.bits(16 | 32 | 64))?;
    counted(i.arg(FIRST), INT.bits(ty.width() / 2), ty)?;
    i.arg(FIRST + 1).must_have_type(OPERAND, i.arg(FIRST).ty())
}

/// An offset, and then a pointer to halves or else to the components of `data`.
fn address(offset: Arg, classes: &[Class], data: Ty, is_half: bool) -> Check {
    size_type(offset, OPERAND)?;
    let pointer = offset.inst.arg(offset.position() + 1);
    if is_half {
        points_to(pointer, classes, |pointee| pointee.is(FLOAT.bits(16)), FLOAT.bits(16))
    } else {
        declared_by(pointer, POINTER, Op::TypePointer)?;
        points_to(pointer, classes, |pointee| pointee == data.scalar(), data.scalar())
    }
}

fn load(i: Inst, shape: Shape, is_half: bool) -> Check {
    let ty = sized(i.result(), RESULT, shape)?;
    address(i.arg(FIRST), READABLE, ty, is_half)?;
    if let Some(count) = i.optional(FIRST + 2) {
        expect!(count, count.word() == ty.count(), OPERAND, "{}, the result's number of components", ty.count());
    }
    Ok(())
}

fn store(i: Inst, shape: Shape, is_half: bool) -> Check {
    no_result(i)?;
    address(i.arg(FIRST + 1), WRITABLE, sized(i.arg(FIRST), OPERAND, shape)?, is_half)
}

fn shuffle(i: Inst) -> Check {
    let (source, mask) = (i.arg(FIRST), i.arg(i.word_count() - 1));
    for arg in [i.result(), source] {
        let count = arg.must_be(OPERAND, NUMBER.vector())?.count();
        expect!(arg, matches!(count, 2 | 4 | 8 | 16), OPERAND, "2, 4, 8 or 16 components");
    }
    same_scalar(source, OPERAND, i.ty())?;
    i.arg(mask.position() - 1).must_have_type(OPERAND, source.ty())?;
    like_result(mask, i.ty())
}

fn printf(i: Inst) -> Check {
    i.result().must_be(RESULT, INT32)?;
    let is_relaxed = i.cx.has_extension("SPV_EXT_relaxed_printf_string_address_space");
    let is_text = |ty: Ty| if ty.op() == Op::TypeArray { ty.element() } else { ty }.is(INT.bits(8));
    points_to(i.arg(FIRST), if is_relaxed { READABLE } else { &READABLE[..1] }, is_text, "8-bit integers")
}

fn prefetch(i: Inst) -> Check {
    no_result(i)?;
    declared_by(i.arg(FIRST), POINTER, Op::TypePointer)?;
    let shape = NUMBER.or_vector();
    points_to(
        i.arg(FIRST),
        &[Class::CrossWorkgroup],
        |ty| ty.is(shape) && matches!(ty.count(), 1..=4 | 8 | 16),
        shape,
    )?;
    size_type(i.arg(FIRST + 1), OPERAND)
}
