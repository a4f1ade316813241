use std::ops::Range;

/// Finds the line of a byte offset. LF, CRLF and a lone CR each end a line.
#[doc(hidden)]
pub struct LineIndex<'a> {
    source: &'a [u8],
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, starts: line_starts(source).collect() }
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

/// The offset at which each line starts.
pub fn line_starts(source: &[u8]) -> impl Iterator<Item = usize> {
    let first = if source.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
    let ends = memchr::memchr2_iter(b'\n', b'\r', source).filter(|&at| !source[at..].starts_with(b"\r\n"));
    std::iter::once(first).chain(ends.map(|at| at + 1))
}

/// The lines, counted from 1, of offsets that come in rising order. For one walk it is far quicker than a [`LineIndex`].
pub fn lines_of(source: &[u8], offsets: impl IntoIterator<Item = usize>) -> impl Iterator<Item = usize> {
    offsets.into_iter().scan((0, 1), |(from, line), to| {
        let passed = &source[*from..to];
        let lone_returns = memchr::memchr_iter(b'\r', passed).filter(|at| source.get(*from + at + 1) != Some(&b'\n'));
        *line += memchr::memchr_iter(b'\n', passed).count() + lone_returns.count();
        *from = to;
        Some(*line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let source = b"\xEF\xBB\xBFa\r\nbc\rd\ne";
        let lines = LineIndex::new(source);
        assert!(lines_of(source, [0, 3, 5, 6, 9, 11]).eq([1, 1, 1, 2, 3, 4]));
        assert_eq!([0, 3, 5, 6, 9, 11].map(|offset| lines.line_of(offset)), [1, 1, 1, 2, 3, 4]);
        assert_eq!([1, 2, 3, 4].map(|line| lines.span(line)), [3..4, 6..8, 9..10, 11..12]);
    }
}
