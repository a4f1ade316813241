//! What lies between tokens: comments and line splices.

use std::ops::Range;

/// The comments in a gap between two tokens.
pub fn comments(source: &[u8], gap: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = gap.start;
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'/', source.get(at..gap.end)?)?;
        let second = skip_splices(source, start + 1);
        at = match source.get(second)? {
            b'/' => line_comment_end(source, second),
            _ => block_comment_end(source, second + 1)?,
        };
        Some(start..at)
    })
}

/// Steps over any backslash-newline pairs at `at`. Like gcc and clang, it allows spaces between the two.
#[inline]
pub fn skip_splices(source: &[u8], mut at: usize) -> usize {
    while source.get(at) == Some(&b'\\') {
        let line_end = at + 1 + source[at + 1..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        match source[line_end..] {
            [b'\r', b'\n', ..] => at = line_end + 2,
            [b'\r' | b'\n', ..] => at = line_end + 1,
            _ => break,
        }
    }
    at
}

/// The length of the no-break or other Unicode space that `text` starts with. Clang takes them as spaces too.
pub fn foreign_space(text: &[u8]) -> Option<usize> {
    match text {
        [0xA0, ..] => Some(1),
        [0xC2, 0xA0, ..] => Some(2),
        [0xE2, 0x80, 0x80..=0x8A | 0xAF, ..] | [0xE3, 0x80, 0x80, ..] => Some(3),
        _ => None,
    }
}

/// The line end that closes a `//` comment.
pub fn line_comment_end(source: &[u8], mut at: usize) -> usize {
    loop {
        let end = memchr::memchr2(b'\n', b'\r', &source[at..]).map_or(source.len(), |length| at + length);
        match source[at..end].trim_ascii_end() {
            [text @ .., b'\\'] if end < source.len() && !ends_in_lead_byte(text) => {
                at = skip_splices(source, at + text.len()).max(end);
            }
            _ => return end,
        }
    }
}

/// In GBK and Shift-JIS, the second byte of a character can be a backslash.
pub fn ends_in_lead_byte(text: &[u8]) -> bool {
    text.last().is_some_and(|&byte| byte > 0x80) && str::from_utf8(text).is_err()
}

/// Just past the `*/` of a comment whose text starts at `at`.
pub fn block_comment_end(source: &[u8], at: usize) -> Option<usize> {
    // Slashes are far rarer than stars in comments.
    memchr::memchr_iter(b'/', &source[at..])
        .find(|&length| ends_in_star(&source[at..at + length]))
        .map(|length| at + length + 1)
}

fn ends_in_star(mut text: &[u8]) -> bool {
    while let Some(line) = text.strip_suffix(b"\\\n").or(text.strip_suffix(b"\\\r\n")) {
        text = line;
    }
    text.ends_with(b"*")
}
