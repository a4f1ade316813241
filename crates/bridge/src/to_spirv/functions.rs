//! The signatures of functions.

use std::rc::Rc;

use kferry_ir::Id;
use kferry_llvm::{self as llvm, Attribute, AttributeKind, FunctionId, Module, Slot, TypeId, Value};
use kferry_spirv::spec::{Decoration, ExecutionMode, FunctionControl, FunctionParameterAttribute as Passing};

use super::callees::Meaning;
use super::decorations::DECORATIONS;
use super::facts::Fact;
use super::{Result, Translator, limits, refuse};

/// The result's type, and then those of the parameters.
pub type Signature = Rc<[Id]>;

pub struct Functions {
    /// By LLVM's ids. 0 is for what has not been met yet.
    pub ids: Vec<Id>,
    signatures: Vec<Option<Signature>>,
    /// SPIR-V lets nothing call an entry point, so that of a kernel that is called only calls it too.
    pub is_called: Vec<bool>,
    /// Those that have an id, and are not translated yet.
    pub pending: Vec<FunctionId>,
    /// The kernels that run as the program starts or ends.
    pub duties: Vec<(FunctionId, ExecutionMode)>,
    pub has_freeze: bool,
    /// Whether anything has `!spirv.Decorations`.
    pub has_decorations: bool,
}

impl Functions {
    pub fn new(module: &Module) -> Self {
        let (count, mut has_freeze) = (module.functions.len(), false);
        let mut is_called = vec![false; count];
        for (function, id) in module.functions.iter().zip((0..).map(FunctionId)) {
            for inst in &function.insts {
                match &inst.op {
                    llvm::Op::Freeze(_) => has_freeze = true,
                    llvm::Op::Call(call) => {
                        if let Value::Function(callee) = super::facts::origin(module, id, call.callee, |_| true) {
                            is_called[callee.index()] = true;
                        }
                    }
                    _ => {}
                }
            }
        }
        let (pending, duties) = Default::default();
        let has_decorations = module.names.find(DECORATIONS).is_some();
        Self {
            ids: vec![0; count],
            signatures: vec![None; count],
            is_called,
            pending,
            duties,
            has_freeze,
            has_decorations,
        }
    }
}

impl Translator<'_> {
    pub(super) fn function_id(&mut self, function: FunctionId) -> Id {
        if self.functions.ids[function.index()] == 0 {
            self.functions.ids[function.index()] = self.code.new_id();
            self.functions.pending.push(function);
        }
        self.functions.ids[function.index()]
    }

    pub(super) fn signature(&mut self, id: FunctionId) -> Result<Signature> {
        if let Some(known) = &self.functions.signatures[id.index()] {
            return Ok(known.clone());
        }
        let (function, attributes) = (&self.module[id], &self.module[self.module[id].attributes]);
        let name = || self.module.names.text(function.symbol.name);
        if self.module.types.signature(function.symbol.value_type).is_some_and(|signature| signature.2) {
            return refuse(format!("the variadic function `{}`", name()));
        } else if function.arguments.len() > limits::PARAMETERS {
            return refuse(format!("`{}`, which has more than {} parameters", name(), limits::PARAMETERS));
        }
        let result = self.facts.about_result(id, function.result);
        let mut types = Vec::with_capacity(1 + function.arguments.len());
        types.push(self.type_given(function.result, result)?);
        for (argument, place) in function.arguments.iter().zip(0..) {
            let passed = attributes.of(Slot::Parameter(place)).find_map(|attribute| match *attribute {
                Attribute::Type(AttributeKind::ByVal | AttributeKind::SRet | AttributeKind::ByRef, ty) => Some(ty),
                _ => None,
            });
            let is_opaque = matches!(self.module[argument.ty], llvm::Type::Pointer { pointee: None, .. });
            let fact = match (passed, is_opaque.then(|| self.kernels.parameter(self.module, id, place as usize))) {
                (Some(pointee), _) => Fact::PointsTo(pointee),
                (_, Some(stated @ Fact::PointsToBase(_))) => stated,
                _ => self.facts.about(id, Value::Argument(place), argument.ty),
            };
            types.push(self.type_given(argument.ty, fact)?);
        }
        Ok(self.functions.signatures[id.index()].insert(types.into()).clone())
    }

    pub(super) fn function(&mut self, id: FunctionId) -> Result<()> {
        let (function, made) = (&self.module[id], self.function_id(id));
        self.body.start(id, function);
        self.body.parameters = self.begin_function(id, made)?;
        if matches!(self.callees[id.index()].meaning, Meaning::UnknownBuiltIn) {
            let name = self.module.names.text(function.symbol.name);
            self.warn(format!("`{name}` is not a built-in function that kferry knows, so the module imports it"));
        }
        if !self.kernels.contains(id) {
            self.name(made, function.symbol.name);
            self.link(made, &function.symbol, !function.is_declaration());
        } else if !self.functions.is_called[id.index()] {
            self.name(made, function.symbol.name);
        }
        self.decorate_as_stated(made, self.module.attachment(&function.symbol.attachments, DECORATIONS));
        if !function.is_declaration() {
            self.blocks()?;
        }
        self.code.end_function();
        Ok(())
    }

    /// Opens the SPIR-V function `made` with the signature of `id`, and gives its parameters.
    pub(super) fn begin_function(&mut self, id: FunctionId, made: Id) -> Result<Vec<Id>> {
        let (function, signature) = (&self.module[id], self.signature(id)?);
        let has = |kind| self.module[function.attributes].has(Slot::Function, kind);
        let control = match (has(AttributeKind::AlwaysInline), has(AttributeKind::NoInline)) {
            (true, _) => FunctionControl::Inline,
            (_, true) => FunctionControl::DontInline,
            _ => FunctionControl::None,
        };
        let parameters = self.code.begin_function(made, signature[0], &signature[1..], control);
        self.describe_passing(id, Slot::Result, made);
        let stated = self.module.attachment(&function.symbol.attachments, "spirv.ParameterDecorations");
        for (place, (&parameter, argument)) in parameters.iter().zip(&function.arguments).enumerate() {
            self.describe_passing(id, Slot::Parameter(place as u32), parameter);
            self.name(parameter, self.kernels.parameter_name(self.module, id, place).unwrap_or(argument.name));
            self.decorate_as_stated(parameter, stated.and_then(|lists| self.module.operand(lists, place)));
        }
        Ok(parameters)
    }

    fn describe_passing(&mut self, function: FunctionId, slot: Slot, id: Id) {
        let attributes = &self.module[self.module[function].attributes];
        let is_pointer = slot != Slot::Result && self.code.target(id).is_some();
        let llvm_type = match slot {
            Slot::Parameter(place) => self.module[function].arguments[place as usize].ty,
            _ => self.module[function].result,
        };
        let is_narrow = matches!(llvm_type, TypeId::I1 | TypeId::I8 | TypeId::I16);
        if !is_narrow && !is_pointer {
            return;
        }
        for attribute in attributes.of(slot) {
            let passing = match attribute.kind() {
                Some(AttributeKind::ZeroExt) if is_narrow => Passing::Zext,
                Some(AttributeKind::SignExt) if is_narrow => Passing::Sext,
                Some(AttributeKind::ByVal) if is_pointer => Passing::ByVal,
                Some(AttributeKind::SRet) if is_pointer => Passing::Sret,
                Some(AttributeKind::NoAlias) if is_pointer => Passing::NoAlias,
                Some(AttributeKind::ReadOnly) if is_pointer => Passing::NoWrite,
                _ => continue,
            };
            self.code.decorate(id, Decoration::FuncParamAttr, &[passing.0]);
        }
        if is_pointer && let Some(alignment @ 1..=0x8000_0000) = attributes.number(slot, AttributeKind::Align) {
            self.code.decorate(id, Decoration::Alignment, &[alignment as u32]);
        }
    }
}
