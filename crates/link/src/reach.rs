//! What the entry points reach: their interfaces, and all that the module needs.

use kferry_ir::{Id, Inst, Module, Operand, Section};
use kferry_spirv::Version;
use kferry_spirv::spec::{Decoration, LinkageType, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

/// Walks from ids to those that they use. A function uses all that its code does.
struct Walk {
    places: FxHashMap<Id, u32>,
    /// For each function that has been met, the ids from outside it that it uses.
    used_by: FxHashMap<Id, Vec<Id>>,
}

impl Walk {
    fn new(module: &Module) -> Self {
        Self { places: module.function_places(), used_by: FxHashMap::default() }
    }

    /// The roots and all that they lead to, in the order in which they are met.
    fn from(&mut self, module: &Module, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let mut reached: Vec<Id> = roots.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            next += 1;
            let Some(&place) = self.places.get(&id) else {
                // A decoration may use constants.
                let parts = module.definition(id).into_iter().chain(module.decorations(id).map(|found| found.1));
                reached.extend(parts.flat_map(|inst| uses(module, inst)).filter(|&used| seen.insert(used)));
                continue;
            };
            let used = self.used_by.entry(id).or_insert_with(|| {
                let instructions = || module.functions[place as usize].instructions();
                let mut known: FxHashSet<Id> = instructions().map(|inst| module.result(inst)).collect();
                instructions().flat_map(|inst| uses(module, inst)).filter(|&used| known.insert(used)).collect()
            });
            reached.extend(used.iter().filter(|&&used| seen.insert(used)));
        }
        reached
    }
}

fn uses(module: &Module, inst: Inst) -> impl Iterator<Item = Id> {
    module.ids(inst).chain(Some(module.result_type(inst)).filter(|&ty| ty != 0))
}

/// Lists in each entry point the variables that it has come to use, and each only once.
pub fn complete_interfaces(module: &mut Module) {
    let mut walk = Walk::new(module);
    for inst in module.section(Section::EntryPoints).to_vec() {
        if module.op(inst) != Op::EntryPoint {
            continue;
        }
        let belongs = |&id: &Id| {
            let is_variable = matches!(module.made_by(id).0, Op::Variable | Op::UntypedVariableKHR);
            let class = module.target(id).filter(|_| is_variable).map(|target| target.0);
            let lists_all = module.version >= Version::new(1, 4);
            class.is_some_and(|class| lists_all || matches!(class, StorageClass::Input | StorageClass::Output))
        };
        let head = 2 + module.string_at(inst, 2).len() / 4 + 1;
        let used = walk.from(module, [module.operands(inst)[1]]).into_iter().filter(belongs);
        let (listed, mut seen) = (module.operands(inst)[head..].iter().copied(), FxHashSet::default());
        let interface = listed.filter(|&id| module.made_by(id).0 != Op::SpecConstantOp).chain(used);
        let interface = interface.filter(|&id| seen.insert(id)).map(Operand::Id);
        let operands: Vec<Operand> = module.marked_operands(inst).take(head).chain(interface).collect();
        module.set_operands(inst, operands);
    }
}

/// Keeps what the entry points and the remaining exports use, and what debug information or the driver may.
pub fn drop_unneeded(module: &mut Module) {
    let declared = || {
        let functions = module.functions.iter().map(|function| function.definition);
        module.section(Section::Globals).iter().copied().chain(functions)
    };
    let is_root = |&inst: &Inst| {
        let id = module.result(inst);
        let is_exported = module
            .decoration(id, Decoration::LinkageAttributes)
            .is_some_and(|operands| operands.last() != Some(&LinkageType::Import.0));
        let is_built_in = module.op(inst) != Op::Variable && module.has_decoration(id, Decoration::BuiltIn);
        let stands_alone = id == 0 && module.op(inst) != Op::TypeForwardPointer;
        is_exported || is_built_in || stands_alone || module.extended(inst).is_some()
    };
    let statements = [Section::EntryPoints, Section::ExecutionModes, Section::Tail].map(|part| module.section(part));
    let leads = module.functions.iter().flat_map(|function| &function.lead);
    let roots = statements.into_iter().flatten().chain(leads).copied().chain(declared().filter(is_root));
    let roots = roots.flat_map(|inst| uses(module, inst).chain([module.result(inst)]));
    let needed: FxHashSet<Id> = Walk::new(module).from(module, roots).into_iter().chain([0]).collect();
    let unneeded: Vec<Inst> = declared().filter(|&inst| !needed.contains(&module.result(inst))).collect();
    unneeded.into_iter().for_each(|inst| module.remove(inst));
    module.sweep();
}
