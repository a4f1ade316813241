//! `cargo xtask opt`: `kferry opt` beside spirv-opt, spirv-val and a Vulkan driver.

mod corpus;
mod generate;
mod generated;
mod inputs;
mod kernels;
mod lavapipe;
mod optimizer;
mod size;

use anyhow::Result;

use optimizer::{Choice, Optimizer};

/// Check `kferry opt`. The peers' answers, and the files of what fails, are kept in target/opt.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    check: Check,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Subcommand)]
enum Check {
    /// spirv-val accepts what each recipe and each pass makes of real modules.
    Corpus(corpus::Options),
    /// Generated compute shaders give the same results on lavapipe before and after.
    Generated(generated::Options),
    /// Piglit's tests, the compiler's and generated kernels pass on Intel's driver when optimized.
    Kernels(kernels::Options),
    /// The outputs are as small as spirv-opt's.
    Size(size::Options),
}

pub fn run(options: &Options) -> Result<()> {
    let optimizer = Optimizer::chosen(&options.choice)?;
    match &options.check {
        Check::Corpus(options) => corpus::run(options, &optimizer),
        Check::Generated(options) => generated::run(options, &optimizer),
        Check::Kernels(options) => kernels::run(options, &optimizer),
        Check::Size(options) => size::run(options, &optimizer),
    }
}
