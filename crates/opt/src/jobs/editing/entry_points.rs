use kferry_base::graph::Graph;

use crate::jobs::prelude::*;

#[derive(Clone, Copy)]
pub struct EntryPoint {
    pub inst: Inst,
    pub model: ExecutionModel,
    pub function: Id,
}

impl EntryPoint {
    pub fn interface(self, module: &Module) -> Vec<Id> {
        module.ids(self.inst).skip(1).collect()
    }

    pub fn set_interface(self, module: &mut Module, interface: &[Id]) {
        let kept = module.operands(self.inst).len() - self.interface(module).len();
        let operands: Vec<_> = module.marked_operands(self.inst).take(kept).chain(Operand::ids(interface)).collect();
        module.set_operands(self.inst, operands);
    }
}

pub fn entry_points(module: &Module) -> Vec<EntryPoint> {
    let entry = |&inst: &Inst| match (module.op(inst), module.operands(inst)) {
        (Op::EntryPoint, &[model, function, ..]) => Some(EntryPoint { inst, model: ExecutionModel(model), function }),
        _ => None,
    };
    module.section(Section::EntryPoints).iter().filter_map(entry).collect()
}

/// The execution model of all entry points, if they agree.
pub fn only_model(module: &Module) -> Option<ExecutionModel> {
    let entries = entry_points(module);
    entries.first().map(|first| first.model).filter(|&model| entries.iter().all(|entry| entry.model == model))
}

/// Lists the parts of each split variable where it was listed.
pub fn list_parts(module: &mut Module, parts: &FxHashMap<Id, Vec<Id>>) {
    for entry in entry_points(module) {
        let (mut pending, mut interface) = (entry.interface(module), Vec::new());
        pending.reverse();
        while let Some(id) = pending.pop() {
            match parts.get(&id) {
                Some(parts) => pending.extend(parts.iter().rev()),
                None => interface.push(id),
            }
        }
        entry.set_interface(module, &interface);
    }
}

pub struct CallTrees {
    graph: Graph,
    places: FxHashMap<Id, u32>,
}

impl CallTrees {
    pub fn new(module: &Module) -> Self {
        Self { graph: module.call_graph(), places: module.function_places() }
    }

    /// The places of the functions that these entry points reach, each after those that it calls.
    pub fn functions(&self, entries: impl IntoIterator<Item = EntryPoint>) -> Vec<usize> {
        let roots = entries.into_iter().filter_map(|entry| self.places.get(&entry.function).copied());
        self.graph.postorder(roots).into_iter().map(|place| place as usize).collect()
    }

    pub fn code(&self, module: &Module, entries: impl IntoIterator<Item = EntryPoint>) -> Vec<Inst> {
        self.functions(entries).into_iter().flat_map(|place| module.functions[place].code()).collect()
    }

    /// The global variables that an entry point uses, also through initializers. Each comes once.
    pub fn variables(&self, module: &Module, entry: EntryPoint) -> Vec<Variable> {
        let (mut users, mut seen, mut found) = (self.code(module, [entry]), FxHashSet::default(), Vec::new());
        users.reverse();
        while let Some(user) = users.pop() {
            for variable in module.ids(user).filter_map(|id| Variable::of(module, id)) {
                if variable.class != StorageClass::Function && seen.insert(variable.id) {
                    users.push(variable.inst);
                    found.push(variable);
                }
            }
        }
        found
    }
}
