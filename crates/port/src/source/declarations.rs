//! Tells a declared name from a used one by the tokens around it.

use kferry_lex::Kind;

use super::{Body, Source};
use crate::table;

#[derive(Clone, Copy)]
pub struct Declaration {
    pub name: usize,
    /// The last token of the type, before any `*` or `&`.
    pub type_name: usize,
    /// How many `*` and `[]` lie between the name and a value of that type.
    pub indirection: usize,
    pub is_const: bool,
    pub is_typedef: bool,
    /// The bracket that the declaration is in.
    pub parent: usize,
}

const QUALIFIERS: &[&str] = &["const", "volatile", "constexpr", "restrict", "__restrict", "__restrict__"];

/// Words that stand before a type and are none themselves.
const SPECIFIERS: &[&str] = &[
    "static",
    "extern",
    "inline",
    "typedef",
    "struct",
    "class",
    "union",
    "enum",
    "typename",
    "template",
    "friend",
    "virtual",
    "explicit",
    "mutable",
    "register",
    "thread_local",
    "public",
    "private",
    "protected",
    "__device__",
    "__host__",
    "__global__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__forceinline__",
    "__inline__",
    "__inline",
];

const BUILT_IN_TYPES: &[&str] =
    &["void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "auto", "half"];

impl Source<'_> {
    /// The declaration of the name at `name`, if it is declared there. That it `names_a_type`
    /// elsewhere settles `a * name`, since a type is no operand.
    pub fn declaration_at(&self, name: usize, names_a_type: bool) -> Option<Declaration> {
        let found = self.declarator(name)?;
        if self.kind(found.type_name) != Kind::Comma {
            return self.with_type(found, names_a_type);
        }
        let first =
            self.first_declaration_before(found.type_name).filter(|_| self.kind(name + 1) != Kind::OpenParen)?;
        Some(Declaration { name, indirection: found.indirection, ..first })
    }

    /// Whether the name at `at` is given its meaning there, by a declaration or a `#define`.
    pub fn introduces(&self, at: usize) -> bool {
        self.is_macro_name(at) || self.declaration_at(at, false).is_some()
    }

    /// Reads the `*`, `&` and `[]` around a name; `type_name` is whatever stands before them.
    fn declarator(&self, name: usize) -> Option<Declaration> {
        use Kind::*;
        if !matches!(
            self.kind(name + 1),
            Assign | Semicolon | Comma | CloseParen | OpenBracket | OpenParen | OpenBrace | Colon
        ) {
            return None;
        }
        let is_function_pointer = self.kind(name - 1) == Star && self.reads(name + 1, &[")", "("]);
        let start = self.mate(name + 1).filter(|&open| is_function_pointer && name - open <= 3).unwrap_or(name);
        let mut found = Declaration {
            name,
            type_name: 0,
            indirection: self.following(name).take_while(|&at| self.kind(at) == OpenBracket).count(),
            is_const: false,
            is_typedef: false,
            parent: self.parent(start),
        };
        let mut is_const = false;
        for at in self.preceding(start) {
            match self.kind(at) {
                Star => (found.indirection, is_const) = (found.indirection + 1, false),
                Ampersand | And => {}
                Identifier if self.is_any(at, QUALIFIERS) => is_const |= self.text(at).starts_with(b"const"),
                _ => return Some(Declaration { type_name: at, is_const, ..found }),
            }
        }
        None
    }

    fn with_type(&self, mut found: Declaration, names_a_type: bool) -> Option<Declaration> {
        use Kind::*;
        let (name, last) = (found.name, found.type_name);
        let first = match self.kind(last) {
            Identifier if self.is_name(last) && !self.is_any(last, SPECIFIERS) => last,
            Greater | ShiftRight => {
                self.template_start(last).map(|less| less - 1).filter(|&at| !self.is(at, "template"))?
            }
            CloseParen => self.mate(last).map(|open| open - 1).filter(|&at| self.is(at, "decltype"))?,
            CloseBrace => self.mate(last).filter(|&open| self.body(open) != Body::Other)?,
            _ => return None,
        };
        let mut is_evidently_type = first != last || self.names_known_type(last);
        let mut boundary = self.parent(first);
        for at in self.preceding(first) {
            match self.kind(at) {
                Identifier if self.is_name(at) => {
                    found.is_const |= self.is_any(at, &["const", "constexpr"]);
                    found.is_typedef |= self.is(at, "typedef");
                    is_evidently_type |= self.kind(at + 1) != ColonColon;
                }
                ColonColon | String => {}
                _ => {
                    boundary = at;
                    break;
                }
            }
        }
        let next = self.kind(name + 1);
        let starts_statement = matches!(self.kind(boundary), Semicolon | OpenBrace | CloseBrace | DirectiveEnd);
        let may_declare = starts_statement
            || self.is_macro_name(boundary)
            || matches!(
                self.kind(boundary),
                OpenParen | Comma | Colon | CloseParen | CloseBracket | Greater | ShiftRight
            );
        let is_declaration = if last + 1 < name {
            is_evidently_type || names_a_type || (starts_statement && next != Comma)
        } else if self.kind(last) == Identifier && !self.names_known_type(last) && self.looks_like_macro(last) {
            // `IN cudaStream_t,` and `TIMED cudaFree(p);` declare nothing.
            match next {
                OpenParen => self.kind(self.after(name + 1)) == OpenBrace,
                Comma | CloseParen => !names_a_type,
                _ => true,
            }
        } else {
            true
        };
        (may_declare && is_declaration).then_some(found)
    }

    /// The first declarator of the statement that `comma` is in.
    fn first_declaration_before(&self, comma: usize) -> Option<Declaration> {
        if self.kind(self.parent(comma)) == Kind::OpenParen {
            return None;
        }
        let statement = self.preceding(comma).take_while(|&at| match self.kind(at) {
            Kind::Semicolon | Kind::DirectiveEnd => false,
            Kind::CloseBrace => self.kind(at + 1) == Kind::Comma,
            _ => true,
        });
        let start = statement.last()?;
        let ends_name =
            |&at: &usize| matches!(self.kind(at), Kind::Assign | Kind::Comma | Kind::OpenBracket | Kind::OpenBrace);
        let name = self.outline(start + 1..comma + 1).find(ends_name)? - 1;
        self.with_type(self.declarator(name).filter(|_| self.is_name(name))?, false)
    }

    fn names_known_type(&self, at: usize) -> bool {
        self.is_any(at, BUILT_IN_TYPES)
            || self.text(at).ends_with(b"_t")
            || table::find(self.text(at)).is_some_and(table::Entry::is_type)
    }

    fn looks_like_macro(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with(b"_") || (text.len() > 1 && !text.iter().any(u8::is_ascii_lowercase))
    }

    /// Whether `at` is the last name of a qualifier: `A` or `A<T>` before `::`.
    pub fn is_qualifier(&self, at: usize) -> bool {
        let is_keyword = self.is_any(at, QUALIFIERS) || self.is_any(at, SPECIFIERS) || self.is_any(at, BUILT_IN_TYPES);
        (self.is_name(at) && !is_keyword) || self.template_start(at).is_some_and(|less| !self.is(less - 1, "template"))
    }
}
