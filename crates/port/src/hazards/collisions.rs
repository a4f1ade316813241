//! CUDA's driver and runtime have separate types and values where HIP has one, such as `hipError_t`.

use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::source::Source;
use crate::table::{self, Mark, Target};

/// How many earlier declarations of one HIP form are compared with a new one.
const REMEMBERED: usize = 8;

/// Overloads and specializations that become one.
pub fn overloads(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let owners = merging_types(job).filter_map(|at| owner(source, at));
    let names: FxHashSet<_> = owners.map(|at| source.text(at)).collect();
    if names.is_empty() {
        return;
    }
    let mut seen = FxHashMap::<_, Vec<(usize, Vec<&[u8]>)>>::default();
    for at in source.occurrences(&names, job.branches.ported(source)) {
        let Some((types, has_body)) = signature(source, at).filter(|_| !job.mended.contains(&at)) else { continue };
        let in_hip: Vec<_> = types.iter().flat_map(|&word| hip_spelling(job, word)).collect();
        let earlier = seen.entry((source.parent(at), source.text(at), in_hip, has_body)).or_default();
        let clash = earlier
            .iter()
            .rev()
            .take(REMEMBERED)
            .find(|(other, theirs)| *theirs != types && !job.branches.are_alternatives(at, *other));
        if let Some((_, theirs)) = clash {
            let mut pairs = parameters(theirs).zip(parameters(&types));
            let (theirs, ours) = pairs.find(|(theirs, ours)| theirs != ours).unwrap_or_default();
            findings.warn(
                "type-collision",
                source.span(at),
                format!("`{theirs}` and `{ours}` are the same type in HIP, so this overload of `{}` redefines an earlier one", source.shown(at)),
                "Remove one of the two, or give it another name.",
            );
        }
        earlier.push((at, types));
    }
}

/// The types whose HIP name the file also has, or will get for another type. Few files have any.
fn merging_types(job: &Job) -> impl Iterator<Item = usize> {
    let shared = job.mentions.names.iter().filter(|name| name.entry.has(Mark::SharedTarget) && name.entry.is_type());
    let targets = shared.filter_map(|mention| match mention.entry.target(job.options) {
        Target::Renamed(target) => Some((mention, target)),
        _ => None,
    });
    // By target: the first type that has it, and whether that has a rival.
    let mut rivals = FxHashMap::default();
    for (mention, target) in targets.clone() {
        let is_in_file = || memchr::memmem::find(job.source.bytes, target.as_bytes()).is_some();
        let (first, has_rival) =
            rivals.entry(target).or_insert_with(|| (mention.entry.key(), target == "hipDeviceptr_t" || is_in_file()));
        *has_rival |= *first != mention.entry.key();
    }
    targets.filter(move |(_, target)| rivals[target].1).map(|(mention, _)| mention.at)
}

fn parameters(words: &[&[u8]]) -> impl Iterator<Item = String> {
    let lists = words.split(|word| matches!(*word, b"," | b"<" | b">"));
    lists.map(|list| String::from_utf8_lossy(&list.join(&b' ')).into_owned())
}

/// The function whose parameter, or the template whose argument, the type at `at` may be.
fn owner(source: &Source, at: usize) -> Option<usize> {
    let open = if source.kind(at - 1) == Kind::Less { at - 1 } else { source.parent(at) };
    (matches!(source.kind(open), Kind::OpenParen | Kind::Less) && source.is_name(open - 1)).then(|| open - 1)
}

/// The words of the types that tell this declaration from its overloads, and whether it has a body.
fn signature<'a>(source: &Source<'a>, name: usize) -> Option<(Vec<&'a [u8]>, bool)> {
    let open = source.template_end(name + 1).map_or(name + 1, |greater| greater + 1);
    let mut words: Vec<_> = (name + 1..open).map(|at| source.text(at)).collect();
    let follows_type = source.is_name(name - 1) || source.is_any(name - 1, &["*", "&", ">"]);
    if source.kind(open) != Kind::OpenParen {
        return (source.is_any(name - 1, &["struct", "class"]) && source.is_any(open, &["{", ":"]))
            .then_some((words, true));
    }
    let has_body = source.body_after(open).is_some_and(|at| source.kind(at) == Kind::OpenBrace);
    let is_constructor = has_body && source.is_any(name - 1, &[";", "{", "}", ":"]);
    if !follows_type && !is_constructor {
        return None;
    }
    for parameter in source.split_at_commas(open + 1..source.mate(open)?, true) {
        words.extend(
            without_name(source, parameter)
                .filter(|&at| !source.is_any(at, &["enum", "struct"]))
                .map(|at| source.text(at)),
        );
        words.push(b",");
    }
    words.extend(source.is(source.after(open), "const").then_some(b"const".as_slice()));
    Some((words, has_body))
}

fn without_name(source: &Source, parameter: Range<usize>) -> impl Iterator<Item = usize> {
    let end = parameter.clone().find(|&at| source.kind(at) == Kind::Assign).unwrap_or(parameter.end);
    (parameter.start..end)
        .filter(|&at| source.kind(at) != Kind::Identifier || source.declaration_at(at, false).is_none())
}

fn hip_spelling<'a>(job: &Job, word: &'a [u8]) -> Vec<&'a [u8]> {
    match table::find(word).map(|entry| entry.target(job.options)) {
        Some(Target::Renamed("hipDeviceptr_t")) => vec![b"void", b"*"],
        Some(Target::Renamed(target)) => vec![target.as_bytes()],
        _ => vec![word],
    }
}

/// Labels of one `switch` that become one value.
pub fn case_labels(job: &Job, findings: &mut Findings) {
    let source = job.source;
    let mut seen = FxHashMap::<_, Mention>::default();
    for &mention @ Mention { at, entry } in &job.mentions.names {
        if entry.has(Mark::SharedTarget)
            && source.is(at - 1, "case")
            && let Target::Renamed(target) = entry.target(job.options)
            && let Some(earlier) = seen.insert((source.parent(at), target), mention)
            && earlier.entry.name() != entry.name()
            && !job.branches.are_alternatives(at, earlier.at)
        {
            let message = format!(
                "`{}` and `{}` both become `{target}`, so this label is a duplicate",
                earlier.entry.name(),
                entry.name()
            );
            findings.warn("duplicate-case", source.span(at), message, "Remove one of the two labels.");
        }
    }
}

/// A file that declares the SDK's types itself, as one does that loads CUDA at run time.
pub fn copied_declarations(job: &Job, findings: &mut Findings) {
    /// Fewer are stand-ins for a build without a GPU.
    const MANY: usize = 12;
    let source = job.source;
    let is_defined = |&&Mention { at, entry }: &&Mention| {
        entry.is_type()
            && source.is(at + 1, ";")
            && matches!(entry.target(job.options), Target::Renamed(_))
            && (source.is(at - 1, "}") || source.declaration_at(at, true).is_some_and(|found| found.is_typedef))
    };
    let defined: Vec<_> = job.mentions.names.iter().filter(is_defined).take(MANY).collect();
    if defined.len() == MANY {
        findings.warn(
            "type-collision",
            source.span(defined[0].at),
            format!("this file declares `{}` and more of CUDA's types itself, which HIP's header declares too", defined[0].entry.name()),
            "Include HIP's header in place of the copies. If CUDA is loaded at run time, load libamdhip64.so and HIP's names.",
        );
    }
}
