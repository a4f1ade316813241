//! Runs `tests/rules/*.rules`, and checks that every rule has a case there.

mod cases;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cases::Case;
use kferry_spirv::Module;
use kferry_validate::{Finding, Flag, Options, validate};
use libtest_mimic::{Arguments, Failed, Trial};
use regex::Regex;
use walkdir::WalkDir;

fn main() {
    let trial = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name, move || {
            let cases = cases::read(&path)?;
            verdict(cases.iter().filter_map(|case| run(case).err().map(|why| format!("{}: {why}", case.place))))
        })
    };
    let coverage = Trial::test("every_rule_has_a_test", every_rule_has_a_test);
    let others = [coverage, Trial::test("damaged_modules_get_a_verdict", damaged_modules_get_a_verdict)];
    libtest_mimic::run(&Arguments::from_args(), files("tests/rules").map(trial).chain(others).collect()).exit();
}

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    entries.into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn verdict(failures: impl Iterator<Item = String>) -> Result<(), Failed> {
    let failures: Vec<String> = failures.collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

fn options_of(case: &Case) -> Result<Options, String> {
    let mut options = Options::default();
    options.target_env = Some(case.env);
    for flag in &case.flags {
        let (name, value) = flag[2..].split_once('=').unwrap_or((&flag[2..], ""));
        Flag::ALL.iter().find(|known| known.name() == name).ok_or("unknown flag")?.apply(value, &mut options)?;
    }
    Ok(options)
}

fn run(case: &Case) -> Result<(), String> {
    let report = validate(&case.words()?, &options_of(case)?);
    let is_wanted = |found: &Finding| {
        Some(found.diagnostic.code) == case.code.as_deref() && (case.vuid.is_none() || found.vuid == case.vuid)
    };
    if report.is_valid() == case.is_valid && (case.code.is_none() || report.findings.iter().any(is_wanted)) {
        return Ok(());
    }
    let found = report.findings.iter().map(|found| {
        let instruction = found.place.as_ref().map_or("", |place| &place.text);
        format!("\n    {} {}\n        {instruction}", found.diagnostic, found.vuid.as_deref().unwrap_or_default())
    });
    Err(format!("expected {}, found:{}", case.code.as_deref().unwrap_or("no error"), found.collect::<String>()))
}

/// In the rules' source, a string of hyphenated lower-case words is a code.
fn every_rule_has_a_test() -> Result<(), Failed> {
    let mut tested = BTreeSet::new();
    for path in files("tests/rules") {
        tested.extend(cases::read(&path)?.into_iter().filter_map(|case| case.code));
    }
    let code = Regex::new(r#""([a-z][a-z0-9]*(?:-[a-z0-9]+)+)(?: \w+-[\w-]+-\d+)?""#)?;
    let mut untested = BTreeSet::new();
    for path in files("src/rules") {
        let source = fs::read_to_string(&path)?;
        let codes = code.captures_iter(&source).map(|found| found[1].to_owned()).filter(|code| !tested.contains(code));
        untested.extend(codes.map(|code| format!("{}: no test gives `{code}`", path.file_name().unwrap().display())));
    }
    verdict(untested.into_iter())
}

/// Rules go on after a fault, so each must bear whatever the others refuse. A panic fails the test.
fn damaged_modules_get_a_verdict() -> Result<(), Failed> {
    const MUTANTS_OF_A_CASE: usize = 10;
    let (mut random, mut verdicts) = (fastrand::Rng::with_seed(1), [0; 2]);
    for path in files("tests/rules") {
        for case in cases::read(&path)? {
            let (words, options) = (case.words()?, options_of(&case)?);
            let module = Module::parse_up_to_damage(&words)?.0;
            let operands =
                module.instructions().flat_map(|i| (1..i.words().len()).map(move |at| i.byte_offset() / 4 + at));
            let operands: Vec<usize> = operands.collect();
            for _ in 0..MUTANTS_OF_A_CASE {
                let mut mutant = words.clone();
                for _ in 0..random.usize(1..3) {
                    let (id, other) = (random.u32(0..=words[3]), words[operands[random.usize(..operands.len())]]);
                    mutant[operands[random.usize(..operands.len())]] = [id, id, other, u32::MAX][random.usize(..4)];
                }
                verdicts[usize::from(validate(&mutant, &options).is_valid())] += 1;
            }
        }
    }
    assert!(0 < verdicts[1] && verdicts[1] < verdicts[0], "invalid and valid mutants: {verdicts:?}");
    Ok(())
}
