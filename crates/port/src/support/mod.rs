//! The name table in other forms: for one name, as HIPIFY's support tables, and as Python and Perl.

mod lookup;
mod perl;
mod python;
mod tables;

pub use lookup::{counterpart, describe};
pub use perl::perl_script;
pub use python::python_map;
pub use tables::{RocTables, TableFormat, TableRows, support_tables};

use crate::Options;
use crate::table::{self, Entry, Target};

/// A generated file.
#[non_exhaustive]
pub struct Document {
    /// The file's name.
    pub name: String,
    /// Its content.
    pub text: String,
}

fn entries() -> &'static [Entry] {
    table::with_prefix(b"")
}

/// The options that lead to the hip* libraries, or to the roc* ones and MIOpen, with experimental names too.
fn family(is_roc: bool, options: &Options) -> Options {
    Options { rocm: options.rocm, roc: is_roc, hipdnn: !is_roc, experimental: true, ..Options::default() }
}

/// The whole counterpart. A row of a qualified name holds only its last part.
fn whole_target(entry: &Entry, options: &Options) -> Option<String> {
    let (scope, last) =
        entry.name().rsplit_once("::").map_or((None, entry.name()), |(scope, last)| (Some(scope), last));
    let last = match entry.target(options) {
        Target::Same => last,
        Target::Renamed(target) => target,
        Target::Experimental(_) | Target::Missing => return None,
    };
    let Some(scope) = scope else { return Some(last.to_owned()) };
    let scope =
        table::find(scope.as_bytes()).and_then(|scope| whole_target(scope, options)).unwrap_or(scope.to_owned());
    Some(format!("{scope}::{last}"))
}
