//! The capabilities, extensions and versions that the grammar asks for each opcode and enumerant.

use kferry_spirv::grammar::{Category, Entry};

use crate::prelude::*;

const STORAGE_16: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

/// The answer is the same for every instruction with the opcode.
pub fn opcode(i: Inst) -> Check {
    let Some(entry) = i.op().entry() else { return Ok(()) };
    not_removed(i, entry)?;
    let is_from_amd = (Op::GroupIAddNonUniformAMD.0..=Op::GroupSMaxNonUniformAMD.0).contains(&i.op().0);
    if entry.capabilities().is_empty() || i.op() == Op::TerminateInvocation {
        available(i, entry)?;
    }
    if entry.capabilities().is_empty() || is_from_amd && i.cx.has_extension("SPV_AMD_shader_ballot") {
        return Ok(());
    }
    i.needs("needs-capability", entry.name(), entry.capabilities())
}

pub fn operand(i: Inst, kind: OperandKind, word: u32) -> Check {
    match kind.category() {
        Category::ValueEnum => enumerant(i, kind, word),
        Category::BitEnum => {
            let mut rest = word;
            while rest != 0 {
                enumerant(i, kind, 1 << rest.trailing_zeros())?;
                rest &= rest - 1;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn enumerant(i: Inst, kind: OperandKind, value: u32) -> Check {
    let Some(entry) = kind.enumerants().get(value) else { return Ok(()) };
    let capabilities = match kind {
        OperandKind::Capability => &[],
        // Front ends declare these in gl_PerVertex whether or not they are used.
        OperandKind::BuiltIn
            if [BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance].contains(&BuiltIn(value)) =>
        {
            &[]
        }
        OperandKind::GroupOperation
            if value <= GroupOperation::ExclusiveScan.0 && i.cx.has_extension("SPV_AMD_shader_ballot") =>
        {
            &[]
        }
        OperandKind::Decoration if value == Decoration::FPRoundingMode.0 && i.cx.is_vulkan() => STORAGE_16,
        _ => entry.capabilities(),
    };
    if !capabilities.is_empty() && !i.cx.has_any(capabilities) {
        return i.needs("needs-capability", format_args!("{} {}", kind.name(), entry.name()), capabilities);
    }
    not_removed(i, entry)?;
    if entry.first_version().is_none() && entry.extensions().len() == 0 { Ok(()) } else { available(i, entry) }
}

fn not_removed(i: Inst, entry: &Entry) -> Check {
    let Some(last) = entry.last_version().filter(|&last| last < i.cx.version) else { return Ok(()) };
    let message = format_args!("{} was removed after SPIR-V {last}, and the module is {}", entry.name(), i.cx.version);
    Err(i.fault("removed-feature", message))
}

fn available(i: Inst, entry: &Entry) -> Check {
    if entry.first_version().is_some_and(|first| first <= i.cx.version)
        || entry.extensions().any(|name| i.cx.has_extension(name))
    {
        return Ok(());
    }
    let version = entry.first_version().map(|first| format!("SPIR-V {first}"));
    let ways = one_of(version.into_iter().chain(entry.extensions().map(|name| format!("the extension {name}"))));
    ensure!(i, !ways.is_empty(), "needs-version", "{} is reserved", entry.name());
    let code = if entry.extensions().len() == 0 { "needs-version" } else { "needs-extension" };
    Err(i.fault(code, format_args!("{} needs {ways}, and the module is {}", entry.name(), i.cx.version)))
}
