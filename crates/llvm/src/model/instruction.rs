//! Instructions.

use super::{
    Align, Atomic, AtomicOp, AttachmentsId, AttributesId, BinaryOp, CallingConvention, CastOp, Flags, FloatPredicate,
    IntPredicate, MetadataId, Name, Ordering, TypeId, Value,
};

ids!(InstId, BlockId);

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// The result's type; void if there is none.
    pub ty: TypeId,
    pub op: Op,
    pub flags: Flags,
    pub name: Name,
    /// `!dbg`: a [`super::Metadata::Location`].
    pub location: Option<MetadataId>,
    /// All attachments but `!dbg`.
    pub attachments: AttachmentsId,
}

const _: () = assert!(size_of::<Inst>() <= 64);

impl Inst {
    pub fn new(ty: TypeId, op: Op) -> Self {
        Self { ty, op, flags: Flags::NONE, name: Name::EMPTY, location: None, attachments: AttachmentsId::default() }
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }
}

/// What an instruction does. The type that a cast gives or a load reads is the instruction's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Return(Option<Value>),
    Branch(BlockId),
    BranchIf {
        condition: Value,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Value,
        default: BlockId,
        cases: Box<[(Value, BlockId)]>,
    },
    IndirectBranch {
        address: Value,
        targets: Box<[BlockId]>,
    },
    Unreachable,

    Negate(Value),
    Binary {
        op: BinaryOp,
        left: Value,
        right: Value,
    },
    Cast {
        op: CastOp,
        value: Value,
    },
    CompareInts {
        predicate: IntPredicate,
        left: Value,
        right: Value,
    },
    CompareFloats {
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    },
    Select {
        condition: Value,
        then: Value,
        otherwise: Value,
    },
    Freeze(Value),
    /// One entry for each edge, so a switch's block may come more than once.
    Phi(Box<[(Value, BlockId)]>),

    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    /// See [`super::Module::shuffle_lanes`].
    ShuffleVector {
        left: Value,
        right: Value,
        mask: Value,
    },
    ExtractValue {
        aggregate: Value,
        indexes: Box<[u32]>,
    },
    InsertValue {
        aggregate: Value,
        element: Value,
        indexes: Box<[u32]>,
    },

    Alloca {
        allocated: TypeId,
        count: Value,
        align: Align,
    },
    Load {
        pointer: Value,
        align: Align,
        atomic: Option<Atomic>,
    },
    Store {
        pointer: Value,
        value: Value,
        align: Align,
        atomic: Option<Atomic>,
    },
    /// `source` is the type that the first index steps over.
    GetElementPtr {
        source: TypeId,
        pointer: Value,
        indexes: Box<[Value]>,
    },
    Fence(Atomic),
    /// Gives `{ T, i1 }`, whichever LLVM wrote the module.
    CompareExchange {
        pointer: Value,
        expected: Value,
        new: Value,
        align: Align,
        atomic: Atomic,
        failure: Ordering,
    },
    AtomicRmw {
        op: AtomicOp,
        pointer: Value,
        value: Value,
        align: Align,
        atomic: Atomic,
    },

    Call(Box<Call>),
    CallBranch {
        call: Box<Call>,
        default: BlockId,
        targets: Box<[BlockId]>,
    },
    VaArg(Value),
    /// `#dbg_value(...)` and its kin, as a void instruction. The last operand is the location.
    DebugRecord {
        kind: DebugRecordKind,
        operands: Box<[MetadataId]>,
    },

    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    Resume(Value),
    /// A clause of an array type is a filter, and any other is a catch.
    LandingPad {
        cleanup: bool,
        clauses: Box<[Value]>,
    },
    CatchSwitch {
        parent: Value,
        handlers: Box<[BlockId]>,
        unwind: Option<BlockId>,
    },
    CatchPad {
        parent: Value,
        arguments: Box<[Value]>,
    },
    CleanupPad {
        parent: Value,
        arguments: Box<[Value]>,
    },
    CatchReturn {
        pad: Value,
        target: BlockId,
    },
    CleanupReturn {
        pad: Value,
        unwind: Option<BlockId>,
    },
}

keywords! {
    /// The code is that of the record.
    DebugRecordKind {
        Value = 61 "dbg_value", Declare = 62 "dbg_declare", Assign = 63 "dbg_assign", Label = 65 "dbg_label",
        DeclareValue = 66 "dbg_declare_value",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type of this call. With opaque pointers it need not be the callee's own.
    pub signature: TypeId,
    pub callee: Value,
    pub arguments: Box<[Value]>,
    pub convention: CallingConvention,
    pub attributes: AttributesId,
    pub bundles: Box<[OperandBundle]>,
}

impl Call {
    pub fn new(signature: TypeId, callee: Value, arguments: impl Into<Box<[Value]>>) -> Self {
        let (convention, attributes, bundles) = Default::default();
        Self { signature, callee, arguments: arguments.into(), convention, attributes, bundles }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperandBundle {
    pub tag: Name,
    pub values: Box<[Value]>,
}

/// The body of both operand visitors: `$op` is a shared or a mutable reference, and `$borrow` is the same kind.
macro_rules! visit_operands {
    ($op:expr, $visit:expr, $($borrow:tt)+) => {
        match $op {
            Op::Return(None) | Op::Branch(_) | Op::Unreachable | Op::Fence(_) | Op::DebugRecord { .. } => {}
            Op::Return(Some(a))
            | Op::BranchIf { condition: a, .. }
            | Op::IndirectBranch { address: a, .. }
            | Op::Negate(a)
            | Op::Cast { value: a, .. }
            | Op::Freeze(a)
            | Op::ExtractValue { aggregate: a, .. }
            | Op::Alloca { count: a, .. }
            | Op::Load { pointer: a, .. }
            | Op::VaArg(a)
            | Op::Resume(a)
            | Op::CatchSwitch { parent: a, .. }
            | Op::CatchReturn { pad: a, .. }
            | Op::CleanupReturn { pad: a, .. } => $visit(a),
            Op::Binary { left: a, right: b, .. }
            | Op::CompareInts { left: a, right: b, .. }
            | Op::CompareFloats { left: a, right: b, .. }
            | Op::ExtractElement { vector: a, index: b }
            | Op::InsertValue { aggregate: a, element: b, .. }
            | Op::Store { value: a, pointer: b, .. }
            | Op::AtomicRmw { pointer: a, value: b, .. } => [a, b].into_iter().for_each($visit),
            Op::Select { condition: a, then: b, otherwise: c }
            | Op::InsertElement { vector: a, element: b, index: c }
            | Op::ShuffleVector { left: a, right: b, mask: c }
            | Op::CompareExchange { pointer: a, expected: b, new: c, .. } => [a, b, c].into_iter().for_each($visit),
            Op::GetElementPtr { pointer: first, indexes: rest, .. }
            | Op::CatchPad { parent: first, arguments: rest }
            | Op::CleanupPad { parent: first, arguments: rest } => std::iter::once(first).chain(rest).for_each($visit),
            Op::LandingPad { clauses, .. } => clauses.into_iter().for_each($visit),
            Op::Switch { value, cases, .. } => {
                std::iter::once(value).chain(cases.into_iter().map(|(case, _)| case)).for_each($visit)
            }
            Op::Phi(incoming) => incoming.into_iter().map(|(value, _)| value).for_each($visit),
            Op::Call(call) | Op::CallBranch { call, .. } | Op::Invoke { call, .. } => {
                let Call { callee, arguments, bundles, .. } = $($borrow)+ **call;
                let bundled = bundles.into_iter().flat_map(|bundle| $($borrow)+ bundle.values);
                std::iter::once(callee).chain(arguments).chain(bundled).for_each($visit)
            }
        }
    };
}

impl Op {
    /// Visits the operands in the order of the text.
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_operands!(self, visit, &)
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, &mut)
    }

    /// The target of each edge that a terminator makes.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let (first, list, cases, last): (_, &[BlockId], &[(Value, BlockId)], _) = match self {
            Self::Branch(target) | Self::CatchReturn { target, .. } => (Some(*target), &[], &[], None),
            Self::BranchIf { then: a, otherwise: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => {
                (Some(*a), &[], &[], Some(*b))
            }
            Self::Switch { default, cases, .. } => (Some(*default), &[], cases, None),
            Self::IndirectBranch { targets, .. } => (None, targets, &[], None),
            Self::CallBranch { default, targets, .. } => (Some(*default), targets, &[], None),
            Self::CatchSwitch { handlers, unwind, .. } => (None, handlers, &[], *unwind),
            Self::CleanupReturn { unwind, .. } => (*unwind, &[], &[], None),
            _ => (None, &[], &[], None),
        };
        first.into_iter().chain(list.iter().copied()).chain(cases.iter().map(|case| case.1)).chain(last)
    }

    /// Visits a terminator's targets, or a phi's blocks.
    pub fn for_each_block_mut(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        match self {
            Self::Branch(target) | Self::CatchReturn { target, .. } => visit(target),
            Self::BranchIf { then: a, otherwise: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => {
                [a, b].into_iter().for_each(visit);
            }
            Self::Switch { default, cases, .. } => {
                std::iter::once(default).chain(cases.iter_mut().map(|case| &mut case.1)).for_each(visit);
            }
            Self::Phi(incoming) => incoming.iter_mut().map(|entry| &mut entry.1).for_each(visit),
            Self::IndirectBranch { targets, .. } => targets.iter_mut().for_each(visit),
            Self::CallBranch { default, targets, .. } => std::iter::once(default).chain(targets).for_each(visit),
            Self::CatchSwitch { handlers, unwind, .. } => handlers.iter_mut().chain(unwind).for_each(visit),
            Self::CleanupReturn { unwind, .. } => unwind.iter_mut().for_each(visit),
            _ => {}
        }
    }

    /// The flags that this operation may have.
    pub fn allowed_flags(&self) -> Flags {
        let wraps = Flags::NUW | Flags::NSW;
        match self {
            Self::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl, .. } => wraps,
            Self::Binary { op: BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr, .. } => Flags::EXACT,
            Self::Binary { op: BinaryOp::Or, .. } => Flags::DISJOINT,
            Self::Binary { op, .. } => Flags::FAST.when(op.is_float()),
            Self::Cast { op: CastOp::Trunc, .. } => wraps,
            Self::Cast { op: CastOp::ZExt | CastOp::UiToFp, .. } => Flags::NNEG,
            Self::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => Flags::FAST,
            Self::Negate(_) | Self::CompareFloats { .. } | Self::Select { .. } | Self::Phi(_) => Flags::FAST,
            Self::CompareInts { .. } => Flags::SAMESIGN,
            Self::Call(_) => Flags::FAST | Flags::TAIL_KINDS,
            Self::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            Self::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Self::Load { .. } | Self::Store { .. } | Self::AtomicRmw { .. } => Flags::VOLATILE,
            Self::CompareExchange { .. } => Flags::VOLATILE | Flags::WEAK,
            _ => Flags::NONE,
        }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Return(_)
                | Self::Branch(_)
                | Self::BranchIf { .. }
                | Self::Switch { .. }
                | Self::IndirectBranch { .. }
                | Self::Unreachable
                | Self::CallBranch { .. }
                | Self::Invoke { .. }
                | Self::Resume(_)
                | Self::CatchSwitch { .. }
                | Self::CatchReturn { .. }
                | Self::CleanupReturn { .. }
        )
    }

    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::CallBranch { call, .. } | Self::Invoke { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The instruction's word in the text.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Return(_) => "ret",
            Self::Branch(_) | Self::BranchIf { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBranch { .. } => "indirectbr",
            Self::Unreachable => "unreachable",
            Self::Negate(_) => "fneg",
            Self::Binary { op, .. } => op.keyword(),
            Self::Cast { op, .. } => op.keyword(),
            Self::CompareInts { .. } => "icmp",
            Self::CompareFloats { .. } => "fcmp",
            Self::Select { .. } => "select",
            Self::Freeze(_) => "freeze",
            Self::Phi(_) => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::ShuffleVector { .. } => "shufflevector",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Fence(_) => "fence",
            Self::CompareExchange { .. } => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Call(_) => "call",
            Self::CallBranch { .. } => "callbr",
            Self::VaArg(_) => "va_arg",
            Self::DebugRecord { kind, .. } => kind.keyword(),
            Self::Invoke { .. } => "invoke",
            Self::Resume(_) => "resume",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
            Self::CatchReturn { .. } => "catchret",
            Self::CleanupReturn { .. } => "cleanupret",
        }
    }
}
