//! The variables that a ported Makefile gets at its top.

use std::collections::BTreeSet;

use super::unit::{self, Unit};
use crate::SuppliedFile;
use crate::buildfiles::command_line::PLATFORM_FLAG;
use crate::buildfiles::paths::folder_in_rocm;
use crate::buildfiles::script::Script;
use crate::buildfiles::toolkit::{self, Place};
use crate::buildfiles::{BuildJob, System};
use crate::project::way_to_top;

const STEPS: SuppliedFile =
    SuppliedFile { name: "kferry_hipcc.sh", text: include_str!("../../../include/kferry_hipcc.sh") };

/// nvcc's standard, code that any linker takes, and no error or warning where nvcc gives none.
const HIPCC_DEFAULTS: &str = "-std=gnu++17 -fPIC -Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal \
    -Wno-unused-result -Wno-unused-value $(addprefix --offload-arch=,$(GPU_TARGETS))";

/// Puts the variables that the edits use at the top, with those that the environment gave for CUDA.
pub fn add(job: &mut BuildJob, unit: &Unit) -> Option<SuppliedFile> {
    let script = job.script;
    let ported = Script::new(&job.edited(0..script.text.len()), System::Make);
    if ported.text == script.text && !unit.survey.uses_cuda() {
        return None;
    }
    let code = ported.text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n");
    let code = Script::new(code.as_bytes(), System::Make);
    let mut used: BTreeSet<&str> = unit::references(&code, 0..code.text.len()).collect();
    let mut definitions = Vec::new();
    for name in used.clone().into_iter().filter(|name| !unit.survey.variables.contains_key(*name)) {
        if let Some(place) = toolkit::customary_place(name) {
            let (variable, rest) = folder_in_rocm(place);
            definitions.push(format!("{name} ?= $({variable}){rest}"));
            used.insert(variable);
        } else if unit.of_variable(name) & unit::NVCC != 0 {
            definitions.push(format!("{name} ?= hipcc"));
        }
    }
    let include = folder_in_rocm(Place::Include);
    let steps = format!(":= bash $(dir $(lastword $(MAKEFILE_LIST))){}{}", way_to_top(job.path), STEPS.name);
    let own = [
        ("HIPCC_STEPS", steps),
        ("HIPCC_DEFAULTS", format!("?= {HIPCC_DEFAULTS}")),
        ("HIP_HOST_FLAGS", format!("?= -I$({}){} {PLATFORM_FLAG}", include.0, include.1)),
        ("ROCM_LIB", "?= $(patsubst %/libamdhip64.so,%,$(or $(wildcard $(ROCM_PATH)/lib/*-linux-gnu/libamdhip64.so),$(ROCM_PATH)/lib))".into()),
        ("ROCM_PATH", "?= $(firstword $(wildcard /opt/rocm) /usr)".into()),
    ];
    for (name, value) in own {
        let is_defined = code.text.lines().any(|line| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(&value[..2]) || rest.starts_with(&format!(" {}", &value[..2])))
        });
        if used.contains(name) && !is_defined {
            used.extend(value.contains("ROCM_PATH").then_some("ROCM_PATH"));
            definitions.insert(0, format!("{name} {value}"));
        }
    }
    if !definitions.is_empty() {
        let advice = if used.contains("HIPCC_DEFAULTS") {
            " Choose the GPUs with GPU_TARGETS=gfx90a; the default is this machine's."
        } else {
            ""
        };
        let end = script.line_end();
        let text = format!("# Added by kferry.{advice}{end}{}{end}{end}", definitions.join(end));
        job.findings.edits.suffix(after_opening_comments(script), text.into_bytes());
    }
    used.contains("HIPCC_STEPS").then_some(STEPS)
}

/// Past the licence, but above a comment that belongs to the first statement.
fn after_opening_comments(script: &Script) -> usize {
    let (mut at, mut place) = (script.start(), script.start());
    for line in
        script.text[at..].split_inclusive('\n').take_while(|line| line.trim().is_empty() || line.starts_with('#'))
    {
        at += line.len();
        if line.trim().is_empty() && line.ends_with('\n') || line.starts_with("#!") {
            place = at;
        }
    }
    place
}
