//! The rules of a function's body: its blocks, phis and dominance.

use std::cell::OnceCell;

use kferry_base::graph::{Dominators, Graph};
use smallvec::SmallVec;

use super::operands::Operands;
use super::{Place, Placed, at, metadata};
use crate::fault::{OrFault, Result, require};
use crate::{Block, BlockId, Flags, Function, FunctionId, Inst, Module, Op, Value};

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
    let (places, flow) = (places(function, id)?, OnceCell::new());
    let body = Body { module, function, types: Operands { module, function: Some(function), sized }, places, flow };
    for (block, number) in function.blocks.iter().zip(0..) {
        for (&inst, position) in block.insts.iter().zip(0..) {
            at(Place::Inst(id, inst), body.instruction(&function[inst], Spot { block: number, position }))?;
        }
    }
    Ok(())
}

/// Where each instruction stands. On the way, it checks that phis and terminators stand where they must.
fn places(function: &Function, id: FunctionId) -> Placed<Vec<Spot>> {
    let mut places = vec![Spot { block: NOWHERE, position: 0 }; function.insts.len()];
    for (Block { insts, .. }, block) in function.blocks.iter().zip(0..) {
        let &last = at(Place::Value(Value::Function(id)), insts.last().or_fault("a block is empty"))?;
        let mut is_at_top = true;
        for (&inst, position) in insts.iter().zip(0..) {
            let is_new = std::mem::replace(&mut places[inst.index()], Spot { block, position }).block == NOWHERE;
            let (op, place) = (&function[inst].op, Place::Inst(id, inst));
            at(place, require(is_new, "it is placed twice"))?;
            if let Op::Phi(_) = op {
                at(place, require(is_at_top, "a phi is not at the top"))?;
            } else {
                is_at_top = false;
                at(place, require(!op.is_terminator() || inst == last, "a terminator is in the middle of a block"))?;
            }
        }
        at(Place::Inst(id, last), terminator(function, &function[last].op))?;
    }
    Ok(places)
}

fn terminator(function: &Function, op: &Op) -> Result {
    require(op.is_terminator(), "a block does not end in a terminator")?;
    op.successors().try_for_each(|next| {
        require(next.index() < function.blocks.len(), "its target is not defined")?;
        require(next.0 != 0, "its target is the entry block")
    })
}

#[derive(Clone, Copy)]
struct Spot {
    block: u32,
    position: u32,
}

struct Flow {
    dominators: Dominators,
    predecessors: Graph,
}

struct Body<'a> {
    module: &'a Module,
    function: &'a Function,
    types: Operands<'a>,
    /// By instruction.
    places: Vec<Spot>,
    /// Many functions use only the values of the same block and of the entry, and never need it.
    flow: OnceCell<Flow>,
}

impl Body<'_> {
    #[inline(always)]
    fn instruction(&self, inst: &Inst, spot: Spot) -> Result {
        let mut is_plain = true;
        inst.op.for_each_operand(|operand| is_plain &= self.is_plainly_available(operand, spot));
        if !is_plain || matches!(inst.op, Op::Phi(_) | Op::DebugRecord { .. }) {
            self.operands(&inst.op, spot)?;
        }
        if inst.flags != Flags::NONE {
            require(inst.op.allowed_flags().contains(inst.flags), "it has a flag that is not for it")?;
        }
        self.types.check(&inst.op, inst.ty)?;
        require(inst.location.is_none_or(|id| self.module.location(id).is_some()), "its !dbg is not a location")
    }

    #[inline(always)]
    fn is_plainly_available(&self, operand: Value, user: Spot) -> bool {
        match operand {
            Value::Inst(used) => self.places.get(used.index()).is_some_and(|definition| {
                if definition.block == user.block { definition.position < user.position } else { definition.block == 0 }
            }),
            Value::Argument(index) => (index as usize) < self.function.arguments.len(),
            _ => !matches!(operand, Value::Metadata(_)),
        }
    }

    #[inline(never)]
    fn operands(&self, op: &Op, spot: Spot) -> Result {
        let (module, function, is_phi) = (self.module, self.function, matches!(op, Op::Phi(_)));
        let (mut defined, mut available, mut wrapped) = (true, true, Ok(()));
        op.for_each_operand(|operand| match operand {
            Value::Inst(used) => match self.places.get(used.index()) {
                None | Some(Spot { block: NOWHERE, .. }) => defined = false,
                Some(&definition) => available &= is_phi || self.reaches(definition, spot),
            },
            Value::Metadata(node) if wrapped.is_ok() => wrapped = metadata::operand(module, function, node),
            _ => defined &= exists(function, operand),
        });
        require(defined, "an operand is not defined")?;
        wrapped?;
        match op {
            Op::Phi(incoming) => available = self.phi(incoming, spot.block)?,
            Op::DebugRecord { operands, .. } => {
                operands.iter().try_for_each(|&node| metadata::operand(module, function, node))?;
            }
            _ => {}
        }
        require(available, "an operand's definition does not dominate this use")
    }

    fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| {
            let graph = self.function.graph();
            Flow { dominators: Dominators::new(&graph, [0]), predecessors: graph.reversed() }
        })
    }

    fn reaches(&self, definition: Spot, user: Spot) -> bool {
        let dominators = &self.flow().dominators;
        let dominates = match definition.block == user.block {
            true => definition.position < user.position,
            false => dominators.dominates(definition.block, user.block),
        };
        dominates || !dominators.is_reachable(user.block)
    }

    /// Says whether each value is available at the end of its block.
    fn phi(&self, incoming: &[(Value, BlockId)], block: u32) -> Result<bool> {
        let mut sorted = SmallVec::<[_; 8]>::from_slice(incoming);
        sorted.sort_unstable_by_key(|entry| entry.1);
        let blocks = sorted.iter().map(|entry| &entry.1.0);
        let is_complete = blocks.eq(self.flow().predecessors.successors(block));
        require(is_complete, "its blocks are not the predecessors of its own")?;
        let agree = sorted.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
        require(agree, "it has two values for one block")?;
        Ok(incoming.iter().all(|&(value, from)| match value {
            Value::Inst(used) => self.reaches(self.places[used.index()], Spot { block: from.0, position: u32::MAX }),
            _ => true,
        }))
    }
}
