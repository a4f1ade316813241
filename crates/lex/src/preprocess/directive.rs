//! Directives: which is which, the conditional ones, `#line` and `#error`.

use std::ops::Range;

use kferry_base::Diagnostic;

use super::constant::string_value;
use super::engine::{Engine, Flow};
use super::sources::Renumbering;
use super::{Lexeme, Place, Symbol};
use crate::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(Test),
    /// `#elif` and its kin, or without a test `#else`.
    Else(Option<Test>),
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

impl Directive {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::Undefined),
            b"elif" => Self::Else(Some(Test::Expression)),
            b"elifdef" => Self::Else(Some(Test::Defined)),
            b"elifndef" => Self::Else(Some(Test::Undefined)),
            b"else" => Self::Else(None),
            b"endif" => Self::Endif,
            b"define" => Self::Define,
            b"undef" => Self::Undef,
            b"include" => Self::Include,
            b"include_next" => Self::IncludeNext,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"pragma" => Self::Pragma,
            b"ident" | b"sccs" => Self::Ident,
            _ => return None,
        })
    }
}

const COMMON_DIRECTIVES: &[&str] =
    &["if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "error", "warning", "pragma"];

/// Advice that names the candidate which `name` may be a slip for.
fn respelling(name: &[u8], candidates: &[&str]) -> Option<String> {
    let name = str::from_utf8(name).ok().filter(|name| name.len() <= 10)?.to_ascii_lowercase();
    let distances = candidates.iter().map(|candidate| (strsim::osa_distance(&name, candidate), candidate));
    let (_, nearest) = distances.min_by_key(|near| near.0).filter(|near| near.0 <= name.len() / 3)?;
    Some(format!("Did you mean `#{nearest}`?"))
}

/// An `#if` that has not met its `#endif`.
pub struct Conditional {
    place: Place,
    /// One of its groups was taken, or it is itself in inactive text.
    is_settled: bool,
    has_else: bool,
    /// The macro of an `#ifndef` that starts the file and has no other group.
    guard: Option<Symbol>,
}

impl Engine<'_> {
    #[inline(never)]
    pub fn directive(&mut self, hash: Lexeme) -> Flow {
        self.input.scanner.in_directive = true;
        self.carried_spacing = 0;
        let (kind, _, span) = self.input.scanner.next();
        let place = self.place_at(span.start);
        let name = &self.input.scanner.text[span.clone()];
        match Directive::named(name) {
            Some(Directive::If(test)) => {
                let is_first = hash.place == self.place_at(self.input.first_token);
                let guard = if is_first { self.guard(test) } else { None };
                let is_settled = self.test(test)?;
                self.input.conditionals.push(Conditional { place, is_settled, has_else: false, guard });
                if !is_settled {
                    self.skip_groups()?;
                }
            }
            Some(Directive::Else(_) | Directive::Endif) if self.input.conditionals.is_empty() => {
                self.error(place, "unbalanced-if", format!("this `#{}` has no `#if`", name.escape_ascii()))?;
            }
            Some(Directive::Else(test)) => {
                self.next_group(place, test, true)?;
                self.skip_groups()?;
            }
            Some(Directive::Endif) => self.end_conditional()?,
            Some(Directive::Define) => self.define()?,
            Some(Directive::Undef) => self.undefine()?,
            Some(Directive::Include | Directive::IncludeNext | Directive::Pragma) if self.is_in_arguments => {
                let message = format!("`#{}` cannot be inside the arguments of a macro", name.escape_ascii());
                self.error(place, "directive-in-arguments", message)?;
            }
            Some(which @ (Directive::Include | Directive::IncludeNext)) => {
                return self.include(which == Directive::IncludeNext);
            }
            Some(Directive::Line) => self.line(false)?,
            Some(which @ (Directive::Error | Directive::Warning)) => {
                let text = String::from_utf8_lossy(self.input.scanner.rest_of_line()).into_owned();
                if which == Directive::Error {
                    self.error(place, "user-error", text)?;
                } else {
                    self.warn(place, "user-warning", text);
                }
            }
            Some(Directive::Pragma) => self.pragma(hash.place)?,
            Some(Directive::Ident) => {}
            None if kind == Kind::DirectiveEnd => {}
            None if kind == Kind::Number => {
                self.input.scanner.at = span.start;
                self.line(true)?;
            }
            None => {
                let shown = String::from_utf8_lossy(&name[..name.len().min(40)]);
                let message = format!("`#{shown}` is not a directive that kferry knows");
                let mut error = Diagnostic::error("unknown-directive", message);
                error.advice = respelling(name, COMMON_DIRECTIVES);
                self.report_at(place, error)?;
            }
        }
        self.end_directive()
    }

    pub fn skip_line(&mut self) -> Flow {
        while !self.next()?.is_end() {}
        Ok(())
    }

    pub fn end_directive(&mut self) -> Flow {
        if self.input.scanner.in_directive {
            self.skip_line()?;
        }
        self.input.scanner.in_directive = false;
        self.carried_spacing = 0;
        Ok(())
    }

    pub fn expect_line_end(&mut self, directive: &str) -> Flow {
        let next = self.next()?;
        self.check_line_end(next, directive)
    }

    pub fn check_line_end(&mut self, next: Lexeme, directive: &str) -> Flow {
        if !next.is_end() {
            self.warn(next.place, "extra-tokens", format!("the rest of this `#{directive}` line is ignored"));
        }
        self.skip_line()
    }

    /// The `A` of a coming `#ifndef A`, `#if !defined A` or `#if !defined(A)`.
    fn guard(&mut self, test: Test) -> Option<Symbol> {
        let mut scanner = self.input.scanner.clone();
        let text = &self.input.scanner.text;
        let tokens = std::iter::from_fn(|| scanner.peek().map(|_| &text[scanner.next().2]));
        match (test, &tokens.take(6).collect::<Vec<_>>()[..]) {
            (Test::Undefined, [name])
            | (Test::Expression, [b"!", b"defined", name] | [b"!", b"defined", b"(", name, b")"]) => {
                Some(self.symbols.intern(name))
            }
            _ => None,
        }
    }

    fn test(&mut self, test: Test) -> Flow<bool> {
        let mut holds = false;
        if test == Test::Expression {
            holds = self.condition()?;
        } else if let Some(name) = self.macro_name()? {
            holds = self.macros.named(name.symbol).is_some() == (test == Test::Defined);
            self.expect_line_end(if test == Test::Defined { "ifdef" } else { "ifndef" })?;
        }
        self.skip_line()?;
        Ok(holds)
    }

    /// Meets an `#elif` or `#else`, and says whether its group is taken.
    fn next_group(&mut self, place: Place, test: Option<Test>, is_outermost: bool) -> Flow<bool> {
        let Some(open) = self.input.conditionals.last_mut() else { return Ok(false) };
        let (start, is_settled, had_else) = (open.place, open.is_settled, open.has_else);
        open.has_else |= test.is_none();
        open.guard = None;
        if had_else {
            let error = Diagnostic::error("unbalanced-if", "this group comes after the `#else`");
            self.report_with_note(place, error, "the conditional starts here", start)?;
        }
        if test.is_none() && is_outermost {
            self.expect_line_end("else")?;
        }
        let is_taken = !is_settled && test.map_or(Ok(true), |test| self.test(test))?;
        if let Some(open) = self.input.conditionals.last_mut() {
            open.is_settled |= is_taken;
        }
        Ok(is_taken)
    }

    /// Skips to the innermost conditional's next group that is taken, or to its end.
    fn skip_groups(&mut self) -> Flow {
        let depth = self.input.conditionals.len();
        while self.input.scanner.skip_to_directive() {
            if !matches!(self.input.scanner.peek(), Some(b'i' | b'e')) {
                continue;
            }
            let (_, _, span) = self.input.scanner.next();
            let place = self.place_at(span.start);
            let is_outermost = self.input.conditionals.len() == depth;
            match Directive::named(&self.input.scanner.text[span.clone()]) {
                Some(Directive::If(_)) => {
                    self.input.conditionals.push(Conditional { place, is_settled: true, has_else: false, guard: None });
                }
                Some(Directive::Else(test)) if self.next_group(place, test, is_outermost)? => break,
                Some(Directive::Endif) if is_outermost => return self.end_conditional(),
                Some(Directive::Endif) => _ = self.input.conditionals.pop(),
                // Nothing in `<a/*.h>` is a comment.
                Some(Directive::Include | Directive::IncludeNext) => _ = self.input.scanner.header_name(),
                None => self.check_skipped_name(span)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A misspelt `#elif` in skipped text would silently take its group with it.
    fn check_skipped_name(&mut self, span: Range<usize>) -> Flow {
        let (place, name) = (self.place_at(span.start), &self.input.scanner.text[span]);
        let Some(advice) = respelling(name, &["elif", "else", "endif"]) else { return Ok(()) };
        let message = format!("`#{}` is not a directive, and is skipped", name.escape_ascii());
        self.report_at(place, Diagnostic::warning("unknown-directive", message).with_advice(advice))
    }

    fn end_conditional(&mut self) -> Flow {
        self.expect_line_end("endif")?;
        self.input.scanner.in_directive = false;
        if let Some(guard) = self.input.conditionals.pop().and_then(|closed| closed.guard)
            && self.input.scanner.peek().is_none()
        {
            self.headers[self.input.file].guard = Some(guard);
        }
        Ok(())
    }

    /// At the end of a file.
    pub fn close_conditionals(&mut self) -> Flow {
        while let Some(open) = self.input.conditionals.pop() {
            self.error(open.place, "unbalanced-if", "this conditional has no `#endif`")?;
        }
        Ok(())
    }

    /// `#line 1 "a"`, or the marker `# 1 "a" 2`.
    fn line(&mut self, is_marker: bool) -> Flow {
        let number = self.next_expanded()?;
        let digits = str::from_utf8(self.symbols.text(number.symbol)).ok();
        let Some(line) = digits.and_then(|digits| digits.parse::<u32>().ok()) else {
            return self.error(number.place, "line-directive", "expected a line number, in decimal digits");
        };
        let inclusion = self.input.inclusion;
        let mut name = self.sources.inclusions[inclusion].renumberings.last().and_then(|last| last.name.clone());
        let file = self.next_expanded()?;
        if !file.is_end() {
            let Some(text) = string_value(file, self.symbols) else {
                return self.error(file.place, "line-directive", "expected a file name in quotes");
            };
            self.spend_bytes(text.len(), file.place)?;
            name = Some(String::from_utf8_lossy(&text).into());
            let next = self.next_expanded()?;
            if !is_marker {
                self.check_line_end(next, "line")?;
            }
        }
        self.skip_line()?;
        let (file, end) = (&self.sources.files[self.input.file], self.input.scanner.at);
        let shift = line.wrapping_sub(file.line_of(file.edits.original_offset(end)).0 + 1);
        let offset = self.place_at(end).offset;
        self.sources.inclusions[inclusion].renumberings.push(Renumbering { offset, shift, name });
        Ok(())
    }
}
