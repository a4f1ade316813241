//! Which files of a directory are sources.

use std::fs;
use std::path::Path;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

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

pub fn is_in_git(entry: &DirEntry) -> bool {
    entry.path().components().rev().take(entry.depth()).any(|part| part.as_os_str() == ".git")
}

pub fn code_kind(entry: &DirEntry) -> Option<Code> {
    let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').filter(|_| entry.file_type().is_file())?;
    // `Makefile.inc` and `make.inc` are not C, nor are macOS's `._a.cu` and a repository's own files.
    if (extension == "inc" && stem.contains("make")) || stem.starts_with("._") || is_in_git(entry) {
        return None;
    }
    [(SOURCES, Code::Source), (HEADERS, Code::Header)]
        .into_iter()
        .find(|(list, _)| list.contains(&extension))
        .map(|found| found.1)
}
