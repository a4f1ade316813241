//! The loops that stand in for what SPIR-V cannot do in one instruction.

use kferry_ir::Id;
use kferry_llvm::{BinaryOp, IntPredicate};
use kferry_spirv::spec::Op;

use super::{Code, Number};

/// A loop whose body is being added.
pub struct Counting<const N: usize> {
    pub index: Number,
    /// As each turn finds it.
    pub state: [Number; N],
    first: [Number; N],
    labels: [Id; 3],
}

impl Code {
    /// Runs `body` on a state until it answers true, and gives the last state.
    pub fn repeat_until(&mut self, first: Number, body: impl FnOnce(&mut Self, Number) -> (Number, Number)) -> Number {
        let (before, head, after) = (self.current_block(), self.new_id(), self.new_id());
        self.begin_block(head);
        let state = self.apply(Op::Phi, first.shape, []);
        let (is_done, next) = body(self, state);
        let last = self.current_block();
        self.effect(Op::BranchConditional, &[is_done.id, after, head]);
        self.set_incoming(state.id, &[first.id, before, next.id, last]);
        self.begin_block(after);
        next
    }

    /// Starts code that runs for each index below `count`, with a state of scalars.
    pub fn begin_counting<const N: usize>(&mut self, count: Number, first: [Number; N]) -> Counting<N> {
        let (before, [head, inside, after]) = (self.current_block(), [(); 3].map(|()| self.new_id()));
        self.begin_block(head);
        let index = self.apply(Op::Phi, count.shape, []);
        let state = first.map(|number| self.apply(Op::Phi, number.shape, []));
        let goes_on = self.compare(IntPredicate::Ult, index, count);
        self.effect(Op::BranchConditional, &[goes_on.id, inside, after]);
        self.begin_block(inside);
        Counting { index, state, first, labels: [before, head, after] }
    }

    /// Takes the state for the next turn, and gives the one after the last.
    pub fn end_counting<const N: usize>(&mut self, counting: Counting<N>, next: [Number; N]) -> [Number; N] {
        let Counting { index, state, first, labels: [before, head, after] } = counting;
        let (zero, next_index, last) =
            (self.number(index.shape, 0), self.with(BinaryOp::Add, index, 1), self.current_block());
        self.branch(head);
        for (phi, (first, next)) in
            state.into_iter().zip(first.into_iter().zip(next)).chain([(index, (zero, next_index))])
        {
            self.set_incoming(phi.id, &[first.id, before, next.id, last]);
        }
        self.begin_block(after);
        state
    }
}
