//! `OpTypeImage` and `OpTypeSampledImage`.

use super::{Image, STORAGE, WITH_SAMPLER};
use crate::prelude::*;
use crate::rules::operations::signature::advise;

const DEPTH: usize = 4;
const ARRAYED: usize = 5;
const MULTISAMPLED: usize = 6;
const SAMPLED: usize = 7;
const FORMAT: usize = 8;

/// What the channels of a format hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Float,
    Signed,
    Unsigned,
}

pub fn channels(format: ImageFormat) -> Option<Channels> {
    match format {
        ImageFormat::Unknown => None,
        _ if format.name().ends_with("ui") => Some(Channels::Unsigned),
        _ if format.name().ends_with('i') => Some(Channels::Signed),
        _ => Some(Channels::Float),
    }
}

pub fn image(i: Inst) -> Check {
    let image = Image::new(i.arg(1), i.cx.ty(i.id()));
    sampled_type(i.arg(2))?;
    for (position, most) in [(DEPTH, 2), (ARRAYED, 1), (MULTISAMPLED, 1), (SAMPLED, 2)] {
        expect!(i.arg(position), i.word(position) <= most, "image-type-range", "a number from 0 to {most}");
    }
    let fixed: &[(usize, u32)] = match image.dim {
        Dim::SubpassData => &[(SAMPLED, STORAGE), (FORMAT, ImageFormat::Unknown.0)],
        Dim::TileImageDataEXT => &[(SAMPLED, STORAGE), (FORMAT, ImageFormat::Unknown.0), (DEPTH, 0), (ARRAYED, 0)],
        _ => &[],
    };
    for &(position, value) in fixed {
        let wanted: &dyn std::fmt::Display = if position == FORMAT { &"Unknown" } else { &value };
        expect!(i.arg(position), i.word(position) == value, "image-type-dim", "{wanted} with {}", image.dim.name());
    }
    let lacks_type = image.dim == Dim::TileImageDataEXT && image.sampled_type.is_void();
    expect!(i.arg(2), !lacks_type, "image-type-dim", "a type other than void with TileImageDataEXT");
    if fixed.is_empty() && image.is_multisampled && image.sampled == STORAGE {
        i.needs("image-capability", "a multisampled storage image", &[Capability::StorageImageMultisample])?;
    }
    if i.cx.is_opencl() {
        for_opencl(i, image)?;
    }
    if i.cx.is_vulkan() { for_vulkan(i, image) } else { Ok(()) }
}

fn sampled_type(arg: Arg) -> Check {
    let (cx, ty) = (arg.inst.cx, arg.as_type());
    if ty.is(INT.bits(64)) {
        let i = arg.inst;
        advise(i, i.needs("image-capability", "an image of 64-bit integers", &[Capability::Int64ImageEXT]))?;
    }
    if cx.is_vulkan() {
        let is_allowed = ty.is(FLOAT32) || ty.is(INT.bits(32 | 64));
        let code = "image-type-sampled-type StandaloneSpirv-OpTypeImage-04656";
        expect!(arg, is_allowed, code, "a 32-bit float, or a 32- or 64-bit integer");
    }
    expect!(arg, !cx.is_opencl() || ty.is_void(), "image-type-sampled-type", "void, under OpenCL");
    expect!(arg, ty.is_void() || ty.is(NUMBER), "image-type-sampled-type", "void, or {NUMBER}");
    Ok(())
}

fn for_opencl(i: Inst, image: Image) -> Check {
    let may_be_arrayed = matches!(image.dim, Dim::_1D | Dim::_2D);
    expect!(i.arg(ARRAYED), may_be_arrayed || !image.is_arrayed, "image-type-opencl", "0 unless Dim is 1D or 2D");
    for position in [MULTISAMPLED, SAMPLED] {
        expect!(i.arg(position), i.word(position) == 0, "image-type-opencl", "0, under OpenCL");
    }
    ensure!(i, i.word_count() > FORMAT + 1, "image-type-opencl", "OpenCL needs the Access Qualifier");
    Ok(())
}

fn for_vulkan(i: Inst, image: Image) -> Check {
    expect!(i.arg(SAMPLED), image.sampled != 0, "image-type-vulkan StandaloneSpirv-OpTypeImage-04657", "1 or 2");
    let is_layered_input = image.dim == Dim::SubpassData && image.is_arrayed;
    let code = "image-type-vulkan StandaloneSpirv-OpTypeImage-06214";
    expect!(i.arg(ARRAYED), !is_layered_input, code, "0 with SubpassData");
    let code = "image-type-vulkan StandaloneSpirv-OpTypeImage-09638";
    expect!(i.arg(3), image.dim != Dim::Rect, code, "a Dim other than Rect");
    let Some(channels) = channels(image.format) else { return Ok(()) };
    let bits = if matches!(image.format, ImageFormat::R64i | ImageFormat::R64ui) { 64 } else { 32 };
    let shape = if channels == Channels::Float { FLOAT } else { INT }.bits(bits);
    let code = "image-format StandaloneSpirv-Image-04965";
    expect!(i.arg(2), image.sampled_type.is(shape), code, "{shape} for the format {}", image.format.name());
    Ok(())
}

pub fn sampled_image(i: Inst) -> Check {
    let (arg, ty) = (i.arg(2), i.arg(2).as_type());
    expect!(arg, ty.op() == Op::TypeImage, "image-kind", "an OpTypeImage");
    let image = Image::new(arg, ty);
    let code = "image-sampled StandaloneSpirv-OpTypeImage-04657";
    expect!(arg, image.sampled <= WITH_SAMPLER, code, "an image whose Sampled is 0 or 1");
    if i.cx.is_at_least(6) { image.must_not_have_dim(Dim::Buffer) } else { Ok(()) }
}
