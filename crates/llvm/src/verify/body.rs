//! The rules of a function's body: its blocks, phis and dominance.

use kferry_base::graph::{Dominators, Graph};

use super::operands::Operands;
use super::{Place, Placed, at, metadata};
use crate::fault::{Result, require};
use crate::{BlockId, Function, FunctionId, Inst, InstId, Module, Op, Value};

/// The block of an instruction that is in none.
const NOWHERE: u32 = u32::MAX;

pub fn exists(function: &Function, value: Value) -> bool {
    match value {
        Value::Argument(index) => (index as usize) < function.arguments.len(),
        Value::Inst(id) => id.index() < function.insts.len(),
        _ => true,
    }
}

pub fn check(module: &Module, id: FunctionId, sized: &[bool]) -> Placed {
    let function = &module[id];
    if function.is_declaration() {
        return Ok(());
    }
    let mut places = vec![(NOWHERE, 0); function.insts.len()];
    for block in function.block_ids() {
        let insts = &function[block].insts;
        at(Place::Value(Value::Function(id)), require(!insts.is_empty(), "a block is empty"))?;
        for (position, &inst) in insts.iter().enumerate() {
            let is_new = std::mem::replace(&mut places[inst.index()], (block.0, position as u32)).0 == NOWHERE;
            at(Place::Inst(id, inst), require(is_new, "it is placed twice").and(order(function, insts, position)))?;
        }
    }
    let graph: Graph = function.block_ids().map(|block| function.successors(block).map(|next| next.0)).collect();
    let (dominators, predecessors) = (Dominators::new(&graph, [0]), graph.reversed());
    let mut body = Body { module, function, sized, places, dominators, predecessors, incoming: Vec::new() };
    function.body().try_for_each(|(inst, data)| at(Place::Inst(id, inst), body.instruction(inst, data)))
}

fn order(function: &Function, block: &[InstId], position: usize) -> Result {
    let op = &function[block[position]].op;
    if let Op::Phi(_) = op {
        require(position == 0 || matches!(function[block[position - 1]].op, Op::Phi(_)), "a phi is not at the top")?;
    }
    if position + 1 < block.len() {
        return require(!op.is_terminator(), "a terminator is in the middle of a block");
    }
    require(op.is_terminator(), "a block does not end in a terminator")?;
    require(op.successors().all(|next| next.index() < function.blocks.len()), "its target is not defined")?;
    require(op.successors().all(|next| next.0 != 0), "its target is the entry block")
}

struct Body<'a> {
    module: &'a Module,
    function: &'a Function,
    sized: &'a [bool],
    /// Each instruction's block, and its position there.
    places: Vec<(u32, u32)>,
    dominators: Dominators,
    predecessors: Graph,
    incoming: Vec<(BlockId, Value)>,
}

impl Body<'_> {
    fn instruction(&mut self, id: InstId, inst: &Inst) -> Result {
        let (module, function, place) = (self.module, self.function, self.places[id.index()]);
        let (mut defined, mut available, mut wrapped) = (true, true, Ok(()));
        inst.op.for_each_operand(|operand| match operand {
            Value::Inst(used) => match self.places.get(used.index()) {
                None | Some((NOWHERE, _)) => defined = false,
                Some(&definition) => available &= self.reaches(definition, place),
            },
            Value::Metadata(node) if wrapped.is_ok() => wrapped = metadata::operand(module, function, node),
            _ => defined &= exists(function, operand),
        });
        require(defined, "an operand is not defined")?;
        wrapped?;
        require(inst.op.allowed_flags().contains(inst.flags), "it has a flag that is not for it")?;
        Operands { module, function: Some(function), sized: self.sized }.check(&inst.op, inst.ty)?;
        match &inst.op {
            Op::Phi(incoming) => available = self.phi(incoming, place.0)?,
            Op::DebugRecord { operands, .. } => {
                operands.iter().try_for_each(|&node| metadata::operand(module, function, node))?;
            }
            _ => {}
        }
        require(available, "an operand's definition does not dominate this use")?;
        require(inst.location.is_none_or(|id| module.location(id).is_some()), "its !dbg is not a location")?;
        metadata::attachments(module, &inst.attachments)
    }

    #[inline]
    fn reaches(&self, definition: (u32, u32), user: (u32, u32)) -> bool {
        let dominates = || match definition.0 == user.0 {
            true => definition.1 < user.1,
            false => self.dominators.is_reachable(definition.0) && self.dominators.dominates(definition.0, user.0),
        };
        !self.dominators.is_reachable(user.0) || dominates()
    }

    /// Says whether each value is available at the end of its block.
    fn phi(&mut self, incoming: &[(Value, BlockId)], block: u32) -> Result<bool> {
        self.incoming.clear();
        self.incoming.extend(incoming.iter().map(|&(value, from)| (from, value)));
        self.incoming.sort_unstable();
        let blocks = self.incoming.iter().map(|entry| &entry.0.0);
        require(blocks.eq(self.predecessors.successors(block)), "its blocks are not the predecessors of its own")?;
        let agree = self.incoming.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
        require(agree, "it has two values for one block")?;
        Ok(incoming.iter().all(|&(value, from)| match value {
            Value::Inst(used) => self.reaches(self.places[used.index()], (from.0, u32::MAX)),
            _ => true,
        }))
    }
}
