//! Finds the branches that a CUDA build with the user's macros skips, for `-default-preprocessor`.
//! A condition that cannot be decided counts as active, so nothing that may be built is left behind.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::{self, Macro};
use crate::limits::MAX_RECURSION;
use crate::source::{Directive, DirectiveKind, Source};
use crate::{File, MacroSetting, Options, table};

/// The CUDA release whose names the table follows.
const CUDA_VERSION: i64 = 12090;

pub fn find(source: &Source, file: &File, options: &Options, settings: &[MacroSetting]) -> Vec<Range<usize>> {
    let mut walk = Walk { file, options, macros: FxHashMap::default(), visited: FxHashSet::default() };
    for setting in settings {
        let (name, state) = match setting {
            MacroSetting::Undefine(name) => (name.as_str(), Macro::Undefined),
            MacroSetting::Define(definition) => {
                let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                let value = Source::new(body.as_bytes()).ok().and_then(|body| walk.value_of(&body, 1..body.end()));
                (name.split('(').next().unwrap_or(name), Macro::Defined(value))
            }
        };
        walk.macros.insert(name.into(), state);
    }
    walk.read(source, file.path, Some(true), 0)
}

struct Walk<'a> {
    file: &'a File<'a>,
    options: &'a Options,
    macros: FxHashMap<Vec<u8>, Macro>,
    visited: FxHashSet<PathBuf>,
}

/// `None` is "perhaps".
type Truth = Option<bool>;

fn both(left: Truth, right: Truth) -> Truth {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

impl Walk<'_> {
    fn read(&mut self, source: &Source, path: &Path, mut is_active: Truth, depth: usize) -> Vec<Range<usize>> {
        let mut skipped: Vec<Range<usize>> = Vec::new();
        // For each open conditional: whether the code around it is active, and whether a later branch can be.
        let mut open: Vec<(Truth, Truth)> = Vec::new();
        for directive in &source.directives {
            let was_skipping = is_active == Some(false);
            match directive.kind {
                DirectiveKind::If | DirectiveKind::Elif | DirectiveKind::Else => {
                    if directive.kind == DirectiveKind::If {
                        open.push((is_active, is_active));
                    }
                    let Some((_, remaining)) = open.last_mut() else { continue };
                    let holds = match source.guarded_macro(directive) {
                        Some(name) => Some(!matches!(self.state(name), Macro::Defined(_))),
                        None => condition::holds(source, directive, &|name| self.state(name)),
                    };
                    is_active = both(*remaining, holds);
                    *remaining = both(*remaining, holds.map(|holds| !holds));
                }
                DirectiveKind::Endif => is_active = open.pop().map_or(is_active, |(outer, _)| outer),
                _ if was_skipping => {}
                DirectiveKind::Define | DirectiveKind::Undef => self.set(source, directive, is_active),
                DirectiveKind::Include if depth < MAX_RECURSION => {
                    self.include(source, directive, path, is_active, depth)
                }
                _ => {}
            }
            match (was_skipping, is_active == Some(false), skipped.last_mut()) {
                (false, true, _) => skipped.push(directive.end + 1..source.end()),
                (true, false, Some(last)) => last.end = directive.hash,
                _ => {}
            }
        }
        skipped
    }

    fn set(&mut self, source: &Source, directive: &Directive, is_active: Truth) {
        let state = match directive.kind {
            _ if is_active.is_none() => Macro::Unknown,
            DirectiveKind::Define => Macro::Defined(self.value_of(source, source.macro_body(directive))),
            _ => Macro::Undefined,
        };
        self.macros.insert(source.text(directive.subject()).into(), state);
    }

    /// A macro in the body may yet be defined before the body is used.
    fn value_of(&self, source: &Source, body: Range<usize>) -> Option<i64> {
        condition::evaluate(source, body, &|name| match self.state(name) {
            Macro::Undefined => Macro::Unknown,
            state => state,
        })
    }

    fn include(&mut self, source: &Source, directive: &Directive, from: &Path, is_active: Truth, depth: usize) {
        let found = source
            .header(directive.subject())
            .and_then(|(name, is_quoted)| self.file.find_header(from, name, is_quoted, self.options));
        if let Some((path, bytes)) = found
            && self.visited.insert(path.components().collect())
            && let Ok(header) = Source::new(&bytes)
        {
            self.read(&header, &path, is_active, depth + 1);
        }
    }

    fn state(&self, name: &[u8]) -> Macro {
        let on = |is_on: bool| if is_on { Macro::Defined(Some(1)) } else { Macro::Undefined };
        self.macros.get(name).copied().unwrap_or_else(|| match name {
            b"CUDA_VERSION" | b"CUDART_VERSION" => Macro::Defined(Some(CUDA_VERSION)),
            b"__cplusplus" => Macro::Defined(None),
            b"__CUDACC__" | b"__CUDA__" => on(true),
            b"_WIN32" | b"_WIN64" => on(cfg!(windows)),
            b"__linux__" => on(cfg!(target_os = "linux")),
            b"__APPLE__" => on(cfg!(target_os = "macos")),
            b"_MSC_VER" if !cfg!(windows) => Macro::Undefined,
            b"__HIP__" | b"__HIPCC__" | b"_DEBUG" | b"_OPENMP" => Macro::Undefined,
            // The compiler or the SDK's headers may define these.
            _ if name.starts_with(b"_") || table::find(name).is_some() => Macro::Unknown,
            _ => Macro::Undefined,
        })
    }
}
