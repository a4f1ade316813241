//! `cargo xtask link`: linked programs on a driver, and linked modules before `spirv-val`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::driver::{Driver, Launch, Memory, Program, Vendor};
use crate::peers;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_enum, default_value_t = Vendor::Intel)]
    driver: Vendor,
    /// Link only every Nth module of the corpus with libclc
    #[arg(long, value_name = "N", default_value_t = 1)]
    every: usize,
}

/// What `tests/link/program.*.cl` give on two work-items.
const PROGRAM_RESULTS: [i32; 8] = [5, 40_203, 2, 7, 6, 40_203, 3, 7];

/// Calls libclc's functions by their mangled names, since their own are those of built-ins.
pub const LIBCLC_USER: &str = "
    int _Z7mad_satiii(int, int, int);
    uint _Z6rotatejj(uint, uint);
    float _Z4cbrtf(float);
    kernel void test(global int *out) {
        out += 4 * get_global_id(0);
        out[0] = _Z7mad_satiii(INT_MAX / 2, 3, 1);
        out[1] = _Z6rotatejj(0x80000001, 4);
        out[2] = round(_Z4cbrtf(343.0f));
        out[3] = _Z7mad_satiii(6, 7, get_global_id(0));
    }";
const LIBCLC_RESULTS: [i32; 8] = [i32::MAX, 24, 7, 42, i32::MAX, 24, 7, 43];

pub fn run(options: &Options) -> Result<()> {
    // Intel's vectorizer takes libclc's functions for its own built-ins, by their names, and then misses symbols.
    let (work, program, driver) =
        (TempDir::new()?, peers::kferry()?, Driver::new(options.driver)?.without_vectorizer());
    let kferry = |line: &str, files: &[&Path]| {
        peers::run(Command::new(&program).args(line.split(' ')).args(files).current_dir(&work))
    };
    let validator = peers::installed("khronos", "khronos/bin/spirv-val")?;
    let validate = |path: &Path| peers::run(Command::new(&validator).arg(path));
    let result = work.path().join("out.spv");
    let check = |way: &str, expected: [i32; 8]| {
        validate(&result)?;
        let launch = Launch { kernel: "test".to_owned(), arguments: vec![0], global: [2, 1, 1], local: [1; 3] };
        let outcome = driver.run(&Program::Spirv(&fs::read(&result)?), &[Memory::Buffer(vec![0; 32])], &[launch]);
        let found: Vec<i32> = outcome.context(way.to_owned())?.contents[0]
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| i32::from_le_bytes(bytes))
            .collect();
        ensure!(found == expected, "{way}: {found:?}, not {expected:?}");
        println!("{way}: right");
        Ok(())
    };

    let sources =
        ["main", "parts", "fill"].map(|name| peers::workspace().join(format!("tests/link/program.{name}.cl")));
    let sources = sources.each_ref().map(|path| path.as_path());
    for line in ["cc -o out.spv", "cc -O2 -o out.spv"] {
        kferry(line, &sources)?;
        check(line, PROGRAM_RESULTS)?;
    }
    kferry("cc", &sources)?;
    kferry("link --allow-pointer-mismatch program.main.spv program.parts.spv program.fill.spv", &[])?;
    check("compiled apart", PROGRAM_RESULTS)?;

    let libclc = peers::installed("modules", "corpus/spirv/large/libclc.spv")?;
    fs::write(work.path().join("user.cl"), LIBCLC_USER)?;
    kferry("cc -o out.spv user.cl", &[&libclc])?;
    check("with libclc", LIBCLC_RESULTS)?;

    let modules = peers::files_under(&peers::installed("modules", "corpus/spirv/opencl")?)?;
    let valid: Vec<_> = modules.iter().step_by(options.every).filter(|module| validate(module).is_ok()).collect();
    ensure!(!valid.is_empty(), "no module of the sample is valid");
    for module in &valid {
        for flag in ["--only-needed", "--create-library"] {
            kferry(&format!("link --use-highest-version --allow-partial-linkage {flag}"), &[module, &libclc])?;
            validate(&result).with_context(|| format!("{} with {flag}", module.display()))?;
        }
    }
    println!("{} modules are valid when linked with libclc", valid.len());
    Ok(())
}
