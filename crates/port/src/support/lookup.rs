//! All that the table knows of one name.

use super::{entries, family, whole_target};
use crate::intrinsics::is_rewritten;
use crate::table::{self, Entry, Library, Mark, Target};
use crate::{Options, Rocm};

/// How many names a failed search offers.
const SUGGESTIONS: usize = 5;

/// The other name that porting gives a name or a header.
pub fn counterpart(name: &str, options: &Options) -> Option<&'static str> {
    match table::find(name.as_bytes())?.target(options) {
        Target::Renamed(target) => Some(target),
        _ => None,
    }
}

/// Describes a CUDA name, or the CUDA names that lead to a ROCm one. Otherwise it gives the nearest names.
pub fn describe(name: &str, options: &Options) -> Result<String, Vec<&'static str>> {
    let name = name.trim_matches(['<', '>', '"', '(', ')']).replace("cg::", "cooperative_groups::");
    if let Some(entry) = table::find(name.as_bytes()) {
        return Ok(describe_entry(entry, options));
    }
    let families = [false, true].map(|is_roc| family(is_roc, &Options::default()));
    let leads_here = |entry: &&Entry| families.iter().any(|family| whole_target(entry, family).as_ref() == Some(&name));
    let origins: Vec<_> = entries().iter().filter(leads_here).map(|entry| describe_entry(entry, options)).collect();
    if !origins.is_empty() {
        return Ok(origins.join("\n"));
    }
    // The table has only those members of a namespace that need more than its new name.
    let scope = name.split_once("::").and_then(|(scope, _)| table::find(scope.as_bytes()));
    let described = scope.map(|scope| {
        describe_entry(scope, options) + &format!("`{name}` has no row, and only follows its namespace.\n")
    });
    described.ok_or_else(|| nearest(&name))
}

fn describe_entry(entry: &Entry, options: &Options) -> String {
    let mut text =
        format!("{}: {}, {}\n", entry.name(), entry.library.label(), entry.category.label().replace('_', " "));
    let mut line = |label: &str, value: &str| text += &format!("  {label:7} {value}\n");
    let labels = if entry.library == Library::Dnn { ["hipDNN", "MIOpen"] } else { ["HIP", "roc"] };
    for (is_roc, label) in [false, true].into_iter().zip(labels) {
        let family = family(is_roc, &Options::default());
        if entry.goes_to_roc(&family) != is_roc {
            continue;
        }
        let Some(mut target) = whole_target(entry, &family) else {
            line(label, if entry.has(Mark::Drop) { "not needed: the include is removed" } else { "no counterpart" });
            continue;
        };
        let since = entry.since(&family);
        if since > Rocm::OLDEST {
            target += &format!(", since ROCm {since}");
        }
        if since > options.rocm {
            target += &format!(", so not in {}", options.rocm);
        }
        if entry.has(Mark::Experimental) {
            target += ", with --experimental";
        }
        line(label, &target);
        for form in entry.call_forms(&family) {
            let (least, most) = (form.counts.start(), form.counts.end());
            let count = if least == most { least.to_string() } else { format!("{least} to {most}") };
            line(
                "",
                &format!("with {count} arguments: {}({})", form.target(), form.items().collect::<Vec<_>>().join(", ")),
            );
            form.warning().into_iter().for_each(|warning| line("", &format!("  {warning}")));
        }
    }
    if is_rewritten(entry.name()) {
        line("Rewrite", "`kferry port` rewrites it, for every release");
    } else if let Some(advice) = entry.advice() {
        line(if entry.has(Mark::Caution) { "Caution" } else { "Advice" }, advice);
    }
    text
}

fn nearest(name: &str) -> Vec<&'static str> {
    let name = name.to_lowercase();
    let distance = |known: &str| {
        let known = known.to_lowercase();
        let edits = (known.len().abs_diff(name.len()) <= 2).then(|| strsim::osa_distance(&known, &name));
        edits
            .filter(|&edits| edits <= 2.min(name.len() / 3))
            .or((name.len() > 3 && known.contains(&name)).then_some(known.len()))
    };
    let mut near: Vec<_> = entries().iter().filter_map(|entry| Some((distance(entry.name())?, entry.name()))).collect();
    near.sort_unstable();
    near.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect()
}
