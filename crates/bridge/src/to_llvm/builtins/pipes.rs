//! Pipes. Clang gives their functions plain names, and passes the packet's size and alignment last, as SPIR-V does.

use kferry_builtins::{Access, Base, Space};
use kferry_llvm::{AttributeKind, TypeId, Value};
use kferry_spirv::spec::Op;

use super::Signs;
use crate::to_llvm::{Instruction, Translated, Translator};

impl Translator<'_> {
    pub(super) fn pipe(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let name = match it.op {
            Op::ReadPipe => "read_pipe_2",
            Op::WritePipe => "write_pipe_2",
            Op::ReservedReadPipe => "read_pipe_4",
            Op::ReservedWritePipe => "write_pipe_4",
            Op::ReserveReadPipePackets | Op::GroupReserveReadPipePackets => "reserve_read_pipe",
            Op::ReserveWritePipePackets | Op::GroupReserveWritePipePackets => "reserve_write_pipe",
            Op::CommitReadPipe | Op::GroupCommitReadPipe => "commit_read_pipe",
            Op::CommitWritePipe | Op::GroupCommitWritePipe => "commit_write_pipe",
            Op::GetNumPipePackets => "get_pipe_num_packets",
            Op::GetMaxPipePackets => "get_pipe_max_packets",
            Op::IsValidReserveId => {
                let operands = self.operands::<1>(it)?;
                return self.call_opencl("is_valid_reserve_id", &operands, Signs::SIGNED).map(Some);
            }
            _ => return Ok(None),
        };
        let mut arguments = self.all_values(it.operands)?;
        let symbol = match self.handles.meaning(self.type_of(arguments[0])) {
            Some(Base::Pipe(Access::WriteOnly)) if name.starts_with("get") => format!("__{name}_wo"),
            Some(_) if name.starts_with("get") => format!("__{name}_ro"),
            Some(_) => format!("__{name}"),
            // The first operand is a scope.
            None => {
                let symbol = format!("__{}_{name}", self.group_name(it)?);
                return Ok(Some(self.call_symbol(&symbol, it.ty, &arguments[1..], &[AttributeKind::Convergent])));
            }
        };
        if let [.., packet, _, _] = &mut arguments[..]
            && name.ends_with(['2', '4'])
        {
            let bytes = self.out.pointer_to(TypeId::I8, Space::Generic as u32);
            *packet = self.cast_pointer(*packet, bytes);
        }
        Ok(Some(self.call_symbol(&symbol, it.ty, &arguments, &[])))
    }
}
