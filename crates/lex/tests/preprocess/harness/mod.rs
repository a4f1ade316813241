//! What the tests share with `cargo xtask preprocess`, which puts the same inputs to clang.

pub mod cases;
pub mod generate;

use std::io;
use std::path::{Path, PathBuf};

use kferry_base::Severity;
use kferry_lex::preprocess::{Definition, Files, Options, Preprocessed, Symbols, preprocess};

pub const MAIN: &str = "main.cl";

/// A main file, the files beside it, and clang's options: `-DA`, `-UA`, `-Idir`, `-iquotedir` and `-includefile`.
#[derive(Clone, Default)]
pub struct Job {
    pub source: Vec<u8>,
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub flags: Vec<String>,
}

impl Files for Job {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identity(path);
        let found = self.files.iter().find(|(name, _)| *name == path).map(|(_, text)| text);
        found.or((path == Path::new(MAIN)).then_some(&self.source)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Job {
    pub fn new(source: impl Into<Vec<u8>>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    pub fn run(&self) -> (Preprocessed, Symbols) {
        let mut symbols = Symbols::new(&[]);
        (preprocess(Path::new(MAIN), self.source.clone(), &options(&self.flags), self, &mut symbols), symbols)
    }
}

pub fn options(flags: &[String]) -> Options {
    let known = |query: &str, name: &[u8]| {
        matches!((query, name), ("__has_attribute", b"packed") | ("__has_builtin", b"__builtin_clz"))
    };
    let mut options = Options { built_in_headers: &["opencl-c.h"], has: Some(known), ..Options::default() };
    for flag in flags {
        match flag.split_at(2) {
            ("-D", text) => options.definitions.push(Definition::Define(text.into())),
            ("-U", name) => options.definitions.push(Definition::Undefine(name.into())),
            ("-I", folder) => options.include_dirs.push(folder.into()),
            _ => match flag.strip_prefix("-iquote") {
                Some(folder) => options.quote_dirs.push(folder.into()),
                None => options.forced_includes.push(flag.strip_prefix("-include").expect("a known flag").into()),
            },
        }
    }
    options
}

pub fn has_errors(output: &Preprocessed) -> bool {
    output.messages.iter().any(|message| message.diagnostic.severity == Severity::Error)
}
