//! Ports a CMake file to the HIP language.
//!
//! What only a run of CMake can know, such as the files that a glob finds, is left to `include/kferry_hip.cmake`.

mod arguments;
mod commands;
mod definitions;
mod names;
mod packages;

pub use definitions::Definitions;

use super::BuildJob;
use super::script::Span;
use crate::SuppliedFile;
use crate::project::way_to_top;
use commands::Command;

const MODULE: SuppliedFile =
    SuppliedFile { name: "kferry_hip.cmake", text: include_str!("../../../include/kferry_hip.cmake") };

struct Porter<'a, 'b> {
    job: &'a mut BuildJob<'b>,
    definitions: &'a Definitions,
    /// The file is installed or configured elsewhere, where it cannot include the module.
    is_template: bool,
    function_depth: isize,
    /// Why the last command was turned into a comment.
    last_reason: Option<&'static str>,
    /// The packages whose targets the current command has come to name.
    packages: Vec<&'static str>,
}

pub fn port(job: &mut BuildJob, definitions: &Definitions) -> Option<SuppliedFile> {
    let script = job.script;
    let name = job.path.to_string_lossy();
    let is_template = name.ends_with(".in") || name.ends_with("-config.cmake") || name.ends_with("Config.cmake");
    let mut porter =
        Porter { job, definitions, is_template, function_depth: 0, last_reason: None, packages: Vec::new() };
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
        if ["if", "foreach", "while", "function", "macro"].contains(&name) {
            blocks.push((number, Vec::new()));
        }
        porter.function_depth += command.function_step();
    }

    let has_module =
        commands.iter().any(|command| command.name == "include" && command.argument(script, 0).ends_with(MODULE.name));
    let first_change = first_change.filter(|_| !is_template)?;
    if !has_module {
        let line = format!("include(\"${{CMAKE_CURRENT_LIST_DIR}}/{}{}\")", way_to_top(porter.job.path), MODULE.name);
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

    /// Turns a command into a comment.
    fn disable(&mut self, command: &Command, reason: &'static str) {
        let script = self.job.script;
        let span = command.span();
        let rest_of_line = script.text[span.end..].lines().next().unwrap_or_default().trim();
        if script.get(&span).contains('\n') || !rest_of_line.is_empty() && !rest_of_line.starts_with('#') {
            self.job.findings.edits.wrap(span.clone(), "#[==[ ", " ]==]");
        } else {
            self.job.findings.edits.prefix(span.start, b"# ");
        }
        if self.last_reason.replace(reason) != Some(reason) {
            self.insert_before(command, &format!("# Not for HIP: {reason}."));
        }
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
