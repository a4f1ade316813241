//! Functions and calls. As in SPIR, a record is passed by a pointer to a copy, and returned through a first parameter.

use kferry_builtins::{Base, Part, Pointer, Scalar, Space, mangle_parts, mangle_parts_spir_1_2};
use kferry_ir::Id;
use kferry_lex::preprocess::Place;
use kferry_spirv::spec::{Decoration, FunctionControl, FunctionParameterAttribute as Attribute, LinkageType, Op};
use smallvec::SmallVec;

use super::Lowering;
use super::objects::{Memory, Storage};
use crate::limits::with_stack;
use crate::tree::{Expr, Func};
use crate::types::{CONST, EnumName, RESTRICT, Type, VOLATILE};

impl Lowering<'_> {
    /// The kernels and the exports, and what those call.
    pub fn functions(&mut self) {
        let unit = self.unit;
        let mut is_called = vec![false; unit.functions.len()];
        unit.functions.iter().flat_map(|caller| &caller.calls).for_each(|call| is_called[call.0.0 as usize] = true);
        for function in (0..unit.functions.len() as u32).map(Func).filter(|&function| unit[function].body.is_some()) {
            if unit[function].is_kernel {
                self.kernel(function, is_called[function.0 as usize]);
            } else if self.is_exported(function) {
                self.function_id(function);
            }
            while let Some(next) = self.pending.pop() {
                self.function(next);
            }
        }
    }

    /// A function that is only `inline` is for this file alone.
    fn is_exported(&self, function: Func) -> bool {
        let function = &self.unit[function];
        !function.is_static && !function.is_only_inline && !function.is_kernel
    }

    pub fn function_id(&mut self, function: Func) -> Id {
        if self.function_ids[function.0 as usize] == 0 {
            self.function_ids[function.0 as usize] = self.builder.new_id();
            self.pending.push(function);
        }
        self.function_ids[function.0 as usize]
    }

    fn symbol(&self, function: Func) -> Vec<u8> {
        let (name, parameters) = (self.unit[function].name, &self.unit.signature(function).parameters);
        if !self.unit[function].attributes.is_overloadable {
            return self.unit.symbols.text(name).to_vec();
        }
        let parts = parameters.iter().map(|parameter| self.mangled(parameter.ty, parameter.enum_name));
        let mangle = if self.options.for_spir { mangle_parts_spir_1_2 } else { mangle_parts };
        mangle(&self.unit.text(name), parts).into_bytes()
    }

    /// Without the type's own qualifiers.
    fn mangled(&self, ty: Type, enum_name: Option<EnumName>) -> Part {
        let types = &self.unit.types;
        let qualified = |ty: Type| {
            let (space, is_const, is_volatile) = (ty.space.unwrap_or(Space::Private), ty.has(CONST), ty.has(VOLATILE));
            let (qualifiers, inner) =
                (Pointer { space, is_const, is_volatile }, with_stack(|| self.mangled(ty, enum_name)));
            Box::new(match inner {
                Part::Array(..) => inner,
                _ => Part::Qualified { qualifiers, is_restrict: ty.has(RESTRICT), inner: inner.into() },
            })
        };
        if let Some(pointee) = types.pointee(ty) {
            Part::Pointer(qualified(pointee))
        } else if let Some((element, length)) = types.element(ty) {
            Part::Array(length, qualified(element))
        } else if let Some(record) = types.record(ty) {
            Part::Named(record.name.map_or_else(|| format!("$_{}", ty.index()), |name| self.unit.text(name).into()))
        } else if let Some(EnumName::Tag(name) | EnumName::Typedef(name)) = enum_name {
            Part::Named(self.unit.text(name).into())
        } else {
            Part::Plain(types.as_base(ty).unwrap_or(Base::Void))
        }
    }

    fn passed_type(&mut self, ty: Type) -> Id {
        if self.unit.types.is_aggregate(ty) {
            self.pointer_to(ty.in_space(Space::Private))
        } else {
            self.value_type(ty)
        }
    }

    fn result_type(&mut self, function: Func) -> Id {
        let result = self.unit.signature(function).result;
        self.value_type(if self.unit.types.is_aggregate(result) { Type::VOID } else { result })
    }

    /// Opens a function with the signature of `function`, and gives the parameters that the source names.
    pub fn begin_function(&mut self, id: Id, function: Func, control: FunctionControl) -> Vec<Id> {
        let (unit, signature) = (self.unit, self.unit.signature(function));
        let through_pointer = Some(signature.result).filter(|&result| unit.types.is_aggregate(result));
        let passed = through_pointer.into_iter().chain(signature.parameters.iter().map(|parameter| parameter.ty));
        let (types, result) = (passed.map(|ty| self.passed_type(ty)).collect::<Vec<_>>(), self.result_type(function));
        let mut ids = self.builder.begin_function(id, result, &types, control);
        self.result = through_pointer.map(|ty| Memory { pointer: ids.remove(0), ty: ty.in_space(Space::Private) });
        match self.result {
            Some(result) => self.builder.decorate(result.pointer, Decoration::FuncParamAttr, &[Attribute::Sret.0]),
            None => self.describe_passing(id, signature.result),
        }
        for (&id, parameter) in ids.iter().zip(&signature.parameters) {
            self.describe_passing(id, parameter.ty);
            if let Some(name) = parameter.name.filter(|_| unit[function].is_kernel || self.options.source_lines) {
                self.builder.name(id, unit.symbols.text(name));
            }
        }
        ids
    }

    pub fn describe_passing(&mut self, id: Id, ty: Type) {
        let attribute = match ty.as_scalar() {
            Some(Scalar::Char | Scalar::Short) => Attribute::Sext,
            Some(Scalar::Bool | Scalar::UChar | Scalar::UShort) => Attribute::Zext,
            None if ty.has(RESTRICT) => Attribute::NoAlias,
            None if self.unit.types.is_aggregate(ty) => {
                self.builder.decorate(id, Decoration::Alignment, &[self.unit.types.alignment(ty.plain()) as u32]);
                Attribute::ByVal
            }
            _ => return,
        };
        self.builder.decorate(id, Decoration::FuncParamAttr, &[attribute.0]);
    }

    fn function(&mut self, function: Func) {
        let (id, symbol) = (self.function_id(function), self.symbol(function));
        if self.unit[function].body.is_none() {
            self.builder.link(id, &symbol, LinkageType::Import);
            if self.options.for_spir && self.unit[function].is_kernel {
                self.builder.string(&[b"opencl.imported_kernel: ", &symbol[..]].concat());
            }
        } else if self.is_exported(function) {
            self.builder.link(id, &symbol, LinkageType::Export);
        }
        // The entry point has a kernel's name.
        let suffix: &[u8] =
            if self.unit[function].is_kernel && self.unit[function].body.is_some() { b".body" } else { b"" };
        self.builder.name(id, &[&symbol, suffix].concat());
        self.define(id, function);
    }

    pub fn define(&mut self, id: Id, handle: Func) {
        let function = &self.unit[handle];
        let control = match function.attributes.inlines {
            Some(true) => FunctionControl::Inline,
            Some(false) => FunctionControl::DontInline,
            None => FunctionControl::None,
        };
        let parameters = self.begin_function(id, handle, control);
        if let Some(body) = &function.body {
            self.current = Some(handle);
            self.builder.begin_body();
            self.set_line(function.place);
            for (&variable, value) in function.parameters.iter().zip(parameters) {
                self.receive(variable, value);
            }
            self.statement(body);
            self.fall_off(handle);
        }
        self.builder.end_function();
    }

    fn receive(&mut self, variable: crate::tree::Var, value: Id) {
        let (types, ty) = (&self.unit.types, self.unit[variable].ty);
        if !types.is_aggregate(ty) {
            return self.bind(variable, value, false);
        }
        let mut memory = Memory { pointer: value, ty: ty.plain() };
        if types.alignment(ty) > types.alignment(memory.ty) {
            let passed = std::mem::replace(&mut memory, self.temporary(ty));
            self.copy(memory, passed);
        }
        self.variables[variable.0 as usize] = Storage::Memory(memory.pointer);
    }

    /// C lets a function end without its value, if the caller does not use it.
    fn fall_off(&mut self, function: Func) {
        let (result, void) = (self.result_type(function), self.builder.void());
        if self.builder.is_in_block() && result == void {
            self.builder.effect(Op::Return, &[]);
        } else if self.builder.is_in_block() {
            let nothing = self.builder.undefined(result);
            self.builder.effect(Op::ReturnValue, &[nothing]);
        }
    }

    pub fn call(&mut self, function: Func, arguments: &[Expr], place: Place) -> Id {
        let (unit, result) = (self.unit, self.unit.signature(function).result);
        let returned = unit.types.is_aggregate(result).then(|| self.temporary(result).pointer);
        let mut operands: SmallVec<[Id; 8]> = [self.function_id(function)].into_iter().chain(returned).collect();
        for &argument in arguments {
            let is_record = unit.types.is_aggregate(unit[argument].ty);
            operands.push(if is_record { self.private_copy(argument).pointer } else { self.value(argument) });
        }
        self.set_line(place);
        let ty = self.result_type(function);
        let value = self.builder.value(Op::FunctionCall, ty, &operands);
        returned.unwrap_or(value)
    }
}
