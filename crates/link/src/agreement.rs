//! What the inputs must agree on, or must not share.

use kferry_base::Diagnostic;
use kferry_ir::{Id, Inst, Section};
use kferry_spirv::grammar::{Category, Entry, OperandKind};
use kferry_spirv::spec::{BuiltIn, Decoration, ExecutionModel, Op};
use kferry_spirv::{Instruction, Version};
use rustc_hash::FxHashMap;

use crate::program::Program;
use crate::{Input, Options, show};

/// The version of the result.
pub fn version(inputs: &[Input], options: &Options) -> Result<Version, Vec<Diagnostic>> {
    let version_of = |input: &Input| input.module.header().version;
    let newest = inputs.iter().rev().max_by_key(|input| version_of(input));
    let newest = newest.ok_or_else(|| vec![Diagnostic::error("no-input", "there is nothing to link")])?;
    let version = version_of(newest);
    for older in inputs.iter().filter(|input| version_of(input) != version) {
        let both = format!("{} is SPIR-V {}, and {} is {version}", older.name, version_of(older), newest.name);
        if !options.use_highest_version {
            let advice = "With --use-highest-version, the result has the higher one.";
            return Err(vec![Diagnostic::error("version-mismatch", both).with_advice(advice)]);
        } else if let Some(removed) = older.module.instructions().find_map(|found| removed_before(found, version)) {
            let error = Diagnostic::error("version-mismatch", format!("{both}, which has no {}", removed.name()));
            return Err(vec![error.with_advice(format!("Compile {} for SPIR-V {version}.", older.name))]);
        }
    }
    Ok(version)
}

fn removed_before(instruction: Instruction, version: Version) -> Option<&'static Entry> {
    let is_removed = |entry: &&Entry| entry.last_version().is_some_and(|last| last < version);
    // Only decorations and whole instructions have ever been removed.
    let decorates = matches!(instruction.opcode(), Op::Decorate | Op::MemberDecorate);
    let operands = instruction.operands().take_while(|_| decorates);
    let enumerants = operands.filter(|operand| operand.kind().category() == Category::ValueEnum);
    let entries = enumerants.filter_map(|operand| operand.kind().enumerants().get(operand.word()));
    instruction.opcode().entry().into_iter().chain(entries).find(is_removed)
}

pub fn check_memory_models(program: &Program) -> Result<(), Vec<Diagnostic>> {
    let module = &program.module;
    let mut models = vec![None; program.inputs.len()];
    for &inst in module.section(Section::MemoryModel).iter().filter(|&&inst| module.op(inst) == Op::MemoryModel) {
        let operands = module.operands(inst);
        let addressing = show::enumerant(OperandKind::AddressingModel, operands[0]);
        let memory = show::enumerant(OperandKind::MemoryModel, operands[1]);
        models[program.input_of(inst)] = Some(format!("{addressing} {memory}"));
    }
    for (input, model) in program.inputs.iter().zip(&models) {
        let message = match (&models[0], model) {
            (Some(first), Some(own)) if first == own => continue,
            (Some(first), Some(own)) => {
                format!("{} has the memory model {first}, and {} has {own}", program.inputs[0].name, input.name)
            }
            _ => format!("{} has no OpMemoryModel in its place", input.name),
        };
        return Err(vec![Diagnostic::error("memory-model", message)]);
    }
    Ok(())
}

pub fn repeated_entry_points(program: &Program) -> Vec<Diagnostic> {
    let (module, mut seen) = (&program.module, FxHashMap::default());
    let repeated = entry_points(program).filter_map(|inst| {
        let (operands, name) = (module.operands(inst), module.string_at(inst, 2));
        let first = seen.insert((operands[0], name.clone()), operands[1])?;
        let model = show::enumerant(OperandKind::ExecutionModel, operands[0]);
        let (name, first, second) = (show::symbol(&name), program.file_of(first), program.file_of(operands[1]));
        let message = format!("the {model} entry point {name} is in both {first} and {second}");
        Some(Diagnostic::error("duplicate-entry-point", message))
    });
    repeated.collect()
}

/// The `WorkgroupSize` constant of one shader sets the size of every entry point that it comes to stand beside.
pub fn shared_workgroup_size(program: &Program) -> Option<Diagnostic> {
    let module = &program.module;
    let mut sizes: Vec<Option<Id>> = vec![None; program.inputs.len()];
    for &inst in module.section(Section::Annotations) {
        let target = module.described_by(inst).filter(|&target| module.made_by(target).0 != Op::Variable);
        if module.stated_by(inst) == (Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.0]) && target.is_some() {
            sizes[program.input_of(inst)] = target.map(|constant| program.stand_in(constant));
        }
    }
    let owner = sizes.iter().position(Option::is_some)?;
    let other = entry_points(program).find(|&inst| {
        use ExecutionModel as M;
        let has_groups = [M::GLCompute, M::TaskNV, M::MeshNV, M::TaskEXT, M::MeshEXT].map(|model| model.0);
        has_groups.contains(&module.operands(inst)[0]) && sizes.get(program.input_of(inst)) != sizes.get(owner)
    })?;
    let (owner, name) = (program.inputs[owner].name, show::symbol(&module.string_at(other, 2)));
    let file = program.file_of(module.operands(other)[1]);
    let message = format!("the WorkgroupSize constant of {owner} now sets the size of {name} from {file} too");
    let advice = "For SPIR-V 1.6, compilers state each entry point's size without that constant.";
    Some(Diagnostic::warning("workgroup-size", message).with_advice(advice))
}

pub fn entry_points<'p>(program: &'p Program) -> impl Iterator<Item = Inst> + 'p {
    let all = program.module.section(Section::EntryPoints).iter().copied();
    all.filter(|&inst| program.module.op(inst) == Op::EntryPoint)
}
