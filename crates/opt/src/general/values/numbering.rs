//! Value numbering, with loads.
//!
//! The walk meets every path into a block before the block, but for back edges. So a clock that ticks at each
//! write, and at each loop header, tells whether memory may have changed since an earlier access.

use std::hash::{Hash, Hasher};

use kferry_base::graph::Dominators;
use kferry_ir::{Effect, Function, Id, Inst};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHasher};

use super::rules::is_commutative;
use crate::general::editor::Editor;
use crate::general::memory::Memory;

/// How far apart two instructions may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Block,
    Function,
}

#[derive(Clone, Copy)]
struct Known {
    value: Id,
    place: u32,
    time: u32,
}

pub struct Numbering {
    reach: Reach,
    /// By the hash of the instruction. The last of each takes the place of earlier ones.
    values: FxHashMap<u64, Known>,
    /// By the pointer.
    contents: FxHashMap<Id, Known>,
    now: u32,
    /// When all memory, shared memory and each of the invocation's own variables last may have changed.
    all_changed: u32,
    shared_changed: u32,
    own_changed: FxHashMap<Id, u32>,
}

impl Numbering {
    pub fn new(reach: Reach, function: &Function) -> Self {
        let values = FxHashMap::with_capacity_and_hasher(function.size() / 2, Default::default());
        let contents = FxHashMap::with_capacity_and_hasher(values.capacity() / 4, Default::default());
        let own_changed = FxHashMap::default();
        Self { reach, values, contents, now: 0, all_changed: 0, shared_changed: 0, own_changed }
    }

    pub fn enter_loop(&mut self) {
        self.all_changed = self.tick();
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    pub fn visit(&mut self, editor: &mut Editor, inst: Inst, place: u32, dominators: &Dominators) {
        let reach = self.reach;
        let is_near = |known: &Known| {
            known.place == place || (reach == Reach::Function && dominators.dominates(known.place, place))
        };
        let (op, id) = (editor.op(inst), editor.result(inst));
        match op {
            Op::Nop
            | Op::Variable
            | Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::SelectionMerge
            | Op::LoopMerge => {}
            Op::Load => {
                let (pointer, memory) = (editor.operands(inst)[0], editor.memory_of(inst));
                let changed = match memory {
                    Memory::Constant => 0,
                    Memory::Own(root) => self.all_changed.max(self.own_changed.get(&root).copied().unwrap_or(0)),
                    Memory::Shared => self.all_changed.max(self.shared_changed),
                    Memory::Unknown => self.now,
                    Memory::Volatile => return self.shared_changed = self.tick(),
                };
                match self.contents.get(&pointer).filter(|known| is_near(known) && known.time >= changed) {
                    Some(known)
                        if editor.type_of(known.value) == editor.result_type(inst)
                            && (known.place == place || !editor.stays_in_its_block(inst))
                            && is_as_precise(editor, known.value, id) =>
                    {
                        editor.replace(inst, known.value);
                    }
                    _ => drop(self.contents.insert(pointer, Known { value: id, place, time: self.now })),
                }
            }
            Op::Store => match (editor.memory_of(inst), self.tick()) {
                (Memory::Own(root), time) => {
                    self.own_changed.insert(root, time);
                    self.contents
                        .insert(editor.operands(inst)[0], Known { value: editor.operands(inst)[1], place, time });
                }
                (Memory::Shared, time) => self.shared_changed = time,
                (_, time) => self.all_changed = time,
            },
            _ => match editor.effect(inst) {
                Effect::Any if editor.is_debug(inst) => {}
                Effect::Any => {
                    self.shared_changed = self.tick();
                    if op == Op::FunctionCall || editor.ids(inst).any(|id| may_point_to_own(editor, id)) {
                        self.all_changed = self.now;
                    }
                }
                Effect::Reads => {}
                effect => {
                    let is_bound = effect == Effect::Convergent || op == Op::Phi;
                    let known = Known { value: id, place, time: self.now };
                    let earlier = self.values.entry(hash(editor, inst)).or_insert(known);
                    // Between two that involve other invocations, none may have left.
                    let holds = if is_bound {
                        earlier.place == place && earlier.time >= self.all_changed.max(self.shared_changed)
                    } else {
                        is_near(earlier)
                    };
                    if earlier.value != id && holds && is_same(editor, earlier.value, inst) {
                        return editor.replace(inst, earlier.value);
                    }
                    *earlier = known;
                    // Invocations that exchange values often rely on each other's writes too.
                    if effect == Effect::Convergent && op != Op::SampledImage {
                        self.shared_changed = self.tick();
                        self.values.entry(hash(editor, inst)).and_modify(|known| known.time = self.now);
                    }
                }
            },
        }
    }
}

fn may_point_to_own(editor: &Editor, id: Id) -> bool {
    let is_own = |class| matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Generic);
    editor.target(id).is_some_and(|target| is_own(target.0)) || editor.made_by(id).0 == Op::Function
}

fn is_as_precise(editor: &Editor, earlier: Id, later: Id) -> bool {
    let is_relaxed = |id| editor.has_decoration(id, Decoration::RelaxedPrecision);
    !is_relaxed(earlier) || is_relaxed(later)
}

fn hash(editor: &Editor, inst: Inst) -> u64 {
    let mut hasher = FxHasher::default();
    (editor.op(inst).0, editor.result_type(inst)).hash(&mut hasher);
    match *editor.operands(inst) {
        [a, b] if is_commutative(editor.op(inst)) => (a.min(b), a.max(b)).hash(&mut hasher),
        ref operands => operands.iter().for_each(|word| word.hash(&mut hasher)),
    }
    hasher.finish()
}

fn is_same(editor: &Editor, earlier: Id, inst: Inst) -> bool {
    let ((op, theirs), ours) = (editor.made_by(earlier), editor.operands(inst));
    let has_same_operands = theirs == ours || (is_commutative(op) && theirs.iter().rev().eq(ours));
    let stated = |id| editor.decorations(id).map(|(_, inst)| editor.stated_by(inst));
    (op == editor.op(inst) && editor.type_of(earlier) == editor.result_type(inst) && has_same_operands)
        && stated(earlier).eq(stated(editor.result(inst)))
}
