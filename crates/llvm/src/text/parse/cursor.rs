//! Looks at tokens and takes them.

use kferry_base::printable;

use super::Parser;
use super::lexer::{Kind, Token, unescape};
use crate::fault::{Fault, OrFault, Result, check_nesting, fault};
use crate::text::Id;
use crate::text::spelling::Spelling;
use crate::{Align, Name};

impl<'a> Parser<'a> {
    pub(super) fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub(super) fn text(&self, index: usize) -> &'a [u8] {
        &self.source[self.token(index).span()]
    }

    /// The text of a token that is ASCII, or else nothing.
    pub(super) fn spelled(&self, index: usize) -> &'a str {
        str::from_utf8(self.text(index)).unwrap_or("")
    }

    pub(super) fn word_at(&self, index: usize) -> &'a str {
        if self.token(index).kind == Kind::Word { self.spelled(index) } else { "" }
    }

    pub(super) fn kind(&self) -> Kind {
        self.token(self.next).kind
    }

    /// The next token if it is a word, or else nothing.
    pub(super) fn word(&self) -> &'a str {
        self.word_at(self.next)
    }

    pub(super) fn fault_at(&self, index: usize, message: impl Into<String>) -> Fault {
        Box::new(fault(message).at(self.token(index).span()))
    }

    /// A token as a message quotes it.
    pub(super) fn quoted(&self, index: usize) -> String {
        let text = self.text(index);
        format!("`{}{}`", printable(&text[..text.len().min(60)]), if text.len() > 60 { "..." } else { "" })
    }

    pub(super) fn undefined(&self, index: usize) -> Fault {
        self.fault_at(index, format!("{} is not defined", self.quoted(index)))
    }

    pub(super) fn redefined(&self, index: usize) -> Fault {
        self.fault_at(index, format!("{} is defined twice", self.quoted(index)))
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        let found = if self.kind() == Kind::End { "the end of the file".to_owned() } else { self.quoted(self.next) };
        self.fault_at(self.next, format!("expected {what}, found {found}"))
    }

    /// Takes the next token if it is this word or mark.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        if found {
            self.next += 1;
        }
        found
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.is_at(self.next, text)
    }

    pub(super) fn is_at(&self, index: usize, text: &str) -> bool {
        self.text(index) == text.as_bytes() && self.token(index).kind != Kind::Label
    }

    pub(super) fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a comma and a word, if both are next.
    pub(super) fn eat_option(&mut self, word: &str) -> bool {
        self.is_at(self.next + 1, word) && self.eat(",") && self.eat(word)
    }

    /// Takes a token of a kind, and gives its index.
    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Result<usize> {
        if self.kind() != kind {
            return Err(self.expected(what));
        }
        self.next += 1;
        Ok(self.next - 1)
    }

    /// Takes the next token if it is a word that `decode` knows.
    pub(super) fn keyword<T>(&mut self, decode: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        Some(self.word()).filter(|word| !word.is_empty()).and_then(decode).inspect(|_| self.next += 1)
    }

    pub(super) fn required<T>(&mut self, decode: impl FnOnce(&'a str) -> Option<T>, what: &str) -> Result<T> {
        self.keyword(decode).ok_or_else(|| self.expected(what))
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let text = self.spelled(self.next);
        let number = match (self.kind(), text.strip_prefix("u0x")) {
            (Kind::Word, Some(digits)) => i128::from_str_radix(digits, 16).ok(),
            (Kind::Number, _) => text.parse().ok(),
            _ => return Err(self.expected("a number")),
        };
        self.next += 1;
        number.and_then(|number| number.try_into().ok()).or_fault("this is not a whole number in the range needed here")
    }

    pub(super) fn named_number(&mut self, spelling: Spelling) -> Result<u64> {
        if self.kind() == Kind::Number {
            self.number()
        } else {
            self.required(|it| spelling.number(it), "a known name")
        }
    }

    pub(super) fn alignment(&mut self) -> Result<Align> {
        Align::from_bytes(self.number()?).or_fault("an alignment must be a power of two, up to 2^32")
    }

    pub(super) fn string(&mut self) -> Result<Name> {
        let index = self.take(Kind::String, "a string")?;
        Ok(self.module.names.intern(unescape(self.text(index))))
    }

    /// The text of a label, or what follows another token's sign.
    pub(super) fn name(&mut self, index: usize) -> Name {
        let text = self.text(index);
        self.module.names.intern(unescape(if self.token(index).kind == Kind::Label { text } else { &text[1..] }))
    }

    pub(super) fn id(&mut self, index: usize) -> Id {
        let text = self.spelled(index);
        let digits = if self.token(index).kind == Kind::Label { text } else { text.get(1..).unwrap_or("") };
        digits.parse().map_or_else(|_| Id::Named(self.name(index)), Id::Numbered)
    }

    pub(super) fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let result = inner(self)?;
        self.expect(")").map(|()| result)
    }

    /// Items with commas between them, in one of the four kinds of brackets.
    pub(super) fn list<T>(&mut self, brackets: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes over brackets and what is in them.
    pub(super) fn skip(&mut self, brackets: &str) -> Result {
        let (start, (open, close), mut depth) = (self.next, brackets.split_at(1), 1);
        self.expect(open)?;
        while depth > 0 {
            match self.kind() {
                Kind::End => return Err(self.fault_at(start, format!("this has no `{close}`"))),
                Kind::Mark(mark) if [mark] == open.as_bytes() => depth += 1,
                Kind::Mark(mark) if [mark] == close.as_bytes() => depth -= 1,
                _ => {}
            }
            self.next += 1;
        }
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = check_nesting(self.depth).and_then(|()| inner(self));
        self.depth -= 1;
        result
    }
}
