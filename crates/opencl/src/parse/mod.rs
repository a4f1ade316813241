//! The grammar. Each function reads one construct, and has `check` give it its meaning.

pub mod attributes;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod initializers;
mod literals;
mod operators;
pub mod pragmas;
mod records;
mod specifiers;
pub mod statements;

use kferry_base::Diagnostic;
use kferry_lex::Kind;
use kferry_lex::preprocess::{Lexeme, Place, Symbol};

use crate::front::{Checked, Failed, Front};
use crate::words::{WORDS, Word};

impl Front<'_> {
    pub fn program(&mut self) {
        while self.kind() != Kind::End && !self.has_given_up {
            self.apply_pragmas();
            if self.kind() == Kind::CloseBrace {
                self.complain(self.place(), "syntax", "this `}` closes nothing");
                self.at += 1;
            } else if !self.eat(Kind::Semicolon) {
                self.recovering(|front| front.declaration(&mut Vec::new()));
            }
        }
        self.apply_pragmas();
        self.finish_variables();
        self.check_calls();
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.tokens[self.at].kind
    }

    #[inline]
    pub fn place(&self) -> Place {
        self.tokens[self.at].place
    }

    #[inline]
    fn peek(&self, ahead: usize) -> Lexeme {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    /// It stays at an end.
    #[inline]
    fn next(&mut self) -> Lexeme {
        let token = self.tokens[self.at];
        self.step_if(token.kind != Kind::End);
        token
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        self.step_if(self.kind() == kind)
    }

    /// Rust 1.95 miscompiles `self.at += usize::from(is_there)` here.
    #[inline]
    fn step_if(&mut self, is_there: bool) -> bool {
        if is_there {
            self.at += 1;
        }
        is_there
    }

    #[inline]
    fn word_of(&self, token: Lexeme) -> Option<Word> {
        (token.symbol.index() < self.keyword_count).then(|| WORDS[token.symbol.index()])
    }

    #[inline]
    fn word(&self) -> Option<Word> {
        self.word_of(self.tokens[self.at])
    }

    fn eat_word(&mut self, word: Word) -> bool {
        self.step_if(self.word() == Some(word))
    }

    #[inline]
    fn is_name(&self, token: Lexeme) -> bool {
        token.kind == Kind::Identifier && token.symbol.index() >= self.keyword_count
    }

    fn optional_name(&mut self) -> Option<Symbol> {
        self.is_name(self.peek(0)).then(|| self.next().symbol)
    }

    fn name(&mut self) -> Checked<Symbol> {
        self.optional_name().map_or_else(|| self.unexpected("a name"), Ok)
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Checked<()> {
        if self.eat(kind) {
            return Ok(());
        }
        self.unexpected(match kind {
            Kind::OpenParen => "`(`",
            Kind::CloseParen => "`)`",
            Kind::CloseBracket => "`]`",
            Kind::OpenBrace => "`{`",
            Kind::CloseBrace => "`}`",
            Kind::Comma => "`,`",
            Kind::Colon => "`:`",
            Kind::Assign => "`=`",
            Kind::String => "a string",
            _ => "`;`",
        })
    }

    /// One that is missing at the end of a line is taken as read.
    fn semicolon(&mut self) -> Checked<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let last = self.tokens[self.at - 1].place;
        if self.kind() != Kind::CloseBrace
            && self.sources.position(last).line == self.sources.position(self.place()).line
        {
            return self.unexpected("`;`");
        }
        self.complain(last, "syntax", "expected `;` after this");
        Ok(())
    }

    #[cold]
    fn unexpected<T>(&mut self, wanted: &str) -> Checked<T> {
        let token = self.peek(0);
        let spelling = String::from_utf8_lossy(token.spelling(&self.unit.symbols));
        let found = match token.kind {
            Kind::End if self.at == self.end => "the end of the file".to_owned(),
            Kind::End => "the end of the line".to_owned(),
            Kind::Caret => return self.fail(token.place, "not-implemented", "blocks are not implemented"),
            _ if self.word().is_some() => format!("the keyword `{spelling}`"),
            _ => format!("`{spelling}`"),
        };
        self.fail(token.place, "syntax", format!("expected {wanted}, and found {found}"))
    }

    fn close_brace(&mut self, open: Place) -> Checked<()> {
        if self.eat(Kind::CloseBrace) {
            return Ok(());
        }
        let notes = vec![("it would close this".to_owned(), Some(open))];
        self.report(Diagnostic::error("syntax", "expected `}`"), self.place(), notes);
        // Every block around this one would say the same.
        self.has_given_up |= self.kind() == Kind::End;
        Err(Failed)
    }

    /// Steps from an opening bracket past its mate.
    fn skip_group(&mut self) {
        let mut depth = 0;
        loop {
            match self.next().kind {
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => depth += 1,
                Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => depth -= 1,
                Kind::End => return,
                _ => {}
            }
            if depth <= 0 {
                return;
            }
        }
    }

    /// After an error, it steps to the end of the statement or declaration that `work` was to read.
    fn recovering<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let start = self.at;
        let result = work(self).ok();
        if self.has_given_up {
            self.at = self.end;
        } else if result.is_none() {
            self.skip_rest(start);
        }
        result
    }

    fn skip_rest(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let (mut braces, mut is_body) = (0, false);
        loop {
            let has_ended = match self.kind() {
                Kind::End => return,
                Kind::CloseBrace if braces == 0 && self.at > start => return,
                Kind::OpenBrace => {
                    is_body |= braces == 0 && self.at > 0 && self.tokens[self.at - 1].kind == Kind::CloseParen;
                    braces += 1;
                    false
                }
                Kind::CloseBrace => {
                    braces -= 1;
                    braces <= 0
                        && is_body
                        && !matches!(self.peek(1).kind, Kind::CloseParen | Kind::Comma | Kind::Semicolon)
                }
                Kind::Semicolon => braces == 0,
                _ => false,
            };
            self.at += 1;
            if has_ended && self.at >= failed_at && self.word() != Some(Word::Else) {
                return;
            }
        }
    }

    /// Reads `(`, what `work` reads, and `)`. After an error inside, it is past the `)` all the same.
    fn parenthesized<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<Option<T>> {
        let start = self.at;
        self.expect(Kind::OpenParen)?;
        let result = work(self).and_then(|value| self.expect(Kind::CloseParen).map(|()| value));
        if result.is_err() {
            let failed_at = std::mem::replace(&mut self.at, start);
            self.skip_group();
            if self.has_given_up || self.tokens[self.at - 1].kind != Kind::CloseParen {
                self.at = failed_at;
                return Err(Failed);
            }
        }
        Ok(result.ok())
    }
}
