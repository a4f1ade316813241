//! `cargo xtask compile`: `kferry cc` beside clang, spirv-val and the drivers' own compilers.

mod corpus;
mod generate;
mod runs;

use std::num::NonZeroUsize;

use anyhow::Result;

use crate::driver::{Vendor, compiler};
pub use generate::program;
pub use runs::{generated, programs, programs_where};

/// Check `kferry cc` against clang, spirv-val and real drivers.
#[derive(clap::Subcommand)]
pub enum Check {
    /// Real kernels and the tests' cases get clang's verdict, and spirv-val accepts the modules.
    Corpus {
        /// Take every Nth of hashcat's kernels.
        #[arg(long, value_name = "N", default_value = "25")]
        every: NonZeroUsize,
        /// Only the kernels under this folder, as OpenCL C 1.2.
        #[arg(long, value_name = "DIR")]
        folder: Option<std::path::PathBuf>,
    },
    /// Generated kernels give what they give with the driver's own compiler.
    Generated {
        #[arg(long, default_value = "intel")]
        driver: Vendor,
        #[arg(long, value_name = "N", default_value_t = 2000)]
        programs: u64,
        #[arg(long, value_name = "SEED", default_value_t = 0)]
        first: u64,
        /// Print the programs, and run nothing.
        #[arg(long)]
        print: bool,
    },
    /// The editable module writes back each real module as it was.
    Loading,
    /// The tests' programs, which check themselves, pass on a driver.
    Programs {
        #[arg(long, default_value = "intel")]
        driver: Vendor,
    },
}

pub fn run(check: &Check) -> Result<()> {
    match *check {
        Check::Corpus { every, ref folder } => corpus::compile(every.get(), folder.as_deref()),
        Check::Generated { programs, first, print: true, .. } => {
            (first..first + programs).for_each(|seed| print!("{}", program(seed)));
            Ok(())
        }
        Check::Generated { driver, programs, first, .. } => {
            generated(driver, &compiler(None)?, first..first + programs)
        }
        Check::Loading => corpus::load(),
        Check::Programs { driver } => programs(driver, &compiler(None)?),
    }
}
