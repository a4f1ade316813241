use std::borrow::Cow;
use std::ops::Range;

use crate::trivia::skip_splices;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A name or a keyword.
    Identifier,
    /// A preprocessing number, which need not be a valid literal.
    Number,
    /// A string literal, with its prefix and quotes.
    String,
    /// A character constant, with its prefix and quotes.
    Character,
    /// `<a.h>` or `"a.h"` after `#include` or `__has_include(`.
    HeaderName,
    /// The `#` that starts a directive.
    DirectiveStart,
    /// An empty token at the line end that closes a directive.
    DirectiveEnd,
    /// `(`
    OpenParen,
    /// `)`
    CloseParen,
    /// `[`
    OpenBracket,
    /// `]`
    CloseBracket,
    /// `{`
    OpenBrace,
    /// `}`
    CloseBrace,
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// `:`
    Colon,
    /// `::`
    ColonColon,
    /// `?`
    Question,
    /// `.`
    Dot,
    /// `...`
    Ellipsis,
    /// `->`
    Arrow,
    /// `#`
    Hash,
    /// `##`
    HashHash,
    /// `=`
    Assign,
    /// `+=` and its kin.
    CompoundAssign,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `+`
    Plus,
    /// `++`
    PlusPlus,
    /// `-`
    Minus,
    /// `--`
    MinusMinus,
    /// `*`
    Star,
    /// `/`
    Slash,
    /// `%`
    Percent,
    /// `&`
    Ampersand,
    /// `&&`
    And,
    /// `|`
    Bar,
    /// `||`
    Or,
    /// `^`
    Caret,
    /// `~`
    Tilde,
    /// `!`
    Not,
    /// A stray byte, or an unclosed quote with the rest of its line, as prose under `#if 0` has.
    Other,
    /// From the preprocessor only: a `#pragma` or `_Pragma`. Its words and a [`Kind::DirectiveEnd`] follow.
    Pragma,
    /// From the preprocessor only: the end of the input.
    End,
}

/// A range of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: Kind,
    pub(crate) is_spliced: bool,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Kind {
    /// How tightly a binary operator binds, from 1 for `||` to 10 for `*`. `?:`, assignments and the comma have none.
    #[doc(hidden)]
    #[inline]
    pub fn precedence(self) -> Option<u8> {
        Some(match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Bar => 3,
            Self::Caret => 4,
            Self::Ampersand => 5,
            Self::Equal | Self::NotEqual => 6,
            Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Plus | Self::Minus => 9,
            Self::Star | Self::Slash | Self::Percent => 10,
            _ => return None,
        })
    }
}

impl Token {
    /// Its bytes' offsets in the source.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether it is an identifier with a line splice inside.
    #[inline]
    pub fn is_spliced(self) -> bool {
        self.is_spliced
    }

    /// The token's text; for an identifier, without the line splices inside it.
    #[inline]
    pub fn spelling(self, source: &[u8]) -> Cow<'_, [u8]> {
        let text = &source[self.span()];
        if self.is_spliced { Cow::Owned(without_splices(text)) } else { Cow::Borrowed(text) }
    }
}

#[cold]
fn without_splices(text: &[u8]) -> Vec<u8> {
    let offsets = std::iter::successors(Some(0), |at| Some(skip_splices(text, at + 1)));
    offsets.map_while(|at| text.get(at).copied()).collect()
}
