//! The linker.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::timing::{measure, one_process_each};
use super::{Bench, Page, modules, spirv_tools_release};
use crate::link::LIBCLC_USER;
use crate::peers;

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let [source, user, output] = ["user.cl", "user.spv", "out.spv"].map(|name| bench.file(name));
    fs::write(&source, LIBCLC_USER)?;
    peers::run(Command::new(&bench.kferry).arg("cc").arg(&source).arg("-o").arg(&user))?;
    let libclc = modules("large")?;

    page.section("Linking", "The linkage is partial, since libclc has an import that it does not define.");
    page.beside(&spirv_tools_release()?);
    let workloads = bench.spirv_tool("spirv-link")?.map(|program| {
        one_process_each(
            &[&program, &"--allow-partial-linkage", &"--use-highest-version", &user],
            &libclc,
            &[&"-o", &output],
        )
    });
    page.headline("`link`, a kernel and libclc", &measure(workloads.each_ref(), 5)?);
    Ok(())
}
