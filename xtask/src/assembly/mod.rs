//! `cargo xtask assembly`: runs `spirv-dis` and `spirv-as`, ours and SPIRV-Tools', and compares.

mod inputs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use tempfile::{NamedTempFile, TempDir};

use crate::peers;
pub use inputs::shaders;

const DIS_FLAGS: &[&str] = &[
    "",
    "--raw-id",
    "--no-header",
    "--no-indent",
    "--color",
    "--no-color",
    "--offsets",
    "--comment",
    "--nested-indent",
    "--reorder-blocks",
    "--handle-unknown-opcodes",
    "--comment --offsets --nested-indent --reorder-blocks --color",
    "--comment --offsets --nested-indent --no-indent --raw-id",
];

/// The flags that make a listing, and those that assemble it.
const AS_FLAGS: &[(&str, &str)] = &[
    ("", ""),
    ("", "--preserve-numeric-ids"),
    ("--raw-id", "--preserve-numeric-ids"),
    ("--no-header --comment --nested-indent", "--target-env spv1.5"),
];

/// Check the assembler and the disassembler against SPIRV-Tools
#[derive(clap::Args)]
pub struct Options {
    /// Check the modules in these folders, in place of the usual ones
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
}

/// The folders that hold each side's programs.
struct Sides {
    peer: PathBuf,
    ours: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let work = TempDir::new()?;
    let sides = Sides { peer: peers::installed("khronos", "khronos/bin")?, ours: work.path().to_owned() };
    peers::run(Command::new(peers::kferry()?).arg("aliases").arg(&sides.ours))?;
    let groups = if options.folders.is_empty() {
        vec![
            ("corpus".to_owned(), peers::files_under(&peers::installed("modules", "corpus/spirv")?)?),
            ("shaders of every stage".to_owned(), inputs::shaders(work.path())?),
            ("whole grammar".to_owned(), inputs::whole_grammar(work.path())?),
            ("long names".to_owned(), inputs::long_names(work.path())?),
            ("random control flow".to_owned(), inputs::control_flow(work.path())?),
        ]
    } else {
        let group = |folder: &PathBuf| Ok((folder.display().to_string(), peers::files_under(folder)?));
        options.folders.iter().map(group).collect::<Result<_>>()?
    };
    let mut failures = 0;
    for (name, modules) in &groups {
        let check = |module: &PathBuf| sides.check(module).with_context(|| module.display().to_string()).err();
        let errors: Vec<_> = modules.par_iter().filter_map(check).collect();
        errors.iter().take(10).for_each(|error| eprintln!("{error:#}"));
        println!("{name}: {} of {} modules agree", modules.len() - errors.len(), modules.len());
        failures += errors.len();
    }
    sides.check_environments()?;
    ensure!(failures == 0, "{failures} modules differ");
    Ok(())
}

impl Sides {
    fn check(&self, module: &Path) -> Result<()> {
        for flags in DIS_FLAGS {
            let [theirs, ours] = self.run_both("spirv-dis", flags, module)?;
            if theirs != ours {
                let [theirs, ours] = [&theirs, &ours].map(|text| String::from_utf8_lossy(text));
                let lines = theirs.lines().zip(ours.lines()).find(|(left, right)| left != right);
                bail!("spirv-dis {flags} differs; theirs and ours: {:#?}", lines.unwrap_or_default());
            }
        }
        for (listing_flags, flags) in AS_FLAGS {
            let listing = NamedTempFile::new()?;
            fs::write(&listing, output_of(&self.peer.join("spirv-dis"), listing_flags, module)?)?;
            self.check_assembly(flags, listing.path())?;
        }
        Ok(())
    }

    fn check_environments(&self) -> Result<()> {
        let listing = NamedTempFile::new()?;
        fs::write(&listing, "; Version: 1.4\nOpNop\n")?;
        let check = |env: &kferry_spirv::TargetEnv| {
            self.check_assembly(&format!("--target-env {}", env.name()), listing.path())
        };
        kferry_spirv::TargetEnv::ALL.iter().try_for_each(check)
    }

    fn check_assembly(&self, flags: &str, listing: &Path) -> Result<()> {
        const GENERATOR_WORD: std::ops::Range<usize> = 8..12;
        let [mut theirs, ours] = self.run_both("spirv-as", flags, listing)?;
        theirs[GENERATOR_WORD].fill(0);
        let same = theirs.iter().zip(&ours).take_while(|(left, right)| left == right).count();
        ensure!(theirs == ours, "spirv-as {flags} differs from byte {same:#x}");
        Ok(())
    }

    fn run_both(&self, tool: &str, flags: &str, input: &Path) -> Result<[Vec<u8>; 2]> {
        Ok([output_of(&self.peer.join(tool), flags, input)?, output_of(&self.ours.join(tool), flags, input)?])
    }
}

fn output_of(program: &Path, flags: &str, input: &Path) -> Result<Vec<u8>> {
    Ok(peers::run(Command::new(program).args(flags.split_whitespace()).args(["-o", "-"]).arg(input))?.stdout)
}
