//! `--report`: one page with no script and no outside file. The template escapes every value.

use anyhow::Result;
use askama::Template;
use kferry_base::printable;
use kferry_port::Impact;

use super::run::{Group, Run, status};
use crate::porting::Outcome;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    run: &'a Run<'a>,
    sections: Vec<Section<'a>>,
    files: Vec<FileView<'a>>,
    is_pending: bool,
}

struct Section<'a> {
    impact: Impact,
    count: usize,
    groups: Vec<&'a Group<'a>>,
}

struct FileView<'a> {
    index: usize,
    name: &'a str,
    status: &'static str,
    finding_count: usize,
    rows: Vec<Row>,
}

/// A line of a diff.
struct Row {
    class: &'static str,
    /// In the input, as the findings' lines are.
    number: Option<usize>,
    text: String,
}

/// A run of prose or of code in an explanation or a message.
struct Piece {
    is_code: bool,
    text: String,
}

pub fn of(run: &Run) -> Result<String> {
    let section = |impact| Section {
        impact,
        count: run.finding_count(impact),
        groups: run.groups.iter().filter(|group| group.code.impact == impact).collect(),
    };
    let is_notable =
        |(_, file): &(usize, &&Outcome)| !file.name.is_empty() && (file.is_changed || !file.findings.is_empty());
    let files = run.files.iter().enumerate().filter(is_notable).map(|(index, file)| FileView {
        index,
        name: &file.name,
        status: status(file),
        finding_count: file.findings.len(),
        rows: rows(&file.changes),
    });
    let is_pending = run.files.iter().any(|file| file.is_pending);
    Ok(Page { run, sections: Impact::ALL.map(section).into(), files: files.collect(), is_pending }.render()?)
}

fn rows(patch: &[u8]) -> Vec<Row> {
    let mut next = 0;
    let row = |line: &[u8]| {
        let (sign, text) = line.split_first()?;
        let text = printable(text.trim_ascii_end());
        let class = match sign {
            b'@' => {
                next = text.trim_start_matches(['@', ' ', '-']).split(',').next()?.parse().ok()?;
                return Some(Row { class: "gap", number: None, text: String::new() });
            }
            b'+' => return Some(Row { class: "new", number: None, text }),
            b'-' => "old",
            b' ' => "same",
            _ => return None,
        };
        next += 1;
        Some(Row { class, number: Some(next - 1), text })
    };
    // After the two names and the first hunk's head.
    patch.split(|&byte| byte == b'\n').skip(2).filter_map(row).skip(1).collect()
}

impl FileView<'_> {
    fn count(&self, class: &str) -> usize {
        self.rows.iter().filter(|row| row.class == class).count()
    }
}

/// Reads the backquotes and the indented blocks of Markdown, which are all that messages and explanations use.
fn pieces(text: &str) -> Vec<Piece> {
    let text =
        text.split("\n\n").map(|block| block.strip_prefix("    ").map_or(block.to_owned(), |code| format!("`{code}`")));
    let text = text.collect::<Vec<_>>().join(" ").replace('\n', " ");
    text.split('`')
        .enumerate()
        .map(|(index, text)| Piece { is_code: index % 2 == 1, text: printable(text.as_bytes()) })
        .collect()
}
