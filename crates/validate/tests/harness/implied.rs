//! Ids that a test may use without declaring them. `T` is any such type, or one that the test declares.
//!
//! | Id | Declares |
//! |---|---|
//! | `%void`, `%bool`, `%u32`, `%i8`, `%f16` | A scalar type of any width |
//! | `%v4f32`, `%m3v4f32` | A vector; a matrix of 3 columns |
//! | `%a4_T`, `%ra_T`, `%s_T_T` | An array; a runtime array; a structure |
//! | `%p_Private_T`, `%up_Private`, `%fn_T_T` | A pointer; an untyped one; a function type, result first |
//! | `%u32_7`, `%f32_1`, `%true`, `%false` | A constant |
//! | `%null_T`, `%any_T`, `%spec_u32` | `OpConstantNull`; `OpUndef`; `OpSpecConstant` with the default 1 |

use std::collections::HashSet;

use kferry_spirv::grammar::{Class, Entries};

/// Each goes before the first declaration that uses it, or else after all declarations.
pub fn declare(module: Vec<String>) -> String {
    let mut known: HashSet<String> = module.iter().filter_map(|line| result(line)).map(str::to_owned).collect();
    let (start, end) = (end_of_section(DECLARATIONS - 1, &module), end_of_section(DECLARATIONS, &module));
    let mut out = module[..start].to_vec();
    for line in &module[start..end] {
        declare_for(line, &mut known, &mut out);
        out.push(line.clone());
    }
    module.iter().filter(|line| section(line) != 0).for_each(|line| declare_for(line, &mut known, &mut out));
    out.extend_from_slice(&module[end..]);
    out.join("\n") + "\n"
}

fn declare_for(line: &str, known: &mut HashSet<String>, out: &mut Vec<String>) {
    for id in line.split_whitespace().filter(|word| word.starts_with('%')) {
        if let Some(declaration) = declaration(&id[1..]).filter(|_| known.insert(id.to_owned())) {
            declare_for(&declaration, known, out);
            out.push(format!("{id} = {declaration}"));
        }
    }
}

fn declaration(name: &str) -> Option<String> {
    let (letters, rest) = name.split_at(name.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(name.len()));
    let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some(match (letters, !number.is_empty(), rest.strip_prefix('_')) {
        _ if name == "void" => "OpTypeVoid".into(),
        _ if name == "bool" => "OpTypeBool".into(),
        _ if name == "true" => "OpConstantTrue %bool".into(),
        _ if name == "false" => "OpConstantFalse %bool".into(),
        ("u" | "i", true, None) if rest.is_empty() => format!("OpTypeInt {number} {}", u8::from(letters == "i")),
        ("f", true, None) if rest.is_empty() && number.len() == 2 => format!("OpTypeFloat {number}"),
        ("u" | "i" | "f", true, Some(value)) => format!("OpConstant %{letters}{number} {value}"),
        ("v", true, None) if !rest.is_empty() => format!("OpTypeVector %{rest} {number}"),
        ("m", true, None) if !rest.is_empty() => format!("OpTypeMatrix %{rest} {number}"),
        ("a", true, Some(element)) => format!("OpTypeArray %{element} %u32_{number}"),
        ("ra", false, Some(element)) => format!("OpTypeRuntimeArray %{element}"),
        ("s", false, Some(members)) => format!("OpTypeStruct %{}", members.replace('_', " %")),
        ("fn", false, Some(types)) => format!("OpTypeFunction %{}", types.replace('_', " %")),
        ("p", false, Some(target)) => format!("OpTypePointer {}", target.replacen('_', " %", 1)),
        ("up", false, Some(class)) => format!("OpTypeUntypedPointerKHR {class}"),
        ("null", false, Some(ty)) => format!("OpConstantNull %{ty}"),
        ("any", false, Some(ty)) => format!("OpUndef %{ty}"),
        ("spec", false, Some(ty)) => format!("OpSpecConstant %{ty} 1"),
        _ => return None,
    })
}

pub fn result(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|first| first.starts_with('%'))
}

pub fn opcode(line: &str) -> &str {
    line.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or_default()
}

pub const DECLARATIONS: u8 = 10;
pub const FUNCTIONS: u8 = 11;
pub const LOCALS: u8 = 12;
pub const CODE: u8 = 13;

/// An extended instruction counts as code, but does not end the declarations.
pub fn end_of_section(own: u8, module: &[String]) -> usize {
    let is_later =
        |line: &String| section(line) > own && !(own == DECLARATIONS && opcode(line).starts_with("OpExtInst"));
    module.iter().position(is_later).unwrap_or(module.len())
}

pub fn section(line: &str) -> u8 {
    match opcode(line) {
        "" | "OpCapability" | "OpConditionalCapabilityINTEL" => 0,
        "OpExtension" | "OpConditionalExtensionINTEL" => 1,
        "OpExtInstImport" => 2,
        "OpMemoryModel" | "OpSamplerImageAddressingModeNV" => 3,
        "OpEntryPoint" | "OpConditionalEntryPointINTEL" => 4,
        "OpExecutionMode" | "OpExecutionModeId" => 5,
        "OpString" | "OpSource" | "OpSourceContinued" | "OpSourceExtension" => 6,
        "OpName" | "OpMemberName" => 7,
        "OpModuleProcessed" => 8,
        "OpAliasDomainDeclINTEL" | "OpAliasScopeDeclINTEL" => 9,
        "OpFunction" | "OpGraphARM" | "OpGraphEntryPointARM" => FUNCTIONS,
        "OpVariable" | "OpUntypedVariableKHR" if line.contains(" Function") => LOCALS,
        "OpVariable" | "OpUntypedVariableKHR" | "OpUndef" | "OpGraphConstantARM" => DECLARATIONS,
        name if ["OpType", "OpConstant", "OpSpecConstant"].iter().any(|start| name.starts_with(start)) => DECLARATIONS,
        name if Entries::CORE.named(name).is_some_and(|entry| entry.class() == Some(Class::Annotation)) => 9,
        _ => CODE,
    }
}
