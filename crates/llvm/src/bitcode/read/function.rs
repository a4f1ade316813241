//! A function's block: its values, names, locations and attachments. `instruction.rs` decodes the instructions.

use super::Reader;
use super::fields::{Fields, to_index};
use super::stream::{Entry, Record};
use crate::bitcode::codes::{block, function as code, metadata, symbol};
use crate::fault::{OrFault, Result, fault, require};
use crate::{
    Block, BlockId, DebugRecordKind, FunctionId, Inst, InstId, Location, Metadata, MetadataId, Op, OperandBundle,
    TypeId, Value,
};

/// Marks an instruction id as the number of a value that is defined later in the function.
const AHEAD: u32 = 1 << 31;

const OUTSIDE: &str = "an instruction is outside every block";

pub fn ahead(number: u64) -> Result<Value> {
    require(number < AHEAD.into(), "a value is not defined")?;
    Ok(Value::Inst(InstId(AHEAD | number as u32)))
}

/// Lists of a function's instructions, whose room serves the next function too.
#[derive(Default)]
pub struct Lists {
    /// Those of the block that has no terminator yet.
    open: Vec<InstId>,
    /// As attachments number them: one for each instruction's record.
    recorded: Vec<InstId>,
    /// Those that have an operand from ahead.
    unresolved: Vec<InstId>,
}

/// Hardly a function has fewer for each instruction.
const BITS_OF_AN_INSTRUCTION: u64 = 36;

/// The function being read.
pub struct Body<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub id: FunctionId,
    insts: Vec<Inst>,
    blocks: Vec<Block>,
    /// How many blocks have their terminator.
    finished_blocks: usize,
    lists: Lists,
    location: Option<MetadataId>,
    /// For the next call.
    pub bundles: Vec<OperandBundle>,
}

impl Reader<'_> {
    pub(super) fn function_block(&mut self) -> Result {
        let id = self.globals.bodies.pop_front().or_fault("there are more bodies than functions")?;
        let (values, numbered, first_metadata) = (self.values.len(), self.metadata.len(), self.module.metadata.len());
        self.values.extend((0..).zip(&self.module[id].arguments).map(|(index, it)| (Value::Argument(index), it.ty)));
        // Growing would copy the instructions, and leave the memory that they were in touched and idle.
        let insts = Vec::with_capacity((self.stream.left_in_block() / BITS_OF_AN_INSTRUCTION).min(1 << 16) as usize);
        let (lists, blocks, bundles) = (std::mem::take(&mut self.lists), Vec::new(), Vec::new());
        let mut body = Body { reader: self, id, insts, blocks, finished_blocks: 0, lists, location: None, bundles };
        body.read()?;
        body.finish(first_metadata)?;
        self.values.truncate(values);
        self.metadata.truncate(numbered);
        self.defined_metadata = numbered;
        Ok(())
    }
}

impl Body<'_, '_> {
    fn read(&mut self) -> Result {
        let mut record = Record::default();
        while let Some(entry) = self.reader.stream.next(&mut record)? {
            match entry {
                Entry::Record => self.record(record.code, &mut record.fields())?,
                Entry::Block(block::CONSTANTS) => self.reader.constant_block()?,
                Entry::Block(block::METADATA) => self.reader.metadata_block(true)?,
                Entry::Block(block::SYMBOLS) => self.name_block()?,
                Entry::Block(block::ATTACHMENTS) => self.attachment_block()?,
                Entry::Block(_) => self.reader.stream.skip_block(),
            }
        }
        self.no_bundles()?;
        require(self.finished_blocks > 0 && self.finished_blocks == self.blocks.len(), "a function ends too early")?;
        require(self.lists.open.is_empty(), OUTSIDE)
    }

    fn finish(mut self, first_metadata: usize) -> Result {
        let Reader { module, values, lists, .. } = self.reader;
        let mut missing = false;
        let mut resolve = |value: &mut Value| match *value {
            Value::Inst(InstId(number)) if number >= AHEAD => match values.get((number - AHEAD) as usize) {
                Some(defined) => *value = defined.0,
                None => missing = true,
            },
            _ => {}
        };
        self.lists.unresolved.drain(..).for_each(|id| self.insts[id.index()].op.for_each_operand_mut(&mut resolve));
        for metadata in &mut module.metadata[first_metadata..] {
            if let Metadata::Value { value, .. } = metadata {
                resolve(value);
            }
        }
        self.insts.shrink_to_fit();
        self.lists.recorded.clear();
        *lists = self.lists;
        (module[self.id].insts, module[self.id].blocks) = (self.insts, self.blocks);
        require(!missing, "a value is used and never defined")
    }

    #[inline(always)]
    fn record(&mut self, record: u32, fields: &mut Fields) -> Result {
        match record {
            code::DECLARE_BLOCKS => {
                let count = fields.number()?;
                require(self.blocks.is_empty(), "a function's blocks are declared twice")?;
                self.reader.stream.budget.spend(count.saturating_mul(4))?;
                self.blocks.resize_with(to_index(count), Block::default);
            }
            code::LOCATION | code::LOCATION_AGAIN => {
                if record == code::LOCATION {
                    self.location = self.location(fields)?;
                }
                let last = self.lists.recorded.last().or_fault("a location comes before any instruction")?;
                self.insts[last.index()].location = self.location;
            }
            code::OPERAND_BUNDLE => {
                let tag = *self.reader.bundle_tags.get(fields.index()?).or_fault("a bundle's tag is not defined")?;
                let values = fields.each(|fields| self.bundle_operand(fields))?;
                self.bundles.push(OperandBundle { tag, values });
            }
            code::BLOCK_ADDRESS_USERS => {}
            code::DEBUG_VALUE_SIMPLE => self.debug_record(DebugRecordKind::Value, true, fields)?,
            _ => match DebugRecordKind::from_code(record.into()) {
                Some(kind) => self.debug_record(kind, false, fields)?,
                None => {
                    let inst = self.instruction(record, fields)?;
                    let (ty, id) = (inst.ty, self.append(inst)?);
                    self.no_bundles()?;
                    self.lists.recorded.push(id);
                    if ty != TypeId::VOID {
                        self.reader.values.push((Value::Inst(id), ty));
                    }
                }
            },
        }
        Ok(())
    }

    fn no_bundles(&self) -> Result {
        require(self.bundles.is_empty(), "an operand bundle belongs to no call")
    }

    #[inline(always)]
    pub fn append(&mut self, inst: Inst) -> Result<InstId> {
        let id = InstId(self.insts.len() as u32);
        self.insts.push(inst);
        self.lists.open.push(id);
        let inst = &self.insts[id.index()];
        self.reader.count_lanes(&inst.op, inst.ty)?;
        if inst.op.is_terminator() {
            self.finish_block()?;
        }
        Ok(id)
    }

    #[inline(never)]
    fn finish_block(&mut self) -> Result {
        self.blocks.get_mut(self.finished_blocks).or_fault(OUTSIDE)?.insts = self.lists.open.clone();
        self.lists.open.clear();
        self.finished_blocks += 1;
        Ok(())
    }

    #[inline(never)]
    fn location(&mut self, fields: &mut Fields) -> Result<Option<MetadataId>> {
        let (line, column) = (fields.small()?, fields.small()?);
        let mut node = || fields.number()?.checked_sub(1).map(|number| self.reader.defined_node(number)).transpose();
        let (Some(scope), inlined_at) = (node()?, node()?) else { return Ok(None) };
        let (implicit, atom_group, atom_rank) = (fields.or_zero() != 0, fields.or_zero(), fields.or_zero() as u8);
        let module = &mut self.reader.module;
        inlined_at.into_iter().for_each(|id| module.upgrade_location(id));
        let location = Location { line, column, scope, inlined_at, distinct: false, implicit, atom_group, atom_rank };
        Ok(Some(module.add_metadata(Metadata::Location(location))))
    }

    /// Its record follows that of the instruction that it precedes.
    #[inline(never)]
    fn debug_record(&mut self, kind: DebugRecordKind, direct: bool, fields: &mut Fields) -> Result {
        self.no_bundles()?;
        // For each operand of the text, its place in the record.
        let order: &[usize] = match kind {
            DebugRecordKind::Label => &[1, 0],
            DebugRecordKind::Assign => &[3, 1, 2, 4, 6, 5, 0],
            _ => &[3, 1, 2, 0],
        };
        let mut nodes = [MetadataId::default(); 7];
        for (index, node) in nodes[..order.len()].iter_mut().enumerate() {
            *node = if direct && index == 3 {
                let (value, ty) = self.typed(fields)?;
                self.reader.module.add_metadata(Metadata::Value { ty, value })
            } else {
                self.reader.defined_node(fields.number()?)?
            };
        }
        let last = self.lists.recorded.last().or_fault("a debug record comes before any instruction")?;
        let insts = match self.insts[last.index()].op.is_terminator() {
            true => &mut self.blocks[self.finished_blocks - 1].insts,
            false => &mut self.lists.open,
        };
        insts.insert(insts.len() - 1, InstId(self.insts.len() as u32));
        let operands = order.iter().map(|&index| nodes[index]).collect();
        self.insts.push(Inst::new(TypeId::VOID, Op::DebugRecord { kind, operands }));
        Ok(())
    }

    #[inline(never)]
    fn name_block(&mut self) -> Result {
        let mut record = Record::default();
        while self.reader.stream.next_record(&mut record)? {
            let mut fields = record.fields();
            let (number, name) = (fields.number()?, self.reader.name(fields));
            match record.code {
                symbol::BLOCK => self.blocks.get_mut(to_index(number)).or_fault("a block is not defined")?.name = name,
                symbol::VALUE => match self.reader.defined_value(number)?.0 {
                    Value::Argument(index) => self.reader.module[self.id].arguments[index as usize].name = name,
                    Value::Inst(id) => self.insts[id.index()].name = name,
                    _ => return Err(fault("a constant is given a name")),
                },
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn attachment_block(&mut self) -> Result {
        let mut record = Record::default();
        while self.reader.stream.next_record(&mut record)? {
            let fields = &mut record.fields();
            if record.code != metadata::ATTACHMENT {
                continue;
            }
            if fields.len().is_multiple_of(2) {
                self.reader.read_attachments(*fields)?;
                self.reader.module[self.id].symbol.attachments.extend(&self.reader.attached);
            } else {
                let id = self.lists.recorded.get(fields.index()?).or_fault("metadata is attached to no instruction")?;
                self.reader.read_attachments(*fields)?;
                self.insts[id.index()].attachments = self.reader.module.attachments(&self.reader.attached);
            }
        }
        Ok(())
    }

    /// The number of the value that an operand means.
    #[inline]
    fn value_number(&self, operand: u64) -> u32 {
        let next = self.reader.values.len() as u32;
        if self.reader.version == 0 { operand as u32 } else { next.wrapping_sub(operand as u32) }
    }

    #[inline(always)]
    fn numbered(&mut self, number: u32) -> Result<Value> {
        match self.reader.values.get(number as usize) {
            Some(defined) => Ok(defined.0),
            None => self.defined_later(number),
        }
    }

    #[cold]
    fn defined_later(&mut self, number: u32) -> Result<Value> {
        let user = InstId(self.insts.len() as u32);
        if self.lists.unresolved.last() != Some(&user) {
            self.lists.unresolved.push(user);
        }
        ahead(number.into())
    }

    /// An operand whose type follows from the others.
    #[inline(always)]
    pub fn value(&mut self, fields: &mut Fields) -> Result<Value> {
        self.numbered(self.value_number(fields.number()?))
    }

    /// An operand that is followed by its type if it is defined later.
    #[inline(always)]
    pub fn typed(&mut self, fields: &mut Fields) -> Result<(Value, TypeId)> {
        let number = self.value_number(fields.number()?);
        match self.reader.values.get(number as usize) {
            Some(&defined) => Ok(defined),
            None => Ok((self.defined_later(number)?, self.reader.ty(fields)?)),
        }
    }

    pub fn absolute_value(&mut self, number: u64) -> Result<Value> {
        self.numbered(number as u32)
    }

    pub fn phi_value(&mut self, fields: &mut Fields) -> Result<Value> {
        let operand = if self.reader.version == 0 { fields.number()? } else { fields.signed()? as u64 };
        self.numbered(self.value_number(operand))
    }

    pub fn metadata_argument(&mut self, fields: &mut Fields) -> Result<Value> {
        let number = self.value_number(fields.number()?);
        self.reader.defined_node(number.into()).map(Value::Metadata)
    }

    fn bundle_operand(&mut self, fields: &mut Fields) -> Result<Value> {
        const METADATA_FOLLOWS: u64 = 0x8000_0000;
        if fields.0.first() != Some(&METADATA_FOLLOWS) {
            return Ok(self.typed(fields)?.0);
        }
        fields.optional();
        self.metadata_argument(fields)
    }
}

pub fn target(fields: &mut Fields) -> Result<BlockId> {
    fields.small().map(BlockId)
}
