//! Where a ported file goes.

use std::path::{Path, PathBuf};

use crate::input;

#[derive(Clone)]
pub enum Destination {
    Nowhere,
    Stdout,
    Patch,
    File(PathBuf),
    /// A file that is written only if its content would change.
    Update(PathBuf),
    /// A file of a mirrored tree, which the caller writes.
    Mirror(PathBuf),
    InPlace(Backup),
}

/// When an input is saved as `NAME.prehip`. An existing backup holds the original, and is never replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backup {
    Never,
    IfChanged,
    Always,
}

impl Destination {
    /// `-` is the standard output.
    pub fn named(path: PathBuf) -> Self {
        if input::is_standard_stream(&path) { Self::Stdout } else { Self::File(path) }
    }

    /// `a.cu.hip` for `a.cu`.
    pub fn beside(input: &Path) -> Self {
        if input::is_standard_stream(input) { Self::Stdout } else { Self::File(with_suffix(input, ".hip")) }
    }

    pub fn only_if_changed(self) -> Self {
        if let Self::File(path) = self { Self::Update(path) } else { self }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Update(path) | Self::Mirror(path) => Some(path),
            _ => None,
        }
    }
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
