//! The result types that neither bitcode nor text states.

use crate::fault::{OrFault, Result, require};
use crate::{CastOp, ConstantKind, Module, Type, TypeId, Value, limits};

#[doc(hidden)]
impl Module {
    /// The type that a `getelementptr` arrives at. There is none if an index does not fit its aggregate.
    pub fn indexed_type(&self, source: TypeId, indexes: &[Value]) -> Option<TypeId> {
        indexes.iter().skip(1).try_fold(source, |ty, &index| match self[ty] {
            Type::Struct { .. } => self.types.member(ty, self.field_index(index)?),
            _ => self.types.member(ty, 0),
        })
    }

    /// A `getelementptr` on vectors picks a field with the same constant in each lane.
    fn field_index(&self, index: Value) -> Option<u64> {
        match self.constant_kind(index)? {
            ConstantKind::Null => Some(0),
            ConstantKind::Splat(lane) => self.as_unsigned(*lane),
            ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
                self.as_unsigned(*lanes.first()?)
            }
            _ => self.as_unsigned(index),
        }
    }

    /// The type that `extractvalue` and `insertvalue` arrive at.
    pub fn member_type(&self, aggregate: TypeId, indexes: &[u32]) -> Option<TypeId> {
        indexes.iter().try_fold(aggregate, |ty, &index| {
            let inside = self.types.lanes(ty).is_none() && u64::from(index) < self.types.member_count(ty)?;
            self.types.member(ty, index.into()).filter(|_| inside)
        })
    }

    /// The result of a `getelementptr`, which is a vector if the pointer or any index is one.
    pub(crate) fn address_type(
        &mut self,
        source: TypeId,
        pointer: TypeId,
        indexes: &[Value],
        vector_index: Option<TypeId>,
    ) -> Result<TypeId> {
        let space = self.types.address_space(pointer).or_fault("the base of a getelementptr is not a pointer")?;
        if !self.typed_pointers && vector_index.is_none() {
            return Ok(pointer);
        }
        let target = self.indexed_type(source, indexes).or_fault("an index does not fit its aggregate")?;
        let scalar = self.pointer_to(target, space);
        Ok(self.types.shaped_like(vector_index.unwrap_or(pointer), scalar))
    }

    pub(crate) fn element_type(&self, vector: TypeId) -> Result<TypeId> {
        require(self.types.lanes(vector).is_some(), "an operand is not a vector")?;
        Ok(self.types.scalar(vector))
    }

    pub(crate) fn shuffled_type(&mut self, vector: TypeId, mask: TypeId) -> Result<TypeId> {
        let element = self.element_type(vector)?;
        Ok(self.types.shaped_like(mask, element))
    }

    /// What old forms leave to be found from a pointer's type.
    pub(crate) fn implied_pointee(&self, pointer: TypeId) -> Result<TypeId> {
        self.types.pointee(pointer).or_fault("a typed pointer is needed here")
    }

    /// Before LLVM 3.4, `bitcast` also changed address spaces.
    pub(crate) fn current_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> CastOp {
        match (op, self.types.address_space(from), self.types.address_space(to)) {
            (CastOp::Bitcast, Some(from), Some(to)) if from != to && self.typed_pointers => CastOp::AddrSpaceCast,
            _ => op,
        }
    }
}

/// Types from numbers in a file. These are checked at once, since the readers compute with them.
impl Type {
    pub(crate) fn int(bits: u64) -> Result<Self> {
        require((1..=limits::INTEGER_BITS.into()).contains(&bits), "an integer type's width is out of range")?;
        Ok(Self::Int(bits as u32))
    }

    pub(crate) fn pointer(pointee: Option<TypeId>, space: u64) -> Result<Self> {
        require(space <= limits::ADDRESS_SPACE.into(), "an address space is out of range")?;
        Ok(Self::Pointer { pointee, space: space as u32 })
    }

    pub(crate) fn vector(count: u64, element: TypeId, scalable: bool) -> Result<Self> {
        require((1..=limits::VECTOR_LANES.into()).contains(&count), "a vector's length is out of range")?;
        let count = count as u32;
        Ok(if scalable { Self::ScalableVector { element, count } } else { Self::Vector { element, count } })
    }
}
