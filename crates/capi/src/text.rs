//! The assembler and the disassembler.

use std::ffi::{c_char, c_int};

use kferry_base::Diagnostic;
use kferry_spirv::{AssembleOptions, DisassembleOptions, assemble, disassemble};

use crate::boundary::{Out, guarded, required, slice};
use crate::buffers::{Binary, Text};
use crate::context::{Call, Context, DiagnosticOut};
use crate::message::{Failure, Position};
use crate::module::{Unknowns, Words};
use crate::status::Status;

// `spv_text_to_binary_options_t`.
const PRESERVE_NUMERIC_IDS: u32 = 1 << 1;

// `spv_binary_to_text_options_t`.
const PRINT: u32 = 1 << 1;
const COLOR: u32 = 1 << 2;
const INDENT: u32 = 1 << 3;
const SHOW_BYTE_OFFSET: u32 = 1 << 4;
const NO_HEADER: u32 = 1 << 5;
const FRIENDLY_NAMES: u32 = 1 << 6;
const COMMENT: u32 = 1 << 7;
const NESTED_INDENT: u32 = 1 << 8;
const REORDER_BLOCKS: u32 = 1 << 9;
const HANDLE_UNKNOWN_OPCODES: u32 = 1 << 10;

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvTextToBinary(
    context: Option<&Context>,
    text: *const c_char,
    length: usize,
    binary: Out<Box<Binary>>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the caller's promise is the same.
    unsafe { spvTextToBinaryWithOptions(context, text, length, 0, binary, diagnostic) }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvTextToBinaryWithOptions(
    context: Option<&Context>,
    text: *const c_char,
    length: usize,
    bits: u32,
    binary: Out<Box<Binary>>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the header asks for `length` bytes.
    let text = (!text.is_null()).then(|| unsafe { slice(text.cast::<u8>(), length) });
    let call = Call::new(context, diagnostic).reading_text();
    let outcome = guarded(|| {
        let mut options = AssembleOptions::default();
        options.version = Some(call.env()?.spirv_version());
        options.preserve_numeric_ids = bits & PRESERVE_NUMERIC_IDS != 0;
        options.refuse_newer_instructions = true;
        let text = text.ok_or_else(|| Failure::new(Status::INVALID_TEXT, "the pointer to the text is null"))?;
        required(binary, "the result")?.write(Binary::of_words(words_of(text, &options)?));
        Ok(())
    });
    call.finish(outcome)
}

/// Callers pass whole buffers, so the text ends at a terminator. It may be empty.
fn words_of(text: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, Failure> {
    let text = std::ffi::CStr::from_bytes_until_nul(text).map_or(text, |text| text.to_bytes());
    assemble(if text.is_empty() { b"\n" } else { text }, options).map_err(|mut errors| refusal(errors.remove(0), text))
}

fn refusal(error: Diagnostic, text: &[u8]) -> Failure {
    let status = match error.code {
        "unknown-opcode" | "unknown-mask" | "too-new" => Status::INVALID_LOOKUP,
        "no-literal" => Status::INTERNAL,
        _ => Status::INVALID_TEXT,
    };
    let index = error.span.as_ref().map_or(0, |span| span.start);
    let mut lines = text[..index].rsplit(|&byte| byte == b'\n');
    let column = lines.next().map_or(0, <[u8]>::len);
    Failure::of(status, error).at(Position { line: lines.count(), column, index })
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvBinaryToText(
    context: Option<&Context>,
    words: *const u32,
    count: usize,
    bits: u32,
    text: Out<Box<Text>>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the header asks for `count` words.
    let words = unsafe { Words::new(words, count) };
    let call = Call::new(context, diagnostic);
    let outcome = guarded(|| {
        call.env()?;
        let unknowns = if bits & HANDLE_UNKNOWN_OPCODES != 0 { Unknowns::Keep } else { Unknowns::Refuse };
        let mut listing = Vec::new();
        disassemble(&words.module(unknowns)?, &layout(bits), &mut listing).expect("memory takes every write");
        if bits & PRINT != 0 {
            print(listing);
        } else {
            required(text, "the result")?.write(Text::of_bytes(listing));
        }
        Ok(())
    });
    call.finish(outcome)
}

fn layout(bits: u32) -> DisassembleOptions {
    let has = |bit| bits & bit != 0;
    let mut options = DisassembleOptions::default();
    options.color = has(COLOR);
    options.indent = has(INDENT);
    options.offsets = has(SHOW_BYTE_OFFSET);
    options.header = !has(NO_HEADER);
    options.friendly_names = has(FRIENDLY_NAMES);
    options.comments = has(COMMENT);
    options.nested_indent = has(NESTED_INDENT);
    options.reorder_blocks = has(REORDER_BLOCKS);
    options.keep_ids_for_unknowns = false;
    options
}

/// It goes through C's `stdout`, to stay in order with what the caller prints.
fn print(mut listing: Vec<u8>) {
    unsafe extern "C" {
        fn puts(line: *const c_char) -> c_int;
    }
    // `puts` gives the last line its end back.
    if let Some(line_end) = listing.last_mut() {
        *line_end = 0;
        // SAFETY: it has its terminator now.
        unsafe { puts(listing.as_ptr().cast()) };
    }
}
