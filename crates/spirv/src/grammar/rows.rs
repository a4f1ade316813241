//! What the generated tables are made of.

use std::ops::Range;

use super::generated::tables::NAMES;
use super::{Category, Class, Entry, OperandKind, OperandSpec, Quantifier};
use crate::short::Key;

/// The start and length of a run in one of the tables.
#[derive(Clone, Copy, Debug)]
pub struct Span(pub u32, pub u16);

impl Span {
    pub const fn range(self) -> Range<usize> {
        self.0 as usize..self.0 as usize + self.1 as usize
    }

    pub fn text(self) -> &'static str {
        &NAMES[self.range()]
    }

    #[inline(always)]
    pub const fn key(self) -> Key<'static> {
        Key::new(NAMES.as_bytes().split_at(self.0 as usize).1, self.1 as usize)
    }
}

pub struct KindRow {
    pub name: Span,
    pub category: Category,
    pub entries: Span,
}

/// A name or an alias: the first entry of the list that it belongs to, its text, and its own entry.
pub struct Spelling(pub u16, pub Span, pub u16);

pub const fn kind(name: Span, category: Category, entries: Span) -> KindRow {
    KindRow { name, category, entries }
}

pub const fn operand(kind: OperandKind, quantifier: Quantifier, name: Span) -> OperandSpec {
    OperandSpec { kind, quantifier, name }
}

pub const fn entry(name: Span, number: u32, lists: [Span; 3], versions: [u8; 2], class: Option<Class>) -> Entry {
    let [operands, capabilities, extensions] = lists;
    Entry { name, number, operands, capabilities, extensions, versions, class }
}
