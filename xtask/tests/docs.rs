//! The manual's links lead somewhere, and the README leads to every page.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> Vec<PathBuf> {
    let files = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// As GitHub names them.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    })
}

#[test]
fn every_link_has_a_target() {
    let (link, mut broken) = (Regex::new(r"\]\(([\w./-]*)#?([\w-]*)\)").unwrap(), Vec::new());
    for page in pages().into_iter().chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        for (whole, [file, anchor]) in link.captures_iter(&text).map(|found| found.extract()) {
            let target = fs::read_to_string(if file.is_empty() { page.clone() } else { page.with_file_name(file) });
            if !target.is_ok_and(|target| anchor.is_empty() || anchors(&target).any(|found| found == anchor)) {
                broken.push(format!("{}: {whole}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let mut unlisted = pages();
    unlisted.retain(|page| !readme.contains(&format!("(docs/{})", page.file_name().unwrap().display())));
    assert!(unlisted.is_empty(), "{unlisted:#?}");
}
