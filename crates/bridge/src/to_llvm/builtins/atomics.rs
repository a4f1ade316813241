//! Atomics, as OpenCL 1's functions or as C11's.

use kferry_builtins::{self as table, Base, Pointer, Space, mangle};
use kferry_llvm::{Align, CastOp, TypeId, Value};
use kferry_spirv::spec::Op;

use super::Signs;
use super::ordering::RELAXED;
use crate::to_llvm::{Builtins, Instruction, Translated, Translator, op_name, unsupported};

/// An atomic instruction's operands, in OpenCL's terms.
struct Atomic {
    pointer: Value,
    pointee: TypeId,
    scope: Value,
    /// As SPIR-V has them. A compare-and-exchange has two.
    semantics: Vec<Value>,
    /// An expected value comes before the new one.
    values: Vec<Value>,
    is_signed: bool,
}

/// What ends the function's name in OpenCL 1, and in C11.
fn names(op: Op) -> Option<[&'static str; 2]> {
    Some(match op {
        Op::AtomicLoad => ["add", "load"],
        Op::AtomicStore => ["xchg", "store"],
        Op::AtomicExchange => ["xchg", "exchange"],
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => ["cmpxchg", "compare_exchange_strong"],
        Op::AtomicIIncrement => ["inc", "fetch_add"],
        Op::AtomicIDecrement => ["dec", "fetch_sub"],
        Op::AtomicIAdd => ["add", "fetch_add"],
        Op::AtomicISub => ["sub", "fetch_sub"],
        Op::AtomicSMin | Op::AtomicUMin => ["min", "fetch_min"],
        Op::AtomicSMax | Op::AtomicUMax => ["max", "fetch_max"],
        Op::AtomicAnd => ["and", "fetch_and"],
        Op::AtomicOr => ["or", "fetch_or"],
        Op::AtomicXor => ["xor", "fetch_xor"],
        Op::AtomicFlagTestAndSet => ["xchg", "flag_test_and_set"],
        Op::AtomicFlagClear => ["xchg", "flag_clear"],
        Op::AtomicFAddEXT => ["", "fetch_add"],
        Op::AtomicFMinEXT => ["", "fetch_min"],
        Op::AtomicFMaxEXT => ["", "fetch_max"],
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn atomic(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let Some([old, new]) = names(it.op) else { return Ok(None) };
        let operands = self.all_values(it.operands)?;
        let (semantics, values) = operands[2..].split_at(if old == "cmpxchg" { 2 } else { 1 });
        let atomic = Atomic {
            pointer: operands[0],
            pointee: self.out.types.pointee(self.type_of(operands[0])).unwrap_or(TypeId::I32),
            scope: operands[1],
            semantics: semantics.to_vec(),
            values: values.iter().rev().copied().collect(),
            is_signed: !matches!(it.op, Op::AtomicUMin | Op::AtomicUMax),
        };
        let is_named = [Space::Global, Space::Local].iter().any(|&space| self.space_of(atomic.pointer) == space as u32);
        let has_old_form = is_named && !old.is_empty() && atomic.pointee != TypeId::HALF;
        if self.builtins == Builtins::OpenCl1_2 && has_old_form {
            return self.old_atomic(it, old, atomic).map(Some);
        }
        self.c11_atomic(it, new, atomic).map(Some)
    }

    /// These take integers and order nothing, so fences stand around one that must.
    fn old_atomic(&mut self, it: Instruction, name: &str, atomic: Atomic) -> Translated {
        let is_long = matches!(atomic.pointee, TypeId::I64 | TypeId::DOUBLE);
        let (integer, prefix) = if is_long { (TypeId::I64, "atom") } else { (TypeId::I32, "atomic") };
        if self.out.types.int_bits(atomic.pointee).is_some() && atomic.pointee != integer {
            return unsupported(format_args!("an {} of this width", op_name(it.op)));
        }
        let mut arguments = vec![self.point_to(integer, atomic.pointer)];
        arguments.extend(atomic.values.iter().map(|&value| self.cast(CastOp::Bitcast, value, integer)));
        match it.op {
            Op::AtomicLoad | Op::AtomicFlagClear => arguments.push(self.out.int(integer, 0)),
            Op::AtomicFlagTestAndSet => arguments.push(self.out.int(integer, 1)),
            _ => {}
        }
        self.fence_for(atomic.semantics[0])?;
        let found = self.call_opencl(&format!("{prefix}_{name}"), &arguments, Signs::all(atomic.is_signed))?;
        self.fence_for(atomic.semantics[0])?;
        Ok(match it.ty {
            TypeId::VOID => found,
            TypeId::I1 => self.is_nonzero(found),
            _ => self.cast(CastOp::Bitcast, found, it.ty),
        })
    }

    fn fence_for(&mut self, semantics: Value) -> Translated<()> {
        let (order, flags) = (self.memory_order(semantics), self.fence_flags(semantics));
        if self.out.as_unsigned(order) != Some(RELAXED) && self.out.as_unsigned(flags) != Some(0) {
            self.call_opencl("mem_fence", &[flags], Signs::UNSIGNED)?;
        }
        Ok(())
    }

    /// The table lacks the extension for floats, so these are mangled here.
    fn c11_atomic(&mut self, it: Instruction, name: &str, mut atomic: Atomic) -> Translated {
        let Some(number @ Base::Number(scalar, 1)) = self.base_of(atomic.pointee, atomic.is_signed) else {
            return unsupported(format_args!("an {} of this type", op_name(it.op)));
        };
        let generic = self.out.pointer_to(atomic.pointee, Space::Generic as u32);
        let pointer_to = |base, is_volatile| table::Type {
            base,
            pointer: Some(Pointer { space: Space::Generic, is_const: false, is_volatile }),
        };
        let plain = |base| table::Type { base, pointer: None };
        let mut arguments = vec![(self.cast_pointer(atomic.pointer, generic), pointer_to(Base::Atomic(scalar), true))];
        if matches!(it.op, Op::AtomicIIncrement | Op::AtomicIDecrement) {
            atomic.values.push(self.out.int(atomic.pointee, 1));
        }
        // The function leaves the value that it found in place of the expected one.
        let report = (atomic.values.len() == 2).then(|| self.allocate(atomic.pointee, Align::UNSTATED));
        if let Some(report) = report {
            self.write(report, atomic.values.remove(0), Align::UNSTATED);
            arguments.push((self.cast_pointer(report, generic), pointer_to(number, false)));
        }
        arguments.extend(atomic.values.iter().map(|&value| (value, plain(number))));
        arguments
            .extend(atomic.semantics.iter().map(|&semantics| (self.memory_order(semantics), plain(Base::MemoryOrder))));
        arguments.push((self.memory_scope(atomic.scope), plain(Base::MemoryScope)));
        let (values, types): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let symbol = mangle(&format!("atomic_{name}_explicit"), &types);
        let result = self.call_symbol(&symbol, if report.is_some() { TypeId::I1 } else { it.ty }, &values, &[]);
        Ok(report.map_or(result, |report| self.read(it.ty, report)))
    }
}
