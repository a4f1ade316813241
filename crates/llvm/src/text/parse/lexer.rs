//! Cuts text into tokens.

use std::ops::Range;

use crate::fault::{Result, fault};
use crate::text::is_plain;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A keyword, a type such as `i32`, or `...`.
    Word,
    /// Starts with a digit or a sign.
    Number,
    String,
    /// A word, a number or a string before a colon, which is not in the token's text.
    Label,
    /// These and the next three start with their signs: `%`, `@`, `$`, `!` and `#`.
    Local,
    Global,
    Comdat,
    /// A `!` before a string or a brace is a mark.
    Metadata,
    Hash,
    Mark(u8),
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    start: u32,
    end: u32,
}

impl Token {
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The last token is the end.
pub fn tokens(source: &[u8]) -> Result<Vec<Token>> {
    let mut tokens = Vec::with_capacity(source.len() / 5);
    let mut next = if source.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let run = |from: usize, goes_on: fn(u8) -> bool| {
        source[from..].iter().position(|&byte| !goes_on(byte)).map_or(source.len(), |length| from + length)
    };
    while let Some(&first) = source.get(next) {
        let start = next;
        let error = |message: &str| Box::new(fault(message).at(start..start + 1));
        let quoted = |quote: usize| {
            let end = run(quote + 1, |byte| byte != b'"') + 1;
            if end <= source.len() { Ok(end) } else { Err(error("this string has no end")) }
        };
        let second = source.get(start + 1).copied().unwrap_or(0);
        next += 1;
        let mut kind = match first {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b';' => {
                next = run(next, |byte| byte != b'\n' && byte != b'\r');
                continue;
            }
            b'/' if second == b'*' => {
                let length = source[start + 2..].windows(2).position(|pair| pair == b"*/");
                next = start + 4 + length.ok_or_else(|| error("this comment has no end"))?;
                continue;
            }
            b'"' => {
                next = quoted(start)?;
                Kind::String
            }
            b'%' | b'@' | b'$' | b'#' => {
                next = if second == b'"' { quoted(next)? } else { run(next, is_plain) };
                match first {
                    _ if next == start + 1 => return Err(error("a name or a number must follow this")),
                    b'%' => Kind::Local,
                    b'@' => Kind::Global,
                    b'$' => Kind::Comdat,
                    _ => Kind::Hash,
                }
            }
            b'!' if is_plain(second) || second == b'\\' => {
                next = run(next, |byte| is_plain(byte) || byte == b'\\');
                Kind::Metadata
            }
            b'0'..=b'9' | b'-' | b'+' => {
                next = run(next, is_plain);
                if matches!(source.get(next - 1..=next), Some([b'e' | b'E', b'+'])) {
                    next = run(next + 1, is_plain);
                }
                Kind::Number
            }
            _ if is_plain(first) => {
                next = run(next, is_plain);
                Kind::Word
            }
            b'=' | b',' | b'*' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'!' | b'|' | b'^' | b':' => {
                Kind::Mark(first)
            }
            0 | 0xfe | 0xff if tokens.len() < 2 => return Err(error("this is neither LLVM bitcode nor text in UTF-8")),
            _ => return Err(error("this character cannot be here")),
        };
        let end = next;
        if matches!(kind, Kind::Word | Kind::Number | Kind::String | Kind::Comdat) && source.get(next) == Some(&b':') {
            (kind, next) = (Kind::Label, next + 1);
        }
        tokens.push(Token { kind, start: start as u32, end: end as u32 });
    }
    let end = tokens.last().map_or(0, |last| last.end);
    tokens.push(Token { kind: Kind::End, start: end, end });
    Ok(tokens)
}

/// Takes off any quotes, and decodes `\XX` and `\\`.
pub fn unescape(text: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let mut rest = if let [b'"', inner @ .., b'"'] = text { inner } else { text };
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let (mut bytes, digit) = (Vec::with_capacity(rest.len()), |byte: u8| char::from(byte).to_digit(16));
    while let Some(&first) = rest.first() {
        let code = if let [b'\\', high, low, ..] = *rest { digit(high).zip(digit(low)) } else { None };
        bytes.push(code.map_or(first, |(high, low)| (high << 4 | low) as u8));
        rest = &rest[if code.is_some() {
            3
        } else if rest.starts_with(b"\\\\") {
            2
        } else {
            1
        }..];
    }
    bytes.into()
}
