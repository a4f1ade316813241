//! The operators that take values and give one.

use kferry_builtins::{Base, Scalar};
use kferry_lex::preprocess::Place;

use super::vectors::Lanes;
use crate::arithmetic::{Binary, Unary};
use crate::front::{Checked, Front};
use crate::tree::{Expr, Node};
use crate::types::Type;

impl Front<'_> {
    pub fn binary(&mut self, operation: Binary, left: Expr, right: Expr, place: Place) -> Checked {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let Some((first, second)) = self.ty(left).as_number().zip(self.ty(right).as_number()) else {
            let has_pointer = [left, right].iter().any(|&operand| self.unit.types.is_pointer(self.ty(operand)));
            let result = if has_pointer { self.pointer_operation(operation, left, right, place)? } else { None };
            return result.map_or_else(|| self.bad_operands(operation.spelling(), left, right, place), Ok);
        };
        if operation.needs_integers() && (first.0.is_float() || second.0.is_float()) {
            return self.bad_operands(operation.spelling(), left, right, place);
        } else if operation.is_shift() {
            return self.shift(operation, left, right, place);
        }
        let (left, right) = self.balanced(operation.spelling(), left, right, place)?;
        let ty = self.ty(left);
        if matches!(operation, Binary::Divide | Binary::Remainder)
            && ty.is_integer()
            && self.unit.constant(right) == Some(&[0])
        {
            self.warn(place, "division-by-zero", "this divides by zero");
        }
        let result = self
            .contracted(operation, left, right, place)
            .unwrap_or_else(|| self.operate(operation, left, right, place));
        Ok(if operation.is_comparison() { self.convert(result, truth_type(ty)) } else { result })
    }

    fn bad_operands<T>(&mut self, operator: &str, left: Expr, right: Expr, place: Place) -> Checked<T> {
        let (left, right) = (self.ty(left), self.ty(right));
        let message = format!("`{operator}` cannot take `{}` and `{}`", self.show(left), self.show(right));
        let (vector, other) = if left.is_vector() { (left, right) } else { (right, left) };
        let advice = match vector.as_number().zip(other.as_number()) {
            Some(((element, 2..), (scalar, 1))) if scalar > element => {
                format!("A scalar must not outrank the vector's lanes. Make it a `{}`.", element.name())
            }
            Some(((first, lanes), (second, others))) if lanes > 1 && lanes == others && first != second => {
                format!("Vectors are never converted by themselves. Use `convert_{}`.", self.show(vector))
            }
            _ => return self.fail(place, "operands", message),
        };
        self.fail_with_advice(place, "operands", message, advice)
    }

    /// The usual arithmetic conversions, as section 6.4.6 of OpenCL C 3.0 has them.
    fn balanced(&mut self, operator: &str, left: Expr, right: Expr, place: Place) -> Checked<(Expr, Expr)> {
        let common = match self.ty(left).as_number().zip(self.ty(right).as_number()) {
            Some(((first, 1), (second, 1))) => Type::scalar(first.max(second).max(Scalar::Int)),
            Some((first, second)) if first == second => return Ok((left, right)),
            Some(((element, lanes), (scalar, 1))) if scalar <= element => Type::number(element, lanes),
            Some(((scalar, 1), (element, lanes))) if scalar <= element => Type::number(element, lanes),
            _ => return self.bad_operands(operator, left, right, place),
        };
        Ok((self.convert(left, common), self.convert(right, common)))
    }

    /// Both operands have one type.
    pub fn operate(&mut self, operation: Binary, left: Expr, right: Expr, place: Place) -> Expr {
        let ty = self.ty(left);
        let (scalar, lanes) = ty.as_number().unwrap_or((Scalar::ULong, 1));
        let result = if operation.is_comparison() { Type::number(Scalar::Bool, lanes) } else { ty };
        let folded = self.unit.constant(left).zip(self.unit.constant(right)).and_then(|(left, right)| {
            left.iter()
                .zip(right)
                .map(|(&left, &right)| operation.apply(scalar, left, right))
                .collect::<Option<Lanes>>()
        });
        match folded {
            Some(lanes) => self.constant(&lanes, result, place),
            None => self.node(Node::Binary(operation, left, right), result, place),
        }
    }

    /// What `FP_CONTRACT` allows: a product that is added within one expression may be left unrounded.
    fn contracted(&mut self, operation: Binary, left: Expr, right: Expr, place: Place) -> Option<Expr> {
        let ty = self.ty(left);
        let is_sum = matches!(operation, Binary::Add | Binary::Subtract);
        // SPIR leaves contraction to the driver.
        let contracts = self.pragmas.contracts && !self.options.for_spir;
        ty.as_number().filter(|number| number.0.is_float() && is_sum && contracts)?;
        let (left_kind, right_kind) = (self.unit[left].kind, self.unit[right].kind);
        let mut signed =
            |value| if operation == Binary::Subtract { self.unary(Unary::Negate, value, place) } else { value };
        let node = match (left_kind, right_kind) {
            (Node::Binary(Binary::Multiply, first, second), _) => Node::MultiplyAdd(first, second, signed(right)),
            (_, Node::Binary(Binary::Multiply, first, second)) => Node::MultiplyAdd(signed(first), second, left),
            _ => return None,
        };
        Some(self.node(node, ty, place))
    }

    /// Only the low bits of the count are used.
    fn shift(&mut self, operation: Binary, left: Expr, right: Expr, place: Place) -> Checked {
        let left = self.promoted(left);
        let (ty, count_lanes) = (self.ty(left), self.ty(right).lanes());
        let Some((scalar, _)) = ty.as_number().filter(|number| count_lanes == 1 || count_lanes == number.1) else {
            return self.bad_operands(operation.spelling(), left, right, place);
        };
        let (count, mask) = (self.convert(right, ty), self.small_constant((scalar.bits() - 1).into(), ty, place));
        let count = self.operate(Binary::And, count, mask, place);
        Ok(self.operate(operation, left, count, place))
    }

    /// On vectors, both sides are always worked out.
    pub fn logical(&mut self, is_and: bool, left: Expr, right: Expr, place: Place) -> Checked {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if self.ty(left).is_vector() || self.ty(right).is_vector() {
            let (left, right) = self.balanced(if is_and { "&&" } else { "||" }, left, right, place)?;
            let ty = self.ty(left);
            let [left, right] = [left, right].map(|side| self.convert(side, Type::number(Scalar::Bool, ty.lanes())));
            let truths = self.operate(if is_and { Binary::And } else { Binary::Or }, left, right, place);
            return Ok(self.convert(truths, truth_type(ty)));
        }
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        let known = self.node(Node::Constant((!is_and).into()), Type::BOOL, place);
        let truth =
            if is_and { self.choice(left, right, known, place) } else { self.choice(left, known, right, place) };
        Ok(self.convert(truth, Type::INT))
    }

    fn choice(&mut self, truth: Expr, yes: Expr, no: Expr, place: Place) -> Expr {
        match self.unit[truth].kind {
            Node::Constant(0) => no,
            Node::Constant(_) => yes,
            _ => self.node(Node::Conditional(truth, yes, no), self.ty(yes), place),
        }
    }

    pub fn conditional(&mut self, condition: Expr, yes: Expr, no: Expr, place: Place) -> Checked {
        let (condition, yes, no) = (self.value(condition)?, self.value(yes)?, self.value(no)?);
        let (tested, first, second) = (self.ty(condition), self.ty(yes), self.ty(no));
        if tested.as_number().is_some_and(|number| number.0.is_float()) {
            return self.fail(place, "operands", "the condition of `?:` cannot be a floating-point number");
        } else if tested.is_vector() {
            return self.select(condition, yes, no, place);
        }
        let truth = self.truth(condition)?;
        let (yes, no) = if first.as_number().is_some() && second.as_number().is_some() {
            self.balanced("?:", yes, no, place)?
        } else if first.is(Type::VOID) || second.is(Type::VOID) {
            (self.convert(yes, Type::VOID), self.convert(no, Type::VOID))
        } else if first.is(second) && !matches!(self.unit.types.as_base(first), Some(Base::Image(..) | Base::Sampler)) {
            (yes, no)
        } else {
            self.common_pointers(yes, no, place)?.map_or_else(|| self.bad_operands("?:", yes, no, place), Ok)?
        };
        Ok(self.choice(truth, yes, no, place))
    }

    /// The top bit of each lane of the condition chooses.
    fn select(&mut self, condition: Expr, yes: Expr, no: Expr, place: Place) -> Checked {
        let tested = self.ty(condition);
        let (yes, no) = match self.ty(yes).as_scalar().zip(self.ty(no).as_scalar()) {
            Some((first, second)) => {
                let ty = Type::number(first.max(second).max(Scalar::Char), tested.lanes());
                (self.convert(yes, ty), self.convert(no, ty))
            }
            None => self.balanced("?:", yes, no, place)?,
        };
        let (ty, signed) = (self.ty(yes), truth_type(tested));
        if !truth_type(ty).is(signed) {
            let message = format!(
                "a `{}` cannot choose among `{}`: their lanes must be as many and as wide",
                self.show(tested),
                self.show(ty)
            );
            return self.fail(place, "operands", message);
        }
        let truths = match self.unit[condition].kind {
            Node::Convert(truths) if self.ty(truths).is(Type::number(Scalar::Bool, ty.lanes())) => truths,
            _ => {
                let (condition, zero) = (self.convert(condition, signed), self.small_constant(0, signed, place));
                self.operate(Binary::Less, condition, zero, place)
            }
        };
        let [Some(chosen), Some(first), Some(second)] = [truths, yes, no].map(|part| self.unit.constant(part)) else {
            return Ok(self.node(Node::Select(truths, yes, no), ty, place));
        };
        let lanes: Lanes =
            (0..chosen.len()).map(|lane| if chosen[lane] == 1 { first[lane] } else { second[lane] }).collect();
        Ok(self.constant(&lanes, ty, place))
    }

    pub fn comma(&mut self, left: Expr, right: Expr, place: Place) -> Checked {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(if self.unit.constant(left).is_some() {
            right
        } else {
            self.node(Node::Comma(left, right), self.ty(right), place)
        })
    }

    /// The operand is of a type that the operation takes.
    pub fn unary(&mut self, operation: Unary, value: Expr, place: Place) -> Expr {
        let ty = self.ty(value);
        match ty.as_number().zip(self.unit.constant(value)) {
            Some(((scalar, _), _)) => self.mapped(value, ty, |bits| operation.apply(scalar, bits)),
            None => self.node(Node::Unary(operation, value), ty, place),
        }
    }

    fn number_operand(&mut self, expr: Expr, operator: &str, place: Place) -> Checked {
        let value = self.value(expr)?;
        match self.ty(value).as_number() {
            Some((scalar, _)) if operator != "~" || !scalar.is_float() => Ok(self.promoted(value)),
            _ => self.fail(place, "operands", format!("`{operator}` cannot take `{}`", self.show(self.ty(value)))),
        }
    }

    pub fn plus(&mut self, expr: Expr, place: Place) -> Checked {
        self.number_operand(expr, "+", place)
    }

    pub fn negate(&mut self, expr: Expr, place: Place) -> Checked {
        self.number_operand(expr, "-", place).map(|value| self.unary(Unary::Negate, value, place))
    }

    pub fn complement(&mut self, expr: Expr, place: Place) -> Checked {
        self.number_operand(expr, "~", place).map(|value| self.unary(Unary::Complement, value, place))
    }

    pub fn not(&mut self, expr: Expr, place: Place) -> Checked {
        let value = self.value(expr)?;
        let ty = self.ty(value);
        let truth = if ty.is_vector() {
            self.convert(value, Type::number(Scalar::Bool, ty.lanes()))
        } else {
            self.truth(value)?
        };
        let opposite = self.unary(Unary::Complement, truth, place);
        Ok(self.convert(opposite, truth_type(ty)))
    }
}

/// What comparing values of a type gives: an `int`, or signed lanes as wide as theirs.
fn truth_type(ty: Type) -> Type {
    match ty.as_number() {
        Some((scalar, lanes @ 2..)) => Type::number(Scalar::integer(scalar.bits(), true), lanes),
        _ => Type::INT,
    }
}
