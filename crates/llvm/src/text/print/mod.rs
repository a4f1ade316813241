//! Prints a module in the syntax of today's LLVM. Typed pointers stay typed, which every `llvm-as` still takes.

/// Appends each [`Item`] to the text.
macro_rules! put {
    ($printer:expr, $($item:expr),+ $(,)?) => {{ $($crate::text::print::Item::print($item, $printer);)+ }};
}

mod attributes;
mod constant;
mod global;
mod instruction;
mod metadata;
mod names;
mod types;

use std::fmt::Write;

use kferry_base::Diagnostic;
use rustc_hash::FxHashMap;

use self::names::{Locals, Namer};
use crate::fault::too_large;
use crate::text::Id;
use crate::{Attribute, FunctionId, Layout, Location, MetadataId, Module, Slot, TypeId, Value, limits};

/// The module as text, in the syntax of today's LLVM. It fails only beyond 1 GiB.
pub fn print(module: &Module) -> Result<String, Diagnostic> {
    let mut printer = Printer::new(module, limits::TEXT_BYTES);
    printer.unnamed_globals = names::unnamed_globals(module);
    printer.node_numbers = vec![None; module.metadata.len()];
    printer.program_space = Layout::parse(&module.names.text(module.data_layout))?.program_space;
    printer.module();
    if printer.is_full() {
        return Err(*too_large(format!("the text would be larger than {} MiB", limits::TEXT_BYTES >> 20)));
    }
    Ok(printer.out)
}

/// A type as a message should quote it: cut short if it is long.
pub fn type_text(module: &Module, ty: TypeId) -> String {
    let mut printer = Printer::new(module, 100);
    put!(&mut printer, ty);
    if printer.is_full() {
        // The text is ASCII.
        printer.out.replace_range(printer.limit.., "...");
    }
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    /// Once the text is longer than this, whatever may be long prints nothing.
    limit: usize,
    program_space: u32,
    unnamed_globals: FxHashMap<Value, u32>,
    function: Option<FunctionId>,
    locals: Locals,
    /// For the addresses of other functions' blocks.
    other_locals: FxHashMap<FunctionId, Locals>,
    /// Structs, nodes and attribute groups are numbered as they are first mentioned, and printed at the end.
    structs: Vec<TypeId>,
    struct_ids: FxHashMap<TypeId, Id>,
    struct_namer: Namer,
    nodes: Vec<MetadataId>,
    node_numbers: Vec<Option<u32>>,
    location_numbers: FxHashMap<Location, u32>,
    groups: Vec<&'a [(Slot, Attribute)]>,
    group_numbers: FxHashMap<&'a [(Slot, Attribute)], u32>,
}

impl<'a> Printer<'a> {
    /// One that is ready for types only.
    fn new(module: &'a Module, limit: usize) -> Self {
        Self {
            module,
            out: String::new(),
            limit,
            program_space: 0,
            unnamed_globals: FxHashMap::default(),
            function: None,
            locals: Locals::default(),
            other_locals: FxHashMap::default(),
            structs: Vec::new(),
            struct_ids: FxHashMap::default(),
            struct_namer: Namer::default(),
            nodes: Vec::new(),
            node_numbers: Vec::new(),
            location_numbers: FxHashMap::default(),
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
        }
    }

    fn is_full(&self) -> bool {
        self.out.len() > self.limit
    }

    /// Starts a part of the module, after an empty line.
    fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if self.is_full() {
                return;
            }
            put!(self, if index > 0 { separator } else { "" });
            each(self, item);
        }
    }
}

trait Item {
    fn print(self, printer: &mut Printer);
}

impl Item for &str {
    fn print(self, printer: &mut Printer) {
        printer.out.push_str(self);
    }
}

macro_rules! displayed {
    ($($ty:ty),*) => {$(
        impl Item for $ty {
            fn print(self, printer: &mut Printer) {
                _ = write!(printer.out, "{self}");
            }
        }
    )*};
}
displayed!(u32, u64, i64, std::fmt::Arguments<'_>);

impl<T: Item> Item for Option<T> {
    fn print(self, printer: &mut Printer) {
        if let Some(item) = self {
            item.print(printer);
        }
    }
}

impl<A: Item, B: Item> Item for (A, B) {
    fn print(self, printer: &mut Printer) {
        put!(printer, self.0, self.1);
    }
}

impl<A: Item, B: Item, C: Item> Item for (A, B, C) {
    fn print(self, printer: &mut Printer) {
        put!(printer, self.0, self.1, self.2);
    }
}

impl<T: Item + Copy> Item for &T {
    fn print(self, printer: &mut Printer) {
        put!(printer, *self);
    }
}

/// Items with commas between them.
struct List<I>(I);

impl<I: IntoIterator<Item: Item>> Item for List<I> {
    fn print(self, printer: &mut Printer) {
        printer.separated(", ", self.0, |printer, item| item.print(printer));
    }
}
