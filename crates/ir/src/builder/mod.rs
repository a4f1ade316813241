//! Builds a module for OpenCL. Types and constants are made once, and capabilities, extensions, the
//! version and the kernels' interfaces follow from what was used.

mod code;
mod declarations;
mod finish;

use std::ops::Deref;

use kferry_spirv::Version;
use kferry_spirv::spec::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, LinkageType, MemoryModel, Op,
};

pub(crate) use self::finish::implies;
use crate::{Id, Module, Operand, Section};

/// It dereferences to the module so far, for questions about types and values.
#[doc(hidden)]
pub struct Builder {
    module: Module,
    address_bits: u32,
    highest_version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    built_ins: Vec<(BuiltIn, Id)>,
    kernels: Vec<(Id, Vec<u8>)>,
    opencl_set: Option<Id>,
    open: Option<code::OpenFunction>,
}

impl Deref for Builder {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Builder {
    /// Pointers have 32 or 64 bits.
    pub fn new(address_bits: u32) -> Self {
        let mut builder = Self {
            module: Module::new(Version::new(1, 0)),
            address_bits,
            highest_version: Version::LATEST,
            capabilities: vec![Capability::Addresses, Capability::Kernel],
            extensions: Vec::new(),
            built_ins: Vec::new(),
            kernels: Vec::new(),
            opencl_set: None,
            open: None,
        };
        let addressing = if address_bits == 32 { AddressingModel::Physical32 } else { AddressingModel::Physical64 };
        builder.add(Section::MemoryModel, Op::MemoryModel, Operand::literals(&[addressing.0, MemoryModel::OpenCL.0]));
        builder
    }

    pub fn address_bits(&self) -> u32 {
        self.address_bits
    }

    pub fn new_id(&mut self) -> Id {
        self.module.new_id()
    }

    /// Adds an instruction that has no result.
    pub fn add(&mut self, section: Section, op: Op, operands: impl IntoIterator<Item = Operand>) {
        self.module.add(section, op, operands);
    }

    /// Declares a capability, and with it the extension or the version that has it. Types, decorations,
    /// execution modes, built-in variables and opcodes bring the first that the grammar lists for them,
    /// unless another of those has been asked for.
    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    /// The module will have this version or a later one.
    pub fn require_version(&mut self, version: Version) {
        self.module.version = self.version.max(version);
    }

    /// [`Self::finish`] fails if the module needs a later version than this.
    pub fn limit_version(&mut self, highest: Version) {
        self.highest_version = highest;
    }

    pub fn require_extension(&mut self, name: &'static str) {
        if !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    pub fn name(&mut self, id: Id, name: &[u8]) {
        self.module.name(id, name);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, literals: &[u32]) {
        self.module.decorate(id, decoration, literals);
    }

    pub fn link(&mut self, id: Id, name: &[u8], linkage: LinkageType) {
        let literals: Vec<u32> = Operand::string(name).map(Operand::word).chain([linkage.0]).collect();
        self.decorate(id, Decoration::LinkageAttributes, &literals);
    }

    /// Makes a function an entry point.
    pub fn kernel(&mut self, function: Id, name: &[u8]) {
        self.kernels.push((function, name.to_vec()));
    }

    pub fn execution_mode(&mut self, kernel: Id, mode: ExecutionMode, literals: &[u32]) {
        let operands = [Operand::Id(kernel), Operand::Literal(mode.0)].into_iter().chain(Operand::literals(literals));
        self.add(Section::ExecutionModes, Op::ExecutionMode, operands);
    }

    /// The `OpString` of this text.
    pub fn string(&mut self, text: &[u8]) -> Id {
        self.module.string(text)
    }

    /// The extended instruction set of this name.
    pub fn import(&mut self, name: &str) -> Id {
        self.module.import(name)
    }
}
