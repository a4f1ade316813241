//! Reads text into a [`Module`], in the syntax of any LLVM from 3.2 on.
//!
//! Text may use anything before it defines it, so the parser goes over the tokens in three passes. The first takes
//! the named types and attribute groups, and gives each global its id. The second takes all else but the bodies of
//! functions, which the third takes. Old forms are told from new ones where they stand, with no version to go by.

mod attributes;
mod call;
mod constant;
mod cursor;
mod debug;
mod function;
mod global;
mod instruction;
mod lexer;
mod metadata;
mod operation;
mod types;

use rustc_hash::FxHashMap;

use self::function::Scope;
use self::lexer::{Kind, Token};
use super::Id;
use crate::fault::{Budget, Result};
use crate::verify::{self, Place};
use crate::{
    AliasId, Attribute, BlockId, ConstantId, FunctionId, Layout, MetadataId, Module, TypeId, Value, VariableId,
};

pub fn parse(source: &[u8]) -> Result<Module> {
    let tokens = lexer::tokens(source)?;
    let is_opaque = |token: &Token| token.kind == Kind::Word && source[token.span()] == *b"ptr";
    let typed = tokens.iter().any(|token| token.kind == Kind::Mark(b'*')) && !tokens.iter().any(is_opaque);
    let attempt = |typed| Parser::new(source, &tokens, typed)?.finish();
    // Since LLVM 15, `T*` may also be a way to write `ptr`, with pointees that do not agree.
    attempt(typed).or_else(|fault| if typed { attempt(false).map_err(|_| fault) } else { Err(fault) })
}

/// Places in the text are indexes of tokens.
struct Parser<'a> {
    source: &'a [u8],
    tokens: &'a [Token],
    next: usize,
    depth: u32,
    budget: Budget,
    module: Module,
    layout: Layout,
    assembly: Vec<u8>,
    /// From the start to the end of each definition that the first pass took.
    taken: FxHashMap<usize, usize>,
    named_types: FxHashMap<Id, TypeId>,
    groups: FxHashMap<Id, Vec<Attribute>>,
    /// With the place of the definition.
    globals: FxHashMap<Id, (Value, usize)>,
    /// Uses of globals before their definitions, with the types that they must have.
    early_uses: Vec<(Value, TypeId, usize)>,
    /// With the place of the first use, until it is defined.
    nodes: FxHashMap<Id, (MetadataId, Option<usize>)>,
    /// The places of the bodies, and of the names of their arguments.
    bodies: Vec<(FunctionId, usize, Vec<Option<usize>>)>,
    scope: Scope,
    labels: FxHashMap<(FunctionId, Id), BlockId>,
    block_addresses: Vec<(ConstantId, FunctionId, usize)>,
    /// For the verifier's findings.
    type_places: Vec<usize>,
    constant_places: Vec<usize>,
    inst_places: FxHashMap<FunctionId, Vec<usize>>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a [u8], tokens: &'a [Token], typed_pointers: bool) -> Result<Self> {
        let mut module = Module::default();
        module.typed_pointers = typed_pointers;
        Ok(Self {
            source,
            tokens,
            next: 0,
            depth: 0,
            budget: Budget::new(source),
            module,
            layout: Layout::parse("")?,
            assembly: Vec::new(),
            taken: FxHashMap::default(),
            named_types: FxHashMap::default(),
            groups: FxHashMap::default(),
            globals: FxHashMap::default(),
            early_uses: Vec::new(),
            nodes: FxHashMap::default(),
            bodies: Vec::new(),
            scope: Scope::default(),
            labels: FxHashMap::default(),
            block_addresses: Vec::new(),
            type_places: Vec::new(),
            constant_places: Vec::new(),
            inst_places: FxHashMap::default(),
        })
    }

    fn finish(mut self) -> Result<Module> {
        if let Err(mut fault) = self.passes() {
            fault.span.get_or_insert(self.token(self.next.saturating_sub(1)).span());
            return Err(fault);
        }
        let Err((place, fault)) = verify::check(&self.module) else { return Ok(self.module) };
        let token = match place {
            Place::Module => None,
            Place::Type(id) => self.type_places.get(id.index()).copied(),
            Place::Value(Value::Constant(id)) => self.constant_places.get(id.index()).copied(),
            Place::Value(global) => self.globals.values().find(|entry| entry.0 == global).map(|entry| entry.1),
            Place::Inst(function, id) => self.inst_places[&function].get(id.index()).copied(),
        };
        Err(Box::new(match token {
            Some(token) => fault.at(self.token(token).span()),
            None => place.describe(&self.module, *fault),
        }))
    }

    fn passes(&mut self) -> Result {
        self.outline()?;
        self.next = 0;
        while self.kind() != Kind::End {
            self.definition()?;
        }
        self.module.assembly = self.module.names.intern(&self.assembly);
        // The first pass looks at few tokens, so it may have seen a definition inside something else.
        let missing = self.globals.values().filter(|entry| !self.is_defined(entry.0)).map(|entry| entry.1).min();
        if let Some(place) = missing {
            return Err(self.fault_at(place, "a global cannot be defined here"));
        }
        for (global, ty, place) in std::mem::take(&mut self.early_uses) {
            self.check_global(global, ty, place)?;
        }
        for (function, start, arguments) in std::mem::take(&mut self.bodies) {
            self.next = start;
            self.body(function, &arguments)?;
        }
        for (address, function, place) in std::mem::take(&mut self.block_addresses) {
            let label = self.id(place);
            let block = *self.labels.get(&(function, label)).ok_or_else(|| self.undefined(place))?;
            self.module.set_addressed_block(address, block);
        }
        if let Some(place) = self.nodes.values().filter_map(|entry| entry.1).min() {
            return Err(self.undefined(place));
        }
        let insts = self.module.functions.iter().flat_map(|function| &function.insts);
        let locations: Vec<_> = insts.filter_map(|inst| inst.location).collect();
        locations.into_iter().for_each(|id| self.module.upgrade_location(id));
        Ok(())
    }

    fn outline(&mut self) -> Result {
        let (mut types, mut groups, mut counts, mut in_header) = (Vec::new(), Vec::new(), [0; 3], false);
        let mut fresh = |table: usize| {
            counts[table] += 1;
            counts[table] - 1
        };
        for index in 0..self.tokens.len() {
            let is_definition = self.token(index + 1).kind == Kind::Mark(b'=');
            let global = match self.tokens[index].kind {
                Kind::Global if is_definition && self.is_alias(index) => Value::Alias(AliasId(fresh(0))),
                Kind::Global if is_definition => Value::Variable(VariableId(fresh(1))),
                Kind::Global if std::mem::take(&mut in_header) => Value::Function(FunctionId(fresh(2))),
                kind => {
                    match kind {
                        Kind::Word => in_header |= matches!(self.text(index), b"define" | b"declare"),
                        Kind::Local if is_definition && self.is_at(index + 2, "type") => types.push(index),
                        Kind::Hash if is_definition => groups.push(index.saturating_sub(1)),
                        _ => {}
                    }
                    continue;
                }
            };
            let id = self.id(index);
            if self.globals.insert(id, (global, index)).is_some() {
                return Err(self.redefined(index));
            }
        }
        self.type_definitions(&types)?;
        groups.into_iter().try_for_each(|start| self.take_early(start, Self::group_definition))
    }

    fn is_alias(&self, name: usize) -> bool {
        let ends =
            |&index: &usize| matches!(self.text(index), b"global" | b"constant" | b"alias" | b"ifunc" | b"=" | b"");
        (name + 2..).find(ends).is_some_and(|index| matches!(self.text(index), b"alias" | b"ifunc"))
    }

    fn take_early(&mut self, start: usize, definition: impl FnOnce(&mut Self) -> Result) -> Result {
        self.next = start;
        definition(self)?;
        self.taken.insert(start, self.next);
        Ok(())
    }

    fn definition(&mut self) -> Result {
        if let Some(&end) = self.taken.get(&self.next) {
            self.next = end;
            return Ok(());
        }
        match (self.kind(), self.word()) {
            (Kind::Global, _) => self.variable_or_alias(),
            (Kind::Comdat, _) => self.comdat_definition(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Mark(b'^'), _) => self.skip_summary(),
            (_, "define" | "declare") => self.function_header(),
            (_, "uselistorder" | "uselistorder_bb") => self.skip_use_order(),
            (_, "target" | "source_filename" | "module" | "deplibs") => self.module_property(),
            _ => Err(self.expected("a definition of LLVM IR")),
        }
    }

    fn module_property(&mut self) -> Result {
        if self.eat("module") {
            self.expect("asm")?;
            let line = self.take(Kind::String, "a string")?;
            self.assembly.extend(lexer::unescape(self.text(line)).iter().chain(b"\n"));
            return Ok(());
        }
        self.eat("target");
        let known = |word| matches!(word, "triple" | "datalayout" | "source_filename" | "deplibs").then_some(word);
        let property = self.required(known, "`triple` or `datalayout`")?;
        self.expect("=")?;
        match property {
            "triple" => self.module.triple = self.string()?,
            "source_filename" => self.module.source_filename = self.string()?,
            "deplibs" => self.skip("[]")?,
            _ => {
                self.module.data_layout = self.string()?;
                self.layout = Layout::parse(&self.module.names.text(self.module.data_layout))?;
            }
        }
        Ok(())
    }

    /// ThinLTO's summaries repeat what the module says.
    fn skip_summary(&mut self) -> Result {
        self.expect("^")?;
        self.number::<u64>()?;
        self.expect("=")?;
        self.take(Kind::Label, "a kind of summary")?;
        if self.is("(") { self.skip("()") } else { self.number::<u64>().map(drop) }
    }

    /// The order of a value's uses does not change its meaning.
    fn skip_use_order(&mut self) -> Result {
        while self.kind() != Kind::End && !(self.is("{") && self.token(self.next + 1).kind == Kind::Number) {
            self.next += 1;
        }
        self.skip("{}")
    }
}
