use std::ops::Range;

use kferry_lex::Kind;

use super::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DirectiveKind {
    /// `#if`, `#ifdef` and `#ifndef`.
    If,
    /// `#elif`, `#elifdef` and `#elifndef`.
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    /// `#error` and `#warning`, whose text is prose.
    Message,
    Other,
}

#[derive(Clone, Copy)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub hash: usize,
    /// The token that closes it.
    pub end: usize,
}

impl Directive {
    pub fn new(source: &Source, hash: usize, end: usize) -> Self {
        let kind = match source.text(hash + 1) {
            b"if" | b"ifdef" | b"ifndef" => DirectiveKind::If,
            b"elif" | b"elifdef" | b"elifndef" => DirectiveKind::Elif,
            b"else" => DirectiveKind::Else,
            b"endif" => DirectiveKind::Endif,
            b"define" if hash + 2 < end => DirectiveKind::Define,
            b"undef" => DirectiveKind::Undef,
            b"include" | b"include_next" | b"import" => DirectiveKind::Include,
            b"error" | b"warning" => DirectiveKind::Message,
            _ => DirectiveKind::Other,
        };
        Self { kind, hash, end }
    }

    /// The first token after the directive's own name: the macro, the header, or the condition's start.
    pub fn subject(&self) -> usize {
        (self.hash + 2).min(self.end)
    }

    pub fn operands(&self) -> Range<usize> {
        self.subject()..self.end
    }

    pub fn is_condition(&self) -> bool {
        matches!(self.kind, DirectiveKind::If | DirectiveKind::Elif)
    }
}

impl<'a> Source<'a> {
    pub fn directive_of(&self, at: usize) -> Option<&Directive> {
        self.directives
            .get(self.directives.partition_point(|directive| directive.end < at))
            .filter(|found| found.hash <= at)
    }

    pub fn directives_of(&self, kind: DirectiveKind) -> impl Iterator<Item = &Directive> {
        self.directives.iter().filter(move |directive| directive.kind == kind)
    }

    /// The `(` of a function-like macro's parameters.
    pub fn macro_parameters(&self, define: &Directive) -> Option<usize> {
        let open = define.subject() + 1;
        (self.kind(open) == Kind::OpenParen && self.gap_before(open).is_empty()).then_some(open)
    }

    pub fn macro_body(&self, define: &Directive) -> Range<usize> {
        self.macro_parameters(define).map_or(define.subject() + 1, |open| self.after(open))..define.end
    }

    /// Whether `at` is the name in a `#define`.
    pub fn is_macro_name(&self, at: usize) -> bool {
        self.kind(at.wrapping_sub(2)) == Kind::DirectiveStart && self.is(at - 1, "define")
    }

    /// Whether `at` is a name that `#ifdef`, `#ifndef` or `defined` asks about.
    pub fn is_tested_macro(&self, at: usize) -> bool {
        self.is_any(at - 1, &["defined", "ifdef", "ifndef", "elifdef", "elifndef"])
            || (self.kind(at - 1) == Kind::OpenParen && self.is(at - 2, "defined"))
    }

    /// A header's name without its delimiters, and whether those are quotes.
    pub fn header(&self, at: usize) -> Option<(&'a [u8], bool)> {
        match (self.kind(at), self.text(at)) {
            (Kind::HeaderName, [opener, name @ .., _]) => Some((name, *opener == b'"')),
            _ => None,
        }
    }

    /// The macro that an `#ifndef` tests and the next line defines, as an include guard does.
    pub fn guarded_macro(&self, test: &Directive) -> Option<&'a [u8]> {
        let name = self.text(test.end + 3);
        let words: Vec<_> = (test.hash + 1..test.end).take(7).map(|at| self.text(at)).collect();
        let is_negative = matches!(
            words[..],
            [b"ifndef", tested] | [b"if", b"!", b"defined", tested] | [b"if", b"!", b"defined", b"(", tested, b")"]
                if tested == name
        );
        (is_negative && self.is_macro_name(test.end + 3)).then_some(name)
    }
}
