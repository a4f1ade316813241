//! Blocks of metadata, in the form of LLVM 3.6 and later and in the older one, in which nodes held values.

use super::Reader;
use super::fields::{Fields, known, to_index};
use super::function::ahead;
use super::stream::{Record, string_lengths};
use crate::bitcode::codes::metadata as code;
use crate::fault::{OrFault, Result, require};
use crate::{Attachment, DebugKind, Location, Metadata, MetadataId, Name, NamedMetadata, TypeId};

fn empty_node() -> Metadata {
    Metadata::Node { distinct: false, operands: Box::default() }
}

impl Reader<'_> {
    pub(super) fn metadata_block(&mut self, in_function: bool) -> Result {
        let (mut record, mut name) = (Record::default(), Name::EMPTY);
        while self.stream.next_record(&mut record)? {
            let mut fields = record.fields();
            match record.code {
                code::INDEX | code::INDEX_OFFSET => {}
                code::KIND => {
                    let (number, name) = (fields.number()?, self.name(fields));
                    self.metadata_kinds.insert(number, name);
                }
                code::NAME => name = self.name(fields),
                code::NAMED_NODE => {
                    let nodes = fields.each(|fields| self.reference(fields.number()?))?.into();
                    self.module.named_metadata.push(NamedMetadata { name, nodes });
                }
                code::GLOBAL_ATTACHMENT => {
                    let global = self.defined_value(fields.number()?)?.0;
                    self.read_attachments(fields)?;
                    let symbol = self.module.symbol_mut(global).or_fault("metadata is attached to a constant")?;
                    symbol.attachments.extend(&self.attached);
                }
                code::STRINGS => self.strings(&record)?,
                _ => {
                    let metadata = self.metadata_record(&record, in_function)?;
                    self.define(metadata);
                }
            }
        }
        require(self.defined_metadata == self.metadata.len(), "metadata is used and never defined")
    }

    fn metadata_record(&mut self, record: &Record, in_function: bool) -> Result<Metadata> {
        let mut fields = record.fields();
        Ok(match record.code {
            code::STRING => Metadata::String(self.name(fields)),
            code::VALUE => self.wrapped_value(self.ty(&mut fields)?, fields.number()?, in_function)?,
            code::NODE | code::DISTINCT_NODE => self.tuple(record.code == code::DISTINCT_NODE, fields)?,
            code::NODE_OLD => {
                Metadata::Node { distinct: false, operands: fields.each(|fields| self.old_operand(fields))? }
            }
            code::LOCAL_NODE_OLD if fields.len() != 2 => empty_node(),
            code::LOCAL_NODE_OLD => match self.ty(&mut fields)? {
                TypeId::VOID | TypeId::METADATA => empty_node(),
                ty => self.wrapped_value(ty, fields.number()?, in_function)?,
            },
            code::LOCATION => Metadata::Location(Location {
                distinct: fields.number()? & 1 == 1,
                line: fields.small()?,
                column: fields.small()?,
                scope: self.reference(fields.number()?)?,
                inlined_at: self.optional_reference(fields.number()?)?,
                implicit: fields.or_zero() != 0,
                atom_group: fields.or_zero(),
                atom_rank: fields.or_zero() as u8,
            }),
            code::EXPRESSION => {
                let _version = fields.number()?;
                Metadata::Expression(fields.0.into())
            }
            code::ARGUMENT_LIST => Metadata::ArgumentList(fields.each(|fields| self.reference(fields.number()?))?),
            other => {
                let kind = known(other.into(), DebugKind::from_code, "the metadata record")?;
                Metadata::Debug(self.debug_node(kind, fields)?)
            }
        })
    }

    pub(super) fn tuple(&mut self, distinct: bool, mut fields: Fields) -> Result<Metadata> {
        Ok(Metadata::Node { distinct, operands: fields.each(|fields| self.optional_reference(fields.number()?))? })
    }

    fn wrapped_value(&self, ty: TypeId, number: u64, may_be_ahead: bool) -> Result<Metadata> {
        let value = match may_be_ahead && to_index(number) >= self.values.len() {
            true => ahead(number)?,
            false => self.defined_value(number)?.0,
        };
        Ok(Metadata::Value { ty, value })
    }

    fn old_operand(&mut self, fields: &mut Fields) -> Result<Option<MetadataId>> {
        Ok(match (self.ty(fields)?, fields.number()?) {
            (TypeId::VOID, _) => None,
            (TypeId::METADATA, number) => Some(self.reference(number)?),
            (ty, number) => {
                let value = self.wrapped_value(ty, number, false)?;
                Some(self.module.add_metadata(value))
            }
        })
    }

    fn strings(&mut self, record: &Record) -> Result {
        const OUTSIDE: &str = "a metadata string is outside its record";
        let mut fields = record.fields();
        let (count, offset) = (fields.index()?, fields.index()?);
        let (lengths, mut characters) = record.blob.split_at_checked(offset).or_fault(OUTSIDE)?;
        for length in string_lengths(lengths).take(count) {
            let name = self.module.names.intern(characters.split_off(..to_index(length?)).or_fault(OUTSIDE)?);
            self.define(Metadata::String(name));
        }
        Ok(())
    }

    fn define(&mut self, metadata: Metadata) {
        match self.metadata.get(self.defined_metadata) {
            Some(&awaited) => self.module[awaited] = metadata,
            None => self.metadata.push(self.module.add_metadata(metadata)),
        }
        self.defined_metadata += 1;
    }

    /// Metadata that may be defined later in its block.
    #[inline]
    fn reference(&mut self, number: u64) -> Result<MetadataId> {
        self.metadata.get(to_index(number)).copied().map_or_else(|| self.reference_ahead(number), Ok)
    }

    fn reference_ahead(&mut self, number: u64) -> Result<MetadataId> {
        // Checked before any is made, since the number may be huge.
        self.stream.budget.spend(number.saturating_sub(self.metadata.len() as u64).saturating_mul(4))?;
        while self.metadata.len() <= to_index(number) {
            self.metadata.push(self.module.add_metadata(empty_node()));
        }
        Ok(self.metadata[to_index(number)])
    }

    pub(super) fn optional_reference(&mut self, number: u64) -> Result<Option<MetadataId>> {
        number.checked_sub(1).map(|number| self.reference(number)).transpose()
    }

    pub(super) fn defined_node(&mut self, number: u64) -> Result<MetadataId> {
        let id = *self.metadata.get(to_index(number)).or_fault("metadata is not defined")?;
        if let Metadata::ArgumentList(values) = &self.module[id] {
            self.stream.budget.spend(values.len() as u64)?;
        }
        Ok(id)
    }

    /// Into [`Self::attached`].
    pub(super) fn read_attachments(&mut self, mut fields: Fields) -> Result {
        self.attached.clear();
        while !fields.is_empty() {
            let kind = *self.metadata_kinds.get(&fields.number()?).or_fault("a kind of metadata is not defined")?;
            let node = self.defined_node(fields.number()?)?;
            self.attached.push(Attachment { kind, node });
        }
        Ok(())
    }
}
