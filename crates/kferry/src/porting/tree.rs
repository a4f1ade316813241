//! Directories: which of their files are sources, and copies of the rest.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::output;

const SOURCES: &[&str] = &["cu", "cpp", "cxx", "cc", "c", "c++", "hip"];
const HEADERS: &[&str] = &["cuh", "h", "hpp", "hh", "hxx", "h++", "inc", "inl", "hdl", "cuinl", "ipp", "tpp", "tcc"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Source,
    Header,
}

/// Everything under `root` in the order of names, without following links or entering `skipped`.
pub fn walk<'a>(root: &Path, skipped: Option<&'a Path>) -> impl Iterator<Item = Result<DirEntry>> + use<'a> {
    let is_skipped = move |entry: &DirEntry| {
        skipped.is_some_and(|skipped| {
            entry.file_type().is_dir() && fs::canonicalize(entry.path()).is_ok_and(|real| real == skipped)
        })
    };
    let entries =
        WalkDir::new(root).min_depth(1).sort_by(|left, right| left.path().as_os_str().cmp(right.path().as_os_str()));
    entries.into_iter().filter_entry(move |entry| !is_skipped(entry)).map(|entry| Ok(entry?))
}

pub fn code_kind(entry: &DirEntry) -> Option<Code> {
    let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').filter(|_| entry.file_type().is_file())?;
    // `Makefile.inc` and `make.inc` are not C, nor are macOS's `._a.cu` and a repository's own files.
    let is_in_git = entry.path().components().rev().take(entry.depth()).any(|part| part.as_os_str() == ".git");
    if (extension == "inc" && stem.contains("make")) || stem.starts_with("._") || is_in_git {
        return None;
    }
    [(SOURCES, Code::Source), (HEADERS, Code::Header)]
        .into_iter()
        .find(|(list, _)| list.contains(&extension))
        .map(|found| found.1)
}

/// Writes `path` with the mode that `model` has.
pub fn write_like(model: &Path, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    fs::metadata(model)
        .and_then(|model| output::replace(path, Some(model.permissions()), fill))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file, or a link as a link.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let unreadable = || format!("cannot read {}", from.display());
    let kind = fs::symlink_metadata(from).with_context(unreadable)?.file_type();
    if kind.is_symlink() {
        return output::write_link(to, &fs::read_link(from).with_context(unreadable)?);
    }
    anyhow::ensure!(kind.is_file(), "cannot copy {}: it is a pipe, a socket or a device", from.display());
    let mut original = File::open(from).with_context(unreadable)?;
    write_like(from, to, |file| io::copy(&mut original, file).map(drop))
}
