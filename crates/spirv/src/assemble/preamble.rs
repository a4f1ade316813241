//! What the comments before the first instruction say about the header.

use crate::Version;
use crate::disassemble::KEPT_IDS_NOTE;
use crate::number::integer::parse_digits;

#[derive(Default)]
pub struct Preamble {
    pub version: Option<Version>,
    /// The bound of a listing whose ids must keep their numbers.
    pub kept_bound: Option<u32>,
}

impl Preamble {
    pub fn read(comments: &[u8]) -> Self {
        let mut preamble = Self::default();
        for line in comments.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii_start) {
            let version = number_after("; Version: 1.", line).map(|minor| Version::new(1, minor));
            preamble.version = preamble.version.or(version.filter(|version| version.is_released()));
            preamble.kept_bound = preamble.kept_bound.or(number_after(KEPT_IDS_NOTE, line));
        }
        preamble
    }
}

fn number_after<T: TryFrom<u64>>(prefix: &str, line: &[u8]) -> Option<T> {
    let digits = line.strip_prefix(prefix.as_bytes())?.split(|byte| !byte.is_ascii_digit()).next()?;
    parse_digits(digits, 10).ok()?.try_into().ok()
}
