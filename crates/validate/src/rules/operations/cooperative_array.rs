//! SPV_QCOM_cooperative_matrix_conversion: between cooperative matrices and arrays.

use CooperativeMatrixUse as Use;

use super::cooperative_matrix::{Layout, MATRIX, agree};
use super::signature::declared_by;
use super::small_types::encoding;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::CompositeConstructCoopMatQCOM], |i| distributed(i.result(), i.arg(3))),
    (&[Op::CompositeExtractCoopMatQCOM], |i| distributed(i.arg(3), i.result())),
    (&[Op::BitCastArrayQCOM], bitcast_array),
    (&[Op::ExtractSubArrayQCOM], sub_array),
];

/// Each invocation has one row or column as an array.
fn distributed(matrix: Arg, array: Arg) -> Check {
    let ty = declared_by(matrix, "coop-matrix-operand", MATRIX)?;
    let element = declared_by(array, "coop-array-type", Op::TypeArray)?.element();
    let (layout, component) = (Layout::of(ty), ty.scalar());
    agree(matrix, "Scope", layout.scope, Some(Scope::Subgroup.0.into()))?;
    expect!(
        array,
        element == component || element.is(UINT32),
        "coop-array-type",
        "elements of {component} or {UINT32}"
    );
    let Some(usage) = layout.usage else { return Ok(()) };
    let integers = INT.bits(if usage == Use::MatrixAccumulatorKHR { 32 } else { 8 });
    let is_allowed = component.is(integers) || component.is(FLOAT.bits(16 | 32));
    expect!(matrix, is_allowed, "coop-array-type", "components that are {integers}, or floats of 16 or 32 bits");
    let (side, length) = if usage == Use::MatrixBKHR { ("Rows", layout.rows) } else { ("Columns", layout.columns) };
    if usage != Use::MatrixAccumulatorKHR {
        agree(matrix, side, length, Some((256 / component.width()).into()))?;
    }
    let Some(length) =
        length.map(|length| length.saturating_mul(component.width().into()) / u64::from(element.width()))
    else {
        return Ok(());
    };
    let found = u64::from(array.ty().count());
    expect!(array, found == length || found == 0, "coop-array-length", "an array of {length} elements");
    Ok(())
}

fn plain_array<'c>(arg: Arg<'c>) -> Check<Ty<'c>> {
    let element = declared_by(arg, "coop-array-type", Op::TypeArray)?.element();
    let is_allowed = element.is(INT32) || element.is(FLOAT.bits(16 | 32)) && encoding(element).is_none();
    expect!(arg, is_allowed, "coop-array-type", "an array of 32-bit integers, or of 16- or 32-bit floats");
    Ok(arg.ty())
}

fn bitcast_array(i: Inst) -> Check {
    let arrays = [plain_array(i.result())?, plain_array(i.arg(3))?];
    let [wanted, found] = arrays.map(|ty| u64::from(ty.count()) * u64::from(ty.element().width()));
    expect!(i.arg(3), wanted == found || wanted == 0 || found == 0, "coop-array-length", "{wanted} bits in all");
    Ok(())
}

fn sub_array(i: Inst) -> Check {
    let element = plain_array(i.result())?.element();
    expect!(i.arg(3), plain_array(i.arg(3))?.element() == element, "coop-array-type", "an array of {element}");
    i.arg(4).must_be("coop-array-type", INT32).map(drop)
}
