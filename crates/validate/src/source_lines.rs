//! Finds the line of source that the module's debug information gives for an instruction.

use kferry_spirv::grammar::InstructionSet;
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use crate::SourceLine;
use crate::context::{Context, Inst};

/// Goes through the module once, so instructions must be asked about in their order.
pub struct SourceLines<'c> {
    cx: &'c Context<'c>,
    /// The first instruction that has not been looked at.
    next: usize,
    /// The `OpLine` or `DebugLine` that is in force.
    marker: Option<Inst<'c>>,
    /// By the id of the file's name or `DebugSource`, its lines by number.
    files: FxHashMap<u32, FxHashMap<u32, String>>,
}

fn is_debug(i: Inst, name: &str) -> bool {
    matches!(i.extended(), Some((InstructionSet::ShaderDebugInfo, _))) && i.name() == name
}

impl<'c> SourceLines<'c> {
    pub fn new(cx: &'c Context<'c>) -> Self {
        Self { cx, next: 0, marker: None, files: FxHashMap::default() }
    }

    pub fn of(&mut self, index: usize) -> Option<SourceLine> {
        for i in (self.next..index).map(|index| self.cx.at(index)) {
            if i.op() == Op::Line || is_debug(i, "DebugLine") {
                self.marker = Some(i);
            } else if i.op() == Op::NoLine || i.ends_block() || is_debug(i, "DebugNoLine") {
                self.marker = None;
            }
        }
        self.next = index;
        let marker = self.marker?;
        let (source, name, line, column) = if marker.op() == Op::Line {
            (marker.arg(1).def(), marker.arg(1).def(), marker.word(2), marker.word(3))
        } else {
            let source = marker.arg(5).def();
            (source, source.arg(5).def(), marker.arg(6).int()? as u32, marker.arg(8).int()? as u32)
        };
        let file = name.string();
        let lines = self.files.entry(source.id()).or_insert_with(|| numbered(&text_of(source), &file));
        Some(SourceLine { text: lines.get(&line).cloned(), file, line, column })
    }
}

/// `source` is the `OpString` of a file's name, or a `DebugSource`.
fn text_of(source: Inst) -> String {
    if source.op() == Op::String {
        let names_it = |i: &Inst| i.op() == Op::Source && i.word(3) == source.id();
        let more = |i: &Inst| i.op() == Op::SourceContinued;
        let first = source.cx.globals().find(names_it);
        return std::iter::successors(first, |i| Some(i.next()).filter(more)).map(Inst::string).collect();
    }
    let more = |i: &Inst| is_debug(*i, "DebugSourceContinued");
    let rest = std::iter::successors(Some(source), |i| Some(i.next()).filter(more)).skip(1).map(|i| i.arg(5));
    [source.arg(6)].into_iter().chain(rest).map(|text| text.def().string()).collect()
}

/// Follows `#line`, which front ends put after their own preamble.
fn numbered(text: &str, file: &str) -> FxHashMap<u32, String> {
    let (mut lines, mut number, mut is_own) = (FxHashMap::default(), 1u32, true);
    for line in text.lines() {
        let directive = line.trim().strip_prefix("#line ").map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
        if let Some((Ok(next), name)) = directive.map(|(next, name)| (next.parse(), name.trim())) {
            is_own = name.strip_prefix('"').map_or(is_own, |name| name.trim_end_matches('"') == file);
            number = next;
            continue;
        }
        if is_own {
            lines.insert(number, line.to_owned());
        }
        number = number.wrapping_add(1);
    }
    lines
}
