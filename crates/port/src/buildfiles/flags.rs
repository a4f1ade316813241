//! Ports one flag of nvcc, as its row in the table says.

use super::command_line::{Context, Fate};
use super::flag_table::{self, Row};
use super::script::Span;
use super::{BuildJob, System};

impl BuildJob<'_> {
    /// Ports the first of the words, with its value, if the table has a row for it.
    pub(super) fn port_flag(&mut self, words: &[Span], context: Context) -> Option<Fate> {
        let script = self.script;
        let word = script.bare(&words[0]);
        let text = Some(script.get(&word)).filter(|text| context.has_flags && text.starts_with('-'))?;
        let (flag, attached) =
            text.split_once('=').map_or((text, None), |(flag, _)| (flag, Some(word.start + flag.len() + 1..word.end)));
        let next = words.get(1).filter(|next| !matches!(script.get(next), ";" | "&" | "|" | ")"));
        let sections = if context.is_nvcc { &["anywhere", "nvcc"][..] } else { &["anywhere"] };
        let row = flag_table::find(
            flag,
            attached.as_ref().map(|value| script.value(value)),
            next.map(|next| script.value(next)),
            sections,
        )?;
        let takes_next = row.takes_value() && attached.is_none() && next.is_some();
        // What is all inside one pair of quotes is ported there.
        if word != words[0] && !takes_next {
            return None;
        }
        let value = attached.or(next.cloned().filter(|_| takes_next));
        let count = if takes_next { 2 } else { 1 };
        let span = words[0].start..words[count - 1].end;
        self.report_flag(row, span.clone(), value.is_some());
        let parts = match (row.hip, value) {
            ("@stay", _) => return Some(Fate::Kept(count)),
            ("@host", value) => value.map_or(Vec::new(), |value| self.host_flags(&value, context)),
            ("@linker", Some(value)) => return Some(self.port_linker_flags(span, flag, &value, count, context)),
            (hip, None) if hip == "@linker" || hip.contains('$') => return None,
            (hip, Some(value)) if hip.contains('$') => {
                self.port_path(&value, context);
                let value = self.edited(value);
                hip.split(' ')
                    .map(|part| part.strip_suffix('$').map_or(part.into(), |start| [start.as_bytes(), &value].concat()))
                    .collect()
            }
            (hip, _) => {
                let limit = if context.separator.is_some() { usize::MAX } else { 1 };
                hip.split_whitespace().take(limit).map(|part| part.into()).collect()
            }
        };
        if parts.is_empty() {
            return Some(Fate::Dropped(count));
        }
        let is_same =
            parts.len() == count && parts.iter().zip(words).all(|(part, word)| *part == self.edited(word.clone()));
        if !is_same {
            let mut text = parts.join(context.separator.unwrap_or("\\ ").as_bytes());
            // hipcc finds its own headers; given as a system folder, /usr/include would hide the C++ library's.
            if text.starts_with(b"-isystem") && text.windows(5).any(|part| part == b"ROCM_") {
                text = [b"-I", parts[1].as_slice()].concat();
            }
            self.findings.edits.replace(span, text);
        }
        Some(Fate::Kept(count))
    }

    fn report_flag(&mut self, row: &Row, span: Span, has_value: bool) {
        let flag = self.script.get(&span);
        let lacks_value = row.takes_value() && !has_value && row.hip.is_empty();
        let Some(advice) = row.warning.or(lacks_value.then_some("Its value stands elsewhere: remove that too.")) else {
            return;
        };
        let outcome = match row.hip {
            "" => "was dropped".to_owned(),
            "@stay" => "is not a flag of hipcc, and stays".to_owned(),
            hip => format!("became `{hip}`, which does not do the same"),
        };
        self.findings.warn("build-flag", span, format!("`{flag}` {outcome}"), advice);
    }

    /// Reports a flag for nvcc that hipcc would refuse or misread, and that the table has no row for.
    pub(super) fn report_unknown_flag(&mut self, previous: Option<&Span>, word: &Span, context: Context) {
        let script = self.script;
        let text = script.get(word);
        let is_flag =
            text.starts_with('-') && text.trim_start_matches('-').starts_with(|first: char| first.is_alphabetic());
        let is_value = previous.is_some_and(|flag| script.get(flag).starts_with("-X") || script.get(flag) == "-mllvm");
        if !(context.is_nvcc && context.has_flags && is_flag) || is_value {
            return;
        }
        let is_list = ["-I", "-L", "-l", "-D", "-U"].iter().any(|flag| text.starts_with(flag))
            && script.split(word.clone(), ",").len() > 1;
        let (message, advice) = if is_list {
            (format!("nvcc reads `{text}` as a list, and hipcc as one value"), "Give each item a flag of its own.")
        } else if flag_table::is_same(text) {
            return;
        } else {
            let advice = "If hipcc refuses it, remove it or write clang's counterpart.";
            (format!("kferry does not know the flag `{text}`, which stays"), advice)
        };
        self.findings.warn("build-flag", word.clone(), message, advice);
    }

    /// The flags in `-Xcompiler`'s value, which clang takes as they are.
    fn host_flags(&mut self, value: &Span, context: Context) -> Vec<Vec<u8>> {
        let script = self.script;
        let mut parts = Vec::new();
        for word in script.words(script.bare(&script.bare(value)), true) {
            let is_whole = ["-Wl", "-Wa", "-Wp"].iter().any(|start| {
                script.value(&word).starts_with(start) && script.value(&word)[3..].starts_with([',', '\\'])
            });
            let pieces = if is_whole { vec![script.bare(&word)] } else { script.split(word, ",") };
            for piece in pieces.into_iter().map(|piece| script.bare(&piece)).filter(|piece| !piece.is_empty()) {
                if let Some(row) = flag_table::find(script.get(&piece), None, None, &["host"]) {
                    self.report_flag(row, piece, false);
                    continue;
                }
                self.port_path(&piece, context);
                let mut text = self.edited(piece.clone());
                if is_whole {
                    text.retain(|&byte| byte != b'\\');
                }
                let is_joined =
                    script.inside(&piece).is_some_and(|name| context.variables.is_joined(script.get(&name)));
                parts.push([if is_joined && !context.is_string { &b"SHELL:"[..] } else { b"" }, &text].concat());
            }
        }
        parts
    }

    /// clang's `-Xlinker` takes one argument, as the next word; nvcc's takes a list.
    fn port_linker_flags(&mut self, span: Span, flag: &str, value: &Span, count: usize, context: Context) -> Fate {
        let script = self.script;
        let words = script.words(script.bare(value), true);
        let pieces: Vec<_> = words.into_iter().flat_map(|word| script.split(word, ",")).collect();
        pieces.iter().for_each(|piece| self.port_path(piece, context));
        if flag != "-Xlinker" || count == 1 || pieces.len() > 1 {
            let parts: Vec<_> = pieces.into_iter().map(|piece| self.edited(piece)).collect();
            // A comma would end the argument of a Make function, and CMake drops a repeated -Xlinker.
            let (start, between) =
                if script.system == System::Make { ("-Xlinker ", " -Xlinker ") } else { ("-Wl,", ",") };
            self.findings.edits.replace(span, [start.as_bytes(), &parts.join(between.as_bytes())].concat());
        }
        Fate::Kept(count)
    }
}
