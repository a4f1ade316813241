//! An operand as the parser's callback sees it.

use std::ffi::c_int;

use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::{FPEncoding, Op};
use kferry_spirv::{Instruction, Module, Operand};

/// `spv_parsed_operand_t`.
#[repr(C)]
pub struct ParsedOperand {
    offset: u16,
    word_count: u16,
    operand_type: c_int,
    number: Number,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Number {
    kind: NumberKind,
    width: u32,
    encoding: Encoding,
}

/// `spv_number_kind_t`.
#[repr(C)]
#[derive(Clone, Copy)]
enum NumberKind {
    None,
    Unsigned,
    Signed,
    Floating,
}

/// `spv_fp_encoding_t`. As in SPIRV-Tools, a type that states no encoding has `Unknown`, and not one of IEEE 754's.
#[repr(C)]
#[derive(Clone, Copy)]
enum Encoding {
    Unknown,
    BFloat16 = 4,
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    E2M1,
    E8M0,
    MxInt8,
}

impl Number {
    const NONE: Self = Self::plain(NumberKind::None, 0);

    const fn plain(kind: NumberKind, width: u32) -> Self {
        Self { kind, width, encoding: Encoding::Unknown }
    }

    /// The type of an instruction's literals is its result's, or that of a switch's selector.
    fn of_literals(module: &Module, instruction: Instruction) -> Option<Self> {
        let typed = match instruction.opcode() {
            Op::Switch => module.definition(instruction.words()[1])?,
            _ => instruction,
        };
        let declaration = module.definition(typed.result_type()?)?;
        Some(match (declaration.opcode(), &declaration.words()[2..]) {
            (Op::TypeInt, &[width, 0]) => Self::plain(NumberKind::Unsigned, width),
            (Op::TypeInt, &[width, _]) => Self::plain(NumberKind::Signed, width),
            (Op::TypeFloat, &[width]) => Self::plain(NumberKind::Floating, width),
            (Op::TypeFloat, &[width, stated]) => Self { kind: NumberKind::Floating, width, encoding: encoding(stated) },
            _ => return None,
        })
    }
}

fn encoding(stated: u32) -> Encoding {
    match FPEncoding(stated) {
        FPEncoding::BFloat16KHR => Encoding::BFloat16,
        FPEncoding::Float8E4M3EXT => Encoding::E4M3,
        FPEncoding::Float8E5M2EXT => Encoding::E5M2,
        FPEncoding::Float6E2M3EXT => Encoding::E2M3,
        FPEncoding::Float6E3M2EXT => Encoding::E3M2,
        FPEncoding::Float4E2M1EXT => Encoding::E2M1,
        FPEncoding::Float8UnsignedE8M0EXT => Encoding::E8M0,
        FPEncoding::MXInt8EXT => Encoding::MxInt8,
        _ => Encoding::Unknown,
    }
}

impl ParsedOperand {
    pub fn new(module: &Module, instruction: Instruction, operand: Operand) -> Self {
        let number = match operand.kind() {
            OperandKind::LiteralInteger => Number::plain(NumberKind::Unsigned, 32),
            OperandKind::LiteralFloat => Number::plain(NumberKind::Floating, 32),
            OperandKind::LiteralContextDependentNumber => {
                Number::of_literals(module, instruction).unwrap_or(Number::NONE)
            }
            _ => Number::NONE,
        };
        // An instruction's length is a 16-bit field.
        let (offset, word_count) = (operand.position() as u16, operand.words().len() as u16);
        Self { offset, word_count, operand_type: operand_type(operand.kind()), number }
    }
}

/// Its number in `spv_operand_type_t`. What has none is given as a literal integer.
#[rustfmt::skip]
fn operand_type(kind: OperandKind) -> c_int {
    use OperandKind as K;
    match kind {
        K::IdRef => 1, K::IdResultType => 2, K::IdResult => 3, K::IdMemorySemantics => 4, K::IdScope => 5,
        K::LiteralInteger => 6, K::LiteralExtInstInteger => 7, K::LiteralSpecConstantOpInteger => 8,
        K::LiteralContextDependentNumber => 9, K::LiteralFloat => 10, K::LiteralString => 11, K::SourceLanguage => 12,
        K::ExecutionModel => 13, K::AddressingModel => 14, K::MemoryModel => 15, K::ExecutionMode => 16,
        K::StorageClass => 17, K::Dim => 18, K::SamplerAddressingMode => 19, K::SamplerFilterMode => 20,
        K::ImageFormat => 21, K::ImageChannelOrder => 22, K::ImageChannelDataType => 23, K::FPRoundingMode => 24,
        K::LinkageType => 25, K::AccessQualifier => 26, K::FunctionParameterAttribute => 27, K::Decoration => 28,
        K::BuiltIn => 29, K::GroupOperation => 30, K::KernelEnqueueFlags => 31, K::KernelProfilingInfo => 32,
        K::Capability => 33, K::FPEncoding => 34, K::ImageOperands => 35, K::FPFastMathMode => 36,
        K::SelectionControl => 37, K::LoopControl => 38, K::FunctionControl => 39, K::MemoryAccess => 40,
        K::FragmentShadingRate => 41, K::DebugInfoFlags => 56, K::DebugInfoBaseTypeAttributeEncoding => 57,
        K::DebugInfoCompositeType => 58, K::DebugInfoTypeQualifier => 59, K::DebugInfoOperation => 60,
        K::OpenClDebugInfoFlags => 61, K::OpenClDebugInfoBaseTypeAttributeEncoding => 62,
        K::OpenClDebugInfoCompositeType => 63, K::OpenClDebugInfoTypeQualifier => 64, K::OpenClDebugInfoOperation => 65,
        K::OpenClDebugInfoImportedEntity => 66, K::FPDenormMode => 67, K::FPOperationMode => 68,
        K::QuantizationModes => 69, K::OverflowModes => 70, K::RayFlags => 71, K::RayQueryIntersection => 72,
        K::RayQueryCommittedIntersectionType => 73, K::RayQueryCandidateIntersectionType => 74,
        K::PackedVectorFormat => 75, K::CooperativeMatrixOperands => 77, K::CooperativeMatrixLayout => 79,
        K::CooperativeMatrixUse => 80, K::InitializationModeQualifier => 81, K::HostAccessQualifier => 82,
        K::LoadCacheControl => 83, K::StoreCacheControl => 84, K::NamedMaximumNumberOfRegisters => 85,
        K::RawAccessChainOperands => 86, K::TensorClampMode => 88, K::CooperativeMatrixReduce => 89,
        K::TensorAddressingOperands => 90, K::MatrixMultiplyAccumulateOperands => 91,
        K::CooperativeVectorMatrixLayout => 93, K::ComponentType => 94, K::ClspvReflectionKernelPropertyFlags => 95,
        K::ShaderDebugInfoBuildIdentifierFlags => 96, K::ShaderDebugInfoBaseTypeAttributeEncoding => 97,
        K::ShaderDebugInfoCompositeType => 98, K::ShaderDebugInfoImportedEntity => 99, K::ShaderDebugInfoFlags => 100,
        K::ShaderDebugInfoOperation => 101, K::ShaderDebugInfoTypeQualifier => 102, K::TensorOperands => 103,
        _ => 6,
    }
}

/// All types but those of optional and repeated operands, which only a grammar has.
#[unsafe(no_mangle)]
extern "C" fn spvOperandIsConcrete(operand_type: c_int) -> bool {
    matches!(operand_type, 1..=41 | 56..=107) && !matches!(operand_type, 76 | 78 | 87 | 92 | 104..=106)
}

#[unsafe(no_mangle)]
extern "C" fn spvOperandIsConcreteMask(operand_type: c_int) -> bool {
    matches!(operand_type, 35..=41 | 56 | 61 | 77 | 86 | 89..=91 | 103)
}
