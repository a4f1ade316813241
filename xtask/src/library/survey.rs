//! Takes the validator's rule tests and real modules through both libraries, with `survey.c`.

use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use anyhow::{Error, Result, ensure};

use super::clients::build_with_pkg_config;
use super::{Sides, output_on};
use crate::{peers, validate};

/// Which of the failures a status names depends on the order of the checks, so not all can be the same.
const LEAST_PERCENT_OF_STATUSES: usize = 95;
const EVERY_REAL_MODULE: usize = 10;

pub fn compare(sides: &Sides) -> Result<()> {
    let (mut jobs, mut names) = (String::new(), Vec::new());
    for case in validate::rule_tests("")?.into_iter().filter(|case| !case.peer_differs) {
        let words = case.words().map_err(Error::msg)?;
        fs::write(sides.work.join(format!("{}.spv", names.len())), bytemuck::cast_slice(&words))?;
        writeln!(jobs, "{}.spv {} {}", names.len(), case.env.name(), case.flags.join(" "))?;
        names.push(format!("{} ({})", case.place, case.code.as_deref().unwrap_or("ok")));
    }
    let real = peers::files_with_extension(&peers::installed("modules", "corpus/spirv/vulkan")?, "spv")?;
    for module in real.iter().step_by(EVERY_REAL_MODULE) {
        fs::copy(module, sides.work.join(format!("{}.spv", names.len())))?;
        writeln!(jobs, "{}.spv vulkan1.3", names.len())?;
        names.push(module.display().to_string());
    }
    fs::write(sides.work.join("jobs"), jobs)?;

    let program = build_with_pkg_config(sides, &sides.peer, "survey.c", "SPIRV-Tools-shared")?;
    let ask = |prefix| {
        let jobs = File::open(sides.work.join("jobs"))?;
        output_on(prefix, Command::new(&program).current_dir(&sides.work).stdin(jobs))
    };
    let (peer, ours) = rayon::join(|| ask(&sides.peer), || ask(&sides.ours));
    judge(&names, &peer?, &ours?)
}

/// Each line has the validator's status, and then what the parser and the disassembler gave.
fn judge(names: &[String], peer: &str, ours: &str) -> Result<()> {
    ensure!([peer, ours].iter().all(|side| side.lines().count() == names.len()), "the survey is not complete");
    let (mut wrong, mut invalid, mut other_statuses) = (0, 0, Vec::new());
    for (name, (peer, ours)) in names.iter().zip(peer.lines().zip(ours.lines())) {
        let [(status, rest), (our_status, our_rest)] =
            [peer, ours].map(|line| line.split_once(' ').unwrap_or_default());
        let difference = format!("{name}: SPIRV-Tools: {peer}; kferry: {ours}");
        if rest != our_rest || (status == "0") != (our_status == "0") {
            wrong += 1;
            println!("{difference}");
        } else if status != "0" {
            invalid += 1;
            other_statuses.extend((status != our_status).then_some(difference));
        }
    }
    let same = invalid - other_statuses.len();
    println!(
        "{} modules: {wrong} differ in verdict, parse or text; {same} of {invalid} invalid ones have the peer's status",
        names.len()
    );
    ensure!(
        same * 100 >= invalid * LEAST_PERCENT_OF_STATUSES,
        "too many statuses differ:\n{}",
        other_statuses.join("\n")
    );
    ensure!(wrong == 0, "the libraries differ");
    Ok(())
}
