//! The lines of the difference, in the order of the old module.

use std::collections::VecDeque;

use kferry_ir::{Function, Id, Inst, Section};
use kferry_spirv::Module;
use rustc_hash::FxHashMap;

use super::align::align;
use super::matching::Matching;

#[derive(Clone, Copy)]
pub struct Row {
    /// `+` is for an instruction of the new module; `-` and a space are for one of the old.
    pub sign: char,
    pub index: usize,
}

/// `views` are the old module and the renumbered new one.
pub fn of(matching: &Matching, views: [&Module; 2]) -> Vec<Row> {
    use Section::*;
    let (modules, mut rows) = (matching.sides.each_ref().map(|side| &side.module), Rows { views, all: Vec::new() });
    let section =
        |section| modules.map(|module| Vec::from_iter(module.section(section).iter().map(|inst| inst.index())));
    let head = [Capabilities, Extensions, Imports, MemoryModel, EntryPoints, ExecutionModes, Sources, Names, Processes];
    head.into_iter().chain([Annotations, Globals]).for_each(|part| rows.unordered(section(part)));

    let mut places: FxHashMap<Id, u32> = modules[1].function_places();
    for old in &modules[0].functions {
        let partner = matching.partner(0, modules[0].result(old.definition)).and_then(|id| places.remove(&id));
        let new = partner.map(|place| indexes(&modules[1].functions[place as usize]));
        rows.ordered([indexes(old), new.unwrap_or_default()]);
    }
    for new in modules[1].functions.iter().filter(|new| places.contains_key(&modules[1].result(new.definition))) {
        rows.ordered([Vec::new(), indexes(new)]);
    }
    rows.unordered(section(Tail));
    rows.all
}

/// With the `OpFunctionEnd`.
fn indexes(function: &Function) -> Vec<usize> {
    let mut indexes: Vec<usize> = function.instructions().map(Inst::index).collect();
    indexes.extend(indexes.last().map(|last| last + 1));
    indexes
}

struct Rows<'a> {
    views: [&'a Module<'a>; 2],
    all: Vec<Row>,
}

impl<'a> Rows<'a> {
    fn words(&self, side: usize, indexes: &[usize]) -> Vec<&'a [u32]> {
        indexes.iter().map(|&index| self.views[side].instruction(index).words()).collect()
    }

    fn add(&mut self, sign: char, indexes: &[usize]) {
        self.all.extend(indexes.iter().map(|&index| Row { sign, index }));
    }

    fn ordered(&mut self, [old, new]: [Vec<usize>; 2]) {
        let mut next = (0, 0);
        for (from, to) in align(&self.words(0, &old), &self.words(1, &new)).into_iter().chain([(old.len(), new.len())])
        {
            self.add('-', &old[next.0..from]);
            self.add('+', &new[next.1..to]);
            self.add(' ', old.get(from..=from).unwrap_or_default());
            next = (from + 1, to + 1);
        }
    }

    /// A move is no change here. What is new follows what it follows in its own module, after any removals there.
    fn unordered(&mut self, [old, new]: [Vec<usize>; 2]) {
        let (mut by_words, mut by_result) = (FxHashMap::<_, VecDeque<usize>>::default(), FxHashMap::default());
        for (place, words) in self.words(0, &old).into_iter().enumerate() {
            by_words.entry(words).or_default().push_back(place);
            by_result.extend(self.views[0].instruction(old[place]).result().map(|id| (id, place)));
        }
        let (mut is_kept, mut added, mut gap) = (vec![false; old.len()], vec![Vec::new(); old.len() + 1], 0);
        for (&index, words) in new.iter().zip(self.words(1, &new)) {
            if let Some(place) = by_words.get_mut(words).and_then(VecDeque::pop_front) {
                (is_kept[place], gap) = (true, place + 1);
            } else {
                gap = self.views[1].instruction(index).result().and_then(|id| by_result.get(&id)).map_or(gap, |&at| at);
                added[gap].push(index);
            }
        }
        let mut waiting = Vec::new();
        for (place, more) in added.into_iter().enumerate() {
            waiting.extend(more);
            if is_kept.get(place) != Some(&false) {
                self.add('+', &std::mem::take(&mut waiting));
            }
            let sign = if is_kept.get(place) == Some(&true) { ' ' } else { '-' };
            self.add(sign, old.get(place..=place).unwrap_or_default());
        }
    }
}
