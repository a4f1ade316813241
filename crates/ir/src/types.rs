//! Typed views of type declarations and constants.

use kferry_spirv::spec::{Op, StorageClass};

use crate::{Id, Module};

/// What a type's id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Type {
    Void,
    Bool,
    Int {
        width: u32,
    },
    Float {
        width: u32,
    },
    Vector {
        component: Id,
        lanes: u32,
    },
    Array {
        element: Id,
    },
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    /// Any other declaration; `OpNop` if there is none.
    Other(Op),
}

#[doc(hidden)]
impl Module {
    #[inline]
    pub fn ty(&self, id: Id) -> Type {
        let Some(inst) = self.definition(id) else { return Type::Other(Op::Nop) };
        match (self.op(inst), self.operands(inst)) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[width, ..]) => Type::Int { width },
            (Op::TypeFloat, &[width]) => Type::Float { width },
            (Op::TypeVector, &[component, lanes]) => Type::Vector { component, lanes },
            (Op::TypeArray, &[element, _]) => Type::Array { element },
            (Op::TypePointer, &[class, pointee]) => Type::Pointer { class: StorageClass(class), pointee },
            (op, _) => Type::Other(op),
        }
    }

    /// A vector's component type and length; for any other type, itself and 1.
    #[inline]
    pub fn lanes(&self, ty: Id) -> (Id, u32) {
        match self.made_by(ty) {
            (Op::TypeVector, &[component, lanes]) => (component, lanes),
            _ => (ty, 1),
        }
    }

    /// The storage class and the pointee of a pointer value. An untyped pointer's pointee is 0.
    #[inline]
    pub fn target(&self, pointer: Id) -> Option<(StorageClass, Id)> {
        match self.made_by(self.type_of(pointer)) {
            (Op::TypePointer, &[class, pointee]) => Some((StorageClass(class), pointee)),
            (Op::TypeUntypedPointerKHR, &[class]) => Some((StorageClass(class), 0)),
            _ => None,
        }
    }

    /// How many members, elements, columns or lanes a type has, if no specialization can change it.
    pub fn part_count(&self, ty: Id) -> Option<u32> {
        match self.made_by(ty) {
            (Op::TypeVector | Op::TypeMatrix, &[_, count]) => Some(count),
            (Op::TypeArray, &[_, length]) => self.constant_bits(length)?.try_into().ok(),
            (Op::TypeStruct, members) => Some(members.len() as u32),
            _ => None,
        }
    }

    /// The type of one part of a composite. Only a structure looks at the index.
    pub fn part_type(&self, ty: Id, index: u32) -> Option<Id> {
        match self.made_by(ty) {
            (Op::TypeStruct, members) => members.get(index as usize).copied(),
            (
                Op::TypeVector
                | Op::TypeMatrix
                | Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeCooperativeMatrixKHR
                | Op::TypeCooperativeMatrixNV
                | Op::TypeVectorIdEXT,
                &[part, ..],
            ) => Some(part),
            _ => None,
        }
    }

    /// What an array holds at its deepest level; for any other type, itself.
    pub fn without_arrays(&self, mut ty: Id) -> Id {
        while let (Op::TypeArray | Op::TypeRuntimeArray, &[element, ..]) = self.made_by(ty) {
            ty = element;
        }
        ty
    }

    /// Whether values of this type stand for resources, as images and samplers do.
    pub fn is_handle(&self, ty: Id) -> bool {
        matches!(
            self.made_by(ty).0,
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR
        )
    }

    /// Whether it is a handle or an array of handles.
    pub fn holds_only_handles(&self, ty: Id) -> bool {
        self.is_handle(self.without_arrays(ty))
    }

    /// Whether a type's values only stand for objects: pointers, handles, and arrays of handles.
    pub fn is_reference(&self, ty: Id) -> bool {
        self.made_by(ty).0 == Op::TypePointer || self.holds_only_handles(ty)
    }

    /// The bits of a scalar constant that no specialization can change.
    pub fn constant_bits(&self, id: Id) -> Option<u64> {
        let inst = self.definition(id)?;
        match (self.op(inst), self.operands(inst)) {
            (Op::Constant, &[low]) => Some(match self.ty(self.result_type(inst)) {
                // A narrow signed constant fills its word with its sign.
                Type::Int { width: width @ 1..32 } => (low & u32::MAX >> (32 - width)).into(),
                _ => low.into(),
            }),
            (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            (Op::ConstantTrue, _) => Some(1),
            (Op::ConstantFalse, _) => Some(0),
            (Op::ConstantNull, _) => {
                matches!(self.ty(self.result_type(inst)), Type::Bool | Type::Int { .. } | Type::Float { .. })
                    .then_some(0)
            }
            _ => None,
        }
    }
}
