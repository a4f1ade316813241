//! What follows from the whole module: its capabilities, extensions, version and interfaces.

use kferry_base::Diagnostic;
use kferry_base::graph::Graph;
use kferry_spirv::grammar::{Entry, OperandKind};
use kferry_spirv::spec::{Capability, Decoration, ExecutionModel, Op, StorageClass};
use kferry_spirv::{Version, limits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::{Id, Inst, Module, Operand, Section, Type};

impl Builder {
    /// Without a version, the module gets the lowest that serves.
    pub fn finish(mut self, version: Option<Version>) -> Result<Module, Diagnostic> {
        if self.module.bound > limits::ID_BOUND {
            let message = format!("the module needs more than the {} ids that SPIR-V allows", limits::ID_BOUND);
            return Err(Diagnostic::error("too-large", message));
        }
        if self.kernels.is_empty() {
            self.require(Capability::Linkage);
        }
        let mut used = self.used_entries();
        for entry in &used {
            let choices = entry.capabilities();
            if !choices.iter().any(|&choice| self.capabilities.iter().any(|&known| implies(known, choice))) {
                // Where the grammar lists `Shader` first, a kernel takes the next.
                self.capabilities.extend(choices.iter().find(|&&choice| !implies(choice, Capability::Shader)));
            }
        }
        self.capabilities.sort();
        used.extend(self.capabilities.iter().filter_map(|capability| entry_of(*capability)));
        self.settle_version(&used, version)?;
        for capability in std::mem::take(&mut self.capabilities) {
            self.add(Section::Capabilities, Op::Capability, [Operand::Literal(capability.0)]);
        }
        for extension in std::mem::take(&mut self.extensions) {
            self.add(Section::Extensions, Op::Extension, Operand::string(extension.as_bytes()));
        }
        self.add_entry_points();
        self.module.functions.sort_by_key(|function| !function.blocks.is_empty());
        Ok(self.module)
    }

    /// The opcodes and enumerants in use. On the way, it declares what the types need.
    fn used_entries(&mut self) -> Vec<&'static Entry> {
        let mut seen = [0u64; (1 << 16) / 64];
        let (mut used, mut capabilities) = (Vec::new(), Vec::new());
        let code = self.functions.iter().flat_map(|function| &function.blocks).map(|block| &block.code);
        for list in self.sections.iter().chain(code) {
            for &inst in list {
                let op = self.op(inst);
                let (word, bit) = (&mut seen[usize::from(op.0 / 64)], 1 << (op.0 % 64));
                if *word & bit == 0 {
                    *word |= bit;
                    used.extend(op.entry());
                }
            }
        }
        let mut decorations = Vec::new();
        for &inst in self.sections.iter().flatten() {
            let op = self.op(inst);
            match (op, self.operands(inst)) {
                (Op::TypeInt, [8, ..]) => capabilities.push(Capability::Int8),
                (Op::TypeInt, [16, ..]) => capabilities.push(Capability::Int16),
                (Op::TypeInt, [64, ..]) => capabilities.push(Capability::Int64),
                (Op::TypeFloat, [16]) => capabilities.push(self.half_capability(self.result(inst))),
                (Op::TypeFloat, [64]) => capabilities.push(Capability::Float64),
                (Op::TypeVector, [_, 8 | 16]) => capabilities.push(Capability::Vector16),
                (Op::ExecutionMode, &[_, mode, ..]) => used.extend(OperandKind::ExecutionMode.enumerants().get(mode)),
                (Op::Decorate, &[_, decoration, ref rest @ ..]) => {
                    if !decorations.contains(&decoration) {
                        decorations.push(decoration);
                        used.extend(OperandKind::Decoration.enumerants().get(decoration));
                    }
                    if Decoration(decoration) == Decoration::BuiltIn {
                        used.extend(rest.first().and_then(|&built_in| OperandKind::BuiltIn.enumerants().get(built_in)));
                    }
                }
                _ => {}
            }
        }
        capabilities.into_iter().for_each(|capability| self.require(capability));
        let mut distinct = FxHashSet::default();
        used.retain(|&entry| distinct.insert(std::ptr::from_ref(entry)));
        used
    }

    /// Every device takes pointers to halves; only some take their values.
    fn half_capability(&self, half: Id) -> Capability {
        let code = self.functions.iter().flat_map(|function| function.head.iter().copied().chain(function.code()));
        let mut all = self.section(Section::Globals).iter().copied().chain(code);
        let has_values = all.any(|inst| self.lanes(self.result_type(inst)).0 == half);
        if has_values { Capability::Float16 } else { Capability::Float16Buffer }
    }

    fn settle_version(&mut self, used: &[&'static Entry], wanted: Option<Version>) -> Result<(), Diagnostic> {
        let needs = used.iter().filter(|entry| entry.extensions().len() == 0);
        let newest = needs.filter_map(|entry| Some((entry.first_version()?, entry.name()))).max();
        let (lowest, reason) = newest.filter(|newest| newest.0 >= self.version).unwrap_or((self.version, "the module"));
        let version = wanted.unwrap_or(lowest.min(self.highest_version));
        if version < lowest {
            return Err(Diagnostic::error("spirv-version", format!("{reason} needs SPIR-V {lowest}, not {version}")));
        }
        self.module.version = version;
        for entry in used.iter().filter(|entry| entry.first_version().is_none_or(|first| first > version)) {
            if !entry.extensions().any(|name| self.extensions.contains(&name)) {
                self.extensions.extend(entry.extensions().last());
            }
        }
        Ok(())
    }

    /// Before 1.4 an interface has the built-in variables that the kernel can reach, and from then on all.
    fn add_entry_points(&mut self) {
        let is_listed = |module: &Module, inst: Inst| {
            let is_input =
                matches!(module.ty(module.result_type(inst)), Type::Pointer { class: StorageClass::Input, .. });
            module.op(inst) == Op::Variable && (is_input || module.version >= Version::new(1, 4))
        };
        let can_lead_to_one =
            |&inst: &Inst| matches!(self.op(inst), Op::Variable | Op::SpecConstantOp | Op::SpecConstantComposite);
        let globals: Vec<Inst> = self.section(Section::Globals).iter().copied().filter(can_lead_to_one).collect();
        let definitions = globals.iter().copied().chain(self.functions.iter().map(|function| function.definition));
        let nodes: FxHashMap<Id, u32> = definitions.map(|inst| self.result(inst)).zip(0..).collect();
        // Few operands name a node, so a table answers before the map is asked.
        let mut is_node = vec![false; self.bound() as usize];
        nodes.keys().for_each(|&id| is_node[id as usize] = true);
        let (mut uses, mut named) = (Graph::default(), Vec::new());
        let add = |code: &[Inst], named: &mut Vec<u32>| {
            for &inst in code {
                if self.operands(inst).iter().any(|&word| is_node.get(word as usize) == Some(&true)) {
                    named.extend(self.ids(inst).filter_map(|id| nodes.get(&id).copied()));
                }
            }
        };
        for &inst in &globals {
            add(&[inst], &mut named);
            uses.push(named.drain(..));
        }
        for function in &self.functions {
            function.blocks.iter().for_each(|block| add(&block.code, &mut named));
            uses.push(named.drain(..));
        }

        for (kernel, name) in std::mem::take(&mut self.kernels) {
            let mut reached = uses.postorder([nodes[&kernel]]);
            reached.sort_unstable();
            let reached = reached.iter().filter_map(|&node| globals.get(node as usize).copied());
            let interface: Vec<Id> =
                reached.filter(|&inst| is_listed(self, inst)).map(|inst| self.result(inst)).collect();
            let head = [Operand::Literal(ExecutionModel::Kernel.0), Operand::Id(kernel)];
            let operands = head.into_iter().chain(Operand::string(&name)).chain(Operand::ids(&interface));
            self.add(Section::EntryPoints, Op::EntryPoint, operands);
        }
    }
}

fn entry_of(capability: Capability) -> Option<&'static Entry> {
    OperandKind::Capability.enumerants().get(capability.0)
}

pub fn implies(declared: Capability, wanted: Capability) -> bool {
    declared == wanted
        || entry_of(declared).is_some_and(|entry| entry.capabilities().iter().any(|&next| implies(next, wanted)))
}
