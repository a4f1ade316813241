//! From words to a module. Nothing changes on the way: ids, order and duplicate types survive.

use kferry_base::Diagnostic;
use kferry_spirv::Instruction;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::Op;

use crate::{Block, Function, Id, Inst, Module, Operand, Section};

impl Module {
    /// Copies a parsed binary. It fails only where functions do not open and close in turn.
    pub fn load(words: &kferry_spirv::Module) -> Result<Self, Diagnostic> {
        let header = words.header();
        // Inlining and unrolling make about twice as many again of a shader's instructions.
        let count = words.instructions().len();
        let mut module = Self::with_room(header.version, count + (2 * count).min(1 << 16));
        (module.generator, module.bound, module.schema) = (header.generator, header.bound, header.schema);
        module.append(words, |id| id)?;
        Ok(module)
    }

    /// Adds each of another module's instructions at the end of its section. `rename` must keep their ids apart
    /// from those that are here. The bound stays as it is until [`Self::set_bound`].
    #[doc(hidden)]
    pub fn append(&mut self, words: &kferry_spirv::Module, mut rename: impl FnMut(Id) -> Id) -> Result<(), Diagnostic> {
        let mut section = Section::Capabilities;
        let mut open: Option<Function> = None;
        for instruction in words.instructions() {
            let inst = self.copy(instruction, &mut rename);
            match (instruction.opcode(), &mut open) {
                (Op::Function, None) => {
                    let lead = std::mem::take(self.section_mut(Section::Tail));
                    open = Some(Function { lead, definition: inst, head: Vec::new(), blocks: Vec::new() });
                    section = Section::Tail;
                }
                (Op::FunctionEnd, Some(_)) => self.functions.extend(open.take()),
                (Op::Function | Op::FunctionEnd, _) => {
                    let message =
                        format!("at byte {:#x}: functions do not open and close in turn", instruction.byte_offset());
                    return Err(Diagnostic::error("function-nesting", message));
                }
                (_, Some(function)) => self.add_to(function, inst),
                (op, None) => {
                    // An instruction that comes too late stays where it is.
                    section = section.max(home_of(op));
                    self.section_mut(section).push(inst);
                }
            }
        }
        match open {
            Some(_) => Err(Diagnostic::error("function-nesting", "the last function has no OpFunctionEnd")),
            None => Ok(()),
        }
    }

    #[inline]
    fn copy(&mut self, instruction: Instruction, rename: &mut impl FnMut(Id) -> Id) -> Inst {
        let (result_type, result) = (instruction.result_type(), instruction.result());
        let first = 1 + result_type.iter().chain(&result).count();
        let (result_type, result) = (result_type.map_or(0, &mut *rename), result.map_or(0, &mut *rename));
        let words = instruction.words()[first..].iter().zip(&instruction.kinds()[first..]);
        let operands =
            words.map(|(&word, kind)| if kind.is_id() { Operand::Id(rename(word)) } else { Operand::Literal(word) });
        self.create(instruction.opcode(), result_type, result, operands)
    }

    fn add_to(&self, function: &mut Function, inst: Inst) {
        match (self.op(inst), function.blocks.last_mut()) {
            (Op::Label, _) => function.blocks.push(Block::new(inst, Vec::with_capacity(8))),
            (_, None) => function.head.push(inst),
            (_, Some(block)) if self.is_terminated(block) => block.trail.push(inst),
            (_, Some(block)) => block.code.push(inst),
        }
    }
}

fn home_of(op: Op) -> Section {
    match op {
        Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel | Op::SamplerImageAddressingModeNV => Section::MemoryModel,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        _ => match op.entry().map(|entry| entry.class()) {
            Some(Some(Class::Annotation)) => Section::Annotations,
            Some(_) => Section::Globals,
            None => Section::Capabilities,
        },
    }
}
