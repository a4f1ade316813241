//! The restrictions of SPIR 1.2 on kernels, on calls and on metadata.

use kferry_base::graph::Graph;
use kferry_llvm::{
    AttributeKind, CallingConvention, ConstantKind, Function, FunctionId, MetadataId, Slot, TypeId, Value,
};

use super::rules::Checker;
use super::{EXTENSIONS_NODE, FEATURES_NODE, OPTIONS_NODE, Usage, is_recorded};

const LOCAL: u32 = 3;

impl Checker<'_> {
    pub(super) fn metadata(&mut self) {
        self.version("opencl.spir.version", "2.12", &[[1, 2]]);
        self.version("opencl.ocl.version", "2.13", &[[1, 0], [1, 1], [1, 2]]);
        let usage = Usage::of(self.module);
        self.list(OPTIONS_NODE, "2.8", is_recorded, []);
        self.list(FEATURES_NODE, "2.11.1", |name| matches!(name, "cl_images" | "cl_doubles"), usage.features);
        // Vendors may add extensions. Doubles are a feature.
        self.list(EXTENSIONS_NODE, "2.11.2", |name| name.starts_with("cl") && name != "cl_khr_fp64", usage.extensions);
        self.kernels();
        self.calls();
    }

    fn version(&mut self, name: &str, section: &str, known: &[[u64; 2]]) {
        let module = self.module;
        let is_known = |&node: &MetadataId| {
            let numbers = module.operands(node).iter().map(|&operand| module.metadata_number(operand?));
            known.iter().any(|version| numbers.clone().eq(version.map(Some)))
        };
        if module.named_nodes(name).is_empty() || !module.named_nodes(name).iter().all(is_known) {
            let known: Vec<_> = known.iter().map(|[major, minor]| format!("{major}.{minor}")).collect();
            self.refuse("spir-version", section, format!("`!{name}` must say {}", known.join(" or ")));
        }
    }

    /// A node of strings. A module that was linked has one from each of its parts.
    fn list(
        &mut self,
        name: &str,
        section: &str,
        is_known: fn(&str) -> bool,
        used: impl IntoIterator<Item = &'static str>,
    ) {
        let module = self.module;
        if module.named_nodes(name).is_empty() {
            return self.refuse("spir-metadata", section, format!("the module lacks `!{name}`"));
        }
        let operands = module.named_nodes(name).iter().flat_map(|&node| module.operands(node));
        let texts: Vec<_> = operands.map(|&operand| self.text(operand).unwrap_or_default()).collect();
        for text in texts.iter().filter(|text| !is_known(text)) {
            self.refuse("spir-metadata", section, format!("`!{name}` cannot hold {text:?}"));
        }
        for feature in used.into_iter().filter(|&feature| !texts.iter().any(|text| text == feature)) {
            self.refuse(
                "spir-undeclared",
                section,
                format!("the module uses {feature}, and `!{name}` does not say so"),
            );
        }
    }

    fn text(&self, operand: Option<MetadataId>) -> Option<String> {
        Some(String::from_utf8_lossy(self.module.metadata_string(operand?)?).into_owned())
    }

    fn kernels(&mut self) {
        let module = self.module;
        let mut is_listed = vec![false; module.functions.len()];
        for &node in module.named_nodes("opencl.kernels") {
            match module.operand(node, 0).and_then(|first| module.metadata_value(first)) {
                Some(Value::Function(id)) if module[id].convention == CallingConvention::SPIR_KERNEL => {
                    is_listed[id.index()] = true;
                    self.kernel(&module[id], &module.operands(node)[1..]);
                }
                _ => self.refuse(
                    "spir-kernel",
                    "2.3",
                    "a node of `!opencl.kernels` does not start with a kernel".to_owned(),
                ),
            }
        }
        for (function, is_listed) in module.functions.iter().zip(is_listed) {
            let name = self.name(&function.symbol);
            if function.convention == CallingConvention::SPIR_KERNEL && !function.is_declaration() && !is_listed {
                self.refuse("spir-kernel", "2.3", format!("`!opencl.kernels` lacks the kernel {name}"));
            }
        }
    }

    fn kernel(&mut self, kernel: &Function, nodes: &[Option<MetadataId>]) {
        let (module, name) = (self.module, self.name(&kernel.symbol));
        if kernel.result != TypeId::VOID {
            self.refuse("spir-kernel", "2.15", format!("the kernel {name} returns a value"));
        }
        for (argument, place) in kernel.arguments.iter().zip(0..) {
            let is_copied = module[kernel.attributes].has(Slot::Parameter(place), AttributeKind::ByVal);
            if argument.ty == TypeId::I1 || (module.types.address_space(argument.ty) == Some(0) && !is_copied) {
                self.refuse(
                    "spir-kernel",
                    "2.15",
                    format!("argument {place} of {name} is a `bool` or a private pointer"),
                );
            }
        }
        let mut missing = vec!["addr_space", "access_qual", "type", "base_type", "type_qual"];
        for &node in nodes.iter().flatten() {
            let Some(key) = self.text(module.operand(node, 0)) else { continue };
            missing.retain(|&wanted| key.strip_prefix("kernel_arg_") != Some(wanted));
            if !self.is_well_formed(&key, &module.operands(node)[1..], kernel) {
                let section = if key.starts_with("kernel_arg_") { "2.4" } else { "2.3.1" };
                self.refuse(
                    "spir-kernel-metadata",
                    section,
                    format!("the values of {key:?} do not fit the kernel {name}"),
                );
            }
        }
        for key in missing {
            self.refuse("spir-kernel-metadata", "2.4", format!("the kernel {name} lacks \"kernel_arg_{key}\""));
        }
    }

    fn is_well_formed(&self, key: &str, values: &[Option<MetadataId>], kernel: &Function) -> bool {
        let module = self.module;
        let numbers = || values.iter().map(|&value| module.metadata_number(value?));
        let are_texts = |is_known: fn(&str) -> bool| {
            values.len() == kernel.arguments.len()
                && values.iter().all(|&value| self.text(value).is_some_and(|text| is_known(&text)))
        };
        match key {
            "kernel_arg_addr_space" => numbers()
                .eq(kernel.arguments.iter().map(|it| Some(module.types.address_space(it.ty).unwrap_or(0).into()))),
            "kernel_arg_access_qual" => {
                are_texts(|text| matches!(text, "none" | "read_only" | "write_only" | "read_write"))
            }
            "kernel_arg_type_qual" => {
                are_texts(|text| text.split_whitespace().all(|word| matches!(word, "const" | "restrict" | "volatile")))
            }
            "kernel_arg_type" | "kernel_arg_base_type" | "kernel_arg_name" => are_texts(|_| true),
            "reqd_work_group_size" | "work_group_size_hint" => {
                values.len() == 3 && numbers().all(|number| number > Some(0))
            }
            "vec_type_hint" => {
                let example = values.first().and_then(|&value| module.constant_kind(module.metadata_value(value?)?));
                example == Some(&ConstantKind::Undef) && matches!(numbers().collect::<Vec<_>>()[..], [_, Some(0 | 1)])
            }
            _ => true,
        }
    }

    fn calls(&mut self) {
        let module = self.module;
        let callees = |function: &Function| -> Vec<u32> {
            let called = function.body().filter_map(|(_, inst)| inst.op.call());
            called.filter_map(|call| if let Value::Function(id) = call.callee { Some(id.0) } else { None }).collect()
        };
        let graph: Graph = module.functions.iter().map(callees).collect();
        let mut finishes = vec![0; module.functions.len()];
        graph
            .postorder(0..finishes.len() as u32)
            .into_iter()
            .zip(0..)
            .for_each(|(node, place)| finishes[node as usize] = place);
        let (names_local, mut is_checked) = (self.constants_with_local_memory(), vec![false; finishes.len()]);
        for caller in 0..finishes.len() as u32 {
            for &callee in graph.successors(caller) {
                let function = &module[FunctionId(callee)];
                // Only in a circle does a callee finish after its caller.
                if finishes[callee as usize] >= finishes[caller as usize] {
                    self.refuse("spir-recursion", "2.15", format!("{} is recursive", self.name(&function.symbol)));
                }
                if function.convention == CallingConvention::SPIR_KERNEL
                    && !std::mem::replace(&mut is_checked[callee as usize], true)
                    && self.has_local_variable(function, &names_local)
                {
                    let message =
                        format!("the kernel {} is called, and has a `local` variable", self.name(&function.symbol));
                    self.refuse("spir-kernel", "2.2", message);
                }
            }
        }
    }

    fn is_local(&self, value: Value, by_constant: &[bool]) -> bool {
        match value {
            Value::Variable(id) => self.module.types.address_space(self.module[id].symbol.ty) == Some(LOCAL),
            Value::Constant(id) => by_constant[id.index()],
            _ => false,
        }
    }

    fn constants_with_local_memory(&self) -> Vec<bool> {
        let mut by_constant = Vec::new();
        for constant in self.module.constants() {
            let mut found = false;
            constant.kind.for_each_operand(|value| found |= self.is_local(value, &by_constant));
            by_constant.push(found);
        }
        by_constant
    }

    fn has_local_variable(&self, function: &Function, by_constant: &[bool]) -> bool {
        let mut found = false;
        function
            .body()
            .for_each(|(_, inst)| inst.op.for_each_operand(|value| found |= self.is_local(value, by_constant)));
        found
    }
}
