//! Relational and logical instructions.

use super::signature::{Want::*, all_of_result_type, same_count, same_width, signature};
use super::small_types::no_other_encoding;
use crate::prelude::*;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::Any, Op::All], |i| signature(i, "logical-operand", &[Is(BOOL), Is(BOOL.vector())])),
    (&[Op::IsNan, Op::IsInf, Op::IsFinite, Op::IsNormal, Op::SignBitSet, Op::LessOrGreater, Op::Ordered, Op::Unordered,
        Op::FOrdEqual, Op::FUnordEqual, Op::FOrdNotEqual, Op::FUnordNotEqual, Op::FOrdLessThan, Op::FUnordLessThan,
        Op::FOrdGreaterThan, Op::FUnordGreaterThan, Op::FOrdLessThanEqual, Op::FUnordLessThanEqual,
        Op::FOrdGreaterThanEqual, Op::FUnordGreaterThanEqual], floats),
    (&[Op::IEqual, Op::INotEqual, Op::UGreaterThan, Op::SGreaterThan, Op::UGreaterThanEqual, Op::SGreaterThanEqual,
        Op::ULessThan, Op::SLessThan, Op::ULessThanEqual, Op::SLessThanEqual], integers),
    (&[Op::LogicalEqual, Op::LogicalNotEqual, Op::LogicalOr, Op::LogicalAnd, Op::LogicalNot], booleans),
    (&[Op::Select], select),
];

fn result(i: Inst) -> Check<Ty> {
    i.result().must_be("logical-result", BOOL.or_vector())
}

fn compared(arg: Arg, scalar: Shape, result: Ty) -> Check {
    arg.must_be("logical-operand", scalar.or_vector())?;
    same_count(arg, "logical-operand", result)
}

fn floats(i: Inst) -> Check {
    compared(i.arg(3), FLOAT, result(i)?)?;
    i.optional(4).map_or(Ok(()), |right| right.must_have_type("logical-operand", i.arg(3).ty()))?;
    no_other_encoding(i.arg(3))
}

fn integers(i: Inst) -> Check {
    let ty = result(i)?;
    i.args_from(3).try_for_each(|arg| compared(arg, INT, ty))?;
    same_width(i.arg(4), "logical-operand", i.arg(3).ty())
}

fn booleans(i: Inst) -> Check {
    result(i)?;
    all_of_result_type(i, "logical-operand", 3)
}

fn select(i: Inst) -> Check {
    let (cx, ty) = (i.cx, i.ty());
    let takes_composites = cx.is_at_least(4);
    match ty.op() {
        Op::TypePointer | Op::TypeUntypedPointerKHR if cx.addressing_model == AddressingModel::Logical => {
            i.needs("select-result", "selecting a logical pointer", &[Capability::VariablePointersStorageBuffer])?;
        }
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
            i.needs("select-result", "selecting an image or a sampler", &[Capability::BindlessTextureNV])?;
        }
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct => {
            expect!(i.result(), takes_composites, "select-result", "a scalar, vector or pointer before SPIR-V 1.4");
        }
        _ => {
            let is_plain = ty.is_scalar() || ty.is_vector() || ty.is_pointer();
            expect!(i.result(), is_plain, "select-result", "a scalar, a pointer or a composite");
        }
    }
    let condition = i.arg(3).must_be("select-condition", if ty.is_vector() { BOOL.or_vector() } else { BOOL })?;
    if ty.is_vector() && (condition.is_vector() || !takes_composites) {
        same_count(i.arg(3), "select-condition", ty)?;
    }
    all_of_result_type(i, "select-object", 4)
}
