//! What the variables of a Makefile and its fragments may hold. Make is not run: every assignment counts.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::survey::Survey;
use crate::buildfiles::command_line::Variables;
use crate::buildfiles::paths::{file_name, find_toolkit_path, paths_in};
use crate::buildfiles::script::{Script, Span};
use crate::buildfiles::toolkit::{self, Place};
use crate::limits::MAX_RECURSION;

/// A set of the things below that some words may expand to.
pub type Traits = u32;

pub const NVCC: Traits = 1;
pub const HOST_COMPILER: Traits = 1 << 1;
pub const C_SOURCE: Traits = 1 << 2;
pub const CPP_SOURCE: Traits = 1 << 3;
pub const OBJECT: Traits = 1 << 4;
/// `-dlink` or `-lib`.
pub const EXTRA_STEP: Traits = 1 << 5;
pub const RELOCATABLE: Traits = 1 << 6;
pub const STANDARD: Traits = 1 << 7;
pub const COMPILES_ONLY: Traits = 1 << 8;
pub const OUTPUT: Traits = 1 << 9;
pub const OPENMP: Traits = 1 << 10;
pub const CUDA_LIBRARY: Traits = 1 << 11;
pub const ROOT: Traits = 1 << 12;
pub const INCLUDE_PATH: Traits = 1 << 13;
pub const LIBRARY_PATH: Traits = 1 << 14;
/// `-I` with the toolkit's headers.
pub const INCLUDE_FLAG: Traits = 1 << 15;
pub const FIRST_PREREQUISITE: Traits = 1 << 16;
pub const ALL_PREREQUISITES: Traits = 1 << 17;
pub const WARNINGS_STOP: Traits = 1 << 18;

pub const FILES: Traits = C_SOURCE | CPP_SOURCE | OBJECT;
const PLACES: [(Place, Traits); 3] = [(Place::Root, ROOT), (Place::Include, INCLUDE_PATH), (Place::Lib, LIBRARY_PATH)];

/// By a variable's name: each value that it is given.
pub type Values<'a> = FxHashMap<&'a str, Vec<(&'a Script, Span)>>;

pub struct Unit<'a> {
    pub survey: &'a Survey,
    /// Of the variables that the survey has yet to cover.
    values: Option<&'a Values<'a>>,
    known: RefCell<FxHashMap<String, Traits>>,
    depth: Cell<usize>,
}

impl<'a> Unit<'a> {
    pub fn new(survey: &'a Survey, values: Option<&'a Values<'a>>) -> Self {
        Self { survey, values, known: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn of_variable(&self, name: &str) -> Traits {
        if let Some(&traits) = self.survey.variables.get(name).or(self.known.borrow().get(name)) {
            return traits;
        }
        if self.depth.get() > MAX_RECURSION {
            return 0;
        }
        // A variable that refers to itself adds nothing by that.
        self.known.borrow_mut().insert(name.to_owned(), 0);
        let customary = toolkit::customary_place(name).map_or(0, traits_of_place);
        let traits = match (name, self.values.and_then(|values| values.get(name))) {
            (_, Some(values)) => values.iter().fold(0, |traits, (script, value)| {
                // As in `CUDA_HOME := $(dir $(shell which nvcc))..`, or a folder of this site's choice.
                let text = script.get(value).trim();
                let is_found =
                    text.contains("nvcc") || text.contains("NVCC") || text.starts_with('/') && !text.contains(' ');
                traits | self.of_span(script, value.clone()) | if is_found && customary == ROOT { ROOT } else { 0 }
            }),
            ("NVCC" | "CUDACXX", None) => NVCC,
            ("CC" | "CXX" | "COMPILE.c" | "COMPILE.cc" | "COMPILE.cpp" | "LINK.cc" | "LINK.cpp", None) => HOST_COMPILER,
            ("<", None) => FIRST_PREREQUISITE,
            ("^" | "+" | "?", None) => ALL_PREREQUISITES,
            (_, None) => customary,
        };
        self.known.borrow_mut().insert(name.to_owned(), traits);
        traits
    }

    pub fn of_span(&self, script: &Script, span: Span) -> Traits {
        self.depth.set(self.depth.get() + 1);
        let is_too_deep = self.depth.get() > MAX_RECURSION;
        let traits = if is_too_deep { 0 } else { self.of_words(script, &script.words(span, true)) };
        self.depth.set(self.depth.get() - 1);
        traits
    }

    pub fn of_words(&self, script: &Script, words: &[Span]) -> Traits {
        let mut before = "";
        words.iter().fold(0, |traits, word| {
            let found = self.of_word(script, word);
            traits
                | match std::mem::replace(&mut before, script.get(word)) {
                    "-o" | "-MT" | "-MF" | "-include" | "-ccbin" | "--compiler-bindir" => 0,
                    "-I" | "-isystem" if found & INCLUDE_PATH != 0 => INCLUDE_FLAG,
                    _ => found,
                }
        })
    }

    pub fn of_word(&self, script: &Script, word: &Span) -> Traits {
        let word = script.bare(word);
        let text = script.get(&word);
        let places = paths_in(script, &word).into_iter().filter_map(|path| find_toolkit_path(script, path, self));
        let place = places.fold(0, |traits, found| traits | traits_of_place(found.place));
        if text.starts_with('-') {
            return of_flag(text)
                | if text.starts_with("-I") && place & INCLUDE_PATH != 0 {
                    INCLUDE_FLAG
                } else {
                    place & LIBRARY_PATH
                };
        }
        let name = script.get(&file_name(script, &word));
        let references =
            script.pieces(word.clone()).fold(0, |traits, piece| traits | self.of_reference(script, &piece));
        let own = match name.trim_start_matches('@') {
            "" if !text.ends_with('/') => return references,
            "nvcc" | "nvcc.exe" => return NVCC,
            name if is_host_compiler(name) => HOST_COMPILER,
            name => of_file(name),
        };
        let automatic = if text.starts_with("$<") {
            FIRST_PREREQUISITE
        } else if matches!(text, "$^" | "$+" | "$?") {
            ALL_PREREQUISITES
        } else {
            0
        };
        own | place | automatic
    }

    fn of_reference(&self, script: &Script, piece: &Span) -> Traits {
        let Some(inside) = script.inside(piece) else { return 0 };
        let Some((function, arguments)) = script.call(piece) else {
            return match script.get(&inside).split_once(':').and_then(|(_, change)| change.split_once('=')) {
                Some((_, replacement)) => of_file(replacement),
                None => self.of_variable(script.get(&inside)),
            };
        };
        let parts = script.split(arguments.clone(), ",");
        let part = |index: usize| parts.get(index).map_or(0, |part| self.of_span(script, part.clone()));
        let rest = |index: usize| (index..parts.len()).fold(0, |traits, index| traits | part(index));
        match function {
            "shell"
                if ["which", "command", "type"]
                    .iter()
                    .any(|word| script.get(&arguments).trim_start().starts_with(word)) =>
            {
                let finder = script.split(arguments, "|").swap_remove(0);
                self.of_span(script, finder) & (NVCC | HOST_COMPILER)
            }
            "shell" => rest(0) & FILES,
            "patsubst" | "subst" if part(1) & FILES != 0 => part(1),
            "addsuffix" | "filter" if part(0) & FILES != 0 => part(0) & FILES,
            "addprefix" if script.get(&parts[0]).trim() == "-I" && part(1) & INCLUDE_PATH != 0 => INCLUDE_FLAG,
            "patsubst" | "subst" | "foreach" => rest(2) & !NVCC,
            "addprefix" | "filter" | "filter-out" | "if" => rest(1),
            "wildcard" | "strip" | "sort" | "notdir" | "firstword" | "realpath" | "abspath" | "or" => rest(0),
            _ => 0,
        }
    }
}

impl Variables for Unit<'_> {
    fn place(&self, name: &str) -> Option<Place> {
        let traits = self.of_variable(name);
        PLACES.into_iter().find(|place| traits & place.1 != 0).map(|place| place.0)
    }
}

fn traits_of_place(place: Place) -> Traits {
    PLACES.into_iter().find(|other| other.0 == place).map_or(0, |found| found.1)
}

fn of_flag(flag: &str) -> Traits {
    let (name, value) = flag.trim_start_matches('-').split_once('=').unwrap_or((flag.trim_start_matches('-'), ""));
    match name {
        "dlink" | "device-link" | "lib" => EXTRA_STEP,
        "dc" | "device-c" => RELOCATABLE | COMPILES_ONLY,
        "rdc" | "relocatable-device-code" if value != "false" => RELOCATABLE,
        "std" => STANDARD,
        "c" | "compile" | "M" | "MM" | "E" => COMPILES_ONLY,
        "o" => OUTPUT,
        "Werror" if value.is_empty() => WARNINGS_STOP,
        "lcuda" | "lcudart" | "lcudart_static" => CUDA_LIBRARY,
        _ if flag.contains("-fopenmp") => OPENMP,
        _ => 0,
    }
}

fn of_file(name: &str) -> Traits {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "c" => C_SOURCE,
        "cu" | "cpp" | "cc" | "cxx" => CPP_SOURCE,
        "o" | "obj" | "a" | "so" => OBJECT,
        extension if extension.ends_with("_o") => OBJECT,
        _ => 0,
    }
}

fn is_host_compiler(name: &str) -> bool {
    let name = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.').trim_end_matches('-');
    let name = name.rsplit('-').next().unwrap_or(name);
    ["gcc", "g++", "cc", "c++", "clang", "clang++", "icc", "icpc", "icx", "icpx", "mpicc", "mpicxx", "mpic++", "mpiCC"]
        .contains(&name)
}

/// The names of the variables in a span, at any depth.
pub fn references(script: &Script, span: Span) -> impl Iterator<Item = &str> {
    let text = script.get(&span);
    text.match_indices(['(', '{']).filter(move |(at, _)| text[..*at].ends_with('$')).filter_map(move |(at, _)| {
        let rest = &text[at + 1..];
        let length = rest.find([')', '}', ':', ' ', '$'])?;
        rest[length..].starts_with([')', '}', ':']).then(|| &rest[..length])
    })
}
