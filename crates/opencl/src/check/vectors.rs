//! Vector literals, swizzles, and the reinterpreting of bits.

use kferry_builtins::Scalar;
use kferry_lex::preprocess::{Place, Symbol};
use smallvec::SmallVec;

use crate::arithmetic::little_endian;
use crate::front::{Checked, Front};
use crate::tree::{Expr, Expression, Node, Swizzle};
use crate::types::{LANE_COUNTS, Type};

pub type Lanes = SmallVec<[u64; 16]>;
pub type Choice = SmallVec<[u32; 16]>;

impl Front<'_> {
    /// The items fill the lanes exactly.
    pub fn vector(&mut self, ty: Type, items: &[Expr], place: Place) -> Checked {
        let scalar = ty.as_number().map_or(Scalar::Int, |number| number.0);
        let mut parts = SmallVec::<[Expr; 16]>::new();
        for &item in items {
            parts.push(self.assigned(item, Type::number(scalar, self.ty(item).lanes()), "make")?);
        }
        let count: usize = parts.iter().map(|&part| usize::from(self.ty(part).lanes())).sum();
        if count != ty.lanes().into() {
            return self.fail(
                place,
                "vector",
                format!("a `{}` has {} lanes, and this gives {count}", self.show(ty), ty.lanes()),
            );
        }
        let known = parts.iter().map(|&part| self.unit.constant(part)).collect::<Option<SmallVec<[_; 16]>>>();
        let known = known.map(|parts| parts.into_iter().flatten().copied().collect::<Lanes>());
        Ok(match (known, &parts[..]) {
            (_, &[only]) => only,
            (Some(lanes), _) => self.constant(&lanes, ty, place),
            (None, _) => {
                let list = self.unit.add_list(&parts);
                self.node(Node::Vector(list), ty, place)
            }
        })
    }

    pub fn named_swizzle(&mut self, vector: Expr, name: Symbol, place: Place) -> Checked {
        let ty = self.ty(vector);
        let (lanes, half) = (u32::from(ty.lanes()), u32::from(ty.lanes()).div_ceil(2));
        let text = self.unit.symbols.text(name);
        let within = |lane: Option<u32>| lane.filter(|&lane| lane < lanes);
        let by_letters = |letters: &str| -> Option<Choice> {
            text.iter().map(|&letter| within(letters.find(char::from(letter)).map(|lane| lane as u32))).collect()
        };
        let choice = match text {
            b"lo" => Some((0..half).collect()),
            b"hi" => Some((half..2 * half).collect()),
            b"even" => Some((0..half).map(|index| 2 * index).collect()),
            b"odd" => Some((0..half).map(|index| 2 * index + 1).collect()),
            [b's' | b'S', digits @ ..] => digits.iter().map(|&digit| within(char::from(digit).to_digit(16))).collect(),
            _ => by_letters("xyzw").or_else(|| by_letters("rgba")),
        };
        match choice.filter(|choice: &Choice| LANE_COUNTS.iter().any(|&count| choice.len() == count.into())) {
            Some(choice) => self.swizzle(vector, &choice, place),
            None => {
                self.fail(place, "vector", format!("a `{}` has no `.{}`", self.show(ty.plain()), self.unit.text(name)))
            }
        }
    }

    /// A swizzle of a swizzle becomes one.
    pub fn swizzle(&mut self, vector: Expr, choice: &[u32], place: Place) -> Checked {
        let Expression { kind, ty, .. } = self.unit[vector];
        let scalar = ty.as_number().map_or(Scalar::Int, |number| number.0);
        let (base, choice): (Expr, Choice) = match kind {
            Node::Swizzle(base, inner) if choice.iter().all(|&lane| lane < ty.lanes().into()) => {
                let inner: Choice = inner.lanes(ty.lanes()).collect();
                (base, choice.iter().map(|&lane| inner[lane as usize]).collect())
            }
            Node::Swizzle(..) => (self.value(vector)?, choice.into()),
            _ => (vector, choice.into()),
        };
        let result = self.unit.types.part(ty, Type::number(scalar, choice.len() as u8), 0);
        Ok(self.node(Node::Swizzle(base, Swizzle::of(&choice)), result, place))
    }

    /// `as_T`.
    pub fn reinterpret(&mut self, expr: Expr, to: Type, place: Place) -> Checked {
        let mut value = self.value(expr)?;
        if self.unit.types.is_pointer(self.ty(value)) {
            value = self.convert(value, self.unit.types.address_integer(false));
        }
        let from = self.ty(value);
        let scalars = from.as_number().zip(to.as_number()).map(|(from, to)| (from.0, to.0));
        let is_same_size = self.unit.types.size(from) == self.unit.types.size(to);
        let Some((old, new)) = scalars.filter(|&(old, new)| is_same_size && old != Scalar::Bool && new != Scalar::Bool)
        else {
            let message = format!(
                "the bits of `{}` cannot be taken as `{}`: both must be numbers of one size",
                self.show(from),
                self.show(to)
            );
            return self.fail(place, "conversion", message);
        };
        let Some(lanes) = self.unit.constant(value) else {
            return Ok(if from.is(to) { value } else { self.node(Node::Reinterpret(value), to, place) });
        };
        let mut bytes: Vec<u8> =
            lanes.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(old.bits() as usize / 8)).collect();
        bytes.resize(new.bits() as usize / 8 * usize::from(to.lanes()), 0);
        let lanes: Lanes = bytes.chunks(new.bits() as usize / 8).map(little_endian).collect();
        Ok(self.constant(&lanes, to, place))
    }

    pub fn convert_vector(&mut self, expr: Expr, to: Type, place: Place) -> Checked {
        let value = self.value(expr)?;
        if !to.is_vector() || self.ty(value).lanes() != to.lanes() {
            return self.fail(place, "conversion", "`__builtin_convertvector` takes two vectors of one length");
        }
        Ok(self.convert(value, to))
    }
}
