//! Blocks of constants. One may use a later one, so those with operands are made at the end of their block.

use super::Reader;
use super::fields::{Fields, known, to_index};
use super::instruction::{binary_flags, comparison, gep_flags};
use super::stream::Record;
use crate::bitcode::codes::constant as code;
use crate::fault::{OrFault, Result, check_nesting, fault, require};
use crate::{
    BinaryOp, BlockId, CastOp, ConstantId, ConstantKind, Expression, Flags, FloatKind, InlineAsm, Op, Type, TypeId,
    Value,
};

/// Stands in the value table for a constant that is not made yet.
const WAITING: Value = Value::Constant(ConstantId(u32::MAX));

/// The records that wait, by their values' numbers, in order.
type Waiting = [(usize, u32, Vec<u64>)];

impl Reader<'_> {
    pub(super) fn constant_block(&mut self) -> Result {
        let (mut record, mut ty, mut waiting) = (Record::default(), TypeId::I32, Vec::new());
        while self.stream.next_record(&mut record)? {
            if record.code == code::SET_TYPE {
                ty = self.ty(&mut record.fields())?;
            } else if let Some(kind) = self.plain_constant(ty, &record)? {
                self.values.push((self.module.constant(ty, kind), ty));
            } else {
                waiting.push((self.values.len(), record.code, record.fields().0.to_vec()));
                self.values.push((WAITING, ty));
            }
        }
        let mut maker = Maker { reader: self, waiting: &waiting, depth: 0 };
        waiting.iter().try_for_each(|entry| maker.value(entry.0 as u64).map(drop))
    }

    /// A constant without operands, if the record is one.
    fn plain_constant(&mut self, ty: TypeId, record: &Record) -> Result<Option<ConstantKind>> {
        let mut fields = record.fields();
        Ok(Some(match (record.code, &self.module[ty]) {
            (code::NULL, _) => ConstantKind::Null,
            (code::UNDEF, _) => ConstantKind::Undef,
            (code::POISON, _) => ConstantKind::Poison,
            (code::INTEGER, Type::Int(..=64)) => ConstantKind::Int(fields.signed()? as u64),
            (code::FLOAT, Type::Float(kind)) if kind.bits() <= 64 => ConstantKind::Float(fields.or_zero()),
            (code::INTEGER | code::WIDE_INTEGER | code::FLOAT, _) => {
                let scalar = self.module.types.scalar(ty);
                let words = match (record.code, &self.module[scalar], fields.0) {
                    (code::FLOAT, Type::Float(FloatKind::X86Fp80), &[high, low]) => {
                        [high << 16 | low & 0xffff, high >> 48].into()
                    }
                    (code::FLOAT, Type::Float(_), words) => words.into(),
                    (code::INTEGER | code::WIDE_INTEGER, Type::Int(_), _) => fields.words(),
                    _ => return Err(fault("a number's record does not fit its type")),
                };
                if scalar == ty {
                    return Ok(Some(ConstantKind::Wide(words)));
                }
                let lane = self.module.constant(scalar, ConstantKind::Wide(words));
                let Type::Vector { count, .. } = self.module[ty] else { return Ok(Some(ConstantKind::Splat(lane))) };
                self.stream.budget.spend(count.into())?;
                ConstantKind::Aggregate(vec![lane; count as usize].into())
            }
            (code::STRING, _) => ConstantKind::Bytes(fields.bytes().collect()),
            (code::C_STRING, _) => ConstantKind::Bytes(fields.bytes().chain([0]).collect()),
            (code::DATA, _) => {
                let element = self.module.types.member(ty, 0).or_fault("data is not of an array or a vector")?;
                ConstantKind::Aggregate(fields.0.iter().map(|&bits| self.module.int(element, bits)).collect())
            }
            (code::INLINE_ASM_1 | code::INLINE_ASM_2 | code::INLINE_ASM_3 | code::INLINE_ASM, _) => {
                if record.code == code::INLINE_ASM {
                    let _signature = fields.number()?;
                }
                let flags = fields.number()?;
                let [side_effects, align_stack, intel_dialect, unwinds] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
                let (text, constraints) = (self.name(fields.counted()?), self.name(fields.counted()?));
                let asm = InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, unwinds };
                ConstantKind::InlineAsm(Box::new(asm))
            }
            _ => return Ok(None),
        }))
    }
}

struct Maker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    waiting: &'r Waiting,
    /// A cycle ends at the limit of nesting.
    depth: u32,
}

impl Maker<'_, '_> {
    fn value(&mut self, number: u64) -> Result<(Value, TypeId)> {
        let (value, ty) = self.reader.defined_value(number)?;
        if value != WAITING {
            require(value.is_constant(), "a constant has an operand that is not constant")?;
            return Ok((value, ty));
        }
        let (index, record, operands) = &self.waiting[self.waiting.partition_point(|it| it.0 < to_index(number))];
        self.depth += 1;
        check_nesting(self.depth)?;
        let kind = self.kind(*record, ty, &mut Fields(operands))?;
        self.depth -= 1;
        self.reader.values[*index].0 = self.reader.module.constant(ty, kind);
        Ok(self.reader.values[*index])
    }

    fn operand(&mut self, fields: &mut Fields) -> Result<Value> {
        Ok(self.value(fields.number()?)?.0)
    }

    /// An operand after its type, which the value table already has.
    fn typed(&mut self, fields: &mut Fields) -> Result<(Value, TypeId)> {
        self.reader.ty(fields)?;
        self.value(fields.number()?)
    }

    /// The index of an element, which had no type before LLVM 3.5.
    fn lane(&mut self, fields: &mut Fields) -> Result<Value> {
        if fields.len() > 1 { Ok(self.typed(fields)?.0) } else { self.operand(fields) }
    }

    fn kind(&mut self, record: u32, ty: TypeId, fields: &mut Fields) -> Result<ConstantKind> {
        let (mut flags, mut in_range) = (Flags::NONE, None);
        let op = match record {
            code::AGGREGATE => return Ok(ConstantKind::Aggregate(fields.each(|fields| self.operand(fields))?)),
            code::DSO_LOCAL_EQUIVALENT => return Ok(ConstantKind::DsoLocalEquivalent(self.typed(fields)?.0)),
            code::NO_CFI => return Ok(ConstantKind::NoCfi(self.typed(fields)?.0)),
            code::BLOCK_ADDRESS => {
                let Value::Function(function) = self.typed(fields)?.0 else {
                    return Err(fault("a block's address is not in a function"));
                };
                return Ok(ConstantKind::BlockAddress { function, block: BlockId(fields.small()?) });
            }
            code::UNARY => {
                require(fields.number()? == 0, "a unary operator is unknown")?;
                Op::Negate(self.operand(fields)?)
            }
            code::BINARY => {
                let float = self.reader.module.types.float_kind(ty).is_some();
                let op = known(fields.number()?, |code| BinaryOp::from_record_code(code, float), "the operator")?;
                let (left, right) = (self.operand(fields)?, self.operand(fields)?);
                flags = binary_flags(op, fields.or_zero());
                Op::Binary { op, left, right }
            }
            code::CAST => {
                let (op, (value, from)) =
                    (known(fields.number()?, CastOp::from_code, "the cast")?, self.typed(fields)?);
                Op::Cast { op: self.reader.module.current_cast(op, from, ty), value }
            }
            code::GEP_OLD | code::INBOUNDS_GEP | code::GEP_WITH_RANGE_INDEX | code::GEP_WITH_RANGE | code::GEP => {
                let old = matches!(record, code::GEP_OLD | code::INBOUNDS_GEP);
                let source = if old && fields.len().is_multiple_of(2) { None } else { Some(self.reader.ty(fields)?) };
                flags = match record {
                    code::GEP_OLD => Flags::NONE,
                    code::INBOUNDS_GEP => Flags::INBOUNDS,
                    code::GEP_WITH_RANGE_INDEX => gep_flags(fields.number()? & 1),
                    _ => gep_flags(fields.number()?),
                };
                if record == code::GEP_WITH_RANGE {
                    let [start, end] = self.reader.range(fields)?.map(|bound| self.reader.module.as_signed(bound));
                    in_range = start.zip(end);
                }
                let (pointer, pointer_type) = self.typed(fields)?;
                let source = source.map_or_else(|| self.reader.module.implied_pointee(pointer_type), Ok)?;
                Op::GetElementPtr { source, pointer, indexes: fields.each(|fields| Ok(self.typed(fields)?.0))? }
            }
            code::SELECT => Op::Select {
                condition: self.operand(fields)?,
                then: self.operand(fields)?,
                otherwise: self.operand(fields)?,
            },
            code::EXTRACT_ELEMENT => Op::ExtractElement { vector: self.typed(fields)?.0, index: self.lane(fields)? },
            code::INSERT_ELEMENT => Op::InsertElement {
                vector: self.operand(fields)?,
                element: self.operand(fields)?,
                index: self.lane(fields)?,
            },
            code::SHUFFLE | code::SHUFFLE_RESIZED => Op::ShuffleVector {
                left: if record == code::SHUFFLE { self.operand(fields)? } else { self.typed(fields)?.0 },
                right: self.operand(fields)?,
                mask: self.operand(fields)?,
            },
            code::COMPARE => comparison(self.typed(fields)?.0, self.operand(fields)?, fields.number()?)?,
            _ => return Err(fault(format!("the constant record {record} is unknown"))),
        };
        self.reader.count_lanes(&op, ty)?;
        Ok(ConstantKind::Expression(Box::new(Expression { op, flags, in_range })))
    }
}
