//! Functions, their parameters, and calls.

use crate::prelude::*;

pub const RULES: Rules = &[(&[Op::Function], function)];

fn function(i: Inst) -> Check {
    let signature = i.arg(4).as_type();
    expect!(i.arg(4), signature.op() == Op::TypeFunction, "function-type", "an OpTypeFunction");
    i.result().must_have_type("function-result", i.cx.ty(signature.word(2)))
}
