//! Names and strings, and the numbers of what has no name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Printer};
use crate::text::{Id, is_plain};
use crate::{BlockId, Function, Module, Name, TypeId, Value};

/// Numbers what has no name, or one that is taken.
#[derive(Default)]
pub struct Namer {
    taken: FxHashSet<Name>,
    next: u32,
}

impl Namer {
    pub fn id(&mut self, name: Name) -> Id {
        if !name.is_empty() && self.taken.insert(name) {
            return Id::Named(name);
        }
        self.next += 1;
        Id::Numbered(self.next - 1)
    }
}

/// Numbered in the order of the text, in which functions come last.
pub fn unnamed_globals(module: &Module) -> FxHashMap<Value, u32> {
    let mut unnamed: Vec<_> = module.globals().filter(|global| global.1.name.is_empty()).map(|it| it.0).collect();
    unnamed.sort_by_key(|value| matches!(value, Value::Function(_)));
    unnamed.into_iter().zip(0..).collect()
}

#[derive(Default)]
pub struct Locals {
    pub arguments: Vec<Id>,
    pub blocks: Vec<Id>,
    pub insts: Vec<Option<Id>>,
}

impl Locals {
    pub fn new(function: &Function) -> Self {
        let mut namer = Namer::default();
        let arguments = function.arguments.iter().map(|argument| namer.id(argument.name)).collect();
        let mut locals = Self { arguments, blocks: Vec::new(), insts: vec![None; function.insts.len()] };
        for block in function.block_ids() {
            locals.blocks.push(namer.id(function[block].name));
            for (id, inst) in function.insts_of(block).filter(|(_, inst)| inst.ty != TypeId::VOID) {
                locals.insts[id.index()] = Some(namer.id(inst.name));
            }
        }
        locals
    }
}

impl Printer<'_> {
    fn escaped(&mut self, bytes: &[u8], keeps: impl Fn(usize, u8) -> bool) {
        if self.is_full() {
            return;
        }
        for (index, &byte) in bytes.iter().enumerate() {
            match keeps(index, byte) {
                true => self.out.push(byte.into()),
                false => put!(self, format_args!("\\{byte:02X}")),
            }
        }
    }
}

/// Bytes in quotes.
pub struct Quoted<T>(pub T);

impl Item for Quoted<&[u8]> {
    fn print(self, printer: &mut Printer) {
        put!(printer, "\"");
        printer.escaped(self.0, |_, byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
        put!(printer, "\"");
    }
}

impl Item for Quoted<Name> {
    fn print(self, printer: &mut Printer) {
        let module = printer.module;
        put!(printer, Quoted(&module[self.0]));
    }
}

/// A quoted string after some words, or nothing if it is empty.
pub fn stated(words: &str, name: Name) -> impl Item {
    (!name.is_empty()).then_some((words, Quoted(name)))
}

/// The name of named metadata, or of a kind of attachment.
pub struct MetadataName(pub Name);

impl Item for MetadataName {
    fn print(self, printer: &mut Printer) {
        let module = printer.module;
        put!(printer, "!");
        printer.escaped(&module[self.0], |index, byte| is_plain(byte) && (index > 0 || !byte.is_ascii_digit()));
    }
}

impl Item for Id {
    fn print(self, printer: &mut Printer) {
        match self {
            Self::Numbered(number) => put!(printer, number),
            Self::Named(_) if printer.is_full() => {}
            Self::Named(name) => {
                let bytes = printer.module.names.bytes(name);
                if bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().copied().all(is_plain) {
                    printer.escaped(bytes, |_, _| true);
                } else {
                    put!(printer, Quoted(name));
                }
            }
        }
    }
}

impl Item for BlockId {
    fn print(self, printer: &mut Printer) {
        put!(printer, "%", printer.locals.blocks[self.index()]);
    }
}
