//! Attribute groups, and the lists that combine them.

use super::Reader;
use super::fields::{Fields, known, to_index};
use super::stream::Record;
use crate::bitcode::codes::{OLD_ATTRIBUTE_BITS, attribute as code};
use crate::fault::{OrFault, Result, fault};
use crate::{Attribute, AttributeKind, AttributesId, ConstantKind, Name, Slot, Type, Value};

fn slot(fields: &mut Fields) -> Result<Slot> {
    Ok(match fields.number()? as u32 {
        u32::MAX => Slot::Function,
        0 => Slot::Result,
        position => Slot::Parameter(position - 1),
    })
}

/// LLVM 3.2's attributes, which are the bits of one number.
fn unpack(bits: u64) -> impl Iterator<Item = Attribute> {
    let flags = OLD_ATTRIBUTE_BITS.into_iter().filter(move |(bit, _)| bits >> bit & 1 == 1);
    let stack = (bits >> 37 & 7).checked_sub(1).map_or(0, |log| 1 << log);
    let numbers = [(AttributeKind::Align, bits >> 16 & 0xffff), (AttributeKind::AlignStack, stack)];
    let numbers = numbers.into_iter().filter(|entry| entry.1 != 0).map(|(kind, bytes)| Attribute::Number(kind, bytes));
    flags.map(|(_, kind)| Attribute::Flag(kind)).chain(numbers)
}

/// `memory` has two bits for each location. Those that an LLVM lacked were part of its last, "all others".
fn current_memory(effects: u64, llvm_version: Option<u32>) -> u64 {
    // The top byte tells LLVM 21 and 22 from those before, but not from each other.
    let last = match (effects >> 56, llvm_version) {
        (0, _) => 4,
        (_, Some(21)) => 6,
        _ => 10,
    };
    (effects & ((1 << last) - 1) | ((effects >> last & 3) * 0b0101_0101) << last) & 0xfff
}

impl Reader<'_> {
    pub(super) fn attribute_group_block(&mut self) -> Result {
        let mut record = Record::default();
        while self.stream.next_record(&mut record)? {
            if record.code == code::GROUP {
                let fields = &mut record.fields();
                let (id, slot) = (fields.number()?, slot(fields)?);
                let group = fields.each(|fields| Ok((slot, self.attribute(fields)?)))?;
                self.attribute_groups.insert(id, group.into());
            }
        }
        Ok(())
    }

    fn attribute(&mut self, fields: &mut Fields) -> Result<Attribute> {
        let form = fields.number()?;
        if let 3 | 4 = form {
            let key = self.name(fields.until_zero()?);
            return Ok(Attribute::Text(key, if form == 4 { self.name(fields.until_zero()?) } else { Name::EMPTY }));
        }
        let kind = known(fields.number()?, AttributeKind::from_code, "the attribute")?;
        Ok(match form {
            0 | 5 => Attribute::Flag(kind),
            1 => match (kind, fields.number()?) {
                (AttributeKind::Memory, effects) => {
                    Attribute::Number(kind, current_memory(effects, self.llvm_version()))
                }
                (AttributeKind::UwTable, 2) => Attribute::Flag(kind),
                (_, number) => Attribute::Number(kind, number),
            },
            6 => Attribute::Type(kind, self.ty(fields)?),
            7 => {
                let [low, high] = self.range(fields)?;
                Attribute::Range(low, high)
            }
            8 => {
                let (count, _width) = (fields.index()?, fields.number()?);
                let mut bounds = fields.take(count.saturating_mul(2))?;
                Attribute::Initializes(bounds.each(|fields| Ok((fields.signed()?, fields.signed()?)))?)
            }
            _ => return Err(fault(format!("the form of attribute {form} is unknown"))),
        })
    }

    /// A width, and two integers of it.
    pub(super) fn range(&mut self, fields: &mut Fields) -> Result<[Value; 2]> {
        let bits = fields.number()?;
        let ty = self.module.types.intern(Type::int(bits)?);
        let lengths = if bits > 64 { fields.number()? } else { 1 << 32 | 1 };
        let (low, high) = (fields.take(lengths as u32 as usize)?, fields.take(to_index(lengths >> 32))?);
        Ok([low, high].map(|bound| self.module.constant(ty, ConstantKind::Wide(bound.words()))))
    }

    pub(super) fn attribute_block(&mut self) -> Result {
        let mut record = Record::default();
        while self.stream.next_record(&mut record)? {
            let (mut fields, mut entries) = (record.fields(), Vec::new());
            while !fields.is_empty() {
                if record.code == code::LIST_OLD {
                    let slot = slot(&mut fields)?;
                    entries.extend(unpack(fields.number()?).map(|attribute| (slot, attribute)));
                } else {
                    let group = self.attribute_groups.get(&fields.number()?);
                    let group = group.or_fault("an attribute group is not defined")?;
                    self.stream.budget.spend(group.iter().map(|entry| entry.1.weight()).sum())?;
                    entries.extend_from_slice(group);
                }
            }
            self.attribute_lists.push(self.module.attributes(entries));
        }
        Ok(())
    }

    pub(super) fn attribute_list(&mut self, number: u64) -> Result<AttributesId> {
        let id = *self.attribute_lists.get(to_index(number)).or_fault("a list of attributes is not defined")?;
        self.stream.budget.spend(self.module[id].entries().len() as u64 / 4).map(|()| id)
    }
}
