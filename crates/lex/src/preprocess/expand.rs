//! Finding macro calls and their arguments, and rescanning (C99 6.10.3).

use std::ops::Range;

use kferry_base::Diagnostic;

use super::define::{Form, MacroId};
use super::engine::{Engine, Flow, MACRO_END};
use super::lexeme::{PAINTED, SPACE, SPACING};
use super::limits::{MAX_EXPANDED_TOKENS, MAX_EXPANSIONS, MAX_NESTING, MAX_TOKENS_PER_USE};
use super::{Lexeme, Place, Symbol};
use crate::Kind;

/// Ranges of [`Engine::argument_tokens`].
pub struct Argument {
    pub written: Range<usize>,
    expanded: Option<Range<usize>>,
    /// The call has not even a comma for its variadic arguments.
    pub is_omitted: bool,
}

/// A macro call whose replacement is being made.
#[derive(Clone, Copy)]
pub struct Call {
    pub place: Place,
    pub expansion: u32,
    /// The index of its first argument in [`Engine::arguments`].
    pub first_argument: usize,
    /// The parameter that takes the remaining arguments.
    pub variadic: Option<u16>,
}

impl Engine<'_> {
    #[inline(always)]
    pub fn next_expanded(&mut self) -> Flow<Lexeme> {
        loop {
            let mut lexeme = self.next()?;
            let Some(id) = self.paint(&mut lexeme) else { return Ok(lexeme) };
            if let Some(result) = self.expand(lexeme, id)? {
                return Ok(result);
            }
        }
    }

    /// Gives the token to go on with, unless a replacement was pushed.
    fn expand(&mut self, name: Lexeme, id: MacroId) -> Flow<Option<Lexeme>> {
        if self.pending.is_empty() {
            self.spent.before_use = self.spent.expanded_tokens;
        }
        let (first_argument, first_token) = (self.arguments.len(), self.argument_tokens.len());
        let form = self.macros[id].form;
        let (last, variadic) = match form {
            Form::BuiltIn(built_in) => return self.nested(name.place, |this| this.built_in(name, built_in)).map(Some),
            Form::Object => (Some(name.place), None),
            Form::Function { .. } if !self.is_before_parenthesis() => return Ok(Some(name)),
            Form::Function { count, is_variadic } => {
                let variadic = is_variadic.then(|| count as u16 - 1);
                (self.read_arguments(name, id, count, is_variadic)?, variadic)
            }
        };
        if let Some(last) = last {
            if self.sources.expansions.len() >= MAX_EXPANSIONS {
                return Err(self.too_many(name.place, MAX_EXPANSIONS, "macro expansions"));
            }
            let expansion = self.sources.add_expansion(self.macros[id].offset, name.place, last);
            self.push_replacement(name, id, Call { place: name.place, expansion, first_argument, variadic })?;
        }
        self.arguments.truncate(first_argument);
        self.argument_tokens.truncate(first_token);
        Ok(last.is_none().then_some(Lexeme { flags: name.flags | PAINTED, ..name }))
    }

    fn push_replacement(&mut self, name: Lexeme, id: MacroId, call: Call) -> Flow {
        let body = self.macros[id].body.clone();
        self.spend_tokens(body.len() + 1, name.place)?;
        let marker = self.pending.len();
        self.pending.push(Lexeme { kind: MACRO_END, symbol: Symbol::from_index(id.0), place: name.place, flags: 0 });
        if self.macros[id].is_plain {
            self.pending.extend(self.macros.parts[body].iter().rev().map(|part| call.own(part.lexeme)));
        } else {
            self.pending[marker].flags = self.substitute(body, call)?;
            self.pending[marker + 1..].reverse();
        }
        match &mut self.pending[marker..] {
            [_, .., first] => first.set_spacing(name.flags),
            empty => empty[0].flags |= name.flags & SPACING,
        }
        self.macros[id].is_expanding = true;
        Ok(())
    }

    #[inline]
    pub fn spend_tokens(&mut self, count: usize, place: Place) -> Flow {
        self.spent.expanded_tokens += count;
        if self.spent.expanded_tokens - self.spent.before_use > MAX_TOKENS_PER_USE {
            return Err(self.too_many(place, MAX_TOKENS_PER_USE, "tokens copied for one use of a macro"));
        }
        if self.spent.expanded_tokens > MAX_EXPANDED_TOKENS {
            return Err(self.too_many(place, MAX_EXPANDED_TOKENS, "tokens copied by macros"));
        }
        Ok(())
    }

    fn nested<T>(&mut self, place: Place, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.spent.nesting > MAX_NESTING {
            return Err(self.too_deep(place, MAX_NESTING, "macro calls"));
        }
        self.spent.nesting += 1;
        let result = work(self);
        self.spent.nesting -= 1;
        result
    }

    /// Looks past the ends of macros, but not past a directive or the end of a file.
    pub fn is_before_parenthesis(&mut self) -> bool {
        match self.pending.iter().rfind(|lexeme| lexeme.kind != MACRO_END) {
            Some(next) => next.kind == Kind::OpenParen,
            None => self.input.scanner.peek() == Some(b'('),
        }
    }

    /// Gives the place of the `)`, unless the call is wrong.
    fn read_arguments(&mut self, name: Lexeme, id: MacroId, count: usize, is_variadic: bool) -> Flow<Option<Place>> {
        self.next()?;
        let (first_argument, first_token) = (self.arguments.len(), self.argument_tokens.len());
        let was_in_arguments = std::mem::replace(&mut self.is_in_arguments, true);
        let (mut start, mut depth) = (first_token, 0usize);
        let last = loop {
            let mut lexeme = self.next()?;
            match lexeme.kind {
                Kind::End | Kind::DirectiveEnd => break lexeme,
                Kind::CloseParen if depth == 0 => break lexeme,
                Kind::CloseParen => depth -= 1,
                Kind::OpenParen => depth += 1,
                Kind::Comma if depth == 0 && !(is_variadic && self.arguments.len() - first_argument + 1 == count) => {
                    self.end_argument(&mut start);
                    self.spend_tokens(1, name.place)?;
                    continue;
                }
                Kind::Identifier => _ = self.paint(&mut lexeme),
                _ => {}
            }
            lexeme.set_spacing(if lexeme.flags & SPACING == 0 { 0 } else { SPACE });
            self.argument_tokens.push(lexeme);
            self.spend_tokens(1, name.place)?;
        };
        self.is_in_arguments = was_in_arguments;
        if count > 0 || self.arguments.len() > first_argument || self.argument_tokens.len() > first_token {
            self.end_argument(&mut start);
        }
        if is_variadic && self.arguments.len() - first_argument + 1 == count {
            self.arguments.push(Argument { written: start..start, expanded: None, is_omitted: true });
        }
        let given = self.arguments.len() - first_argument;
        if given == count && !last.is_end() {
            return Ok(Some(last.place));
        }
        self.report_bad_call(name, id, (!last.is_end()).then_some(given), count, is_variadic).map(|()| None)
    }

    #[inline]
    fn end_argument(&mut self, start: &mut usize) {
        let end = self.argument_tokens.len();
        self.arguments.push(Argument {
            written: std::mem::replace(start, end)..end,
            expanded: None,
            is_omitted: false,
        });
    }

    #[cold]
    fn report_bad_call(
        &mut self,
        name: Lexeme,
        id: MacroId,
        given: Option<usize>,
        count: usize,
        is_variadic: bool,
    ) -> Flow {
        let shown = self.shown(name);
        let (least, needed) = if is_variadic { ("at least ", count - 1) } else { ("", count) };
        let plural = if needed == 1 { "" } else { "s" };
        let message = match given {
            Some(given) => format!("the macro `{shown}` takes {least}{needed} argument{plural}, not {given}"),
            None => format!("this call of the macro `{shown}` has no `)`"),
        };
        let definition = Place { offset: self.macros[id].offset, expansion: 0 };
        self.report_with_note(
            name.place,
            Diagnostic::error("macro-arguments", message),
            "it is defined here",
            definition,
        )
    }

    /// The argument with its macros expanded. That is done once, when first needed.
    #[inline]
    pub fn expanded_argument(&mut self, call: Call, parameter: u16) -> Flow<Range<usize>> {
        let index = call.first_argument + usize::from(parameter);
        if let Some(expanded) = &self.arguments[index].expanded {
            return Ok(expanded.clone());
        }
        let mut range = self.arguments[index].written.clone();
        if self.argument_tokens[range.clone()].iter().any(|lexeme| self.macros.named(lexeme.symbol).is_some()) {
            range = self.nested(call.place, |this| this.expand_tokens(range, call.place))?;
        }
        self.arguments[index].expanded = Some(range.clone());
        Ok(range)
    }

    fn expand_tokens(&mut self, written: Range<usize>, place: Place) -> Flow<Range<usize>> {
        self.pending.push(self.lexeme(Kind::DirectiveEnd, place));
        self.pending.extend(self.argument_tokens[written].iter().rev());
        let start = self.argument_tokens.len();
        loop {
            match self.next_expanded()? {
                end if end.is_end() => break,
                lexeme => self.argument_tokens.push(lexeme),
            }
        }
        self.pending.pop();
        self.carried_spacing = 0;
        Ok(start..self.argument_tokens.len())
    }
}

impl Call {
    /// A token of the macro's definition, as it is in this expansion.
    #[inline]
    pub fn own(self, lexeme: Lexeme) -> Lexeme {
        Lexeme { place: Place { expansion: self.expansion, ..lexeme.place }, ..lexeme }
    }
}
