//! Rules for floats. Each gives the same bits for every input but a NaN, which stays a NaN. So none needs leave
//! from `NoContraction` or a fast-math mode. Those that would, such as `x + 0` and `x * 0`, are left to the driver.

use kferry_ir::{Float, Number};
use kferry_spirv::spec::Op;

use super::{Better, Site, form};
use crate::general::editor::Editor;

pub fn rule(editor: &mut Editor, site: &Site, format: Float) -> Option<Better> {
    // An operation that changes nothing else may still have to flush its operand.
    if editor.facts.has_float_modes {
        return None;
    }
    match (site.op, site.operands) {
        (Op::FNegate, &[a]) => match editor.source(a) {
            (Op::FNegate, &[x]) => Some(Better::Value(x)),
            _ => None,
        },
        (Op::FConvert, &[a]) => {
            let (Op::FConvert, &[x]) = editor.source(a) else { return None };
            let width = |id| editor.number(editor.type_of(id)).map(Number::width);
            let is_exact = width(x)? < width(a)?;
            if editor.type_of(x) == site.ty {
                is_exact.then_some(Better::Value(x))
            } else {
                form(Op::FConvert, &[x]).filter(|_| is_exact)
            }
        }
        (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar, &[a, b]) => {
            let [a, b] = editor.constant_last(site.op, [a, b]);
            let neutral = match site.op {
                Op::FAdd => format.sign(),
                Op::FSub => 0,
                _ => format.encode(1.0),
            };
            match (site.op, editor.source(a), editor.source(b)) {
                _ if editor.splat_bits(b) == Some(neutral) => Some(Better::Value(a)),
                (Op::FAdd, _, (Op::FNegate, &[y])) => form(Op::FSub, &[a, y]),
                (Op::FAdd, (Op::FNegate, &[x]), _) => form(Op::FSub, &[b, x]),
                (Op::FSub, _, (Op::FNegate, &[y])) => form(Op::FAdd, &[a, y]),
                (Op::FMul | Op::FDiv, (Op::FNegate, &[x]), (Op::FNegate, &[y])) => form(site.op, &[x, y]),
                (Op::FMul | Op::FDiv, (Op::FNegate, &[x]), _) if editor.is_constant(b) => {
                    form(site.op, &[x, editor.evaluate(Op::FNegate, site.ty, &[b])?])
                }
                _ => None,
            }
        }
        _ => None,
    }
}
