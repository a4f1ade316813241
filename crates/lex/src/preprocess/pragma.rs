//! `#pragma` and `_Pragma`.

use std::sync::Arc;

use super::constant::string_value;
use super::engine::{Engine, Flow, spelt};
use super::lexeme::SPACE;
use super::scanner::Scanner;
use super::{Lexeme, Place};
use crate::Kind;

impl Engine<'_> {
    /// C99 6.10.9.
    #[inline(never)]
    pub fn pragma_operator(&mut self, name: Lexeme) -> Flow {
        let mut literal = name;
        for kind in [Kind::OpenParen, Kind::String, Kind::CloseParen] {
            match self.next_expanded()? {
                next if next.kind != kind => {
                    return self.error(name.place, "pragma", "`_Pragma` takes one string, in `(` and `)`");
                }
                next if kind == Kind::String => literal = next,
                _ => {}
            }
        }
        let text = destringized(self.symbols.text(literal.symbol));
        self.spend_bytes(text.len(), name.place)?;
        let mut scanner = Scanner::new(Arc::new(text), 0);
        self.pending.push(self.lexeme(Kind::DirectiveEnd, name.place));
        let start = self.pending.len();
        while scanner.peek().is_some() {
            let (kind, flags, span) = scanner.next();
            self.pending.push(spelt(self.symbols, self.words.empty, (kind, flags), &scanner.text[span], literal.place));
            self.spend_tokens(1, name.place)?;
        }
        self.pending[start..].reverse();
        self.pragma(name.place)?;
        self.skip_line()?;
        self.pending.pop();
        Ok(())
    }

    /// Acts on the words that come next, or passes them on.
    pub fn pragma(&mut self, place: Place) -> Flow {
        let first = self.next()?;
        match self.symbols.text(first.symbol) {
            b"once" => {
                let file = self.headers[self.input.file].same_as;
                self.headers[file].is_once = true;
                self.expect_line_end("pragma once")
            }
            b"push_macro" => self.push_or_pop_macro(first, true),
            b"pop_macro" => self.push_or_pop_macro(first, false),
            b"mark" | b"region" | b"endregion" => Ok(()),
            b"message" => self.pragma_message(first, false),
            b"unroll" | b"pack" => self.pass_pragma(place, &[first], true),
            b"GCC" | b"clang" => {
                let second = self.next()?;
                match [first, second].map(|word| self.symbols.text(word.symbol)) {
                    [b"GCC", b"warning"] => self.pragma_message(second, false),
                    [b"GCC", b"error"] => self.pragma_message(second, true),
                    [b"GCC", b"poison"] => {
                        self.warn(second.place, "pragma", "kferry does not enforce `#pragma GCC poison`");
                        Ok(())
                    }
                    [b"clang", b"loop" | b"fp"] | [b"GCC", b"unroll"] => {
                        self.pass_pragma(place, &[first, second], true)
                    }
                    _ => self.pass_pragma(place, &[first, second], false),
                }
            }
            _ => self.pass_pragma(place, &[first], false),
        }
    }

    fn pass_pragma(&mut self, place: Place, read: &[Lexeme], is_expanded: bool) -> Flow {
        let start = self.output.len();
        self.output.push(self.lexeme(Kind::Pragma, place));
        self.output.extend(
            read.iter().filter(|word| !word.is_end()).map(|&word| Lexeme { flags: word.flags | SPACE, ..word }),
        );
        let mut copy_rest = || loop {
            let next = if is_expanded { self.next_expanded()? } else { self.next()? };
            self.emit(next)?;
            if next.is_end() {
                return Ok(());
            }
        };
        // Even a run that stops leaves no pragma without its end.
        copy_rest().inspect_err(|_| self.output.truncate(start))
    }

    fn push_or_pop_macro(&mut self, word: Lexeme, is_push: bool) -> Flow {
        let [open, literal, close] = [self.next()?, self.next()?, self.next()?];
        let is_bracketed = open.kind == Kind::OpenParen && close.kind == Kind::CloseParen;
        let Some(name) = string_value(literal, self.symbols).filter(|_| is_bracketed) else {
            return self.error(word.place, "pragma", format!("expected `{}(\"NAME\")`", self.shown(word)));
        };
        let name = self.symbols.intern(&name);
        let stack = self.pushed_macros.entry(name).or_default();
        if is_push {
            stack.push(self.macros.named(name));
        } else if let Some(definition) = stack.pop() {
            self.macros.bind(name, definition);
        } else {
            self.warn(literal.place, "pragma", "this `pop_macro` has no `push_macro`");
        }
        Ok(())
    }

    fn pragma_message(&mut self, word: Lexeme, is_error: bool) -> Flow {
        let mut next = self.next_expanded()?;
        let is_bracketed = next.kind == Kind::OpenParen;
        if is_bracketed {
            next = self.next_expanded()?;
        }
        let mut text: Option<Vec<u8>> = None;
        while let Some(piece) = string_value(next, self.symbols) {
            self.spend_bytes(piece.len(), next.place)?;
            text.get_or_insert_default().extend(piece);
            next = self.next_expanded()?;
        }
        let is_closed =
            if is_bracketed { next.kind == Kind::CloseParen && self.next()?.is_end() } else { next.is_end() };
        match text.filter(|_| is_closed).map(|text| String::from_utf8_lossy(&text).into_owned()) {
            Some(text) if is_error => self.error(word.place, "user-error", text),
            Some(text) => {
                self.warn(word.place, "pragma-message", text);
                Ok(())
            }
            None => self.error(word.place, "pragma", "expected the message as a string"),
        }
    }
}

fn destringized(literal: &[u8]) -> Vec<u8> {
    let literal = literal.strip_prefix(b"L").unwrap_or(literal);
    let (mut rest, mut text) = (&literal[1..literal.len() - 1], Vec::new());
    while let [b'\\', byte @ (b'\\' | b'"'), after @ ..] | [byte, after @ ..] = rest {
        text.push(*byte);
        rest = after;
    }
    text
}
