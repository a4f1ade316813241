//! Entry points.

use kferry_builtins::Scalar;
use kferry_ir::Id;
use kferry_spirv::spec::{ExecutionMode, FunctionControl, Op};

use super::Lowering;
use crate::tree::Func;
use crate::types::{Parameter, RESTRICT, Type, TypeKind, VOLATILE};

impl Lowering<'_> {
    /// SPIR-V lets nothing call an entry point, so that of a kernel that is called only calls it too.
    pub fn kernel(&mut self, function: Func, is_called: bool) {
        let (id, name) = (self.builder.new_id(), self.unit.symbols.text(self.unit[function].name));
        self.builder.kernel(id, name);
        self.builder.name(id, name);
        if is_called {
            let parameters = self.begin_function(id, function, FunctionControl::None);
            let (operands, void) = ([vec![self.function_id(function)], parameters].concat(), self.builder.void());
            self.builder.begin_body();
            self.builder.value(Op::FunctionCall, void, &operands);
            self.builder.effect(Op::Return, &[]);
            self.builder.end_function();
        } else {
            self.define(id, function);
        }
        self.execution_modes(id, function);
        if self.options.for_spir {
            self.describe_kernel_for_spir(function);
        } else if self.options.kernel_argument_info {
            self.describe_arguments(function, "kernel_arg_type", Self::argument_type);
            self.describe_arguments(function, "kernel_arg_type_qual", Self::argument_qualifiers);
        }
    }

    fn execution_modes(&mut self, id: Id, function: Func) {
        let attributes = self.unit[function].attributes;
        let vector_hint = attributes.vector_hint.and_then(Type::as_number).map(|(scalar, lanes)| {
            let kind =
                if scalar.is_float() { 4 + scalar as u32 - Scalar::Half as u32 } else { (scalar.bits() / 8).ilog2() };
            u32::from(lanes) << 16 | kind
        });
        // Contraction within an expression has been done. Across statements it takes the user's leave.
        let is_strict = !self.options.math.fuses_freely || self.unit.forbids_contraction;
        let modes: [(_, Option<&[u32]>); 5] = [
            (ExecutionMode::LocalSize, attributes.group_size.as_ref().map(|size| &size[..])),
            (ExecutionMode::LocalSizeHint, attributes.group_size_hint.as_ref().map(|size| &size[..])),
            (ExecutionMode::SubgroupSize, attributes.subgroup_size.as_ref().map(std::slice::from_ref)),
            (ExecutionMode::VecTypeHint, vector_hint.as_ref().map(std::slice::from_ref)),
            (ExecutionMode::ContractionOff, is_strict.then_some(&[])),
        ];
        for (mode, literals) in modes {
            literals.inspect(|literals| self.builder.execution_mode(id, mode, literals));
        }
    }

    /// Drivers look for a string `KEY.KERNEL.` with an item and a comma for each parameter.
    pub fn describe_arguments(&mut self, function: Func, key: &str, describe: fn(&Self, &Parameter) -> String) {
        let items: String =
            self.unit.signature(function).parameters.iter().map(|parameter| describe(self, parameter) + ",").collect();
        self.builder.string(format!("{key}.{}.{items}", self.unit.text(self.unit[function].name)).as_bytes());
    }

    pub fn argument_type(&self, parameter: &Parameter) -> String {
        let types = &self.unit.types;
        let pointees: Vec<Type> = std::iter::successors(Some(parameter.ty), |&ty| types.pointee(ty)).collect();
        let typedef = parameter.type_name.map(|name| self.unit.text(name).into_owned());
        let base = typedef.unwrap_or_else(|| match types.kind(pointees[pointees.len() - 1]) {
            TypeKind::Pipe(packet, _) => self.unit.show(packet),
            _ => self.unit.show(pointees[pointees.len() - 1].plain()),
        });
        base + &"*".repeat(pointees.len() - 1)
    }

    pub fn argument_qualifiers(&self, parameter: &Parameter) -> String {
        // SPIR also tells the qualifiers of a value.
        let pointee = self.unit.types.pointee(parameter.ty).or(self.options.for_spir.then_some(parameter.ty));
        let words = [
            (parameter.ty.has(RESTRICT), "restrict"),
            (pointee.is_some_and(Type::is_read_only), "const"),
            (pointee.is_some_and(|pointee| pointee.has(VOLATILE)), "volatile"),
            (matches!(self.unit.types.kind(parameter.ty), TypeKind::Pipe(..)), "pipe"),
        ];
        words.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ")
    }
}
