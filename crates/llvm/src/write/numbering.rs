//! Which types and constants the file needs, and their numbers in it.

use crate::{ConstantId, Metadata, Module, Op, TypeId, Value};

pub struct Numbering {
    /// In the order of the file.
    pub types: Vec<TypeId>,
    pub constants: Vec<ConstantId>,
    type_numbers: Vec<u32>,
    constant_numbers: Vec<u32>,
    variable_count: u32,
    global_count: u32,
}

impl Numbering {
    pub fn of(module: &Module) -> Self {
        let constants = used_constants(module);
        let types = used_types(module, &constants);
        let mut type_numbers = vec![0; module.types.count()];
        types.iter().zip(0..).for_each(|(ty, number)| type_numbers[ty.index()] = number);
        let variable_count = module.variables.len() as u32;
        let global_count = variable_count + module.functions.len() as u32;
        let mut constant_numbers = vec![0; module.constants().len()];
        constants.iter().zip(global_count..).for_each(|(constant, number)| constant_numbers[constant.index()] = number);
        Self { types, constants, type_numbers, constant_numbers, variable_count, global_count }
    }

    pub fn ty(&self, ty: TypeId) -> u64 {
        self.type_numbers[ty.index()].into()
    }

    /// The number of a constant or a global.
    pub fn value(&self, value: Value) -> u64 {
        u64::from(match value {
            Value::Variable(id) => id.0,
            Value::Function(id) => self.variable_count + id.0,
            Value::Constant(id) => self.constant_numbers[id.index()],
            _ => unreachable!("aliases and metadata operands are refused, and a function numbers its own values"),
        })
    }

    /// Every constant belongs to the module, so each function's own values start here.
    pub fn first_local(&self) -> u32 {
        self.global_count + self.constants.len() as u32
    }
}

fn used_constants(module: &Module) -> Vec<ConstantId> {
    let mut is_used = vec![false; module.constants().len()];
    let mark = |is_used: &mut [bool], value: Value| {
        if let Value::Constant(id) = value {
            is_used[id.index()] = true;
        }
    };
    module.variables.iter().filter_map(|variable| variable.initializer).for_each(|value| mark(&mut is_used, value));
    for (_, inst) in module.functions.iter().flat_map(|function| function.body()) {
        inst.op.for_each_operand(|value| mark(&mut is_used, value));
    }
    for metadata in &module.metadata {
        if let Metadata::Value { value, .. } = *metadata {
            mark(&mut is_used, value);
        }
    }
    // Operands have lower ids than their users.
    for (index, constant) in module.constants().iter().enumerate().rev() {
        if is_used[index] {
            constant.kind.for_each_operand(|value| mark(&mut is_used, value));
        }
    }
    (0..is_used.len() as u32).map(ConstantId).filter(|id| is_used[id.index()]).collect()
}

/// Only an identified struct may be named before its record, so those come last.
fn used_types(module: &Module, constants: &[ConstantId]) -> Vec<TypeId> {
    let mut pending = vec![TypeId::VOID, TypeId::METADATA];
    pending.extend(module.globals().map(|(_, symbol)| symbol.ty));
    pending.extend(constants.iter().map(|&constant| module[constant].ty));
    for (_, inst) in module.functions.iter().flat_map(|function| function.body()) {
        pending.push(inst.ty);
        if let Op::Call(call) = &inst.op {
            pending.push(call.signature);
        }
    }
    let mut is_used = vec![false; module.types.count()];
    while let Some(ty) = pending.pop() {
        if !std::mem::replace(&mut is_used[ty.index()], true) {
            pending.extend(module[ty].parts());
        }
    }
    let mut types: Vec<_> = module.types.iter().map(|(id, _)| id).filter(|id| is_used[id.index()]).collect();
    types.sort_by_key(|&ty| module[ty].struct_name().is_some());
    types
}
