//! Built-ins through our compiler, beside the same source through a driver's own.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use kferry_builtins::{Builtin, Feature, Standard, Target};
use rayon::prelude::*;
use regex::Regex;

use super::calls::{Call, GROUP_SIZE, PRELUDE, WORK_ITEMS};
use super::{RunOptions, expect_none, scenes};
use crate::driver::{self, Driver, Launch, Memory, Outcome, Program, Vendor};

const CALLS_A_KERNEL: usize = 8;
const CALLS_A_PROGRAM: usize = 160;
const OPTIONS: &str = "-cl-std=CL3.0";
/// The symbols of what Intel's driver cannot build from source.
const UNKNOWN_TO_THE_DRIVER: &str =
    "vloada_halfm|vstorea_half(_rt.)?[fd]m|3dotDhDh|shuffle2?Dv[0-9]+_Dh|ldexpDv[0-9]+_Dhi|work_group_broadcastDh";

pub struct Bench {
    driver: Driver,
    compile: String,
}

impl Bench {
    /// What the driver's compiler makes of a source, and what ours does.
    pub fn run_both(&self, text: &str, memories: &[Memory], launches: &[Launch]) -> Result<[Outcome; 2]> {
        let ours = driver::compile(&self.compile, text, OPTIONS)?;
        let source = Program::Source { text, options: OPTIONS };
        let expected = self.driver.run(&source, memories, launches).context("from source")?;
        Ok([expected, self.driver.run(&Program::Spirv(&ours), memories, launches).context("from our SPIR-V")?])
    }

    fn differences(&self, calls: &[Call]) -> Vec<String> {
        let fault = |(call, difference): (&Call, Option<String>)| Some(format!("{}: {}", call.symbol(), difference?));
        match self.compare(calls) {
            Ok(differences) => calls.iter().zip(differences).filter_map(fault).collect(),
            Err(error) => vec![format!("{} to {}: {error:#}", calls[0].name, calls[calls.len() - 1].name)],
        }
    }

    fn compare(&self, calls: &[Call]) -> Result<Vec<Option<String>>> {
        let (mut text, mut memories, mut launches) = (PRELUDE.to_owned(), Vec::new(), Vec::new());
        for (number, calls) in calls.chunks(CALLS_A_KERNEL).enumerate() {
            if calls[0].uses_groups() {
                text += "__attribute__((intel_reqd_sub_group_size(4)))\n";
            }
            text += &format!("kernel void calls{number}(global uchar *slots, constant uchar *fixed) {{\n");
            text += &format!("    local ulong shared[{GROUP_SIZE}][2][32] __attribute__((aligned(128)));\n");
            text += "    ulong own[32] __attribute__((aligned(128)));\n";
            let mut slots = Vec::new();
            for call in calls {
                text += &call.code(slots.len());
                slots.extend(call.inputs(&mut Rng::with_seed(1)));
            }
            text += "}\n";
            memories.extend([slots.clone(), slots].map(Memory::Buffer));
            let [global, local] = [WORK_ITEMS, GROUP_SIZE].map(|size| [size as u64, 1, 1]);
            let arguments = vec![2 * number, 2 * number + 1];
            launches.push(Launch { kernel: format!("calls{number}"), arguments, global, local });
        }
        let outcomes = self.run_both(&text, &memories, &launches)?;
        let [expected, found] = outcomes.map(|it| it.contents.into_iter().step_by(2).collect::<Vec<_>>().concat());
        let mut start = 0;
        let differences = calls.iter().map(|call| {
            start += call.size();
            call.difference(&expected[start - call.size()..start], &found[start - call.size()..start])
        });
        Ok(differences.collect())
    }
}

pub fn check(options: &RunOptions) -> Result<()> {
    let compile = driver::compiler(options.compile.as_deref())?;
    let scalar = Bench { driver: Driver::new(Vendor::Intel)?.without_vectorizer(), compile: compile.clone() };
    let bench = Bench { driver: Driver::new(Vendor::Intel)?, compile };
    let mut target = Target::default();
    target.standard = Standard::Cl3_0;
    // The overloads for each address space cover more than the generic ones, which the scenes use.
    target.features.set(Feature::GenericAddressSpace, false);
    let (mut calls, unknown) = (Vec::new(), Regex::new(UNKNOWN_TO_THE_DRIVER)?);
    for name in Builtin::names().filter(|name| options.pattern.is_match(name)) {
        let overloads = Builtin::named(name.as_bytes()).into_iter().flat_map(|builtin| builtin.overloads(&target));
        calls.extend(overloads.map(|overload| Call { name: name.clone(), overload }).filter(Call::is_plain));
    }
    calls.retain(|call| !unknown.is_match(&call.symbol()));
    let (total, mut random) = (calls.len(), Rng::with_seed(1));
    calls.retain(|_| random.usize(..options.every.get()) == 0);
    let count = calls.len();
    let (shared, lone): (Vec<_>, Vec<_>) = calls.into_iter().partition(Call::uses_groups);
    let mut faults = Vec::new();
    for (bench, calls) in [(&scalar, lone), (&bench, shared)] {
        faults.par_extend(calls.par_chunks(CALLS_A_PROGRAM).flat_map(|calls| bench.differences(calls)));
    }
    let scenes: Vec<_> = scenes::ALL.iter().filter(|scene| options.pattern.is_match(scene.name)).collect();
    ensure!(count + scenes.len() > 0, "nothing matches");
    faults.par_extend(scenes.par_iter().flat_map(|scene| scene.differences(&bench)));
    expect_none(&faults, "results differ from those of the driver's compiler")?;
    println!("{count} of {total} overloads and {} scenes give the driver's own results", scenes.len());
    Ok(())
}
