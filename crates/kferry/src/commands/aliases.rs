use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::alias::{ALIASES, LLC};
use crate::output;

/// Make links to kferry under the names of the tools that it replaces
#[derive(clap::Args)]
pub struct Options {
    /// Where to put the links; made if it is missing
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Make llc too. It compiles only for SPIR-V, and would hide LLVM's own
    #[arg(long)]
    llc: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let program = std::env::current_exe().context("cannot find kferry's own file")?;
    let aliases = ALIASES.iter().chain(options.llc.then_some(&LLC));
    let links = aliases.map(|alias| options.directory.join(alias.name.to_owned() + std::env::consts::EXE_SUFFIX));
    for link in links.clone() {
        ensure!(
            is_replaceable(&link, &program),
            "{} exists and is not a link to kferry; remove it or choose another directory",
            link.display()
        );
    }
    output::create_directory(&options.directory)?;
    // Links beside kferry are relative, so that their directory can be moved.
    let is_beside =
        program.parent().and_then(|home| home.canonicalize().ok()) == Some(options.directory.canonicalize()?);
    let target = program.file_name().filter(|_| is_beside).map_or(&*program, Path::new);
    for link in links {
        make_alias(&link, target, &program)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// On Windows, most users may make no symbolic links. A hard link serves within one volume, and else a copy.
fn make_alias(link: &Path, target: &Path, program: &Path) -> Result<()> {
    output::write_link(link, target).or_else(|error| match () {
        () if !cfg!(windows) => Err(error),
        () if is_copy(link, program) || fs::hard_link(program, link).is_ok() => Ok(()),
        () => fs::copy(program, link).map(drop).with_context(|| format!("cannot write {}", link.display())),
    })
}

/// A link to a kferry that has moved is ours to mend; a real tool is not.
fn is_replaceable(link: &Path, program: &Path) -> bool {
    match fs::read_link(link) {
        Ok(target) => target.file_name() == program.file_name(),
        Err(_) => !link.exists() || (cfg!(windows) && is_copy(link, program)),
    }
}

fn is_copy(link: &Path, program: &Path) -> bool {
    fs::File::open(program).is_ok_and(|program| output::holds(link, program))
}
