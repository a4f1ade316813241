//! OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
//!
//! The sets number their instructions alike, and name their operands alike, though not in the same places.
//! Where the first has a literal, the second has a constant.

use ShaderDebugInfo as Debug;

use super::{FIRST, ends_in_option, named_operands, no_result, number, string, version};
use crate::prelude::*;
use crate::rules::operations::signature::{advise, advise_if};

const SCOPES: &[Debug] =
    &[Debug::DebugCompilationUnit, Debug::DebugFunction, Debug::DebugLexicalBlock, Debug::DebugTypeComposite];

/// Which instruction of either set this is.
pub fn kind(i: Inst) -> Option<Debug> {
    let (set, number) = i.extended()?;
    matches!(set, InstructionSet::OpenClDebugInfo | InstructionSet::ShaderDebugInfo).then_some(Debug(number))
}

pub fn is_for_shaders(i: Inst) -> bool {
    i.is_non_semantic()
}

pub fn check(i: Inst) -> Check {
    no_result(i)?;
    let Some(which) = kind(i) else { return Ok(()) };
    let last = named_operands(i).last().map(|(_, arg)| arg.position());
    let has_surplus = last.is_some_and(|last| last + 1 < i.word_count());
    for (name, arg) in named_operands(i) {
        // With operands that it does not know, `spirv-val` passes over the optional one before them.
        let is_lax =
            has_surplus && Some(arg.position()) == last && ends_in_option(i) && version(i.arg(3).def()) <= Some(101);
        advise_if(is_lax, i, operand(which, name, arg))?;
    }
    match which {
        Debug::DebugTypeEnum => enumerators(i),
        Debug::DebugFunctionDefinition => {
            let is_own = i.function().is_some_and(|function| function.id == i.word(FIRST + 1));
            expect!(i.arg(FIRST + 1), is_own, "debug-definition", "the function that this instruction is in");
            let is_first = i.function().map(|function| function.blocks.start) == i.block();
            ensure!(i, is_first, "debug-definition", "DebugFunctionDefinition belongs in the function's first block");
            Ok(())
        }
        Debug::DebugTypeVectorIdEXT | Debug::DebugTypeCooperativeMatrixKHR => {
            let is_known = version(i.arg(3).def()) != Some(100);
            ensure!(i, is_known, "import-version", "{} needs version 101 of its set", i.name());
            Ok(())
        }
        _ => Ok(()),
    }
}

#[rustfmt::skip]
fn operand(which: Debug, name: &str, arg: Arg) -> Check {
    let (is_absent, for_shaders) = (kind(arg.def()) == Some(Debug::DebugInfoNone), is_for_shaders(arg.inst));
    match (which, name) {
        (Debug::DebugTypePtrToMember | Debug::DebugTypeTemplateTemplateParameter | Debug::DebugTypeTemplateParameterPack
        | Debug::DebugLexicalBlockDiscriminator | Debug::DebugInlinedVariable | Debug::DebugMacroDef | Debug::DebugMacroUndef
        | Debug::DebugImportedEntity | Debug(36), _) => Ok(()),

        (Debug::DebugTypeVector, "Component Count") | (_, "Vector Count") => vector_size(arg),
        (Debug::DebugTypeVector | Debug::DebugTypedef, "Base Type") | (_, "Component Type") => one(arg, &[Debug::DebugTypeBasic]),
        (Debug::DebugTypeVectorIdEXT | Debug::DebugTypeCooperativeMatrixKHR, _) => {
            expect!(arg, is_valued(arg) && arg.ty().is(UINT32), "debug-count", "a constant that is {UINT32}");
            Ok(())
        }
        (_, "Vector Type") => one(arg, &[Debug::DebugTypeVector]),
        (_, "Column Major") => advise(arg.inst, arg.must_be_constant("debug-count", BOOL)),
        (Debug::DebugTypeComposite, "Tag") | (Debug::DebugGlobalVariable, "Flags") if for_shaders => advise(arg.inst, number(arg)),
        (Debug::DebugTypeEnum, _) if arg.position() >= FIRST + 8 => Ok(()),
        (_, "Component Counts") => array_length(arg),

        (Debug::DebugFunction | Debug::DebugFunctionDeclaration, "Type") => one(arg, &[Debug::DebugTypeFunction]),
        (_, "Return Type") if arg.as_type().is_void() => Ok(()),
        (Debug::DebugTypeMember | Debug::DebugLocalVariable, "Type") | (_, "Return Type" | "Parameter Types")
            if is_template_parameter(arg.def()) => Ok(()),
        (_, "Type" | "Base Type" | "Return Type" | "Parameter Types" | "Underlying Type" | "Actual Type") => debug_type(arg),
        (_, "Target") => one(arg, &[Debug::DebugTypeComposite, Debug::DebugFunction]),
        (_, "Parameters") => one(arg, &[Debug::DebugTypeTemplateParameter, Debug::DebugTypeTemplateTemplateParameter]),
        (_, "Members") => one(arg, &[Debug::DebugTypeMember, Debug::DebugFunction, Debug::DebugTypeInheritance]),

        (Debug::DebugTypeInheritance, "Child" | "Parent") => class(arg),
        (Debug::DebugTypeMember, "Parent") => one(arg, &[Debug::DebugTypeComposite]),
        (_, "Parent" | "Scope") => one(arg, SCOPES),
        (_, "Inlined At" | "Inlined") => one(arg, &[Debug::DebugInlinedAt]),
        (_, "Source") => one(arg, &[Debug::DebugSource]),

        (Debug::DebugTypeComposite, "Size") | (Debug::DebugTypeTemplateParameter, "Value") if is_absent => Ok(()),
        (Debug::DebugValue, "Value") => Ok(()),
        (_, "Size" | "Offset" | "Value") => core(arg, &[Op::Constant]),
        (Debug::DebugFunctionDefinition, "Function") => one(arg, &[Debug::DebugFunction]),
        (Debug::DebugFunction, "Function") | (Debug::DebugGlobalVariable, "Variable") if is_absent => Ok(()),
        (_, "Function" | "Definition") => core(arg, &[Op::Function]),
        (_, "Declaration") => one(arg, &[Debug::DebugFunctionDeclaration]),
        (Debug::DebugGlobalVariable, "Variable") => {
            expect!(arg, arg.def().is_variable() || arg.def().is_constant(), "debug-operand", "a variable or a constant");
            Ok(())
        }
        (_, "Entry Point") => one(arg, &[Debug::DebugFunction]),
        (_, "Compilation Unit") => one(arg, &[Debug::DebugCompilationUnit]),
        (_, "Compiler Signature" | "Command-line Arguments") => string(arg),
        (_, "Variable") => core(arg, &[Op::Variable, Op::FunctionParameter]),
        (_, "Static Member Declaration") => one(arg, &[Debug::DebugTypeMember]),
        (_, "Local Variable") => one(arg, &[Debug::DebugLocalVariable]),
        (_, "Expression") => one(arg, &[Debug::DebugExpression]),
        (Debug::DebugExpression, _) => one(arg, &[Debug::DebugOperation]),
        (_, "Indexes") => index(which, arg),

        (_, "Name" | "Linkage Name" | "File" | "Text" | "Identifier" | "Path") => string(arg),
        _ if for_shaders => number(arg),
        _ => Ok(()),
    }
}

fn one(arg: Arg, any: &[Debug]) -> Check {
    let entries = InstructionSet::ShaderDebugInfo.instructions();
    let names = any.iter().filter_map(|which| entries.get(which.0)).map(|entry| entry.name());
    expect!(arg, kind(arg.def()).is_some_and(|own| any.contains(&own)), "debug-reference", "a {}", one_of(names));
    Ok(())
}

fn core(arg: Arg, any: &[Op]) -> Check {
    expect!(arg, any.contains(&arg.def().op()), "debug-operand", "an {}", one_of(any.iter().map(|op| op.name())));
    Ok(())
}

fn is_template_parameter(i: Inst) -> bool {
    matches!(kind(i), Some(Debug::DebugTypeTemplateParameter | Debug::DebugTypeTemplateTemplateParameter))
}

fn debug_type(arg: Arg) -> Check {
    let is_type = kind(arg.def()).is_some_and(|own| {
        own == Debug::DebugInfoNone
            || (Debug::DebugTypeBasic.0..=Debug::DebugTypeTemplate.0).contains(&own.0)
            || own.0 >= Debug::DebugTypeMatrix.0
    });
    expect!(arg, is_type, "debug-type", "a debug type");
    Ok(())
}

fn class(arg: Arg) -> Check {
    one(arg, &[Debug::DebugTypeComposite])?;
    let is_union = literal(arg.def().arg(FIRST + 1)) == Some(ShaderDebugInfoCompositeType::Union.0);
    expect!(arg, !is_union, "debug-reference", "a class or a structure, not a union");
    Ok(())
}

/// A literal of one set, or the constant that stands for it in the other.
pub fn literal(arg: Arg) -> Option<u32> {
    if is_for_shaders(arg.inst) { arg.int().map(|value| value as u32) } else { Some(arg.word()) }
}

fn vector_size(arg: Arg) -> Check {
    if is_for_shaders(arg.inst) {
        number(arg)?;
    }
    expect!(arg, matches!(literal(arg), Some(1..=4)), "debug-count", "a count from 1 to 4");
    Ok(())
}

/// A constant or a specialization constant, other than `OpConstantNull`.
fn is_valued(arg: Arg) -> bool {
    arg.def().is_constant() && arg.def().op() != Op::ConstantNull
}

/// A constant, or a variable for an array whose length is not fixed.
fn array_length(arg: Arg) -> Check {
    let length = arg.def();
    let is_length = match kind(length) {
        Some(Debug::DebugGlobalVariable | Debug::DebugLocalVariable) => is_unsigned(length.arg(FIRST + 1).def()),
        _ => {
            let is_fixed = length.op() == Op::Constant && arg.int() != Some(0);
            arg.ty().is(INT.bits(32 | 64)) && if is_for_shaders(arg.inst) { is_valued(arg) } else { is_fixed }
        }
    };
    expect!(arg, is_length, "debug-count", "a 32- or 64-bit length: a constant, or an unsigned debug variable");
    Ok(())
}

fn is_integer(ty: Inst) -> bool {
    use ShaderDebugInfoBaseTypeAttributeEncoding as Encoding;
    let encoding = literal(ty.arg(FIRST + 2)).map(Encoding);
    kind(ty) == Some(Debug::DebugTypeBasic) && matches!(encoding, Some(Encoding::Signed | Encoding::Unsigned))
}

fn is_unsigned(ty: Inst) -> bool {
    kind(ty) == Some(Debug::DebugTypeBasic)
        && matches!(ty.arg(FIRST + 1).int(), Some(32 | 64))
        && literal(ty.arg(FIRST + 2)) == Some(ShaderDebugInfoBaseTypeAttributeEncoding::Unsigned.0)
}

fn index(which: Debug, arg: Arg) -> Check {
    let index = arg.def();
    let is_index = match kind(index) {
        Some(Debug::DebugGlobalVariable) => true,
        Some(Debug::DebugLocalVariable) => is_integer(index.arg(FIRST + 1).def()),
        _ => arg.ty().is(INT) && (which == Debug::DebugDeclare || index.op() == Op::Constant),
    };
    expect!(arg, is_index, "debug-operand", "an integer constant, or a debug variable that is an integer");
    Ok(())
}

fn enumerators(i: Inst) -> Check {
    let size = i.arg(FIRST + 6);
    expect!(size, size.int() > Some(0), "debug-count", "a size above zero");
    i.args_from(FIRST + 9).step_by(2).try_for_each(|name| {
        core(i.arg(name.position() - 1), &[Op::Constant])?;
        string(name)
    })
}
