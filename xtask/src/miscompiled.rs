//! `cargo xtask miscompiled`: looks for a fault of rustc that no debug build shows.
//!
//! Rust 1.95 can drop a comparison whose result is both branched on and used as a number (rust-lang/rust#158206).
//! The optimized MIR then reads a `bool` that nothing sets.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::peers;

pub fn run() -> Result<()> {
    let target = peers::workspace().join("target/mir");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--release", "--locked", "--package", "kferry", "--target-dir"]).arg(&target);
    // Only the MIR is wanted, so LLVM does as little as it can, and makes no machine code.
    cargo.env("RUSTFLAGS", "--emit=mir -C no-prepopulate-passes").env("CARGO_PROFILE_RELEASE_LTO", "off");
    peers::run(cargo.current_dir(peers::workspace()))?;
    let listings = peers::files_with_extension(&target.join("release/deps"), "mir")?;
    let mut faults = 0;
    for path in &listings {
        for function in with_unset_bools(&fs::read_to_string(path)?) {
            println!("{}: {function}", path.display());
            faults += 1;
        }
    }
    println!("{} crates, {faults} functions miscompiled", listings.len());
    ensure!(faults == 0, "write `if matches {{ count += 1 }}` there, not `count += usize::from(matches)`");
    Ok(())
}

/// The first line of each such function.
fn with_unset_bools(listing: &str) -> Vec<&str> {
    let (mut found, mut lines, mut unset) = (Vec::<&str>::new(), Vec::new(), HashSet::new());
    for line in listing.lines().chain(["fn "]) {
        if let Some(name) = line.strip_prefix("fn ") {
            let is_read = |local: &&str| {
                let mut reads = ["copy", "move"]
                    .iter()
                    .flat_map(|verb| " ;),".chars().map(move |end| format!("{verb} {local}{end}")));
                reads.any(|read| lines.iter().any(|line: &&str| line.contains(&read)))
            };
            found.extend(lines.first().filter(|_| unset.iter().any(is_read)));
            (lines, unset) = (vec![name], HashSet::new());
            continue;
        }
        lines.push(line);
        if let Some(declaration) = line.strip_suffix(": bool;") {
            unset.extend(declaration.rsplit(' ').next());
        } else if !unset.is_empty()
            && let Some((local, rest)) = line.trim_ascii_start().split_once(' ')
            && rest.starts_with("= ")
        {
            unset.remove(local);
        }
    }
    found
}

#[test]
fn a_bool_that_is_read_and_never_set_is_found() {
    let listing = "\nfn good() {\n let _3: bool;\n _3 = Eq(a, b);\n _6 = copy _3 as usize;\n}\n\
        \nfn bad() {\n let mut _3: bool;\n _13 = Eq(a, b);\n _6 = copy _3 as usize;\n}\n";
    assert_eq!(with_unset_bools(listing), ["bad() {"]);
}
