//! The flags that choose between SPIR-V and SPIR 1.2, and between a binary and text.

use anyhow::Result;
use kferry_bridge::{Builtins, to_llvm, to_spir};

use crate::batch::Job;

#[derive(clap::Args)]
#[group(id = "format")]
#[command(next_help_heading = "Output")]
pub struct Flags {
    /// SPIR-V, or SPIR 1.2, which is LLVM 3.2's bitcode
    #[arg(long, value_name = "FORMAT", value_parser = ["spirv", "spir"], overrides_with_all = ["emit_llvm", "emit_llvm_bc"])]
    emit: Option<String>,
    /// The same as --emit spir
    #[arg(long, overrides_with = "emit_llvm")]
    emit_llvm_bc: bool,
    /// SPIR 1.2 as LLVM's text; with -c as bitcode
    #[arg(long)]
    emit_llvm: bool,
    /// Write text: SPIR-V's assembly, or LLVM's
    #[arg(short = 'S')]
    writes_text: bool,
    #[arg(short = 'c', hide = true)]
    makes_object: bool,
}

impl Flags {
    pub fn is_spir(&self) -> bool {
        self.emit_llvm || self.emit_llvm_bc || self.emit.as_deref() == Some("spir")
    }

    fn is_text(&self) -> bool {
        self.writes_text || (self.emit_llvm && !self.makes_object)
    }

    pub fn extension(&self) -> &'static str {
        match (self.is_spir(), self.is_text()) {
            (true, true) => "ll",
            (true, false) => "bc",
            (false, true) => "spvasm",
            (false, false) => "spv",
        }
    }

    pub fn write(&self, job: &Job, module: &kferry_ir::Module, is_shaped_for_spir: bool) -> Result<()> {
        if is_shaped_for_spir {
            job.write_llvm(&to_spir(module)?, self.is_text())
        } else if self.is_spir() {
            job.write_llvm(&to_llvm(module, Builtins::OpenCl2_0)?, self.is_text())
        } else {
            job.write_module(&module.to_words()?, self.is_text())
        }
    }
}
