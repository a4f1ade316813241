//! Finds what was meant when an instruction is misshapen, so that each mistake gives one error and
//! hides no other. Only here do line ends count.

use super::errors::{self, Failure, error, expected};
use super::lexer::{Lexer, Token};
use super::{Assembler, Meaning};
use crate::grammar::{Entries, Entry, OperandKind, OperandSpec, Quantifier};

impl<'a> Assembler<'a> {
    /// Skips the rest of an instruction that had an error.
    #[cold]
    pub(super) fn recover(&mut self) {
        if let Some(Ok(id)) = self.result.map(|name| self.id(name)) {
            *self.meanings.slot(id) = Meaning::Failed;
        }
        while !at_intended_instruction(self.lexer) && self.lexer.take_operand().is_some() {}
    }

    /// A token that is no fit operand may be the start of a misspelt instruction, and so end this one.
    #[cold]
    pub(super) fn unfit_operand(
        &mut self,
        (entry, name): (&Entry, Token),
        spec: &OperandSpec,
        token: Token,
        failure: Failure,
    ) -> Result<(), Failure> {
        let before = self.lexer.back_at(token);
        if spec.kind() == OperandKind::IdResult || !at_intended_instruction(before) {
            return Err(failure);
        }
        self.lexer = before;
        if spec.quantifier() == Quantifier::One { Err(self.missing_operand((entry, name), spec)) } else { Ok(()) }
    }

    #[cold]
    pub(super) fn missing_operand(&mut self, (entry, name): (&Entry, Token), spec: &OperandSpec) -> Failure {
        let at_opcode = self.lexer.peek().text.starts_with(b"Op") && !self.lexer.at_line_start();
        if at_opcode && spec.kind() == OperandKind::LiteralSpecConstantOpInteger {
            return errors::unknown_operation(self.lexer.take());
        }
        errors::missing_operand(entry, spec, self.lexer.end_of_taken(name))
    }

    /// An id where an instruction should start is one operand too many, or has lost its `=`.
    #[cold]
    pub(super) fn stray_id(&mut self, name: Token<'a>) -> Failure {
        let joined = name.text.iter().position(|&byte| byte == b'=');
        if joined.is_none() && (self.lexer.at_end() || self.lexer.at_line_start() || self.lexer.peek().text[0] == b'%')
        {
            self.result = None;
            return errors::extra_operand(name);
        }
        self.result = Some(Token { text: &name.text[..joined.unwrap_or(name.text.len())], ..name });
        let next = self.lexer.peek();
        if !self.lexer.at_line_start() {
            self.lexer.take();
        }
        if joined.is_some() { expected("an id and `=`", name) } else { expected("`=`", next) }
    }

    #[cold]
    pub(super) fn no_opcode(&mut self, name: Token) -> Failure {
        let follows_operands = self.result.is_none() && !self.lexer.starts_line(name);
        if follows_operands && !name.text.starts_with(b"Op") {
            return errors::extra_operand(name);
        }
        errors::unknown_opcode(name)
    }

    #[cold]
    pub(super) fn misplaced_result(&self, name: Token) -> Failure {
        let opcode = name.shown();
        match self.result {
            Some(result) => error("no-result", result, format!("{opcode} has no result to name"), None),
            None => {
                let advice = format!("Write `%name = {opcode} ...`.");
                error("missing-result", name, format!("the result of {opcode} needs a name"), Some(advice))
            }
        }
    }
}

/// Whether a line starts here with something like an opcode, or like a result that lacks its ` = `.
fn at_intended_instruction(mut lexer: Lexer) -> bool {
    lexer.at_line_start()
        && match lexer.take().text {
            [b'O' | b'o', b'P' | b'p', ..] => true,
            id @ [b'%', ..] => id.contains(&b'=') || (!lexer.at_line_start() && lexer.peek().text.starts_with(b"Op")),
            word => Entries::CORE.named([b"Op", word].concat()).is_some(),
        }
}
