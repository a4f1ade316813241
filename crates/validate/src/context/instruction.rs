//! An instruction, with the context at hand.

use std::fmt;

use kferry_spirv::grammar::{Class, Entry, InstructionSet, OperandKind};
use kferry_spirv::spec::{Capability, Op, StorageClass};
use kferry_spirv::{Instruction, Operand};

use super::{Arg, Context, NONE, Named, Ty, one_of};
use crate::fault::{Cause, Check, Fault};

/// It shows as its result, `%name`, or else as its opcode.
#[derive(Clone, Copy)]
pub struct Inst<'c> {
    pub cx: &'c Context<'c>,
    words: &'c [u32],
    index: u32,
    /// The word that holds its result, or 0.
    result_position: u8,
    /// See [`Self::with_operation`].
    is_operation: bool,
}

impl<'c> Context<'c> {
    /// The instruction with this index. Beyond the last it is an `OpNop` that does not exist.
    #[inline]
    pub fn at(&'c self, index: usize) -> Inst<'c> {
        if index >= self.module.instructions().len() {
            return Inst { cx: self, words: &[1 << 16], index: NONE, result_position: 0, is_operation: false };
        }
        let raw = self.module.instruction(index);
        let result_position = raw.result_position().unwrap_or(0) as u8;
        Inst { cx: self, words: raw.words(), index: index as u32, result_position, is_operation: false }
    }

    /// The instruction whose result is `id`.
    #[inline]
    pub fn def(&'c self, id: u32) -> Inst<'c> {
        self.at(self.definition_index(id))
    }

    /// It is beyond the last instruction if `id` is not defined.
    #[inline]
    pub fn definition_index(&self, id: u32) -> usize {
        self.ids.get(id).definition.wrapping_sub(1) as usize
    }
}

impl<'c> Inst<'c> {
    pub fn exists(self) -> bool {
        self.index != NONE
    }

    pub fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub fn op(self) -> Op {
        Op(self.words[0] as u16)
    }

    /// With the length and opcode as word 0, as the specification counts.
    pub fn words(self) -> &'c [u32] {
        self.words
    }

    #[inline]
    pub fn word(self, position: usize) -> u32 {
        self.words.get(position).copied().unwrap_or(0)
    }

    pub fn word_count(self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(super) fn raw(self) -> Option<Instruction<'c>> {
        self.exists().then(|| self.cx.module.instruction(self.index()))
    }

    /// Shows an `OpSpecConstantOp` as the instruction that it names, which is one word shorter.
    pub fn with_operation<T>(self, visit: impl FnOnce(Inst) -> T) -> T {
        let words = [&self.words[3..4], &self.words[1..3], &self.words[4..]].concat();
        visit(Inst { words: &words, is_operation: true, ..self })
    }

    /// Where a word of the instruction is in the module's own, which differs under [`Self::with_operation`].
    pub(super) fn raw_position(self, position: usize) -> usize {
        position + usize::from(position > 2 && self.is_operation)
    }

    /// Its result, or 0.
    #[inline]
    pub fn id(self) -> u32 {
        if self.result_position == 0 { 0 } else { self.word(self.result_position.into()) }
    }

    #[inline]
    pub fn has_result_type(self) -> bool {
        self.result_position == 2
    }

    /// Its Result Type.
    #[inline]
    pub fn ty(self) -> Ty<'c> {
        self.cx.ty(if self.has_result_type() { self.word(1) } else { 0 })
    }

    /// Its Result Type as an operand, to check.
    #[inline]
    pub fn result(self) -> Arg<'c> {
        Arg::result_type(self)
    }

    /// The operand that starts at this word.
    #[inline]
    pub fn arg(self, position: usize) -> Arg<'c> {
        Arg::new(self, position)
    }

    pub fn optional(self, position: usize) -> Option<Arg<'c>> {
        (position < self.words.len()).then(|| self.arg(position))
    }

    /// Each word from this one on.
    pub fn args_from(self, position: usize) -> impl DoubleEndedIterator<Item = Arg<'c>> + ExactSizeIterator + Clone {
        (position..self.words.len()).map(move |position| self.arg(position))
    }

    /// With their kinds from the grammar.
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand<'c>> + Clone {
        self.raw().into_iter().flat_map(Instruction::operands)
    }

    /// The ids that it uses, its Result Type among them.
    #[inline]
    pub fn id_args(self) -> impl DoubleEndedIterator<Item = Arg<'c>> + Clone {
        let kinds = self.kinds().iter().enumerate();
        let used = kinds.filter(|&(_, &kind)| kind.is_id() && kind != OperandKind::IdResult);
        used.map(move |(position, _)| self.arg(position - usize::from(position > 2 && self.is_operation)))
    }

    /// See [`Instruction::kinds`].
    #[inline]
    pub fn kinds(self) -> &'c [OperandKind] {
        self.raw().map_or(&[], Instruction::kinds)
    }

    /// Its first literal string, or nothing.
    pub fn string(self) -> String {
        self.operands().find_map(Operand::string).map_or_else(String::new, |text| String::from_utf8_lossy(&text).into())
    }

    pub fn next(self) -> Self {
        self.cx.at(self.index().saturating_add(1))
    }

    pub fn previous(self) -> Self {
        if self.exists() { self.cx.at(self.index().wrapping_sub(1)) } else { self }
    }

    pub fn class(self) -> Option<Class> {
        self.op().entry().and_then(Entry::class)
    }

    /// The set and the number of an extended instruction.
    #[inline]
    pub fn extended(self) -> Option<(InstructionSet, u32)> {
        let is_extended = matches!(self.op(), Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        is_extended.then(|| Some((self.cx.module.imported_set(self.words[3])?, self.words[4]))).flatten()
    }

    pub fn is_non_semantic(self) -> bool {
        self.extended().is_some_and(|(set, _)| set.is_non_semantic())
    }

    /// Whether it is from one of the three sets of debug information.
    pub fn is_debug_info(self) -> bool {
        use InstructionSet as Set;
        matches!(self.extended(), Some((Set::DebugInfo | Set::OpenClDebugInfo | Set::ShaderDebugInfo, _)))
    }

    /// The name of its opcode, or of the extended instruction that it is.
    pub fn name(self) -> &'static str {
        self.extended().and_then(|(set, number)| set.instructions().get(number)).map_or(self.op().name(), Entry::name)
    }

    pub fn is_variable(self) -> bool {
        matches!(self.op(), Op::Variable | Op::UntypedVariableKHR)
    }

    /// That of its Result Type, if that is a pointer.
    pub fn storage_class(self) -> Option<StorageClass> {
        self.ty().storage_class()
    }

    /// What a variable holds, typed or not.
    pub fn data_type(self) -> Ty<'c> {
        if self.op() == Op::UntypedVariableKHR { self.arg(4).as_type() } else { self.ty().pointee() }
    }

    /// Specialization constants count, and `OpUndef` does not.
    pub fn is_constant(self) -> bool {
        self.class() == Some(Class::ConstantCreation)
            || matches!(
                self.op(),
                Op::ConstantFunctionPointerINTEL | Op::ConstantStringAMDX | Op::SpecConstantStringAMDX
            )
    }

    pub fn is_spec_constant(self) -> bool {
        self.is_constant() && self.op().name().starts_with("OpSpec")
    }

    /// The bits of an integer `OpConstant` or `OpConstantNull`. A specialization constant has none yet.
    #[inline]
    pub fn int(self) -> Option<u64> {
        if self.op() == Op::SpecConstant { None } else { self.int_or_default() }
    }

    /// Also the default of an `OpSpecConstant`.
    #[inline]
    pub fn int_or_default(self) -> Option<u64> {
        let is_number = matches!(self.op(), Op::Constant | Op::SpecConstant | Op::ConstantNull);
        (is_number && self.ty().op() == Op::TypeInt).then(|| u64::from(self.word(4)) << 32 | u64::from(self.word(3)))
    }

    /// As [`Self::int`], with the sign extended if the type has one.
    pub fn signed_int(self) -> Option<i64> {
        let unused = if self.ty().word(3) == 0 { 0 } else { 64 - self.ty().width().clamp(1, 64) };
        self.int().map(|bits| (bits << unused) as i64 >> unused)
    }

    #[cold]
    pub fn fault(self, code: &'static str, message: impl fmt::Display) -> Fault {
        Fault::new(code, message.to_string(), self.exists().then_some(self.index()), None)
    }

    /// Fails unless the module has one of the capabilities, which `what` needs.
    #[inline]
    pub fn needs(self, code: &'static str, what: impl fmt::Display, any: &[Capability]) -> Check {
        if self.cx.has_any(any) {
            return Ok(());
        }
        let names = one_of(any.iter().map(|capability| capability.name()));
        Err(self.fault(code, format_args!("{what} needs the capability {names}")).caused_by(Cause::Capability(any[0])))
    }
}

impl PartialEq for Inst<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Display for Inst<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id() {
            _ if !self.exists() => formatter.write_str("nothing"),
            0 => formatter.write_str(self.name()),
            id => write!(formatter, "%{}", self.cx.names().of(id)),
        }
    }
}
