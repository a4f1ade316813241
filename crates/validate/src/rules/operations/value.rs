//! Undefined values, clock readings and hints to the optimizer.

use super::conversion::unsigned_64_bits;
use super::scope::any_scope;
use super::signature::{Want::*, advise, signature};
use super::small_types::not_storage_only;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::Undef], undefined),
    (&[Op::ReadClockKHR], read_clock),
    (&[Op::AssumeTrueKHR], |i| signature(i, "hint-operand", &[Is(BOOL)])),
    (&[Op::ExpectKHR], |i| signature(i, "hint-operand", &[Is(INT.or(BOOL).or_vector()), Same, Same])),
    (&[Op::SizeOf], |i| advise(i, signature(i, "size-of-type", &[Is(INT32), Rule(sized_pointer)]))),
];

fn undefined(i: Inst) -> Check {
    expect!(i.result(), !i.ty().is_void(), "undef-type", "a type other than void");
    not_storage_only(i.result())
}

fn read_clock(i: Inst) -> Check {
    let scope = any_scope(i.arg(3))?.unwrap_or(Scope::Subgroup);
    let is_allowed = matches!(scope, Scope::Subgroup | Scope::Device);
    if i.cx.is_vulkan() {
        expect!(i.arg(3), is_allowed, "clock-scope StandaloneSpirv-OpReadClockKHR-04652", "Subgroup or Device");
    } else if i.cx.is_opencl() {
        expect!(i.arg(3), is_allowed || scope == Scope::Workgroup, "clock-scope", "Subgroup, Workgroup or Device");
    }
    unsigned_64_bits(i.result(), "clock-result")
}

fn sized_pointer(arg: Arg, code: &'static str) -> Check {
    expect!(arg, arg.ty().pointee().exists() && !arg.ty().pointee().is_void(), code, "a pointer to a concrete type");
    Ok(())
}
