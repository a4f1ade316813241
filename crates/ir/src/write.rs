//! From a module to words.

use kferry_base::Diagnostic;
use kferry_spirv::spec::Op;
use kferry_spirv::{MAGIC, limits};

use crate::{Inst, Module, Section};

impl Module {
    /// The binary. It fails if an instruction is longer than the format can hold.
    pub fn to_words(&self) -> Result<Vec<u32>, Diagnostic> {
        let mut words = Vec::with_capacity(self.most_words());
        words.extend([MAGIC, self.version.word(), self.generator, self.bound, self.schema]);
        for section in &self.sections[..Section::Tail as usize] {
            self.write(section, &mut words)?;
        }
        for function in &self.functions {
            for part in [&function.lead[..], &[function.definition], &function.head] {
                self.write(part, &mut words)?;
            }
            for block in &function.blocks {
                for part in [&[block.label][..], &block.code, &block.trail] {
                    self.write(part, &mut words)?;
                }
            }
            words.push(1 << 16 | u32::from(Op::FunctionEnd.0));
        }
        self.write(self.section(Section::Tail), &mut words)?;
        Ok(words)
    }

    #[inline]
    fn write(&self, list: &[Inst], words: &mut Vec<u32>) -> Result<(), Diagnostic> {
        for &inst in list {
            let (start, op, operands) = (words.len(), self.op(inst), self.operands(inst));
            match (self.result_type(inst), self.result(inst)) {
                (0, 0) => words.push(0),
                (0, id) | (id, 0) => words.extend([0, id]),
                (ty, result) => words.extend([0, ty, result]),
            }
            // For so few words, a call that copies would take longer.
            match *operands {
                [a] => words.push(a),
                [a, b] => words.extend([a, b]),
                [a, b, c] => words.extend([a, b, c]),
                [a, b, c, d] => words.extend([a, b, c, d]),
                _ => words.extend_from_slice(operands),
            }
            let count = words.len() - start;
            if count > limits::INSTRUCTION_WORDS {
                return Err(too_long(op, count));
            }
            words[start] = (count as u32) << 16 | u32::from(op.0);
        }
        Ok(())
    }
}

#[cold]
fn too_long(op: Op, count: usize) -> Diagnostic {
    let name = op.entry().map_or("instruction", |entry| entry.name());
    let message = format!("an {name} needs {count} words, and SPIR-V allows {}", limits::INSTRUCTION_WORDS);
    Diagnostic::error("too-large", message)
}
