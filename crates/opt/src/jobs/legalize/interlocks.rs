//! Leaves one critical section on every path through a fragment shader, which holds all that there were.
//!
//! HLSL front ends put a section around each access to a rasterizer-ordered view, and SPIR-V allows one. Where the
//! tightest section would begin or end on an edge between blocks, it grows until it does so inside a block, so the
//! control flow never changes.

use kferry_base::graph::Graph;
use kferry_ir::{Flow, Function};

use crate::jobs::prelude::*;

const BEGIN: Op = Op::BeginInvocationInterlockEXT;
const END: Op = Op::EndInvocationInterlockEXT;

pub fn run(module: &mut Module) {
    let mut entries = entry_points(module);
    entries.retain(|entry| entry.model == ExecutionModel::Fragment);
    if entries.is_empty() {
        return;
    }
    let entry_functions: FxHashSet<Id> = entries.iter().map(|entry| entry.function).collect();
    let (mut with_sections, mut insertions) = (FxHashSet::default(), Insertions::default());
    let order = CallTrees::new(module).functions(entries);
    let functions = std::mem::take(&mut module.functions);
    for function in order.into_iter().map(|place| &functions[place]) {
        let is_inside = |&inst: &Inst| match module.op(inst) {
            Op::FunctionCall => with_sections.contains(&module.operands(inst)[0]),
            op => op == BEGIN || op == END,
        };
        let inside: FxHashSet<Inst> = function.code().filter(is_inside).collect();
        if inside.is_empty() {
            continue;
        }
        let id = module.result(function.definition);
        with_sections.insert(id);
        if entry_functions.contains(&id) {
            place(module, function, &inside, &mut insertions);
        }
        for inst in function.code() {
            if matches!(module.op(inst), BEGIN | END) {
                module.remove(inst);
            }
        }
    }
    module.functions = functions;
    insertions.apply(module);
}

fn place(module: &mut Module, function: &Function, inside: &FxHashSet<Inst>, insertions: &mut Insertions) {
    let flow = Flow::new(module, function);
    let has_inside = |&place: &u32| function.blocks[place as usize].code.iter().any(|inst| inside.contains(inst));
    let reachable = flow.successors.postorder([0]);
    let marked: Vec<u32> = reachable.iter().copied().filter(has_inside).collect();

    let to_end = Region::grow(&flow.predecessors, &flow.successors, marked.iter().copied());
    let ending = reachable.iter().copied().filter(|&place| to_end.starts_in(place));
    let from_begin = Region::grow(&flow.successors, &flow.predecessors, marked.iter().copied().chain(ending));

    for &place in &reachable {
        let block = &function.blocks[place as usize];
        let is_inside = |inst: &&Inst| inside.contains(inst);
        let (first, last) = (block.code.iter().find(is_inside), block.code.iter().rfind(is_inside));
        let start = block.code[start_of(module, block)];
        if from_begin.starts_in(place) {
            let unmarked = if to_end.starts_in(place) { start } else { module.end_of(block) };
            insertions.before(module, first.copied().unwrap_or(unmarked)).effect(BEGIN, []);
        }
        if to_end.starts_in(place) {
            let mut code = match last {
                Some(&last) => insertions.after(module, last),
                None => insertions.before(module, start),
            };
            code.effect(END, []);
        }
    }
}

/// The points that follow some blocks, in one direction of the flow. Both ends of an edge are in it, or neither.
struct Region {
    has_entry: Vec<bool>,
    has_exit: Vec<bool>,
}

impl Region {
    fn grow(forward: &Graph, backward: &Graph, seeds: impl Iterator<Item = u32>) -> Self {
        let mut region =
            Self { has_entry: vec![false; forward.node_count()], has_exit: vec![false; forward.node_count()] };
        let mut pending: Vec<u32> = seeds.collect();
        while let Some(place) = pending.pop() {
            if std::mem::replace(&mut region.has_exit[place as usize], true) {
                continue;
            }
            for &next in forward.successors(place) {
                if !std::mem::replace(&mut region.has_entry[next as usize], true) {
                    pending.push(next);
                    pending.extend(backward.successors(next));
                }
            }
        }
        region
    }

    fn starts_in(&self, place: u32) -> bool {
        self.has_exit[place as usize] && !self.has_entry[place as usize]
    }
}
