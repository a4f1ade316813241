//! Finds the definition of each import.

use kferry_base::Diagnostic;
use kferry_ir::{Id, Inst, Module, Section};
use kferry_spirv::spec::{Decoration, ExecutionModel, LinkageType, Op};
use rustc_hash::FxHashMap;

use crate::program::Program;
use crate::{Options, agreement, kernels, show};

/// A function or a variable with linkage.
#[derive(Clone, Copy)]
struct Mention {
    id: Id,
    linkage: LinkageType,
    decoration: Inst,
}

/// An import, or a further copy of a `LinkOnceODR` definition, and what stands for it.
#[derive(Clone)]
pub struct Binding {
    pub name: Vec<u8>,
    pub replaced: Id,
    pub kept: Id,
}

#[derive(Default)]
pub struct Symbols {
    pub bindings: Vec<Binding>,
    /// The first import of each name that has no definition.
    missing: Vec<(Vec<u8>, Id)>,
    definitions: Vec<Mention>,
}

impl Symbols {
    pub fn resolve(program: &mut Program, errors: &mut Vec<Diagnostic>) -> Self {
        let (mut symbols, kernels) = (Self::default(), kernels_by_name(program));
        for (name, mentions) in mentions_by_name(&program.module) {
            let with = |linkage| mentions.iter().copied().filter(move |mention| mention.linkage == linkage);
            let mut exports = with(LinkageType::Export);
            let definition = exports.next().or_else(|| with(LinkageType::LinkOnceODR).next());
            if let Some((first, second)) = definition.zip(exports.next()) {
                let (first, second) = (program.file_of(first.id), program.file_of(second.id));
                let message = format!("{} is defined in both {first} and {second}", show::symbol(&name));
                let advice = "What a header defines should be `static`.";
                errors.push(Diagnostic::error("duplicate-symbol", message).with_advice(advice));
                continue;
            }
            symbols.definitions.extend(definition);
            let kernel = kernels.get(&name).copied().filter(|_| definition.is_none());
            if let Some(kernel) = kernel {
                kernels::make_callable(&mut program.module, kernel);
            }
            let kept = definition.map(|definition| definition.id).or(kernel).unwrap_or_else(|| {
                symbols.missing.push((name.clone(), mentions[0].id));
                mentions[0].id
            });
            for mention in mentions.iter().filter(|mention| mention.id != kept) {
                program.canonical[mention.id as usize] = kept;
                symbols.bindings.push(Binding { name: name.clone(), replaced: mention.id, kept });
            }
        }
        // An id with several names may have been bound to one that is itself replaced.
        if let Some(chained) = symbols.bindings.iter().find(|binding| program.stand_in(binding.kept) != binding.kept) {
            let (name, file) = (show::symbol(&chained.name), program.file_of(chained.kept));
            errors.push(Diagnostic::error("duplicate-symbol", format!("{name} has a second linkage name in {file}")));
        }
        symbols
    }

    /// Only a library keeps its exports.
    pub fn strip(&self, module: &mut Module, options: &Options) {
        if !options.create_library {
            self.definitions.iter().for_each(|definition| module.remove(definition.decoration));
        }
    }

    /// An error for each import that is still there.
    pub fn unresolved<'s>(&'s self, program: &'s Program) -> impl Iterator<Item = Diagnostic> + 's {
        let left = self.missing.iter().filter(|(_, id)| program.module.definition(*id).is_some());
        left.map(|(name, id)| {
            let message = format!("{} imports {}, and no input defines it", program.file_of(*id), show::symbol(name));
            Diagnostic::error("unresolved-symbol", message)
        })
    }
}

/// In the order in which the names are first met. A built-in variable is the driver's to define, so it is left out.
fn mentions_by_name(module: &Module) -> Vec<(Vec<u8>, Vec<Mention>)> {
    let (mut all, mut places) = (Vec::<(Vec<u8>, Vec<Mention>)>::new(), FxHashMap::default());
    let is_variable = |inst: &Inst| matches!(module.op(*inst), Op::Variable | Op::UntypedVariableKHR);
    let variables = module.section(Section::Globals).iter().copied().filter(is_variable);
    let objects = variables.chain(module.functions.iter().map(|function| function.definition));
    for id in objects.map(|inst| module.result(inst)).filter(|&id| !module.has_decoration(id, Decoration::BuiltIn)) {
        for (_, decoration) in module.decorations(id) {
            let (Decoration::LinkageAttributes, &[ref name @ .., linkage]) = module.stated_by(decoration) else {
                continue;
            };
            let place = *places.entry(name).or_insert(all.len());
            if place == all.len() {
                all.push((kferry_spirv::decode_string(name).into_owned(), Vec::new()));
            }
            all[place].1.push(Mention { id, linkage: LinkageType(linkage), decoration });
        }
    }
    all
}

/// SPIR-V lets no entry point be exported, but OpenCL C lets another file call a kernel.
fn kernels_by_name(program: &Program) -> FxHashMap<Vec<u8>, Id> {
    let module = &program.module;
    let kernels = agreement::entry_points(program).filter(|&inst| module.operands(inst)[0] == ExecutionModel::Kernel.0);
    let named = kernels.map(|inst| (module.string_at(inst, 2).into_owned(), module.operands(inst)[1]));
    named.filter(|&(_, function)| module.made_by(function).0 == Op::Function).collect()
}
