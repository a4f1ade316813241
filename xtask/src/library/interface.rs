//! Holds the names and numbers in our headers and libraries against the peer's.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;

use super::{Sides, ensure_same, programs, stdout};
use crate::install::SHARED_LIBRARY;
use crate::peers;

type Names = BTreeSet<String>;

pub fn compare(sides: &Sides) -> Result<()> {
    let header = |name: &str| sides.peer.join("include/spirv-tools").join(name);
    let mut functions = names_in(&header("libspirv.h"), r"\b(spv[A-Z]\w+)\(")?;
    functions.retain(|name| !name.starts_with("spvFuzzer"));
    for (library, table) in [(SHARED_LIBRARY, "--dynamic"), ("libSPIRV-Tools.a", "--extern-only")] {
        let mut list = Command::new("nm");
        list.args([table, "--defined-only", "--format=just-symbols"]).arg(sides.ours.join("lib").join(library));
        let defined = stdout(&mut list)?;
        let defined = defined.lines().filter(|name| !name.starts_with("kferry")).map(str::to_owned).collect();
        let odd: Vec<_> = functions.symmetric_difference(&defined).collect();
        ensure!(odd.is_empty(), "{library} and the peer's header do not both have {odd:?}");
    }

    let pass = r"\b(Create\w+Pass)\(";
    let passes = names_in(&header("optimizer.hpp"), pass)?;
    let called = names_in(&programs().join("passes.cpp"), pass)?;
    ensure!(passes == called, "passes.cpp does not call {:?}", passes.difference(&called));

    let constants = names_in(&header("libspirv.h"), r"(?m)^\s+(SPV_[A-Z_0-9]+|spv_validator_limit_\w+)\s*(?:[=,]|$)")?;
    ensure_same("constants", &values(sides, &sides.peer, &constants)?, &values(sides, &sides.ours, &constants)?)?;
    println!("{} functions, {} constants and {} passes are the peer's", functions.len(), constants.len(), passes.len());
    Ok(())
}

/// What the pattern's group finds outside comments.
fn names_in(source: &Path, pattern: &str) -> Result<Names> {
    let code = Regex::new("//.*")?.replace_all(&fs::read_to_string(source)?, "").into_owned();
    let names: Names = Regex::new(pattern)?.captures_iter(&code).map(|found| found[1].to_owned()).collect();
    ensure!(!names.is_empty(), "{} has nothing like {pattern}", source.display());
    Ok(names)
}

fn values(sides: &Sides, prefix: &Path, constants: &Names) -> Result<String> {
    let (source, program) = (sides.work.join("constants.c"), sides.work.join("constants"));
    let prints: Vec<_> = constants.iter().map(|name| format!("printf(\"{name} %d\\n\", {name});")).collect();
    let includes = "#include <stdio.h>\n#include <spirv-tools/libspirv.h>";
    fs::write(&source, format!("{includes}\nint main(void) {{ {} }}\n", prints.join("\n")))?;
    peers::run(Command::new("cc").arg("-I").arg(prefix.join("include")).arg(source).arg("-o").arg(&program))?;
    stdout(&mut Command::new(program))
}
