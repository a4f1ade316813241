//! Lays out a prefix as an install of SPIRV-Tools is laid out.

mod libraries;
mod packages;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::peers;
pub use libraries::SHARED_LIBRARY;

/// Install kferry with its aliases, the C library with its headers and packages, man pages and completions.
#[derive(clap::Args)]
pub struct Options {
    /// Where bin/, include/, lib/ and share/ go.
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    #[command(flatten)]
    builds: Builds,
}

/// Which builds are installed.
#[derive(clap::Args)]
pub struct Builds {
    /// Take this kferry, in place of a release build.
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Build the library without optimizing it.
    #[arg(long)]
    debug: bool,
}

pub fn run(options: &Options) -> Result<()> {
    install(&options.prefix, &options.builds)?;
    println!("installed in {}", options.prefix.display());
    Ok(())
}

pub fn install(prefix: &Path, builds: &Builds) -> Result<()> {
    ensure!(!cfg!(windows), "installing a prefix is not implemented on Windows; use `cargo install`");
    let program = builds.program.clone().map_or_else(peers::kferry, Ok)?;
    let built = libraries::build(builds.debug)?;

    // The aliases come first, since they refuse a prefix that has the real tools.
    let kferry = prefix.join(format!("bin/kferry{}", env::consts::EXE_SUFFIX));
    copy(&program, &kferry, Mode::Executable)?;
    peers::run(Command::new(&kferry).arg("aliases").arg(prefix.join("bin")))?;
    peers::run(Command::new(&kferry).arg("manuals").arg(prefix.join("share")))?;

    for header in peers::files_under(&include())? {
        copy(&header, &prefix.join("include").join(header.strip_prefix(include())?), Mode::Plain)?;
    }
    built.install(&prefix.join("lib"))?;
    packages::install(&prefix.join("lib"), &built.system_libraries)
}

fn include() -> PathBuf {
    peers::workspace().join("crates/capi/include")
}

#[derive(Clone, Copy)]
enum Mode {
    Plain = 0o644,
    Executable = 0o755,
}

fn copy(from: &Path, to: &Path, mode: Mode) -> Result<()> {
    write(to, &fs::read(from).with_context(|| format!("cannot read {}", from.display()))?, mode)
}

/// Replaces the file by a new one, so that programs which are running from the old one go on.
fn write(path: &Path, bytes: &[u8], #[cfg_attr(not(unix), expect(unused))] mode: Mode) -> Result<()> {
    let replace = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        staged.write_all(bytes)?;
        #[cfg(unix)]
        staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode as u32))?;
        Ok(staged.into_temp_path().persist(path)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
