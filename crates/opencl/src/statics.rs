//! Addresses that are known before the program runs (C99 6.6).

use kferry_builtins::Space;

use crate::limits::with_stack;
use crate::tree::{Expr, Node, Unit, Var};

#[derive(Clone, Copy)]
pub struct Address {
    /// Without one, the offset is the address itself.
    pub variable: Option<Var>,
    /// It wraps around.
    pub offset: u64,
}

impl Address {
    fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Unit {
    /// Where a pointer points, or an integer that was made from one.
    pub fn static_pointer(&self, expr: Expr) -> Option<Address> {
        let is_wide = |expr: Expr| self.types.size(self[expr].ty) == self.types.size(self.types.address_integer(false));
        with_stack(|| match self[expr].kind {
            Node::Constant(offset) => Some(Address { variable: None, offset }),
            Node::Address(object) => self.static_object(object),
            Node::Convert(inner) if self.types.is_pointer(self[inner].ty) && is_wide(expr) => {
                self.static_pointer(inner)
            }
            Node::Offset(base, index) => {
                let stride = self.types.stride(self.types.pointee(self[expr].ty)?)?;
                let steps = crate::arithmetic::integer(self[index].ty.as_scalar()?, self.constant(index)?[0]);
                Some(self.static_pointer(base)?.plus((steps as u64).wrapping_mul(stride)))
            }
            _ => None,
        })
    }

    pub fn static_object(&self, expr: Expr) -> Option<Address> {
        match self[expr].kind {
            Node::Variable(variable) | Node::Literal(variable)
                if matches!(self[variable].ty.space, Some(Space::Global | Space::Constant)) =>
            {
                Some(Address { variable: Some(variable), offset: 0 })
            }
            Node::Dereference(pointer) => self.static_pointer(pointer),
            Node::Field(whole, index) => {
                Some(self.static_object(whole)?.plus(self.types.field(self[whole].ty, index).1))
            }
            _ => None,
        }
    }
}
