//! The validator's findings, as text for people and as JSON for programs. The linter's have the same parts.

use kferry_base::{LineIndex, Severity, printable, render_one};
use kferry_spirv::{Place, SourceLine};
use kferry_validate::{Finding, Report};
use serde_json::{Value, json};

/// An instruction or a line of source is cut to this many characters, in text.
const SHOWN_CHARACTERS: usize = 400;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Each object is on a line of its own.
pub fn json_array(objects: &[String]) -> String {
    format!("[\n{}\n]\n", objects.join(",\n"))
}

/// `listing` is the text that the module was assembled from, if it was.
pub fn as_text(report: &Report, file: &str, listing: &[u8]) -> String {
    let lines = LineIndex::new(listing);
    let mut out = String::new();
    for Finding { diagnostic, vuid, place, .. } in &report.findings {
        let mut diagnostic = diagnostic.clone();
        if let Some(vuid) = vuid {
            diagnostic.message.insert_str(0, &format!("[{vuid}] "));
        }
        out += &render_one(&diagnostic, file, listing, &lines);
        let Some(place) = place else { continue };
        if diagnostic.span.is_none() {
            out += &instruction_lines(place);
        }
        out.extend(place.source.as_ref().map(source_line));
    }
    out
}

pub fn instruction_lines(Place { text, index, byte_offset, .. }: &Place) -> String {
    format!("    {}\n      = instruction {}, at byte {byte_offset:#x}\n", cut(text), index + 1)
}

pub fn source_line(source: &SourceLine) -> String {
    let column = if source.column == 0 { String::new() } else { format!(":{}", source.column) };
    let text = source.text.as_ref().map_or(String::new(), |text| format!(": {}", cut(text.trim())));
    format!("      = from {}:{}{column}{text}\n", cut(&source.file), source.line)
}

pub fn instruction_json(Place { text, index, byte_offset, .. }: &Place) -> Value {
    json!({ "number": index + 1, "byte_offset": byte_offset, "text": text })
}

pub fn source_json(source: &SourceLine) -> Value {
    json!({ "file": source.file, "line": source.line, "column": source.column, "text": source.text })
}

pub fn cut(text: &str) -> String {
    let end = text.char_indices().nth(SHOWN_CHARACTERS).map(|(end, _)| end);
    printable(&text.as_bytes()[..end.unwrap_or(text.len())]) + end.map_or("", |_| "...")
}

/// One object, on one line.
pub fn as_json(report: &Report, file: &str, listing: &[u8]) -> String {
    let lines = LineIndex::new(listing);
    let findings = report.findings.iter().map(|Finding { diagnostic, vuid, place, .. }| {
        let source = place.as_ref().and_then(|place| place.source.as_ref());
        json!({
            "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
            "code": diagnostic.code,
            "vuid": vuid,
            "message": diagnostic.message,
            "advice": diagnostic.advice,
            "line": diagnostic.span.as_ref().map(|span| lines.line_of(span.start)),
            "instruction": place.as_ref().map(instruction_json),
            "source": source.map(source_json),
        })
    });
    json!({ "file": file, "valid": report.is_valid(), "findings": findings.collect::<Vec<_>>() }).to_string()
}
