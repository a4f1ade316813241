//! Variables, aliases, comdats and the headers of functions.

use super::Parser;
use super::attributes::Entries;
use super::lexer::Kind;
use crate::fault::{OrFault, Result, require};
use crate::{
    Alias, AliasId, Align, Attribute, AttributeKind, CodeModel, ComdatKind, DllStorage, Linkage, Name, Sanitizer, Slot,
    Symbol, ThreadLocal, TypeId, UnnamedAddress, Value, Variable, Visibility,
};

fn linkage(word: &str) -> Option<Linkage> {
    match word {
        "linker_private" | "linker_private_weak" => Some(Linkage::Private),
        "linkonce_odr_auto_hide" | "linker_private_weak_def_auto" => Some(Linkage::LinkOnceOdr),
        _ => Linkage::from_keyword(word),
    }
}

fn blank_symbol() -> Symbol {
    Symbol::new(Name::EMPTY, TypeId::VOID, TypeId::VOID)
}

impl Parser<'_> {
    pub(super) fn comdat_definition(&mut self) -> Result {
        let name = self.name(self.next);
        self.next += 1;
        self.expect("=")?;
        self.expect("comdat")?;
        let decode = |word| ComdatKind::from_keyword(if word == "noduplicates" { "nodeduplicate" } else { word });
        let kind = self.required(decode, "a kind of comdat")?;
        self.module.comdats.push((name, kind));
        Ok(())
    }

    /// Takes the words before a global's kind or type, and says whether they make a variable a declaration.
    fn qualifiers(&mut self, symbol: &mut Symbol) -> Result<bool> {
        let stated = self.keyword(linkage);
        symbol.linkage = stated.unwrap_or(symbol.linkage);
        loop {
            if let Some(visibility) = self.keyword(Visibility::from_keyword) {
                symbol.visibility = Some(visibility);
            } else if let Some(storage) = self.keyword(DllStorage::from_keyword) {
                symbol.dll_storage = Some(storage);
            } else if self.eat("dso_local") {
                symbol.dso_local = true;
            } else if self.eat("thread_local") {
                let model = |parser: &mut Self| parser.required(ThreadLocal::from_keyword, "a model of threads");
                let model = if self.is("(") { self.parenthesized(model)? } else { ThreadLocal::GeneralDynamic };
                symbol.thread_local = Some(model);
            } else if !(self.unnamed_address(symbol) || self.eat("dso_preemptable") || self.eat("default")) {
                let imported = symbol.dll_storage == Some(DllStorage::Import);
                return Ok(stated.map_or(imported, |it| matches!(it, Linkage::External | Linkage::ExternWeak)));
            }
        }
    }

    fn unnamed_address(&mut self, symbol: &mut Symbol) -> bool {
        self.keyword(UnnamedAddress::from_keyword).inspect(|&it| symbol.unnamed_address = Some(it)).is_some()
    }

    /// Takes a section, a partition, a comdat or an alignment, and says whether one was next.
    fn placement(&mut self, symbol: &mut Symbol) -> Result<bool> {
        if self.eat("section") {
            symbol.section = self.string()?;
        } else if self.eat("partition") {
            symbol.partition = self.string()?;
        } else if self.eat("align") {
            symbol.align = self.alignment()?;
        } else if self.eat("comdat") {
            let name = |parser: &mut Self| parser.take(Kind::Comdat, "a comdat").map(|name| parser.name(name));
            symbol.comdat = match self.kind() {
                Kind::Mark(b'(') => self.parenthesized(name)?,
                // As in LLVM 3.5.
                Kind::Comdat if !self.is_at(self.next + 1, "=") => name(self)?,
                _ => symbol.name,
            };
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Checks that the first pass gave the name at `place` the id that its definition now has.
    fn check_outline(&mut self, place: usize, global: Value) -> Result {
        let id = self.id(place);
        let agrees = self.globals.get(&id) == Some(&(global, place));
        if agrees { Ok(()) } else { Err(self.fault_at(place, "this definition, or one before it, is malformed")) }
    }

    pub(super) fn variable_or_alias(&mut self) -> Result {
        let (start, mut symbol) = (self.next, blank_symbol());
        symbol.name = self.id(start).name();
        self.next += 1;
        self.expect("=")?;
        let is_declaration = self.qualifiers(&mut symbol)?;
        let global = match self.word() {
            "alias" | "ifunc" => self.alias(symbol)?,
            _ => self.variable(symbol, is_declaration)?,
        };
        self.check_outline(start, global)
    }

    fn variable(&mut self, symbol: Symbol, is_declaration: bool) -> Result<Value> {
        let mut variable = Variable::new(symbol);
        let symbol = &mut variable.symbol;
        let space = self.address_space()?.unwrap_or(0);
        self.unnamed_address(symbol);
        variable.externally_initialized = self.eat("externally_initialized");
        variable.constant = self.eat("constant");
        if !variable.constant && !self.eat("global") {
            return Err(self.expected("`global` or `constant`"));
        }
        symbol.value_type = self.ty()?;
        symbol.ty = self.pointer(symbol.value_type, space)?;
        variable.initializer = (!is_declaration).then(|| self.value(symbol.value_type)).transpose()?;
        while self.eat(",") {
            if let Some(sanitizer) = self.keyword(Sanitizer::from_keyword) {
                variable.sanitizers |= 1 << sanitizer.code();
            } else if self.eat("code_model") {
                let model = self.string()?;
                let model = CodeModel::from_keyword(&self.module.names.text(model));
                variable.code_model = Some(model.or_fault("this code model is unknown")?);
            } else if !self.placement(symbol)? {
                symbol.attachments.push(self.attachment()?);
            }
        }
        let mut attributes = Entries::new();
        self.attributes(Slot::Function, &mut attributes)?;
        variable.attributes = self.module.attributes(attributes);
        Ok(Value::Variable(self.module.add_variable(variable)))
    }

    fn alias(&mut self, mut symbol: Symbol) -> Result<Value> {
        let indirect = self.is("ifunc");
        self.next += 1;
        // Before LLVM 3.6 the linkage came here, and before 3.8 there was only the target.
        self.qualifiers(&mut symbol)?;
        let target = |parser: &mut Self| match parser.word() {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => parser.expression(),
            _ => parser.typed(),
        };
        let start = self.next;
        let stated = self.ty().ok().filter(|_| self.eat(","));
        if stated.is_none() {
            self.next = start;
        }
        let (target, ty) = target(self)?;
        let space = self.module.types.address_space(ty).or_fault("an alias's target must be a pointer")?;
        symbol.value_type = stated.map_or_else(|| self.module.implied_pointee(ty), Ok)?;
        symbol.ty = self.pointer(symbol.value_type, space)?;
        while self.eat(",") {
            if !self.placement(&mut symbol)? {
                symbol.attachments.push(self.attachment()?);
            }
        }
        self.module.aliases.push(Alias { symbol, target, indirect });
        Ok(Value::Alias(AliasId(self.module.aliases.len() as u32 - 1)))
    }

    pub(super) fn function_header(&mut self) -> Result {
        let (defined, mut symbol, mut attributes) = (self.is("define"), blank_symbol(), Entries::new());
        self.next += 1;
        self.function_attachments(&mut symbol)?;
        self.qualifiers(&mut symbol)?;
        let convention = self.convention()?;
        self.attributes(Slot::Result, &mut attributes)?;
        let (result, name) = (self.ty()?, self.take(Kind::Global, "the function's name")?);
        symbol.name = self.id(name).name();
        let mut names = Vec::new();
        let (parameters, variadic) = self.parameters(|parser| {
            let ty = parser.ty()?;
            parser.attributes(Slot::Parameter(names.len() as u32), &mut attributes)?;
            names.push(parser.take(Kind::Local, "").ok());
            Ok(ty)
        })?;
        symbol.value_type = self.module.types.function(result, &parameters, variadic);
        self.unnamed_address(&mut symbol);
        let space = self.address_space()?.unwrap_or(self.layout.program_space);
        symbol.ty = self.pointer(symbol.value_type, space)?;
        self.attributes(Slot::Function, &mut attributes)?;
        for (_, align) in
            attributes.extract_if(.., |it| it.0 == Slot::Function && it.1.kind() == Some(AttributeKind::Align))
        {
            if let Attribute::Number(_, bytes) = align {
                symbol.align = Align::from_bytes(bytes).unwrap_or_default();
            }
        }
        while self.placement(&mut symbol)? {}
        let garbage_collector = if self.eat("gc") { self.string()? } else { Name::EMPTY };
        let mut data = |word| self.eat(word).then(|| self.operand()).transpose();
        let (prefix, prologue, personality) = (data("prefix")?, data("prologue")?, data("personality")?);
        if defined {
            self.function_attachments(&mut symbol)?;
        }
        let (id, attributes) = (self.module.add_function(symbol), self.module.attributes(attributes));
        let function = &mut self.module[id];
        (function.convention, function.attributes, function.garbage_collector) =
            (convention, attributes, garbage_collector);
        (function.prefix, function.prologue, function.personality) = (prefix, prologue, personality);
        self.check_outline(name, Value::Function(id))?;
        if !defined {
            return require(!self.is("{"), "a function with a body starts with `define`");
        }
        self.bodies.push((id, self.next, names));
        self.skip("{}")
    }

    fn function_attachments(&mut self, symbol: &mut Symbol) -> Result {
        while self.kind() == Kind::Metadata {
            symbol.attachments.push(self.attachment()?);
        }
        Ok(())
    }
}
