//! Renames what has a counterpart, and warns of what has none.

use std::ops::Range;

use kferry_lex::Kind;

use super::calls;
use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::source::DirectiveKind;
use crate::table::{Category, Entry, Library, Mark, Target};

pub fn apply(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for mention @ Mention { at, entry } in job.named(|name| name != "__CUDA_ARCH__") {
        let span = source.span(at);
        let is_prose = || source.directive_of(at).is_some_and(|directive| directive.kind == DirectiveKind::Message);
        match entry.target(job.options) {
            Target::Same => {
                let is_plain_word = entry.category == Category::DeviceFunction && !entry.name().starts_with("__");
                let is_device_call = || source.is_any(at + 1, &["(", "<"]) && job.device_body(at).is_some();
                if entry.category != Category::Namespace && (!is_plain_word || is_device_call()) {
                    findings.count(entry, Some(entry.name()));
                }
                warn_if_different(job, findings, span, entry);
            }
            Target::Renamed(_) if is_legacy_cublas(job, mention) => {
                findings.count(entry, None);
                if !job.is_quiet(entry) {
                    findings.warn(
                        "legacy-cublas",
                        span,
                        format!(
                            "`{}` is the legacy cuBLAS call, unsupported in HIP, which has only the v2 form",
                            entry.name()
                        ),
                        "Move to cublas_v2.h: pass a handle, enumerators for characters, and scalars by address.",
                    );
                }
            }
            // Without its guard, HIP's header would be read twice.
            _ if entry.has(Mark::Guard) && source.is(at - 1, "undef") => {}
            Target::Renamed(target) if is_prose() => findings.rename(span, entry, target),
            Target::Renamed(target) => {
                findings.rename(span.clone(), entry, calls::callee(job, mention).unwrap_or(target));
                warn_if_different(job, findings, span, entry);
            }
            _ if is_prose() => {}
            _ => leave(job, findings, span, entry),
        }
    }
    for &Mention { at, entry } in &job.mentions.ambiguous_calls {
        findings.warn(
            "own-name",
            source.span(at),
            format!(
                "this file overloads `{}`: this call was taken for CUDA's, and those outside the overload for yours",
                entry.name()
            ),
            "Check each call, or give your function another name.",
        );
    }
}

/// The legacy calls take a character, such as `'N'`, where the v2 ones take a handle.
pub fn is_legacy_cublas(job: &Job, Mention { at, entry }: Mention) -> bool {
    let starts_with_character =
        job.source.kind(at + 1) == Kind::OpenParen && job.source.kind(at + 2) == Kind::Character;
    entry.has(Mark::V2Only) && (job.has_legacy_cublas || starts_with_character)
}

fn warn_if_different(job: &Job, findings: &mut Findings, span: Range<usize>, entry: &Entry) {
    if entry.has(Mark::Caution) && !job.is_quiet(entry) {
        let message = format!("`{}` does not mean the same in HIP", entry.name());
        findings.warn("different-meaning", span, message, entry.advice().unwrap_or("Compare the two manuals."));
    }
}

/// Counts a name or header that stays, and says why.
pub fn leave(job: &Job, findings: &mut Findings, span: Range<usize>, entry: &Entry) {
    findings.count(entry, None);
    if job.is_quiet(entry) {
        return;
    }
    let name = entry.name();
    let since = entry.since(job.options);
    if since > job.options.rocm && entry.newest_target(job.options) != Target::Missing {
        let message = format!("`{name}` has no counterpart in ROCm {}, and stays", job.options.rocm);
        let advice = format!("ROCm {since} has one: port with `--rocm {since}` or later, or rewrite this use.");
        return findings.warn("newer-rocm", span, message, &advice);
    }
    if let Target::Experimental(target) = entry.target(job.options) {
        let message = format!("`{name}` is experimental in HIP, and stays");
        return findings.warn(
            "experimental",
            span,
            message,
            &format!("Give --experimental to convert it to `{target}`."),
        );
    }
    if entry.has(Mark::Version) {
        let message = format!("`{name}` is a CUDA version, which HIP does not define: in an #if it counts as 0");
        let advice = "Decide what HIP should get, and test `defined(__HIP__)` or HIP_VERSION for that.";
        return findings.warn("version-test", span, message, advice);
    }
    let (home, otherwise) = match entry.library {
        Library::Dnn if entry.goes_to_roc(job.options) => ("MIOpen", None),
        _ if entry.goes_to_roc(job.options) => {
            let has_hip_form = matches!(entry.target(&crate::Options::default()), Target::Renamed(_));
            ("the roc* libraries", has_hip_form.then_some("The hip* library has one: port without --roc."))
        }
        _ => ("HIP", None),
    };
    let advice =
        otherwise.or(entry.advice()).unwrap_or("Rewrite this use, or keep it for CUDA under `#ifndef __HIP__`.");
    let (code, what) =
        if entry.is_header() { ("unsupported-header", "header") } else { ("unsupported-name", "identifier") };
    findings.warn(code, span, format!("unsupported {what} `{name}`: it has no counterpart in {home}"), advice);
}
