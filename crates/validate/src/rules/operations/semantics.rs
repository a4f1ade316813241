//! Memory semantics.

use MemorySemantics as Bit;

use super::scope::fixed_in_shaders;
use crate::prelude::*;

const ACQUIRES: u32 = Bit::Acquire.0 | Bit::AcquireRelease.0;
const RELEASES: u32 = Bit::Release.0 | Bit::AcquireRelease.0;
const ORDERS: u32 = ACQUIRES | RELEASES | Bit::SequentiallyConsistent.0;
const VULKAN_STORAGE: u32 = Bit::UniformMemory.0 | Bit::WorkgroupMemory.0 | Bit::ImageMemory.0 | Bit::OutputMemory.0;

/// Vulkan's memory model brings Vulkan's rules into any environment.
fn follows_vulkan(cx: &Context) -> bool {
    cx.is_vulkan() || cx.memory_model == MemoryModel::Vulkan
}

fn require(arg: Arg, holds: bool, code: &'static str, wanted: &str) -> Check {
    expect!(arg, holds, code, "{wanted}");
    Ok(())
}

pub fn memory_semantics(arg: Arg, scope: Arg) -> Check {
    let Some(bits) = fixed_in_shaders(arg, "semantics-type")? else { return Ok(()) };
    let (i, has) = (arg.inst, |mask: u32| bits & mask != 0);
    for bit in [Bit::OutputMemory, Bit::MakeAvailable, Bit::MakeVisible, Bit::Volatile] {
        if has(bit.0) {
            i.needs("semantics-capability", bit.name(), &[Capability::VulkanMemoryModel])?;
        }
    }
    if has(Bit::UniformMemory.0) {
        i.needs("semantics-capability", "UniformMemory", &[Capability::Shader])?;
    }
    let code = "semantics-order StandaloneSpirv-MemorySemantics-10865";
    require(arg, (bits & ORDERS).count_ones() <= 1, code, "at most one memory order")?;
    if follows_vulkan(i.cx) {
        let code = "semantics-order StandaloneSpirv-MemorySemantics-10866";
        require(arg, !has(Bit::SequentiallyConsistent.0), code, "an order other than SequentiallyConsistent")?;
    }
    order_suits_instruction(arg, bits)?;
    if follows_vulkan(i.cx) {
        let code = "semantics-storage StandaloneSpirv-MemorySemantics-10870";
        require(arg, !has(ORDERS) || has(VULKAN_STORAGE), code, "one of Vulkan's storage classes with the order")?;
        let code = "semantics-storage StandaloneSpirv-MemorySemantics-10871";
        require(arg, has(ORDERS) || !has(VULKAN_STORAGE), code, "a memory order with the storage class")?;
        let is_private = scope.int() == Some(Scope::Invocation.0.into());
        let code = "semantics-order StandaloneSpirv-None-04641";
        require(arg, !is_private || !has(ORDERS), code, "the order Relaxed, since the scope is Invocation")?;
    }
    let code = "semantics-availability StandaloneSpirv-MemorySemantics-10872";
    require(arg, !has(Bit::MakeAvailable.0) || has(RELEASES), code, "Release or AcquireRelease with MakeAvailable")?;
    let code = "semantics-availability StandaloneSpirv-MemorySemantics-10873";
    require(arg, !has(Bit::MakeVisible.0) || has(ACQUIRES), code, "Acquire or AcquireRelease with MakeVisible")?;
    let code = "semantics-volatile StandaloneSpirv-MemorySemantics-13551";
    require(arg, !has(Bit::Volatile.0) || i.name().starts_with("OpAtomic"), code, "no Volatile, which is for atomics")
}

fn order_suits_instruction(arg: Arg, bits: u32) -> Check {
    let (order, is_vulkan) = (bits & ORDERS, follows_vulkan(arg.inst.cx));
    let (holds, code, wanted) = match arg.inst.op() {
        Op::AtomicStore | Op::AtomicFlagClear => {
            (order & ACQUIRES == 0, "semantics-order StandaloneSpirv-MemorySemantics-10867", "no acquiring in a store")
        }
        Op::AtomicLoad => {
            (order & RELEASES == 0, "semantics-order StandaloneSpirv-MemorySemantics-10868", "no releasing in a load")
        }
        Op::MemoryBarrier if is_vulkan => {
            (order != 0, "semantics-order StandaloneSpirv-MemorySemantics-10869", "an order other than Relaxed")
        }
        Op::ControlBarrierArriveEXT if is_vulkan => (
            order & !Bit::Release.0 == 0,
            "semantics-order StandaloneSpirv-MemorySemantics-13556",
            "Relaxed or Release",
        ),
        Op::ControlBarrierWaitEXT if is_vulkan => (
            order & !Bit::Acquire.0 == 0,
            "semantics-order StandaloneSpirv-MemorySemantics-13557",
            "Relaxed or Acquire",
        ),
        _ => return Ok(()),
    };
    require(arg, holds, code, wanted)
}

/// The semantics of a compare-exchange that fails, against those of one that succeeds.
pub fn unequal_semantics(arg: Arg, equal: Arg) -> Check {
    let Some(bits) = arg.int().map(|bits| bits as u32) else { return Ok(()) };
    let code = "semantics-unequal StandaloneSpirv-UnequalMemorySemantics-10875";
    require(arg, bits & RELEASES == 0, code, "no releasing, since nothing is stored")?;
    let Some(equal) = equal.int().map(|bits| bits as u32) else { return Ok(()) };
    let (extra, sequential) = (bits & !equal, Bit::SequentiallyConsistent.0);
    let is_stronger = extra & sequential != 0 || bits & ACQUIRES != 0 && equal & ORDERS == 0;
    let code = "semantics-unequal StandaloneSpirv-UnequalMemorySemantics-10876";
    require(arg, !is_stronger, code, "an order no stronger than that of Equal")?;
    if follows_vulkan(arg.inst.cx) {
        let code = "semantics-unequal StandaloneSpirv-UnequalMemorySemantics-10877";
        require(arg, extra & VULKAN_STORAGE == 0, code, "no storage class that Equal lacks")?;
    }
    let code = "semantics-unequal StandaloneSpirv-UnequalMemorySemantics-10878";
    require(arg, extra & Bit::MakeVisible.0 == 0, code, "MakeVisible only if Equal has it")?;
    let code = "semantics-unequal StandaloneSpirv-UnequalMemorySemantics-10879";
    require(arg, (bits ^ equal) & Bit::Volatile.0 == 0, code, "Volatile in both semantics or in neither")
}
