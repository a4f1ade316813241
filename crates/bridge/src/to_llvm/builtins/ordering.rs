//! Barriers and fences, and OpenCL's numbers for SPIR-V's scopes and semantics, which need not be constants.

use kferry_llvm::{BinaryOp, IntPredicate, Value};
use kferry_spirv::spec::{MemorySemantics as Semantics, Op, Scope};

use super::Signs;
use crate::to_llvm::{Builtins, Instruction, Translated, Translator};

/// Of `memory_order`.
pub const RELAXED: u64 = 0;
const ACQUIRE: u64 = 2;
const RELEASE: u64 = 3;

/// Of `memory_scope`.
const WORK_GROUP: u64 = 1;

impl Translator<'_> {
    pub(super) fn barrier(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let (Op::ControlBarrier | Op::MemoryBarrier, &[.., scope, semantics]) = (it.op, it.operands) else {
            return Ok(None);
        };
        let (scope, semantics) = (self.value(scope)?, self.value(semantics)?);
        let (flags, scope) = (self.fence_flags(semantics), self.memory_scope(scope));
        // OpenCL 1.2 orders memory only within a work-group.
        let is_old = self.builtins == Builtins::OpenCl1_2 && self.out.as_unsigned(scope) == Some(WORK_GROUP);
        let called = if it.op == Op::MemoryBarrier {
            let order = self.memory_order(semantics);
            match self.out.as_unsigned(order) {
                Some(ACQUIRE) if is_old => self.call_opencl("read_mem_fence", &[flags], Signs::UNSIGNED),
                Some(RELEASE) if is_old => self.call_opencl("write_mem_fence", &[flags], Signs::UNSIGNED),
                _ if is_old => self.call_opencl("mem_fence", &[flags], Signs::UNSIGNED),
                _ => self.call_opencl("atomic_work_item_fence", &[flags, order, scope], Signs::UNSIGNED),
            }
        } else {
            match self.group_name(it)? {
                "work_group" if is_old => self.call_opencl("barrier", &[flags], Signs::UNSIGNED),
                group => self.call_opencl(&format!("{group}_barrier"), &[flags, scope], Signs::UNSIGNED),
            }
        };
        called.map(Some)
    }

    pub(super) fn memory_scope(&mut self, scope: Value) -> Value {
        let table = [(Scope::Invocation, 0), (Scope::Workgroup, 1), (Scope::Device, 2), (Scope::Subgroup, 4)];
        self.look_up(scope, &table.map(|(scope, number)| (scope.0, number)), 3)
    }

    pub(super) fn memory_order(&mut self, semantics: Value) -> Value {
        let orders = self.with_number(BinaryOp::And, semantics, 0x1F);
        let table =
            [(Semantics::Relaxed, 0), (Semantics::Acquire, 2), (Semantics::Release, 3), (Semantics::AcquireRelease, 4)];
        self.look_up(orders, &table.map(|(order, number)| (order.0, number)), 5)
    }

    /// `cl_mem_fence_flags` has a bit for local memory, one for global memory and one for images.
    pub(super) fn fence_flags(&mut self, semantics: Value) -> Value {
        let [buffers, images] = [(8, 3), (9, 4)].map(|(shift, mask)| {
            let shifted = self.with_number(BinaryOp::LShr, semantics, shift);
            self.with_number(BinaryOp::And, shifted, mask)
        });
        match self.out.as_unsigned(images) {
            Some(bits) => self.with_number(BinaryOp::Or, buffers, bits as u32),
            None => self.binary(BinaryOp::Or, buffers, images),
        }
    }

    /// `op` is `and`, `or` or `lshr`. It is folded if the value is a constant.
    fn with_number(&mut self, op: BinaryOp, value: Value, number: u32) -> Value {
        match (self.out.as_unsigned(value).map(|bits| bits as u32), op) {
            (Some(bits), BinaryOp::And) => self.i32(bits & number),
            (Some(bits), BinaryOp::Or) => self.i32(bits | number),
            (Some(bits), _) => self.i32(bits >> number),
            (None, _) => {
                let number = self.i32(number);
                self.binary(op, value, number)
            }
        }
    }

    fn look_up(&mut self, key: Value, table: &[(u32, u32)], otherwise: u32) -> Value {
        if let Some(key) = self.out.as_unsigned(key) {
            return self.i32(table.iter().find(|row| u64::from(row.0) == key).map_or(otherwise, |row| row.1));
        }
        let otherwise = self.i32(otherwise);
        table.iter().fold(otherwise, |otherwise, &(own, number)| {
            let [own, number] = [own, number].map(|number| self.i32(number));
            let is_it = self.compare(IntPredicate::Eq, key, own);
            self.select(is_it, number, otherwise)
        })
    }
}
