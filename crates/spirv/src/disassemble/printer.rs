//! The text of one instruction.

use std::io::Write;

use super::Names;
use crate::binary::{Instruction, decode_string};
use crate::grammar::{self, Category, InstructionSet, OperandKind};
use crate::number::{NumberType, integer};
use crate::short;
use crate::spec::Op;

pub const RESET: &[u8] = b"\x1b[0m";
pub const GREY: &[u8] = b"\x1b[1;30m";
const RED: &[u8] = b"\x1b[31m";
const GREEN: &[u8] = b"\x1b[32m";
const YELLOW: &[u8] = b"\x1b[33m";
const BLUE: &[u8] = b"\x1b[34m";

#[derive(Clone, Copy)]
pub struct Printer<'n> {
    pub names: &'n Names,
    pub color: bool,
}

impl Printer<'_> {
    #[inline]
    pub fn paint(self, code: &[u8], out: &mut Vec<u8>) {
        if self.color {
            out.extend_from_slice(code);
        }
    }

    /// The opcode goes at column `indent` if the result's name leaves room, and then `nesting` further.
    #[inline]
    pub fn instruction(self, instruction: Instruction, indent: usize, nesting: usize, out: &mut Vec<u8>) {
        if let Some(id) = instruction.result() {
            self.paint(BLUE, out);
            pad(indent.saturating_sub(self.names.length(id) + "% = ".len()), out);
            out.push(b'%');
            self.names.print(id, out);
            self.paint(RESET, out);
            out.extend_from_slice(b" = ");
        } else {
            pad(indent, out);
        }
        if nesting != 0 {
            pad(nesting, out);
        }
        if let Some(entry) = instruction.opcode().entry() {
            entry.print_name(out);
        }
        self.operands(instruction, 1, out);
    }

    /// Those from word `first` on, but not the result. Each starts with a space.
    #[inline(always)]
    pub fn operands(self, instruction: Instruction, first: usize, out: &mut Vec<u8>) {
        for (position, kind, word) in instruction.operand_starts() {
            if position < first || kind == OperandKind::IdResult {
                continue;
            } else if kind.is_id() && !self.color {
                out.extend_from_slice(b" %");
                self.names.print(word, out);
            } else {
                out.push(b' ');
                self.operand(&instruction, position, kind, out);
                self.paint(RESET, out);
            }
        }
    }

    #[inline(never)]
    fn operand(self, instruction: &Instruction, position: usize, kind: OperandKind, out: &mut Vec<u8>) {
        let words = &instruction.words()[position..];
        let word = words[0];
        let enumerant = |value, out: &mut Vec<u8>| match kind.enumerants().get(value) {
            Some(entry) => entry.print_name(out),
            // A few masks have no name for zero.
            None => out.extend_from_slice(b"!0"),
        };
        match (kind.category(), kind) {
            (Category::Id, _) => {
                self.paint(YELLOW, out);
                out.push(b'%');
                self.names.print(word, out);
            }
            (Category::BitEnum, _) if word != 0 => {
                for bit in grammar::bits(word) {
                    enumerant(bit, out);
                    out.push(b'|');
                }
                out.pop();
            }
            (Category::BitEnum | Category::ValueEnum, _) => enumerant(word, out),
            (_, OperandKind::LiteralString) => self.string(&decode_string(words), out),
            (_, OperandKind::LiteralSpecConstantOpInteger) => {
                self.paint(RED, out);
                out.extend(Op(word as u16).entry().map_or("", |entry| &entry.name()["Op".len()..]).bytes());
            }
            (_, OperandKind::LiteralExtInstInteger) => {
                self.paint(RED, out);
                let set = instruction.module().imported_set(instruction.words()[position - 1]);
                // SPIRV-Tools' assembler knows the one instruction of this set by its number alone.
                match set.filter(|&set| set != InstructionSet::DebugBreak).and_then(|set| set.instructions().get(word))
                {
                    Some(entry) => entry.print_name(out),
                    None => integer::print(word.into(), out),
                }
            }
            _ => {
                self.paint(RED, out);
                match kind {
                    OperandKind::LiteralInteger => integer::print(word.into(), out),
                    OperandKind::LiteralFloat => NumberType::F32.print(words, out),
                    _ => instruction.literal_type().unwrap_or(NumberType::U32).print(words, out),
                }
                self.paint(RESET, out);
            }
        }
    }

    fn string(self, text: &[u8], out: &mut Vec<u8>) {
        out.push(b'"');
        self.paint(GREEN, out);
        let mut copied = 0;
        for special in memchr::memchr2_iter(b'"', b'\\', text) {
            out.extend_from_slice(&text[copied..special]);
            out.push(b'\\');
            copied = special;
        }
        out.extend_from_slice(&text[copied..]);
        self.paint(RESET, out);
        out.push(b'"');
    }
}

#[inline(always)]
pub fn pad(spaces: usize, out: &mut Vec<u8>) {
    if spaces <= 16 { short::append_part(&[b' '; 16], spaces, out) } else { out.resize(out.len() + spaces, b' ') }
}

/// The form that any instruction can take.
pub fn print_raw(instruction: Instruction, out: &mut Vec<u8>) {
    let _ = write!(out, "OpUnknown({}, {})", instruction.opcode().0, instruction.words().len());
    for &word in &instruction.words()[1..] {
        out.push(b' ');
        integer::print(word.into(), out);
    }
}
