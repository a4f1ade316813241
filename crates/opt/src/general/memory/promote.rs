//! Turns variables that are only loaded and stored whole into values, by the method of Cytron and others.
//! Phis are planned at the iterated dominance frontiers of the stores, and only those that a load needs are made.

use kferry_base::graph::{Dominators, Graph};
use kferry_ir::{Flow, Function, Id, Inst, Operand};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use smallvec::SmallVec;

use super::locals::{Local, Locals};
use crate::general::editor::Editor;

#[derive(Clone, Copy)]
enum Value {
    Undefined,
    Known(Id),
    /// A place in the list of planned phis.
    Phi(usize),
}

struct Phi {
    local: usize,
    place: u32,
    /// 0 until something needs it.
    id: Id,
    inputs: SmallVec<[(Value, u32); 2]>,
}

/// Promotes the variables that `is_chosen` takes.
pub fn promote(editor: &mut Editor, function: &mut Function, is_chosen: impl Fn(&Editor, &Local) -> bool) {
    let locals = Locals::new(editor, function);
    promote_locals(editor, function, &locals, is_chosen);
}

/// Gives whether there were any.
pub fn promote_locals(
    editor: &mut Editor,
    function: &mut Function,
    locals: &Locals,
    is_chosen: impl Fn(&Editor, &Local) -> bool,
) -> bool {
    let is_promoted = |local: &&Local| {
        !local.escapes && local.chains.is_empty() && is_chosen(editor, local) && !chooses_a_buffer(editor, local)
    };
    let locals: Vec<&Local> = locals.all.iter().filter(is_promoted).collect();
    if locals.is_empty() {
        return false;
    }
    let shape = editor.shape(function);
    let (flow, dominators) = (&shape.flow, shape.dominators());
    let mut promoter =
        Promoter { locals: &locals, phis: plan_phis(editor, &locals, flow, dominators), needed: Vec::new() };
    promoter.rename(editor, flow, dominators);
    promoter.make_phis(editor, function, flow, dominators);
    locals.iter().for_each(|local| local.remove(editor));
    editor.settle(function);
    true
}

/// Without `VariablePointers`, no phi may choose between buffers. Slang does it through a variable, which must stay.
fn chooses_a_buffer(editor: &Editor, local: &Local) -> bool {
    let holds_buffer = || {
        matches!(editor.made_by(local.pointee), (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ..])
            if StorageClass(class) == StorageClass::StorageBuffer)
    };
    if !editor.facts.has_pointers_within_buffers || !holds_buffer() {
        return false;
    }
    let stores = local.accesses.iter().filter(|access| editor.op(access.0) == Op::Store);
    let stored = stores.map(|&(store, place)| (editor.operands(store)[1], place));
    let all = local.initializer(editor).map(|first| (first, 0)).into_iter().chain(stored);
    let (roots, places): (Vec<_>, Vec<_>) = all.map(|(pointer, place)| (editor.root(pointer), place)).unzip();
    places.iter().any(|&place| place != places[0]) && roots.iter().any(|&root| root.is_none() || root != roots[0])
}

/// For each block, the joins that it leads to and does not strictly dominate.
fn frontiers(flow: &Flow, dominators: &Dominators) -> Vec<SmallVec<[u32; 2]>> {
    let mut frontiers = vec![SmallVec::new(); flow.successors.node_count()];
    for join in 0..frontiers.len() as u32 {
        for &from in flow.predecessors.successors(join).iter().filter(|&&from| dominators.is_reachable(from)) {
            let mut runner = Some(from);
            while let Some(place) = runner
                .filter(|&place| runner != dominators.parent(join) && frontiers[place as usize].last() != Some(&join))
            {
                frontiers[place as usize].push(join);
                runner = dominators.parent(place);
            }
        }
    }
    frontiers
}

/// In the order of their blocks.
fn plan_phis(editor: &Editor, locals: &[&Local], flow: &Flow, dominators: &Dominators) -> Vec<Phi> {
    let frontiers = frontiers(flow, dominators);
    let (mut phis, mut pending) = (Vec::new(), Vec::new());
    let mut planned_for = vec![usize::MAX; frontiers.len()];
    for (index, local) in locals.iter().enumerate() {
        pending.clear();
        // Most variables are temporaries, whose one store comes before all their loads.
        let mut needs_phis = false;
        for &(access, place) in &local.accesses {
            match (editor.op(access), &pending[..]) {
                (Op::Store, _) if pending.last() != Some(&place) => pending.push(place),
                (Op::Load, [.., last]) if *last == place => {}
                (Op::Load, _) => needs_phis = true,
                _ => {}
            }
        }
        if let [only] = pending[..] {
            let starts_with_store = editor.op(local.accesses[0].0) == Op::Store;
            needs_phis &=
                !(starts_with_store && local.accesses.iter().all(|access| dominators.dominates(only, access.1)));
        }
        while let Some(place) = pending.pop().filter(|_| needs_phis) {
            for &join in &frontiers[place as usize] {
                if std::mem::replace(&mut planned_for[join as usize], index) != index {
                    phis.push(Phi { local: index, place: join, id: 0, inputs: SmallVec::new() });
                    pending.push(join);
                }
            }
        }
    }
    phis.sort_by_key(|phi| phi.place);
    phis
}

struct Promoter<'a> {
    locals: &'a [&'a Local],
    phis: Vec<Phi>,
    needed: Vec<usize>,
}

impl Promoter<'_> {
    /// Walks the dominator tree, and knows what each variable holds on the way.
    fn rename(&mut self, editor: &mut Editor, flow: &Flow, dominators: &Dominators) {
        let count = flow.successors.node_count();
        let children = (0..count as u32).map(|place| dominators.parent(place)).collect::<Graph>().reversed();
        let mut accesses = Vec::with_capacity(self.locals.iter().map(|local| local.accesses.len()).sum());
        for (local, index) in self.locals.iter().zip(0u32..) {
            accesses.extend(local.accesses.iter().map(|&(access, place)| (access, index, place)));
        }
        let accesses_in = Graph::grouping(count, accesses.iter().map(|access| access.2));
        let mut starts = vec![0; count + 1];
        self.phis.iter().for_each(|phi| starts[phi.place as usize + 1] += 1);
        (1..=count).for_each(|place| starts[place] += starts[place - 1]);
        let phis_of = |place: u32| starts[place as usize]..starts[place as usize + 1];

        let first = |local: &&Local| local.initializer(editor).map_or(Value::Undefined, Value::Known);
        let mut held: Vec<Value> = self.locals.iter().map(first).collect();
        let (mut undo, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((place, height)) = pending.pop() {
            undo.drain(height..).rev().for_each(|(local, value): (usize, Value)| held[local] = value);
            for phi in phis_of(place) {
                let local = self.phis[phi].local;
                undo.push((local, std::mem::replace(&mut held[local], Value::Phi(phi))));
            }
            for &number in accesses_in.successors(place) {
                let (access, local) = (accesses[number as usize].0, accesses[number as usize].1 as usize);
                if editor.op(access) == Op::Load {
                    let value = self.id_of(editor, held[local], local);
                    editor.replace(access, value);
                    continue;
                }
                let value = editor.operands(access)[1];
                undo.push((local, std::mem::replace(&mut held[local], Value::Known(value))));
                self.describe(editor, local, value, access);
                editor.remove(access);
            }
            for phi in flow.successors.successors(place).iter().flat_map(|&next| phis_of(next)) {
                let phi = &mut self.phis[phi];
                if phi.inputs.last().is_none_or(|input| input.1 != place) {
                    phi.inputs.push((held[phi.local], place));
                }
            }
            pending.extend(children.successors(place).iter().rev().map(|&child| (child, undo.len())));
        }
    }

    fn id_of(&mut self, editor: &mut Editor, value: Value, local: usize) -> Id {
        match value {
            Value::Undefined => editor.undefined(self.locals[local].pointee),
            Value::Known(id) => id,
            Value::Phi(phi) => {
                if self.phis[phi].id == 0 {
                    self.phis[phi].id = editor.new_id();
                    self.needed.push(phi);
                }
                self.phis[phi].id
            }
        }
    }

    fn describe(&self, editor: &mut Editor, local: usize, value: Id, anchor: Inst) {
        for &declare in &self.locals[local].declares {
            let inst = editor.debug_value(declare, value);
            editor.insert_before(anchor, inst);
        }
    }

    fn make_phis(&mut self, editor: &mut Editor, function: &mut Function, flow: &Flow, dominators: &Dominators) {
        let mut made: Vec<Vec<Inst>> = vec![Vec::new(); function.blocks.len()];
        let mut operands = Vec::new();
        while let Some(phi) = self.needed.pop() {
            let Phi { local, place, id, .. } = self.phis[phi];
            let stubs = flow.predecessors.successors(place).iter().filter(|&&from| !dominators.is_reachable(from));
            operands.clear();
            for (value, from) in std::mem::take(&mut self.phis[phi].inputs)
                .into_iter()
                .chain(stubs.map(|&from| (Value::Undefined, from)))
            {
                operands.extend([self.id_of(editor, value, local), editor.label(&function.blocks[from as usize])]);
            }
            made[place as usize].push(editor.create(Op::Phi, self.locals[local].pointee, id, Operand::ids(&operands)));
            editor.copy_decorations(self.locals[local].id, id, |decoration| decoration == Decoration::RelaxedPrecision);
            if !self.locals[local].declares.is_empty() {
                let block = &function.blocks[place as usize];
                self.describe(editor, local, id, block.code[editor.phi_count(block)]);
            }
        }
        for (block, phis) in function.blocks.iter_mut().zip(made).filter(|(_, phis)| !phis.is_empty()) {
            block.code.splice(0..0, phis);
        }
    }
}
