//! Headers of the C library that a source counts on, and that neither it nor its own headers include.

use kferry_lex::Kind;

use super::insight::Includes;
use super::outside;
use crate::findings::Findings;
use crate::job::Job;
use crate::rewrites::{includes, runtime_header};
use crate::table::c_functions;
use crate::{Rewrites, Rocm};

/// HIP 5's header of the runtime includes `<string.h>`, as CUDA's does, and HIP 7's does not.
const MAY_LACK_STRING: Rocm = Rocm::new(6, 0);

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Headers(u8);

impl Headers {
    pub const NONE: Self = Self(0);
    const STRING: Self = Self(1);
    const UNISTD: Self = Self(2);
    const BOTH: Self = Self(3);

    pub fn of_function(name: &[u8]) -> Option<Self> {
        let is_in = |list: &str| list.as_bytes().split(|&byte| byte == b' ').any(|known| known == name);
        match name {
            [b'm', b'e', b'm', ..] | [b's', b't', b'r', ..] => is_in(c_functions::OF_STRING).then_some(Self::STRING),
            [b'f', b't', ..] | [b'g', b'e', b't', ..] | [b'i' | b'l' | b'u', b's', ..] | [b's', b'y', b's', ..] => {
                is_in(c_functions::OF_UNISTD).then_some(Self::UNISTD)
            }
            _ => None,
        }
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct HeaderFacts {
    needed: Headers,
    /// Or perhaps provided, by a header that is not in sight.
    provided: Headers,
    /// Those whose lack this file would mend or report, if the project finds it.
    watched: Headers,
}

impl HeaderFacts {
    pub fn awaits_project(self) -> bool {
        self.watched.0 & !self.provided.0 != 0
    }

    fn unmet(self) -> Headers {
        Headers(self.watched.0 & self.needed.0 & !self.provided.0)
    }
}

/// It needs the file's includes in `findings.facts`.
pub fn check(job: &Job, findings: &mut Findings) {
    if job.options.rewrites == Rewrites::None {
        return;
    }
    let mut facts = read(job);
    let mut lacks = job.file.insight.lacks;
    if findings.facts.includes.is_empty() && facts.unmet().has(Headers::STRING) {
        lacks.0 |= Headers::STRING.0;
        facts.provided.0 |= Headers::STRING.0;
    }
    findings.facts.c_headers = facts;
    if lacks.has(Headers::STRING) {
        runtime_header::insert_lines(job, findings, runtime_header::place(job), &["#include <string.h>"]);
    }
    if let Some((at, _)) = calls(job).find(|call| call.1 == Headers::UNISTD && lacks.has(Headers::UNISTD)) {
        findings.warn(
            "missing-include",
            job.source.span(at),
            format!("`{}` needs `<unistd.h>`, which neither this file nor its headers include", job.source.shown(at)),
            "Include it: today's C++ libraries no longer bring it along.",
        );
    }
}

fn read(job: &Job) -> HeaderFacts {
    let source = job.source;
    let mut facts = HeaderFacts::default();
    for &(at, header) in &job.mentions.c_functions {
        if source.introduces(at) {
            facts.provided.0 |= header.0;
        }
    }
    calls(job).for_each(|(_, header)| facts.needed.0 |= header.0);
    job.mentions.headers.iter().for_each(|&at| facts.provided.0 |= provided_by(job, at).0);
    if job.branches.guard.is_none() && job.file.has_extension(&["cu"]) && job.options.rocm >= MAY_LACK_STRING {
        facts.watched = Headers::STRING;
    }
    if facts.needed.has(Headers::UNISTD) && job.file.has_extension(&["cu", "cpp", "cc", "cxx"]) {
        facts.watched.0 |= Headers::UNISTD.0;
    }
    facts
}

/// The calls that need the host's declaration. One under `#if` may be for a system that has no `<unistd.h>`.
fn calls(job: &Job) -> impl Iterator<Item = (usize, Headers)> {
    let source = job.source;
    job.mentions.c_functions.iter().copied().filter(move |&(at, header)| {
        let is_others = matches!(source.kind(at - 1), Kind::Dot | Kind::Arrow)
            || (source.kind(at - 1) == Kind::ColonColon && source.is_qualifier(at - 2));
        let is_sure = || job.branches.is_unconditional(at) && source.directive_of(at).is_none();
        source.kind(at + 1) == Kind::OpenParen
            && !is_others
            && !job.is_device_only(at)
            && (header == Headers::STRING || is_sure())
    })
}

fn provided_by(job: &Job, at: usize) -> Headers {
    let (name, is_quoted) = job.source.header(at).unwrap_or_default();
    match name {
        b"string.h" | b"cstring" | b"memory.h" => Headers::STRING,
        b"unistd.h" | b"getopt.h" | b"signal.h" | b"csignal" | b"windows.h" => Headers::UNISTD,
        _ if job.file.project.is_some_and(|(project, _)| project.tree.has_name(name)) => Headers::NONE,
        _ if outside::is_system(name) || name.starts_with(b"hip/") || includes::sdk_header(job, at).is_some() => {
            Headers::NONE
        }
        _ if is_quoted => Headers::BOTH,
        _ if name.contains(&b'.') || name.contains(&b'/') => Headers::UNISTD,
        _ => Headers::NONE,
    }
}

/// What each file lacks, with all that it includes. One that is included itself may get `<unistd.h>` from there.
pub fn lacking(mut files: Vec<HeaderFacts>, includes: &Includes) -> Vec<Headers> {
    let mut pending: Vec<_> = (0..files.len()).collect();
    while let Some(header) = pending.pop() {
        let HeaderFacts { needed, provided, .. } = files[header];
        for &includer in &includes.includers[header] {
            let before = files[includer];
            files[includer].needed.0 |= needed.0;
            files[includer].provided.0 |= provided.0;
            pending.extend((files[includer] != before).then_some(includer));
        }
    }
    let lacks = |(facts, includers): (&HeaderFacts, &Vec<usize>)| {
        Headers(facts.unmet().0 & if includers.is_empty() { Headers::BOTH } else { Headers::STRING }.0)
    };
    files.iter().zip(&includes.includers).map(lacks).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_function_is_found() {
        for (list, header) in [(c_functions::OF_STRING, Headers::STRING), (c_functions::OF_UNISTD, Headers::UNISTD)] {
            assert!(list.split(' ').all(|name| Headers::of_function(name.as_bytes()) == Some(header)));
        }
    }
}
