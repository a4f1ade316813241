//! From the bytes of a file to words.

use std::borrow::Cow;

use kferry_base::Diagnostic;

use super::MAGIC;
use crate::number::integer::parse_digits;
use crate::{decode_text, limits};

/// Reads a module in either byte order, or as hexadecimal text. The words are borrowed where they can be.
pub fn read_words(bytes: &[u8]) -> Result<Cow<'_, [u32]>, Diagnostic> {
    let (words, damage) = read_words_up_to_damage(bytes)?;
    damage.map_or(Ok(words), Err)
}

/// Of a module that ends within a word, gives the whole words, and that damage.
pub fn read_words_up_to_damage(bytes: &[u8]) -> Result<(Cow<'_, [u32]>, Option<Diagnostic>), Diagnostic> {
    if bytes.len() > limits::INPUT_BYTES {
        return Err(limits::input_too_large());
    }
    if !has_magic(bytes) {
        let text = decode_text(bytes);
        let decoded = decode_hex(&text).unwrap_or_else(|| Err(identify(bytes, &text)))?;
        return read_words_up_to_damage(&decoded).map(|(words, damage)| (words.into_owned().into(), damage));
    }
    let (whole, rest) = bytes.as_chunks();
    let words = match bytemuck::try_cast_slice(bytes) {
        Ok(words @ [MAGIC, ..]) => Cow::Borrowed(words),
        _ if bytes.starts_with(&MAGIC.to_le_bytes()) => whole.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        _ => whole.iter().map(|&word| u32::from_be_bytes(word)).collect(),
    };
    if rest.is_empty() {
        return Ok((words, None));
    }
    let message = format!("at byte {:#x}: the file ends within a word", bytes.len() - rest.len());
    let advice = "It was cut short, or was written or copied as text.";
    Ok((words, Some(Diagnostic::error("partial-word", message).with_advice(advice))))
}

fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

/// What a file is, if it is one of the binary kinds that get mistaken for a listing.
pub fn looks_binary(bytes: &[u8]) -> Option<&'static str> {
    if has_magic(bytes) { Some("a SPIR-V binary") } else { is_bitcode(bytes).then_some("LLVM bitcode") }
}

fn identify(bytes: &[u8], text: &[u8]) -> Diagnostic {
    let has = |needle: &str| memchr::memmem::find(text, needle.as_bytes()).is_some();
    let (what, advice) = if bytes.is_empty() {
        return Diagnostic::error("not-spirv", "the input is empty");
    } else if is_bitcode(bytes) {
        ("LLVM bitcode", "`kferry dis` shows it, and `kferry llvm` translates it.")
    } else if bytes.starts_with(b"\x7FELF") {
        ("an ELF file", "If it holds SPIR-V, extract the module first.")
    } else if has_magic(text) {
        (
            "a module that was damaged by being saved as text",
            "Write it with -o; PowerShell's `>` changes binary output.",
        )
    } else if text.iter().any(|&byte| byte < b'\t') {
        ("an unknown kind of file", "A module starts with the word 0x07230203.")
    } else if has("; SPIR-V") || has("OpCapability ") || has("OpMemoryModel ") {
        ("SPIR-V assembly text", "`kferry as` assembles it.")
    } else if has("0x07230203") {
        ("source code that holds a module", "Keep only the module's numbers; those can be read.")
    } else if has("; ModuleID")
        || has("target triple")
        || has("target datalayout")
        || has("\ndefine ")
        || text.starts_with(b"define ")
    {
        ("LLVM IR text", "`kferry llvm` translates it.")
    } else {
        ("text", "If it is a shader or a kernel, compile it first.")
    };
    Diagnostic::error("not-spirv", format!("this is {what}, not a SPIR-V binary")).with_advice(advice)
}

/// Hexadecimal text is numbers with `0x` or `x` before each, or bare digits. The magic number at its
/// start tells whether the numbers are words or bytes; without it, this gives `None`.
fn decode_hex(text: &[u8]) -> Option<Result<Vec<u8>, Diagnostic>> {
    let tokens = || text.split(|byte| byte.is_ascii_whitespace() || *byte == b',').filter(|token| !token.is_empty());
    let first = tokens().next()?;
    let bytes_each = without_prefix(first).map(|digits| if digits.len() > 2 { 4 } else { 1 });
    let mut bytes = Vec::new();
    for token in tokens() {
        let decoded = match bytes_each {
            Some(size) => without_prefix(token).and_then(|digits| push_number(digits, size, &mut bytes)),
            None => token.chunks(2).try_for_each(|pair| push_number(pair.get(..2)?, 1, &mut bytes)),
        };
        if decoded.is_none() {
            let line = kferry_base::LineIndex::new(text).line_of(token.as_ptr().addr() - text.as_ptr().addr());
            let message =
                format!("on line {line}: `{}` is not written like the numbers before it", limits::excerpt(token));
            return has_magic(&bytes).then(|| Err(Diagnostic::error("bad-hex", message)));
        }
    }
    has_magic(&bytes).then_some(Ok(bytes))
}

fn without_prefix(token: &[u8]) -> Option<&[u8]> {
    match token {
        [b'0', b'x' | b'X', digits @ ..] | [b'x' | b'X', digits @ ..] => Some(digits),
        _ => None,
    }
}

fn push_number(digits: &[u8], size: usize, bytes: &mut Vec<u8>) -> Option<()> {
    let value = parse_digits(digits, 16).ok().filter(|value| value >> (8 * size) == 0)?;
    bytes.extend(&value.to_le_bytes()[..size]);
    Some(())
}
