//! Conversions: those that the language makes by itself, and casts.

use kferry_builtins::Scalar;
use kferry_lex::preprocess::Place;

use crate::arithmetic::{self, Binary};
use crate::front::{Checked, Front};
use crate::tree::{Expr, Expression, Node};
use crate::types::{Type, TypeKind, space_holds};

impl Front<'_> {
    /// An object's value. An array gives the address of its first element.
    #[inline]
    pub fn value(&mut self, expr: Expr) -> Checked {
        if self.unit[expr].kind.names_object() { self.load(expr) } else { Ok(expr) }
    }

    fn load(&mut self, object: Expr) -> Checked {
        let Expression { kind, ty, place } = self.unit[object];
        match self.unit.types.kind(ty) {
            TypeKind::Array(..) => {
                let pointer = self.unit.types.element(ty).map_or(ty, |(element, _)| self.unit.types.pointer(element));
                return Ok(self.node(Node::Address(object), pointer, place));
            }
            TypeKind::Atomic(_) => {
                return self.fail(place, "operands", "an atomic is read only by functions such as `atomic_load`");
            }
            TypeKind::Void | TypeKind::Record(_) if self.unit.types.size(ty).is_none() => {
                return self.incomplete(ty, place);
            }
            TypeKind::Number(Scalar::Half, 1) if matches!(kind, Node::Dereference(_)) => self.check_half(ty, place)?,
            _ => {}
        }
        Ok(match self.known_value(object) {
            Some(lanes) => self.constant(&lanes, ty.plain(), place),
            None => self.node(Node::Load(object), ty.plain(), place),
        })
    }

    pub fn constant(&mut self, lanes: &[u64], ty: Type, place: Place) -> Expr {
        if let &[bits] = lanes {
            return self.node(Node::Constant(bits), ty, place);
        }
        self.unit.lanes.extend(lanes);
        self.node(Node::Lanes((self.unit.lanes.len() - lanes.len()) as u32), ty, place)
    }

    /// An integer of any type or shape of number.
    pub fn small_constant(&mut self, value: i128, ty: Type, place: Place) -> Expr {
        let (scalar, lanes) = ty.as_number().unwrap_or((Scalar::ULong, 1));
        self.constant(&[arithmetic::from_integer(scalar, value); 16][..lanes.into()], ty, place)
    }

    /// Converts a value to a plain type. The caller has checked that it can be.
    pub fn convert(&mut self, value: Expr, to: Type) -> Expr {
        let Expression { kind, ty: from, place } = self.unit[value];
        let size = self.unit.types.address_integer(false);
        match (from.as_number(), to.as_number(), kind) {
            _ if from.is(to) => value,
            _ if to.is(Type::VOID) => self.node(Node::Convert(value), to, place),
            (Some((_, 1)), Some((scalar, lanes @ 2..)), _) => {
                let lane = self.convert(value, Type::scalar(scalar));
                match self.unit[lane].kind {
                    Node::Constant(bits) => self.constant(&[bits; 16][..lanes.into()], to, place),
                    _ => self.node(Node::Splat(lane), to, place),
                }
            }
            (Some(_), Some((Scalar::Bool, _)), Node::Convert(truth)) if self.ty(truth).is(to) => truth,
            (_, Some((Scalar::Bool, _)), _) => {
                let zero = self.small_constant(0, from, place);
                self.operate(Binary::NotEqual, value, zero, place)
            }
            (Some((from, lanes)), Some((scalar, _)), Node::Constant(_) | Node::Lanes(_)) => {
                let one = |bits: u64| match from {
                    Scalar::Bool if lanes > 1 => arithmetic::from_integer(scalar, -i128::from(bits)),
                    _ => arithmetic::convert(from, scalar, bits),
                };
                self.mapped(value, to, one)
            }
            (Some(_), None, _) if !from.is(size) => {
                let wide = self.convert(value, size);
                self.convert(wide, to)
            }
            (_, None, Node::Constant(_)) => self.node(kind, to, place),
            (None, Some((scalar, _)), _) => {
                match self.unit.static_pointer(value).filter(|address| address.variable.is_none()) {
                    Some(address) => self.small_constant(address.offset.into(), Type::scalar(scalar), place),
                    None => self.node(Node::Convert(value), to, place),
                }
            }
            _ => self.node(Node::Convert(value), to, place),
        }
    }

    /// The constant made of each lane of another.
    pub fn mapped(&mut self, constant: Expr, ty: Type, map: impl Fn(u64) -> u64) -> Expr {
        let lanes: super::vectors::Lanes =
            self.unit.constant(constant).into_iter().flatten().map(|&bits| map(bits)).collect();
        self.constant(&lanes, ty, self.unit[constant].place)
    }

    /// As in an assignment. `verb` says to the user what is being done.
    pub fn assigned(&mut self, expr: Expr, to: Type, verb: &str) -> Checked {
        let value = self.value(expr)?;
        let (Expression { kind, ty: from, place }, to) = (self.unit[value], to.plain());
        let is_allowed = match (self.unit.types.kind(from), self.unit.types.kind(to)) {
            _ if from.is(to) => return Ok(value),
            (TypeKind::Number(Scalar::Bool, 1), TypeKind::Number(_, 2..)) => {
                // Section 6.4.2 of OpenCL C 3.0: `true` sets all bits of each lane.
                let negated = self.negate(value, place)?;
                return Ok(self.convert(negated, to));
            }
            (TypeKind::Number(_, 1), TypeKind::Number(..)) => true,
            (TypeKind::Pointer(_), TypeKind::Number(Scalar::Bool, 1)) => true,
            (TypeKind::Number(..), TypeKind::Event) | (_, TypeKind::Pointer(_)) if self.is_null(value) => true,
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) => return self.assigned_pointer(value, to, verb),
            (TypeKind::Number(..), TypeKind::Sampler) if from.is_integer() => match kind {
                Node::Constant(bits) if bits < 0x40 && bits & 0xE <= 8 && bits >> 4 < 3 => true,
                _ => {
                    return self.fail(
                        place,
                        "conversion",
                        "a sampler is made of the constants CLK_NORMALIZED_*, CLK_ADDRESS_* and CLK_FILTER_*",
                    );
                }
            },
            _ => false,
        };
        if is_allowed { Ok(self.convert(value, to)) } else { self.cannot_convert(from, to, verb, place) }
    }

    pub fn cannot_convert<T>(&mut self, from: Type, to: Type, verb: &str, place: Place) -> Checked<T> {
        let message = format!("cannot {verb} `{}` with a value of type `{}`", self.show(to), self.show(from));
        if from.is_vector() && from.lanes() == to.lanes() {
            let advice = format!("Use `convert_{0}` for the values, or `as_{0}` for the bits.", self.show(to));
            return self.fail_with_advice(place, "conversion", message, advice);
        }
        self.fail(place, "conversion", message)
    }

    pub fn cast(&mut self, expr: Expr, to: Type, place: Place) -> Checked {
        let (value, to) = (self.value(expr)?, to.plain());
        self.check_half(to, place)?;
        let from = self.ty(value);
        match (self.unit.types.pointee(from), self.unit.types.pointee(to)) {
            (Some(old), Some(new))
                if !space_holds(old.space, new.space) && !space_holds(new.space, old.space) && !self.is_null(value) =>
            {
                self.fail(
                    place,
                    "address-space",
                    format!(
                        "a cast cannot take `{}` to `{}`, in another address space",
                        self.show(from),
                        self.show(to)
                    ),
                )
            }
            (Some(_), Some(_)) => Ok(self.convert(value, to)),
            (Some(_), None) if to.is_integer() => Ok(self.convert(value, to)),
            (None, Some(_)) if from.is_integer() => Ok(self.convert(value, to)),
            _ if to.is(Type::VOID) => Ok(self.convert(value, to)),
            _ => self.assigned(value, to, "make"),
        }
    }

    /// Whether a scalar is not zero, as a `bool`.
    pub fn truth(&mut self, expr: Expr) -> Checked {
        let value = self.value(expr)?;
        let Expression { ty, place, .. } = self.unit[value];
        if ty.is_vector() {
            let message = format!("a condition must be a scalar, and this is `{}`", self.show(ty));
            return self.fail_with_advice(place, "operands", message, "Use `any` or `all` on a comparison of vectors.");
        } else if ty.as_number().is_none() && !self.unit.types.is_pointer(ty) {
            return self.fail(
                place,
                "operands",
                format!("a condition must be a number or a pointer, and this is `{}`", self.show(ty)),
            );
        }
        Ok(self.convert(value, Type::BOOL))
    }

    /// Scalars below `int` become one. Vectors stay as they are.
    pub fn promoted(&mut self, value: Expr) -> Expr {
        if self.ty(value).as_scalar().is_some_and(|scalar| scalar < Scalar::Int) {
            self.convert(value, Type::INT)
        } else {
            value
        }
    }

    pub fn promoted_integer(&mut self, expr: Expr, user: &str) -> Checked {
        let value = self.value(expr)?;
        let Expression { ty, place, .. } = self.unit[value];
        if !ty.is_integer() {
            return self.fail(place, "operands", format!("{user} needs an integer, and this is `{}`", self.show(ty)));
        }
        Ok(self.promoted(value))
    }
}
