//! Compiles OpenCL C to a SPIR-V module.
//!
//! The parser checks types as it goes, and builds a tree in which every conversion is explicit and every constant
//! is folded. Only what a kernel or an export can reach is then lowered.
//!
//! ```
//! use std::path::Path;
//! use kferry_opencl::{Files, Goal, Options, Product, compile};
//!
//! struct Disk;
//! impl Files for Disk {
//!     fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
//!         std::fs::read(path)
//!     }
//! }
//!
//! let source = b"kernel void twice(global float *a) { a[get_global_id(0)] *= 2; }";
//! let compiled = compile(Path::new("twice.cl"), source.to_vec(), &Options::default(), &Disk, Goal::Module);
//! let Some(Product::Module(module)) = compiled.product else { panic!("{}", compiled.messages) };
//! assert_eq!(module.functions.len(), 1);
//! ```

#![warn(missing_docs)]

mod arithmetic;
mod check;
mod front;
mod limits;
mod lower;
mod options;
mod parse;
mod scope;
mod statics;
mod tree;
mod types;
mod words;

use std::path::{Path, PathBuf};

use kferry_base::Severity;
#[doc(inline)]
pub use kferry_builtins::{Feature, Features, Standard, Target};
#[doc(inline)]
pub use kferry_lex::preprocess::{Definition, Files};
use kferry_lex::preprocess::{Message, Preprocessed, Sources, Symbols, preprocess};
pub use options::{Math, Options, Warnings};

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The text after preprocessing, as `-E` gives it.
    Preprocessed {
        /// Whether lines such as `# 3 "a.cl"` tell where it comes from.
        line_markers: bool,
    },
    /// Only the messages.
    Checked,
    /// A SPIR-V module.
    Module,
}

/// What a [`Goal`] gives.
#[non_exhaustive]
pub enum Product {
    /// The preprocessed source.
    Text(Vec<u8>),
    /// The program is valid, and nothing was asked for.
    Nothing,
    /// It is not optimized.
    Module(Box<kferry_ir::Module>),
}

/// The outcome of [`compile`].
#[non_exhaustive]
pub struct Compiled {
    /// Absent after an error.
    pub product: Option<Product>,
    /// The errors and warnings, as a terminal shows them.
    pub messages: String,
    /// The files that were read, the main one first.
    pub included: Vec<PathBuf>,
}

/// Compiles `source`, the contents of the file at `path`.
pub fn compile(path: &Path, source: Vec<u8>, options: &Options, files: &dyn Files, goal: Goal) -> Compiled {
    let mut symbols = Symbols::new(words::SPELLINGS);
    let preprocessed = preprocess(path, source, &options.for_preprocessor(), files, &mut symbols);
    let text = match goal {
        Goal::Preprocessed { line_markers } => Some(Product::Text(preprocessed.text(&symbols, line_markers))),
        _ => None,
    };
    let Preprocessed { lexemes, sources, mut messages } = preprocessed;
    let product = text.or_else(|| {
        // What follows a preprocessor's error is seldom what the user meant.
        let unit =
            (!has_error(&messages)).then(|| front::analyze(lexemes, symbols, &sources, options, &mut messages))?;
        if goal == Goal::Checked || has_error(&messages) {
            return Some(Product::Nothing);
        }
        let lowered = lower::lower(&unit, &sources, path, options).map_err(|message| messages.push(*message));
        lowered.ok().map(|module| Product::Module(Box::new(module)))
    });
    conclude(product, messages, &sources, &options.warnings)
}

fn conclude(product: Option<Product>, mut messages: Vec<Message>, sources: &Sources, warnings: &Warnings) -> Compiled {
    messages.retain_mut(|message| warnings.apply(&mut message.diagnostic));
    Compiled {
        product: product.filter(|_| !has_error(&messages)),
        messages: sources.render(&messages),
        included: sources.included().map(Path::to_owned).collect(),
    }
}

fn has_error(messages: &[Message]) -> bool {
    messages.iter().any(|message| message.diagnostic.severity == Severity::Error)
}
