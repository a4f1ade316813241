//! Ports CUDA source to HIP, with no CUDA SDK and no compiler.
//!
//! The output is the input plus a list of edits. What cannot be decided from the tokens gets a warning.
//!
//! ```
//! use kferry_port::{File, Options, port};
//!
//! let cuda = b"#include <cuda_runtime.h>\nvoid end(void *p) { cudaFree(p); }\n";
//! let ported = port(&File::new("end.cu".as_ref(), cuda), &Options::default())?;
//! assert_eq!(ported.text, b"#include <hip/hip_runtime.h>\nvoid end(void *p) { hipFree(p); }\n");
//! assert!(ported.warnings.is_empty());
//! # Ok::<(), kferry_port::Diagnostic>(())
//! ```

mod branches;
mod edits;
mod file;
mod findings;
mod hazards;
mod job;
mod limits;
mod mentions;
mod options;
mod release;
mod rewrites;
mod source;
mod statistics;
mod table;

pub use edits::Edit;
pub use file::File;
pub use kferry_base::Diagnostic;
pub use kferry_lex::MAX_SOURCE_BYTES;
pub use options::{MacroSetting, Options};
pub use release::Rocm;
pub use statistics::{Reference, Statistics};

/// The result for one file.
#[non_exhaustive]
pub struct Ported {
    pub text: Vec<u8>,
    /// What made `text` of the input: in order, and not overlapping.
    pub edits: Vec<Edit>,
    /// In the order of their places in the input.
    pub warnings: Vec<Diagnostic>,
    pub statistics: Statistics,
}

/// Ports one file. It fails only on what is not C++ text, or is past a limit.
pub fn port(file: &File, options: &Options) -> Result<Ported, Diagnostic> {
    let source = source::Source::new(file.text)?;
    let job = job::Job::new(&source, file, options);
    let mut findings = findings::Findings::default();
    for rule in rewrites::ALL.iter().chain(hazards::ALL) {
        rule(&job, &mut findings);
    }
    Ok(findings.finish(file.text))
}
