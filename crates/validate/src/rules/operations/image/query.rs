//! Questions about an image.

use super::access::coordinate;
use super::{Image, WITH_SAMPLER};
use crate::prelude::*;
use crate::rules::operations::signature::{Want::*, signature};
use crate::rules::operations::stage::needs_derivatives;

fn with_levels(image: Image) -> Check {
    image.must_have_levels()?;
    let is_allowed = image.sampled == WITH_SAMPLER || !image.arg.inst.cx.is_vulkan();
    let code = "image-sampled StandaloneSpirv-OpImageQuerySizeLod-04659";
    expect!(image.arg, is_allowed, code, "an image whose Sampled is 1");
    Ok(())
}

fn extent(i: Inst, image: Image) -> Check {
    let plane = if image.dim == Dim::Cube { 2 } else { image.plane_size() };
    i.result().must_be("image-result", INT.times(plane + u32::from(image.is_arrayed))).map(drop)
}

pub fn size_at_level(i: Inst) -> Check {
    let image = Image::plain(i.arg(3))?;
    with_levels(image)?;
    image.must_be_multisampled(false)?;
    extent(i, image)?;
    i.arg(4).must_be("image-operand-type", INT32).map(drop)
}

pub fn size(i: Inst) -> Check {
    let image = Image::plain(i.arg(3))?;
    if !matches!(image.dim, Dim::Buffer | Dim::Rect) {
        image.must_have_dim(&[Dim::_1D, Dim::_2D, Dim::_3D, Dim::Cube, Dim::Rect, Dim::Buffer])?;
        let has_one_level = image.is_multisampled || image.sampled != WITH_SAMPLER;
        expect!(image.arg, has_one_level, "image-sampled", "an image whose MS is 1, or whose Sampled is 0 or 2");
    }
    extent(i, image)
}

/// A query that gives one integer.
fn counted(i: Inst) -> Check<Image> {
    i.result().must_be("image-result", INT)?;
    Image::plain(i.arg(3))
}

pub fn format(i: Inst) -> Check {
    counted(i)?.must_not_have_dim(Dim::TileImageDataEXT)
}

pub fn levels(i: Inst) -> Check {
    with_levels(counted(i)?)
}

pub fn samples(i: Inst) -> Check {
    let image = counted(i)?;
    image.must_have_dim(&[Dim::_2D])?;
    image.must_be_multisampled(true)
}

pub fn level_of_detail(i: Inst) -> Check {
    needs_derivatives(i)?;
    i.result().must_be("image-result", FLOAT.times(2))?;
    let image = Image::with_sampler(i.arg(3))?;
    image.must_have_levels()?;
    coordinate(i.arg(4), FLOAT32, image.plane_size())
}

pub fn resident(i: Inst) -> Check {
    signature(i, "image-residency", &[Is(BOOL), Is(INT)])
}
