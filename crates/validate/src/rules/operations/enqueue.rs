//! Device-side enqueue. `spirv-val` does not check these operands, so faults are warnings.

use super::signature::{Want, Want::*, advise, pointer_to, signature};
use crate::prelude::*;

const INTEGER: Want = Is(INT32);
const QUEUE: Want = Declared(Op::TypeQueue);
const RANGE: Want = Declared(Op::TypeStruct);
const EVENT: Want = Declared(Op::TypeDeviceEvent);
const EVENTS: Want = Rule(events);
const INVOKE: Want = Rule(invoke);
const POINTER: Want = Rule(pointer);

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::EnqueueMarker], |i| check(i, &[INTEGER, QUEUE, INTEGER, EVENTS, EVENTS])),
    (&[Op::EnqueueKernel],
        |i| check(i, &[INTEGER, QUEUE, Is(INT), RANGE, INTEGER, EVENTS, EVENTS, INVOKE, POINTER, INTEGER, INTEGER])),
    (&[Op::GetKernelNDrangeSubGroupCount, Op::GetKernelNDrangeMaxSubGroupSize],
        |i| check(i, &[INTEGER, RANGE, INVOKE, POINTER, INTEGER, INTEGER])),
    (&[Op::GetKernelWorkGroupSize, Op::GetKernelPreferredWorkGroupSizeMultiple, Op::GetKernelMaxNumSubgroups],
        |i| check(i, &[INTEGER, INVOKE, POINTER, INTEGER, INTEGER])),
    (&[Op::GetKernelLocalSizeForSubgroupCount], |i| check(i, &[Any, INTEGER, INVOKE, POINTER, INTEGER, INTEGER])),
    (&[Op::RetainEvent, Op::ReleaseEvent, Op::CreateUserEvent, Op::SetUserEventStatus], |i| check(i, &[EVENT, INTEGER])),
    (&[Op::IsValidEvent], |i| check(i, &[Is(BOOL), EVENT])),
    (&[Op::CaptureEventProfilingInfo], |i| check(i, &[EVENT, Is(INT), POINTER])),
    (&[Op::GetDefaultQueue], |i| check(i, &[QUEUE])),
    (&[Op::BuildNDRange], |i| check(i, &[RANGE])),
];

fn check(i: Inst, wants: &[Want]) -> Check {
    advise(i, signature(i, "enqueue-operand", wants))
}

fn pointer(arg: Arg, code: &'static str) -> Check {
    expect!(arg, arg.ty().is_pointer(), code, "a pointer");
    Ok(())
}

fn events(arg: Arg, code: &'static str) -> Check {
    if arg.ty().op() == Op::TypeUntypedPointerKHR { Ok(()) } else { pointer_to(arg, code, Op::TypeDeviceEvent) }
}

fn invoke(arg: Arg, code: &'static str) -> Check {
    expect!(arg, arg.def().op() == Op::Function && arg.ty().is_void(), code, "a function that returns void");
    Ok(())
}
