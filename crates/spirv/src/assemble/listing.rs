//! From a module back to the text that it was assembled from.

use std::ops::Range;

use super::UTF8_MARK;
use super::lexer::Lexer;
use crate::grammar::{Entries, OperandKind};
use crate::{Module, Names};

/// It is made apart from the module, so that only those who have something to report pay for it.
#[non_exhaustive]
pub struct Listing {
    /// Where each instruction is in the text.
    pub spans: Vec<Range<usize>>,
    /// The ids as they were written.
    pub names: Names,
}

impl Listing {
    /// Gives `None` if instructions were spelt as raw words, so that the two do not line up.
    pub fn new(text: &[u8], module: &Module) -> Option<Self> {
        let mut lexer = Lexer::new(text, if text.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 });
        let (mut spans, mut names) = (Vec::new(), Vec::new());
        for instruction in module.instructions() {
            let first = lexer.take();
            let mut last = first;
            if let Some(id) = instruction.result() {
                names.push((id, first.text.strip_prefix(b"%")?));
                lexer.take();
                last = lexer.take();
            }
            Entries::CORE.named(last.text).filter(|entry| entry.number() == u32::from(instruction.opcode().0))?;
            let mut ids =
                instruction.operands().filter(|id| id.kind() != OperandKind::IdResult).filter_map(|id| id.id());
            while let Some(token) = lexer.take_operand() {
                names.extend(token.text.strip_prefix(b"%").and_then(|name| Some((ids.next()?, name))));
                last = token;
            }
            spans.push(first.start..last.span().end);
        }
        Some(Self { spans, names: Names::given(names, module) })
    }
}
