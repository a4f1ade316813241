//! What is declared outside functions.

use kferry_ir::{self as ir, Id};
use kferry_llvm::{self as llvm, BinaryOp, ConstantKind, Value};
use kferry_spirv::spec::Op;

use super::{Instruction, Translated, Translator, op_name, unsupported};

impl Translator<'_> {
    pub(super) fn global(&mut self, inst: ir::Inst) -> Translated<()> {
        match self.source.op(inst) {
            // A constant sampler is made by a call, in each function that uses it.
            Op::Nop | Op::Line | Op::NoLine | Op::ExtInst | Op::TypeForwardPointer | Op::ConstantSampler => Ok(()),
            _ if self.source.result_type(inst) == 0 => self.declare_type(inst),
            Op::Variable => self.take_apart(inst).and_then(|variable| self.module_variable(variable)),
            _ => {
                let constant = self.take_apart(inst)?;
                self.values[constant.result as usize] = Some(self.constant(constant)?);
                Ok(())
            }
        }
    }

    fn constant(&mut self, it: Instruction) -> Translated {
        Ok(match (it.op, it.operands) {
            (Op::Undef, _) => self.out.undef(it.ty),
            (Op::ConstantNull, _) => self.out.null(it.ty),
            (Op::Constant | Op::ConstantTrue | Op::ConstantFalse, _) => {
                self.out.constant(it.ty, ConstantKind::Int(self.source.constant_bits(it.result).unwrap_or_default()))
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                let parts = self.all_values(parts)?;
                self.out.aggregate(it.ty, parts.into_vec())
            }
            (Op::SpecConstantOp, &[op, ref operands @ ..]) => {
                self.expression(Instruction { op: Op(op as u16), operands, ..it })?
            }
            _ => return unsupported(op_name(it.op)),
        })
    }

    /// These are the constant expressions that today's LLVM still has.
    fn expression(&mut self, it: Instruction) -> Translated {
        match it.op {
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(it)
            }
            Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::ConvertPtrToU | Op::ConvertUToPtr => {
                self.conversion(it)
            }
            Op::IAdd | Op::ISub => {
                let [left, right] = self.operands(it)?;
                let op = if it.op == Op::IAdd { BinaryOp::Add } else { BinaryOp::Sub };
                Ok(self.out.expression(it.ty, llvm::Op::Binary { op, left, right }, llvm::Flags::NONE))
            }
            op => unsupported(format_args!("a constant {} of these operands", op_name(op))),
        }
    }

    /// The `OpConstantSampler` that a variable of the module holds.
    pub(super) fn sampler_in(&self, variable: Id) -> Option<Id> {
        match self.source.made_by(variable) {
            (Op::Variable, &[_, initializer]) if self.values[variable as usize].is_none() => {
                Some(initializer).filter(|&id| self.source.made_by(id).0 == Op::ConstantSampler)
            }
            _ => None,
        }
    }

    /// A vector has it in every lane.
    pub(super) fn number(&mut self, ty: llvm::TypeId, bits: u64) -> Value {
        let lane = self.out.int(self.out.types.scalar(ty), bits);
        self.out.splat(ty, lane)
    }

    pub(super) fn i32(&mut self, number: u32) -> Value {
        self.out.int(llvm::TypeId::I32, number.into())
    }
}
