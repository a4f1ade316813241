//! The module's storage. What an instruction is and where it stands are kept apart: instructions are
//! small records over one pool of operands, and sections and blocks are lists of their handles.

use std::borrow::Cow;
use std::sync::OnceLock;

use kferry_spirv::spec::Op;
use kferry_spirv::{IdMap, Version, limits};

use crate::declare::Interned;
use crate::decorations::Decorations;
use crate::{Function, Operand};

/// A SPIR-V id: the handle of a type, a value, a function or a block. 0 stands for none.
pub type Id = u32;

/// The handle of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst(u32);

impl Inst {
    /// Counts from 0 in the order of creation, so a loaded instruction has its place in the binary.
    #[doc(hidden)]
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The parts of a module outside its functions, in the order of section 2.4, "Logical Layout of a Module".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Section {
    /// `OpCapability`.
    Capabilities,
    /// `OpExtension`.
    Extensions,
    /// `OpExtInstImport`.
    Imports,
    /// `OpMemoryModel`.
    MemoryModel,
    /// `OpEntryPoint`.
    EntryPoints,
    /// `OpExecutionMode` and `OpExecutionModeId`.
    ExecutionModes,
    /// `OpString`, and the source's language and text.
    Sources,
    /// `OpName` and `OpMemberName`.
    Names,
    /// `OpModuleProcessed`.
    Processes,
    /// Decorations.
    Annotations,
    /// Types, constants and variables.
    Globals,
    /// What follows the last function, such as graphs and non-semantic instructions.
    Tail,
}

#[derive(Clone, Copy, Debug)]
struct InstData {
    op: Op,
    result_type: Id,
    result: Id,
    start: u32,
    count: u32,
}

/// A SPIR-V module. It keeps the ids, the order and the duplicates that it was loaded with.
pub struct Module {
    /// The version of SPIR-V that its header states.
    pub version: Version,
    /// The header's word for the tool that made it.
    pub generator: u32,
    /// In the order of the binary.
    pub functions: Vec<Function>,
    pub(crate) bound: Id,
    pub(crate) schema: u32,
    pub(crate) sections: [Vec<Inst>; Section::Tail as usize + 1],
    instructions: Vec<InstData>,
    words: Vec<u32>,
    /// For each of `words`, whether it is an id.
    is_id: Vec<bool>,
    /// One more than the index of each id's instruction, which is half the size of an `Option<Inst>`.
    definitions: IdMap<u32>,
    /// Indexes, made when first needed.
    pub(crate) interned: Option<Interned>,
    pub(crate) decorations: OnceLock<Decorations>,
}

impl Module {
    /// One more than the highest id.
    pub fn bound(&self) -> Id {
        self.bound
    }

    /// All, in the order of the binary. `OpFunctionEnd` is not stored.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        let (head, tail) = self.sections.split_at(Section::Tail as usize);
        let functions = self.functions.iter().flat_map(Function::instructions);
        head.iter().flatten().copied().chain(functions).chain(tail.iter().flatten().copied())
    }

    /// The instructions of one section.
    pub fn section(&self, section: Section) -> &[Inst] {
        &self.sections[section as usize]
    }

    /// The instruction whose result is this id.
    #[inline]
    pub fn definition(&self, id: Id) -> Option<Inst> {
        self.definitions.get(id).checked_sub(1).map(Inst)
    }

    /// The opcode.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.data(inst).op
    }

    /// 0 if it has none.
    #[inline]
    pub fn result_type(&self, inst: Inst) -> Id {
        self.data(inst).result_type
    }

    /// 0 if it has none.
    #[inline]
    pub fn result(&self, inst: Inst) -> Id {
        self.data(inst).result
    }

    /// The words after the result.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[u32] {
        &self.words[self.data(inst).operands()]
    }

    /// [`Self::operands`], each marked as an id or a literal.
    pub fn marked_operands(&self, inst: Inst) -> impl ExactSizeIterator<Item = Operand> {
        let range = self.data(inst).operands();
        let mark = |(&word, &is_id)| if is_id { Operand::Id(word) } else { Operand::Literal(word) };
        self.words[range.clone()].iter().zip(&self.is_id[range]).map(mark)
    }

    /// The literal string that starts at this operand. It takes `len / 4 + 1` words.
    pub fn string_at(&self, inst: Inst, index: usize) -> Cow<'_, [u8]> {
        kferry_spirv::decode_string(self.operands(inst).get(index..).unwrap_or_default())
    }

    /// The ids among [`Self::operands`].
    #[inline]
    pub fn ids(&self, inst: Inst) -> impl DoubleEndedIterator<Item = Id> {
        let range = self.data(inst).operands();
        self.words[range.clone()].iter().zip(&self.is_id[range]).filter(|word| *word.1).map(|word| *word.0)
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Id) -> Id {
        self.definition(value).map_or(0, |inst| self.result_type(inst))
    }

    /// Overwrites one word of [`Self::operands`]. An id stays an id.
    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, word: u32) {
        let range = self.data(inst).operands();
        self.words[range][index] = word;
    }

    /// Makes it an `OpNop`, and its result undefined. [`Self::sweep`] must follow.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        let result = self.result(inst);
        if result != 0 && self.definition(result) == Some(inst) {
            *self.definitions.slot(result) = 0;
        }
        self.instructions[inst.0 as usize] = InstData { op: Op::Nop, result_type: 0, result: 0, start: 0, count: 0 };
    }

    /// Numbers ids from 1, in the order in which they first appear.
    pub fn compact_ids(&mut self) {
        let (mut numbers, mut last) = (IdMap::<Id>::new(limits::ID_BOUND as usize), 0);
        self.renumber(|id| {
            let number = numbers.slot(id);
            if *number == 0 {
                last += 1;
                *number = last;
            }
            *number
        });
    }
}

#[doc(hidden)]
impl Module {
    pub fn new(version: Version) -> Self {
        Self::with_room(version, 1 << 13)
    }

    /// Memory costs nothing until it is touched, and growing would touch it twice.
    pub(crate) fn with_room(version: Version, instructions: usize) -> Self {
        Self {
            version,
            generator: 0,
            functions: Vec::new(),
            bound: 1,
            schema: 0,
            sections: Default::default(),
            instructions: Vec::with_capacity(instructions),
            words: Vec::with_capacity(3 * instructions),
            is_id: Vec::with_capacity(3 * instructions),
            definitions: IdMap::new(limits::ID_BOUND as usize),
            interned: None,
            decorations: OnceLock::new(),
        }
    }

    /// It must be above every id.
    pub fn set_bound(&mut self, bound: Id) {
        self.bound = bound;
    }

    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Makes an instruction, which stands nowhere until a section or a block lists it.
    pub fn create(&mut self, op: Op, result_type: Id, result: Id, operands: impl IntoIterator<Item = Operand>) -> Inst {
        let (start, count) = self.store(operands);
        self.record(InstData { op, result_type, result, start, count })
    }

    #[inline]
    fn record(&mut self, data: InstData) -> Inst {
        let inst = Inst(self.instructions.len() as u32);
        self.instructions.push(data);
        if data.result != 0 {
            *self.definitions.slot(data.result) = inst.0 + 1;
        }
        inst
    }

    /// Adds operands to the pool, and gives their start and their count.
    #[inline]
    fn store(&mut self, operands: impl IntoIterator<Item = Operand>) -> (u32, u32) {
        let start = self.words.len();
        operands.into_iter().for_each(|operand| {
            self.words.push(operand.word());
            self.is_id.push(matches!(operand, Operand::Id(_)));
        });
        (start as u32, (self.words.len() - start) as u32)
    }

    /// No fewer than the binary has words, unless an instruction stands twice.
    pub(crate) fn most_words(&self) -> usize {
        5 + 3 * self.instructions.len() + self.words.len() + self.functions.len()
    }

    pub fn set_operands(&mut self, inst: Inst, operands: impl IntoIterator<Item = Operand>) {
        let stored = self.store(operands);
        let data = &mut self.instructions[inst.0 as usize];
        (data.start, data.count) = stored;
    }

    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.instructions[inst.0 as usize].op = op;
    }

    pub fn set_result_type(&mut self, inst: Inst, ty: Id) {
        self.instructions[inst.0 as usize].result_type = ty;
    }

    /// Rewrites the result type and the ids among the operands.
    #[inline]
    pub fn map_ids(&mut self, inst: Inst, mut map: impl FnMut(Id) -> Id) {
        let data = &mut self.instructions[inst.0 as usize];
        if data.result_type != 0 {
            data.result_type = map(data.result_type);
        }
        self.map_operands(inst, map);
    }

    /// Drops what was removed from a list. In the rest, `replacement` may give an id operand another.
    #[inline]
    pub fn tidy(&mut self, list: &mut Vec<Inst>, mut replacement: impl FnMut(u32) -> Option<Id>) {
        let (instructions, words, mut kept) = (&self.instructions[..], &mut self.words[..], 0);
        for place in 0..list.len() {
            let (inst, data) = (list[place], &instructions[list[place].0 as usize]);
            if data.op != Op::Nop {
                list[kept] = inst;
                kept += 1;
                // Few words have a replacement, so that is asked before whether the word is an id.
                for (word, at) in words[data.operands()].iter_mut().zip(data.start as usize..) {
                    if let Some(new) = replacement(*word).filter(|_| self.is_id[at]) {
                        *word = new;
                    }
                }
            }
        }
        list.truncate(kept);
    }

    /// Rewrites the ids among the operands.
    #[inline(always)]
    pub fn map_operands(&mut self, inst: Inst, mut map: impl FnMut(Id) -> Id) {
        let data = &self.instructions[inst.0 as usize];
        for (word, &is_id) in self.words[data.operands()].iter_mut().zip(&self.is_id[data.operands()]) {
            if is_id {
                *word = map(*word);
            }
        }
    }

    /// A copy with another result, or 0 if it has none. It stands nowhere, and has no decorations.
    pub fn duplicate(&mut self, inst: Inst, result: Id) -> Inst {
        let data = *self.data(inst);
        let copy = self.record(InstData { result, start: self.words.len() as u32, ..data });
        // For so few words, a loop is quicker than a call that copies.
        for place in data.operands() {
            self.words.push(self.words[place]);
            self.is_id.push(self.is_id[place]);
        }
        copy
    }

    /// Gives every id a new number, where it is defined and where it is used. The bound follows.
    pub fn renumber(&mut self, mut map: impl FnMut(Id) -> Id) {
        self.definitions = IdMap::new(limits::ID_BOUND as usize);
        (self.interned, self.decorations, self.bound) = (None, OnceLock::new(), 1);
        for inst in self.instructions().collect::<Vec<_>>() {
            if self.result(inst) != 0 {
                let result = map(self.result(inst));
                self.instructions[inst.0 as usize].result = result;
                *self.definitions.slot(result) = inst.0 + 1;
                self.bound = self.bound.max(result + 1);
            }
            self.map_ids(inst, &mut map);
        }
    }

    /// The section's index is made anew after this, so in a loop use [`Self::add`] and [`Self::remove`].
    pub fn section_mut(&mut self, section: Section) -> &mut Vec<Inst> {
        match section {
            Section::Annotations => self.decorations = OnceLock::new(),
            Section::Imports | Section::Sources | Section::Globals => self.interned = None,
            _ => {}
        }
        &mut self.sections[section as usize]
    }

    /// Whether one of [`Self::operands`] is an id.
    #[inline]
    pub fn is_id(&self, inst: Inst, index: usize) -> bool {
        self.is_id[self.data(inst).operands()][index]
    }

    /// The opcode and operands of an id's definition; `OpNop` if it has none.
    #[inline]
    pub fn made_by(&self, id: Id) -> (Op, &[u32]) {
        self.definition(id).map_or((Op::Nop, &[]), |inst| (self.op(inst), self.operands(inst)))
    }

    #[inline]
    fn data(&self, inst: Inst) -> &InstData {
        &self.instructions[inst.0 as usize]
    }
}

impl InstData {
    #[inline]
    fn operands(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

const _: () = assert!(size_of::<InstData>() == 20);
