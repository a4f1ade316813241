//! The variables of the module.
//!
//! SPIR-V has no private variable outside a function, and OpenCL 1.2 has no global one, yet optimizers put their
//! tables in both spaces. A constant that is only read through moves to constant memory. A private one whose address
//! goes elsewhere is copied into each function that names it. One that may be written, as in C, is global.

use kferry_ir::Id;
use kferry_llvm::{self as llvm, CastOp, ConstantKind, FunctionId, Linkage, Module, TypeId, Value, VariableId};
use kferry_spirv::spec::{Decoration, ExecutionMode, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::decorations::DECORATIONS;
use super::facts::origin;
use super::initializers::is_undefined;
use super::inputs::built_in_variable;
use super::types::storage_class;
use super::{Result, Translator, is_exported, refuse};

pub struct Variables {
    /// By LLVM's ids. 0 is for what has not been met yet.
    ids: Vec<Id>,
    /// Whether its address is used for more than reading through it. It is found when first needed.
    escapes: Vec<bool>,
    is_defining: bool,
    /// The constant variables that memory is filled from, by their values.
    pub patterns: FxHashMap<Id, Id>,
}

impl Variables {
    pub fn new(module: &Module) -> Self {
        Self {
            ids: vec![0; module.variables.len()],
            escapes: Vec::new(),
            is_defining: false,
            patterns: FxHashMap::default(),
        }
    }
}

fn find_escapes(module: &Module) -> Vec<bool> {
    let mut escapes = vec![false; module.variables.len()];
    let keeps_space = |op: &llvm::Op| !matches!(op, llvm::Op::Cast { op: CastOp::AddrSpaceCast, .. });
    let mut escape = |function: FunctionId, value: Value| {
        if let Value::Variable(variable) = origin(module, function, value, keeps_space) {
            escapes[variable.index()] = true;
        }
    };
    let is_named = |call: &llvm::Call, start: &[u8]| {
        module.symbol(call.callee).is_some_and(|it| module[it.name].starts_with(start))
    };
    let mut visit = |function: FunctionId, op: &llvm::Op| match op {
        llvm::Op::Load { atomic: None, .. }
        | llvm::Op::GetElementPtr { .. }
        | llvm::Op::Cast { op: CastOp::Bitcast, .. } => {}
        llvm::Op::Call(call) if is_named(call, b"llvm.memcpy.") => {
            call.arguments.iter().take(1).for_each(|&target| escape(function, target));
        }
        llvm::Op::Call(call) if is_named(call, b"printf") || is_named(call, b"_Z18__spirv_ocl_printf") => {}
        _ => op.for_each_operand(|operand| escape(function, operand)),
    };
    for (function, id) in module.functions.iter().zip((0..).map(FunctionId)) {
        function.insts.iter().for_each(|inst| visit(id, &inst.op));
    }
    let nowhere = FunctionId::default();
    for constant in module.constants() {
        match &constant.kind {
            ConstantKind::Expression(expression) if is_private_to_constant(module, constant.ty, &expression.op) => {}
            ConstantKind::Expression(expression) => visit(nowhere, &expression.op),
            other => other.for_each_operand(|member| visit(nowhere, &llvm::Op::Freeze(member))),
        }
    }
    module.variables.iter().filter_map(|variable| variable.initializer).for_each(|value| escape(nowhere, value));
    escapes
}

/// SPIR 1.2's compiler leaves some strings in private memory, and casts them to constant memory by way of an integer.
fn is_private_to_constant(module: &Module, ty: TypeId, op: &llvm::Op) -> bool {
    let &llvm::Op::Cast { op, value } = op else { return false };
    module.constant_type(value).and_then(|from| module.types.address_space(from)) == Some(0)
        && (op == CastOp::PtrToInt || module.types.address_space(ty) == Some(2))
}

impl Translator<'_> {
    pub(super) fn export_variable(&mut self, id: VariableId) -> Result<()> {
        let name = &self.module[self.module[id].symbol.name];
        match name {
            b"llvm.global_ctors" => self.note_program_duties(id, ExecutionMode::Initializer),
            b"llvm.global_dtors" => self.note_program_duties(id, ExecutionMode::Finalizer),
            _ if name.starts_with(b"llvm.") || self.is_copied(id) => Ok(()),
            _ => self.address_of(id).map(drop),
        }
    }

    fn space_of(&self, id: VariableId) -> u32 {
        self.module.types.address_space(self.module[id].symbol.ty).unwrap_or_default()
    }

    fn escapes(&mut self, id: VariableId) -> bool {
        if self.variables.escapes.is_empty() {
            self.variables.escapes = find_escapes(self.module);
        }
        self.variables.escapes[id.index()]
    }

    fn is_copied(&mut self, id: VariableId) -> bool {
        self.space_of(id) == 0 && self.module[id].constant && self.module[id].initializer.is_some() && self.escapes(id)
    }

    pub(super) fn address_of(&mut self, id: VariableId) -> Result<Id> {
        let name = &self.module[self.module[id].symbol.name];
        if self.variables.ids[id.index()] != 0 {
            Ok(self.variables.ids[id.index()])
        } else if self.is_copied(id) || built_in_variable(name).is_some() {
            self.private_copy(id)
        } else if self.variables.is_defining {
            refuse(format!("an initializer that leads back to `{}`", String::from_utf8_lossy(name)))
        } else {
            self.variables.is_defining = true;
            let outcome = self.as_constant(|translator| translator.define_with_dependencies(id));
            self.variables.is_defining = false;
            outcome.map(|()| self.variables.ids[id.index()])
        }
    }

    fn private_copy(&mut self, id: VariableId) -> Result<Id> {
        let (variable, name) = (&self.module[id], &self.module[self.module[id].symbol.name]);
        if let Some(built_in) = built_in_variable(name).filter(|_| !self.code.is_constant) {
            let value = self.read_built_in(built_in, None, variable.symbol.value_type)?;
            let ty = self.code.type_of(value);
            let copy = self.code.variable(ty);
            self.code.effect(Op::Store, &[copy, value]);
            return Ok(copy);
        } else if let Some(&copy) = self.body.copies.get(&id).filter(|_| !self.code.is_constant) {
            return Ok(copy);
        } else if self.code.is_constant || self.body.copies.is_empty() && self.may_pass_addresses_out() {
            return refuse(format!("a lasting address of the private variable `{}`", String::from_utf8_lossy(name)));
        }
        let (ty, initializer) = self.as_constant(|translator| translator.initializer(id))?;
        let copy = self.code.variable_holding(ty, initializer);
        self.align(copy, variable.symbol.align, variable.symbol.value_type);
        self.body.copies.insert(id, copy);
        Ok(copy)
    }

    /// Whether the address of one of the function's own variables could outlive it.
    fn may_pass_addresses_out(&self) -> bool {
        let (id, function) = (self.body.function, &self.module[self.body.function]);
        let holds_address = |value| matches!(self.module.types.address_space(self.type_of(value)), Some(0 | 4));
        let is_own = |pointer| match origin(self.module, id, pointer, |_| true) {
            Value::Inst(inst) => matches!(function[inst].op, llvm::Op::Alloca { .. }),
            _ => false,
        };
        !self.kernels.contains(id)
            && function.insts.iter().any(|inst| match inst.op {
                llvm::Op::Return(Some(value)) | llvm::Op::InsertValue { element: value, .. } => holds_address(value),
                llvm::Op::Store { pointer, value, .. } => holds_address(value) && !is_own(pointer),
                _ => false,
            })
    }

    /// Those that its initializer names come first. A chain of them may be long, so this is no recursion.
    fn define_with_dependencies(&mut self, id: VariableId) -> Result<()> {
        let (mut stack, mut seen) = (vec![(Value::Variable(id), false)], FxHashSet::default());
        while let Some((value, is_ready)) = stack.pop() {
            let mut visit = |next| stack.push((next, false));
            match value {
                Value::Variable(id) if is_ready => self.define_variable(id)?,
                Value::Variable(id)
                    if self.variables.ids[id.index()] == 0 && !self.is_copied(id) && seen.insert(value) =>
                {
                    stack.push((value, true));
                    stack.extend(self.module[id].initializer.map(|initializer| (initializer, false)));
                }
                Value::Alias(id) if seen.insert(value) => visit(self.module[id].target),
                Value::Constant(id) if self.constants[id.index()] == 0 && seen.insert(value) => {
                    self.module[id].kind.for_each_operand(visit);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn define_variable(&mut self, id: VariableId) -> Result<()> {
        let (variable, space) = (&self.module[id], self.space_of(id));
        let (symbol, name) = (&variable.symbol, self.module.names.text(variable.symbol.name));
        let class = match storage_class(space)? {
            StorageClass::Function if !self.escapes(id) => StorageClass::UniformConstant,
            StorageClass::Function => {
                self.warn(format!("`{name}` has no address space, so it is global, and all work-items share it"));
                StorageClass::CrossWorkgroup
            }
            StorageClass::Generic => StorageClass::CrossWorkgroup,
            StorageClass::CrossWorkgroup if variable.constant && !is_exported(symbol) && !self.escapes(id) => {
                StorageClass::UniformConstant
            }
            class => class,
        };
        if symbol.thread_local.is_some() {
            return refuse(format!("the thread-local variable `{name}`"));
        }
        // A copy would do for a constant, but changes must be seen by all.
        let is_defined =
            variable.initializer.is_some() && (variable.constant || symbol.linkage != Linkage::AvailableExternally);
        let (ty, initializer) = match variable.initializer.map(|value| self.module.constant_kind(value)) {
            _ if !is_defined => (self.stored(symbol.value_type).id, None),
            // SPIR 1.2's compiler writes zeros here, which no device stores.
            Some(Some(kind)) if class == StorageClass::Workgroup && (kind.is_zero() || is_undefined(kind)) => {
                (self.stored(symbol.value_type).id, None)
            }
            Some(_) if class == StorageClass::Workgroup => {
                return refuse(format!("the initializer of `{name}`, in local memory"));
            }
            _ => self.initializer(id)?,
        };
        let made = self.code.global(class, ty, initializer);
        self.align(made, symbol.align, symbol.value_type);
        if variable.constant || class == StorageClass::UniformConstant {
            self.code.decorate(made, Decoration::Constant, &[]);
        }
        self.name(made, symbol.name);
        self.link(made, symbol, is_defined);
        self.decorate_as_stated(made, self.module.attachment(&symbol.attachments, DECORATIONS));
        self.variables.ids[id.index()] = if space == 4 { self.move_to_space(made, space)? } else { made };
        self.check_size()
    }
}
