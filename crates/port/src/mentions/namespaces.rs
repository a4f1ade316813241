//! Follows qualified names such as `thrust::cuda::par`, through the file's namespace aliases.

use kferry_lex::Kind;
use rustc_hash::FxHashMap;

use super::Mention;
use crate::branches::Branches;
use crate::source::Source;
use crate::table::{self, Category, Entry};

/// Takes the namespaces' names out of `names`, and gives the mentions that they lead to.
pub fn resolve(source: &Source, branches: &Branches, names: &mut Vec<Mention>) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut aliases = FxHashMap::<&[u8], &'static Entry>::default();
    let mut uses_thrust = false;
    for mut root in names.extract_if(.., |mention| mention.entry.category == Category::Namespace) {
        let Some(start) = unqualified_start(source, root.at) else { continue };
        let is_aliased = source.kind(start - 1) == Kind::Assign && source.is(start.saturating_sub(3), "namespace");
        let is_named = source.is(start - 1, "namespace") && source.kind(root.at + 1) != Kind::Assign;
        let is_macro_body = source.is_macro_name(start - 1) && source.kind(root.at + 1) == Kind::DirectiveEnd;
        if !(is_aliased || is_named || is_macro_body || source.kind(root.at + 1) == Kind::ColonColon) {
            continue;
        }
        uses_thrust |= is_named && source.reads(root.at, &["thrust", ";"]);
        if uses_thrust && source.reads(root.at, &["cuda", "::"]) && source.text(root.at + 2).starts_with(b"par") {
            root.entry = table::find(b"thrust::cuda").unwrap_or(root.entry);
        }
        found.push(root);
        let last = follow(source, root, &mut found);
        if is_aliased && source.kind(last.at + 1) == Kind::Semicolon {
            aliases.insert(source.text(start - 2), last.entry);
        }
    }
    if !aliases.is_empty() {
        for at in branches.ported(source).flatten().filter(|&at| source.kind(at + 1) == Kind::ColonColon) {
            if let Some(&entry) = aliases.get(source.text(at)).filter(|_| unqualified_start(source, at).is_some()) {
                follow(source, Mention { at, entry }, &mut found);
            }
        }
    }
    found
}

/// The name's first token, counting a leading `::`; `None` if it is in somebody else's scope.
fn unqualified_start(source: &Source, at: usize) -> Option<usize> {
    match source.kind(at - 1) {
        Kind::ColonColon if source.is_qualifier(at - 2) => None,
        Kind::ColonColon => Some(at - 1),
        Kind::Dot | Kind::HashHash => None,
        _ => Some(at),
    }
}

/// Adds each further component that has a row, and gives the last.
fn follow(source: &Source, mut last: Mention, found: &mut Vec<Mention>) -> Mention {
    while source.kind(last.at + 1) == Kind::ColonColon
        && let Some(entry) = table::find(&[last.entry.name().as_bytes(), b"::", source.text(last.at + 2)].concat())
    {
        last = Mention { at: last.at + 2, entry };
        found.push(last);
    }
    last
}
