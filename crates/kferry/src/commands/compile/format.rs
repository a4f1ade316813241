//! The flags that choose between SPIR-V and SPIR 1.2, and between a binary and text.

use anyhow::Result;
use kferry_base::{Diagnostic, Severity};
use kferry_bridge::{Builtins, spir_faults, to_llvm, to_spir};

use crate::batch::Job;
use crate::loaded::Rendered;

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

    /// Gives a warning, if there is one.
    pub fn write(&self, job: &Job, module: &kferry_ir::Module, settings: &kferry_opencl::Options) -> Result<String> {
        if !self.is_spir() {
            return job.write_module(&module.to_words()?, self.is_text()).map(|()| String::new());
        }
        let (translated, fault) = if settings.for_spir {
            let translated = to_spir(module)?;
            let fault = spir_faults(&translated).into_iter().next().map(|fault| fault.message);
            (translated, fault)
        } else {
            (
                to_llvm(module, Builtins::OpenCl2_0)?,
                Some(format!("the source needs OpenCL C {}", settings.target.standard)),
            )
        };
        let warning = fault.map(|fault| not_spir(job, &fault, settings)).transpose()?;
        job.write_llvm(&translated, self.is_text()).map(|()| warning.unwrap_or_default())
    }
}

/// Drivers often take such a module all the same. `-w` does not hide this, since hosts pass it out of habit.
fn not_spir(job: &Job, fault: &str, settings: &kferry_opencl::Options) -> Result<String> {
    let mut diagnostic = Diagnostic::warning("not-spir", format!("the output is LLVM IR, but not SPIR 1.2: {fault}"));
    let mut warnings = settings.warnings.clone();
    warnings.are_hidden = false;
    match warnings.apply(&mut diagnostic) {
        true if diagnostic.severity == Severity::Error => {
            Err(Rendered::new(&[diagnostic], &job.input_name(), &[]).into())
        }
        true => Ok(kferry_base::render(&[diagnostic], &job.input_name(), &[])),
        false => Ok(String::new()),
    }
}
