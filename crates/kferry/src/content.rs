//! The bytes of an input.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use kferry_spirv::limits::INPUT_BYTES;
use memmap2::MmapMut;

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
    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let length = usize::try_from(file.metadata()?.len()).ok().filter(|&length| length <= INPUT_BYTES);
        let length = length.ok_or_else(|| io::Error::other(format!("it is larger than {} GiB", INPUT_BYTES >> 30)))?;
        if length < HUGE_PAGE_BYTES / 2 {
            return Self::of_stream(file, length);
        }
        let mut memory = MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE_BYTES))?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        file.read_exact(&mut memory[..length])?;
        Ok(Self::Large { memory, length })
    }

    /// Reads no further than shows that the input is too large.
    pub fn of_stream(stream: impl Read, expected_length: usize) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(expected_length);
        stream.take(INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Self::Small(bytes))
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
