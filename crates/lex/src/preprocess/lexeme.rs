use super::{Place, Symbol, Symbols};
use crate::Kind;

/// White space comes before the token.
pub const SPACE: u8 = 1;
/// The token starts a line.
pub const LINE_START: u8 = 2;
pub const SPACING: u8 = SPACE | LINE_START;
/// The name was met inside its own macro, and is never expanded (C99 6.10.3.4).
pub const PAINTED: u8 = 4;
pub const DIGRAPH: u8 = 8;

/// A token after preprocessing.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: Kind,
    /// The spelling of an identifier, number, string, character, [`Kind::CompoundAssign`] or [`Kind::Other`].
    /// For other kinds it is the empty string.
    pub symbol: Symbol,
    pub place: Place,
    pub(super) flags: u8,
}

const _: () = assert!(size_of::<Lexeme>() == 16);

impl Lexeme {
    /// The text of a token of any kind.
    pub fn spelling(self, symbols: &Symbols) -> &[u8] {
        let plain_or = |plain, digraph| if self.flags & DIGRAPH == 0 { plain } else { digraph };
        let text = match self.kind {
            Kind::OpenBracket => plain_or("[", "<:"),
            Kind::CloseBracket => plain_or("]", ":>"),
            Kind::OpenBrace => plain_or("{", "<%"),
            Kind::CloseBrace => plain_or("}", "%>"),
            Kind::Hash => plain_or("#", "%:"),
            Kind::HashHash => plain_or("##", "%:%:"),
            Kind::OpenParen => "(",
            Kind::CloseParen => ")",
            Kind::Comma => ",",
            Kind::Semicolon => ";",
            Kind::Colon => ":",
            Kind::ColonColon => "::",
            Kind::Question => "?",
            Kind::Dot => ".",
            Kind::Ellipsis => "...",
            Kind::Arrow => "->",
            Kind::Assign => "=",
            Kind::Equal => "==",
            Kind::NotEqual => "!=",
            Kind::Less => "<",
            Kind::LessEqual => "<=",
            Kind::Greater => ">",
            Kind::GreaterEqual => ">=",
            Kind::ShiftLeft => "<<",
            Kind::ShiftRight => ">>",
            Kind::Plus => "+",
            Kind::PlusPlus => "++",
            Kind::Minus => "-",
            Kind::MinusMinus => "--",
            Kind::Star => "*",
            Kind::Slash => "/",
            Kind::Percent => "%",
            Kind::Ampersand => "&",
            Kind::And => "&&",
            Kind::Bar => "|",
            Kind::Or => "||",
            Kind::Caret => "^",
            Kind::Tilde => "~",
            Kind::Not => "!",
            Kind::Pragma => "#pragma",
            _ => return symbols.text(self.symbol),
        };
        text.as_bytes()
    }

    /// Whether it closes a file, a directive or a macro's argument. Reading does not get past such a token.
    #[inline]
    pub(super) fn is_end(self) -> bool {
        matches!(self.kind, Kind::End | Kind::DirectiveEnd)
    }

    #[inline]
    pub(super) fn set_spacing(&mut self, flags: u8) {
        self.flags = self.flags & !SPACING | flags & SPACING;
    }
}
