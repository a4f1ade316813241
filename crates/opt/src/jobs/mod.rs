//! The passes that do more than optimize: they change a module's interface, its precision or what it asks of a device.

mod dead_members;
mod descriptors;
mod editing;
mod features;
mod flatten_decorations;
mod interface;
mod legalize;
mod limits;
mod precision;
mod robust_access;
mod struct_packing;

pub use descriptors::Binding;
pub use interface::LiveInputs;
pub use struct_packing::Packing;

use crate::Options;
use prelude::*;

mod prelude {
    pub use kferry_base::Diagnostic;
    pub use kferry_ir::{Id, Inst, Module, Operand, Section, Set, Type, Uses};
    pub use kferry_spirv::spec::{BuiltIn, Capability, Decoration, ExecutionModel, GlslStd450, Op, StorageClass};
    pub use rustc_hash::{FxHashMap, FxHashSet};

    pub(super) use super::editing::*;
    pub(super) use super::limits;

    pub type Outcome<T = ()> = Result<T, Diagnostic>;
    pub type Warnings = Vec<Diagnostic>;
}

/// `docs/passes.md` says what each does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Job {
    FixStorageClass,
    FixInterpolants,
    FixCallArguments,
    FixForwardReferences,
    PlaceInterlocks,
    ReplaceInvalidOpcodes,
    ReplaceUnreachableInLoops,

    SplitDescriptors {
        arrays: bool,
        structures: bool,
    },
    FlattenDescriptorArrays,
    SwitchOnDescriptorIndexes,
    CombineImageSamplers(Vec<Binding>),
    SplitImageSamplers,
    ResolveBindingConflicts,
    SwitchDescriptorSet {
        from: u32,
        to: u32,
    },

    RemoveUnusedInterface,
    /// Outside vertex shaders, the stage before must get [`Self::DeadOutputComponents`] to match.
    DeadInputComponents {
        in_any_stage: bool,
    },
    DeadOutputComponents,
    /// Gives [`LiveInputs::of`] the module as a warning, and changes nothing.
    ReportLiveInputs,
    /// Takes what the next stage reads.
    DeadOutputStores(LiveInputs),
    SplitInterfaceVariables,

    AmdToKhr,
    TrimCapabilities,
    UpgradeMemoryModel,
    SpreadVolatile,
    MaximalReconvergence(bool),
    RemoveDontInline,

    RelaxFloats,
    RelaxedToHalf,

    DeadMembers,
    FlattenDecorations,
    RobustAccess,
    PackStruct {
        name: String,
        packing: Packing,
    },
}

impl Job {
    /// Whether its result can be invalid under rules that the input met, as a scalar layout is without that feature.
    pub fn may_leave_target(&self) -> bool {
        matches!(
            self,
            Self::PackStruct { .. }
                | Self::AmdToKhr
                | Self::UpgradeMemoryModel
                | Self::RelaxedToHalf
                | Self::SwitchDescriptorSet { .. }
                | Self::CombineImageSamplers(_)
                | Self::SplitDescriptors { .. }
        )
    }

    /// What it removes stays in place until [`Module::sweep`].
    pub(crate) fn run(&self, module: &mut Module, options: &Options, warnings: &mut Warnings) -> Outcome {
        match self {
            Self::FixStorageClass => legalize::storage_class::run(module)?,
            Self::FixInterpolants => legalize::interpolants::run(module, warnings),
            Self::FixCallArguments => legalize::call_arguments::run(module),
            Self::FixForwardReferences => legalize::forward_references::run(module),
            Self::PlaceInterlocks => legalize::interlocks::run(module),
            Self::ReplaceInvalidOpcodes => legalize::invalid_opcodes::run(module, warnings),
            Self::ReplaceUnreachableInLoops => legalize::unreachable_in_loops::run(module),

            &Self::SplitDescriptors { arrays, structures } => {
                descriptors::split::run(module, options, arrays, structures)?;
            }
            Self::FlattenDescriptorArrays => descriptors::flatten_arrays::run(module, warnings),
            Self::SwitchOnDescriptorIndexes => descriptors::variable_indexes::run(module)?,
            Self::CombineImageSamplers(bindings) => descriptors::combine_samplers::run(module, bindings)?,
            Self::SplitImageSamplers => descriptors::split_samplers::run(module)?,
            Self::ResolveBindingConflicts => descriptors::renumber::resolve_conflicts(module)?,
            &Self::SwitchDescriptorSet { from, to } => descriptors::renumber::switch_set(module, from, to),

            Self::RemoveUnusedInterface => interface::unused::run(module, options),
            &Self::DeadInputComponents { in_any_stage } => {
                if in_any_stage || only_model(module) == Some(ExecutionModel::Vertex) {
                    interface::dead_components::run(module, options, StorageClass::Input)?;
                }
            }
            Self::DeadOutputComponents => interface::dead_components::run(module, options, StorageClass::Output)?,
            Self::ReportLiveInputs => {
                let message = format!("the live inputs are \"{}\"", LiveInputs::of(module)?);
                warnings.push(Diagnostic::warning("live-inputs", message));
            }
            Self::DeadOutputStores(live) => interface::dead_stores::run(module, live)?,
            Self::SplitInterfaceVariables => interface::split::run(module, warnings)?,

            Self::AmdToKhr => features::amd::run(module, warnings),
            Self::TrimCapabilities => features::trim::run(module)?,
            Self::UpgradeMemoryModel => features::memory_model::run(module, warnings),
            Self::SpreadVolatile => features::volatile::run(module),
            &Self::MaximalReconvergence(is_wanted) => {
                features::controls::set_maximal_reconvergence(module, is_wanted, warnings)
            }
            Self::RemoveDontInline => features::controls::remove_dont_inline(module),

            Self::RelaxFloats => precision::relax::run(module),
            Self::RelaxedToHalf => precision::half::run(module),

            Self::DeadMembers => dead_members::run(module),
            Self::FlattenDecorations => flatten_decorations::run(module),
            Self::RobustAccess => robust_access::run(module)?,
            Self::PackStruct { name, packing } => struct_packing::run(module, name, *packing)?,
        }
        Ok(())
    }
}
