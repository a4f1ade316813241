//! Ports the arguments of any command: variables, targets, properties and flags.

use super::commands::Command;
use super::{Porter, names};
use crate::buildfiles::command_line::Context;
use crate::buildfiles::script::Span;
use crate::buildfiles::toolkit::{self, Place};

impl Porter<'_, '_> {
    /// Variables, targets and languages, wherever they stand in the arguments.
    pub(super) fn port_names(&mut self, command: &Command) {
        let script = self.job.script;
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let is_condition = matches!(command.name.as_str(), "if" | "elseif" | "while" | "else" | "endif");
        let sets_properties = command.name.contains("propert");
        let mut tests_compiler = false;
        for (index, word) in command.arguments.iter().enumerate() {
            let previous = index.checked_sub(1).map_or("", |index| command.argument(script, index));
            let (bare, mut at) = (script.bare(word), word.start);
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
                let is_whole = span == bare && command.name != "message";
                let is_read = before.ends_with("${") || before.ends_with('@') && after.starts_with('@');
                let is_language = |before: &str| {
                    let list = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == ',');
                    ["_LANGUAGE:", "_LANG_AND_ID:", "CUDA_COMPILER_ID:"].iter().any(|test| list.ends_with(test))
                };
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
                    // The project's own function, or a program, would put NVIDIA's numbers into HIP's variable.
                    "CMAKE_CUDA_ARCHITECTURES" if !is_condition && !["foreach", "list"].contains(&&*command.name) => {}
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

    pub(super) fn port_properties(&mut self, command: &Command) {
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

    pub(super) fn port_flags(&mut self, command: &Command) {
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
            return self.job.port_command(words, context);
        }
        self.job.port_commands(&words[..words.len().min(2)], Context { has_flags: false, ..context });
        self.job.port_words(words, context);
        let gpus = " -std=gnu++17 \"$<$<BOOL:${CMAKE_HIP_ARCHITECTURES}>:--offload-arch=$<JOIN:${CMAKE_HIP_ARCHITECTURES},$<COMMA>>>\"";
        self.job.replace(program.clone(), format!("${{HIP_HIPCC_EXECUTABLE}}{}", if builds { gpus } else { "" }));
    }
}
