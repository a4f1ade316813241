//! Integer functions, bit fields and integer dot products.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{Capability, Op, PackedVectorFormat};

use crate::Feature::{ExtendedBitOps, IntegerDotProduct};
use crate::Scalar::{Char, Int, Short, UChar, UInt, UShort};
use crate::Standard::{Cl1_2, Cl2_0};
use crate::call::{Call, same_name};
use crate::row::{ANY_LANES, INTEGERS, Lowering, Row, VECTORS, row};

const fn integers(names: &'static str, signatures: &'static str, lower: Lowering) -> Row {
    row(names, signatures, lower).over(INTEGERS, ANY_LANES)
}

const fn bits(names: &'static str, signatures: &'static str) -> Row {
    integers(names, signatures, bit_instruction).needs(&[ExtendedBitOps])
}

const fn dots(names: &'static str, signatures: &'static str, lower: Lowering) -> Row {
    row(names, signatures, lower).needs(&[IntegerDotProduct])
}

pub const ROWS: &[Row] = &[
    integers("abs", "uT (T)", by_sign),
    integers("abs_diff", "uT (T, T)", by_sign),
    integers("add_sat sub_sat hadd rhadd mul_hi max min", "T (T, T)", by_sign),
    integers("mad_hi mad_sat clamp", "T (T, T, T)", by_sign),
    integers("max min", "T (T, T1)", by_sign).over(INTEGERS, VECTORS),
    integers("clamp", "T (T, T1, T1)", by_sign).over(INTEGERS, VECTORS),
    integers("upsample", "wideT (T, uT)", by_sign).over(&[Char, UChar, Short, UShort, Int, UInt], ANY_LANES),
    integers("mul24", "T (T, T)", by_sign).over(&[Int, UInt], ANY_LANES),
    integers("mad24", "T (T, T, T)", by_sign).over(&[Int, UInt], ANY_LANES),
    integers("rotate", "T (T, T)", same_name),
    integers("clz", "T (T)", same_name),
    integers("popcount", "T (T)", same_name).since(Cl1_2),
    integers("ctz", "T (T)", same_name).since(Cl2_0),
    bits("bitfield_{insert}", "T (T, T, uint, uint)"),
    bits("bitfield_extract_{signed}", "iT (T, uint, uint)"),
    bits("bitfield_extract_{unsigned}", "uT (T, uint, uint)"),
    bits("bit_reverse", "T (T)"),
    dots("dot", "uint (uchar4, uchar4); int (char4, char4); int (uchar4, char4); int (char4, uchar4)", vector_dot),
    dots("dot_acc_sat", "uint (uchar4, uchar4, uint); int (char4, char4, int)", vector_dot),
    dots("dot_acc_sat", "int (uchar4, char4, int); int (char4, uchar4, int)", vector_dot),
    dots("dot_4x8packed_{uu}_uint", "uint (uint, uint)", packed_dot),
    dots("dot_4x8packed_{ss,us,su}_int", "int (uint, uint)", packed_dot),
    dots("dot_acc_sat_4x8packed_{uu}_uint", "uint (uint, uint, uint)", packed_dot),
    dots("dot_acc_sat_4x8packed_{ss,us,su}_int", "int (uint, uint, int)", packed_dot),
];

fn by_sign(builder: &mut Builder, call: &Call) -> Id {
    call.extended(builder, call.namesake(if call.scalar(0).is_signed() { "s_" } else { "u_" }))
}

fn bit_instruction(builder: &mut Builder, call: &Call) -> Id {
    builder.require(Capability::BitInstructions);
    let op = match call.part(1) {
        "insert" => Op::BitFieldInsert,
        "signed" => Op::BitFieldSExtract,
        "unsigned" => Op::BitFieldUExtract,
        _ => Op::BitReverse,
    };
    call.core(builder, op, &[])
}

fn vector_dot(builder: &mut Builder, call: &Call) -> Id {
    builder.require(Capability::DotProductInput4x8Bit);
    dot(builder, call, [0, 1].map(|place| call.scalar(place).is_signed()), None)
}

fn packed_dot(builder: &mut Builder, call: &Call) -> Id {
    builder.require(Capability::DotProductInput4x8BitPacked);
    let signs = [0, 1].map(|place| call.part(1).as_bytes()[place] == b's');
    dot(builder, call, signs, Some(PackedVectorFormat::PackedVectorFormat4x8Bit))
}

fn dot(builder: &mut Builder, call: &Call, are_signed: [bool; 2], format: Option<PackedVectorFormat>) -> Id {
    let mut operands = call.arguments.to_vec();
    if are_signed == [false, true] {
        operands.swap(0, 1);
    }
    let [plain, accumulating] = match are_signed {
        [true, true] => [Op::SDot, Op::SDotAccSat],
        [false, false] => [Op::UDot, Op::UDotAccSat],
        _ => [Op::SUDot, Op::SUDotAccSat],
    };
    let op = if operands.len() == 2 { plain } else { accumulating };
    builder.value_with(op, call.ty, Operand::ids(&operands).chain(format.map(|format| Operand::Literal(format.0))))
}
