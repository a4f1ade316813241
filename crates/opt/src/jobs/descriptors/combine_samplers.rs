//! Turns the images at some bindings into combined images and samplers. A sampler at such a binding goes, and
//! any other is still used where it was.

use kferry_spirv::Version;
use kferry_spirv::spec::Dim;

use super::{Binding, INLINE_FIRST, descriptors, element_op, obstacle};
use crate::jobs::prelude::*;

const CODE: &str = "combine-sampler";

pub fn run(module: &mut Module, bindings: &[Binding]) -> Outcome {
    let wanted: FxHashSet<&Binding> = bindings.iter().collect();
    let mut chosen = descriptors(module);
    chosen.retain(|found| wanted.contains(&found.1));
    let (uses, mut insertions) = (Uses::new(module), Insertions::default());
    // For each image that was loaded, the combined load that it now comes from.
    let mut combined = FxHashMap::default();
    for &(variable, binding) in &chosen {
        if element_op(module, variable) == Op::TypeImage {
            combine(module, &uses, variable, binding, &mut insertions, &mut combined)?;
        }
    }
    for &(variable, _) in &chosen {
        if element_op(module, variable) == Op::TypeSampler {
            remove_sampler(module, &uses, variable, &combined)?;
        }
    }
    insertions.apply(module);
    module.order_globals();
    Ok(())
}

fn combine(
    module: &mut Module,
    uses: &Uses,
    variable: Variable,
    binding: Binding,
    insertions: &mut Insertions,
    combined: &mut FxHashMap<Id, Id>,
) -> Outcome {
    let image = module.without_arrays(variable.ty);
    let &[_, dim, _, _, _, sampled, ..] = module.made_by(image).1 else { return Ok(()) };
    let is_reserved = [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM]
        .into_iter()
        .any(|decoration| module.has_decoration(variable.id, decoration));
    if sampled == 2 || is_reserved || Dim(dim) == Dim::Buffer && module.version >= Version::new(1, 6) {
        return Err(Diagnostic::error(CODE, format!("the image at {binding} is of a kind that cannot be sampled")));
    }
    let sampled_image = module.declare(Op::TypeSampledImage, 0, &[Operand::Id(image)]);
    let retype = |module: &mut Module, inst| {
        let arrays = dimensions(module, module.target(module.result(inst)).map_or(0, |target| target.1)).0;
        let ty = arrays_of(module, &arrays, sampled_image);
        let pointer = module.pointer(variable.class, ty);
        module.set_result_type(inst, pointer);
    };
    retype(module, variable.inst);
    for user in users_through_chains(module, uses, variable.id) {
        match module.op(user) {
            op if is_chain(op) => retype(module, user),
            Op::Load if module.result_type(user) == image => {
                let load = insertions.before(module, user).copy(user);
                module.set_result_type(load, sampled_image);
                module.reform(user, Op::Image, [Operand::Id(module.result(load))]);
                combined.insert(module.result(user), module.result(load));
            }
            _ if is_mention(module, user) => {}
            _ => return Err(obstacle(module, CODE, variable.id, user).with_advice(INLINE_FIRST)),
        }
    }
    Ok(())
}

fn remove_sampler(module: &mut Module, uses: &Uses, sampler: Variable, combined: &FxHashMap<Id, Id>) -> Outcome {
    let mut users = users_through_chains(module, uses, sampler.id);
    users.retain(|&user| !is_mention(module, user));
    for &user in users.iter().filter(|&&user| !is_chain(module.op(user))).collect::<Vec<_>>() {
        if module.op(user) != Op::Load {
            return Err(obstacle(module, CODE, sampler.id, user).with_advice(INLINE_FIRST));
        }
        let loaded = module.result(user);
        for &pair in uses.of(loaded) {
            if is_mention(module, pair) {
                continue;
            }
            let image = module.ids(pair).next().filter(|_| module.op(pair) == Op::SampledImage);
            let own = image.and_then(|image| combined.get(&image).copied());
            let Some(load) = own.filter(|&load| source_of(module, load) == source_of(module, loaded)) else {
                let advice = "a sampler can go only if it samples nothing but the image at its own binding and index";
                return Err(obstacle(module, CODE, sampler.id, pair).with_advice(advice));
            };
            let id = module.result(pair);
            keep_non_uniform(module, id, load);
            redirect(module, uses.of(id), id, load);
            module.remove(pair);
        }
    }
    for id in users.iter().map(|&user| module.result(user)).chain([sampler.id]).collect::<Vec<_>>() {
        remove_mentioned(module, id, uses.of(id));
    }
    Ok(())
}

/// The binding that a load is from, and the indexes into it: a constant's value, or else its id.
fn source_of(module: &Module, load: Id) -> (Option<Binding>, Vec<Result<u64, Id>>) {
    let (mut pointer, mut indexes) = (module.made_by(load).1[0], Vec::new());
    while let (Op::AccessChain | Op::InBoundsAccessChain, [base, own @ ..]) = module.made_by(pointer) {
        indexes.extend(own.iter().rev().map(|&index| module.constant_bits(index).ok_or(index)));
        pointer = *base;
    }
    (Binding::of(module, pointer), indexes)
}
