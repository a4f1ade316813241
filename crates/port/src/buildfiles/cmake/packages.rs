//! The commands that find CUDA, and the names of its libraries.

use super::commands::Command;
use super::{Porter, names};
use crate::buildfiles::libraries::{self, Counterpart, Library};
use crate::buildfiles::script::Span;

impl Porter<'_, '_> {
    /// `project`, `enable_language` and `check_language`.
    pub(super) fn port_languages(&mut self, command: &Command) {
        let script = self.job.script;
        let is_project = command.name == "project";
        let languages = command.arguments.iter().skip(usize::from(is_project));
        for word in languages.filter(|word| script.value(word) == "CUDA") {
            // ROCm's packages test the C++ compiler.
            let lacks_cxx = is_project && command.position(script, "CXX").is_none();
            if lacks_cxx {
                self.job.findings.edits.prefix(word.start, b"CXX ");
            }
            self.job.replace(script.bare(word), "HIP");
        }
    }

    /// `find_package` and `find_dependency`.
    pub(super) fn port_find(&mut self, command: &Command) {
        let script = self.job.script;
        let Some(package) = command.arguments.first() else { return };
        let name = script.value(package);
        let kept: Vec<_> =
            ["QUIET", "REQUIRED"].into_iter().filter(|word| command.position(script, word).is_some()).collect();
        let all = package.start..command.arguments[command.arguments.len() - 1].end;
        let with_package = |package: &str| [&[package][..], &kept].concat().join(" ");
        match name {
            "CUDA" if command.name == "find_package" && !self.is_template => {
                self.job.replace(command.name_span.clone(), "kferry_find_hip");
                self.job.replace(all, kept.join(" "));
                if self.function_depth > 0 && !self.definitions.enables_cuda {
                    self.report(
                        command.name_span.clone(),
                        "HIP cannot be enabled inside a function",
                        "Make the function a macro.",
                    );
                }
            }
            "CUDA" | "CUDAToolkit" => self.job.replace(all, with_package("hip")),
            _ => match libraries::find(name, self.job.options) {
                Some(Counterpart::Library(Library { package: Some(package), .. }))
                    if ["Thrust", "CUB"].contains(&name) =>
                {
                    self.job.findings.require(package, all.start);
                    self.job.replace(all, with_package(package));
                }
                Some(Counterpart::Library(Library { package: Some(hip), target, .. })) => {
                    let message = format!("`{name}` is found by a module that kferry cannot port");
                    self.job.findings.warn(
                        "build-library",
                        package.clone(),
                        message,
                        &format!("Write find_package({hip}), and link {target}."),
                    );
                }
                Some(Counterpart::Missing(advice)) => libraries::report_missing(self.job, package.clone(), advice),
                _ if name == "Threads" || name.contains(['$', '@']) => {}
                _ => self.job.findings.require(name, package.start),
            },
        }
    }

    /// FindCUDA's commands. It tells whether the command was one, and needs nothing more.
    pub(super) fn port_legacy_command(&mut self, command: &Command) -> bool {
        let script = self.job.script;
        if self.definitions.commands.contains(&command.name) {
            return false;
        }
        let (name, first) = (command.name_span.clone(), command.argument(script, 0));
        match command.name.as_str() {
            "include" if first == "FindCUDA" => self.job.replace(command.span(), "kferry_find_hip()"),
            "include" if first.contains("select_compute_arch") => self.disable(command, "CMake finds AMD's GPUs"),
            "cuda_build_clean_target" => self.disable(command, "CMake tracks the dependencies"),
            "cuda_select_nvcc_arch_flags" | "cuda_detect_installed_gpus" => {
                self.job.replace(command.span(), format!("set({first} \"\")"))
            }
            "cuda_add_cublas_to_target" | "cuda_add_cufft_to_target" => {
                let library = command.name.split('_').nth(2).unwrap_or_default();
                if let Some(Counterpart::Library(library)) = libraries::find(library, self.job.options) {
                    self.job.require(library, &name);
                    self.job.replace(name, "kferry_hip_link");
                    self.job.findings.edits.prefix(command.end - 1, format!(" {}", library.target).into_bytes());
                    self.packages.extend(library.package);
                }
            }
            "thrust_create_target" => {
                self.job.replace(command.span(), format!("add_library({first} ALIAS roc::rocthrust)"));
            }
            "cuda_compile_ptx"
            | "cuda_compile_cubin"
            | "cuda_compile_fatbin"
            | "cuda_link_separable_compilation_objects" => {
                self.report(
                    name,
                    "this command of FindCUDA has no counterpart, and stays",
                    "Write a custom command that runs `hipcc --genco`.",
                );
            }
            other => {
                let renamed = match other {
                    "cuda_include_directories" => "include_directories",
                    "cuda_add_executable" => "kferry_hip_add_executable",
                    "cuda_add_library" => "kferry_hip_add_library",
                    "cuda_compile" => "kferry_hip_compile",
                    "cuda_wrap_srcs" => "kferry_hip_wrap_sources",
                    _ => return false,
                };
                self.job.replace(name, renamed);
                return false;
            }
        }
        true
    }

    /// The libraries that a command names by their files' names alone, as in `target_link_libraries(app cudart)`.
    pub(super) fn port_bare_libraries(&mut self, command: &Command) {
        let script = self.job.script;
        let written = command.written(script);
        let first = match (command.name.as_str(), written) {
            ("link_libraries", _) => 0,
            ("target_link_libraries" | "find_library", _) => 1,
            ("set" | "list", Some(index)) if command.argument(script, index).to_ascii_uppercase().contains("LIB") => {
                index + 1
            }
            _ => return,
        };
        let words = command
            .arguments
            .iter()
            .skip(first)
            .take_while(|word| !["HINTS", "PATHS", "PATH_SUFFIXES", "CACHE"].contains(&script.get(word)));
        let mut is_dropped = vec![false; command.arguments.len()];
        for (index, word) in (first..).zip(words) {
            let name = script.value(word);
            // `set(LIB_NAME cuda)` is more likely a name for the project's own.
            let is_name = written.is_some() && name == "cuda" && command.name == "set" && command.arguments.len() == 2;
            let is_search = command.name == "find_library";
            let is_target = !is_search && self.definitions.targets.contains(name);
            match libraries::find_file(name, self.job.options).filter(|_| !is_name && !is_target) {
                Some(Counterpart::Library(library)) if is_search => {
                    self.job.require(library, word);
                    self.job.replace(script.bare(word), library.file.unwrap_or_default());
                }
                Some(Counterpart::Unneeded) => is_dropped[index] = !is_search,
                Some(counterpart) => self.link(script.bare(word), counterpart),
                None => {}
            }
        }
        self.job.drop_words(&command.arguments, &is_dropped);
    }

    /// A name such as `CUDA::cublas`, `Thrust::Thrust` or `CUDA_curand_LIBRARY`.
    pub(super) fn counterpart(&self, name: &str) -> Option<Counterpart> {
        let options = self.job.options;
        match name.split_once("::") {
            _ if self.definitions.targets.contains(name) || self.definitions.variables.contains_key(name) => None,
            Some(("CUDA", library)) => {
                libraries::find(library, options).or(Some(Counterpart::Missing("Link what takes its place.")))
            }
            Some(("Thrust" | "CUB" | "CCCL", library)) => libraries::find(library, options),
            _ => libraries::find(names::library(name)?, options),
        }
    }

    pub(super) fn link(&mut self, span: Span, counterpart: Counterpart) {
        match counterpart {
            Counterpart::Library(library) => {
                self.job.require(library, &span);
                self.job.replace(span, library.target);
                self.packages.extend(library.package);
            }
            Counterpart::Unneeded => {
                self.job.replace(span, "hip::host");
                self.packages.push("hip");
            }
            Counterpart::Missing(advice) => libraries::report_missing(self.job, span, advice),
        }
    }
}
