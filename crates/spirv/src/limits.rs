//! Every cap on size. Below them, time and memory grow linearly with the input.

use kferry_base::Diagnostic;

/// The format's own limit: an instruction's length is a 16-bit field.
pub const INSTRUCTION_WORDS: usize = 0xFFFF;

/// The most bytes of a module or a listing, so that offsets and counts fit 32 bits.
pub const INPUT_BYTES: usize = 1 << 31;

/// The highest id bound that every consumer must take (section 2.17, "Universal Limits"). A module
/// may go beyond it only if it uses such ids.
pub const ID_BOUND: u32 = 0x3F_FFFF;

/// The assembler stops after this many errors.
pub const ERRORS: usize = 1000;

/// An id whose friendly name would be longer is shown by number, as SPIRV-Tools shows it.
pub const NAME_BYTES: usize = 256;

/// Once the friendly names take this much together, further ids are shown by number.
pub const ALL_NAMES_BYTES: usize = 1 << 28;

/// Deeper control flow is indented as if it were this many levels deep. Structured control flow may
/// nest 1,023 constructs, and each takes up to four levels.
pub const NESTING_LEVELS: u32 = 4096;

pub(crate) fn input_too_large() -> Diagnostic {
    Diagnostic::error("too-large", format!("the input is larger than {} GiB", INPUT_BYTES >> 30))
}

/// As much of the user's text as a message should quote.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let shown = text.iter().take(80).take_while(|byte| !b"\r\n".contains(byte)).count();
    String::from_utf8_lossy(&text[..shown]).into_owned() + if shown < text.len() { "..." } else { "" }
}
