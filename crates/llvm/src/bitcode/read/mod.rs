//! Reads bitcode into a [`Module`].
//!
//! Bitcode numbers its types, values and metadata in the order of their records. The reader keeps a table from each
//! such number to the model's id, and checks every number as it looks it up. Whether the types fit is left to the
//! verifier.

mod age;
mod attributes;
mod bits;
mod constants;
mod debug;
mod fields;
mod function;
mod globals;
mod instruction;
mod metadata;
mod stream;
mod types;

use rustc_hash::FxHashMap;

pub use self::age::newer_than_3_2;
use self::fields::{Fields, to_index};
use self::globals::{Operand, Tables};
use self::stream::{Entry, Record, Stream};
use super::codes::{MAGIC, WRAPPER_MAGIC, block, identification, string_table, symbol};
use crate::fault::{OrFault, Result, fault, require};
use crate::{Attachment, Attribute, AttributesId, MetadataId, Module, Name, Op, Slot, TypeId, Value};

pub fn read(file: &[u8]) -> Result<Module> {
    let (start, bytes) = without_wrapper(file)?;
    let mut reader = Reader::new(bytes);
    match reader.file(bytes) {
        Ok(()) => Ok(reader.module),
        Err(mut fault) => {
            fault.message = format!("bitcode at byte {}: {}", start + reader.stream.place(), fault.message);
            if let Some(major) = reader.llvm_version().filter(|&major| major > NEWEST_LLVM) {
                fault.advice =
                    Some(format!("LLVM {major} wrote this file, and kferry knows those up to {NEWEST_LLVM}"));
            }
            Err(fault)
        }
    }
}

const NEWEST_LLVM: u32 = 22;

/// The bitcode itself, and where it starts.
fn without_wrapper(file: &[u8]) -> Result<(usize, &[u8])> {
    if !file.starts_with(&WRAPPER_MAGIC) {
        return Ok((0, file));
    }
    let word = |index: usize| Some(u32::from_le_bytes(*file.get(4 * index..)?.first_chunk()?) as usize);
    let inner = word(2).zip(word(3)).and_then(|(start, size)| Some((start, file.get(start..)?.get(..size)?)));
    inner.filter(|inner| inner.1.starts_with(&MAGIC)).or_fault("the bitcode wrapper does not point to bitcode")
}

struct Reader<'a> {
    stream: Stream<'a>,
    module: Module,
    /// From 1, operands are relative to their instruction. From 2, globals' names are in the string table.
    version: u64,
    string_table: &'a [u8],
    /// A struct may be named before its record.
    types: Vec<Option<TypeId>>,
    /// Globals, constants, and then the current function's own.
    values: Vec<(Value, TypeId)>,
    /// Those from `defined_metadata` on have only been referred to.
    metadata: Vec<MetadataId>,
    defined_metadata: usize,
    metadata_kinds: FxHashMap<u64, Name>,
    attribute_groups: FxHashMap<u64, Vec<(Slot, Attribute)>>,
    attribute_lists: Vec<AttributesId>,
    bundle_tags: Vec<Name>,
    sync_scopes: Vec<Name>,
    globals: Tables,
    /// The operands of globals, whose constants come later in the file.
    awaited: Vec<(Operand, u64)>,
    /// These are kept only for their room.
    text: Vec<u8>,
    attached: Vec<Attachment>,
    lists: function::Lists,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let mut module = Module::default();
        let sync_scopes = vec![module.names.intern("singlethread"), Name::EMPTY];
        Self {
            stream: Stream::new(bytes),
            module,
            version: 0,
            string_table: &[],
            types: Vec::new(),
            values: Vec::with_capacity(1024),
            metadata: Vec::new(),
            defined_metadata: 0,
            metadata_kinds: FxHashMap::default(),
            attribute_groups: FxHashMap::default(),
            attribute_lists: vec![AttributesId::NONE],
            bundle_tags: Vec::new(),
            sync_scopes,
            globals: Tables::default(),
            awaited: Vec::new(),
            text: Vec::new(),
            attached: Vec::new(),
            lists: function::Lists::default(),
        }
    }

    fn file(&mut self, bytes: &'a [u8]) -> Result {
        // The string table follows the module that needs it.
        let (mut record, mut modules) = (Record::default(), 0);
        while let Some(id) = self.stream.next_outermost()? {
            if id != block::STRING_TABLE {
                modules += u32::from(id == block::MODULE);
                self.stream.skip_block();
                continue;
            }
            while self.stream.next_record(&mut record)? {
                if record.code == string_table::BLOB {
                    self.string_table = record.blob;
                }
            }
        }
        require(modules > 0, "the file holds no module")?;
        require(modules == 1, "the file holds several modules; part them with llvm-modextract")?;
        self.stream = Stream::new(bytes);
        while let Some(id) = self.stream.next_outermost()? {
            match id {
                block::INFO => self.stream.block_info()?,
                block::IDENTIFICATION => self.identification()?,
                block::MODULE => self.module_block()?,
                _ => self.stream.skip_block(),
            }
        }
        Ok(())
    }

    fn identification(&mut self) -> Result {
        let mut record = Record::default();
        while self.stream.next_record(&mut record)? {
            match record.code {
                identification::PRODUCER => self.module.producer = self.name(record.fields()),
                identification::EPOCH => require(record.fields().0 == [0], "the bitcode is of a later epoch")?,
                _ => {}
            }
        }
        Ok(())
    }

    fn module_block(&mut self) -> Result {
        let mut record = Record::default();
        while let Some(entry) = self.stream.next(&mut record)? {
            match entry {
                Entry::Record => self.module_record(&record)?,
                Entry::Block(block::INFO) => self.stream.block_info()?,
                Entry::Block(block::TYPES) => self.type_block()?,
                Entry::Block(block::ATTRIBUTE_GROUPS) => self.attribute_group_block()?,
                Entry::Block(block::ATTRIBUTES) => self.attribute_block()?,
                Entry::Block(block::CONSTANTS) => self.constant_block()?,
                Entry::Block(block::METADATA | block::METADATA_KINDS) => self.metadata_block(false)?,
                Entry::Block(block::BUNDLE_TAGS) => self.bundle_tags = self.name_block()?,
                Entry::Block(block::SYNC_SCOPES) => self.sync_scopes = self.name_block()?,
                Entry::Block(block::SYMBOLS) if self.version < 2 => self.global_name_block()?,
                Entry::Block(block::FUNCTION) => self.function_block()?,
                Entry::Block(_) => self.stream.skip_block(),
            }
        }
        self.finish_globals()
    }

    fn name_block(&mut self) -> Result<Vec<Name>> {
        let (mut record, mut names) = (Record::default(), Vec::new());
        while self.stream.next_record(&mut record)? {
            names.push(self.name(record.fields()));
        }
        Ok(names)
    }

    fn global_name_block(&mut self) -> Result {
        let mut record = Record::default();
        while self.stream.next_record(&mut record)? {
            let mut fields = record.fields();
            if let symbol::VALUE | symbol::FUNCTION = record.code {
                let global = self.defined_value(fields.number()?)?.0;
                if record.code == symbol::FUNCTION {
                    let _offset_of_body = fields.number()?;
                }
                let name = self.name(fields);
                self.module.symbol_mut(global).or_fault("a constant is given a name")?.name = name;
            }
        }
        Ok(())
    }

    /// The major version of the LLVM that wrote the file, if it says.
    fn llvm_version(&self) -> Option<u32> {
        self.module.names.text(self.module.producer).strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    /// The verifier looks at each lane of a mask or of a vector of indexes, however often it is used.
    #[inline]
    fn count_lanes(&mut self, op: &Op, ty: TypeId) -> Result {
        let vectors = match op {
            Op::ShuffleVector { .. } => 1,
            Op::GetElementPtr { indexes, .. } => indexes.len() as u64,
            _ => return Ok(()),
        };
        self.stream.budget.spend(vectors * u64::from(self.module.types.lanes(ty).unwrap_or(0)))
    }

    fn name(&mut self, characters: Fields) -> Name {
        self.text.clear();
        self.text.extend(characters.bytes());
        self.module.names.intern(&self.text)
    }

    #[inline]
    fn defined_value(&self, number: u64) -> Result<(Value, TypeId)> {
        self.values.get(to_index(number)).copied().ok_or_else(|| fault(format!("value {number} is not defined")))
    }
}

/// An entry of a table that bitcode numbers from 1, with 0 for none.
fn optional_name(table: &[Name], number: u64) -> Result<Name> {
    let Some(index) = number.checked_sub(1) else { return Ok(Name::EMPTY) };
    table.get(to_index(index)).copied().or_fault("a section, comdat or collector is not defined")
}
