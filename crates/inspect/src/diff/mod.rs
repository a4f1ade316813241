//! Compares two modules by meaning.
//!
//! First the ids of the new module are matched with those of the old. Then the new one is renumbered to suit, and what
//! still differs is the difference.
//!
//! ```
//! use kferry_inspect::diff::{Options, compare};
//! use kferry_spirv::{AssembleOptions, Module, assemble};
//!
//! let old = assemble(b"%a = OpTypeBool  %b = OpTypeVoid", &AssembleOptions::default()).unwrap();
//! let new = assemble(b"%b = OpTypeVoid  %a = OpTypeBool", &AssembleOptions::default()).unwrap();
//! let difference = compare(&Module::parse(&old)?, &Module::parse(&new)?, &Options::default()).unwrap();
//! assert!(!difference.is_any);
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

mod align;
mod bodies;
mod matching;
mod print;
mod rows;
mod side;

use std::fmt;

use kferry_base::Diagnostic;
use kferry_spirv::Module;

use matching::Matching;
use side::Side;

/// How to match, and what to show. The default is what `spirv-diff` does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Do not match variables by their descriptor sets and bindings.
    pub ignore_set_binding: bool,
    /// Do not match variables by their locations.
    pub ignore_location: bool,
    /// Show so many lines around each change, and not the whole module.
    pub context: Option<usize>,
    /// Show ids by name, not by number.
    pub friendly_names: bool,
    /// Write a terminal's colour codes.
    pub color: bool,
    /// Do not line up the opcodes.
    pub no_indent: bool,
    /// Leave out the comments that show the header.
    pub no_header: bool,
    /// End with a table of which id is which.
    pub id_map: bool,
}

/// What [`compare`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// Whether the modules differ.
    pub is_any: bool,
    /// Each line of a listing starts with `-`, `+` or a space. Ids are those of the old module.
    pub text: String,
}

/// Why two modules cannot be compared.
#[derive(Clone, Debug)]
pub enum Error {
    /// The fault is in the old module.
    Old(Diagnostic),
    /// The fault is in the new one.
    New(Diagnostic),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Old(error) => write!(formatter, "the old module: {error}"),
            Self::New(error) => write!(formatter, "the new module: {error}"),
        }
    }
}

impl std::error::Error for Error {}

/// Fails on a module whose functions or blocks do not open and close properly.
pub fn compare(old: &Module, new: &Module, options: &Options) -> Result<Difference, Error> {
    let sides = [Side::new(old).map_err(Error::Old)?, Side::new(new).map_err(Error::New)?];
    let matching = Matching::find(&sides, options);
    let words = matching.renumbered();
    let renumbered = Module::parse_up_to_damage(&words).and_then(|(module, damage)| match damage {
        Some(_) if module.instructions().len() < new.instructions().len() => {
            Err(Diagnostic::error("too-large", "the two modules together need more ids than there are"))
        }
        _ => Ok(module),
    });
    let views = [old, &renumbered.map_err(Error::New)?];
    let rows = rows::of(&matching, views);
    let is_any = old.header().version != new.header().version || rows.iter().any(|row| row.sign != ' ');
    let mut text = print::listing(&rows, views, options);
    if options.id_map {
        text += &print::id_map(&matching);
    }
    Ok(Difference { is_any, text })
}
