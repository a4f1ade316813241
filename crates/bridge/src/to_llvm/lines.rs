//! `OpLine` as debug information that has only line tables.

use kferry_ir::{self as ir, Id};
use kferry_llvm::{Attachment, DebugKind, DebugNode, Field, FieldValue, Location, Metadata, MetadataId};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::Translator;

const DW_LANG_OPENCL: u64 = 0x15;
const LINE_TABLES_ONLY: u64 = 2;
const IS_DEFINITION: u64 = 8;

#[derive(Default)]
pub struct Lines {
    /// The compile unit, and the one type that every function is given.
    unit: Option<[MetadataId; 2]>,
    /// By `OpString`.
    files: FxHashMap<Id, MetadataId>,
    /// These are of the open function: its own scope, its scope in each file, and its locations.
    subprogram: Option<MetadataId>,
    scopes: FxHashMap<Id, MetadataId>,
    locations: FxHashMap<Location, MetadataId>,
}

impl Translator<'_> {
    /// SPIR 1.2 has no debug information.
    pub(super) fn begin_lines(&mut self, function: &ir::Function) {
        use FieldValue::{Number, Reference};
        let first = function.instructions().find(|&inst| self.source.op(inst) == Op::Line).filter(|_| !self.is_spir);
        (self.lines.subprogram, self.lines.scopes, self.lines.locations) = Default::default();
        let Some(&[string, line, _]) = first.map(|inst| self.source.operands(inst)) else { return };
        let file = self.file(string);
        let [unit, ty] = self.unit(file);
        let name = self.out.add_metadata(Metadata::String(self.out[self.body.function].symbol.name));
        let fields = vec![
            (Field::Name, Reference(name)),
            (Field::Scope, Reference(file)),
            (Field::File, Reference(file)),
            (Field::Line, Number(line.into())),
            (Field::Type, Reference(ty)),
            (Field::ScopeLine, Number(line.into())),
            (Field::SpFlags, Number(IS_DEFINITION)),
            (Field::Unit, Reference(unit)),
        ];
        let (node, kind) = (self.debug_node(DebugKind::Subprogram, fields), self.out.names.intern("dbg"));
        self.out[self.body.function].symbol.attachments.push(Attachment { kind, node });
        self.lines.subprogram = Some(node);
        self.lines.scopes.insert(string, node);
    }

    pub(super) fn set_line(&mut self, operands: &[u32]) {
        let (Some(subprogram), &[string, line, column]) = (self.lines.subprogram, operands) else { return };
        if !self.lines.scopes.contains_key(&string) {
            let fields = vec![
                (Field::Scope, FieldValue::Reference(subprogram)),
                (Field::File, FieldValue::Reference(self.file(string))),
                (Field::Discriminator, FieldValue::Number(0)),
            ];
            let scope = self.debug_node(DebugKind::LexicalBlockFile, fields);
            self.lines.scopes.insert(string, scope);
        }
        // LLVM has 16 bits for a column.
        let column = if column > 0xFFFF { 0 } else { column };
        self.locate(Location { line, column, scope: self.lines.scopes[&string], ..Location::default() });
    }

    /// In a function with lines every call needs a location, so line 0 stands for none.
    pub(super) fn forget_line(&mut self) {
        if let Some(scope) = self.lines.subprogram {
            self.locate(Location { scope, ..Location::default() });
        }
    }

    fn locate(&mut self, location: Location) {
        let known = self.lines.locations.entry(location);
        self.body.location = Some(*known.or_insert_with(|| self.out.add_metadata(Metadata::Location(location))));
    }

    fn debug_node(&mut self, kind: DebugKind, fields: Vec<(Field, FieldValue)>) -> MetadataId {
        let distinct = matches!(kind, DebugKind::CompileUnit | DebugKind::Subprogram);
        self.out.add_metadata(Metadata::Debug(DebugNode { kind, distinct, fields }))
    }

    fn file(&mut self, string: Id) -> MetadataId {
        if !self.lines.files.contains_key(&string) {
            let path = self.source.definition(string).map(|inst| self.source.string_at(inst, 0)).unwrap_or_default();
            let texts = [(Field::Filename, &path[..]), (Field::Directory, b".")];
            let fields = texts.map(|(field, text)| (field, FieldValue::Reference(self.out.add_metadata_string(text))));
            let file = self.debug_node(DebugKind::File, fields.into());
            self.lines.files.insert(string, file);
        }
        self.lines.files[&string]
    }

    fn unit(&mut self, file: MetadataId) -> [MetadataId; 2] {
        if let Some(known) = self.lines.unit {
            return known;
        }
        let (producer, no_types) = (self.out.add_metadata_string("kferry"), self.out.add_metadata_node([]));
        let fields = vec![
            (Field::Language, FieldValue::Number(DW_LANG_OPENCL)),
            (Field::File, FieldValue::Reference(file)),
            (Field::Producer, FieldValue::Reference(producer)),
            (Field::EmissionKind, FieldValue::Number(LINE_TABLES_ONLY)),
        ];
        let unit = self.debug_node(DebugKind::CompileUnit, fields);
        let ty = self.debug_node(DebugKind::SubroutineType, vec![(Field::Types, FieldValue::Reference(no_types))]);
        *self.lines.unit.insert([unit, ty])
    }

    pub(super) fn finish_lines(&mut self) {
        let Some([unit, _]) = self.lines.unit else { return };
        // 2 asks for a warning if modules of different versions are linked.
        let [behaviour, version] = [2, 3].map(|number| self.metadata_number(number));
        let key = self.out.add_metadata_string("Debug Info Version");
        let flag = self.out.add_metadata_node([behaviour, key, version]);
        self.add_named("llvm.dbg.cu", vec![unit]);
        self.add_named("llvm.module.flags", vec![flag]);
    }
}
