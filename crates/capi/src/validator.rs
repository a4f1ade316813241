//! The validator.

use kferry_base::Severity;
use kferry_validate::Options;

use crate::boundary::{guarded, required};
use crate::context::{Call, Context, DiagnosticOut};
use crate::message::{Failure, Level, Message};
use crate::module::{Unknowns, Words};
use crate::status::Status;
use crate::verdict;

/// `spv_const_binary_t`.
#[repr(C)]
struct Borrowed {
    words: *const u32,
    count: usize,
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvValidate(
    context: Option<&Context>,
    binary: Option<&Borrowed>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the caller's promise is the same.
    unsafe { spvValidateWithOptions(context, None, binary, diagnostic) }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvValidateBinary(
    context: Option<&Context>,
    words: *const u32,
    count: usize,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the caller's promise is the same.
    unsafe { spvValidateWithOptions(context, None, Some(&Borrowed { words, count }), diagnostic) }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvValidateWithOptions(
    context: Option<&Context>,
    options: Option<&Options>,
    binary: Option<&Borrowed>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the header asks for `count` words.
    let words = binary.map(|binary| unsafe { Words::new(binary.words, binary.count) });
    let call = Call::new(context, diagnostic);
    let outcome = guarded(|| {
        let mut rules = options.cloned().unwrap_or_default();
        rules.target_env = Some(call.env()?);
        validate(&required(words, "the module")?, &rules)
    });
    let outcome = outcome.map(|warnings| call.warn(&warnings));
    call.finish(outcome)
}

/// Gives the warnings, or the first error.
pub fn validate(words: &Words, rules: &Options) -> Result<Vec<Message>, Failure> {
    let findings = kferry_validate::validate(&words.native, rules).findings;
    let Some(error) = findings.iter().find(|finding| finding.diagnostic.severity == Severity::Error) else {
        return Ok(findings.into_iter().map(|warning| Message::of(warning, Level::Warning)).collect());
    };
    // Words that cannot be parsed get the parser's status and place.
    let reading = words.read(Unknowns::Refuse).map_err(|_| Failure::of(Status::INVALID_BINARY, error.clone()))?;
    Err(reading.fault.unwrap_or_else(|| Failure::of(verdict::status(error.diagnostic.code), error.clone())))
}
