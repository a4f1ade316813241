//! Optimized kernels give the right results on Intel's driver.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};

use super::optimizer::Optimizer;
use crate::driver::Vendor;
use crate::{compile, piglit};

#[derive(clap::Args)]
pub struct Options {
    /// Take every Nth of piglit's tests.
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// So many generated kernels.
    #[arg(long, value_name = "N", default_value_t = 1000)]
    programs: u64,
}

/// A test of piglit's fails only if it passes without the optimizer.
pub fn run(options: &Options, optimizer: &Optimizer) -> Result<()> {
    let kferry = format!("'{}'", optimizer.program.display());
    let cc = |level: &str| format!("{kferry} cc $OPTS {level} \"$IN\" -o \"$OUT\"");
    let clang = |then: &str| {
        format!(
            "clang-22 --target=spirv64 -O0 -c $OPTS \"$IN\" -o \"$OUT\" && {kferry} opt {then} \"$OUT\" -o \"$OUT\""
        )
    };
    let outcomes = [
        compile::programs(Vendor::Intel, &cc("-O2")),
        compile::generated(Vendor::Intel, &cc("-O2"), 0..options.programs),
        piglit::run(&piglit::Options::comparing(cc("-O2"), cc("-O0"), options.every)),
        piglit::run(&piglit::Options::comparing(clang("-O"), clang(""), options.every)),
    ];
    let errors: Vec<_> = outcomes.iter().filter_map(|outcome| Some(format!("{:#}", outcome.as_ref().err()?))).collect();
    ensure!(errors.is_empty(), "{}", errors.join("\n"));
    Ok(())
}
