//! Variables of functions, loads and stores.

use kferry_ir::{Id, Operand};
use kferry_llvm::{Align, Flags, Inst, InstId, Type, TypeId, Value};
use kferry_spirv::spec::{MemoryAccess, Op};

use super::facts::Fact;
use super::inputs::built_in_variable;
use super::legal::Shape;
use super::{Result, Translator, refuse};

/// A place in memory, and how to access it.
#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Id,
    pub alignment: u64,
    pub is_volatile: bool,
}

impl Place {
    pub fn access(self) -> [Operand; 2] {
        let mask = MemoryAccess::Aligned.0 | if self.is_volatile { MemoryAccess::Volatile.0 } else { 0 };
        [mask, self.alignment.clamp(1, 1 << 31) as u32].map(Operand::Literal)
    }
}

/// The offset and width, in bits, of each of the native integers that cover just the bytes of a number.
fn chunks(shape: Shape) -> impl Iterator<Item = (u32, u32)> {
    let end = (shape.bits * shape.lanes).next_multiple_of(8);
    let chunk_at = move |start: u32| Some((start, 1 << (end - start).min(64).checked_ilog2()?));
    std::iter::successors(chunk_at(0), move |&(start, bits)| chunk_at(start + bits))
}

impl Translator<'_> {
    pub(super) fn alloca(&mut self, allocated: TypeId, count: Value, align: Align, inst: InstId) -> Result<Id> {
        let Some(count) = self.module.as_unsigned(count) else {
            return refuse("an `alloca` whose size is not constant");
        };
        let own = &self.module[self.body.function][inst];
        let space = self.module.types.address_space(own.ty).unwrap_or_default();
        if !matches!(space, 0 | 4) {
            return refuse("an `alloca` outside private memory");
        } else if self.body.is_in_loop() {
            return refuse("an `alloca` in a loop");
        }
        let one = self.slot_type(allocated, inst)?;
        let ty = if count > 1 { self.code.array(one, count) } else { one };
        let variable = self.code.variable(ty);
        self.align(variable, align, allocated);
        self.name(variable, own.name);
        if space == 0 { Ok(variable) } else { self.move_to_space(variable, space) }
    }

    /// A variable takes the type of the handles or pointers that are stored in it.
    fn slot_type(&mut self, ty: TypeId, alloca: InstId) -> Result<Id> {
        match (self.facts.about_content(self.body.function, Value::Inst(alloca), ty), &self.module[ty]) {
            (_, &Type::Array { element, count: count @ 1.. })
                if matches!(self.module[element], Type::Pointer { .. }) =>
            {
                let element = self.slot_type(element, alloca)?;
                Ok(self.code.array(element, count))
            }
            (Fact::Unknown, _) => Ok(self.stored(ty).id),
            (fact, _) => self.type_given(ty, fact),
        }
    }

    #[inline(always)]
    fn place(&self, pointer: Id, align: Align, ty: TypeId, flags: Flags) -> Place {
        let alignment = align.bytes().unwrap_or_else(|| self.alignment_of(ty));
        Place { pointer, alignment, is_volatile: flags.contains(Flags::VOLATILE) }
    }

    fn place_at(&mut self, whole: Place, offset: u64) -> Place {
        let alignment = 1 << (whole.alignment | offset).trailing_zeros().min(31);
        Place { pointer: self.step_by(Op::InBoundsPtrAccessChain, whole.pointer, offset), alignment, ..whole }
    }

    pub(super) fn load(&mut self, pointer: Value, align: Align, id: InstId, inst: &Inst) -> Result<Id> {
        let (ty, fact) = (inst.ty, self.facts.about(self.body.function, Value::Inst(id), inst.ty));
        if let Value::Variable(id) = pointer {
            let variable = &self.module[id];
            match (built_in_variable(&self.module[variable.symbol.name]), variable.initializer) {
                (Some(built_in), _) if ty == variable.symbol.value_type => {
                    return self.read_built_in(built_in, None, ty);
                }
                (_, Some(bits)) if ty == TypeId::I32 && matches!(fact, Fact::Handle(_)) => {
                    let sampler = self.type_given(ty, fact)?;
                    return self.value_as(bits, sampler);
                }
                _ => {}
            }
        }
        let (pointer, slot) = self.pointer_and_pointee(pointer)?;
        let place = self.place(pointer, align, ty, inst.flags);
        if !matches!(fact, Fact::Handle(_)) && !self.stored(ty).is_faithful {
            return self.read(place, ty);
        }
        let made = self.type_given(ty, fact)?;
        if made == slot {
            return Ok(self.read_pointee(place, made));
        }
        self.check_room(ty, made)?;
        Ok(self.read_as(place, made))
    }

    /// SPIR 1.2's samplers are integers. A real sampler has another size, so it fits no memory of another type.
    fn check_room(&self, ty: TypeId, made: Id) -> Result<()> {
        let is_sampler = ty == TypeId::I32 && self.code.made_by(made).0 == Op::TypeSampler;
        if is_sampler { refuse("a sampler that is kept in memory as a number") } else { Ok(()) }
    }

    pub(super) fn read_as(&mut self, place: Place, ty: Id) -> Id {
        let pointer = self.view(place.pointer, ty);
        self.read_pointee(Place { pointer, ..place }, ty)
    }

    #[inline(always)]
    fn read_pointee(&mut self, place: Place, ty: Id) -> Id {
        let [mask, alignment] = place.access();
        self.code.value_with(Op::Load, ty, [Operand::Id(place.pointer), mask, alignment])
    }

    /// Part by part, if the type is not faithful.
    fn read(&mut self, place: Place, ty: TypeId) -> Result<Id> {
        let made = self.value_type(ty)?;
        if self.stored(ty).is_faithful {
            return Ok(self.read_as(place, made));
        } else if self.size_of(ty)? == 0 {
            return Ok(self.code.null(made));
        }
        self.check_size()?;
        if matches!(self.module[ty], Type::Array { .. } | Type::Struct { .. }) {
            let parts = self.members(ty)?.into_iter().map(|(offset, member)| {
                let place = self.place_at(place, offset);
                self.read(place, member)
            });
            let parts = parts.collect::<Result<Vec<_>>>()?;
            return Ok(self.code.assemble(made, &parts));
        }
        let shape = self.shape(ty)?;
        let units = units(shape).map(|(start, unit)| {
            let (place, ty) = (self.place_at(place, u64::from(start / 8)), self.code.type_for(unit));
            (start, unit.of(self.read_as(place, ty)))
        });
        let units = units.collect::<Vec<_>>();
        if shape.scalar().is_native() {
            return Ok(self.code.make_lanes(shape, |_, lane| units[lane as usize].1).id);
        }
        Ok(self.code.join_pieces(shape, &units).id)
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value, align: Align, flags: Flags) -> Result<Id> {
        let (ty, (pointer, slot)) = (self.type_of(value), self.pointer_and_pointee(pointer)?);
        let place = self.place(pointer, align, ty, flags);
        // Casting the value and not the address leaves a variable that a driver can keep in a register.
        let takes_it = match (&self.module[ty], self.code.ty(slot)) {
            (Type::Pointer { .. }, kferry_ir::Type::Pointer { class, .. }) => {
                let id = self.value(value)?;
                self.code.target(id).is_some_and(|target| target.0 == class)
            }
            (Type::Pointer { .. } | Type::Int(32), kferry_ir::Type::Other(op)) => {
                op != Op::TypeStruct && value.is_constant()
            }
            _ => false,
        };
        let id = if takes_it { self.value_as(value, slot)? } else { self.value(value)? };
        if let Type::Pointer { .. } = self.module[ty] {
            self.check_unmoved(id, ty)?;
        }
        if self.code.type_of(id) != slot {
            self.check_room(ty, self.code.type_of(id))?;
        } else if self.is_written_whole(ty) {
            self.write_pointee(place, id);
            return Ok(0);
        }
        self.write(place, id, ty).map(|()| 0)
    }

    #[inline(always)]
    fn is_written_whole(&mut self, ty: TypeId) -> bool {
        matches!(self.module[ty], Type::Pointer { .. }) || self.stored(ty).is_faithful
    }

    pub(super) fn write_as_it_is(&mut self, place: Place, id: Id) {
        let pointer = self.view(place.pointer, self.code.type_of(id));
        self.write_pointee(Place { pointer, ..place }, id);
    }

    #[inline(always)]
    fn write_pointee(&mut self, place: Place, id: Id) {
        let [mask, alignment] = place.access();
        self.code.effect_with(Op::Store, [Operand::Id(place.pointer), Operand::Id(id), mask, alignment]);
    }

    fn write(&mut self, place: Place, id: Id, ty: TypeId) -> Result<()> {
        if self.is_written_whole(ty) {
            self.write_as_it_is(place, id);
            return Ok(());
        } else if self.size_of(ty)? == 0 {
            return Ok(());
        }
        self.check_size()?;
        if matches!(self.module[ty], Type::Array { .. } | Type::Struct { .. }) {
            return self.members(ty)?.into_iter().zip(0..).try_for_each(|((offset, member), index)| {
                let (place, part) = (self.place_at(place, offset), self.code.part(id, index));
                self.write(place, part, member)
            });
        }
        let number = self.shape(ty)?.of(id);
        let pieces = (!number.shape.scalar().is_native()).then(|| self.code.pieces(number));
        for ((start, unit), lane) in units(number.shape).zip(0..) {
            let part = if let Some(pieces) = &pieces {
                self.code.cut(pieces, start, unit.bits)
            } else {
                self.code.lane(number, lane)
            };
            let place = self.place_at(place, u64::from(start / 8));
            self.write_as_it_is(place, part.id);
        }
        Ok(())
    }
}

/// Where each access to a number starts, in bits, and what it takes: a lane if those are native, and else a chunk.
fn units(shape: Shape) -> impl Iterator<Item = (u32, Shape)> {
    let by_lanes = shape.scalar().is_native();
    let lanes = (0..shape.lanes).map(move |lane| (lane * shape.bits, shape.scalar())).filter(move |_| by_lanes);
    lanes.chain(chunks(shape).map(|(start, bits)| (start, Shape::int(bits))).filter(move |_| !by_lanes))
}
