//! The C99 preprocessor, as clang has it for OpenCL C.
//!
//! ```
//! use std::path::Path;
//! use kferry_lex::preprocess::{Files, Options, Symbols, preprocess};
//!
//! struct Disk;
//! impl Files for Disk {
//!     fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
//!         std::fs::read(path)
//!     }
//! }
//!
//! let source = b"#define TWICE(x) (x + x)\nTWICE(a)".to_vec();
//! let mut symbols = Symbols::new(&[]);
//! let output = preprocess(Path::new("a.cl"), source, &Options::default(), &Disk, &mut symbols);
//! assert!(output.messages.is_empty());
//! assert_eq!(output.text(&symbols, false), b"(a + a)\n");
//! ```

mod built_in;
mod condition;
mod constant;
mod define;
mod directive;
mod engine;
mod expand;
mod include;
mod lexeme;
mod limits;
mod plain;
mod pragma;
mod render;
mod scanner;
mod sources;
mod splice;
mod substitute;
mod symbols;
mod text;

use std::path::{Component, Path, PathBuf};

use kferry_base::Diagnostic;

pub use constant::{character_value, integer_value, string_value};
pub use lexeme::Lexeme;
pub use sources::{Place, Position, Sources};
pub use symbols::{Symbol, Symbols};

/// Where included files come from.
pub trait Files {
    /// With [`std::io::ErrorKind::NotFound`], the search goes on in the next folder.
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>>;

    /// What all paths of one file have in common, for `#pragma once` and [`Sources::included`]. By default it is
    /// the path without `.` and `..`, which does not see through links.
    fn identity(&self, path: &Path) -> PathBuf {
        let mut identity = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if identity.file_name().is_some() => _ = identity.pop(),
                _ => identity.push(component),
            }
        }
        identity
    }
}

/// A macro from the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    /// As `-D` takes it: `A`, `A=1` or `F(x)=x`.
    Define(String),
    /// A name, as `-U` takes it.
    Undefine(String),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `#define` lines, shown as `<built-in>`. The user may redefine these macros without a warning, and so
    /// `__DATE__`, `__TIME__` and `__TIMESTAMP__`, which otherwise give the start of 1970.
    pub predefined: String,
    /// `-D` and `-U`, in order.
    pub definitions: Vec<Definition>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-iquote`.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// Including a file of one of these names, in any folder, succeeds and reads nothing.
    pub built_in_headers: &'static [&'static str],
    /// Answers `__has_builtin`, `__has_attribute`, `__has_feature` and `__has_extension`; `query` is one of these
    /// words. Except for a built-in, the name `__a__` comes as `a`.
    pub has: Option<fn(query: &str, name: &[u8]) -> bool>,
}

pub struct Preprocessed {
    /// They end with one [`Kind::End`](crate::Kind::End). A missing file or a passed limit cuts them short.
    pub lexemes: Vec<Lexeme>,
    pub sources: Sources,
    pub messages: Vec<Message>,
}

/// A diagnostic that points into [`Sources`]. The diagnostic's own span is not used.
#[derive(Clone, Debug)]
pub struct Message {
    pub diagnostic: Diagnostic,
    pub place: Option<Place>,
    pub notes: Vec<(String, Option<Place>)>,
}

/// Preprocesses `source`, the contents of the file at `path`.
pub fn preprocess(
    path: &Path,
    source: Vec<u8>,
    options: &Options,
    files: &dyn Files,
    symbols: &mut Symbols,
) -> Preprocessed {
    engine::Engine::new(options, files, symbols).run(path, source)
}
