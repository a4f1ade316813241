//! What in a file LLVM 3.2 could not read, and so SPIR 1.2 cannot hold.

use std::collections::BTreeSet;

use super::stream::{Entry, Record, Stream};
use super::without_wrapper;
use crate::bitcode::codes::{block, metadata, module};
use crate::fault::Result;

const USE_LISTS: u32 = 18;

/// The kinds of blocks and records that came after LLVM 3.2, such as `record 43 of block 12`.
#[doc(hidden)]
pub fn newer_than_3_2(file: &[u8]) -> std::result::Result<BTreeSet<String>, kferry_base::Diagnostic> {
    walk(file).map_err(|fault| *fault)
}

fn walk(file: &[u8]) -> Result<BTreeSet<String>> {
    let (mut stream, mut record) = (Stream::new(without_wrapper(file)?.1), Record::default());
    let (mut open, mut found) = (Vec::new(), BTreeSet::new());
    loop {
        let entry =
            if open.is_empty() { stream.next_outermost()?.map(Entry::Block) } else { stream.next(&mut record)? };
        match (entry, open.last().copied()) {
            (Some(Entry::Block(block::INFO)), _) => stream.block_info()?,
            (Some(Entry::Block(id @ (8 | 9 | 11 | 12 | 14..=USE_LISTS))), _) => open.push(id),
            (Some(Entry::Block(id)), _) => {
                found.insert(format!("block {id}"));
                stream.skip_block();
            }
            (Some(Entry::Record), Some(id)) if !is_old(id, &record) => {
                found.insert(format!("record {} of block {id}", record.code));
            }
            (Some(Entry::Record), _) => {}
            (None, Some(_)) => open.truncate(open.len() - 1),
            (None, None) => return Ok(found),
        }
    }
}

fn is_old(block: u32, record: &Record) -> bool {
    match (block, record.code) {
        (block::MODULE, module::VERSION) => matches!(record.fields().0, [0 | 1]),
        // One of even length is a function's own.
        (block::ATTACHMENTS, metadata::ATTACHMENT) => record.fields().len() % 2 == 1,
        (block::MODULE, 2..=11)
        | (block::ATTRIBUTES | USE_LISTS, 1)
        | (block::TYPES, 1..=21)
        | (block::SYMBOLS, 1 | 2)
        | (block::CONSTANTS, 1..=23)
        | (block::METADATA, 1 | 4 | 6 | 8..=10)
        | (block::FUNCTION, 1..=13 | 15 | 16 | 19 | 20 | 23 | 24 | 26..=31 | 33..=42) => true,
        _ => false,
    }
}
