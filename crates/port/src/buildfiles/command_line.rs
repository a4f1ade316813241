//! Ports a run of words that may reach a compiler: flags, libraries, the toolkit's paths, and groups of more words.

use super::libraries::{self, Counterpart, Library};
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
pub enum Fate {
    Kept(usize),
    Dropped(usize),
}

impl BuildJob<'_> {
    /// Whether there were words, and none is left.
    pub(super) fn port_words(&mut self, words: &[Span], mut context: Context) -> bool {
        let mut is_dropped = Vec::with_capacity(words.len());
        let mut last_library = None;
        while is_dropped.len() < words.len() && context.depth < MAX_RECURSION {
            let (before, rest) = words.split_at(is_dropped.len());
            // Another command begins.
            context.is_nvcc &= !matches!(self.script.get(&rest[0]), ";" | "&" | "|" | "&&" | "||");
            let previous = last_library.take();
            let fate = self
                .port_link_flag(rest, previous, &mut last_library, context)
                .or_else(|| self.port_flag(rest, context))
                .unwrap_or_else(|| {
                    self.report_unknown_flag(before.last(), &rest[0], context);
                    self.port_word(rest, context)
                });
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

    /// `-lcublas`, or nvcc's `-l cublas` and `--library=cublas`. `previous` is what the words just before now link.
    fn port_link_flag(
        &mut self,
        words: &[Span],
        previous: Option<Library>,
        linked: &mut Option<Library>,
        context: Context,
    ) -> Option<Fate> {
        let script = self.script;
        let (name, count) = match script.get(&words[0]) {
            "-l" | "--library" if context.is_nvcc => (script.get(words.get(1)?), 2),
            text => (["--library=", "-l=", "-l"].iter().find_map(|flag| text.strip_prefix(flag))?, 1),
        };
        let span = words[0].start..words[count - 1].end;
        match libraries::find_file(name, self.options) {
            Some(Counterpart::Library(library)) if previous != Some(library) => {
                let path = if context.needs_library_path && previous.is_none() { "-L$(ROCM_LIB) " } else { "" };
                self.require(library, &span);
                self.replace(span, format!("{path}-l{}", library.file.unwrap_or_default()));
                *linked = Some(library);
            }
            Some(Counterpart::Library(_) | Counterpart::Unneeded) => {
                *linked = previous;
                return Some(Fate::Dropped(count));
            }
            Some(Counterpart::Missing(advice)) => libraries::report_missing(self, span, advice),
            None if context.is_nvcc && script.get(&span).starts_with("--") => self.replace(span, format!("-l{name}")),
            None => return None,
        }
        Some(Fate::Kept(count))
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
