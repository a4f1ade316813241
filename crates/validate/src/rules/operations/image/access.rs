//! Sampling, fetching, gathering, reading and writing texels.

use super::operands::{self, Access};
use super::{Image, STORAGE, WITH_SAMPLER};
use crate::prelude::*;
use crate::rules::operations::atomic::is_half_vector;
use crate::rules::operations::signature::{declared_by, pointer_into};
use crate::rules::operations::stage::{needs_derivatives, only_in};

/// The Result Type, or its second member if the instruction is sparse.
fn texel(i: Inst, shape: Shape) -> Check<Ty> {
    if !i.name().starts_with("OpImageSparse") {
        return i.result().must_be("image-result", shape);
    }
    let ty = i.ty();
    let is_pair = ty.members().len() == 2 && ty.member(0).is(INT) && ty.member(1).is(shape);
    expect!(i.result(), is_pair, "image-result", "a structure of an integer and {shape}");
    Ok(ty.member(1))
}

/// Unless the image's Sampled Type is void.
fn same_components(arg: Arg, texel: Ty, image: Image) -> Check {
    if image.sampled_type.is_void() { Ok(()) } else { exact_components(arg, texel, image) }
}

fn exact_components(arg: Arg, texel: Ty, image: Image) -> Check {
    let wanted = image.sampled_type;
    expect!(arg, texel.scalar() == wanted, "image-texel", "texels of {wanted}, the image's Sampled Type");
    Ok(())
}

pub fn coordinate(arg: Arg, scalar: Shape, size: u32) -> Check {
    let ty = arg.must_be("image-coordinate", scalar.or_vector())?;
    expect!(arg, ty.count() >= size, "image-coordinate", "at least {size} components");
    Ok(())
}

fn layered_size(image: Image) -> u32 {
    image.plane_size() + u32::from(image.is_arrayed)
}

/// Reads and writes fold a cube's face and layer into one component.
fn storage_size(image: Image) -> u32 {
    if image.dim == Dim::Cube { 3 } else { layered_size(image) }
}

fn depth_reference(i: Inst, texel: Ty, image: Image) -> Check {
    exact_components(i.result(), texel, image)?;
    i.arg(5).must_be("image-dref", FLOAT32)?;
    let is_allowed = !i.cx.is_vulkan() || image.dim != Dim::_3D;
    expect!(image.arg, is_allowed, "image-dref StandaloneSpirv-OpImage-04777", "an image whose Dim is not 3D");
    Ok(())
}

pub fn sample(i: Inst) -> Check {
    let [compares, projects, is_implicit] = ["Dref", "Proj", "Implicit"].map(|part| i.name().contains(part));
    if is_implicit {
        needs_derivatives(i)?;
    }
    let texel = texel(i, if compares { NUMBER } else { NUMBER.times(4) })?;
    let image = Image::with_sampler(i.arg(3))?;
    image.must_be_multisampled(false)?;
    if projects {
        image.must_have_dim(&[Dim::_1D, Dim::_2D, Dim::_3D, Dim::Rect])?;
        expect!(image.arg, !image.is_arrayed, "image-projection", "an image whose Arrayed is 0");
    }
    if compares { depth_reference(i, texel, image) } else { same_components(i.result(), texel, image) }?;
    let takes_integers = !is_implicit && !compares && !projects;
    let scalar = if takes_integers { NUMBER.bits(32) } else { FLOAT32 };
    coordinate(i.arg(4), scalar, layered_size(image) + u32::from(projects))?;
    let access = if is_implicit { Access::ImplicitLod } else { Access::ExplicitLod };
    operands::check(image, access, texel, 5 + usize::from(compares))
}

pub fn fetch(i: Inst) -> Check {
    let texel = texel(i, NUMBER.times(4))?;
    let image = Image::plain(i.arg(3))?;
    same_components(i.result(), texel, image)?;
    image.must_not_have_dim(Dim::Cube)?;
    expect!(image.arg, image.sampled == WITH_SAMPLER, "image-sampled", "an image whose Sampled is 1");
    coordinate(i.arg(4), INT32, layered_size(image))?;
    operands::check(image, Access::Fetch, texel, 5)
}

pub fn gather(i: Inst) -> Check {
    let texel = texel(i, NUMBER.times(4))?;
    let image = Image::with_sampler(i.arg(3))?;
    image.must_be_multisampled(false)?;
    coordinate(i.arg(4), FLOAT32, layered_size(image))?;
    if matches!(i.op(), Op::ImageDrefGather | Op::ImageSparseDrefGather) {
        depth_reference(i, texel, image)?;
    } else {
        same_components(i.result(), texel, image)?;
        i.arg(5).must_be("gather-component", INT32)?;
        if i.cx.is_vulkan() {
            i.arg(5).must_be_constant("gather-component StandaloneSpirv-OpImageGather-04664", INT32)?;
        }
    }
    image.must_have_dim(&[Dim::_2D, Dim::Cube, Dim::Rect])?;
    let has_mode = i.op() == Op::ImageGatherQCOM;
    if has_mode {
        gather_mode(i.arg(6))?;
    }
    operands::check(image, Access::Gather, texel, 6 + usize::from(has_mode))
}

fn gather_mode(arg: Arg) -> Check {
    arg.must_be("gather-mode", INT32)?;
    let capability = match arg.int() {
        None => return Ok(()),
        Some(0) => Capability::ImageGatherLinearQCOM,
        Some(1..=3) => Capability::ImageGatherExtendedModesQCOM,
        Some(_) => return Err(arg.expected("gather-mode", "a mode from 0 to 3")),
    };
    arg.inst.needs("gather-mode", "this mode of gathering", &[capability])
}

/// What reading and writing have in common.
fn storage(image: Image, position: Arg) -> Check {
    let i = position.inst;
    image.must_not_have_dim(Dim::TileImageDataEXT)?;
    expect!(image.arg, image.sampled != WITH_SAMPLER, "image-sampled", "an image whose Sampled is 0 or 2");
    if image.sampled == STORAGE {
        let for_dim = match image.dim {
            Dim::_1D => Some(Capability::Image1D),
            Dim::Rect => Some(Capability::ImageRect),
            Dim::Buffer => Some(Capability::ImageBuffer),
            Dim::Cube if image.is_arrayed => Some(Capability::ImageCubeArray),
            _ => None,
        };
        let for_samples = (image.is_multisampled && image.is_arrayed).then_some(Capability::ImageMSArray);
        for capability in for_dim.into_iter().chain(for_samples) {
            i.needs("image-capability", "access to such a storage image", &[capability])?;
        }
    }
    coordinate(position, NUMBER.bits(32), storage_size(image))
}

fn has_format_or(image: Image, capability: Capability) -> Check {
    let i = image.arg.inst;
    if i.cx.is_vulkan() && image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData {
        return i.needs("image-capability", "access to a storage image with no format", &[capability]);
    }
    Ok(())
}

pub fn read(i: Inst) -> Check {
    let texel = texel(i, NUMBER.or_vector())?;
    let image = Image::plain(i.arg(3))?;
    if i.cx.is_vulkan() {
        expect!(i.result(), texel.count() == 4, "image-result StandaloneSpirv-Result-04780", "4 components");
    } else if i.cx.is_opencl() {
        let is_depth = image.arg.ty().word(4) != 0;
        let shape = if is_depth { FLOAT } else { NUMBER.times(4) };
        expect!(i.result(), texel.is(shape), "image-result", "{shape}, under OpenCL");
    }
    if image.dim == Dim::SubpassData {
        subpass(image)?;
    }
    same_components(i.result(), texel, image)?;
    storage(image, i.arg(4))?;
    has_format_or(image, Capability::StorageImageReadWithoutFormat)?;
    operands::check(image, Access::Read, texel, 5)
}

fn subpass(image: Image) -> Check {
    let i = image.arg.inst;
    if i.op() == Op::ImageSparseRead {
        image.must_not_have_dim(Dim::SubpassData)?;
    }
    i.only_in("stage-model", "reading SubpassData", &[ExecutionModel::Fragment])?;
    let position = i.arg(4).def();
    let is_origin = position.op() == Op::ConstantNull
        || position.op() == Op::ConstantComposite && position.args_from(3).all(|part| part.int() == Some(0));
    let code = "image-coordinate StandaloneSpirv-SubpassData-04660";
    expect!(i.arg(4), is_origin, code, "the constant (0, 0) for SubpassData");
    Ok(())
}

pub fn write(i: Inst) -> Check {
    let image = Image::plain(i.arg(1))?;
    image.must_not_have_dim(Dim::SubpassData)?;
    storage(image, i.arg(2))?;
    let texel = i.arg(3).must_be("image-texel", NUMBER.or_vector())?;
    same_components(i.arg(3), texel, image)?;
    has_format_or(image, Capability::StorageImageWriteWithoutFormat)?;
    ensure!(
        i,
        !i.cx.is_opencl() || i.word_count() == 4,
        "image-operand-opencl",
        "OpenCL writes with no image operands"
    );
    operands::check(image, Access::Write, texel, 4)
}

pub fn texel_pointer(i: Inst) -> Check {
    let pointee = pointer_into(i.result(), "texel-pointer", &[StorageClass::Image])?;
    let is_typed = i.op() == Op::ImageTexelPointer;
    let (ty, position) = if is_typed { (i.arg(3).ty().pointee(), 4) } else { (i.arg(3).as_type(), 5) };
    declared_by(i.arg(position - 1), "image-kind", if is_typed { Op::TypePointer } else { Op::TypeUntypedPointerKHR })?;
    expect!(i.arg(3), ty.op() == Op::TypeImage, "image-kind", "an OpTypeImage behind the pointer");
    let image = Image::new(i.arg(3), ty);
    let is_halves = is_half_vector(pointee)
        && image.sampled_type.is(FLOAT)
        && image.format == if pointee.count() == 2 { ImageFormat::Rg16f } else { ImageFormat::Rgba16f };
    let is_texel = !pointee.exists() || pointee == image.sampled_type || is_halves;
    expect!(i.result(), is_texel, "texel-pointer", "a pointer to {}, the image's Sampled Type", image.sampled_type);
    image.must_not_have_dim(Dim::SubpassData)?;
    image.must_not_have_dim(Dim::TileImageDataEXT)?;
    if image.is_arrayed {
        image.must_have_dim(&[Dim::_1D, Dim::_2D, Dim::Cube])?;
    }
    coordinate(i.arg(position), INT32, storage_size(image))?;
    if is_typed {
        i.arg(position).must_be("image-coordinate", INT32.times(storage_size(image)))?;
    }
    let sample = i.arg(position + 1);
    sample.must_be("texel-pointer", INT)?;
    expect!(sample, image.is_multisampled || sample.int() == Some(0), "texel-pointer", "the constant 0, as MS is 0");
    if i.cx.is_vulkan() {
        use ImageFormat as Format;
        let formats = [Format::R64i, Format::R64ui, Format::R32f, Format::R32i, Format::R32ui];
        let has_halves =
            i.cx.has(Capability::AtomicFloat16VectorNV) && matches!(image.format, Format::Rg16f | Format::Rgba16f);
        let code = "texel-pointer StandaloneSpirv-OpImageTexelPointer-04658";
        expect!(
            image.arg,
            formats.contains(&image.format) || has_halves,
            code,
            "the format {}",
            one_of(formats.map(Named::name))
        );
    }
    Ok(())
}

/// `sample` is the word of the optional Sample.
pub fn attachment(i: Inst, result: Shape, sample: usize) -> Check {
    only_in(i, ExecutionModel::Fragment)?;
    i.result().must_be("image-result", result)?;
    i.args_from(sample).try_for_each(|arg| arg.must_be("attachment-sample", INT32).map(drop))
}

pub fn color_attachment(i: Inst) -> Check {
    attachment(i, NUMBER.or_vector(), 4)?;
    let image = Image::plain(i.arg(3))?;
    image.must_have_dim(&[Dim::TileImageDataEXT])?;
    same_components(i.result(), i.ty(), image)
}
