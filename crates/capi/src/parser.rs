//! Hands a module to callbacks, one instruction at a time.

use std::ffi::{c_int, c_void};

use kferry_spirv::grammar::{InstructionSet, OperandKind};
use kferry_spirv::{Instruction, Module};

use crate::boundary::caught;
use crate::context::{Call, Context, DiagnosticOut};
use crate::message::Failure;
use crate::module::{Reading, Unknowns, Words};
use crate::operand::ParsedOperand;
use crate::status::Status;

/// `spv_parsed_instruction_t`.
#[repr(C)]
struct ParsedInstruction {
    words: *const u32,
    word_count: u16,
    opcode: u16,
    extended_set: c_int,
    type_id: u32,
    result_id: u32,
    operands: *const ParsedOperand,
    operand_count: u16,
}

/// `spv_endianness_t`.
#[repr(C)]
enum Endianness {
    Little,
    Big,
}

type OnHeader = extern "C-unwind" fn(*mut c_void, Endianness, u32, u32, u32, u32, u32) -> Status;
type OnInstruction = extern "C-unwind" fn(*mut c_void, &ParsedInstruction) -> Status;

struct Callbacks {
    data: *mut c_void,
    on_header: Option<OnHeader>,
    on_instruction: Option<OnInstruction>,
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvBinaryParse(
    context: Option<&Context>,
    data: *mut c_void,
    words: *const u32,
    count: usize,
    on_header: Option<OnHeader>,
    on_instruction: Option<OnInstruction>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the header asks for `count` words.
    let words = unsafe { Words::new(words, count) };
    let call = Call::new(context, diagnostic);
    let callbacks = Callbacks { data, on_header, on_instruction };
    call.env().and_then(|_| callbacks.parse(&words)).unwrap_or_else(|failure| call.finish(Err(failure)))
}

impl Callbacks {
    /// A callback that stops the parse gives the status, and that is no failure.
    fn parse(&self, words: &Words) -> Result<Status, Failure> {
        let Reading { module, sound, fault } = caught(|| words.read(Unknowns::Refuse))?;
        if let (Some(on_header), &[magic, version, generator, bound, schema, ..]) = (self.on_header, &*words.native) {
            let is_big = words.were_swapped != cfg!(target_endian = "big");
            let endianness = if is_big { Endianness::Big } else { Endianness::Little };
            match on_header(self.data, endianness, magic, version, generator, bound, schema) {
                Status::SUCCESS => {}
                stop => return Ok(stop),
            }
        }
        if let Some(on_instruction) = self.on_instruction {
            let mut operands = Vec::new();
            for index in 0..sound {
                let parsed = caught(|| Ok(describe(&module, module.instruction(index), &mut operands)))?;
                match on_instruction(self.data, &parsed) {
                    Status::SUCCESS => {}
                    stop => return Ok(stop),
                }
            }
        }
        fault.map_or(Ok(Status::SUCCESS), Err)
    }
}

/// The result points into `operands`.
fn describe(module: &Module, instruction: Instruction, operands: &mut Vec<ParsedOperand>) -> ParsedInstruction {
    let (words, mut set) = (instruction.words(), None);
    operands.clear();
    for operand in instruction.operands() {
        if operand.kind() == OperandKind::LiteralExtInstInteger {
            set = module.imported_set(words[operand.position() - 1]);
        }
        operands.push(ParsedOperand::new(module, instruction, operand));
    }
    ParsedInstruction {
        words: words.as_ptr(),
        word_count: words.len() as u16,
        opcode: instruction.opcode().0,
        extended_set: set.map_or(0, extended_set),
        type_id: instruction.result_type().unwrap_or(0),
        result_id: instruction.result().unwrap_or(0),
        operands: operands.as_ptr(),
        operand_count: operands.len() as u16,
    }
}

/// Its number in `spv_ext_inst_type_t`.
fn extended_set(set: InstructionSet) -> c_int {
    match set {
        InstructionSet::GlslStd450 => 1,
        InstructionSet::OpenClStd => 2,
        InstructionSet::AmdExplicitVertexParameter => 3,
        InstructionSet::AmdTrinaryMinMax => 4,
        InstructionSet::AmdGcnShader => 5,
        InstructionSet::AmdShaderBallot => 6,
        InstructionSet::DebugInfo => 7,
        InstructionSet::OpenClDebugInfo => 8,
        InstructionSet::ClspvReflection => 9,
        InstructionSet::GraphDebugInfo => 10,
        InstructionSet::ShaderDebugInfo => 11,
        InstructionSet::VkspReflection => 12,
        InstructionSet::Tosa => 13,
        InstructionSet::ArmMotionEngine => 14,
        InstructionSet::ArmExperimentalMl => 15,
        InstructionSet::DebugPrintf => 16,
        _ => 17,
    }
}
