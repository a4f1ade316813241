//! The alignment and the size of types, as Vulkan's "Offset and Stride Assignment" defines them.

use crate::DescriptorLayout;
use crate::prelude::{Decoration as D, *};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Alignment {
    Scalar,
    Base,
    Extended,
}

impl Alignment {
    pub fn name(self) -> &'static str {
        ["scalar", "base", "extended"][self as usize]
    }
}

/// How the member that holds a matrix lays it out.
#[derive(Clone, Copy, Default)]
pub struct MatrixLayout {
    pub stride: u64,
    pub is_row_major: bool,
}

impl MatrixLayout {
    /// The bytes of one column, or of one row.
    pub fn line_size(self, matrix: Ty) -> u64 {
        let count = if self.is_row_major { matrix.count() } else { matrix.element().count() };
        u64::from(count) * u64::from(matrix.width() / 8)
    }

    pub fn of_member(structure: Ty, index: usize) -> Self {
        if !structure.member(index).holds(Holds::MATRIX) {
            return Self::default();
        }
        let stride = structure.member_decoration(index, D::MatrixStride).map_or(0, |decor| decor.value().into());
        Self { stride, is_row_major: structure.member_decoration(index, D::RowMajor).is_some() }
    }
}

/// An offset or a stride.
#[derive(Clone, Copy, PartialEq)]
pub enum Bytes {
    Missing,
    /// It is known only when the pipeline is made.
    Later,
    Known(u64),
}

impl Bytes {
    fn new(cx: &Context, literal: Option<&Decor>, by_id: Option<&Decor>) -> Self {
        match (literal, by_id) {
            (Some(decor), _) => Self::Known(decor.value().into()),
            (None, Some(decor)) => {
                let value = cx.def(decor.value());
                let descriptor =
                    descriptor_layout(value.arg(3).as_type()).filter(|_| value.op() == Op::ConstantSizeOfEXT);
                value.int().or(descriptor.map(|layout| layout.size.into())).map_or(Self::Later, Self::Known)
            }
            (None, None) => Self::Missing,
        }
    }

    pub fn offset(structure: Ty, index: usize) -> Self {
        let [literal, by_id] = [D::Offset, D::OffsetIdEXT].map(|kind| structure.member_decoration(index, kind));
        Self::new(structure.cx, literal, by_id)
    }

    pub fn stride(array: Ty) -> Self {
        Self::new(array.cx, array.decoration(D::ArrayStride), array.decoration(D::ArrayStrideIdEXT))
    }

    pub fn known(self) -> Option<u64> {
        if let Self::Known(bytes) = self { Some(bytes) } else { None }
    }
}

#[derive(Clone, Copy)]
struct Measure {
    /// By [`Alignment`].
    alignments: [u64; 3],
    /// For an array, the distance to its last innermost element, unless its length is unknown.
    size: Option<u64>,
}

/// By [`Ty::slot`].
pub struct Measures(Vec<Measure>);

impl Measures {
    pub fn new(cx: &Context) -> Self {
        let mut table = Self(Vec::with_capacity(cx.types().len()));
        for ty in cx.types() {
            table.0.push(if ty.is_struct() { table.structure(ty) } else { table.other(ty) });
        }
        table
    }

    /// Only a pointer can be declared after what holds it.
    fn of(&self, ty: Ty) -> Measure {
        self.0.get(ty.slot()).copied().unwrap_or_else(|| self.other(ty))
    }

    fn structure(&self, ty: Ty) -> Measure {
        let members =
            || ty.members().enumerate().map(|(index, member)| (index, member, MatrixLayout::of_member(ty, index)));
        let largest = |kind| {
            let of_member = |(_, member, matrix)| self.member_alignment(member, matrix, kind);
            members().map(of_member).max().unwrap_or(1)
        };
        let end = |(index, member, matrix)| {
            Bytes::offset(ty, index).known().unwrap_or(0).saturating_add(self.size(member, matrix))
        };
        let alignments =
            [largest(Alignment::Scalar), largest(Alignment::Base), largest(Alignment::Extended).next_multiple_of(16)];
        Measure { alignments, size: Some(members().map(end).max().unwrap_or(0)) }
    }

    fn other(&self, ty: Ty) -> Measure {
        let plain = |size: u64, alignment: u64| Measure { alignments: [alignment.max(1); 3], size: Some(size) };
        let scalar = u64::from(ty.width() / 8);
        match ty.op() {
            Op::TypeInt | Op::TypeFloat => plain(scalar, scalar),
            Op::TypeVector | Op::TypeVectorIdEXT => {
                let base = vector_alignment(scalar, ty.count());
                Measure { alignments: [scalar.max(1), base, base], size: Some(scalar * u64::from(ty.count())) }
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let inner = if ty.element().is_array() { self.of(ty.element()).size.unwrap_or(0) } else { 0 };
                let own = Bytes::stride(ty).known().zip(ty.count().checked_sub(1));
                let size = own.map(|(stride, steps)| stride.saturating_mul(steps.into()).saturating_add(inner));
                Measure { alignments: [1; 3], size }
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => plain(8, 8),
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage if ty.cx.has(Capability::BindlessTextureNV) => {
                let mode = ty.cx.globals().find(|i| i.op() == Op::SamplerImageAddressingModeNV);
                let bytes = mode.map_or(0, |i| u64::from(i.word(1) / 8));
                plain(bytes, bytes)
            }
            _ => descriptor_layout(ty).map_or(plain(0, 1), |layout| plain(layout.size.into(), layout.alignment.into())),
        }
    }

    /// The relaxed layout aligns a vector member as its components. As in spirv-val, and unlike in the
    /// specification, that is also all that it adds to the alignment of its structure.
    pub fn member_alignment(&self, ty: Ty, matrix: MatrixLayout, kind: Alignment) -> u64 {
        self.alignment(ty, matrix, if ty.is_vector() && is_relaxed(ty.cx) { Alignment::Scalar } else { kind })
    }

    /// It is at least 1.
    pub fn alignment(&self, ty: Ty, matrix: MatrixLayout, kind: Alignment) -> u64 {
        let element = ty.without_arrays();
        let is_matrix = element.op() == Op::TypeMatrix;
        let alignment = if is_matrix && kind != Alignment::Scalar {
            let count = if matrix.is_row_major { element.count() } else { element.element().count() };
            vector_alignment(u64::from(element.width() / 8), count)
        } else {
            self.of(if is_matrix { element.scalar() } else { element }).alignments[kind as usize]
        };
        if kind == Alignment::Extended && (is_matrix || ty.is_array()) {
            alignment.next_multiple_of(16)
        } else {
            alignment
        }
    }

    /// Without padding at its end. An array of unknown length has size 0.
    pub fn size(&self, ty: Ty, matrix: MatrixLayout) -> u64 {
        let element = ty.without_arrays();
        let (columns, rows) = (u64::from(element.count()), u64::from(element.element().count()));
        let last = match element.op() {
            Op::TypeMatrix if matrix.is_row_major => {
                (rows.saturating_sub(1) * matrix.stride).saturating_add(columns * u64::from(element.width() / 8))
            }
            Op::TypeMatrix => columns * matrix.stride,
            _ => self.of(element).size.unwrap_or(0),
        };
        if ty.is_array() { self.of(ty).size.map_or(0, |before| before.saturating_add(last)) } else { last }
    }
}

fn vector_alignment(scalar: u64, count: u32) -> u64 {
    (scalar * if count == 2 { 2 } else { 4 }).max(1)
}

fn descriptor_layout(ty: Ty) -> Option<DescriptorLayout> {
    let options = ty.cx.options;
    match ty.op() {
        Op::TypeImage => options.image_descriptor_layout,
        Op::TypeSampler => options.sampler_descriptor_layout,
        Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => options.buffer_descriptor_layout,
        Op::TypeTensorARM => options.tensor_descriptor_layout,
        _ => None,
    }
}

pub fn is_relaxed(cx: &Context) -> bool {
    cx.options.relax_block_layout || cx.api_version() >= Version::new(1, 1)
}
