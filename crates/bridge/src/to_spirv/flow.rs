//! The blocks of a function, and the edges between them.

use kferry_base::graph::Graph;
use kferry_ir::{Id, Operand};
use kferry_llvm::{
    self as llvm, BlockId, Function, FunctionId, Inst, InstId, IntPredicate, MetadataId, Value, VariableId,
};
use kferry_spirv::spec::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::handles::is_unselectable;
use super::legal::Shape;
use super::{Result, Translator, limits, refuse};

#[derive(Default)]
pub struct Body {
    pub function: FunctionId,
    pub parameters: Vec<Id>,
    /// By LLVM's ids.
    pub results: Vec<Id>,
    /// The private constants that it has its own copies of.
    pub copies: FxHashMap<VariableId, Id>,
    /// The instructions whose results reach a `freeze`.
    pub frozen: FxHashSet<InstId>,
    pub block: BlockId,
    pub graph: Graph,
    labels: Vec<Id>,
    /// Sorted: each block, with each phi that it gives a value.
    departures: Vec<(BlockId, InstId, Value)>,
    /// Each phi, with a value and the label that it comes from.
    arrivals: Vec<(InstId, [Id; 2])>,
    /// For the phis of images and samplers, which only memory can merge.
    slots: FxHashMap<InstId, Id>,
    /// By a loop's first block: its merge block, its last block and its hint.
    pub hints: FxHashMap<BlockId, (BlockId, BlockId, Vec<u32>)>,
    pub location: Option<MetadataId>,
    pub files: FxHashMap<MetadataId, Option<Id>>,
}

impl Body {
    pub fn start(&mut self, id: FunctionId, function: &Function) {
        (self.function, self.block, self.location) = (id, BlockId(0), None);
        self.results.clear();
        self.results.resize(function.insts.len(), 0);
        self.labels.clear();
        self.departures.clear();
        self.arrivals.clear();
        (self.copies, self.frozen, self.slots, self.hints) = Default::default();
    }

    /// Whether the current block can run more than once in a call.
    pub fn is_in_loop(&self) -> bool {
        self.block.0 != 0
            && self.graph.postorder(self.graph.successors(self.block.0).iter().copied()).contains(&self.block.0)
    }
}

impl Translator<'_> {
    /// In reverse postorder each value is made before its uses, and blocks that cannot run are left out.
    pub(super) fn blocks(&mut self) -> Result<()> {
        let function = &self.module[self.body.function];
        self.body.graph = function.graph();
        let order: Vec<BlockId> = self.body.graph.postorder([0]).into_iter().rev().map(BlockId).collect();
        self.body.labels.extend(function.blocks.iter().map(|_| self.code.new_id()));
        self.survey(function, &order);
        for block in order {
            self.body.block = block;
            self.code.begin_block(self.body.labels[block.index()]);
            if block.0 == 0 {
                self.clean_parameters(function);
            }
            let (phis, code, terminator) = parts(function, block);
            self.phis(phis)?;
            for &id in code {
                let inst = &function[id];
                self.set_line(inst);
                let first_new = self.code.bound();
                self.body.results[id.index()] = self.instruction(id, inst)?;
                if self.functions.has_decorations {
                    self.decorate_result(self.body.results[id.index()], first_new, inst)?;
                }
                self.check_size()?;
            }
            self.set_line(terminator);
            self.leave(&terminator.op)?;
            self.check_size()?;
        }
        self.body.arrivals.sort_by_key(|arrival| arrival.0);
        for arrivals in self.body.arrivals.chunk_by(|one, next| one.0 == next.0) {
            let pairs: SmallVec<[Id; 8]> = arrivals.iter().flat_map(|arrival| arrival.1).collect();
            self.code.set_incoming(self.body.results[arrivals[0].0.index()], &pairs);
        }
        Ok(())
    }

    fn survey(&mut self, function: &Function, order: &[BlockId]) {
        let (mut thawed, mut latches) = (Vec::new(), Vec::new());
        for &block in order {
            let (phis, code, terminator) = parts(function, block);
            for &id in phis {
                if let llvm::Op::Phi(incoming) = &function[id].op {
                    self.body.departures.extend(incoming.iter().map(|&(value, from)| (from, id, value)));
                }
            }
            if self.functions.has_freeze {
                thawed.extend(code.iter().filter_map(|&id| match function[id].op {
                    llvm::Op::Freeze(value) => Some(value),
                    _ => None,
                }));
            }
            if let llvm::Op::Branch(_) | llvm::Op::BranchIf { .. } = terminator.op {
                latches.extend(self.unroll_hint(terminator).map(|hint| (block, hint)));
            }
        }
        // A switch may reach a phi by several edges, and SPIR-V names each block once.
        self.body.departures.sort_unstable_by_key(|departure| (departure.0, departure.1));
        self.body.departures.dedup_by_key(|departure| (departure.0, departure.1));
        while let Some(value) = thawed.pop() {
            if let Value::Inst(id) = value
                && self.body.frozen.insert(id)
            {
                function[id].op.for_each_operand(|operand| thawed.push(operand));
            }
        }
        if !latches.is_empty() {
            self.place_hints(latches);
        }
    }

    fn clean_parameters(&mut self, function: &Function) {
        for (place, argument) in function.arguments.iter().enumerate() {
            if let Some(shape) = self.shape_if_any(argument.ty) {
                self.body.parameters[place] = self.code.cleaned(shape.of(self.body.parameters[place])).id;
            }
        }
    }

    /// The type that an instruction's result gets where no operand decides it.
    pub(super) fn inferred_type(&mut self, id: InstId) -> Result<Id> {
        let ty = self.module[self.body.function][id].ty;
        let fact = self.facts.about(self.body.function, Value::Inst(id), ty);
        self.type_given(ty, fact)
    }

    fn phis(&mut self, phis: &[InstId]) -> Result<()> {
        let mut in_memory = Vec::new();
        for &id in phis {
            let ty = self.inferred_type(id)?;
            match self.body.slots.get(&id) {
                Some(&slot) => in_memory.push((id, ty, slot)),
                None => self.body.results[id.index()] = self.code.value(Op::Phi, ty, &[]),
            }
        }
        for (id, ty, slot) in in_memory {
            self.body.results[id.index()] = self.code.value(Op::Load, ty, &[slot]);
        }
        Ok(())
    }

    fn leave(&mut self, terminator: &llvm::Op) -> Result<()> {
        let label = |translator: &Self, block: BlockId| translator.body.labels[block.index()];
        let ids = |ids: &[Id]| Operand::ids(ids).collect::<SmallVec<[Operand; 3]>>();
        let (op, operands) = match *terminator {
            llvm::Op::Return(None) => (Op::Return, ids(&[])),
            llvm::Op::Return(Some(value)) => {
                let ty = self.signature(self.body.function)?[0];
                (Op::ReturnValue, ids(&[self.value_as(value, ty)?]))
            }
            llvm::Op::Unreachable => (Op::Unreachable, ids(&[])),
            llvm::Op::Branch(target) => (Op::Branch, ids(&[label(self, target)])),
            llvm::Op::BranchIf { then, otherwise, .. } if then == otherwise => (Op::Branch, ids(&[label(self, then)])),
            llvm::Op::BranchIf { condition, then, otherwise } => {
                (Op::BranchConditional, ids(&[self.value(condition)?, label(self, then), label(self, otherwise)]))
            }
            llvm::Op::Switch { value, default, ref cases } => (Op::Switch, self.switch(value, default, cases)?.into()),
            _ => return refuse(format!("the instruction `{}`", terminator.keyword())),
        };
        self.feed_phis()?;
        let (block, current) = (self.body.block, self.code.current_block());
        // A hint is lost if legalizing has split the loop's first block.
        if let Some((merge, last, control)) = self.body.hints.remove(&block).filter(|_| current == label(self, block))
            && matches!(op, Op::Branch | Op::BranchConditional)
        {
            let blocks = [label(self, merge), label(self, last)];
            self.code.effect_with(Op::LoopMerge, Operand::ids(&blocks).chain(Operand::literals(&control)));
        }
        self.code.effect_with(op, operands.iter().copied());
        Ok(())
    }

    fn feed_phis(&mut self) -> Result<()> {
        let block = self.body.block;
        let first = self.body.departures.partition_point(|departure| departure.0 < block);
        let (count, fed) =
            (self.body.departures[first..].partition_point(|it| it.0 == block), self.body.arrivals.len());
        for place in first..first + count {
            let (_, phi, value) = self.body.departures[place];
            let ty = self.inferred_type(phi)?;
            let value = self.value_as(value, ty)?;
            if is_unselectable(&self.code, ty) {
                let slot = *self.body.slots.entry(phi).or_insert_with(|| self.code.variable(ty));
                self.code.effect(Op::Store, &[slot, value]);
            } else {
                self.body.arrivals.push((phi, [value, 0]));
            }
        }
        let label = self.code.current_block();
        self.body.arrivals[fed..].iter_mut().for_each(|arrival| arrival.1[1] = label);
        Ok(())
    }

    fn switch(&mut self, value: Value, default: BlockId, cases: &[(Value, BlockId)]) -> Result<Vec<Operand>> {
        if cases.len() > limits::CASES {
            return refuse(format!("a switch with more than {} cases", limits::CASES));
        }
        let value = self.number(value)?;
        let is_wide = value.shape.bits > 64;
        let mut selector = self.code.resize(value, value.shape.bits.next_power_of_two().clamp(8, 64), false);
        if is_wide {
            // The selector is then the place of the case that matches.
            selector = self.code.number(Shape::int(32), cases.len() as u64);
            for (&(case, _), place) in cases.iter().zip(0..) {
                let (case, place) = (self.number(case)?, self.code.number(selector.shape, place));
                let matches = self.code.compare(IntPredicate::Eq, value, case);
                selector = self.code.select(matches, place, selector);
            }
        }
        let mut operands = vec![Operand::Id(selector.id), Operand::Id(self.body.labels[default.index()])];
        for (&(case, target), place) in cases.iter().zip(0..) {
            let bits = if is_wide { place } else { self.module.as_unsigned(case).unwrap_or_default() };
            operands.extend(Operand::literals(
                &[bits as u32, (bits >> 32) as u32][..selector.shape.bits.div_ceil(32) as usize],
            ));
            operands.push(Operand::Id(self.body.labels[target.index()]));
        }
        Ok(operands)
    }
}

/// A block's phis, what follows them, and its terminator.
fn parts(function: &Function, block: BlockId) -> (&[InstId], &[InstId], &Inst) {
    let (&last, rest) = function[block].insts.split_last().expect("the verifier finds empty blocks");
    let (phis, code) =
        rest.split_at(rest.iter().take_while(|&&id| matches!(function[id].op, llvm::Op::Phi(_))).count());
    (phis, code, &function[last])
}
