//! A function's body: its blocks, and the names of its values.

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::Kind;
use crate::fault::{Result, require};
use crate::text::Id;
use crate::{BlockId, DebugRecordKind, FunctionId, Inst, InstId, Metadata, Name, Op, TypeId, Value};

/// Marks an instruction id as an index into [`Scope::ahead`].
const AHEAD: u32 = 1 << 31;

/// The function being read. Until its end, the id in a block operand is the place of its name.
#[derive(Default)]
pub struct Scope {
    pub function: Option<FunctionId>,
    values: FxHashMap<Id, (Value, TypeId)>,
    /// The place and the type of each use that comes before its definition.
    ahead: Vec<(usize, TypeId)>,
    next_number: u32,
    block: BlockId,
    places: Vec<usize>,
}

impl Parser<'_> {
    pub(super) fn body(&mut self, function: FunctionId, arguments: &[Option<usize>]) -> Result {
        self.scope = Scope { function: Some(function), ..Scope::default() };
        let first_metadata = self.module.metadata.len();
        for (index, &place) in arguments.iter().enumerate() {
            let ty = self.module[function].arguments[index].ty;
            self.module[function].arguments[index].name = self.define(place, Value::Argument(index as u32), ty)?;
        }
        self.expect("{")?;
        self.block(function)?;
        while !self.eat("}") {
            if self.is("uselistorder") { self.skip_use_order()? } else { self.block(function)? }
        }
        self.resolve(function, first_metadata)?;
        self.inst_places.insert(function, std::mem::take(&mut self.scope).places);
        Ok(())
    }

    /// The id of a new value or block: the one written at `place`, or else the next number.
    fn new_id(&mut self, place: Option<usize>) -> Result<Id> {
        let id = place.map(|place| self.id(place)).filter(|&id| id != Id::Named(Name::EMPTY));
        let id = id.unwrap_or(Id::Numbered(self.scope.next_number));
        if let Id::Numbered(number) = id {
            if number < self.scope.next_number || number == u32::MAX {
                let message = format!("this number must be {} or more", self.scope.next_number);
                return Err(self.fault_at(place.unwrap_or(self.next), message));
            }
            self.scope.next_number = number + 1;
        }
        Ok(id)
    }

    fn define(&mut self, place: Option<usize>, value: Value, ty: TypeId) -> Result<Name> {
        let id = self.new_id(place)?;
        self.scope.values.insert(id, (value, ty)).map_or(Ok(id.name()), |_| Err(self.redefined(place.unwrap_or(0))))
    }

    fn block(&mut self, function: FunctionId) -> Result {
        let label = self.take(Kind::Label, "").ok();
        let id = self.new_id(label)?;
        self.scope.block = self.module[function].add_block(id.name());
        if self.labels.insert((function, id), self.scope.block).is_some() {
            return Err(self.redefined(label.unwrap_or(0)));
        }
        loop {
            let start = self.next;
            let name = self.take(Kind::Local, "").ok();
            if name.is_some() {
                self.expect("=")?;
            }
            let mut inst = if self.kind() == Kind::Hash { self.debug_record()? } else { self.instruction()? };
            self.inst_attachments(&mut inst)?;
            let (value, ends) =
                (Value::Inst(InstId(self.module[function].insts.len() as u32)), inst.op.is_terminator());
            if inst.ty != TypeId::VOID {
                inst.name = self.define(name, value, inst.ty)?;
            } else if name.is_some() {
                return Err(self.fault_at(start, "an instruction that gives no value cannot have a name"));
            }
            self.append(inst, start);
            if ends {
                return Ok(());
            }
        }
    }

    pub(super) fn append(&mut self, inst: Inst, place: usize) -> InstId {
        self.scope.places.push(place);
        self.module[self.scope.function.unwrap_or_default()].push(self.scope.block, inst)
    }

    fn inst_attachments(&mut self, inst: &mut Inst) -> Result {
        let mut attachments = Vec::new();
        while self.eat(",") {
            match self.attachment()? {
                attachment if self.module[attachment.kind] == *b"dbg" => inst.location = Some(attachment.node),
                attachment => attachments.push(attachment),
            }
        }
        inst.attachments = self.module.attachments(&attachments);
        Ok(())
    }

    fn debug_record(&mut self) -> Result<Inst> {
        let kind = self.spelled(self.next).get(1..).and_then(DebugRecordKind::from_keyword);
        let kind = kind.ok_or_else(|| self.expected("an instruction"))?;
        self.next += 1;
        let operands = self.list("()", Self::metadata)?;
        let count = match kind {
            DebugRecordKind::Label => 2,
            DebugRecordKind::Assign => 7,
            _ => 4,
        };
        require(operands.len() == count, "a debug record has the wrong number of operands")?;
        Ok(Inst::new(TypeId::VOID, Op::DebugRecord { kind, operands: operands.into() }))
    }

    pub(super) fn local(&mut self, ty: TypeId) -> Result<Value> {
        let place = self.take(Kind::Local, "a value")?;
        require(self.scope.function.is_some(), "a function's value cannot be used outside it")?;
        let id = self.id(place);
        if let Some(&(value, own)) = self.scope.values.get(&id) {
            return self.check_type(own, ty, place).map(|()| value);
        }
        self.scope.ahead.push((place, ty));
        Ok(Value::Inst(InstId(AHEAD | (self.scope.ahead.len() as u32 - 1))))
    }

    pub(super) fn block_name(&mut self) -> Result<BlockId> {
        self.take(Kind::Local, "a block").map(|place| BlockId(place as u32))
    }

    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect("label")?;
        self.block_name()
    }

    fn resolve(&mut self, function: FunctionId, first_metadata: usize) -> Result {
        let mut values = Vec::new();
        for (place, ty) in std::mem::take(&mut self.scope.ahead) {
            let id = self.id(place);
            let &(value, own) = self.scope.values.get(&id).ok_or_else(|| self.undefined(place))?;
            self.check_type(own, ty, place)?;
            values.push(value);
        }
        let resolve = |value: &mut Value| match *value {
            Value::Inst(InstId(index)) if index >= AHEAD => *value = values[(index - AHEAD) as usize],
            _ => {}
        };
        for metadata in &mut self.module.metadata[first_metadata..] {
            if let Metadata::Value { value, .. } = metadata {
                resolve(value);
            }
        }
        let (mut insts, mut missing) = (std::mem::take(&mut self.module[function].insts), None);
        for inst in &mut insts {
            inst.op.for_each_operand_mut(resolve);
            inst.op.for_each_block_mut(|block| {
                let label = self.id(block.index());
                match self.labels.get(&(function, label)) {
                    Some(&defined) => *block = defined,
                    None => _ = missing.get_or_insert(block.index()),
                }
            });
        }
        self.module[function].insts = insts;
        missing.map_or(Ok(()), |place| Err(self.undefined(place)))
    }
}
