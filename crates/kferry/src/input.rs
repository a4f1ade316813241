//! Reading what the user names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages name an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads a file, or `-`, no further than shows that it is over `limit`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limit as u64 + 1);
    let read = if is_standard_stream(path) {
        io::stdin().lock().take(most).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| {
            bytes.try_reserve_exact(file.metadata()?.len().min(most) as usize)?;
            file.take(most).read_to_end(&mut bytes)
        })
    };
    read.map(|_| bytes).with_context(|| format!("cannot read {}", name(path)))
}
