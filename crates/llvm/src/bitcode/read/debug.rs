//! The records of `!DI...` nodes. Each is first put in the order of [`rules`], whichever LLVM wrote it.

use super::Reader;
use super::fields::{Fields, to_index};
use crate::debug_schema::{Absence, Format, must_be_distinct, rules, subprogram_flags};
use crate::fault::{Result, require};
use crate::{DebugKind, DebugNode, Field, FieldValue, Metadata, Type, wide};

/// A record in the order of the rules.
struct Arranged {
    /// An `Optional` is its number plus 1, and 0 if it is absent.
    operands: Vec<u64>,
    /// Which fields that may be numbers or nodes are numbers here.
    numbers: &'static [Field],
}

/// Before LLVM 11, a signed field was its complement if its lowest bit was set.
fn old_signed(code: u64) -> u64 {
    if code & 1 == 1 { !(code >> 1) } else { code >> 1 }
}

fn arrange(kind: DebugKind, flags: u64, old: &[u64]) -> Arranged {
    const SIZES: &[Field] = &[Field::Size, Field::Offset];
    let at = |index: usize| old.get(index).copied().unwrap_or(0);
    let pick = |indexes: &[usize]| indexes.iter().map(|&index| at(index)).collect();
    // Stands for an operand that the record lacks.
    const NONE: usize = usize::MAX;
    let version = flags >> 1;
    let sizes_are_nodes = flags & if kind == DebugKind::CompositeType { 4 } else { 2 } != 0;
    let mut numbers = if sizes_are_nodes { &[] } else { SIZES };
    let mut operands = old.to_vec();
    match kind {
        DebugKind::Subrange if version < 2 => {
            // A lower bound of zero was how these said that there is none.
            numbers = &[Field::Count, Field::LowerBound][usize::from(version == 1)..];
            operands = if at(1) == 0 { vec![at(0)] } else { vec![at(0), old_signed(at(1))] };
        }
        DebugKind::Enumerator => operands = vec![at(1), flags & 2],
        DebugKind::File if at(2) == 0 || at(3) == 0 => operands = pick(&[0, 1, NONE, NONE, 4]),
        DebugKind::DerivedType if at(13) != 0 => {
            let bits = |shift: u32, width: u32| at(13) >> shift & ((1 << width) - 1);
            operands.splice(13.., [bits(0, 4) + 1, bits(4, 1), bits(5, 16), bits(21, 1), bits(22, 1)]);
        }
        DebugKind::CompositeType if old.len() > 23 => operands[23] = (at(23) as u32).wrapping_add(1).into(),
        DebugKind::StringType if old.len() == 7 => operands.insert(4, 0),
        DebugKind::CompileUnit if at(0) >> 63 == 1 => {
            operands.resize(22, 0);
            operands.push(at(0) & 0xffff);
            operands[0] = 0;
        }
        DebugKind::Subprogram if flags & 4 == 0 => {
            // Operand 14 was the function in LLVM 3.7, nothing in 3.8, and then the unit.
            let (unit, next) = (if flags & 2 == 0 { NONE } else { 14 }, if old.len() < 18 { 14 } else { 15 });
            operands =
                pick(&[0, 1, 2, 3, 4, 5, 8, 9, NONE, 11, 12, unit, next, next + 1, next + 2, next + 3, next + 4]);
            operands[8] = subprogram_flags(at(10), at(6) != 0, at(7) != 0, at(13) != 0);
        }
        DebugKind::Namespace => operands = vec![at(0), at(if old.len() > 2 { 2 } else { 1 }), flags & 2],
        DebugKind::TemplateValueParameter if old.len() == 4 => operands.insert(3, 0),
        DebugKind::GlobalVariable if version < 2 => operands = pick(&[0, 1, 2, 3, 4, 5, 6, 7, 9, NONE, 10]),
        DebugKind::LocalVariable if flags & 2 == 0 && old.len() > 7 => operands = pick(&[1, 2, 3, 4, 5, 6, 7]),
        DebugKind::Label => {
            operands = pick(&[0, 1, 2, 3, 4]);
            operands.extend([old.get(5).map_or(0, |index| index.wrapping_add(1)), flags & 2]);
        }
        DebugKind::Module if old.len() < 7 => operands = pick(&[NONE, 0, 1, 2, 3]),
        _ => {}
    }
    Arranged { operands, numbers }
}

impl Reader<'_> {
    pub(super) fn debug_node(&mut self, kind: DebugKind, mut record: Fields) -> Result<DebugNode> {
        let flags = record.number()?;
        let Arranged { operands, numbers } = arrange(kind, flags, record.0);
        let (mut operands, mut fields) = (Fields(&operands), Vec::new());
        for rule in rules(kind) {
            let value = match rule.format {
                Format::Decimal if kind == DebugKind::Enumerator => Some(self.enumerator(flags, record)?),
                Format::Decimal => {
                    let size = operands.number()?;
                    Some(self.decimal(&operands.take(to_index(size >> 32))?.words(), size & 0xffff_ffff, true)?)
                }
                Format::Tuple => {
                    let tuple = self.tuple(false, operands)?;
                    Some(FieldValue::Reference(self.module.add_metadata(tuple)))
                }
                _ => match (operands.optional(), rule.absence) {
                    (Some(number), _) if numbers.contains(&rule.field) => Some(FieldValue::Number(number)),
                    (Some(number), _) => self.field(rule.format, number)?,
                    (None, Absence::Default(number)) => Some(FieldValue::Number(number.into())),
                    (None, _) => None,
                },
            };
            fields.extend(value.filter(|value| rule.keeps(value)).map(|value| (rule.field, value)));
        }
        let node = DebugNode { kind, distinct: flags & 1 == 1, fields };
        Ok(DebugNode { distinct: node.distinct || must_be_distinct(&node), ..node })
    }

    fn field(&mut self, format: Format, number: u64) -> Result<Option<FieldValue>> {
        Ok(match format {
            Format::Unused => None,
            Format::Optional => number.checked_sub(1).map(FieldValue::Number),
            Format::Truth => Some(FieldValue::Number(number.min(1))),
            Format::Signed => Some(FieldValue::Number(i64::from(number as i32) as u64)),
            Format::Node | Format::Text => self.optional_reference(number)?.map(FieldValue::Reference),
            Format::Size | Format::Bound => self.optional_reference(number)?.map(|id| {
                let constant = if let Metadata::Value { value, .. } = self.module[id] { Some(value) } else { None };
                let number = constant.and_then(|value| self.module.as_signed(value));
                number.map_or(FieldValue::Reference(id), |number| FieldValue::Number(number as u64))
            }),
            _ => Some(FieldValue::Number(number)),
        })
    }

    /// Before LLVM 11 the value had 64 bits, and stood where its width does now.
    fn enumerator(&mut self, flags: u64, mut record: Fields) -> Result<FieldValue> {
        let (first, _name, signed) = (record.number()?, record.number()?, flags & 2 == 0);
        if flags & 4 == 0 {
            self.decimal(&[old_signed(first)], 64, signed)
        } else {
            self.decimal(&record.words(), first, signed)
        }
    }

    fn decimal(&mut self, words: &[u64], bits: u64, signed: bool) -> Result<FieldValue> {
        require(bits == 0 || Type::int(bits).is_ok(), "a number's width is out of range")?;
        Ok(FieldValue::Decimal(self.module.names.intern(wide::spell(words, bits as u32, signed))))
    }
}
