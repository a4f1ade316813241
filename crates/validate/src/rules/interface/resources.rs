//! The decorations that Vulkan asks of variables: blocks, bindings and push constants.

use rustc_hash::FxHashMap;

use super::static_use::entry_points_using;
use crate::prelude::{Decoration as D, StorageClass as Class, *};

pub fn check(cx: &Context) {
    if !cx.is_vulkan() {
        return;
    }
    let mut push_constants = FxHashMap::default();
    for variable in cx.variables() {
        let Some(class) = variable.storage_class() else { continue };
        cx.report(
            block(variable, class).and_then(|()| binding(variable, class)).and_then(|()| invariant(variable, class)),
        );
        if class == Class::PushConstant && !cx.has(Capability::PushConstantBanksNV) {
            cx.report(sole_push_constant(variable, &mut push_constants));
        }
    }
}

fn block(i: Inst, class: Class) -> Check {
    let held = i.data_type();
    let ty = held.without_array();
    if !ty.is_struct() {
        return Ok(());
    }
    let (is_block, is_buffer_block) = (ty.is_decorated(D::Block), ty.is_decorated(D::BufferBlock));
    match class {
        Class::Uniform => {
            let code = "resource-block StandaloneSpirv-Uniform-06676";
            ensure!(i, is_block || is_buffer_block, code, "{ty} is in Uniform, so it needs Block or BufferBlock");
        }
        Class::StorageBuffer | Class::PushConstant => {
            let code = "resource-block StandaloneSpirv-PushConstant-06675";
            ensure!(i, is_block && !is_buffer_block, code, "{ty} is in {}, so it needs Block", class.name());
        }
        _ => {}
    }
    Ok(())
}

pub fn is_heap(variable: Inst) -> bool {
    variable.op() == Op::UntypedVariableKHR && variable.heap().is_some()
}

fn binding(i: Inst, class: Class) -> Check {
    let code = match class {
        // Legalization removes what is unused.
        _ if i.cx.options.before_hlsl_legalization && entry_points_using(i).is_empty() => return Ok(()),
        Class::Uniform | Class::UniformConstant | Class::StorageBuffer if !is_heap(i) => {
            "resource-binding StandaloneSpirv-UniformConstant-06677"
        }
        _ => return Ok(()),
    };
    for kind in [D::DescriptorSet, D::Binding] {
        ensure!(i, i.is_decorated(kind), code, "{i} is in {}, so it needs a {}", class.name(), kind.name());
    }
    Ok(())
}

fn invariant(i: Inst, class: Class) -> Check {
    let has_it = |id| i.cx.decorations(id).iter().any(|decor| decor.kind == D::Invariant);
    ensure!(
        i,
        matches!(class, Class::Input | Class::Output) || !(has_it(i.id()) || has_it(i.data_type().id())),
        "decoration-class StandaloneSpirv-Invariant-04677",
        "Invariant is for the storage class Input or Output, but {i} is in {}",
        class.name()
    );
    Ok(())
}

/// `used` has, by the function of an entry point, the push constant that it uses.
fn sole_push_constant<'c>(i: Inst<'c>, used: &mut FxHashMap<u32, Inst<'c>>) -> Check {
    for entry in entry_points_using(i) {
        let first = *used.entry(entry.function).or_insert(i);
        let code = "push-constant-use StandaloneSpirv-OpEntryPoint-06674";
        ensure!(i, first == i, code, "{entry} may use one push constant, but it uses {first} and {i}");
    }
    Ok(())
}
