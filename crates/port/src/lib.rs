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
//!
//! A Makefile or a CMake file is ported as part of a [`Project`].
//!
//! ```
//! use kferry_port::{File, Options, Project, port};
//!
//! let (path, text) = ("CMakeLists.txt".as_ref(), b"target_link_libraries(app CUDA::cublas)\n");
//! let project = Project::new(vec!["CMakeLists.txt".into()], &|_| Some(text.to_vec()));
//! let ported = port(&File::new(path, text).in_project(&project, path), &Options::default())?;
//! assert!(ported.text.ends_with(b"target_link_libraries(app roc::hipblas)\n"));
//! assert_eq!(ported.requirements[0].name, "hipblas");
//! assert_eq!(ported.needs.map(|file| file.name), Some("kferry_hip.cmake"));
//! # Ok::<(), kferry_port::Diagnostic>(())
//! ```
//!
//! [`port`] judges each source alone. Only the `kferry port` command shares a project's own names and its warp size
//! between the sources.

#![warn(missing_docs)]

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
pub use kferry_base::Diagnostic;
pub use kferry_lex::MAX_SOURCE_BYTES;
pub use options::{MacroSetting, Options, Rewrites};
pub use project::Project;
pub use release::Rocm;
pub use requirements::Requirement;
pub use support::counterpart;
// For the `kferry` command alone: its rounds over a tree, HIPIFY's statistics, and the generators.
#[doc(hidden)]
pub use {
    intrinsics::{HELPER_NAME, HELPER_TEXT, LaneFacts, LanePlan},
    project::{FileFacts, Insight},
    statistics::{Reference, Statistics},
    support::{Document, RocTables, TableFormat, TableRows, describe, perl_script, python_map, support_tables},
};

/// The result for one file.
#[non_exhaustive]
pub struct Ported {
    /// The ported file.
    pub text: Vec<u8>,
    /// What made `text` of the input: in order, and not overlapping.
    pub edits: Vec<Edit>,
    /// In the order of their places in the input.
    pub warnings: Vec<Diagnostic>,
    #[doc(hidden)]
    pub statistics: Statistics,
    /// The packages that the file asks for. Empty unless it is in a project.
    pub requirements: Vec<Requirement>,
    /// `text` has come to use this file, which the caller must put at the top of the project.
    pub needs: Option<SuppliedFile>,
    #[doc(hidden)]
    pub facts: FileFacts,
}

/// A file that porting adds to a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SuppliedFile {
    /// Its name, at the top of the project or beside a file that is in none.
    pub name: &'static str,
    /// Its content.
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
