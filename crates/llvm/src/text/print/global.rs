//! The module's outline, and its globals.

use super::constant::Typed;
use super::names::{Locals, Quoted, stated};
use super::types::{address_space, ellipsis};
use super::{Item, Printer};
use crate::text::Id;
use crate::{Alias, FunctionId, Linkage, Sanitizer, Slot, Symbol, ThreadLocal, Value, Variable};

/// ` word`
fn word(word: Option<&str>) -> impl Item {
    word.map(|word| (" ", word))
}

impl Printer<'_> {
    pub(super) fn module(&mut self) {
        let module = self.module;
        let line = |words, name: crate::Name| (!name.is_empty()).then_some((words, Quoted(name), "\n"));
        put!(self, line("source_filename = ", module.source_filename));
        put!(self, line("target datalayout = ", module.data_layout), line("target triple = ", module.triple));
        self.paragraph();
        for line in module[module.assembly].split_inclusive(|&byte| byte == b'\n') {
            put!(self, "module asm ", Quoted(line.strip_suffix(b"\n").unwrap_or(line)), "\n");
        }
        self.paragraph();
        let place_of_structs = self.out.len();
        let mut comdats = module.comdats.clone();
        comdats.sort_by_key(|comdat| &module[comdat.0]);
        for (name, kind) in comdats {
            put!(self, "$", Id::Named(name), " = comdat ", kind.keyword(), "\n");
        }
        self.paragraph();
        for (value, _) in module.globals() {
            match value {
                Value::Variable(id) => self.variable(value, &module[id]),
                Value::Alias(id) => self.alias(value, &module[id]),
                _ => {}
            }
        }
        for id in (0..module.functions.len() as u32).map(FunctionId) {
            self.paragraph();
            self.function(id);
        }
        self.paragraph();
        self.attribute_groups();
        self.paragraph();
        self.metadata_definitions();
        // They must precede their uses.
        let end = self.out.len();
        self.struct_definitions();
        if self.out.len() > end {
            let definitions = self.out.split_off(end) + "\n";
            self.out.insert_str(place_of_structs, &definitions);
        }
        if self.out.ends_with("\n\n") {
            self.out.pop();
        }
    }

    fn linkage(&mut self, symbol: &Symbol) {
        let hidden = symbol.visibility.is_some() && symbol.linkage != Linkage::ExternWeak;
        let local = symbol.linkage.is_local();
        put!(self, word((symbol.linkage != Linkage::External).then(|| symbol.linkage.keyword())));
        put!(self, (symbol.dso_local && !local && !hidden).then_some(" dso_local"));
        if !local {
            put!(self, word(symbol.visibility.map(|it| it.keyword())), word(symbol.dll_storage.map(|it| it.keyword())));
        }
        if let Some(model) = symbol.thread_local {
            put!(self, " thread_local", (model != ThreadLocal::GeneralDynamic).then_some(("(", model.keyword(), ")")));
        }
    }

    fn unnamed_address(&mut self, symbol: &Symbol) {
        put!(self, word(symbol.unnamed_address.map(|it| it.keyword())));
    }

    fn space(&self, symbol: &Symbol) -> u32 {
        self.module.types.address_space(symbol.ty).unwrap_or(0)
    }

    /// A variable's properties have commas before them, and a function's do not.
    fn placement(&mut self, symbol: &Symbol, comma: &str) {
        for (words, name) in [(" section ", symbol.section), (" partition ", symbol.partition)] {
            put!(self, (!name.is_empty()).then_some((comma, words, Quoted(name))));
        }
        if !symbol.comdat.is_empty() {
            put!(
                self,
                comma,
                " comdat",
                (symbol.comdat != symbol.name).then_some(("($", Id::Named(symbol.comdat), ")"))
            );
        }
        put!(self, symbol.align.bytes().map(|bytes| (comma, " align ", bytes)));
    }

    fn variable(&mut self, value: Value, variable: &Variable) {
        let symbol = &variable.symbol;
        let is_external = variable.initializer.is_none() && symbol.linkage == Linkage::External;
        put!(self, value, " =", is_external.then_some(" external"));
        self.linkage(symbol);
        self.unnamed_address(symbol);
        put!(self, address_space(self.space(symbol)));
        put!(self, variable.externally_initialized.then_some(" externally_initialized"));
        put!(self, if variable.constant { " constant " } else { " global " }, symbol.value_type);
        put!(self, variable.initializer.map(|initializer| (" ", initializer)));
        self.placement(symbol, ",");
        put!(self, variable.code_model.map(|model| (", code_model \"", model.keyword(), "\"")));
        for sanitizer in (0..8).filter(|bit| variable.sanitizers >> bit & 1 == 1).filter_map(Sanitizer::from_code) {
            put!(self, ", ", sanitizer.keyword());
        }
        self.attachments(&symbol.attachments, ", ");
        self.attribute_group(variable.attributes);
        put!(self, "\n");
    }

    fn alias(&mut self, value: Value, alias: &Alias) {
        put!(self, value, " =");
        self.linkage(&alias.symbol);
        self.unnamed_address(&alias.symbol);
        put!(self, if alias.indirect { " ifunc " } else { " alias " }, alias.symbol.value_type, ", ");
        // LLVM takes no type before an expression here.
        match self.module.constant_kind(alias.target) {
            Some(crate::ConstantKind::Expression(_)) => put!(self, alias.target),
            _ => put!(self, Typed(alias.target)),
        }
        put!(self, stated(", partition ", alias.symbol.partition));
        self.attachments(&alias.symbol.attachments, ", ");
        put!(self, "\n");
    }

    fn function(&mut self, id: FunctionId) {
        let module = self.module;
        let (function, symbol) = (&module[id], &module[id].symbol);
        let defined = !function.is_declaration();
        (self.function, self.locals) = (Some(id), Locals::new(function));
        put!(self, if defined { "define" } else { "declare" });
        self.attachments(if defined { &[] } else { &symbol.attachments }, " ");
        self.linkage(symbol);
        put!(self, function.convention);
        self.attributes(function.attributes, Slot::Result, function.result);
        put!(self, " ", function.result, " ", Value::Function(id), "(");
        self.separated(", ", (0..).zip(&function.arguments), |printer, (index, argument)| {
            put!(printer, argument.ty);
            printer.attributes(function.attributes, Slot::Parameter(index), argument.ty);
            put!(printer, defined.then_some((" ", Value::Argument(index))));
        });
        let variadic = module.types.signature(symbol.value_type).is_some_and(|signature| signature.2);
        put!(self, ellipsis(variadic, function.arguments.len()), ")");
        self.unnamed_address(symbol);
        self.code_space(self.space(symbol));
        self.attribute_group(function.attributes);
        self.placement(symbol, "");
        put!(self, stated(" gc ", function.garbage_collector));
        let data =
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)];
        for (words, value) in data {
            put!(self, value.map(|value| (words, Typed(value))));
        }
        if defined {
            self.attachments(&symbol.attachments, " ");
            put!(self, " {\n");
            function.block_ids().for_each(|block| self.block(function, block));
            put!(self, "}");
        }
        put!(self, "\n");
        self.function = None;
    }

    /// The address space of a function or a callee, which text takes from the data layout if it is not stated.
    pub(super) fn code_space(&mut self, space: u32) {
        put!(self, (space != 0 || self.program_space != 0).then_some((" addrspace(", space, ")")));
    }
}
