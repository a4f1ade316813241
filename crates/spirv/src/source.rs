//! What a module's debug information says about its source: the files, and each instruction's line.

use rustc_hash::FxHashMap;

use crate::grammar::InstructionSet;
use crate::spec::{Op, ShaderDebugInfo};
use crate::{Instruction, Module, decode_string};

/// What an `OpSource` or a `DebugSource` states, with its continuations.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct SourceFile {
    /// What lines refer to it by: the `OpString` of its name, or the `DebugSource`. 0 if it has no name.
    pub id: u32,
    pub name: Vec<u8>,
    /// Empty if the module does not hold it.
    pub text: Vec<u8>,
}

/// Where the module's debug information says that an instruction came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceLine {
    /// The source file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Zero if it is not known.
    pub column: u32,
    /// The line itself, if the module holds its source.
    pub text: Option<String>,
}

/// In the module's order.
pub fn source_files(module: &Module) -> Vec<SourceFile> {
    let mut files: Vec<SourceFile> = Vec::new();
    for instruction in module.instructions().filter(|instruction| instruction.unknown().is_none()) {
        let file = |id, name| SourceFile { id, name: string(module, name), text: Vec::new() };
        let more = match (instruction.opcode(), debug_kind(instruction), instruction.words()) {
            (Op::Source, _, words) => {
                let name = words.get(3).copied().unwrap_or(0);
                files.push(file(name, name));
                decode_string(words.get(4..).unwrap_or_default()).into_owned()
            }
            (_, Some(ShaderDebugInfo::DebugSource), &[_, _, id, _, _, name, ref text @ ..]) => {
                files.push(file(id, name));
                text.first().map(|&text| string(module, text)).unwrap_or_default()
            }
            (Op::SourceContinued, _, words) => decode_string(&words[1..]).into_owned(),
            (_, Some(ShaderDebugInfo::DebugSourceContinued), &[_, _, _, _, _, text]) => string(module, text),
            _ => continue,
        };
        if let Some(file) = files.last_mut() {
            file.text.extend(more);
        }
    }
    files
}

/// Goes through the module once, so instructions must be asked about in their order.
#[doc(hidden)]
pub struct SourceLines<'m> {
    module: &'m Module<'m>,
    /// The first instruction that has not been looked at.
    next: usize,
    /// The `OpLine` or `DebugLine` that is in force.
    marker: Option<Instruction<'m>>,
    /// By [`SourceFile::id`], its lines by number. They are found when first needed.
    files: Option<FxHashMap<u32, FxHashMap<u32, String>>>,
}

impl<'m> SourceLines<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self { module, next: 0, marker: None, files: None }
    }

    pub fn of(&mut self, index: usize) -> Option<SourceLine> {
        let module = self.module;
        for instruction in (self.next..index).map(|index| module.instruction(index)) {
            match (instruction.opcode(), debug_kind(instruction)) {
                (Op::Line, _) | (_, Some(ShaderDebugInfo::DebugLine)) => self.marker = Some(instruction),
                (Op::NoLine, _) | (_, Some(ShaderDebugInfo::DebugNoLine)) => self.marker = None,
                (op, _) if op.ends_block() => self.marker = None,
                _ => {}
            }
        }
        self.next = index;
        let number = |id| match module.definition(id).map(|constant| (constant.opcode(), constant.words()))? {
            (Op::Constant, words) => words.get(3).copied(),
            (op, _) => (op == Op::ConstantNull).then_some(0),
        };
        let (source, name, line, column) = match *self.marker?.words() {
            [_, name, line, column] => (name, name, line, column),
            [_, _, _, _, _, source, line, _, column, ..] => {
                (source, *module.definition(source)?.words().get(5)?, number(line)?, number(column)?)
            }
            _ => return None,
        };
        let files = self.files.get_or_insert_with(|| {
            let lines = |file: &SourceFile| {
                numbered(&String::from_utf8_lossy(&file.text), &String::from_utf8_lossy(&file.name))
            };
            source_files(module).iter().rev().map(|file| (file.id, lines(file))).collect()
        });
        let text = files.get(&source).and_then(|lines| lines.get(&line)).cloned();
        Some(SourceLine { file: String::from_utf8_lossy(&string(module, name)).into_owned(), line, column, text })
    }
}

/// The OpenCL set numbers the instructions that it has as the shaders' set does.
fn debug_kind(instruction: Instruction) -> Option<ShaderDebugInfo> {
    let (Op::ExtInst, &[_, _, _, set, number, ..]) = (instruction.opcode(), instruction.words()) else { return None };
    let set = instruction.module().imported_set(set)?;
    matches!(set, InstructionSet::ShaderDebugInfo | InstructionSet::OpenClDebugInfo).then_some(ShaderDebugInfo(number))
}

fn string(module: &Module, id: u32) -> Vec<u8> {
    let definition = module.definition(id).filter(|definition| definition.opcode() == Op::String);
    definition.map(|definition| decode_string(&definition.words()[2..]).into_owned()).unwrap_or_default()
}

/// Follows `#line`, which front ends put after their own preamble.
fn numbered(text: &str, file: &str) -> FxHashMap<u32, String> {
    let (mut lines, mut number, mut is_own) = (FxHashMap::default(), 1u32, true);
    for line in text.lines() {
        let directive = line.trim().strip_prefix("#line ").map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
        if let Some((Ok(next), name)) = directive.map(|(next, name)| (next.parse(), name.trim())) {
            is_own = name.strip_prefix('"').map_or(is_own, |name| name.trim_end_matches('"') == file);
            number = next;
            continue;
        }
        if is_own {
            lines.insert(number, line.to_owned());
        }
        number = number.wrapping_add(1);
    }
    lines
}
