//! Lines and columns in debug information, against the source text that the module has.

use ShaderDebugInfo as Debug;
use rustc_hash::FxHashMap;

use super::debug_info::{kind, literal};
use super::{FIRST, named_operands};
use crate::prelude::*;

/// Adds the lengths of the lines of `text`, whose first line goes on from the last one so far.
fn measure(text: Inst, lengths: &mut Vec<u32>) {
    let bytes = text.operands().find_map(|operand| operand.string()).unwrap_or_default();
    let (mut length, mut previous) = (lengths.pop().unwrap_or(0), 0);
    for &byte in &*bytes {
        match byte {
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => lengths.push(std::mem::take(&mut length)),
            _ => length += 1,
        }
        previous = byte;
    }
    lengths.push(length);
}

pub fn check_lines(cx: &Context) {
    let imports = cx.globals().take_while(|i| i.op() != Op::MemoryModel).filter(|i| i.op() == Op::ExtInstImport);
    let mut sets = imports.filter_map(|i| cx.module.imported_set(i.id()));
    if !sets.any(|set| matches!(set, InstructionSet::ShaderDebugInfo | InstructionSet::OpenClDebugInfo)) {
        return;
    }
    let (mut sources, mut last) = (FxHashMap::<u32, Vec<u32>>::default(), 0);
    for i in cx.instructions() {
        match kind(i) {
            Some(Debug::DebugSource) => {
                last = i.id();
                if let Some(text) = i.optional(FIRST + 1) {
                    measure(text.def(), sources.entry(last).or_default());
                }
            }
            Some(Debug::DebugSourceContinued) => measure(i.arg(FIRST).def(), sources.entry(last).or_default()),
            Some(Debug::DebugLine) => _ = cx.report(range(i, sources.get(&i.word(FIRST)))),
            Some(_) => {
                // A line and a column follow each Source.
                let mut operands = named_operands(i).skip_while(|(name, _)| *name != "Source");
                if let (Some((_, source)), Some(("Line", line)), Some(("Column", column))) =
                    (operands.next(), operands.next(), operands.next())
                {
                    cx.report(place(line, column, sources.get(&source.word())));
                }
            }
            None => {}
        }
    }
}

fn range(i: Inst, lengths: Option<&Vec<u32>>) -> Check {
    let [start, end, from, to] = [1, 2, 3, 4].map(|offset| i.arg(FIRST + offset));
    expect!(start, literal(start) != Some(0), "debug-line", "a line from 1 on");
    expect!(end, literal(end) >= literal(start), "debug-line", "a line no earlier than Line Start");
    let is_backward = literal(end) == literal(start) && literal(to) < literal(from);
    expect!(to, !is_backward, "debug-column", "a column no earlier than Column Start");
    place(start, from, lengths)?;
    place(end, to, lengths)
}

fn place(line: Arg, column: Arg, lengths: Option<&Vec<u32>>) -> Check {
    // Nothing after the last line break is no line.
    let lengths = lengths.map_or(&[][..], |all| all.strip_suffix(&[0]).unwrap_or(all));
    let ([_, ..], Some(number @ 1..)) = (lengths, literal(line)) else { return Ok(()) };
    expect!(line, number as usize <= lengths.len(), "debug-line", "one of the source text's {} lines", lengths.len());
    let end = lengths[number as usize - 1] + 1;
    expect!(column, literal(column) <= Some(end), "debug-column", "at most {end}, where line {number} ends");
    Ok(())
}
