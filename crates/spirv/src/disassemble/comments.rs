//! The comments of `--comment` and `--offsets`: headings of sections, and notes at the ends of lines.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::DisassembleOptions;
use super::printer::{GREY, Printer, RESET, pad};
use crate::binary::Instruction;
use crate::grammar::Class;
use crate::spec::Op;

const FIRST_COLUMN: usize = 50;
/// One long line moves the notes of the lines after it no further than this.
const LAST_SHARED_COLUMN: usize = 256;

#[derive(Default)]
pub struct Comments {
    headings_shown: Vec<&'static str>,
    /// The decorations seen so far, by the id that they decorate.
    decorations: FxHashMap<u32, Vec<u8>>,
    /// Where the note of the line above starts; zero if it has none.
    column: usize,
    note: Vec<u8>,
}

impl Comments {
    /// Writes a heading if the instruction starts a function, or is the first of its section.
    pub fn heading(
        &mut self,
        instruction: Instruction,
        printer: Printer,
        options: &DisassembleOptions,
        out: &mut Vec<u8>,
    ) {
        let title = match (instruction.opcode(), section(instruction.opcode())) {
            (Op::Function, _) => {
                out.extend(options.nested_indent.then_some(b'\n'));
                &format!("Function {}", printer.names.of(instruction.words()[2]))
            }
            (_, Some(title)) if !self.headings_shown.contains(&title) => {
                self.headings_shown.push(title);
                title
            }
            _ => return,
        };
        out.push(b'\n');
        pad(options.opcode_column(), out);
        let _ = writeln!(out, "; {title}");
    }

    /// Adds the note, if there is one, to the instruction's line, which starts at `line_start`.
    pub fn end_line(
        &mut self,
        instruction: Instruction,
        printer: Printer,
        options: &DisassembleOptions,
        line_start: usize,
        out: &mut Vec<u8>,
    ) {
        self.note.clear();
        if options.offsets {
            printer.paint(GREY, &mut self.note);
            let _ = write!(self.note, "{:#010x}", instruction.byte_offset());
            printer.paint(RESET, &mut self.note);
        }
        if options.comments {
            self.describe(instruction, printer);
        }
        if self.note.is_empty() {
            self.column = 0;
            return;
        }
        let width = visible_width(&out[line_start..]);
        let column = (width + 2).max(self.column).max(FIRST_COLUMN).next_multiple_of(4);
        self.column = column.min(LAST_SHARED_COLUMN);
        pad(column - width, out);
        out.extend_from_slice(b"; ");
        out.extend_from_slice(&self.note);
    }

    fn describe(&mut self, instruction: Instruction, printer: Printer) {
        let separate = |list: &mut Vec<u8>| list.extend_from_slice(if list.is_empty() { b"" } else { b", " });
        match (instruction.opcode(), instruction.words()) {
            (Op::Name, [_, id, ..]) => {
                separate(&mut self.note);
                let _ = write!(self.note, "id %{id}");
            }
            (Op::Decorate, &[_, id, ..]) => {
                let mut text = Vec::new();
                printer.operands(instruction, 2, &mut text);
                let list = self.decorations.entry(id).or_default();
                separate(list);
                // A line end in a string would end the comment, and spoil the listing.
                list.extend(text[1..].iter().map(|&byte| if b"\r\n".contains(&byte) { b' ' } else { byte }));
            }
            _ => {
                if let Some(list) = instruction.result().and_then(|id| self.decorations.remove(&id)) {
                    separate(&mut self.note);
                    self.note.extend(list);
                }
            }
        }
    }
}

fn section(opcode: Op) -> Option<&'static str> {
    let entry = opcode.entry()?;
    match entry.class()? {
        Class::Debug => Some("Debug Information"),
        Class::Annotation if opcode != Op::DecorationGroup => Some("Annotations"),
        _ if entry.defines_type() && !entry.name().ends_with("INTEL") => Some("Types, variables and constants"),
        _ => None,
    }
}

/// The bytes of a line, without its colour codes.
fn visible_width(line: &[u8]) -> usize {
    let mut parts = line.split(|&byte| byte == b'\x1b');
    let after_code = |part: &[u8]| part.iter().position(|&byte| byte == b'm').map_or(0, |end| part.len() - end - 1);
    parts.next().map_or(0, <[u8]>::len) + parts.map(after_code).sum::<usize>()
}
