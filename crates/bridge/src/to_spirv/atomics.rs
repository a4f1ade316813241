//! LLVM's atomic instructions. Floats and pointers travel as integers, and 8 or 16 bits within the word around them.

use kferry_ir::Id;
use kferry_llvm::{self as llvm, Atomic, AtomicOp, BinaryOp, InstId, IntPredicate, Ordering, Type, TypeId, Value};
use kferry_spirv::spec::{Capability, MemorySemantics, Op, OpenClStd, Scope};

use super::legal::{Code, Number, Shape};
use super::{Result, Translator, refuse};

/// The operands that each atomic instruction starts with.
#[derive(Clone, Copy)]
struct Object {
    pointer: Id,
    scope: Id,
    semantics: Id,
    shape: Shape,
    /// If it is narrower than the word that `pointer` leads to: the bits below it.
    shift: Option<Number>,
}

impl Object {
    fn apply(self, code: &mut Code, op: Op, rest: &[Id]) -> Number {
        let shape = if self.shift.is_some() { Shape::int(32) } else { self.shape };
        let ty = code.type_for(shape);
        shape.of(code.value(op, ty, &[&[self.pointer, self.scope, self.semantics], rest].concat()))
    }

    fn relaxed(self, code: &mut Code) -> Self {
        Self { semantics: code.u32(MemorySemantics::Relaxed.0), ..self }
    }

    fn within(self, code: &mut Code, word: Number) -> Number {
        let Some(shift) = self.shift else { return word };
        let lowered = code.binary(BinaryOp::LShr, word, shift);
        code.resize(lowered, self.shape.bits, false)
    }

    fn load(self, code: &mut Code) -> Number {
        let word = self.apply(code, Op::AtomicLoad, &[]);
        self.within(code, word)
    }

    /// Gives what was there before.
    fn compare_exchange(self, code: &mut Code, on_failure: Id, new: Number, expected: Number) -> Number {
        let Some(shift) = self.shift else {
            return self.apply(code, Op::AtomicCompareExchange, &[on_failure, new.id, expected.id]);
        };
        let difference = code.binary(BinaryOp::Xor, new, expected);
        let difference = code.resize(difference, 32, false);
        let difference = code.binary(BinaryOp::Shl, difference, shift);
        let first = self.relaxed(code).apply(code, Op::AtomicLoad, &[]);
        let last = code.repeat_until(first, |code, word| {
            let (own, changed) = (self.within(code, word), code.binary(BinaryOp::Xor, word, difference));
            let is_expected = code.compare(IntPredicate::Eq, own, expected);
            let wanted = code.select(is_expected, changed, word);
            let found = self.apply(code, Op::AtomicCompareExchange, &[on_failure, wanted.id, word.id]);
            (code.compare(IntPredicate::Eq, found, word), found)
        });
        self.within(code, last)
    }
}

impl Translator<'_> {
    pub(super) fn atomic(&mut self, id: InstId) -> Result<Id> {
        let inst = &self.module[self.body.function][id];
        match inst.op {
            llvm::Op::Load { pointer, atomic: Some(atomic), .. } => {
                let found = self.object(pointer, inst.ty, atomic)?.load(&mut self.code);
                self.as_result(found, inst.ty, Some(id))
            }
            llvm::Op::Store { pointer, value, atomic: Some(atomic), .. } => {
                let (object, value) = (self.object(pointer, self.type_of(value), atomic)?, self.as_integer(value)?);
                if object.shift.is_some() {
                    modify(&mut self.code, object, AtomicOp::Xchg, value);
                } else {
                    self.code.effect(Op::AtomicStore, &[object.pointer, object.scope, object.semantics, value.id]);
                }
                Ok(0)
            }
            llvm::Op::AtomicRmw { op, pointer, value, atomic, .. } => {
                let (object, value) = (self.object(pointer, inst.ty, atomic)?, self.number_or_address(value)?);
                let found = modify(&mut self.code, object, op, value);
                self.as_result(found, inst.ty, Some(id))
            }
            llvm::Op::CompareExchange { pointer, expected, new, atomic, failure, .. } => {
                // SPIR-V wants the order of a failure to be no stronger than that of a success.
                let ordering = match (atomic.ordering, failure) {
                    (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
                    (success, failure) => success.max(failure),
                };
                let (ty, whole) = (self.type_of(new), self.value_type(inst.ty)?);
                let object = self.object(pointer, ty, Atomic { ordering, ..atomic })?;
                let (on_failure, expected) = (self.semantics(failure), self.as_integer(expected)?);
                let new = self.as_integer(new)?;
                let found = object.compare_exchange(&mut self.code, on_failure, new, expected);
                let parts = [self.as_result(found, ty, None)?, self.code.compare(IntPredicate::Eq, found, expected).id];
                Ok(self.code.assemble(whole, &parts))
            }
            llvm::Op::Fence(atomic) => {
                let operands = [self.scope(atomic)?, self.semantics(atomic.ordering)];
                self.code.effect(Op::MemoryBarrier, &operands);
                Ok(0)
            }
            _ => refuse("this atomic instruction"),
        }
    }

    fn as_integer(&mut self, value: Value) -> Result<Number> {
        let number = self.number_or_address(value)?;
        Ok(self.code.reinterpret(number, Shape::int(number.shape.bits * number.shape.lanes)))
    }

    fn as_result(&mut self, found: Number, ty: TypeId, inst: Option<InstId>) -> Result<Id> {
        if matches!(self.module[ty], Type::Pointer { .. }) {
            return self.pointer_from(found, ty, inst);
        }
        let shape = self.shape(ty)?;
        Ok(self.code.reinterpret(found, shape).id)
    }

    fn object(&mut self, pointer: Value, ty: TypeId, atomic: Atomic) -> Result<Object> {
        let is_pointer = matches!(self.module[ty], Type::Pointer { .. });
        let value = if is_pointer { self.code.address_shape() } else { self.shape(ty)? };
        let shape = Shape::int(value.bits * value.lanes);
        match shape.bits {
            8 | 16 | 32 => {}
            64 => self.code.require(Capability::Int64Atomics),
            bits => return refuse(format!("an atomic operation on {bits} bits")),
        }
        let (mut pointer, integer, mut shift) = (self.pointer(pointer)?, self.code.int(shape.bits.max(32)), None);
        if shape.bits < 32 {
            let size = self.code.address_shape();
            let address = self.code.apply(Op::ConvertPtrToU, size, [size.of(pointer)]);
            let bytes = self.code.with(BinaryOp::And, address, 3);
            let (back, bits) = (self.code.negate(bytes), self.code.with(BinaryOp::Shl, bytes, 3));
            pointer = self.step_by_bytes(Op::PtrAccessChain, pointer, back);
            shift = Some(self.code.resize(bits, 32, false));
        }
        let pointer = self.view(pointer, integer);
        Ok(Object { pointer, scope: self.scope(atomic)?, semantics: self.semantics(atomic.ordering), shape, shift })
    }

    fn scope(&mut self, atomic: Atomic) -> Result<Id> {
        let name = self.module.names.text(atomic.scope);
        let scope = match name.trim_end_matches("one-as").trim_end_matches('-') {
            "singlethread" | "work_item" => Scope::Invocation,
            "subgroup" | "sub_group" | "wavefront" => Scope::Subgroup,
            "workgroup" | "work_group" => Scope::Workgroup,
            "device" | "agent" => Scope::Device,
            "" | "system" | "all_svm_devices" => Scope::CrossDevice,
            _ => return refuse(format!("the scope `{name}`")),
        };
        Ok(self.code.u32(scope.0))
    }

    /// LLVM's orders apply to all memory.
    fn semantics(&mut self, ordering: Ordering) -> Id {
        let order = match ordering {
            Ordering::Unordered | Ordering::Monotonic => return self.code.u32(MemorySemantics::Relaxed.0),
            Ordering::Acquire => MemorySemantics::Acquire,
            Ordering::Release => MemorySemantics::Release,
            Ordering::AcqRel => MemorySemantics::AcquireRelease,
            Ordering::SeqCst => MemorySemantics::SequentiallyConsistent,
        };
        self.code.u32(order.0 | MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0)
    }
}

/// Gives what was there before. What SPIR-V has no instruction for is tried until nothing comes between.
fn modify(code: &mut Code, object: Object, op: AtomicOp, value: Number) -> Number {
    if let Some(instruction) = instruction(op).filter(|_| object.shift.is_none()) {
        let value = code.reinterpret(value, object.shape);
        return object.apply(code, instruction, &[value.id]);
    }
    let relaxed = object.relaxed(code);
    let first = relaxed.load(code);
    code.repeat_until(first, |code, expected| {
        let old = code.reinterpret(expected, value.shape);
        let new = combine_floats(code, op, old, value).unwrap_or_else(|| combine(code, op, old, value));
        let new = code.reinterpret(new, object.shape);
        let found = object.compare_exchange(code, relaxed.semantics, new, expected);
        (code.compare(IntPredicate::Eq, found, expected), found)
    })
}

fn instruction(op: AtomicOp) -> Option<Op> {
    Some(match op {
        AtomicOp::Xchg => Op::AtomicExchange,
        AtomicOp::Add => Op::AtomicIAdd,
        AtomicOp::Sub => Op::AtomicISub,
        AtomicOp::And => Op::AtomicAnd,
        AtomicOp::Or => Op::AtomicOr,
        AtomicOp::Xor => Op::AtomicXor,
        AtomicOp::Max => Op::AtomicSMax,
        AtomicOp::Min => Op::AtomicSMin,
        AtomicOp::UMax => Op::AtomicUMax,
        AtomicOp::UMin => Op::AtomicUMin,
        _ => return None,
    })
}

fn combine_floats(code: &mut Code, op: AtomicOp, old: Number, value: Number) -> Option<Number> {
    let step: fn(&mut Code, [Number; 2]) -> Number = match op {
        AtomicOp::FAdd => |code, [old, value]| code.binary(BinaryOp::FAdd, old, value),
        AtomicOp::FSub => |code, [old, value]| code.binary(BinaryOp::FSub, old, value),
        AtomicOp::FMax => |code, pair| code.extended(OpenClStd::fmax, pair),
        AtomicOp::FMin => |code, pair| code.extended(OpenClStd::fmin, pair),
        AtomicOp::FMaximum => |code, pair| code.float_extreme(true, true, pair),
        AtomicOp::FMinimum => |code, pair| code.float_extreme(false, true, pair),
        _ => return None,
    };
    let pair = [old, value].map(|operand| code.as_float(operand));
    let new = step(code, pair);
    Some(code.float_as(new, value.shape))
}

fn combine(code: &mut Code, op: AtomicOp, old: Number, value: Number) -> Number {
    match op {
        AtomicOp::Xchg => value,
        AtomicOp::Add => code.binary(BinaryOp::Add, old, value),
        AtomicOp::Sub => code.binary(BinaryOp::Sub, old, value),
        AtomicOp::And => code.binary(BinaryOp::And, old, value),
        AtomicOp::Or => code.binary(BinaryOp::Or, old, value),
        AtomicOp::Xor => code.binary(BinaryOp::Xor, old, value),
        AtomicOp::Max => code.extreme(IntPredicate::Sgt, old, value),
        AtomicOp::Min => code.extreme(IntPredicate::Slt, old, value),
        AtomicOp::UMax => code.extreme(IntPredicate::Ugt, old, value),
        AtomicOp::UMin => code.extreme(IntPredicate::Ult, old, value),
        AtomicOp::USubSat => code.saturating(BinaryOp::Sub, false, [old, value]),
        AtomicOp::USubCond => {
            let (is_enough, less) =
                (code.compare(IntPredicate::Uge, old, value), code.binary(BinaryOp::Sub, old, value));
            code.select(is_enough, less, old)
        }
        AtomicOp::UIncWrap => {
            let (wraps, zero) = (code.compare(IntPredicate::Uge, old, value), code.number(old.shape, 0));
            let next = code.with(BinaryOp::Add, old, 1);
            code.select(wraps, zero, next)
        }
        AtomicOp::UDecWrap => {
            // One less than 0 is above every limit too.
            let previous = code.with(BinaryOp::Sub, old, 1);
            code.extreme(IntPredicate::Ult, previous, value)
        }
        _ => {
            let both = code.binary(BinaryOp::And, old, value);
            code.not(both)
        }
    }
}
