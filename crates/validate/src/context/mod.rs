//! All that rules ask of a module, gathered in one pass into dense tables.
//!
//! Every query is total. An id with no definition gives an [`Inst`] that does not `exist`, what is no
//! type gives such a [`Ty`], and a word beyond an instruction's end is zero. So a rule needs no guard
//! against faults that other rules report.

mod decorations;
mod entry_points;
mod functions;
mod instruction;
mod naming;
mod operand;
mod pointers;
mod types;
mod uses;

use std::cell::{OnceCell, RefCell};
use std::fmt;

use kferry_base::Diagnostic;
use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::{AddressingModel, Capability, MemoryModel, Op};
use kferry_spirv::{Api, IdMap, Instruction, Listing, Module, Names, Version};
use rustc_hash::{FxHashMap, FxHashSet};

pub use decorations::Decor;
pub use entry_points::EntryPoint;
pub use functions::{Block, Function};
pub use instruction::Inst;
pub use naming::{Named, one_of};
pub use operand::Arg;
pub use types::{Holds, Ty};

use crate::Options;
use crate::fault::{Check, Fault, Log};

/// In place of an index.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct IdInfo {
    /// One more than the index of its definition.
    definition: u32,
    /// Places in `Context::types`, where 0 is no type: the type of its value, and the type that it is.
    value_type: u32,
    own_type: u32,
}

pub struct Context<'c> {
    pub module: &'c Module<'c>,
    pub options: &'c Options,
    /// The module's own, from its header.
    pub version: Version,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    api: Api,
    /// One bit for each, declared or implied.
    capabilities: Vec<u64>,
    extensions: FxHashSet<Vec<u8>>,
    ids: IdMap<IdInfo>,
    types: Vec<types::TypeInfo<'c>>,
    decorations: decorations::Table<'c>,
    variables: Vec<u32>,
    functions: Vec<Function>,
    blocks: Vec<Block>,
    /// For each instruction, its function and its block.
    places: Vec<[u32; 2]>,
    entry_points: Vec<u32>,
    /// By the id of the function that they are for.
    execution_modes: FxHashMap<u32, Vec<u32>>,
    /// For each type that one names, the index of the first `OpTypeForwardPointer`.
    forward_pointers: FxHashMap<u32, u32>,
    /// For each instruction, the index of its [`Context::pointer_root`].
    pointer_roots: OnceCell<Vec<u32>>,
    uses: OnceCell<uses::Table>,
    /// What the module was assembled from, if it was.
    text: Option<&'c [u8]>,
    listing: OnceCell<Option<Listing>>,
    names: OnceCell<Names>,
    log: RefCell<Log>,
}

impl<'c> Context<'c> {
    pub fn new(module: &'c Module<'c>, text: Option<&'c [u8]>, options: &'c Options) -> Result<Self, Diagnostic> {
        module.require_known()?;
        let mut cx = Self {
            module,
            options,
            version: module.header().version,
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::Simple,
            api: options.target_env.map_or(Api::Universal, |env| env.api()),
            capabilities: Vec::new(),
            extensions: FxHashSet::default(),
            ids: IdMap::new(module.words().len()),
            types: vec![types::TypeInfo::NONE],
            decorations: decorations::Table::new(module)?,
            variables: Vec::new(),
            functions: Vec::new(),
            blocks: Vec::new(),
            places: Vec::with_capacity(module.instructions().len()),
            entry_points: Vec::new(),
            execution_modes: FxHashMap::default(),
            forward_pointers: FxHashMap::default(),
            pointer_roots: OnceCell::new(),
            uses: OnceCell::new(),
            text,
            listing: OnceCell::new(),
            names: OnceCell::new(),
            log: RefCell::default(),
        };
        let mut place = [NONE; 2];
        for instruction in module.instructions() {
            cx.record(instruction);
            cx.place(instruction, &mut place);
        }
        cx.resolve_forward_elements();
        cx.trace_calls()?;
        Ok(cx)
    }

    #[inline]
    fn record(&mut self, instruction: Instruction<'c>) {
        let (index, words) = (instruction.index() as u32, instruction.words());
        if let Some(id) = instruction.result() {
            let (value_type, own_type) = match instruction.result_type() {
                Some(ty) => (self.ids.get(ty).own_type, 0),
                None => (0, self.declare_type(instruction)),
            };
            *self.ids.slot(id) = IdInfo { definition: index + 1, value_type, own_type };
        }
        match instruction.opcode() {
            Op::Capability => self.declare_capability(Capability(words[1])),
            Op::ConditionalCapabilityINTEL => self.declare_capability(Capability(words[2])),
            Op::Extension | Op::ConditionalExtensionINTEL => {
                self.extensions.extend(instruction.operands().filter_map(|name| Some(name.string()?.into_owned())));
            }
            Op::MemoryModel => {
                (self.addressing_model, self.memory_model) = (AddressingModel(words[1]), MemoryModel(words[2]));
            }
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => self.entry_points.push(index),
            Op::ExecutionMode | Op::ExecutionModeId => self.execution_modes.entry(words[1]).or_default().push(index),
            Op::TypeForwardPointer => _ = self.forward_pointers.entry(words[1]).or_insert(index),
            Op::Variable | Op::UntypedVariableKHR => self.variables.push(index),
            _ => {}
        }
    }

    /// The recursion is as deep as the grammar's longest chain of implied capabilities.
    fn declare_capability(&mut self, capability: Capability) {
        let Some(entry) = OperandKind::Capability.enumerants().get(capability.0) else { return };
        let word = capability.0 as usize / 64;
        self.capabilities.resize(self.capabilities.len().max(word + 1), 0);
        self.capabilities[word] |= 1 << (capability.0 % 64);
        entry.capabilities().iter().for_each(|&implied| self.declare_capability(implied));
    }

    /// Whether the capability is declared, or implied by one that is.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.get(capability.0 as usize / 64).is_some_and(|word| word >> (capability.0 % 64) & 1 != 0)
    }

    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name.as_bytes())
    }

    /// Whether the module is of SPIR-V 1.`minor` or later.
    pub fn is_at_least(&self, minor: u8) -> bool {
        self.version >= Version::new(1, minor)
    }

    pub fn api(&self) -> Api {
        self.api
    }

    /// The version of Vulkan, OpenCL or OpenGL, or else the newest SPIR-V allowed.
    pub fn api_version(&self) -> Version {
        self.options.target_env.map_or(Version::LATEST, |env| env.api_version())
    }

    pub fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    /// Either profile.
    pub fn is_opencl(&self) -> bool {
        matches!(self.api, Api::OpenCl | Api::OpenClEmbedded)
    }

    pub fn instructions(&'c self) -> impl DoubleEndedIterator<Item = Inst<'c>> + Clone {
        (0..self.places.len()).map(|index| self.at(index))
    }

    /// The instructions before the first function.
    pub fn globals(&'c self) -> impl DoubleEndedIterator<Item = Inst<'c>> + ExactSizeIterator + Clone {
        (0..self.functions.first().map_or(self.places.len(), |first| first.start as usize)).map(|index| self.at(index))
    }

    /// Every `OpVariable` and `OpUntypedVariableKHR`, those in functions too.
    pub fn variables(&'c self) -> impl Iterator<Item = Inst<'c>> + Clone {
        self.variables.iter().map(|&index| self.at(index as usize))
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listing.get_or_init(|| Listing::new(self.text?, self.module)).as_ref()
    }

    pub fn names(&self) -> &Names {
        let make = || if self.options.raw_ids { Names::numeric() } else { Names::friendly(self.module) };
        self.listing().map_or_else(|| self.names.get_or_init(make), |listing| &listing.names)
    }

    /// A fault of the module as a whole.
    #[cold]
    pub fn fault(&self, code: &'static str, message: impl fmt::Display) -> Fault {
        Fault::new(code, message.to_string(), None, None)
    }

    /// Logs the fault, if there is one, and tells whether there was none.
    #[inline]
    pub fn report(&'c self, check: Check) -> bool {
        check.map_err(|fault| self.log_fault(fault)).is_ok()
    }

    #[cold]
    fn log_fault(&'c self, fault: Fault) {
        let at = fault.0.instruction.map(|index| self.at(index));
        self.log.borrow_mut().add(fault, at);
    }

    /// For a fault by the specification that `spirv-val` accepts, and for what is not checked.
    #[cold]
    pub fn warn(&self, fault: Fault) {
        let warnings = &mut self.log.borrow_mut().warnings;
        if warnings.len() < kferry_spirv::limits::ERRORS {
            warnings.push(fault);
        }
    }

    pub fn has_faults(&self) -> bool {
        !self.log.borrow().faults.is_empty()
    }

    /// Whether a fault was found in this instruction, told or not.
    pub fn is_faulty(&self, inst: Inst) -> bool {
        self.log.borrow().is_faulty(inst)
    }

    pub fn has_enough_faults(&self) -> bool {
        self.log.borrow().is_full()
    }

    pub fn take_log(&self) -> Log {
        self.log.take()
    }
}
