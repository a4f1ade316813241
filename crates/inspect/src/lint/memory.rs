//! What a difference in a loaded value may come from. A function's variables are followed back to the writes that can
//! reach the load, so code needs no optimization to be understood. What is written through a pointer that cannot be
//! traced to its variable is missed.

use kferry_ir::{Id, Inst};
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::FxHashMap;

use super::code::{Code, Site};
use super::divergence::{Context, Question, Reason, Search};
use super::places::{Access, Path, accesses};

/// For each variable and parameter, the instructions that may write to it, in the module's order.
pub struct Writers(FxHashMap<Id, Vec<Inst>>);

impl Writers {
    pub fn new(code: &Code) -> Self {
        let mut writers = FxHashMap::<Id, Vec<Inst>>::default();
        for inst in code.live() {
            for (place, _) in accesses(code.module, &code.places, inst).filter(|used| used.1 == Access::Write) {
                writers.entry(place.root).or_default().push(inst);
            }
        }
        Self(writers)
    }

    fn of(&self, root: Id) -> &[Inst] {
        self.0.get(&root).map_or(&[], Vec::as_slice)
    }
}

impl Search<'_> {
    /// Asks about a part of what `pointer` points to, just before `inst`.
    pub fn load(&mut self, context: Context, inst: Inst, pointer: Id, part: Path, reason: Reason) {
        let (code, module) = (self.code, self.code.module);
        self.ask_value(context, pointer, Path::default(), reason);
        let place = code.places.of(pointer);
        let (root, path) = place.map_or((0, Path::default()), |place| (place.root, place.path_to(part)));
        let Some(((class, _), site)) = module.target(root).or(module.target(pointer)).zip(code.site(inst)) else {
            return;
        };
        match class {
            StorageClass::Function | StorageClass::Generic | StorageClass::Private if root == 0 => {}
            StorageClass::Private if module.made_by(root).0 == Op::Variable => {
                self.ask(Question::Private(root, path), reason)
            }
            StorageClass::Function | StorageClass::Generic | StorageClass::Private => {
                self.ask(Question::Held(context, inst, root, path), reason);
            }
            _ => {
                let wide = self.wide[site.function as usize];
                if let Some(why) = self.group.memory_difference(module, class, root, path, wide) {
                    self.ask(Question::Yes, Reason::Source(inst, why));
                }
            }
        }
    }

    pub fn held(&mut self, context: Context, before: Inst, root: Id, path: Path) {
        let code = self.code;
        let Some(site) = code.site(before) else { return };
        let writers = self.writers.of(root);
        let earlier = writers[..writers.partition_point(|writer| writer.index() < before.index())].last().copied();
        if let Some(writer) = earlier.filter(|&writer| code.site(writer) == Some(site)) {
            if !self.written(context, writer, root, path) {
                self.ask(Question::Held(context, writer, root, path), Reason::None);
            }
            return;
        }
        let body = code.body(site);
        let sources = body.flow.predecessors.successors(site.block);
        // A loop that gathers into the variable is presumed to run, so what was there before it does not count.
        let later = writers[writers.partition_point(|writer| writer.index() < before.index())..].first();
        let gathers = later.zip(sources.last()).is_some_and(|(&writer, &latch)| {
            let is_inside = code.site(writer).is_some_and(|own| own.function == site.function && own.block <= latch);
            let stored = code.module.operands(writer).get(1).filter(|_| code.module.op(writer) == Op::Store);
            is_inside && stored.is_some_and(|&value| self.gathered(value).is_some())
        });
        for &block in
            sources.iter().filter(|&&block| body.is_reachable[block as usize] && (!gathers || block >= site.block))
        {
            self.ask(Question::Held(context, code.terminator(Site { block, ..site }), root, path), Reason::None);
        }
        if site.block == 0 && body.parameters.contains(&root) {
            for (outer, call) in self.callers(context, site) {
                if let Some(argument) = self.argument(call, site, root) {
                    self.load(outer, call, argument, path, Reason::Argument(call));
                }
            }
        }
    }

    pub fn private(&mut self, root: Id, path: Path) {
        for writer in self.writers.of(root).to_vec() {
            self.written(Context::default(), writer, root, path);
        }
    }

    /// Asks about what an instruction writes to this part. Gives whether nothing older is left there.
    fn written(&mut self, context: Context, writer: Inst, root: Id, path: Path) -> bool {
        let (code, module) = (self.code, self.code.module);
        let overlap =
            |pointer| code.places.of(pointer).filter(|place| place.root == root && path.overlaps(&place.path));
        if let Some((callee, inner)) =
            code.callee(writer).and_then(|callee| Some((callee, self.enter(context, writer)?)))
        {
            let (body, mut is_covered) = (&code.bodies[callee as usize], false);
            for (&argument, &parameter) in module.operands(writer)[1..].iter().zip(&body.parameters) {
                let Some(place) = overlap(argument) else { continue };
                // What the callee leaves alone is found again by way of its first block.
                let part = place.covering(path);
                is_covered |= part.is_some();
                for &last in &body.returns {
                    self.ask(Question::Held(inner, last, parameter, part.unwrap_or_default()), Reason::None);
                }
            }
            return is_covered;
        }
        let (op, operands) = (module.op(writer), module.operands(writer));
        let (Op::Store | Op::CopyMemory | Op::CopyMemorySized, &[target, source, ..]) = (op, operands) else {
            module.ids(writer).for_each(|id| self.ask_value(context, id, Path::default(), Reason::Stored(writer)));
            self.ask_reach(context, writer, Reason::Partial(writer));
            return false;
        };
        let Some(place) = overlap(target) else { return false };
        let part = place.covering(path).filter(|_| op != Op::CopyMemorySized);
        if op == Op::Store {
            self.ask_value(context, source, part.unwrap_or_default(), Reason::Stored(writer));
        } else {
            self.load(context, writer, source, part.unwrap_or_default(), Reason::Stored(writer));
        }
        self.ask_value(context, target, Path::default(), Reason::Stored(writer));
        self.ask_reach(context, writer, Reason::Partial(writer));
        part.is_some()
    }
}
