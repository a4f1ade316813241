//! Loads, stores and copies.

use StorageClass as S;

use super::logical_pointers::accessed;
use super::memory_operands::{Direction, MemoryOperands};
use super::storage_classes::stores_narrow;
use crate::prelude::*;
use crate::rules::operations::{advise_if, is_storage_only, logically_match_where};

pub const RULES: Rules = &[
    (&[Op::Load], load),
    (&[Op::Store], store),
    (&[Op::CopyMemory, Op::CopyMemorySized], copy),
    (&[Op::PredicatedLoadINTEL], predicated_load),
    (&[Op::PredicatedStoreINTEL], predicated_store),
];

fn load(i: Inst) -> Check {
    let (cx, ty, pointer) = (i.cx, i.ty(), accessed(i.arg(3))?);
    if pointer.op() == Op::TypePointer {
        i.result().must_have_type("load-type", pointer.pointee())?;
    }
    let is_sized = !ty.holds(Holds::RUNTIME_ARRAY) || cx.options.before_hlsl_legalization;
    expect!(i.result(), is_sized, "load-type", "a type with no runtime array in it");
    MemoryOperands(i.arg(4)).check(&[pointer], Direction::Read, Some(ty))?;
    moved_whole(i.result())?;
    if pointer.word(2) == S::Output.0 {
        let code = "load-mesh-output StandaloneSpirv-MeshEXT-07107";
        i.never_in(code, "a load from Output", &[ExecutionModel::MeshEXT])?;
    }
    if pointer.op() == Op::TypeUntypedPointerKHR && cx.is_vulkan() { from_descriptor(i) } else { Ok(()) }
}

#[inline]
fn moved_whole(arg: Arg) -> Check {
    let is_allowed = !is_storage_only(arg.ty()) || arg.ty().is(NUMBER.or_vector().or_matrix());
    let wanted = "a scalar, vector or matrix, as its 8- or 16-bit numbers are only for storage";
    expect!(arg, is_allowed, "access-small-type", "{wanted}");
    Ok(())
}

fn from_descriptor(i: Inst) -> Check {
    let is_own_copy = matches!(i.arg(3).ty().storage_class(), Some(S::Function | S::Private));
    let (heap, code) = match i.ty().op() {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, "load-descriptor StandaloneSpirv-Result-11336"),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, "load-descriptor StandaloneSpirv-Result-11337"),
        Op::TypeAccelerationStructureKHR if !is_own_copy => {
            (BuiltIn::ResourceHeapEXT, "load-descriptor StandaloneSpirv-Result-11339")
        }
        _ => return Ok(()),
    };
    let root = i.cx.pointer_root(i.word(3));
    let is_bound = root.is_decorated(Decoration::DescriptorSet) && root.is_decorated(Decoration::Binding);
    let is_allowed = !root.is_variable() || is_bound || root.heap() == Some(heap);
    expect!(i.arg(3), is_allowed, code, "a pointer into {} or into a variable with a binding", heap.name());
    Ok(())
}

fn store(i: Inst) -> Check {
    let (cx, pointer, object) = (i.cx, accessed(i.arg(1))?, i.arg(2));
    let (ty, pointee) = (object.ty(), pointer.pointee());
    writable(i.arg(1))?;
    expect!(object, ty.exists() && !ty.is_void(), "store-type", "a value");
    if pointee.exists() && ty != pointee && !(cx.options.relax_struct_store && laid_out_alike(ty, pointee)) {
        object.must_have_type("store-type", pointee)?;
    }
    MemoryOperands(i.arg(3)).check(&[pointer], Direction::Write, Some(ty))?;
    moved_whole(object)?;
    if cx.is_vulkan() && !cx.options.before_hlsl_legalization {
        let is_handle = ty.holds(Holds::IMAGE_OR_SAMPLER | Holds::ACCELERATION_STRUCTURE);
        let code = "store-handle StandaloneSpirv-OpTypeImage-06924";
        ensure!(object, !is_handle, code, "Vulkan does not let {ty} be stored");
    }
    Ok(())
}

#[inline]
fn writable(pointer: Arg) -> Check {
    let (i, class) = (pointer.inst, StorageClass(pointer.ty().word(2)));
    match class {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            Err(pointer.fault("store-read-only", format_args!("{} is read-only", class.name())))
        }
        S::HitAttributeKHR => i.never_in(
            "store-read-only StandaloneSpirv-HitAttributeKHR-04703",
            "a store to HitAttributeKHR",
            &[ExecutionModel::AnyHitKHR, ExecutionModel::ClosestHitKHR],
        ),
        S::Uniform if i.cx.is_vulkan() => {
            let root = i.cx.pointer_root(pointer.word());
            let is_block = root.is_variable() && root.data_type().without_arrays().is_decorated(Decoration::Block);
            let code = "store-read-only StandaloneSpirv-Uniform-06925";
            let refusal = || Err(pointer.fault(code, format_args!("{root} is a uniform block, which is read-only")));
            let is_untyped = pointer.ty().op() == Op::TypeUntypedPointerKHR;
            if is_block { advise_if(is_untyped, i, refusal()) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

/// Structures with the same members, at offsets that do not disagree.
fn laid_out_alike(a: Ty, b: Ty) -> bool {
    logically_match_where(a, b, |a, b| {
        let clashes = |member| {
            let [a, b] = [a, b].map(|ty| ty.member_decoration(member, Decoration::Offset).map(Decor::value));
            a.zip(b).is_some_and(|(a, b)| a != b)
        };
        a.is_struct() && !(0..a.members().len()).any(clashes)
    })
}

fn copy(i: Inst) -> Check {
    let (target, source) = (i.arg(1).ty(), i.arg(2).ty());
    for arg in [i.arg(1), i.arg(2)] {
        expect!(arg, arg.ty().is_pointer(), "access-pointer", "a pointer");
    }
    let is_sized = i.op() == Op::CopyMemorySized;
    if is_sized { copied_size(i.arg(3), [target, source]) } else { copied_type(i) }?;
    let first = MemoryOperands(i.arg(3 + usize::from(is_sized)));
    let Some(second) = i.optional(first.end()) else { return first.check(&[target, source], Direction::Both, None) };
    ensure!(second, i.cx.is_at_least(4), "copy-operands", "a second set of memory operands needs SPIR-V 1.4");
    first.check(&[target, source], Direction::Write, None)?;
    MemoryOperands(second).check(&[target, source], Direction::Read, None)
}

fn copied_type(i: Inst) -> Check {
    let (target, source) = (i.arg(1).ty().pointee(), i.arg(2).ty().pointee());
    ensure!(i, target.exists() || source.exists(), "copy-type", "one of the two pointers must be typed");
    expect!(i.arg(2), target == source || !target.exists() || !source.exists(), "copy-type", "a pointer to {target}");
    let ty = if target.exists() { target } else { source };
    ensure!(i, !ty.is_void(), "copy-type", "pointers to void give no size to copy");
    ensure!(i, !is_storage_only(ty), "access-small-type", "{ty} has 8- or 16-bit numbers that are only for storage");
    Ok(())
}

fn copied_size(size: Arg, pointers: [Ty; 2]) -> Check {
    let cx = size.inst.cx;
    size.must_be("copy-size", INT)?;
    let Some(bytes) = size.int() else { return Ok(()) };
    let is_negative = size.ty().word(3) == 1 && size.def().signed_int().is_some_and(|bytes| bytes < 0);
    expect!(size, bytes != 0 && !is_negative, "copy-size", "a size above 0");
    if cx.has(Capability::Shader) && size.ty().width() == 32 {
        let unit = pointers.iter().map(|pointer| least_copied(cx, S(pointer.word(2)))).fold(1, u64::max);
        let code = "copy-size RuntimeSpirv-Size-11165";
        expect!(size, bytes % unit == 0, code, "a multiple of {unit}, the least that both storage classes hold");
    }
    Ok(())
}

/// The fewest bytes that a shader can copy to or from this class.
fn least_copied(cx: &Context, class: StorageClass) -> u64 {
    let stores = |width| class != S::PhysicalStorageBuffer && stores_narrow(cx, class, width, false);
    match () {
        () if stores(8) || cx.has(Capability::Int8) => 1,
        () if stores(16) || cx.has(Capability::Int16) => 2,
        () => 4,
    }
}

fn predicated_load(i: Inst) -> Check {
    let ty = i.result().must_be("predicated-operand", NUMBER.or_vector())?;
    i.arg(5).must_have_type("predicated-operand", ty)?;
    predicated(i.result(), i.arg(3), i.arg(4), i.arg(6))
}

fn predicated_store(i: Inst) -> Check {
    i.arg(2).must_be("predicated-operand", NUMBER.or_vector())?;
    predicated(i.arg(2), i.arg(1), i.arg(3), i.arg(4))
}

fn predicated(object: Arg, pointer: Arg, predicate: Arg, mask: Arg) -> Check {
    let (pointer, operands) = (accessed(pointer)?, MemoryOperands(mask));
    if pointer.pointee().exists() {
        object.must_have_type("predicated-operand", pointer.pointee())?;
    }
    predicate.must_be("predicated-operand", BOOL)?;
    ensure!(mask, !operands.has(MemoryAccess::Volatile), "predicated-operand", "this access cannot be Volatile");
    operands.check(&[pointer], Direction::of(mask.inst), Some(object.ty()))
}
