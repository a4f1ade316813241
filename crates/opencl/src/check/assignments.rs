//! The operators that change an object.

use kferry_lex::preprocess::Place;

use crate::arithmetic::Binary;
use crate::front::{Checked, Front};
use crate::tree::{Expr, Expression, Node};
use crate::types::{Type, TypeKind};

impl Front<'_> {
    /// Gives the type of the values that the target takes.
    fn assignable(&mut self, target: Expr, place: Place) -> Checked<Type> {
        let Expression { kind, ty, .. } = self.unit[target];
        let repeats = |lanes: u32| lanes.count_ones() < ty.lanes().into();
        let reason = match (self.unit.types.kind(ty), kind) {
            _ if !self.pin(target) => "it is a value, not an object",
            _ if ty.is_read_only() => "it is read-only",
            (TypeKind::Array(..), _) => "it is an array",
            (TypeKind::Image(..) | TypeKind::Pipe(..) | TypeKind::Sampler, _) => {
                "images, pipes and samplers never change"
            }
            (TypeKind::Atomic(_), _) => "an atomic is written only by functions such as `atomic_store`",
            _ if self.unit.types.size(ty).is_none() => "its size is not known",
            _ if self.unit.types.record(ty).is_some_and(|record| record.has_const) => "it has a `const` field",
            (_, Node::Swizzle(_, swizzle))
                if repeats(swizzle.lanes(ty.lanes()).fold(0, |seen, lane| seen | 1 << lane)) =>
            {
                "it names a lane twice"
            }
            (_, Node::Dereference(_)) => return self.check_half(ty, place).map(|()| ty.plain()),
            _ => return Ok(ty.plain()),
        };
        self.fail(place, "not-assignable", format!("cannot assign to this `{}`: {reason}", self.show(ty)))
    }

    pub fn assign(&mut self, target: Expr, value: Expr, place: Place) -> Checked {
        let ty = self.assignable(target, place)?;
        let value = self.assigned(value, ty, "set")?;
        Ok(self.effect(Node::Assign(target, value), ty, place))
    }

    /// `+=` and its kin.
    pub fn update(&mut self, operation: Binary, target: Expr, operand: Expr, gives_old: bool, place: Place) -> Checked {
        let ty = self.assignable(target, place)?;
        let build = |front: &mut Self, operand| {
            let old = front.node(Node::Held, ty, place);
            let new = front.binary(operation, old, operand, place).and_then(|new| front.assigned(new, ty, "set"))?;
            Ok(front.effect(Node::Update { target, old, new, gives_old }, ty, place))
        };
        // A call in the operand may change the target, which must be read after it.
        if self.last_effect > target { self.holding(operand, build) } else { build(self, operand) }
    }

    /// `++` and `--`.
    pub fn step(&mut self, operation: Binary, target: Expr, gives_old: bool, place: Place) -> Checked {
        let ty = self.ty(target).plain();
        if ty.is_vector() && ty.as_number().is_some_and(|number| number.0.is_float()) {
            return self.fail(place, "operands", "`++` and `--` cannot take a vector of floating-point numbers");
        }
        let one = self.small_constant(1, if ty.is_vector() { ty } else { Type::INT }, place);
        self.update(operation, target, one, gives_old, place)
    }

    /// `body` may use the value any number of times.
    pub fn holding(&mut self, expr: Expr, body: impl FnOnce(&mut Self, Expr) -> Checked) -> Checked {
        let value = self.value(expr)?;
        let Expression { ty, place, .. } = self.unit[value];
        if self.unit.constant(value).is_some() {
            return body(self, value);
        }
        let held = self.node(Node::Held, ty, place);
        let body = body(self, held)?;
        Ok(self.node(Node::Let { held, value, body }, self.ty(body), place))
    }
}
