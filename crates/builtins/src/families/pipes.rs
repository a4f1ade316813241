//! Pipes. Their instructions take the arguments as they come, with the packet's size and alignment last.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::Op;

use super::groups::group;
use crate::Feature::{KhrSubgroups, Subgroups};
use crate::Special::Packet;
use crate::call::Call;
use crate::row::{Row, row};

const RESERVE: &str = "reserve_id_t ({2}_pipe, uint)";
const COMMIT: &str = "void ({2}_pipe, reserve_id_t)";

const fn alone(names: &'static str, signatures: &'static str) -> Row {
    row(names, signatures, by_work_item).special(Packet)
}

const fn together(names: &'static str, signature: &'static str) -> Row {
    row(names, signature, by_group).special(Packet)
}

pub const ROWS: &[Row] = &[
    row("read_pipe", "int (read_pipe, generic void*); int (read_pipe, reserve_id_t, uint, generic void*)", read)
        .special(Packet),
    row("write_pipe", "int (write_pipe, const generic void*)", write).special(Packet),
    row("write_pipe", "int (write_pipe, reserve_id_t, uint, const generic void*)", write).special(Packet),
    alone("reserve_{=reserve}{read,write}_pipe", RESERVE),
    alone("commit_{=commit}{read,write}_pipe", COMMIT),
    alone("get_pipe_{num,max}_packets", "uint (read_pipe); uint (write_pipe)"),
    together("work_group_{reserve}_{read,write}_pipe", RESERVE),
    together("work_group_{commit}_{read,write}_pipe", COMMIT),
    together("sub_group_{reserve}_{read,write}_pipe", RESERVE).needs_one_of(&[KhrSubgroups, Subgroups]),
    together("sub_group_{commit}_{read,write}_pipe", COMMIT).needs_one_of(&[KhrSubgroups, Subgroups]),
    row("is_valid_reserve_id", "bool (reserve_id_t)", |b, call| call.core(b, Op::IsValidReserveId, &[])),
];

fn read(builder: &mut Builder, call: &Call) -> Id {
    call.core(builder, if call.parameters.len() == 2 { Op::ReadPipe } else { Op::ReservedReadPipe }, &[])
}

fn write(builder: &mut Builder, call: &Call) -> Id {
    call.core(builder, if call.parameters.len() == 2 { Op::WritePipe } else { Op::ReservedWritePipe }, &[])
}

fn by_work_item(builder: &mut Builder, call: &Call) -> Id {
    let op = match (call.part(1), call.part(2)) {
        ("reserve", "read") => Op::ReserveReadPipePackets,
        ("reserve", _) => Op::ReserveWritePipePackets,
        ("commit", "read") => Op::CommitReadPipe,
        ("commit", _) => Op::CommitWritePipe,
        ("num", _) => Op::GetNumPipePackets,
        _ => Op::GetMaxPipePackets,
    };
    call.core(builder, op, &[])
}

fn by_group(builder: &mut Builder, call: &Call) -> Id {
    let op = match (call.part(1), call.part(2)) {
        ("reserve", "read") => Op::GroupReserveReadPipePackets,
        ("reserve", _) => Op::GroupReserveWritePipePackets,
        (_, "read") => Op::GroupCommitReadPipe,
        _ => Op::GroupCommitWritePipe,
    };
    let scope = group(builder, call);
    call.core(builder, op, &[scope])
}
