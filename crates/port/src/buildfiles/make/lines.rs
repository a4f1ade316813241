//! A Makefile as statements. Both sides of every conditional count.

use crate::buildfiles::script::{Script, Span};

pub enum Line {
    Assignment {
        name: Span,
        value: Span,
    },
    /// With the prerequisites of its rule. Those of `.c.o:` are `.c`.
    Recipe {
        command: Span,
        prerequisites: Span,
    },
    Include(Span),
    /// A condition, a rule's head, or a call on a line of its own.
    Other(Span),
}

const CONDITIONALS: &[&str] = &["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", "if"];

pub fn parse(script: &Script) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut rule: Option<Span> = None;
    let mut definitions = 0usize;
    for line in logical_lines(script) {
        let has_tab = script.get(&line).starts_with('\t');
        if let Some(prerequisites) = rule.clone().filter(|_| has_tab) {
            lines.push(Line::Recipe { command: line, prerequisites });
            continue;
        }
        let mut code = trimmed(script, without_comment(script, line));
        let mut first = first_word(script, &code);
        while matches!(first, "export" | "override" | "private") {
            code = trimmed(script, code.start + first.len()..code.end);
            first = first_word(script, &code);
        }
        let rest = code.start + first.len()..code.end;
        match first {
            _ if code.is_empty() => {}
            "define" => (definitions, rule) = (definitions + 1, None),
            "endef" => (definitions, rule) = (definitions.saturating_sub(1), None),
            "include" | "-include" | "sinclude" if assignment(script, &code).is_none() => {
                lines.push(Line::Include(rest))
            }
            _ if CONDITIONALS.contains(&first) => lines.push(Line::Other(rest)),
            _ => {
                rule = statement(script, code, definitions > 0, &mut lines);
            }
        }
    }
    lines
}

/// The names after `export`. An empty one stands for all variables.
pub fn exported(script: &Script) -> impl Iterator<Item = &str> {
    logical_lines(script).flat_map(move |line| {
        let code = trimmed(script, without_comment(script, line));
        let names = match first_word(script, &code) {
            "export" => trimmed(script, code.start + "export".len()..code.end),
            ".EXPORT_ALL_VARIABLES:" => code.end..code.end,
            _ => return Vec::new(),
        };
        match assignment(script, &names) {
            Some(Line::Assignment { name, .. }) => vec![script.get(&name)],
            _ if names.is_empty() => vec![""],
            _ => script.words(names, true).iter().map(|name| script.get(name)).collect(),
        }
    })
}

/// Adds an assignment, a rule's head or a canned command. For a rule, it gives the prerequisites.
fn statement(script: &Script, code: Span, is_canned: bool, lines: &mut Vec<Line>) -> Option<Span> {
    if let Some(line) = assignment(script, &code) {
        lines.push(line);
        return None;
    }
    let Some(colon) = script.pieces(code.clone()).find(|piece| script.get(piece) == ":") else {
        lines.push(if is_canned {
            Line::Recipe { prerequisites: code.end..code.end, command: code }
        } else {
            Line::Other(code)
        });
        return None;
    };
    // A static pattern rule has a second colon, and the prerequisites come after that.
    let after = colon.end..code.end;
    let head = script.split(after.clone(), ";").swap_remove(0);
    if let Some(line) = assignment(script, &trimmed(script, after)) {
        lines.push(line);
        return None;
    }
    let mut prerequisites = script.split(head.clone(), ":").pop()?;
    lines.push(Line::Other(prerequisites.clone()));
    let targets = script.get(&(code.start..colon.start)).trim_end();
    if let Some(suffixes) = targets.strip_prefix('.').filter(|rest| !rest.contains(['/', ' '])) {
        prerequisites = code.start..code.start + 1 + suffixes.find('.').unwrap_or(suffixes.len());
    }
    if head.end < code.end {
        lines.push(Line::Recipe { command: head.end + 1..code.end, prerequisites: prerequisites.clone() });
    }
    Some(prerequisites)
}

fn assignment(script: &Script, code: &Span) -> Option<Line> {
    let equals = script.pieces(code.clone()).find(|piece| script.get(piece) == "=")?;
    let name = script.get(&(code.start..equals.start)).trim_end_matches([':', '+', '?', '!']).trim_end();
    let name = code.start..code.start + name.len();
    let is_one_word = !script.pieces(name.clone()).any(|piece| matches!(script.get(&piece), " " | "\t" | ":" | ";"));
    is_one_word.then_some(Line::Assignment { name, value: equals.end..code.end })
}

/// Lines with their continuations, and without their line ends.
fn logical_lines(script: &Script) -> impl Iterator<Item = Span> {
    let (mut start, mut end) = (script.start(), script.start());
    script.text[start..].split_inclusive('\n').filter_map(move |line| {
        let content = line.trim_end_matches(['\n', '\r']);
        let content_end = end + content.len();
        end += line.len();
        let continues = (content.len() - content.trim_end_matches('\\').len()) % 2 == 1 && end < script.text.len();
        (!continues).then(|| std::mem::replace(&mut start, end)..content_end)
    })
}

fn without_comment(script: &Script, line: Span) -> Span {
    let mut at = line.start;
    while at < line.end && script.text.as_bytes()[at] != b'#' {
        at = script.reference_end(at, line.end).unwrap_or(at + if script.text.as_bytes()[at] == b'\\' { 2 } else { 1 });
    }
    line.start..at.min(line.end)
}

fn trimmed(script: &Script, span: Span) -> Span {
    let text = script.get(&span);
    let start = span.end - text.trim_start().len();
    start..start + text.trim().len()
}

fn first_word<'a>(script: &'a Script, code: &Span) -> &'a str {
    script.get(code).split([' ', '\t', '(']).next().unwrap_or_default()
}
