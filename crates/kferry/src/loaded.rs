//! A module read from a file, for the commands that need all of it to be sound.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use kferry_base::Diagnostic;
use kferry_spirv::grammar::Entries;
use kferry_spirv::{AssembleOptions, Module, assemble, decode_text, read_words};

use crate::input::{self, Content};

/// An error that is shown as it is, since it has its file's name and place already.
#[derive(Debug)]
pub struct Rendered(String);

impl Rendered {
    pub fn new(errors: &[Diagnostic], file: &str, listing: &[u8]) -> Self {
        Self(kferry_base::render(errors, file, listing))
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Rendered {}

pub struct Loaded {
    pub name: String,
    words: Words,
}

enum Words {
    /// The file's bytes are the words.
    InPlace(Content),
    Made(Vec<u32>),
}

impl Loaded {
    /// Takes a binary, hexadecimal text or assembly text.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = (input::name(path), input::read_spirv(path)?);
        let words = match read_words(&bytes) {
            Ok(Cow::Borrowed(_)) => Words::InPlace(bytes),
            Ok(Cow::Owned(words)) => Words::Made(words),
            Err(refusal) => {
                let text = decode_text(&bytes);
                if !looks_like_assembly(&refusal, &text) {
                    return Err(Rendered::new(&[refusal], &name, &[]).into());
                }
                let mut options = AssembleOptions::default();
                options.preserve_numeric_ids = true;
                Words::Made(assemble(&text, &options).map_err(|errors| Rendered::new(&errors, &name, &text))?)
            }
        };
        Ok(Self { name, words })
    }

    pub fn made(name: String, words: Vec<u32>) -> Self {
        Self { name, words: Words::Made(words) }
    }

    pub fn words(&self) -> &[u32] {
        match &self.words {
            Words::InPlace(bytes) => bytemuck::cast_slice(bytes),
            Words::Made(words) => words,
        }
    }

    pub fn parse(&self) -> Result<Module<'_>> {
        Module::parse(self.words()).map_err(|error| self.blame(error))
    }

    /// Makes it an error in this file.
    pub fn blame(&self, error: Diagnostic) -> anyhow::Error {
        Rendered::new(&[error], &self.name, &[]).into()
    }
}

/// Any other file gets one message on what it is, and not an error for each of its lines.
pub fn looks_like_assembly(refusal: &Diagnostic, text: &[u8]) -> bool {
    let is_opcode = |word: &[u8]| word.starts_with(b"Op") && Entries::CORE.named(word).is_some();
    refusal.code == "not-spirv" && text.split(|byte| !byte.is_ascii_alphanumeric()).any(is_opcode)
}
