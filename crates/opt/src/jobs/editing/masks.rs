//! The optional masks at the end of loads, stores and image instructions.

use kferry_spirv::grammar::OperandKind;

use crate::jobs::prelude::*;

/// A mask among an instruction's operands, which may not be there yet.
#[derive(Clone, Copy)]
pub struct Mask {
    pub inst: Inst,
    pub kind: OperandKind,
    pub index: usize,
}

impl Mask {
    pub fn of_memory(inst: Inst, index: usize) -> Self {
        Self { inst, kind: OperandKind::MemoryAccess, index }
    }

    pub fn bits(self, module: &Module) -> u32 {
        module.operands(self.inst).get(self.index).copied().unwrap_or(0)
    }

    /// Where the parameters of the bits below `bit` end.
    pub fn end_below(self, module: &Module, bit: u64) -> usize {
        let lower = (0..32).map(|shift| self.bits(module) & 1 << shift).filter(|&set| set != 0 && u64::from(set) < bit);
        let entries = lower.filter_map(|set| self.kind.enumerants().get(set));
        self.index + 1 + entries.map(|entry| entry.operands().len()).sum::<usize>()
    }

    pub fn set(self, module: &mut Module, bit: u32, parameter: Option<Id>) {
        let bits = self.bits(module);
        if bits & bit == 0 {
            let mut operands: Vec<Operand> = module.marked_operands(self.inst).collect();
            operands.resize(operands.len().max(self.index + 1), Operand::Literal(0));
            operands[self.index] = Operand::Literal(bits | bit);
            let place = self.end_below(module, bit.into());
            operands.splice(place..place, parameter.map(Operand::Id));
            module.set_operands(self.inst, operands);
        }
    }
}
