//! A build file's text as words. A word keeps its quotes, references and generator expressions whole.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::System;

pub type Span = Range<usize>;

pub struct Script {
    /// The file with each byte outside ASCII masked, so that offsets are the file's in any encoding.
    pub text: String,
    pub system: System,
    /// By the offset of each `$(`, `${` or `$<`: the offset after its closer.
    closers: FxHashMap<usize, usize>,
}

impl Script {
    pub fn new(bytes: &[u8], system: System) -> Self {
        let mut text: String = bytes.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { '_' }).collect();
        if bytes.starts_with(b"\xEF\xBB\xBF") {
            text.replace_range(..3, "\x0C\x0C\x0C");
        }
        let closers = pair_references(text.as_bytes(), system);
        Self { text, system, closers }
    }

    pub fn get(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    /// Where the text begins, after a byte order mark.
    pub fn start(&self) -> usize {
        if self.text.starts_with("\x0C\x0C\x0C") { 3 } else { 0 }
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(self.start().min(at), |newline| newline + 1)
    }

    pub fn line_end(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// The offset after the reference or generator expression that starts at `at`, if it ends by `limit`.
    pub fn reference_end(&self, at: usize, limit: usize) -> Option<usize> {
        (self.text.as_bytes().get(at) == Some(&b'$'))
            .then(|| self.closers.get(&at).copied().filter(|&end| end <= limit))?
    }

    /// The offset after the quoted text that starts at `at`, and the length of its quotes.
    fn quote_end(&self, at: usize, limit: usize) -> Option<(usize, usize)> {
        let bytes = &self.text.as_bytes()[..limit];
        let quote: &[u8] = match (self.system, &bytes[at..]) {
            (_, [b'\\', b'"', ..]) => b"\\\"",
            (_, [b'"', ..]) => b"\"",
            (System::Make, [b'\'', ..]) => b"'",
            (System::Make, [b'`', ..]) => b"`",
            _ => return None,
        };
        let mut next = at + quote.len();
        while next < limit && !bytes[next..].starts_with(quote) {
            let skipped = self.reference_end(next, limit).filter(|_| self.system == System::Make);
            next = skipped.unwrap_or(next + if bytes[next] == b'\\' { 2 } else { 1 });
        }
        (next < limit).then_some((next + quote.len(), quote.len()))
    }

    /// The offset after CMake's `[[...]]` or `[=[...]=]` that starts at `at`.
    pub fn bracket_end(&self, at: usize) -> Option<usize> {
        let rest = self.text[at..].strip_prefix('[')?;
        let level = rest.len() - rest.trim_start_matches('=').len();
        let closer = rest[level..].starts_with('[').then(|| format!("]{}]", &rest[..level]))?;
        Some(rest.find(&closer).map_or(self.text.len(), |found| at + 1 + found + closer.len()))
    }

    /// The offset after CMake's comment that starts at `at`.
    pub fn comment_end(&self, at: usize) -> usize {
        self.bracket_end(at + 1).unwrap_or_else(|| self.text[at..].find('\n').map_or(self.text.len(), |end| at + end))
    }

    /// The offset after the quoted text, reference, escape or single character at `at`.
    pub fn skip(&self, at: usize, limit: usize) -> usize {
        let group = self.reference_end(at, limit).or_else(|| Some(self.quote_end(at, limit)?.0));
        group.unwrap_or((at + if self.text.as_bytes()[at] == b'\\' { 2 } else { 1 }).min(limit))
    }

    /// In Make, each of the shell's `;&|()` is a word. In CMake, comments are skipped unless the span `is_quoted`.
    pub fn words(&self, span: Span, is_quoted: bool) -> Vec<Span> {
        let bytes = &self.text.as_bytes()[..span.end];
        let is_cmake = self.system == System::CMake;
        let is_operator =
            |at: usize| if is_cmake { !is_quoted && b"()".contains(&bytes[at]) } else { b";&|()".contains(&bytes[at]) };
        let gap = |at: usize| match bytes[at..] {
            [b'\\', b'\n' | b'\r', ..] => Some(at + 2),
            [b';', ..] if is_cmake => Some(at + 1),
            [b'#', ..] if is_cmake && !is_quoted => Some(self.comment_end(at)),
            [byte, ..] => byte.is_ascii_whitespace().then_some(at + 1),
            [] => None,
        };
        let (mut words, mut at) = (Vec::new(), span.start);
        while at < span.end {
            if let Some(next) = gap(at) {
                at = next;
                continue;
            }
            let start = at;
            if is_operator(at) {
                at += 1;
            } else if let Some(end) = self.bracket_end(at).filter(|_| is_cmake && !is_quoted) {
                at = end.min(span.end);
            } else {
                while at < span.end && gap(at).is_none() && !is_operator(at) {
                    at = self.skip(at, span.end);
                }
            }
            words.push(start..at);
        }
        words
    }

    /// The inside of a word that is all in quotes.
    pub fn unquoted(&self, word: &Span) -> Option<Span> {
        let (end, length) = (!word.is_empty()).then(|| self.quote_end(word.start, word.end))??;
        (end == word.end).then(|| word.start + length..end - length)
    }

    /// A word without the quotes around it.
    pub fn bare(&self, word: &Span) -> Span {
        self.unquoted(word).unwrap_or(word.clone())
    }

    pub fn value(&self, word: &Span) -> &str {
        self.get(&self.bare(word))
    }

    /// The quoted texts, references and single characters that make up a span.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = Span> {
        let mut at = span.start;
        std::iter::from_fn(move || {
            let start = at;
            at = (at < span.end).then(|| self.skip(at, span.end))?;
            Some(start..at)
        })
    }

    /// Splits at each `separator` outside quotes and references.
    pub fn split(&self, span: Span, separator: &str) -> Vec<Span> {
        let mut start = span.start;
        let cuts = self.pieces(span.clone()).filter(|piece| self.get(piece) == separator);
        let mut parts: Vec<_> = cuts.map(|cut| std::mem::replace(&mut start, cut.end)..cut.start).collect();
        parts.push(start..span.end);
        parts
    }

    /// The inside of a piece that is a reference or a generator expression.
    pub fn inside(&self, piece: &Span) -> Option<Span> {
        self.reference_end(piece.start, piece.end).filter(|&end| end == piece.end)?;
        Some(piece.start + self.get(piece).find(['(', '{', '<'])? + 1..piece.end - 1)
    }

    /// The name and the arguments of a piece that calls one of Make's functions.
    pub fn call(&self, piece: &Span) -> Option<(&str, Span)> {
        let inside = self.inside(piece).filter(|_| self.system == System::Make)?;
        let text = self.get(&inside);
        let length =
            text.find(|letter: char| !letter.is_ascii_lowercase() && letter != '-').filter(|&length| length > 0)?;
        text[length..].starts_with([' ', '\t']).then(|| (&text[..length], inside.start + length + 1..inside.end))
    }
}

/// One pass with a stack, so that text full of unclosed references takes no longer than other text.
fn pair_references(bytes: &[u8], system: System) -> FxHashMap<usize, usize> {
    let mut closers = FxHashMap::default();
    let mut open: Vec<(Option<usize>, u8)> = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        let before = &bytes[..at];
        let dollar =
            [&b"$"[..], b"$ENV", b"$CACHE"].iter().find(|mark| before.ends_with(mark)).map(|mark| at - mark.len());
        match (byte, system) {
            (b'(', System::Make) => open.push((dollar, b')')),
            (b'{', _) if dollar.is_some() => open.push((dollar, b'}')),
            (b'<', System::CMake) if dollar.is_some() => open.push((dollar, b'>')),
            (b'\n', System::Make) if !before.ends_with(b"\\") && !before.ends_with(b"\\\r") => open.clear(),
            _ => {
                if let Some((Some(start), _)) = open.pop_if(|(_, closer)| *closer == byte) {
                    closers.insert(start, at + 1);
                }
            }
        }
    }
    closers
}
