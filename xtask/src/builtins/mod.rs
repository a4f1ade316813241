//! `cargo xtask builtins`: the table of OpenCL's built-ins against clang, spirv-val and real drivers.

#[path = "../../../crates/builtins/tests/callers/mod.rs"]
mod callers;
mod calls;
mod declarations;
mod macros;
mod results;
mod scenes;

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use kferry_builtins::{Builtin, Feature, Target};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;

/// Check the built-in functions of OpenCL C against clang and spirv-val.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    on_driver: Option<OnDriver>,
}

#[derive(clap::Subcommand)]
enum OnDriver {
    /// Instead, run them on Intel's driver, and compare with what its own compiler gives.
    Run(RunOptions),
}

#[derive(clap::Args)]
struct RunOptions {
    /// A shell command in place of `kferry cc`: $IN is the source, $OUT the result, $OPTS the options.
    #[arg(long, value_name = "COMMAND")]
    compile: Option<String>,
    /// Take about one overload in N.
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Take the functions and scenes whose names match.
    #[arg(long = "match", value_name = "REGEX", default_value = "")]
    pattern: regex::Regex,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(OnDriver::Run(options)) = &options.on_driver {
        return results::check(options);
    }
    declarations::check()?;
    macros::check()?;
    lowerings_are_valid()
}

/// clang 22, set to read standard input for this target.
fn clang(target: &Target) -> Command {
    let mut clang = Command::new("clang-22");
    clang.args(["-x", "cl", "-target", if target.address_bits == 32 { "spir" } else { "spir64" }]);
    clang.arg(format!("-cl-std=CL{}", target.standard));
    for feature in [Feature::GenericAddressSpace, Feature::Pipes] {
        if !target.features.contains(feature) {
            clang.args(["-Xclang", &format!("-cl-ext=-{},-__opencl_c_device_enqueue", feature.name())]);
        }
    }
    clang
}

fn expect_none(faults: &[String], what: &str) -> Result<()> {
    faults.iter().for_each(|fault| println!("{fault}"));
    ensure!(faults.is_empty(), "{} {what}", faults.len());
    Ok(())
}

fn lowerings_are_valid() -> Result<()> {
    let (validator, work) = (peers::installed("khronos", "khronos/bin/spirv-val")?, TempDir::new()?);
    let names: Vec<String> = Builtin::names().collect();
    for target in callers::targets() {
        let validate = |name: &String| {
            let path = work.path().join(name);
            fs::write(&path, bytemuck::cast_slice(&callers::module(name, &target)))?;
            peers::run(Command::new(&validator).arg(path))
        };
        let faults: Vec<_> = names.par_iter().filter_map(|name| Some(validate(name).err()?.to_string())).collect();
        expect_none(&faults, "built-ins lower to invalid SPIR-V")?;
        println!("spirv-val takes every lowering of {} names, with {}-bit pointers", names.len(), target.address_bits);
    }
    Ok(())
}
