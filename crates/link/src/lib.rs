//! Links SPIR-V modules.
//!
//! All inputs go into one module, with their ids kept apart. Each id is then given the id that stands for it: an
//! import its definition, and a type or a constant the first that equals it.
//!
//! ```
//! use kferry_link::{Input, Options, link};
//! use kferry_spirv::{AssembleOptions, Module, assemble};
//!
//! let unit = |linkage: &str| {
//!     let text = format!(
//!         r#"OpCapability Kernel  OpCapability Linkage  OpMemoryModel Logical OpenCL
//!         OpDecorate %n LinkageAttributes "n" {linkage}
//!         %int = OpTypeInt 32 0  %pointer = OpTypePointer CrossWorkgroup %int
//!         %n = OpVariable %pointer CrossWorkgroup"#
//!     );
//!     assemble(text.as_bytes(), &AssembleOptions::default()).unwrap()
//! };
//! let (user, library) = (unit("Import"), unit("Export"));
//! let inputs = [("user", &user), ("library", &library)]
//!     .map(|(name, words)| Input { name, module: Module::parse(words).unwrap() });
//!
//! let linked = link(&inputs, &Options::default()).unwrap();
//! let words = linked.module.to_words().unwrap();
//! assert_eq!(Module::parse(&words).unwrap().header().bound, 4);
//! ```

#![warn(missing_docs)]

mod agreement;
mod casts;
mod kernels;
mod limits;
mod merge;
mod program;
mod reach;
mod show;
mod symbols;

use kferry_base::Diagnostic;
use kferry_ir::Module;

use program::Program;
use symbols::Symbols;

/// One of the modules to link.
pub struct Input<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// It need not be valid, but may have no unknown instruction.
    pub module: kferry_spirv::Module<'a>,
}

/// The default makes a program: every import must be defined, and no export is kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keep the exports, so that the result can be linked again.
    pub create_library: bool,
    /// Keep the imports that nothing defines.
    pub allow_partial_linkage: bool,
    /// Whether the pointers of an import may differ from the definition's.
    pub pointer_mismatch: PointerMismatch,
    /// Take inputs of different SPIR-V versions.
    pub use_highest_version: bool,
    /// Drop what no entry point and no kept export needs, imports too.
    pub only_needed: bool,
}

/// When a pointer of an import may have another pointee than that of the definition. A cast bridges the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerMismatch {
    /// The types must be equal.
    #[default]
    Never,
    /// If one of them points to bytes, which is how a compiler writes a pointer to an incomplete type.
    WithBytes,
    /// If their storage classes agree.
    Always,
}

/// What [`link`] made.
#[non_exhaustive]
pub struct Linked {
    /// [`Module::to_words`] gives its binary.
    pub module: Module,
    /// What is legal, but may not be meant.
    pub warnings: Vec<Diagnostic>,
}

/// Each message names the inputs that it is about. The inputs are not validated.
pub fn link(inputs: &[Input], options: &Options) -> Result<Linked, Vec<Diagnostic>> {
    let version = agreement::version(inputs, options)?;
    let mut program = Program::gather(inputs, version)?;
    agreement::check_memory_models(&program)?;
    let mut errors = agreement::repeated_entry_points(&program);
    let symbols = Symbols::resolve(&mut program, &mut errors);
    merge::declarations(&mut program);
    let warnings = Vec::from_iter(agreement::shared_workgroup_size(&program));
    let mismatched = casts::check_types(&program, &symbols, options, &mut errors);
    if errors.is_empty() {
        casts::cast_variables(&mut program, &mismatched);
        symbols.strip(&mut program.module, options);
        program.drop_replaced().map_err(|error| vec![error])?;
        casts::cast_at_calls(&mut program.module, &mismatched);
        reach::complete_interfaces(&mut program.module);
        if options.only_needed {
            reach::drop_unneeded(&mut program.module);
        }
    }
    if !options.allow_partial_linkage && (errors.is_empty() || !options.only_needed) {
        errors.extend(symbols.unresolved(&program));
    }
    if !errors.is_empty() {
        errors.truncate(kferry_spirv::limits::ERRORS);
        return Err(errors);
    }
    let mut module = program.finish(options);
    merge::statements(&mut module);
    Ok(Linked { module, warnings })
}
