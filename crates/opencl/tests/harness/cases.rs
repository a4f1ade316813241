//! The format of `cases/*.cases`: one small program a line, after what must come of it.
//!
//! `ok` wants no message, `error:CODE` that error and no other, and `warning:CODE` that warning alone. `CL2.0` or
//! `CL3.0` may follow, and `unlike-clang` where clang's verdict is the other. Then come ` | ` and the program, in which
//! `K{` opens a kernel with a few parameters, and `\n` ends a line.

use std::fs;
use std::path::Path;

const KERNEL: &str = "kernel void k(global int *g, local int *l, constant int *c, int i, float f, float4 v, int4 n) {";

pub struct Case {
    pub place: String,
    pub standard: String,
    pub source: String,
    /// Of the error and of the warning.
    pub codes: [Option<String>; 2],
    pub is_unlike_clang: bool,
}

pub fn all(package: &Path) -> Vec<Case> {
    let mut paths: Vec<_> =
        fs::read_dir(package.join("tests/cases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            let (head, source) =
                line.split_once(" | ").unwrap_or_else(|| panic!("{}:{number} has no program", path.display()));
            let after = |prefix: &str| head.split(' ').find_map(|word| word.strip_prefix(prefix)).map(str::to_owned);
            cases.push(Case {
                place: format!("{}:{number}", path.display()),
                standard: format!("CL{}", after("CL").unwrap_or("1.2".to_owned())),
                source: source.replace("K{", KERNEL).replace("\\n", "\n"),
                codes: [after("error:"), after("warning:")],
                is_unlike_clang: after("unlike-clang").is_some(),
            });
        }
    }
    cases
}
