//! Ports a run of words that may reach a compiler: nvcc, its flags, the toolkit's paths, and libraries.

use super::flags::{self, Row};
use super::libraries::{self, Counterpart};
use super::paths::find_toolkit_path;
use super::script::Span;
use super::toolkit::{self, Place};
use super::{BuildJob, System};
use crate::limits::MAX_RECURSION;

/// What only the whole project can tell of a variable.
pub trait Variables {
    fn place(&self, name: &str) -> Option<Place>;

    /// Whether it holds several flags in one string, which CMake would pass on as one argument.
    fn is_joined(&self, _name: &str) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub variables: &'a dyn Variables,
    /// The words are known to reach nvcc, so a flag such as `-G` is nvcc's.
    pub is_nvcc: bool,
    /// Flags are translated. Where they are only compared or searched for, they are not.
    pub has_flags: bool,
    /// `-lcudart` must say where ROCm's libraries are.
    pub needs_library_path: bool,
    /// The words make one string, not a CMake list.
    pub is_string: bool,
    /// What goes between two flags that take the place of one. With none, the first stands alone.
    pub separator: Option<&'static str>,
    /// A word that has nothing left in it may go too.
    pub drops_empty: bool,
    pub is_quoted: bool,
    pub depth: usize,
}

impl<'a> Context<'a> {
    pub fn new(variables: &'a dyn Variables) -> Self {
        Self {
            variables,
            is_nvcc: false,
            has_flags: true,
            needs_library_path: false,
            is_string: false,
            separator: Some(" "),
            drops_empty: true,
            is_quoted: false,
            depth: 0,
        }
    }
}

/// What became of some words.
enum Fate {
    Kept(usize),
    Dropped(usize),
}

impl BuildJob<'_> {
    /// Whether there were words, and none is left.
    pub(super) fn port_words(&mut self, words: &[Span], context: Context) -> bool {
        let mut is_dropped = Vec::with_capacity(words.len());
        let mut last_library = None;
        while is_dropped.len() < words.len() && context.depth < MAX_RECURSION {
            let rest = &words[is_dropped.len()..];
            let previous = last_library.take();
            let fate = match self
                .script
                .get(&rest[0])
                .strip_prefix("-l")
                .and_then(|name| libraries::find_file(name, self.options))
            {
                Some(library) => {
                    last_library = if let Counterpart::Library(library) = library { Some(library) } else { previous };
                    self.port_link_flag(&rest[0], library, previous, context)
                }
                None => self.port_flag(rest, context).unwrap_or_else(|| self.port_word(rest, context)),
            };
            let (count, drops) = match fate {
                Fate::Kept(count) => (count, false),
                Fate::Dropped(count) => (count, true),
            };
            is_dropped.extend(std::iter::repeat_n(drops, count));
        }
        self.drop_words(words, &is_dropped);
        !is_dropped.is_empty() && !is_dropped.contains(&false)
    }

    /// Deletes each run of words with the gap on one side of it, so that no empty line or stray space is left.
    pub(super) fn drop_words(&mut self, words: &[Span], is_dropped: &[bool]) {
        let script = self.script;
        let mut first = 0;
        for run in is_dropped.chunk_by(|one, other| one == other) {
            let (start, end) = (first, first + run.len());
            first = end;
            if !run[0] {
                continue;
            }
            let gap = |index: usize| words[index - 1].end..words[index].start;
            let is_blank = |gap: &Span| !script.get(gap).contains('#') || script.system == System::Make;
            for (index, word) in (start..end).zip(&words[start..end]) {
                self.findings.edits.delete(word.clone());
                if index > start && is_blank(&gap(index)) {
                    self.findings.edits.delete(gap(index));
                }
            }
            let before = (start > 0).then(|| gap(start)).filter(is_blank);
            let after = (end < words.len()).then(|| gap(end)).filter(is_blank);
            let breaks_line = |gap: &Option<Span>| gap.as_ref().is_some_and(|gap| script.get(gap).contains('\n'));
            let chosen = if breaks_line(&before) && !breaks_line(&after) { after.or(before) } else { before.or(after) };
            self.findings.edits.delete(chosen.unwrap_or_default());
        }
    }

    fn port_link_flag(
        &mut self,
        word: &Span,
        counterpart: Counterpart,
        previous: Option<libraries::Library>,
        context: Context,
    ) -> Fate {
        match counterpart {
            Counterpart::Library(library) if previous != Some(library) => {
                let path = if context.needs_library_path && previous.is_none() { "-L$(ROCM_LIB) " } else { "" };
                self.replace(word.clone(), format!("{path}-l{}", library.file.unwrap_or_default()));
            }
            Counterpart::Library(_) | Counterpart::Unneeded => return Fate::Dropped(1),
            Counterpart::Missing(advice) => libraries::report_missing(self, word.clone(), advice),
        }
        Fate::Kept(1)
    }

    fn port_flag(&mut self, words: &[Span], context: Context) -> Option<Fate> {
        let script = self.script;
        let word = script.bare(&words[0]);
        let text = Some(script.get(&word)).filter(|text| context.has_flags && text.starts_with('-'))?;
        let (flag, attached) =
            text.split_once('=').map_or((text, None), |(flag, _)| (flag, Some(word.start + flag.len() + 1..word.end)));
        let next = words.get(1).filter(|next| !matches!(script.get(next), ";" | "&" | "|" | ")"));
        let sections = if context.is_nvcc { &["anywhere", "nvcc"][..] } else { &["anywhere"] };
        let row = flags::find(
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
                if let Some(row) = flags::find(script.get(&piece), None, None, &["host"]) {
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

    /// A word that is no flag of nvcc's may still hold some, or a path.
    fn port_word(&mut self, words: &[Span], context: Context) -> Fate {
        let (script, word) = (self.script, &words[0]);
        let text = script.get(word);
        if text.starts_with('[') {
            return Fate::Kept(1);
        }
        if let Some(rest) = text.strip_prefix("SHELL:").filter(|_| script.system == System::CMake) {
            let first = word.end - rest.len()..word.end;
            let inner = Context { is_string: true, separator: Some(" "), depth: context.depth + 1, ..context };
            let words: Vec<_> =
                std::iter::once(first).filter(|first| !first.is_empty()).chain(words[1..].iter().cloned()).collect();
            let count = words.len() + usize::from(rest.is_empty());
            if context.is_quoted {
                return if self.port_words(&words, inner) { Fate::Dropped(count) } else { Fate::Kept(count) };
            }
        }
        // As in `make FLAGS="-G"`.
        let name = text
            .find('=')
            .filter(|&end| end > 0 && text[..end].bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        if let Some(end) = name.filter(|_| script.system == System::Make) {
            let is_nvcc = toolkit::names_nvcc_flags(&text[..end]);
            let inner = Context { is_nvcc, drops_empty: false, separator: None, depth: context.depth + 1, ..context };
            self.port_words(&script.words(word.start + end + 1..word.end, true), inner);
            return Fate::Kept(1);
        }
        let mut is_path = true;
        for piece in script.pieces(word.clone()).filter(|piece| piece.len() > 2) {
            // The quotes in `-I"$(CUDA_HOME)/include"` hold only the path.
            let is_flags_value = text.starts_with(['-']) && script.unquoted(&piece).is_some();
            let Some(is_empty) = (!is_flags_value).then(|| self.port_group(&piece, context)).flatten() else {
                continue;
            };
            if is_empty && piece == *word && context.drops_empty {
                return Fate::Dropped(1);
            }
            is_path = false;
        }
        if is_path {
            self.port_path(word, context);
            if let Some(fate) = self.port_include(words, context) {
                return fate;
            }
        }
        Fate::Kept(1)
    }

    /// A host compiler that is given the toolkit's headers needs to be told HIP's platform too.
    fn port_include(&mut self, words: &[Span], context: Context) -> Option<Fate> {
        let script = self.script;
        let text = script.get(&words[0]);
        let flag = ["-I", "-isystem"].into_iter().find(|flag| text.starts_with(flag))?;
        let (count, path) =
            if text == flag { (2, words.get(1)?.clone()) } else { (1, words[0].start + flag.len()..words[0].end) };
        if count == 2 {
            self.port_path(&path, context);
        }
        let place = find_toolkit_path(script, script.bare(&path), context.variables).map(|found| found.place);
        if place.is_none() {
            self.report_if_outside(&path);
        }
        if place == Some(Place::Include) {
            // As a system folder, /usr/include would hide the C++ library's headers.
            self.replace(words[0].start..words[0].start + flag.len(), "-I");
            let is_told = words.get(count).is_some_and(|next| script.get(next) == PLATFORM_FLAG);
            if script.system == System::Make && !is_told {
                self.findings.edits.suffix(path.end, format!(" {PLATFORM_FLAG}").into_bytes());
            }
        }
        Some(Fate::Kept(count))
    }
}

pub const PLATFORM_FLAG: &str = "-D__HIP_PLATFORM_AMD__";
