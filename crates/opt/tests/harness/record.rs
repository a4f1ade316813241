//! What a case records of its result.

use std::collections::HashMap;

use kferry_spirv::spec::Op;
use kferry_spirv::{Listing, Module, Names};

use crate::implied::{opcode, result};

const NAMED_BY_CONTENT: [Op; 7] =
    [Op::TypeBool, Op::TypeInt, Op::TypeFloat, Op::TypeVector, Op::Constant, Op::ConstantTrue, Op::ConstantFalse];

/// The instructions of `after`. Ids are called what `text` calls them. New ones are called by their contents or
/// counted, so that a record does not depend on the order in which a pass takes them.
pub fn listing(text: &str, before: &[u32], after: &[u32], is_numeric: bool) -> Vec<String> {
    let (before, after) = (Module::parse(before).unwrap(), Module::parse(after).unwrap());
    let (given, friendly) = (Listing::new(text.as_bytes(), &before).unwrap().names, Names::friendly(&after));
    let bare = |names: &Names, id| names.of(id).trim_start_matches('%').to_owned();
    let (mut names, mut count) = (HashMap::new(), 0);
    for id in after.instructions().filter_map(|one| one.result()).filter(|_| !is_numeric) {
        let name = match bare(&friendly, id) {
            _ if before.definition(id).is_some() => bare(&given, id),
            name if after.definition(id).is_some_and(|one| NAMED_BY_CONTENT.contains(&one.opcode())) => name,
            _ => {
                count += 1;
                format!("n{count}")
            }
        };
        names.insert(format!("%{id}"), format!("%{name}"));
    }
    let rename = |line: String| {
        line.split(' ').map(|word| names.get(word).map_or(word, |name| name)).collect::<Vec<_>>().join(" ")
    };
    after.instructions().map(|one| rename(Names::numeric().instruction_text(one))).collect()
}

pub fn changes(before: &[String], after: &[String]) -> String {
    let start = |lines: &[String]| lines.iter().position(|line| opcode(line) == "OpFunction").unwrap_or(lines.len());
    let ((old, old_code), (new, new_code)) = (before.split_at(start(before)), after.split_at(start(after)));
    let mut unmatched = new.to_vec();
    let (mut gone, mut lines) = (Vec::new(), Vec::new());
    for line in old {
        match (unmatched.iter().position(|other| other == line), result(line)) {
            (Some(place), _) => drop(unmatched.remove(place)),
            (None, Some(id)) => gone.extend(new.iter().all(|other| result(other) != Some(id)).then_some(id)),
            (None, None) => lines.push(format!("- {line}")),
        }
    }
    lines.extend((!gone.is_empty()).then(|| format!("- {}", gone.join(" "))));
    lines.extend(unmatched.iter().map(|line| format!("+ {line}")));
    if new_code != old_code {
        lines.extend_from_slice(new_code);
    }
    if lines.is_empty() { "unchanged\n".to_owned() } else { lines.join("\n") + "\n" }
}
