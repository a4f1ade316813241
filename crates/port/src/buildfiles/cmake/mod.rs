//! Ports a CMake file to the HIP language.
//!
//! What only a run of CMake can know, such as the files that a glob finds, is left to `include/kferry_hip.cmake`.

mod commands;
mod names;
mod packages;

use rustc_hash::{FxHashMap, FxHashSet};

use super::command_line::{Context, Variables};
use super::script::{Script, Span};
use super::toolkit::{self, Place};
use super::{BuildJob, System, to_root};
use crate::SuppliedFile;
use commands::Command;

const MODULE: SuppliedFile =
    SuppliedFile { name: "kferry_hip.cmake", text: include_str!("../../../include/kferry_hip.cmake") };

/// What the project's files define, in any scope.
#[derive(Default)]
pub struct Definitions {
    targets: FxHashSet<String>,
    commands: FxHashSet<String>,
    variables: FxHashMap<String, Holding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holding {
    Anything,
    JoinedFlags,
    ToolkitRoot,
}

impl Definitions {
    pub fn learn(&mut self, bytes: &[u8]) {
        let script = Script::new(bytes, System::CMake);
        for command in commands::parse(&script) {
            let argument = |index| command.argument(&script, index);
            match command.name.as_str() {
                "add_library" | "cuda_add_library" => drop(self.targets.insert(argument(0).to_owned())),
                "function" | "macro" => drop(self.commands.insert(argument(0).to_ascii_lowercase())),
                _ => {}
            }
            let Some(index) = command.written(&script) else { continue };
            let value = argument(index + 1).trim_end_matches('/');
            let from_environment =
                value.strip_prefix("$ENV{").and_then(|name| toolkit::customary_place(name.trim_end_matches('}')));
            let holding = if toolkit::root_length(value) == Some(value.len()) || from_environment == Some(Place::Root) {
                Holding::ToolkitRoot
            } else if argument(0) == "JOIN" || argument(0) == "REPLACE" && argument(2) == " " || value.contains(" -") {
                Holding::JoinedFlags
            } else {
                Holding::Anything
            };
            let known = self.variables.entry(argument(index).to_owned()).or_insert(holding);
            *known = holding.max(*known);
        }
    }
}

impl Variables for Definitions {
    fn place(&self, name: &str) -> Option<Place> {
        names::place(name).or_else(|| match self.variables.get(name) {
            Some(holding) => (*holding == Holding::ToolkitRoot).then_some(Place::Root),
            None => toolkit::customary_place(name),
        })
    }

    fn is_joined(&self, name: &str) -> bool {
        name.starts_with("CMAKE_") && name.contains("_FLAGS") || self.variables.get(name) == Some(&Holding::JoinedFlags)
    }
}

struct Porter<'a, 'b> {
    job: &'a mut BuildJob<'b>,
    definitions: &'a Definitions,
    /// The file is installed or configured elsewhere, where it cannot include the module.
    is_template: bool,
    function_depth: usize,
    /// The packages whose targets the current command has come to name.
    packages: Vec<&'static str>,
}

pub fn port(job: &mut BuildJob, definitions: &Definitions) -> Option<SuppliedFile> {
    let script = job.script;
    let name = job.path.to_string_lossy();
    let is_template = name.ends_with(".in") || name.ends_with("-config.cmake") || name.ends_with("Config.cmake");
    let mut porter = Porter { job, definitions, is_template, function_depth: 0, packages: Vec::new() };
    // The packages that have been found in each open block, and the commands that opened them.
    let mut blocks: Vec<(usize, Vec<&str>)> = vec![(0, Vec::new())];
    let mut first_change = None;
    let commands = commands::parse(script);
    for (number, command) in commands.iter().enumerate() {
        let name = command.name.as_str();
        if ["endif", "endforeach", "endwhile", "endfunction", "endmacro"].contains(&name) && blocks.len() > 1 {
            blocks.pop();
        }
        let edits = porter.job.findings.edits.len();
        if !porter.job.is_off(&command.name_span) {
            porter.port(command);
        }
        let outermost = blocks.get(1).map_or(number, |block| block.0);
        if porter.job.findings.edits.len() != edits {
            first_change = first_change.or(Some(outermost));
        }

        let is_branch = matches!(name, "elseif" | "else");
        let mut packages = std::mem::take(&mut porter.packages);
        packages.retain(|package| !blocks.iter().any(|block| block.1.contains(package)) && !name.starts_with("end"));
        let Some((opener, found)) = blocks.last_mut() else { continue };
        if is_branch {
            found.clear();
        }
        for package in packages {
            if !found.contains(&package) {
                // A test of a target must not require it, so a later use finds it again.
                let is_test = is_branch || name == "if";
                found.extend((!is_test).then_some(package));
                let line = format!("find_package({package} {})", if is_test { "QUIET" } else { "REQUIRED" });
                porter.insert_before(&commands[if is_branch { *opener } else { number }], &line);
            }
        }
        if name == "find_package" && matches!(command.argument(script, 0), "CUDA" | "CUDAToolkit") {
            found.push("hip");
        }
        match name {
            "if" | "foreach" | "while" | "function" | "macro" => blocks.push((number, Vec::new())),
            _ => {}
        }
        match name {
            "function" => porter.function_depth += 1,
            "endfunction" => porter.function_depth = porter.function_depth.saturating_sub(1),
            _ => {}
        }
    }

    let has_module =
        commands.iter().any(|command| command.name == "include" && command.argument(script, 0).ends_with(MODULE.name));
    let first_change = first_change.filter(|_| !is_template)?;
    if !has_module {
        let line = format!("include(\"${{CMAKE_CURRENT_LIST_DIR}}/{}{}\")", to_root(porter.job.path), MODULE.name);
        porter.insert_before(&commands[first_change], &line);
    }
    Some(MODULE)
}

impl Porter<'_, '_> {
    fn port(&mut self, command: &Command) {
        let script = self.job.script;
        let written = command.written(script).map(|index| command.argument(script, index));
        if let Some(reason) = written.and_then(names::reason_not_to_set) {
            return self.disable(command, reason);
        }
        match command.name.as_str() {
            "project" | "enable_language" | "check_language" => return self.port_languages(command),
            "find_package" | "find_dependency" => return self.port_find(command),
            _ if self.port_legacy_command(command) => return,
            _ => {}
        }
        self.port_names(command);
        self.port_properties(command);
        self.port_flags(command);
        self.port_bare_libraries(command);
    }

    /// Variables, targets and languages, wherever they stand in the arguments.
    fn port_names(&mut self, command: &Command) {
        let script = self.job.script;
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let is_condition = matches!(command.name.as_str(), "if" | "elseif" | "while" | "else" | "endif");
        let sets_properties = command.name.contains("propert");
        let mut tests_compiler = false;
        for (index, word) in command.arguments.iter().enumerate() {
            let mut at = word.start;
            while at < word.end {
                let mut length = script.text.as_bytes()[at..word.end].iter().take_while(|byte| is_name(byte)).count();
                if length > 0 && script.text[at + length..word.end].starts_with("::") {
                    length += 2 + script.text.as_bytes()[at + length + 2..word.end]
                        .iter()
                        .take_while(|byte| is_name(byte))
                        .count();
                }
                let span = at..at + length;
                at += length.max(1);
                let (name, before, after) =
                    (script.get(&span), &script.text[word.start..span.start], &script.text[span.end..word.end]);
                let is_whole = span == script.bare(word) && command.name != "message";
                let is_read = before.ends_with("${") || before.ends_with('@') && after.starts_with('@');
                let is_language = |before: &str| {
                    let list = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == ',');
                    ["_LANGUAGE:", "_LANG_AND_ID:", "CUDA_COMPILER_ID:"].iter().any(|test| list.ends_with(test))
                };
                let previous = index.checked_sub(1).map_or("", |index| command.argument(script, index));
                match name {
                    "" => {}
                    "CUDA"
                        if is_language(before)
                            || is_whole
                                && (previous.ends_with("LANGUAGE")
                                    || command.name == "check_compiler_flag"
                                    || command.name == "check_source_compiles") =>
                    {
                        self.job.replace(span, "HIP")
                    }
                    "CUDA" if is_whole && is_condition && command.argument(script, index + 1) == "IN_LIST" => {
                        self.job.replace(span, "HIP")
                    }
                    "NVIDIA" if is_language(before) || is_whole && tests_compiler => self.job.replace(span, "Clang"),
                    "CUDA_COMPILER_ID" | "CUDA_COMPILER_VERSION" if before.ends_with("$<") => {
                        self.job.replace(span.start..span.start + 4, "HIP")
                    }
                    _ if name.starts_with("cuda_std_") => {
                        self.job.replace(span, name.replace("cuda", "hip").replace("03", "11"))
                    }
                    _ if before.ends_with("$ENV{")
                        && after.starts_with('}')
                        && toolkit::customary_place(name) == Some(Place::Root) =>
                    {
                        self.job.replace(span.start - "ENV{".len()..span.end, "{ROCM_PATH");
                    }
                    _ if name.contains("::") || is_read => {
                        if let Some(counterpart) = self.counterpart(name).filter(|_| command.name != "message") {
                            let reference = if before.ends_with("${") && after.starts_with('}') {
                                span.start - 2..span.end + 1
                            } else {
                                span
                            };
                            self.link(reference, counterpart);
                        } else if is_read {
                            self.port_variable(span, is_condition);
                        }
                    }
                    _ if is_whole && is_condition && self.counterpart(name).is_some() => {
                        self.job.replace(span, "hip_FOUND")
                    }
                    _ if (is_whole || span.start == word.start && after.starts_with("${")) && !sets_properties => {
                        self.port_variable(span, is_condition)
                    }
                    _ => {}
                }
                tests_compiler |= name == "CMAKE_CUDA_COMPILER_ID";
            }
        }
    }

    fn port_variable(&mut self, span: Span, is_condition: bool) {
        let name = self.job.script.get(&span);
        let Some(renamed) = names::variable(name) else { return };
        if renamed.starts_with("KFERRY_CUDA_VERSION") && is_condition {
            let message = format!("`{name}` is a CUDA version, which this test now takes for a recent one");
            self.job.findings.warn(
                "version-test",
                span.clone(),
                message,
                "Check that the branch suits HIP, or give -DKFERRY_CUDA_VERSION.",
            );
        }
        self.job.replace(span, renamed);
    }

    fn port_properties(&mut self, command: &Command) {
        let script = self.job.script;
        if !command.name.contains("propert") {
            return;
        }
        for (index, word) in command.arguments.iter().enumerate() {
            let name = script.value(word);
            let is_set = command.name.starts_with("set");
            let values = &command.arguments[index + 1..];
            let values = &values[..if command.name == "set_property" { values.len() } else { values.len().min(1) }];
            match (name, values) {
                ("CUDA_ARCHITECTURES", [first, ..]) if is_set => {
                    self.job.replace(first.start..values[values.len() - 1].end, "\"${CMAKE_HIP_ARCHITECTURES}\"");
                }
                (
                    "CUDA_PTX_COMPILATION"
                    | "CUDA_CUBIN_COMPILATION"
                    | "CUDA_FATBIN_COMPILATION"
                    | "CUDA_OPTIX_COMPILATION",
                    _,
                ) => {
                    self.report(
                        word.clone(),
                        "the HIP language has no such property",
                        "Write a custom command that runs `hipcc --genco`.",
                    );
                }
                _ => {}
            }
            if let Some(renamed) = names::property(name) {
                self.job.replace(script.bare(word), renamed);
            }
        }
    }

    fn port_flags(&mut self, command: &Command) {
        let script = self.job.script;
        let name = command.name.as_str();
        let written = command.written(script);
        let variable = written.map_or("", |index| command.argument(script, index));
        let mut context = Context::new(self.definitions);
        context.is_nvcc = toolkit::names_nvcc_flags(variable) || name.starts_with("cuda_");
        context.is_string =
            name == "string" || variable.starts_with("CMAKE_") || command.position(script, "COMPILE_FLAGS").is_some();
        context.drops_empty = !context.is_string && name != "set" && !name.contains("propert");
        // Flags that are searched for, or named in a message, stay.
        context.has_flags = match name {
            "if" | "elseif" | "while" => false,
            "string" | "list" => ["APPEND", "PREPEND", "CONCAT", "INSERT"].contains(&command.argument(script, 0)),
            _ => true,
        };
        let arguments = &command.arguments[written.filter(|_| context.has_flags).map_or(0, |index| index + 1)..];
        if context.is_string {
            context.separator = Some("\\ ");
        } else if name == "set" && arguments.len() == 1 && !variable.starts_with("CUDA_NVCC_FLAGS") {
            // A list in place of one word would break a string that the variable goes into.
            context.separator = None;
        }
        match name {
            "message" | "option" | "include" | "add_subdirectory" => {}
            "add_custom_command" | "add_custom_target" | "execute_process" | "add_test" => {
                for words in arguments.split(|word| script.get(word) == "COMMAND") {
                    let end = words.iter().position(|word| script.get(word) == "COMMENT").unwrap_or(words.len());
                    self.port_custom_command(&words[..end], name != "execute_process", context);
                }
            }
            // Each property needs its value, if only an empty one.
            _ if name.ends_with("_properties") => {
                for word in arguments {
                    if self.job.port_words(std::slice::from_ref(word), context) {
                        self.job.replace(word.clone(), "\"\"");
                    }
                }
            }
            _ => {
                // The help text of a cache entry is prose.
                let end = arguments.iter().position(|word| script.get(word) == "CACHE").unwrap_or(arguments.len());
                let kept = usize::from(written.is_some() && context.has_flags);
                let first = command.arguments.len() - arguments.len() - kept;
                self.job.port_words(&command.arguments[first..first + kept + end], context);
            }
        }
        if name.ends_with("include_directories") {
            arguments.iter().for_each(|word| self.job.report_if_outside(word));
        }
    }

    /// CMake compiles HIP with clang, which unlike hipcc would take a `.cu` file for CUDA.
    fn port_custom_command(&mut self, words: &[Span], builds: bool, mut context: Context) {
        let script = self.job.script;
        let Some(program) = words.first() else { return };
        let text = script.value(program);
        context.is_nvcc =
            text == "${CMAKE_CUDA_COMPILER}" || text.ends_with("NVCC_EXECUTABLE}") || text.ends_with("nvcc");
        if !context.is_nvcc {
            self.job.port_words(words, context);
            return;
        }
        self.job.port_commands(&words[..words.len().min(2)], Context { has_flags: false, ..context });
        self.job.port_words(words, context);
        let gpus = " -std=gnu++17 \"--offload-arch=$<JOIN:${CMAKE_HIP_ARCHITECTURES},$<COMMA>>\"";
        self.job.replace(program.clone(), format!("${{HIP_HIPCC_EXECUTABLE}}{}", if builds { gpus } else { "" }));
    }

    /// Turns a command into a comment.
    fn disable(&mut self, command: &Command, reason: &str) {
        let script = self.job.script;
        let span = command.span();
        let rest_of_line = script.text[span.end..].lines().next().unwrap_or_default().trim();
        if script.get(&span).contains('\n') || !rest_of_line.is_empty() && !rest_of_line.starts_with('#') {
            self.job.findings.edits.wrap(span.clone(), "#[==[ ", " ]==]");
        } else {
            self.job.findings.edits.prefix(span.start, b"# ");
        }
        self.insert_before(command, &format!("# Not for HIP: {reason}."));
    }

    /// Inserts a line with the command's indentation.
    fn insert_before(&mut self, command: &Command, line: &str) {
        let (script, start) = (self.job.script, command.name_span.start);
        let indent = &script.text[script.line_start(start)..start];
        let indent = if indent.trim().is_empty() { indent } else { "" };
        self.job.findings.edits.prefix(start, format!("{line}{}{indent}", script.line_end()).into_bytes());
    }

    fn report(&mut self, span: Span, message: &str, advice: &str) {
        self.job.findings.warn("build-construct", span, message, advice);
    }
}
