//! `as_T`, and clang's `__builtin_*`.

use kferry_builtins::Scalar;
use kferry_lex::preprocess::Place;

use super::vectors::Choice;
use crate::arithmetic::from_float;
use crate::front::{Checked, Front};
use crate::tree::{Expr, Node};
use crate::types::{LANE_COUNTS, Type};

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Offsetof,
    TypesCompatible,
    Choose,
    AsType,
    ConvertVector,
    /// Its arguments are ordinary expressions.
    OfValues(Operation),
}

#[derive(Clone, Copy)]
pub enum Operation {
    Reinterpret(Type),
    Number(Scalar, f64),
    Expect,
    Assume,
    Unreachable,
    IsConstant,
    Shuffle,
    Copy,
    SwapBytes(Scalar),
    /// A built-in function of OpenCL, the type of its arguments, and that of the result.
    Forward(&'static str, Scalar, Scalar),
}

/// Each also has a form that ends in `f`.
const MATH: &str = "acos asin atan atan2 ceil copysign cos cosh exp exp2 fabs floor fma fmax fmin fmod log log10 log2 pow rint \
    round sin sinh sqrt tan tanh trunc";

impl Intrinsic {
    pub fn named(name: &[u8]) -> Option<Self> {
        use Operation::*;
        let name = str::from_utf8(name.strip_prefix(b"__builtin_")?).ok()?;
        let bits = |digits: &str| {
            ["8", "16", "32", "64"]
                .iter()
                .position(|&known| known == digits)
                .map(|index| Scalar::integer(8 << index, false))
        };
        Some(Self::OfValues(match name {
            "offsetof" => return Some(Self::Offsetof),
            "types_compatible_p" => return Some(Self::TypesCompatible),
            "choose_expr" => return Some(Self::Choose),
            "astype" => return Some(Self::AsType),
            "convertvector" => return Some(Self::ConvertVector),
            "inff" | "huge_valf" => Number(Scalar::Float, f64::INFINITY),
            "inf" | "huge_val" => Number(Scalar::Double, f64::INFINITY),
            "nanf" => Number(Scalar::Float, f64::NAN),
            "nan" => Number(Scalar::Double, f64::NAN),
            "expect" => Expect,
            "assume" => Assume,
            "unreachable" => Unreachable,
            "constant_p" => IsConstant,
            "shufflevector" => Shuffle,
            "memcpy" => Copy,
            "clz" => Forward("clz", Scalar::UInt, Scalar::Int),
            "clzl" | "clzll" => Forward("clz", Scalar::ULong, Scalar::Int),
            "ctz" => Forward("ctz", Scalar::UInt, Scalar::Int),
            "ctzl" | "ctzll" => Forward("ctz", Scalar::ULong, Scalar::Int),
            "popcount" => Forward("popcount", Scalar::UInt, Scalar::Int),
            "popcountl" | "popcountll" => Forward("popcount", Scalar::ULong, Scalar::Int),
            "bswap16" | "bswap32" | "bswap64" => SwapBytes(bits(&name["bswap".len()..])?),
            _ => match name.strip_prefix("rotateleft").and_then(bits) {
                Some(scalar) => Forward("rotate", scalar, scalar),
                None => {
                    let known =
                        MATH.split(' ').find(|&known| known == name || name.strip_suffix('f') == Some(known))?;
                    let scalar = if known == name { Scalar::Double } else { Scalar::Float };
                    Forward(known, scalar, scalar)
                }
            },
        }))
    }
}

impl Front<'_> {
    pub fn intrinsic_call(&mut self, operation: Operation, arguments: &[Expr], place: Place) -> Checked {
        match (operation, arguments) {
            (Operation::Reinterpret(ty), &[value]) => self.reinterpret(value, ty, place),
            (Operation::Number(scalar, value), _) if arguments.len() == value.is_nan().into() => {
                Ok(self.node(Node::Constant(from_float(scalar, value)), Type::scalar(scalar), place))
            }
            (Operation::Expect, &[value, expected]) => self
                .assigned(value, Type::scalar(Scalar::Long), "pass")
                .and_then(|value| self.comma(expected, value, place)),
            // What is assumed is not worked out.
            (Operation::Assume, &[_]) => {
                let nothing = self.node(Node::Constant(0), Type::INT, place);
                Ok(self.convert(nothing, Type::VOID))
            }
            (Operation::Unreachable, []) => Ok(self.node(Node::Unreachable, Type::VOID, place)),
            (Operation::IsConstant, &[value]) => {
                Ok(self.node(Node::Constant(self.known_value(value).is_some().into()), Type::INT, place))
            }
            (Operation::Shuffle, &[first, second, ref lanes @ ..]) => self.shuffle(first, second, lanes, place),
            (Operation::Copy, &[to, from, count]) => self.copy(to, from, count, place),
            (Operation::SwapBytes(scalar), &[value]) => {
                let (ty, count) = (Type::scalar(scalar), scalar.bits() / 8);
                let value = self.assigned(value, ty, "pass")?;
                let bytes = self.reinterpret(value, Type::number(Scalar::UChar, count as u8), place)?;
                let reversed = self.swizzle(bytes, &(0..count).rev().collect::<Choice>(), place)?;
                self.reinterpret(reversed, ty, place)
            }
            (Operation::Forward(name, taken, given), _) => {
                let converted = arguments.iter().map(|&argument| self.assigned(argument, Type::scalar(taken), "pass"));
                let converted = converted.collect::<Checked<Vec<_>>>()?;
                self.built_in_call(name, &converted, place).map(|result| self.convert(result, Type::scalar(given)))
            }
            _ => self.fail(place, "no-overload", format!("this does not take {} arguments", arguments.len())),
        }
    }

    fn shuffle(&mut self, first: Expr, second: Expr, lanes: &[Expr], place: Place) -> Checked {
        let (ty, mut choice) = (self.ty(first).plain(), Choice::new());
        for &lane in lanes {
            let lane = self.assigned(lane, Type::INT, "pass")?;
            // -1 leaves a lane undefined.
            choice.extend(
                self.unit
                    .constant(lane)
                    .map(|bits| (bits[0] as i32).max(0) as u32)
                    .filter(|&lane| lane < 2 * u32::from(ty.lanes())),
            );
        }
        let is_vector =
            choice.len() == lanes.len() && LANE_COUNTS[1..].iter().any(|&count| choice.len() == count.into());
        let Some((scalar, width)) = ty.as_number().filter(|_| ty.is_vector() && self.ty(second).is(ty) && is_vector)
        else {
            return self.fail(
                place,
                "operands",
                "this takes two vectors of one type, and the constant numbers of their lanes",
            );
        };
        self.holding(first, |front, first| {
            front.holding(second, |front, second| {
                let pick = |&lane: &u32| {
                    front.swizzle(
                        [first, second][(lane / u32::from(width)) as usize],
                        &[lane % u32::from(width)],
                        place,
                    )
                };
                let picked = choice.iter().map(pick).collect::<Checked<Vec<_>>>()?;
                front.vector(Type::number(scalar, choice.len() as u8), &picked, place)
            })
        })
    }

    fn copy(&mut self, to: Expr, from: Expr, count: Expr, place: Place) -> Checked {
        let (to, from) = (self.value(to)?, self.value(from)?);
        let count = self.assigned(count, self.unit.types.address_integer(false), "pass")?;
        let is_writable = self.unit.types.pointee(self.ty(to)).is_some_and(|pointee| !pointee.is_read_only());
        if !is_writable || !self.unit.types.is_pointer(self.ty(from)) {
            return self.fail(
                place,
                "operands",
                "`__builtin_memcpy` takes two pointers, the first to what can be written",
            );
        }
        Ok(self.effect(Node::Copy(to, from, count), self.ty(to), place))
    }
}
