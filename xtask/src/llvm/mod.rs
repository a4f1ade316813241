//! `cargo xtask llvm`: reading, writing and translating LLVM IR.

mod to_spirv;

use anyhow::Result;

/// Check kferry's LLVM IR against LLVM, spirv-val and real drivers.
#[derive(clap::Subcommand)]
pub enum Check {
    #[command(subcommand)]
    ToSpirv(to_spirv::Check),
}

pub fn run(check: &Check) -> Result<()> {
    match check {
        Check::ToSpirv(check) => to_spirv::run(check),
    }
}
