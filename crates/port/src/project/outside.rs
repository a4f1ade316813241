//! Headers that the project includes and does not hold. They stay CUDA's, if they are.

use std::path::Path;

use crate::findings::Findings;
use crate::job::Job;
use crate::rewrites::includes;
use crate::source::DirectiveKind;

/// Headers of the system, which many programs include with quotes.
const SYSTEM: &str = "assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h float.h getopt.h inttypes.h \
    limits.h locale.h malloc.h math.h memory.h mpi.h omp.h pthread.h setjmp.h signal.h stdarg.h stdbool.h stddef.h \
    stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h wchar.h windows.h";
/// Folders of ROCm and of the graphics system, and of libraries that ROCm has under the same name.
const FOLDERS: &[&str] = &["GL/", "CL/", "thrust/", "hip", "roc", "rccl/", "miopen/"];

pub fn is_system(header: &[u8]) -> bool {
    header.starts_with(b"sys/") || (header.ends_with(b".h") && SYSTEM.split(' ').any(|name| name.as_bytes() == header))
}

/// Reports those that are missing, and notes the rest for [`super::FileFacts`].
pub fn check(job: &Job, findings: &mut Findings) {
    let (source, Some((project, path))) = (job.source, job.file.project) else { return };
    for &at in &job.mentions.headers {
        let Some((name, is_quoted)) = source.header(at) else { continue };
        let leaves_tree =
            name.starts_with(b"..") && project.tree.is_outside(path, Path::new(&*String::from_utf8_lossy(name)));
        if project.tree.has_name(name) && !leaves_tree {
            let name = String::from_utf8_lossy(name);
            let find = |name: &str| project.tree.find_number(path, Path::new(name));
            // A folder in the name may be one that only the build or the installation has.
            let without_folder = || name.rsplit_once('/').filter(|_| is_quoted).and_then(|(_, last)| find(last));
            findings.facts.includes.extend(find(&name).or_else(without_folder));
            continue;
        }
        // With angle brackets, only the name can tell a header of CUDA code from a library's.
        let is_cuda = name.ends_with(b".cuh") || name.starts_with(b"helper_") || name.starts_with(b"cutil");
        if !(is_quoted && name.contains(&b'.') || is_cuda || leaves_tree) {
            continue;
        }
        let name = String::from_utf8_lossy(name);
        let is_generated = || {
            [".in", ".cmake", ".cmake.in"].iter().any(|end| project.tree.has_name(format!("{name}{end}").as_bytes()))
        };
        let is_known = includes::sdk_header(job, at).is_some()
            || is_system(name.as_bytes())
            || FOLDERS.iter().any(|folder| name.starts_with(folder) && name.contains('/'))
            || job.options.extra_headers.values().any(|target| *target == name)
            || name.ends_with(crate::HELPER_NAME);
        // A search path can lead back in from where the includer's own folder does not.
        let is_found = || leaves_tree && !is_quoted && project.tree.has_name(name.as_bytes());
        let is_included = source.directive_of(at).is_some_and(|directive| directive.kind == DirectiveKind::Include);
        if is_included && !is_known && !is_generated() && !is_found() {
            findings.warn(
                "outside-header",
                source.span(at),
                format!("`{name}` is not in the tree, so it is not ported"),
                "If it uses CUDA, port a directory that holds it too.",
            );
        }
    }
}
