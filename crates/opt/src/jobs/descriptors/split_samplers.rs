//! Replaces each combined image and sampler by an image and a sampler with the same decorations.
//!
//! Whatever only holds or passes one is done twice, once for each half, and the halves are joined again just before
//! each instruction that samples.

use super::obstacle;
use crate::jobs::prelude::*;

const CODE: &str = "split-sampler";

pub fn run(module: &mut Module) -> Outcome {
    // For each sampled image type, and each array of it and pointer to it: the image type.
    let images = ByType::new(module, |images, ty| match module.made_by(ty) {
        (Op::TypeSampledImage, &[image]) => image,
        (Op::TypeArray | Op::TypeRuntimeArray, &[inner, ..]) | (Op::TypePointer, &[_, inner]) => images.of(inner),
        _ => 0,
    });
    let instructions: Vec<Inst> = module.instructions().collect();
    let is_combined = |module: &Module, inst| images.of(module.result_type(inst)) != 0;
    let is_source =
        |&inst: &Inst| matches!(module.op(inst), Op::Variable | Op::FunctionParameter) && is_combined(module, inst);
    if !instructions.iter().any(is_source) {
        return Ok(());
    }
    let (mut halves, mut names) = (FxHashMap::default(), Names::new(module));
    for &inst in &instructions {
        check(module, &images, inst)?;
        match (module.op(inst), module.operands(inst)) {
            (Op::SampledImage, &[image, sampler]) if module.type_of(image) == images.of(module.result_type(inst)) => {
                halves.insert(module.result(inst), [image, sampler]);
            }
            (op, _) if only_passes(op) && is_combined(module, inst) => {
                let (id, new) = (module.result(inst), [module.new_id(), module.new_id()]);
                for (half, suffix) in new.into_iter().zip(["_image", "_sampler"]) {
                    module.copy_decorations(id, half, |_| true);
                    names.derive(module, id, half, suffix.as_bytes());
                }
                halves.insert(id, new);
            }
            _ => {}
        }
    }
    let mut splitter = Splitter { module, images, halves, insertions: Insertions::default() };
    instructions.iter().try_for_each(|&inst| splitter.rewrite(inst))?;
    let Splitter { images, halves, insertions, .. } = splitter;
    insertions.apply(module);
    list_parts(module, &halves.iter().map(|(&id, halves)| (id, halves.to_vec())).collect());
    for inst in instructions {
        let is_old = match module.op(inst) {
            Op::SampledImage | Op::TypeSampledImage => false,
            Op::TypeFunction => module.ids(inst).any(|ty| images.of(ty) != 0),
            _ => halves.contains_key(&module.result(inst)) || images.of(module.result(inst)) != 0,
        };
        if is_old {
            module.remove(inst);
        }
    }
    module.order_globals();
    Ok(())
}

#[rustfmt::skip]
fn only_passes(op: Op) -> bool {
    is_chain(op) || matches!(op,
        Op::Variable | Op::FunctionParameter | Op::Load | Op::Store | Op::CopyMemory | Op::CopyObject | Op::Phi
        | Op::Select | Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct | Op::Undef | Op::ConstantNull)
}

fn check(module: &Module, images: &ByType<Id>, inst: Inst) -> Outcome {
    use StorageClass as S;
    let place = match (module.op(inst), module.operands(inst)) {
        (Op::TypeStruct, members) if members.iter().any(|&member| images.of(member) != 0) => "in the structure",
        (Op::Function, _) if images.of(module.result_type(inst)) != 0 => "as the result of",
        (Op::Variable, &[class, ..])
            if images.of(module.result_type(inst)) != 0
                && !matches!(S(class), S::UniformConstant | S::Function | S::Private) =>
        {
            "in the storage class of"
        }
        _ => return Ok(()),
    };
    let name = Names::new(module).show(module.result(inst));
    Err(Diagnostic::error(CODE, format!("a combined image and sampler cannot be split {place} {name}")))
}

struct Splitter<'m> {
    module: &'m mut Module,
    images: ByType<Id>,
    /// The image and the sampler of each combined value.
    halves: FxHashMap<Id, [Id; 2]>,
    insertions: Insertions,
}

impl Splitter<'_> {
    fn half_types(&mut self, ty: Id) -> [Id; 2] {
        let module = &mut *self.module;
        let (class, held) = match module.ty(ty) {
            Type::Pointer { class, pointee } => (Some(class), pointee),
            _ => (None, ty),
        };
        let arrays = dimensions(module, held).0;
        [self.images.of(ty), module.declare(Op::TypeSampler, 0, &[])].map(|element| {
            let held = arrays_of(module, &arrays, element);
            class.map_or(held, |class| module.pointer(class, held))
        })
    }

    fn rewrite(&mut self, inst: Inst) -> Outcome {
        let (op, result) = (self.module.op(inst), self.module.result(inst));
        if op == Op::Function {
            self.rewrite_signature(inst);
        }
        let is_combined = |&id: &Id| self.images.of(self.module.type_of(id)) != 0;
        let combined: Vec<Id> = self.module.ids(inst).filter(is_combined).collect();
        let is_split = only_passes(op) && (self.halves.contains_key(&result) || !combined.is_empty());
        if self.module.described_by(inst).is_some() || matches!(op, Op::EntryPoint | Op::GroupDecorate) {
            return Ok(());
        }
        let whole = combined.iter().find(|id| !self.halves.contains_key(id));
        if let Some(&whole) = whole.filter(|_| is_split || op == Op::FunctionCall) {
            return Err(obstacle(self.module, CODE, whole, inst));
        }
        if is_split {
            self.split(inst);
        } else if op == Op::FunctionCall && !combined.is_empty() {
            let arguments = self.module.operands(inst).iter();
            let arguments = arguments.flat_map(|id| self.halves.get(id).map_or(std::slice::from_ref(id), |both| both));
            let arguments: Vec<Id> = arguments.copied().collect();
            self.module.set_operands(inst, Operand::ids(&arguments));
        } else {
            combined.into_iter().try_for_each(|id| self.join(inst, id))?;
        }
        Ok(())
    }

    fn rewrite_signature(&mut self, function: Inst) {
        let old = self.module.made_by(self.module.operands(function)[1]).1.to_vec();
        let mut new = Vec::new();
        for &ty in &old {
            if self.images.of(ty) == 0 { new.push(ty) } else { new.extend(self.half_types(ty)) }
        }
        if new != old {
            let ty = self.module.declare(Op::TypeFunction, 0, &Operand::ids(&new).collect::<Vec<_>>());
            self.module.set_operand(function, 1, ty);
        }
    }

    fn split(&mut self, inst: Inst) {
        let results = self.halves.get(&self.module.result(inst)).copied();
        let types = results.map_or([0; 2], |_| self.half_types(self.module.result_type(inst)));
        for half in 0..2 {
            let copy = self.module.duplicate(inst, results.map_or(0, |results| results[half]));
            self.module.map_ids(copy, |id| self.halves.get(&id).map_or(id, |halves| halves[half]));
            self.module.set_result_type(copy, types[half]);
            self.insertions.before(self.module, inst).put(copy);
        }
        if results.is_none() {
            self.module.remove(inst);
        }
    }

    fn join(&mut self, user: Inst, id: Id) -> Outcome {
        let is_joined = self.module.made_by(id).0 == Op::SampledImage;
        let Some(&[image, sampler]) = self.halves.get(&id).filter(|_| !is_joined) else { return Ok(()) };
        let ty = self.module.type_of(id);
        if is_mention(self.module, user) {
            redirect(self.module, &[user], id, image);
        } else if self.module.op(user) == Op::Image {
            self.module.reform(user, Op::CopyObject, [Operand::Id(image)]);
        } else if self.module.made_by(ty).0 == Op::TypeSampledImage {
            let joined = self.insertions.before(self.module, user).value(Op::SampledImage, ty, &[image, sampler]);
            self.module.copy_decorations(id, joined, |_| true);
            redirect(self.module, &[user], id, joined);
        } else {
            return Err(obstacle(self.module, CODE, id, user));
        }
        Ok(())
    }
}
