//! Types, constants and module-scope variables.

use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::{BuiltIn, Capability, Decoration, LinkageType, Op, StorageClass};

use super::Builder;
use crate::{Id, Operand};

impl Builder {
    /// The one type or constant with these operands. A type's `ty` is 0.
    pub fn declare(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        self.module.declare(op, ty, operands)
    }

    /// A declaration that equals no other.
    pub fn declare_distinct(&mut self, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        self.module.declare_distinct(op, ty, operands)
    }

    pub fn void(&mut self) -> Id {
        self.declare(Op::TypeVoid, 0, &[])
    }

    pub fn bool(&mut self) -> Id {
        self.module.bool()
    }

    /// Kernels' integers have no sign: the operations have.
    pub fn int(&mut self, width: u32) -> Id {
        self.module.int(width, false)
    }

    /// The integer as wide as a pointer.
    pub fn size(&mut self) -> Id {
        self.int(self.address_bits)
    }

    pub fn float(&mut self, width: u32) -> Id {
        self.declare(Op::TypeFloat, 0, &[Operand::Literal(width)])
    }

    /// With one lane, it is the component itself.
    pub fn vector(&mut self, component: Id, lanes: u32) -> Id {
        self.module.vector(component, lanes)
    }

    /// The type of comparing two values of type `ty`.
    pub fn bools_like(&mut self, ty: Id) -> Id {
        let bool = self.bool();
        self.vector(bool, self.lanes(ty).1)
    }

    pub fn array(&mut self, element: Id, length: u64) -> Id {
        let length_type = self.int(if length > i32::MAX as u64 { 64 } else { 32 });
        let length = self.constant(length_type, length);
        self.declare(Op::TypeArray, 0, &[Operand::Id(element), Operand::Id(length)])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        if class == StorageClass::Generic {
            self.require(Capability::GenericPointer);
        }
        self.module.pointer(class, pointee)
    }

    /// A number or truth value from its low bits. A vector has it in every lane.
    pub fn constant(&mut self, ty: Id, bits: u64) -> Id {
        self.module.constant(ty, bits)
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.module.u32(value)
    }

    pub fn null(&mut self, ty: Id) -> Id {
        self.module.null(ty)
    }

    pub fn undefined(&mut self, ty: Id) -> Id {
        self.module.undefined(ty)
    }

    /// A constant vector, array or structure. Its parts may be addresses.
    pub fn composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        let is_address = |&part: &Id| {
            let op = self.definition(part).map(|inst| self.op(inst));
            matches!(op, Some(Op::Variable | Op::SpecConstantOp | Op::SpecConstantComposite))
        };
        let op = if parts.iter().any(is_address) { Op::SpecConstantComposite } else { Op::ConstantComposite };
        // spirv-val takes no variable as a part, but takes an operation that gives its address.
        let as_constant = |&part: &Id| match self.made_by(part).0 {
            Op::Variable => {
                let operands = [part, self.u32(0)];
                Operand::Id(self.constant_operation(Op::InBoundsPtrAccessChain, self.type_of(part), &operands))
            }
            _ => Operand::Id(part),
        };
        let parts: Vec<_> = parts.iter().map(as_constant).collect();
        self.declare(op, ty, &parts)
    }

    /// An operation on constants and addresses that the driver works out.
    pub fn constant_operation(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        let operands: Vec<_> = [Operand::Literal(op.0.into())].into_iter().chain(Operand::ids(operands)).collect();
        self.declare(Op::SpecConstantOp, ty, &operands)
    }

    pub fn global(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let ty = self.pointer(class, pointee);
        self.declare_distinct(
            Op::Variable,
            ty,
            [Operand::Literal(class.0)].into_iter().chain(initializer.map(Operand::Id)),
        )
    }

    /// The one variable of this built-in, which holds a value of type `ty`.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: Id) -> Id {
        if let Some(known) = self.built_ins.iter().find(|known| known.0 == built_in) {
            return known.1;
        }
        let variable = self.global(StorageClass::Input, ty, None);
        self.decorate(variable, Decoration::BuiltIn, &[built_in.0]);
        self.decorate(variable, Decoration::Constant, &[]);
        // Drivers that stand on llvm-spirv know a built-in by this import.
        let name = OperandKind::BuiltIn.enumerants().get(built_in.0).map_or("", |entry| entry.name());
        self.link(variable, format!("__spirv_BuiltIn{name}").as_bytes(), LinkageType::Import);
        self.built_ins.push((built_in, variable));
        variable
    }
}
