//! Translation phases 1 and 2: trigraphs and line splices go before anything is scanned.

use memchr::{memchr_iter, memmem, memrchr2};

use crate::trivia::ends_in_lead_byte;

#[derive(Default)]
pub struct Edits {
    /// After each edit, the offsets in the new text and in the old.
    shifts: Vec<(u32, u32)>,
    /// Where the new text has a character that was a trigraph.
    trigraphs: Vec<u32>,
}

impl Edits {
    pub fn original_offset(&self, offset: usize) -> usize {
        match self.shifts[..self.shifts.partition_point(|&(new, _)| new as usize <= offset)] {
            [.., (new, old)] => offset - new as usize + old as usize,
            [] => offset,
        }
    }

    /// The first trigraph at or after `offset`.
    pub fn trigraph_from(&self, offset: usize) -> usize {
        let index = self.trigraphs.partition_point(|&at| (at as usize) < offset);
        self.trigraphs.get(index).map_or(usize::MAX, |&at| at as usize)
    }
}

/// Gives nothing if the source has neither splices nor trigraphs.
pub fn splice(source: &[u8]) -> Option<(Vec<u8>, Edits)> {
    let mut starts: Vec<_> = memchr_iter(b'\\', source).filter(|&at| is_splice(source, at)).collect();
    for pair in memmem::find_iter(source, "??") {
        starts.extend([pair, pair + 1].into_iter().filter(|&at| trigraph(&source[at..]).is_some()));
    }
    if starts.is_empty() {
        return None;
    }
    starts.sort_unstable();
    let (mut text, mut edits, mut copied) = (Vec::with_capacity(source.len()), Edits::default(), 0);
    for start in starts {
        text.extend_from_slice(&source[copied..start]);
        let (character, end) = trigraph(&source[start..]).map_or((b'\\', start + 1), |meant| (meant, start + 3));
        copied = next_line(source, end).filter(|_| character == b'\\').unwrap_or_else(|| {
            edits.trigraphs.push(text.len() as u32);
            text.push(character);
            end
        });
        edits.shifts.push((text.len() as u32, copied as u32));
    }
    text.extend_from_slice(&source[copied..]);
    Some((text, edits))
}

fn is_splice(source: &[u8], backslash: usize) -> bool {
    let line_start = || memrchr2(b'\n', b'\r', &source[..backslash]).unwrap_or(0);
    next_line(source, backslash + 1).is_some() && !ends_in_lead_byte(&source[line_start()..backslash])
}

/// The start of the next line, if only spaces are left on this one.
fn next_line(source: &[u8], at: usize) -> Option<usize> {
    let end = at + source[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)).count();
    match source[end..] {
        [b'\r', b'\n', ..] => Some(end + 2),
        [b'\r' | b'\n', ..] => Some(end + 1),
        _ => None,
    }
}

fn trigraph(text: &[u8]) -> Option<u8> {
    let third = text.strip_prefix(b"??")?.first()?;
    b"=/'()!<>-".iter().position(|byte| byte == third).map(|index| b"#\\^[]|{}~"[index])
}
