//! Where the peers, the real inputs and kferry itself are. What is missing is an error, never a skip.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Cargo's folder for what it builds.
pub fn target() -> PathBuf {
    workspace().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A file or folder that `scripts/setup PART` installs.
pub fn installed(part: &str, relative: &str) -> Result<PathBuf> {
    let root = match env::var_os("KFERRY_PEERS") {
        Some(root) => PathBuf::from(root),
        None => env::home_dir().context("set KFERRY_PEERS or HOME")?.join(".cache/kferry-peers"),
    };
    let path = root.join(relative);
    ensure!(path.exists(), "{} is missing; run `scripts/setup {part}`", path.display());
    Ok(path)
}

/// Builds the release binary, and gives its path.
pub fn kferry() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    run(cargo.args(["build", "--release", "--locked", "--package", "kferry"]).current_dir(workspace()))?;
    Ok(target().join("release").join(format!("kferry{}", env::consts::EXE_SUFFIX)))
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot start {command:?}; see `scripts/setup`"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// The files under `folder`, sorted. An empty folder would let a check pass on nothing, so it is an error.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
    let files: Vec<_> =
        entries.into_iter().filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
    ensure!(!files.is_empty(), "{} has no files", folder.display());
    Ok(files)
}

/// Those of [`files_under`] that have this extension. Here too, none is an error.
pub fn files_with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = files_under(folder)?;
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    ensure!(!files.is_empty(), "{} has no .{extension} files", folder.display());
    Ok(files)
}
