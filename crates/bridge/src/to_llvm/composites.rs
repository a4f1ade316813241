//! Vectors, arrays and structures as values.

use kferry_llvm::{CastOp, Op, TypeId, Value};
use smallvec::{SmallVec, smallvec};

use super::{Instruction, Translated, Translator};

/// In a shuffle, a lane that holds nothing.
const UNDEFINED: u32 = u32::MAX;

impl Translator<'_> {
    pub(super) fn extract(&mut self, whole: Value, indexes: &[u32]) -> Value {
        indexes.iter().fold(whole, |whole, &index| {
            let outer = self.type_of(whole);
            let ty = self.out.types.member(outer, index.into()).unwrap_or(outer);
            let op = match self.out.types.lanes(outer) {
                Some(_) => Op::ExtractElement { vector: whole, index: self.i32(index) },
                None => Op::ExtractValue { aggregate: whole, indexes: [index].into() },
            };
            self.add(ty, op)
        })
    }

    pub(super) fn insert(&mut self, whole: Value, part: Value, indexes: &[u32]) -> Value {
        let mut outers: SmallVec<[Value; 4]> = smallvec![whole];
        for &index in &indexes[..indexes.len().saturating_sub(1)] {
            outers.push(self.extract(outers[outers.len() - 1], &[index]));
        }
        outers.into_iter().zip(indexes).rev().fold(part, |element, (outer, &index)| {
            let op = match self.lanes_of(outer) {
                Some(_) => Op::InsertElement { vector: outer, element, index: self.i32(index) },
                None => Op::InsertValue { aggregate: outer, element, indexes: [index].into() },
            };
            self.add(self.type_of(outer), op)
        })
    }

    /// The lanes of a vector, or a scalar itself.
    pub(super) fn split(&mut self, value: Value) -> SmallVec<[Value; 16]> {
        match self.lanes_of(value) {
            Some(count) => (0..count).map(|lane| self.extract(value, &[lane])).collect(),
            None => smallvec![value],
        }
    }

    /// A composite of its members, or a scalar itself.
    pub(super) fn join(&mut self, ty: TypeId, members: &[Value]) -> Value {
        if self.out.types.member_count(ty).is_none() {
            return members[0];
        } else if members.iter().all(|member| member.is_constant()) {
            return self.out.aggregate(ty, members);
        }
        let empty = self.out.undef(ty);
        members.iter().zip(0..).fold(empty, |whole, (&member, index)| self.insert(whole, member, &[index]))
    }

    pub(super) fn splat(&mut self, ty: TypeId, scalar: Value) -> Value {
        let Some(count) = self.out.types.lanes(ty) else { return scalar };
        let empty = self.out.undef(ty);
        let first = self.insert(empty, scalar, &[0]);
        self.shuffle([first, empty], std::iter::repeat_n(0, count as usize))
    }

    fn shuffle(&mut self, [left, right]: [Value; 2], lanes: impl Iterator<Item = u32>) -> Value {
        let lanes: Vec<_> =
            lanes.map(|lane| if lane == UNDEFINED { self.out.undef(TypeId::I32) } else { self.i32(lane) }).collect();
        let (element, count) = (self.out.types.scalar(self.type_of(left)), lanes.len() as u32);
        let [ty, mask_type] = [element, TypeId::I32].map(|element| self.out.types.vector(element, count));
        let mask = self.out.aggregate(mask_type, lanes);
        self.add(ty, Op::ShuffleVector { left, right, mask })
    }

    /// Drops the last lanes of a vector, or adds undefined ones. With one lane it gives a scalar.
    pub(super) fn with_lanes(&mut self, value: Value, count: u32) -> Value {
        match self.lanes_of(value) {
            Some(_) if count == 1 => self.extract(value, &[0]),
            Some(own) if own != count => {
                let nothing = self.out.undef(self.type_of(value));
                self.shuffle([value, nothing], (0..count).map(|lane| if lane < own { lane } else { UNDEFINED }))
            }
            _ => value,
        }
    }

    pub(super) fn composite_construct(&mut self, it: Instruction) -> Translated {
        let mut parts = self.all_values(it.operands)?;
        if self.out.types.lanes(it.ty).is_some() {
            parts = parts.into_iter().flat_map(|part| self.split(part)).collect();
        }
        Ok(self.join(it.ty, &parts))
    }

    /// LLVM's two vectors have one length.
    pub(super) fn vector_shuffle(&mut self, it: Instruction) -> Translated {
        let vectors: [Value; 2] = self.operands(it)?;
        let [first, second] = vectors.map(|vector| self.lanes_of(vector).unwrap_or(1));
        let count = first.max(second);
        let vectors = vectors.map(|vector| self.with_lanes(vector, count));
        let moved = |&lane: &u32| if lane < first || lane == UNDEFINED { lane } else { lane - first + count };
        Ok(self.shuffle(vectors, it.operands[2..].iter().map(moved)))
    }

    pub(super) fn dynamic_lane(&mut self, it: Instruction) -> Translated {
        let values = self.all_values(it.operands)?;
        // LLVM 3.2 takes no other width.
        let (vector, index) = (values[0], self.resize(CastOp::ZExt, values[values.len() - 1], TypeId::I32));
        Ok(match values[..] {
            [_, element, _] => self.add(it.ty, Op::InsertElement { vector, element, index }),
            _ => self.add(it.ty, Op::ExtractElement { vector, index }),
        })
    }
}
