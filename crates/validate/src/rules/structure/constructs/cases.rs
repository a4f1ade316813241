//! How the cases of a switch may fall through to each other.

use super::Structure;
use crate::context::NONE;
use crate::prelude::*;

impl Structure<'_> {
    pub(super) fn fall_through(&mut self, from: u32, case: u32, next: u32) -> Check {
        let (i, cx) = (self.cx.terminator(from), self.cx);
        if self.flow.dominators.is_reachable(case) && !self.flow.dominators.is_reachable(from) {
            return Ok(());
        }
        let other = std::mem::replace(&mut self.nodes[case as usize].falls_to, next);
        let is_only = other == NONE || other == next;
        ensure!(i, is_only, "case-fall-through", "the case {} falls through to two others", cx.label(case));
        let other = std::mem::replace(&mut self.nodes[next as usize].falls_from, case);
        let is_only = other == NONE || other == case;
        ensure!(i, is_only, "case-fall-through", "two cases fall through to {}", cx.label(next));
        Ok(())
    }

    pub(super) fn case_order(&self, block: u32) -> Check {
        let i = self.cx.terminator(block);
        let (Op::Switch, [default, cases @ ..]) = (i.op(), self.flow.successors.successors(block)) else {
            return Ok(());
        };
        let is_default_listed = cases.contains(default);
        let mut runs = cases.chunk_by(u32::eq).map(|run| run[0]).peekable();
        while let Some(case) = runs.next() {
            let mut next = if case == self.node(block).merge { NONE } else { self.node(case).falls_to };
            if next == *default && !is_default_listed {
                next = self.node(next).falls_to;
            }
            if next != NONE && runs.peek() != Some(&next) {
                let (case, next) = (self.cx.label(case), self.cx.label(next));
                return Err(
                    i.fault("case-order", format_args!("{case} falls through to {next}, so that must be listed next"))
                );
            }
        }
        Ok(())
    }
}
