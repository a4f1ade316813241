//! Numbers, characters and strings.

use kferry_builtins::{Feature, Scalar};
use kferry_lex::Kind;
use kferry_lex::preprocess::{Lexeme, character_value, integer_value, string_value};

use crate::arithmetic::{fits, format, from_float, from_integer};
use crate::front::{Checked, Front};
use crate::tree::Node;
use crate::types::Type;

impl Front<'_> {
    pub(super) fn number(&mut self, token: Lexeme) -> Checked {
        let text = self.unit.symbols.text(token.symbol);
        let is_hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
        let marks: &[u8] = if is_hexadecimal { b".pP" } else { b".eE" };
        if text.iter().any(|byte| marks.contains(byte)) {
            return self.float(token, is_hexadecimal);
        }
        let Some(value) = integer_value(text).map(i128::from) else {
            return self.fail(
                token.place,
                "literal",
                format!("`{}` is no number of at most 64 bits", self.unit.text(token.symbol)),
            );
        };
        // C99 6.4.4.1.
        let has = |letter: u8| text.iter().rev().take(3).any(|byte| byte.eq_ignore_ascii_case(&letter));
        let (is_unsigned, is_long, is_decimal) = (has(b'u'), has(b'l'), text[0] != b'0');
        let choices = [
            (Scalar::Int, !is_unsigned && !is_long),
            (Scalar::UInt, (is_unsigned || !is_decimal) && !is_long),
            (Scalar::Long, !is_unsigned),
        ];
        let ty = choices.into_iter().find(|&(ty, may)| may && fits(ty, value)).map_or(Scalar::ULong, |choice| choice.0);
        Ok(self.node(Node::Constant(value as u64), Type::scalar(ty), token.place))
    }

    fn float(&mut self, token: Lexeme, is_hexadecimal: bool) -> Checked {
        let text = self.unit.text(token.symbol);
        let has_doubles = self.target.has(Feature::Fp64) && !self.options.math.single_precision_constants;
        let (digits, ty) = match text.as_bytes() {
            [digits @ .., b'f' | b'F'] => (digits, Scalar::Float),
            [digits @ .., b'h' | b'H'] => (digits, Scalar::Half),
            digits => (digits, if has_doubles { Scalar::Double } else { Scalar::Float }),
        };
        let digits = &text[..digits.len()];
        let bits = match ty {
            _ if is_hexadecimal => hexadecimal_float(&digits[2..], ty),
            Scalar::Float => digits.parse::<f32>().ok().map(|value| value.to_bits().into()),
            _ => digits.parse().ok().map(|value| from_float(ty, value)),
        };
        let Some(bits) = bits else {
            return self.fail(token.place, "literal", format!("`{}` is no number", self.unit.text(token.symbol)));
        };
        if bits == format(ty).infinity() {
            self.warn(
                token.place,
                "literal-range",
                format!("this is too large for a `{}`, and becomes infinity", ty.name()),
            );
        }
        self.check_half(Type::scalar(ty), token.place)?;
        Ok(self.node(Node::Constant(bits), Type::scalar(ty), token.place))
    }

    pub(super) fn character(&mut self, token: Lexeme) -> Checked {
        match character_value(self.unit.symbols.text(token.symbol)) {
            Ok(value) => Ok(self.node(Node::Constant(from_integer(Scalar::Int, value.into())), Type::INT, token.place)),
            Err(reason) => self.fail(token.place, "literal", reason),
        }
    }

    /// One or more, joined.
    pub(super) fn string(&mut self) -> Checked<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let (token, place) = (self.peek(0), self.place());
            self.expect(Kind::String)?;
            let Some(part) = string_value(token, &self.unit.symbols) else {
                return self.fail(place, "literal", "this string is wide, or has a bad escape");
            };
            text.extend(part);
            if self.kind() != Kind::String {
                return Ok(text);
            }
        }
    }
}

/// Reads what follows `0x`.
fn hexadecimal_float(text: &str, ty: Scalar) -> Option<u64> {
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut scale = i64::from(power.parse::<i32>().ok().filter(|_| integer.len() + fraction.len() > 0)?)
        - 4 * fraction.len() as i64;
    let mut whole = 0u128;
    for digit in integer.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        // Of digits far past any float's precision, it matters only whether one is not zero.
        (whole, scale) =
            if whole >> 100 == 0 { (whole << 4 | digit, scale) } else { (whole | u128::from(digit != 0), scale + 4) };
    }
    Some(format(ty).round(false, whole, scale))
}
