//! Which storage classes an environment has, and which execution models may use each.

use ExecutionModel as M;
use StorageClass as S;

use crate::prelude::*;
use crate::rules::models::{CALLING, RAY_TRACING, TRACING, WORKGROUP};

pub fn in_environment(arg: Arg) -> Check {
    let is_in_vulkan = !matches!(
        StorageClass(arg.word()),
        S::CrossWorkgroup
            | S::Generic
            | S::AtomicCounter
            | S::CodeSectionINTEL
            | S::DeviceOnlyALTERA
            | S::HostOnlyALTERA
    );
    let code = "storage-class-environment StandaloneSpirv-None-04643";
    expect!(arg, is_in_vulkan || !arg.inst.cx.is_vulkan(), code, "a storage class that Vulkan has");
    Ok(())
}

#[inline]
pub fn is_restricted(class: StorageClass) -> bool {
    matches!(class, S::Output | S::Workgroup | S::TileImageEXT)
        || class.0 >= S::CallableDataKHR.0 && class != S::PhysicalStorageBuffer
}

/// The instruction has an operand or a result of this pointer type.
#[inline]
pub fn used(i: Inst, pointer: Ty) -> Check {
    let class = StorageClass(pointer.word(2));
    if !is_restricted(class) {
        return Ok(());
    }
    reached_by_its_models(i, class).map_err(|fault| fault.caused_by(Cause::StorageClass(class)))
}

fn reached_by_its_models(i: Inst, class: StorageClass) -> Check {
    let what = Described(class);
    let (vuid, models): (_, &[_]) = match class {
        S::Output if i.cx.is_vulkan() => {
            let code = "storage-class-model StandaloneSpirv-None-04644";
            return i.never_in(code, what, &[M::GLCompute]).and_then(|()| i.never_in(code, what, RAY_TRACING));
        }
        S::Workgroup if i.cx.is_vulkan() => (Some("None-04645"), WORKGROUP),
        S::TileImageEXT if i.cx.is_vulkan() => (Some("None-08720"), &[M::Fragment]),
        S::CallableDataKHR => (Some("CallableDataKHR-04704"), CALLING),
        S::IncomingCallableDataKHR => (Some("IncomingCallableDataKHR-04705"), &[M::CallableKHR]),
        S::RayPayloadKHR => (Some("RayPayloadKHR-04698"), TRACING),
        S::HitAttributeKHR => (Some("HitAttributeKHR-04701"), &[M::IntersectionKHR, M::AnyHitKHR, M::ClosestHitKHR]),
        S::IncomingRayPayloadKHR => {
            (Some("IncomingRayPayloadKHR-04699"), &[M::AnyHitKHR, M::ClosestHitKHR, M::MissKHR])
        }
        S::ShaderRecordBufferKHR => (Some("ShaderRecordBufferKHR-07119"), RAY_TRACING),
        S::TaskPayloadWorkgroupEXT => (None, &[M::TaskEXT, M::MeshEXT]),
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => (None, TRACING),
        _ => return Ok(()),
    };
    let outcome = i.only_in("storage-class-model", what, models);
    match vuid {
        Some(vuid) => outcome.with_vuid(|| format!("StandaloneSpirv-{vuid}")),
        None => outcome,
    }
}

/// Looks its name up only when it is shown.
#[derive(Clone, Copy)]
struct Described(StorageClass);

impl std::fmt::Display for Described {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the {} storage class", self.0.name())
    }
}

/// Whether the module may keep `width`-bit numbers in this class without arithmetic on them.
pub fn stores_narrow(cx: &Context, class: StorageClass, width: u32, is_buffer_block: bool) -> bool {
    let pick = |bits8, bits16| cx.has(if width == 8 { bits8 } else { bits16 });
    let storage_buffer = pick(Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess);
    match class {
        S::StorageBuffer | S::PhysicalStorageBuffer => storage_buffer,
        S::Uniform => {
            pick(Capability::UniformAndStorageBuffer8BitAccess, Capability::UniformAndStorageBuffer16BitAccess)
                || storage_buffer && is_buffer_block
        }
        S::PushConstant => pick(Capability::StoragePushConstant8, Capability::StoragePushConstant16),
        S::Input | S::Output => width == 16 && cx.has(Capability::StorageInputOutput16),
        S::Workgroup => pick(
            Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ),
        _ => false,
    }
}
