//! The object that holds the validator's options.

use std::ffi::c_int;

use kferry_validate::{DescriptorLayout, Options};

#[unsafe(no_mangle)]
extern "C" fn spvValidatorOptionsCreate() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn spvValidatorOptionsDestroy(_options: Option<Box<Options>>) {}

/// `limit` is a `spv_validator_limit`.
#[unsafe(no_mangle)]
extern "C" fn spvValidatorOptionsSetUniversalLimit(options: Option<&mut Options>, limit: c_int, most: u32) {
    let Some(Options { limits, .. }) = options else { return };
    match limit {
        0 => limits.struct_members = most,
        1 => limits.struct_depth = most,
        2 => limits.local_variables = most,
        3 => limits.global_variables = most,
        4 => limits.switch_branches = most,
        5 => limits.function_arguments = most,
        6 => limits.control_flow_nesting_depth = most,
        7 => limits.access_chain_indexes = most,
        8 => limits.id_bound = most,
        _ => {}
    }
}

setters! {
    Options:
    spvValidatorOptionsSetRelaxStoreStruct(on: bool) relax_struct_store = on;
    spvValidatorOptionsSetRelaxLogicalPointer(on: bool) relax_logical_pointer = on;
    spvValidatorOptionsSetBeforeHlslLegalization(on: bool) before_hlsl_legalization = on;
    spvValidatorOptionsSetRelaxBlockLayout(on: bool) relax_block_layout = on;
    spvValidatorOptionsSetUniformBufferStandardLayout(on: bool) uniform_buffer_standard_layout = on;
    spvValidatorOptionsSetScalarBlockLayout(on: bool) scalar_block_layout = on;
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(on: bool) workgroup_scalar_block_layout = on;
    spvValidatorOptionsSetSkipBlockLayout(on: bool) skip_block_layout = on;
    spvValidatorOptionsSetAllowLocalSizeId(on: bool) allow_local_size_id = on;
    spvValidatorOptionsSetAllowOffsetTextureOperand(on: bool) allow_offset_texture_operand = on;
    spvValidatorOptionsSetAllowVulkan32BitBitwise(on: bool) allow_vulkan_32_bit_bitwise = on;
    spvValidatorOptionsSetFriendlyNames(on: bool) raw_ids = !on;
    spvValidatorOptionsSetBufferDescriptorLayout(size: u32, align: u32) buffer_descriptor_layout = layout(size, align);
    spvValidatorOptionsSetImageDescriptorLayout(size: u32, align: u32) image_descriptor_layout = layout(size, align);
    spvValidatorOptionsSetSamplerDescriptorLayout(size: u32, align: u32) sampler_descriptor_layout = layout(size, align);
    spvValidatorOptionsSetTensorDescriptorLayout(size: u32, align: u32) tensor_descriptor_layout = layout(size, align);
}

/// A zero means that the layout is not known.
fn layout(size: u32, alignment: u32) -> Option<DescriptorLayout> {
    (size != 0 && alignment != 0).then_some(DescriptorLayout { size, alignment })
}
