//! The OpenCL C compiler.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::timing::{Workload, accepted, measure, one_process_each};
use super::{Bench, Page, version_of};
use crate::peers;

const METHOD: &str =
    "The peers are `clang-22 --target=spirv64 -c` and, since Khronos's SPIR generator no longer builds,
`clang-15 -target spir64 -emit-llvm -c`.";

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let darktable = peers::files_with_extension(&peers::installed("sources", "corpus/opencl/darktable")?, "cl")?;
    let output = bench.file("output");
    let compile = |program: &str, flags: &str, sources: &[PathBuf]| -> Workload {
        let flags: Vec<&str> = flags.split(' ').collect();
        let start: Vec<_> = [&program].into_iter().chain(&flags).map(|word| word as _).collect();
        one_process_each(&start, sources, &[&"-w", &"-o", &output])
    };
    let kferry = bench.kferry.to_string_lossy();
    let compare = |page: &mut Page, clang: &str, theirs: &str, ours: &str| -> Result<()> {
        let sources = accepted(&darktable, |sources| compile(clang, theirs, sources))?;
        let costs = measure([&compile(clang, theirs, &sources), &compile(&kferry, ours, &sources)], 3)?;
        page.headline(&format!("`{ours}`, {} of darktable", sources.len()), &costs);
        Ok(())
    };
    page.section("Compiling", METHOD);
    page.beside(&format!("clang {}", version_of("clang-22")?));
    compare(page, "clang-22", "--target=spirv64 -c -O0", "cc -O0")?;
    compare(page, "clang-22", "--target=spirv64 -c -O2", "cc -O2")?;
    page.beside(&format!("clang {}", version_of("clang-15")?));
    compare(page, "clang-15", "-target spir64 -emit-llvm -c -O0", "cc --emit spir")?;

    page.growth();
    let workloads = [generated(bench, 100)?, generated(bench, 1000)?].map(|source| compile(&kferry, "cc", &[source]));
    page.grow("100 generated kernels in one file", measure(workloads.each_ref(), 3)?);
    Ok(())
}

/// One source with so many generated kernels.
pub fn generated(bench: &Bench, count: u64) -> Result<PathBuf> {
    let path = bench.file(&format!("generated {count}.cl"));
    fs::write(&path, (0..count).map(crate::compile::program).collect::<String>())?;
    Ok(path)
}
