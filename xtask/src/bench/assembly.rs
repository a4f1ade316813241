//! `cargo xtask bench assembly`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use kferry_spirv::{Module, read_words};
use tempfile::TempDir;

use super::{Workload, measure, print_comparison, print_heading, spirv_tools};
use crate::peers;

#[derive(clap::Args)]
pub struct Options {
    /// The inputs to measure on
    #[arg(value_parser = SETS, default_values = SETS)]
    sets: Vec<String>,
}

const SETS: [&str; 3] = ["large", "vulkan", "tenfold"];

pub fn run(options: &Options) -> Result<()> {
    let work = TempDir::new()?;
    let (release, [peer, ours]) = spirv_tools(work.path())?;
    let corpus = |name: &str| peers::files_under(&peers::installed("modules", &format!("corpus/spirv/{name}"))?);
    let large = corpus("large")?;
    let tenfold = work.path().join("tenfold.spv");
    fs::write(&tenfold, repeated(&fs::read(&large[0])?, 10)?)?;

    print_heading(&release);
    let sets = SETS.into_iter().zip([(large, 9), (corpus("vulkan")?, 5), (vec![tenfold], 1)]);
    for (name, (modules, rounds)) in sets.filter(|set| options.sets.iter().any(|wanted| wanted == set.0)) {
        let listings: Vec<_> = (0..modules.len()).map(|number| work.path().join(format!("{number}.spvasm"))).collect();
        for (module, listing) in modules.iter().zip(&listings) {
            peers::run(Command::new(peer.join("spirv-dis")).arg(module).arg("-o").arg(listing))?;
        }
        for (tool, inputs) in [("spirv-dis", &modules), ("spirv-as", &listings)] {
            for (place, output) in [("standard output", Path::new("-")), ("a file", &work.path().join("output"))] {
                let [theirs, ours] = [&peer, &ours].map(|side| one_process_each(&side.join(tool), inputs, output));
                print_comparison(&format!("`{tool}`, {name}, to {place}"), &measure([&theirs, &ours], rounds)?);
            }
        }
    }
    Ok(())
}

fn one_process_each(program: &Path, inputs: &[PathBuf], output: &Path) -> Workload {
    inputs.iter().map(|input| [program, input, Path::new("-o"), output].map(OsString::from).to_vec()).collect()
}

/// The module's instructions several times over, with new ids each time.
fn repeated(bytes: &[u8], times: u32) -> Result<Vec<u8>> {
    let words = read_words(bytes)?;
    let module = Module::parse(&words)?;
    let bound = module.header().bound;
    let mut out = vec![words[0], words[1], words[2], bound * times, words[4]];
    for copy in 0..times {
        for instruction in module.instructions() {
            let start = out.len();
            out.extend(instruction.words());
            for id in instruction.operands().filter(|operand| operand.id().is_some()) {
                out[start + id.position()] += copy * bound;
            }
        }
    }
    Ok(out.into_iter().flat_map(u32::to_le_bytes).collect())
}
