use std::ops::Range;

/// Finds the line of a byte offset. LF, CRLF and a lone CR each end a line.
pub struct LineIndex<'a> {
    source: &'a [u8],
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let first = if source.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        let ends = memchr::memchr2_iter(b'\n', b'\r', source).filter(|&at| !source[at..].starts_with(b"\r\n"));
        Self { source, starts: std::iter::once(first).chain(ends.map(|at| at + 1)).collect() }
    }

    /// The number of lines, counting a last one that has no line end.
    pub fn count(&self) -> usize {
        self.starts.len() - usize::from(self.starts.last() == Some(&self.source.len()))
    }

    /// The line, counted from 1, that holds `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }

    /// The bytes of a line that [`Self::line_of`] gave, without its line end.
    pub fn span(&self, line: usize) -> Range<usize> {
        let start = self.starts[line - 1];
        let text = &self.source[start..self.starts.get(line).copied().unwrap_or(self.source.len())];
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        start..start + text.strip_suffix(b"\r").unwrap_or(text).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let lines = LineIndex::new(b"\xEF\xBB\xBFa\r\nbc\rd\ne");
        assert_eq!(lines.count(), 4);
        assert_eq!([0, 3, 5, 6, 9, 11].map(|offset| lines.line_of(offset)), [1, 1, 1, 2, 3, 4]);
        assert_eq!([1, 2, 3, 4].map(|line| lines.span(line)), [3..4, 6..8, 9..10, 11..12]);
    }

    #[test]
    fn a_last_line_end_starts_no_line() {
        assert_eq!(LineIndex::new(b"").count(), 0);
        assert_eq!(LineIndex::new(b"a\n").count(), 1);
    }
}
