//! One operand of an instruction, and the checks that say what was expected and what was found.

use std::fmt;

use kferry_spirv::Operand;
use kferry_spirv::grammar::{Category, Entry, OperandKind, Quantifier};

use super::{Inst, Ty};
use crate::fault::{Check, Fault};
use crate::shape::Shape;

/// It shows as its name in the specification.
#[derive(Clone, Copy)]
pub struct Arg<'c> {
    pub inst: Inst<'c>,
    position: u32,
    is_result_type: bool,
}

impl<'c> Arg<'c> {
    #[inline]
    pub(super) fn new(inst: Inst<'c>, position: usize) -> Self {
        Self { inst, position: position as u32, is_result_type: false }
    }

    #[inline]
    pub(super) fn result_type(inst: Inst<'c>) -> Self {
        Self { inst, position: 1, is_result_type: true }
    }

    pub fn position(self) -> usize {
        self.position as usize
    }

    /// The id, or the literal.
    #[inline]
    pub fn word(self) -> u32 {
        self.inst.word(self.position())
    }

    /// The instruction that defines the id.
    #[inline(always)]
    pub fn def(self) -> Inst<'c> {
        self.inst.cx.def(self.word())
    }

    /// The type of the value; for [`Inst::result`], the Result Type itself.
    #[inline(always)]
    pub fn ty(self) -> Ty<'c> {
        if self.is_result_type { self.as_type() } else { self.inst.cx.type_of(self.word()) }
    }

    /// The type that the id declares.
    #[inline]
    pub fn as_type(self) -> Ty<'c> {
        self.inst.cx.ty(self.word())
    }

    /// See [`Inst::int`].
    #[inline]
    pub fn int(self) -> Option<u64> {
        self.def().int()
    }

    /// Gives its type if that has the shape.
    #[inline]
    pub fn must_be(self, code: &'static str, shape: Shape) -> Check<Ty<'c>> {
        let ty = self.ty();
        expect!(self, shape.admits(ty), code, "{shape}");
        Ok(ty)
    }

    #[inline]
    pub fn must_have_type(self, code: &'static str, ty: Ty) -> Check {
        expect!(self, self.ty() == ty, code, "the type {ty}");
        Ok(())
    }

    /// A constant or specialization constant of the shape. Gives its value, if that is a known integer.
    pub fn must_be_constant(self, code: &'static str, shape: Shape) -> Check<Option<u64>> {
        expect!(self, self.def().is_constant() && shape.admits(self.ty()), code, "a constant that is {shape}");
        Ok(self.int())
    }

    /// "Coordinate: expected `wanted`, found %x of type %float".
    #[cold]
    pub fn expected(self, code: &'static str, wanted: impl fmt::Display) -> Fault {
        self.fault(code, format_args!("expected {wanted}, found {}", self.found()))
    }

    /// "Coordinate: `message`".
    #[cold]
    pub fn fault(self, code: &'static str, message: impl fmt::Display) -> Fault {
        let mut fault = self.inst.fault(code, format_args!("{self}: {message}"));
        fault.0.operand = Some(self.operand().and_then(Operand::id).unwrap_or(0));
        fault
    }

    fn operand(self) -> Option<Operand<'c>> {
        self.inst.operands().find(|operand| operand.position() == self.inst.raw_position(self.position()))
    }

    fn found(self) -> String {
        let Some(operand) = self.operand() else { return "nothing".into() };
        let (word, value) = (self.word(), self.def());
        match operand.kind().category() {
            Category::Id if !value.exists() => format!("the undefined %{}", self.inst.cx.names().of(word)),
            Category::Id if operand.kind() == OperandKind::IdResultType => value.to_string(),
            Category::Id if value.ty().exists() => format!("{value} of type {}", value.ty()),
            Category::Id => format!("{value}, an {}", value.op().entry().map_or("", Entry::name)),
            _ => operand.kind().enumerants().get(word).map_or_else(|| word.to_string(), |entry| entry.name().into()),
        }
    }

    /// Follows the grammar: an enumerant's parameters come right after it, and go by its name.
    fn name(self) -> Option<&'static str> {
        let extended = self.inst.extended().and_then(|(set, number)| set.instructions().get(number));
        let core = self.inst.op().entry()?.operands();
        let mut specs =
            core.iter().take(extended.map_or(core.len(), |_| 4)).chain(extended.map_or(&[][..], Entry::operands));
        let (mut parameters, mut spec) = (Vec::new(), None);
        for operand in
            self.inst.operands().filter(|operand| operand.kind() != OperandKind::LiteralSpecConstantOpInteger)
        {
            let name = parameters.pop().or_else(|| {
                spec =
                    specs.next().or(
                        spec.filter(|last: &&kferry_spirv::grammar::OperandSpec| last.quantifier() == Quantifier::Many)
                    );
                spec.filter(|spec| !spec.name().contains(',') && !spec.name().starts_with("IdRef"))
                    .map(|spec| spec.name())
            });
            if operand.position() == self.inst.raw_position(self.position()) {
                return name;
            }
            let (kind, word) = (operand.kind(), operand.word());
            let is_chosen = |entry: &&Entry| match kind.category() {
                Category::BitEnum => entry.number() & word != 0,
                _ => entry.number() == word,
            };
            for entry in kind.enumerants().all().iter().rev().filter(is_chosen) {
                parameters.extend(entry.operands().iter().map(|_| entry.name()));
            }
        }
        None
    }
}

impl fmt::Display for Arg<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => formatter.write_str(name),
            None => write!(formatter, "the operand at word {}", self.position),
        }
    }
}
