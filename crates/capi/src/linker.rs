//! The linker, which SPIRV-Tools offers only to C++.

use kferry_base::Diagnostic;
use kferry_link::{Input, Options, PointerMismatch};
use kferry_spirv::Module;

use crate::boundary::{Out, guarded, required, slice};
use crate::buffers::Binary;
use crate::context::{Call, Context, DiagnosticOut};
use crate::message::{Failure, Level, Message, c_string};
use crate::module::{Unknowns, Words};
use crate::status::Status;

// `kferry_link_options_t`.
const CREATE_LIBRARY: u32 = 1 << 0;
const VERIFY_IDS: u32 = 1 << 1;
const ALLOW_PARTIAL_LINKAGE: u32 = 1 << 2;
const USE_HIGHEST_VERSION: u32 = 1 << 3;
const ALLOW_POINTER_MISMATCH: u32 = 1 << 4;
const KNOWN_BITS: u32 = (1 << 5) - 1;

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn kferryLink(
    context: Option<&Context>,
    starts: *const *const u32,
    word_counts: *const usize,
    count: usize,
    bits: u32,
    linked: Out<Box<Binary>>,
    diagnostic: DiagnosticOut,
) -> Status {
    // SAFETY: the header asks for `count` modules, each of its count of words.
    let modules: Vec<Words> = unsafe {
        let pairs = slice(starts, count).iter().zip(slice(word_counts, count));
        pairs.map(|(&start, &count)| Words::new(start, count)).collect()
    };
    let call = Call::new(context, diagnostic);
    let outcome = guarded(|| {
        call.env()?;
        Ok((required(linked, "the result")?, link(&modules, bits)?))
    });
    let outcome = outcome.map(|(place, (words, warnings))| {
        call.warn(&warnings);
        place.write(Binary::of_words(words));
    });
    call.finish(outcome)
}

/// Gives the warnings too.
fn link(modules: &[Words], bits: u32) -> Result<(Vec<u32>, Vec<Message>), Failure> {
    let names: Vec<String> = (1..=modules.len()).map(|number| format!("module {number}")).collect();
    let inputs = names.iter().zip(modules).map(|(name, words)| input(name, words)).collect::<Result<Vec<_>, _>>()?;
    let linked = kferry_link::link(&inputs, &options(bits)?).map_err(|mut errors| failure(errors.remove(0)))?;
    let words = linked.module.to_words().map_err(failure)?;
    if bits & VERIFY_IDS != 0 {
        Module::parse(&words).map_err(|error| Failure::of(Status::INVALID_ID, error))?;
    }
    Ok((words, linked.warnings.into_iter().map(|warning| Message::of(warning, Level::Warning)).collect()))
}

fn input<'a>(name: &'a str, words: &'a Words) -> Result<Input<'a>, Failure> {
    let module = words.module(Unknowns::Refuse).map_err(|Failure { message, .. }| {
        let text = c_string(&format!("{name}: {}", message.text.to_string_lossy()));
        Failure { status: Status::INVALID_BINARY, message: Message { text, ..message } }
    })?;
    Ok(Input { name, module })
}

/// A program that was built for a later library must not lose an option silently.
fn options(bits: u32) -> Result<Options, Failure> {
    if bits & !KNOWN_BITS != 0 {
        return Err(Failure::new(
            Status::INVALID_VALUE,
            format!("{:#x} is no option of the linker", bits & !KNOWN_BITS),
        ));
    }
    let mut options = Options::default();
    options.create_library = bits & CREATE_LIBRARY != 0;
    options.allow_partial_linkage = bits & ALLOW_PARTIAL_LINKAGE != 0;
    options.use_highest_version = bits & USE_HIGHEST_VERSION != 0;
    if bits & ALLOW_POINTER_MISMATCH != 0 {
        options.pointer_mismatch = PointerMismatch::Always;
    }
    Ok(options)
}

fn failure(error: Diagnostic) -> Failure {
    let status = match error.code {
        "version-mismatch" | "memory-model" | "duplicate-entry-point" => Status::INTERNAL,
        _ => Status::INVALID_BINARY,
    };
    Failure::of(status, error)
}
