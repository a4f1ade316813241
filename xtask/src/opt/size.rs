//! Instructions inside functions, beside what the peer leaves.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use kferry_spirv::spec::Op;
use kferry_spirv::{Module, read_words};
use rayon::prelude::*;

use super::inputs::{Input, Selection};
use super::optimizer::{Optimizer, cached, complaint};

/// The most that the total may be, as a share of the peer's.
const SHADER_LIMIT: f64 = 1.02;
const KERNEL_LIMIT: f64 = 0.75;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// List so many files of each set that exceed the peer's the most.
    #[arg(long, value_name = "N", default_value_t = 5)]
    worst: usize,
    /// The flags of both optimizers, after `--`.
    #[arg(last = true, default_value = "-O")]
    flags: Vec<String>,
}

struct Sizes<'a> {
    path: &'a Path,
    before: usize,
    theirs: usize,
    ours: usize,
}

pub fn run(options: &Options, optimizer: &Optimizer) -> Result<()> {
    let (mut table, mut too_large) = (String::new(), Vec::new());
    for set in options.selection.sets()? {
        let sizes = set.inputs.par_iter().filter_map(|input| sizes(input, &options.flags, optimizer).transpose());
        let mut sizes: Vec<Sizes> = sizes.collect::<Result<_>>()?;
        let total = |field: fn(&Sizes) -> usize| sizes.iter().map(field).sum::<usize>();
        let (before, theirs, ours) = (total(|one| one.before), total(|one| one.theirs), total(|one| one.ours));
        let ratio = ours as f64 / theirs as f64;
        table += &format!("| {} | {} | {before} | {theirs} | {ours} | {ratio:.3} |\n", set.name, sizes.len());
        let limit = if ["opencl", "large"].contains(&&*set.name) { KERNEL_LIMIT } else { SHADER_LIMIT };
        too_large.extend((ratio > limit || ratio.is_nan()).then_some(set.name));
        sizes.retain(|one| one.ours > one.theirs);
        sizes.sort_by_key(|one| std::cmp::Reverse(one.ours - one.theirs));
        for Sizes { path, before, theirs, ours } in sizes.iter().take(options.worst) {
            println!("{}: from {before} to {ours}, the peer {theirs}", path.display());
        }
    }
    print!("| Set | Modules | Before | spirv-opt | kferry | Ratio |\n|---|--:|--:|--:|--:|--:|\n{table}");
    ensure!(too_large.is_empty(), "too large: {}", too_large.join(", "));
    Ok(())
}

/// `None` if the peer fails.
fn sizes<'a>(input: &'a Input, flags: &[String], optimizer: &Optimizer) -> Result<Option<Sizes<'a>>> {
    let flags: Vec<&str> = input.rules.iter().copied().chain(flags.iter().map(String::as_str)).collect();
    let (bytes, path) = (fs::read(&input.path)?, input.path.as_path());
    let theirs = cached((&bytes, &flags))?.with_extension("peer.spv");
    if !theirs.exists() && !Optimizer::peer()?.run(&flags, &[path], &theirs)?.status.success() {
        fs::write(&theirs, "")?;
    }
    let Ok(theirs) = instructions_in_functions(&fs::read(theirs)?) else { return Ok(None) };
    let ours = optimizer.run(&flags, &[path], Path::new("-"))?;
    ensure!(ours.status.success(), "{}: {}", path.display(), complaint(&ours));
    let [before, ours] = [&bytes, &ours.stdout].map(|module| instructions_in_functions(module));
    Ok(Some(Sizes { path, before: before?, theirs, ours: ours? }))
}

fn instructions_in_functions(bytes: &[u8]) -> Result<usize> {
    let words = read_words(bytes)?;
    Ok(Module::parse(&words)?.instructions().skip_while(|one| one.opcode() != Op::Function).count())
}
