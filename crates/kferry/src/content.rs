//! The bytes of a SPIR-V input, in huge pages if it is large.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};
use kferry_spirv::limits::INPUT_BYTES;
use memmap2::MmapMut;

use crate::input;

const HUGE_PAGE_BYTES: usize = 2 << 20;

pub enum Content {
    Small(Vec<u8>),
    /// Faulting in a large file's memory page by page would be a quarter of the work of assembling it.
    Large {
        memory: MmapMut,
        length: usize,
    },
}

impl Content {
    pub fn read(path: &Path) -> Result<Self> {
        let length = fs::metadata(path).map_or(0, |found| found.len());
        if input::is_standard_stream(path) || !(HUGE_PAGE_BYTES as u64 / 2..=INPUT_BYTES as u64).contains(&length) {
            return input::read(path, INPUT_BYTES).map(Self::Small);
        }
        Self::read_large(path, length as usize).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read_large(path: &Path, length: usize) -> io::Result<Self> {
        let mut memory = MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE_BYTES))?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        File::open(path)?.read_exact(&mut memory[..length])?;
        Ok(Self::Large { memory, length })
    }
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
