//! Calls of functions, and of OpenCL's built-ins.

use kferry_builtins::{Base, Overload, Scalar, Special};
use kferry_ir::Id;
use kferry_llvm::{Call, ConstantKind, FunctionId, InstId, IntPredicate, Type, TypeId, Value};
use kferry_spirv::spec::{Op, StorageClass};
use smallvec::{SmallVec, smallvec};

use super::callees::Meaning;
use super::facts::origin;
use super::legal::Shape;
use super::{Refusal, Result, Translator, refuse};

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &Call, inst: InstId) -> Result<Id> {
        let ty = self.module[self.body.function][inst].ty;
        let Value::Function(id) = origin(self.module, self.body.function, call.callee, |_| true) else {
            let is_assembly = matches!(self.module.constant_kind(call.callee), Some(ConstantKind::InlineAsm(_)));
            return refuse(if is_assembly { "inline assembly" } else { "a call through a pointer" });
        };
        let (callee, name) = (&self.callees[id.index()], self.module[id].symbol.name);
        let outcome = match &callee.meaning {
            Meaning::Function | Meaning::UnknownBuiltIn => self.call_function(id, call, ty),
            Meaning::Intrinsic(stem) => self.intrinsic(stem, call, inst),
            Meaning::BuiltIn(overloads) => self.built_in(overloads, &call.arguments, ty),
            Meaning::Friendly(friendly) => self.friendly(friendly, callee, call, inst),
            Meaning::SamplerInitializer => self.sampler(&call.arguments),
        };
        outcome
            .map_err(|Refusal(what)| Refusal(format!("{what}, in a call of `{}`", self.module.names.text(name)).into()))
    }

    fn call_function(&mut self, id: FunctionId, call: &Call, ty: TypeId) -> Result<Id> {
        let (function, signature) = (&self.module[id], self.signature(id)?);
        let is_alike = |one: TypeId, other: TypeId| {
            one == other || [one, other].iter().all(|&ty| matches!(self.module[ty], Type::Pointer { .. }))
        };
        let takes_them = function.arguments.len() == call.arguments.len()
            && function
                .arguments
                .iter()
                .zip(&call.arguments)
                .all(|(parameter, &argument)| is_alike(parameter.ty, self.type_of(argument)));
        if !takes_them || ty != TypeId::VOID && !is_alike(function.result, ty) {
            return refuse("another signature than the function has");
        }
        let mut operands: SmallVec<[Id; 8]> = smallvec![self.function_id(id)];
        for (&argument, &ty) in call.arguments.iter().zip(&signature[1..]) {
            operands.push(self.value_as(argument, ty)?);
        }
        let result = self.code.value(Op::FunctionCall, signature[0], &operands);
        Ok(match self.shape_if_any(ty) {
            Some(shape) if function.is_declaration() => self.code.cleaned(shape.of(result)).id,
            _ => result,
        })
    }

    /// An optimizer may merge two calls into one that chooses its argument. Then each sampler is a choice.
    fn sampler(&mut self, arguments: &[Value]) -> Result<Id> {
        let ([bits], ty) = (self.numbers(arguments)?, Base::Sampler.declare(&mut self.code));
        if self.code.constant_bits(bits.id).is_some() {
            return self.cast_to(bits.id, ty);
        }
        let bits = self.code.resize(bits, 32, false);
        let mut chosen = kferry_builtins::constant_sampler(&mut self.code, 0x10);
        for known in (0x11..0x1A).chain(0x20..0x2A) {
            let (is_it, sampler) = (
                self.code.is(IntPredicate::Eq, bits, known),
                kferry_builtins::constant_sampler(&mut self.code, known as u32),
            );
            chosen = self.select_by_branch(is_it.id, sampler, chosen);
        }
        Ok(chosen)
    }

    fn built_in(&mut self, overloads: &[Overload], arguments: &[Value], ty: TypeId) -> Result<Id> {
        let overload = self.overload_for(overloads, arguments)?;
        let extra = arguments.len().checked_sub(overload.parameters.len());
        if !matches!(
            (overload.special, extra),
            (Special::Variadic, Some(_))
                | (Special::Packet, Some(2))
                | (Special::None | Special::KeepsPointee, Some(0))
        ) {
            return refuse("this number of arguments");
        }
        let mut operands: SmallVec<[Id; 8]> = SmallVec::new();
        for (place, &argument) in arguments.iter().enumerate() {
            operands.push(match overload.parameters.get(place) {
                Some(parameter) if parameter.pointer.is_some() => {
                    let (pointer, pointee) =
                        (self.pointer(argument)?, parameter.base.declare_in_memory(&mut self.code));
                    self.view(pointer, pointee)
                }
                Some(&kferry_builtins::Type { base: Base::Number(scalar, lanes), .. }) if scalar != Scalar::Bool => {
                    let wanted = Shape { is_float: scalar.is_float(), bits: scalar.bits(), lanes: lanes.into() };
                    self.code.type_for(wanted);
                    let number = self.number(argument)?;
                    self.adapt(number.id, number.shape, wanted)?
                }
                Some(parameter) => {
                    let wanted = parameter.base.declare(&mut self.code);
                    self.argument_as(argument, wanted)?
                }
                None if overload.special == Special::Packet => {
                    let size = self.code.int(32);
                    self.argument_as(argument, size)?
                }
                None => self.value(argument)?,
            });
        }
        if overload.takes_constant_last()
            && operands.last().is_some_and(|&last| self.code.constant_bits(last).is_none())
        {
            return refuse("a last argument that is not constant");
        } else if overload.special == Special::Variadic {
            self.allow_format(operands[0]);
        }
        let result = overload.lower(&mut self.code, &operands);
        match overload.result.base {
            _ if ty == TypeId::VOID => Ok(0),
            Base::Void if overload.result.pointer.is_none() => refuse("a result that the built-in does not have"),
            _ => self.result_as(result, ty),
        }
    }

    /// `printf` takes its format from constant memory, unless an extension says otherwise.
    pub(super) fn allow_format(&mut self, format: Id) {
        if self.code.target(format).is_some_and(|target| target.0 != StorageClass::UniformConstant) {
            self.code.require_extension("SPV_EXT_relaxed_printf_string_address_space");
        }
    }

    /// Where the symbol does not say how an image is accessed, the argument does.
    fn overload_for<'a>(&mut self, overloads: &'a [Overload], arguments: &[Value]) -> Result<&'a Overload> {
        let ([_, _, ..], [image, ..]) = (overloads, arguments) else { return Ok(&overloads[0]) };
        let image = self.value(*image)?;
        let (Op::TypeImage, &[.., access]) = self.code.made_by(self.code.type_of(image)) else {
            return Ok(&overloads[0]);
        };
        let takes_it =
            |overload: &&Overload| matches!(overload.parameters[0].base, Base::Image(_, own) if own as u32 == access);
        Ok(overloads.iter().find(takes_it).unwrap_or(&overloads[0]))
    }

    /// The shape of a SPIR-V type of numbers.
    pub(super) fn native_shape(&self, ty: Id) -> Option<Shape> {
        let (scalar, lanes) = self.code.lanes(ty);
        match self.code.ty(scalar) {
            kferry_ir::Type::Bool => Some(Shape { is_float: false, bits: 1, lanes }),
            kferry_ir::Type::Int { width } => Some(Shape { is_float: false, bits: width, lanes }),
            kferry_ir::Type::Float { width } => Some(Shape { is_float: true, bits: width, lanes }),
            _ => None,
        }
    }

    #[inline]
    fn argument_as(&mut self, argument: Value, wanted: Id) -> Result<Id> {
        let Some(to) = self.native_shape(wanted) else { return self.value_as(argument, wanted) };
        let number = self.number(argument)?;
        self.adapt(number.id, number.shape, to)
    }

    pub(super) fn result_as(&mut self, result: Id, ty: TypeId) -> Result<Id> {
        match (self.native_shape(self.code.type_of(result)), self.shape_if_any(ty)) {
            (Some(from), Some(to)) => self.adapt(result, from, to),
            (None, _) if matches!(self.module[ty], Type::Pointer { .. }) => Ok(result),
            _ => self.value_type(ty).and_then(|ty| self.cast_to(result, ty)),
        }
    }

    /// Declarations that people write differ from clang's in the widths of sizes and of truth values.
    #[inline]
    fn adapt(&mut self, id: Id, from: Shape, to: Shape) -> Result<Id> {
        match (from.is_float || to.is_float || from.lanes != to.lanes, to.bits) {
            _ if from == to => Ok(id),
            (true, _) => refuse("other types than the built-in has"),
            (false, 1) => Ok(self.code.is(IntPredicate::Ne, from.of(id), 0).id),
            (false, bits) => Ok(self.code.resize(from.of(id), bits, false).id),
        }
    }
}
