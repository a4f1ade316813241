//! Converts the SDK's headers, by exact name, and drops the duplicates that this makes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::names;
use crate::Rewrites;
use crate::findings::Findings;
use crate::job::{Job, LEGACY_CUBLAS_MARK};
use crate::source::{Directive, DirectiveKind, Source};
use crate::table::{self, Entry, Mark, Target};

/// Folders of the SDK that grow with each release, and the row that stands for their other headers.
const FOLDERS: [(&str, &str); 2] = [("cub/", "cub/cub.cuh"), ("cuda/std/", "cuda/std/version")];

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    // By HIP header: where it is already included, and whether kferry wrote that include.
    let mut included = FxHashMap::<&[u8], Vec<(Range<usize>, bool)>>::default();
    for &at in &job.mentions.headers {
        let Some((written, is_quoted)) = source.header(at) else { continue };
        let include = source.directive_of(at).filter(|directive| directive.kind == DirectiveKind::Include);
        let entry = sdk_header(job, at);
        // rocThrust has Thrust's names, so only this tells the report that the library is needed.
        if entry.is_none() && written.starts_with(b"thrust/") && job.options.rewrites != Rewrites::None {
            table::find(b"thrust").inspect(|thrust| findings.count(thrust, Some(thrust.name())));
        }
        let target = match entry.map(|entry| (entry, entry.target(job.options))) {
            None | Some((_, Target::Same)) => None,
            Some((entry, Target::Renamed(target))) => {
                findings.count(entry, Some(target));
                Some(target)
            }
            Some((entry, _)) => {
                match include {
                    Some(include) if entry.has(Mark::Drop) => {
                        findings.count(entry, Some(""));
                        remove(source, findings, include);
                    }
                    Some(_) if entry.name().as_bytes() == written => {
                        names::leave(job, findings, source.span(at), entry)
                    }
                    Some(_) => {
                        let message = format!("unsupported header {}: it has no counterpart in HIP", source.shown(at));
                        findings.warn(
                            "unsupported-header",
                            source.span(at),
                            message,
                            entry.advice().unwrap_or_default(),
                        );
                    }
                    // `__has_include` already asks.
                    None => {}
                }
                continue;
            }
        };
        let keeps_legacy_calls = written == b"cublas.h"
            && job.has_legacy_cublas
            && job.mentions.names.iter().any(|name| name.entry.has(Mark::V2Only));
        if let Some(include) = include {
            let earlier = included.entry(target.map_or(written, str::as_bytes)).or_default();
            while earlier.pop_if(|(reach, _)| !reach.contains(&at)).is_some() {}
            if earlier.last().is_some_and(|&(_, is_ours)| is_ours || target.is_some()) && !keeps_legacy_calls {
                remove(source, findings, include);
                continue;
            }
            earlier.push((job.branches.reach(at), target.is_some()));
        }
        if let Some(target) = target {
            let mark = if keeps_legacy_calls { LEGACY_CUBLAS_MARK } else { "" };
            let text = if is_quoted { format!("\"{target}\"{mark}") } else { format!("<{target}>{mark}") };
            findings.edits.replace(source.span(at), text.into_bytes());
        }
    }
}

/// The row for the header name at `at`, unless the project has a header of its own by that name.
pub fn sdk_header(job: &Job, at: usize) -> Option<&'static Entry> {
    let (name, is_quoted) = job.source.header(at)?;
    let in_folder = || {
        let (folder, row) = FOLDERS.iter().find(|(folder, _)| name.starts_with(folder.as_bytes()))?;
        table::find(row.as_bytes()).filter(|_| *folder != "cub/" || name.ends_with(b".cuh"))
    };
    let entry = table::find(name).filter(|entry| entry.is_header()).or_else(in_folder)?;
    let local = if is_quoted && !name.contains(&b'/') {
        job.file.find_header(job.file.path, name, true, job.options)
    } else {
        None
    };
    // A copy of the SDK's header is known by its licence.
    let is_own = local.is_some_and(|(path, text)| {
        path != job.file.path && memchr::memmem::find(&text, b"NOTICE TO LICENSEE").is_none()
    });
    (!is_own).then_some(entry)
}

/// The name that the header at `at` has after porting.
pub fn ported_name<'a>(job: &Job<'a>, at: usize) -> Option<&'a [u8]> {
    match sdk_header(job, at).map(|entry| entry.target(job.options)) {
        Some(Target::Renamed(target)) => Some(target.as_bytes()),
        _ => job.source.header(at).map(|header| header.0),
    }
}

/// Deletes a directive, with its line if no comment shares that.
pub fn remove(source: &Source, findings: &mut Findings, directive: &Directive) {
    let bytes = source.bytes;
    let words = source.span_of(&(directive.hash..directive.end));
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let start = words.start - bytes[..words.start].iter().rev().take_while(is_blank).count();
    let end = words.end + bytes[words.end..].iter().take_while(is_blank).count();
    let starts_line = matches!(bytes[..start], [] | [.., b'\n' | b'\r'] | [0xEF, 0xBB, 0xBF]);
    findings.edits.delete(match bytes[end..] {
        [b'\r', b'\n', ..] if starts_line => start..end + 2,
        [b'\r' | b'\n', ..] if starts_line => start..end + 1,
        _ => words.start..end,
    });
}
