//! The table of codes holds what the sources give, and the page in `docs/` is made of it.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use kferry_port::{Code, Impact};
use walkdir::WalkDir;

fn sources() -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let places = ["src", "../lex/src/lexer.rs", "../kferry/src/porting"];
    let entries = places.iter().flat_map(|place| WalkDir::new(root.join(place))).map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    files.map(|entry| fs::read_to_string(entry.path()).unwrap()).collect()
}

/// A code that is not a literal at its call is caught by an assertion in debug builds.
#[test]
fn the_table_has_every_code_once_and_no_other() {
    let sources = sources();
    let calls = [".warn(", "Diagnostic::warning(", "Diagnostic::error("].map(|call| sources.split(call).skip(1));
    let given = calls.into_iter().flatten().filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    let given: BTreeSet<_> = given.collect();
    assert!(given.len() > 20);
    for name in given {
        assert!(Code::find(name).is_some(), "data/codes.txt lacks `{name}`");
    }
    for Code { name, explanation, .. } in Code::all() {
        assert!(sources.contains(&format!("\"{name}\"")), "nothing gives `{name}`");
        assert_eq!(Code::all().filter(|code| code.name == name).count(), 1, "{name}");
        assert!(!explanation.is_empty(), "{name}");
    }
}

#[test]
fn the_page_is_fresh() {
    let mut page = "\
# The codes of `kferry port`

<!-- Made of crates/port/data/codes.txt by `KFERRY_BLESS=1 cargo test -p kferry-port --test codes`. -->

Each warning and error has a code, and `kferry port --explain CODE` prints its part of this page. A warning can be
[silenced](porting-control.md) on one line or everywhere.
"
    .to_owned();
    for impact in Impact::ALL {
        page += &format!("\n## {} (`{}`)\n", impact.title(), impact.name());
        for code in Code::all().filter(|code| code.impact == impact) {
            page += &format!("\n### `{}`\n\n**{}.**\n{}\n", code.name, code.summary, code.explanation);
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/porting-codes.md");
    if env::var_os("KFERRY_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/porting-codes.md is stale: run again with KFERRY_BLESS=1");
}
