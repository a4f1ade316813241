//! Attributes: as LLVM 3.2's bits if all of them fit, or else in groups.

use super::{Writer, Written, refuse};
use crate::bitcode::codes::{OLD_ATTRIBUTE_BITS, attribute, block};
use crate::{Attribute, AttributeKind, Attributes, Slot};

impl Writer<'_> {
    /// A list's number in the file is its id, since list 0 is the empty one.
    pub(super) fn attributes(&mut self) -> Written {
        let lists = &self.module.attribute_lists()[1..];
        if lists.is_empty() {
            return Ok(());
        }
        let (code, records) = match lists.iter().map(old_list).collect() {
            Some(records) => (attribute::LIST_OLD, records),
            None => (attribute::LIST, self.groups(lists)?),
        };
        self.stream.enter(block::ATTRIBUTES);
        records.iter().for_each(|record| self.stream.record(code, record));
        self.stream.leave();
        Ok(())
    }

    /// Gives each list as the numbers of its groups.
    fn groups(&mut self, lists: &[Attributes]) -> Written<Vec<Vec<u64>>> {
        let (mut records, mut count) = (vec![Vec::new(); lists.len()], 0);
        self.stream.enter(block::ATTRIBUTE_GROUPS);
        for (list, numbers) in lists.iter().zip(&mut records) {
            for group in slots(list) {
                count += 1;
                numbers.push(count);
                let mut record = vec![count, index(group[0].0)];
                for (_, attribute) in group {
                    match (as_flag(attribute), attribute) {
                        (Some(kind), _) => record.extend([0, kind.code()]),
                        (None, &Attribute::Number(kind, number)) => record.extend([1, kind.code(), number]),
                        _ => return refuse("this attribute"),
                    }
                }
                self.stream.record(attribute::GROUP, &record);
            }
        }
        self.stream.leave();
        Ok(records)
    }
}

fn slots(list: &Attributes) -> impl Iterator<Item = &[(Slot, Attribute)]> {
    list.entries().chunk_by(|a, b| a.0 == b.0)
}

fn index(slot: Slot) -> u64 {
    match slot {
        Slot::Function => u32::MAX.into(),
        Slot::Result => 0,
        Slot::Parameter(place) => u64::from(place) + 1,
    }
}

/// The type of `byval` and `sret` is the pointee, which a reader finds by itself.
fn as_flag(attribute: &Attribute) -> Option<AttributeKind> {
    match *attribute {
        Attribute::Flag(kind) | Attribute::Type(kind @ (AttributeKind::ByVal | AttributeKind::SRet), _) => Some(kind),
        _ => None,
    }
}

/// Pairs of a slot's index and its bits, in rising order.
fn old_list(list: &Attributes) -> Option<Vec<u64>> {
    let bits = |attribute: &Attribute| match *attribute {
        Attribute::Number(AttributeKind::Align, bytes @ ..0x1_0000) => Some(bytes << 16),
        _ => OLD_ATTRIBUTE_BITS.iter().find(|row| Some(row.1) == as_flag(attribute)).map(|row| 1 << row.0),
    };
    let pair = |group: &[(Slot, Attribute)]| {
        Some([index(group[0].0), group.iter().try_fold(0, |all, entry| Some(all | bits(&entry.1)?))?])
    };
    let mut pairs = slots(list).map(pair).collect::<Option<Vec<_>>>()?;
    pairs.sort_unstable();
    Some(pairs.concat())
}
