//! `RelaxedPrecision`: asking for it, and making use of it.

pub mod half;
pub mod relax;

use super::prelude::*;

/// Whether it is a 32-bit float, or a vector or matrix of those.
fn is_single(module: &Module, ty: Id) -> bool {
    let column = if let (Op::TypeMatrix, &[column, _]) = module.made_by(ty) { column } else { ty };
    module.ty(module.lanes(column).0) == Type::Float { width: 32 }
}

/// What an instruction does with floats of any width.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// It rounds nothing.
    Moves,
    Computes,
    Compares,
}

#[rustfmt::skip]
fn work_of(module: &Module, inst: Inst) -> Option<Work> {
    use GlslStd450 as G;
    if let Some((set, number)) = module.extended(inst) {
        let computes = match G(number) {
            G::FMin | G::FMax | G::FClamp | G::FMix | G::Step | G::SmoothStep | G::Fma | G::Ldexp | G::Length
            | G::Distance | G::Cross | G::Normalize | G::FaceForward | G::Reflect | G::Refract | G::NMin | G::NMax
            | G::NClamp => true,
            G::SAbs | G::SSign => false,
            _ => number <= G::MatrixInverse.0,
        };
        return (set == Set::Glsl && computes).then_some(Work::Computes);
    }
    match module.op(inst) {
        Op::Phi | Op::Select | Op::CopyObject | Op::VectorShuffle | Op::CompositeConstruct | Op::CompositeExtract
        | Op::CompositeInsert | Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::Transpose => Some(Work::Moves),
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::VectorTimesScalar
        | Op::MatrixTimesScalar | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix
        | Op::OuterProduct | Op::Dot | Op::ConvertSToF | Op::ConvertUToF => Some(Work::Computes),
        op if (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&op) => Some(Work::Compares),
        _ => None,
    }
}

/// Whether its result, or what it compares, has 32-bit floats.
fn works_on_singles(module: &Module, inst: Inst) -> bool {
    let compares = work_of(module, inst) == Some(Work::Compares);
    is_single(module, if compares { module.type_of(module.operands(inst)[0]) } else { module.result_type(inst) })
}
