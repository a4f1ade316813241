//! `cargo xtask llvm`: reading, writing and translating LLVM IR.

mod read;
mod spir;
mod spir_reference;
mod to_llvm;
mod to_spirv;

use anyhow::Result;

/// Check kferry's LLVM IR against LLVM, spirv-val and real drivers.
#[derive(clap::Subcommand)]
pub enum Check {
    #[command(subcommand)]
    Read(read::Check),
    #[command(subcommand)]
    Spir(spir::Check),
    #[command(subcommand)]
    ToLlvm(to_llvm::Check),
    #[command(subcommand)]
    ToSpirv(to_spirv::Check),
}

pub fn run(check: &Check) -> Result<()> {
    match check {
        Check::Read(check) => read::run(check),
        Check::Spir(check) => spir::run(check),
        Check::ToLlvm(check) => to_llvm::run(check),
        Check::ToSpirv(check) => to_spirv::run(check),
    }
}
