//! Confirms with the peer that each rule test expects the right verdict.

#[path = "../../../crates/validate/tests/harness/cases.rs"]
mod cases;

use anyhow::{Error, Result, ensure};

use super::peer::{Peer, Verdict};
use crate::peers;

/// Those in the files whose names have `filter`.
pub fn rule_tests(filter: &str) -> Result<Vec<cases::Case>> {
    let mut tests = Vec::new();
    for path in peers::files_under(&peers::workspace().join("crates/validate/tests/rules"))? {
        if path.file_name().is_some_and(|name| name.to_string_lossy().contains(filter)) {
            tests.extend(cases::read(&path).map_err(Error::msg)?);
        }
    }
    Ok(tests)
}

pub fn run(filter: &str, peer: &Peer) -> Result<()> {
    let (mut total, mut known, mut wrong) = (0, 0, 0);
    for case in rule_tests(filter)? {
        let words = case.words().map_err(|why| Error::msg(format!("{}: {why}", case.place)))?;
        let (agrees, said) = match peer.ask(&words, case.env.name(), &case.flags)? {
            Verdict::Valid => (case.is_valid, "valid".to_owned()),
            Verdict::Invalid(message) => (!case.is_valid, message),
            Verdict::Crash => (false, "a crash".to_owned()),
        };
        total += 1;
        known += usize::from(case.peer_differs);
        if agrees == case.peer_differs {
            wrong += 1;
            println!("{}: the test has {}, and spirv-val: {said}", case.place, case.code.as_deref().unwrap_or("ok"));
        }
    }
    println!("{total} rule tests, {known} of them marked as differing from spirv-val, {wrong} not as marked");
    ensure!(total > 0 && wrong == 0, "the rule tests are not confirmed");
    Ok(())
}
