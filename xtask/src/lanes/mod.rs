//! `cargo xtask lanes`: rewritten warp code gives CUDA's results on wavefronts of 32 and of 64 lanes.
//!
//! Each program runs three times on the CPU: as it is, on a model of CUDA's warp functions, and ported, on
//! models of the two wavefronts. Then real compilers build the ported programs for AMD GPUs.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::peers;

const PROGRAMS: [&str; 4] = ["functions.cu", "groups.cu", "idioms.cu", "ptx.cu"];

/// Check rewritten warp code against a simulation of 32 and 64 lanes, and build it for old and new ROCm.
#[derive(clap::Args)]
pub struct Options {
    /// Check this binary, not a release build
    #[arg(long, value_name = "FILE")]
    kferry: Option<std::path::PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let kferry = options.kferry.clone().map_or_else(peers::kferry, Ok)?;
    let (models, work) = (peers::workspace().join("xtask/src/lanes"), TempDir::new()?);
    let ported = work.path().join("ported");
    let port = |path: &Path| {
        let mut command = Command::new(&kferry);
        command.args(["port", "--rocm", "5.2", "--rewrites", "unsafe"]).arg(path);
        command
    };
    peers::run(port(&models.join("programs")).arg("-o-dir").arg(&ported))?;
    peers::run(port(&ported).arg("--check"))?;

    let runs = PROGRAMS.par_iter().map(|program| compare(&models, &ported, program)).sum::<Result<usize>>()?;
    println!("{runs} runs of kernels give CUDA's results at 32 and at 64 lanes");
    PROGRAMS.par_iter().try_for_each(|program| build(&ported.join(program)))?;
    println!("they compile with ROCm 5.2 for 64 lanes, and with HIP 7.1's headers for 32");
    Ok(())
}

/// Gives the number of runs that agree.
fn compare(models: &Path, ported: &Path, program: &str) -> Result<usize> {
    let simulate = |model: &str, source: &Path, lanes: usize| {
        let executable = ported.join(format!("{program}-{model}-{lanes}"));
        let mut compiler = Command::new("clang++-15");
        compiler.args(["-xc++", "-std=c++11", "-O0", "-w", "-fsanitize=undefined", "-fsanitize-trap=undefined"]);
        compiler.args([format!("-DLANES={lanes}"), format!("-DHARDWARE_LANES={lanes}")]);
        compiler.args(["-DPORTED", "-D__HIPCC__"].iter().filter(|_| model == "amd"));
        peers::run(compiler.arg("-I").arg(models.join(model)).arg(source).arg("-o").arg(&executable))?;
        anyhow::Ok(String::from_utf8(peers::run(&mut Command::new(executable))?.stdout)?)
    };
    let expected = simulate("cuda", &models.join("programs").join(program), 32)?;
    for lanes in [32, 64] {
        let found = simulate("amd", &ported.join(program), lanes)?;
        if let Some((cuda, amd)) = expected.lines().zip(found.lines()).find(|(cuda, amd)| cuda != amd) {
            bail!("{program} differs at {lanes} lanes:\nCUDA {cuda}\nAMD  {amd}");
        }
        ensure!(found == expected && !found.is_empty(), "{program} ran other kernels at {lanes} lanes");
    }
    Ok(expected.lines().count())
}

fn build(source: &Path) -> Result<()> {
    let flags = ["-xhip", "--cuda-device-only", "-DHARDWARE_LANES=0", "-S", "-o", "-"];
    peers::run(Command::new("hipcc").env("HIP_PLATFORM", "amd").arg("--offload-arch=gfx906").args(flags).arg(source))?;
    // The new headers come without cooperative groups.
    if source.ends_with("groups.cu") {
        return Ok(());
    }
    let rocm = peers::installed("new-hip", "new-hip")?;
    let mut clang = Command::new("clang++-22");
    clang.args(flags).args(["--offload-arch=gfx1100", "-nogpulib", "-emit-llvm", "-O0"]);
    peers::run(clang.arg("-I").arg(rocm.join("include")).arg(source))?;
    Ok(())
}
