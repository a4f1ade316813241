//! Images: their types, and the instructions that sample, read, write and query them.

mod access;
mod operands;
mod processing;
mod query;
mod sampled;
mod types;

use crate::prelude::*;

pub use processing::check_textures;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::TypeImage], types::image),
    (&[Op::TypeSampledImage], types::sampled_image),
    (&[Op::SampledImage], sampled::combine),
    (&[Op::Image], sampled::extract),
    (&[Op::ImageSampleImplicitLod, Op::ImageSampleExplicitLod, Op::ImageSampleDrefImplicitLod,
        Op::ImageSampleDrefExplicitLod, Op::ImageSampleProjImplicitLod, Op::ImageSampleProjExplicitLod,
        Op::ImageSampleProjDrefImplicitLod, Op::ImageSampleProjDrefExplicitLod, Op::ImageSparseSampleImplicitLod,
        Op::ImageSparseSampleExplicitLod, Op::ImageSparseSampleDrefImplicitLod, Op::ImageSparseSampleDrefExplicitLod],
        access::sample),
    (&[Op::ImageSparseSampleProjImplicitLod, Op::ImageSparseSampleProjExplicitLod,
        Op::ImageSparseSampleProjDrefImplicitLod, Op::ImageSparseSampleProjDrefExplicitLod],
        |i| Err(i.fault("image-reserved", format_args!("{} is reserved, and may not be used", i.name())))),
    (&[Op::ImageFetch, Op::ImageSparseFetch], access::fetch),
    (&[Op::ImageGather, Op::ImageDrefGather, Op::ImageSparseGather, Op::ImageSparseDrefGather, Op::ImageGatherQCOM],
        access::gather),
    (&[Op::ImageRead, Op::ImageSparseRead], access::read),
    (&[Op::ImageWrite], access::write),
    (&[Op::ImageTexelPointer, Op::UntypedImageTexelPointerEXT], access::texel_pointer),
    (&[Op::ColorAttachmentReadEXT], access::color_attachment),
    (&[Op::DepthAttachmentReadEXT], |i| access::attachment(i, FLOAT32, 3)),
    (&[Op::StencilAttachmentReadEXT], |i| access::attachment(i, INT32, 3)),
    (&[Op::ImageQuerySizeLod], query::size_at_level),
    (&[Op::ImageQuerySize], query::size),
    (&[Op::ImageQueryFormat, Op::ImageQueryOrder], query::format),
    (&[Op::ImageQueryLod], query::level_of_detail),
    (&[Op::ImageQueryLevels], query::levels),
    (&[Op::ImageQuerySamples], query::samples),
    (&[Op::ImageSparseTexelsResident], query::resident),
    (&[Op::ImageSampleWeightedQCOM], |i| processing::decorated(i.arg(5), Decoration::WeightTextureQCOM)),
    (&[Op::ImageBlockMatchSSDQCOM, Op::ImageBlockMatchSADQCOM, Op::ImageBlockMatchGatherSSDQCOM,
        Op::ImageBlockMatchGatherSADQCOM], processing::block_match),
    (&[Op::ImageBlockMatchWindowSSDQCOM, Op::ImageBlockMatchWindowSADQCOM], processing::window_match),
];

/// The values of `OpTypeImage`'s Sampled operand, beside 0 for "known only at run time".
const WITH_SAMPLER: u32 = 1;
const STORAGE: u32 = 2;

/// An `OpTypeImage`, and the operand that has it.
#[derive(Clone, Copy)]
struct Image<'c> {
    arg: Arg<'c>,
    sampled_type: Ty<'c>,
    dim: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
    sampled: u32,
    format: ImageFormat,
}

impl<'c> Image<'c> {
    fn new(arg: Arg<'c>, ty: Ty<'c>) -> Self {
        Self {
            arg,
            sampled_type: ty.element(),
            dim: Dim(ty.word(3)),
            is_arrayed: ty.word(5) == 1,
            is_multisampled: ty.word(6) == 1,
            sampled: ty.word(7),
            format: ImageFormat(ty.word(8)),
        }
    }

    fn plain(arg: Arg<'c>) -> Check<Self> {
        expect!(arg, arg.ty().op() == Op::TypeImage, "image-kind", "an OpTypeImage");
        Ok(Self::new(arg, arg.ty()))
    }

    fn with_sampler(arg: Arg<'c>) -> Check<Self> {
        expect!(arg, arg.ty().op() == Op::TypeSampledImage, "image-kind", "an OpTypeSampledImage");
        Ok(Self::new(arg, arg.ty().element()))
    }

    /// The components of a coordinate within one layer.
    fn plane_size(self) -> u32 {
        match self.dim {
            Dim::_1D | Dim::Buffer => 1,
            Dim::_3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    fn must_have_dim(self, dims: &[Dim]) -> Check {
        let names = dims.iter().map(|dim| dim.name());
        expect!(self.arg, dims.contains(&self.dim), "image-dim", "an image whose Dim is {}", one_of(names));
        Ok(())
    }

    fn must_not_have_dim(self, dim: Dim) -> Check {
        expect!(self.arg, self.dim != dim, "image-dim", "an image whose Dim is not {}", dim.name());
        Ok(())
    }

    /// Only these dimensions have levels of detail.
    fn must_have_levels(self) -> Check {
        self.must_have_dim(&[Dim::_1D, Dim::_2D, Dim::_3D, Dim::Cube])
    }

    fn must_be_multisampled(self, wanted: bool) -> Check {
        expect!(self.arg, self.is_multisampled == wanted, "image-samples", "an image whose MS is {}", u8::from(wanted));
        Ok(())
    }
}
