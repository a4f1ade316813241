//! SPV_NV_tensor_addressing: making and changing tensor layouts and views.

use super::signature::declared_by;
use crate::prelude::*;

const LAYOUT: Op = Op::TypeTensorLayoutNV;
const VIEW: Op = Op::TypeTensorViewNV;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::CreateTensorLayoutNV], |i| declared_by(i.result(), "tensor-layout-type", LAYOUT).map(drop)),
    (&[Op::CreateTensorViewNV], |i| declared_by(i.result(), "tensor-layout-type", VIEW).map(drop)),
    (&[Op::TensorLayoutSetDimensionNV, Op::TensorLayoutSetStrideNV, Op::TensorLayoutSetBlockSizeNV],
        |i| per_dimension(i, LAYOUT, 1)),
    (&[Op::TensorLayoutSliceNV], |i| per_dimension(i, LAYOUT, 2)),
    (&[Op::TensorViewSetDimensionNV, Op::TensorViewSetStrideNV], |i| per_dimension(i, VIEW, 1)),
    (&[Op::TensorLayoutSetClampValueNV], |i| change(i, LAYOUT)),
    (&[Op::TensorViewSetClipNV], |i| change(i, VIEW)),
];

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
