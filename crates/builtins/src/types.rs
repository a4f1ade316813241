//! The types that built-in functions take and give, and their forms in SPIR-V.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{AccessQualifier, Capability, Dim, ImageFormat, Op, StorageClass};

use crate::Feature;

/// In order of rank, each signed integer before its unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Self; 12] = {
        use Scalar::*;
        [Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    /// The integer of 8, 16, 32 or 64 bits.
    pub fn integer(bits: u32, is_signed: bool) -> Self {
        Self::ALL[(bits / 8).ilog2() as usize * 2 + 1 + usize::from(!is_signed)]
    }

    pub fn name(self) -> &'static str {
        ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]
            [self as usize]
    }

    /// Its size in memory.
    pub fn bits(self) -> u32 {
        [8, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

impl Space {
    pub fn name(self) -> &'static str {
        ["private", "global", "constant", "local", "generic"][self as usize]
    }

    pub fn storage_class(self) -> StorageClass {
        match self {
            Self::Private => StorageClass::Function,
            Self::Global => StorageClass::CrossWorkgroup,
            Self::Constant => StorageClass::UniformConstant,
            Self::Local => StorageClass::Workgroup,
            Self::Generic => StorageClass::Generic,
        }
    }
}

/// What a kernel may do with an image or a pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub fn name(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }

    fn qualifier(self) -> AccessQualifier {
        [AccessQualifier::ReadOnly, AccessQualifier::WriteOnly, AccessQualifier::ReadWrite][self as usize]
    }
}

/// One of the image types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: Dim,
    pub is_array: bool,
    pub is_depth: bool,
    pub is_multisampled: bool,
}

impl Image {
    /// Each with its name in OpenCL C.
    pub const ALL: [(Self, &str); 12] = {
        const fn image(dim: Dim, [is_array, is_multisampled, is_depth]: [u8; 3]) -> Image {
            Image { dim, is_array: is_array == 1, is_multisampled: is_multisampled == 1, is_depth: is_depth == 1 }
        }
        [
            (image(Dim::_1D, [0, 0, 0]), "image1d_t"),
            (image(Dim::_1D, [1, 0, 0]), "image1d_array_t"),
            (image(Dim::Buffer, [0, 0, 0]), "image1d_buffer_t"),
            (image(Dim::_2D, [0, 0, 0]), "image2d_t"),
            (image(Dim::_2D, [1, 0, 0]), "image2d_array_t"),
            (image(Dim::_2D, [0, 0, 1]), "image2d_depth_t"),
            (image(Dim::_2D, [1, 0, 1]), "image2d_array_depth_t"),
            (image(Dim::_2D, [0, 1, 0]), "image2d_msaa_t"),
            (image(Dim::_2D, [1, 1, 0]), "image2d_array_msaa_t"),
            (image(Dim::_2D, [0, 1, 1]), "image2d_msaa_depth_t"),
            (image(Dim::_2D, [1, 1, 1]), "image2d_array_msaa_depth_t"),
            (image(Dim::_3D, [0, 0, 0]), "image3d_t"),
        ]
    };

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|known| known.0 == self).map_or("image", |known| known.1)
    }

    pub fn dimensions(self) -> u8 {
        match self.dim {
            Dim::_2D => 2,
            Dim::_3D => 3,
            _ => 1,
        }
    }

    /// An array's layer is one more.
    pub fn coordinates(self) -> u8 {
        self.dimensions() + u8::from(self.is_array)
    }
}

/// A type that is no pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Void,
    /// A scalar has one lane.
    Number(Scalar, u8),
    /// `atomic_flag` is `atomic_int`.
    Atomic(Scalar),
    /// `memory_order`. Its values are 0, 2, 3, 4 and 5: relaxed, acquire, release, both, and sequential.
    MemoryOrder,
    /// `memory_scope`. Its values are 0 to 4: work-item, work-group, device, all devices, and sub-group.
    MemoryScope,
    Image(Image, Access),
    Pipe(Access),
    Sampler,
    Event,
    ReserveId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub space: Space,
    pub is_const: bool,
    pub is_volatile: bool,
}

/// The type of a built-in's parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: Base,
    /// If present, the type is a pointer to `base`.
    pub pointer: Option<Pointer>,
}

impl Base {
    /// As OpenCL C spells it, without an access qualifier.
    pub fn name(self) -> String {
        String::from(match self {
            Self::Void => "void",
            Self::Number(scalar, 1) => scalar.name(),
            Self::Number(scalar, lanes) => return format!("{}{lanes}", scalar.name()),
            Self::Atomic(scalar) => return format!("atomic_{}", scalar.name()),
            Self::MemoryOrder => "memory_order",
            Self::MemoryScope => "memory_scope",
            Self::Image(image, _) => image.name(),
            Self::Pipe(_) => "pipe",
            Self::Sampler => "sampler_t",
            Self::Event => "event_t",
            Self::ReserveId => "reserve_id_t",
        })
    }

    pub(crate) fn number(self) -> Option<(Scalar, u8)> {
        match self {
            Self::Number(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    /// The SPIR-V type of its values.
    pub fn declare(self, builder: &mut Builder) -> Id {
        match self {
            Self::Void => builder.void(),
            Self::Number(scalar, lanes) => {
                let component = match scalar {
                    Scalar::Bool => builder.bool(),
                    _ if scalar.is_float() => builder.float(scalar.bits()),
                    _ => builder.int(scalar.bits()),
                };
                builder.vector(component, lanes.into())
            }
            Self::Atomic(scalar) => Self::Number(scalar, 1).declare(builder),
            Self::MemoryOrder | Self::MemoryScope => builder.int(32),
            Self::Image(image, access) => declare_image(image, access, builder),
            Self::Pipe(access) => builder.declare(Op::TypePipe, 0, &[Operand::Literal(access.qualifier().0)]),
            Self::Sampler => builder.declare(Op::TypeSampler, 0, &[]),
            Self::Event => builder.declare(Op::TypeEvent, 0, &[]),
            Self::ReserveId => builder.declare(Op::TypeReserveId, 0, &[]),
        }
    }

    /// The SPIR-V type that a pointer to it points to: `void` and `bool` are bytes there.
    pub fn declare_in_memory(self, builder: &mut Builder) -> Id {
        match self {
            Self::Void | Self::Number(Scalar::Bool, _) => builder.int(8),
            _ => self.declare(builder),
        }
    }
}

impl Type {
    pub(crate) const VOID: Self = Self { base: Base::Void, pointer: None };

    /// What a target needs in order to have it.
    pub(crate) fn features(self) -> impl Iterator<Item = Feature> {
        let needs = match self.base {
            Base::Number(Scalar::Half, _) => [self.pointer.is_none().then_some(Feature::Fp16), None, None, None],
            Base::Number(scalar, _) | Base::Atomic(scalar) => [
                (scalar == Scalar::Double).then_some(Feature::Fp64),
                matches!(scalar, Scalar::Long | Scalar::ULong).then_some(Feature::Int64),
                (scalar.bits() == 64 && self.base == Base::Atomic(scalar)).then_some(Feature::Int64BaseAtomics),
                None,
            ],
            Base::Image(image, access) => [
                Some(Feature::Images),
                image.is_depth.then_some(Feature::DepthImages),
                image.is_multisampled.then_some(Feature::MsaaSharing),
                (access == Access::ReadWrite).then_some(Feature::ReadWriteImages),
            ],
            Base::Pipe(_) | Base::ReserveId => [Some(Feature::Pipes), None, None, None],
            _ => [None; 4],
        };
        needs.into_iter().flatten()
    }

    pub fn declare(self, builder: &mut Builder) -> Id {
        let Some(pointer) = self.pointer else { return self.base.declare(builder) };
        let pointee = self.base.declare_in_memory(builder);
        builder.pointer(pointer.space.storage_class(), pointee)
    }
}

/// The sampler that OpenCL C's `CLK_` flags describe.
pub fn constant_sampler(builder: &mut Builder, flags: u32) -> Id {
    let ty = Base::Sampler.declare(builder);
    builder.require(Capability::LiteralSampler);
    // The addressing modes stand in SPIR-V's order, from bit 1. Bit 5 is linear filtering.
    builder.declare(Op::ConstantSampler, ty, &[flags >> 1 & 7, flags & 1, flags >> 5 & 1].map(Operand::Literal))
}

fn declare_image(image: Image, access: Access, builder: &mut Builder) -> Id {
    builder.require(Capability::ImageBasic);
    match image.dim {
        Dim::_1D => builder.require(Capability::Sampled1D),
        Dim::Buffer => builder.require(Capability::SampledBuffer),
        _ => {}
    }
    if access == Access::ReadWrite {
        builder.require(Capability::ImageReadWrite);
    }
    let [depth, arrayed, multisampled] = [image.is_depth, image.is_array, image.is_multisampled].map(u32::from);
    let literals = [image.dim.0, depth, arrayed, multisampled, 0, ImageFormat::Unknown.0, access.qualifier().0];
    let operands: Vec<_> = [Operand::Id(builder.void())].into_iter().chain(Operand::literals(&literals)).collect();
    builder.declare(Op::TypeImage, 0, &operands)
}
