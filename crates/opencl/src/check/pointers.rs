//! Conversions between pointers, and arithmetic on them.

use kferry_lex::preprocess::Place;

use crate::arithmetic::{Binary, Unary};
use crate::front::{Checked, Front};
use crate::tree::{Expr, Expression, Node};
use crate::types::{CONST, Type, VOLATILE, space_holds};

impl Front<'_> {
    /// `0` and `(void *)0` fit a pointer into any address space.
    pub fn is_null(&self, value: Expr) -> bool {
        let Expression { kind, ty, .. } = self.unit[value];
        let is_plain_void =
            |pointee: Type| pointee.is(Type::VOID) && space_holds(Some(self.default_space()), pointee.space);
        matches!(kind, Node::Constant(0)) && (ty.is_integer() || self.unit.types.pointee(ty).is_some_and(is_plain_void))
    }

    pub fn assigned_pointer(&mut self, value: Expr, to: Type, verb: &str) -> Checked {
        let Expression { ty: from, place, .. } = self.unit[value];
        let types = &self.unit.types;
        let Some((old, new)) = types.pointee(from).zip(types.pointee(to)) else {
            return self.cannot_convert(from, to, verb, place);
        };
        let inner_spaces = types.pointee(old).zip(types.pointee(new)).map(|(old, new)| (old.space, new.space));
        let shown = |front: &Self| (front.show(from), front.show(to));
        if !space_holds(new.space, old.space) || inner_spaces.is_some_and(|(old, new)| old != new) {
            let (from, to) = shown(self);
            return self.fail(
                place,
                "address-space",
                format!("cannot {verb} `{to}` with `{from}`, which is in another address space"),
            );
        } else if !types.are_compatible(old, new) && !old.is(Type::VOID) && !new.is(Type::VOID) {
            let (from, to) = shown(self);
            self.warn(place, "incompatible-pointer-types", format!("`{from}` is used as `{to}`, without a cast"));
        } else if old.qualifiers & !new.qualifiers & (if new.is_read_only() { VOLATILE } else { CONST | VOLATILE }) != 0
        {
            let (from, to) = shown(self);
            self.warn(place, "discarded-qualifiers", format!("`{from}` loses a qualifier as `{to}`"));
        }
        Ok(self.convert(value, to))
    }

    /// Brings two pointers, or one and a null, to one type. It gives nothing for other operands.
    pub fn common_pointers(&mut self, left: Expr, right: Expr, place: Place) -> Checked<Option<(Expr, Expr)>> {
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        let common = match (self.unit.types.pointee(left_type), self.unit.types.pointee(right_type)) {
            (Some(_), _) if self.is_null(right) => left_type,
            (_, Some(_)) if self.is_null(left) => right_type,
            (Some(first), Some(second)) => {
                let shown = |front: &Self| format!("`{}` and `{}`", front.show(left_type), front.show(right_type));
                let space = if space_holds(first.space, second.space) { first.space } else { second.space };
                if !space_holds(space, first.space) {
                    return self.fail(
                        place,
                        "address-space",
                        format!("{} are in different address spaces", shown(self)),
                    );
                }
                let is_compatible = self.unit.types.are_compatible(first, second);
                if !is_compatible && !first.is(Type::VOID) && !second.is(Type::VOID) {
                    self.warn(place, "incompatible-pointer-types", format!("{} point to different types", shown(self)));
                }
                let less_aligned = std::cmp::min_by_key(first, second, |&ty| self.unit.types.alignment(ty));
                let mut pointee = if is_compatible { less_aligned } else { Type::VOID };
                (pointee.qualifiers, pointee.space) = (first.qualifiers | second.qualifiers, space);
                self.unit.types.pointer(pointee)
            }
            _ => return Ok(None),
        };
        Ok(Some((self.convert(left, common), self.convert(right, common))))
    }

    /// An operator with a pointer on either side. It gives nothing if the operator does not take these operands.
    pub fn pointer_operation(
        &mut self,
        operation: Binary,
        left: Expr,
        right: Expr,
        place: Place,
    ) -> Checked<Option<Expr>> {
        match operation {
            Binary::Add if self.ty(left).is_integer() => self.offset(right, left, false, place).map(Some),
            Binary::Add | Binary::Subtract if self.ty(right).is_integer() => {
                self.offset(left, right, operation == Binary::Subtract, place).map(Some)
            }
            Binary::Subtract => self.difference(left, right, place),
            _ if operation.is_comparison() => {
                let pair = self.common_pointers(left, right, place)?;
                let truth = pair.map(|(left, right)| self.operate(operation, left, right, place));
                Ok(truth.map(|truth| self.convert(truth, Type::INT)))
            }
            _ => Ok(None),
        }
    }

    fn stride(&mut self, pointer: Expr, place: Place) -> Checked<u64> {
        let pointee = self.unit.types.pointee(self.ty(pointer)).unwrap_or(Type::VOID);
        self.unit.types.stride(pointee).map_or_else(|| self.incomplete(pointee, place), Ok)
    }

    pub fn offset(&mut self, pointer: Expr, index: Expr, is_backwards: bool, place: Place) -> Checked {
        self.stride(pointer, place)?;
        let mut steps = self.convert(index, self.unit.types.address_integer(true));
        if is_backwards {
            steps = self.unary(Unary::Negate, steps, place);
        }
        Ok(self.node(Node::Offset(pointer, steps), self.ty(pointer), place))
    }

    fn difference(&mut self, left: Expr, right: Expr, place: Place) -> Checked<Option<Expr>> {
        let types = &self.unit.types;
        if !types
            .pointee(self.ty(left))
            .zip(types.pointee(self.ty(right)))
            .is_some_and(|(left, right)| types.are_compatible(left, right))
        {
            return Ok(None);
        }
        let (stride, ty) = (self.stride(left, place)?, self.unit.types.address_integer(true));
        let Some((left, right)) = self.common_pointers(left, right, place)? else { return Ok(None) };
        let [left, right] = [left, right].map(|pointer| self.convert(pointer, ty));
        let (bytes, stride) =
            (self.operate(Binary::Subtract, left, right, place), self.small_constant(stride.max(1).into(), ty, place));
        Ok(Some(self.operate(Binary::Divide, bytes, stride, place)))
    }
}
