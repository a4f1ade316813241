//! Addresses: stepping through memory, and casts to integers and between address spaces.

use kferry_ir::Id;
use kferry_llvm::{BinaryOp, Flags, InstId, Type, TypeId, Value};
use kferry_spirv::spec::{Op, StorageClass};
use smallvec::{SmallVec, smallvec};

use super::legal::Number;
use super::types::{space_name, storage_class};
use super::{Result, Translator, refuse};

impl Translator<'_> {
    /// A value that really is a pointer, and no handle.
    pub(super) fn pointer(&mut self, value: Value) -> Result<Id> {
        Ok(self.pointer_and_pointee(value)?.0)
    }

    #[inline(always)]
    pub(super) fn pointer_and_pointee(&mut self, value: Value) -> Result<(Id, Id)> {
        let id = self.value(value)?;
        match self.code.target(id) {
            Some((_, pointee)) => Ok((id, pointee)),
            None => refuse("an image, a sampler or the like that is used as an address"),
        }
    }

    /// The same address, as a pointer to another type.
    #[inline]
    pub(super) fn view(&mut self, pointer: Id, pointee: Id) -> Id {
        match self.code.target(pointer) {
            Some((class, known)) if known != pointee => {
                let ty = self.code.pointer(class, pointee);
                self.code.emit(Op::Bitcast, ty, &[pointer])
            }
            _ => pointer,
        }
    }

    /// Pointers are compared as integers, which every version of SPIR-V can do.
    #[inline]
    pub(super) fn number_or_address(&mut self, value: Value) -> Result<Number> {
        let Type::Pointer { space, .. } = self.module[self.type_of(value)] else { return self.number(value) };
        let shape = self.code.address_shape();
        // On some devices a private or local null pointer is not 0.
        if self.module.constant_kind(value).is_some_and(|kind| kind.is_zero()) && matches!(space, 1 | 2 | 4) {
            return Ok(self.code.number(shape, 0));
        }
        let pointer = self.pointer(value)?;
        self.check_unmoved(pointer, self.type_of(value))?;
        Ok(self.code.apply(Op::ConvertPtrToU, shape, [shape.of(pointer)]))
    }

    /// Where a variable has had to move to another space, its address must keep its SPIR-V type.
    pub(super) fn check_unmoved(&self, id: Id, ty: TypeId) -> Result<()> {
        match (self.code.target(id), &self.module[ty]) {
            (Some((class, _)), &Type::Pointer { space, .. }) if class != storage_class(space)? => {
                refuse(format!("this use of a variable that has had to move to {} memory", space_name(class)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn pointer_from(&mut self, number: Number, ty: TypeId, inst: Option<InstId>) -> Result<Id> {
        let made = if let Some(inst) = inst { self.inferred_type(inst)? } else { self.value_type(ty)? };
        match self.code.ty(made) {
            kferry_ir::Type::Pointer { .. } => {
                let address = self.code.address_shape();
                let address = self.code.resize(number, address.bits, false);
                Ok(self.code.emit(Op::ConvertUToPtr, made, &[address.id]))
            }
            _ if self.code.made_by(made).0 == Op::TypeSampler => self.cast_to(number.id, made),
            _ => refuse("an integer that is used as an image, an event or the like"),
        }
    }

    pub(super) fn cast_space(&mut self, value: Value, ty: TypeId) -> Result<Id> {
        let id = self.value(value)?;
        self.move_to_space(id, self.module.types.address_space(ty).unwrap_or_default())
    }

    pub(super) fn move_to_space(&mut self, id: Id, space: u32) -> Result<Id> {
        let (Some((from, pointee)), to) = (self.code.target(id), storage_class(space)?) else { return Ok(id) };
        let ty = self.code.pointer(to, pointee);
        let op = match (from, to) {
            _ if from == to => return Ok(id),
            (StorageClass::UniformConstant, _) | (_, StorageClass::UniformConstant) => None,
            (StorageClass::Generic, _) => Some(Op::GenericCastToPtr),
            (_, StorageClass::Generic) => Some(Op::PtrCastToGeneric),
            _ => None,
        };
        match op {
            _ if self.code.made_by(id).0 == Op::ConstantNull => Ok(self.code.null(ty)),
            Some(op) => Ok(self.code.emit(op, ty, &[id])),
            None => refuse(format!("a cast from {} memory to {} memory", space_name(from), space_name(to))),
        }
    }

    pub(super) fn cast_spaces_of_lanes(&mut self, value: Value, ty: TypeId) -> Result<Id> {
        let (vector, lane_type) = (self.number(value)?, self.module.types.scalar(self.type_of(value)));
        let mut lanes = self.code.each_lane(vector);
        for lane in &mut lanes {
            let pointer = self.pointer_from(*lane, lane_type, None)?;
            let moved = self.move_to_space(pointer, self.module.types.address_space(ty).unwrap_or_default())?;
            *lane = self.code.apply(Op::ConvertPtrToU, lane.shape, [lane.shape.of(moved)]);
        }
        Ok(self.code.make_lanes(vector.shape, |_, place| lanes[place as usize]).id)
    }

    pub(super) fn element_pointer(
        &mut self,
        source: TypeId,
        pointer: Value,
        indexes: &[Value],
        ty: TypeId,
        flags: Flags,
    ) -> Result<Id> {
        if let Some(lanes) = self.module.types.lanes(ty) {
            let (base, offset) = (self.number_or_address(pointer)?, self.offset(source, indexes, lanes)?);
            let base = self.code.spread(base, lanes);
            return Ok(self.code.binary(BinaryOp::Add, base, offset).id);
        }
        let op = if flags.contains(Flags::INBOUNDS) { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
        let base = self.pointer(pointer)?;
        if indexes.is_empty() {
            return Ok(base);
        } else if source != TypeId::I8
            && let Some(made) = self.typed_chain(op, source, base, indexes)?
        {
            return Ok(made);
        }
        let offset = self.offset(source, indexes, 1)?;
        Ok(match self.code.constant_bits(offset.id) {
            Some(known) => self.step_by(op, base, known),
            None => self.step_by_bytes(op, base, offset),
        })
    }

    fn typed_chain(&mut self, op: Op, source: TypeId, base: Id, indexes: &[Value]) -> Result<Option<Id>> {
        let stored = self.stored(source);
        let (mut part, mut operands): (Id, SmallVec<[Id; 6]>) = (stored.id, smallvec![base]);
        if !stored.is_faithful {
            return Ok(None);
        }
        for (place, &index) in indexes.iter().enumerate() {
            let index = self.number(index)?;
            let known = self.code.constant_bits(index.id);
            if place > 0 {
                // An index into a vector of one has no counterpart, and LLVM lets one into an array leave it.
                let is_inside = |count| known.is_none_or(|known| known < u64::from(count));
                let inner = self
                    .code
                    .part_count(part)
                    .filter(|&count| is_inside(count))
                    .and(self.code.part_type(part, known.unwrap_or(0) as u32));
                let Some(inner) = inner else { return Ok(None) };
                part = inner;
            }
            let is_usable = matches!(index.shape.bits, 32 | 64) && index.shape.bits <= self.code.address_bits();
            let bits = if is_usable { index.shape.bits } else { self.code.address_bits() };
            operands.push(self.code.resize(index, bits, true).id);
        }
        operands[0] = self.view(base, stored.id);
        Ok(Some(self.chain(op, part, &operands)))
    }

    /// `operands` start with the base.
    fn chain(&mut self, op: Op, pointee: Id, operands: &[Id]) -> Id {
        let class = self.code.target(operands[0]).map_or(StorageClass::Function, |target| target.0);
        let ty = self.code.pointer(class, pointee);
        self.code.emit(op, ty, operands)
    }

    /// How many bytes the indexes lead on from the base.
    fn offset(&mut self, source: TypeId, indexes: &[Value], lanes: u32) -> Result<Number> {
        let address = self.code.address_shape();
        let (mut known, mut unknown, mut ty) = (0u64, None, source);
        for (place, &index) in indexes.iter().enumerate() {
            let number = self.number(index)?;
            if place > 0 && matches!(self.module[ty], Type::Struct { .. }) {
                let field = self.code.lane(number, 0);
                let field = self.code.constant_bits(field.id).unwrap_or_default();
                let offset = self.layout.field_offsets(&self.module.types, ty).nth(field as usize);
                let Some((offset, inner)) = offset.zip(self.module.types.member(ty, field)) else {
                    return refuse("this field");
                };
                (known, ty) = (known.wrapping_add(offset), inner);
                continue;
            } else if place > 0 {
                ty = self.module.types.member(ty, 0).unwrap_or(ty);
            }
            let (size, number) = (self.size_of(ty)?, self.code.resize(number, address.bits, true));
            if let Some(count) = self.code.constant_bits(number.id) {
                known = known.wrapping_add(count.wrapping_mul(size));
            } else {
                let number = self.code.spread(number, lanes);
                let bytes = if size == 1 { number } else { self.code.with(BinaryOp::Mul, number, size) };
                unknown = Some(unknown.map_or(bytes, |earlier| self.code.binary(BinaryOp::Add, earlier, bytes)));
            }
        }
        Ok(match unknown {
            Some(unknown) => self.code.with(BinaryOp::Add, unknown, known),
            None => self.code.number(super::legal::Shape { lanes, ..address }, known),
        })
    }

    pub(super) fn step_by_bytes(&mut self, op: Op, base: Id, offset: Number) -> Id {
        let byte = self.code.int(8);
        let bytes = self.view(base, byte);
        self.chain(op, byte, &[bytes, offset.id])
    }

    /// Names the part at that offset, if the base's type has one there.
    pub(super) fn step_by(&mut self, op: Op, base: Id, offset: u64) -> Id {
        let address = self.code.address_shape();
        if offset == 0 {
            return base;
        }
        let signed = if address.bits == 32 { i64::from(offset as i32) } else { offset as i64 };
        let pointee = self.code.target(base).map_or(0, |target| target.1);
        let Some((path, part)) = self.path_to(pointee, signed) else {
            let offset = self.code.number(address, offset);
            return self.step_by_bytes(op, base, offset);
        };
        let mut operands: SmallVec<[Id; 6]> = smallvec![base, self.code.number(address, path[0]).id];
        operands.extend(path[1..].iter().map(|&index| self.code.u32(index as u32)));
        self.chain(op, part, &operands)
    }

    /// The indexes that lead from a `pointee` to the start of something, and that thing's type.
    fn path_to(&self, pointee: Id, offset: i64) -> Option<(SmallVec<[u64; 6]>, Id)> {
        let (mut ty, mut part) = (*self.types.origins.get(&pointee)?, pointee);
        let size = i64::try_from(self.size_of(ty).ok()?).ok().filter(|&size| size > 0)?;
        let (mut path, mut rest): (SmallVec<[u64; 6]>, _) =
            (smallvec![(offset / size) as u64], u64::try_from(offset % size).ok()?);
        while rest != 0 {
            let (index, start) = match self.module[ty] {
                Type::Struct { .. } => (0..)
                    .zip(self.layout.field_offsets(&self.module.types, ty))
                    .take_while(|field| field.1 <= rest)
                    .last()?,
                Type::Array { element, count } if count < 1 << 31 => {
                    let stride = self.size_of(element).ok()?;
                    Some((rest.checked_div(stride)?, rest - rest % stride)).filter(|found| found.0 < count)?
                }
                _ => return None,
            };
            (ty, part, rest) =
                (self.module.types.member(ty, index)?, self.code.part_type(part, index as u32)?, rest - start);
            path.push(index);
        }
        Some((path, part))
    }
}
