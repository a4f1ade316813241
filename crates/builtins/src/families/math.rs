//! Math, common and geometric functions. `OpenCL.std` has nearly all under their own names.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::{Op, OpenClStd};

use crate::Scalar::Float;
use crate::call::{Call, same_name};
use crate::row::{ANY_LANES, FLOATS, Row, VECTORS, row};

const POINTS: &[u8] = &[1, 2, 3, 4];

const fn plain(names: &'static str, signatures: &'static str) -> Row {
    row(names, signatures, same_name).over(FLOATS, ANY_LANES)
}

pub const ROWS: &[Row] = &[
    plain("acos{,h,pi} asin{,h,pi} atan{,h,pi} cos{,h,pi} sin{,h,pi} tan{,h,pi} degrees radians", "T (T)"),
    plain("cbrt sqrt rsqrt erf{,c} exp{,2,10,m1} log{,2,10,1p,b} lgamma tgamma", "T (T)"),
    plain("ceil floor rint round trunc fabs sign", "T (T)"),
    plain("atan2{,pi} copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow{,r} remainder step", "T (T, T)"),
    plain("fma mad mix smoothstep", "T (T, T, T)"),
    plain("ldexp pown rootn", "T (T, intN)"),
    plain("fract modf sincos", "T (T, any T*)"),
    plain("frexp lgamma_r", "T (T, any intN*)"),
    plain("remquo", "T (T, T, any intN*)"),
    plain("ilogb", "intN (T)"),
    plain("nan", "T (uT)"),
    plain("fmax fmin", "T (T, T1)").over(FLOATS, VECTORS),
    plain("ldexp", "T (T, int)").over(FLOATS, VECTORS),
    plain("mix", "T (T, T, T1)").over(FLOATS, VECTORS),
    plain("step", "T (T1, T)").over(FLOATS, VECTORS),
    plain("smoothstep", "T (T1, T1, T)").over(FLOATS, VECTORS),
    plain("half_{cos,exp,exp2,exp10,log,log2,log10,recip,rsqrt,sin,sqrt,tan}", "T (T)").over(&[Float], ANY_LANES),
    plain("native_{cos,exp,exp2,exp10,log,log2,log10,recip,rsqrt,sin,sqrt,tan}", "T (T)").over(&[Float], ANY_LANES),
    plain("half_{divide,powr} native_{divide,powr}", "T (T, T)").over(&[Float], ANY_LANES),
    row("max min", "T (T, T)", extreme).over(FLOATS, ANY_LANES),
    row("max min", "T (T, T1)", extreme).over(FLOATS, VECTORS),
    row("clamp", "T (T, T, T)", clamp).over(FLOATS, ANY_LANES),
    row("clamp", "T (T, T1, T1)", clamp).over(FLOATS, VECTORS),
    row("dot", "T1 (T, T)", dot).over(FLOATS, POINTS),
    plain("cross", "T (T, T)").over(FLOATS, &[3, 4]),
    plain("distance", "T1 (T, T)").over(FLOATS, POINTS),
    plain("length", "T1 (T)").over(FLOATS, POINTS),
    plain("normalize", "T (T)").over(FLOATS, POINTS),
    plain("fast_distance", "T1 (T, T)").over(&[Float], POINTS),
    plain("fast_length", "T1 (T)").over(&[Float], POINTS),
    plain("fast_normalize", "T (T)").over(&[Float], POINTS),
];

fn extreme(builder: &mut Builder, call: &Call) -> Id {
    call.extended(builder, if call.builtin.name() == "max" { OpenClStd::fmax_common } else { OpenClStd::fmin_common })
}

fn clamp(builder: &mut Builder, call: &Call) -> Id {
    call.extended(builder, OpenClStd::fclamp)
}

fn dot(builder: &mut Builder, call: &Call) -> Id {
    let is_scalar = call.parameters[0] == call.result;
    call.core(builder, if is_scalar { Op::FMul } else { Op::Dot }, &[])
}
