//! Reading what the user names.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kferry_spirv::limits::INPUT_BYTES;
use memmap2::MmapMut;
use walkdir::{DirEntry, WalkDir};

const HUGE_PAGE_BYTES: usize = 2 << 20;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages name an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads a file, or `-`, no further than shows that it is over `limit`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = if is_standard_stream(path) { read_up_to(io::stdin().lock(), 0, limit) } else { read_file(path, limit) };
    read.with_context(|| cannot_read(path))
}

pub fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_up_to(&file, file.metadata()?.len(), limit)
}

fn read_up_to(reader: impl Read, expected: u64, limit: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limit as u64 + 1);
    bytes.try_reserve_exact(expected.min(most) as usize)?;
    reader.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

/// Reads a module or a listing, into huge pages if it is large.
pub fn read_spirv(path: &Path) -> Result<Content> {
    let length = fs::metadata(path).map_or(0, |found| found.len());
    if is_standard_stream(path) || !(HUGE_PAGE_BYTES as u64 / 2..=INPUT_BYTES as u64).contains(&length) {
        return read(path, INPUT_BYTES).map(Content::Small);
    }
    read_large(path, length as usize).with_context(|| cannot_read(path))
}

fn read_large(path: &Path, length: usize) -> io::Result<Content> {
    let mut memory = MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE_BYTES))?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    File::open(path)?.read_exact(&mut memory[..length])?;
    Ok(Content::Large { memory, length })
}

/// Each directory stands for the modules and listings in it.
pub fn modules_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut inputs = Vec::new();
    for input in paths {
        if !input.is_dir() {
            inputs.push(input.clone());
            continue;
        }
        let found = files_in(input, &["spv", "spvasm"])?;
        ensure!(!found.is_empty(), "{} has no .spv or .spvasm files", input.display());
        inputs.extend(found);
    }
    Ok(inputs)
}

/// At any depth, in the order of their names.
pub fn files_in(directory: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let paths = WalkDir::new(directory).sort_by_file_name().into_iter().map(|entry| entry.map(DirEntry::into_path));
    let mut paths: Vec<PathBuf> = paths.collect::<Result<_, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| extensions.iter().any(|&one| own == one)) && !path.is_dir());
    Ok(paths)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

pub enum Content {
    Small(Vec<u8>),
    /// Faulting in a large file's memory page by page would be a quarter of the work of assembling it.
    Large {
        memory: MmapMut,
        length: usize,
    },
}

impl Deref for Content {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Small(bytes) => bytes,
            Self::Large { memory, length } => &memory[..*length],
        }
    }
}
