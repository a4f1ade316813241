//! Both kinds of atomics: OpenCL 1's on plain integers, and C11's on atomic types.

use kferry_ir::{Builder, Id, Type};
use kferry_spirv::spec::{Capability, MemorySemantics, Op, Scope, StorageClass};

use super::ordering::{order_of, scope_of, union};
use crate::Feature::{
    AtomicOrderSeqCst, AtomicScopeDevice, GlobalInt32BaseAtomics, GlobalInt32ExtendedAtomics, Int64BaseAtomics,
    Int64ExtendedAtomics, LocalInt32BaseAtomics, LocalInt32ExtendedAtomics,
};
use crate::Scalar::{Double, Float, Int, Long, UInt, ULong};
use crate::Standard::Cl2_0;
use crate::call::Call;
use crate::row::{Lowering, Row, SCALARS, row};
use crate::{Base, Feature, Scalar};

const UNARY: &str = "T (volatile global|local T*)";
const BINARY: &str = "T (volatile global|local T*, T)";
const TERNARY: &str = "T (volatile global|local T*, T, T)";
const BASE_32: &[Feature] = &[GlobalInt32BaseAtomics, LocalInt32BaseAtomics];
const EXTENDED_32: &[Feature] = &[GlobalInt32ExtendedAtomics, LocalInt32ExtendedAtomics];
const COUNTERS: &[Scalar] = &[Int, UInt, Long, ULong];

const fn old_32(names: &'static str, signature: &'static str) -> Row {
    row(names, signature, old).over(&[Int, UInt], SCALARS)
}

const fn old_64(names: &'static str, signature: &'static str) -> Row {
    row(names, signature, old).over(&[Long, ULong], SCALARS).needs(&[Int64BaseAtomics])
}

const fn c11(names: &'static str, signatures: &'static str, lower: Lowering) -> Row {
    row(names, signatures, lower).over(&[Int, UInt, Long, ULong, Float, Double], SCALARS).since(Cl2_0)
}

/// The rows given, and three for each C11 function: plain, with its orders, and with a scope too.
macro_rules! with_c11 {
    ([$($row:expr,)*] $($name:literal $head:literal $orders:literal $lower:ident $(.$step:ident $arguments:tt)?;)*) => {
        &[$($row,)* $(
            c11($name, concat!($head, ")"), $lower)$(.$step $arguments)?.needs(&[AtomicOrderSeqCst, AtomicScopeDevice]),
            c11(concat!($name, "_explicit"), concat!($head, $orders, ", scope)"), $lower)$(.$step $arguments)?,
            c11(concat!($name, "_explicit"), concat!($head, $orders, ")"), $lower)$(.$step $arguments)?
                .needs(&[AtomicScopeDevice]),
        )*]
    };
}

pub const ROWS: &[Row] = with_c11! {
    [
        old_32("atomic_{inc,dec}", UNARY),
        old_32("atomic_{add,sub,xchg,min,max,and,or,xor}", BINARY),
        old_32("atomic_{xchg}", BINARY).over(&[Float], SCALARS),
        old_32("atomic_{cmpxchg}", TERNARY),
        old_32("atom_{inc,dec}", UNARY).needs_one_of(BASE_32),
        old_32("atom_{add,sub,xchg}", BINARY).needs_one_of(BASE_32),
        old_32("atom_{cmpxchg}", TERNARY).needs_one_of(BASE_32),
        old_32("atom_{min,max,and,or,xor}", BINARY).needs_one_of(EXTENDED_32),
        old_64("atom_{inc,dec}", UNARY),
        old_64("atom_{add,sub,xchg}", BINARY),
        old_64("atom_{cmpxchg}", TERNARY),
        old_64("atom_{min,max,and,or,xor}", BINARY).needs(&[Int64ExtendedAtomics]),
        c11("atomic_init", "void (volatile shared atomicT*, T)", initialize),
    ]
    "atomic_{load}" "T (volatile shared atomicT*" ", order" ordered;
    "atomic_{store}" "void (volatile shared atomicT*, T" ", order" ordered;
    "atomic_{exchange}" "T (volatile shared atomicT*, T" ", order" ordered;
    "atomic_fetch_{add,sub,or,xor,and,min,max}" "T (volatile shared atomicT*, T" ", order" ordered.over(COUNTERS, SCALARS);
    "atomic_flag_{test_and_set}" "bool (volatile shared atomic_flag*" ", order" ordered.over(&[Int], SCALARS);
    "atomic_flag_{clear}" "void (volatile shared atomic_flag*" ", order" ordered.over(&[Int], SCALARS);
    "atomic_compare_exchange_{strong,weak}" "bool (volatile shared atomicT*, any T*, T" ", order, order" compare_exchange;
};

fn operation(builder: &mut Builder, call: &Call) -> Op {
    if call.scalar(0).bits() == 64 {
        builder.require(Capability::Int64Atomics);
    }
    match (call.part(1), call.scalar(0).is_signed()) {
        ("load", _) => Op::AtomicLoad,
        ("store", _) => Op::AtomicStore,
        ("xchg" | "exchange", _) => Op::AtomicExchange,
        ("inc", _) => Op::AtomicIIncrement,
        ("dec", _) => Op::AtomicIDecrement,
        ("add", _) => Op::AtomicIAdd,
        ("sub", _) => Op::AtomicISub,
        ("min", true) => Op::AtomicSMin,
        ("min", false) => Op::AtomicUMin,
        ("max", true) => Op::AtomicSMax,
        ("max", false) => Op::AtomicUMax,
        ("and", _) => Op::AtomicAnd,
        ("or", _) => Op::AtomicOr,
        ("xor", _) => Op::AtomicXor,
        ("test_and_set", _) => Op::AtomicFlagTestAndSet,
        ("clear", _) => Op::AtomicFlagClear,
        _ => Op::AtomicCompareExchange,
    }
}

fn old(builder: &mut Builder, call: &Call) -> Id {
    let op = operation(builder, call);
    let (scope, relaxed) = (builder.u32(Scope::Device.0), builder.u32(MemorySemantics::Relaxed.0));
    let operands = match *call.arguments {
        [pointer, expected, value] => vec![pointer, scope, relaxed, relaxed, value, expected],
        _ => [&[call.arguments[0], scope, relaxed], &call.arguments[1..]].concat(),
    };
    builder.value(op, call.ty, &operands)
}

fn initialize(builder: &mut Builder, call: &Call) -> Id {
    call.core(builder, Op::Store, &[])
}

/// Floats travel as integers: Intel's driver cannot exchange a `double`.
fn ordered(builder: &mut Builder, call: &Call) -> Id {
    let (op, scope, integer) = (operation(builder, call), scope(builder, call), builder.int(call.scalar(0).bits()));
    let object = object(builder, call, integer);
    let semantics = semantics(builder, object, call.argument_of(Base::MemoryOrder));
    let mut operands = vec![object, scope, semantics];
    operands.extend(call.argument_of(Base::Number(call.scalar(0), 1)).map(|value| builder.bitcast(integer, value)));
    match call.result.base {
        Base::Void | Base::Number(Scalar::Bool, _) => Call { arguments: &operands, ..*call }.core(builder, op, &[]),
        _ => {
            let found = builder.value(op, integer, &operands);
            builder.bitcast(call.ty, found)
        }
    }
}

/// SPIR-V compares integers only, and leaves it to us to report the value found.
fn compare_exchange(builder: &mut Builder, call: &Call) -> Id {
    let (op, scope, integer) = (operation(builder, call), scope(builder, call), builder.int(call.scalar(0).bits()));
    let (object, report) = (object(builder, call, integer), builder.point_to(integer, call.arguments[1]));
    let [on_success, on_failure] = [3, 4].map(|place| semantics(builder, object, call.arguments.get(place).copied()));
    let (desired, expected) =
        (builder.bitcast(integer, call.arguments[2]), builder.value(Op::Load, integer, &[report]));
    let found = builder.value(op, integer, &[object, scope, on_success, on_failure, desired, expected]);
    let succeeded = builder.value(Op::IEqual, call.ty, &[found, expected]);
    // After a success, the place of the expected value may already belong to another work-item.
    let (failure, done) = (builder.new_id(), builder.new_id());
    builder.effect(Op::BranchConditional, &[succeeded, done, failure]);
    builder.begin_block(failure);
    builder.effect(Op::Store, &[report, found]);
    builder.begin_block(done);
    succeeded
}

fn scope(builder: &mut Builder, call: &Call) -> Id {
    match call.argument_of(Base::MemoryScope) {
        Some(scope) => scope_of(builder, scope),
        None => builder.u32(Scope::Device.0),
    }
}

/// An order applies to the memory that the object is in.
fn semantics(builder: &mut Builder, object: Id, order: Option<Id>) -> Id {
    let order = match order {
        Some(order) => order_of(builder, order),
        None => builder.u32(MemorySemantics::SequentiallyConsistent.0),
    };
    if builder.constant_bits(order) == Some(0) {
        return order;
    }
    let (local, global) = (MemorySemantics::WorkgroupMemory.0, MemorySemantics::CrossWorkgroupMemory.0);
    let memory = builder.u32(match class_of(builder, object) {
        Some(StorageClass::Workgroup) => local,
        Some(StorageClass::CrossWorkgroup) => global,
        _ => local | global,
    });
    union(builder, order, memory)
}

/// The address of the object as an integer, from before its cast to generic if there was one.
///
/// Intel's driver takes a generic address only in a program that is built with `-cl-std`.
fn object(builder: &mut Builder, call: &Call, integer: Id) -> Id {
    let uncast = |&pointer: &Id| {
        let inst = builder.definition(pointer)?;
        matches!(builder.op(inst), Op::Bitcast | Op::PtrCastToGeneric).then(|| builder.operands(inst)[0])
    };
    let is_shared = |&pointer: &Id| {
        matches!(class_of(builder, pointer), Some(StorageClass::Workgroup | StorageClass::CrossWorkgroup))
    };
    let named = std::iter::successors(Some(call.arguments[0]), uncast).find(is_shared);
    builder.point_to(integer, named.unwrap_or(call.arguments[0]))
}

fn class_of(builder: &Builder, pointer: Id) -> Option<StorageClass> {
    match builder.ty(builder.type_of(pointer)) {
        Type::Pointer { class, .. } => Some(class),
        _ => None,
    }
}
