//! The restrictions of SPIR 1.2 on a module's types, symbols and code. Numbers are those of its sections.

use kferry_base::Diagnostic;
use kferry_builtins::{Builtin, Image, Target, mangle, mangle_spir_1_2};
use kferry_llvm::{
    AttributeKind, AttributesId, CallingConvention, CastOp, ConstantKind, FloatKind, Function, Inst, Linkage, Module,
    Op, Slot, Symbol, Type, TypeId, Value,
};
use rustc_hash::FxHashSet;

use super::{data_layout, split_symbol, triple};

pub(super) struct Checker<'a> {
    pub module: &'a Module,
    findings: Vec<Diagnostic>,
    said: FxHashSet<String>,
}

/// Gives each way in which a file of bitcode or text is not SPIR 1.2.
pub fn validate_spir(file: &[u8]) -> Vec<Diagnostic> {
    let module = &match kferry_llvm::read(file) {
        Ok(module) => module,
        Err(error) => return vec![error],
    };
    let mut checker = Checker::new(module);
    if kferry_llvm::is_bitcode(file) {
        checker.encoding(file);
    }
    let address_bits = checker.check();
    for function in module.functions.iter().filter(|function| function.is_declaration()) {
        checker.mangling(&function.symbol, address_bits);
    }
    checker.findings
}

/// The same for what [`crate::to_spir`] gave, whose encoding and mangling are right whatever the source did.
#[doc(hidden)]
pub fn spir_faults(module: &Module) -> Vec<Diagnostic> {
    let mut checker = Checker::new(module);
    checker.check();
    checker.findings
}

impl<'a> Checker<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, findings: Vec::new(), said: FxHashSet::default() }
    }

    /// Gives the width of pointers.
    fn check(&mut self) -> u32 {
        let (module, address_bits) = (self.module, self.target());
        self.types();
        module.globals().for_each(|(value, symbol)| self.symbol(value, symbol));
        module.functions.iter().for_each(|function| self.function(function));
        self.constants();
        self.metadata();
        address_bits
    }

    pub fn refuse(&mut self, code: &'static str, section: &str, message: String) {
        if self.said.insert(message.clone()) {
            self.findings.push(Diagnostic::error(code, format!("{message} (SPIR 1.2, section {section})")));
        }
    }

    pub fn name(&self, symbol: &Symbol) -> String {
        format!("`@{}`", self.module.names.text(symbol.name).escape_debug())
    }

    fn encoding(&mut self, file: &[u8]) {
        match kferry_llvm::newer_than_3_2(file).map(Vec::from_iter) {
            Ok(newer) if newer.is_empty() => {}
            Ok(newer) => self.refuse("spir-encoding", "1.1", format!("LLVM 3.2 cannot read {}", newer.join(", "))),
            Err(error) => self.findings.push(error),
        }
    }

    /// Gives the width of pointers.
    fn target(&mut self) -> u32 {
        let (module, given) = (self.module, self.module.names.text(self.module.triple));
        let bits = if given.starts_with("spir-") { 32 } else { 64 };
        if given != triple(bits) {
            self.refuse(
                "spir-triple",
                "3.1",
                format!("the triple is {given:?}, not {:?} or {:?}", triple(32), triple(64)),
            );
        } else if module[module.data_layout] != *data_layout(bits).as_bytes() {
            self.refuse("spir-data-layout", "3.2", format!("the data layout is not {:?}", data_layout(bits)));
        }
        if !module.assembly.is_empty() {
            self.refuse("spir-assembly", "3.13", "the module has assembly".to_owned());
        }
        bits
    }

    fn types(&mut self) {
        let module = self.module;
        // The model has `token` whether or not the module does.
        for (_, ty) in module.types.iter().filter(|(id, _)| *id != TypeId::TOKEN) {
            let what = match *ty {
                Type::Void | Type::Label | Type::Metadata | Type::Int(1 | 8 | 16 | 32 | 64) => continue,
                Type::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => continue,
                Type::Array { .. } | Type::Function { .. } | Type::Pointer { pointee: Some(_), space: 0..=3 } => {
                    continue;
                }
                Type::Vector { element, count: 2 | 3 | 4 | 8 | 16 }
                    if module.types.address_space(element).is_none() =>
                {
                    continue;
                }
                Type::Struct { .. } | Type::Opaque { .. } => {
                    self.struct_name(ty);
                    continue;
                }
                Type::Pointer { pointee: Some(_), space } => {
                    self.refuse("spir-address-space", "2.2", format!("there is no address space {space}"));
                    continue;
                }
                Type::Int(bits) => format!("`i{bits}`"),
                Type::Float(kind) => format!("`{}`", kind.keyword()),
                Type::Pointer { .. } => "opaque pointers".to_owned(),
                Type::Vector { count: 2 | 3 | 4 | 8 | 16, .. } => "vectors of pointers".to_owned(),
                Type::Vector { count, .. } => format!("vectors of {count}"),
                _ => "a type that is particular to a target".to_owned(),
            };
            self.refuse("spir-type", "2.1", format!("the module has {what}"));
        }
    }

    fn struct_name(&mut self, ty: &Type) {
        let name = ty.struct_name().map(|name| self.module.names.text(name)).unwrap_or_default();
        let Some(handle) = name.strip_prefix("opencl.") else { return };
        // LLVM's linker numbers a name that comes twice.
        let handle = handle.split('.').next().unwrap_or(handle);
        let is_known = handle == "event_t" || Image::ALL.iter().any(|image| image.1 == handle);
        if !is_known || !matches!(ty, Type::Opaque { .. }) {
            let message = format!("`%{}` is not one of SPIR's opaque types", name.escape_debug());
            self.refuse("spir-reserved-name", "2.1.3", message);
        }
    }

    fn symbol(&mut self, value: Value, symbol: &Symbol) {
        use Linkage::*;
        let name = self.name(symbol);
        if !matches!(symbol.linkage, Private | AvailableExternally | Internal | Common | External) {
            self.refuse("spir-linkage", "3.6", format!("{name} is `{}`", symbol.linkage.keyword()));
        } else if symbol.dll_storage.is_some() || matches!(value, Value::Alias(_)) || symbol.thread_local.is_some() {
            self.refuse("spir-linkage", "3.6", format!("{name} is an alias, thread-local or from a DLL"));
        }
        if let Some(visibility) = symbol.visibility {
            self.refuse("spir-visibility", "3.8", format!("{name} is `{}`", visibility.keyword()));
        }
        if self.module[symbol.name].starts_with(b"opencl.") {
            self.refuse("spir-reserved-name", "3.12", format!("the name {name} is reserved"));
        }
    }

    fn function(&mut self, function: &Function) {
        let (symbol, name) = (&self.module[function.symbol.name], self.name(&function.symbol));
        if symbol.starts_with(b"llvm.") {
            if !symbol.starts_with(b"llvm.memcpy.") && !symbol.starts_with(b"llvm.memset.") {
                self.refuse("spir-intrinsic", "3.4", format!("{name} is neither `llvm.memcpy` nor `llvm.memset`"));
            }
            return;
        }
        if !matches!(function.convention, CallingConvention::SPIR_FUNC | CallingConvention::SPIR_KERNEL) {
            self.refuse("spir-convention", "3.7", format!("{name} is neither `spir_func` nor `spir_kernel`"));
        }
        if !function.garbage_collector.is_empty() {
            self.refuse("spir-garbage-collector", "3.10", format!("{name} names a garbage collector"));
        }
        self.attributes(function.attributes, &name);
        // Khronos's compiler leaves it off some declarations.
        if !function.is_declaration() && !self.module[function.attributes].has(Slot::Function, AttributeKind::NoUnwind)
        {
            self.refuse("spir-attribute", "3.11", format!("{name} lacks `nounwind`"));
        }
        let (_, parameters, is_variadic) = self.module.types.signature(function.symbol.value_type).unwrap_or_default();
        let is_aggregate = |&ty: &TypeId| matches!(self.module[ty], Type::Struct { .. } | Type::Array { .. });
        if parameters.iter().chain([&function.result]).any(is_aggregate) {
            self.refuse("spir-signature", "3.5", format!("{name} passes an aggregate as a value, not by a pointer"));
        } else if is_variadic && !matches!(split_symbol(symbol), Some(("printf", _))) && symbol != b"printf" {
            self.refuse("spir-signature", "2.15", format!("{name} is variadic"));
        }
        function.body().for_each(|(_, inst)| self.instruction(function, inst, &name));
    }

    /// Section 2.6 adds `noalias` to the table of 3.9, and an over-aligned record needs `align`.
    fn attributes(&mut self, attributes: AttributesId, owner: &str) {
        use AttributeKind::*;
        for (slot, attribute) in self.module[attributes].entries() {
            let section = match (slot, attribute.kind()) {
                (Slot::Function, Some(AlwaysInline | InlineHint | NoInline | NoUnwind | ReadNone | ReadOnly)) => {
                    continue;
                }
                (Slot::Function, _) => "3.11",
                (_, Some(ZeroExt | SignExt | ByVal | SRet | NoCapture | NoAlias | Align)) => continue,
                _ => "3.9",
            };
            let what = attribute.kind().map_or("a string attribute".to_owned(), |kind| format!("`{}`", kind.keyword()));
            self.refuse("spir-attribute", section, format!("{owner} has {what}"));
        }
    }

    /// Later versions of clang mangle some built-in functions in other ways.
    fn mangling(&mut self, function: &Symbol, address_bits: u32) {
        let symbol = &self.module[function.name];
        let Some((name, _)) = split_symbol(symbol).filter(|(_, codes)| codes.contains(['P', '_'])) else { return };
        let mut target = Target::default();
        target.address_bits = address_bits;
        let overloads = Builtin::named(name.as_bytes()).map(|builtin| builtin.overloads(&target)).unwrap_or_default();
        let meant = overloads.iter().find(|overload| mangle(name, &overload.parameters).as_bytes() == symbol);
        if let Some(wanted) = meant.map(|overload| mangle_spir_1_2(name, &overload.parameters))
            && wanted.as_bytes() != symbol
        {
            self.refuse("spir-mangling", "A", format!("{} is `@{wanted}` in SPIR", self.name(function)));
        }
    }

    fn instruction(&mut self, function: &Function, inst: &Inst, owner: &str) {
        let module = self.module;
        let what = match inst.op {
            Op::Return(_) | Op::Branch(_) | Op::BranchIf { .. } | Op::Switch { .. } | Op::Unreachable => return,
            Op::Binary { .. } | Op::CompareInts { .. } | Op::CompareFloats { .. } | Op::Select { .. } | Op::Phi(_) => {
                return;
            }
            Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::ShuffleVector { .. } => return,
            Op::ExtractValue { .. } | Op::InsertValue { .. } | Op::Alloca { .. } | Op::GetElementPtr { .. } => return,
            Op::Load { atomic: None, .. } | Op::Store { atomic: None, .. } => return,
            Op::Load { .. } | Op::Store { .. } => format!("an atomic `{}`", inst.op.keyword()),
            Op::Cast { op, value } => return self.cast(op, module.type_of(function, value), inst.ty, owner),
            Op::Call(ref call) => match self.callee(call.callee) {
                Some(callee) if module[callee.symbol.name].starts_with(b"llvm.") => return,
                Some(callee) => {
                    if callee.convention != call.convention {
                        let message = format!("{owner} calls {} with another convention", self.name(&callee.symbol));
                        self.refuse("spir-convention", "3.7", message);
                    }
                    return self.attributes(call.attributes, &format!("a call in {owner}"));
                }
                None => "a call through a pointer, or of assembly".to_owned(),
            },
            ref op => format!("`{}`", op.keyword()),
        };
        self.refuse("spir-instruction", "3.3", format!("{owner} has {what}"));
    }

    pub fn callee(&self, value: Value) -> Option<&'a Function> {
        if let Value::Function(id) = value { Some(&self.module[id]) } else { None }
    }

    /// Khronos's compiler widens the vector that a comparison gives, so that is taken.
    fn cast(&mut self, op: CastOp, from: TypeId, to: TypeId, owner: &str) {
        let types = &self.module.types;
        if types.address_space(from).zip(types.address_space(to)).is_some_and(|(from, to)| from != to) {
            self.refuse("spir-address-space", "2.2", format!("{owner} has a cast between address spaces"));
        } else if op != CastOp::Bitcast && types.lanes(from).is_some() && types.scalar(from) != TypeId::I1 {
            self.refuse("spir-instruction", "3.3", format!("{owner} has `{}` of a vector", op.keyword()));
        }
    }

    fn constants(&mut self) {
        for constant in self.module.constants() {
            match &constant.kind {
                ConstantKind::Poison => self.refuse("spir-instruction", "3.3", "the module has `poison`".to_owned()),
                ConstantKind::Expression(expression) => {
                    let Op::Cast { op, value } = expression.op else { continue };
                    let from = self.module.constant_type(value).unwrap_or_default();
                    // Khronos's compiler may leave a string in no address space, and cast its address.
                    if self.module.types.address_space(from) != Some(0) {
                        self.cast(op, from, constant.ty, "a constant");
                    }
                }
                _ => {}
            }
        }
    }
}
