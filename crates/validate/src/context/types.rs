//! Types, with what rules ask of them worked out once, when each is declared.

use std::fmt;
use std::ops::BitOr;

use kferry_spirv::Instruction;
use kferry_spirv::spec::{FPEncoding, Op, StorageClass};
use rustc_hash::FxHashSet;

use super::{Context, Inst, Named};
use crate::shape::Shape;

/// What a type is or has within it, at any depth, but not behind a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Holds(u32);

impl Holds {
    pub const BOOL: Self = Self(1);
    pub const INT8: Self = Self(1 << 1);
    pub const INT16: Self = Self(1 << 2);
    pub const INT32: Self = Self(1 << 3);
    pub const INT64: Self = Self(1 << 4);
    pub const FLOAT8: Self = Self(1 << 5);
    /// In any encoding.
    pub const FLOAT16: Self = Self(1 << 6);
    pub const BFLOAT16: Self = Self(1 << 7);
    pub const FLOAT32: Self = Self(1 << 8);
    pub const FLOAT64: Self = Self(1 << 9);
    pub const MATRIX: Self = Self(1 << 10);
    pub const ARRAY: Self = Self(1 << 11);
    pub const RUNTIME_ARRAY: Self = Self(1 << 12);
    pub const STRUCT: Self = Self(1 << 13);
    /// Typed or not, in any storage class but PhysicalStorageBuffer.
    pub const POINTER: Self = Self(1 << 14);
    pub const PHYSICAL_POINTER: Self = Self(1 << 15);
    /// An image, a sampler or a sampled image.
    pub const IMAGE_OR_SAMPLER: Self = Self(1 << 16);
    /// Any other type that has no visible bits, such as an event or an acceleration structure.
    pub const OTHER_OPAQUE: Self = Self(1 << 17);
    pub const COOPERATIVE_MATRIX: Self = Self(1 << 18);
    /// `OpTypeVectorIdEXT`, which is also the cooperative vector.
    pub const VECTOR_BY_ID: Self = Self(1 << 19);
    /// A type that `OpConstantNull` cannot give.
    pub const NO_NULL: Self = Self(1 << 31);
    /// More than four components.
    pub const LONG_VECTOR: Self = Self(1 << 20);
    /// A specialization constant gives its count.
    pub const UNSIZED_VECTOR: Self = Self(1 << 21);
    pub const SUB_BYTE_FLOAT: Self = Self(1 << 22);
    pub const WORKGROUP_POINTER: Self = Self(1 << 23);
    /// A [`Self::POINTER`] in a class that has no variable pointers.
    pub const FIXED_POINTER: Self = Self(1 << 24);
    pub const ACCELERATION_STRUCTURE: Self = Self(1 << 25);
    pub const BUFFER_OR_TENSOR: Self = Self(1 << 26);
    const NOTHING: Self = Self(0);

    fn own(op: Op, words: &[u32]) -> Self {
        let has_null = match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeMatrix => true,
            Op::TypeArray | Op::TypeStruct | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => true,
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => true,
            Op::TypeTensorARM => words.len() > 4,
            Op::TypePointer | Op::TypeUntypedPointerKHR => words[2] != StorageClass::PhysicalStorageBuffer.0,
            _ => false,
        };
        Self::kind(op, words) | if has_null { Self::NOTHING } else { Self::NO_NULL }
    }

    fn kind(op: Op, words: &[u32]) -> Self {
        match (op, words.get(2).copied().unwrap_or(0)) {
            (Op::TypeBool, _) => Self::BOOL,
            (Op::TypeInt, 8) => Self::INT8,
            (Op::TypeInt, 16) => Self::INT16,
            (Op::TypeInt, 32) => Self::INT32,
            (Op::TypeInt, 64) => Self::INT64,
            (Op::TypeFloat, ..8) => Self::SUB_BYTE_FLOAT,
            (Op::TypeFloat, 8) => Self::FLOAT8,
            (Op::TypeFloat, 16) if words.get(3) == Some(&FPEncoding::BFloat16KHR.0) => Self::FLOAT16 | Self::BFLOAT16,
            (Op::TypeFloat, 16) => Self::FLOAT16,
            (Op::TypeFloat, 32) => Self::FLOAT32,
            (Op::TypeFloat, 64) => Self::FLOAT64,
            (Op::TypeMatrix, _) => Self::MATRIX,
            (Op::TypeArray, _) => Self::ARRAY,
            (Op::TypeRuntimeArray, _) => Self::RUNTIME_ARRAY,
            (Op::TypeStruct, _) => Self::STRUCT,
            (Op::TypePointer | Op::TypeUntypedPointerKHR, class) => match StorageClass(class) {
                StorageClass::PhysicalStorageBuffer => Self::PHYSICAL_POINTER,
                StorageClass::StorageBuffer => Self::POINTER,
                StorageClass::Workgroup => Self::POINTER | Self::WORKGROUP_POINTER,
                _ => Self::POINTER | Self::FIXED_POINTER,
            },
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, _) => Self::IMAGE_OR_SAMPLER,
            (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, _) => Self::COOPERATIVE_MATRIX,
            (Op::TypeVectorIdEXT, _) => Self::VECTOR_BY_ID,
            (Op::TypeVoid | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeFunction, _) => Self::NOTHING,
            (Op::TypeNodePayloadArrayAMDX, _) => Self::NOTHING,
            (Op::TypeAccelerationStructureKHR, _) => Self::OTHER_OPAQUE | Self::ACCELERATION_STRUCTURE,
            (Op::TypeBufferEXT | Op::TypeTensorARM, _) => Self::OTHER_OPAQUE | Self::BUFFER_OR_TENSOR,
            _ => Self::OTHER_OPAQUE,
        }
    }
}

impl BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TypeInfo<'c> {
    words: &'c [u32],
    op: Op,
    /// Places in `Context::types`.
    slot: u32,
    element: u32,
    scalar: u32,
    innermost: u32,
    width: u32,
    count: u32,
    holds: Holds,
}

impl TypeInfo<'_> {
    pub const NONE: Self = Self {
        words: &[],
        op: Op::Nop,
        slot: 0,
        element: 0,
        scalar: 0,
        innermost: 0,
        width: 0,
        count: 0,
        holds: Holds::NOTHING,
    };
}

/// It shows as its friendly name. Elements and members are always declared before what holds them,
/// so only pointers make cycles; but nesting may be very deep, and the tree exponentially large.
#[derive(Clone, Copy)]
pub struct Ty<'c> {
    pub cx: &'c Context<'c>,
    info: &'c TypeInfo<'c>,
}

impl<'c> Context<'c> {
    /// Gives its place, or 0 if the instruction declares no type.
    pub(super) fn declare_type(&mut self, instruction: Instruction<'c>) -> u32 {
        let (op, words, slot) = (instruction.opcode(), instruction.words(), self.types.len() as u32);
        if op == Op::Label || !op.name().starts_with("OpType") {
            return 0;
        }
        let holds = Holds::own(op, words);
        let mut info = TypeInfo { words, op, slot, innermost: slot, holds, ..TypeInfo::NONE };
        let inner = |id| self.types[self.ids.get(id).own_type as usize];
        let part_holds = |&id: &u32| match self.module.definition(id) {
            Some(ahead) if inner(id).slot == 0 => Holds::own(ahead.opcode(), ahead.words()),
            _ => inner(id).holds,
        };
        match op {
            Op::TypeBool => (info.scalar, info.count) = (slot, 1),
            Op::TypeInt | Op::TypeFloat => (info.scalar, info.count, info.width) = (slot, 1, words[2]),
            Op::TypeVector
            | Op::TypeVectorIdEXT
            | Op::TypeMatrix
            | Op::TypeCooperativeMatrixKHR
            | Op::TypeCooperativeMatrixNV => {
                let element = inner(words[2]);
                (info.element, info.scalar, info.width) = (element.slot, element.scalar, element.width);
                info.holds = holds | element.holds;
            }
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => {
                let element = inner(words[2]);
                (info.element, info.innermost) = (element.slot, element.innermost);
                info.holds = holds | part_holds(&words[2]);
            }
            Op::TypeImage | Op::TypeSampledImage | Op::TypeTensorARM => info.element = inner(words[2]).slot,
            Op::TypeStruct => info.holds = words[2..].iter().map(part_holds).fold(holds, BitOr::bitor),
            _ => {}
        }
        info.count = match op {
            Op::TypeVector | Op::TypeMatrix => words[3],
            Op::TypeStruct => words.len() as u32 - 2,
            Op::TypeArray | Op::TypeVectorIdEXT => {
                self.def(words[3]).int().map_or(0, |n| n.min(u32::MAX.into()) as u32)
            }
            _ => info.count,
        };
        match (op, info.count) {
            (Op::TypeVector | Op::TypeVectorIdEXT, 5..) => info.holds = info.holds | Holds::LONG_VECTOR,
            (Op::TypeVectorIdEXT, 0) => info.holds = info.holds | Holds::UNSIZED_VECTOR,
            _ => {}
        }
        self.types.push(info);
        slot
    }

    /// Gives arrays the elements that were only announced by an `OpTypeForwardPointer` when they were declared.
    pub(super) fn resolve_forward_elements(&mut self) {
        for slot in 0..self.types.len() {
            let array = self.types[slot];
            if matches!(array.op, Op::TypeArray | Op::TypeRuntimeArray) && array.innermost == 0 {
                let element = self.types[self.ids.get(array.words[2]).own_type as usize];
                if element.op == Op::TypePointer || element.slot < array.slot {
                    (self.types[slot].element, self.types[slot].innermost) = (element.slot, element.innermost);
                }
            }
        }
    }

    #[inline]
    fn type_at(&'c self, slot: u32) -> Ty<'c> {
        Ty { cx: self, info: &self.types[slot as usize] }
    }

    /// The type that `id` declares.
    #[inline]
    pub fn ty(&'c self, id: u32) -> Ty<'c> {
        self.type_at(self.ids.get(id).own_type)
    }

    /// The type of the value `id`.
    #[inline]
    pub fn type_of(&'c self, id: u32) -> Ty<'c> {
        self.type_at(self.ids.get(id).value_type)
    }

    /// In order of [`Ty::slot`], from 0, which does not exist. Pushing a value for each makes a table bottom-up.
    pub fn types(&'c self) -> impl DoubleEndedIterator<Item = Ty<'c>> + ExactSizeIterator + Clone {
        self.types.iter().map(|info| Ty { cx: self, info })
    }
}

impl<'c> Ty<'c> {
    pub fn exists(self) -> bool {
        self.info.slot != 0
    }

    /// Its place among [`Context::types`].
    pub fn slot(self) -> usize {
        self.info.slot as usize
    }

    pub fn id(self) -> u32 {
        self.word(1)
    }

    /// `OpNop` if it does not exist.
    #[inline]
    pub fn op(self) -> Op {
        self.info.op
    }

    /// A word of its declaration.
    #[inline]
    pub fn word(self, position: usize) -> u32 {
        self.info.words.get(position).copied().unwrap_or(0)
    }

    pub fn def(self) -> Inst<'c> {
        self.cx.def(self.id())
    }

    #[inline]
    pub fn is(self, shape: Shape) -> bool {
        shape.admits(self)
    }

    /// Whether it holds any of these.
    pub fn holds(self, any: Holds) -> bool {
        self.info.holds.0 & any.0 != 0
    }

    pub fn is_void(self) -> bool {
        self.op() == Op::TypeVoid
    }

    pub fn is_scalar(self) -> bool {
        matches!(self.op(), Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    /// With its count as a literal or as an id.
    pub fn is_vector(self) -> bool {
        matches!(self.op(), Op::TypeVector | Op::TypeVectorIdEXT)
    }

    pub fn is_cooperative_matrix(self) -> bool {
        matches!(self.op(), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    /// With a length or without.
    pub fn is_array(self) -> bool {
        matches!(self.op(), Op::TypeArray | Op::TypeRuntimeArray)
    }

    pub fn is_struct(self) -> bool {
        self.op() == Op::TypeStruct
    }

    /// Typed or not.
    pub fn is_pointer(self) -> bool {
        matches!(self.op(), Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// The scalar of a vector, a matrix or a cooperative matrix; a scalar's is itself.
    #[inline]
    pub fn scalar(self) -> Self {
        self.cx.type_at(self.info.scalar)
    }

    /// The bits of [`Self::scalar`]; 0 for a Boolean and for what has no scalar.
    pub fn width(self) -> u32 {
        self.info.width
    }

    /// Components, columns, elements or members, and 1 for a scalar. It is 0 if it is not known.
    pub fn count(self) -> u32 {
        self.info.count
    }

    /// One step in: a component, column or element, an image's Sampled Type, or a sampled image's image.
    #[inline]
    pub fn element(self) -> Self {
        self.cx.type_at(self.info.element)
    }

    /// What is left without one level of array, if it has any.
    pub fn without_array(self) -> Self {
        if self.is_array() { self.element() } else { self }
    }

    /// What is left without any levels of arrays.
    pub fn without_arrays(self) -> Self {
        self.cx.type_at(self.info.innermost)
    }

    pub fn member(self, index: usize) -> Self {
        let member = self.cx.ty(if self.is_struct() { self.word(index.saturating_add(2)) } else { 0 });
        if member.slot() < self.slot() || member.is_pointer() { member } else { self.cx.type_at(0) }
    }

    /// None unless it is a structure.
    pub fn members(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..if self.is_struct() { self.count() as usize } else { 0 }).map(move |index| self.member(index))
    }

    /// An untyped pointer has none.
    #[inline]
    pub fn pointee(self) -> Self {
        self.cx.ty(if self.op() == Op::TypePointer { self.word(3) } else { 0 })
    }

    #[inline]
    pub fn storage_class(self) -> Option<StorageClass> {
        self.is_pointer().then(|| StorageClass(self.word(2)))
    }

    /// Itself and each distinct element and member within it, once, but nothing behind a pointer.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        std::iter::from_fn(move || {
            let ty = pending.pop()?;
            let inner = ty.members().rev().chain([ty.element()]);
            pending.extend(inner.filter(|part| part.exists() && seen.insert(part.slot())));
            Some(ty)
        })
    }
}

impl PartialEq for Ty<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.info, other.info)
    }
}

impl fmt::Display for Ty<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.exists() { self.def().fmt(formatter) } else { formatter.write_str("no type") }
    }
}
