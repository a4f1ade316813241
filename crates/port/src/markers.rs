//! What the user says to kferry in comments: `kferry: off`, `kferry: on` and `kferry: allow CODE, ...`.

use std::ops::Range;

use kferry_base::{Diagnostic, LineIndex};

use crate::Code;
use crate::source::Source;

const WORD: &[u8] = b"kferry:";

/// Every range is of bytes, and each list is sorted.
#[derive(Default)]
pub struct Markers {
    off: Vec<Range<usize>>,
    /// A line, and a code that it is not to be warned of.
    allowed: Vec<(Range<usize>, &'static str)>,
    pub faults: Vec<Diagnostic>,
}

impl Markers {
    pub fn in_source(source: &Source) -> Self {
        Self::read(source.bytes, &[b"//", b"/*"], |offset| source.span(source.token_from(offset)).start > offset)
    }

    /// In a Makefile or a CMake file.
    pub fn in_script(text: &[u8]) -> Self {
        Self::read(text, &[b"#"], |_| true)
    }

    fn read(text: &[u8], openers: &[&[u8]], is_in_comment: impl Fn(usize) -> bool) -> Self {
        let mut markers = Self::default();
        let lines = std::cell::LazyCell::new(|| LineIndex::new(text));
        let mut off_since = None;
        for start in memchr::memmem::find_iter(text, WORD) {
            let before = text[..start].trim_ascii_end();
            let opener = openers.iter().find_map(|opener| before.strip_suffix(*opener));
            let Some(code_before) = opener.filter(|_| is_in_comment(start)) else { continue };
            let line = lines.span(lines.line_of(start));
            let is_alone = text[line.start.min(code_before.len())..code_before.len()].trim_ascii().is_empty();
            let rest = &text[start + WORD.len()..line.end];
            let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_, \t".contains(byte));
            let said = String::from_utf8_lossy(rest[..length.count()].trim_ascii_end());
            let place = start..start + WORD.len() + said.len();
            let mut words = said.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            match words.next() {
                Some("off") => _ = off_since.get_or_insert(line.start),
                Some("on") => match off_since.take() {
                    Some(since) => markers.off.push(since..start),
                    None => markers.fault(place, "`kferry: on` has no `kferry: off` before it".into()),
                },
                Some("allow") => {
                    // A comment with a line of its own is about the next one.
                    let after_comment = &text[place.end..line.end];
                    let has_code_after = after_comment.starts_with(b" */") || after_comment.starts_with(b"*/");
                    let is_about_next = is_alone && !(has_code_after && after_comment.trim_ascii().len() > 2);
                    let next = line.end + if text[line.end..].starts_with(b"\r\n") { 2 } else { 1 };
                    let line = if is_about_next { lines.span(lines.line_of(next)) } else { line };
                    markers.allow(line, place, words.take_while(|word| !word.starts_with('-')));
                }
                _ => {}
            }
        }
        markers.off.extend(off_since.map(|since| since..text.len()));
        markers.allowed.sort_by_key(|(line, code)| (line.start, *code));
        markers.allowed.dedup();
        markers
    }

    fn allow<'a>(&mut self, line: Range<usize>, place: Range<usize>, names: impl Iterator<Item = &'a str>) {
        let mut names = names.peekable();
        if names.peek().is_none() {
            self.fault(place.clone(), "`kferry: allow` names no code".into());
        }
        for name in names {
            match Code::find(name) {
                Some(code) => self.allowed.push((line.clone(), code.name)),
                None => self.fault(place.clone(), format!("there is no code `{name}`")),
            }
        }
    }

    fn fault(&mut self, place: Range<usize>, message: String) {
        let advice = "The markers are `kferry: off`, `kferry: on` and `kferry: allow CODE, ... -- reason`.";
        self.faults.push(Diagnostic::warning("marker", message).at(place).with_advice(advice));
    }

    pub fn off(&self) -> &[Range<usize>] {
        &self.off
    }

    /// The switched-off range that an offset is in.
    pub fn off_around(&self, offset: usize) -> Option<&Range<usize>> {
        self.off.get(self.off.partition_point(|range| range.end <= offset)).filter(|range| range.start <= offset)
    }

    pub fn silences(&self, warning: &Diagnostic) -> bool {
        let Some(&Range { start, .. }) = warning.span.as_ref() else { return false };
        let from_line = &self.allowed[self.allowed.partition_point(|(line, _)| line.end < start)..];
        self.off_around(start).is_some()
            || from_line.iter().take_while(|(line, _)| line.start <= start).any(|(_, code)| *code == warning.code)
    }
}
