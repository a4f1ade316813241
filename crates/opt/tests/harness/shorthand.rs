//! Completes a case's module.

use crate::implied::{self, DECLARATIONS, FUNCTIONS, opcode, section};

pub fn expand(lines: &[&str], is_kernel: bool) -> String {
    let is_instruction = |line: &&str| !line.is_empty() && !line.starts_with(['#', ';']);
    let mut lines: Vec<&str> = lines.iter().map(|line| line.trim()).filter(is_instruction).collect();
    let has = |wanted: &str| lines.iter().any(|line| line.split(' ').any(|word| word == wanted));
    let mut header = Vec::new();
    if !has("OpMemoryModel") {
        let (model, entry_point): (&[&str], &[&str]) = match is_kernel {
            true => (
                &["OpCapability Kernel", "OpCapability Addresses", "OpMemoryModel Physical64 OpenCL"],
                &["OpEntryPoint Kernel %main \"main\""],
            ),
            false => (
                &["OpCapability Shader", "OpMemoryModel Logical GLSL450"],
                &["OpEntryPoint GLCompute %main \"main\"", "OpExecutionMode %main LocalSize 1 1 1"],
            ),
        };
        header.extend(model);
        header.extend(entry_point.iter().filter(|_| !has("OpEntryPoint")));
        header.extend(has("%glsl").then_some("%glsl = OpExtInstImport \"GLSL.std.450\""));
        header.extend(has("%cl").then_some("%cl = OpExtInstImport \"OpenCL.std\""));
    }
    if !has("OpFunction") && (header.iter().any(|line| line.contains("%main")) || has("%main")) {
        let code = lines.iter().rposition(|line| section(line) < FUNCTIONS).map_or(0, |last| last + 1);
        lines.splice(code..code, ["%main = OpFunction %void None %fn_void", "%entry = OpLabel"]);
        lines.extend(["OpReturn", "OpFunctionEnd"]);
    }
    lines.splice(0..0, header);
    let code = lines.iter().position(|line| opcode(line) == "OpFunction").unwrap_or(lines.len());
    lines[..code].sort_by_key(|line| section(line).min(DECLARATIONS));
    implied::declare(lines.into_iter().map(str::to_owned).collect())
}
