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
mod buildfiles;
mod codes;
mod edits;
mod file;
mod findings;
mod hazards;
mod intrinsics;
mod job;
mod limits;
mod mappings;
mod markers;
mod mentions;
mod options;
mod project;
mod release;
mod requirements;
mod rewrites;
mod source;
mod statistics;
mod stricter;
mod support;
mod table;

pub use codes::{Code, Impact};
pub use edits::Edit;
pub use file::File;
pub use intrinsics::{HELPER_NAME, HELPER_TEXT, LaneFacts, LanePlan};
pub use kferry_base::Diagnostic;
pub use kferry_lex::MAX_SOURCE_BYTES;
pub use options::{MacroSetting, Options, Rewrites};
pub use project::{FileFacts, Insight, Project};
pub use release::Rocm;
pub use requirements::Requirement;
pub use statistics::{Reference, Statistics};
pub use support::{
    Document, RocTables, TableFormat, TableRows, counterpart, describe, perl_script, python_map, support_tables,
};

/// The result for one file.
#[non_exhaustive]
pub struct Ported {
    pub text: Vec<u8>,
    /// What made `text` of the input: in order, and not overlapping.
    pub edits: Vec<Edit>,
    /// In the order of their places in the input.
    pub warnings: Vec<Diagnostic>,
    pub statistics: Statistics,
    /// Empty unless the file is in a project.
    pub requirements: Vec<Requirement>,
    /// `text` has come to use this file, which the caller must put at the top of the project.
    pub needs: Option<SuppliedFile>,
    pub facts: FileFacts,
}

/// A file that porting adds to a project.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SuppliedFile {
    pub name: &'static str,
    pub text: &'static str,
}

/// Ports one file. It fails only on what is not C++ text, or is past a limit.
pub fn port(file: &File, options: &Options) -> Result<Ported, Diagnostic> {
    if let Some(ported) = file.project.and_then(|(project, path)| project.port_build_file(file, path, options)) {
        return Ok(ported);
    }
    let source = source::Source::new(file.text)?;
    let mut job = job::Job::new(&source, file, options);
    let mut findings = findings::Findings::default();
    mappings::claim(&mut job, &mut findings);
    project::outside::check(&job, &mut findings);
    project::c_headers::check(&job, &mut findings);
    requirements::check(&job, &mut findings);
    stricter::claim(&mut job, &mut findings);
    let claims = intrinsics::Claims::new(&mut job, &mut findings);
    for rule in rewrites::ALL.iter().chain(hazards::ALL) {
        rule(&job, &mut findings);
    }
    claims.finish(&job, &mut findings);
    findings.facts.note_names(&file.insight.own_names, job.mentions.keys, job.mentions.definitions);
    findings.obey(job.markers, options);
    Ok(findings.finish(file.text))
}
