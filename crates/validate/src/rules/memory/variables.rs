//! Variables, typed and untyped: what each storage class can hold.

use StorageClass as S;

use super::logical_pointers::{VARIABLE, has_logical_pointers, may_vary};
use super::storage_classes::{in_environment, stores_narrow};
use crate::prelude::*;

pub const RULES: Rules = &[(&[Op::Variable, Op::UntypedVariableKHR], variable)];

const RUNTIME_ARRAY: &str = "variable-runtime-array StandaloneSpirv-OpTypeRuntimeArray-04680";

fn variable(i: Inst) -> Check {
    let (cx, class, ty) = (i.cx, StorageClass(i.word(3)), i.data_type());
    let is_typed = i.op() == Op::Variable;
    let pointer = if is_typed { Op::TypePointer } else { Op::TypeUntypedPointerKHR };
    expect!(i.result(), i.ty().op() == pointer, "variable-type", "an {}", pointer.name());
    storage_class(i, class)?;
    if !is_typed {
        data_type(i, class)?;
    }
    i.optional(if is_typed { 4 } else { 5 }).map_or(Ok(()), |value| initializer(value, class, ty))?;
    if ty.holds(Holds::BOOL) {
        booleans(i, class, ty)?;
    }
    if ty.holds(Holds::POINTER) && has_logical_pointers(cx) && !cx.relaxes_logical_pointers() {
        held_pointers(i, class, ty)?;
    }
    if cx.has(Capability::Shader) && ty.holds(Holds::INT8 | Holds::INT16 | Holds::FLOAT16) {
        narrow_numbers(i, class, ty)?;
    }
    if matches!(class, S::Function | S::Private) {
        return if cx.is_vulkan() { runtime_array(i, class, ty) } else { Ok(()) };
    }
    shared_contents(i, class, ty)?;
    match class {
        S::TileAttachmentQCOM => tile_attachment(i, ty),
        S::TileImageEXT if ty.exists() => tile_image(i, ty),
        _ if cx.is_vulkan() && ty.exists() => in_vulkan(i, class, ty),
        _ => Ok(()),
    }
}

fn storage_class(i: Inst, class: StorageClass) -> Check {
    let arg = i.arg(3);
    expect!(arg, i.storage_class() == Some(class), "variable-class", "the storage class of {}", i.ty());
    in_environment(arg)?;
    let is_real = !matches!(class, S::Generic | S::PhysicalStorageBuffer);
    ensure!(arg, is_real, "variable-class", "only pointers are in {}, never variables", class.name());
    let wanted = if class == S::Function { "a class other than Function, outside functions" } else { "Function" };
    expect!(arg, (class == S::Function) == i.function().is_some(), "variable-class", "{wanted}");
    Ok(())
}

fn data_type(i: Inst, class: StorageClass) -> Check {
    if let Some(arg) = i.optional(4) {
        expect!(arg, arg.as_type().exists(), "variable-data-type", "a type");
        return Ok(());
    }
    let is_allocated = matches!(class, S::Function | S::Private | S::Workgroup);
    ensure!(i, !is_allocated, "variable-data-type", "a {} variable needs a Data Type", class.name());
    if i.cx.is_vulkan() {
        let code = "variable-data-type StandaloneSpirv-OpUntypedVariableKHR-11167";
        ensure!(i, class == S::UniformConstant, code, "in Vulkan, a {} variable needs a Data Type", class.name());
        let code = "variable-data-type StandaloneSpirv-OpUntypedVariableKHR-11347";
        ensure!(i, i.heap().is_some(), code, "in Vulkan, only a descriptor heap may lack a Data Type");
    }
    Ok(())
}

fn initializer(value: Arg, class: StorageClass, ty: Ty) -> Check {
    let (cx, source) = (value.inst.cx, value.def());
    let is_global = source.is_variable() && source.word(3) != S::Function.0;
    expect!(value, source.is_constant() || is_global, "variable-initializer", "a constant or a global variable");
    value.must_have_type("variable-initializer", ty)?;
    if cx.is_vulkan() && class == S::Workgroup {
        let code = "variable-initializer StandaloneSpirv-OpVariable-04734";
        expect!(value, source.op() == Op::ConstantNull, code, "an OpConstantNull, for a Workgroup variable");
    }
    let takes_one = match class {
        S::Output | S::Private | S::Function | S::Workgroup => true,
        S::Input | S::TaskPayloadWorkgroupEXT | S::HitObjectAttributeNV | S::HitObjectAttributeEXT => false,
        _ => !cx.is_vulkan(),
    };
    let code = "variable-initializer StandaloneSpirv-OpVariable-04651";
    ensure!(value, takes_one, code, "a {} variable cannot have one", class.name());
    Ok(())
}

/// A Boolean has no bits that the outside could see.
fn booleans(i: Inst, class: StorageClass, ty: Ty) -> Check {
    let is_built_in = |id| i.cx.decorations(id).iter().any(|decor| decor.kind == Decoration::BuiltIn);
    match class {
        S::Input | S::Output => {
            let is_allowed = is_built_in(i.id()) || is_built_in(ty.without_arrays().id());
            let code = "variable-boolean StandaloneSpirv-Input-07290";
            ensure!(i, is_allowed, code, "an {} variable can hold a Boolean only if it is a built-in", class.name());
        }
        S::Workgroup
        | S::CrossWorkgroup
        | S::Private
        | S::Function
        | S::UniformConstant
        | S::RayPayloadKHR
        | S::IncomingRayPayloadKHR
        | S::HitAttributeKHR
        | S::CallableDataKHR
        | S::IncomingCallableDataKHR
        | S::TaskPayloadWorkgroupEXT
        | S::HitObjectAttributeNV
        | S::HitObjectAttributeEXT
        | S::NodePayloadAMDX => {}
        _ => return Err(i.fault("variable-boolean", format_args!("a {} variable cannot hold a Boolean", class.name()))),
    }
    Ok(())
}

fn held_pointers(i: Inst, class: StorageClass, ty: Ty) -> Check {
    let widest = if ty.holds(Holds::WORKGROUP_POINTER) { S::Workgroup } else { S::StorageBuffer };
    let is_variable = !ty.holds(Holds::FIXED_POINTER) && may_vary(i.cx, widest);
    ensure!(
        i,
        is_variable,
        "variable-pointer",
        "it holds {ty}, but of logical pointers, variables hold only {VARIABLE}"
    );
    let is_private = matches!(class, S::Function | S::Private);
    ensure!(i, is_private, "variable-pointer", "only Function and Private variables can hold logical pointers");
    Ok(())
}

fn narrow_numbers(i: Inst, class: StorageClass, ty: Ty) -> Check {
    let lacks = |holds, capability| ty.holds(holds) && !i.cx.has(capability);
    let lacks_16 = lacks(Holds::INT16, Capability::Int16)
        || lacks(Holds::FLOAT16, Capability::Float16) && !ty.holds(Holds::BFLOAT16);
    let is_buffer_block = ty.without_arrays().is_decorated(Decoration::BufferBlock);
    for (width, is_lacking) in [(16, lacks_16), (8, lacks(Holds::INT8, Capability::Int8))] {
        let is_allowed = !is_lacking || stores_narrow(i.cx, class, width, is_buffer_block && width == 16);
        let name = class.name();
        ensure!(i, is_allowed, "variable-small-type", "no capability lets a {name} variable hold {width}-bit numbers");
    }
    Ok(())
}

/// What only Function and Private variables can hold.
fn shared_contents(i: Inst, class: StorageClass, ty: Ty) -> Check {
    let cx = i.cx;
    let is_buffer = matches!(class, S::Uniform | S::StorageBuffer | S::PushConstant | S::ShaderRecordBufferKHR);
    let is_laid_out = is_buffer || class == S::Workgroup && ty.is_decorated(Decoration::Block);
    let (what, code) = match () {
        () if ty.holds(Holds::SUB_BYTE_FLOAT) => ("floats of fewer than 8 bits", "variable-contents"),
        () if ty.holds(Holds::COOPERATIVE_MATRIX) => ("cooperative matrices", "variable-contents"),
        () if !cx.is_vulkan() => return Ok(()),
        () if ty.holds(Holds::VECTOR_BY_ID) && !cx.has(Capability::LongVectorEXT) => {
            ("cooperative vectors", "variable-contents")
        }
        () if ty.holds(Holds::UNSIZED_VECTOR) && is_laid_out => {
            ("vectors that a specialization constant sizes", "variable-contents StandaloneSpirv-Function-12294")
        }
        () if ty.holds(Holds::LONG_VECTOR) && !is_buffer && class != S::Workgroup => {
            ("vectors of more than four components", "variable-contents StandaloneSpirv-Type-12297")
        }
        () => return Ok(()),
    };
    Err(i.fault(code, format_args!("a {} variable cannot hold {what}, but this holds {ty}", class.name())))
}

fn in_vulkan(i: Inst, class: StorageClass, ty: Ty) -> Check {
    let element = ty.without_array();
    let is_handle = matches!(
        element.op(),
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR | Op::TypeTensorARM
    );
    let (fits, code, wanted) = match class {
        S::PushConstant => (ty.is_struct(), "variable-resource StandaloneSpirv-PushConstant-06808", "a structure"),
        S::Uniform | S::StorageBuffer => {
            (element.is_struct(), "variable-resource StandaloneSpirv-Uniform-06807", "a structure or an array of them")
        }
        S::UniformConstant => (
            is_handle,
            "variable-resource StandaloneSpirv-UniformConstant-04655",
            "an image, sampler, acceleration structure or tensor, or an array of them",
        ),
        _ => (true, "", ""),
    };
    ensure!(i, fits, code, "in Vulkan, a {} variable holds {wanted}, but this holds {ty}", class.name());
    runtime_array(i, class, ty)
}

fn runtime_array(i: Inst, class: StorageClass, ty: Ty) -> Check {
    if ty.op() == Op::TypeRuntimeArray {
        i.needs(RUNTIME_ARRAY, "a variable that is a runtime array", &[Capability::RuntimeDescriptorArray])?;
        let is_resource = matches!(class, S::StorageBuffer | S::Uniform | S::UniformConstant);
        ensure!(i, is_resource, RUNTIME_ARRAY, "a {} variable cannot be a runtime array", class.name());
    } else if ty.holds(Holds::RUNTIME_ARRAY) && ty.members().any(|member| member.op() == Op::TypeRuntimeArray) {
        let is_allowed = match class {
            S::StorageBuffer => ty.is_decorated(Decoration::Block),
            S::Uniform => ty.is_block(),
            _ => false,
        };
        ensure!(i, is_allowed, RUNTIME_ARRAY, "only a block in StorageBuffer or Uniform can end in a runtime array");
    }
    Ok(())
}

fn tile_attachment(i: Inst, ty: Ty) -> Check {
    if ty.op() == Op::TypeImage {
        let code = "tile-attachment StandaloneSpirv-OpTypeImage-10693";
        ensure!(i, ty.word(3) == Dim::_2D.0, code, "a tile attachment must be a 2D image");
        let code = "tile-attachment StandaloneSpirv-OpTypeImage-10694";
        ensure!(i, matches!(ty.word(7), 1 | 2), code, "a tile attachment must have Sampled 1 or 2");
        let loads = i.uses().map(|used| used.inst).filter(|user| user.op() == Op::Load);
        let query = loads.flat_map(Inst::uses).find(|used| used.inst.name().starts_with("OpImageQuery"));
        let code = "tile-attachment StandaloneSpirv-TileAttachmentQCOM-10697";
        query.map_or(Ok(()), |used| Err(used.fault(code, "a tile attachment cannot be queried")))?;
    }
    let is_bound = i.is_decorated(Decoration::DescriptorSet) && i.is_decorated(Decoration::Binding);
    let code = "tile-attachment StandaloneSpirv-TileAttachmentQCOM-10695";
    ensure!(i, is_bound, code, "a tile attachment needs a DescriptorSet and a Binding");
    let code = "tile-attachment StandaloneSpirv-TileAttachmentQCOM-10696";
    ensure!(i, !i.is_decorated(Decoration::Component), code, "a tile attachment cannot have a Component");
    Ok(())
}

fn tile_image(i: Inst, ty: Ty) -> Check {
    let image = ty.without_arrays();
    let is_tile = image.op() == Op::TypeImage && image.word(3) == Dim::TileImageDataEXT.0;
    let code = "tile-image StandaloneSpirv-None-08724";
    ensure!(i, is_tile, code, "a TileImageEXT variable holds images of the Dim TileImageDataEXT, not {ty}");
    let is_placed = !i.cx.is_vulkan() || i.is_decorated(Decoration::Location);
    ensure!(i, is_placed, "tile-image StandaloneSpirv-TileImageEXT-08723", "a tile image needs a Location");
    Ok(())
}

pub fn check_counts(cx: &Context) {
    let limits = &cx.options.limits;
    let kinds = [(true, limits.local_variables, "local"), (false, limits.global_variables, "global")];
    for (is_local, limit, kind) in kinds.into_iter().filter(|kind| (kind.1 as usize) < cx.module.instructions().len()) {
        if let Some(i) = cx.variables().filter(|i| (i.word(3) == S::Function.0) == is_local).nth(limit as usize) {
            cx.report(Err(
                i.fault("limit-variables", format_args!("the module has more than {limit} {kind} variables"))
            ));
        }
    }
}
