//! Computing with cooperative matrices.

use CooperativeMatrixUse as Use;

use super::signature::{Want::*, advise, advise_if, declared_by, same_scalar, signature};
use crate::prelude::*;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::CooperativeMatrixMulAddNV], |i| multiply_add(i, Op::TypeCooperativeMatrixNV)),
    (&[Op::CooperativeMatrixMulAddKHR], |i| multiply_add(i, MATRIX)),
    (&[Op::CooperativeMatrixLengthNV], |i| length(i, Op::TypeCooperativeMatrixNV)),
    (&[Op::CooperativeMatrixLengthKHR], |i| length(i, MATRIX)),
    (&[Op::CooperativeMatrixReduceEXT], reduce),
    (&[Op::CooperativeMatrixPerElementOpEXT], per_element),
    (&[Op::CooperativeMatrixConvertUseEXT, Op::CooperativeMatrixTransposeNV], convert_use),
    (&[Op::CooperativeMatrixGetCoordinateEXT],
        |i| signature(i, "coop-matrix-operand", &[Is(INT32.times(2)), Declared(MATRIX), Is(INT32)])),
];

pub const MATRIX: Op = Op::TypeCooperativeMatrixKHR;

/// What is known of a matrix type before specialization.
pub struct Layout {
    pub scope: Option<u64>,
    pub rows: Option<u64>,
    pub columns: Option<u64>,
    pub usage: Option<Use>,
}

impl Layout {
    pub fn of(ty: Ty) -> Self {
        let [scope, rows, columns, usage] = [3, 4, 5, 6].map(|word| ty.cx.def(ty.word(word)).int());
        Self { scope, rows, columns, usage: usage.map(|usage| Use(usage as u32)) }
    }

    fn may_be(&self, usage: Use) -> bool {
        self.usage.is_none_or(|own| own == usage)
    }
}

pub fn agree(arg: Arg, what: &str, found: Option<u64>, wanted: Option<u64>) -> Check {
    if let (Some(found), Some(wanted)) = (found, wanted) {
        expect!(arg, found == wanted, "coop-matrix-size", "a matrix whose {what} is {wanted}, not {found}");
    }
    Ok(())
}

fn sized(arg: Arg, scope: Option<u64>, rows: Option<u64>, columns: Option<u64>) -> Check {
    let own = Layout::of(arg.ty());
    agree(arg, "Scope", own.scope, scope)?;
    agree(arg, "Rows", own.rows, rows)?;
    agree(arg, "Columns", own.columns, columns)
}

fn used_as(arg: Arg, usage: Use) -> Check {
    let name = OperandKind::CooperativeMatrixUse.enumerants().get(usage.0).map_or("the result's", |entry| entry.name());
    expect!(arg, Layout::of(arg.ty()).may_be(usage), "coop-matrix-use", "a matrix whose Use is {name}");
    Ok(())
}

/// The kind, scope, size and use are those of `ty`.
pub fn same_layout(arg: Arg, ty: Ty) -> Check {
    let wanted = Layout::of(ty);
    declared_by(arg, "coop-matrix-operand", ty.op())?;
    sized(arg, wanted.scope, wanted.rows, wanted.columns)?;
    wanted.usage.map_or(Ok(()), |usage| used_as(arg, usage))
}

/// As [`same_layout`], but an accumulator may become a factor, and be transposed on the way.
pub fn converted_layout(i: Inst) -> Check {
    let (source, wanted) = (i.arg(3), Layout::of(i.ty()));
    declared_by(source, "coop-matrix-operand", i.ty().op())?;
    let was_accumulator = Layout::of(source.ty()).may_be(Use::MatrixAccumulatorKHR);
    let is_accumulator = wanted.usage == Some(Use::MatrixAccumulatorKHR);
    if i.op() == Op::CooperativeMatrixTransposeNV || i.is_decorated(Decoration::CooperativeMatrixTransposeEXT) {
        let is_turned = was_accumulator && !is_accumulator && changes_use(i);
        ensure!(i, is_turned, "coop-matrix-use", "transposing turns an accumulator into a factor");
        return sized(source, wanted.scope, wanted.columns, wanted.rows);
    }
    let may_change_use = i.cx.has(Capability::CooperativeMatrixConversionsEXT) && (was_accumulator || is_accumulator)
        || i.cx.has(Capability::CooperativeMatrixConversionsNV) && was_accumulator;
    if may_change_use { sized(source, wanted.scope, wanted.rows, wanted.columns) } else { same_layout(source, i.ty()) }
}

/// Before specialization, two uses are known to be the same if they have one id.
fn changes_use(i: Inst) -> bool {
    i.ty().word(6) != i.arg(3).ty().word(6)
}

fn convert_use(i: Inst) -> Check {
    signature(i, "coop-matrix-operand", &[Declared(MATRIX); 2])?;
    let (result, source) = (i.ty(), i.arg(3).ty());
    let transposes = i.op() == Op::CooperativeMatrixTransposeNV;
    if !(result.scalar().is(INT) && source.scalar().is(INT.bits(result.width()))) {
        advise_if(transposes, i, same_scalar(i.arg(3), "coop-matrix-operand", result))?;
    }
    converted_layout(i)?;
    if transposes {
        return used_as(i.result(), Use::MatrixBKHR);
    }
    let [to, from] = [result, source].map(|ty| Layout::of(ty).usage.map(|usage| usage == Use::MatrixAccumulatorKHR));
    let differs = changes_use(i) && (to.is_none() || to != from);
    ensure!(i, differs, "coop-matrix-use", "exactly one of the matrices must be an accumulator");
    if to == Some(true) {
        i.needs("coop-matrix-use", "converting to an accumulator", &[Capability::CooperativeMatrixConversionsEXT])?;
    }
    Ok(())
}

fn length(i: Inst, kind: Op) -> Check {
    i.result().must_be("coop-matrix-length", UINT32)?;
    expect!(i.arg(3), i.arg(3).as_type().op() == kind, "coop-matrix-length", "an {}", kind.name());
    Ok(())
}

fn multiply_add(i: Inst, kind: Op) -> Check {
    signature(i, "coop-matrix-operand", &[Declared(kind); 4])?;
    let [a, b, c] = [3, 4, 5].map(|position| i.arg(position));
    for (arg, usage) in [(a, Use::MatrixAKHR), (b, Use::MatrixBKHR), (c, Use::MatrixAccumulatorKHR)] {
        used_as(arg, usage)?;
    }
    advise(i, used_as(i.result(), Use::MatrixAccumulatorKHR))?;
    let [left, right, addend, result] = [a, b, c, i.result()].map(|arg| Layout::of(arg.ty()));
    let scope = result.scope.or(left.scope).or(right.scope);
    let (m, n, k) = (result.rows.or(addend.rows), result.columns.or(addend.columns), left.columns);
    sized(a, scope, m, k)?;
    sized(b, scope, k, n)?;
    sized(c, scope, m, n)
}

fn reduce(i: Inst) -> Check {
    signature(i, "coop-matrix-operand", &[Declared(MATRIX); 2])?;
    let (matrix, result) = (i.arg(3), Layout::of(i.ty()));
    same_scalar(matrix, "coop-matrix-operand", i.ty())?;
    used_as(matrix, Use::MatrixAccumulatorKHR)?;
    used_as(i.result(), Use::MatrixAccumulatorKHR)?;
    let doubled = |size: Option<u64>| size.map(|size| size.saturating_mul(2));
    match CooperativeMatrixReduce(i.word(4)) {
        CooperativeMatrixReduce::Row => sized(matrix, result.scope, result.rows, None)?,
        CooperativeMatrixReduce::Column => sized(matrix, result.scope, None, result.columns)?,
        CooperativeMatrixReduce(0b11) => sized(matrix, result.scope, None, None)?,
        CooperativeMatrixReduce::_2x2 => sized(matrix, result.scope, doubled(result.rows), doubled(result.columns))?,
        _ => return Err(i.arg(4).expected("coop-matrix-reduce", "Row, Column, both, or else 2x2")),
    }
    let scalar = i.ty().scalar();
    let parameters = callback(i.arg(5), scalar)?;
    let is_binary = parameters == [scalar.id(); 2];
    expect!(i.arg(5), is_binary, "coop-matrix-function", "a function with two parameters of type {scalar}");
    Ok(())
}

/// Gives the types of the function's parameters.
fn callback<'c>(arg: Arg<'c>, result: Ty) -> Check<&'c [u32]> {
    let is_right = arg.def().op() == Op::Function && arg.ty() == result;
    expect!(arg, is_right, "coop-matrix-function", "a function that returns {result}");
    Ok(arg.def().arg(4).def().words().get(3..).unwrap_or_default())
}

fn per_element(i: Inst) -> Check {
    signature(i, "coop-matrix-operand", &[Declared(MATRIX), Same])?;
    let (ty, function) = (i.ty(), i.arg(4));
    let parameters = callback(function, ty.scalar())?;
    let count = 3 + i.args_from(5).len();
    expect!(function, parameters.len() == count, "coop-matrix-function", "a function of {count} parameters");
    let starts_well =
        parameters[..2].iter().all(|&index| i.cx.ty(index).is(INT32)) && parameters[2] == ty.scalar().id();
    expect!(
        function,
        starts_well,
        "coop-matrix-function",
        "parameters that start with two 32-bit integers and {}",
        ty.scalar()
    );
    for (arg, &parameter) in i.args_from(5).zip(&parameters[3..]) {
        let passed = if arg.ty().is_cooperative_matrix() {
            arg.must_have_type("coop-matrix-operand", ty)?;
            ty.scalar()
        } else {
            arg.ty()
        };
        expect!(
            arg,
            passed.id() == parameter,
            "coop-matrix-function",
            "what suits a parameter of {}",
            i.cx.ty(parameter)
        );
    }
    Ok(())
}
