//! Ports Makefiles and CMake's files. As for sources, the result is the input plus edits.

mod cmake;
mod command_line;
mod flag_table;
mod flags;
mod groups;
mod libraries;
mod make;
mod paths;
mod script;
mod toolkit;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::markers::Markers;
use crate::project::Tree;
use crate::{File, Options, Ported};
use script::Script;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum System {
    Make,
    CMake,
    /// One that is only reported.
    Other,
}

/// A project's build files, and what each needs to know of the others.
#[derive(Default)]
pub struct BuildFiles {
    systems: FxHashMap<PathBuf, System>,
    makefiles: make::Makefiles,
    cmake: cmake::Definitions,
}

/// The build system that a file's name stands for.
pub fn system_of(path: &Path) -> Option<System> {
    let name = path.file_name()?.to_str()?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is = |word: &str, words: &[&str]| words.iter().any(|other| word.eq_ignore_ascii_case(other));
    let first_word = name.split(['.', '_', '-']).next()?;
    let is_prose_or_code = is(
        extension,
        &["c", "cc", "cpp", "cu", "cuh", "h", "hpp", "py", "md", "rst", "html", "bat", "o", "orig", "prehip"],
    );
    if name.starts_with("kferry_") || name.starts_with("._") || is_prose_or_code && name != "setup.py" {
        None
    } else if name == "CMakeLists.txt" || extension == "cmake" || stem.ends_with(".cmake") && extension == "in" {
        // A project's copy of CMake's own modules is no longer used.
        let is_copy = name.starts_with("FindCUDA.")
            || is(stem, &["FindCUDAToolkit", "select_compute_arch", "run_nvcc", "make2cmake", "parse_cubin"]);
        (!is_copy).then_some(System::CMake)
    } else if is(extension, &["sh", "bzl", "bazel", "pro", "pri", "vcxproj"])
        || ["setup.py", "meson.build", "configure.ac", "SConstruct", "SConscript", "BUILD", "xmake.lua"].contains(&name)
    {
        Some(System::Other)
    } else {
        let is_make = is(first_word, &["makefile", "gnumakefile"])
            || is(stem, &["make"]) && !extension.is_empty()
            || is(extension, &["mk", "mak", "make", "makefile"]);
        is_make.then_some(System::Make)
    }
}

impl BuildFiles {
    /// `read` takes a path in the tree.
    pub fn new(tree: &Tree, read: &dyn Fn(&Path) -> Option<Vec<u8>>) -> Self {
        let mut found = Self::default();
        let mut makefiles = Vec::new();
        for (path, system) in tree.paths().filter_map(|path| Some((path, system_of(path)?))) {
            found.systems.insert(path.to_owned(), system);
            match system {
                System::Make => makefiles.push(path),
                System::CMake => found.cmake.learn(&read(path).unwrap_or_default()),
                System::Other => {}
            }
        }
        found.makefiles = make::Makefiles::new(makefiles, tree, read);
        found.systems.extend(found.makefiles.paths().map(|path| (path.to_owned(), System::Make)));
        found
    }

    pub fn system(&self, path: &Path) -> Option<System> {
        self.systems.get(path).copied()
    }

    /// Ports the file at `path` in the tree, if it is a build file.
    pub fn port(&self, file: &File, path: &Path, tree: &Tree, options: &Options) -> Option<Ported> {
        let system = self.system(path)?;
        let script = Script::new(file.text, system);
        let mut job = BuildJob {
            script: &script,
            bytes: file.text,
            path,
            tree,
            options,
            markers: Markers::in_script(file.text),
            findings: Findings::default(),
        };
        let support = match system {
            System::Make => make::port(&mut job, &self.makefiles),
            System::CMake => cmake::port(&mut job, &self.cmake),
            System::Other => {
                report_other(&mut job);
                None
            }
        };
        let BuildJob { mut findings, markers, .. } = job;
        findings.needs = support;
        findings.obey(markers, options);
        Some(findings.finish(file.text))
    }
}

/// All that the rules know of one build file, and what they have found.
struct BuildJob<'a> {
    script: &'a Script,
    bytes: &'a [u8],
    /// In the tree.
    path: &'a Path,
    tree: &'a Tree,
    options: &'a Options,
    markers: Markers,
    findings: Findings,
}

impl BuildJob<'_> {
    fn replace(&mut self, span: script::Span, text: impl Into<String>) {
        let text = text.into();
        if self.script.text[span.clone()] != text {
            self.findings.edits.replace(span, text.into_bytes());
        }
    }

    fn require(&mut self, library: libraries::Library, span: &script::Span) {
        self.findings.require(library.package.or(library.file).unwrap_or_default(), span.start);
    }

    fn is_off(&self, span: &script::Span) -> bool {
        self.markers.off_around(span.start).is_some()
    }

    /// A part of the file as the edits so far make it.
    fn edited(&self, span: script::Span) -> Vec<u8> {
        self.findings.edits.edited(self.bytes, span)
    }
}

fn report_other(job: &mut BuildJob) {
    let text = &job.script.text;
    let is_code = |at: usize| !text[job.script.line_start(at)..at].trim_start().starts_with('#');
    let clues = ["nvcc", "CUDAExtension", "-lcudart", "CudaCompile", "cuda_library", "'cuda'"];
    let first = clues.iter().filter_map(|clue| text.match_indices(clue).find(|found| is_code(found.0))).min();
    // Visual Studio's files beside a Makefile are for Windows alone.
    let has_other =
        || ["Makefile", "CMakeLists.txt"].iter().any(|name| job.tree.find(job.path, Path::new(name)).is_some());
    if let Some((at, clue)) = first.filter(|&(_, clue)| clue != "CudaCompile" || !has_other()) {
        job.findings.warn(
            "build-construct",
            at..at + clue.len(),
            "this file builds with CUDA, and kferry ports only Make and CMake",
            "Compile with hipcc, link with -lamdhip64, and give host files -D__HIP_PLATFORM_AMD__.",
        );
    }
}

/// The rows of a table in `data/`: the section, the words before and after the arrow, and the warning.
fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str, &'static str, Option<&'static str>)> {
    let mut section = "";
    table.lines().filter(|line| !line.starts_with('#')).filter_map(move |line| {
        if let Some(name) = line.strip_prefix('[') {
            section = name.trim_end_matches(']');
        }
        let (left, right) = line.split_once(" ->")?;
        let (right, warning) = right.split_once(" | ").map_or((right, None), |(right, warning)| (right, Some(warning)));
        Some((section, left, right.trim(), warning))
    })
}
