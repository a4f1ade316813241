//! `cargo xtask llvm to-llvm`: `kferry llvm -r` beside LLVM's verifier and Intel's driver.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::driver::{Driver, Launch, Memory, Program, Vendor};
use crate::{compile, peers, piglit};

/// Check the translation of SPIR-V to LLVM IR.
#[derive(clap::Subcommand)]
pub enum Check {
    /// LLVM 22 verifies the bitcode and the text of modules from kferry, llvm-spirv and llc, and of libclc.
    Modules {
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
    /// The compiler's self-checking programs and generated kernels run right after the way back.
    Kernels {
        /// So many generated kernels.
        #[arg(long, value_name = "N", default_value_t = 200)]
        programs: u64,
    },
    /// piglit's tests pass after the way back wherever they do after llvm-spirv 15's.
    Piglit {
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
}

#[derive(Clone, Copy, Debug)]
enum Producer {
    Kferry,
    Llc,
    /// The input is SPIR-V already.
    Installed,
}

pub fn run(check: &Check) -> Result<()> {
    let kferry = peers::kferry()?;
    let through = |translator: &str| {
        let forth = format!("'{}' cc $OPTS \"$IN\" -o \"$OUT.spv\"", kferry.display());
        format!("{forth} && {translator} -r \"$OUT.spv\" -o \"$OUT\"; code=$?; rm -f \"$OUT.spv\"; exit $code")
    };
    let ours = through(&format!("'{}' llvm", kferry.display()));
    match *check {
        Check::Modules { every } => modules(&kferry, every.get()),
        Check::Kernels { programs } => {
            rare_instructions(&kferry)?;
            compile::programs(Vendor::Intel, &ours).and(compile::generated(Vendor::Intel, &ours, 0..programs))
        }
        Check::Piglit { every } => {
            piglit::run(&piglit::Options::comparing(ours, through("llvm-spirv-15"), every).with_bitcode())
        }
    }
}

/// The module lists the values that it writes.
fn rare_instructions(kferry: &Path) -> Result<()> {
    let path = peers::workspace().join("tests/llvm/reverse.spvasm");
    let text = std::fs::read_to_string(&path)?;
    let listed = text.lines().filter_map(|line| line.strip_prefix("; Expect: ")).flat_map(str::split_whitespace);
    let expected = listed.map(str::parse).collect::<Result<Vec<i32>, _>>()?;
    let bitcode = peers::run(Command::new(kferry).args(["llvm", "-r", "-o", "-"]).arg(&path))?.stdout;
    let launch = Launch { kernel: "test".to_owned(), arguments: vec![0], global: [1; 3], local: [1; 3] };
    let memory = Memory::Buffer(vec![0; 4 * expected.len()]);
    let outcome = Driver::new(Vendor::Intel)?.run(&Program::Spirv(&bitcode), &[memory], &[launch])?;
    let found: Vec<_> = outcome.contents[0].as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect();
    ensure!(found == expected && !found.is_empty(), "{} gives {found:?}", path.display());
    Ok(())
}

fn modules(kferry: &Path, every: usize) -> Result<()> {
    let corpus = |folder: &str| peers::files_under(&peers::installed("modules", folder)?);
    let mut inputs: Vec<(Producer, PathBuf)> = Vec::new();
    for bitcode in corpus("corpus/llvm")? {
        inputs.extend(bitcode.to_string_lossy().contains(".22.").then(|| (Producer::Llc, bitcode.clone())));
        inputs.push((Producer::Kferry, bitcode));
    }
    let installed = [corpus("corpus/spirv/opencl")?, corpus("corpus/spirv/large")?].concat();
    inputs.extend(installed.into_iter().map(|module| (Producer::Installed, module)));
    let inputs: Vec<_> = inputs.iter().step_by(every).collect();
    let outcome = |(producer, path): &&(Producer, PathBuf)| {
        check(kferry, *producer, path).inspect_err(|error| println!("{producer:?}, {}: {error:#}", path.display())).ok()
    };
    let outcomes: Vec<_> = inputs.par_iter().map(outcome).collect();
    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    let [verified, invalid, faults] = [Some(true), Some(false), None].map(count);
    println!("{verified} modules pass LLVM's verifier, {faults} fail, and {invalid} from llc are not valid SPIR-V");
    ensure!(faults == 0 && verified > 0, "a module failed, or there is none");
    Ok(())
}

/// Says whether there was a valid module to translate.
fn check(kferry: &Path, producer: Producer, input: &Path) -> Result<bool> {
    let work = TempDir::new()?;
    let made = work.path().join("in.spv");
    let translate = |flags: &[&str], input: &Path, output: &Path| {
        peers::run(Command::new(kferry).arg("llvm").args(flags).arg(input).arg("-o").arg(output))
    };
    match producer {
        Producer::Kferry => drop(translate(&[], input, &made)?),
        Producer::Llc => {
            let mut llc = Command::new("llc-22");
            if !llc.args(["-mtriple=spirv64", "-filetype=obj", "-o"]).arg(&made).arg(input).output()?.status.success() {
                return Ok(false);
            }
        }
        Producer::Installed => drop(std::fs::copy(input, &made)?),
    }
    let validator = peers::installed("khronos", "khronos/bin/spirv-val")?;
    // llvm-spirv's modules are invalid only in their interfaces, which is forgiven.
    if matches!(producer, Producer::Llc) && !Command::new(validator).arg(&made).output()?.status.success() {
        ensure!(translate(&["-r"], &made, &work.path().join("out.bc")).is_err(), "an invalid module is translated");
        return Ok(false);
    }
    for (environment, name) in [("CL1.2", "out.bc"), ("CL1.2", "out.ll"), ("CL2.0", "out.bc"), ("SPV-IR", "out.bc")] {
        let output = work.path().join(name);
        translate(&["-r", "--spirv-target-env", environment], &made, &output)?;
        verify(&output)?;
    }
    Ok(true)
}

/// LLVM drops debug information that is wrong, and only warns of it.
pub fn verify(module: &Path) -> Result<()> {
    let messages = peers::run(Command::new("opt-22").args(["-passes=verify", "-disable-output"]).arg(module))?.stderr;
    let messages = String::from_utf8_lossy(&messages);
    ensure!(messages.lines().all(|line| line.contains("failed to create target machine")), "{messages}");
    Ok(())
}
