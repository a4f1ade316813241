//! nvcc includes its runtime's header by itself and hipcc does not, so a file that needs it gets it.

use std::ops::Range;

use super::includes;
use crate::findings::Findings;
use crate::job::Job;
use crate::limits::LOOKAROUND;
use crate::mentions::Mention;
use crate::source::{DirectiveKind, Source};
use crate::table::{self, Category, Library, Mark, Target};

/// In rising order: each header declares all that the one before does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Api,
    Language,
}

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    // A `.cu` file with a guard is a header, which a host file may include.
    let is_gpu_only = job.file.has_extension(&["cu", "hip"]) && job.branches.guard.is_none();
    let mut provided: [Vec<Range<usize>>; 2] = Default::default();
    for &at in &job.mentions.headers {
        // A header or a host file includes under the condition that its author chose.
        let reach = if is_gpu_only { job.branches.reach(at) } else { 0..usize::MAX };
        for reaches in provided.iter_mut().take(provides(job, at).map_or(0, |level| level as usize + 1)) {
            while reaches.pop_if(|inner| inner.start >= reach.start).is_some() {}
            if reaches.last().is_none_or(|outer| outer.end <= reach.start) {
                reaches.push(reach.clone());
            }
        }
    }
    let is_provided = |at: usize, level: Level| {
        let reaches = &provided[level as usize];
        reaches.get(reaches.partition_point(|reach| reach.end <= at)).is_some_and(|reach| reach.start <= at)
    };
    let launches =
        job.mentions.chevrons.iter().filter(|&&at| !source.is(at - 1, "operator")).map(|&at| (at, Level::Language));
    let names = job.mentions.names.iter().filter_map(|&mention| Some((mention.at, needs(job, mention)?)));
    // HIP's header of cooperative groups, unlike CUDA's, counts on the runtime's having come first.
    let is_groups = |&at: &usize| source.header(at).is_some_and(|(name, _)| name == b"cooperative_groups.h");
    let mut before_runtime =
        job.mentions.headers.iter().copied().take_while(|&at| provides(job, at) != Some(Level::Language));
    let groups = before_runtime.find(is_groups).map(|at| (at, Level::Language));
    // With the runtime's header come some of the C library's, which a `.cu` file may use above its includes.
    let opening = (1..job.mentions.headers.first().map_or(source.end(), |&at| at)).take(LOOKAROUND);
    let mut library_uses = opening
        .filter(|&at| is_gpu_only && source.is_any(at, &["NULL", "size_t"]) && source.directive_of(at).is_none());
    let library_use = library_uses.next().map(|at| (at, Level::Api));
    let mut unmet = names
        .chain(launches)
        .filter(|&(at, level)| !is_provided(at, level))
        .chain(groups)
        .chain(library_use)
        .peekable();
    if unmet.peek().is_none() {
        return;
    }
    let tests_compiler = job.named(|name| matches!(name, "__CUDACC__" | "__NVCC__")).next().is_some()
        || job.named(|name| matches!(name, "__host__" | "__device__")).any(|mention| source.is_macro_name(mention.at));
    // A host file that includes this one has had `float4` from elsewhere, or has its own.
    let is_vector_type = |at: usize| {
        table::find(source.text(at)).is_some_and(|entry| entry.library == Library::Language && entry.is_type())
    };
    let serves_every_build = is_gpu_only
        || (!tests_compiler && unmet.any(|(at, _)| job.branches.is_unconditional(at) && !is_vector_type(at)));
    let lines: &[&str] = if serves_every_build {
        &["#include <hip/hip_runtime.h>"]
    } else {
        &["#ifdef __HIPCC__", "#include <hip/hip_runtime.h>", "#endif"]
    };
    insert_lines(job, findings, place(job), lines);
}

pub fn insert_lines(job: &Job, findings: &mut Findings, offset: usize, lines: &[&str]) {
    let source = job.source;
    let line_end = first_line_end(source.bytes);
    let offset = job.markers.off_around(offset).map_or(offset, |off| off.start);
    let starts_line = matches!(source.bytes[..offset], [] | [.., b'\n' | b'\r'] | [0xEF, 0xBB, 0xBF]);
    let text = [if starts_line { "" } else { line_end }, &lines.join(line_end), line_end].concat();
    findings.edits.suffix(offset, text.into_bytes());
}

fn provides(job: &Job, at: usize) -> Option<Level> {
    job.source.directive_of(at).filter(|directive| directive.kind == DirectiveKind::Include)?;
    match includes::ported_name(job, at)? {
        b"hip/hip_runtime.h" => Some(Level::Language),
        b"hip/hip_runtime_api.h" => Some(Level::Api),
        _ => None,
    }
}

fn needs(job: &Job, Mention { at, entry }: Mention) -> Option<Level> {
    let is_cuda_file = || job.file.has_extension(&["cu", "cuh", "hip"]);
    let level = match (entry.library, entry.category) {
        _ if entry.has(Mark::Member) => None,
        (Library::Language, Category::Keyword)
            if entry.name().contains("asm") || entry.name().ends_with("min") || entry.name().ends_with("max") =>
        {
            None
        }
        // Host code has its own `float4` and `blockDim`.
        (Library::Language, Category::Keyword) if entry.name().starts_with("__") || is_cuda_file() => {
            Some(Level::Language)
        }
        (Library::Language, Category::Type) if is_cuda_file() => Some(Level::Api),
        (Library::Device, Category::DeviceFunction) if entry.name().starts_with("__") && is_cuda_file() => {
            Some(Level::Language)
        }
        (Library::Runtime | Library::Driver, _) if !entry.has(Mark::Guard) => {
            matches!(entry.target(job.options), Target::Renamed(_)).then_some(Level::Api)
        }
        _ => None,
    }?;
    let directive = job.source.directive_of(at);
    let is_code =
        directive.is_none_or(|directive| directive.kind == DirectiveKind::Define && at != directive.subject());
    is_code.then_some(level)
}

fn first_line_end(bytes: &[u8]) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', bytes).map(|at| &bytes[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// After the guard or `#pragma once`; without one, after the licence.
pub fn place(job: &Job) -> usize {
    let source = job.source;
    let after_guard = job.branches.guard.map_or(0, |define| define.end);
    let last = if source.reads(after_guard + 1, &["#", "pragma", "once"]) {
        source.after(after_guard + 1) - 1
    } else {
        after_guard
    };
    if last == 0 { after_licence(source) } else { next_line(source.bytes, source.span(last).start..source.bytes.len()) }
}

pub fn next_line(bytes: &[u8], within: Range<usize>) -> usize {
    match memchr::memchr2(b'\n', b'\r', &bytes[within.clone()]).map(|at| within.start + at) {
        Some(at) => at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 },
        None => within.end,
    }
}

/// Past the comments that open the file, but above the one that describes the first declaration.
fn after_licence(source: &Source) -> usize {
    let (bytes, code) = (source.bytes, source.span(1).start);
    let comments: Vec<_> = kferry_lex::comments(bytes, 0..code).collect();
    let Some(last) = comments.last() else { return if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 } };
    let after_blank_line = |gap: Range<usize>| {
        let second = next_line(bytes, gap.clone());
        let third = next_line(bytes, second..gap.end);
        (third > second && matches!(bytes[third - 1], b'\n' | b'\r')).then_some(third)
    };
    let is_notice = |text: &[u8]| {
        let text = String::from_utf8_lossy(text).to_lowercase();
        ["copyright", "licen", "spdx"].iter().any(|word| text.contains(word))
    };
    let above_last_block = || comments.windows(2).rev().find_map(|pair| after_blank_line(pair[0].end..pair[1].start));
    after_blank_line(last.end..code)
        .or_else(|| above_last_block().filter(|&start| !is_notice(&bytes[start..code])))
        .unwrap_or_else(|| next_line(bytes, last.end..code))
}
