//! Ports the paths and program names in one word.

use std::path::Path;

use super::command_line::{Context, Variables};
use super::libraries::{self, Counterpart};
use super::script::{Script, Span};
use super::toolkit::{self, Place};
use super::{BuildJob, System};

pub struct ToolkitPath {
    pub place: Place,
    /// The part that names the place.
    span: Span,
    /// It is a variable alone, which is ported where it is set.
    is_variable: bool,
}

/// Each path in a word, as in `-L/a`, `-Wl,-rpath,/a` and `PATH=/a:/b`.
pub fn paths_in(script: &Script, word: &Span) -> Vec<Span> {
    let lists = script.split(script.bare(word), ",").into_iter().flat_map(|part| script.split(part, "\\,"));
    let lists = lists.flat_map(|part| script.split(part, "="));
    let parts = lists.flat_map(|part| script.split(part, ":"));
    let without_flag = |part: Span| {
        let flag = ["-I", "-L", "-isystem", "-R", "@"].into_iter().find(|flag| script.get(&part).starts_with(flag));
        script.bare(&(part.start + flag.map_or(0, str::len)..part.end))
    };
    parts.map(without_flag).filter(|path| !path.is_empty()).collect()
}

pub fn find_toolkit_path(script: &Script, path: Span, variables: &dyn Variables) -> Option<ToolkitPath> {
    let (start, length) = match script.reference_end(path.start, path.end) {
        Some(end) => (variables.place(script.get(&script.inside(&(path.start..end))?))?, end - path.start),
        None => (Place::Root, toolkit::root_length(script.get(&path))?),
    };
    let rest = &script.get(&path)[length..];
    let (place, more) = if start == Place::Root { toolkit::place(rest) } else { (start, 0) };
    let is_variable = more == 0 && script.get(&path).starts_with('$');
    Some(ToolkitPath { place, span: path.start..(path.start + length + more).min(path.end), is_variable })
}

/// Where the last part of a path begins, after its folders and any variable such as `$(QUIET)`.
pub fn file_name(script: &Script, path: &Span) -> Span {
    let ends_folder = |piece: &Span| piece.len() > 2 || script.get(piece) == "/";
    script.pieces(path.clone()).filter(ends_folder).last().map_or(path.start, |piece| piece.end)..path.end
}

/// Skips a variable that holds `@` or nothing, as in `$(QUIET)$(NVCC)` and `$(QUIET)nvcc`.
pub fn after_quiet(script: &Script, program: Span) -> Span {
    let is_whole = |&end: &usize| script.get(&(end..program.end)).starts_with(['$', 'n']);
    script.reference_end(program.start, program.end).filter(is_whole).unwrap_or(program.start)..program.end
}

impl BuildJob<'_> {
    pub(super) fn port_path(&mut self, word: &Span, context: Context) {
        let script = self.script;
        for path in paths_in(script, word) {
            let name = file_name(script, &path);
            let found = find_toolkit_path(script, path.clone(), context.variables);
            if matches!(script.get(&name), "nvcc" | "nvcc.exe") {
                // A folder of the user's choice holds nvcc, and not hipcc.
                let is_placed = script.get(&path).contains('/');
                let (span, folder) = if is_placed {
                    (after_quiet(script, path), self.folder(Place::Bin) + "/")
                } else {
                    (name, String::new())
                };
                self.replace(span, folder + "hipcc");
                continue;
            }
            if toolkit::TOOLS.contains(&script.get(&name)) {
                let message = format!("`{}` is NVIDIA's, and stays", script.get(&name));
                let advice = "ROCm has rocprof, rocgdb, roc-obj and rocm-smi, which take other arguments.";
                self.findings.warn("build-construct", name, message, advice);
                continue;
            }
            self.port_library_file(&name, found.is_some() || name == path);
            if found
                .as_ref()
                .is_some_and(|found| found.place == Place::Include && script.get(&(found.span.end..path.end)).len() > 1)
            {
                let message = format!("`{}` is among CUDA's headers, and ROCm's have other names", script.get(&path));
                self.findings.warn("build-library", path.clone(), message, "Name HIP's header, or do without it.");
            }
            match found {
                Some(ToolkitPath { is_variable: true, .. }) | None => {}
                Some(ToolkitPath { place: Place::Samples, .. }) => self.findings.warn(
                    "outside-header",
                    path,
                    "these are NVIDIA's samples, outside the tree, so their headers are not ported",
                    "Copy the headers that you use into the project, and port again.",
                ),
                Some(ToolkitPath { place: Place::Other, .. }) => {
                    libraries::report_missing(self, path, "Remove this folder, or name its counterpart.")
                }
                Some(ToolkitPath { place, span, .. }) => self.replace(span, self.folder(place)),
            }
        }
    }

    /// A name such as `libcudart.so.12`.
    fn port_library_file(&mut self, name: &Span, is_sure: bool) {
        let Some((stem, extension)) = self.script.get(name).strip_prefix("lib").and_then(|rest| rest.split_once('.'))
        else {
            return;
        };
        // A project may build a libcuda.a of its own.
        if extension.starts_with("so") && is_sure || extension == "a" && stem.ends_with("_static") || stem == "cudart" {
            match libraries::find_file(stem, self.options) {
                Some(Counterpart::Library(library)) => {
                    self.replace(name.clone(), format!("lib{}.so", library.file.unwrap_or_default()))
                }
                Some(Counterpart::Missing(advice)) => libraries::report_missing(self, name.clone(), advice),
                Some(Counterpart::Unneeded) | None => {}
            }
        }
    }

    fn folder(&self, place: Place) -> String {
        let (variable, rest) = folder_in_rocm(place);
        if self.script.system == System::Make {
            format!("$({variable}){rest}")
        } else {
            format!("${{{variable}}}{rest}")
        }
    }

    /// Reports a folder of headers that lies outside the tree.
    pub(super) fn report_if_outside(&mut self, path: &Span) {
        let text = self.script.value(path);
        let here = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/", "$(CURDIR)/"];
        let relative = here.iter().find_map(|start| text.strip_prefix(start)).unwrap_or(text);
        // A fragment's paths count from the file that includes it.
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if matches!(&*name, "makefile" | "gnumakefile" | "cmakelists.txt")
            && self.tree.is_outside(self.path, Path::new(relative))
        {
            let message = format!("`{text}` is outside the tree, so its headers are not ported");
            self.findings.warn(
                "outside-header",
                path.clone(),
                message,
                "If they use CUDA, port a directory that holds both.",
            );
        }
    }
}

/// The variable that leads to a place in ROCm, and the rest of the way.
pub fn folder_in_rocm(place: Place) -> (&'static str, &'static str) {
    match place {
        Place::Bin => ("ROCM_PATH", "/bin"),
        Place::Include => ("ROCM_PATH", "/include"),
        Place::Lib => ("ROCM_LIB", ""),
        _ => ("ROCM_PATH", ""),
    }
}
