//! The expression of an `#if` (C99 6.10.1).

use super::constant::{Value, character, integer};
use super::engine::{Engine, Flow, Stopped};
use super::limits::MAX_NESTING;
use super::{Lexeme, Place};
use crate::Kind;

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(kind: Kind) -> Option<u8> {
    match kind {
        Kind::Comma => Some(COMMA),
        Kind::Question => Some(CONDITIONAL),
        _ => kind.precedence().map(|level| CONDITIONAL + level),
    }
}

enum Fault {
    Invalid(Place, String),
    Stopped,
}

impl From<Stopped> for Fault {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

struct Evaluator<'e, 'a> {
    engine: &'e mut Engine<'a>,
    current: Lexeme,
    depth: usize,
}

impl Engine<'_> {
    /// A condition with an error is false.
    pub fn condition(&mut self) -> Flow<bool> {
        let current = self.next_in_condition()?;
        match (Evaluator { engine: self, current, depth: 0 }).whole() {
            Ok(value) => Ok(value.bits != 0),
            Err(Fault::Invalid(place, message)) => self.error(place, "if-expression", message).map(|()| false),
            Err(Fault::Stopped) => Err(Stopped),
        }
    }

    /// The next expanded token, with `defined` worked out.
    fn next_in_condition(&mut self) -> Flow<Lexeme> {
        let lexeme = self.next_expanded()?;
        if lexeme.symbol != self.words.defined {
            return Ok(lexeme);
        }
        let is_bracketed = self.is_before_parenthesis();
        if is_bracketed {
            self.next()?;
        }
        let name = self.next()?;
        if name.kind != Kind::Identifier || is_bracketed && self.next()?.kind != Kind::CloseParen {
            return Ok(lexeme);
        }
        let symbol = if self.macros.named(name.symbol).is_some() { self.words.one } else { self.words.zero };
        Ok(Lexeme { kind: Kind::Number, symbol, ..lexeme })
    }
}

impl Evaluator<'_, '_> {
    fn whole(&mut self) -> Result<Value, Fault> {
        let value = self.expression(CONDITIONAL, true)?;
        if self.current.is_end() { Ok(value) } else { Err(self.expected("an operator")) }
    }

    fn advance(&mut self) -> Flow<Lexeme> {
        Ok(std::mem::replace(&mut self.current, self.engine.next_in_condition()?))
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<Lexeme, Fault> {
        if self.current.kind == kind { Ok(self.advance()?) } else { Err(self.expected(what)) }
    }

    fn expected(&self, what: &str) -> Fault {
        let found = if self.current.is_end() {
            "the end of the line".into()
        } else {
            format!("`{}`", self.engine.shown(self.current))
        };
        Fault::Invalid(self.current.place, format!("expected {what}, not {found}"))
    }

    /// Takes operators that bind at least as tightly as `lowest`. What is not `is_live` is not evaluated in C.
    fn expression(&mut self, lowest: u8, is_live: bool) -> Result<Value, Fault> {
        if self.depth > MAX_NESTING {
            return Err(self.engine.too_deep(self.current.place, MAX_NESTING, "brackets and operators").into());
        }
        self.depth += 1;
        let mut left = self.operand(is_live)?;
        while let Some(level) = precedence(self.current.kind).filter(|&level| level >= lowest) {
            let operator = self.advance()?;
            let is_true = left.bits != 0;
            left = match operator.kind {
                Kind::Question => {
                    let first = self.expression(COMMA, is_live && is_true)?;
                    self.expect(Kind::Colon, "`:`")?;
                    let second = self.expression(CONDITIONAL, is_live && !is_true)?;
                    let bits = if is_true { first.bits } else { second.bits };
                    Value { bits, is_unsigned: first.is_unsigned || second.is_unsigned }
                }
                Kind::And => Value::signed(is_true & (self.expression(level + 1, is_live && is_true)?.bits != 0)),
                Kind::Or => Value::signed(is_true | (self.expression(level + 1, is_live && !is_true)?.bits != 0)),
                _ => {
                    let right = self.expression(level + 1, is_live)?;
                    self.apply(operator, left, right, is_live)?
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, is_live: bool) -> Result<Value, Fault> {
        let lexeme = self.current;
        let text = self.engine.symbols.text(lexeme.symbol);
        let value = match lexeme.kind {
            Kind::Number => integer(text),
            Kind::Character => character(text),
            Kind::Identifier if text == b"defined" => Err("expected `defined NAME` or `defined(NAME)`"),
            Kind::Identifier => Ok(Value::signed(text == b"true")),
            Kind::OpenParen => {
                self.advance()?;
                let value = self.expression(COMMA, is_live)?;
                return self.expect(Kind::CloseParen, "`)`").map(|_| value);
            }
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Not => {
                self.advance()?;
                let value = self.expression(UNARY, is_live)?;
                return match lexeme.kind {
                    Kind::Tilde => Ok(Value { bits: !value.bits, ..value }),
                    Kind::Not => Ok(Value::signed(value.bits == 0)),
                    _ => self.apply(lexeme, Value::signed(0), value, is_live),
                };
            }
            _ => return Err(self.expected("a value")),
        };
        let value = value.map_err(|message| Fault::Invalid(lexeme.place, message.into()))?;
        self.advance()?;
        if lexeme.kind == Kind::Identifier && self.current.kind == Kind::OpenParen {
            let message = format!("`{}` is not defined as a macro with parameters", self.engine.shown(lexeme));
            return Err(Fault::Invalid(lexeme.place, message));
        }
        Ok(value)
    }

    fn apply(&mut self, operator: Lexeme, left: Value, right: Value, is_live: bool) -> Result<Value, Fault> {
        let is_shift = matches!(operator.kind, Kind::ShiftLeft | Kind::ShiftRight);
        let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
        let (a, b) = (left.bits as i128, right.bits as i128);
        let order = if is_unsigned { left.bits.cmp(&right.bits) } else { a.cmp(&b) };
        let count = right.bits.min(127) as u32;
        let (result, overflows) = match operator.kind {
            Kind::Comma => return Ok(right),
            Kind::Equal => return Ok(Value::signed(order.is_eq())),
            Kind::NotEqual => return Ok(Value::signed(order.is_ne())),
            Kind::Less => return Ok(Value::signed(order.is_lt())),
            Kind::LessEqual => return Ok(Value::signed(order.is_le())),
            Kind::Greater => return Ok(Value::signed(order.is_gt())),
            Kind::GreaterEqual => return Ok(Value::signed(order.is_ge())),
            Kind::Slash | Kind::Percent if b == 0 && is_live => {
                return Err(Fault::Invalid(operator.place, "this divides by zero".into()));
            }
            Kind::Slash | Kind::Percent if b == 0 => (0, false),
            Kind::Slash if is_unsigned => ((left.bits / right.bits) as i128, false),
            Kind::Percent if is_unsigned => ((left.bits % right.bits) as i128, false),
            Kind::Slash => a.overflowing_div(b),
            Kind::Percent => (a.wrapping_rem(b), false),
            Kind::Star => a.overflowing_mul(b),
            Kind::Plus => a.overflowing_add(b),
            Kind::Minus => a.overflowing_sub(b),
            // As in clang, a count that is too large gives 0 to the left, and is 127 to the right.
            Kind::ShiftLeft if right.bits > 127 => (0, true),
            Kind::ShiftLeft => (a << count, a << count >> count != a),
            Kind::ShiftRight if is_unsigned => ((left.bits >> count) as i128, false),
            Kind::ShiftRight => (a >> count, false),
            Kind::Ampersand => (a & b, false),
            Kind::Caret => (a ^ b, false),
            _ => (a | b, false),
        };
        if is_live && (overflows && !is_unsigned || is_shift && right.bits > 127) {
            self.engine.warn(operator.place, "if-overflow", "this overflows");
        }
        Ok(Value { bits: result as u128, is_unsigned })
    }
}
