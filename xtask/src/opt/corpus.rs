//! Each recipe and each pass alone turns valid modules into valid modules.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use super::inputs::{Input, Selection};
use super::optimizer::{Optimizer, cached, complaint, kept_folder, pass_flags};
use crate::peers;

/// So many modules share one start of the optimizer and of the validator.
const BATCH: usize = 32;
const SHOWN_FAULTS: usize = 8;
const MOST_MISSING_FLAGS: usize = 9;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Ask `kferry val`, not the peer.
    #[arg(long)]
    quick: bool,
    /// After `--`: the flags to try, each alone; one with spaces is several [default: every one that is implemented].
    #[arg(last = true)]
    flags: Vec<String>,
}

struct Check<'a> {
    optimizer: &'a Optimizer,
    /// A program and its first arguments.
    validator: Vec<PathBuf>,
    flag: &'a str,
}

#[derive(PartialEq)]
enum Verdict {
    Unchanged,
    Valid,
    Refused,
    Fails(String),
}

pub fn run(options: &Options, optimizer: &Optimizer) -> Result<()> {
    let mut inputs: Vec<Input> = options.selection.sets()?.into_iter().flat_map(|set| set.inputs).collect();
    inputs.sort_by_key(|input| input.rules);
    let batches: Vec<_> =
        inputs.chunk_by(|one, next| one.rules == next.rules).flat_map(|all| all.chunks(BATCH)).collect();
    let mut flags: Vec<&str> = options.flags.iter().map(String::as_str).collect();
    if flags.is_empty() {
        flags.extend(optimizer.implemented_flags()?.iter().map(|flag| flag.text));
    }
    let validator = match options.quick {
        true => vec![optimizer.program.clone(), "val".into()],
        false => vec![peers::installed("khronos", "khronos/bin/spirv-val")?],
    };
    let mut failed = 0;
    for flag in &flags {
        let check = Check { optimizer, validator: validator.clone(), flag };
        let verdicts = batches.par_iter().map(|batch| check.batch(batch)).collect::<Result<Vec<_>>>()?;
        failed += report(flag, &inputs, &Vec::from_iter(verdicts.into_iter().flatten()));
    }
    println!(
        "{} modules, {} of {} flags and recipes: {failed} failures",
        inputs.len(),
        flags.len(),
        pass_flags().count()
    );
    ensure!(failed == 0, "invalid outputs are in {}", kept_folder("corpus")?.display());
    ensure!(
        !options.flags.is_empty() || flags.len() + MOST_MISSING_FLAGS >= pass_flags().count(),
        "too few flags are implemented"
    );
    Ok(())
}

/// Gives the number of failures.
fn report(flag: &str, inputs: &[Input], verdicts: &[Verdict]) -> usize {
    let count = |wanted| verdicts.iter().filter(|&verdict| *verdict == wanted).count();
    let faults = inputs.iter().zip(verdicts).filter_map(|(input, verdict)| match verdict {
        Verdict::Fails(why) => Some((fs::metadata(&input.path).map_or(0, |file| file.len()), &input.path, why)),
        _ => None,
    });
    let mut faults: Vec<_> = faults.collect();
    faults.sort();
    println!("{flag}: {} changed, {} refused, {} failed", count(Verdict::Valid), count(Verdict::Refused), faults.len());
    faults.iter().take(SHOWN_FAULTS).for_each(|(_, path, why)| println!("    {}: {why}", path.display()));
    faults.len()
}

impl Check<'_> {
    /// The inputs have the same rules. If anything goes wrong, each is tried alone.
    fn batch(&self, inputs: &[Input]) -> Result<Vec<Verdict>> {
        let (work, first) = (TempDir::new()?, &inputs[0]);
        let output_of = |input: &Input| work.path().join(input.path.file_name().unwrap_or_default());
        let one_by_one = || {
            Ok(inputs.chunks(1).map(|one| self.batch(one)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let flags: Vec<&str> = first.rules.iter().copied().chain(self.flag.split(' ')).collect();
        let paths: Vec<&Path> = inputs.iter().map(|input| input.path.as_path()).collect();
        let place = if inputs.len() > 1 { work.path().to_owned() } else { output_of(first) };
        let run = self.optimizer.run(&flags, &paths, &place)?;
        if !run.status.success() {
            let may_refuse = pass_flags().any(|flag| flag.may_refuse && self.flag.contains(flag.text));
            return match inputs {
                [_] if may_refuse && run.status.code() == Some(1) => Ok(vec![Verdict::Refused]),
                [_] => Ok(vec![Verdict::Fails(complaint(&run))]),
                _ => one_by_one(),
            };
        }

        let rules = first.rules_after(self.flag);
        let (mut verdicts, mut marks) = (Vec::new(), Vec::new());
        for input in inputs {
            let output = fs::read(output_of(input))?;
            let is_unchanged = rules == input.rules && output == fs::read(&input.path)?;
            let mark = cached((&output, rules, &self.validator))?;
            if is_unchanged || mark.exists() {
                fs::remove_file(output_of(input))?;
            } else {
                marks.push(mark);
            }
            verdicts.push(if is_unchanged { Verdict::Unchanged } else { Verdict::Valid });
        }
        if marks.is_empty() {
            return Ok(verdicts);
        }
        let run = self.validate(rules, &place)?;
        match inputs {
            _ if run.status.success() => marks.iter().try_for_each(|mark| fs::write(mark, ""))?,
            [input] if !self.validate(input.rules, &input.path)?.status.success() => return Ok(vec![Verdict::Refused]),
            [input] => {
                let folder = kept_folder(&format!("corpus/{}", self.flag.trim_start_matches('-')))?;
                fs::copy(&place, folder.join(input.path.file_name().unwrap_or_default()))?;
                return Ok(vec![Verdict::Fails(complaint(&run))]);
            }
            _ => return one_by_one(),
        }
        Ok(verdicts)
    }

    fn validate(&self, rules: &[&str], path: &Path) -> Result<Output> {
        let mut validator = Command::new(&self.validator[0]);
        Ok(validator
            .args(&self.validator[1..])
            .args(rules.iter().flat_map(|flag| flag.split('=')))
            .arg(path)
            .output()?)
    }
}
