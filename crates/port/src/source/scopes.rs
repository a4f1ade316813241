//! Which declaration a name refers to, as far as brackets tell.

use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Declaration, Source};

/// What a pair of braces holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Class,
    Enum,
    ScopedEnum,
    Other,
}

/// The declarations in sight, for a walk through the file from start to end.
pub struct Bindings<'a, T> {
    by_name: FxHashMap<&'a [u8], Vec<(usize, T)>>,
}

impl<'a, T> Bindings<'a, T> {
    pub fn new() -> Self {
        Self { by_name: FxHashMap::default() }
    }

    pub fn declare(&mut self, name: &'a [u8], scope_end: usize, meaning: T) {
        self.by_name.entry(name).or_default().push((scope_end, meaning));
    }

    pub fn visible(&mut self, name: &[u8], at: usize) -> Option<&T> {
        let stack = self.by_name.get_mut(name)?;
        while stack.pop_if(|(scope_end, _)| *scope_end < at).is_some() {}
        stack.last().map(|(_, meaning)| meaning)
    }
}

impl<'a> Source<'a> {
    pub fn body(&self, brace: usize) -> Body {
        if self.kind(brace) != Kind::OpenBrace || self.kind(brace - 1) == Kind::CloseParen {
            return Body::Other;
        }
        for at in self.preceding(brace) {
            match self.text(at) {
                b"struct" | b"class" if self.is(at - 1, "enum") => return Body::ScopedEnum,
                b"struct" | b"class" | b"union" => return Body::Class,
                b"enum" => return Body::Enum,
                b";" | b"}" | b"=" | b"" => break,
                b")" if self.is_any(at + 1, &["const", "noexcept", "override", "->", ":"]) => break,
                _ => {}
            }
        }
        Body::Other
    }

    /// The `{` of the function or statement whose parenthesis is at `open`, or its `;`.
    pub fn body_after(&self, open: usize) -> Option<usize> {
        // In `: a{1}, b{2} {` the first two pairs are initializers.
        let is_initializer =
            |at| self.is_name(at - 1) && matches!(self.kind(self.after(at)), Kind::Comma | Kind::OpenBrace);
        self.following(open)
            .find(|&at| self.kind(at) == Kind::Semicolon || (self.kind(at) == Kind::OpenBrace && !is_initializer(at)))
    }

    /// The last token at which a name declared directly inside the bracket `parent` is in sight.
    pub fn scope_end(&self, parent: usize) -> usize {
        let last_bracket = match self.kind(parent) {
            Kind::OpenParen => self.body_after(parent).unwrap_or(parent),
            _ => parent,
        };
        match self.kind(last_bracket) {
            Kind::Semicolon => last_bracket,
            _ => self.mate(last_bracket).unwrap_or(self.end()),
        }
    }

    /// Whether `at` is in a function defined as `Class::name(...) {`.
    pub fn is_in_outlying_method(&self, at: usize) -> bool {
        self.parents(at).filter(|&open| self.kind(open) == Kind::OpenBrace).any(|brace| {
            let header =
                self.preceding(brace).take_while(|&at| !matches!(self.kind(at), Kind::Semicolon | Kind::CloseBrace));
            let parameters =
                header.filter(|&at| self.kind(at) == Kind::CloseParen).last().and_then(|close| self.mate(close));
            parameters.is_some_and(|open| matches!(self.kind(open.wrapping_sub(2)), Kind::ColonColon | Kind::Tilde))
        })
    }

    /// The names that are declared somewhere with one of the `types`, given as tokens.
    pub fn names_declared_with(&self, types: impl Iterator<Item = usize>) -> FxHashSet<&'a [u8]> {
        let mut names = FxHashSet::default();
        for type_name in types {
            let is_parameter = self.kind(self.parent(type_name)) == Kind::OpenParen;
            let ends = |at| {
                matches!(self.kind(at), Kind::Semicolon | Kind::Greater)
                    || (is_parameter && self.kind(at) == Kind::Comma)
            };
            let declared = self.following(type_name).take_while(|&at| !ends(at)).filter(|&at| {
                self.kind(at) == Kind::Identifier
                    && self.declaration_at(at, false).is_some_and(|found| found.type_name == type_name)
            });
            names.extend(declared.map(|at| self.text(at)));
        }
        names
    }

    /// The tokens of the `runs` that are one of the `names`.
    pub fn occurrences(&self, names: &FxHashSet<&[u8]>, runs: impl IntoIterator<Item = Range<usize>>) -> Vec<usize> {
        // The first byte and the length rule out most tokens without hashing them.
        let mut lengths = [0u32; 256];
        for name in names.iter().filter(|name| !name.is_empty()) {
            lengths[usize::from(name[0])] |= 1 << (name.len() % 32);
        }
        let mut found = Vec::new();
        for run in runs {
            for (at, token) in (run.start..).zip(self.tokens_of(run)) {
                let span = token.span();
                let first = self.bytes.get(span.start).map_or(0, |&byte| usize::from(byte));
                if lengths[first] >> ((span.end - span.start) % 32) & 1 != 0 && names.contains(&self.bytes[span]) {
                    found.push(at);
                }
            }
        }
        found
    }

    /// Each use of one of the `names`, with the declaration that it refers to. A use after `.` or
    /// `->` refers to a field, if all fields of that name in the file have one type.
    pub fn uses_of(&self, names: &FxHashSet<&[u8]>) -> Vec<(usize, Declaration)> {
        let mut uses = Vec::new();
        if names.is_empty() {
            return uses;
        }
        let mut bindings = Bindings::new();
        let mut fields = FxHashMap::<&[u8], Option<Declaration>>::default();
        let mut accesses = Vec::new();
        for at in self.occurrences(names, std::iter::once(1..self.end())) {
            let name = self.text(at);
            if matches!(self.kind(at - 1), Kind::Dot | Kind::Arrow) {
                accesses.push(at);
            } else if let Some(found) = self.declaration_at(at, false) {
                bindings.declare(name, self.scope_end(found.parent), found);
                if self.body(found.parent) == Body::Class {
                    let field = fields.entry(name).or_insert(Some(found));
                    field.take_if(|other| {
                        (self.text(other.type_name), other.indirection)
                            != (self.text(found.type_name), found.indirection)
                    });
                }
            } else if self.kind(at - 1) != Kind::ColonColon
                && self
                    .directive_of(at)
                    .is_none_or(|directive| bindings.visible(name, at).is_some_and(|found| found.name > directive.hash))
            {
                uses.extend(bindings.visible(name, at).map(|&found| (at, found)));
            }
        }
        uses.extend(accesses.into_iter().filter_map(|at| Some((at, (*fields.get(self.text(at))?)?))));
        uses
    }

    /// The token after a use and its subscripts, and how much of the declaration's indirection is left there.
    pub fn after_subscripts(&self, at: usize, declaration: &Declaration) -> (usize, Option<usize>) {
        let subscripts = self.following(at).take_while(|&at| self.kind(at) == Kind::OpenBracket);
        let (next, count) = subscripts.fold((at + 1, 0), |(_, count), open| (self.after(open), count + 1));
        (next, declaration.indirection.checked_sub(count))
    }
}
