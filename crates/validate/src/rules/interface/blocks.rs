//! Where blocks, structures of built-ins and opaque types may stand within other types.

use crate::prelude::{Decoration as D, *};

pub fn has_built_in_members(ty: Ty) -> bool {
    ty.is_struct() && ty.cx.decorations(ty.id()).iter().any(|decor| decor.kind == D::BuiltIn)
}

#[derive(Clone, Copy, Default)]
struct Contents {
    holds_block: bool,
    has_built_ins: bool,
    holds_sampled_image: bool,
}

pub fn check(cx: &Context) {
    let mut table: Vec<Contents> = Vec::with_capacity(cx.types().len());
    for ty in cx.types() {
        let of = |part: Ty| table.get(part.slot()).copied().unwrap_or_default();
        let contents = if ty.is_struct() {
            cx.report(structure(ty, of).and_then(|()| opaque_members(ty, of)));
            let holds_block = ty.is_block() || ty.members().any(|member| of(member).holds_block);
            let holds_sampled_image = ty.members().any(|member| of(member).holds_sampled_image);
            Contents { holds_block, has_built_ins: has_built_in_members(ty), holds_sampled_image }
        } else if ty.is_array() {
            cx.report(array(ty));
            Contents { has_built_ins: false, ..of(ty.element()) }
        } else {
            Contents { holds_sampled_image: ty.op() == Op::TypeSampledImage, ..Contents::default() }
        };
        table.push(contents);
    }
}

fn structure<'c>(ty: Ty<'c>, of: impl Fn(Ty<'c>) -> Contents) -> Check {
    let i = ty.def();
    if let Some(member) = ty.members().find(|&member| of(member).holds_block) {
        ensure!(i, !ty.is_block(), "block-nested", "{ty} is a block, so it cannot hold the block in {member}");
    }
    if let Some(member) = ty.members().find(|&member| of(member).has_built_ins) {
        return Err(i.fault("built-in-nested", format_args!("{member} has built-ins, so it cannot be a member")));
    }
    if has_built_in_members(ty) && !ty.is_decorated(D::BuiltIn) {
        let plain = (0..ty.members().len()).find(|&index| ty.member_decoration(index, D::BuiltIn).is_none());
        if let Some(index) = plain {
            return Err(i.fault("built-in-mixed", format_args!("{ty} has built-ins, but member {index} is none")));
        }
    }
    Ok(())
}

/// A descriptor heap holds images and samplers, but nothing that combines the two.
fn opaque_members<'c>(ty: Ty<'c>, of: impl Fn(Ty<'c>) -> Contents) -> Check {
    let cx = ty.cx;
    let is_limited = cx.is_vulkan() && !cx.options.before_hlsl_legalization && !cx.has(Capability::BindlessTextureNV);
    if !is_limited || !ty.holds(Holds::IMAGE_OR_SAMPLER) {
        return Ok(());
    }
    if !cx.has(Capability::DescriptorHeapEXT) {
        let code = "struct-opaque StandaloneSpirv-None-04667";
        return Err(ty.def().fault(code, "in Vulkan, a structure can hold no image or sampler"));
    }
    let code = "struct-opaque StandaloneSpirv-DescriptorHeapEXT-11482";
    let has_one = ty.members().any(|member| of(member).holds_sampled_image);
    ensure!(ty.def(), !has_one, code, "in Vulkan, a structure can hold no sampled image");
    Ok(())
}

fn array(ty: Ty) -> Check {
    let has_stride = ty.is_decorated(D::ArrayStride) || ty.is_decorated(D::ArrayStrideIdEXT);
    let is_both = has_stride && ty.cx.has(Capability::Shader) && ty.element().is_block();
    ensure!(ty.def(), !is_both, "block-array-stride", "{ty} is an array of blocks, so it can have no stride");
    Ok(())
}
