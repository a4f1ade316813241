//! The memory model, and entry points: their functions, names and execution models.

use rustc_hash::FxHashSet;

use crate::prelude::{ExecutionModel as Model, *};

pub const RULES: Rules = &[(&[Op::MemoryModel], memory_model)];

fn memory_model(i: Inst) -> Check {
    let (cx, addressing) = (i.cx, AddressingModel(i.word(1)));
    if cx.has(Capability::VulkanMemoryModel) {
        let is_vulkan = MemoryModel(i.word(2)) == MemoryModel::Vulkan;
        expect!(i.arg(2), is_vulkan, "memory-model", "Vulkan, since the capability VulkanMemoryModel is declared");
    }
    let is_physical = matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
    if cx.is_opencl() {
        expect!(i.arg(1), is_physical, "addressing-model", "Physical32 or Physical64 in OpenCL");
        expect!(i.arg(2), MemoryModel(i.word(2)) == MemoryModel::OpenCL, "memory-model", "OpenCL");
    } else if cx.is_vulkan() {
        let code = "addressing-model StandaloneSpirv-None-04635";
        expect!(i.arg(1), !is_physical, code, "Logical or PhysicalStorageBuffer64 in Vulkan");
    }
    Ok(())
}

pub fn check(cx: &Context) {
    let may_have_none = cx.has_any(&[Capability::Linkage, Capability::GraphARM]);
    if cx.entry_points().len() == 0 && !may_have_none {
        cx.report(Err(cx.fault("entry-missing", "a module needs an entry point, or the capability Linkage")));
    }
    let called: FxHashSet<u32> = cx.functions().iter().flat_map(|function| &function.callees).copied().collect();
    let mut names = FxHashSet::default();
    for entry in cx.entry_points() {
        cx.report(function(entry, &called).and_then(|()| unique_name(entry, &mut names)).and_then(|()| model(entry)));
    }
    let first_of = |models: [Model; 2]| cx.entry_points().find(|entry| models.contains(&entry.model));
    if let Some((ext, nv)) = first_of([Model::TaskEXT, Model::MeshEXT]).zip(first_of([Model::TaskNV, Model::MeshNV]))
        && cx.is_vulkan()
    {
        let message = format_args!("{nv} cannot share a module with {ext}");
        cx.report(Err(nv.inst.fault("entry-mesh-mix StandaloneSpirv-MeshEXT-07102", message)));
    }
}

fn function(entry: EntryPoint, called: &FxHashSet<u32>) -> Check {
    let (i, function) = (entry.inst, entry.inst.cx.def(entry.function));
    ensure!(i, function.op() == Op::Function, "entry-function", "{entry} names {function}, which is no function");
    let code = "entry-signature StandaloneSpirv-None-04633";
    let has_parameters = function.arg(4).def().word_count() > 3;
    ensure!(i, entry.model == Model::Kernel || !has_parameters, code, "{entry} may have no parameters");
    ensure!(i, function.ty().is_void(), code, "{entry} must return void, not {}", function.ty());
    ensure!(
        i,
        !called.contains(&entry.function),
        "entry-called",
        "{function} is an entry point, so it cannot be called"
    );
    let has_linkage = function.is_decorated(Decoration::LinkageAttributes);
    ensure!(i, !has_linkage, "entry-linkage", "{function} is an entry point, so it can have no LinkageAttributes");
    Ok(())
}

/// Conditional entry points are variants of one another, and so may share a name.
fn unique_name(entry: EntryPoint, names: &mut FxHashSet<(u32, String)>) -> Check {
    let is_unique = entry.inst.op() != Op::EntryPoint || names.insert((entry.model.0, entry.inst.string()));
    ensure!(entry.inst, is_unique, "entry-name", "{entry} is declared twice");
    Ok(())
}

fn model(entry: EntryPoint) -> Check {
    let cx = entry.inst.cx;
    if cx.is_vulkan() && cx.has(Capability::TileShadingQCOM) {
        ensure!(
            entry.inst,
            matches!(entry.model, Model::Fragment | Model::GLCompute),
            "entry-tile-shading StandaloneSpirv-TileShadingQCOM-10686",
            "the capability TileShadingQCOM is only for Fragment and GLCompute, but the module has {entry}"
        );
    }
    Ok(())
}
