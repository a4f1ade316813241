//! `--format sarif`: OASIS's Static Analysis Results Interchange Format, 2.1.0.

use std::path::Path;

use kferry_port::Impact;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::finding::{Finding, Place};
use super::run::{Group, Run};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn of(run: &Run) -> Value {
    let rules = run.groups.iter().map(|Group { code, .. }| {
        json!({
            "id": code.name,
            "shortDescription": { "text": code.summary },
            "help": { "text": code.explanation, "markdown": code.explanation },
            "defaultConfiguration": { "level": level(code.impact) },
            "properties": { "tags": [code.impact.name()] },
        })
    });
    let results = run.groups.iter().enumerate().flat_map(|(index, group)| {
        group.findings.iter().map(move |&(file, found)| {
            json!({
                "ruleId": found.code,
                "ruleIndex": index,
                "level": level(group.code.impact),
                "message": { "text": text(found) },
                "locations": location(&run.files[file].name, found.place.as_ref()).into_iter().collect::<Value>(),
            })
        })
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "kferry", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
            "invocations": [{ "executionSuccessful": run.finding_count(Impact::Failure) == 0 }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    })
}

fn level(impact: Impact) -> &'static str {
    match impact {
        Impact::Failure => "error",
        Impact::WrongResult | Impact::Build => "warning",
        Impact::Review => "note",
    }
}

/// In a message, braces mark placeholders and brackets links (sections 3.11.5 and 3.11.6).
fn text(finding: &Finding) -> String {
    let text =
        finding.advice.as_ref().map_or(finding.message.clone(), |advice| format!("{}. {advice}", finding.message));
    text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")
}

fn location(name: &str, place: Option<&Place>) -> Option<Value> {
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(path.trim_start_matches("./").trim_start_matches('/'), ESCAPED_IN_PATHS);
    let scheme = if Path::new(name).is_absolute() { "file:///" } else { "" };
    let mut location = json!({ "artifactLocation": { "uri": format!("{scheme}{path}") } });
    if let Some(place) = place {
        location["region"] =
            json!({ "startLine": place.line, "startColumn": place.column, "endColumn": place.end_column });
    }
    (!name.is_empty()).then(|| json!({ "physicalLocation": location }))
}
