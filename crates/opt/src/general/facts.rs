use kferry_ir::{Module, Section, Set};
use kferry_spirv::spec::{AddressingModel, Capability, Decoration, ExecutionMode, Op};

/// What holds for the whole module. Most of it lets a pass skip a question that most modules never raise.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// Merge instructions bind. In a kernel they are hints.
    pub is_shader: bool,
    pub has_logical_addressing: bool,
    /// Pointers may vary, but each only within one buffer.
    pub has_pointers_within_buffers: bool,
    /// Floats may round or flush in another way than the host's.
    pub has_float_modes: bool,
    pub has_debug_info: bool,
    /// There is a file for lines to be in.
    pub has_lines: bool,
    pub has_images: bool,
    /// Some narrow type may only be loaded, stored and converted.
    pub has_storage_only: bool,
    pub has_non_uniform: bool,
    /// Something is decorated `Volatile` or `Coherent`.
    pub has_volatile: bool,
    /// Something is decorated so that it computes another value.
    pub has_modifiers: bool,
}

impl Facts {
    pub fn of(module: &Module) -> Self {
        let section = |section| module.section(section).iter().copied();
        let mut facts = Self { is_shader: module.has_capability(Capability::Shader), ..Self::default() };
        facts.has_logical_addressing = section(Section::MemoryModel).all(|inst| {
            let model = module.operands(inst).first().copied().map(AddressingModel);
            !matches!(model, Some(AddressingModel::Physical32 | AddressingModel::Physical64))
        });
        facts.has_pointers_within_buffers = module.has_capability(Capability::VariablePointersStorageBuffer)
            && !module.has_capability(Capability::VariablePointers);
        facts.has_float_modes = section(Section::ExecutionModes).any(|inst| {
            matches!(
                module.operands(inst).get(1).copied().map(ExecutionMode),
                Some(
                    ExecutionMode::DenormFlushToZero
                        | ExecutionMode::RoundingModeRTZ
                        | ExecutionMode::RoundingModeRTPINTEL
                        | ExecutionMode::RoundingModeRTNINTEL
                        | ExecutionMode::FloatingPointModeALTINTEL
                )
            )
        });
        facts.has_debug_info = section(Section::Imports).any(|inst| module.set(module.result(inst)) == Set::DebugInfo);
        facts.has_lines = section(Section::Sources).any(|inst| module.op(inst) == Op::String);
        facts.has_images =
            section(Section::Globals).any(|inst| matches!(module.op(inst), Op::TypeImage | Op::TypeSampler));
        let mut scalars =
            section(Section::Globals).filter(|&inst| matches!(module.op(inst), Op::TypeInt | Op::TypeFloat));
        facts.has_storage_only = scalars.any(|inst| module.is_storage_only(module.result(inst)));
        for inst in section(Section::Annotations).filter(|&inst| module.described_by(inst).is_some()) {
            match module.stated_by(inst).0 {
                Decoration::NonUniform => facts.has_non_uniform = true,
                Decoration::Volatile | Decoration::Coherent => facts.has_volatile = true,
                Decoration::FunctionRoundingModeINTEL
                | Decoration::FunctionDenormModeINTEL
                | Decoration::FunctionFloatingPointModeINTEL => facts.has_float_modes = true,
                decoration => facts.has_modifiers |= is_modifier(decoration),
            }
        }
        facts
    }
}

pub fn is_modifier(decoration: Decoration) -> bool {
    matches!(
        decoration,
        Decoration::FPRoundingMode
            | Decoration::SaturatedConversion
            | Decoration::SaturatedToLargestFloat8NormalConversionEXT
    )
}
