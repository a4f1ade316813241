//! The SPIR-V types of values and of memory.
//!
//! SPIR-V has no offsets: a driver lays out memory by natural alignment. Where that gives LLVM's layout, a type is
//! *faithful*, and is used as it is. Any other is plain integers in memory, and is reached by offsets in bytes.

use kferry_builtins::Space;
use kferry_ir::{Id, Operand};
use kferry_llvm::{FloatKind, Module, Type, TypeId};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::facts::Fact;
use super::handles::Handle;
use super::legal::Shape;
use super::{Refusal, Result, Translator, limits, refuse};

#[derive(Clone, Copy)]
pub struct Stored {
    pub id: Id,
    pub is_faithful: bool,
    /// Whether it holds an array that is too long for a constant.
    pub is_long: bool,
    natural_alignment: u64,
}

pub struct Types {
    /// By LLVM's ids.
    shapes: Vec<Option<Shape>>,
    values: Vec<Id>,
    stored: Vec<Option<Stored>>,
    /// The way back from faithful types.
    pub origins: FxHashMap<Id, TypeId>,
}

impl Types {
    pub fn new(module: &Module, address_bits: u32) -> Self {
        let count = module.types.count();
        let shapes = module.types.iter().map(|(id, _)| shape_of(module, id, address_bits)).collect();
        Self { shapes, values: vec![0; count], stored: vec![None; count], origins: FxHashMap::default() }
    }
}

/// The lanes of a vector of pointers are integers.
fn shape_of(module: &Module, ty: TypeId, address_bits: u32) -> Option<Shape> {
    match module[ty] {
        Type::Int(bits @ ..=limits::INTEGER_BITS) => Some(Shape::int(bits)),
        Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
            Some(Shape { is_float: true, bits: kind.bits(), lanes: 1 })
        }
        Type::Float(FloatKind::BFloat) => Some(Shape::int(16)),
        Type::Vector { element, count: lanes @ ..=limits::LANES } => {
            let is_pointer = matches!(module[element], Type::Pointer { .. });
            let lane = if is_pointer { Shape::int(address_bits) } else { shape_of(module, element, address_bits)? };
            (u64::from(lanes) * u64::from(lane.bits) <= limits::VECTOR_BITS).then_some(Shape { lanes, ..lane })
        }
        _ => None,
    }
}

pub fn storage_class(space: u32) -> Result<StorageClass> {
    Ok(match space {
        0 => StorageClass::Function,
        // 5 and 6 are the device's and the host's parts of global memory.
        1 | 5 | 6 => StorageClass::CrossWorkgroup,
        2 => StorageClass::UniformConstant,
        3 => StorageClass::Workgroup,
        4 => StorageClass::Generic,
        _ => return refuse(format!("the address space {space}")),
    })
}

/// As OpenCL C calls it.
pub fn space_name(class: StorageClass) -> &'static str {
    let spaces = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];
    spaces.into_iter().find(|space| space.storage_class() == class).map_or("other", Space::name)
}

impl Translator<'_> {
    /// Of a number that can be translated.
    #[inline(always)]
    pub(super) fn shape_if_any(&self, ty: TypeId) -> Option<Shape> {
        self.types.shapes[ty.index()]
    }

    #[inline(always)]
    pub(super) fn shape(&self, ty: TypeId) -> Result<Shape> {
        self.shape_if_any(ty).ok_or_else(|| self.refuse_type(ty))
    }

    pub(super) fn is_bfloat(&self, ty: TypeId) -> bool {
        self.module.types.float_kind(ty) == Some(FloatKind::BFloat)
    }

    #[cold]
    fn refuse_type(&self, ty: TypeId) -> Refusal {
        let what = match self.module[ty] {
            Type::Vector { element, count } => match (self.shape_if_any(element), &self.module[element]) {
                (Some(lane), _) => format!("a vector of {count} lanes of {} bits", lane.bits),
                (_, Type::Pointer { .. }) => format!("a vector of {count} pointers"),
                _ => return self.refuse_type(element),
            },
            Type::Int(bits) => format!("the type i{bits}"),
            Type::Float(kind) => format!("the type {}", kind.keyword()),
            Type::ScalableVector { .. } => "a scalable vector".to_owned(),
            Type::Target { name, .. } | Type::Opaque { name } => {
                format!("the type `{}`", self.module.names.text(name))
            }
            Type::Token => "a token".to_owned(),
            _ => "a value of this type here".to_owned(),
        };
        Refusal(what.into())
    }

    #[inline]
    pub(super) fn value_type(&mut self, ty: TypeId) -> Result<Id> {
        if self.types.values[ty.index()] == 0 {
            self.types.values[ty.index()] = self.new_value_type(ty)?;
        }
        Ok(self.types.values[ty.index()])
    }

    #[inline(never)]
    fn new_value_type(&mut self, ty: TypeId) -> Result<Id> {
        if let Some(handle) = Handle::of_type(self.module, ty) {
            return Ok(handle.declare(&mut self.code));
        }
        Ok(match self.module[ty] {
            Type::Void => self.code.void(),
            Type::Pointer { pointee, space } => self.pointer_to(space, pointee.unwrap_or(TypeId::I8))?,
            Type::Array { .. } | Type::Struct { .. } if self.stored(ty).is_faithful => self.stored(ty).id,
            Type::Array { count: 0, .. } => self.code.declare_distinct(Op::TypeStruct, 0, []),
            Type::Array { element, count } => {
                let element = self.value_type(element)?;
                self.code.array(element, count)
            }
            Type::Struct { ref fields, .. } if fields.len() > limits::FIELDS => {
                return refuse("a structure with so many fields");
            }
            Type::Struct { ref fields, .. } => {
                let fields = fields.iter().map(|&field| self.value_type(field).map(Operand::Id));
                let fields = fields.collect::<Result<Vec<_>>>()?;
                self.code.declare_distinct(Op::TypeStruct, 0, fields)
            }
            _ => {
                let shape = self.shape(ty)?;
                self.code.type_for(shape)
            }
        })
    }

    pub(super) fn pointer_to(&mut self, space: u32, pointee: TypeId) -> Result<Id> {
        let (class, pointee) = (storage_class(space)?, self.stored(pointee).id);
        Ok(self.code.pointer(class, pointee))
    }

    /// The type of a value of which more is known than `ty` says.
    #[inline(always)]
    pub(super) fn type_given(&mut self, ty: TypeId, fact: Fact) -> Result<Id> {
        if let Fact::Unknown = fact { self.value_type(ty) } else { self.refined_type(ty, fact) }
    }

    fn refined_type(&mut self, ty: TypeId, fact: Fact) -> Result<Id> {
        match (fact, &self.module[ty]) {
            (Fact::Handle(handle), _) => Ok(handle.declare(&mut self.code)),
            (Fact::PointsTo(pointee), &Type::Pointer { pointee: None, space }) => self.pointer_to(space, pointee),
            (Fact::PointsToBase(base), &Type::Pointer { pointee: None, space }) => {
                let (class, pointee) = (storage_class(space)?, base.declare_in_memory(&mut self.code));
                Ok(self.code.pointer(class, pointee))
            }
            _ => self.value_type(ty),
        }
    }

    pub(super) fn size_of(&self, ty: TypeId) -> Result<u64> {
        self.layout.size_of(&self.module.types, ty).map_or_else(|| refuse("memory of a type without a size"), Ok)
    }

    pub(super) fn alignment_of(&self, ty: TypeId) -> u64 {
        self.layout.align_of(&self.module.types, ty).unwrap_or(1)
    }

    /// Each member's offset and type.
    pub(super) fn members(&self, ty: TypeId) -> Result<Vec<(u64, TypeId)>> {
        match self.module[ty] {
            Type::Array { element, count: count @ ..=limits::COMPOSITE_PARTS } => {
                let stride = self.size_of(ty)? / count.max(1);
                Ok((0..count).map(|index| (index * stride, element)).collect())
            }
            Type::Struct { ref fields, .. } => {
                self.size_of(ty)?;
                Ok(self.layout.field_offsets(&self.module.types, ty).zip(fields.iter().copied()).collect())
            }
            _ => refuse("so long an array as one value"),
        }
    }

    #[inline]
    pub(super) fn stored(&mut self, ty: TypeId) -> Stored {
        self.types.stored[ty.index()].unwrap_or_else(|| self.new_stored(ty))
    }

    #[inline(never)]
    fn new_stored(&mut self, ty: TypeId) -> Stored {
        let size = self.size_of(ty).ok();
        let stored =
            size.and_then(|size| self.faithful(ty, size)).unwrap_or_else(|| self.integers(ty, size.unwrap_or(1)));
        if stored.is_faithful {
            self.types.origins.entry(stored.id).or_insert(ty);
        }
        self.types.stored[ty.index()] = Some(stored);
        stored
    }

    fn faithful(&mut self, ty: TypeId, size: u64) -> Option<Stored> {
        let plain = |id| Stored { id, is_faithful: true, is_long: false, natural_alignment: size };
        match self.module[ty] {
            Type::Pointer { .. } | Type::Target { .. } if size * 8 != self.code.address_bits().into() => None,
            Type::Pointer { .. } | Type::Target { .. } => self.value_type(ty).ok().map(plain),
            Type::Array { element, count: count @ 1.. } => {
                let inner = self.member(element)?;
                let is_long = inner.is_long || count > limits::COMPOSITE_PARTS;
                Some(Stored { id: self.code.array(inner.id, count), is_long, ..inner })
            }
            Type::Struct { ref fields, .. } if fields.len() <= limits::FIELDS => self.faithful_struct(ty, size),
            _ => {
                let shape = self.shape_if_any(ty).filter(|shape| shape.is_native())?;
                (size == u64::from(shape.bits / 8 * shape.lanes.next_power_of_two()))
                    .then(|| plain(self.code.type_for(shape)))
            }
        }
    }

    /// As a member, a pointer that leads to a structure points to bytes, so that no type needs itself.
    fn member(&mut self, ty: TypeId) -> Option<Stored> {
        let inside = |&ty: &TypeId| match self.module[ty] {
            Type::Pointer { pointee, .. } => pointee,
            Type::Array { element, .. } => Some(element),
            _ => None,
        };
        let last = std::iter::successors(Some(ty), inside).last()?;
        match (&self.module[ty], &self.module[last]) {
            (&Type::Pointer { space, .. }, Type::Struct { .. }) => {
                let id = self.pointer_to(space, TypeId::I8).ok()?;
                Some(Stored { id, is_faithful: true, is_long: false, natural_alignment: self.size_of(ty).ok()? })
            }
            _ => Some(self.stored(ty)).filter(|stored| stored.is_faithful),
        }
    }

    fn faithful_struct(&mut self, ty: TypeId, size: u64) -> Option<Stored> {
        let Type::Struct { name, packed, .. } = self.module[ty] else { return None };
        let (mut ids, mut end, mut natural_alignment, mut is_long) = (Vec::new(), 0u64, 1, false);
        for (offset, field) in self.members(ty).ok()? {
            let member = self.member(field)?;
            let alignment = if packed { 1 } else { member.natural_alignment };
            end =
                end.checked_next_multiple_of(alignment).filter(|&start| start == offset)? + self.size_of(field).ok()?;
            (natural_alignment, is_long) = (natural_alignment.max(alignment), is_long || member.is_long);
            ids.push(Operand::Id(member.id));
        }
        end.checked_next_multiple_of(natural_alignment).filter(|&whole| whole == size)?;
        let id = self.code.declare_distinct(Op::TypeStruct, 0, ids);
        if packed {
            self.code.decorate(id, Decoration::CPacked, &[]);
        }
        self.name(id, name.unwrap_or_default());
        Some(Stored { id, is_faithful: true, is_long, natural_alignment })
    }

    /// A structure stays one, since a kernel may take it by value.
    fn integers(&mut self, ty: TypeId, size: u64) -> Stored {
        let word = self.alignment_of(ty).min(size.max(1)).min(u64::from(self.code.address_bits() / 8));
        let integer = self.code.int(word as u32 * 8);
        let mut id = if size > word { self.code.array(integer, size / word) } else { integer };
        if matches!(self.module[ty], Type::Struct { .. }) {
            id = self.code.declare_distinct(Op::TypeStruct, 0, [Operand::Id(id)]);
        }
        Stored { id, is_faithful: false, is_long: false, natural_alignment: word }
    }
}
