//! Taking lanes out of vectors, and putting them in.

use kferry_ir::Id;
use kferry_llvm::{InstId, IntPredicate, Type, TypeId, Value};
use kferry_spirv::spec::Op;

use super::legal::Number;
use super::{Result, Translator};

impl Translator<'_> {
    /// The index in 32 bits, and the lane if it is known. One out of range gives poison, so any lane will do for it.
    fn lane_index(&mut self, index: Value, vector: Number) -> Result<(Number, Option<u32>)> {
        let index = self.number(index)?;
        let index = self.code.resize(index, 32, false);
        let known = if vector.shape.lanes == 1 { Some(0) } else { self.code.constant_bits(index.id) };
        Ok((index, known.map(|lane| lane as u32 % vector.shape.lanes)))
    }

    pub(super) fn extract_element(
        &mut self,
        vector: Value,
        index: Value,
        ty: TypeId,
        inst: Option<InstId>,
    ) -> Result<Id> {
        let vector = self.number(vector)?;
        let lane = match self.lane_index(index, vector)? {
            (_, Some(lane)) => self.code.lane(vector, lane),
            (index, None) if vector.shape.is_spread() => {
                let lanes = self.code.each_lane(vector);
                lanes[1..].iter().zip(1..).fold(lanes[0], |otherwise, (&lane, place)| {
                    let is_it = self.code.is(IntPredicate::Eq, index, place);
                    self.code.select(is_it, lane, otherwise)
                })
            }
            (index, None) => self.code.apply(Op::VectorExtractDynamic, vector.shape.scalar(), [vector, index]),
        };
        if matches!(self.module[ty], Type::Pointer { .. }) { self.pointer_from(lane, ty, inst) } else { Ok(lane.id) }
    }

    pub(super) fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Result<Id> {
        let (vector, element) = (self.number(vector)?, self.number_or_address(element)?);
        Ok(match self.lane_index(index, vector)? {
            _ if vector.shape.lanes == 1 => element.id,
            (_, Some(lane)) => self.code.insert(vector.id, element.id, lane),
            (index, None) if vector.shape.is_spread() => {
                let replaced = self.code.make_lanes(vector.shape, |code, place| {
                    let (is_it, old) = (code.is(IntPredicate::Eq, index, place.into()), code.lane(vector, place));
                    code.select(is_it, element, old)
                });
                replaced.id
            }
            (index, None) => self.code.apply(Op::VectorInsertDynamic, vector.shape, [vector, element, index]).id,
        })
    }

    pub(super) fn shuffle(&mut self, vectors: [Value; 2], mask: Value, ty: TypeId) -> Result<Id> {
        let (vectors, to) = (self.numbers::<2>(&vectors)?, self.shape(ty)?);
        let from = vectors[0].shape;
        // The spare bits of an odd integer must not be undefined.
        let undefined = if to.is_native() && from.is_native() && from.lanes > 1 && to.lanes > 1 { u32::MAX } else { 0 };
        let lanes: smallvec::SmallVec<[u32; 16]> = self
            .module
            .shuffle_lanes(mask)
            .map(|lane| lane.filter(|&lane| lane < 2 * from.lanes).unwrap_or(undefined))
            .collect();
        if [from, to].iter().all(|shape| shape.lanes > 1 && !shape.is_spread()) {
            return Ok(self.code.shuffle(vectors.map(|vector| vector.id), &lanes));
        }
        let shuffled = self.code.make_lanes(to, |code, place| {
            let lane = lanes[place as usize];
            code.lane(vectors[(lane / from.lanes) as usize], lane % from.lanes)
        });
        Ok(shuffled.id)
    }
}
