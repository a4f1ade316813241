//! Pipes.

use super::signature::{Want, Want::*, declared_by, pointer_into, signature};
use crate::prelude::*;

const INTEGER: Want = Is(INT32);
const RESERVATION: Want = Declared(Op::TypeReserveId);
const READABLE: Want = Rule(|arg, code| access(arg, code, &[AccessQualifier::ReadOnly], "ReadOnly"));
const WRITABLE: Want = Rule(|arg, code| access(arg, code, &[AccessQualifier::WriteOnly], "WriteOnly"));
const ONE_WAY: Want = Rule(|arg, code| {
    access(arg, code, &[AccessQualifier::ReadOnly, AccessQualifier::WriteOnly], "ReadOnly or WriteOnly")
});
const PACKET: Want = Rule(|arg, code| {
    declared_by(arg, code, Op::TypePointer)?;
    pointer_into(arg, code, &[StorageClass::Generic]).map(drop)
});

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::ReadPipe], |i| packets(i, &[INTEGER, READABLE, PACKET])),
    (&[Op::WritePipe], |i| packets(i, &[INTEGER, WRITABLE, PACKET])),
    (&[Op::ReservedReadPipe], |i| packets(i, &[INTEGER, READABLE, RESERVATION, INTEGER, PACKET])),
    (&[Op::ReservedWritePipe], |i| packets(i, &[INTEGER, WRITABLE, RESERVATION, INTEGER, PACKET])),
    (&[Op::ReserveReadPipePackets], |i| packets(i, &[RESERVATION, READABLE, INTEGER])),
    (&[Op::ReserveWritePipePackets], |i| packets(i, &[RESERVATION, WRITABLE, INTEGER])),
    (&[Op::GroupReserveReadPipePackets], |i| packets(i, &[RESERVATION, Any, READABLE, INTEGER])),
    (&[Op::GroupReserveWritePipePackets], |i| packets(i, &[RESERVATION, Any, WRITABLE, INTEGER])),
    (&[Op::CommitReadPipe], |i| packets(i, &[READABLE, RESERVATION])),
    (&[Op::CommitWritePipe], |i| packets(i, &[WRITABLE, RESERVATION])),
    (&[Op::GroupCommitReadPipe], |i| packets(i, &[Any, READABLE, RESERVATION])),
    (&[Op::GroupCommitWritePipe], |i| packets(i, &[Any, WRITABLE, RESERVATION])),
    (&[Op::GetNumPipePackets, Op::GetMaxPipePackets], |i| packets(i, &[INTEGER, ONE_WAY])),
    (&[Op::IsValidReserveId], |i| signature(i, "pipe-operand", &[Is(BOOL), RESERVATION])),
    (&[Op::ConstantPipeStorage], |i| signature(i, "pipe-operand", &[Declared(Op::TypePipeStorage)])),
    (&[Op::CreatePipeFromPipeStorage], |i| signature(i, "pipe-operand", &[Declared(Op::TypePipe)])),
];

fn access(arg: Arg, code: &'static str, allowed: &[AccessQualifier], names: &str) -> Check {
    let pipe = declared_by(arg, code, Op::TypePipe)?;
    expect!(arg, allowed.contains(&AccessQualifier(pipe.word(2))), "pipe-access", "a pipe that is {names}");
    Ok(())
}

/// After `wants` come the size and the alignment of a packet.
fn packets(i: Inst, wants: &[Want]) -> Check {
    signature(i, "pipe-operand", wants)?;
    i.args_from(i.word_count() - 2).try_for_each(|arg| arg.must_be("pipe-packet", INT32).map(drop))
}
