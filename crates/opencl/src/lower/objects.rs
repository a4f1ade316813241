//! Objects: where they are, and reading, writing and initializing them.

use kferry_builtins::{Scalar, Space};
use kferry_ir::{self as ir, Id, Operand};
use kferry_spirv::spec::{Decoration, MemoryAccess, Op, StorageClass};
use smallvec::SmallVec;

use super::Lowering;
use crate::limits::with_stack;
use crate::tree::{Expr, Expression, Initial, Node, Swizzle, Var};
use crate::types::{Type, VOLATILE};

#[derive(Clone, Copy)]
pub enum Storage {
    None,
    /// Its own initializer is being lowered.
    BeingMade,
    Value(Id),
    Memory(Id),
}

/// The type says how the object is aligned, and whether it is volatile.
#[derive(Clone, Copy)]
pub struct Memory {
    pub pointer: Id,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub enum Location {
    Value(Id),
    Memory(Memory),
    /// So many lanes of a vector.
    Lanes(Memory, Swizzle, u8),
}

impl Lowering<'_> {
    pub fn variable(&mut self, variable: Var) -> Storage {
        if matches!(self.variables[variable.0 as usize], Storage::None) {
            let is_private = self.unit[variable].ty.space == Some(Space::Private);
            let pointer = if is_private { self.private_variable(variable) } else { self.module_variable(variable) };
            self.variables[variable.0 as usize] = Storage::Memory(pointer);
        }
        self.variables[variable.0 as usize]
    }

    fn private_variable(&mut self, variable: Var) -> Id {
        let pointer = self.temporary(self.unit[variable].ty).pointer;
        if let Some(name) = self.unit[variable].name.filter(|_| self.options.source_lines) {
            self.builder.name(pointer, self.unit.symbols.text(name));
        }
        pointer
    }

    pub fn temporary(&mut self, ty: Type) -> Memory {
        let pointee = self.memory_type(ty);
        let pointer = self.builder.variable(pointee);
        self.builder.decorate(pointer, Decoration::Alignment, &[self.unit.types.alignment(ty) as u32]);
        Memory { pointer, ty: ty.in_space(Space::Private) }
    }

    /// Gives a variable its first value. One that never gets another needs no memory.
    pub fn bind(&mut self, variable: Var, value: Id, may_be_skipped: bool) {
        let (ty, is_unused) = (self.unit[variable].ty, matches!(self.variables[variable.0 as usize], Storage::None));
        if is_unused && !may_be_skipped && !self.unit[variable].needs_memory && !ty.has(VOLATILE) {
            self.variables[variable.0 as usize] = Storage::Value(value);
        } else if let Storage::Memory(pointer) = self.variable(variable) {
            self.store(Memory { pointer, ty }, value);
        }
    }

    pub fn initialize(&mut self, variable: Var) {
        let (unit, ty) = (self.unit, self.unit[variable].ty);
        match &unit[variable].initial {
            _ if ty.space != Some(Space::Private) => {}
            &Initial::Value(value) => {
                let value = self.value(value);
                self.bind(variable, value, self.current.is_some_and(|function| unit[function].has_goto));
            }
            Initial::Pieces(pieces) => {
                let Storage::Memory(pointer) = self.variable(variable) else { return };
                let is_constant = |piece: &&(u64, Expr)| unit.constant(piece.1).is_some();
                let covered: u64 = pieces.iter().filter_map(|piece| unit.types.size(unit[piece.1].ty)).sum();
                let is_stored_whole = Some(covered) == unit.types.size(ty)
                    && (pieces.len() <= 16 || !pieces.iter().any(|piece| is_constant(&piece)));
                let whole = Memory { pointer, ty };
                if !is_stored_whole {
                    let template = self.template(ty, pieces);
                    self.copy(whole, template);
                }
                for &(offset, piece) in pieces.iter().filter(|piece| is_stored_whole || !is_constant(piece)) {
                    let part = self.part_at(whole, offset, unit[piece].ty);
                    self.assign(Location::Memory(part), piece);
                }
            }
            Initial::None | Initial::Text(_) => {}
        }
    }

    /// The part of type `wanted` at an offset.
    fn part_at(&mut self, whole: Memory, offset: u64, wanted: Type) -> Memory {
        let types = &self.unit.types;
        let fields = types.record(whole.ty).filter(|record| !record.is_union).map(|record| &record.fields);
        let field = fields.and_then(|fields| fields.partition_point(|field| field.offset <= offset).checked_sub(1));
        let element = types
            .element(whole.ty)
            .and_then(|(element, _)| Some((element, types.size(element).filter(|&size| size > 0)?)));
        let (part, start) = match (element, field) {
            _ if whole.ty.is(wanted) => return whole,
            (Some((ty, stride)), _) => {
                let index = self.size(offset / stride);
                (self.inside(whole, index, ty), offset - offset % stride)
            }
            (_, Some(index)) => (self.field(whole, index as u32), types.field(whole.ty, index as u32).1),
            _ => return self.at_offset(whole, offset, types.part(whole.ty, wanted, offset)),
        };
        self.part_at(part, offset - start, wanted)
    }

    /// An array's element, or a structure's member.
    fn inside(&mut self, whole: Memory, index: Id, ty: Type) -> Memory {
        let (pointer_type, zero) = (self.pointer_to(ty), self.size(0));
        Memory {
            pointer: self.builder.value(Op::InBoundsPtrAccessChain, pointer_type, &[whole.pointer, zero, index]),
            ty,
        }
    }

    pub fn first_element(&mut self, array: Memory, element: Type) -> Memory {
        if self.unit.types.size(array.ty).is_none_or(|size| size == 0) {
            return self.viewed(array.pointer, element);
        }
        let zero = self.size(0);
        self.inside(array, zero, element)
    }

    fn field(&mut self, whole: Memory, index: u32) -> Memory {
        let types = &self.unit.types;
        let (ty, offset) = types.field(whole.ty.or_in_space(Space::Private), index);
        if types.record(whole.ty).is_some_and(|record| record.is_union) || types.size(ty).is_none_or(|size| size == 0) {
            return self.at_offset(whole, offset, ty);
        }
        let members = &self.layout(whole.ty).members;
        let place = members.partition_point(|member| member.0 < offset);
        let member = members[place].1;
        let pointer_type = self.builder.pointer(ty.space.unwrap_or(Space::Private).storage_class(), member);
        let operands = [whole.pointer, self.builder.u32(0), self.builder.u32(place as u32)];
        let pointer = self.builder.value(Op::InBoundsPtrAccessChain, pointer_type, &operands);
        self.viewed(pointer, ty)
    }

    fn at_offset(&mut self, whole: Memory, offset: u64, ty: Type) -> Memory {
        if offset == 0 {
            return self.viewed(whole.pointer, ty);
        }
        let (bytes, offset) = (self.viewed(whole.pointer, Type::CHAR).pointer, self.size(offset));
        let pointer = self.builder.value(Op::InBoundsPtrAccessChain, self.builder.type_of(bytes), &[bytes, offset]);
        self.viewed(pointer, ty)
    }

    pub fn viewed(&mut self, pointer: Id, ty: Type) -> Memory {
        let pointee = self.memory_type(ty);
        Memory { pointer: self.builder.point_to(pointee, pointer), ty }
    }

    pub fn location(&mut self, expr: Expr) -> Location {
        let Expression { kind, ty, .. } = self.unit[expr];
        match kind {
            Node::Variable(variable) | Node::Literal(variable) => {
                if matches!(kind, Node::Literal(_)) {
                    self.initialize(variable);
                }
                match self.variable(variable) {
                    Storage::Memory(pointer) => Location::Memory(self.viewed(pointer, ty)),
                    Storage::Value(value) => Location::Value(value),
                    Storage::None | Storage::BeingMade => unreachable!("code is lowered after what it names is made"),
                }
            }
            Node::Dereference(pointer) => Location::Memory(Memory { pointer: self.value(pointer), ty }),
            Node::Field(whole, index) => {
                let memory =
                    if self.unit[whole].kind.names_object() { self.memory(whole) } else { self.private_copy(whole) };
                Location::Memory(self.field(memory, index))
            }
            Node::Swizzle(vector, swizzle) => match with_stack(|| self.location(vector)) {
                Location::Memory(memory) => Location::Lanes(memory, swizzle, ty.lanes()),
                other => {
                    let whole = self.read(other);
                    Location::Value(self.pick(whole, swizzle, ty.lanes()))
                }
            },
            Node::Lane(vector, index) => match (with_stack(|| self.location(vector)), self.value(index)) {
                (Location::Memory(memory), index) => Location::Memory(self.lane(memory, index)),
                (other, index) => {
                    let (whole, lane) = (self.read(other), self.value_type(ty));
                    Location::Value(self.builder.value(Op::VectorExtractDynamic, lane, &[whole, index]))
                }
            },
            _ => Location::Value(self.value(expr)),
        }
    }

    /// Where an object is that is known to be in memory, or the value of an array or a record.
    pub fn memory(&mut self, expr: Expr) -> Memory {
        let Expression { kind, ty, .. } = self.unit[expr];
        match with_stack(|| self.location(if let Node::Load(object) = kind { object } else { expr })) {
            Location::Value(pointer) => Memory { pointer, ty },
            Location::Memory(memory) | Location::Lanes(memory, ..) => memory,
        }
    }

    /// A record's value, in memory of its own.
    pub fn private_copy(&mut self, expr: Expr) -> Memory {
        let source = self.memory(expr);
        if matches!(self.unit[expr].kind, Node::Call(..) | Node::Conditional(..)) {
            return Memory { ty: source.ty.in_space(Space::Private), ..source };
        }
        let copy = self.temporary(self.unit[expr].ty);
        self.copy(copy, source);
        copy
    }

    fn lane(&mut self, vector: Memory, index: Id) -> Memory {
        let scalar = vector.ty.as_number().map_or(Scalar::Int, |number| number.0);
        let ty = self.unit.types.part(vector.ty, Type::scalar(scalar), 0);
        let first = self.viewed(vector.pointer, ty).pointer;
        Memory {
            pointer: self.builder.value(Op::InBoundsPtrAccessChain, self.builder.type_of(first), &[first, index]),
            ty,
        }
    }

    fn pick(&mut self, vector: Id, swizzle: Swizzle, count: u8) -> Id {
        let last = self.builder.lanes(self.builder.type_of(vector)).1 - 1;
        match swizzle.lanes(count).map(|lane| lane.min(last)).collect::<SmallVec<[u32; 16]>>()[..] {
            [lane] => self.builder.extract(vector, lane),
            ref lanes => self.builder.shuffle([vector; 2], lanes),
        }
    }

    fn access(&self, alignment: u64, is_volatile: bool) -> [Operand; 2] {
        let mask = MemoryAccess::Aligned.0 | if is_volatile { MemoryAccess::Volatile.0 } else { 0 };
        [mask, alignment as u32].map(Operand::Literal)
    }

    pub fn read(&mut self, location: Location) -> Id {
        match location {
            Location::Value(value) => value,
            Location::Memory(memory) => self.load(memory),
            Location::Lanes(memory, swizzle, count) => {
                let whole = self.load(memory);
                self.pick(whole, swizzle, count)
            }
        }
    }

    fn load(&mut self, Memory { pointer, ty }: Memory) -> Id {
        let (stored, access) = (self.memory_type(ty), self.access(self.unit.types.alignment(ty), ty.has(VOLATILE)));
        let value = self.builder.value_with(Op::Load, stored, [Operand::Id(pointer)].into_iter().chain(access));
        if !ty.is(Type::BOOL) {
            return value;
        }
        let (bool, zero) = (self.builder.bool(), self.builder.constant(stored, 0));
        self.builder.value(Op::INotEqual, bool, &[value, zero])
    }

    fn store(&mut self, Memory { pointer, ty }: Memory, value: Id) {
        let value = if ty.is(Type::BOOL) { self.convert(value, ty, Type::CHAR) } else { value };
        let access = self.access(self.unit.types.alignment(ty), ty.has(VOLATILE));
        self.builder.effect_with(Op::Store, Operand::ids(&[pointer, value]).chain(access));
    }

    pub fn write(&mut self, location: Location, value: Id) {
        let (memory, swizzle, count) = match location {
            Location::Value(_) => unreachable!("what is assigned to is kept in memory"),
            Location::Memory(memory) => return self.store(memory, value),
            Location::Lanes(memory, swizzle, count) => (memory, swizzle, count),
        };
        // Another work-item may be writing the other lanes.
        let mut whole = (memory.ty.space == Some(Space::Private)).then(|| self.load(memory));
        for (lane, index) in swizzle.lanes(count).zip(0..).filter(|&(lane, _)| lane < memory.ty.lanes().into()) {
            let part = if count == 1 { value } else { self.builder.extract(value, index) };
            match &mut whole {
                Some(whole) => *whole = self.builder.insert(*whole, part, lane),
                None => {
                    let lane = self.builder.u32(lane);
                    let target = self.lane(memory, lane);
                    self.store(target, part);
                }
            }
        }
        whole.inspect(|&whole| self.store(memory, whole));
    }

    pub fn assign(&mut self, target: Location, source: Expr) {
        match target {
            Location::Memory(target) if self.unit.types.is_aggregate(target.ty) => {
                let source = self.memory(source);
                self.copy(target, source);
            }
            _ => {
                let value = self.value(source);
                self.write(target, value);
            }
        }
    }

    pub fn copy(&mut self, to: Memory, from: Memory) {
        let types = &self.unit.types;
        let size = self.size(types.size(to.ty).unwrap_or(0));
        let alignment = types.alignment(to.ty).min(types.alignment(from.ty));
        self.copy_bytes([to.pointer, from.pointer], size, alignment, to.ty.has(VOLATILE) || from.ty.has(VOLATILE));
    }

    pub fn copy_bytes(&mut self, pointers: [Id; 2], size: Id, alignment: u64, is_volatile: bool) {
        if self.builder.constant_bits(size) != Some(0) {
            let [to, from] = pointers.map(|pointer| self.viewed(pointer, Type::CHAR).pointer);
            self.builder.effect_with(
                Op::CopyMemorySized,
                Operand::ids(&[to, from, size]).chain(self.access(alignment, is_volatile)),
            );
        }
    }

    /// The same address, as another type of pointer.
    pub fn convert_pointer(&mut self, pointer: Id, to: Id) -> Id {
        let (ir::Type::Pointer { class: old, .. }, ir::Type::Pointer { class: new, pointee }) =
            (self.builder.ty(self.builder.type_of(pointer)), self.builder.ty(to))
        else {
            return pointer;
        };
        let retyped = self.builder.point_to(pointee, pointer);
        match new {
            _ if new == old => retyped,
            StorageClass::Generic => self.builder.value(Op::PtrCastToGeneric, to, &[retyped]),
            _ => self.builder.value(Op::GenericCastToPtr, to, &[retyped]),
        }
    }
}
