//! Joining an image with a sampler, and parting them.

use super::{Image, WITH_SAMPLER};
use crate::prelude::*;
use crate::rules::operations::signature::declared_by;

pub fn combine(i: Inst) -> Check {
    let wanted = declared_by(i.result(), "image-kind", Op::TypeSampledImage)?.element();
    let (image, found) = (Image::plain(i.arg(3))?, i.arg(3).ty());
    let is_alike = [2, 3, 5, 6, 7, 8, 9].into_iter().all(|word| wanted.word(word) == found.word(word));
    expect!(image.arg, is_alike, "sampled-image-type", "the type {wanted}, or one that differs in Depth alone");
    let is_for_samplers = image.sampled == WITH_SAMPLER || image.sampled == 0 && !i.cx.is_vulkan();
    let code = "image-sampled StandaloneSpirv-OpTypeSampledImage-06671";
    expect!(image.arg, is_for_samplers, code, "an image for use with a sampler");
    image.must_not_have_dim(Dim::SubpassData)?;
    declared_by(i.arg(4), "image-kind", Op::TypeSampler)?;
    for user in i.uses().map(|arg| arg.inst).filter(|user| user.function().is_some()) {
        ensure!(i, user.block() == i.block(), "sampled-image-use", "{user} uses the result in another block");
        let is_allowed = takes_sampled_image(user) || user.op() == Op::Phi && i.cx.options.before_hlsl_legalization;
        ensure!(i, is_allowed, "sampled-image-use", "{} may not use the result", user.name());
    }
    Ok(())
}

fn takes_sampled_image(user: Inst) -> bool {
    let name = user.op().name();
    match user.op() {
        Op::Image | Op::SampledImage | Op::ImageQueryLod | Op::CopyObject | Op::ImageBoxFilterQCOM => true,
        Op::Store | Op::ConvertSampledImageToUNV => user.cx.has(Capability::BindlessTextureNV),
        Op::ImageQuerySamples => false,
        _ => name.starts_with("OpImage") && ["Sample", "Gather", "BlockMatch"].iter().any(|part| name.contains(part)),
    }
}

pub fn extract(i: Inst) -> Check {
    Image::plain(i.result())?;
    Image::with_sampler(i.arg(3))?;
    i.result().must_have_type("sampled-image-type", i.arg(3).ty().element())
}
