//! The object that tells a caller why a function failed.

use std::ffi::{CStr, CString, c_char};
use std::io::{self, Write};

use crate::boundary::CText;
use crate::message::Position;
use crate::status::Status;

/// `spv_diagnostic_t`, and after it what C code does not see.
#[repr(C)]
pub struct Diagnostic {
    position: Position,
    error: *const c_char,
    is_text_source: bool,
    owned: Vec<u8>,
}

/// The start of a [`Diagnostic`]. A caller may print one that it filled in itself.
#[repr(C)]
struct Fields {
    position: Position,
    error: CText,
    is_text_source: bool,
}

impl Diagnostic {
    pub fn new(position: Position, text: CString, is_text_source: bool) -> Box<Self> {
        let mut owned = text.into_bytes_with_nul();
        Box::new(Self { position, error: owned.as_mut_ptr().cast(), is_text_source, owned })
    }
}

#[unsafe(no_mangle)]
extern "C" fn spvDiagnosticCreate(position: Option<&Position>, message: CText) -> Box<Diagnostic> {
    Diagnostic::new(position.copied().unwrap_or_default(), message.get().to_owned(), false)
}

#[unsafe(no_mangle)]
extern "C" fn spvDiagnosticDestroy(_diagnostic: Option<Box<Diagnostic>>) {}

#[unsafe(no_mangle)]
extern "C" fn spvDiagnosticPrint(diagnostic: Option<&Fields>) -> Status {
    let Some(Fields { position, error, is_text_source }) = diagnostic else { return Status::INVALID_DIAGNOSTIC };
    // There is nobody to tell of a closed standard error.
    let _ = io::stderr().write_all(&line(*position, error.get(), *is_text_source));
    Status::SUCCESS
}

fn line(Position { line, column, index }: Position, error: &CStr, is_text_source: bool) -> Vec<u8> {
    let place = match (is_text_source, index) {
        (true, _) => format!("{}: {}: ", line.wrapping_add(1), column.wrapping_add(1)),
        (false, 0) => String::new(),
        (false, _) => format!("{index}: "),
    };
    [b"error: ", place.as_bytes(), error.to_bytes(), b"\n"].concat()
}
