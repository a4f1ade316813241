//! The module's storage. What an instruction is and where it stands are kept apart: instructions are
//! small records over one pool of operands, and sections and blocks are lists of their handles.

use kferry_spirv::spec::Op;
use kferry_spirv::{IdMap, Version, limits};

/// A SPIR-V id: the handle of a type, a value, a function or a block. 0 stands for none.
pub type Id = u32;

/// The handle of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst(u32);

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
}

impl Module {
    pub(crate) fn new(version: Version) -> Self {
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
        }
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

    pub fn section(&self, section: Section) -> &[Inst] {
        &self.sections[section as usize]
    }

    pub fn section_mut(&mut self, section: Section) -> &mut Vec<Inst> {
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
}

const _: () = assert!(size_of::<InstData>() == 20);
