//! Images, samplers, events and the like, under each of the names that LLVM IR has had for them.

use kferry_builtins::{Access, Base, Image};
use kferry_ir::{Builder, Id, Operand};
use kferry_llvm::{Module, Type, TypeId};
use kferry_spirv::spec::{Dim, Op};

const ACCESSES: [Access; 3] = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Plain(Base),
    /// SPIR 1.2's types and symbols do not say how an image or a pipe is accessed. This is the likeliest.
    Unqualified(Base),
    SampledImage(Image, Access),
    /// A type without operands that no built-in of the table takes.
    Bare(Op),
}

impl Handle {
    /// If it is not plain data.
    pub fn of_base(base: Base) -> Option<Self> {
        let is_handle = matches!(base, Base::Image(..) | Base::Pipe(_) | Base::Sampler | Base::Event | Base::ReserveId);
        is_handle.then_some(Self::Plain(base))
    }

    /// Of a target type, or of a typed pointer to an opaque struct.
    pub fn of_type(module: &Module, ty: TypeId) -> Option<Self> {
        match &module[ty] {
            Type::Target { name, numbers, .. } => {
                Self::of_spirv(module.names.text(*name).strip_prefix("spirv.")?, numbers)
            }
            &Type::Pointer { pointee: Some(pointee), .. } => {
                let Type::Opaque { name } = module[pointee] else { return None };
                let name = module.names.text(name);
                // A linker tells namesakes apart by a number after a further dot.
                match *name.split('.').collect::<Vec<_>>() {
                    ["opencl", name, ..] => Self::named(name),
                    ["spirv", kind, ref rest @ ..] => Self::of_spirv_name(kind, rest.first().unwrap_or(&"")),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// From OpenCL C's name, or its forms in symbols and types: `image2d_array_t`, `image2darray`, `image2d_ro`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_suffix("_t").unwrap_or(name);
        let qualified = ["_ro", "_wo", "_rw"]
            .iter()
            .zip(ACCESSES)
            .find_map(|(end, access)| Some((name.strip_suffix(end)?, access)));
        let stem = qualified.map_or(name, |qualified| qualified.0).replace('_', "");
        let is_spelt = |known: &str| known.trim_end_matches("_t").bytes().filter(|&byte| byte != b'_').eq(stem.bytes());
        let base = match stem.as_str() {
            "sampler" => return Some(Self::Plain(Base::Sampler)),
            "event" => return Some(Self::Plain(Base::Event)),
            "reserveid" => return Some(Self::Plain(Base::ReserveId)),
            "queue" => return Some(Self::Bare(Op::TypeQueue)),
            "clkevent" => return Some(Self::Bare(Op::TypeDeviceEvent)),
            "pipe" => Base::Pipe(Access::ReadOnly),
            _ if !stem.starts_with("image") => return None,
            _ => Base::Image(Image::ALL.iter().find(|known| is_spelt(known.1))?.0, Access::ReadOnly),
        };
        Some(qualified.map_or(Self::Unqualified(base), |(_, access)| Self::Unqualified(base).with_access(access)))
    }

    /// `operands` is such as `_void_1_0_0_0_0_0_0`.
    pub fn of_spirv_name(kind: &str, operands: &str) -> Option<Self> {
        Self::of_spirv(kind, &operands.split('_').filter_map(|word| word.parse().ok()).collect::<Vec<_>>())
    }

    /// OpenCL's images have no sampled type and no format, so those are dropped.
    fn of_spirv(kind: &str, numbers: &[u32]) -> Option<Self> {
        let access = |number: Option<&u32>| ACCESSES.get(number.map_or(0, |&number| number as usize)).copied();
        let image = || {
            let &[dim, depth, arrayed, multisampled] = numbers.first_chunk()?;
            let image = Image {
                dim: Dim(dim),
                is_depth: depth == 1,
                is_array: arrayed == 1,
                is_multisampled: multisampled == 1,
            };
            Image::ALL.iter().any(|known| known.0 == image).then_some(image).zip(access(numbers.get(6)))
        };
        Some(match kind {
            "Image" | "SignedImage" => image().map(|(image, access)| Self::Plain(Base::Image(image, access)))?,
            "SampledImage" => image().map(|(image, access)| Self::SampledImage(image, access))?,
            "Pipe" => Self::Plain(Base::Pipe(access(numbers.first())?)),
            "Sampler" => Self::Plain(Base::Sampler),
            "Event" => Self::Plain(Base::Event),
            "ReserveId" => Self::Plain(Base::ReserveId),
            "Queue" => Self::Bare(Op::TypeQueue),
            "DeviceEvent" => Self::Bare(Op::TypeDeviceEvent),
            _ => return None,
        })
    }

    /// It changes only a handle that does not say.
    pub fn with_access(self, access: Access) -> Self {
        match self {
            Self::Unqualified(Base::Image(image, _)) => Self::Plain(Base::Image(image, access)),
            Self::Unqualified(_) => Self::Plain(Base::Pipe(access)),
            _ => self,
        }
    }

    /// The same, by the word that kernel metadata has.
    pub fn with_access_named(self, word: &str) -> Self {
        ACCESSES.into_iter().find(|access| access.name() == word).map_or(self, |access| self.with_access(access))
    }

    /// Whether a built-in that takes `base` takes this.
    pub fn fits(self, base: Base) -> bool {
        match base {
            Base::Image(_, access) | Base::Pipe(access) => self.with_access(access) == Self::Plain(base),
            _ => self == Self::Plain(base),
        }
    }

    pub fn declare(self, builder: &mut Builder) -> Id {
        match self {
            Self::Plain(base) | Self::Unqualified(base) => base.declare(builder),
            Self::SampledImage(image, access) => {
                let image = Base::Image(image, access).declare(builder);
                builder.declare(Op::TypeSampledImage, 0, &[Operand::Id(image)])
            }
            Self::Bare(op) => builder.declare(op, 0, &[]),
        }
    }
}

/// These types have no null value, and neither `OpPhi` nor `OpSelect` may give them.
pub fn is_unselectable(builder: &Builder, ty: Id) -> bool {
    matches!(builder.made_by(ty).0, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypePipe)
}
