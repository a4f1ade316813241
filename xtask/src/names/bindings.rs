//! What AMD's Cython bindings declare. They are generated from ROCm's headers, one declaration a line.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The `cyNAME.pxd` files that mirror the C headers of the checked libraries.
const MODULES: [&str; 11] = [
    "hip",
    "hipblas",
    "hipblaslt",
    "hipfft",
    "hiprand",
    "hiprtc",
    "hipsolver",
    "hipsparse",
    "hiptensor",
    "rccl",
    "roctx",
];

#[derive(Default)]
pub struct Bindings {
    /// Every declared name, with the number of parameters if it is a function.
    declared: BTreeMap<String, Option<usize>>,
}

impl Bindings {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut bindings = Self::default();
        for module in MODULES {
            let path = folder.join(format!("cy{module}.pxd"));
            let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let before = bindings.declared.len();
            bindings.read(&text);
            ensure!(bindings.declared.len() > before, "{} declares nothing", path.display());
        }
        Ok(bindings)
    }

    pub fn read(&mut self, pxd: &str) {
        let declarations = pxd.lines().filter_map(declaration);
        self.declared.extend(declarations.map(|(name, parameters)| (name.to_owned(), parameters)));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.keys().map(String::as_str)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    pub fn parameters(&self, function: &str) -> Option<usize> {
        *self.declared.get(function)?
    }
}

/// The name that a line declares. Members of structures are not names of the API.
fn declaration(line: &str) -> Option<(&str, Option<usize>)> {
    let line = line.split('#').next()?.trim();
    let name = match (line.split_once(' '), line.split_once('(')) {
        (None, _) if line != "pass" => line,
        (Some(("cdef", _)), Some((head, rest))) => return Some((last_word(head)?, Some(count_parameters(rest)))),
        (Some(("ctypedef", _)), Some((_, pointer))) => pointer.split(')').next()?,
        (Some(("cdef", "enum:")), _) => return None,
        // A quoted C name may follow the name.
        (Some(("cdef" | "ctypedef", rest)), None) if !rest.starts_with("extern ") => rest.split('"').next()?,
        _ => return None,
    };
    Some((last_word(name)?, None))
}

fn last_word(text: &str) -> Option<&str> {
    text.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(|word| !word.is_empty())
}

/// Counts the parameters in the text after a function's `(`. One may be a pointer to a function.
fn count_parameters(list: &str) -> usize {
    let (mut depth, mut commas) = (0, 0);
    for c in list.chars() {
        match c {
            '(' => depth += 1,
            ')' if depth == 0 => break,
            ')' => depth -= 1,
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    if list.starts_with(')') { 0 } else { commas + 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_of_declaration() {
        let mut bindings = Bindings::default();
        bindings.read(
            r#"
from libc.stdint cimport *
cdef extern from "a.h":
    cdef char * MACRO  # comment
    cdef struct tag "tag_v2":
        int member
    cdef struct opaque:
        pass
    cdef enum:
        ENUMERATOR
    ctypedef unsigned int[32] array
    ctypedef void (*callback) (int,int)
cdef int none() noexcept nogil
cdef int two(void (*f)(int,int),const void * p) except? 1 nogil
"#,
        );
        let names: Vec<_> = bindings.names().collect();
        assert_eq!(names, ["ENUMERATOR", "MACRO", "array", "callback", "none", "opaque", "tag", "two"]);
        assert_eq!(["none", "two", "callback"].map(|name| bindings.parameters(name)), [Some(0), Some(2), None]);
    }

    #[test]
    fn a_missing_module_is_an_error() {
        let empty = tempfile::tempdir().unwrap();
        assert!(Bindings::load(empty.path()).is_err());
    }
}
