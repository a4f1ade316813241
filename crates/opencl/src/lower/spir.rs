//! What a module needs in order to become SPIR 1.2, which keeps more of the source than SPIR-V does.

use kferry_builtins::{Base, Overload, mangle_spir_1_2};
use kferry_ir::Id;
use kferry_spirv::spec::{FunctionControl, LinkageType, Op};

use super::Lowering;
use crate::tree::Func;
use crate::types::{EnumName, Parameter, Type, TypeKind};

impl Lowering<'_> {
    /// Calls a built-in function by its place in `Unit::overloads`.
    pub fn call_import(&mut self, overload: u32, result: Type, arguments: &[Id]) -> Id {
        let callee = *self.imports.entry(overload).or_insert_with(|| self.builder.new_id());
        let ty = self.value_type(result);
        self.builder.value(Op::FunctionCall, ty, &[&[callee], arguments].concat())
    }

    pub fn finish_for_spir(&mut self) {
        for (overload, id) in std::mem::take(&mut self.imports) {
            self.declare_import(&self.unit.overloads[overload as usize], id);
        }
        if self.options.kernel_argument_info {
            self.builder.string(b"opencl.kernel_arg_name");
        }
        if self.unit.forbids_contraction {
            self.builder.string(b"opencl.disable.FP_CONTRACT");
        }
    }

    fn declare_import(&mut self, overload: &Overload, id: Id) {
        let declare = |ty: &kferry_builtins::Type| match ty.base {
            Base::Sampler => self.builder.int(32),
            _ => ty.declare(&mut self.builder),
        };
        let types: Vec<Id> = [&overload.result].into_iter().chain(&overload.parameters).map(declare).collect();
        let control = if overload.is_pure() { FunctionControl::Const } else { FunctionControl::None };
        let parameters = self.builder.begin_function(id, types[0], &types[1..], control);
        self.builder.end_function();
        let described =
            [id].into_iter().chain(parameters).zip([&overload.result].into_iter().chain(&overload.parameters));
        for (id, ty) in described {
            if let (Base::Number(scalar, 1), None) = (ty.base, ty.pointer) {
                self.describe_passing(id, Type::scalar(scalar));
            }
        }
        let symbol = mangle_spir_1_2(&overload.name(), &overload.parameters);
        self.builder.link(id, symbol.as_bytes(), LinkageType::Import);
    }

    pub fn describe_kernel_for_spir(&mut self, function: Func) {
        self.describe_arguments(function, "kernel_arg_type", Self::declared_type);
        self.describe_arguments(function, "kernel_arg_type_qual", Self::argument_qualifiers);
        self.describe_arguments(function, "kernel_arg_base_type", Self::underlying_type);
        // The execution mode has no sign.
        if let Some(hint) = self.unit[function].attributes.vector_hint {
            let (kernel, ty) = (self.unit.text(self.unit[function].name), self.unit.show(hint.plain()));
            self.builder.string(format!("vec_type_hint.{kernel}.{ty},").as_bytes());
        }
    }

    /// Khronos's compiler looks through a typedef of a record or an enumeration behind a pointer.
    fn declared_type(&self, parameter: &Parameter) -> String {
        let pointee = self.unit.types.pointee(parameter.ty);
        let is_tagged = pointee.is_some_and(|ty| {
            matches!(parameter.enum_name, Some(EnumName::Tag(_))) || self.unit.types.record(ty).is_some()
        });
        if is_tagged || parameter.type_name.is_none() {
            self.underlying_type(parameter)
        } else {
            self.argument_type(parameter)
        }
    }

    fn underlying_type(&self, parameter: &Parameter) -> String {
        let types = &self.unit.types;
        let pointee = types.pointee(parameter.ty);
        let ty = pointee.unwrap_or(parameter.ty).plain();
        let name = match (types.kind(ty), types.record(ty), parameter.enum_name) {
            (TypeKind::Image(image, _), ..) => image.name().to_owned(),
            (TypeKind::Number(..), _, Some(EnumName::Tag(tag))) => format!("enum {}", self.unit.text(tag)),
            // Khronos's compiler makes up this tag.
            (_, Some(record), _) if !record.has_tag => {
                format!("{} __{}", if record.is_union { "union" } else { "struct" }, self.unit.show(ty))
            }
            _ => self.unit.show(ty),
        };
        name + if pointee.is_some() { "*" } else { "" }
    }
}
