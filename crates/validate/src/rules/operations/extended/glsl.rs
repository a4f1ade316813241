//! GLSL.std.450.

use GlslStd450 as Glsl;

use super::FIRST;
use crate::prelude::*;
use crate::rules::operations::signature::{
    Want, Want::*, all_of_result_type, integers_like, same_count, same_scalar, signature,
};
use crate::rules::operations::stage::only_in;

const FLOATS: Shape = FLOAT.or_vector();
const OPERAND: &str = "glsl-operand";

#[rustfmt::skip]
pub fn check(i: Inst, which: Glsl) -> Check {
    let typed = |wants: &[Want]| signature(i, OPERAND, wants);
    match which {
        Glsl::Round | Glsl::RoundEven | Glsl::Trunc | Glsl::FAbs | Glsl::FSign | Glsl::Floor | Glsl::Ceil | Glsl::Fract
        | Glsl::Sqrt | Glsl::InverseSqrt | Glsl::FMin | Glsl::FMax | Glsl::FClamp | Glsl::FMix | Glsl::Step
        | Glsl::SmoothStep | Glsl::Fma | Glsl::Normalize | Glsl::FaceForward | Glsl::Reflect | Glsl::NMin | Glsl::NMax
        | Glsl::NClamp => uniform(i, FLOATS),
        Glsl::Radians | Glsl::Degrees | Glsl::Sin | Glsl::Cos | Glsl::Tan | Glsl::Asin | Glsl::Acos | Glsl::Atan
        | Glsl::Sinh | Glsl::Cosh | Glsl::Tanh | Glsl::Asinh | Glsl::Acosh | Glsl::Atanh | Glsl::Atan2 | Glsl::Pow
        | Glsl::Exp | Glsl::Log | Glsl::Exp2 | Glsl::Log2 => uniform(i, FLOATS.bits(16 | 32)),
        Glsl::SAbs | Glsl::SSign | Glsl::UMin | Glsl::SMin | Glsl::UMax | Glsl::SMax | Glsl::UClamp | Glsl::SClamp
        | Glsl::FindILsb => integers(i, INT),
        Glsl::FindSMsb | Glsl::FindUMsb => integers(i, INT32),
        Glsl::Cross => uniform(i, FLOAT.times(3)),
        Glsl::Refract => typed(&[Is(FLOATS), Same, Same, Is(FLOAT)]),
        Glsl::Length | Glsl::Distance => length(i),
        Glsl::Determinant => square(i.arg(FIRST)).and_then(|ty| i.result().must_have_type(OPERAND, ty.scalar())),
        Glsl::MatrixInverse => square(i.result()).and_then(|ty| i.arg(FIRST).must_have_type(OPERAND, ty)),
        Glsl::Modf => typed(&[Is(FLOATS), Same, Rule(whole_part)]),
        Glsl::Frexp => typed(&[Is(FLOATS), Same, Rule(exponent_pointer)]),
        Glsl::ModfStruct | Glsl::FrexpStruct => split(i, which),
        Glsl::Ldexp => typed(&[Is(FLOATS), Same, Is(INT.or_vector())]).and_then(|()| same_count(i.arg(6), OPERAND, i.ty())),
        Glsl::PackSnorm4x8 | Glsl::PackUnorm4x8 => typed(&[Is(INT32), Is(FLOAT32.times(4))]),
        Glsl::PackSnorm2x16 | Glsl::PackUnorm2x16 | Glsl::PackHalf2x16 => typed(&[Is(INT32), Is(FLOAT32.times(2))]),
        Glsl::PackDouble2x32 => typed(&[Is(FLOAT.bits(64)), Is(INT32.times(2))]),
        Glsl::UnpackSnorm4x8 | Glsl::UnpackUnorm4x8 => typed(&[Is(FLOAT32.times(4)), Is(INT32)]),
        Glsl::UnpackSnorm2x16 | Glsl::UnpackUnorm2x16 | Glsl::UnpackHalf2x16 => typed(&[Is(FLOAT32.times(2)), Is(INT32)]),
        Glsl::UnpackDouble2x32 => typed(&[Is(INT32.times(2)), Is(FLOAT.bits(64))]),
        Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => interpolate(i, which),
        Glsl::IMix => Err(i.fault("glsl-reserved", "IMix is reserved, and may not be used")),
        _ => Ok(()),
    }
}

fn uniform(i: Inst, shape: Shape) -> Check {
    i.result().must_be("glsl-result", shape)?;
    all_of_result_type(i, OPERAND, FIRST)
}

fn integers(i: Inst, scalar: Shape) -> Check {
    let ty = i.result().must_be("glsl-result", scalar.or_vector())?;
    i.args_from(FIRST).try_for_each(|arg| integers_like(arg, OPERAND, ty))
}

fn length(i: Inst) -> Check {
    let ty = i.result().must_be("glsl-result", FLOAT)?;
    i.args_from(FIRST).try_for_each(|arg| {
        arg.must_be(OPERAND, FLOATS)?;
        same_scalar(arg, OPERAND, ty)?;
        same_count(arg, OPERAND, i.arg(FIRST).ty())
    })
}

fn square<'c>(arg: Arg<'c>) -> Check<Ty<'c>> {
    let ty = arg.must_be(OPERAND, FLOAT.matrix())?;
    expect!(arg, ty.count() == ty.element().count(), OPERAND, "a square matrix");
    Ok(ty)
}

fn whole_part(arg: Arg, code: &'static str) -> Check {
    expect!(arg, arg.ty().pointee() == arg.inst.ty(), code, "a pointer to {}", arg.inst.ty());
    Ok(())
}

/// The integers that hold the exponents of `floats`.
fn exponents(floats: Ty) -> Shape {
    let has_shorts = floats.cx.has_extension("SPV_AMD_gpu_shader_int16");
    INT.bits(if has_shorts { 16 | 32 } else { 32 }).times(floats.count())
}

fn exponent_pointer(arg: Arg, code: &'static str) -> Check {
    let shape = exponents(arg.inst.ty());
    expect!(arg, arg.ty().pointee().is(shape), code, "a pointer to {shape}");
    Ok(())
}

fn split(i: Inst, which: Glsl) -> Check {
    let (first, second) = (i.ty().member(0), i.ty().member(1));
    let is_pair = i.ty().members().len() == 2 && first.is(FLOATS);
    expect!(i.result(), is_pair, "glsl-result", "a structure of two members, the first {FLOATS}");
    if which == Glsl::ModfStruct {
        expect!(i.result(), second == first, "glsl-result", "two members of one type");
    } else {
        expect!(i.result(), second.is(exponents(first)), "glsl-result", "a second member that is {}", exponents(first));
    }
    i.arg(FIRST).must_have_type(OPERAND, first)
}

fn interpolate(i: Inst, which: Glsl) -> Check {
    only_in(i, ExecutionModel::Fragment)?;
    i.needs("glsl-capability", i.name(), &[Capability::InterpolationFunction])?;
    let floats = FLOAT.bits(if i.cx.has_extension("SPV_AMD_gpu_shader_half_float") { 16 | 32 } else { 32 });
    let ty = i.result().must_be("glsl-result", floats.or_vector())?;
    let (arg, value) = (i.arg(FIRST), i.arg(FIRST).def());
    // HLSL compilers pass the loaded value, and legalization puts the pointer in its place.
    let is_loaded = i.cx.options.before_hlsl_legalization && value.op() == Op::Load;
    let pointer = if is_loaded { value.arg(3).ty() } else { arg.ty() };
    let is_input = pointer.pointee() == ty && pointer.storage_class() == Some(StorageClass::Input);
    expect!(arg, is_input, "glsl-interpolant", "a pointer to {ty} in Input");
    let place = if which == Glsl::InterpolateAtSample { INT32 } else { floats.times(2) };
    signature(i, OPERAND, &[Any, Any, Is(place)])
}
