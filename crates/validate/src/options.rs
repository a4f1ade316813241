//! What the caller may choose.

use kferry_spirv::TargetEnv;

/// The default is SPIR-V's own rules, for any version.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whose rules to add.
    pub target_env: Option<TargetEnv>,
    /// The most that a module may have.
    pub limits: Limits,
    /// Under logical addressing, let variables hold pointers and functions return them.
    pub relax_logical_pointer: bool,
    /// Lay out blocks as VK_KHR_relaxed_block_layout does. From Vulkan 1.1 on, they always are.
    pub relax_block_layout: bool,
    /// Lay out uniform buffers as storage buffers are.
    pub uniform_buffer_standard_layout: bool,
    /// Lay out blocks as VK_EXT_scalar_block_layout does.
    pub scalar_block_layout: bool,
    /// Use the scalar layout for Workgroup blocks.
    pub workgroup_scalar_block_layout: bool,
    /// Do not check the offsets and strides in blocks.
    pub skip_block_layout: bool,
    /// Let a structure be stored as another that has the same members and layout.
    pub relax_struct_store: bool,
    /// Allow `LocalSizeId` before Vulkan 1.3.
    pub allow_local_size_id: bool,
    /// Under Vulkan, allow the `Offset` image operand outside gathers.
    pub allow_offset_texture_operand: bool,
    /// Under Vulkan, let the Base of a bit instruction have any width.
    pub allow_vulkan_32_bit_bitwise: bool,
    /// Allow what legalizing HLSL output would mend. Implies `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// That of buffers and acceleration structures in a heap.
    pub buffer_descriptor_layout: Option<DescriptorLayout>,
    /// That of images in a heap.
    pub image_descriptor_layout: Option<DescriptorLayout>,
    /// That of samplers in a heap.
    pub sampler_descriptor_layout: Option<DescriptorLayout>,
    /// That of tensors in a heap.
    pub tensor_descriptor_layout: Option<DescriptorLayout>,
    /// Findings in a binary module call ids by number, not by friendly name.
    pub raw_ids: bool,
    /// An entry point need not list the variables that it uses.
    #[doc(hidden)]
    pub allow_unlisted_variables: bool,
}

/// The defaults are those of section 2.17, "Universal Limits".
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The members of one structure.
    pub struct_members: u32,
    /// The nesting of structures.
    pub struct_depth: u32,
    /// The variables in the Function storage class.
    pub local_variables: u32,
    /// The variables in other storage classes.
    pub global_variables: u32,
    /// The cases of one switch.
    pub switch_branches: u32,
    /// The parameters of one function.
    pub function_arguments: u32,
    /// The nesting of structured control flow.
    pub control_flow_nesting_depth: u32,
    /// The indexes of one access chain.
    pub access_chain_indexes: u32,
    /// The bound in the header.
    pub id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_arguments: 255,
            control_flow_nesting_depth: 1023,
            access_chain_indexes: 255,
            id_bound: kferry_spirv::limits::ID_BOUND,
        }
    }
}

/// The bytes that one descriptor takes in a descriptor heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    /// How many bytes it has.
    pub size: u32,
    /// What its offset must be a multiple of.
    pub alignment: u32,
}
