//! `convert_T`, with saturation and rounding.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::{Decoration, Op};

use crate::Scalar;
use crate::call::{Call, by_kind};
use crate::row::{NUMBERS, Row, SCALARS, row};

const fn conversion(names: &'static str) -> Row {
    row(names, "{1}{2} (T{2})", convert).over(NUMBERS, SCALARS)
}

pub const ROWS: &[Row] = &[
    conversion("convert_{char,uchar,short,ushort,int,uint,long,ulong}{,2,3,4,8,16}{,_sat}{,_rte,_rtz,_rtp,_rtn}"),
    conversion("convert_{half,float,double}{,2,3,4,8,16}{}{,_rte,_rtz,_rtp,_rtn}"),
];

fn convert(builder: &mut Builder, call: &Call) -> Id {
    let (from, (to, _)) = (call.scalar(0), call.result.base.number().expect("a conversion gives numbers"));
    let saturates = call.part(3) == "_sat" && !holds(to, from);
    let op = match (from.is_float(), to.is_float()) {
        (true, _) if from != to => by_kind(to, [Op::ConvertFToS, Op::ConvertFToU, Op::FConvert]),
        (false, true) if from.is_signed() => Op::ConvertSToF,
        (false, true) => Op::ConvertUToF,
        _ if saturates && from.is_signed() != to.is_signed() => {
            return call.core(builder, if from.is_signed() { Op::SatConvertSToU } else { Op::SatConvertUToS }, &[]);
        }
        _ if from.bits() == to.bits() => return call.arguments[0],
        _ if from.is_signed() => Op::SConvert,
        _ => Op::UConvert,
    };
    let result = call.core(builder, op, &[]);
    if saturates {
        builder.decorate(result, Decoration::SaturatedConversion, &[]);
    }
    if let Some(mode) = call.rounding(4).filter(|_| from.is_float() || to.is_float()) {
        builder.decorate(result, Decoration::FPRoundingMode, &[mode.0]);
    }
    result
}

/// Whether the integer type `wide` has every value of `narrow`.
fn holds(wide: Scalar, narrow: Scalar) -> bool {
    let keeps_sign = wide.is_signed() || !narrow.is_signed();
    wide == narrow || !narrow.is_float() && keeps_sign && wide.bits() > narrow.bits()
}
