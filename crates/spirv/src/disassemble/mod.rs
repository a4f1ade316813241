//! From a module to assembly text, laid out as SPIRV-Tools lays it out.

mod blocks;
mod comments;
mod names;
mod printer;

use std::io::{self, Write};

use crate::binary::{Instruction, Module, Unknown, decode_string};
use crate::spec::Op;
use crate::{grammar, limits};
use comments::Comments;
pub use names::Names;
use printer::{Printer, pad, print_raw};

/// With the bound after it, this tells the assembler that raw words in the listing refer to its ids.
pub const KEPT_IDS_NOTE: &str = "; Ids keep their numbers, which OpUnknown may use. Bound: ";

/// Text is handed on in pieces of about this size, so that it stays in the cache.
const PIECE_BYTES: usize = 1 << 16;

/// How [`disassemble`] lays out a listing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DisassembleOptions {
    /// Start with the header, as comments. On by default.
    pub header: bool,
    /// Line up the opcodes. On by default.
    pub indent: bool,
    /// Use [`Names::friendly`]. On by default.
    pub friendly_names: bool,
    /// Write a terminal's colour codes.
    pub color: bool,
    /// Indent blocks by their depth in structured control flow.
    pub nested_indent: bool,
    /// List blocks in the order of structured control flow.
    pub reorder_blocks: bool,
    /// Note each instruction's byte offset.
    pub offsets: bool,
    /// Give sections headings, and note each id's decorations.
    pub comments: bool,
    /// If the module has [`Unknown`] instructions, show ids by number and tell the assembler to keep
    /// them, so that the listing gives the same words back. On by default.
    pub keep_ids_for_unknowns: bool,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            header: true,
            indent: true,
            friendly_names: true,
            color: false,
            nested_indent: false,
            reorder_blocks: false,
            offsets: false,
            comments: false,
            keep_ids_for_unknowns: true,
        }
    }
}

impl DisassembleOptions {
    fn opcode_column(&self) -> usize {
        if self.indent { 15 } else { 0 }
    }
}

/// Writes the listing in large pieces, so `sink` needs no buffer. Only `sink` can make this fail.
pub fn disassemble(module: &Module, options: &DisassembleOptions, sink: &mut dyn Write) -> io::Result<()> {
    let keeps_ids = options.keep_ids_for_unknowns && module.unknowns().len() != 0;
    let names = if options.friendly_names && !keeps_ids { Names::friendly(module) } else { Names::numeric() };
    let printer = Printer { names: &names, color: options.color };
    let out = Vec::with_capacity(PIECE_BYTES + 1024);
    let mut listing = Listing { options, printer, comments: Comments::default(), out, sink };
    if options.header {
        listing.header(module)?;
    }
    if keeps_ids {
        writeln!(listing.out, "{KEPT_IDS_NOTE}{}", module.header().bound)?;
    }
    listing.instructions(module)?;
    listing.sink.write_all(&listing.out)
}

struct Listing<'a> {
    options: &'a DisassembleOptions,
    printer: Printer<'a>,
    comments: Comments,
    out: Vec<u8>,
    sink: &'a mut dyn Write,
}

impl Listing<'_> {
    fn header(&mut self, module: &Module) -> io::Result<()> {
        let header = module.header();
        let (tool, tool_version) = ((header.generator >> 16) as u16, header.generator as u16);
        let tool = grammar::generator_name(tool).map_or_else(|| format!("Unknown({tool})"), str::to_owned);
        writeln!(self.out, "; SPIR-V\n; Version: {}\n; Generator: {tool}; {tool_version}", header.version)?;
        writeln!(self.out, "; Bound: {}\n; Schema: {}", header.bound, header.schema)
    }

    fn instructions(&mut self, module: &Module) -> io::Result<()> {
        let by_blocks = self.options.nested_indent || self.options.reorder_blocks;
        let (mut index, count) = (0, module.instructions().len());
        while index < count {
            let instruction = module.instruction(index);
            if by_blocks && instruction.opcode() == Op::Label {
                let end =
                    (index..count).find(|&at| module.instruction(at).opcode() == Op::FunctionEnd).unwrap_or(count);
                for block in blocks::arrange(module, index..end, self.options.reorder_blocks) {
                    self.block(module, block)?;
                }
                index = end;
            } else {
                self.line(instruction, 0)?;
                index += 1;
            }
        }
        Ok(())
    }

    fn block(&mut self, module: &Module, block: blocks::Block) -> io::Result<()> {
        let step = if self.options.nested_indent { 2 } else { 0 };
        self.out.extend(self.options.nested_indent.then_some(b'\n'));
        for index in block.instructions.clone() {
            let level = block.level as usize + usize::from(index != block.instructions.start);
            self.line(module.instruction(index), level * step)?;
        }
        Ok(())
    }

    #[inline]
    fn line(&mut self, instruction: Instruction, nesting: usize) -> io::Result<()> {
        let (options, printer, out) = (self.options, self.printer, &mut self.out);
        if let Some(unknown) = instruction.unknown() {
            pad(options.opcode_column(), out);
            print_raw(instruction, out);
            write!(out, "  ; {}", explain(instruction, unknown, options))?;
        } else {
            if options.comments {
                self.comments.heading(instruction, printer, options, out);
            }
            let line_start = out.len();
            printer.instruction(instruction, options.opcode_column(), nesting, out);
            if options.comments || options.offsets {
                self.comments.end_line(instruction, printer, options, line_start, out);
            }
        }
        out.push(b'\n');
        if out.len() >= PIECE_BYTES {
            self.sink.write_all(out)?;
            out.clear();
        }
        Ok(())
    }
}

#[cold]
fn explain(instruction: Instruction, unknown: Unknown, options: &DisassembleOptions) -> String {
    if !options.keep_ids_for_unknowns {
        return "note: ID bound may be incorrect after reassembly".to_owned();
    }
    let place = if options.offsets { format!("{:#010x}, ", instruction.byte_offset()) } else { String::new() };
    match (instruction.opcode().entry(), unknown) {
        (_, Unknown::InstructionSet) => {
            format!("{place}import of the {unknown} {:?}", limits::excerpt(&decode_string(&instruction.words()[2..])))
        }
        (Some(entry), _) => format!("{place}{} with {unknown}", entry.name()),
        (None, _) => format!("{place}{unknown}"),
    }
}
