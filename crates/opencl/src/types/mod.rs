//! The types of OpenCL C.

mod built_in;
mod record;
mod show;

use kferry_builtins::{Access, Image, Scalar, Space};
use kferry_lex::preprocess::{Place, Symbol};
pub use record::{Packing, Record};
use rustc_hash::FxHashMap;

pub const LANE_COUNTS: [u8; 6] = [1, 2, 3, 4, 8, 16];

pub const CONST: u8 = 1;
pub const VOLATILE: u8 = 2;
pub const RESTRICT: u8 = 4;
/// No qualifier of the language: it marks `size_t` and its kin, which a kernel must not take.
pub const POINTER_SIZED: u8 = 8;

/// An array carries the qualifiers and the address space of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    id: u32,
    pub qualifiers: u8,
    /// Every object and every pointee has one.
    pub space: Option<Space>,
    /// The logarithm of an alignment that `aligned` or `packed` gave it.
    alignment: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    /// A scalar has one lane. An enumeration is its integer type.
    Number(Scalar, u8),
    Pointer(Type),
    Array(Type, Option<u64>),
    Record(u32),
    Function(u32),
    Atomic(Scalar),
    Image(Image, Access),
    Pipe(Type, Access),
    Sampler,
    Event,
    ReserveId,
}

pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub place: Place,
    /// The typedef of its base type, if it was declared with one.
    pub type_name: Option<Symbol>,
    /// Present if its base type is an enumeration.
    pub enum_name: Option<EnumName>,
}

/// What symbols and SPIR's metadata call an enumeration.
#[derive(Clone, Copy)]
pub enum EnumName {
    Tag(Symbol),
    /// One without a tag goes by its first typedef.
    Typedef(Symbol),
    Anonymous,
}

impl Type {
    pub const VOID: Self = Self::of(0);
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const CHAR: Self = Self::scalar(Scalar::Char);
    pub const INT: Self = Self::scalar(Scalar::Int);
    pub const UINT: Self = Self::scalar(Scalar::UInt);

    const fn of(id: u32) -> Self {
        Self { id, qualifiers: 0, space: None, alignment: None }
    }

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::number(scalar, 1)
    }

    /// `lanes` is one of [`LANE_COUNTS`]. Numbers have fixed ids, so they need no table.
    pub const fn number(scalar: Scalar, lanes: u8) -> Self {
        Self::of(1 + scalar as u32 * 6 + if lanes <= 4 { lanes as u32 - 1 } else { lanes.ilog2() + 1 })
    }

    #[inline]
    pub fn as_number(self) -> Option<(Scalar, u8)> {
        let index = self.id.wrapping_sub(1) as usize;
        Some((*Scalar::ALL.get(index / 6)?, LANE_COUNTS[index % 6]))
    }

    #[inline]
    pub fn as_scalar(self) -> Option<Scalar> {
        self.as_number().filter(|number| number.1 == 1).map(|number| number.0)
    }

    pub fn is_integer(self) -> bool {
        self.as_scalar().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    pub fn lanes(self) -> u8 {
        self.as_number().map_or(1, |number| number.1)
    }

    pub fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    pub fn index(self) -> usize {
        self.id as usize
    }

    pub fn has(self, qualifier: u8) -> bool {
        self.qualifiers & qualifier != 0
    }

    pub fn is_read_only(self) -> bool {
        self.has(CONST) || self.space == Some(Space::Constant)
    }

    /// The type of its value.
    pub fn plain(self) -> Self {
        Self::of(self.id)
    }

    pub fn qualified(self, qualifiers: u8) -> Self {
        Self { qualifiers: self.qualifiers | qualifiers, ..self }
    }

    pub fn in_space(self, space: Space) -> Self {
        Self { space: Some(space), ..self }
    }

    pub fn or_in_space(self, space: Space) -> Self {
        self.in_space(self.space.unwrap_or(space))
    }

    pub fn aligned(self, bytes: u64) -> Self {
        Self { alignment: Some(bytes.ilog2() as u8), ..self }
    }

    /// Another type, with the qualifiers, space and alignment of this one.
    pub fn carried_to(self, other: Self) -> Self {
        Self { id: other.id, ..self }
    }
}

pub struct Types {
    /// Each with how deeply it nests.
    kinds: Vec<(TypeKind, u32)>,
    ids: FxHashMap<TypeKind, u32>,
    pub records: Vec<Record>,
    pub signatures: Vec<Signature>,
    address_bits: u32,
    /// As it is in SPIR.
    pub sampler_is_int: bool,
}

impl Types {
    pub fn new(address_bits: u32, sampler_is_int: bool) -> Self {
        let numbers = Scalar::ALL.iter().flat_map(|&scalar| LANE_COUNTS.map(|lanes| TypeKind::Number(scalar, lanes)));
        let kinds = [TypeKind::Void].into_iter().chain(numbers).map(|kind| (kind, 0)).collect();
        Self {
            kinds,
            ids: FxHashMap::default(),
            records: Vec::new(),
            signatures: Vec::new(),
            address_bits,
            sampler_is_int,
        }
    }

    /// It is not for `void` and numbers.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let depth = match kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) | TypeKind::Pipe(inner, _) => self.depth(inner) + 1,
            _ => 0,
        };
        Type::of(*self.ids.entry(kind).or_insert_with(|| {
            self.kinds.push((kind, depth));
            self.kinds.len() as u32 - 1
        }))
    }

    pub fn count(&self) -> usize {
        self.kinds.len()
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.kinds[ty.index()].0
    }

    pub fn depth(&self, ty: Type) -> u32 {
        self.record(ty).map_or(self.kinds[ty.index()].1, |record| record.depth)
    }

    pub fn pointer(&mut self, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer(pointee))
    }

    pub fn array(&mut self, element: Type, length: Option<u64>) -> Type {
        let array = self.intern(TypeKind::Array(Type { qualifiers: 0, space: None, ..element }, length));
        Type { qualifiers: element.qualifiers, space: element.space, ..array }
    }

    /// `size_t`, or `ptrdiff_t`.
    pub fn address_integer(&self, is_signed: bool) -> Type {
        Type::scalar(Scalar::integer(self.address_bits, is_signed))
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        self.pointee(ty).is_some()
    }

    /// An array's element type and length.
    pub fn element(&self, ty: Type) -> Option<(Type, Option<u64>)> {
        let TypeKind::Array(element, length) = self.kind(ty) else { return None };
        Some((self.part(ty, element, self.size(element).unwrap_or(1)), length))
    }

    /// The type of the part of an object of type `whole` that stands at `offset`, or at a multiple of it.
    pub fn part(&self, whole: Type, part: Type, offset: u64) -> Type {
        let known = self.alignment(whole).min(1 << offset.trailing_zeros().min(32));
        let part = Type { space: whole.space, ..part.qualified(whole.qualifiers & !RESTRICT) };
        if known < self.alignment(part) { part.aligned(known) } else { part }
    }

    /// What is left when arrays are taken away.
    pub fn innermost(&self, ty: Type) -> Type {
        self.element(ty).map_or(ty, |(element, _)| self.innermost(element))
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let TypeKind::Record(index) = self.kind(ty) { Some(&self.records[index as usize]) } else { None }
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        if let TypeKind::Function(index) = self.kind(ty) { Some(&self.signatures[index as usize]) } else { None }
    }

    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..) | TypeKind::Record(_))
    }

    /// Whether only the driver knows what its values are made of.
    pub fn is_opaque(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Image(..) | Pipe(..) | Sampler | Event | ReserveId)
    }

    /// An incomplete type has none.
    pub fn size(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => None,
            TypeKind::Number(scalar, lanes) => {
                Some(u64::from(scalar.bits() / 8 * u32::from(lanes.next_power_of_two())))
            }
            TypeKind::Atomic(scalar) => Some(u64::from(scalar.bits() / 8)),
            TypeKind::Array(element, length) => Some(self.size(element)? * length?),
            TypeKind::Record(index) => self.records[index as usize].size,
            TypeKind::Sampler if self.sampler_is_int => Some(4),
            _ => Some(u64::from(self.address_bits / 8)),
        }
    }

    /// How far a pointer to it moves in one step.
    pub fn stride(&self, pointee: Type) -> Option<u64> {
        if pointee.is(Type::VOID) { Some(1) } else { self.size(pointee) }
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        match (ty.alignment, self.kind(ty)) {
            (Some(logarithm), _) => 1 << logarithm,
            (_, TypeKind::Array(element, _)) => self.alignment(element),
            (_, TypeKind::Record(index)) => self.records[index as usize].alignment,
            _ => self.size(ty).unwrap_or(1),
        }
    }

    /// C99 6.2.7, without the outermost qualifiers.
    pub fn are_compatible(&self, left: Type, right: Type) -> bool {
        left.is(right)
            || match (self.kind(left), self.kind(right)) {
                (TypeKind::Pointer(left), TypeKind::Pointer(right)) => {
                    left.space == right.space
                        && (left.qualifiers ^ right.qualifiers) & !POINTER_SIZED == 0
                        && self.are_compatible(left, right)
                }
                (TypeKind::Array(left, left_length), TypeKind::Array(right, right_length)) => {
                    left_length.zip(right_length).is_none_or(|(left, right)| left == right)
                        && self.are_compatible(left, right)
                }
                _ => false,
            }
    }
}

/// Whether a pointer into `inner` is also one into `outer`.
pub fn space_holds(outer: Option<Space>, inner: Option<Space>) -> bool {
    outer == inner || (outer == Some(Space::Generic) && inner != Some(Space::Constant))
}
