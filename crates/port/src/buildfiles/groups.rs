//! Ports the words inside quotes, Make's functions and CMake's generator expressions.

use super::command_line::Context;
use super::paths::file_name;
use super::script::Span;
use super::{BuildJob, System, flag_table, toolkit};

impl BuildJob<'_> {
    /// Ports the words inside quotes, a call or a generator expression, and tells whether none is left.
    pub(super) fn port_group(&mut self, piece: &Span, context: Context) -> Option<bool> {
        let script = self.script;
        let mut inner = Context { depth: context.depth + 1, drops_empty: true, ..context };
        if let Some(inside) = script.unquoted(piece) {
            let words = script.words(inside.clone(), true);
            if script.get(piece).starts_with('`') {
                self.port_commands(&words, inner);
                return Some(false);
            }
            if words.len() > 1 && starts_sentence(script.get(&words[0])) {
                return Some(false);
            }
            let has_spaces = script.pieces(inside).any(|piece| script.get(&piece) == " ");
            inner.is_quoted = true;
            inner.is_string |= has_spaces;
            inner.separator = match script.system {
                System::CMake if !inner.is_string => context.separator.and(Some(";")),
                _ => Some(" "),
            };
            return Some(self.port_words(&words, inner));
        }
        if let Some((function, arguments)) = script.call(piece) {
            return Some(self.port_call(piece, function, arguments, inner));
        }
        let inside = script.inside(piece).filter(|_| script.get(piece).starts_with("$<"))?;
        let [condition, first, ..] = &script.split(inside.clone(), ":")[..] else { return None };
        let (condition, value) = (script.get(condition), first.start..inside.end);
        inner.is_nvcc |= condition.contains("CUDA") && !condition.contains("NOT");
        if condition == "IF" {
            for branch in script.split(value, ",").into_iter().skip(1) {
                self.port_words(&script.words(branch, context.is_quoted), inner);
            }
            return Some(false);
        }
        let has_words = condition.starts_with('$') || condition.ends_with("_INTERFACE") || condition.ends_with("_LINK");
        Some(has_words && self.port_words(&script.words(value, context.is_quoted), inner))
    }

    /// One of Make's functions.
    fn port_call(&mut self, piece: &Span, function: &str, arguments: Span, context: Context) -> bool {
        let script = self.script;
        let parts = script.split(arguments.clone(), ",");
        let from = |index: usize| parts.get(index).map_or(arguments.end, |part| part.start)..arguments.end;
        let port = |job: &mut Self, span: Span| job.port_words(&script.words(span, true), context);
        match (function, &parts[..]) {
            ("info" | "warning" | "error", _) => false,
            ("shell", _) => {
                self.port_commands(&script.words(arguments, true), context);
                false
            }
            ("eval", _) => {
                let words = script.words(arguments, true);
                let is_nvcc = words.first().is_some_and(|name| toolkit::names_nvcc_flags(script.get(name)));
                self.port_words(&words, Context { is_nvcc: is_nvcc || context.is_nvcc, ..context });
                false
            }
            ("foreach", _) => port(self, from(2)),
            ("addprefix", [prefix, ..])
                if matches!(script.get(prefix).trim(), "-Xcompiler" | "-Xcompiler=" | "--compiler-options") =>
            {
                port(self, from(1));
                let list = self.edited(from(1)).trim_ascii().to_vec();
                self.findings.edits.replace(piece.clone(), list);
                false
            }
            ("addprefix", [prefix, ..]) if !script.get(prefix).trim().starts_with("-Xlinker") => {
                // The prefix makes a whole flag only with each word, so nothing is amiss if it lacks a value.
                let flag = script.get(prefix).trim().split(['=', ' ']).next().unwrap_or_default();
                let is_dropped =
                    flag_table::find(flag, Some("sm_"), None, &["anywhere"]).is_some_and(|row| row.hip.is_empty());
                if !is_dropped {
                    port(self, from(1));
                }
                is_dropped
            }
            ("addprefix", _) => port(self, from(1)),
            ("patsubst", [_, replacement, ..]) => port(self, replacement.clone()) | port(self, from(2)),
            ("if" | "or", _) => {
                let count = if function == "if" { 3 } else { parts.len() };
                for (index, part) in parts.iter().enumerate().take(count) {
                    port(self, if index + 1 == count { from(index) } else { part.clone() });
                }
                false
            }
            ("filter" | "filter-out" | "findstring" | "subst" | "call", _) => {
                for (index, part) in parts.iter().enumerate() {
                    let has_flags = context.has_flags && (index > 0 || function == "call");
                    self.port_words(&script.words(part.clone(), true), Context { has_flags, ..context });
                }
                false
            }
            _ => port(self, arguments),
        }
    }

    /// Shell commands whose purpose is not known, as in `$(shell ...)`.
    pub(super) fn port_commands(&mut self, words: &[Span], context: Context) {
        let script = self.script;
        let is_nvcc = |word: &Span| script.get(word).to_ascii_lowercase().contains("nvcc");
        let asks_version = |pair: &&[Span]| is_nvcc(&pair[0]) && matches!(script.get(&pair[1]), "--version" | "-V");
        if let Some(pair) = words.windows(2).find(asks_version) {
            self.findings.warn(
                "version-test",
                pair[0].start..pair[1].end,
                "hipcc does not answer this as nvcc does",
                "Set what is read from the answer by hand.",
            );
        }
        self.port_command(words, Context { is_nvcc: words.first().is_some_and(is_nvcc), ..context });
    }

    /// NVIDIA's other programs stay, so they keep their flags, some of which are spelt as nvcc's are.
    pub(super) fn port_command(&mut self, words: &[Span], context: Context) {
        let script = self.script;
        let program = words.first().map_or("", |word| script.get(&file_name(script, &script.bare(word))));
        self.port_words(
            words,
            Context { has_flags: context.has_flags && !toolkit::TOOLS.contains(&program), ..context },
        );
    }
}

/// A capitalized word is no program or flag, so the quotes hold prose, such as an option's help.
fn starts_sentence(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'Z', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_lowercase))
}
