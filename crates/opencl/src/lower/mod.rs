//! From the checked tree to SPIR-V.
//!
//! In memory a `bool` is a byte and `void` is pointed to as one. An array or a record is never a value: it is
//! handled by its address, and copied as bytes.

mod constants;
mod expressions;
mod functions;
mod kernels;
mod objects;
mod operators;
mod spir;
mod statements;
mod types;

use std::collections::BTreeMap;
use std::path::Path;

use kferry_base::Diagnostic;
use kferry_builtins::Target;
use kferry_ir::{Builder, Id, Module, Operand, Section};
use kferry_lex::preprocess::{Message, Place, Sources};
use kferry_spirv::Version;
use kferry_spirv::spec::{Op, SourceLanguage};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::tree::{Expr, Func, Unit, Var};

struct Lowering<'a> {
    unit: &'a Unit,
    options: &'a Options,
    sources: &'a Sources,
    builder: Builder,
    /// These are by handle. 0 is for what has not been met yet.
    value_types: Vec<Id>,
    layouts: Vec<Option<types::Layout>>,
    function_ids: Vec<Id>,
    label_ids: Vec<Id>,
    variables: Vec<objects::Storage>,
    held: FxHashMap<Expr, Id>,
    /// For SPIR: the import of each built-in function that is called, by its place in [`Unit::overloads`].
    imports: BTreeMap<u32, Id>,
    /// The functions that are called, and not yet lowered.
    pending: Vec<Func>,
    /// The function being lowered, and where a record that it returns goes.
    current: Option<Func>,
    result: Option<objects::Memory>,
    fault: Option<Box<Message>>,
}

pub fn lower(unit: &Unit, sources: &Sources, path: &Path, options: &Options) -> Result<Module, Box<Message>> {
    let mut lowering = Lowering {
        unit,
        options,
        sources,
        builder: Builder::new(options.target.address_bits),
        value_types: vec![0; unit.types.count()],
        layouts: vec![None; unit.types.count()],
        function_ids: vec![0; unit.functions.len()],
        label_ids: vec![0; unit.label_count as usize],
        variables: vec![objects::Storage::None; unit.variables.len()],
        held: FxHashMap::default(),
        imports: BTreeMap::new(),
        pending: Vec::new(),
        current: None,
        result: None,
        fault: None,
    };
    lowering.describe_source(path);
    for variable in (0..unit.variables.len() as u32).map(Var) {
        let is_data = options.for_spir || !unit.types.is_opaque(unit[variable].ty);
        if unit[variable].is_external && unit[variable].is_defined && is_data {
            lowering.variable(variable);
        }
    }
    lowering.functions();
    if options.for_spir {
        lowering.finish_for_spir();
    }
    if let Some(fault) = lowering.fault {
        return Err(fault);
    }
    lowering
        .builder
        .finish(options.spirv_version)
        .map_err(|diagnostic| Box::new(Message { diagnostic, place: None, notes: Vec::new() }))
}

impl Lowering<'_> {
    fn describe_source(&mut self, path: &Path) {
        let Target { standard, .. } = self.options.target;
        // Major, minor and revision have two digits each after the first.
        let version = standard as u32 / 100 * 100_000 + standard as u32 % 100 * 100;
        let file = self.options.source_lines.then(|| self.builder.string(path.to_string_lossy().as_bytes()));
        let operands =
            Operand::literals(&[SourceLanguage::OpenCL_C.0, version]).chain(file.map(Operand::Id)).collect::<Vec<_>>();
        self.builder.add(Section::Sources, Op::Source, operands);
        if let Some(options) = &self.options.recorded {
            self.builder.string(format!("opencl.compiler.options: {options}").as_bytes());
        }
    }

    /// Whether the output can say that a sum does not wrap, and how often to unroll a loop.
    fn has_later_hints(&self) -> bool {
        self.options.for_spir || self.options.spirv_version >= Some(Version::new(1, 4))
    }

    fn set_line(&mut self, place: Place) {
        if self.options.source_lines {
            let position = self.sources.position(place);
            let file = self.builder.string(position.file.as_bytes());
            self.builder.set_line(file, position.line, position.column);
        }
    }

    /// Lowering goes on, and its module is thrown away.
    fn refuse(&mut self, place: Place, message: &str) {
        let diagnostic = Diagnostic::error("not-implemented", message);
        self.fault.get_or_insert(Box::new(Message { diagnostic, place: Some(place), notes: Vec::new() }));
    }
}
