//! The differential run: small changes to valid modules, judged by both validators.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::panic::catch_unwind;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fastrand::Rng;
use kferry_spirv::Module;
use rayon::prelude::*;
use regex::Regex;

use super::corpus::{Sample, samples};
use super::mutations::mutate;
use super::peer::{Peer, Verdict};
use super::{own_report, summary};
use crate::peers;

const TARGET: f64 = 0.995;
/// Larger modules only take longer.
const MOST_WORDS: usize = 8000;

#[derive(clap::Args)]
pub struct Options {
    /// More modules to start from, besides the installed corpus.
    folders: Vec<PathBuf>,
    #[arg(long, default_value_t = 50_000)]
    count: u64,
    /// The number of the first mutant. The same number and modules give the same mutant.
    #[arg(long, default_value_t = 0)]
    first: u64,
}

enum Outcome {
    BothAccept,
    BothReject,
    PeerCrashes,
    /// What it has in common with others of its kind, and the whole story.
    Differs {
        kind: String,
        story: String,
    },
}

pub fn run(options: &Options, peer: &Peer) -> Result<()> {
    let mut parents = samples(&options.folders, peer)?;
    parents.retain(|sample| matches!(sample.verdict, Verdict::Valid) && sample.words.len() <= MOST_WORDS);
    let numbers = options.first..options.first + options.count;
    let outcomes: Vec<_> = numbers.clone().into_par_iter().map(|n| judge(n, &parents, peer)).collect::<Result<_>>()?;

    let particulars = Regex::new(r"'[^']*'|%\w+|\b\d+\b")?;
    let (mut accepted, mut rejected, mut crashes) = (0u32, 0, 0);
    let mut kinds = BTreeMap::<String, Vec<(u64, String)>>::new();
    for (number, outcome) in numbers.zip(outcomes) {
        match outcome {
            Outcome::BothAccept => accepted += 1,
            Outcome::BothReject => rejected += 1,
            Outcome::PeerCrashes => crashes += 1,
            Outcome::Differs { kind, story } => {
                kinds.entry(particulars.replace_all(&kind, "_").into()).or_default().push((number, story));
            }
        }
    }
    let has_panic = kinds.contains_key(PANIC);
    show(kinds.into_values().collect(), &parents)?;
    let judged = options.count - crashes;
    let share = f64::from(accepted + rejected) / judged as f64;
    println!(
        "{} mutants; spirv-val crashes on {crashes}; both accept {accepted}, both reject {rejected}",
        options.count
    );
    println!("{} differ: {:.3}% agree", judged - u64::from(accepted + rejected), share * 100.0);
    ensure!(!has_panic, "the validator panicked");
    ensure!(share >= TARGET, "too many verdicts differ");
    Ok(())
}

const PANIC: &str = "a panic";

fn mutant(number: u64, parents: &[Sample]) -> Result<(&Sample, Vec<u32>, String)> {
    let mut random = Rng::with_seed(Rng::with_seed(number).u64(..));
    let parent = &parents[random.usize(..parents.len())];
    let (words, change) = mutate(&Module::parse(&parent.words)?, &mut random);
    Ok((parent, words, change))
}

fn judge(number: u64, parents: &[Sample], peer: &Peer) -> Result<Outcome> {
    let (parent, words, change) = mutant(number, parents)?;
    let Ok(report) = catch_unwind(|| own_report(&words, parent.env, &[])) else {
        return Ok(Outcome::Differs { kind: PANIC.into(), story: format!("{change}\n  ours: {PANIC}") });
    };
    let report = report?;
    Ok(match (peer.ask(&words, parent.env, &[])?, report.errors().next()) {
        (Verdict::Crash, _) => Outcome::PeerCrashes,
        (Verdict::Valid, None) => Outcome::BothAccept,
        (Verdict::Invalid(_), Some(_)) => Outcome::BothReject,
        (Verdict::Valid, Some(error)) => Outcome::Differs {
            kind: error.diagnostic.code.into(),
            story: format!("{change}\n  only ours: {}", summary(&report)),
        },
        (Verdict::Invalid(said), None) => Outcome::Differs {
            kind: said.lines().next().unwrap_or_default().into(),
            story: format!("{change}\n  only the peer: {}", said.replace('\n', "\n      ")),
        },
    })
}

/// Prints the first few of each kind, the commonest kind first, and saves them.
fn show(mut kinds: Vec<Vec<(u64, String)>>, parents: &[Sample]) -> Result<()> {
    let folder = peers::workspace().join("target/mutants");
    fs::create_dir_all(&folder)?;
    kinds.sort_by_key(|kind| Reverse(kind.len()));
    for kind in &kinds {
        println!("== {} of this kind", kind.len());
        for (number, story) in kind.iter().take(2) {
            let (parent, words, _) = mutant(*number, parents)?;
            fs::write(folder.join(format!("{number}.spv")), bytemuck::cast_slice(&words))?;
            println!("target/mutants/{number}.spv {}: {story}", parent.env);
        }
    }
    Ok(())
}
