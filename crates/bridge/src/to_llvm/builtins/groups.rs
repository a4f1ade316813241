//! What a work-group or a sub-group does together.

use kferry_llvm::{CastOp, TypeId, Value};
use kferry_spirv::spec::{GroupOperation, Op, Scope};

use super::Signs;
use crate::to_llvm::{Instruction, Translated, Translator, op_name, unsupported};

/// The operation of a reduction or a scan, as its function's name ends.
fn combination(op: Op) -> Option<&'static str> {
    let name = op_name(op).strip_prefix("OpGroup")?;
    Some(match name.strip_prefix("NonUniform").unwrap_or(name) {
        "IAdd" | "FAdd" => "add",
        "IMul" | "FMul" => "mul",
        "SMin" | "UMin" | "FMin" => "min",
        "SMax" | "UMax" | "FMax" => "max",
        "BitwiseAnd" => "and",
        "BitwiseOr" => "or",
        "BitwiseXor" => "xor",
        "LogicalAnd" => "logical_and",
        "LogicalOr" => "logical_or",
        "LogicalXor" => "logical_xor",
        _ => return None,
    })
}

impl Translator<'_> {
    /// By the scope that is the instruction's first operand.
    pub(super) fn group_name(&self, it: Instruction) -> Translated<&'static str> {
        match self.source.constant_bits(it.operands[0]).map(|scope| Scope(scope as u32)) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => unsupported(format_args!("an {} that is not for a work-group or a sub-group", op_name(it.op))),
        }
    }

    pub(super) fn group(&mut self, it: Instruction) -> Translated<Option<Value>> {
        if let Some(combination) = combination(it.op) {
            return self.scan(it, combination).map(Some);
        }
        // The end of the name, and whether the function takes only scalars.
        let (name, is_by_lane) = match it.op {
            Op::GroupAsyncCopy | Op::GroupWaitEvents => return self.asynchronous(it).map(Some),
            Op::GroupNonUniformBallotBitCount => return self.count_ballot(it).map(Some),
            Op::GroupAll => ("all", false),
            Op::GroupAny => ("any", false),
            Op::GroupBroadcast => ("broadcast", true),
            Op::GroupNonUniformElect => ("elect", false),
            Op::GroupNonUniformAll => ("non_uniform_all", false),
            Op::GroupNonUniformAny => ("non_uniform_any", false),
            Op::GroupNonUniformAllEqual => ("non_uniform_all_equal", false),
            Op::GroupNonUniformBroadcast => ("non_uniform_broadcast", false),
            Op::GroupNonUniformBroadcastFirst => ("broadcast_first", true),
            Op::GroupNonUniformBallot => ("ballot", false),
            Op::GroupNonUniformInverseBallot => ("inverse_ballot", false),
            Op::GroupNonUniformBallotBitExtract => ("ballot_bit_extract", false),
            Op::GroupNonUniformBallotFindLSB => ("ballot_find_lsb", false),
            Op::GroupNonUniformBallotFindMSB => ("ballot_find_msb", false),
            Op::GroupNonUniformShuffle => ("shuffle", true),
            Op::GroupNonUniformShuffleXor => ("shuffle_xor", true),
            Op::GroupNonUniformShuffleUp => ("shuffle_up", true),
            Op::GroupNonUniformShuffleDown => ("shuffle_down", true),
            Op::GroupNonUniformRotateKHR => (if it.operands.len() == 4 { "clustered_rotate" } else { "rotate" }, true),
            _ => return self.intel_sub_group(it),
        };
        let (group, values) = (self.group_name(it)?, self.all_values(&it.operands[1..])?);
        let (name, Some((&value, rest))) = (format!("{group}_{name}"), values.split_first()) else {
            return self
                .call_opencl(&format!("{group}_{name}"), &[], Signs::SIGNED)
                .map(|truth| Some(self.is_nonzero(truth)));
        };
        // The others are places in the group, or a cluster's size.
        let place = if group == "work_group" { self.size_type() } else { TypeId::I32 };
        let rest: Vec<_> = rest.iter().flat_map(|&places| self.split(places)).collect();
        let rest: Vec<_> = rest.into_iter().map(|value| self.resize(CastOp::ZExt, value, place)).collect();
        if is_by_lane {
            self.by_lane(&name, value, &rest, Signs::SIGNED)
        } else {
            self.with_truths(&name, it.ty, value, &rest, Signs::SIGNED)
        }
        .map(Some)
    }

    /// OpenCL's functions take and give a truth value as an `int`.
    fn with_truths(&mut self, name: &str, ty: TypeId, value: Value, rest: &[Value], signs: Signs) -> Translated {
        let value =
            if self.type_of(value) == TypeId::I1 { self.resize(CastOp::ZExt, value, TypeId::I32) } else { value };
        let result = self.call_opencl(name, &[&[value], rest].concat(), signs)?;
        Ok(if ty == TypeId::I1 { self.is_nonzero(result) } else { result })
    }

    fn by_lane(&mut self, name: &str, value: Value, rest: &[Value], signs: Signs) -> Translated {
        let ty = self.type_of(value);
        let lanes = self
            .split(value)
            .into_iter()
            .map(|lane| self.with_truths(name, self.out.types.scalar(ty), lane, rest, signs));
        let lanes = lanes.collect::<Translated<Vec<_>>>()?;
        Ok(self.join(ty, &lanes))
    }

    fn scan(&mut self, it: Instruction, combination: &str) -> Translated {
        let (name, values) = (op_name(it.op), self.all_values(&it.operands[2..])?);
        let uniformity = if name.contains("NonUniform") { "non_uniform_" } else { "" };
        let kind = match GroupOperation(it.operands[1]) {
            GroupOperation::Reduce => format!("{uniformity}reduce"),
            GroupOperation::InclusiveScan => format!("{uniformity}scan_inclusive"),
            GroupOperation::ExclusiveScan => format!("{uniformity}scan_exclusive"),
            GroupOperation::ClusteredReduce => "clustered_reduce".to_owned(),
            _ => return unsupported(format_args!("a partitioned {name}")),
        };
        let signs = Signs::all(!name.ends_with("UMin") && !name.ends_with("UMax"));
        let cluster = values.get(1).map(|&size| self.resize(CastOp::ZExt, size, TypeId::I32));
        self.by_lane(&format!("{}_{kind}_{combination}", self.group_name(it)?), values[0], cluster.as_slice(), signs)
    }

    fn count_ballot(&mut self, it: Instruction) -> Translated {
        let kind = match GroupOperation(it.operands[1]) {
            GroupOperation::InclusiveScan => "inclusive_scan",
            GroupOperation::ExclusiveScan => "exclusive_scan",
            _ => "bit_count",
        };
        let (name, ballot) = (format!("{}_ballot_{kind}", self.group_name(it)?), self.value(it.operands[2])?);
        self.call_opencl(&name, &[ballot], Signs::UNSIGNED)
    }

    fn asynchronous(&mut self, it: Instruction) -> Translated {
        let (group, mut arguments) = (self.group_name(it)?, self.all_values(&it.operands[1..])?);
        if it.op == Op::GroupWaitEvents && group == "work_group" {
            return self.call_opencl("wait_group_events", &arguments, Signs::SIGNED);
        } else if it.op == Op::GroupWaitEvents {
            return unsupported("a sub-group's wait for events");
        }
        let is_dense = self.out.as_unsigned(arguments[3]) == Some(1);
        if is_dense {
            arguments.remove(3);
        }
        self.call_opencl(
            &format!("async_{group}_{}copy", if is_dense { "" } else { "strided_" }),
            &arguments,
            Signs::SIGNED,
        )
    }

    fn intel_sub_group(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let (name, block) = match it.op {
            Op::SubgroupShuffleINTEL => ("shuffle", None),
            Op::SubgroupShuffleXorINTEL => ("shuffle_xor", None),
            Op::SubgroupShuffleDownINTEL => ("shuffle_down", None),
            Op::SubgroupShuffleUpINTEL => ("shuffle_up", None),
            Op::SubgroupBlockReadINTEL | Op::SubgroupImageBlockReadINTEL => ("block_read", Some(it.ty)),
            Op::SubgroupBlockWriteINTEL | Op::SubgroupImageBlockWriteINTEL => {
                ("block_write", Some(self.ty(self.source.type_of(it.operands[it.operands.len() - 1]))?))
            }
            _ => return Ok(None),
        };
        let width = match block.map(|ty| self.out.types.scalar(ty)) {
            Some(TypeId::I8) => "_uc",
            Some(TypeId::I16) => "_us",
            Some(TypeId::I64) => "_ul",
            _ => "",
        };
        let lanes = block.and_then(|ty| self.out.types.lanes(ty)).map(|lanes| lanes.to_string()).unwrap_or_default();
        let arguments = self.all_values(it.operands)?;
        self.call_opencl(&format!("intel_sub_group_{name}{width}{lanes}"), &arguments, Signs::SIGNED).map(Some)
    }
}
