//! Lints the headers and the client programs.

use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;

use super::programs;
use crate::peers;

/// Clients compile the headers with warnings of their own choice, and often with `-Werror`.
const WARNINGS: &[&str] = &["-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef"];

pub fn run() -> Result<()> {
    let include = peers::workspace().join("crates/capi/include");
    let mut files = [peers::files_under(&include)?, peers::files_under(&programs())?].concat();
    files.retain(|file| !file.ends_with("CMakeLists.txt"));
    peers::run(Command::new("clang-format-22").args(["--dry-run", "--Werror"]).args(&files))?;

    let builds: [(&str, &[&str], &str); 4] = [
        ("gcc", &["-std=c99"], "c"),
        ("clang-22", &["-std=c17"], "c"),
        ("g++", &["-std=c++11"], "cpp"),
        ("clang++-22", &["-std=c++20", "-Wold-style-cast"], "cpp"),
    ];
    builds.par_iter().try_for_each(|&(compiler, flags, extension)| {
        let mut compile = Command::new(compiler);
        compile.arg("-fsyntax-only").args(WARNINGS).args(flags).arg("-I").arg(&include);
        peers::run(compile.args(peers::files_with_extension(&programs(), extension)?)).map(drop)
    })?;
    println!("{} files of C and C++ pass clang-format and strict warnings", files.len());
    Ok(())
}
