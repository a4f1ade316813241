//! The table inside a Perl script that renames, for machines that cannot have kferry.

use super::{Document, entries, family};
use crate::Options;
use crate::table::{Category, Entry, Library, Mark, Target};

/// The script's flags start as the `options` have them.
pub fn perl_script(options: &Options) -> Document {
    let defaults = [("roc", options.roc), ("hipdnn", options.hipdnn), ("experimental", options.experimental)];
    let defaults = defaults.map(|(flag, is_set)| format!("{flag} => {}", u8::from(is_set))).join(", ");
    let mut text = include_str!("../../include/hipify-perl.pl")
        .replace("DEFAULTS", &defaults)
        .replace("RELEASE", &options.rocm.to_string());
    let families = [false, true].map(|is_roc| family(is_roc, options));
    for entry in entries().iter().filter(|entry| entry.name() != "__CUDA_ARCH__") {
        let [hip, roc] = families.each_ref().map(|family| target(entry, family));
        let marks = [
            (entry.is_header(), 'h'),
            (entry.has(Mark::Guard), 'g'),
            (entry.is_type(), 't'),
            (entry.category == Category::Namespace, 'n'),
            (entry.library == Library::Dnn, 'd'),
            (entry.library == Library::Language, 'l'),
            (entry.has(Mark::Experimental), 'e'),
            (entry.has(Mark::Caution), 'c'),
        ];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        if hip != "=" || roc != "=" || marks.contains(['n', 'c']) {
            text += &format!("{} {hip} {roc} {marks}\n", entry.name());
        }
    }
    Document { name: "hipify-perl".to_owned(), text }
}

/// As the script's comment above its table describes it.
fn target(entry: &Entry, options: &Options) -> String {
    match entry.target(options) {
        Target::Same => "=".to_owned(),
        Target::Renamed(target) => {
            let takes_other_arguments = entry.call_forms(options).next().is_some();
            format!("{target}{}", if takes_other_arguments { "*" } else { "" })
        }
        _ if entry.has(Mark::Drop) => "drop".to_owned(),
        _ => "-".to_owned(),
    }
}
