//! Type declarations, other than those of images, tensors and graphs.

use rustc_hash::FxHashMap;

use crate::prelude::*;
use crate::rules::memory::storage_classes;

pub const RULES: Rules = &[
    (&[Op::TypeInt], integer),
    (&[Op::TypeFloat], float),
    (&[Op::TypeVector], vector),
    (&[Op::TypeVectorIdEXT], vector_by_id),
    (&[Op::TypeMatrix], matrix),
    (&[Op::TypeArray, Op::TypeRuntimeArray], array),
    (&[Op::TypeStruct], structure),
    (&[Op::TypePointer], pointer),
    (&[Op::TypeUntypedPointerKHR], untyped_pointer),
    (&[Op::TypeForwardPointer], forward_pointer),
    (&[Op::TypeFunction], function),
    (&[Op::TypeCooperativeMatrixKHR, Op::TypeCooperativeMatrixNV], cooperative_matrix),
    (&[Op::TypeBufferEXT], buffer),
];

const RUNTIME_ARRAY: &str = "runtime-array-placement StandaloneSpirv-OpTypeRuntimeArray-04680";

fn integer(i: Inst) -> Check {
    let cx = i.cx;
    let (has_width, capability) = match i.word(2) {
        0 => return Err(i.arg(2).expected("int-width", "a width above 0")),
        32 => (true, Capability::Shader),
        4 => (cx.has(Capability::Int4TypeINTEL), Capability::Int4TypeINTEL),
        8 => (has_8_bit_storage(cx), Capability::Int8),
        16 => (has_16_bit_storage(cx) || cx.has_extension("SPV_AMD_gpu_shader_int16"), Capability::Int16),
        64 => (false, Capability::Int64),
        _ => (false, Capability::ArbitraryPrecisionIntegersALTERA),
    };
    let is_arbitrary = i.word(2) == 4 && cx.has(Capability::ArbitraryPrecisionIntegersALTERA);
    if !has_width && !is_arbitrary {
        i.needs("int-width", format_args!("an integer of {} bits", i.word(2)), &[capability])?;
    }
    match signedness(i.arg(3)) {
        Err(fault) if i.word(2) != 32 => cx.warn(fault),
        outcome => outcome?,
    }
    Ok(())
}

fn signedness(arg: Arg) -> Check {
    let is_kernel = arg.inst.cx.has(Capability::Kernel);
    expect!(arg, arg.word() <= 1, "int-signedness", "0 or 1");
    expect!(arg, arg.word() == 0 || !is_kernel, "int-signedness", "0, as this is a kernel");
    Ok(())
}

fn has_8_bit_storage(cx: &Context) -> bool {
    cx.has_any(&[
        Capability::StorageBuffer8BitAccess,
        Capability::StoragePushConstant8,
        Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
    ])
}

fn has_16_bit_storage(cx: &Context) -> bool {
    cx.has_any(&[
        Capability::StorageBuffer16BitAccess,
        Capability::StoragePushConstant16,
        Capability::StorageInputOutput16,
        Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ])
}

fn float(i: Inst) -> Check {
    let (cx, width) = (i.cx, i.word(2));
    if let Some(encoding) = i.optional(3) {
        let own = match FPEncoding(encoding.word()) {
            FPEncoding::BFloat16KHR => 16,
            FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT => 6,
            FPEncoding::Float4E2M1EXT => 4,
            _ => 8,
        };
        expect!(i.arg(2), width == own, "float-width", "{own}, for this encoding");
        return Ok(());
    }
    let extensions = ["SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"];
    match width {
        32 => Ok(()),
        16 if has_16_bit_storage(cx) || extensions.iter().any(|name| cx.has_extension(name)) => Ok(()),
        16 => i.needs("float-width", "a 16-bit float", &[Capability::Float16, Capability::Float16Buffer]),
        64 => i.needs("float-width", "a 64-bit float", &[Capability::Float64]),
        _ => Err(i.arg(2).expected("float-width", "16, 32 or 64, or else an encoding")),
    }
}

fn vector(i: Inst) -> Check {
    let (cx, component, count) = (i.cx, i.arg(2).as_type(), i.word(3));
    let is_gathered = component.is_pointer() && cx.has(Capability::MaskedGatherScatterINTEL);
    expect!(i.arg(2), component.is_scalar() || is_gathered, "vector-component", "a scalar type");
    let (code, what) = ("vector-count StandaloneSpirv-None-12295", format_args!("a vector of {count}"));
    match count {
        0 => Err(i.arg(3).expected("vector-count", "a count above 0")),
        2..=4 => Ok(()),
        8 | 16 => i.needs(code, what, &[Capability::Vector16, Capability::LongVectorEXT]),
        _ => i.needs(code, what, &[Capability::LongVectorEXT, Capability::VectorAnyINTEL]),
    }
}

fn vector_by_id(i: Inst) -> Check {
    let component = i.arg(2).as_type();
    let is_allowed = component.is(NUMBER) || component.is(BOOL) && i.cx.has(Capability::LongVectorEXT);
    expect!(i.arg(2), is_allowed, "vector-component", "an integer or float type");
    let count = i.arg(3).must_be_constant("vector-count", INT32)?;
    expect!(i.arg(3), count != Some(0), "vector-count", "a count above 0");
    Ok(())
}

fn matrix(i: Inst) -> Check {
    let column = i.arg(2).as_type();
    let is_column = column.op() == Op::TypeVector && column.is(FLOAT.vector());
    expect!(i.arg(2), is_column, "matrix-column", "an OpTypeVector of floats");
    expect!(i.arg(3), matches!(i.word(3), 2..=4), "matrix-count", "2, 3 or 4");
    Ok(())
}

/// The type of an element, a member or a parameter.
fn data_type<'c>(arg: Arg<'c>, code: &'static str) -> Check<Ty<'c>> {
    let ty = arg.as_type();
    expect!(arg, ty.exists() && !ty.is_void(), code, "a type other than void");
    Ok(ty)
}

fn array(i: Inst) -> Check {
    let (cx, element) = (i.cx, data_type(i.arg(2), "array-element")?);
    let is_unsized = element.op() == Op::TypeRuntimeArray;
    expect!(i.arg(2), !is_unsized || !cx.is_vulkan(), RUNTIME_ARRAY, "a type that is no runtime array");
    let Some(length) = i.optional(3) else { return Ok(()) };
    length.must_be_constant("array-length", INT)?;
    let sign = 1u64.checked_shl(length.ty().width().wrapping_sub(1)).filter(|_| length.ty().word(3) == 1).unwrap_or(0);
    let is_positive = length.int().is_none_or(|value| value != 0 && value & sign == 0);
    expect!(length, is_positive, "array-length", "a length above 0");
    Ok(())
}

fn structure(i: Inst) -> Check {
    let (cx, ty) = (i.cx, i.cx.ty(i.id()));
    let (count, limit) = (ty.count(), cx.options.limits.struct_members);
    ensure!(i, count <= limit, "limit-struct-members", "it has {count} members, above the limit of {limit}");
    for member in i.args_from(2) {
        let is_unsized = data_type(member, "struct-member")?.op() == Op::TypeRuntimeArray;
        if is_unsized && cx.is_vulkan() {
            let is_last = member.position() + 1 == i.word_count();
            ensure!(member, is_last, RUNTIME_ARRAY, "only the last member can be a runtime array");
            ensure!(i, ty.is_block(), RUNTIME_ARRAY, "a structure with a runtime array must be a Block or BufferBlock");
        }
    }
    Ok(())
}

fn pointer(i: Inst) -> Check {
    expect!(i.arg(3), i.arg(3).as_type().exists(), "pointer-pointee", "a type");
    storage_classes::in_environment(i.arg(2))
}

fn untyped_pointer(i: Inst) -> Check {
    use StorageClass as S;
    let code = "untyped-pointer-class StandaloneSpirv-OpTypeUntypedPointerKHR-11417";
    match S(i.word(2)) {
        _ if !i.cx.is_vulkan() => Ok(()),
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant => Ok(()),
        S::Workgroup => i.needs(code, "an untyped Workgroup pointer", &[Capability::WorkgroupMemoryExplicitLayoutKHR]),
        S::UniformConstant | S::Image => i.needs(code, "an untyped pointer here", &[Capability::DescriptorHeapEXT]),
        _ => Err(i.arg(2).expected(code, "a storage class with an explicit layout")),
    }
}

fn forward_pointer(i: Inst) -> Check {
    let pointer = i.arg(1).as_type();
    expect!(i.arg(1), pointer.op() == Op::TypePointer, "forward-pointer", "an OpTypePointer");
    expect!(i.arg(2), pointer.word(2) == i.word(2), "forward-pointer", "the storage class of {pointer}");
    expect!(i.arg(1), pointer.pointee().is_struct(), "forward-pointer", "a pointer to a structure");
    let is_first = !i.cx.is_announced_before(i.word(1), i.index());
    ensure!(i, is_first, "type-duplicate", "{pointer} has an OpTypeForwardPointer already");
    let is_allowed = !i.cx.is_vulkan() || i.word(2) == StorageClass::PhysicalStorageBuffer.0;
    let code = "forward-pointer StandaloneSpirv-OpTypeForwardPointer-04711";
    expect!(i.arg(2), is_allowed, code, "PhysicalStorageBuffer");
    Ok(())
}

fn function(i: Inst) -> Check {
    expect!(i.arg(2), i.arg(2).as_type().exists(), "function-type-operand", "a type");
    i.args_from(3).try_for_each(|parameter| data_type(parameter, "function-type-operand").map(drop))?;
    let (count, limit) = (i.word_count() - 3, i.cx.options.limits.function_arguments);
    ensure!(i, count <= limit as usize, "limit-function-args", "it has {count} parameters, above the limit of {limit}");
    Ok(())
}

fn cooperative_matrix(i: Inst) -> Check {
    let (cx, component) = (i.cx, i.arg(2).as_type());
    expect!(i.arg(2), component.is(NUMBER), "coop-matrix-type", "an integer or float type");
    let capability = match component.def().optional(3).filter(|_| component.is(FLOAT)).map(|arg| FPEncoding(arg.word()))
    {
        Some(FPEncoding::BFloat16KHR) => Some(Capability::BFloat16CooperativeMatrixKHR),
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => Some(Capability::Float8CooperativeMatrixEXT),
        _ => None,
    };
    capability.map_or(Ok(()), |one| i.needs("coop-matrix-type", format_args!("a matrix of {component}"), &[one]))?;
    i.args_from(3).try_for_each(|arg| arg.must_be_constant("coop-matrix-type", INT).map(drop))?;
    let Some(scope) = i.arg(3).int().map(|scope| Scope(scope as u32)) else { return Ok(()) };
    let code = "coop-matrix-scope StandaloneSpirv-Scope-12243";
    expect!(i.arg(3), matches!(scope, Scope::Workgroup | Scope::Subgroup), code, "Workgroup or Subgroup");
    if scope == Scope::Workgroup {
        cx.entry_points().try_for_each(|entry| workgroup_is_sized(i, entry))
    } else {
        Ok(())
    }
}

/// How a matrix is shared out over a workgroup depends on the workgroup's size.
fn workgroup_is_sized(i: Inst, entry: EntryPoint) -> Check {
    let by_id = entry.mode(ExecutionMode::LocalSizeId);
    let has_size = by_id.is_some() || entry.has_mode(ExecutionMode::LocalSize);
    ensure!(i, has_size, "coop-matrix-workgroup", "with the scope Workgroup, {entry} needs LocalSize or LocalSizeId");
    for size in by_id.into_iter().flat_map(|mode| mode.args_from(3)).map(Arg::def) {
        ensure!(i, size.index() < i.index(), "coop-matrix-workgroup", "the workgroup size {size} must come first");
    }
    Ok(())
}

fn buffer(i: Inst) -> Check {
    let is_buffer = matches!(StorageClass(i.word(2)), StorageClass::Uniform | StorageClass::StorageBuffer);
    expect!(i.arg(2), is_buffer, "buffer-type-class", "Uniform or StorageBuffer");
    Ok(())
}

/// What takes all types at once: each is declared once, and structures nest only so deep.
pub fn check(cx: &Context) {
    let may_repeat = cx.has_extension("SPV_VALIDATOR_ignore_type_decl_unique");
    let (mut first, mut depths) = (FxHashMap::default(), Vec::with_capacity(cx.types().len()));
    let limit = cx.options.limits.struct_depth;
    for ty in cx.types() {
        let inner = ty.members().filter_map(|member| depths.get(member.slot())).max().copied();
        let depth = inner.unwrap_or(0) + u32::from(ty.is_struct());
        depths.push(depth);
        if depth > limit {
            let message = format_args!("structures nest {depth} deep here, above the limit of {limit}");
            cx.report(Err(ty.def().fault("limit-struct-depth", message)));
        }
        let is_aggregate = ty.is_array() || ty.is_struct() || ty.op() == Op::TypeNodePayloadArrayAMDX;
        if ty.exists() && !is_aggregate && !ty.is_pointer() && !may_repeat {
            let earlier = *first.entry((ty.op().0, &ty.def().words()[2..])).or_insert(ty);
            if earlier != ty {
                cx.report(Err(ty.def().fault("type-duplicate", format_args!("{earlier} is this type already"))));
            }
        }
    }
}
