//! The SPIR-V types of values and of memory.

use std::rc::Rc;

use kferry_builtins::{Base, Space};
use kferry_ir::{Id, Operand};
use kferry_spirv::spec::{Decoration, Op};

use super::Lowering;
use crate::limits::with_stack;
use crate::types::{Record, Type, TypeKind};

/// A type in memory. A driver lays it out by natural alignment, so what else the source asks for is written in it.
#[derive(Clone)]
pub struct Layout {
    pub id: Id,
    natural_alignment: u64,
    /// Of a structure: each member's offset and type, padding included.
    pub members: Rc<[(u64, Id)]>,
}

impl Lowering<'_> {
    /// An array or a record has none.
    #[inline]
    pub fn value_type(&mut self, ty: Type) -> Id {
        if self.value_types[ty.index()] == 0 {
            self.value_types[ty.index()] = match self.unit.types.as_base(ty) {
                Some(base) => self.base_type(base),
                None => self.pointer_to(self.unit.types.pointee(ty).unwrap_or(ty)),
            };
        }
        self.value_types[ty.index()]
    }

    fn base_type(&mut self, base: Base) -> Id {
        if base == Base::Sampler && self.options.for_spir {
            self.builder.int(32)
        } else {
            base.declare(&mut self.builder)
        }
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Id {
        let inner = self.memory_type(pointee);
        self.builder.pointer(pointee.space.unwrap_or(Space::Private).storage_class(), inner)
    }

    #[inline]
    pub fn memory_type(&mut self, ty: Type) -> Id {
        self.layout(ty).id
    }

    pub fn layout(&mut self, ty: Type) -> &Layout {
        if self.layouts[ty.index()].is_none() {
            self.layouts[ty.index()] = Some(with_stack(|| self.new_layout(ty)));
        }
        self.layouts[ty.index()].as_ref().expect("it has been made")
    }

    fn new_layout(&mut self, ty: Type) -> Layout {
        let types = &self.unit.types;
        let size = types.size(ty).unwrap_or(0);
        let (id, natural_alignment) = match (types.kind(ty), types.record(ty)) {
            // SPIR-V has no empty array, and a pointer to an incomplete type needs no more than a byte.
            _ if size == 0 => (self.builder.int(8), 1),
            (TypeKind::Array(element, length), _) => {
                let &Layout { id, natural_alignment, .. } = self.layout(element);
                (self.builder.array(id, length.unwrap_or(1)), natural_alignment)
            }
            (_, Some(record)) => return self.record_layout(record, size),
            (TypeKind::Pointer(_) | TypeKind::Sampler, _) => (self.value_type(ty), size),
            _ => (types.as_base(ty).expect("the other kinds are above").declare_in_memory(&mut self.builder), size),
        };
        Layout { id, natural_alignment, members: Rc::default() }
    }

    /// As a field, a pointer that leads to a record points to bytes, so that no type needs itself.
    fn field_layout(&mut self, ty: Type) -> (Id, u64) {
        let types = &self.unit.types;
        let leads_to_record = |&pointee: &Type| {
            let inside = std::iter::successors(Some(pointee), |&ty| {
                types.pointee(ty).or(types.element(ty).map(|element| element.0))
            });
            inside.last().is_some_and(|last| types.record(last).is_some())
        };
        match (types.pointee(types.innermost(ty)).filter(leads_to_record), types.element(ty)) {
            (Some(_), Some((element, length))) => {
                let (id, alignment) = self.field_layout(element);
                (self.builder.array(id, length.unwrap_or(1)), alignment)
            }
            (Some(pointee), None) => (self.pointer_to(pointee.carried_to(Type::VOID)), types.alignment(ty.plain())),
            (None, _) => (self.memory_type(ty), self.layout(ty).natural_alignment),
        }
    }

    /// A union is integers with no gap, so that a copy of it keeps every byte.
    fn record_layout(&mut self, record: &Record, size: u64) -> Layout {
        let (mut members, mut end, mut natural_alignment, mut is_packed) = (Vec::new(), 0, 1, false);
        let mut parts = Vec::new();
        if let Some(member) = self.union_member(record, size) {
            parts.push((0, size, self.field_layout(member)));
        } else if record.is_union {
            let word = record.alignment.min(u64::from(self.options.target.address_bits / 8));
            parts.push((0, size, (self.integers(word, size), word)));
        } else {
            for field in &record.fields {
                let size = self.unit.types.size(field.ty).filter(|&size| size > 0);
                parts.extend(size.map(|size| (field.offset, size, self.field_layout(field.ty))));
            }
        }
        for &(offset, _, (_, alignment)) in &parts {
            natural_alignment = natural_alignment.max(alignment);
            is_packed |= offset % alignment != 0 || !size.is_multiple_of(alignment) || alignment > record.alignment;
        }
        let naturally = |end: u64, alignment: u64| if is_packed { end } else { end.next_multiple_of(alignment) };
        for (offset, size, (id, alignment)) in parts {
            if naturally(end, alignment) != offset {
                members.push((end, self.integers(1, offset - end)));
            }
            members.push((offset, id));
            end = offset + size;
        }
        if naturally(end, natural_alignment) != size {
            members.push((end, self.integers(1, size - end)));
        }
        let id = self.builder.declare_distinct(Op::TypeStruct, 0, members.iter().map(|member| Operand::Id(member.1)));
        if is_packed {
            self.builder.decorate(id, Decoration::CPacked, &[]);
        }
        if let Some(name) = record.name {
            let keyword: &[u8] = if record.is_union { b"union." } else { b"struct." };
            self.builder.name(id, &[keyword, self.unit.symbols.text(name)].concat());
        }
        Layout { id, natural_alignment: if is_packed { 1 } else { natural_alignment }, members: members.into() }
    }

    /// SPIR shows a union as its most aligned field. We do too, where that is a number that has all of its bytes.
    fn union_member(&self, record: &Record, size: u64) -> Option<Type> {
        let fills = |ty: &Type| {
            ty.as_number().is_some_and(|(scalar, lanes)| u64::from(scalar.bits() / 8 * u32::from(lanes)) == size)
                && ty.lanes() != 3
        };
        let mut fields = record.fields.iter().map(|field| field.ty.plain());
        (record.is_union && !record.has_pointer && self.options.for_spir).then(|| fields.find(fills))?
    }

    /// An array of `size` bytes, in integers of `word` bytes.
    pub fn integers(&mut self, word: u64, size: u64) -> Id {
        let integer = self.builder.int(word as u32 * 8);
        self.builder.array(integer, size.div_ceil(word))
    }
}
