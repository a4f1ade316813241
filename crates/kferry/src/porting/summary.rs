//! The last lines that `kferry port` prints.

use std::collections::BTreeMap;

use kferry_base::printable;

use super::Outcome;

/// The places that ask for each package, as a file's name and a line.
pub fn places_by_package<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> BTreeMap<&'a str, Vec<(&'a str, usize)>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for outcome in outcomes {
        for required in &outcome.requirements {
            places.entry(&*required.name).or_default().push((&*outcome.name, required.line));
        }
    }
    places
}

pub fn requirements(outcomes: &[Outcome]) -> String {
    let lines = places_by_package(outcomes.iter()).into_iter().map(|(package, places)| {
        let ((file, line), others) = (places[0], places.len() - 1);
        let others = if others > 0 { format!(", as in {}", counted(others, "other file")) } else { String::new() };
        printable(format!("{file}:{line}: note: the build asks for `{package}`{others}").as_bytes()) + "\n"
    });
    lines.collect()
}

pub fn totals(outcomes: &[Outcome], is_pending: bool) -> String {
    let ported = || outcomes.iter().filter_map(|outcome| Some((outcome, outcome.statistics.as_ref()?)));
    let names = ported().map(|(_, statistics)| statistics.renamed()).sum();
    let changed = ported().filter(|(outcome, _)| outcome.is_changed).count();
    let verb = if is_pending { "would change" } else { "changed" };
    let mut text =
        format!("{changed} of {} {verb}, {} converted.\n", counted(ported().count(), "file"), counted(names, "name"));

    let mut by_code = BTreeMap::<&str, usize>::new();
    for code in outcomes.iter().flat_map(|outcome| &outcome.warning_codes) {
        *by_code.entry(code).or_default() += 1;
    }
    if !by_code.is_empty() {
        let codes: Vec<_> = by_code.iter().map(|(code, count)| format!("{count} {code}")).collect();
        text += &format!("A person is needed in {}: {}.\n", counted(by_code.values().sum(), "place"), codes.join(", "));
    }
    match outcomes.iter().filter(|outcome| outcome.has_failed()).count() {
        0 => text,
        failures => text + &format!("{} failed.\n", counted(failures, "file")),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
