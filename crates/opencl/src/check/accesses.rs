//! The operators that name objects and their parts.

use kferry_base::Diagnostic;
use kferry_builtins::Space;
use kferry_lex::preprocess::{Place, Symbol};
use smallvec::SmallVec;

use super::names::suggestion;
use super::vectors::Lanes;
use crate::front::{Checked, Front};
use crate::tree::{Expr, Expression, Initial, Node};
use crate::types::{Type, TypeKind, VOLATILE};

impl Front<'_> {
    pub fn dereference(&mut self, expr: Expr, place: Place) -> Checked {
        let pointer = self.value(expr)?;
        match self.unit.types.pointee(self.ty(pointer)) {
            Some(pointee) => Ok(self.node(Node::Dereference(pointer), pointee, place)),
            None => {
                self.fail(place, "operands", format!("this needs a pointer, and has `{}`", self.show(self.ty(pointer))))
            }
        }
    }

    pub fn arrow_target(&mut self, expr: Expr, place: Place) -> Checked {
        let ty = self.ty(expr);
        if self.unit.types.record(ty).is_some() || ty.is_vector() {
            return self.fail_with_advice(
                place,
                "operands",
                format!("`{}` is no pointer", self.show(ty)),
                "Did you mean `.`?",
            );
        }
        self.dereference(expr, place)
    }

    pub fn address(&mut self, object: Expr, place: Place) -> Checked {
        if matches!(self.unit[object].kind, Node::Swizzle(..) | Node::Lane(..)) {
            return self.fail(place, "operands", "a vector's lanes have no addresses");
        } else if !self.pin(object) {
            return self.fail(place, "operands", "only an object has an address, and this is a value");
        }
        let pointer = self.pointer_type(self.ty(object), place)?;
        Ok(self.node(Node::Address(object), pointer, place))
    }

    /// Keeps the object in memory, and says whether it is one: a part of a mere value is not.
    pub fn pin(&mut self, object: Expr) -> bool {
        match self.unit[object].kind {
            Node::Variable(variable) | Node::Literal(variable) => {
                self.unit[variable].needs_memory = true;
                true
            }
            Node::Dereference(_) => true,
            Node::Field(whole, _) | Node::Swizzle(whole, _) | Node::Lane(whole, _) => self.pin(whole),
            _ => false,
        }
    }

    pub fn subscript(&mut self, left: Expr, right: Expr, place: Place) -> Checked {
        let (base, index) = if self.ty(left).is_integer() { (right, left) } else { (left, right) };
        let Expression { kind, ty, .. } = self.unit[base];
        if !ty.is_vector() && !self.unit.types.is_pointer(ty) && self.unit.types.element(ty).is_none() {
            return self.fail(
                place,
                "operands",
                format!("`{}` is no array, pointer or vector", self.show(self.ty(left))),
            );
        }
        let index = self.promoted_integer(index, "a subscript")?;
        let Some((scalar, lanes)) = ty.as_number() else {
            let pointer = self.value(base)?;
            return self.offset(pointer, index, false, place).and_then(|pointer| self.dereference(pointer, place));
        };
        if let Some(&[lane]) = self.unit.constant(index).filter(|lane| lane[0] < lanes.into()) {
            return self.swizzle(base, &[lane as u32], place);
        }
        let base = if matches!(kind, Node::Swizzle(..)) { self.value(base)? } else { base };
        let (index, lane) = (self.convert(index, Type::UINT), self.unit.types.part(ty, Type::scalar(scalar), 0));
        Ok(self.node(Node::Lane(base, index), lane, place))
    }

    pub fn member(&mut self, whole: Expr, name: Symbol, place: Place) -> Checked {
        if self.ty(whole).is_vector() {
            return self.named_swizzle(whole, name, place);
        }
        let path = self.field_path(self.ty(whole), name, place)?;
        Ok(path.into_iter().fold(whole, |whole, index| {
            let (ty, _) = self.unit.types.field(self.ty(whole).or_in_space(Space::Private), index);
            self.node(Node::Field(whole, index), ty, place)
        }))
    }

    /// The fields that lead to a name: more than one if it is in an anonymous structure.
    pub fn field_path(&mut self, whole: Type, name: Symbol, place: Place) -> Checked<SmallVec<[u32; 4]>> {
        let types = &self.unit.types;
        let (mut path, mut inner) = (SmallVec::new(), types.record(whole));
        while let Some((record, &index)) = inner.and_then(|record| Some((record, record.field_named.get(&name)?))) {
            let field = record.fields[index as usize];
            path.push(index);
            if field.name.is_some() {
                return Ok(path);
            }
            inner = types.record(field.ty);
        }
        let text = self.unit.text(name);
        let mut diagnostic =
            Diagnostic::error("no-field", format!("`{}` has no field `{text}`", self.show(whole.plain())));
        diagnostic.advice = match types.record(whole) {
            Some(record) if record.size.is_none() => Some("It is declared, and not yet defined.".to_owned()),
            Some(record) => suggestion(
                &text,
                record.fields.iter().filter_map(|field| Some(self.unit.text(field.name?).into_owned())),
            ),
            None => types.is_pointer(whole).then(|| "Did you mean `->`?".to_owned()),
        };
        Err(self.report(diagnostic, place, Vec::new()))
    }

    /// The value of an object that cannot change, if its initializer is a constant.
    pub fn known_value(&self, expr: Expr) -> Option<Lanes> {
        let Expression { kind, ty, .. } = self.unit[expr];
        let is_fixed =
            |ty: Type| !ty.has(VOLATILE) && (ty.is_read_only() || self.unit.types.kind(ty) == TypeKind::Sampler);
        let value = match kind {
            Node::Variable(variable) | Node::Literal(variable) => match self.unit[variable].initial {
                Initial::Value(value) if is_fixed(ty) || matches!(kind, Node::Literal(_)) => value,
                _ => return None,
            },
            Node::Swizzle(vector, swizzle) => {
                let all = self.known_value(vector)?;
                return Some(
                    swizzle.lanes(ty.lanes()).map(|lane| all.get(lane as usize).copied().unwrap_or(0)).collect(),
                );
            }
            Node::Field(..) | Node::Dereference(_) if self.is_static => {
                let address = self.unit.static_object(expr)?;
                let variable = Some(&self.unit[address.variable?]).filter(|variable| is_fixed(variable.ty))?;
                let Initial::Pieces(pieces) = &variable.initial else { return None };
                let found = pieces.binary_search_by_key(&address.offset, |piece| piece.0).ok()?;
                Some(pieces[found].1).filter(|&piece| self.ty(piece).is(ty))?
            }
            _ => expr,
        };
        self.unit.constant(value).map(Lanes::from_slice)
    }
}
