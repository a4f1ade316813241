//! The interface of an entry point: what it must list, what it may, and what may be listed together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::has_built_in_members;
use super::static_use::entry_points_using;
use crate::prelude::{Decoration as D, ExecutionModel as Model, StorageClass as Class, *};

pub fn check(cx: &Context) {
    if cx.entry_points().len() == 0 {
        return;
    }
    let mut listed = FxHashSet::default();
    for entry in cx.entry_points() {
        let (mut variables, mut with_repeats) = (Vec::new(), Vec::new());
        for arg in entry.interface() {
            let is_new = listed.insert((entry.inst.index(), arg.word()));
            if !cx.report(may_be_listed(arg, is_new)) {
                continue;
            }
            with_repeats.push(arg.def());
            if is_new {
                variables.push(arg.def());
                cx.report(suits_stage(entry, arg.def()));
            }
        }
        cx.report(single_classes(entry, &variables));
        cx.report(built_ins(entry, &with_repeats));
        cx.report(workgroup_blocks(entry, &variables));
    }
    for variable in cx.variables().filter(|&variable| belongs_in_interface(variable)) {
        cx.report(is_listed(variable, &listed));
    }
}

fn is_input_or_output(variable: Inst) -> bool {
    matches!(variable.storage_class(), Some(Class::Input | Class::Output))
}

fn belongs_in_interface(variable: Inst) -> bool {
    is_input_or_output(variable) || variable.cx.is_at_least(4) && variable.storage_class() != Some(Class::Function)
}

fn may_be_listed(arg: Arg, is_new: bool) -> Check {
    let (variable, lists_all) = (arg.def(), arg.inst.cx.is_at_least(4));
    let wanted = if lists_all { "a global variable" } else { "an Input or Output variable, before SPIR-V 1.4" };
    expect!(arg, variable.is_variable() && belongs_in_interface(variable), "interface-variable", "{wanted}");
    ensure!(arg.inst, is_new || !lists_all, "interface-repeat", "{variable} is listed twice");
    Ok(())
}

fn is_listed(i: Inst, listed: &FxHashSet<(usize, u32)>) -> Check {
    let lists = |entry: EntryPoint| listed.contains(&(entry.inst.index(), i.id()));
    // With one entry point that lists it, as is usual, its uses need not be found.
    if !i.cx.options.allow_unlisted_variables && (i.cx.entry_points().len() > 1 || !i.cx.entry_points().all(lists)) {
        for entry in entry_points_using(i) {
            ensure!(i, lists(entry), "interface-missing", "{entry} uses {i}, so it must list it in its interface");
        }
    }
    if i.cx.is_vulkan() && is_input_or_output(i) {
        let code = "interface-pointer StandaloneSpirv-Input-09557";
        let has_pointer = i.data_type().holds(Holds::PHYSICAL_POINTER);
        ensure!(i, !has_pointer, code, "{i} passes a PhysicalStorageBuffer pointer between stages: pass an integer");
    }
    Ok(())
}

fn suits_stage(entry: EntryPoint, i: Inst) -> Check {
    let (cx, ty) = (i.cx, i.data_type());
    let Some(class) = i.storage_class() else { return Ok(()) };
    let has_primitives = cx.has(Capability::MeshShadingEXT) && matches!(entry.model, Model::Fragment | Model::MeshEXT);
    if has_primitives && i.is_decorated(D::PerPrimitiveEXT) {
        let wanted = if entry.model == Model::Fragment { Class::Input } else { Class::Output };
        ensure!(i, class == wanted, "interface-per-primitive", "PerPrimitiveEXT in {entry} is for {}", wanted.name());
    }
    if (entry.model, class) == (Model::MeshEXT, Class::Output) && !i.is_decorated(D::BuiltIn) {
        ensure!(i, ty.is_array(), "interface-mesh-array", "an output of {entry} must be an array, not {ty}");
    }
    if has_built_in_members(ty) {
        let code = "interface-built-in-block StandaloneSpirv-Location-04919";
        ensure!(i, ty.is_decorated(D::Block), code, "{ty} has built-ins and is in an interface, so it needs Block");
    }
    member_offsets(i, class)?;
    if !cx.is_vulkan() {
        return Ok(());
    }
    for (floats, name, code) in [
        (Holds::BFLOAT16, "BFloat16KHR", "interface-float StandaloneSpirv-OpTypeFloat-10370"),
        (Holds::FLOAT8, "8-bit", "interface-float StandaloneSpirv-OpTypeFloat-10823"),
    ] {
        ensure!(i, !(is_input_or_output(i) && ty.holds(floats)), code, "{name} floats cannot pass between stages");
    }
    let is_built_in = i.is_decorated(D::BuiltIn) || has_built_in_members(ty);
    let is_placed = i.is_decorated(D::Location) || i.is_decorated(D::Component);
    let code = "built-in-location StandaloneSpirv-Location-04915";
    ensure!(i, !(is_built_in && is_placed), code, "{i} is a built-in, so it can have no Location or Component");
    interpolation(entry, i, class)
}

/// Between stages, an Offset is only a place in a transform feedback buffer, or in the memory of NVIDIA's tasks.
fn member_offsets(i: Inst, class: Class) -> Check {
    let (cx, ty) = (i.cx, i.data_type());
    let code = match class {
        _ if cx.has(Capability::MeshShadingNV) => return Ok(()),
        Class::Input => "interface-offset StandaloneSpirv-Offset-12509",
        Class::Output if !cx.has(Capability::TransformFeedback) => "interface-offset StandaloneSpirv-Offset-04716",
        _ => return Ok(()),
    };
    let has_one = ty.is_struct() && cx.decorations(ty.id()).iter().any(|decor| decor.kind == D::Offset);
    ensure!(i, !has_one, code, "{ty} has Offsets, which in an interface are only for outputs with TransformFeedback");
    Ok(())
}

fn interpolation(entry: EntryPoint, i: Inst, class: Class) -> Check {
    let code = match (entry.model, class) {
        (Model::Vertex, Class::Input) => "interface-interpolation StandaloneSpirv-Flat-06202",
        (Model::Fragment, Class::Output) => "interface-interpolation StandaloneSpirv-Flat-06201",
        (Model::Fragment, Class::Input) => {
            let ty = i.data_type();
            let is_discrete = ty.is(INT.or_vector()) || ty.is(FLOAT.bits(64));
            let code = "interface-flat StandaloneSpirv-Flat-04744";
            ensure!(i, !is_discrete || i.is_decorated(D::Flat), code, "{ty} is not interpolated, so {i} needs Flat");
            return Ok(());
        }
        _ => return Ok(()),
    };
    for kind in [D::Flat, D::NoPerspective, D::Sample, D::Centroid] {
        ensure!(i, !i.is_decorated(kind), code, "an {} of {entry} cannot be {}", class.name(), kind.name());
    }
    Ok(())
}

/// Storage classes of which an interface has at most one variable.
fn single_classes(entry: EntryPoint, variables: &[Inst]) -> Check {
    let cx = entry.inst.cx;
    let has_banks = cx.has(Capability::PushConstantBanksNV);
    for (class, applies, code) in [
        (Class::TaskPayloadWorkgroupEXT, true, "interface-single"),
        (Class::PushConstant, cx.is_vulkan() && !has_banks, "interface-single StandaloneSpirv-OpVariable-06673"),
        (Class::IncomingRayPayloadKHR, cx.is_vulkan(), "interface-single StandaloneSpirv-IncomingRayPayloadKHR-04700"),
        (Class::HitAttributeKHR, cx.is_vulkan(), "interface-single StandaloneSpirv-HitAttributeKHR-04702"),
        (
            Class::IncomingCallableDataKHR,
            cx.is_vulkan(),
            "interface-single StandaloneSpirv-IncomingCallableDataKHR-04706",
        ),
    ] {
        let count = variables.iter().filter(|variable| variable.storage_class() == Some(class)).count();
        ensure!(
            entry.inst,
            !applies || count <= 1,
            code,
            "{entry} may list one {} variable, not {count}",
            class.name()
        );
    }
    Ok(())
}

fn built_ins(entry: EntryPoint, variables: &[Inst]) -> Check {
    let cx = entry.inst.cx;
    for (class, code) in [
        (Class::Input, "built-in-repeat StandaloneSpirv-OpEntryPoint-09658"),
        (Class::Output, "built-in-repeat StandaloneSpirv-OpEntryPoint-09659"),
    ] {
        let (mut block, mut seen) = (None, FxHashMap::default());
        for &i in variables.iter().filter(|variable| variable.storage_class() == Some(class)) {
            let ty = i.data_type();
            if has_built_in_members(ty)
                && let Some(first) = block.replace(i)
            {
                let message = format_args!("{entry} already has the {} built-ins of {first}", class.name());
                return Err(i.fault("built-in-blocks", message));
            }
            let decorations = cx.decorations(i.id()).iter().chain(cx.decorations(ty.id()));
            for decor in decorations.filter(|decor| cx.is_vulkan() && decor.kind == D::BuiltIn) {
                if let Some(first) = seen.insert(decor.value(), i) {
                    let name = BuiltIn(decor.value()).name();
                    return Err(i.fault(code, format_args!("{entry} already has the built-in {name} in {first}")));
                }
            }
        }
    }
    Ok(())
}

/// SPV_KHR_workgroup_memory_explicit_layout: blocks in Workgroup all lie over the same memory.
fn workgroup_blocks(entry: EntryPoint, variables: &[Inst]) -> Check {
    let cx = entry.inst.cx;
    let shared = variables.iter().filter(|variable| variable.storage_class() == Some(Class::Workgroup));
    let is_block = |variable: &&Inst| variable.data_type().is_decorated(D::Block);
    if let Some(i) = shared.clone().find(|i| i.op() == Op::UntypedVariableKHR && !is_block(i))
        && cx.has(Capability::Shader)
    {
        return Err(
            i.fault("workgroup-block", format_args!("{i} is untyped and in Workgroup, so it must hold a Block"))
        );
    }
    let Some(&block) = shared.clone().find(is_block) else { return Ok(()) };
    block.needs("workgroup-block", "a Block in Workgroup", &[Capability::WorkgroupMemoryExplicitLayoutKHR])?;
    if cx.has(Capability::UntypedPointersKHR) {
        return Ok(());
    }
    let has_several = shared.clone().nth(1).is_some();
    for i in shared {
        ensure!(
            i,
            is_block(&i),
            "workgroup-block",
            "{entry} has the Workgroup block {block}, so {i} must be a block too"
        );
        let is_marked = !has_several || i.is_decorated(D::Aliased);
        ensure!(i, is_marked, "workgroup-aliased", "{entry} has several Workgroup blocks, so {i} needs Aliased");
    }
    Ok(())
}
