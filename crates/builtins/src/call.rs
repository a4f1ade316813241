//! A call that is being lowered, and the steps that many lowerings share.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::grammar::InstructionSet;
use kferry_spirv::spec::{FPRoundingMode, Op, OpenClStd};
use smallvec::SmallVec;

use crate::{Base, Builtin, Scalar, Type};

pub struct Call<'a> {
    pub builtin: Builtin,
    pub result: Type,
    pub parameters: &'a [Type],
    /// The result's type in the module.
    pub ty: Id,
    pub arguments: &'a [Id],
}

impl Call<'_> {
    /// What the name has in its pattern's braces, counted from 1.
    pub fn part(&self, number: usize) -> &'static str {
        self.builtin.meanings()[number - 1]
    }

    /// The mode that this part of the name asks for.
    pub fn rounding(&self, part: usize) -> Option<FPRoundingMode> {
        match self.part(part) {
            "_rte" => Some(FPRoundingMode::RTE),
            "_rtz" => Some(FPRoundingMode::RTZ),
            "_rtp" => Some(FPRoundingMode::RTP),
            "_rtn" => Some(FPRoundingMode::RTN),
            _ => None,
        }
    }

    /// The component type of a parameter, or of what it points to.
    pub fn scalar(&self, parameter: usize) -> Scalar {
        match self.parameters[parameter].base {
            Base::Number(scalar, _) | Base::Atomic(scalar) => scalar,
            other => unreachable!("the table passes {other:?} as a number"),
        }
    }

    /// The argument of this type, where a signature may have one.
    pub fn argument_of(&self, base: Base) -> Option<Id> {
        self.parameters.iter().position(|parameter| parameter.base == base).map(|place| self.arguments[place])
    }

    /// The arguments, with each scalar spread over the lanes of the result.
    pub fn spread_arguments(&self, builder: &mut Builder) -> SmallVec<[Id; 4]> {
        let lanes = builder.lanes(self.ty).1;
        let spread = |(parameter, &argument): (&Type, &Id)| match (parameter.base, parameter.pointer) {
            (Base::Number(_, 1), None) => builder.splat(argument, lanes),
            _ => argument,
        };
        self.parameters.iter().zip(self.arguments).map(spread).collect()
    }

    /// An instruction of `OpenCL.std` on the spread arguments.
    pub fn extended(&self, builder: &mut Builder, instruction: OpenClStd) -> Id {
        let arguments = self.spread_arguments(builder);
        builder.opencl(instruction, self.ty, Operand::ids(&arguments))
    }

    /// The instruction of `OpenCL.std` that has the function's name after `prefix`.
    pub fn namesake(&self, prefix: &str) -> OpenClStd {
        let name = [prefix, &self.builtin.name()].concat();
        let entry = InstructionSet::imported_as(b"OpenCL.std").and_then(|set| set.instructions().named(name));
        OpenClStd(entry.expect("the table names an instruction").number())
    }

    /// A core instruction on the arguments, after some leading operands.
    pub fn core(&self, builder: &mut Builder, op: Op, leading: &[Id]) -> Id {
        let operands = Operand::ids(leading).chain(Operand::ids(self.arguments));
        if self.result == Type::VOID {
            builder.effect_with(op, operands);
            return self.ty;
        }
        builder.value_with(op, self.ty, operands)
    }

    /// A truth value as the result: 1 in a scalar, and all ones in the lanes of a vector.
    pub fn truth(&self, builder: &mut Builder, condition: Id) -> Id {
        let ones = if builder.lanes(self.ty).1 == 1 { 1 } else { u64::MAX };
        let [yes, no] = [ones, 0].map(|bits| builder.constant(self.ty, bits));
        builder.value(Op::Select, self.ty, &[condition, yes, no])
    }
}

pub fn same_name(builder: &mut Builder, call: &Call) -> Id {
    call.extended(builder, call.namesake(""))
}

/// Compares each lane of an integer with a constant.
pub fn compare(builder: &mut Builder, op: Op, value: Id, constant: u64) -> Id {
    let ty = builder.type_of(value);
    let (bools, constant) = (builder.bools_like(ty), builder.constant(ty, constant));
    builder.value(op, bools, &[value, constant])
}

/// An operation on an integer and a constant.
pub fn with_constant(builder: &mut Builder, op: Op, value: Id, constant: u64) -> Id {
    let ty = builder.type_of(value);
    let constant = builder.constant(ty, constant);
    builder.value(op, ty, &[value, constant])
}

/// The form of an operation for signed integers, unsigned ones or floats.
pub fn by_kind<T>(scalar: Scalar, [signed, unsigned, float]: [T; 3]) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}
