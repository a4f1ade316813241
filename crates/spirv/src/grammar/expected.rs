use super::rows::{Span, operand};
use super::{Entry, InstructionSet, OperandKind, OperandSpec, Quantifier};

const ANY_IDS: &[OperandSpec] = &[operand(OperandKind::IdRef, Quantifier::Many, Span(0, 0))];
const ONE_ID: &[OperandSpec] = &[operand(OperandKind::IdRef, Quantifier::One, Span(0, 0))];
const ONE_INTEGER: &[OperandSpec] = &[operand(OperandKind::LiteralInteger, Quantifier::One, Span(0, 0))];

/// The operands that an instruction has still to give. An enumerant, an extended instruction or the
/// first half of a pair brings more, so the reader of words and the reader of text both steer this.
#[derive(Default)]
pub struct Expected {
    current: &'static [OperandSpec],
    /// What comes after `current`, last first.
    later: Vec<&'static [OperandSpec]>,
}

impl Expected {
    #[inline]
    pub fn start(&mut self, operands: &'static [OperandSpec]) {
        self.current = operands;
        self.later.clear();
    }

    /// The next place. One that repeats is given for ever.
    #[inline]
    pub fn next(&mut self) -> Option<&'static OperandSpec> {
        loop {
            if let [first, rest @ ..] = self.current {
                if first.quantifier != Quantifier::Many {
                    self.current = rest;
                }
                return Some(first);
            }
            self.current = self.later.pop()?;
        }
    }

    fn insert(&mut self, operands: &'static [OperandSpec]) {
        if !operands.is_empty() {
            let rest = std::mem::replace(&mut self.current, operands);
            self.later.extend(Some(rest).filter(|rest| !rest.is_empty()));
        }
    }

    pub fn after_enumerant(&mut self, enumerant: &Entry) {
        self.insert(enumerant.operands());
    }

    /// Gives `None` if a bit has no meaning.
    pub fn after_mask(&mut self, kind: OperandKind, mut mask: u32) -> Option<()> {
        while let Some(highest) = mask.checked_ilog2() {
            self.after_enumerant(kind.enumerants().get(1 << highest)?);
            mask ^= 1 << highest;
        }
        Some(())
    }

    /// A later version of a non-semantic set may add instructions and operands, all of them ids.
    pub fn after_extended(&mut self, set: InstructionSet, instruction: Option<&Entry>) {
        self.current = if set.is_non_semantic() { ANY_IDS } else { &[] };
        self.insert(instruction.map_or(&[], Entry::operands));
    }

    /// `OpSpecConstantOp` has given the operation's type and result already.
    pub fn after_operation(&mut self, operation: &Entry) {
        self.current = &operation.operands()[2..];
    }

    /// Gives the kind of the first half of a pair, and expects the second.
    pub fn split_pair(&mut self, pair: OperandKind) -> OperandKind {
        match pair {
            // These are the cases of `OpSwitch`, which are as wide as its selector.
            OperandKind::PairLiteralIntegerIdRef => {
                self.insert(ONE_ID);
                OperandKind::LiteralContextDependentNumber
            }
            OperandKind::PairIdRefLiteralInteger => {
                self.insert(ONE_INTEGER);
                OperandKind::IdRef
            }
            // Whether ids pair up is left to the validator, so that such a fault can be written and shown.
            _ => OperandKind::IdRef,
        }
    }
}
