//! The extended instruction sets.

mod debug_info;
mod debug_lines;
mod glsl;
mod graph_debug_info;
mod opencl;
mod reflection;

use InstructionSet as Set;
use kferry_spirv::grammar::{Entry, OperandSpec, Quantifier};

pub use debug_lines::check_lines;
pub use graph_debug_info::check_operations;

use super::signature::advise_if;
use super::small_types::{is_microscaling, no_other_encoding};
use crate::prelude::*;

pub const RULES: Rules =
    &[(&[Op::ExtInstImport], import), (&[Op::ExtInst, Op::ExtInstWithForwardRefsKHR], instruction)];

/// The word of an extended instruction's first operand.
const FIRST: usize = 5;

fn instruction(i: Inst) -> Check {
    let Some((set, number)) = i.extended() else { return Ok(()) };
    match set {
        Set::GlslStd450 => glsl::check(i, GlslStd450(number)),
        Set::OpenClStd => opencl::check(i, OpenClStd(number)),
        Set::OpenClDebugInfo | Set::ShaderDebugInfo => debug_info::check(i),
        Set::ClspvReflection => reflection::check(i, ClspvReflection(number)),
        Set::GraphDebugInfo => graph_debug_info::check(i, GraphDebugInfo(number)),
        Set::DebugPrintf => no_result(i).and_then(|()| string(i.arg(FIRST))),
        _ => Ok(()),
    }?;
    if matches!(set, Set::GlslStd450 | Set::OpenClStd) {
        for arg in [i.result()].into_iter().chain(i.id_args().skip(2)) {
            advise_if(is_microscaling(arg.ty()), i, no_other_encoding(arg))?;
        }
    }
    Ok(())
}

/// The number that ends the name of an import.
fn version(import: Inst) -> Option<u32> {
    import.string().rsplit_once('.')?.1.parse().ok()
}

fn import(i: Inst) -> Check {
    let Some(set) = i.cx.module.imported_set(i.id()) else { return Ok(()) };
    if set.is_non_semantic() {
        let is_allowed = i.cx.is_at_least(6) || i.cx.has_extension("SPV_KHR_non_semantic_info");
        ensure!(
            i,
            is_allowed,
            "import-non-semantic",
            "a non-semantic set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info"
        );
    }
    if set == Set::GraphDebugInfo {
        ensure!(i, i.cx.has_extension("SPV_ARM_graph"), "import-extension", "this set needs SPV_ARM_graph");
    }
    known_version(i, set).or_else(|fault| {
        let is_unused = set == Set::ClspvReflection && !i.uses().any(|user| user.inst.extended().is_some());
        advise_if(is_unused, i, Err(fault))
    })
}

fn known_version(i: Inst, set: Set) -> Check {
    let known = match set {
        Set::ClspvReflection => 1..=reflection::LATEST,
        Set::ShaderDebugInfo => 100..=u32::MAX,
        Set::GraphDebugInfo | Set::ArmExperimentalMl => 1..=1,
        _ => return Ok(()),
    };
    let is_known = i.string()[set.import_name().len()..].parse().is_ok_and(|version| known.contains(&version));
    ensure!(i, is_known, "import-version", "{:?} does not end in a known version of its set", i.string());
    Ok(())
}

fn operand_specs(i: Inst) -> &'static [OperandSpec] {
    i.extended().and_then(|(set, number)| set.instructions().get(number)).map_or(&[], Entry::operands)
}

fn ends_in_option(i: Inst) -> bool {
    operand_specs(i).last().is_some_and(|last| last.quantifier() == Quantifier::Optional)
}

/// Each operand with its name in the grammar. The last name goes on for a list.
fn named_operands<'c>(i: Inst<'c>) -> impl Iterator<Item = (&'static str, Arg<'c>)> {
    let specs = operand_specs(i);
    let list = specs.last().filter(|last| last.quantifier() == Quantifier::Many);
    specs.iter().chain(list.into_iter().cycle()).map(|spec| spec.name()).zip(i.args_from(FIRST))
}

fn no_result(i: Inst) -> Check {
    expect!(i.result(), i.ty().is_void(), "extended-void", "void");
    Ok(())
}

fn string(arg: Arg) -> Check {
    expect!(arg, arg.def().op() == Op::String, "extended-string", "an OpString");
    Ok(())
}

/// Non-semantic sets have no literals, and take these in their place.
fn number(arg: Arg) -> Check {
    let is_number = arg.def().op() == Op::Constant && arg.ty().is(UINT32);
    expect!(arg, is_number, "extended-number", "an OpConstant that is {UINT32}");
    Ok(())
}
