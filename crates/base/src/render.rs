use std::fmt::Write;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::{Diagnostic, LineIndex};

/// How much of a long line is shown on each side of the place.
const CONTEXT_BYTES: usize = 120;

/// Shows diagnostics as compilers do, so that editors can jump to them. Columns count bytes from 1.
pub fn render(diagnostics: &[Diagnostic], file_name: &str, source: &[u8]) -> String {
    let has_spans = diagnostics.iter().any(|diagnostic| diagnostic.span.is_some());
    let lines = LineIndex::new(if has_spans { source } else { &[] });
    diagnostics.iter().map(|diagnostic| render_one(diagnostic, file_name, source, &lines)).collect()
}

/// For a caller who puts lines of their own between diagnostics. `lines` are those of `source`.
pub fn render_one(diagnostic: &Diagnostic, file_name: &str, source: &[u8], lines: &LineIndex) -> String {
    let mut out = String::with_capacity(512);
    let (file_name, headline) = (printable(file_name.as_bytes()), printable(diagnostic.to_string().as_bytes()));
    if let Some(span) = &diagnostic.span {
        let number = lines.line_of(span.start);
        let line = lines.span(number);
        let start = span.start.clamp(line.start, line.end);
        let _ = writeln!(out, "{file_name}:{number}:{}: {headline}", start - line.start + 1);
        quote(&mut out, number, source, line, start..span.end);
    } else {
        let _ = writeln!(out, "{file_name}: {headline}");
    }
    if let Some(advice) = &diagnostic.advice {
        let _ = writeln!(out, "      = {}", printable(advice.as_bytes()));
    }
    out
}

/// Appends a line of the source under the given number, and carets under `span`, which must start in it.
pub fn quote(out: &mut String, number: usize, source: &[u8], line: Range<usize>, span: Range<usize>) {
    let first = span.start.saturating_sub(CONTEXT_BYTES).max(line.start);
    let last = (span.start + CONTEXT_BYTES).min(line.end);
    let end = span.end.clamp(span.start, last);
    let [before, marked, after] = [first..span.start, span.start..end, end..last].map(|part| printable(&source[part]));
    let cut_before = if first > line.start { "..." } else { "" };
    let cut_after = if last < line.end { "..." } else { "" };
    let indent = " ".repeat(cut_before.len() + before.width());
    let carets = "^".repeat(marked.width().max(1));
    let _ = writeln!(out, "{number:5} | {cut_before}{before}{marked}{after}{cut_after}\n      | {indent}{carets}");
}

/// Control characters in a user's file must not drive their terminal.
pub fn printable(bytes: &[u8]) -> String {
    // A fold, unlike `all`, tests many bytes at once.
    let is_plain = bytes.iter().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(byte));
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    if is_plain || !text.contains(char::is_control) {
        return text.into_owned();
    }
    text.replace('\t', "    ").replace(char::is_control, "\u{FFFD}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carets_stay_under_the_place_after_tabs_and_wide_characters() {
        let source = "\t/*漢\x1b*/ bad\r\n".as_bytes();
        let shown = render(&[Diagnostic::error("e", "m").at(10..13)], "f", source);
        assert_eq!(shown, "f:1:11: error: m [e]\n    1 |     /*漢\u{FFFD}*/ bad\n      |             ^^^\n");
    }

    #[test]
    fn a_huge_line_is_cut() {
        let shown = render(&[Diagnostic::error("e", "m").at(5000..9000)], "f", &[b'x'; 10_000]);
        assert!(shown.len() < 600 && shown.contains("| ...x") && shown.contains("x...\n"), "{shown}");
    }
}
