//! `cargo xtask llvm to-spirv`: `kferry llvm` beside spirv-val, LLVM's own code generator and Intel's driver.

mod cases;
mod modules;
mod operations;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::driver::Vendor;
use crate::{compile, peers, piglit};

/// Check the translation of LLVM IR to SPIR-V.
#[derive(clap::Subcommand)]
pub enum Check {
    /// Real modules are translated, as bitcode and as text, and spirv-val accepts the results.
    Modules {
        /// The bitcode under this folder, in place of the corpus.
        #[arg(long, value_name = "DIR")]
        folder: Option<PathBuf>,
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
    /// Generated operations on odd types give on Intel's driver what they give through lli.
    Operations {
        /// Each has 50 operations.
        #[arg(long, value_name = "N", default_value_t = 200)]
        programs: u64,
        #[arg(long, value_name = "SEED", default_value_t = 0)]
        first: u64,
    },
    /// The compiler's self-checking programs and generated kernels run right through each clang.
    Kernels {
        #[command(flatten)]
        clangs: Clangs,
        /// So many generated kernels.
        #[arg(long, value_name = "N", default_value_t = 200)]
        programs: u64,
    },
    /// piglit's tests pass through each clang wherever they pass through llvm-spirv 15 or llc 22.
    Piglit {
        #[command(flatten)]
        clangs: Clangs,
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
}

#[derive(clap::Args)]
pub struct Clangs {
    /// Versions of clang.
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "15,22")]
    clang: Vec<u32>,
    #[arg(long, value_name = "FLAGS", default_value = "-O2", allow_hyphen_values = true)]
    flags: String,
}

impl Clangs {
    /// Runs `check` with each version and a shell command that compiles through it and `kferry llvm`.
    fn each(&self, check: impl Fn(u32, String) -> Result<()>) -> Result<()> {
        let translator = format!("'{}' llvm", peers::kferry()?.display());
        let failures = self.clang.iter().filter(|&&version| {
            println!("clang {version} {}", self.flags);
            check(version, self.command(version, &translator)).inspect_err(|error| println!("{error:#}")).is_err()
        });
        let failures: Vec<_> = failures.collect();
        ensure!(failures.is_empty(), "it failed through clang {failures:?}");
        Ok(())
    }

    fn command(&self, version: u32, translator: &str) -> String {
        let clang = format!("clang-{version} -target spir64 -cl-std=CL1.2 {} -c -emit-llvm $OPTS", self.flags);
        format!(
            "{clang} \"$IN\" -o \"$OUT.bc\" && {translator} \"$OUT.bc\" -o \"$OUT\"; code=$?; rm -f \"$OUT.bc\"; exit $code"
        )
    }
}

pub fn run(check: &Check) -> Result<()> {
    match check {
        Check::Modules { folder, every } => modules::run(folder.as_deref(), every.get()),
        &Check::Operations { programs, first } => operations::run(first..first + programs),
        Check::Kernels { clangs, programs } => clangs.each(|_, ours| {
            let checked = compile::programs(Vendor::Intel, &ours);
            compile::generated(Vendor::Intel, &ours, 0..*programs).and(checked)
        }),
        Check::Piglit { clangs, every } => clangs.each(|version, ours| {
            let peer = if version <= 15 { "llvm-spirv-15" } else { "llc-22 -mtriple=spirv64 -filetype=obj" };
            piglit::run(&piglit::Options::comparing(ours, clangs.command(version, peer), *every))
        }),
    }
}
