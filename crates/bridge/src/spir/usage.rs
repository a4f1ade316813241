//! The optional features and the extensions that a module uses, and so must declare (section 2.11).

use std::collections::BTreeSet;

use kferry_llvm::{CastOp, Function, Inst, Module, Op, Type, TypeId, Value};

use super::split_symbol;

#[derive(Default)]
pub struct Usage {
    pub features: BTreeSet<&'static str>,
    pub extensions: BTreeSet<&'static str>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let (mut usage, mut is_value) = (Self::default(), vec![false; module.types.count()]);
        module.variables.iter().for_each(|variable| is_value[variable.symbol.ty.index()] = true);
        for function in &module.functions {
            usage.note_import(&module[function.symbol.name]);
            is_value[function.result.index()] = true;
            function.arguments.iter().for_each(|argument| is_value[argument.ty.index()] = true);
            for (_, inst) in function.body() {
                note_types(module, function, inst, &mut is_value);
            }
        }
        let mut pending: Vec<_> = module.types.iter().map(|(id, _)| id).filter(|id| is_value[id.index()]).collect();
        // Every device takes pointers to halves.
        if pending.iter().any(|&ty| module.types.scalar(ty) == TypeId::HALF) {
            usage.extensions.insert("cl_khr_fp16");
        }
        let mut is_reached = is_value;
        while let Some(ty) = pending.pop() {
            usage.note_type(module, ty);
            pending.extend(module[ty].parts().filter(|part| !std::mem::replace(&mut is_reached[part.index()], true)));
        }
        usage
    }

    fn note_type(&mut self, module: &Module, ty: TypeId) {
        if ty == TypeId::DOUBLE {
            self.features.insert("cl_doubles");
        }
        let Type::Opaque { name } = module[ty] else { return };
        let name = module.names.text(name);
        if name.starts_with("opencl.image") || name.starts_with("spirv.Image") {
            self.features.insert("cl_images");
            self.extensions.extend(name.contains("_msaa").then_some("cl_khr_gl_msaa_sharing"));
            self.extensions.extend(name.contains("_depth").then_some("cl_khr_depth_images"));
        }
    }

    fn note_import(&mut self, symbol: &[u8]) {
        let Some((name, parameters)) = split_symbol(symbol) else { return };
        if name.starts_with("write_image") && parameters.contains("ocl_image3d") {
            self.extensions.insert("cl_khr_3d_image_writes");
        }
        let Some(operation) = name.strip_prefix("atom_") else { return };
        let is_extended = matches!(operation, "min" | "max" | "and" | "or" | "xor");
        self.extensions.insert(match (parameters.ends_with(['l', 'm']), parameters.contains("AS3"), is_extended) {
            (true, _, false) => "cl_khr_int64_base_atomics",
            (true, _, true) => "cl_khr_int64_extended_atomics",
            (false, false, false) => "cl_khr_global_int32_base_atomics",
            (false, false, true) => "cl_khr_global_int32_extended_atomics",
            (false, true, false) => "cl_khr_local_int32_base_atomics",
            (false, true, true) => "cl_khr_local_int32_extended_atomics",
        });
    }
}

/// A `double` that is made only for `printf` does not count (section 2.10.3).
fn note_types(module: &Module, function: &Function, inst: &Inst, is_value: &mut [bool]) {
    let callee = inst.op.call().and_then(|call| module.symbol(call.callee));
    let prints = callee.is_some_and(|callee| module[callee.name] == *b"printf");
    if !matches!(inst.op, Op::Cast { op: CastOp::FpExt, .. }) {
        is_value[inst.ty.index()] = true;
    }
    inst.op.for_each_operand(|value: Value| {
        let ty = module.type_of(function, value);
        is_value[ty.index()] |= !(prints && ty == TypeId::DOUBLE);
    });
}
