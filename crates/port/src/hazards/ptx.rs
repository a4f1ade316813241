//! Inline PTX, told from the host's assembly and from AMD's.

use kferry_lex::Kind;

use crate::findings::Findings;
use crate::job::Job;

const AMD_PREFIXES: &[&str] = &["v_", "s_", "ds_", "buffer_", "global_", "flat_"];

/// What only PTX has, for assembly in a macro or in a function whose qualifiers are hidden.
const PTX_SIGNS: &[&str] = &[
    ".u16",
    ".u32",
    ".u64",
    ".s32",
    ".s64",
    ".b16",
    ".b32",
    ".b64",
    ".f16",
    ".f32",
    ".f64",
    ".pred",
    ".sync",
    ".global",
    ".shared",
    ".async",
    "membar.",
    "bar.",
    "fence.",
    "trap;",
    "exit;",
    "griddepcontrol.",
];

pub fn check(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for mention in
        job.named(|name| matches!(name, "asm" | "__asm" | "__asm__")).filter(|mention| !job.is_quiet(mention.entry))
    {
        let open = source.following(mention.at).find(|&at| source.kind(at) != Kind::Identifier);
        let Some(open) = open.filter(|&at| source.kind(at) == Kind::OpenParen) else { continue };
        let template = source
            .outline(open + 1..source.after(open) - 1)
            .take_while(|&at| !matches!(source.kind(at), Kind::Colon | Kind::ColonColon));
        let text: String = template.map(|at| source.shown(at).replace("\\n", " ").replace("\\t", " ") + " ").collect();
        let mut words =
            text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
        let Some(first_word) = words.next() else { continue };
        let is_amd = AMD_PREFIXES.iter().any(|prefix| first_word.starts_with(prefix));
        if !is_amd && (job.is_device_only(mention.at) || PTX_SIGNS.iter().any(|sign| text.contains(sign))) {
            findings.warn(
                "inline-ptx",
                source.span(mention.at),
                "inline PTX assembly does not build for AMD GPUs",
                "Use a HIP intrinsic or plain C++ here, and keep the PTX under `#ifndef __HIP__`.",
            );
        }
    }
}
