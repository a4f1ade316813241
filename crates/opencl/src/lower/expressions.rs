//! The values of expressions.

use kferry_builtins::Special;
use kferry_ir::{Id, Operand};
use kferry_spirv::spec::{Op, OpenClStd};
use smallvec::SmallVec;

use super::Lowering;
use super::objects::Location;
use crate::limits::with_stack;
use crate::tree::{Expr, Expression, List, Node};
use crate::types::Type;

impl Lowering<'_> {
    /// For a record it is the address of the value, which the next change to an object may spoil. For `void` it is any id.
    #[inline]
    pub fn value(&mut self, expr: Expr) -> Id {
        with_stack(|| self.value_here(expr))
    }

    fn value_here(&mut self, expr: Expr) -> Id {
        let unit = self.unit;
        let Expression { kind, ty, place } = unit[expr];
        match kind {
            Node::Constant(_) | Node::Lanes(_) => self.constant(unit.constant(expr).unwrap_or_default(), ty),
            Node::Variable(_)
            | Node::Literal(_)
            | Node::Dereference(_)
            | Node::Field(..)
            | Node::Swizzle(..)
            | Node::Lane(..) => {
                unreachable!("an object's value is a load")
            }
            Node::Load(_) if unit.types.is_aggregate(ty) => self.record_value(expr),
            Node::Load(object) => {
                let location = self.location(object);
                self.read(location)
            }
            Node::Address(object) => {
                let memory = self.memory(object);
                match unit.types.pointee(ty).filter(|pointee| !pointee.is(memory.ty)) {
                    Some(element) => self.first_element(memory, element).pointer,
                    None => memory.pointer,
                }
            }
            Node::Convert(inner) => {
                let value = self.value(inner);
                self.convert(value, unit[inner].ty, ty)
            }
            Node::Reinterpret(inner) => {
                let value = self.value(inner);
                self.reinterpret(value, unit[inner].ty, ty)
            }
            Node::Splat(lane) => {
                let lane = self.value(lane);
                self.builder.splat(lane, ty.lanes().into())
            }
            Node::Vector(parts) => self.vector(parts, ty),
            Node::Unary(operation, operand) => {
                let operand = self.value(operand);
                self.unary(operation, operand, ty)
            }
            Node::Binary(operation, left, right) => {
                let operands = [self.value(left), self.value(right)];
                self.binary(operation, operands, unit[left].ty, ty)
            }
            Node::MultiplyAdd(first, second, addend) => {
                let (operands, ty) = ([self.value(first), self.value(second), self.value(addend)], self.value_type(ty));
                self.builder.opencl(OpenClStd::mad, ty, Operand::ids(&operands))
            }
            Node::Offset(pointer, steps) => self.offset(pointer, steps, ty),
            Node::Conditional(truth, yes, no) => self.conditional(truth, [yes, no], ty),
            Node::Select(truths, yes, no) => {
                let (operands, ty) = ([self.value(truths), self.value(yes), self.value(no)], self.value_type(ty));
                self.builder.value(Op::Select, ty, &operands)
            }
            Node::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            Node::Assign(target, source) if unit.types.is_aggregate(ty) => {
                let (source, target) = (self.memory(source), self.memory(target));
                self.copy(target, source);
                self.aligned_record(target, ty)
            }
            Node::Assign(target, source) => {
                let (value, location) = (self.value(source), self.location(target));
                self.write(location, value);
                value
            }
            Node::Update { target, old, new, gives_old } => {
                let location = self.location(target);
                let before = self.read(location);
                self.held.insert(old, before);
                let after = self.value(new);
                self.held.remove(&old);
                self.write(location, after);
                if gives_old { before } else { after }
            }
            Node::Let { held, value, body } => {
                let value = self.value(value);
                self.held.insert(held, value);
                self.value(body)
            }
            Node::Held => self.held[&expr],
            Node::Call(function, arguments) => self.call(function, unit.list(arguments), place),
            Node::BuiltIn(overload, arguments) => {
                let arguments: SmallVec<[Id; 8]> =
                    unit.list(arguments).iter().map(|&argument| self.value(argument)).collect();
                self.set_line(place);
                // SPIR-V cannot declare a function that takes more arguments, so `printf` stays an instruction.
                if self.options.for_spir && unit.overloads[overload as usize].special != Special::Variadic {
                    return self.call_import(overload, ty, &arguments);
                }
                unit.overloads[overload as usize].lower(&mut self.builder, &arguments)
            }
            Node::Copy(to, from, count) => {
                let (pointers, count) = ([self.value(to), self.value(from)], self.value(count));
                self.copy_bytes(pointers, count, 1, false);
                pointers[0]
            }
            Node::Block(body, value) => {
                self.statement(&unit.blocks[body as usize]);
                value.map_or(0, |value| self.value(value))
            }
            Node::Unreachable => {
                self.builder.effect(Op::Unreachable, &[]);
                0
            }
        }
    }

    fn record_value(&mut self, load: Expr) -> Id {
        let memory = self.memory(load);
        self.aligned_record(memory, self.unit[load].ty)
    }

    /// A record in a packed one is less aligned than its value's type says.
    fn aligned_record(&mut self, memory: super::objects::Memory, ty: Type) -> Id {
        if self.unit.types.alignment(memory.ty) >= self.unit.types.alignment(ty) {
            return memory.pointer;
        }
        let copy = self.temporary(ty);
        self.copy(copy, memory);
        copy.pointer
    }

    fn vector(&mut self, parts: List, ty: Type) -> Id {
        let mut lanes = SmallVec::<[Id; 16]>::new();
        for &part in self.unit.list(parts) {
            match (self.value(part), self.unit[part].ty.lanes()) {
                (scalar, 1) => lanes.push(scalar),
                (vector, count) => lanes.extend((0..count.into()).map(|lane| self.builder.extract(vector, lane))),
            }
        }
        let ty = self.value_type(ty);
        self.builder.construct(ty, &lanes)
    }

    fn offset(&mut self, pointer: Expr, steps: Expr, ty: Type) -> Id {
        let unit = self.unit;
        let is_still = unit.types.pointee(ty).and_then(|pointee| unit.types.stride(pointee)) == Some(0);
        let operands = [self.value(pointer), self.value(steps)];
        if is_still || self.builder.constant_bits(operands[1]) == Some(0) {
            return operands[0];
        }
        let ty = self.value_type(ty);
        self.builder.value(Op::InBoundsPtrAccessChain, ty, &operands)
    }

    fn conditional(&mut self, truth: Expr, arms: [Expr; 2], ty: Type) -> Id {
        let constants = arms.map(|arm| self.unit.constant(arm));
        if ty.as_scalar().is_some() && constants.iter().all(Option::is_some) {
            let (operands, ty) = ([self.value(truth), self.value(arms[0]), self.value(arms[1])], self.value_type(ty));
            return self.builder.value(Op::Select, ty, &operands);
        }
        let record = self.unit.types.is_aggregate(ty).then(|| self.temporary(ty));
        let (labels, end) = ([self.builder.new_id(), self.builder.new_id()], self.builder.new_id());
        self.branch_on(truth, labels);
        let mut incoming = SmallVec::<[Id; 4]>::new();
        for (label, arm) in labels.into_iter().zip(arms) {
            self.builder.begin_block(label);
            match record {
                Some(record) => self.assign(Location::Memory(record), arm),
                None => incoming.extend([self.value(arm), self.builder.current_block()]),
            }
            self.builder.branch(end);
        }
        self.builder.begin_block(end);
        match record {
            Some(record) => record.pointer,
            None if ty.is(Type::VOID) => 0,
            None => {
                let ty = self.value_type(ty);
                self.builder.value(Op::Phi, ty, &incoming)
            }
        }
    }

    /// Ends the block, with a branch to the first label if the `bool` is true.
    pub fn branch_on(&mut self, truth: Expr, [yes, no]: [Id; 2]) {
        let outcome = |arm: Expr| self.unit.constant(arm).map(|bits| if bits[0] == 1 { yes } else { no });
        match self.unit[truth].kind {
            Node::Constant(bits) => self.builder.effect(Op::Branch, &[if bits == 1 { yes } else { no }]),
            // `&&` and `||` need no value.
            Node::Conditional(first, when_true, when_false)
                if outcome(when_true).is_some() != outcome(when_false).is_some() =>
            {
                let [if_true, if_false] = [when_true, when_false].map(outcome);
                let second = self.builder.new_id();
                with_stack(|| self.branch_on(first, [if_true.unwrap_or(second), if_false.unwrap_or(second)]));
                self.builder.begin_block(second);
                with_stack(|| self.branch_on(if if_true.is_some() { when_false } else { when_true }, [yes, no]));
            }
            _ => {
                let truth = self.value(truth);
                self.builder.effect(Op::BranchConditional, &[truth, yes, no]);
            }
        }
    }
}
