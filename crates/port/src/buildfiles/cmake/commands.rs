//! A CMake file as commands.

use crate::buildfiles::script::{Script, Span};

pub struct Command {
    /// In lower case.
    pub name: String,
    pub name_span: Span,
    pub arguments: Vec<Span>,
    /// The offset after the `)`.
    pub end: usize,
}

/// What is no command, such as a template's `@PACKAGE_INIT@`, is skipped.
pub fn parse(script: &Script) -> Vec<Command> {
    let (bytes, mut at) = (script.text.as_bytes(), 0);
    let mut commands = Vec::new();
    while at < bytes.len() {
        let start = at;
        at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let open = at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if at == start {
            at = if bytes[at] == b'#' { script.comment_end(at) } else { at + 1 };
        } else if bytes.get(open) == Some(&b'(') {
            let Some(close) = closer(script, open) else { break };
            let arguments = script.words(open + 1..close, false);
            let name = script.text[start..at].to_ascii_lowercase();
            commands.push(Command { name, name_span: start..at, arguments, end: close + 1 });
            at = close + 1;
        }
    }
    commands
}

fn closer(script: &Script, open: usize) -> Option<usize> {
    let bytes = script.text.as_bytes();
    let (mut at, mut depth) = (open, 0usize);
    loop {
        at = match bytes.get(at)? {
            b'#' => script.comment_end(at),
            b'[' => script.bracket_end(at).unwrap_or(at + 1),
            b'"' => script.skip(at, bytes.len()),
            b'\\' => at + 2,
            b')' if depth == 1 => return Some(at),
            byte => {
                depth = depth + usize::from(*byte == b'(') - usize::from(*byte == b')');
                at + 1
            }
        };
    }
}

impl Command {
    pub fn span(&self) -> Span {
        self.name_span.start..self.end
    }

    /// An argument without its quotes; empty past the last.
    pub fn argument<'a>(&self, script: &'a Script, index: usize) -> &'a str {
        self.arguments.get(index).map_or("", |word| script.value(word))
    }

    pub fn position(&self, script: &Script, word: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| script.value(argument) == word)
    }

    /// By how many levels of functions the next command lies deeper.
    pub fn function_step(&self) -> isize {
        isize::from(self.name == "function") - isize::from(self.name == "endfunction")
    }

    /// The index of the argument that names the variable which the command sets.
    pub fn written(&self, script: &Script) -> Option<usize> {
        let first = self.argument(script, 0);
        match (self.name.as_str(), first) {
            ("set" | "unset" | "option" | "find_library" | "find_path" | "find_program", _) => Some(0),
            (
                "list",
                "APPEND" | "PREPEND" | "INSERT" | "REMOVE_ITEM" | "REMOVE_DUPLICATES" | "SORT" | "FILTER" | "TRANSFORM",
            ) => Some(1),
            ("string", "APPEND" | "PREPEND" | "CONCAT") => Some(1),
            ("string", "JOIN" | "STRIP") => Some(2),
            ("string", "REPLACE") | ("list", "JOIN") => Some(3),
            ("set_property", "CACHE") => Some(1),
            ("string", "REGEX") => Some(if self.argument(script, 1) == "REPLACE" { 4 } else { 3 }),
            _ => None,
        }
        .filter(|&index| index < self.arguments.len())
    }
}
