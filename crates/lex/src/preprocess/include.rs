//! Finding and opening files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use kferry_base::Diagnostic;

use super::Place;
use super::engine::{Engine, Flow, Input};
use super::lexeme::SPACING;
use super::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUSIONS};
use super::scanner::Scanner;
use super::sources::{File, Header, Inclusion};
use crate::Kind;
use crate::lexer::text_start;

#[derive(Clone)]
pub struct HeaderName {
    path: PathBuf,
    is_angled: bool,
    /// None for `-include`.
    place: Option<Place>,
}

struct Found {
    file: usize,
    /// The index of the search folder.
    folder: Option<usize>,
}

impl Engine<'_> {
    pub fn add_text(&mut self, path: PathBuf, text: Vec<u8>) -> usize {
        let file = self.sources.files.len();
        self.sources.files.push(File::new(path, text));
        self.headers.push(Header { same_as: file, is_once: false, guard: None });
        file
    }

    pub fn add_file(&mut self, path: &Path, text: Vec<u8>) -> usize {
        let file = self.add_text(path.to_owned(), text);
        let first = *self.identities.entry(self.files.identity(path)).or_insert(file);
        self.headers[file].same_as = first;
        if first == file {
            self.sources.included.push(path.to_owned());
        }
        self.paths.insert(path.to_owned(), Some(file));
        file
    }

    /// Gives a file its range of offsets.
    pub fn open(&mut self, file: usize, included_at: Option<Place>) -> Input {
        let (base, inclusion) = (self.sources.free_offset() as u32, self.sources.inclusions.len());
        self.sources.inclusions.push(Inclusion { start: base, file, included_at, renumberings: Vec::new() });
        let File { text, edits, .. } = &self.sources.files[file];
        let mut scanner = Scanner::new(text.clone(), text_start(text).unwrap_or(0));
        scanner.peek();
        let (first_token, next_trigraph) = (scanner.at, edits.trigraph_from(0));
        Input { scanner, file, inclusion, base, first_token, next_trigraph, folder: None, conditionals: Vec::new() }
    }

    pub fn open_forced(&mut self, path: &Path) -> Flow<Option<Input>> {
        self.open_header(&HeaderName { path: path.to_owned(), is_angled: false, place: None }, false)
    }

    /// Carries out the rest of an `#include`, its line end included.
    pub fn include(&mut self, is_next: bool) -> Flow {
        let Some(header) = self.header_name()? else { return self.end_directive() };
        let next = self.next_expanded()?;
        self.check_line_end(next, "include")?;
        self.end_directive()?;
        if let Some(input) = self.open_header(&header, is_next)? {
            self.includers.push(std::mem::replace(&mut self.input, input));
        }
        Ok(())
    }

    pub fn has_include(&mut self, header: &HeaderName, is_next: bool) -> Flow<bool> {
        Ok(self.is_built_in(header) || self.find(header, is_next)?.is_some())
    }

    /// Reads `"a.h"` or `<a.h>`, which macros may make.
    pub fn header_name(&mut self) -> Flow<Option<HeaderName>> {
        let (text, place) = if self.pending.is_empty()
            && let Some(span) = self.input.scanner.header_name()
        {
            (self.input.scanner.text[span.clone()].to_vec(), self.place_at(span.start))
        } else {
            let first = self.next_expanded()?;
            let mut text = first.spelling(self.symbols).to_vec();
            let mut last = first;
            while first.kind == Kind::Less && last.kind != Kind::Greater && !last.is_end() {
                last = self.next_expanded()?;
                self.spend_bytes(last.spelling(self.symbols).len(), last.place)?;
                text.extend((last.flags & SPACING != 0).then_some(b' '));
                text.extend_from_slice(last.spelling(self.symbols));
            }
            (if matches!(last.kind, Kind::String | Kind::Greater) { text } else { Vec::new() }, first.place)
        };
        match &text[..] {
            [b'"', name @ .., b'"'] | [b'<', name @ .., b'>'] if !name.is_empty() => {
                let path = String::from_utf8_lossy(name).into_owned().into();
                Ok(Some(HeaderName { path, is_angled: text[0] == b'<', place: Some(place) }))
            }
            _ => self.error(place, "header-name", "expected a file name, as \"a.h\" or <a.h>").map(|()| None),
        }
    }

    fn is_built_in(&self, header: &HeaderName) -> bool {
        header.path.file_name().is_some_and(|name| self.options.built_in_headers.iter().any(|known| name == *known))
    }

    /// Gives nothing if there is nothing to read.
    fn open_header(&mut self, header: &HeaderName, is_next: bool) -> Flow<Option<Input>> {
        if self.is_built_in(header) {
            return Ok(None);
        }
        let Some(Found { file, folder }) = self.find(header, is_next)? else {
            let error = Diagnostic::error("missing-include", format!("cannot find `{}`", header.path.display()));
            let advice = self.advice_on_missing(header)?;
            return Err(self.stop(header.place, error.with_advice(advice)));
        };
        let Header { same_as, guard, .. } = self.headers[file];
        if self.headers[same_as].is_once || guard.is_some_and(|guard| self.macros.named(guard).is_some()) {
            return Ok(None);
        }
        let place = header.place.unwrap_or(self.place_at(0));
        if self.includers.len() + 1 >= MAX_INCLUDE_DEPTH {
            return Err(self.too_deep(place, MAX_INCLUDE_DEPTH, "included files"));
        }
        if self.sources.inclusions.len() >= MAX_INCLUSIONS {
            return Err(self.too_many(place, MAX_INCLUSIONS, "included files"));
        }
        if self.sources.free_offset() + self.sources.files[file].text.len() > MAX_INCLUDED_BYTES {
            return Err(self.too_many(place, MAX_INCLUDED_BYTES, "bytes in included files"));
        }
        Ok(Some(Input { folder, ..self.open(file, header.place) }))
    }

    fn advice_on_missing(&mut self, header: &HeaderName) -> Flow<&'static str> {
        const C_HEADERS: [&str; 10] =
            ["assert", "float", "limits", "math", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string"];
        let name = header.path.to_string_lossy();
        Ok(if name.contains('\\') {
            "Write `/` between folders: that works on every system."
        } else if header.is_angled && self.find(&HeaderName { is_angled: false, ..header.clone() }, false)?.is_some() {
            "Write its name in quotes, not in `<` and `>`."
        } else if name.strip_suffix(".h").is_some_and(|stem| C_HEADERS.contains(&stem)) {
            "OpenCL C has no C library, and its built-ins need no header."
        } else {
            "Name its folder with -I."
        })
    }

    fn find(&mut self, header: &HeaderName, is_next: bool) -> Flow<Option<Found>> {
        if header.path.is_absolute() {
            return Ok(self.load(&header.path, header.place)?.map(|file| Found { file, folder: None }));
        }
        let options = self.options;
        let resume = self.input.folder.filter(|_| is_next).map(|folder| folder + 1);
        if resume.is_none() && !header.is_angled {
            let includer = header.place.and_then(|_| self.sources.files[self.input.file].path.parent());
            let beside = includer.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            if let Some(file) = self.load(&beside.join(&header.path), header.place)? {
                return Ok(Some(Found { file, folder: None }));
            }
        }
        let first = resume.unwrap_or(if header.is_angled { options.quote_dirs.len() } else { 0 });
        let folders = || options.quote_dirs.iter().chain(&options.include_dirs).enumerate();
        for (index, folder) in folders().skip(first) {
            // A folder that is named twice is searched once, or `#include_next` would find the same file again.
            let list_start = if index < options.quote_dirs.len() { 0 } else { options.quote_dirs.len() };
            if is_next && folders().take(index).skip(list_start).any(|(_, earlier)| earlier == folder) {
                continue;
            }
            if let Some(file) = self.load(&folder.join(&header.path), header.place)? {
                return Ok(Some(Found { file, folder: Some(index) }));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: &Path, place: Option<Place>) -> Flow<Option<usize>> {
        if let Some(&known) = self.paths.get(path) {
            return Ok(known);
        }
        let mut error = match self.files.read(path) {
            Ok(text) => match text_start(&text) {
                Ok(_) => {
                    self.spent.read_bytes += text.len();
                    if self.spent.read_bytes > MAX_INCLUDED_BYTES {
                        let place = place.unwrap_or(self.place_at(0));
                        return Err(self.too_many(place, MAX_INCLUDED_BYTES, "bytes in included files"));
                    }
                    return Ok(Some(self.add_file(path, text)));
                }
                Err(error) => error,
            },
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
            {
                self.paths.insert(path.to_owned(), None);
                return Ok(None);
            }
            Err(error) => Diagnostic::error("unreadable-include", error.to_string()),
        };
        error.message = format!("cannot read `{}`: {}", path.display(), error.message);
        Err(self.stop(place, error))
    }
}
