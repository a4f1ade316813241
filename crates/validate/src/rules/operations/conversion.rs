//! Conversions of numbers and pointers.

use StorageClass as Class;

use super::cooperative_matrix::{converted_layout, same_layout};
use super::signature::{
    Want::*, advise, declared_by, pointer_into, same_count, same_count_by_id, same_width, signature,
};
use super::small_types::{encoding, is_microscaling, is_storage_only};
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::ConvertFToU], |i| across_kinds(i, UINT, FLOAT)),
    (&[Op::ConvertFToS], |i| across_kinds(i, INT, FLOAT)),
    (&[Op::ConvertSToF, Op::ConvertUToF], |i| across_kinds(i, FLOAT, INT)),
    (&[Op::UConvert], |i| resize(i, UINT, INT)),
    (&[Op::SConvert], |i| resize(i, INT, INT)),
    (&[Op::FConvert], float),
    (&[Op::QuantizeToF16], |i| signature(i, "convert-operand", &[Is(FLOAT32.or_vector()), Same])),
    (&[Op::SatConvertSToU, Op::SatConvertUToS], saturate),
    (&[Op::ConvertPtrToU], |i| address(i.arg(3), i.result(), UINT)),
    (&[Op::ConvertUToPtr], |i| address(i.result(), i.arg(3), INT)),
    (&[Op::PtrCastToGeneric], |i| generic(i.result(), i.arg(3))),
    (&[Op::GenericCastToPtr], |i| generic(i.arg(3), i.result())),
    (&[Op::GenericCastToPtrExplicit], generic_explicit),
    (&[Op::Bitcast], bitcast),
    (&[Op::BitcastExtractEXT], bitcast_extract),
    (&[Op::ConvertUToAccelerationStructureKHR], acceleration_structure),
];

fn numeric(i: Inst, to: Shape, from: Shape) -> Check {
    let ty = i.result().must_be("convert-result", to.or_vector().or_cooperative_matrix())?;
    if ty.is_cooperative_matrix() {
        i.arg(3).must_be("convert-operand", from.cooperative_matrix())?;
        return converted_layout(i);
    }
    let input = i.arg(3).must_be("convert-operand", from.or_vector())?;
    if ty.op() == Op::TypeVectorIdEXT || input.op() == Op::TypeVectorIdEXT {
        return same_count_by_id(i.arg(3), "convert-operand", ty);
    }
    same_count(i.arg(3), "convert-operand", ty)
}

fn outside_vulkan_if_microscaling(arg: Arg, code: &'static str) -> Check {
    expect!(arg, !(arg.inst.cx.is_vulkan() && is_microscaling(arg.ty())), code, "no microscaling type under Vulkan");
    Ok(())
}

/// The storage-only types take part in conversions of width alone.
fn computable(i: Inst) -> Check {
    for arg in [i.result(), i.arg(3)] {
        let wanted = "no 8- or 16-bit numbers, since this module may only change their width";
        expect!(arg, !is_storage_only(arg.ty()), "small-type-use", "{wanted}");
    }
    Ok(())
}

fn across_kinds(i: Inst, to: Shape, from: Shape) -> Check {
    numeric(i, to, from)?;
    for arg in [i.result(), i.arg(3)] {
        outside_vulkan_if_microscaling(arg, "convert-microscaling StandaloneSpirv-OpConvertFToU-12465")?;
    }
    computable(i)
}

fn resize(i: Inst, to: Shape, from: Shape) -> Check {
    numeric(i, to, from)?;
    let (result, input) = (i.ty(), i.arg(3).ty());
    let differs = result.width() != input.width() || encoding(result) != encoding(input);
    expect!(i.arg(3), differs, "convert-width", "a width other than the result's {} bits", result.width());
    Ok(())
}

fn float(i: Inst) -> Check {
    resize(i, FLOAT, FLOAT)?;
    outside_vulkan_if_microscaling(i.result(), "convert-microscaling StandaloneSpirv-OpFConvert-12466")
}

fn saturate(i: Inst) -> Check {
    let ty = i.result().must_be("convert-result", INT.or_vector())?;
    i.arg(3).must_be("convert-operand", INT.or_vector())?;
    same_count(i.arg(3), "convert-operand", ty)
}

fn address(pointer: Arg, integer: Arg, shape: Shape) -> Check {
    let (i, cx) = (pointer.inst, pointer.inst.cx);
    // SPV_INTEL_masked_gather_scatter has vectors of pointers.
    let takes_vectors = cx.has(Capability::MaskedGatherScatterINTEL);
    let ty = integer.must_be("convert-address", if takes_vectors { shape.or_vector() } else { shape })?;
    let target = if takes_vectors && pointer.ty().is_vector() { pointer.ty().element() } else { pointer.ty() };
    expect!(pointer, target.is_pointer(), "convert-address", "a pointer");
    if ty.is_vector() || pointer.ty().is_vector() {
        same_count(pointer, "convert-address", ty)?;
    }
    let is_logical = cx.addressing_model == AddressingModel::Logical;
    ensure!(i, !is_logical, "convert-addressing", "under logical addressing, pointers have no addresses");
    if cx.addressing_model == AddressingModel::PhysicalStorageBuffer64 {
        let is_physical = target.storage_class() == Some(Class::PhysicalStorageBuffer);
        expect!(pointer, is_physical, "convert-addressing", "a pointer into PhysicalStorageBuffer");
        let code = "convert-address StandaloneSpirv-PhysicalStorageBuffer64-04710";
        expect!(integer, !cx.is_vulkan() || ty.width() == 64, code, "64 bits");
    }
    Ok(())
}

fn generic(generic: Arg, specific: Arg) -> Check {
    let classes = [Class::Workgroup, Class::CrossWorkgroup, Class::Function, Class::CodeSectionINTEL];
    let pointee = pointer_into(generic, "convert-generic", &[Class::Generic])?;
    let is_same = pointer_into(specific, "convert-generic", &classes)? == pointee;
    expect!(specific, is_same, "convert-pointee", "a pointer to {pointee}");
    Ok(())
}

fn generic_explicit(i: Inst) -> Check {
    pointer_into(i.result(), "convert-generic", &[Class(i.word(4))])?;
    pointer_into(i.result(), "convert-generic", &[Class::Workgroup, Class::CrossWorkgroup, Class::Function])?;
    generic(i.arg(3), i.result())
}

fn bitcast(i: Inst) -> Check {
    let (result, input) = (i.ty(), i.arg(3).ty());
    let shape = NUMBER.or_vector().or_cooperative_matrix();
    for arg in [i.result(), i.arg(3)] {
        expect!(arg, arg.ty().is_pointer() || arg.ty().is(shape), "bitcast-type", "a pointer, or {shape}");
    }
    if i.cx.has(Capability::CooperativeVectorNV) && !i.cx.has(Capability::LongVectorEXT) {
        let is_alike = (result.op() == Op::TypeVectorIdEXT) == (input.op() == Op::TypeVectorIdEXT);
        ensure!(i, is_alike, "bitcast-type", "a cooperative vector is cast only to and from another");
    }
    match (result.is_pointer(), input.is_pointer()) {
        (true, true) => {}
        (true, false) => pointer_bits(i.arg(3))?,
        (false, true) => pointer_bits(i.result())?,
        _ if result.is_cooperative_matrix() || input.is_cooperative_matrix() => {
            expect!(i.arg(3), result.op() == input.op(), "bitcast-type", "the same kind of type as {result}");
            same_layout(i.arg(3), result)?;
            advise(i, same_width(i.arg(3), "bitcast-size", result))?;
        }
        _ => {
            let [wanted, found] = [result, input].map(|ty| u64::from(ty.count()) * u64::from(ty.width()));
            expect!(i.arg(3), wanted == found, "bitcast-size", "{wanted} bits in all");
        }
    }
    computable(i)
}

/// The other side of a bitcast to or from a pointer.
fn pointer_bits(arg: Arg) -> Check {
    let cx = arg.inst.cx;
    let takes_vectors = cx.is_at_least(5) || cx.has_extension("SPV_KHR_physical_storage_buffer");
    let is_allowed = arg.ty().is(INT) || takes_vectors && arg.ty().is(INT32.vector());
    let or_vector = if takes_vectors { ", or a vector of 32-bit integers" } else { "" };
    expect!(arg, is_allowed, "bitcast-pointer", "a pointer or an integer{or_vector}");
    Ok(())
}

fn bitcast_extract(i: Inst) -> Check {
    let numbers = NUMBER.or_vector();
    signature(i, "bitcast-extract", &[Is(numbers), Is(numbers), Is(INT)])?;
    let (result, base) = (i.ty(), i.arg(3));
    same_count(base, "bitcast-extract", result)?;
    expect!(base, base.ty().width() > result.width(), "bitcast-extract", "more than {} bits", result.width());
    if i.cx.is_vulkan() {
        let is_narrow = is_microscaling(result) && result.width() < 8;
        expect!(i.result(), is_narrow, "bitcast-extract StandaloneSpirv-Result-12468", "4- or 6-bit floats");
        base.must_be("bitcast-extract StandaloneSpirv-Base-12469", INT.or_vector())?;
    }
    Ok(())
}

fn acceleration_structure(i: Inst) -> Check {
    declared_by(i.result(), "convert-result", Op::TypeAccelerationStructureKHR)?;
    unsigned_64_bits(i.arg(3), "convert-operand")
}

/// In one number, or in two halves.
pub fn unsigned_64_bits(arg: Arg, code: &'static str) -> Check {
    let (whole, halves) = (UINT.bits(64), UINT32.times(2));
    expect!(arg, arg.ty().is(whole) || arg.ty().is(halves), code, "{whole} or {halves}");
    Ok(())
}
