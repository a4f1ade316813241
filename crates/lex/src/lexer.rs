use kferry_base::Diagnostic;

use crate::extent::{literal_end, number_end, operator, word_end};
use crate::trivia::{block_comment_end, foreign_space, line_comment_end, skip_splices};
use crate::window::{WIDTH, Window};
use crate::{Kind, Token};

/// The largest source that [`tokenize`] takes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// C++ allows no longer delimiter in a raw string.
const MAX_RAW_DELIMITER: usize = 16;

/// Splits a source into tokens. Every [`Kind::DirectiveStart`] gets its [`Kind::DirectiveEnd`].
pub fn tokenize(source: &[u8]) -> Result<Vec<Token>, Diagnostic> {
    let start = text_start(source)?;
    let mut lexer = Lexer::new(source);
    lexer.run(start)?;
    Ok(lexer.tokens)
}

/// Steps over a byte order mark, and refuses what is too large or in a wide encoding.
pub(crate) fn text_start(source: &[u8]) -> Result<usize, Diagnostic> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::error("too-large", message));
    }
    if matches!(source, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return Err(Diagnostic::error("encoding", "the file is UTF-16 or UTF-32").with_advice("Save it as UTF-8."));
    }
    Ok(if source.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 })
}

pub(crate) fn nul_byte() -> Diagnostic {
    Diagnostic::error("encoding", "a NUL byte: the file is binary, or UTF-16")
        .with_advice("If it is source text, save it as UTF-8.")
}

struct Lexer<'a> {
    source: &'a [u8],
    tokens: Vec<Token>,
    /// The index of the open directive's `#`.
    directive: Option<usize>,
    tokens_before_line: usize,
}

impl<'a> Lexer<'a> {
    fn new(source: &'a [u8]) -> Self {
        Self { source, tokens: Vec::with_capacity(source.len() / 4), directive: None, tokens_before_line: 0 }
    }

    fn run(&mut self, mut at: usize) -> Result<(), Diagnostic> {
        while let Some(window) = Window::of(&self.source[at..]) {
            at += self.take_window(at, &window)?;
        }
        while at < self.source.len() {
            at = self.step(at)?;
        }
        self.end_directive(at);
        Ok(())
    }

    /// Takes what starts in the window at `base`, and gives how many bytes that was.
    #[inline]
    fn take_window(&mut self, base: usize, window: &Window) -> Result<usize, Diagnostic> {
        let mut starts = window.starts;
        while starts != 0 {
            let offset = starts.trailing_zeros() as usize;
            if let Some((kind, length)) = window.plain_token(offset) {
                self.push(kind, base + offset, base + offset + length);
                starts &= starts - 1;
                continue;
            }
            match self.step(base + offset)? - base {
                taken @ WIDTH.. => return Ok(taken),
                taken => starts &= u64::MAX << taken,
            }
        }
        Ok(WIDTH)
    }

    /// Takes one token, comment or space, whatever it is.
    #[inline(always)]
    fn step(&mut self, at: usize) -> Result<usize, Diagnostic> {
        let source = self.source;
        Ok(match source[at] {
            b' ' | b'\t' | 0x0B | 0x0C | 0x1A => at + 1,
            b'\n' | b'\r' => {
                self.end_directive(at);
                self.tokens_before_line = self.tokens.len();
                at + 1
            }
            b'0'..=b'9' => self.push(Kind::Number, at, number_end::<true>(source, at)),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => self.word(at)?,
            0x80.. => match foreign_space(&source[at..]) {
                Some(length) => at + length,
                None => self.word(at)?,
            },
            b'"' | b'<' if self.expects_header() => self.header_name(at),
            b'"' | b'\'' => self.quoted(at, at),
            b'/' => self.slash(at)?,
            b'#' if self.tokens.len() == self.tokens_before_line => {
                self.directive = Some(self.tokens.len());
                self.push(Kind::DirectiveStart, at, at + 1)
            }
            b'\\' if skip_splices(source, at) > at => skip_splices(source, at),
            0 => return Err(nul_byte().at(at..at + 1)),
            _ => self.operator(at),
        })
    }

    /// Gives where lexing goes on.
    #[inline]
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        self.tokens.push(Token { kind, is_spliced: false, start: start as u32, end: end as u32 });
        end
    }

    #[inline]
    fn end_directive(&mut self, at: usize) {
        if self.directive.take().is_some() {
            self.push(Kind::DirectiveEnd, at, at);
        }
    }

    #[inline]
    fn word(&mut self, start: usize) -> Result<usize, Diagnostic> {
        let end = word_end(self.source, start + 1);
        match self.source.get(end) {
            Some(b'\\') => Ok(self.spliced_word(start, end)),
            Some(&quote @ (b'"' | b'\'')) => match &self.source[start..end] {
                b"R" | b"LR" | b"uR" | b"UR" | b"u8R" if quote == b'"' => self.raw_string(start, end),
                b"L" | b"u" | b"U" | b"u8" => Ok(self.quoted(start, end)),
                _ => Ok(self.push(Kind::Identifier, start, end)),
            },
            _ => Ok(self.push(Kind::Identifier, start, end)),
        }
    }

    fn spliced_word(&mut self, start: usize, first_end: usize) -> usize {
        let mut end = first_end;
        loop {
            let resume = skip_splices(self.source, end);
            match word_end(self.source, resume) {
                further if further > resume => end = further,
                _ => break,
            }
        }
        let is_spliced = end > first_end;
        self.tokens.push(Token { kind: Kind::Identifier, is_spliced, start: start as u32, end: end as u32 });
        end
    }

    fn quoted(&mut self, start: usize, quote: usize) -> usize {
        let kind = if self.source[quote] == b'"' { Kind::String } else { Kind::Character };
        match literal_end(self.source, quote) {
            Ok(end) => self.push(kind, start, end),
            Err(line_end) => self.push(Kind::Other, start, line_end),
        }
    }

    fn raw_string(&mut self, start: usize, quote: usize) -> Result<usize, Diagnostic> {
        let rest = &self.source[quote + 1..];
        let opening = rest.iter().take(MAX_RAW_DELIMITER + 1).position(|byte| b"() \\\t\r\n".contains(byte));
        let Some(length) = opening.filter(|&length| rest[length] == b'(') else {
            return Ok(self.push(Kind::Identifier, start, quote));
        };
        let closing = [b")", &rest[..length], b"\""].concat();
        match memchr::memmem::find(&rest[length..], &closing) {
            Some(found) => Ok(self.push(Kind::String, start, quote + 1 + length + found + closing.len())),
            None => Err(Diagnostic::error("unterminated", "this raw string has no end").at(start..quote + 1)),
        }
    }

    #[inline]
    fn expects_header(&self) -> bool {
        let Some(hash) = self.directive else { return false };
        let text = |token: &Token| &self.source[token.span()];
        match &self.tokens[hash + 1..] {
            [name] => matches!(text(name), b"include" | b"include_next" | b"import"),
            [.., name, open] => open.kind == Kind::OpenParen && text(name).starts_with(b"__has_include"),
            [] => false,
        }
    }

    fn header_name(&mut self, start: usize) -> usize {
        let closer = if self.source[start] == b'<' { b'>' } else { b'"' };
        let found = memchr::memchr3(closer, b'\n', b'\r', &self.source[start + 1..]);
        match found.map_or(self.source.len(), |length| start + 1 + length) {
            end if self.source.get(end) == Some(&closer) => self.push(Kind::HeaderName, start, end + 1),
            line_end => self.push(Kind::Other, start, line_end),
        }
    }

    fn slash(&mut self, at: usize) -> Result<usize, Diagnostic> {
        let second = skip_splices(self.source, at + 1);
        match self.source.get(second) {
            Some(b'/') => Ok(line_comment_end(self.source, second)),
            Some(b'*') => block_comment_end(self.source, second + 1)
                .ok_or_else(|| Diagnostic::error("unterminated", "this comment has no end").at(at..at + 2)),
            _ => Ok(self.operator(at)),
        }
    }

    #[inline]
    fn operator(&mut self, at: usize) -> usize {
        let (kind, length) = operator::<true>(self.source, at);
        self.push(kind, at, at + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tokens between bars; a directive's end shows as nothing.
    fn split(source: &[u8]) -> String {
        let spellings: Vec<_> = tokenize(source).unwrap().iter().map(|token| token.spelling(source)).collect();
        String::from_utf8_lossy(&spellings.join(&b'|')).into_owned()
    }

    #[test]
    fn windows_give_the_tokens_that_single_steps_give() {
        let long_word = "w".repeat(70);
        let words = ["include", "u8", "R", "1e", "0x1p", "7", "name", "é", "\u{A0}", "   ", "\n#", "\\\n", &long_word];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let mut source = Vec::new();
            while source.len() < 400 {
                match random.u8(..4) {
                    0 => source.extend(words[random.usize(..words.len())].bytes()),
                    _ => source.push(random.u8(1..128)),
                }
            }
            let (mut stepped, mut at) = (Lexer::new(&source), Ok(0));
            while let Some(&next) = at.as_ref().ok().filter(|&&next| next < source.len()) {
                at = stepped.step(next);
            }
            stepped.end_directive(source.len());
            assert_eq!(tokenize(&source), at.map(|_| stepped.tokens), "{}", source.escape_ascii());
        }
    }

    #[test]
    fn operators_and_numbers_are_as_long_as_they_can_be() {
        assert_eq!(
            split(b"k<<<1'000,.5e-3f>>>(a->b...)>>=0x1p+2"),
            "k|<<|<|1'000|,|.5e-3f|>>|>|(|a|->|b|...|)|>>=|0x1p+2"
        );
    }

    #[test]
    fn literals_hide_what_looks_like_code() {
        assert_eq!(split(br#"u8"a\"/*" '"' R"x()" // )x" z"#), r#"u8"a\"/*"|'"'|R"x()" // )x"|z"#);
        assert_eq!(split(b"#error don't /*\nx"), "#|error|don|'t /*||x");
    }

    #[test]
    fn directives_end_at_the_first_line_end_outside_comments_and_splices() {
        assert_eq!(split(b"/**/ #define A /*\n*/ b \\ \r\n # c\r\nd\r#e"), "#|define|A|b|#|c||d|#|e|");
        assert_eq!(
            split(b"#include <a//b.h>\n#if __has_include(<c.h>) < 1"),
            "#|include|<a//b.h>||#|if|__has_include|(|<c.h>|)|<|1|"
        );
    }

    #[test]
    fn splices_join_words_and_comments() {
        assert_eq!(split(b"cuda\\\nMal\\\r\nloc // a \\\n b\n /\\\n* c *\\\n/ d /*/ e */"), "cudaMalloc|d");
    }

    #[test]
    fn the_second_byte_of_a_gbk_character_is_no_backslash() {
        assert_eq!(split(b"// \xD5\x5C\nx"), "x");
        assert_eq!(split(b"\"\xD5\x5C\" x"), "\"\u{FFFD}\\\"|x");
        assert_eq!(split("// é\\\nx\ny".as_bytes()), "y");
    }

    #[test]
    fn spaces_pasted_from_a_web_page_part_words() {
        assert_eq!(split("a\u{A0}voilà\u{3000}\u{2002}b".as_bytes()), "a|voilà|b");
        assert_eq!(split(b"a\xA0\xA0b"), "a|b");
    }

    #[test]
    fn what_is_not_source_text_is_refused_with_its_place() {
        let refusal = |source: &[u8]| tokenize(source).map_err(|error| (error.code, error.span)).unwrap_err();
        assert_eq!(refusal(b"a /* b"), ("unterminated", Some(2..4)));
        assert_eq!(refusal(b"R\"(a\""), ("unterminated", Some(0..2)));
        assert_eq!(refusal(b"i\0n\0"), ("encoding", Some(1..2)));
        assert_eq!(refusal(b"\xFF\xFEi\0"), ("encoding", None));
        assert_eq!(refusal(&vec![0; MAX_SOURCE_BYTES + 1]), ("too-large", None));
    }
}
