//! Works out instructions whose operands are constants. Specialization constants are not constants.

mod float;
mod scalar;

use kferry_spirv::spec::{Capability, Op};
use smallvec::{SmallVec, smallvec};

pub use self::float::Float;
pub use self::scalar::Number;
use crate::{Id, Module, Operand};

type Lanes = SmallVec<[u64; 4]>;

/// An insert into a larger constant is left alone, since each would copy all its parts.
const MOST_PARTS: u32 = 64;

#[doc(hidden)]
impl Module {
    #[inline(always)]
    pub fn is_constant(&self, id: Id) -> bool {
        matches!(
            self.made_by(id).0,
            Op::Constant
                | Op::ConstantTrue
                | Op::ConstantFalse
                | Op::ConstantNull
                | Op::ConstantComposite
                | Op::ConstantCompositeReplicateEXT
        )
    }

    /// The type of a scalar, or of a vector's lanes.
    #[inline]
    pub fn number(&self, ty: Id) -> Option<Number> {
        let scalar = match self.made_by(ty) {
            (Op::TypeVector, &[component, _]) => self.made_by(component),
            other => other,
        };
        match scalar {
            (Op::TypeBool, _) => Some(Number::Bool),
            (Op::TypeInt, &[width @ 1..=64, ..]) => Some(Number::Int(width)),
            (Op::TypeFloat, &[width]) => Float::of_width(width).map(Number::Float),
            _ => None,
        }
    }

    /// The bits of a scalar constant, or those that all lanes of a vector constant have.
    #[inline]
    pub fn splat_bits(&self, id: Id) -> Option<u64> {
        match self.made_by(id).0 {
            Op::Constant => self.constant_bits(id).filter(|_| self.number(self.type_of(id)).is_some()),
            _ if self.is_constant(id) => self.common_lane(id),
            _ => None,
        }
    }

    fn common_lane(&self, id: Id) -> Option<u64> {
        let lanes = self.lane_bits(id)?;
        lanes.first().copied().filter(|first| lanes.iter().all(|lane| lane == first))
    }

    /// One part of a composite that is constant or undefined.
    pub fn constant_part(&mut self, id: Id, index: u32) -> Option<Id> {
        let ty = self.type_of(id);
        let part = self.part_type(ty, index).filter(|_| self.part_count(ty).is_some_and(|count| index < count))?;
        match self.made_by(id) {
            (Op::ConstantComposite, parts) => parts.get(index as usize).copied(),
            (Op::ConstantCompositeReplicateEXT, &[part]) => Some(part),
            (Op::ConstantNull, _) if self.number(part).is_some() => Some(self.constant(part, 0)),
            (Op::ConstantNull, _) => Some(self.null(part)),
            (Op::Undef, _) => Some(self.undefined(part)),
            _ => None,
        }
    }

    /// Whether a shader may only load, store and convert this scalar or vector type.
    pub fn is_storage_only(&self, ty: Id) -> bool {
        let needed = match self.number(ty) {
            Some(Number::Int(8)) => Capability::Int8,
            Some(Number::Int(16)) => Capability::Int16,
            Some(Number::Float(Float::Half)) => Capability::Float16,
            _ => return false,
        };
        !self.has_capability(needed)
    }

    /// The constant that an instruction gives. Floats round to nearest, so it is for the caller to mind
    /// execution modes and decorations that say otherwise.
    pub fn evaluate(&mut self, op: Op, ty: Id, operands: &[u32]) -> Option<Id> {
        match (op, operands) {
            (Op::CompositeExtract, [composite, path @ ..]) => {
                path.iter().try_fold(*composite, |whole, &index| self.constant_part(whole, index))
            }
            (Op::CompositeInsert, [part, composite, path @ ..]) => self.inserted(*part, *composite, path),
            (Op::CompositeConstruct, parts) => self.constructed(ty, parts),
            (Op::VectorShuffle, [first, second, lanes @ ..]) => {
                let count = self.part_count(self.type_of(*first))?;
                let parts = lanes.iter().map(|&lane| match lane {
                    u32::MAX => Some(self.undefined(self.lanes(ty).0)),
                    _ if lane < count => self.constant_part(*first, lane),
                    _ => self.constant_part(*second, lane - count),
                });
                let parts: SmallVec<[Id; 4]> = parts.collect::<Option<_>>()?;
                self.constructed(ty, &parts)
            }
            (Op::Select, &[condition, yes, no]) if self.splat_bits(condition).is_some() => {
                Some(if self.splat_bits(condition) == Some(1) { yes } else { no }).filter(|&id| self.is_constant(id))
            }
            _ => {
                let lanes = self.computed(op, ty, operands).filter(|_| !self.is_storage_only(ty))?;
                let component = self.lanes(ty).0;
                let parts: SmallVec<[Id; 4]> = lanes.iter().map(|&bits| self.constant(component, bits)).collect();
                if component == ty { parts.first().copied() } else { self.constructed(ty, &parts) }
            }
        }
    }

    fn lane_bits(&self, id: Id) -> Option<Lanes> {
        let count = self.lanes(self.type_of(id)).1 as usize;
        match self.made_by(id) {
            _ if self.number(self.type_of(id)).is_none() => None,
            (Op::ConstantComposite, parts) => parts.iter().map(|&part| self.constant_bits(part)).collect(),
            (Op::ConstantCompositeReplicateEXT, &[part]) => Some(smallvec![self.constant_bits(part)?; count]),
            (Op::ConstantNull, _) => Some(smallvec![0; count]),
            _ => Some(smallvec![self.constant_bits(id)?]),
        }
    }

    fn computed(&self, op: Op, ty: Id, operands: &[u32]) -> Option<Lanes> {
        let arguments = if op == Op::ExtInst { operands.get(2..)? } else { operands };
        let (to, from) = (self.number(ty)?, self.number(self.type_of(*arguments.first()?))?);
        if !arguments.iter().all(|&id| self.is_constant(id)) {
            return None;
        }
        let values: SmallVec<[Lanes; 3]> = arguments.iter().map(|&id| self.lane_bits(id)).collect::<Option<_>>()?;
        let count = self.lanes(ty).1 as usize;
        match op {
            Op::Any => return Some(smallvec![values[0].contains(&1).into()]),
            Op::All => return Some(smallvec![(!values[0].contains(&0)).into()]),
            Op::Bitcast => {
                let bytes =
                    values[0].iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(from.width() as usize / 8));
                let bytes: Vec<u8> = bytes.collect();
                let join = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let is_whole = from.width() % 8 == 0 && bytes.len() * 8 == count * to.width() as usize;
                return (is_whole && to.width() % 8 == 0)
                    .then(|| bytes.chunks(to.width() as usize / 8).map(join).collect());
            }
            _ => {}
        }
        let lane = |index: usize| {
            // A scalar beside vectors stands for every lane.
            let bits = values.iter().map(|value| value.get(if value.len() == 1 { 0 } else { index }).copied());
            let bits: SmallVec<[u64; 3]> = bits.collect::<Option<_>>()?;
            match op {
                Op::ExtInst if from == to => to.apply_extended(self.set(operands[0]), operands[1], &bits),
                _ => from.apply(op, &bits, to),
            }
        };
        (0..count).map(lane).collect()
    }

    fn inserted(&mut self, part: Id, composite: Id, path: &[u32]) -> Option<Id> {
        let Some((&index, rest)) = path.split_first() else { return Some(part) };
        let ty = self.type_of(composite);
        let count =
            self.part_count(ty).filter(|&count| count <= MOST_PARTS && index < count && self.is_constant(part))?;
        let mut parts: SmallVec<[Id; 4]> =
            (0..count).map(|at| self.constant_part(composite, at)).collect::<Option<_>>()?;
        parts[index as usize] = self.inserted(part, parts[index as usize], rest)?;
        self.constructed(ty, &parts)
    }

    fn constructed(&mut self, ty: Id, parts: &[Id]) -> Option<Id> {
        let is_undefined = |module: &Self, id: Id| module.made_by(id).0 == Op::Undef;
        if !parts.iter().all(|&part| self.is_constant(part) || is_undefined(self, part)) {
            return None;
        }
        if parts.iter().all(|&part| is_undefined(self, part)) && !parts.is_empty() {
            return Some(self.undefined(ty));
        }
        let is_vector = self.lanes(ty).1 > 1;
        let mut flat = SmallVec::<[Operand; 4]>::new();
        for &part in parts {
            match self.lanes(self.type_of(part)).1 {
                lanes @ 2.. if is_vector => {
                    for lane in 0..lanes {
                        flat.push(Operand::Id(self.constant_part(part, lane)?));
                    }
                }
                // The part may stand in a function.
                _ if is_undefined(self, part) => flat.push(Operand::Id(self.undefined(self.type_of(part)))),
                _ => flat.push(Operand::Id(part)),
            }
        }
        let is_matrix = matches!(self.made_by(ty).0, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV);
        let is_complete = is_matrix || self.part_count(ty) == Some(flat.len() as u32);
        is_complete.then(|| self.declare(Op::ConstantComposite, ty, &flat))
    }
}
