//! SPV_NV_tensor_addressing: tensor layouts and views.

use rustc_hash::FxHashSet;

use super::signature::declared_by;
use crate::prelude::*;

const LAYOUT: Op = Op::TypeTensorLayoutNV;
const VIEW: Op = Op::TypeTensorViewNV;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[LAYOUT], layout_type),
    (&[VIEW], view_type),
    (&[Op::CreateTensorLayoutNV], |i| declared_by(i.result(), "tensor-layout-type", LAYOUT).map(drop)),
    (&[Op::CreateTensorViewNV], |i| declared_by(i.result(), "tensor-layout-type", VIEW).map(drop)),
    (&[Op::TensorLayoutSetDimensionNV, Op::TensorLayoutSetStrideNV, Op::TensorLayoutSetBlockSizeNV],
        |i| per_dimension(i, LAYOUT, 1)),
    (&[Op::TensorLayoutSliceNV], |i| per_dimension(i, LAYOUT, 2)),
    (&[Op::TensorViewSetDimensionNV, Op::TensorViewSetStrideNV], |i| per_dimension(i, VIEW, 1)),
    (&[Op::TensorLayoutSetClampValueNV], |i| change(i, LAYOUT)),
    (&[Op::TensorViewSetClipNV], |i| change(i, VIEW)),
];

/// Gives the number of dimensions, if it is known.
fn dimensions(arg: Arg) -> Check<Option<u64>> {
    arg.must_be("tensor-layout-dimensions", INT32)?;
    expect!(arg, matches!(arg.int(), None | Some(1..=5)), "tensor-layout-dimensions", "1 to 5 dimensions");
    Ok(arg.int())
}

fn layout_type(i: Inst) -> Check {
    dimensions(i.arg(2))?;
    let mode = i.arg(3);
    mode.must_be("tensor-layout-clamp", INT32)?;
    let is_known = mode.int().is_none_or(|value| value <= TensorClampMode::RepeatMirrored.0.into());
    expect!(mode, is_known, "tensor-layout-clamp", "the value of a Tensor Clamp Mode");
    Ok(())
}

fn view_type(i: Inst) -> Check {
    let (wanted, order) = (dimensions(i.arg(2))?, i.args_from(4));
    i.arg(3).must_be("tensor-layout-dimensions", BOOL)?;
    let given = order.len() as u64;
    ensure!(i, wanted.is_none_or(|it| it == given), "tensor-view-order", "expected one value for each dimension");
    let mut seen = FxHashSet::default();
    for arg in order {
        arg.must_be("tensor-view-order", INT32)?;
        let is_new = arg.int().is_none_or(|dimension| dimension < given && seen.insert(dimension));
        expect!(arg, is_new, "tensor-view-order", "a dimension below {given} that is not listed before");
    }
    Ok(())
}

fn change(i: Inst, kind: Op) -> Check {
    i.arg(3).must_have_type("tensor-layout-type", declared_by(i.result(), "tensor-layout-type", kind)?)?;
    i.args_from(4).try_for_each(|arg| arg.must_be("tensor-layout-value", INT32).map(drop))
}

fn per_dimension(i: Inst, kind: Op, each: u64) -> Check {
    change(i, kind)?;
    if let Some(dimensions) = i.ty().def().arg(2).int() {
        let (wanted, found) = (dimensions.saturating_mul(each), i.args_from(4).len() as u64);
        ensure!(i, found == wanted, "tensor-layout-count", "{} needs {wanted} values, not {found}", i.ty());
    }
    Ok(())
}
