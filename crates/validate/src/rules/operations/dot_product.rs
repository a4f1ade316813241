//! Integer dot products, and those of SPV_VALVE_mixed_float_dot_product.

use Capability as Cap;

use super::signature::{all_of_result_type, same_count, same_scalar, same_width};
use super::small_types::{is_bfloat16, is_float8};
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::SDot, Op::SDotAccSat], |i| integers(i, [INT, INT])),
    (&[Op::UDot, Op::UDotAccSat], |i| integers(i, [UINT, UINT])),
    (&[Op::SUDot, Op::SUDotAccSat], |i| integers(i, [INT, UINT])),
    (&[Op::FDot2MixAcc32VALVE], |i| halves(i, 32, Cap::DotProductFloat16AccFloat32VALVE)),
    (&[Op::FDot2MixAcc16VALVE], |i| halves(i, 16, Cap::DotProductFloat16AccFloat16VALVE)),
    (&[Op::FDot4MixAcc32VALVE], quarters),
];

fn integers(i: Inst, [first, second]: [Shape; 2]) -> Check {
    let result = i.result().must_be("dot-result", first)?;
    let accumulates = matches!(i.op(), Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
    if accumulates {
        i.arg(5).must_have_type("dot-operand", result)?;
    }
    let input = i.arg(3).ty();
    if input.is_scalar() {
        i.arg(3).must_be("dot-operand", INT32)?;
        i.arg(4).must_be("dot-operand", INT32)?;
        let has_format = i.word_count() > 5 + usize::from(accumulates);
        ensure!(i, has_format, "dot-format", "scalar operands need a Packed Vector Format");
        expect!(i.result(), result.width() >= 8, "dot-result", "at least 8 bits");
        return i.needs("dot-capability", "a dot product of packed vectors", &[Cap::DotProductInput4x8BitPacked]);
    }
    i.arg(3).must_be("dot-operand", first.vector())?;
    i.arg(4).must_be("dot-operand", second.vector())?;
    same_count(i.arg(4), "dot-operand", input)?;
    same_width(i.arg(4), "dot-operand", input)?;
    expect!(i.result(), result.width() >= input.width(), "dot-result", "at least {} bits", input.width());
    let enabling = [Cap::DotProductInput4x8Bit, Cap::DotProductInputAll];
    let enabling = if input.is(INT.bits(8).times(4)) { &enabling } else { &enabling[1..] };
    i.needs("dot-capability", format_args!("a dot product of {input}"), enabling)
}

fn halves(i: Inst, result_bits: u32, for_ieee: Cap) -> Check {
    let result = i.result().must_be("dot-result", FLOAT.bits(result_bits))?;
    let input = i.arg(3).must_be("dot-operand", FLOAT.bits(16).times(2))?;
    i.arg(4).must_have_type("dot-operand", input)?;
    if result_bits == 16 {
        same_scalar(i.arg(3), "dot-operand", result)?;
    }
    all_of_result_type(i, "dot-operand", 5)?;
    let capability = if is_bfloat16(input) { Cap::DotProductBFloat16AccVALVE } else { for_ieee };
    i.needs("dot-capability", format_args!("a dot product of {input}"), &[capability])
}

fn quarters(i: Inst) -> Check {
    i.result().must_be("dot-result", FLOAT32)?;
    for arg in [i.arg(3), i.arg(4)] {
        let ty = arg.must_be("dot-operand", FLOAT.bits(8).times(4))?;
        expect!(arg, is_float8(ty), "dot-operand", "the encoding Float8E4M3EXT or Float8E5M2EXT");
    }
    all_of_result_type(i, "dot-operand", 5)
}
