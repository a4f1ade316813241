//! `llvm.masked.*`: loads and stores of the lanes that a mask chooses, each behind a branch.

use kferry_ir::Id;
use kferry_llvm::{Call, Type, TypeId, Value};
use kferry_spirv::spec::Op;

use super::intrinsics::{unknown, wrong_types};
use super::memory::Place;
use super::{Result, Translator, refuse};

impl Translator<'_> {
    /// Before LLVM 22 the alignment was an argument. Each lane is taken to have none.
    pub(super) fn masked(&mut self, name: &str, call: &Call, ty: TypeId) -> Result<Id> {
        let (is_load, addresses, mask, vector) = match (name, &*call.arguments) {
            ("load" | "gather", &[addresses, .., mask, otherwise]) if self.type_of(otherwise) == ty => {
                (true, addresses, mask, otherwise)
            }
            ("store" | "scatter", &[vector, addresses, .., mask]) if ty == TypeId::VOID => {
                (false, addresses, mask, vector)
            }
            ("load" | "gather" | "store" | "scatter", _) => return wrong_types(),
            _ => return unknown(),
        };
        let (mask, mut vector) = (self.number(mask)?, self.number(vector)?);
        let (shape, lane_shape) = (vector.shape, vector.shape.scalar());
        if !lane_shape.is_native() {
            return refuse("lanes of this width");
        } else if mask.shape != shape.ints(1) || !self.are_addresses(addresses, shape.lanes) {
            return wrong_types();
        }
        let (lane_type, vector_type) = (self.code.type_for(lane_shape), self.code.type_for(shape));
        for lane in 0..shape.lanes {
            let (is_chosen, place) = (self.code.lane(mask, lane), self.lane_place(addresses, lane, shape.bits / 8)?);
            let (before, inside, after) = (self.code.current_block(), self.code.new_id(), self.code.new_id());
            self.code.effect(Op::BranchConditional, &[is_chosen.id, inside, after]);
            self.code.begin_block(inside);
            if is_load {
                let read = self.read_as(place, lane_type);
                let changed = if shape.lanes == 1 { read } else { self.code.insert(vector.id, read, lane) };
                self.code.begin_block(after);
                vector.id = self.code.value(Op::Phi, vector_type, &[vector.id, before, changed, inside]);
            } else {
                let written = self.code.lane(vector, lane);
                self.write_as_it_is(place, written.id);
                self.code.begin_block(after);
            }
        }
        Ok(if is_load { vector.id } else { 0 })
    }

    fn are_addresses(&self, value: Value, lanes: u32) -> bool {
        let (types, ty) = (&self.module.types, self.type_of(value));
        matches!(types[types.scalar(ty)], Type::Pointer { .. }) && types.lanes(ty).is_none_or(|own| own == lanes)
    }

    /// `addresses` is that of the first lane, or a vector with one for each.
    fn lane_place(&mut self, addresses: Value, lane: u32, bytes: u32) -> Result<Place> {
        let ty = self.type_of(addresses);
        let pointer = if self.module.types.lanes(ty).is_some() {
            let all = self.number(addresses)?;
            let address = self.code.lane(all, lane);
            self.pointer_from(address, self.module.types.scalar(ty), None)?
        } else {
            let first = self.pointer(addresses)?;
            self.step_by(Op::PtrAccessChain, first, u64::from(lane * bytes))
        };
        Ok(Place { pointer, alignment: 1, is_volatile: false })
    }
}
