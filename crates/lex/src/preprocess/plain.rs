//! The quick way through text that has no macros or directives, which is most text.

use super::engine::Engine;
use super::lexeme::{LINE_START, SPACE};
use super::limits::MAX_TOKENS;
use super::scanner::token;
use super::{Lexeme, Place};
use crate::Kind;
use crate::window::{WIDTH, Window};

impl Engine<'_> {
    /// Copies tokens from the open file to the output, and stops before the first that needs more than that.
    #[inline(never)]
    pub fn copy_plain_text(&mut self) {
        let scanner = &mut self.input.scanner;
        let text = &scanner.text[..scanner.text.len().min(self.input.next_trigraph)];
        let (mut at, mut spacing) = (scanner.at, scanner.spacing);
        'windows: while self.output.len() + WIDTH < MAX_TOKENS
            && let Some(window) = text.get(at..).and_then(Window::of)
        {
            let (origin, mut starts) = (at, window.starts);
            if starts == 0 {
                (at, spacing) = (at + WIDTH, spacing | SPACE);
            }
            while starts != 0 {
                let offset = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                let start = origin + offset;
                spacing |= if start > at { SPACE } else { 0 };
                let (kind, length) = if let Some(plain) = window.plain_token(offset) {
                    plain
                } else if matches!(text[start], b'\n' | b'\r') {
                    (at, spacing) = (start + 1, LINE_START);
                    continue;
                } else {
                    let Some((kind, length)) = longer_token(&text[start..]) else { break 'windows };
                    starts &= u64::MAX.unbounded_shl((offset + length) as u32);
                    (kind, length)
                };
                let symbol = match kind {
                    Kind::Identifier | Kind::Number | Kind::CompoundAssign => {
                        self.symbols.intern_word(&text[start..], length)
                    }
                    _ => self.words.empty,
                };
                if self.macros.named(symbol).is_some() || symbol == self.words.pragma {
                    break 'windows;
                }
                let place = Place { offset: self.input.base + start as u32, expansion: 0 };
                self.output.push(Lexeme { kind, symbol, place, flags: spacing });
                (at, spacing) = (start + length, 0);
            }
        }
        (scanner.at, scanner.spacing) = (at, spacing);
    }
}

/// The name, number or operator that `text` starts with, if it ends well inside it.
fn longer_token(text: &[u8]) -> Option<(Kind, usize)> {
    /// What decides where a token ends is at most this far past it: `\U` and eight digits.
    const LOOKAHEAD: usize = 10;
    if matches!(text, [b'/', b'/' | b'*', ..] | [b'"' | b'\'' | 0x80..=0xFF, ..]) {
        return None;
    }
    match token(text, 0) {
        (Kind::Hash | Kind::Other | Kind::Character | Kind::String, ..) => None,
        (kind, flags, length) => (flags == 0 && length + LOOKAHEAD <= text.len()).then_some((kind, length)),
    }
}
