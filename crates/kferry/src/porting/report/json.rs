//! `--format json`, whose fields are in `docs/porting-reports.md`.

use kferry_port::Impact;
use serde_json::{Map, Value, json};

use super::run::{Run, status};

const VERSION: u32 = 1;

pub fn of(run: &Run) -> Value {
    let counts: Map<_, _> =
        Impact::ALL.map(|impact| (impact.name().to_owned(), run.finding_count(impact).into())).into_iter().collect();
    let libraries = run.libraries().into_iter().map(
        |library| json!({ "name": library.name, "converted": library.converted, "unconverted": library.unconverted }),
    );
    let requirements = run.requirements().into_iter().flat_map(|(name, places)| {
        places.into_iter().map(move |(file, line)| json!({ "name": name, "file": file, "line": line }))
    });
    let files = run
        .files
        .iter()
        .filter(|file| !file.name.is_empty())
        .map(|file| json!({ "path": file.name, "status": status(file) }));
    let findings = run.groups.iter().flat_map(|group| {
        group.findings.iter().map(|&(file, found)| {
            json!({
                "code": found.code,
                "impact": group.code.impact.name(),
                "file": Some(&run.files[file].name).filter(|name| !name.is_empty()),
                "line": found.place.as_ref().map(|place| place.line),
                "column": found.place.as_ref().map(|place| place.column),
                "message": found.message,
                "advice": found.advice,
            })
        })
    });
    json!({
        "version": VERSION,
        "rocm": run.rocm.to_string(),
        "totals": {
            "files": run.ported_count(),
            "changed_files": run.changed_count(),
            "changed_lines": run.statistics.changed_lines,
            "converted_names": run.statistics.renamed(),
            "findings": counts,
        },
        "libraries": libraries.collect::<Value>(),
        "requirements": requirements.collect::<Value>(),
        "files": files.collect::<Value>(),
        "findings": findings.collect::<Value>(),
    })
}
