//! A caller's words as a module, and where they stop being one.

use std::borrow::Cow;

use kferry_base::Diagnostic;
use kferry_spirv::{MAGIC, Module};

use crate::boundary::slice;
use crate::message::{Failure, Position};
use crate::status::Status;

const HEADER_WORDS: usize = 5;

/// Words in the machine's byte order.
pub struct Words<'a> {
    pub native: Cow<'a, [u32]>,
    pub were_swapped: bool,
}

/// What to do about an instruction that the grammar does not cover.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknowns {
    Refuse,
    Keep,
}

/// A module whose header is sound.
pub struct Reading<'a> {
    pub module: Module<'a>,
    /// How many instructions come before the fault.
    pub sound: usize,
    pub fault: Option<Failure>,
}

impl Words<'_> {
    /// # Safety
    /// As for [`slice`].
    pub unsafe fn new(start: *const u32, count: usize) -> Self {
        // SAFETY: the caller's promise.
        let words = unsafe { slice(start, count) };
        let were_swapped = words.first() == Some(&MAGIC.swap_bytes());
        let native = if were_swapped { words.iter().map(|word| word.swap_bytes()).collect() } else { words.into() };
        Self { native, were_swapped }
    }

    /// Fails at the first fault.
    pub fn module(&self, unknowns: Unknowns) -> Result<Module<'_>, Failure> {
        let reading = self.read(unknowns)?;
        reading.fault.map_or(Ok(reading.module), Err)
    }

    pub fn read(&self, unknowns: Unknowns) -> Result<Reading<'_>, Failure> {
        // A fault in the header comes before any in the instructions, though the parser finds it last.
        let (_, header_fault) = parse(&self.native[..self.native.len().min(HEADER_WORDS)])?;
        header_fault.map_or(Ok(()), Err)?;
        let (module, mut fault) = parse(&self.native)?;
        let mut sound = module.instructions().len();
        if let Some((instruction, unknown)) = module.unknowns().next().filter(|_| unknowns == Unknowns::Refuse) {
            let message = format!("at byte {:#x}: {unknown}", instruction.byte_offset());
            (sound, fault) = (instruction.index(), Some(failure(Diagnostic::error("unknown-instruction", message))));
        }
        let fault = fault.map(|fault| fault.at(Position { index: sound + 1, ..Position::default() }));
        Ok(Reading { module, sound, fault })
    }
}

/// The limit on the id bound is left to the validator.
fn parse(words: &[u32]) -> Result<(Module<'_>, Option<Failure>), Failure> {
    let (module, damage) = Module::parse_up_to_damage(words).map_err(failure)?;
    Ok((module, damage.filter(|damage| damage.code != "huge-bound").map(failure)))
}

fn failure(damage: Diagnostic) -> Failure {
    let status = match damage.code {
        "bad-id" | "bad-import" => Status::INVALID_ID,
        "unknown-version" => Status::INTERNAL,
        _ => Status::INVALID_BINARY,
    };
    Failure::of(status, damage)
}
