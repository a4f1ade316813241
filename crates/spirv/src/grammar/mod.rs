//! What operands each instruction takes, and what a module needs in order to use it.
//!
//! ```
//! use kferry_spirv::grammar::OperandKind;
//! use kferry_spirv::spec::{Capability, Op};
//!
//! assert_eq!(Op::Kill.entry().unwrap().capabilities(), [Capability::Shader]);
//! assert_eq!(OperandKind::StorageClass.enumerants().get(7).unwrap().name(), "Function");
//! ```

mod expected;
pub(crate) mod generated;
mod lookup;
mod rows;

use std::fmt;

pub(crate) use expected::Expected;
pub use generated::tables::Class;
use generated::tables::{CAPABILITIES, CORE, ENTRIES, EXTENSIONS, GENERATORS, ID_KINDS, KINDS, NAMES, OPERANDS, SETS};
use rows::Span;

use crate::Version;
use crate::short::Key;
use crate::spec::{Capability, Op};

/// An instruction, an extended instruction or an enumerant.
#[derive(Debug)]
pub struct Entry {
    name: Span,
    number: u32,
    operands: Span,
    capabilities: Span,
    extensions: Span,
    /// The first and last, with 1.3 as 13 and none as 0.
    versions: [u8; 2],
    class: Option<Class>,
}

impl Entry {
    /// As assembly spells it.
    pub fn name(&self) -> &'static str {
        self.name.text()
    }

    /// The opcode, value or bit.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// An instruction's operands, or those that follow an enumerant.
    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        &OPERANDS[self.operands.range()]
    }

    /// Any one of these enables it. For a capability, they are the ones that it implies.
    pub fn capabilities(&self) -> &'static [Capability] {
        &CAPABILITIES[self.capabilities.range()]
    }

    /// Any one of these brings it to versions that lack it.
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        EXTENSIONS[self.extensions.range()].iter().map(|name| name.text())
    }

    /// The first version that has it without an extension.
    pub fn first_version(&self) -> Option<Version> {
        version(self.versions[0])
    }

    /// The last version that has it, if it was removed.
    pub fn last_version(&self) -> Option<Version> {
        version(self.versions[1])
    }

    /// Its first version, if that is later than `version` and no capability or extension stands in.
    #[inline]
    pub(crate) fn needs_version_after(&self, version: Version) -> Option<Version> {
        self.first_version().filter(|&first| first > version && self.capabilities.1 == 0 && self.extensions.1 == 0)
    }

    /// Only core instructions have one.
    pub fn class(&self) -> Option<Class> {
        self.class
    }

    #[inline(always)]
    pub(crate) fn print_name(&self, out: &mut Vec<u8>) {
        crate::short::append(&NAMES.as_bytes()[self.name.range().start..], self.name.range().len(), out);
    }

    /// Which operand is the result.
    #[inline]
    pub(crate) fn result_position(&self) -> Option<usize> {
        self.operands().iter().take(2).position(|operand| operand.kind == OperandKind::IdResult)
    }

    /// Whether it declares a type. `OpTypeForwardPointer` does not.
    pub(crate) fn defines_type(&self) -> bool {
        self.operands().first().is_some_and(|first| first.kind == OperandKind::IdResult)
            && self.name().starts_with("OpType")
    }
}

fn version(packed: u8) -> Option<Version> {
    (packed != 0).then_some(Version::new(packed / 10, packed % 10))
}

/// The core instructions, the instructions of one extended set, or the enumerants of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Entries(Span);

impl Entries {
    /// The instructions that have an opcode of their own.
    pub const CORE: Self = Self(CORE);

    /// In order of their numbers.
    pub fn all(self) -> &'static [Entry] {
        &ENTRIES[self.0.range()]
    }

    /// The one with this opcode, value or bit.
    #[inline]
    pub fn get(self, number: u32) -> Option<&'static Entry> {
        let all = self.all();
        let in_place = all.get(number as usize).filter(|entry| entry.number == number);
        in_place.or_else(|| all.binary_search_by_key(&number, |entry| entry.number).ok().map(|at| &all[at]))
    }

    /// Takes aliases too.
    pub fn named(self, name: impl AsRef<[u8]>) -> Option<&'static Entry> {
        self.find(&Key::new(name.as_ref(), name.as_ref().len()))
    }

    #[inline(always)]
    pub(crate) fn find(self, name: &Key) -> Option<&'static Entry> {
        lookup::by_name(self.0, name).filter(|_| self.0.1 != 0)
    }

    pub(crate) fn spellings(self) -> impl Iterator<Item = &'static str> {
        lookup::spellings(self.0)
    }
}

impl Op {
    /// What the grammar says of it, if it is known.
    #[inline]
    pub fn entry(self) -> Option<&'static Entry> {
        lookup::by_opcode(self.0)
    }

    /// Whether it is one of Vulkan's "invocation repack instructions".
    #[rustfmt::skip]
    #[doc(hidden)]
    pub fn repacks_invocations(self) -> bool {
        matches!(self,
            Op::TraceRayKHR | Op::TraceRayMotionNV | Op::ReportIntersectionKHR | Op::ExecuteCallableKHR
            | Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHitObjectNV | Op::ReorderThreadWithHintEXT
            | Op::ReorderThreadWithHitObjectEXT | Op::HitObjectTraceRayEXT | Op::HitObjectTraceRayMotionEXT
            | Op::HitObjectReorderExecuteShaderEXT | Op::HitObjectTraceReorderExecuteEXT
            | Op::HitObjectTraceMotionReorderExecuteEXT)
    }

    /// Whether it is a branch, a return or another instruction that stands last in a block.
    #[inline]
    #[rustfmt::skip]
    pub fn ends_block(self) -> bool {
        matches!(self,
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Kill | Op::Unreachable
            | Op::TerminateInvocation | Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT
            | Op::AbortKHR)
    }
}

/// One place in an entry's list of operands.
#[derive(Debug)]
pub struct OperandSpec {
    kind: OperandKind,
    quantifier: Quantifier,
    name: Span,
}

impl OperandSpec {
    /// Most operands are of this sort, and need no bookkeeping.
    #[inline]
    pub(crate) fn is_one_id(&self) -> bool {
        self.kind.is_id() && self.quantifier == Quantifier::One
    }

    /// What stands there.
    pub fn kind(&self) -> OperandKind {
        self.kind
    }

    /// How many stand there.
    pub fn quantifier(&self) -> Quantifier {
        self.quantifier
    }

    /// What the specification calls the operand, or else the name of its kind.
    pub fn name(&self) -> &'static str {
        match (self.name.text(), self.kind) {
            ("", OperandKind::IdResultType) => "Result Type",
            ("", OperandKind::IdResult) => "Result",
            ("", kind) => kind.name(),
            (name, _) => name,
        }
    }
}

/// How many operands fill a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number, or none.
    Many,
}

/// The sorts of [`OperandKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Category {
    /// An id.
    Id,
    /// A number or a string.
    Literal,
    /// One enumerant.
    ValueEnum,
    /// A mask of enumerants.
    BitEnum,
    /// A pair. Only the grammar has these: an instruction shows the two halves.
    Composite,
}

/// The type of an operand in the grammar, such as `IdRef` or `StorageClass`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperandKind(u8);

impl OperandKind {
    /// In a module's index, a word that starts no operand.
    #[doc(hidden)]
    pub const CONTINUATION: Self = Self(u8::MAX);

    /// As the grammar spells it.
    pub fn name(self) -> &'static str {
        KINDS[usize::from(self.0)].name.text()
    }

    /// What sort of operand it is.
    #[inline]
    pub fn category(self) -> Category {
        KINDS[usize::from(self.0)].category
    }

    /// Whether its category is [`Category::Id`].
    #[inline]
    pub fn is_id(self) -> bool {
        self.0 < ID_KINDS
    }

    /// Empty unless it is an enumeration or a mask.
    pub fn enumerants(self) -> Entries {
        Entries(KINDS[usize::from(self.0)].entries)
    }
}

impl fmt::Debug for OperandKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// What `OpExtInstImport` imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstructionSet(u8);

impl InstructionSet {
    /// A `NonSemantic.` set with no grammar. All that is known is that its operands are ids.
    pub const OTHER_NON_SEMANTIC: Self = Self(u8::MAX);

    /// The sets that have a grammar.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SETS.len() as u8).map(Self)
    }

    /// The set that `OpExtInstImport` gives for this string.
    pub fn imported_as(name: &[u8]) -> Option<Self> {
        Self::all().chain([Self::OTHER_NON_SEMANTIC]).find(|set| match set.import_name() {
            versioned if versioned.ends_with('.') => name.starts_with(versioned.as_bytes()),
            exact => name == exact.as_bytes(),
        })
    }

    /// Where it ends in a dot, a version follows.
    pub fn import_name(self) -> &'static str {
        SETS.get(usize::from(self.0)).map_or("NonSemantic.", |set| set.0.text())
    }

    /// Whether a consumer may ignore its instructions.
    pub fn is_non_semantic(self) -> bool {
        self.import_name().starts_with("NonSemantic.")
    }

    /// Those that its grammar has.
    pub fn instructions(self) -> Entries {
        Entries(SETS.get(usize::from(self.0)).map_or(Span(0, 0), |set| set.1))
    }
}

/// The vendor and tool registered under the high half of a header's generator word.
pub(crate) fn generator_name(number: u16) -> Option<&'static str> {
    GENERATORS.iter().find(|generator| generator.0 == number).map(|generator| generator.1.text())
}

/// The bits that are set in a mask, lowest first: the order of their names and their parameters.
pub(crate) fn bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// The instruction with this opcode, if `OpSpecConstantOp` can name it in some environment.
pub(crate) fn spec_constant_operation(opcode: u32) -> Option<&'static Entry> {
    SPEC_CONSTANT_OPERATIONS.iter().find(|operation| u32::from(operation.0) == opcode)?.entry()
}

#[rustfmt::skip]
pub(crate) const SPEC_CONSTANT_OPERATIONS: &[Op] = &[
    Op::SConvert, Op::UConvert, Op::FConvert, Op::ConvertFToS, Op::ConvertSToF, Op::ConvertFToU, Op::ConvertUToF,
    Op::ConvertPtrToU, Op::ConvertUToPtr, Op::GenericCastToPtr, Op::PtrCastToGeneric, Op::Bitcast, Op::QuantizeToF16,
    Op::SNegate, Op::Not, Op::IAdd, Op::ISub, Op::IMul, Op::UDiv, Op::SDiv, Op::UMod, Op::SRem, Op::SMod,
    Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftLeftLogical, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd,
    Op::FNegate, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FRem, Op::FMod,
    Op::VectorShuffle, Op::CompositeExtract, Op::CompositeInsert,
    Op::LogicalOr, Op::LogicalAnd, Op::LogicalNot, Op::LogicalEqual, Op::LogicalNotEqual, Op::Select,
    Op::IEqual, Op::INotEqual, Op::ULessThan, Op::SLessThan, Op::UGreaterThan, Op::SGreaterThan,
    Op::ULessThanEqual, Op::SLessThanEqual, Op::UGreaterThanEqual, Op::SGreaterThanEqual,
    Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain, Op::InBoundsPtrAccessChain,
    Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR, Op::UntypedPtrAccessChainKHR,
    Op::UntypedInBoundsPtrAccessChainKHR, Op::CooperativeMatrixLengthKHR, Op::CooperativeMatrixLengthNV,
];
