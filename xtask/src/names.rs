//! `cargo xtask names`: checks the name table against AMD's bindings, as `docs/name-table.md` describes.

mod bindings;
mod check;
mod exceptions;
#[expect(dead_code, reason = "the port crate's build reads more of a row than this check does")]
#[path = "../../crates/port/build/rows.rs"]
mod rows;

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};

use crate::peers;
use bindings::Bindings;
use check::Check;
use exceptions::Exceptions;

/// The files of `data/names/` whose libraries have bindings.
const LIBRARIES: [&str; 11] =
    ["blas", "driver", "fft", "nccl", "nvtx", "rand", "rtc", "runtime", "solver", "sparse", "tensor"];

pub fn run() -> Result<()> {
    let bindings = Bindings::load(&peers::installed("bindings", "bindings/rocm/bindings")?)?;
    let exceptions = Exceptions::parse(include_str!("names/exceptions.txt")).context("exceptions.txt")?;
    let mut check = Check::new(&bindings, exceptions);

    for library in LIBRARIES {
        let file = format!("names/{library}.txt");
        let text = read_data(&file)?;
        rows::names(&text).map_err(|error| anyhow!("{file}: {error}"))?.iter().for_each(|row| check.name(row));
    }
    let text = read_data("calls.txt")?;
    rows::calls(&text).map_err(|error| anyhow!("calls.txt: {error}"))?.iter().for_each(|row| check.call(row));

    let report = check.finish();
    ensure!(report.faults.is_empty(), "the table disagrees with the bindings:\n{}", report.faults.join("\n"));
    println!(
        "{} name rows and {} call rows agree with the bindings; {} name rows are excepted",
        report.names - report.excepted,
        report.calls,
        report.excepted
    );
    Ok(())
}

fn read_data(file: &str) -> Result<String> {
    let path = peers::workspace().join("crates/port/data").join(file);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}
