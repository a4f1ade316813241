//! Entry points, and the metadata about them and about the source.

use kferry_builtins::{Base, Scalar};
use kferry_ir::{Id, Operand, Section};
use kferry_llvm::{
    self as llvm, BinaryOp, CallingConvention, ConstantKind, Flags, FunctionId, Metadata, MetadataId, Module, Name,
    Value, VariableId,
};
use kferry_spirv::spec::{ExecutionMode, Op, SourceLanguage};
use rustc_hash::FxHashMap;

use super::callees::{Callee, Meaning};
use super::decorations::{as_string, literals};
use super::facts::{Fact, origin};
use super::handles::Handle;
use super::{Result, Translator, refuse};

/// Each kernel, with its node of `!opencl.kernels` if it has one. Since LLVM 3.9 the facts are attachments instead.
pub struct Kernels(FxHashMap<FunctionId, Option<MetadataId>>);

impl Kernels {
    pub fn of(module: &Module) -> Self {
        let is_kernel = |id: &FunctionId| module[*id].convention == CallingConvention::SPIR_KERNEL;
        let by_convention = (0..module.functions.len() as u32).map(FunctionId).filter(is_kernel).map(|id| (id, None));
        let listed =
            module.named_nodes("opencl.kernels").iter().filter_map(|&node| Some((subject(module, node)?, Some(node))));
        Self(by_convention.chain(listed).filter(|kernel| !module[kernel.0].is_declaration()).collect())
    }

    pub fn contains(&self, function: FunctionId) -> bool {
        self.0.contains_key(&function)
    }

    fn list<'a>(&self, module: &'a Module, kernel: FunctionId, key: &str) -> Option<&'a [Option<MetadataId>]> {
        let old = *self.0.get(&kernel)?;
        let new = module.attachment(&module[kernel].symbol.attachments, key).map(|node| module.operands(node));
        new.or_else(|| {
            let lists = module.operands(old?).iter().flatten().filter_map(|&list| module.operands(list).split_first());
            lists
                .into_iter()
                .find(|list| list.0.and_then(|name| module.metadata_string(name)) == Some(key.as_bytes()))
                .map(|list| list.1)
        })
    }

    fn item(&self, module: &Module, kernel: FunctionId, key: &str, place: usize) -> Option<Name> {
        let Metadata::String(name) = module[(*self.list(module, kernel, key)?.get(place)?)?] else { return None };
        Some(name)
    }

    pub fn parameter_name(&self, module: &Module, kernel: FunctionId, place: usize) -> Option<Name> {
        self.item(module, kernel, "kernel_arg_name", place)
    }

    /// What the metadata says of a parameter's type.
    pub fn parameter(&self, module: &Module, kernel: FunctionId, place: usize) -> Fact {
        let text = |key| self.item(module, kernel, key, place).map(|name| module.names.text(name));
        let Some(name) = text("kernel_arg_base_type").or_else(|| text("kernel_arg_type")) else { return Fact::Unknown };
        if let Some(pointee) = name.strip_suffix('*') {
            return number_named(pointee).map_or(Fact::Unknown, Fact::PointsToBase);
        }
        let is_pipe = text("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("pipe"));
        let handle = if is_pipe { Handle::named("pipe") } else { name.strip_suffix("_t").and_then(Handle::named) };
        handle.map_or(Fact::Unknown, |handle| {
            Fact::Handle(handle.with_access_named(&text("kernel_arg_access_qual").unwrap_or_default()))
        })
    }
}

/// The function that a node's first operand names.
fn subject(module: &Module, node: MetadataId) -> Option<FunctionId> {
    let value = module.metadata_value(module.operand(node, 0)?).filter(|value| value.is_constant())?;
    if let Value::Function(id) = origin(module, FunctionId::default(), value, |_| true) { Some(id) } else { None }
}

/// From `float`, `float4` or `float __attribute__((ext_vector_type(4)))`.
fn number_named(name: &str) -> Option<Base> {
    let (stem, rest) = name.split_at(name.bytes().take_while(u8::is_ascii_lowercase).count());
    let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == stem)?;
    let lanes = match rest.trim_start_matches(" __attribute__((ext_vector_type(").trim_end_matches(')') {
        "" => 1,
        lanes => lanes.parse().ok().filter(|lanes| matches!(lanes, 2 | 3 | 4 | 8 | 16))?,
    };
    Some(Base::Number(scalar, lanes))
}

impl Translator<'_> {
    pub(super) fn describe_source(&mut self) {
        let module = self.module;
        let numbers = |name| module.named_nodes(name).first().map(|&node| literals(module, module.operands(node)));
        let source = match (numbers("spirv.Source").as_deref(), numbers("opencl.ocl.version").as_deref()) {
            (Some(&[language @ ..=6, version, ..]), _) => [language, version],
            (_, Some(&[major @ ..100, minor @ ..100, ..])) => {
                [SourceLanguage::OpenCL_C.0, major * 100_000 + minor * 1000]
            }
            _ => [SourceLanguage::Unknown.0, 0],
        };
        self.code.add(Section::Sources, Op::Source, Operand::literals(&source));
    }

    /// Each entry of the list is a priority, and a function that the program runs as it starts or ends.
    pub(super) fn note_program_duties(&mut self, list: VariableId, mode: ExecutionMode) -> Result<()> {
        let module = self.module;
        let members = |whole: Value| match module.constant_kind(whole) {
            Some(ConstantKind::Aggregate(members)) => &members[..],
            _ => &[],
        };
        let entries = module[list].initializer.map_or(&[][..], members);
        for &entry in entries {
            let priority = |entry| members(entry).first();
            match members(entry).get(1).map(|&function| origin(module, FunctionId::default(), function, |_| true)) {
                _ if priority(entry) != priority(entries[0]) => {
                    return refuse("constructors or destructors in an order");
                }
                Some(Value::Function(id)) if self.kernels.contains(id) && module[id].arguments.is_empty() => {
                    self.functions.duties.push((id, mode));
                }
                _ => return refuse("a constructor or a destructor of the program that is not a kernel"),
            }
        }
        Ok(())
    }

    pub(super) fn add_kernels(&mut self) {
        let may_contract = self.options.may_contract.unwrap_or_else(|| self.may_contract());
        for id in (0..self.module.functions.len() as u32).map(FunctionId).filter(|&id| self.kernels.contains(id)) {
            if self.errors() == 0 {
                let outcome = self.add_kernel(id, may_contract);
                self.report(outcome, Value::Function(id));
            }
        }
    }

    /// SPIR-V can forbid it only for a whole kernel, so one sum or product that may not be fused decides.
    fn may_contract(&self) -> bool {
        let is_strict = |inst: &llvm::Inst| {
            matches!(inst.op, llvm::Op::Binary { op: BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul, .. })
                && !inst.flags.contains(Flags::CONTRACT)
        };
        let is_constrained =
            |callee: &Callee| matches!(&callee.meaning, Meaning::Intrinsic(stem) if stem.starts_with("constrained."));
        self.module.names.find("opencl.enable.FP_CONTRACT").is_some()
            || !self.callees.iter().any(is_constrained)
                && !self.module.functions.iter().any(|function| function.insts.iter().any(is_strict))
    }

    fn add_kernel(&mut self, id: FunctionId, may_contract: bool) -> Result<()> {
        let (module, name) = (self.module, as_string(&self.module[self.module[id].symbol.name]));
        let mut entry = self.function_id(id);
        if self.functions.is_called[id.index()] {
            let body = std::mem::replace(&mut entry, self.code.new_id());
            let (operands, result) = ([vec![body], self.begin_function(id, entry)?].concat(), self.code.type_of(body));
            self.code.begin_body();
            self.code.value(Op::FunctionCall, result, &operands);
            self.code.effect(Op::Return, &[]);
            self.code.end_function();
            self.code.name(entry, name.as_bytes());
        }
        if module[id].result != llvm::TypeId::VOID {
            return refuse("a kernel that returns a value");
        }
        self.code.kernel(entry, name.as_bytes());
        self.execution_modes(id, entry, may_contract);
        if self.options.keeps_argument_types || self.kernels.list(module, id, "kernel_arg_name").is_some() {
            for key in ["kernel_arg_type", "kernel_arg_type_qual"] {
                let Some(list) = self.kernels.list(module, id, key) else { continue };
                let item = |item: &Option<MetadataId>| {
                    as_string(item.and_then(|item| module.metadata_string(item)).unwrap_or_default()) + ","
                };
                self.code.string(format!("{key}.{name}.{}", list.iter().map(item).collect::<String>()).as_bytes());
            }
        }
        Ok(())
    }

    fn execution_modes(&mut self, id: FunctionId, entry: Id, may_contract: bool) {
        let module = self.module;
        let numbers = |key, count| {
            let mut words = literals(module, self.kernels.list(module, id, key)?);
            words.resize(count, 1);
            Some(words)
        };
        let mut modes = vec![
            (ExecutionMode::LocalSize, numbers("reqd_work_group_size", 3)),
            (ExecutionMode::LocalSizeHint, numbers("work_group_size_hint", 3)),
            (ExecutionMode::SubgroupSize, numbers("intel_reqd_sub_group_size", 1)),
            (ExecutionMode::VecTypeHint, self.vector_hint(id).map(|hint| vec![hint])),
            (ExecutionMode::ContractionOff, (!may_contract).then(Vec::new)),
        ];
        modes.extend(self.functions.duties.iter().filter(|duty| duty.0 == id).map(|duty| (duty.1, Some(Vec::new()))));
        for &node in module.named_nodes("spirv.ExecutionMode").iter().filter(|&&node| subject(module, node) == Some(id))
        {
            if let [mode, rest @ ..] = &literals(module, module.operands(node))[..] {
                modes.retain(|known| known.0.0 != *mode || known.1.is_some() && known.1.as_deref() != Some(rest));
                modes.push((ExecutionMode(*mode), Some(rest.to_vec())));
                self.has_verbatim_parts = true;
            }
        }
        for (mode, literals) in modes {
            literals.inspect(|literals| self.code.execution_mode(entry, mode, literals));
        }
    }

    fn vector_hint(&self, id: FunctionId) -> Option<u32> {
        let Metadata::Value { ty, .. } =
            self.module[(*self.kernels.list(self.module, id, "vec_type_hint")?.first()?)?]
        else {
            return None;
        };
        let shape = self.shape_if_any(ty).filter(|shape| shape.is_native())?;
        Some(shape.lanes << 16 | ((shape.bits / 8).ilog2() + if shape.is_float { 3 } else { 0 }))
    }
}
