//! `kferry lint` finds the barriers that a source marks, and no others.

use std::process::Command;

use serde_json::Value;

const KFERRY: &str = env!("CARGO_BIN_EXE_kferry");
const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/inspect/barriers.cl");

#[test]
fn just_the_marked_barriers_are_found() {
    let module = tempfile::NamedTempFile::new().unwrap();
    assert!(Command::new(KFERRY).args(["cc", "-g", SOURCE, "-o"]).arg(module.path()).status().unwrap().success());
    let output = Command::new(KFERRY).args(["lint", "--format", "json"]).arg(module.path()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = report[0]["findings"].as_array().unwrap();
    let mut found: Vec<u64> = findings.iter().map(|finding| finding["source"]["line"].as_u64().unwrap()).collect();
    found.sort_unstable();

    let text = std::fs::read_to_string(SOURCE).unwrap();
    let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("// found")).map(|line| line.1);
    assert_eq!(found, marked.collect::<Vec<u64>>());
}
