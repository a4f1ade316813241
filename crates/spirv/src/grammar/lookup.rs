//! Finds entries by name and by opcode, through indexes that the compiler builds.

use super::Entry;
use super::generated::tables::{CORE, ENTRIES, SPELLINGS};
use super::rows::{Span, Spelling};
use crate::short::Key;

const EMPTY: u16 = u16::MAX;
const SLOTS: usize = (SPELLINGS.len() * 2).next_power_of_two();
const OPCODES: usize = ENTRIES[CORE.range().end - 1].number as usize + 1;

/// An open-addressed hash table of `SPELLINGS`. Common instructions come first, and so never probe far.
static BY_NAME: [u16; SLOTS] = {
    let mut slots = [EMPTY; SLOTS];
    let mut index = 0;
    while index < SPELLINGS.len() {
        let mut slot = first_slot(SPELLINGS[index].0, &SPELLINGS[index].1.key());
        while slots[slot] != EMPTY {
            slot = (slot + 1) % SLOTS;
        }
        slots[slot] = index as u16;
        index += 1;
    }
    slots
};

static BY_OPCODE: [u16; OPCODES] = {
    let mut entries = [EMPTY; OPCODES];
    let mut index = CORE.range().start;
    while index < CORE.range().end {
        entries[ENTRIES[index].number as usize] = index as u16;
        index += 1;
    }
    entries
};

#[inline(always)]
const fn first_slot(list: u16, name: &Key) -> usize {
    ((name.digest() >> (64 - SLOTS.ilog2())) as usize + list as usize) % SLOTS
}

#[inline(always)]
pub fn by_name(list: Span, name: &Key) -> Option<&'static Entry> {
    let list = list.0 as u16;
    let mut slot = first_slot(list, name);
    loop {
        let &Spelling(owner, text, entry) = SPELLINGS.get(usize::from(BY_NAME[slot]))?;
        if owner == list && text.key() == *name {
            return Some(&ENTRIES[usize::from(entry)]);
        }
        slot = (slot + 1) % SLOTS;
    }
}

#[inline]
pub fn by_opcode(opcode: u16) -> Option<&'static Entry> {
    ENTRIES.get(usize::from(*BY_OPCODE.get(usize::from(opcode))?))
}

/// Every name and alias in a list.
pub fn spellings(list: Span) -> impl Iterator<Item = &'static str> {
    SPELLINGS.iter().filter(move |spelling| list.range().contains(&spelling.2.into())).map(|spelling| spelling.1.text())
}
