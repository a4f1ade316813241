//! Typed views of type declarations and constants.

use kferry_spirv::spec::{Op, StorageClass};

use crate::{Id, Module};

/// What a type's id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
        match self.ty(ty) {
            Type::Vector { component, lanes } => (component, lanes),
            _ => (ty, 1),
        }
    }

    /// The bits of a scalar constant that no specialization can change.
    pub fn constant_bits(&self, id: Id) -> Option<u64> {
        let inst = self.definition(id)?;
        match (self.op(inst), self.operands(inst)) {
            (Op::Constant, &[low]) => Some(low.into()),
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
