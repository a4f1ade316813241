//! Reads the files in `cases/`.
//!
//! A case is `=== NAME` and its main file, then any of these sections:
//!
//! | Section | Holds |
//! |---|---|
//! | `--- file PATH` | A file to include |
//! | `--- flags` | Options, one a line |
//! | `--- unlike clang` | Why the case is not put to clang |
//! | `--- output`, `--- marked output` | What `-E -P` gives, or `-E` |
//! | `--- messages`, `--- rendered` | The first line of each message and note, or all lines |
//!
//! `KFERRY_BLESS=1 cargo test -p kferry-lex` rewrites the last two rows. `cargo xtask preprocess` checks the tokens
//! against clang's, and that the same cases fail.

use std::fs;
use std::path::{Path, PathBuf};

use super::Job;

pub struct Case {
    pub name: String,
    source: String,
    /// Headings and texts.
    pub sections: Vec<(String, String)>,
}

impl Case {
    pub fn section(&self, heading: &str) -> Option<&str> {
        self.sections.iter().find(|section| section.0 == heading).map(|section| &section.1[..])
    }

    pub fn job(&self) -> Job {
        let file = |(heading, text): &(String, String)| Some((heading.strip_prefix("file ")?.into(), text[..].into()));
        Job {
            files: self.sections.iter().filter_map(file).collect(),
            flags: self.section("flags").unwrap_or("").lines().map(String::from).collect(),
            ..Job::new(&self.source[..])
        }
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "=== {}\n{}", self.name, self.source)?;
        self.sections.iter().try_for_each(|(heading, text)| write!(out, "--- {heading}\n{text}"))
    }
}

/// The files of cases under the crate's folder, sorted.
pub fn all(crate_folder: &Path) -> Vec<(PathBuf, Vec<Case>)> {
    let entries = fs::read_dir(crate_folder.join("tests/preprocess/cases")).expect("the folder of cases");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a file of cases").path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), parse(&fs::read_to_string(path).expect("cases in UTF-8")))).collect()
}

fn parse(text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for line in text.lines() {
        if let Some(name) = line.strip_prefix("=== ") {
            cases.push(Case { name: name.into(), source: String::new(), sections: Vec::new() });
            continue;
        }
        let case = cases.last_mut().expect("a file of cases starts with `=== `");
        match line.strip_prefix("--- ") {
            Some(heading) => case.sections.push((heading.into(), String::new())),
            None => case.sections.last_mut().map_or(&mut case.source, |section| &mut section.1).extend([line, "\n"]),
        }
    }
    cases
}
