//! From a kernel's SPIR-V to LLVM IR.
//!
//! Pointers stay typed: SPIR 1.2 needs that, and every later LLVM takes it. Instructions that LLVM has are translated
//! one for one, and the others become calls, which `builtins` names.

mod arithmetic;
mod body;
mod builtins;
mod composites;
mod constants;
mod conversions;
mod emit;
mod kernels;
mod lines;
mod memory;
mod symbols;
mod types;

use kferry_base::Diagnostic;
use kferry_ir::{self as ir, Id, Section};
use kferry_llvm::{self as llvm, Name, TypeId, Value};
use kferry_spirv::spec::{AddressingModel, MemoryModel, Op};
use rustc_hash::FxHashMap;

use crate::spir;

/// What the instructions become that LLVM lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builtins {
    /// OpenCL C 1.2's functions, and later ones for what those cannot do.
    #[default]
    OpenCl1_2,
    /// With C11's atomics, and with generic pointers.
    OpenCl2_0,
    /// Functions named for the instructions, such as `__spirv_ControlBarrier`.
    Spirv,
}

/// Translates a module for OpenCL. It must be valid, and its specialization constants must be frozen and folded.
pub fn to_llvm(module: &ir::Module, builtins: Builtins) -> Result<llvm::Module, Diagnostic> {
    Translator::new(module, address_bits(module)?, builtins, false).run()
}

/// Makes SPIR 1.2 of a module that the OpenCL C compiler has shaped for it.
#[doc(hidden)]
pub fn to_spir(module: &ir::Module) -> Result<llvm::Module, Diagnostic> {
    Translator::new(module, address_bits(module)?, Builtins::OpenCl1_2, true).run()
}

type Translated<T = Value> = Result<T, Diagnostic>;

struct Translator<'a> {
    source: &'a ir::Module,
    out: llvm::Module,
    address_bits: u32,
    builtins: Builtins,
    is_spir: bool,
    /// These two are by SPIR-V id.
    types: Vec<Option<TypeId>>,
    values: Vec<Option<Value>>,
    names: FxHashMap<Id, Name>,
    handles: types::Handles,
    /// Made when a size is first needed.
    layout: Option<llvm::Layout>,
    /// What other modules can name: imports, exports, kernels and built-in functions.
    linked: FxHashMap<Name, Value>,
    callees: builtins::Callees,
    strings: kernels::Strings,
    lines: lines::Lines,
    body: body::Body,
}

/// An instruction, taken apart.
#[derive(Clone, Copy)]
struct Instruction<'a> {
    inst: ir::Inst,
    op: Op,
    result: Id,
    /// `void` if there is no result.
    ty: TypeId,
    operands: &'a [u32],
}

fn address_bits(module: &ir::Module) -> Translated<u32> {
    let models = module.section(Section::MemoryModel).first().map(|&inst| module.operands(inst));
    match models {
        Some(&[addressing, memory]) if MemoryModel(memory) == MemoryModel::OpenCL => {
            match AddressingModel(addressing) {
                AddressingModel::Physical32 => Ok(32),
                AddressingModel::Physical64 => Ok(64),
                _ => unsupported("a kernel without physical addresses"),
            }
        }
        _ => Err(Diagnostic::error("shader", "this is a shader, and only OpenCL's kernels are translated to LLVM IR")),
    }
}

#[cold]
fn unsupported<T>(what: impl std::fmt::Display) -> Translated<T> {
    Err(Diagnostic::error("not-implemented", format!("translating {what} to LLVM IR is not implemented")))
}

fn op_name(op: Op) -> &'static str {
    op.entry().map_or("an unknown instruction", |entry| entry.name())
}

impl<'a> Translator<'a> {
    fn new(source: &'a ir::Module, address_bits: u32, builtins: Builtins, is_spir: bool) -> Self {
        let mut out = llvm::Module::default();
        out.typed_pointers = true;
        out.triple = out.names.intern(spir::triple(address_bits));
        out.data_layout = out.names.intern(spir::data_layout(address_bits));
        let named = source.section(Section::Names).iter().filter(|&&inst| source.op(inst) == Op::Name);
        let names =
            named.map(|&inst| (source.operands(inst)[0], out.names.intern(source.string_at(inst, 1)))).collect();
        Self {
            source,
            out,
            address_bits,
            builtins,
            is_spir,
            types: vec![None; source.bound() as usize],
            values: vec![None; source.bound() as usize],
            names,
            handles: Default::default(),
            layout: None,
            linked: Default::default(),
            callees: Default::default(),
            strings: kernels::Strings::of(source),
            lines: Default::default(),
            body: Default::default(),
        }
    }

    fn run(mut self) -> Translated<llvm::Module> {
        let source = self.source;
        self.declare_structs();
        for &inst in source.section(Section::Globals) {
            self.global(inst)?;
        }
        let kernels = self.declare_functions()?;
        for function in source.functions.iter().filter(|function| !function.blocks.is_empty()) {
            self.function(function).map_err(|mut error| {
                let id = source.result(function.definition);
                let name = self.out.names.text(self.out[self.body.function].symbol.name);
                let name = if name.is_empty() { format!("%{id}") } else { format!("`{name}`") };
                error.message = format!("in function {name}: {}", error.message);
                error
            })?;
        }
        self.name_internals();
        self.describe_module(&kernels)?;
        self.finish_lines();
        // SPIR-V allows more than its producers make, such as deeper types. Nothing that LLVM would refuse is written.
        llvm::verify(&self.out).or_else(|error| unsupported(format_args!("this module ({})", error.message)))?;
        Ok(self.out)
    }

    fn take_apart(&mut self, inst: ir::Inst) -> Translated<Instruction<'a>> {
        let source = self.source;
        let ty = match source.result_type(inst) {
            0 => TypeId::VOID,
            id => self.ty(id)?,
        };
        Ok(Instruction { inst, op: source.op(inst), result: source.result(inst), ty, operands: source.operands(inst) })
    }

    fn name_of(&self, id: Id) -> Name {
        self.names.get(&id).copied().unwrap_or(Name::EMPTY)
    }
}
