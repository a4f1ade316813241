//! Lexemes back to text: the output of `-E`.

use std::io::Write;

use super::lexeme::{LINE_START, SPACE};
use super::{Lexeme, Position, Preprocessed, Symbols};
use crate::Kind;

/// A longer gap gets a line marker in place of empty lines.
const MAX_EMPTY_LINES: u32 = 8;
const MAX_INDENT: u32 = 120;

impl Preprocessed {
    /// The output of `-E`, or without `line_markers` of `-E -P`. It lexes to the same tokens.
    pub fn text(&self, symbols: &Symbols, line_markers: bool) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.lexemes.len() * 4);
        // The file and line that a reader of the markers takes the current line to be.
        let mut current = (self.sources.files.first().map_or("", |file| &file.name), 1);
        if line_markers {
            write_marker(&mut out, current);
        }
        let mut previous: Option<Lexeme> = None;
        let mut in_pragma = false;
        for &lexeme in &self.lexemes {
            if lexeme.is_end() {
                if previous.take().is_some() {
                    end_line(&mut out);
                    current.1 += 1;
                }
                in_pragma = false;
                continue;
            }
            let spelling = lexeme.spelling(symbols);
            // At the start of a line, a `#` would become a directive.
            let starts_line = lexeme.flags & LINE_START != 0 && !in_pragma && lexeme.kind != Kind::Hash;
            match previous {
                Some(previous) if !starts_line && lexeme.kind != Kind::Pragma && !is_open_quote(previous, symbols) => {
                    if lexeme.flags & (SPACE | LINE_START) != 0 || would_join(previous, &out, spelling) {
                        out.push(b' ');
                    }
                }
                _ => {
                    if previous.is_some() {
                        end_line(&mut out);
                        current.1 += 1;
                    }
                    let position = self.sources.position(lexeme.place);
                    if line_markers {
                        move_to(&mut out, current, position);
                    }
                    current = (position.file, u64::from(position.line));
                    if lexeme.kind != Kind::Pragma {
                        out.resize(out.len() + (position.column - 1).min(MAX_INDENT) as usize, b' ');
                    }
                }
            }
            out.extend_from_slice(spelling);
            in_pragma |= lexeme.kind == Kind::Pragma;
            previous = Some(lexeme);
        }
        out
    }
}

fn end_line(out: &mut Vec<u8>) {
    // A stray backslash must not splice the lines.
    if out.ends_with(b"\\") {
        out.extend_from_slice(b"/**/");
    }
    out.push(b'\n');
}

fn move_to(out: &mut Vec<u8>, (file, line): (&str, u64), position: Position<'_>) {
    match u64::from(position.line).checked_sub(line) {
        Some(gap) if gap <= u64::from(MAX_EMPTY_LINES) && file == position.file => {
            out.resize(out.len() + gap as usize, b'\n');
        }
        _ => write_marker(out, (position.file, position.line.into())),
    }
}

fn write_marker(out: &mut Vec<u8>, (file, line): (&str, u64)) {
    let _ = write!(out, "# {line} ");
    out.extend(string_literal(file));
    out.push(b'\n');
}

pub fn string_literal(text: &str) -> Vec<u8> {
    let mut out = vec![b'"'];
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            ..b' ' => _ = write!(out, "\\{byte:03o}"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
    out
}

/// Such a token takes the rest of its line.
fn is_open_quote(lexeme: Lexeme, symbols: &Symbols) -> bool {
    lexeme.kind == Kind::Other && matches!(symbols.text(lexeme.symbol), [b'"' | b'\'' | b'L', ..])
}

/// Whether `next` might lex differently right after `out`, which ends with `previous`.
fn would_join(previous: Lexeme, out: &[u8], next: &[u8]) -> bool {
    let (Some(&last), Some(&first)) = (out.last(), next.first()) else { return false };
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..);
    match (last, first) {
        _ if previous.kind == Kind::Number => {
            is_word(first) || b".'".contains(&first) || b"eEpP".contains(&last) && b"+-".contains(&first)
        }
        _ if is_word(last) => is_word(first) || b"\"'".contains(&first),
        (b'.', b'.' | b'0'..=b'9') | (b'/', b'*') | (b'-' | b':' | b'%', b'>') => true,
        (b'<' | b'%', b':') | (b'<' | b':', b'%') => true,
        (_, b'=') => b"+-*/%&|^<>=!".contains(&last),
        _ => last == first && b"+-&|<>#/:?".contains(&last),
    }
}
