//! The types that each operation takes and gives.

use std::cmp::Ordering::{Greater, Less};

use super::types::{is_member, is_value};
use crate::fault::{OrFault, Result, require};
use crate::{AtomicOp, BlockId, Call, CastOp, ConstantKind, Function, Module, Op, Ordering, Type, TypeId, Value};

pub struct Operands<'a> {
    pub module: &'a Module,
    /// None for a constant expression, whose operands are all constant.
    pub function: Option<&'a Function>,
    pub sized: &'a [bool],
}

const MISMATCH: &str = "its operands' types do not match each other or its result";

impl Operands<'_> {
    #[inline(always)]
    fn of(&self, value: Value) -> TypeId {
        match self.function {
            Some(function) => self.module.type_of(function, value),
            None => self.of_constant(value),
        }
    }

    #[cold]
    fn of_constant(&self, value: Value) -> TypeId {
        self.module.constant_type(value).unwrap_or(TypeId::VOID)
    }

    fn is_integer(&self, value: Value) -> bool {
        matches!(self.module[self.of(value)], Type::Int(_))
    }

    fn is_pointer(&self, value: Value) -> bool {
        matches!(self.module[self.of(value)], Type::Pointer { .. })
    }

    /// Whether both are scalars, or vectors of one length.
    fn same_shape(&self, a: TypeId, b: TypeId) -> bool {
        let shape = |ty| (self.module.types.lanes(ty), matches!(self.module[ty], Type::ScalableVector { .. }));
        shape(a) == shape(b)
    }

    #[inline(always)]
    fn points_to(&self, pointer: TypeId, ty: TypeId) -> Result {
        let Type::Pointer { pointee, .. } = self.module[pointer] else { return require(false, "it needs a pointer") };
        require(pointee.is_none_or(|pointee| pointee == ty), "its pointer points to another type")
    }

    #[inline(always)]
    fn access(&self, pointer: Value, ty: TypeId) -> Result {
        require(self.sized[ty.index()], "the type in memory has no size")?;
        self.points_to(self.of(pointer), ty)
    }

    /// Loads and stores are half of unoptimized code, so they take a short way.
    #[inline(always)]
    pub fn check(&self, op: &Op, ty: TypeId) -> Result {
        match *op {
            Op::Load { pointer, .. } => self.access(pointer, ty),
            Op::Store { pointer, value, .. } if ty == TypeId::VOID => self.access(pointer, self.of(value)),
            _ => self.check_any(op, ty),
        }
    }

    fn check_any(&self, op: &Op, ty: TypeId) -> Result {
        let (module, types) = (self.module, &self.module.types);
        let is_void = matches!(op, Op::Store { .. } | Op::Fence(_) | Op::DebugRecord { .. })
            || op.is_terminator() && !matches!(op, Op::CatchSwitch { .. });
        let fits = op.call().is_some() || if is_void { ty == TypeId::VOID } else { is_value(&types[ty]) };
        require(fits, "its result cannot have this type")?;
        let both = |a, b, ty| self.of(a) == ty && self.of(b) == ty;
        let fits = match *op {
            Op::Return(value) => {
                let fits = value.is_none_or(|value| self.of(value) != TypeId::VOID)
                    && self.function.map(|it| it.result) == Some(value.map_or(TypeId::VOID, |value| self.of(value)));
                return require(fits, "it does not give the function's result type");
            }
            Op::Branch(_) | Op::Unreachable | Op::DebugRecord { .. } => true,
            Op::BranchIf { condition, .. } => {
                return require(self.of(condition) == TypeId::I1, "its condition is not i1");
            }
            Op::Switch { value, ref cases, .. } => return self.switch(value, cases),
            Op::IndirectBranch { address, .. } | Op::VaArg(address) => self.is_pointer(address),

            Op::Negate(value) => self.of(value) == ty && types.float_kind(ty).is_some(),
            Op::Binary { op, left, right } => {
                both(left, right, ty)
                    && if op.is_float() { types.float_kind(ty).is_some() } else { types.int_bits(ty).is_some() }
            }
            Op::Cast { op, value } => return require(self.casts(op, self.of(value), ty), "it cannot cast these types"),
            Op::CompareInts { left, right, .. } | Op::CompareFloats { left, right, .. } => {
                let compared = self.of(left);
                let comparable = match types[types.scalar(compared)] {
                    Type::Int(_) | Type::Pointer { .. } => matches!(op, Op::CompareInts { .. }),
                    Type::Float(_) => matches!(op, Op::CompareFloats { .. }),
                    _ => false,
                };
                comparable && self.of(right) == compared && self.is_truth(ty, compared)
            }
            Op::Select { condition, then, otherwise } => {
                both(then, otherwise, ty) && (self.of(condition) == TypeId::I1 || self.is_truth(self.of(condition), ty))
            }
            Op::Freeze(value) => self.of(value) == ty,
            Op::Phi(ref incoming) => incoming.iter().all(|entry| self.of(entry.0) == ty),

            Op::ExtractElement { vector, index } => {
                module.element_type(self.of(vector))? == ty && self.is_integer(index)
            }
            Op::InsertElement { vector, element, index } => {
                self.of(vector) == ty && module.element_type(ty)? == self.of(element) && self.is_integer(index)
            }
            Op::ShuffleVector { left, right, mask } => {
                self.mask(mask, self.of(left))?;
                self.of(left) == self.of(right)
                    && module.element_type(self.of(left))? == module.element_type(ty)?
                    && self.same_shape(self.of(mask), ty)
            }
            Op::ExtractValue { aggregate, ref indexes } => {
                !indexes.is_empty() && module.member_type(self.of(aggregate), indexes) == Some(ty)
            }
            Op::InsertValue { aggregate, element, ref indexes } => {
                !indexes.is_empty()
                    && self.of(aggregate) == ty
                    && module.member_type(ty, indexes) == Some(self.of(element))
            }

            Op::Alloca { allocated, count, .. } => {
                require(self.sized[allocated.index()], "the type in memory has no size")?;
                self.points_to(ty, allocated)?;
                self.is_integer(count)
            }
            Op::Load { pointer, .. } => return self.access(pointer, ty),
            Op::Store { pointer, value, .. } => return self.access(pointer, self.of(value)),
            Op::GetElementPtr { source, pointer, ref indexes } => return self.address(source, pointer, indexes, ty),
            Op::Fence(atomic) => return require(atomic.ordering >= Ordering::Acquire, "its ordering is too weak"),
            Op::CompareExchange { pointer, expected, new, .. } => {
                let held = self.of(expected);
                self.access(pointer, held)?;
                (self.is_integer(new) || self.is_pointer(new))
                    && self.of(new) == held
                    && matches!(&types[ty], Type::Struct { fields, .. } if **fields == [held, TypeId::I1])
            }
            Op::AtomicRmw { op, pointer, value, .. } => {
                self.access(pointer, ty)?;
                self.of(value) == ty
                    && match op {
                        AtomicOp::Xchg => matches!(types[ty], Type::Int(_) | Type::Float(_) | Type::Pointer { .. }),
                        _ if op.is_float() => types.float_kind(ty).is_some(),
                        _ => self.is_integer(value),
                    }
            }

            Op::Call(ref call) | Op::CallBranch { ref call, .. } | Op::Invoke { ref call, .. } => {
                return self.call(call, ty);
            }
            Op::Resume(value) => is_member(&types[self.of(value)]),
            Op::LandingPad { ref clauses, .. } => clauses.iter().all(|clause| clause.is_constant()),
            Op::CatchSwitch { parent, .. } | Op::CatchPad { parent, .. } | Op::CleanupPad { parent, .. } => {
                self.of(parent) == TypeId::TOKEN && ty == TypeId::TOKEN
            }
            Op::CatchReturn { pad, .. } | Op::CleanupReturn { pad, .. } => self.of(pad) == TypeId::TOKEN,
        };
        require(fits, MISMATCH)
    }

    /// Whether `ty` is `i1` in the shape of `shape`.
    fn is_truth(&self, ty: TypeId, shape: TypeId) -> bool {
        self.module.types.scalar(ty) == TypeId::I1 && self.same_shape(ty, shape)
    }

    #[inline(never)]
    fn switch(&self, value: Value, cases: &[(Value, BlockId)]) -> Result {
        let is_number =
            |case| matches!(self.module.constant_kind(case), Some(ConstantKind::Int(_) | ConstantKind::Wide(_)));
        let fits = cases.iter().all(|&(case, _)| is_number(case) && self.of(case) == self.of(value));
        require(self.is_integer(value) && fits, "its cases are not numbers of its operand's integer type")?;
        let mut values: Vec<_> = cases.iter().map(|case| case.0).collect();
        values.sort_unstable();
        require(values.windows(2).all(|pair| pair[0] != pair[1]), "a case comes twice")
    }

    #[inline(never)]
    fn casts(&self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        let types = &self.module.types;
        let (source, target) = (&types[types.scalar(from)], &types[types.scalar(to)]);
        let lanes_fit = match (op, source, target) {
            (CastOp::Trunc, Type::Int(a), Type::Int(b)) => a > b,
            (CastOp::ZExt | CastOp::SExt, Type::Int(a), Type::Int(b)) => a < b,
            (CastOp::FpTrunc | CastOp::FpExt, Type::Float(a), Type::Float(b)) => {
                a.bits().cmp(&b.bits()) == if op == CastOp::FpExt { Less } else { Greater }
            }
            (CastOp::FpToUi | CastOp::FpToSi, Type::Float(_), Type::Int(_))
            | (CastOp::UiToFp | CastOp::SiToFp, Type::Int(_), Type::Float(_))
            | (CastOp::PtrToInt | CastOp::PtrToAddr, Type::Pointer { .. }, Type::Int(_))
            | (CastOp::IntToPtr, Type::Int(_), Type::Pointer { .. }) => true,
            (CastOp::AddrSpaceCast, Type::Pointer { space: a, .. }, Type::Pointer { space: b, .. }) => a != b,
            (CastOp::Bitcast, Type::Pointer { space: a, .. }, Type::Pointer { space: b, .. }) => {
                return a == b && types.lanes(from).unwrap_or(1) == types.lanes(to).unwrap_or(1);
            }
            (CastOp::Bitcast, ..) => return self.bits(from).is_some() && self.bits(from) == self.bits(to),
            _ => false,
        };
        lanes_fit && self.same_shape(from, to)
    }

    /// The width of what `bitcast` takes, and whether it scales.
    fn bits(&self, ty: TypeId) -> Option<(u64, bool)> {
        let types = &self.module.types;
        let lane = match types[types.scalar(ty)] {
            Type::Int(bits) => bits,
            Type::Float(kind) => kind.bits(),
            Type::X86Mmx => 64,
            Type::X86Amx => 8192,
            _ => return None,
        };
        Some((
            u64::from(lane) * u64::from(types.lanes(ty).unwrap_or(1)),
            matches!(types[ty], Type::ScalableVector { .. }),
        ))
    }

    #[inline(never)]
    fn mask(&self, mask: Value, vector: TypeId) -> Result {
        let lanes = 2 * u64::from(self.module.types.lanes(vector).unwrap_or(0));
        let lane_fits = |&lane: &Value| match self.module.constant_kind(lane) {
            Some(ConstantKind::Int(index)) => *index < lanes,
            kind => matches!(kind, Some(ConstantKind::Undef | ConstantKind::Poison)),
        };
        let fits = match self.module.constant_kind(mask) {
            Some(ConstantKind::Aggregate(members)) => members.iter().all(lane_fits),
            kind => matches!(kind, Some(ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison)),
        };
        require(
            fits && self.module.types.scalar(self.of(mask)) == TypeId::I32,
            "its mask is not constant lanes in range",
        )
    }

    #[inline(never)]
    fn address(&self, source: TypeId, pointer: Value, indexes: &[Value], ty: TypeId) -> Result {
        let (types, base) = (&self.module.types, self.of(pointer));
        self.points_to(types.scalar(base), source)?;
        require(indexes.is_empty() || self.sized[source.index()], "the type in memory has no size")?;
        require(indexes.iter().all(|&index| types.int_bits(self.of(index)).is_some()), "an index is not an integer")?;
        let target = self.module.indexed_type(source, indexes).or_fault("an index does not fit its aggregate")?;
        self.points_to(types.scalar(ty), target)?;
        let operands = indexes.iter().map(|&index| self.of(index)).chain([base]);
        let mut vectors = operands.filter(|&operand| types.lanes(operand).is_some()).peekable();
        let shapes_fit =
            vectors.peek().is_some() == types.lanes(ty).is_some() && vectors.all(|it| self.same_shape(it, ty));
        require(shapes_fit && types.address_space(ty) == types.address_space(base), MISMATCH)
    }

    #[inline(never)]
    fn call(&self, call: &Call, ty: TypeId) -> Result {
        let signature = self.module.types.signature(call.signature);
        let (result, parameters, variadic) = signature.or_fault("its type is not a function type")?;
        self.points_to(self.of(call.callee), call.signature)?;
        let (fixed, more) = call.arguments.split_at_checked(parameters.len()).or_fault("it has too few arguments")?;
        require(variadic || more.is_empty(), "it has too many arguments")?;
        let fits = fixed.iter().map(|&argument| self.of(argument)).eq(parameters.iter().copied())
            && more.iter().all(|&argument| is_value(&self.module[self.of(argument)]));
        require(fits && result == ty, "its arguments or its result do not fit its function type")
    }
}
