//! The one pass over a module's words, which finds its instructions, operands and definitions.

use kferry_base::Diagnostic;

use super::{HEADER_WORDS, Module, Unknown, decode_string};
use crate::grammar::{self, Category, Entry, Expected, InstructionSet, OperandKind, OperandSpec, Quantifier};
use crate::number::NumberType;
use crate::spec::Op;

/// Why an instruction was not read to its end.
enum Stop {
    Unknown(Unknown),
    Damage(Box<(&'static str, String)>),
}

#[cold]
fn damage(code: &'static str, what: std::fmt::Arguments) -> Stop {
    Stop::Damage(Box::new((code, what.to_string())))
}

struct Indexer<'m, 'a> {
    module: &'m mut Module<'a>,
    expected: Expected,
    /// The instruction being read: where it starts, its words, and how many have been read.
    start: usize,
    words: &'a [u32],
    position: usize,
    result: Option<u32>,
}

/// Stops at damage, with the instructions before it indexed.
pub fn fill(module: &mut Module) -> Result<(), Diagnostic> {
    let all = module.words;
    let mut indexer =
        Indexer { module, expected: Expected::default(), start: HEADER_WORDS, words: &[], position: 0, result: None };
    while let Some(&first) = all.get(indexer.start) {
        let opcode = Op(first as u16);
        match indexer.instruction(opcode, (first >> 16) as usize) {
            Ok(()) => {}
            Err(Stop::Unknown(unknown)) => indexer.leave_raw(unknown),
            Err(Stop::Damage(damage)) => {
                let name =
                    opcode.entry().map_or_else(|| format!("opcode {}", opcode.0), |entry| entry.name().to_owned());
                return Err(Diagnostic::error(
                    damage.0,
                    format!("at byte {:#x}: {name} {}", indexer.start * 4, damage.1),
                ));
            }
        }
        indexer.module.starts.push(indexer.start as u32);
        if let Some(id) = indexer.result {
            *indexer.module.definitions.slot(id) = indexer.module.starts.len() as u32;
        }
        indexer.start += indexer.words.len();
    }
    Ok(())
}

impl Indexer<'_, '_> {
    #[inline]
    fn instruction(&mut self, opcode: Op, length: usize) -> Result<(), Stop> {
        let rest = &self.module.words[self.start..];
        if length == 0 {
            return Err(damage("bad-length", format_args!("has a length of zero")));
        } else if length > rest.len() {
            return Err(damage(
                "truncated",
                format_args!("has {length} words, but the module ends after {}", rest.len()),
            ));
        }
        (self.words, self.position, self.result) = (&rest[..length], 1, None);
        let entry = opcode.entry().ok_or(Stop::Unknown(Unknown::Opcode(opcode)))?;
        let specs = self.leading_ids(entry)?;
        if specs.is_empty() && self.position == length {
            return Ok(());
        }
        self.expected.start(specs);
        while let Some(&word) = self.words.get(self.position) {
            let Some(spec) = self.expected.next() else {
                return Err(damage(
                    "bad-length",
                    format_args!("has {length} words, but its operands end after {}", self.position),
                ));
            };
            let kind = match spec.kind().category() {
                Category::Composite => self.expected.split_pair(spec.kind()),
                _ => spec.kind(),
            };
            let size = match kind.is_id() {
                true if word == 0 => return Err(damage("bad-id", format_args!("has 0 as an id"))),
                true => 1,
                false => self.literal(opcode, kind, word)?,
            };
            self.module.kinds[self.start + self.position] = kind;
            self.position += size;
        }
        match self.expected.next() {
            Some(spec) if spec.quantifier() == Quantifier::One => {
                Err(damage("bad-length", format_args!("ends before its operand `{}`", spec.name())))
            }
            _ => Ok(()),
        }
    }

    /// Reads the ids that an instruction starts with, its result among them, and gives the operands left.
    #[inline]
    fn leading_ids(&mut self, entry: &Entry) -> Result<&'static [OperandSpec], Stop> {
        let (specs, mut count) = (entry.operands(), 0);
        for ((spec, &id), kind) in specs.iter().zip(&self.words[1..]).zip(&mut self.module.kinds[self.start + 1..]) {
            if !spec.is_one_id() || id == 0 {
                break;
            }
            *kind = spec.kind();
            if *kind == OperandKind::IdResult {
                self.result = Some(id);
            }
            count += 1;
        }
        self.position += count;
        if let Some((id, first)) = self.result.and_then(|id| Some((id, self.module.definition(id)?))) {
            return Err(damage("bad-id", format_args!("defines %{id} again, after byte {:#x}", first.byte_offset())));
        }
        Ok(&specs[count..])
    }

    /// Gives the number of words in the operand.
    fn literal(&mut self, opcode: Op, kind: OperandKind, word: u32) -> Result<usize, Stop> {
        let unknown_enumerant = || Stop::Unknown(Unknown::Enumerant(kind, word));
        match (kind.category(), kind) {
            (Category::ValueEnum, _) => {
                self.expected.after_enumerant(kind.enumerants().get(word).ok_or_else(unknown_enumerant)?)
            }
            (Category::BitEnum, _) => self.expected.after_mask(kind, word).ok_or_else(unknown_enumerant)?,
            (_, OperandKind::LiteralString) => return self.string(opcode),
            (_, OperandKind::LiteralContextDependentNumber) => return self.number(opcode),
            (_, OperandKind::LiteralExtInstInteger) => self.extended_instruction(word)?,
            (_, OperandKind::LiteralSpecConstantOpInteger) => {
                let operation = grammar::spec_constant_operation(word);
                self.expected.after_operation(operation.ok_or(Stop::Unknown(Unknown::Operation(word)))?);
            }
            _ => {}
        }
        Ok(1)
    }

    fn string(&mut self, opcode: Op) -> Result<usize, Stop> {
        let rest = &self.words[self.position..];
        let text = decode_string(rest);
        if text.len() == size_of_val(rest) {
            return Err(damage("bad-length", format_args!("ends within a string")));
        }
        if opcode == Op::ExtInstImport {
            let set = InstructionSet::imported_as(&text).ok_or(Stop::Unknown(Unknown::InstructionSet))?;
            self.module.imports.insert(self.words[1], set);
        }
        Ok(text.len() / 4 + 1)
    }

    fn number(&self, opcode: Op) -> Result<usize, Stop> {
        let id = self.words[1];
        let definition = self.known_definition(id)?;
        let size = if opcode == Op::Switch {
            let selector_type = definition.and_then(|selector| selector.result_type());
            if let Some(selector_type) = selector_type {
                self.known_definition(selector_type)?;
            }
            match selector_type.and_then(|id| self.module.number_type(id)) {
                Some(integer @ NumberType::Integer { .. }) => integer.words(),
                _ => {
                    return Err(damage(
                        "bad-type",
                        format_args!("selects on %{id}, which is no integer defined before it"),
                    ));
                }
            }
        } else {
            let no_number =
                || damage("bad-type", format_args!("is of type %{id}, which is no number type declared before it"));
            self.module.number_type(id).ok_or_else(no_number)?.words()
        };
        if self.position + size > self.words.len() {
            return Err(damage("bad-length", format_args!("ends within a number of {size} words")));
        }
        Ok(size)
    }

    fn extended_instruction(&mut self, number: u32) -> Result<(), Stop> {
        let id = self.words[self.position - 1];
        let Some(set) = self.module.imported_set(id) else {
            self.known_definition(id)?;
            return Err(damage(
                "bad-import",
                format_args!("uses %{id}, which is no instruction set imported before it"),
            ));
        };
        let instruction = set.instructions().get(number);
        if instruction.is_none() && !set.is_non_semantic() {
            return Err(Stop::Unknown(Unknown::ExtendedInstruction(number)));
        }
        self.expected.after_extended(set, instruction);
        Ok(())
    }

    /// Fails if an unknown instruction defines the id, or may.
    fn known_definition(&self, id: u32) -> Result<Option<super::Instruction<'_>>, Stop> {
        let definition = self.module.definition(id);
        let is_unknown = definition.map_or(!self.module.unknowns.is_empty(), |found| found.unknown().is_some());
        if is_unknown { Err(Stop::Unknown(Unknown::Dependency(id))) } else { Ok(definition) }
    }

    #[cold]
    fn leave_raw(&mut self, unknown: Unknown) {
        self.module.kinds[self.start + self.position..self.start + self.words.len()].fill(OperandKind::LiteralInteger);
        self.module.unknowns.push((self.module.starts.len(), unknown));
    }
}
