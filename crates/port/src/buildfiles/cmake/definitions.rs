//! What one CMake file needs to know of the others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{commands, names};
use crate::buildfiles::System;
use crate::buildfiles::command_line::Variables;
use crate::buildfiles::script::Script;
use crate::buildfiles::toolkit::{self, Place};

/// What the project's files define, in any scope.
#[derive(Default)]
pub struct Definitions {
    pub(super) targets: FxHashSet<String>,
    pub(super) commands: FxHashSet<String>,
    pub(super) variables: FxHashMap<String, Holding>,
    /// Some file does so outside any function, so that another may find CUDA again inside one.
    pub(super) enables_cuda: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holding {
    Anything,
    JoinedFlags,
    ToolkitRoot,
    ToolkitHeaders,
}

impl Definitions {
    pub fn learn(&mut self, bytes: &[u8]) {
        let script = Script::new(bytes, System::CMake);
        let mut function_depth = 0;
        for command in commands::parse(&script) {
            let argument = |index| command.argument(&script, index);
            function_depth += command.function_step();
            match command.name.as_str() {
                "add_library" | "cuda_add_library" => drop(self.targets.insert(argument(0).to_owned())),
                "function" | "macro" => drop(self.commands.insert(argument(0).to_ascii_lowercase())),
                "project" | "enable_language" | "find_package" if function_depth == 0 => {
                    self.enables_cuda |= command.position(&script, "CUDA").is_some();
                }
                _ => {}
            }
            if argument(0) == "GET" && names::place(argument(1)) == Some(Place::Include) {
                self.variables.insert(argument(3).to_owned(), Holding::ToolkitHeaders);
            }
            let Some(index) = command.written(&script) else { continue };
            let value = argument(index + 1).trim_end_matches('/');
            let from_environment =
                value.strip_prefix("$ENV{").and_then(|name| toolkit::customary_place(name.trim_end_matches('}')));
            let holding = if toolkit::root_length(value) == Some(value.len()) || from_environment == Some(Place::Root) {
                Holding::ToolkitRoot
            } else if argument(0) == "JOIN" || argument(0) == "REPLACE" && argument(2) == " " || value.contains(" -") {
                Holding::JoinedFlags
            } else {
                Holding::Anything
            };
            let known = self.variables.entry(argument(index).to_owned()).or_insert(holding);
            *known = holding.max(*known);
        }
    }
}

impl Variables for Definitions {
    fn place(&self, name: &str) -> Option<Place> {
        names::place(name).or_else(|| match self.variables.get(name) {
            Some(Holding::ToolkitRoot) => Some(Place::Root),
            Some(Holding::ToolkitHeaders) => Some(Place::Include),
            Some(_) => None,
            None => toolkit::customary_place(name),
        })
    }

    fn is_joined(&self, name: &str) -> bool {
        name.starts_with("CMAKE_") && name.contains("_FLAGS") || self.variables.get(name) == Some(&Holding::JoinedFlags)
    }
}
