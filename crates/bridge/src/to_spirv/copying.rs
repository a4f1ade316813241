//! `memcpy`, `memmove` and `memset`.

use kferry_ir::{Id, Operand};
use kferry_llvm::{AttributeKind, BinaryOp, Call, IntPredicate, Slot};
use kferry_spirv::spec::{Decoration, Op, StorageClass};

use super::intrinsics::wrong_types;
use super::legal::{Number, Shape};
use super::memory::Place;
use super::{Result, Translator};

/// Up to these sizes, memory is filled by a copy of a constant and moved through a variable. Beyond them loops do it.
const LONGEST_PATTERN: u64 = 4096;
const LONGEST_DETOUR: u64 = 256;

impl Translator<'_> {
    /// Before LLVM 7 the alignment was an argument, and since then it is an attribute of each pointer.
    pub(super) fn memory_intrinsic(&mut self, stem: &str, call: &Call) -> Result<()> {
        let [to, second, size, ref alignment @ .., is_volatile] = *call.arguments else { return wrong_types() };
        let place = |translator: &mut Self, pointer, slot| -> Result<Place> {
            let stated = translator.module[call.attributes].number(Slot::Parameter(slot), AttributeKind::Align);
            let alignment = stated.or(alignment.first().and_then(|&old| translator.module.as_unsigned(old)));
            let is_volatile = translator.module.as_unsigned(is_volatile) != Some(0);
            Ok(Place {
                pointer: translator.pointer(pointer)?,
                alignment: alignment.filter(|it| it.is_power_of_two()).unwrap_or(1),
                is_volatile,
            })
        };
        let (to, [size], bits) = (place(self, to, 0)?, self.alike(&[size], false)?, self.code.address_bits());
        let size = if size.shape.lanes == 1 { self.code.resize(size, bits, false) } else { wrong_types()? };
        if stem.starts_with("memset") {
            let byte = self.like(second, Shape::int(8))?;
            return self.fill(to, byte, size);
        }
        let from = place(self, second, 1)?;
        if stem == "memmove" {
            self.move_bytes(to, from, size)
        } else {
            self.copy(to, from, size)
        }
        Ok(())
    }

    fn copy(&mut self, to: Place, from: Place, size: Number) {
        if self.code.constant_bits(size.id) != Some(0) {
            let byte = self.code.int(8);
            let operands = [self.view(to.pointer, byte), self.view(from.pointer, byte), size.id];
            let access = Place { alignment: to.alignment.min(from.alignment), ..to }.access();
            self.code.effect_with(Op::CopyMemorySized, Operand::ids(&operands).chain(access));
        }
    }

    fn fill(&mut self, to: Place, byte: Number, size: Number) -> Result<()> {
        let (Some(bits), Some(length @ 1..=LONGEST_PATTERN)) =
            (self.code.constant_bits(byte.id), self.code.constant_bits(size.id))
        else {
            self.each_byte(size, |translator, index| {
                let place = translator.byte_at(to, index);
                translator.write_as_it_is(place, byte.id);
            });
            return Ok(());
        };
        let pattern = self.constant_bytes(&vec![bits as u8; length as usize])?;
        let (ty, alignment) = (self.code.type_of(pattern), to.alignment.clamp(1, 16));
        let pointer = *self.variables.patterns.entry(pattern).or_insert_with(|| {
            let variable = self.code.global(StorageClass::UniformConstant, ty, Some(pattern));
            self.code.decorate(variable, Decoration::Alignment, &[16]);
            self.code.decorate(variable, Decoration::Constant, &[]);
            variable
        });
        self.copy(to, Place { pointer, alignment, is_volatile: false }, size);
        Ok(())
    }

    /// The two may overlap.
    fn move_bytes(&mut self, to: Place, from: Place, size: Number) {
        let classes = [to, from].map(|place| self.code.target(place.pointer).map(|target| target.0));
        let generic = Some(StorageClass::Generic);
        if classes[0] != classes[1]
            && (!classes.contains(&generic) || classes[1] == Some(StorageClass::UniformConstant))
        {
            return self.copy(to, from, size);
        } else if let Some(length @ 1..=LONGEST_DETOUR) = self.code.constant_bits(size.id) {
            let byte = self.code.int(8);
            let ty = self.code.array(byte, length);
            let detour = Place { pointer: self.code.variable(ty), alignment: 16, ..to };
            self.code.decorate(detour.pointer, Decoration::Alignment, &[16]);
            self.copy(detour, from, size);
            return self.copy(to, detour, size);
        }
        let [target, source] = [to, from].map(|place| self.comparable(place.pointer, classes[0] != classes[1]));
        let (is_backward, last) =
            (self.code.compare(IntPredicate::Ugt, target, source), self.code.with(BinaryOp::Sub, size, 1));
        self.each_byte(size, |translator, index| {
            let mirrored = translator.code.binary(BinaryOp::Sub, last, index);
            let index = translator.code.select(is_backward, mirrored, index);
            let ([to, from], byte) = ([to, from].map(|place| translator.byte_at(place, index)), translator.code.int(8));
            let byte = translator.read_as(from, byte);
            translator.write_as_it_is(to, byte);
        });
    }

    fn comparable(&mut self, mut pointer: Id, as_generic: bool) -> Number {
        if let Some((_, pointee)) =
            self.code.target(pointer).filter(|target| as_generic && target.0 != StorageClass::Generic)
        {
            let ty = self.code.pointer(StorageClass::Generic, pointee);
            pointer = self.code.value(Op::PtrCastToGeneric, ty, &[pointer]);
        }
        let shape = self.code.address_shape();
        self.code.apply(Op::ConvertPtrToU, shape, [shape.of(pointer)])
    }

    fn byte_at(&mut self, whole: Place, index: Number) -> Place {
        Place { pointer: self.step_by_bytes(Op::InBoundsPtrAccessChain, whole.pointer, index), alignment: 1, ..whole }
    }

    fn each_byte(&mut self, size: Number, body: impl FnOnce(&mut Self, Number)) {
        let counting = self.code.begin_counting(size, []);
        body(self, counting.index);
        self.code.end_counting(counting, []);
    }
}
