//! Generated shaders give the same results before and after the optimizer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use super::generate::program;
use super::lavapipe::Lavapipe;
use super::optimizer::{Optimizer, PassFlag, cached, complaint, kept_folder};
use crate::peers;

/// So many programs share one start of the compiler and of the driver.
const BATCH: usize = 40;
/// The compiler's flags, by the seed.
const VARIANTS: [&[&str]; 4] = [
    &["--target-env=vulkan1.0"],
    &["--target-env=vulkan1.2"],
    &["--target-env=vulkan1.1", "-g"],
    &["--target-env=vulkan1.3"],
];

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_name = "N", default_value_t = 2000)]
    programs: u64,
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// Give each program a random list of passes, after the flags.
    #[arg(long)]
    random_passes: bool,
    /// Run on the system's lavapipe. A difference there is the driver's fault if the newer one shows none.
    #[arg(long)]
    system_driver: bool,
    /// The optimizer's flags, after `--` [default: -O, or with --random-passes none].
    #[arg(last = true)]
    flags: Vec<String>,
}

struct Check<'a> {
    options: &'a Options,
    optimizer: &'a Optimizer,
    driver: Lavapipe,
    passes: Vec<PassFlag>,
    /// Whether the specialization constants get values other than their defaults.
    specializes: bool,
}

/// One program. Its files stay in `folder` only if it fails.
struct Case {
    seed: u64,
    flags: Vec<String>,
    folder: PathBuf,
    /// Its cached files are this path with an extension.
    stem: PathBuf,
}

#[derive(PartialEq)]
enum Verdict {
    Same,
    /// glslang's module is invalid, or the driver crashes on it, or only the system's driver shows a difference.
    OthersAtFault,
    Fails(String),
}

pub fn run(options: &Options, optimizer: &Optimizer) -> Result<()> {
    let mut passes = if options.random_passes { optimizer.implemented_flags()? } else { Vec::new() };
    passes.retain(|pass| !pass.changes_results);
    let specializes = !options.flags.iter().any(|flag| flag.contains("freeze"));
    let check = Check { options, optimizer, driver: Lavapipe::new(options.system_driver)?, passes, specializes };
    let seeds: Vec<u64> = (options.first..options.first + options.programs).collect();
    let batches: Vec<_> = seeds.par_chunks(BATCH).map(|seeds| check.batch(seeds)).collect::<Result<_>>()?;
    let count = |wanted| batches.iter().flatten().filter(|&verdict| *verdict == wanted).count();
    let (same, excused) = (count(Verdict::Same), count(Verdict::OthersAtFault));
    let failed = seeds.len() - same - excused;
    println!(
        "{} generated shaders on lavapipe: {same} the same, {failed} not, {excused} fault glslang or the driver",
        seeds.len()
    );
    ensure!(failed == 0, "their files are in {}", kept_folder("generated")?.display());
    ensure!(excused <= 1 + same / 20 && same > 0, "too few ran");
    Ok(())
}

impl Check<'_> {
    fn batch(&self, seeds: &[u64]) -> Result<Vec<Verdict>> {
        let cases: Vec<Case> = seeds.iter().map(|&seed| self.case(seed)).collect::<Result<_>>()?;
        compile(&cases)?;
        let expected = self.expected(&cases)?;
        let faults: Vec<_> = cases.iter().map(|case| self.optimize(case)).collect::<Result<_>>()?;
        let sound = cases.iter().zip(&faults).filter(|(_, fault)| fault.is_none());
        let outputs: Vec<_> = sound.map(|(case, _)| case.folder.join("after.spv")).collect();
        let mut results = self.driver.run(&outputs, self.specializes)?.into_iter();
        let mut verdicts = Vec::new();
        for ((case, fault), expected) in cases.iter().zip(faults).zip(expected) {
            let verdict = match fault {
                Some(_) if !is_valid(case)? => Verdict::OthersAtFault,
                Some(fault) => Verdict::Fails(fault),
                None => self.judge(case, &expected, results.next().flatten())?,
            };
            if let Verdict::Fails(why) = &verdict {
                println!("seed {}, {}: {why}", case.seed, case.flags.join(" "));
                fs::copy(case.stem.with_extension("comp"), case.folder.join("source.comp"))?;
                fs::copy(case.module(), case.folder.join("before.spv"))?;
                fs::write(case.folder.join("flags"), case.flags.join("\n"))?;
            } else {
                fs::remove_dir_all(&case.folder)?;
            }
            verdicts.push(verdict);
        }
        Ok(verdicts)
    }

    fn case(&self, seed: u64) -> Result<Case> {
        let (source, mut flags) = (program(seed), self.options.flags.clone());
        if self.options.random_passes {
            let mut random = Rng::with_seed(seed);
            flags.extend((0..random.usize(1..30)).filter_map(|_| Some(random.choice(&self.passes)?.text.to_owned())));
        } else if flags.is_empty() {
            flags.push("-O".to_owned());
        }
        let stem = cached((&source, variant(seed), include_str!("vulkan.c")))?;
        fs::write(stem.with_extension("comp"), source)?;
        Ok(Case { seed, flags, folder: kept_folder(&format!("generated/{seed}"))?, stem })
    }

    /// The results before the optimizer. They are empty where the driver crashes.
    fn expected(&self, cases: &[Case]) -> Result<Vec<String>> {
        let extension = cached((&self.driver.manifest, self.specializes))?;
        let path = |case: &Case| case.stem.with_extension(extension.file_name().unwrap_or_default());
        let unknown: Vec<_> = cases.iter().filter(|case| !path(case).exists()).collect();
        let modules: Vec<_> = unknown.iter().map(|case| case.module()).collect();
        for (case, results) in unknown.iter().zip(self.driver.run(&modules, self.specializes)?) {
            fs::write(path(case), results.unwrap_or_default())?;
        }
        Ok(cases.iter().map(|case| fs::read_to_string(path(case))).collect::<Result<_, _>>()?)
    }

    /// Says what went wrong, if anything did. A run with no passes validates the output.
    fn optimize(&self, case: &Case) -> Result<Option<String>> {
        let after = case.folder.join("after.spv");
        let mut output = self.optimizer.run(&case.flags, &[&case.module()], &after)?;
        if output.status.success() {
            output = self.optimizer.run(&variant(case.seed)[..1], &[&after], Path::new("-"))?;
            output.stdout.clear();
        }
        Ok((!output.status.success()).then(|| complaint(&output)))
    }

    fn judge(&self, case: &Case, expected: &str, results: Option<String>) -> Result<Verdict> {
        if results.as_deref() == Some(expected) {
            return Ok(Verdict::Same);
        }
        let is_alone = self.options.system_driver && {
            let newer = Lavapipe::new(false)?.run(&[case.module(), case.folder.join("after.spv")], self.specializes)?;
            newer[0].is_some() && newer[0] == newer[1]
        };
        Ok(match results {
            _ if expected.is_empty() || is_alone => Verdict::OthersAtFault,
            Some(_) => Verdict::Fails("the results differ".to_owned()),
            None => Verdict::Fails("the driver crashed or hung".to_owned()),
        })
    }
}

impl Case {
    fn module(&self) -> PathBuf {
        self.stem.with_extension("comp.spv")
    }
}

fn variant(seed: u64) -> &'static [&'static str] {
    VARIANTS[seed as usize % VARIANTS.len()]
}

fn is_valid(case: &Case) -> Result<bool> {
    let mut validator = Command::new(peers::installed("khronos", "khronos/bin/spirv-val")?);
    Ok(validator.args(variant(case.seed)[0].split('=')).arg(case.module()).output()?.status.success())
}

fn compile(cases: &[Case]) -> Result<()> {
    for flags in VARIANTS {
        let missing = cases.iter().filter(|case| variant(case.seed) == flags && !case.module().exists());
        let sources: Vec<_> = missing.map(|case| case.stem.with_extension("comp")).collect();
        if !sources.is_empty() {
            let mut glslc = Command::new(peers::installed("khronos", "glsl/bin/glslc")?);
            peers::run(glslc.args(["-c", "-w"]).args(flags).args(sources).current_dir(kept_folder("cache")?))?;
        }
    }
    Ok(())
}
