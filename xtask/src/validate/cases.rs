//! Scores the validator on a folder of listings that `spirv-val` has labelled.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use kferry_spirv::{AssembleOptions, TargetEnv, assemble};
use kferry_validate::Report;

use super::{own_report, summary};

/// The share of the invalid cases that must be rejected. Every valid one must be accepted.
const TARGET: f64 = 0.99;

/// A line of `manifest.jsonl`.
#[derive(serde::Deserialize)]
struct Case {
    file: String,
    as_env: String,
    val_env: String,
    flags: Vec<String>,
    /// `valid` or `invalid`. A case with any other is left out.
    label: String,
    message: String,
}

/// For the valid and the invalid cases: how many came out right, and how many there are.
#[derive(Default)]
struct Score([[usize; 2]; 2]);

pub fn run(folder: &Path, filter: &str, shows_reasons: bool) -> Result<()> {
    let manifest = fs::read_to_string(folder.join("manifest.jsonl")).context("cannot read manifest.jsonl")?;
    let (mut groups, mut total) = (BTreeMap::<String, Score>::new(), Score::default());
    let (mut named, mut same_name) = (0, 0);
    for line in manifest.lines() {
        let case: Case = serde_json::from_str(line)?;
        if !filter.split(',').any(|part| case.file.contains(part)) || !["valid", "invalid"].contains(&&*case.label) {
            continue;
        }
        let report = check(folder, &case).with_context(|| case.file.clone())?;
        let is_right = report.is_valid() == (case.label == "valid");
        let mut remark = if is_right { "reason" } else { "MISS" };
        if let Some(vuid) = vuid_in(&case.message).filter(|_| is_right && !report.is_valid()) {
            let is_same = report.findings.iter().any(|finding| finding.vuid.as_deref() == Some(vuid));
            (named, same_name) = (named + 1, same_name + usize::from(is_same));
            remark = if is_same { remark } else { "VUID" };
        }
        if remark != "reason" || shows_reasons && !report.is_valid() {
            let said = case.message.trim().replace('\n', "\n      ");
            println!("{remark} {} {} {}", case.file, case.val_env, case.flags.join(" "));
            println!("  peer: {}\n  ours: {}", if said.is_empty() { "valid" } else { &said }, summary(&report));
        }
        let group = case.file.split('/').next().unwrap_or_default();
        for score in [groups.entry(group.to_owned()).or_default(), &mut total] {
            let counts = &mut score.0[usize::from(case.label == "invalid")];
            *counts = [counts[0] + usize::from(is_right), counts[1] + 1];
        }
    }
    for (name, Score([valid, invalid])) in groups.iter().map(|(name, score)| (&**name, score)).chain([("all", &total)])
    {
        println!("{name:44} valid {:4}/{:<4} invalid {:4}/{}", valid[0], valid[1], invalid[0], invalid[1]);
    }
    println!("{same_name} of {named} rejections for which spirv-val names a VUID have that VUID");
    let [valid, invalid] = total.0;
    ensure!(!groups.is_empty(), "no case matches `{filter}`");
    ensure!(valid[0] == valid[1] && invalid[0] as f64 >= TARGET * invalid[1] as f64, "too many verdicts differ");
    Ok(())
}

fn check(folder: &Path, case: &Case) -> Result<Report> {
    let text = fs::read(folder.join(&case.file))?;
    let mut options = AssembleOptions::default();
    options.version = TargetEnv::named(&case.as_env).map(TargetEnv::spirv_version);
    let words = assemble(&text, &options).map_err(|errors| anyhow!(kferry_base::render(&errors, "", &text)))?;
    own_report(&words, &case.val_env, &case.flags)
}

fn vuid_in(message: &str) -> Option<&str> {
    message[message.find("[VUID-")? + 1..].split(']').next()
}
