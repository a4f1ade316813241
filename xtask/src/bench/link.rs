//! `cargo xtask bench link`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading, spirv_tools};
use crate::link::LIBCLC_USER;
use crate::peers;

const ROUNDS: usize = 11;

pub fn run() -> Result<()> {
    let work = TempDir::new()?;
    let (release, folders) = spirv_tools(work.path())?;
    let [source, user, output] = ["user.cl", "user.spv", "out.spv"].map(|name| work.path().join(name));
    fs::write(&source, LIBCLC_USER)?;
    peers::run(Command::new(peers::kferry()?).arg("cc").arg(&source).arg("-o").arg(&user))?;
    let libclc = peers::installed("modules", "corpus/spirv/large/libclc.spv")?;
    let basic = peers::installed("modules", "corpus/spirv/opencl/basic.spv")?;

    // libclc has an import that it does not define.
    let workload = |folder: &PathBuf, inputs: &[&Path]| -> Workload {
        let flags = ["--allow-partial-linkage", "--use-highest-version", "-o"].map(OsString::from);
        let files = [&*output].into_iter().chain(inputs.iter().copied()).map(OsString::from);
        vec![[folder.join("spirv-link").into()].into_iter().chain(flags).chain(files).collect()]
    };
    print_heading(&release);
    for (job, inputs) in
        [("a small kernel and libclc", [&*user, &libclc]), ("darktable's basic and libclc", [&basic, &libclc])]
    {
        let [theirs, ours] = folders.each_ref().map(|folder| workload(folder, &inputs));
        print_comparison(job, &measure([&theirs, &ours], ROUNDS)?);
    }
    Ok(())
}
