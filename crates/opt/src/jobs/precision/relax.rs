//! Decorates each operation on 32-bit floats with `RelaxedPrecision`. Those that must keep every bit, such as
//! bit casts and atomics, are left.

use kferry_spirv::grammar::Class;

use super::{work_of, works_on_singles};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module) {
    if !module.has_capability(Capability::Shader) {
        return;
    }
    for inst in all_code(module) {
        let (op, id) = (module.op(inst), module.result(inst));
        let is_operation = work_of(module, inst).is_some()
            || matches!(op, Op::Load | Op::FConvert)
            || matches!(op.entry().and_then(|entry| entry.class()), Some(Class::Image | Class::Derivative));
        if is_operation && works_on_singles(module, inst) && !module.has_decoration(id, Decoration::RelaxedPrecision) {
            module.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
    }
}
