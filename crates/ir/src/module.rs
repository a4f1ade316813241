//! The module's storage. What an instruction is and where it stands are kept apart: instructions are
//! small records over one pool of operands, and sections and blocks are lists of their handles.

use std::borrow::Cow;
use std::sync::OnceLock;

use kferry_spirv::spec::Op;
use kferry_spirv::{IdMap, Version, limits};

use crate::declare::Interned;
use crate::decorations::Decorations;

/// A SPIR-V id: the handle of a type, a value, a function or a block. 0 stands for none.
pub type Id = u32;

/// The handle of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst(u32);

impl Inst {
    /// Counts from 0 in the order of creation, so a loaded instruction has its place in the binary.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One word after an instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Id(Id),
    Literal(u32),
}

impl Operand {
    pub fn ids(ids: &[Id]) -> impl Iterator<Item = Self> {
        ids.iter().copied().map(Self::Id)
    }

    pub fn literals(literals: &[u32]) -> impl Iterator<Item = Self> {
        literals.iter().copied().map(Self::Literal)
    }

    /// A literal string, with its terminator.
    pub fn string(bytes: &[u8]) -> impl Iterator<Item = Self> {
        kferry_spirv::encode_string(bytes).map(Self::Literal)
    }

    pub fn word(self) -> u32 {
        let (Self::Id(word) | Self::Literal(word)) = self;
        word
    }
}

/// The parts of a module outside its functions, in the order of section 2.4, "Logical Layout of a Module".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    /// Types, constants and variables.
    Globals,
    /// What follows the last function, such as graphs and non-semantic instructions.
    Tail,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// What stands between the last function and this one, such as `OpLine`.
    pub lead: Vec<Inst>,
    /// The `OpFunction`.
    pub definition: Inst,
    /// Up to the first label: the parameters, and any lines among them.
    pub head: Vec<Inst>,
    /// Empty in a declaration.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The `OpLabel`.
    pub label: Inst,
    /// Ends with the terminator.
    pub code: Vec<Inst>,
    /// Line instructions between the terminator and the next label.
    pub trail: Vec<Inst>,
}

#[derive(Clone, Copy, Debug)]
struct InstData {
    op: Op,
    result_type: Id,
    result: Id,
    start: u32,
    count: u32,
}

pub struct Module {
    pub version: Version,
    pub generator: u32,
    pub functions: Vec<Function>,
    pub(crate) bound: Id,
    pub(crate) schema: u32,
    pub(crate) sections: [Vec<Inst>; Section::Tail as usize + 1],
    instructions: Vec<InstData>,
    words: Vec<u32>,
    /// For each of `words`, whether it is an id.
    is_id: Vec<bool>,
    definitions: IdMap<Option<Inst>>,
    /// Indexes, made when first needed.
    pub(crate) interned: Option<Interned>,
    pub(crate) decorations: OnceLock<Decorations>,
}

impl Module {
    pub fn new(version: Version) -> Self {
        Self {
            version,
            generator: 0,
            functions: Vec::new(),
            bound: 1,
            schema: 0,
            sections: Default::default(),
            // Memory costs nothing until it is touched, and growing would touch it twice.
            instructions: Vec::with_capacity(1 << 13),
            words: Vec::with_capacity(1 << 15),
            is_id: Vec::new(),
            definitions: IdMap::new(limits::ID_BOUND as usize),
            interned: None,
            decorations: OnceLock::new(),
        }
    }

    /// One more than the highest id.
    pub fn bound(&self) -> Id {
        self.bound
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
        let inst = Inst(self.instructions.len() as u32);
        self.instructions.push(InstData { op, result_type, result, start: 0, count: 0 });
        self.set_operands(inst, operands);
        if result != 0 {
            *self.definitions.slot(result) = Some(inst);
        }
        inst
    }

    pub fn set_operands(&mut self, inst: Inst, operands: impl IntoIterator<Item = Operand>) {
        let start = self.words.len();
        for operand in operands {
            self.words.push(operand.word());
            self.is_id.push(matches!(operand, Operand::Id(_)));
        }
        let data = &mut self.instructions[inst.0 as usize];
        (data.start, data.count) = (start as u32, (self.words.len() - start) as u32);
    }

    /// Overwrites one word of [`Self::operands`]. An id stays an id.
    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, word: u32) {
        let range = self.data(inst).operands();
        self.words[range][index] = word;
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
        for (word, &is_id) in self.words[data.operands()].iter_mut().zip(&self.is_id[data.operands()]) {
            if is_id {
                *word = map(*word);
            }
        }
    }

    /// A copy with another result, or 0 if it has none. It stands nowhere, and has no decorations.
    pub fn duplicate(&mut self, inst: Inst, result: Id) -> Inst {
        let data = *self.data(inst);
        let copy = self.create(data.op, data.result_type, result, []);
        self.words.extend_from_within(data.operands());
        self.is_id.extend_from_within(data.operands());
        self.instructions[copy.0 as usize].count = data.count;
        copy
    }

    /// Makes it an `OpNop`, and its result undefined. [`Self::sweep`] takes it out of its list.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        let result = self.result(inst);
        if result != 0 && self.definition(result) == Some(inst) {
            *self.definitions.slot(result) = None;
        }
        self.instructions[inst.0 as usize] = InstData { op: Op::Nop, result_type: 0, result: 0, start: 0, count: 0 };
    }

    /// Gives every id a new number, where it is defined and where it is used. The bound follows.
    pub fn renumber(&mut self, mut map: impl FnMut(Id) -> Id) {
        self.definitions = IdMap::new(limits::ID_BOUND as usize);
        (self.interned, self.decorations, self.bound) = (None, OnceLock::new(), 1);
        for inst in self.instructions().collect::<Vec<_>>() {
            if self.result(inst) != 0 {
                let result = map(self.result(inst));
                self.instructions[inst.0 as usize].result = result;
                *self.definitions.slot(result) = Some(inst);
                self.bound = self.bound.max(result + 1);
            }
            self.map_ids(inst, &mut map);
        }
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

    /// All, in the order of the binary. `OpFunctionEnd` is not stored.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        let (head, tail) = self.sections.split_at(Section::Tail as usize);
        let functions = self.functions.iter().flat_map(Function::instructions);
        head.iter().flatten().copied().chain(functions).chain(tail.iter().flatten().copied())
    }

    pub fn section(&self, section: Section) -> &[Inst] {
        &self.sections[section as usize]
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

    #[inline]
    pub fn definition(&self, id: Id) -> Option<Inst> {
        self.definitions.get(id)
    }

    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.data(inst).op
    }

    #[inline]
    pub fn result_type(&self, inst: Inst) -> Id {
        self.data(inst).result_type
    }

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

    /// Whether one of [`Self::operands`] is an id.
    #[inline]
    pub fn is_id(&self, inst: Inst, index: usize) -> bool {
        self.is_id[self.data(inst).operands()][index]
    }

    /// The literal string that starts at this operand. It takes `len / 4 + 1` words.
    pub fn string_at(&self, inst: Inst, index: usize) -> Cow<'_, [u8]> {
        kferry_spirv::decode_string(self.operands(inst).get(index..).unwrap_or_default())
    }

    /// The opcode and operands of an id's definition; `OpNop` if it has none.
    #[inline]
    pub fn made_by(&self, id: Id) -> (Op, &[u32]) {
        self.definition(id).map_or((Op::Nop, &[]), |inst| (self.op(inst), self.operands(inst)))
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

    #[inline]
    fn data(&self, inst: Inst) -> &InstData {
        &self.instructions[inst.0 as usize]
    }
}

impl InstData {
    #[inline]
    fn operands(&self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

impl Function {
    /// The instructions of all blocks, without the labels.
    pub fn code(&self) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|block| block.code.iter().copied())
    }

    /// How many instructions [`Self::code`] has.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.code.len()).sum()
    }

    /// All, from the lead on.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        let top = self.lead.iter().chain([&self.definition]).chain(&self.head).copied();
        top.chain(self.blocks.iter().flat_map(Block::instructions))
    }
}

impl Block {
    pub fn new(label: Inst, code: Vec<Inst>) -> Self {
        Self { label, code, trail: Vec::new() }
    }

    /// The label, the code and the trail.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        [&self.label].into_iter().chain(&self.code).chain(&self.trail).copied()
    }

    /// The last instruction. An empty block, which is not valid, gives its label.
    pub fn terminator(&self) -> Inst {
        self.code.last().copied().unwrap_or(self.label)
    }
}

const _: () = assert!(size_of::<InstData>() == 20);
