//! Reading, writing and measuring images.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{Capability, Dim, ImageOperands, Op};

use crate::Access::{self, ReadOnly, ReadWrite, WriteOnly};
use crate::Feature::{ImageWrites3d, MipmapImage, MipmapImageWrites};
use crate::Standard::Cl1_2;
use crate::call::{Call, with_constant};
use crate::row::{Lowering, Row, row};
use crate::{Base, Image};

const READ: &str = "read_image{f=float,i=int,ui=uint,h=half}";
const READ_WIDE: &str = "read_image{f=float,i=int,ui=uint}";
const WRITE: &str = "write_image{f=float,i=int,ui=uint,h=half}";
const WRITE_WIDE: &str = "write_image{f=float,i=int,ui=uint}";
const READABLE: &[Access] = &[ReadOnly, ReadWrite];
const WRITABLE: &[Access] = &[WriteOnly, ReadWrite];

/// `CLK_R` and `CLK_SNORM_INT8`, which SPIR-V numbers 0.
const FIRST_ORDER: u64 = 0x10B0;
const FIRST_DATA_TYPE: u64 = 0x10D0;

const fn query(name: &'static str, signature: &'static str, lower: Lowering, is_taken: fn(Image) -> bool) -> Row {
    row(name, signature, lower).over_images(is_taken, &[ReadOnly, WriteOnly, ReadWrite])
}

pub const ROWS: &[Row] = &[
    row(READ, "{1}4 (T, sampler_t, intC); {1}4 (T, sampler_t, floatC)", sample).over_images(is_filtered, &[ReadOnly]),
    row("read_imagef", "float (T, sampler_t, intC); float (T, sampler_t, floatC)", sample)
        .over_images(is_depth, &[ReadOnly]),
    row(READ, "{1}4 (T, intC)", read).over_images(is_colour, READABLE).since(Cl1_2),
    row("read_imagef", "float (T, intC)", read).over_images(is_depth, READABLE),
    row(READ_WIDE, "{1}4 (T, intC, int)", read).over_images(|it| it.is_multisampled && !it.is_depth, READABLE),
    row("read_imagef", "float (T, intC, int)", read).over_images(|it| it.is_multisampled && it.is_depth, READABLE),
    row(READ_WIDE, "{1}4 (T, sampler_t, floatC, float); {1}4 (T, sampler_t, floatC, floatD, floatD)", sample)
        .over_images(is_filtered, &[ReadOnly])
        .needs(&[MipmapImage]),
    row("read_imagef", "float (T, sampler_t, floatC, float); float (T, sampler_t, floatC, floatD, floatD)", sample)
        .over_images(is_depth, &[ReadOnly])
        .needs(&[MipmapImage]),
    row(WRITE, "void (T, intC, {1}4)", write).over_images(|it| is_colour(it) && it.dim != Dim::_3D, WRITABLE),
    row(WRITE, "void (T, intC, {1}4)", write).over_images(|it| it.dim == Dim::_3D, WRITABLE).needs(&[ImageWrites3d]),
    row("write_imagef", "void (T, intC, float)", write).over_images(is_depth, WRITABLE),
    row(WRITE_WIDE, "void (T, intC, int, {1}4)", write).over_images(is_filtered, WRITABLE).needs(&[MipmapImageWrites]),
    row("write_imagef", "void (T, intC, int, float)", write)
        .over_images(is_depth, WRITABLE)
        .needs(&[MipmapImageWrites]),
    query("get_image_width", "int (T)", |b, call| extent(b, call, 0), |_| true),
    query("get_image_height", "int (T)", |b, call| extent(b, call, 1), |it| it.dimensions() > 1),
    query("get_image_depth", "int (T)", |b, call| extent(b, call, 2), |it| it.dimensions() > 2),
    query("get_image_dim", "intD (T)", dimensions, |it| it.dimensions() > 1),
    query("get_image_array_size", "size_t (T)", layers, |it| it.is_array),
    query("get_image_channel_order", "int (T)", |b, call| format(b, call, Op::ImageQueryOrder, FIRST_ORDER), |_| true),
    query(
        "get_image_channel_data_type",
        "int (T)",
        |b, call| format(b, call, Op::ImageQueryFormat, FIRST_DATA_TYPE),
        |_| true,
    ),
    query(
        "get_image_num_samples",
        "int (T)",
        |b, call| call.core(b, Op::ImageQuerySamples, &[]),
        |it| it.is_multisampled,
    ),
    query("get_image_num_mip_levels", "int (T)", levels, |it| is_filtered(it) || is_depth(it)).needs(&[MipmapImage]),
];

fn is_colour(image: Image) -> bool {
    !image.is_depth && !image.is_multisampled
}

fn is_filtered(image: Image) -> bool {
    is_colour(image) && image.dim != Dim::Buffer
}

fn is_depth(image: Image) -> bool {
    image.is_depth && !image.is_multisampled
}

fn image(call: &Call) -> Image {
    match call.parameters[0].base {
        Base::Image(image, _) => image,
        other => unreachable!("the table passes {other:?} as an image"),
    }
}

/// An instruction's own operands, and then its image operands if it has any.
fn operands(own: &[Id], kind: ImageOperands, values: &[Id]) -> impl Iterator<Item = Operand> {
    let mask = (!values.is_empty()).then_some(Operand::Literal(kind.0));
    Operand::ids(own).chain(mask).chain(Operand::ids(values))
}

fn sample(builder: &mut Builder, call: &Call) -> Id {
    let sampled_type = builder.declare(Op::TypeSampledImage, 0, &[Operand::Id(builder.type_of(call.arguments[0]))]);
    let sampled = builder.value(Op::SampledImage, sampled_type, &call.arguments[..2]);
    let mut detail = call.arguments[3..].to_vec();
    if detail.is_empty() {
        let float = builder.float(32);
        detail.push(builder.constant(float, 0));
    } else {
        builder.require(Capability::ImageMipmap);
    }
    let kind = if detail.len() == 2 { ImageOperands::Grad } else { ImageOperands::Lod };
    if detail.len() == 2 && image(call).dimensions() == 3 {
        detail.iter_mut().for_each(|gradient| *gradient = builder.shuffle([*gradient; 2], &[0, 1, 2]));
    }
    // Sampling gives four lanes even of a depth image.
    let texel_type = builder.vector(builder.lanes(call.ty).0, 4);
    let own = [sampled, call.arguments[2]];
    let texel = builder.value_with(Op::ImageSampleExplicitLod, texel_type, operands(&own, kind, &detail));
    if texel_type == call.ty { texel } else { builder.extract(texel, 0) }
}

fn read(builder: &mut Builder, call: &Call) -> Id {
    let (own, sample) = call.arguments.split_at(2);
    builder.value_with(Op::ImageRead, call.ty, operands(own, ImageOperands::Sample, sample))
}

fn write(builder: &mut Builder, call: &Call) -> Id {
    let [image, coordinates, ref level @ .., texel] = *call.arguments else { unreachable!("a write has a texel") };
    if !level.is_empty() {
        builder.require(Capability::ImageMipmap);
    }
    builder.effect_with(Op::ImageWrite, operands(&[image, coordinates, texel], ImageOperands::Lod, level));
    call.ty
}

/// An `int` for each coordinate.
fn size(builder: &mut Builder, call: &Call) -> Id {
    let (image, int) = (image(call), builder.int(32));
    let ty = builder.vector(int, image.coordinates().into());
    if image.dim == Dim::Buffer || image.is_multisampled {
        return builder.value(Op::ImageQuerySize, ty, call.arguments);
    }
    let level = builder.u32(0);
    builder.value(Op::ImageQuerySizeLod, ty, &[call.arguments[0], level])
}

fn extent(builder: &mut Builder, call: &Call, lane: u8) -> Id {
    let size = size(builder, call);
    if image(call).coordinates() == 1 { size } else { builder.extract(size, lane.into()) }
}

fn dimensions(builder: &mut Builder, call: &Call) -> Id {
    let size = size(builder, call);
    let zeros = builder.constant(builder.type_of(size), 0);
    builder.shuffle([size, zeros], &[0, 1, 2, 3][..builder.lanes(call.ty).1 as usize])
}

fn layers(builder: &mut Builder, call: &Call) -> Id {
    let layers = extent(builder, call, image(call).dimensions());
    if builder.type_of(layers) == call.ty { layers } else { builder.value(Op::UConvert, call.ty, &[layers]) }
}

fn format(builder: &mut Builder, call: &Call, op: Op, first: u64) -> Id {
    let number = call.core(builder, op, &[]);
    with_constant(builder, Op::IAdd, number, first)
}

fn levels(builder: &mut Builder, call: &Call) -> Id {
    builder.require(Capability::ImageMipmap);
    call.core(builder, Op::ImageQueryLevels, &[])
}
