//! A warning or an error as the reports keep it, once its file's text is gone.

use kferry_base::{Diagnostic, LineIndex, printable};

/// How much of a long line is quoted on each side of a finding's start.
const QUOTED_BYTES: usize = 160;

pub struct Finding {
    pub code: &'static str,
    pub message: String,
    pub advice: Option<String>,
    pub place: Option<Place>,
}

/// In the input. Lines and columns count from 1, and a column is a character.
pub struct Place {
    pub line: usize,
    pub column: usize,
    /// One past the last, on the same line.
    pub end_column: usize,
    /// The line, cut before and after the place.
    pub quoted: [String; 3],
}

impl Finding {
    pub fn of_file(error: &anyhow::Error) -> Self {
        Self { code: "file", message: format!("{error:#}"), advice: None, place: None }
    }

    /// The `diagnostics` are in the order of their places.
    pub fn all(diagnostics: &[Diagnostic], text: &[u8]) -> Vec<Self> {
        let lines = std::cell::LazyCell::new(|| LineIndex::new(text));
        let characters = |bytes: &[u8]| String::from_utf8_lossy(bytes).chars().count();
        // Counting on from the last place keeps a long line with many findings linear.
        let (mut counted_to, mut column) = (0, 1);
        let mut place = |span: std::ops::Range<usize>| {
            let number = lines.line_of(span.start);
            let line = lines.span(number);
            let start = span.start.clamp(line.start, line.end);
            let limit = line.end.min(start + QUOTED_BYTES);
            let end = span.end.clamp(start, limit);
            if !(line.start..=start).contains(&counted_to) {
                (counted_to, column) = (line.start, 1);
            }
            (counted_to, column) = (start, column + characters(&text[counted_to..start]));
            let before = text[line.start.max(start.saturating_sub(QUOTED_BYTES))..start].trim_ascii_start();
            let quoted = [before, &text[start..end], &text[end..limit]].map(printable);
            Place { line: number, column, end_column: column + characters(&text[start..end]), quoted }
        };
        let finding = |found: &Diagnostic| Self {
            code: found.code,
            message: found.message.clone(),
            advice: found.advice.clone(),
            place: found.span.clone().map(&mut place),
        };
        diagnostics.iter().map(finding).collect()
    }
}
