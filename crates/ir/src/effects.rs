//! What an instruction may do besides giving its result. One that is not listed may do anything, so a new
//! extension makes a pass careful around its instructions, and never switches the pass off.

use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{GlslStd450, Op, OpenClStd};

use crate::{Id, Inst, Module};

/// From the weakest to the strongest. All but the last may be dropped if their result is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Effect {
    /// The result follows from the operands, and any operands are harmless.
    Pure,
    /// The result follows from the operands, but it may run only where the program runs it, as a division.
    Guarded,
    /// The result depends on which other invocations run it too, so it stays in its block.
    Convergent,
    /// The result depends on memory or on other state. A volatile load is among these: ask before dropping one.
    Reads,
    Any,
}

/// The extended instruction sets that passes tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Set {
    Glsl,
    OpenCl,
    /// `DebugInfo`, `OpenCL.DebugInfo.100` and `NonSemantic.Shader.DebugInfo`. They number their instructions alike.
    DebugInfo,
    NonSemantic,
    Other,
}

#[doc(hidden)]
impl Module {
    /// The set and the number of an extended instruction. Its arguments are the operands from the third on.
    #[inline]
    pub fn extended(&self, inst: Inst) -> Option<(Set, u32)> {
        match (self.op(inst), self.operands(inst)) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[set, number, ..]) => Some((self.set(set), number)),
            _ => None,
        }
    }

    pub fn set(&self, import: Id) -> Set {
        match &*kferry_spirv::decode_string(self.made_by(import).1) {
            b"GLSL.std.450" => Set::Glsl,
            b"OpenCL.std" => Set::OpenCl,
            b"DebugInfo" | b"OpenCL.DebugInfo.100" => Set::DebugInfo,
            name if name.starts_with(b"NonSemantic.Shader.DebugInfo.") => Set::DebugInfo,
            name if name.starts_with(b"NonSemantic.") => Set::NonSemantic,
            _ => Set::Other,
        }
    }

    pub fn effect(&self, inst: Inst) -> Effect {
        match self.extended(inst) {
            Some((Set::Glsl, number)) => glsl_effect(GlslStd450(number)),
            Some((Set::OpenCl, number)) => opencl_effect(OpenClStd(number)),
            Some(_) => Effect::Any,
            None => core_effect(self.op(inst)),
        }
    }
}

fn glsl_effect(instruction: GlslStd450) -> Effect {
    use GlslStd450 as G;
    match instruction {
        G::Modf | G::Frexp => Effect::Any,
        G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => Effect::Convergent,
        _ if instruction.0 <= G::NClamp.0 => Effect::Pure,
        _ => Effect::Any,
    }
}

fn opencl_effect(instruction: OpenClStd) -> Effect {
    use OpenClStd as C;
    match instruction {
        C::vloadn | C::vload_half | C::vload_halfn | C::vloada_halfn => Effect::Reads,
        C::fract | C::frexp | C::lgamma_r | C::modf | C::remquo | C::sincos | C::printf | C::prefetch => Effect::Any,
        _ if (C::vstoren.0..=C::vstorea_halfn_r.0).contains(&instruction.0) => Effect::Any,
        _ if instruction.0 <= C::u_mad_hi.0 => Effect::Pure,
        _ => Effect::Any,
    }
}

#[rustfmt::skip]
fn core_effect(op: Op) -> Effect {
    match op {
        Op::Undef | Op::Phi | Op::SizeOf | Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV
        | Op::CreateTensorLayoutNV | Op::TensorLayoutSetDimensionNV | Op::TensorLayoutSetStrideNV
        | Op::TensorLayoutSliceNV | Op::TensorLayoutSetClampValueNV | Op::TensorLayoutSetBlockSizeNV
        | Op::CreateTensorViewNV | Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV | Op::TensorViewSetClipNV
        | Op::ImageSparseTexelsResident | Op::PtrEqual | Op::PtrNotEqual => Effect::Pure,

        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod | Op::VectorExtractDynamic | Op::VectorInsertDynamic
        | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
        | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR | Op::RawAccessChainNV | Op::PtrDiff | Op::GenericPtrMemSemantics
        | Op::ArrayLength | Op::UntypedArrayLengthKHR | Op::ImageTexelPointer | Op::Image | Op::ExpectKHR
        | Op::ConvertFToS | Op::ConvertFToU | Op::ArithmeticFenceEXT | Op::ConvertUToAccelerationStructureKHR
        | Op::ImageQueryFormat | Op::ImageQueryOrder | Op::ImageQuerySizeLod | Op::ImageQuerySize
        | Op::ImageQueryLevels | Op::ImageQuerySamples => Effect::Guarded,

        // What is sampled is not written meanwhile.
        Op::ImageSampleExplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjExplicitLod
        | Op::ImageSampleProjDrefExplicitLod | Op::ImageFetch | Op::ImageGather | Op::ImageDrefGather
        | Op::ImageSparseSampleExplicitLod | Op::ImageSparseSampleDrefExplicitLod | Op::ImageSparseFetch
        | Op::ImageSparseGather | Op::ImageSparseDrefGather => Effect::Guarded,

        // A sampled image must be used in the block that makes it.
        Op::SampledImage
        | Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageSparseSampleProjImplicitLod | Op::ImageSparseSampleProjDrefImplicitLod | Op::ImageQueryLod
        | Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV | Op::CooperativeMatrixConvertNV
        | Op::CooperativeMatrixTransposeNV | Op::CooperativeMatrixReduceNV | Op::CompositeConstructCoopMatQCOM
        | Op::CompositeExtractCoopMatQCOM | Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupAllKHR
        | Op::SubgroupAnyKHR | Op::SubgroupAllEqualKHR | Op::SubgroupReadInvocationKHR
        | Op::GroupNonUniformRotateKHR => Effect::Convergent,

        Op::Variable | Op::Load | Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV | Op::CooperativeVectorLoadNV
        | Op::ImageRead | Op::ImageSparseRead | Op::IsHelperInvocationEXT | Op::FreezeKHR => Effect::Reads,

        Op::CompositeConstructContinuedINTEL | Op::ConditionalCopyObjectINTEL => Effect::Any,
        _ => match op.entry().and_then(|entry| entry.class()) {
            Some(Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion | Class::RelationalAndLogical) => {
                Effect::Pure
            }
            Some(Class::Derivative | Class::NonUniform) => Effect::Convergent,
            _ => Effect::Any,
        },
    }
}
