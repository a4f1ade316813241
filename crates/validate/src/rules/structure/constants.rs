//! Constants and specialization constants.

use crate::prelude::*;
use crate::rules::operations::is_storage_only;

pub const RULES: Rules = &[
    (&[Op::ConstantTrue, Op::ConstantFalse, Op::SpecConstantTrue, Op::SpecConstantFalse], boolean),
    (&[Op::SpecConstantTargetINTEL, Op::SpecConstantArchitectureINTEL, Op::SpecConstantCapabilitiesINTEL], boolean),
    (&[Op::Constant, Op::SpecConstant], |i| literal(i.arg(3), i.ty()).and_then(|()| computable(i))),
    (&[Op::ConstantComposite, Op::SpecConstantComposite], composite),
    (&[Op::ConstantCompositeReplicateEXT, Op::SpecConstantCompositeReplicateEXT], replicated),
    (&[Op::ConstantSampler], sampler),
    (&[Op::ConstantNull], null),
    (&[Op::SpecConstantOp], operation),
    (&[Op::ConstantDataKHR, Op::SpecConstantDataKHR], data),
    (&[Op::ConstantSizeOfEXT], size_of_descriptor),
    (&[Op::ConstantFunctionPointerINTEL], function_pointer),
];

fn boolean(i: Inst) -> Check {
    i.result().must_be("constant-type", BOOL).map(drop)
}

/// Section 2.2.1: a number narrower than its words is extended with its sign, or else with zeros.
pub fn literal(arg: Arg, ty: Ty) -> Check {
    let used = ty.width() % 32;
    if used == 0 {
        return Ok(());
    }
    let last = arg.inst.word(arg.position() + ty.width() as usize / 32);
    let is_negative = ty.op() == Op::TypeInt && ty.word(3) != 0 && last >> (used - 1) & 1 == 1;
    let fill = if is_negative { u32::MAX } else { 0 };
    let is_extended = last >> used == fill >> used;
    ensure!(arg, is_extended, "literal-high-bits", "the bits of {last:#x} beyond {ty}'s width must be {}", fill & 1);
    Ok(())
}

fn computable(i: Inst) -> Check {
    let wanted = "no 8- or 16-bit numbers, without the capability Int8, Int16 or Float16";
    expect!(i.result(), !is_storage_only(i.ty()), "constant-small-type", "{wanted}");
    Ok(())
}

fn is_constituent(arg: Arg) -> Check {
    let (value, is_special) = (arg.def(), arg.inst.is_spec_constant());
    let is_fixed = value.is_constant() || matches!(value.op(), Op::Undef | Op::PoisonKHR);
    expect!(arg, is_fixed, "constant-constituent", "a constant or an OpUndef");
    let is_allowed = is_special || !value.is_spec_constant();
    expect!(arg, is_allowed, "constant-constituent", "a constant that is no specialization constant");
    Ok(())
}

/// The type of every constituent, unless that varies or is a tensor.
fn element_type<'c>(i: Inst<'c>) -> Check<Option<Ty<'c>>> {
    let ty = i.ty();
    match ty.op() {
        Op::TypeStruct => Ok(None),
        Op::TypeTensorARM if ty.def().arg(3).int() != Some(1) => Ok(None),
        Op::TypeArray | Op::TypeMatrix | Op::TypeTensorARM => Ok(Some(ty.element())),
        _ if ty.is_vector() || ty.is_cooperative_matrix() => Ok(Some(ty.element())),
        _ => Err(i.result().expected("constant-type", "a composite type")),
    }
}

fn composite(i: Inst) -> Check {
    if i.ty().op() == Op::TypeRuntimeArray {
        i.cx.warn(i.result().expected("constant-type", "a type with a length"));
        return Ok(());
    }
    let (ty, element, given) = (i.ty(), element_type(i)?, i.word_count() as u64 - 3);
    let count = match ty.op() {
        Op::TypeTensorARM => {
            expect!(i.result(), ty.word(4) != 0, "constant-type", "a tensor type with a shape");
            extents(ty).next().flatten()
        }
        Op::TypeStruct => Some(ty.count().into()),
        _ if ty.is_cooperative_matrix() => Some(1),
        _ => Some(ty.count().into()).filter(|&count| count != 0),
    };
    let is_continued =
        matches!(i.next().op(), Op::ConstantCompositeContinuedINTEL | Op::SpecConstantCompositeContinuedINTEL);
    if let Some(count) = count.filter(|_| !is_continued) {
        ensure!(i, given == count, "constant-count", "it has {given} constituents, but {ty} takes {count}");
    }
    for (index, arg) in i.args_from(3).enumerate() {
        is_constituent(arg)?;
        match element {
            None if !ty.is_struct() => tensor_slice(arg, ty)?,
            _ => arg.must_have_type("constant-constituent", element.unwrap_or_else(|| ty.member(index)))?,
        }
    }
    computable(i)
}

fn replicated(i: Inst) -> Check {
    let (ty, value) = (i.ty(), i.arg(3));
    is_constituent(value)?;
    match element_type(i)? {
        Some(element) => value.must_have_type("constant-constituent", element)?,
        None if ty.is_struct() => {
            let (members, own) = (&ty.def().words()[2..], value.ty().id());
            members
                .iter()
                .find(|&&member| member != own)
                .map_or(Ok(()), |&other| value.must_have_type("constant-constituent", i.cx.ty(other)))?;
        }
        None => value.must_have_type("constant-constituent", ty.element())?,
    }
    computable(i)
}

/// Those of a tensor's Shape, where they are known.
fn extents(tensor: Ty) -> impl Iterator<Item = Option<u64>> {
    let shape = tensor.def().arg(4).def();
    shape.args_from(3).filter(move |_| shape.op() == Op::ConstantComposite).map(Arg::int)
}

fn tensor_slice(arg: Arg, tensor: Ty) -> Check {
    let (slice, rank) = (arg.ty(), |ty: Ty| ty.def().arg(3).int());
    let Some(outer) = rank(tensor) else { return Ok(()) };
    let is_slice = slice.op() == Op::TypeTensorARM
        && slice.element() == tensor.element()
        && slice.word(4) != 0
        && rank(slice).is_none_or(|inner| inner.wrapping_add(1) == outer)
        && extents(slice).zip(extents(tensor).skip(1)).all(|(a, b)| a.is_none() || b.is_none() || a == b);
    expect!(arg, is_slice, "constant-constituent", "a tensor like {tensor} without its outermost dimension");
    Ok(())
}

fn sampler(i: Inst) -> Check {
    expect!(i.result(), i.ty().op() == Op::TypeSampler, "constant-type", "an OpTypeSampler");
    Ok(())
}

fn null(i: Inst) -> Check {
    let has_null = i.ty().exists() && !i.ty().holds(Holds::NO_NULL);
    expect!(i.result(), has_null, "constant-null-type", "a type that has a null value in all its parts");
    computable(i)
}

fn operation(i: Inst) -> Check {
    let (cx, op) = (i.cx, Op(i.word(3) as u16));
    let name = op.name();
    let what = format_args!("{name} in a specialization constant");
    match op {
        Op::QuantizeToF16 => i.needs("spec-constant-op", what, &[Capability::Shader])?,
        Op::UConvert if cx.is_at_least(4) || cx.has_extension("SPV_AMD_gpu_shader_int16") => {}
        Op::UConvert
        | Op::ConvertFToS
        | Op::ConvertSToF
        | Op::ConvertFToU
        | Op::ConvertUToF
        | Op::Bitcast
        | Op::ConvertPtrToU
        | Op::ConvertUToPtr
        | Op::GenericCastToPtr
        | Op::PtrCastToGeneric
        | Op::FNegate
        | Op::FAdd
        | Op::FSub
        | Op::FMul
        | Op::FDiv
        | Op::FRem
        | Op::FMod => {
            i.needs("spec-constant-op", what, &[Capability::Kernel])?;
        }
        _ if crate::rules::memory::chains::is_chain(op) => i.needs("spec-constant-op", what, &[Capability::Kernel])?,
        _ => {}
    }
    computable(i)?;
    crate::rules::check_operation(i)
}

fn data(i: Inst) -> Check {
    let (ty, given) = (i.ty(), i.word_count() as u64 - 3);
    expect!(i.result(), ty.op() == Op::TypeArray && ty.element().is(INT), "constant-type", "an array of integers");
    expect!(i.result(), !ty.is_decorated(Decoration::ArrayStride), "constant-type", "an array with no ArrayStride");
    ensure!(i, given != 0, "constant-count", "it has no data");
    let needed = (u64::from(ty.count()) * u64::from(ty.element().width())).div_ceil(32);
    ensure!(i, needed == 0 || given == needed, "constant-count", "it has {given} words, but {ty} takes {needed}");
    Ok(())
}

fn size_of_descriptor(i: Inst) -> Check {
    i.result().must_be("constant-type", INT.bits(32 | 64))?;
    let is_descriptor = matches!(
        i.arg(3).as_type().op(),
        Op::TypeBufferEXT | Op::TypeImage | Op::TypeSampler | Op::TypeAccelerationStructureKHR | Op::TypeTensorARM
    );
    expect!(i.arg(3), is_descriptor, "constant-size-of", "the type of a descriptor");
    Ok(())
}

fn function_pointer(i: Inst) -> Check {
    let (signature, function) = (i.ty().pointee(), i.arg(3).def());
    expect!(i.result(), signature.op() == Op::TypeFunction, "constant-type", "a pointer to a function type");
    let is_match = function.op() == Op::Function && function.word(4) == signature.id();
    expect!(i.arg(3), is_match, "constant-function", "a function of type {signature}");
    Ok(())
}
