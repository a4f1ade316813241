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
    /// All that the analyses depend on.
    outline: Vec<Id>,
}

impl Shape {
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| self.flow.dominators())
    }
}

impl Editor<'_> {
    pub fn shape(&self, function: &Function) -> Rc<Shape> {
        let mut outline = Vec::with_capacity(5 * function.blocks.len());
        for block in &function.blocks {
            outline.extend([self.label(block), self.op(block.terminator()).0.into()]);
            self.successors(block).for_each(|label| outline.push(label));
            outline.push(0);
            if let Some(merge) = self.merge_of(block) {
                let named = if self.op(merge) == Op::LoopMerge { 2 } else { 1 };
                outline.extend_from_slice(&self.operands(merge)[..named]);
                outline.push(0);
            }
        }
        let shape = self.last_shape.take().filter(|shape| shape.outline == outline).unwrap_or_else(|| {
            let flow = Flow::new(self, function);
            Rc::new(Shape {
                structure: Structure::new(self, function, &flow),
                flow,
                dominators: OnceCell::new(),
                outline,
            })
        });
        self.last_shape.set(Some(shape.clone()));
        shape
    }
}
