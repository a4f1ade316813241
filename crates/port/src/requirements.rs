//! What must be installed besides HIP for the result to build. The code that needs it is fine, so it gets no warning.

use crate::findings::Findings;
use crate::job::Job;
use crate::rewrites::includes;

/// A library or a CMake package that a file of a project asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirement {
    /// As `find_package` takes it, such as `hipblas` or `MPI`.
    pub name: String,
    /// The first line of the input that asks for it, counted from 1.
    pub line: usize,
}

/// The packages of ROCm that have a folder of headers under their own name.
const FOLDERS: &str = "hipblas hipblaslt hipcub hipfft hiprand hipsolver hipsparse hiptensor miopen rccl rocblas rocrand \
    rocsolver rocsparse roctracer";

/// Notes those that a source's includes show.
pub fn check(job: &Job, findings: &mut Findings) {
    for &at in job.mentions.headers.iter().filter(|_| job.file.project.is_some()) {
        if let Some(package) = includes::ported_name(job, at).and_then(package_of) {
            findings.require(package, job.source.span(at).start);
        }
    }
}

fn package_of(header: &[u8]) -> Option<&'static str> {
    match &header[..memchr::memchr(b'/', header).unwrap_or(header.len())] {
        b"thrust" => Some("rocthrust"),
        b"mpi.h" => Some("MPI"),
        b"GL" if header == b"GL/glew.h" => Some("GLEW"),
        b"GL" if header.ends_with(b"glut.h") => Some("GLUT"),
        b"GLFW" => Some("glfw3"),
        folder @ [b'h' | b'm' | b'r', ..] => FOLDERS.split(' ').find(|name| name.as_bytes() == folder),
        _ => None,
    }
}
