//! Atomic instructions.

use {Capability as Cap, StorageClass as Class};

use super::scope::memory_scope;
use super::semantics::{memory_semantics, unequal_semantics};
use super::signature::{advise, advise_if, all_of_result_type, pointer_into};
use super::small_types::no_other_encoding;
use crate::prelude::*;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::AtomicLoad], |i| update(i, NUMBER)),
    (&[Op::AtomicExchange], |i| update(i, if is_half_vector(i.ty()) { FLOAT.vector() } else { NUMBER })),
    (&[Op::AtomicIIncrement, Op::AtomicIDecrement, Op::AtomicIAdd, Op::AtomicISub, Op::AtomicSMin, Op::AtomicUMin,
        Op::AtomicSMax, Op::AtomicUMax, Op::AtomicAnd, Op::AtomicOr, Op::AtomicXor], |i| update(i, INT)),
    (&[Op::AtomicFAddEXT],
        |i| float(i, [Cap::AtomicFloat16AddEXT, Cap::AtomicFloat32AddEXT, Cap::AtomicFloat64AddEXT])),
    (&[Op::AtomicFMinEXT, Op::AtomicFMaxEXT],
        |i| float(i, [Cap::AtomicFloat16MinMaxEXT, Cap::AtomicFloat32MinMaxEXT, Cap::AtomicFloat64MinMaxEXT])),
    (&[Op::AtomicCompareExchange, Op::AtomicCompareExchangeWeak], compare_exchange),
    (&[Op::AtomicStore], store),
    (&[Op::AtomicFlagTestAndSet], |i| i.result().must_be("atomic-result", BOOL).and_then(|_| flag(i.arg(3)))),
    (&[Op::AtomicFlagClear], |i| flag(i.arg(1))),
];

#[rustfmt::skip]
const ANYWHERE: &[Class] = &[
    Class::Uniform, Class::StorageBuffer, Class::Workgroup, Class::CrossWorkgroup, Class::Generic, Class::AtomicCounter,
    Class::Image, Class::Function, Class::PhysicalStorageBuffer, Class::TaskPayloadWorkgroupEXT,
];

#[rustfmt::skip]
const IN_VULKAN: &[Class] = &[
    Class::Uniform, Class::StorageBuffer, Class::Workgroup, Class::Image, Class::PhysicalStorageBuffer,
    Class::TaskPayloadWorkgroupEXT,
];

const IN_OPENCL: &[Class] = &[Class::Function, Class::Workgroup, Class::CrossWorkgroup, Class::Generic];

/// What SPV_NV_shader_atomic_fp16_vector adds.
pub fn is_half_vector(ty: Ty) -> bool {
    ty.cx.has(Cap::AtomicFloat16VectorNV) && ty.is(FLOAT.bits(16).vector()) && matches!(ty.count(), 2 | 4)
}

/// Checks the pointer, and the scope and the semantics that follow it.
fn access(pointer: Arg, data: Ty) -> Check {
    let (i, cx) = (pointer.inst, pointer.inst.cx);
    pointer_into(pointer, "atomic-storage", ANYWHERE)?;
    if cx.has(Cap::Shader) && cx.is_vulkan() {
        pointer_into(pointer, "atomic-storage StandaloneSpirv-None-04686", IN_VULKAN)?;
    } else if cx.has(Cap::Shader) {
        let is_local = pointer.ty().storage_class() == Some(Class::Function);
        expect!(pointer, !is_local, "atomic-storage", "a storage class other than Function, in a shader");
    }
    if cx.is_opencl() {
        let has_generic = cx.api_version() > Version::new(1, 2);
        pointer_into(pointer, "atomic-storage", if has_generic { IN_OPENCL } else { &IN_OPENCL[..3] })?;
    }
    let is_untyped = pointer.ty().op() == Op::TypeUntypedPointerKHR;
    expect!(pointer, is_untyped || pointer.ty().pointee() == data, "atomic-pointer", "a pointer to {data}");
    if data.is(INT.bits(64)) {
        i.needs("atomic-capability", "a 64-bit atomic", &[Cap::Int64Atomics])?;
    }
    let scope = i.arg(pointer.position() + 1);
    memory_scope(scope)?;
    memory_semantics(i.arg(pointer.position() + 2), scope)
}

fn update(i: Inst, shape: Shape) -> Check {
    access(i.arg(3), i.result().must_be("atomic-result", shape)?)?;
    no_other_encoding(i.result())?;
    all_of_result_type(i, "atomic-value", 6)
}

fn float(i: Inst, [half, single, double]: [Cap; 3]) -> Check {
    if is_half_vector(i.ty()) {
        return update(i, FLOAT.vector());
    }
    update(i, FLOAT)?;
    let capability = match i.ty().width() {
        16 => half,
        32 => single,
        64 => double,
        _ => return Ok(()),
    };
    let is_enabled = i.needs("atomic-capability", format_args!("{} of {}", i.name(), i.ty()), &[capability]);
    advise_if(!i.cx.has(Cap::Shader), i, is_enabled)
}

fn compare_exchange(i: Inst) -> Check {
    access(i.arg(3), i.result().must_be("atomic-result", INT)?)?;
    memory_semantics(i.arg(6), i.arg(4))?;
    unequal_semantics(i.arg(6), i.arg(5))?;
    all_of_result_type(i, "atomic-value", 7)
}

fn store(i: Inst) -> Check {
    access(i.arg(1), i.arg(4).must_be("atomic-value", NUMBER)?)?;
    advise(i, no_other_encoding(i.arg(4)))
}

fn flag(pointer: Arg) -> Check {
    let flag = pointer.ty().pointee();
    expect!(pointer, flag.is(INT32), "atomic-pointer", "a typed pointer to {INT32}");
    access(pointer, flag)
}
