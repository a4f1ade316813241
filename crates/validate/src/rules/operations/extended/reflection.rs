//! NonSemantic.ClspvReflection. An operand's name in the grammar tells what it must be.

use ClspvReflection as Clspv;

use super::{FIRST, named_operands, no_result, number, string, version};
use crate::prelude::*;
use crate::rules::operations::signature::advise_if;

pub const LATEST: u32 = 7;

/// The version of the set that brought the instruction.
fn first_version(i: Inst, which: Clspv) -> u32 {
    match which {
        Clspv::Kernel if i.word_count() > FIRST + 2 => 5,
        _ if which.0 <= Clspv::PropertyRequiredWorkgroupSize.0 => 1,
        Clspv::SpecConstantSubgroupMaxSize => 2,
        _ if which.0 <= Clspv::ImageArgumentInfoChannelDataTypeUniform.0 => 3,
        Clspv::ArgumentStorageTexelBuffer | Clspv::ArgumentUniformTexelBuffer => 4,
        Clspv::NormalizedSamplerMaskPushConstant => 6,
        Clspv::WorkgroupVariableSize => 7,
        _ => 5,
    }
}

pub fn check(i: Inst, which: Clspv) -> Check {
    no_result(i)?;
    advise_if(first_version(i, which) > 5, i, operands(i, which))
}

fn operands(i: Inst, which: Clspv) -> Check {
    let (needed, imported) = (first_version(i, which), version(i.arg(3).def()).unwrap_or(LATEST));
    ensure!(
        i,
        imported >= needed,
        "reflection-version",
        "this {} needs version {needed} of its set, not {imported}",
        i.name()
    );
    named_operands(i).try_for_each(|(name, arg)| match name {
        "Kernel" if which == Clspv::Kernel => entry_point(arg, i.arg(FIRST + 1)),
        "Kernel" | "Decl" => sibling(arg, Clspv::Kernel, "a Kernel"),
        "ArgInfo" => sibling(arg, Clspv::ArgumentInfo, "an ArgumentInfo"),
        "Name" | "Type Name" | "Attributes" | "Data" | "FormatString" => string(arg),
        "Variable" => Ok(()),
        _ => number(arg),
    })
}

fn sibling(arg: Arg, wanted: Clspv, name: &str) -> Check {
    let other = arg.def();
    let is_right = other.extended().is_some() && other.word(3) == arg.inst.word(3) && other.word(4) == wanted.0;
    expect!(arg, is_right, "reflection-reference", "{name} from the same import");
    Ok(())
}

fn entry_point(function: Arg, name: Arg) -> Check {
    let mut entries = function.inst.cx.entry_points().filter(|entry| entry.function == function.word()).peekable();
    let is_compute = entries.peek().is_some() && entries.clone().all(|entry| entry.model == ExecutionModel::GLCompute);
    expect!(function, is_compute, "reflection-kernel", "the function of GLCompute entry points only");
    string(name)?;
    let text = name.def().string();
    expect!(name, entries.any(|entry| entry.inst.string() == text), "reflection-kernel", "the entry point's name");
    Ok(())
}
