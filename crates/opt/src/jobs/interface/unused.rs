//! Makes each entry point list the variables that it uses, and no others.

use kferry_spirv::Version;

use crate::Options;
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, options: &Options) {
    let trees = CallTrees::new(module);
    let lists_all = module.version >= Version::new(1, 4);
    let is_port = |variable: &Variable| matches!(variable.class, StorageClass::Input | StorageClass::Output);
    for entry in entry_points(module) {
        let used = trees.variables(module, entry).into_iter().filter(|variable| lists_all || is_port(variable));
        let used: Vec<Id> = used.map(|variable| variable.id).collect();
        let mut wanted: FxHashSet<Id> = used.iter().copied().collect();
        let listed = entry.interface(module);
        for variable in listed.iter().filter_map(|&id| Variable::of(module, id)) {
            if options.preserve_interface && is_port(&variable)
                || options.preserve_bindings && module.has_decoration(variable.id, Decoration::Binding)
            {
                wanted.insert(variable.id);
            }
        }
        let interface: Vec<Id> = listed.into_iter().chain(used).filter(|id| wanted.remove(id)).collect();
        entry.set_interface(module, &interface);
    }
}
