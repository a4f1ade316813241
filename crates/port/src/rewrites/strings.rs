//! Converts API names that stand as words in a string, such as an error message or a kernel for hipRTC.

use std::ops::Range;

use crate::findings::Findings;
use crate::job::Job;
use crate::table::{self, Category, Library, Mark, Target};

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for &at in &job.mentions.strings {
        let (literal, start) = (source.text(at), source.span(at).start);
        for chunk in chunks(literal) {
            let mut is_path = None;
            for word in runs(literal, chunk.clone(), is_word_byte) {
                let name = &literal[word.clone()];
                if let Some(entry) = table::find(name)
                    && let Target::Renamed(target) = entry.target(job.options)
                    && entry.category != Category::Namespace
                    && entry.library != Library::Language
                    && !(entry.has(Mark::V2Only) && job.has_legacy_cublas)
                    && !job.mentions.own_names.contains(name)
                    && !*is_path.get_or_insert_with(|| looks_like_path(&literal[chunk.clone()]))
                    && !source
                        .is_any(source.parent(at).saturating_sub(1), &["asm", "__asm__", "volatile", "__volatile__"])
                {
                    findings.rename(start + word.start..start + word.end, entry, target);
                }
            }
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The stretches of a literal that one path or URL could fill. An escape such as `\n` ends one.
fn chunks(literal: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let quote = literal.iter().position(|&byte| byte == b'"').unwrap_or(0);
    let has_escapes = !literal[..quote].ends_with(b"R");
    let mut at = quote;
    std::iter::from_fn(move || {
        let start = at;
        loop {
            let (step, continues) = match literal[at..] {
                [] => return None,
                [b'\\', b'\\', ..] => (2, true),
                [b'\\', _, ..] if has_escapes => (2, false),
                [byte, ..] => (1, is_word_byte(byte) || b"./\\:-~?=&#%+@".contains(&byte)),
            };
            at += step;
            if !continues {
                return Some(start..at - step);
            }
        }
    })
}

fn runs(text: &[u8], within: Range<usize>, belongs: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    text[within].split(move |&byte| !belongs(byte)).map(move |run| {
        at += run.len() + 1;
        at - run.len() - 1..at - 1
    })
}

/// `out/cudaMalloc` and `cudaMalloc.log` are paths; `cudaMalloc/cudaFree` and `cudaDeviceProp.major` are not.
fn looks_like_path(chunk: &[u8]) -> bool {
    const LONGEST_EXTENSION: usize = 4;
    let chunk = &chunk[..chunk.iter().rposition(|byte| !b".:".contains(byte)).map_or(0, |last| last + 1)];
    let is_separator = |byte: &u8| b"/\\".contains(byte);
    if chunk.iter().any(is_separator) {
        return !chunk.split(is_separator).all(|part| table::find(part).is_some_and(|entry| !entry.is_header()));
    }
    let mut parts = chunk.rsplit(|&byte| byte == b'.');
    let ending = parts.next().unwrap_or_default();
    let is_extension = ending.len() <= LONGEST_EXTENSION || matches!(ending, b"cubin" | b"fatbin" | b"hsaco");
    is_extension && parts.next().is_some_and(|stem| !stem.is_empty())
}
