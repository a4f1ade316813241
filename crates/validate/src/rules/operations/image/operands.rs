//! The optional Image Operands.

use ImageOperands as Bit;

use super::Image;
use super::types::{Channels, channels};
use crate::prelude::*;
use crate::rules::operations::scope::memory_scope;
use crate::rules::operations::signature::advise_if;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    ImplicitLod,
    ExplicitLod,
    Fetch,
    Gather,
    Read,
    Write,
}

const OFFSETS: u32 = Bit::ConstOffset.0 | Bit::Offset.0 | Bit::ConstOffsets.0 | Bit::Offsets.0;

/// `position` is the word of the mask, which may be absent.
pub fn check(image: Image, access: Access, texel: Ty, position: usize) -> Check {
    let i = image.arg.inst;
    let (mask, mut next) = (i.word(position), position + 1);
    let has = |bit: Bit| mask & bit.0 != 0;
    ensure!(
        i,
        has(Bit::Sample) || !image.is_multisampled,
        "image-samples",
        "a multisampled image needs the operand Sample"
    );
    signedness(image, has(Bit::SignExtend), has(Bit::ZeroExtend))?;
    for (bit, shape) in [(Bit::SignExtend, INT), (Bit::ZeroExtend, UINT)] {
        if has(bit) && access != Access::Write && !texel.is(shape.or_vector()) {
            let fault = i
                .result()
                .expected("image-signedness", format_args!("components that are {shape}, with {}", bit.name()));
            advise_if(i.ty().is_struct(), i, Err(fault))?;
        }
    }
    ensure!(i, (mask & OFFSETS).count_ones() <= 1, "image-operand-mix", "at most one kind of offset may be given");
    ensure!(i, !(has(Bit::Lod) && has(Bit::Grad)), "image-operand-mix", "Lod and Grad exclude each other");
    let is_private = (has(Bit::MakeTexelAvailable) || has(Bit::MakeTexelVisible)) && !has(Bit::NonPrivateTexel);
    ensure!(i, !is_private, "image-operand-mix", "making a texel available or visible needs NonPrivateTexel");
    for bit in (0..u32::BITS - mask.leading_zeros()).map(|shift| Bit(1 << shift)).filter(|&bit| has(bit)) {
        let is_allowed = applies(i, bit, access) || bit == Bit::MinLod && has(Bit::Grad);
        ensure!(i, is_allowed, "image-operand-opcode", "{} does not take the image operand {}", i.name(), bit.name());
        next += operand(image, access, bit, i.arg(next))?;
    }
    Ok(())
}

fn applies(i: Inst, bit: Bit, access: Access) -> bool {
    let cx = i.cx;
    let gathers_at_level = access == Access::Gather && cx.has(Capability::ImageGatherBiasLodAMD);
    let is_storage = matches!(access, Access::Read | Access::Write);
    match bit {
        Bit::Bias => access == Access::ImplicitLod || gathers_at_level,
        Bit::Lod if is_storage => cx.has(Capability::ImageReadWriteLodAMD),
        Bit::Lod => {
            matches!(access, Access::ExplicitLod | Access::Fetch) || gathers_at_level && !i.name().contains("Dref")
        }
        Bit::Grad => access == Access::ExplicitLod,
        Bit::ConstOffsets => access == Access::Gather,
        Bit::Sample => is_storage || access == Access::Fetch,
        Bit::MinLod => access == Access::ImplicitLod,
        Bit::MakeTexelAvailable => access == Access::Write,
        Bit::MakeTexelVisible => access == Access::Read,
        _ => true,
    }
}

/// Gives the number of words that the operand takes.
fn operand(image: Image, access: Access, bit: Bit, arg: Arg) -> Check<usize> {
    let i = arg.inst;
    match bit {
        Bit::Bias | Bit::Lod | Bit::MinLod => {
            let is_integer = matches!(access, Access::Fetch | Access::Read | Access::Write);
            arg.must_be("image-operand-type", if is_integer { INT32 } else { FLOAT32 })?;
            image.must_have_levels()?;
            image.must_be_multisampled(false)?;
        }
        Bit::Grad => {
            for derivative in [arg, i.arg(arg.position() + 1)] {
                derivative.must_be("image-operand-type", FLOAT32.times(image.plane_size()))?;
            }
            return Ok(2);
        }
        Bit::ConstOffset | Bit::Offset => offset(image, access, bit, arg)?,
        Bit::ConstOffsets => {
            image.must_not_have_dim(Dim::Cube)?;
            let (ty, pair) = (arg.ty(), INT32.times(2));
            let is_right =
                ty.op() == Op::TypeArray && ty.count() == 4 && ty.element().is(pair) && arg.def().is_constant();
            expect!(arg, is_right, "image-operand-type", "a constant array of 4, each {pair}");
        }
        Bit::Sample => {
            image.must_be_multisampled(true)?;
            arg.must_be("image-operand-type", INT32)?;
        }
        Bit::MakeTexelAvailable | Bit::MakeTexelVisible => memory_scope(arg)?,
        _ => return Ok(0),
    }
    Ok(1)
}

fn offset(image: Image, access: Access, bit: Bit, arg: Arg) -> Check {
    let (i, options) = (arg.inst, arg.inst.cx.options);
    image.must_not_have_dim(Dim::Cube)?;
    let shape = INT32.times(image.plane_size());
    if bit == Bit::ConstOffset {
        let is_barred =
            i.cx.is_opencl() && matches!(i.op(), Op::ImageRead | Op::ImageSparseRead | Op::ImageSampleExplicitLod);
        ensure!(i, !is_barred, "image-operand-opencl", "OpenCL has no image operand ConstOffset");
        return arg.must_be_constant("image-operand-type", shape).map(drop);
    }
    arg.must_be("image-operand-type", shape)?;
    let is_allowed =
        access == Access::Gather || options.allow_offset_texture_operand || options.before_hlsl_legalization;
    let code = "image-operand-opcode RuntimeSpirv-Offset-10213";
    ensure!(i, is_allowed || !i.cx.is_vulkan(), code, "under Vulkan, only gathering takes the image operand Offset");
    Ok(())
}

/// Vulkan's "Signedness of SPIR-V Image Accesses".
fn signedness(image: Image, sign_extends: bool, zero_extends: bool) -> Check {
    let i = image.arg.inst;
    if !i.cx.is_vulkan() || !image.sampled_type.is(INT) {
        return Ok(());
    }
    let is_signed = sign_extends || !zero_extends && !image.sampled_type.is(UINT);
    let (contrary, name) = if is_signed { (Channels::Unsigned, "signed") } else { (Channels::Signed, "unsigned") };
    let code = "image-signedness StandaloneSpirv-Image-04965";
    ensure!(
        i,
        channels(image.format) != Some(contrary),
        code,
        "the access is {name}, unlike the format {}",
        image.format.name()
    );
    Ok(())
}
