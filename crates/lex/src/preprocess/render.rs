//! Messages as text, with the includes and macro expansions that led to them.

use std::fmt::Write;
use std::ops::Range;

use kferry_base::{printable, quote};

use super::scanner::token;
use super::sources::File;
use super::{Message, Place, Position, Sources};

/// How many expansions are shown at each end of a long chain.
const EXPANSIONS_AT_EACH_END: usize = 3;
/// The same for `#include` lines.
const INCLUDERS_AT_EACH_END: usize = 5;

impl Sources {
    /// Shows messages as compilers do, so that editors can jump to them.
    pub fn render(&self, messages: &[Message]) -> String {
        let mut out = String::new();
        let mut last_inclusion = None;
        for message in messages {
            if let Some(place) = message.place {
                let offset = self.outer_first(place);
                let inclusion = Some(self.inclusion_of(offset).start);
                if std::mem::replace(&mut last_inclusion, inclusion) != inclusion {
                    self.show_includers(&mut out, offset);
                }
            }
            self.show(&mut out, &message.diagnostic.to_string(), message.place, message.diagnostic.advice.as_deref());
            for (note, place) in &message.notes {
                self.show(&mut out, &format!("note: {note}"), *place, None);
            }
        }
        out
    }

    fn show_includers(&self, out: &mut String, offset: u32) {
        show_ends(out, self.includers(offset).collect(), INCLUDERS_AT_EACH_END, "includes", |out, &offset| {
            let Position { file, line, .. } = self.position_of(offset);
            let _ = writeln!(out, "In file included from {}:{line}:", printable(file.as_bytes()));
        });
    }

    fn show(&self, out: &mut String, headline: &str, place: Option<Place>, advice: Option<&str>) {
        match place {
            Some(place) => self.show_line(out, headline, self.outer_first(place)),
            None => {
                let main = self.files.first().map_or("", |file| &file.name);
                let _ = writeln!(out, "{}", printable(format!("{main}: {headline}").as_bytes()));
            }
        }
        if let Some(advice) = advice {
            let _ = writeln!(out, "      = {}", printable(advice.as_bytes()));
        }
        let places = std::iter::successors(place, |&place| Some(self.expansion_of(place)?.call));
        let chain = places.filter_map(|place| Some((place.offset, self.expansion_of(place)?.definition))).collect();
        show_ends(out, chain, EXPANSIONS_AT_EACH_END, "expansions", |out, &(offset, definition)| {
            let (file, span) = self.token_at(definition);
            let headline = format!("note: expanded from macro `{}`", String::from_utf8_lossy(&file.text[span]));
            self.show_line(out, &headline, offset);
        });
    }

    fn show_line(&self, out: &mut String, headline: &str, offset: u32) {
        let Position { file, line, column } = self.position_of(offset);
        let _ = writeln!(out, "{}", printable(format!("{file}:{line}:{column}: {headline}").as_bytes()));
        let (file, span) = self.token_at(offset);
        let start = file.edits.original_offset(span.start);
        let end = if span.is_empty() { start } else { file.edits.original_offset(span.end - 1) + 1 };
        let rest = &file.original[start..];
        let line_end = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        quote(out, line as usize, &file.original, file.line_of(start).1..line_end, start..end);
    }

    fn token_at(&self, offset: u32) -> (&File, Range<usize>) {
        let inclusion = self.inclusion_of(offset);
        let (file, start) = (&self.files[inclusion.file], (offset - inclusion.start) as usize);
        (file, start..if start < file.text.len() { token(&file.text, start).2 } else { start })
    }
}

/// Shows a chain that is listed from the inside, from the outside, leaving out the middle of a long one.
fn show_ends<T>(out: &mut String, chain: Vec<T>, kept: usize, what: &str, show: impl Fn(&mut String, &T)) {
    let cut = if chain.len() > 2 * kept + 1 { kept..chain.len() - kept } else { 0..0 };
    for (index, link) in chain.iter().rev().enumerate() {
        if !cut.contains(&index) {
            show(out, link);
        } else if index == cut.start {
            let _ = writeln!(out, "note: {} more {what} are not shown", cut.len());
        }
    }
}
