//! The records of instructions.

use super::fields::{Fields, align, known};
use super::function::{Body, target};
use crate::bitcode::codes::{FAST_MATH_BITS, function as code};
use crate::fault::{OrFault, Result, fault, require};
use crate::{
    Align, Atomic, AtomicOp, BinaryOp, Call, CallingConvention, CastOp, ConstantKind, Flags, FloatPredicate, Inst,
    IntPredicate, Op, Ordering, Type, TypeId, Value,
};

/// The flags of the bits that are set, lowest bit first.
#[inline]
fn flags(bits: u64, meanings: &[Flags]) -> Flags {
    if bits == 0 {
        return Flags::NONE;
    }
    (0..).zip(meanings).fold(Flags::NONE, |all, (bit, flag)| all | flag.when(bits >> bit & 1 == 1))
}

pub fn binary_flags(op: BinaryOp, bits: u64) -> Flags {
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => flags(bits, &[Flags::NUW, Flags::NSW]),
        BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr => flags(bits, &[Flags::EXACT]),
        BinaryOp::Or => flags(bits, &[Flags::DISJOINT]),
        _ => flags(bits, &FAST_MATH_BITS).when(op.is_float()),
    }
}

fn cast_flags(op: CastOp, bits: u64) -> Flags {
    match op {
        CastOp::Trunc => flags(bits, &[Flags::NUW, Flags::NSW]),
        CastOp::ZExt | CastOp::UiToFp => flags(bits, &[Flags::NNEG]),
        CastOp::FpTrunc | CastOp::FpExt => flags(bits, &FAST_MATH_BITS),
        _ => Flags::NONE,
    }
}

/// `inbounds` implies `nusw`, which text then leaves out.
pub fn gep_flags(bits: u64) -> Flags {
    flags(bits, &[Flags::INBOUNDS, Flags::NUSW.when(bits & 1 == 0), Flags::NUW])
}

pub fn comparison(left: Value, right: Value, predicate: u64) -> Result<Op> {
    Ok(match FloatPredicate::from_code(predicate) {
        Some(predicate) => Op::CompareFloats { predicate, left, right },
        None => Op::CompareInts { predicate: known(predicate, IntPredicate::from_code, "the predicate")?, left, right },
    })
}

fn fast_math(fields: &mut Fields) -> Flags {
    flags(fields.or_zero(), &FAST_MATH_BITS)
}

#[inline(always)]
fn volatile(fields: &mut Fields) -> Result<Flags> {
    Ok(Flags::VOLATILE.when(fields.number()? != 0))
}

fn ordering(code: u64) -> Result<Ordering> {
    known(code, Ordering::from_code, "the atomic ordering")
}

fn void(op: Op) -> Inst {
    Inst::new(TypeId::VOID, op)
}

impl Body<'_, '_> {
    #[inline(always)]
    pub fn instruction(&mut self, record: u32, fields: &mut Fields) -> Result<Inst> {
        Ok(match record {
            code::UNARY => {
                let (value, ty) = self.typed(fields)?;
                require(fields.number()? == 0, "a unary operator is unknown")?;
                Inst::new(ty, Op::Negate(value)).with_flags(fast_math(fields))
            }
            code::BINARY => {
                let ((left, ty), right) = (self.typed(fields)?, self.value(fields)?);
                let float = self.reader.module.types.float_kind(ty).is_some();
                let op = known(fields.number()?, |code| BinaryOp::from_record_code(code, float), "the operator")?;
                Inst::new(ty, Op::Binary { op, left, right }).with_flags(binary_flags(op, fields.or_zero()))
            }
            code::CAST => {
                let ((value, from), ty) = (self.typed(fields)?, self.reader.ty(fields)?);
                let op = known(fields.number()?, CastOp::from_code, "the cast")?;
                let op = self.reader.module.current_cast(op, from, ty);
                Inst::new(ty, Op::Cast { op, value }).with_flags(cast_flags(op, fields.or_zero()))
            }
            code::COMPARE | code::COMPARE_OLD => {
                let (left, compared) = self.typed(fields)?;
                let op = comparison(left, self.value(fields)?, fields.number()?)?;
                let meanings: &[_] = if let Op::CompareInts { .. } = op { &[Flags::SAMESIGN] } else { &FAST_MATH_BITS };
                let ty = self.reader.module.types.shaped_like(compared, TypeId::I1);
                Inst::new(ty, op).with_flags(flags(fields.or_zero(), meanings))
            }
            code::SELECT | code::SELECT_OLD => {
                let ((then, ty), otherwise) = (self.typed(fields)?, self.value(fields)?);
                let condition = if record == code::SELECT { self.typed(fields)?.0 } else { self.value(fields)? };
                Inst::new(ty, Op::Select { condition, then, otherwise }).with_flags(fast_math(fields))
            }
            code::FREEZE => self.typed(fields).map(|(value, ty)| Inst::new(ty, Op::Freeze(value)))?,
            code::PHI => {
                let ty = self.reader.ty(fields)?;
                let mut pairs = fields.take(fields.len() / 2 * 2)?;
                let incoming = pairs.each_of(2, |pair| Ok((self.phi_value(pair)?, target(pair)?)))?;
                Inst::new(ty, Op::Phi(incoming)).with_flags(fast_math(fields))
            }
            code::EXTRACT_ELEMENT => {
                let ((vector, ty), index) = (self.typed(fields)?, self.value(fields)?);
                Inst::new(self.reader.module.element_type(ty)?, Op::ExtractElement { vector, index })
            }
            code::INSERT_ELEMENT => {
                let (vector, ty) = self.typed(fields)?;
                Inst::new(ty, Op::InsertElement { vector, element: self.value(fields)?, index: self.value(fields)? })
            }
            code::SHUFFLE => {
                let ((left, ty), right, (mask, shape)) =
                    (self.typed(fields)?, self.value(fields)?, self.typed(fields)?);
                Inst::new(self.reader.module.shuffled_type(ty, shape)?, Op::ShuffleVector { left, right, mask })
            }
            code::EXTRACT_VALUE => {
                let ((aggregate, ty), indexes) = (self.typed(fields)?, fields.each(Fields::small)?);
                let ty =
                    self.reader.module.member_type(ty, &indexes).or_fault("an index does not fit its aggregate")?;
                Inst::new(ty, Op::ExtractValue { aggregate, indexes })
            }
            code::INSERT_VALUE => {
                let ((aggregate, ty), element) = (self.typed(fields)?, self.typed(fields)?.0);
                Inst::new(ty, Op::InsertValue { aggregate, element, indexes: fields.each(Fields::small)? })
            }
            code::VA_ARG => {
                let list = self.value_after_type(fields)?;
                Inst::new(self.reader.ty(fields)?, Op::VaArg(list))
            }

            code::ALLOCA => self.alloca(fields)?,
            code::GEP | code::GEP_OLD | code::INBOUNDS_GEP_OLD => self.get_element_ptr(record, fields)?,
            code::LOAD | code::LOAD_ATOMIC => {
                let (pointer, pointer_type) = self.typed(fields)?;
                let is_atomic = record == code::LOAD_ATOMIC;
                let ty = match fields.len() > if is_atomic { 4 } else { 2 } {
                    true => self.reader.ty(fields)?,
                    false => self.reader.module.implied_pointee(pointer_type)?,
                };
                let (align, flags, atomic) = self.access(is_atomic, fields)?;
                Inst::new(ty, Op::Load { pointer, align, atomic }).with_flags(flags)
            }
            code::STORE | code::STORE_ATOMIC | code::STORE_OLD | code::STORE_ATOMIC_OLD => {
                let (pointer, (value, _)) = self.pointer_and_value(record < code::STORE, fields)?;
                let is_atomic = matches!(record, code::STORE_ATOMIC | code::STORE_ATOMIC_OLD);
                let (align, flags, atomic) = self.access(is_atomic, fields)?;
                void(Op::Store { pointer, value, align, atomic }).with_flags(flags)
            }
            code::FENCE => void(Op::Fence(self.atomic(fields)?)),
            code::COMPARE_EXCHANGE | code::COMPARE_EXCHANGE_OLD => self.compare_exchange(record, fields)?,
            code::ATOMIC_RMW | code::ATOMIC_RMW_OLD => {
                let (pointer, (value, ty)) = self.pointer_and_value(record == code::ATOMIC_RMW_OLD, fields)?;
                let op = known(fields.number()?, AtomicOp::from_code, "the atomic operation")?;
                let (flags, atomic, align) = (volatile(fields)?, self.atomic(fields)?, align(fields.or_zero())?);
                Inst::new(ty, Op::AtomicRmw { op, pointer, value, align, atomic }).with_flags(flags)
            }

            code::CALL | code::INVOKE | code::CALL_BRANCH => self.call(record, fields)?,
            code::RETURN if fields.is_empty() => void(Op::Return(None)),
            code::RETURN => void(Op::Return(Some(self.typed(fields)?.0))),
            code::BRANCH if fields.len() == 1 => void(Op::Branch(target(fields)?)),
            code::BRANCH => {
                void(Op::BranchIf { then: target(fields)?, otherwise: target(fields)?, condition: self.value(fields)? })
            }
            code::SWITCH => void(self.switch(fields)?),
            code::INDIRECT_BRANCH => {
                void(Op::IndirectBranch { address: self.value_after_type(fields)?, targets: fields.each(target)? })
            }
            code::UNREACHABLE => void(Op::Unreachable),
            _ => self.exception_handling(record, fields)?,
        })
    }

    fn value_after_type(&mut self, fields: &mut Fields) -> Result<Value> {
        self.reader.ty(fields)?;
        self.value(fields)
    }

    /// In an old record, the value's type is the pointee.
    #[inline(always)]
    fn pointer_and_value(&mut self, old: bool, fields: &mut Fields) -> Result<(Value, (Value, TypeId))> {
        let (pointer, ty) = self.typed(fields)?;
        let value = match old {
            true => (self.value(fields)?, self.reader.module.implied_pointee(ty)?),
            false => self.typed(fields)?,
        };
        Ok((pointer, value))
    }

    #[inline(always)]
    fn access(&self, is_atomic: bool, fields: &mut Fields) -> Result<(Align, Flags, Option<Atomic>)> {
        Ok((align(fields.number()?)?, volatile(fields)?, is_atomic.then(|| self.atomic(fields)).transpose()?))
    }

    fn atomic(&self, fields: &mut Fields) -> Result<Atomic> {
        let ordering = ordering(fields.number()?)?;
        let scope = *self.reader.sync_scopes.get(fields.index()?).or_fault("a synchronization scope is not defined")?;
        Ok(Atomic { ordering, scope })
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Inst> {
        let reader = &mut *self.reader;
        let (ty, _count_type) = (reader.ty(fields)?, reader.ty(fields)?);
        let (count, bits) = (fields.number()?, fields.number()?);
        let space = fields.optional().unwrap_or(reader.globals.alloca_space.into());
        let allocated = if bits & 1 << 6 == 0 { reader.module.implied_pointee(ty)? } else { ty };
        let ty = reader.module.types.intern(Type::pointer(reader.module.typed_pointers.then_some(allocated), space)?);
        let align = align(bits & 0x1f | (bits >> 8 & 7) << 5)?;
        let inst = Inst::new(ty, Op::Alloca { allocated, count: self.absolute_value(count)?, align });
        Ok(inst.with_flags(flags(bits >> 5, &[Flags::INALLOCA, Flags::NONE, Flags::SWIFTERROR])))
    }

    fn get_element_ptr(&mut self, record: u32, fields: &mut Fields) -> Result<Inst> {
        let (flags, source) = match record {
            code::GEP => (gep_flags(fields.number()?), Some(self.reader.ty(fields)?)),
            _ => (Flags::INBOUNDS.when(record == code::INBOUNDS_GEP_OLD), None),
        };
        let ((pointer, pointer_type), mut vector_index) = (self.typed(fields)?, None);
        let indexes = fields.each(|fields| {
            let (index, ty) = self.typed(fields)?;
            vector_index = self.reader.module.types.lanes(ty).map(|_| ty).or(vector_index);
            Ok(index)
        })?;
        let module = &mut self.reader.module;
        let source = source.map_or_else(|| module.implied_pointee(pointer_type), Ok)?;
        let ty = module.address_type(source, pointer_type, &indexes, vector_index)?;
        Ok(Inst::new(ty, Op::GetElementPtr { source, pointer, indexes }).with_flags(flags))
    }

    #[inline(never)]
    fn compare_exchange(&mut self, record: u32, fields: &mut Fields) -> Result<Inst> {
        let (pointer, (expected, ty)) = self.pointer_and_value(record == code::COMPARE_EXCHANGE_OLD, fields)?;
        let (new, flags, atomic) = (self.value(fields)?, volatile(fields)?, self.atomic(fields)?);
        let failure = fields.optional().map_or(Ok(atomic.ordering.on_failure()), ordering)?;
        let (weak, align) = (fields.optional(), align(fields.or_zero())?);
        let pair = self.reader.module.types.literal_struct(&[ty, TypeId::I1]);
        let inst = Inst::new(pair, Op::CompareExchange { pointer, expected, new, align, atomic, failure });
        let inst = inst.with_flags(flags | Flags::WEAK.when(weak == Some(1)));
        if weak.is_some() {
            return Ok(inst);
        }
        // Before LLVM 3.5 it gave only the old value.
        Ok(Inst::new(ty, Op::ExtractValue { aggregate: Value::Inst(self.append(inst)?), indexes: [0].into() }))
    }

    #[inline(never)]
    fn switch(&mut self, fields: &mut Fields) -> Result<Op> {
        /// Starts the record in LLVM 3.2 and 3.3, whose cases are lists of ranges.
        const RANGES: u64 = 0x4b5;
        let ranges = fields.0.first().is_some_and(|first| first >> 16 == RANGES);
        if ranges {
            fields.optional();
        }
        let (ty, value, default) = (self.reader.ty(fields)?, self.value(fields)?, target(fields)?);
        if !ranges {
            let cases = fields.each(|case| Ok((self.reader.defined_value(case.number()?)?.0, target(case)?)))?;
            return Ok(Op::Switch { value, default, cases });
        }
        let bits = self.reader.module.types.int_bits(ty).or_fault("a switch is not on an integer")?;
        let bound = |fields: &mut Fields| if bits > 64 { fields.counted() } else { fields.take(1) }.map(Fields::words);
        let (mut cases, mut values) = (Vec::new(), Vec::new());
        for _ in 0..fields.number()? {
            for _ in 0..fields.number()? {
                let (single, low) = (fields.number()? != 0, bound(fields)?);
                if single {
                    values.push(self.reader.module.constant(ty, ConstantKind::Wide(low)));
                } else if let ([low], [high]) = (&*low, &*bound(fields)?) {
                    self.reader.stream.budget.spend(high.saturating_sub(*low).saturating_mul(8))?;
                    values.extend((*low..=*high).map(|case| self.reader.module.int(ty, case)));
                } else {
                    return Err(fault("a range of cases is wider than 64 bits"));
                }
            }
            let block = target(fields)?;
            cases.extend(values.drain(..).map(|value| (value, block)));
        }
        Ok(Op::Switch { value, default, cases: cases.into() })
    }

    fn call(&mut self, record: u32, fields: &mut Fields) -> Result<Inst> {
        let (attributes, bits) = (self.reader.attribute_list(fields.number()?)?, fields.number()?);
        let bit = |number: u32| bits >> number & 1 == 1;
        let (convention, explicit) = if record == code::INVOKE { (bits, bit(13)) } else { (bits >> 1, bit(15)) };
        let (mut flags, mut first, mut targets) = (Flags::NONE, None, Box::default());
        if record == code::CALL {
            flags = if bit(14) {
                Flags::MUST_TAIL
            } else if bit(16) {
                Flags::NO_TAIL
            } else {
                Flags::TAIL.when(bit(0))
            };
            flags |= if bit(17) { fast_math(fields) } else { Flags::NONE };
        } else {
            first = Some(target(fields)?);
            targets = if record == code::INVOKE { fields.take(1)? } else { fields.counted()? }.each(target)?;
        }
        let signature = explicit.then(|| self.reader.ty(fields)).transpose()?;
        let (callee, callee_type) = self.typed(fields)?;
        let signature = signature.map_or_else(|| self.reader.module.implied_pointee(callee_type), Ok)?;
        let result = self.reader.module.types.signature(signature).or_fault("a call's type is not a function type")?.0;
        let mut position = 0..;
        let arguments = fields.each(|fields| {
            let parameters = self.reader.module.types.signature(signature).map_or(&[][..], |signature| signature.1);
            match position.next().and_then(|index: usize| parameters.get(index)) {
                Some(&TypeId::METADATA) => self.metadata_argument(fields),
                Some(_) => self.value(fields),
                None => Ok(self.typed(fields)?.0),
            }
        })?;
        let (convention, bundles) = (CallingConvention(convention as u32 & 0x3ff), std::mem::take(&mut self.bundles));
        let call = Box::new(Call { signature, callee, arguments, convention, attributes, bundles: bundles.into() });
        let op = match first {
            None => Op::Call(call),
            Some(normal) if record == code::INVOKE => Op::Invoke { call, normal, unwind: targets[0] },
            Some(default) => Op::CallBranch { call, default, targets },
        };
        Ok(Inst::new(result, op).with_flags(flags))
    }

    #[inline(never)]
    fn exception_handling(&mut self, record: u32, fields: &mut Fields) -> Result<Inst> {
        let unwind = |fields: &mut Fields| (!fields.is_empty()).then(|| target(fields)).transpose();
        Ok(match record {
            code::RESUME => void(Op::Resume(self.typed(fields)?.0)),
            code::LANDING_PAD | code::LANDING_PAD_OLD => {
                let ty = self.reader.ty(fields)?;
                if record == code::LANDING_PAD_OLD {
                    self.reader.module[self.id].personality = Some(self.typed(fields)?.0);
                }
                let (cleanup, _count) = (fields.number()? != 0, fields.number()?);
                let clauses = fields.each(|clause| clause.number().and_then(|_kind| Ok(self.typed(clause)?.0)))?;
                Inst::new(ty, Op::LandingPad { cleanup, clauses })
            }
            code::CATCH_SWITCH => {
                let (parent, handlers) = (self.value(fields)?, fields.counted()?.each(target)?);
                Inst::new(TypeId::TOKEN, Op::CatchSwitch { parent, handlers, unwind: unwind(fields)? })
            }
            code::CATCH_PAD | code::CLEANUP_PAD => {
                let (parent, _count) = (self.value(fields)?, fields.number()?);
                let arguments = fields.each(|fields| Ok(self.typed(fields)?.0))?;
                let op = match record {
                    code::CATCH_PAD => Op::CatchPad { parent, arguments },
                    _ => Op::CleanupPad { parent, arguments },
                };
                Inst::new(TypeId::TOKEN, op)
            }
            code::CATCH_RETURN => void(Op::CatchReturn { pad: self.value(fields)?, target: target(fields)? }),
            code::CLEANUP_RETURN => void(Op::CleanupReturn { pad: self.value(fields)?, unwind: unwind(fields)? }),
            _ => return Err(fault(format!("the instruction record {record} is unknown"))),
        })
    }
}
