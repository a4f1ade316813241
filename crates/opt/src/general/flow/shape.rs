//! A function's control flow, kept for as long as it is the same. Most passes change none of it, and to compare
//! costs much less than to analyse.

use std::cell::OnceCell;
use std::rc::Rc;

use kferry_base::graph::Dominators;
use kferry_ir::{Flow, Function, Id};
use kferry_spirv::spec::Op;

use super::Structure;
use crate::general::editor::Editor;

pub struct Shape {
    pub flow: Flow,
    pub structure: Structure,
    dominators: OnceCell<Dominators>,
    reached: OnceCell<Vec<bool>>,
    /// All that the analyses depend on. A row has a block's label, two of its targets, and the two blocks that its
    /// merge instruction names. A switch has a row for each target, in the second place.
    outline: Vec<[Id; 5]>,
}

impl Shape {
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| self.flow.dominators())
    }

    /// For each block, whether it can run.
    pub fn reached(&self) -> &[bool] {
        self.reached.get_or_init(|| self.flow.successors.reached_from([0]))
    }
}

impl Editor<'_> {
    pub fn shape(&self, function: &Function) -> Rc<Shape> {
        let mut outline = Vec::with_capacity(function.blocks.len() + 8);
        for block in &function.blocks {
            let named = match self.merge_of(block).map(|merge| (self.op(merge), self.operands(merge))) {
                Some((Op::LoopMerge, &[merge, continue_target, ..])) => [merge, continue_target],
                Some((_, &[merge, ..])) => [merge, 0],
                _ => [0; 2],
            };
            let (label, branch) = (self.label(block), block.terminator());
            let mut add = |[first, second]: [Id; 2]| outline.push([label, first, second, named[0], named[1]]);
            match (self.op(branch), self.operands(branch)) {
                (Op::Branch, &[target]) => add([target, 0]),
                (Op::BranchConditional, &[_, yes, no, ..]) => add([yes, no]),
                (Op::Switch, _) => self.successors(block).for_each(|target| add([0, target])),
                _ => add([0; 2]),
            }
        }
        let shape = self.last_shape.take().filter(|shape| shape.outline == outline).unwrap_or_else(|| {
            let flow = Flow::new(self, function);
            Rc::new(Shape {
                structure: Structure::new(self, function, &flow),
                flow,
                dominators: OnceCell::new(),
                reached: OnceCell::new(),
                outline,
            })
        });
        self.last_shape.set(Some(shape.clone()));
        shape
    }
}
