//! Our predefined macros beside clang's: each must have the same type and the same bits.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use kferry_builtins::predefined_macros;
use tempfile::TempDir;

use super::{callers, clang};
use crate::peers;

/// `NAN` may have any payload, clang has no device to tell the version of, and `NULL` is no number.
const UNCOMPARED: [&str; 3] = ["NAN", "__OPENCL_VERSION__", "NULL"];

pub fn check() -> Result<()> {
    let [target, _] = callers::targets();
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    let mut count = 0;
    for line in predefined_macros(&target).lines() {
        let Some((name, value)) = line.trim_start_matches("#define ").split_once(' ') else { continue };
        if !name.contains('(') && !UNCOMPARED.contains(&name) {
            let has_type = format!("__builtin_types_compatible_p(__typeof__({name}), __typeof__({value}))");
            writeln!(source, "_Static_assert({name} == {value} && {has_type}, \"{name}\");")?;
            count += 1;
        }
    }
    ensure!(count > 0, "there are no macros");
    let work = TempDir::new()?;
    fs::write(work.path().join("macros.cl"), source)?;
    peers::run(clang(&target).args(["-fsyntax-only", "-w", "macros.cl"]).current_dir(&work))?;
    println!("{count} macros have the types and values of clang's");
    Ok(())
}
