//! Bit instructions.

use super::signature::{integers_like, same_count};
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftLeftLogical], shift),
    (&[Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd, Op::Not], logic),
    (&[Op::BitFieldInsert], |i| field(i, 5)),
    (&[Op::BitFieldSExtract, Op::BitFieldUExtract, Op::BitReverse], |i| field(i, 4)),
    (&[Op::BitCount], count),
];

fn result(i: Inst) -> Check<Ty> {
    i.result().must_be("bitwise-result", INT.or_vector())
}

fn shift(i: Inst) -> Check {
    let ty = result(i)?;
    integers_like(i.arg(3), "bitwise-operand", ty)?;
    i.arg(4).must_be("bitwise-operand", INT.or_vector())?;
    same_count(i.arg(4), "bitwise-operand", ty)
}

fn logic(i: Inst) -> Check {
    let ty = result(i)?;
    i.args_from(3).try_for_each(|arg| integers_like(arg, "bitwise-operand", ty))
}

fn base(i: Inst) -> Check {
    i.arg(3).must_be("bitwise-operand", INT.or_vector())?;
    if i.cx.is_vulkan() && !i.cx.options.allow_vulkan_32_bit_bitwise {
        i.arg(3).must_be("bitwise-width RuntimeSpirv-None-10824", INT32.or_vector())?;
    }
    Ok(())
}

/// `offset` is the word where Offset and Count start.
fn field(i: Inst, offset: usize) -> Check {
    let ty = result(i)?;
    base(i)?;
    (3..offset).try_for_each(|position| i.arg(position).must_have_type("bitwise-operand", ty))?;
    i.args_from(offset).try_for_each(|arg| arg.must_be("bitwise-operand", INT).map(drop))
}

fn count(i: Inst) -> Check {
    let ty = result(i)?;
    base(i)?;
    same_count(i.arg(3), "bitwise-operand", ty)
}
