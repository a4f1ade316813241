//! Initializers (C99 6.7.8). Braces, designators and strings all become values at offsets.

use std::collections::BTreeMap;

use kferry_builtins::{Scalar, Space};
use kferry_lex::Kind;
use kferry_lex::preprocess::Place;

use crate::front::{Checked, Front};
use crate::limits;
use crate::tree::{Expr, Initial, Node, Var};
use crate::types::{Type, TypeKind};

type Pieces = BTreeMap<u64, Expr>;

/// An array or a record that is being filled, and which of its parts comes next.
#[derive(Clone, Copy)]
struct Level {
    ty: Type,
    offset: u64,
    index: u64,
}

impl Front<'_> {
    /// Reads the variable's initializer, unless that is the given `value`. It may give an array its length.
    pub(super) fn initialize(&mut self, variable: Var, value: Option<Expr>) -> Checked<()> {
        let (mut ty, place) = (self.unit[variable].ty, self.place());
        let is_static = ty.space != Some(Space::Private);
        let was_static = std::mem::replace(&mut self.is_static, is_static);
        let mut pieces = Pieces::new();
        let length = match value {
            Some(value) => self.put(ty, 0, value, &mut pieces),
            None => self.whole_initializer(ty, &mut pieces),
        };
        self.is_static = was_static;
        let length = length?;
        if let Some((element, None)) = self.unit.types.element(ty) {
            ty = ty.carried_to(self.array_type(element, Some(length), place)?);
        }
        if is_static {
            let unknown = pieces
                .values()
                .find(|&&piece| self.unit.constant(piece).is_none() && self.unit.static_pointer(piece).is_none());
            if let Some(&piece) = unknown {
                return self.fail(
                    self.unit[piece].place,
                    "not-constant",
                    "this initializer must be known at compile time",
                );
            }
        }
        if pieces.last_key_value().is_some_and(|(&offset, _)| offset > limits::INITIALIZED_BYTES) {
            return self.fail(
                place,
                "too-large",
                format!("an initializer may span {} MiB", limits::INITIALIZED_BYTES >> 20),
            );
        }
        self.unit[variable].ty = ty;
        self.unit[variable].initial = match pieces.first_key_value() {
            Some((_, &value)) if !self.unit.types.is_aggregate(ty) => Initial::Value(value),
            _ => Initial::Pieces(pieces.into_iter().collect()),
        };
        Ok(())
    }

    /// These give the number of elements, if the type is an array.
    fn whole_initializer(&mut self, ty: Type, pieces: &mut Pieces) -> Checked<u64> {
        if self.unit.types.size(ty).is_none() && self.unit.types.element(ty).is_none() {
            return self.incomplete(ty, self.place());
        }
        if self.kind() == Kind::OpenBrace {
            return self.braced_initializer(ty, 0, pieces);
        }
        let value = self.assignment()?;
        if self.unit.types.element(ty).is_some() && self.text_for(ty, value).is_none() {
            return self.fail(self.unit[value].place, "initializer", "an array's initializer needs braces");
        }
        self.put(ty, 0, value, pieces)
    }

    fn braced_initializer(&mut self, ty: Type, offset: u64, pieces: &mut Pieces) -> Checked<u64> {
        let place = self.next().place;
        self.clear(ty, offset, pieces);
        let is_text =
            self.is_character_array(ty) && self.kind() == Kind::String && self.peek(1).kind != Kind::OpenBracket;
        let length = self.nested(|front| match front.unit.types.is_aggregate(ty) {
            true if is_text => {
                let text = front.assignment()?;
                front.eat(Kind::Comma);
                front.put(ty, offset, text, pieces)
            }
            true => front.parts(Level { ty, offset, index: 0 }, pieces),
            false => front.braced_value(ty, place).and_then(|value| front.put(ty, offset, value, pieces)),
        })?;
        self.expect(Kind::CloseBrace).map(|()| length)
    }

    /// The inside of the braces around a scalar or a vector.
    fn braced_value(&mut self, ty: Type, place: Place) -> Checked {
        let mut items = Vec::new();
        while self.kind() != Kind::CloseBrace {
            let is_braced = self.eat(Kind::OpenBrace);
            items.push(self.assignment()?);
            if is_braced {
                self.expect(Kind::CloseBrace)?;
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        match items[..] {
            [] => {
                let zero = self.node(Node::Constant(0), Type::INT, place);
                self.cast(zero, ty, place)
            }
            _ if ty.is_vector() => self.vector(ty.plain(), &items, place),
            [only] => Ok(only),
            [first, second, ..] => {
                self.warn_of_excess(self.unit[second].place);
                Ok(first)
            }
        }
    }

    fn warn_of_excess(&mut self, place: Place) {
        self.warn(place, "excess-initializers", "the object has no room for this, so it is left out");
    }

    /// The inside of the braces around an array or a record.
    fn parts(&mut self, outermost: Level, pieces: &mut Pieces) -> Checked<u64> {
        let (mut levels, mut length) = (vec![outermost], 0);
        while self.kind() != Kind::CloseBrace {
            if matches!(self.kind(), Kind::Dot | Kind::OpenBracket) {
                levels.truncate(1);
                self.designation(&mut levels)?;
            }
            while levels.len() > 1 && self.next_part(&levels).is_none() {
                levels.pop();
                self.advance(&mut levels);
            }
            if let Some(part) = self.next_part(&levels) {
                self.part(part, &mut levels, pieces)?;
                length = length.max(levels[0].index + 1);
                self.advance(&mut levels);
            } else {
                self.warn_of_excess(self.place());
                if self.kind() == Kind::OpenBrace { self.skip_group() } else { self.assignment().map(drop)? }
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(length)
    }

    /// Without braces, a value goes to the first thing inside the part that can take it.
    fn part(&mut self, mut part: Level, levels: &mut Vec<Level>, pieces: &mut Pieces) -> Checked<()> {
        let place = self.place();
        let value = if self.kind() == Kind::OpenBrace { None } else { Some(self.assignment()?) };
        loop {
            let Level { ty, offset, .. } = part;
            if self.unit.types.size(ty).is_none() {
                return self.fail(
                    place,
                    "initializer",
                    "an array of no stated length at the end of a structure takes no values",
                );
            }
            let Some(value) = value else { return self.braced_initializer(ty, offset, pieces).map(drop) };
            let is_same_record = self.ty(value).is(ty) && self.unit.types.record(ty).is_some();
            if !self.unit.types.is_aggregate(ty) || is_same_record || self.text_for(ty, value).is_some() {
                return self.put(ty, offset, value, pieces).map(drop);
            }
            levels.push(part);
            part = self
                .next_part(levels)
                .map_or_else(|| self.fail(place, "initializer", "an empty part needs braces"), Ok)?;
        }
    }

    fn next_part(&self, levels: &[Level]) -> Option<Level> {
        let (&Level { ty, offset, index }, types) = (levels.last()?, &self.unit.types);
        let (ty, distance) = match types.element(ty) {
            Some((_, Some(length))) if index >= length => return None,
            Some((element, _)) => (element, index.saturating_mul(types.size(element)?).min(limits::OBJECT_BYTES)),
            None if index < types.record(ty)?.fields.len() as u64 => types.field(ty, index as u32),
            None => return None,
        };
        Some(Level { ty, offset: offset + distance, index: 0 })
    }

    fn advance(&self, levels: &mut [Level]) {
        let level = &mut levels[levels.len() - 1];
        let union = self.unit.types.record(level.ty).filter(|record| record.is_union);
        level.index = union.map_or(level.index + 1, |union| union.fields.len() as u64);
    }

    /// Leaves the levels at the part that is named.
    fn designation(&mut self, levels: &mut Vec<Level>) -> Checked<()> {
        loop {
            let (token, top) = (self.next(), levels.len() - 1);
            match (token.kind, self.unit.types.element(levels[top].ty)) {
                (Kind::OpenBracket, Some((_, length))) => {
                    let last = length.unwrap_or(limits::OBJECT_BYTES).saturating_sub(1);
                    levels[top].index = self.integer_within(0..=last, "this index")?;
                    if self.kind() == Kind::Ellipsis {
                        return self.fail(self.place(), "not-implemented", "ranges in designators are not implemented");
                    }
                    self.expect(Kind::CloseBracket)?;
                }
                (Kind::OpenBracket, None) => {
                    return self.fail(token.place, "initializer", "this designates an element of what is no array");
                }
                _ => {
                    let (place, name) = (self.place(), self.name()?);
                    for (depth, index) in self.field_path(levels[top].ty, name, place)?.into_iter().enumerate() {
                        levels.extend(self.next_part(levels).filter(|_| depth > 0));
                        levels[top + depth].index = index.into();
                    }
                }
            }
            if !matches!(self.kind(), Kind::Dot | Kind::OpenBracket) {
                return self.expect(Kind::Assign);
            }
            levels.extend(self.next_part(levels));
        }
    }

    fn is_character_array(&self, ty: Type) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Array(element, _) if matches!(element.as_scalar(), Some(Scalar::Char | Scalar::UChar)))
    }

    /// The bytes of a string literal, if the type can be initialized with one.
    fn text_for(&self, ty: Type, value: Expr) -> Option<&[u8]> {
        let Node::Variable(variable) = self.unit[value].kind else { return None };
        let Initial::Text(text) = &self.unit[variable].initial else { return None };
        self.is_character_array(ty).then_some(text)
    }

    fn clear(&self, ty: Type, offset: u64, pieces: &mut Pieces) {
        let end = offset + self.unit.types.size(ty).unwrap_or(0);
        while let Some((&overridden, _)) =
            pieces.last_key_value().filter(|last| *last.0 >= offset).and_then(|_| pieces.range(offset..end).next())
        {
            pieces.remove(&overridden);
        }
    }

    fn put(&mut self, ty: Type, offset: u64, value: Expr, pieces: &mut Pieces) -> Checked<u64> {
        self.clear(ty, offset, pieces);
        let place = self.unit[value].place;
        if let Some((text, (element, room))) =
            self.text_for(ty, value).map(<[u8]>::to_vec).zip(self.unit.types.element(ty))
        {
            if room.is_some_and(|room| room < text.len() as u64) {
                self.warn(place, "excess-initializers", "the array is too short for this string, which is cut");
            }
            for (&byte, index) in text.iter().zip(0..room.unwrap_or(u64::MAX)) {
                pieces.insert(offset + index, self.node(Node::Constant(byte.into()), element.plain(), place));
            }
            return Ok(text.len() as u64 + 1);
        }
        let ty = if let TypeKind::Atomic(scalar) = self.unit.types.kind(ty) { Type::scalar(scalar) } else { ty };
        let value = self.assigned(value, ty, "initialize")?;
        match self.known_pieces(value) {
            Some(known) => pieces.extend(known.iter().map(|&(inner, piece)| (offset + inner, piece))),
            None => drop(pieces.insert(offset, value)),
        }
        Ok(0)
    }

    /// Those of a compound literal, or in a static initializer of a constant record.
    fn known_pieces(&self, value: Expr) -> Option<&[(u64, Expr)]> {
        let Node::Load(object) = self.unit[value].kind else { return None };
        let variable = match self.unit[object].kind {
            Node::Literal(variable) => variable,
            Node::Variable(variable) if self.is_static && self.unit[variable].ty.is_read_only() => variable,
            _ => return None,
        };
        if let Initial::Pieces(pieces) = &self.unit[variable].initial { Some(pieces) } else { None }
    }
}
