//! Cuts a file into the pieces that other code can name: functions, classes, constants and macros.

use std::ops::Range;

use kferry_lex::Kind;

use crate::source::{DirectiveKind, Source};

pub struct Unit {
    pub tokens: Range<usize>,
    /// The tokens of the names that it defines. A class also defines those of its members.
    pub names: Vec<usize>,
}

/// In order. A macro that is defined inside another unit is part of that one too.
pub fn all(source: &Source) -> Vec<Unit> {
    let macros = source.directives_of(DirectiveKind::Define);
    let mut units: Vec<_> =
        macros.map(|define| Unit { tokens: define.subject()..define.end, names: vec![define.subject()] }).collect();
    let (mut start, mut at) = (1, 1);
    while at < source.end() {
        let kind = source.kind(at);
        let opens_scope = kind == Kind::OpenBrace
            && (source.kind(at - 1) == Kind::String
                || source.preceding(at).take_while(|&at| at >= start).any(|at| source.is(at, "namespace")));
        let next = if opens_scope { at + 1 } else { source.after(at) };
        if opens_scope || kind == Kind::CloseBrace || (kind == Kind::DirectiveStart && at == start) {
            start = next;
        } else if kind == Kind::Semicolon || (kind == Kind::OpenBrace && !source.is_any(next, &[",", "{"])) {
            // A prototype says nothing, and would hide the definition in another file.
            let is_prototype = source.kind(at - 1) == Kind::CloseParen
                && kind == Kind::Semicolon
                && !source.outline(start..at).any(|at| source.is(at, "="));
            if !is_prototype && at > start {
                units.push(Unit { tokens: start..next, names: defined_names(source, start..next) });
            }
            start = next;
        }
        at = next;
    }
    units.sort_by_key(|unit| unit.tokens.start);
    units
}

fn defined_names(source: &Source, tokens: Range<usize>) -> Vec<usize> {
    let mut names = Vec::new();
    let mut is_in_value = false;
    let mut at = tokens.start;
    while at < tokens.end {
        let has_members = source.kind(at) == Kind::OpenBrace && source.body(at) != crate::source::Body::Other;
        match source.kind(at) {
            Kind::Less if source.is(at - 1, "template") => at = source.template_end(at).unwrap_or(at),
            Kind::Assign => is_in_value = !source.is(at - 1, "operator"),
            Kind::Semicolon | Kind::Comma | Kind::OpenBrace => is_in_value = false,
            Kind::Identifier if !is_in_value && !source.text(at).starts_with(b"__") => {
                let is_class = source.is_any(at - 1, &["struct", "class", "union"]) || source.is(at + 1, "::");
                let is_declared = source.is_any(at + 1, &["(", "=", "{", "["])
                    || source.template_end(at + 1).is_some_and(|end| source.is(end + 1, "("));
                if (is_class || is_declared)
                    && !source
                        .is_any(at, &["const", "noexcept", "operator", "decltype", "alignas", "std", "static_assert"])
                {
                    names.push(at);
                }
            }
            _ => {}
        }
        at = if has_members { at + 1 } else { source.after(at) };
    }
    names
}
