//! The module's one block of constants.

use super::stream::signed;
use super::{Writer, Written, refuse};
use crate::bitcode::codes::{block, constant};
use crate::{ConstantKind, Expression, Flags, Op, TypeId, Value};

impl Writer<'_> {
    pub(super) fn constants(&mut self) -> Written {
        if self.numbers.constants.is_empty() {
            return Ok(());
        }
        self.stream.enter(block::CONSTANTS);
        let mut last_type: Option<TypeId> = None;
        for &id in &self.numbers.constants {
            let ty = self.module[id].ty;
            if last_type.replace(ty) != Some(ty) {
                self.stream.record(constant::SET_TYPE, &[self.numbers.ty(ty)]);
            }
            match &self.module[id].kind {
                kind if kind.is_zero() => self.stream.record(constant::NULL, &[]),
                ConstantKind::Undef => self.stream.record(constant::UNDEF, &[]),
                ConstantKind::Int(_) => {
                    let number = self.module.as_signed(Value::Constant(id)).unwrap_or_default();
                    self.stream.record(constant::INTEGER, &[signed(number)]);
                }
                &ConstantKind::Float(bits) => self.stream.record(constant::FLOAT, &[bits]),
                ConstantKind::Bytes(bytes) => self.stream.text_record(constant::STRING, &[], bytes),
                ConstantKind::Aggregate(members) => {
                    let members: Vec<_> = members.iter().map(|&member| self.numbers.value(member)).collect();
                    self.stream.record(constant::AGGREGATE, &members);
                }
                ConstantKind::Expression(expression) => {
                    let (code, operands) = self.expression(expression)?;
                    self.stream.record(code, &operands);
                }
                _ => return refuse("this kind of constant"),
            }
        }
        self.stream.leave();
        Ok(())
    }

    fn expression(&self, expression: &Expression) -> Written<(u32, Vec<u64>)> {
        let typed = |&value: &Value| self.typed_constant(value);
        Ok(match &expression.op {
            Op::Cast { op, value } => (constant::CAST, [op.code()].into_iter().chain(typed(value)).collect()),
            &Op::Binary { op, left, right } => {
                (constant::BINARY, vec![op.record_code(), self.numbers.value(left), self.numbers.value(right)])
            }
            Op::GetElementPtr { pointer, indexes, .. } => {
                let code =
                    if expression.flags.contains(Flags::INBOUNDS) { constant::INBOUNDS_GEP } else { constant::GEP_OLD };
                (code, [pointer].into_iter().chain(indexes).flat_map(typed).collect())
            }
            op => return refuse(&format!("a constant `{}`", op.keyword())),
        })
    }

    /// The numbers of its type and of itself.
    pub(super) fn typed_constant(&self, value: Value) -> [u64; 2] {
        let ty = self.module.constant_type(value).expect("a constant or a global");
        [self.numbers.ty(ty), self.numbers.value(value)]
    }
}
