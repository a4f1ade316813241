//! LLVM IR to SPIR-V for OpenCL, in one walk over each function that a kernel or an export reaches.
//!
//! A pointer has whatever SPIR-V type it was made with, and each use casts it to the type that the use needs. So
//! what [`facts`] infers about pointees only saves casts. Images, samplers and the like cannot be cast, and where they
//! hide behind pointers or integers the inference is what finds them. [`legal`] stands in for the numbers that SPIR-V
//! lacks, and [`types`] for the layouts.

mod atomics;
mod callees;
mod calls;
mod constants;
mod constrained;
mod copying;
mod decorations;
mod demangle;
mod facts;
mod flow;
mod friendly;
mod functions;
mod handles;
mod initializers;
mod inputs;
mod instructions;
mod intrinsics;
mod kernels;
mod legal;
mod limits;
mod lines;
mod masked;
mod memory;
mod options;
mod pointers;
mod specialization;
mod target;
mod types;
mod unrolling;
mod variables;
mod vectors;

use kferry_base::{Diagnostic, Severity};
use kferry_ir::{Builder, Id, Module, Section};
use kferry_llvm::{self as llvm, FunctionId, Layout, Symbol, Value, VariableId};
use kferry_spirv::Version;
use rustc_hash::FxHashMap;

use self::legal::Code;
pub use self::options::ToSpirv;
use self::target::Target;

/// What [`to_spirv`] gives.
#[non_exhaustive]
pub struct Translated {
    /// Absent after an error.
    pub module: Option<Module>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the input spelt out instructions or decorations, which were written as they came and may not be valid.
    pub has_verbatim_parts: bool,
}

/// What cannot be translated, as a noun.
struct Refusal(Box<str>);

type Result<T, E = Refusal> = std::result::Result<T, E>;

#[cold]
fn refuse<T>(what: impl Into<Box<str>>) -> Result<T> {
    Err(Refusal(what.into()))
}

struct Translator<'a> {
    module: &'a llvm::Module,
    options: &'a ToSpirv,
    layout: &'a Layout,
    kernels: &'a kernels::Kernels,
    callees: &'a [callees::Callee],
    facts: facts::Facts,
    max_version: Version,
    code: Code,
    types: types::Types,
    /// By LLVM's ids. 0 is for what has not been met yet.
    constants: Vec<Id>,
    variables: variables::Variables,
    /// By their numbers and types.
    specializations: FxHashMap<(u64, Id), Id>,
    functions: functions::Functions,
    /// The function that is being translated.
    body: flow::Body,
    diagnostics: Vec<Diagnostic>,
    has_verbatim_parts: bool,
}

/// Translates a module that [`kferry_llvm::read`] gave. Each function that cannot be translated gets an error.
pub fn to_spirv(module: &llvm::Module, options: &ToSpirv) -> Translated {
    let target = match Target::of(module, options) {
        Ok(target) => target,
        Err(error) => return Translated { module: None, diagnostics: vec![error], has_verbatim_parts: false },
    };
    let (kernels, callees) = (kernels::Kernels::of(module), callees::classify(module, target.address_bits));
    let mut translator = Translator {
        module,
        options,
        layout: &target.layout,
        kernels: &kernels,
        callees: &callees,
        facts: facts::Facts::of(module, &kernels, &callees),
        max_version: target.max_version,
        code: Code::new(Builder::new(target.address_bits)),
        types: types::Types::new(module, target.address_bits),
        constants: vec![0; module.constants().len()],
        variables: variables::Variables::new(module),
        specializations: FxHashMap::default(),
        functions: functions::Functions::new(module),
        body: flow::Body::default(),
        diagnostics: Vec::new(),
        has_verbatim_parts: false,
    };
    translator.translate_roots();
    translator.finish()
}

impl Translator<'_> {
    fn translate_roots(&mut self) {
        let module = self.module;
        self.describe_source();
        for (variable, id) in module.variables.iter().zip((0..).map(VariableId)) {
            if variable.initializer.is_some() && is_exported(&variable.symbol) && self.goes_on() {
                let outcome = self.export_variable(id);
                self.report(outcome, Value::Variable(id));
            }
        }
        for (function, id) in module.functions.iter().zip((0..).map(FunctionId)) {
            if !function.is_declaration() && (self.kernels.contains(id) || is_exported(&function.symbol)) {
                self.function_id(id);
            }
            while let Some(next) = self.functions.pending.pop().filter(|_| self.goes_on()) {
                let outcome = self.function(next);
                self.report(outcome, Value::Function(next));
            }
        }
        for alias in module.aliases.iter().filter(|alias| is_exported(&alias.symbol)) {
            self.warn(format!("the alias `{}` is not exported", module.names.text(alias.symbol.name)));
        }
        if !module.assembly.is_empty() {
            self.diagnostics.push(Diagnostic::error("untranslatable", "cannot translate the module's inline assembly"));
        }
        self.add_kernels();
    }

    fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
    }

    fn goes_on(&self) -> bool {
        self.errors() < limits::ERRORS && self.check_size().is_ok()
    }

    fn check_size(&self) -> Result<()> {
        if self.code.bound() > kferry_spirv::limits::ID_BOUND {
            refuse("more code than SPIR-V has ids for")
        } else {
            Ok(())
        }
    }

    /// Raises the module's version, if that is allowed.
    fn use_version(&mut self, version: Version) -> bool {
        if self.max_version >= version {
            self.code.require_version(version);
        }
        self.max_version >= version
    }

    fn report(&mut self, outcome: Result<()>, global: Value) {
        let Err(Refusal(what)) = outcome else { return };
        let name = self.module.symbol(global).map(|symbol| self.module.names.text(symbol.name)).unwrap_or_default();
        let (kind, line) = match global {
            Value::Function(_) => ("function", self.source_line()),
            _ => ("variable", String::new()),
        };
        let message = format!("in the {kind} `{name}`{line}: cannot translate {what}");
        self.diagnostics.push(Diagnostic::error("untranslatable", message));
    }

    /// Each message is given once, and only the first few are.
    fn warn(&mut self, message: String) {
        let warning = Diagnostic::warning("llvm-lossy", message);
        if self.diagnostics.len() < limits::ERRORS && !self.diagnostics.contains(&warning) {
            self.diagnostics.push(warning);
        }
    }

    fn finish(self) -> Translated {
        let has_failed = self.errors() > 0;
        let Self { mut diagnostics, mut code, options, has_verbatim_parts, max_version, .. } = self;
        code.limit_version(max_version);
        let finished = (!has_failed).then(|| check_extensions(code.into_builder().finish(None)?, options));
        let module = finished.and_then(|finished| finished.map_err(|error| diagnostics.push(error)).ok());
        Translated { module, diagnostics, has_verbatim_parts }
    }
}

fn is_exported(symbol: &Symbol) -> bool {
    !symbol.linkage.is_local() && symbol.linkage != llvm::Linkage::AvailableExternally
}

fn check_extensions(module: Module, options: &ToSpirv) -> Result<Module, Diagnostic> {
    for &inst in module.section(Section::Extensions) {
        let name = String::from_utf8_lossy(&module.string_at(inst, 0)).into_owned();
        if options.allows(&name) == Some(false) {
            let error = Diagnostic::error("spirv-extension", format!("the module needs {name}, which is not allowed"));
            return Err(error.with_advice(format!("Add +{name} to --spirv-ext.")));
        }
    }
    Ok(module)
}
