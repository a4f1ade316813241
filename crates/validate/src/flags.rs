//! The command-line flag for each option.

use crate::{DescriptorLayout, Limits, Options};

/// A command-line flag that sets one of the [`Options`].
pub struct Flag {
    name: &'static str,
    help: &'static str,
    field: Field,
}

enum Field {
    Switch(fn(&mut Options) -> &mut bool),
    Limit(fn(&mut Limits) -> &mut u32),
    Layout(fn(&mut Options) -> &mut Option<DescriptorLayout>),
}

macro_rules! flags {
    ($($name:literal $kind:ident $field:ident $help:literal)*) => {
        &[$(Flag { name: $name, help: $help, field: Field::$kind(|owner| &mut owner.$field) }),*]
    };
}

impl Flag {
    pub const ALL: &[Self] = flags! {
        "max-struct-members" Limit struct_members "The most members of a structure"
        "max-struct-depth" Limit struct_depth "The deepest nesting of structures"
        "max-local-variables" Limit local_variables "The most variables in the Function storage class"
        "max-global-variables" Limit global_variables "The most variables in other storage classes"
        "max-switch-branches" Limit switch_branches "The most cases of a switch"
        "max-function-args" Limit function_arguments "The most parameters of a function"
        "max-control-flow-nesting-depth" Limit control_flow_nesting_depth "The deepest nesting of control flow"
        "max-access-chain-indexes" Limit access_chain_indexes "The most indexes of an access chain"
        "max-id-bound" Limit id_bound "The highest id bound"
        "relax-logical-pointer" Switch relax_logical_pointer
            "Under logical addressing, let variables hold pointers and functions return them"
        "relax-block-layout" Switch relax_block_layout
            "Lay out blocks as VK_KHR_relaxed_block_layout does; the default from Vulkan 1.1 on"
        "uniform-buffer-standard-layout" Switch uniform_buffer_standard_layout
            "Lay out uniform buffers as VK_KHR_uniform_buffer_standard_layout does"
        "scalar-block-layout" Switch scalar_block_layout
            "Lay out blocks as VK_EXT_scalar_block_layout does, which allows all that the relaxed layout allows"
        "workgroup-scalar-block-layout" Switch workgroup_scalar_block_layout "Use the scalar layout for Workgroup blocks"
        "skip-block-layout" Switch skip_block_layout "Do not check the offsets and strides in blocks"
        "relax-struct-store" Switch relax_struct_store
            "Let a structure be stored as another that has the same members and layout"
        "allow-localsizeid" Switch allow_local_size_id "Allow LocalSizeId where the environment does not"
        "allow-offset-texture-operand" Switch allow_offset_texture_operand
            "Allow the Offset image operand where the environment does not"
        "allow-vulkan-32-bit-bitwise" Switch allow_vulkan_32_bit_bitwise
            "Under Vulkan, let the Base of a bit instruction have any width"
        "before-hlsl-legalization" Switch before_hlsl_legalization "Allow what legalizing HLSL output would mend"
        "buffer-descriptor-layout" Layout buffer_descriptor_layout
            "The layout of buffer and acceleration structure descriptors in a heap"
        "image-descriptor-layout" Layout image_descriptor_layout "The layout of image descriptors in a heap"
        "sampler-descriptor-layout" Layout sampler_descriptor_layout "The layout of sampler descriptors in a heap"
        "tensor-descriptor-layout" Layout tensor_descriptor_layout "The layout of tensor descriptors in a heap"
    };

    /// Without the leading dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn help(&self) -> &'static str {
        self.help
    }

    /// What to call its value, if it takes one.
    pub fn value_name(&self) -> Option<&'static str> {
        match self.field {
            Field::Switch(_) => None,
            Field::Limit(_) => Some("N"),
            Field::Layout(_) => Some("SIZE:ALIGN"),
        }
    }

    /// A switch ignores `value`. The error says what the value should have been.
    pub fn apply(&self, value: &str, options: &mut Options) -> Result<(), &'static str> {
        match self.field {
            Field::Switch(field) => *field(options) = true,
            Field::Limit(field) => {
                *field(&mut options.limits) = value.parse().or(Err("expected a number from 0 to 4294967295"))?;
            }
            Field::Layout(field) => {
                let numbers = value.split_once(':').and_then(|(size, align)| size.parse().ok().zip(align.parse().ok()));
                let numbers = numbers.filter(|&(size, alignment)| size != 0 && alignment != 0);
                let (size, alignment) = numbers.ok_or("expected two numbers above 0, as in 32:16")?;
                *field(options) = Some(DescriptorLayout { size, alignment });
            }
        }
        Ok(())
    }
}
