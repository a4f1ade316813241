//! Making a macro's replacement: arguments, `#`, `##` and `__VA_OPT__` (C99 6.10.3.1 to 6.10.3.3).

use std::ops::Range;

use super::define::{Part, Role};
use super::engine::{Engine, Flow, spelt};
use super::expand::Call;
use super::lexeme::{SPACE, SPACING};
use super::scanner::token;
use super::{Lexeme, Place};
use crate::Kind;

impl Engine<'_> {
    /// Pushes the replacement on `pending` in reading order. Gives the spacing that empty operands at its end leave.
    pub fn substitute(&mut self, body: Range<usize>, call: Call) -> Flow<u8> {
        let floor = self.pending.len();
        // The `##` before this operand, and whether what it joins to is a placemarker.
        let (mut paste, mut is_left_empty) = (None, true);
        let mut spacing = 0;
        let mut at = body.start;
        while at < body.end {
            let Part { lexeme, role } = self.macros.parts[at];
            let lexeme = call.own(lexeme);
            let start = self.pending.len();
            if paste.is_none() && role != Role::Paste {
                spacing |= lexeme.flags & SPACE;
            }
            at += 1;
            match role {
                Role::Plain => self.pending.push(lexeme),
                Role::Paste => {
                    paste = Some(lexeme.place);
                    continue;
                }
                Role::Stringify => at = self.push_stringified(at, lexeme.place, call)?,
                Role::Optional => {
                    let end = self.optional_end(at);
                    if end > at && self.has_variadic_tokens(call)? {
                        continue;
                    }
                    // As in clang, the spaces in the text outlast it.
                    let pairs = self.macros.parts[at - 1..=end].windows(2).filter(|pair| pair[0].role != Role::Paste);
                    spacing = pairs.fold(spacing, |spacing, pair| spacing | pair[1].lexeme.flags & SPACE);
                    at = end + 1;
                }
                Role::OptionalEnd => continue,
                Role::Parameter(parameter) => {
                    let is_raw =
                        self.macros.parts[body.start..at - 1].last().is_some_and(|part| part.role == Role::Paste)
                            || at < body.end && self.macros.parts[at].role == Role::Paste;
                    let range = self.argument(call, parameter, is_raw)?;
                    // GNU C's `, ## __VA_ARGS__`. An argument that is there but empty keeps the comma.
                    if paste.is_some()
                        && call.variadic == Some(parameter)
                        && self.pending[floor..].last().is_some_and(|last| last.kind == Kind::Comma)
                        && !is_left_empty
                    {
                        paste = None;
                        match self.argument_tokens[range.clone()].first() {
                            Some(first) => spacing = first.flags & SPACE,
                            None if self.arguments[call.first_argument + usize::from(parameter)].is_omitted => {
                                _ = self.pending.pop()
                            }
                            None => {}
                        }
                    }
                    self.spend_tokens(range.len(), call.place)?;
                    self.pending.extend_from_slice(&self.argument_tokens[range]);
                }
            }
            let is_empty = self.pending.len() <= start;
            if !is_empty {
                self.pending[start].set_spacing(std::mem::take(&mut spacing));
            }
            match paste.take() {
                Some(place) if !is_left_empty && !is_empty => self.paste(start, place)?,
                Some(_) => is_left_empty &= is_empty,
                None => is_left_empty = is_empty,
            }
        }
        Ok(spacing)
    }

    #[inline]
    fn argument(&mut self, call: Call, parameter: u16, is_raw: bool) -> Flow<Range<usize>> {
        if is_raw {
            return Ok(self.arguments[call.first_argument + usize::from(parameter)].written.clone());
        }
        self.expanded_argument(call, parameter)
    }

    fn has_variadic_tokens(&mut self, call: Call) -> Flow<bool> {
        call.variadic.map_or(Ok(false), |parameter| Ok(!self.expanded_argument(call, parameter)?.is_empty()))
    }

    fn optional_end(&self, inside: usize) -> usize {
        inside + self.macros.parts[inside..].iter().take_while(|part| part.role != Role::OptionalEnd).count()
    }

    /// Applies `#` to the operand at `at`, and gives where the body goes on.
    fn push_stringified(&mut self, at: usize, place: Place, call: Call) -> Flow<usize> {
        let start = self.pending.len();
        let last = if let Role::Parameter(parameter) = self.macros.parts[at].role {
            let range = self.argument(call, parameter, true)?;
            self.pending.extend_from_slice(&self.argument_tokens[range]);
            at
        } else {
            let end = self.optional_end(at);
            if self.has_variadic_tokens(call)? {
                self.substitute(at + 1..end, call)?;
            }
            end
        };
        self.buffer.clear();
        self.buffer.push(b'"');
        for index in start..self.pending.len() {
            let lexeme = self.pending[index];
            self.spend_bytes(lexeme.spelling(self.symbols).len() + 1, place)?;
            if index > start && lexeme.flags & SPACING != 0 {
                self.buffer.push(b' ');
            }
            for &byte in lexeme.spelling(self.symbols) {
                if matches!(byte, b'"' | b'\\') && matches!(lexeme.kind, Kind::String | Kind::Character) {
                    self.buffer.push(b'\\');
                }
                self.buffer.push(byte);
            }
        }
        if self.buffer.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            self.buffer.pop();
            self.warn(place, "stringify", "the `\\` at the end of this string is dropped");
        }
        self.buffer.push(b'"');
        let symbol = self.symbols.intern(&self.buffer);
        self.pending.truncate(start);
        self.pending.push(Lexeme { kind: Kind::String, symbol, place, flags: 0 });
        Ok(last + 1)
    }

    /// Joins the pending token at `right` to the one before it.
    fn paste(&mut self, right: usize, operator: Place) -> Flow {
        let (left, second) = (self.pending[right - 1], self.pending[right]);
        self.buffer.clear();
        self.buffer.extend_from_slice(left.spelling(self.symbols));
        self.buffer.extend_from_slice(second.spelling(self.symbols));
        self.spend_bytes(self.buffer.len(), operator)?;
        let (kind, flags, end) = token(&self.buffer, 0);
        if end == self.buffer.len() && kind != Kind::Other {
            let shape = (kind, flags | left.flags & SPACING);
            self.pending[right - 1] = spelt(self.symbols, self.words.empty, shape, &self.buffer, operator);
            self.pending.remove(right);
        } else if self.buffer != b"::" {
            let message = format!("`{}` and `{}` do not paste into one token", self.shown(left), self.shown(second));
            self.error(operator, "invalid-paste", message)?;
        }
        Ok(())
    }
}
