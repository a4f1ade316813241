//! Kernels that run on a driver, once from its own compiler and once from ours.

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::generate::{INPUTS, OUTPUTS, kernel_name, program};
use crate::driver::{self, Driver, Launch, Memory, Program, Vendor};
use crate::peers;

/// So many programs share one start of the driver.
const BATCH: usize = 10;
const WORK_ITEMS: usize = 4;

pub fn generated(vendor: Vendor, compiler: &str, seeds: Range<u64>) -> Result<()> {
    let (driver, seeds) = (Driver::new(vendor)?, seeds.collect::<Vec<_>>());
    let differing = |batch: &[u64]| {
        let alone = |&seed: &u64| {
            compare(&driver, compiler, &[seed]).inspect_err(|error| println!("seed {seed}: {error:#}")).is_err()
        };
        if batch.len() > 1 && compare(&driver, compiler, batch).is_ok() {
            0
        } else {
            batch.iter().filter(|seed| alone(seed)).count().max(usize::from(batch.len() > 1))
        }
    };
    let faults: usize = seeds.par_chunks(BATCH).map(differing).sum();
    println!("{} generated programs on {}, {faults} differ", seeds.len(), driver::name(vendor));
    ensure!(faults == 0, "`cargo xtask compile generated --print --programs 1 --first SEED` shows one");
    Ok(())
}

fn compare(driver: &Driver, compiler: &str, seeds: &[u64]) -> Result<()> {
    let source: String = seeds.iter().map(|&seed| program(seed)).collect();
    let (mut memories, mut launches) = (Vec::new(), Vec::new());
    for &seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let inputs = (0..WORK_ITEMS * INPUTS).flat_map(|_| (random.i64(..) >> random.u32(..64)).to_le_bytes());
        let (arguments, global) = (vec![memories.len(), memories.len() + 1], [WORK_ITEMS as u64, 1, 1]);
        memories.extend([Memory::Buffer(inputs.collect()), Memory::Buffer(vec![0; WORK_ITEMS * OUTPUTS * 8])]);
        launches.push(Launch { kernel: kernel_name(seed), arguments, global, local: [1; 3] });
    }
    let module = driver::compile(compiler, &source, "-w")?;
    let theirs =
        driver.run(&Program::Source { text: &source, options: "-w" }, &memories, &launches).context("from source")?;
    let ours = driver.run(&Program::Spirv(&module), &memories, &launches).context("from SPIR-V")?;
    ensure!(ours.contents == theirs.contents, "the results differ");
    Ok(())
}

pub fn programs(vendor: Vendor, compiler: &str) -> Result<()> {
    programs_where(vendor, compiler, |_| true)
}

/// Each has a kernel `test`, which gets zeros, counts its checks in the first and lists the failed lines after it.
pub fn programs_where(vendor: Vendor, compiler: &str, is_taken: fn(&str) -> bool) -> Result<()> {
    let driver = Driver::new(vendor)?;
    let folder = peers::workspace().join("crates/opencl/tests/programs");
    let (header, mut paths) =
        (fs::read_to_string(folder.join("check.h"))?, peers::files_with_extension(&folder, "cl")?);
    let is_barred = |text: String| !is_taken(&text) || text.contains(&format!("// Not for {}", driver::name(vendor)));
    paths.retain(|path| !fs::read_to_string(path).is_ok_and(is_barred));
    let check = |path: &std::path::PathBuf| -> Result<u32> {
        let text = fs::read_to_string(path)?;
        let options = text.lines().next().and_then(|line| line.strip_prefix("// Options: ")).unwrap_or_default();
        let source = text.replace(
            "#include \"check.h\"",
            &format!("{header}#line {}", 1 + text.lines().take_while(|line| !line.contains("check.h")).count() + 1),
        );
        let module = driver::compile(compiler, &source, options)?;
        let mut count = 0;
        for (way, program) in
            [("from source", Program::Source { text: &source, options }), ("from SPIR-V", Program::Spirv(&module))]
        {
            let launch = Launch { kernel: "test".to_owned(), arguments: vec![0], global: [1; 3], local: [1; 3] };
            let outcome = driver.run(&program, &[Memory::Buffer(vec![0; 4096])], &[launch]).context(way)?;
            let words = outcome.contents[0].as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
            let words: Vec<u32> = words.take_while(|&word| word != 0).collect();
            ensure!(words.len() == 1, "{way}, it made no check, or these lines fail: {:?}", words.get(1..));
            count = words[0];
        }
        Ok(count)
    };
    let outcomes: Vec<_> = paths
        .par_iter()
        .map(|path| check(path).inspect_err(|error| println!("{}: {error:#}", path.display())))
        .collect();
    let (checks, faults): (u32, _) =
        (outcomes.iter().flatten().sum(), outcomes.iter().filter(|outcome| outcome.is_err()).count());
    println!("{} programs with {checks} checks on {}, {faults} failed", paths.len(), driver::name(vendor));
    ensure!(faults == 0 && checks > 0, "a program failed");
    Ok(())
}
