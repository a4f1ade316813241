//! The header, and the capabilities and extensions that each version and environment takes.

use Capability as C;
use kferry_spirv::Api;

use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::Capability, Op::ConditionalCapabilityINTEL], capability),
    (&[Op::Extension, Op::ConditionalExtensionINTEL], extension),
    (&[Op::SamplerImageAddressingModeNV], sampler_addressing_mode),
];

/// What each version of Vulkan adds, by its minor number, of the capabilities that need no extension.
#[rustfmt::skip]
const VULKAN: [&[Capability]; 4] = [
    &[
        C::Matrix, C::Shader, C::InputAttachment, C::Sampled1D, C::Image1D, C::SampledBuffer, C::ImageBuffer,
        C::ImageQuery, C::DerivativeControl, C::Geometry, C::Tessellation, C::Float16, C::Float64, C::Int8, C::Int16,
        C::Int64, C::Int64Atomics, C::TessellationPointSize, C::GeometryPointSize, C::ImageGatherExtended,
        C::StorageImageMultisample, C::UniformBufferArrayDynamicIndexing, C::SampledImageArrayDynamicIndexing,
        C::StorageBufferArrayDynamicIndexing, C::StorageImageArrayDynamicIndexing, C::ClipDistance, C::CullDistance,
        C::ImageCubeArray, C::SampleRateShading, C::SparseResidency, C::MinLod, C::SampledCubeArray, C::ImageMSArray,
        C::StorageImageExtendedFormats, C::InterpolationFunction, C::StorageImageReadWithoutFormat,
        C::StorageImageWriteWithoutFormat, C::MultiViewport, C::TransformFeedback, C::GeometryStreams,
    ],
    &[
        C::DeviceGroup, C::DrawParameters, C::MultiView, C::GroupNonUniform, C::GroupNonUniformArithmetic,
        C::GroupNonUniformBallot, C::GroupNonUniformClustered, C::GroupNonUniformQuad, C::GroupNonUniformShuffle,
        C::GroupNonUniformShuffleRelative, C::GroupNonUniformVote, C::StorageBuffer16BitAccess, C::StorageInputOutput16,
        C::StoragePushConstant16, C::UniformAndStorageBuffer16BitAccess, C::VariablePointers,
        C::VariablePointersStorageBuffer,
    ],
    &[
        C::DenormFlushToZero, C::DenormPreserve, C::RoundingModeRTE, C::RoundingModeRTZ, C::SignedZeroInfNanPreserve,
        C::ShaderNonUniform, C::RuntimeDescriptorArray, C::InputAttachmentArrayDynamicIndexing,
        C::InputAttachmentArrayNonUniformIndexing, C::SampledImageArrayNonUniformIndexing,
        C::StorageBufferArrayNonUniformIndexing, C::StorageImageArrayNonUniformIndexing,
        C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing,
        C::UniformBufferArrayNonUniformIndexing, C::UniformTexelBufferArrayDynamicIndexing,
        C::UniformTexelBufferArrayNonUniformIndexing, C::PhysicalStorageBufferAddresses, C::ShaderLayer,
        C::ShaderViewportIndex, C::StorageBuffer8BitAccess, C::StoragePushConstant8,
        C::UniformAndStorageBuffer8BitAccess, C::VulkanMemoryModel, C::VulkanMemoryModelDeviceScope,
    ],
    &[
        C::DemoteToHelperInvocation, C::DotProduct, C::DotProductInput4x8Bit, C::DotProductInput4x8BitPacked,
        C::DotProductInputAll,
    ],
];

pub fn version(cx: &Context) -> Check {
    let Some(env) = cx.options.target_env else { return Ok(()) };
    let (own, name, newest) = (cx.version, env.name(), env.spirv_version());
    ensure!(cx, own <= newest, "version-too-new", "the module is SPIR-V {own}, but {name} takes up to {newest}");
    Ok(())
}

pub fn bound(cx: &Context) -> Check {
    let (bound, limit) = (cx.module.header().bound, cx.options.limits.id_bound);
    ensure!(cx, bound <= limit, "limit-id-bound", "the id bound is {bound}, above the limit of {limit}");
    Ok(())
}

fn capability(i: Inst) -> Check {
    let (cx, capability) = (i.cx, Capability(i.word(i.word_count() - 1)));
    let is_core = match cx.api() {
        Api::Vulkan => {
            VULKAN.iter().take(usize::from(cx.api_version().minor()) + 1).any(|new| new.contains(&capability))
        }
        Api::OpenCl | Api::OpenClEmbedded => is_in_opencl(cx, capability),
        _ => true,
    };
    let extensions = || OperandKind::Capability.enumerants().get(capability.0).into_iter().flat_map(|e| e.extensions());
    if !is_core && !extensions().any(|name| cx.has_extension(name)) {
        let env = cx.options.target_env.map_or("", |env| env.name());
        let unless = if extensions().count() == 0 { "" } else { " without " };
        let message = format_args!("{env} does not allow {}{unless}{}", capability.name(), one_of(extensions()));
        let fault = i.fault("capability-environment VkShaderModuleCreateInfo-pCode-08739", message);
        // `spirv-val` has no list for this one environment.
        if env != "vulkan1.1spv1.4" {
            return Err(fault);
        }
        cx.warn(fault);
    }
    let lacks_model = capability == C::CooperativeMatrixKHR && cx.has(C::Shader) && !cx.has(C::VulkanMemoryModel);
    ensure!(i, !lacks_model, "capability-pair", "with Shader, CooperativeMatrixKHR needs VulkanMemoryModel too");
    Ok(())
}

fn is_in_opencl(cx: &Context, capability: Capability) -> bool {
    let since = |minor| cx.api_version() >= Version::new(2, minor);
    match capability {
        C::Addresses | C::Float16Buffer | C::Int8 | C::Int16 | C::Kernel | C::Linkage | C::Vector16 => true,
        C::ImageBasic | C::Float16 | C::Float64 => true,
        C::Int64 => cx.api() == Api::OpenCl,
        C::DeviceEnqueue | C::GenericPointer | C::Groups | C::Pipes => since(0),
        C::SubgroupDispatch | C::PipeStorage => since(2),
        C::LiteralSampler | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => cx.has(C::ImageBasic),
        C::ImageReadWrite => since(0),
        _ => false,
    }
}

fn extension(i: Inst) -> Check {
    if i.cx.is_at_least(4) {
        return Ok(());
    }
    let name = i.string();
    let minor = match name.strip_prefix("SPV_").unwrap_or_default() {
        "KHR_vulkan_memory_model" | "QCOM_cooperative_matrix_conversion" => 3,
        "EXT_mesh_shader"
        | "EXT_shader_invocation_reorder"
        | "KHR_opacity_micromap"
        | "KHR_workgroup_memory_explicit_layout"
        | "NV_cluster_acceleration_structure"
        | "NV_linear_swept_spheres"
        | "NV_shader_invocation_reorder"
        | "QCOM_image_processing"
        | "QCOM_image_processing2" => 4,
        _ => 0,
    };
    let own = i.cx.version;
    ensure!(i, i.cx.is_at_least(minor), "extension-version", "{name} needs SPIR-V 1.{minor}, and the module is {own}");
    Ok(())
}

fn sampler_addressing_mode(i: Inst) -> Check {
    expect!(i.arg(1), matches!(i.word(1), 32 | 64), "sampler-addressing-width", "32 or 64");
    Ok(())
}
