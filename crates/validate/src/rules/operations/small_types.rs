//! Types that are for storage and conversion only: floats that are not IEEE 754, and 8- and 16-bit
//! numbers in a shader that lacks the capability to compute with them.

use crate::prelude::*;

/// That of its components, unless they are IEEE 754 floats or no floats at all.
#[inline]
pub fn encoding(ty: Ty) -> Option<FPEncoding> {
    let scalar = ty.scalar();
    (scalar.op() == Op::TypeFloat && scalar.width() <= 16 && scalar.def().word_count() > 3)
        .then(|| FPEncoding(scalar.word(3)))
}

pub fn is_float8(ty: Ty) -> bool {
    matches!(encoding(ty), Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT))
}

pub fn is_bfloat16(ty: Ty) -> bool {
    encoding(ty) == Some(FPEncoding::BFloat16KHR)
}

/// One of SPV_EXT_ocp_microscaling_types.
pub fn is_microscaling(ty: Ty) -> bool {
    encoding(ty).is_some() && !is_float8(ty) && !is_bfloat16(ty)
}

#[inline]
pub fn no_other_encoding(arg: Arg) -> Check {
    let is_plain = encoding(arg.ty()).is_none();
    expect!(arg, is_plain, "float-encoding", "IEEE 754 floats, as {} takes no other encoding", arg.inst.name());
    Ok(())
}

/// Whether it holds numbers that this module may only load, store and convert.
#[inline]
pub fn is_storage_only(ty: Ty) -> bool {
    let lacks = |holds, capability| ty.holds(holds) && !ty.cx.has(capability);
    ty.holds(Holds::INT8 | Holds::INT16 | Holds::FLOAT16)
        && ty.cx.has(Capability::Shader)
        && (lacks(Holds::INT8, Capability::Int8)
            || lacks(Holds::INT16, Capability::Int16)
            || lacks(Holds::FLOAT16, Capability::Float16) && !ty.holds(Holds::BFLOAT16))
}

#[inline]
pub fn not_storage_only(arg: Arg) -> Check {
    let wanted = "no 8- or 16-bit numbers, without the capability Int8, Int16 or Float16";
    expect!(arg, !is_storage_only(arg.ty()), "small-type-use", "{wanted}");
    Ok(())
}

pub fn check_uses(cx: &Context) {
    if !cx.types().any(is_storage_only) {
        return;
    }
    for i in cx.instructions() {
        let only_moves = matches!(i.op(), Op::Decorate | Op::DecorateId | Op::CopyObject | Op::Store);
        if !only_moves && !matches!(i.op(), Op::FConvert | Op::UConvert | Op::SConvert) {
            cx.report(i.id_args().filter(|arg| !arg.as_type().exists()).try_for_each(not_storage_only));
        }
    }
}
