//! Specialization constants, which LLVM IR makes by calls.

use kferry_ir::{Id, Operand};
use kferry_llvm::{Type, TypeId, Value};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{Decoration, Op};

use super::friendly::op_of;
use super::{Result, Translator, refuse};

impl Translator<'_> {
    /// `__spirv_SpecConstant` takes its id and its default, and `__spirv_SpecConstantComposite` its members.
    pub(super) fn specialization(&mut self, op: Op, arguments: &[Value], ty: TypeId) -> Result<Id> {
        let made = self.plain_type(ty)?;
        let ids = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        let is_constant = |&id: &Id| {
            self.code
                .made_by(id)
                .0
                .entry()
                .is_some_and(|entry| entry.class() == Some(Class::ConstantCreation) || op_of(entry) == Op::Undef)
        };
        self.has_verbatim_parts = true;
        if op == Op::SpecConstantComposite
            && ids.iter().all(is_constant)
            && self.code.part_count(made) == Some(ids.len() as u32)
        {
            return Ok(self.code.declare(op, made, &Operand::ids(&ids).collect::<Vec<_>>()));
        }
        let known: Option<Vec<u64>> = ids.iter().map(|&id| self.code.constant_bits(id)).collect();
        let (Op::SpecConstant, Some(&[number, bits]), Type::Int(_) | Type::Float(_)) =
            (op, known.as_deref(), &self.module[ty])
        else {
            return refuse("a specialization constant that is not made of constants");
        };
        let (op, words) = match self.shape(ty)?.bits {
            1 => (if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue }, 0),
            width => (op, width.div_ceil(32) as usize),
        };
        Ok(*self.specializations.entry((number, made)).or_insert_with(|| {
            let id =
                self.code.declare_distinct(op, made, Operand::literals(&[bits as u32, (bits >> 32) as u32][..words]));
            self.code.decorate(id, Decoration::SpecId, &[number as u32]);
            id
        }))
    }
}
