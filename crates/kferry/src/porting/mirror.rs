//! The output tree of `-o-dir`.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::output;

/// Its files appear whole or not at all. Each path given to it starts with its root.
pub struct Mirror<'a> {
    root: &'a Path,
    /// Each directory after its original, parents first.
    directories: &'a [(PathBuf, PathBuf)],
    /// An empty mirror is filled out of sight, which spares each file a temporary name of its own.
    staging: Option<TempDir>,
}

impl<'a> Mirror<'a> {
    pub fn create(root: &'a Path, directories: &'a [(PathBuf, PathBuf)]) -> Result<Self> {
        output::create_directory(root)?;
        let is_empty = fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none());
        let staging = is_empty.then(|| tempfile::Builder::new().prefix(".kferry-").tempdir_in(root)).transpose();
        let staging = staging.with_context(|| format!("cannot write to {}", root.display()))?;
        let mirror = Self { root, directories, staging };
        for (_, directory) in mirror.inner_directories() {
            // Through a link, the mirror's files could land on the originals.
            ensure!(!directory.is_symlink(), "{} is a link, where the mirror needs a directory", directory.display());
            output::create_directory(&mirror.staged(directory).unwrap_or(directory.clone()))?;
        }
        Ok(mirror)
    }

    /// Whether nothing that is written shows before [`Self::finish`].
    pub fn is_out_of_sight(&self) -> bool {
        self.staging.is_some()
    }

    fn inner_directories(&self) -> impl DoubleEndedIterator<Item = &(PathBuf, PathBuf)> {
        self.directories.iter().filter(|(_, directory)| directory != self.root)
    }

    fn staged(&self, path: &Path) -> Option<PathBuf> {
        Some(self.staging.as_ref()?.path().join(path.strip_prefix(self.root).ok()?))
    }

    /// Writes `path` with the mode that `original` has. A file that is up to date keeps its time.
    pub fn write(&self, original: &Path, path: &Path, text: &[u8]) -> Result<()> {
        if self.is_current(original, path, text) {
            Ok(())
        } else {
            self.fill(original, path, |file| file.write_all(text))
        }
    }

    fn is_current(&self, original: &Path, path: &Path, content: impl Read) -> bool {
        let has_its_mode = |copy: fs::Metadata| {
            copy.is_file() && fs::metadata(original).is_ok_and(|found| found.permissions() == copy.permissions())
        };
        self.staging.is_none() && fs::symlink_metadata(path).is_ok_and(has_its_mode) && output::holds(path, content)
    }

    fn fill(&self, original: &Path, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let Some(staged) = self.staged(path) else { return output::write_like(original, path, fill) };
        let create = || File::create_new(&staged);
        // A file that is ported again replaces its first form.
        let written = create().or_else(|error| fs::remove_file(&staged).map_or(Err(error), |()| create())).and_then(
            |mut file| {
                let mode = fs::metadata(original)?.permissions();
                if file.metadata()?.permissions() != mode {
                    file.set_permissions(mode)?;
                }
                fill(&mut file).inspect_err(|_| drop(fs::remove_file(&staged)))
            },
        );
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Copies a file, or a link as a link.
    pub fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        let unreadable = || format!("cannot read {}", from.display());
        let kind = fs::symlink_metadata(from).with_context(unreadable)?.file_type();
        if kind.is_symlink() {
            let target = fs::read_link(from).with_context(unreadable)?;
            if fs::read_link(to).is_ok_and(|old| old == target) {
                return Ok(());
            }
            return output::write_link(self.staged(to).as_deref().unwrap_or(to), &target);
        }
        ensure!(kind.is_file(), "cannot copy {}: it is a pipe, a socket or a device", from.display());
        let mut original = File::open(from).with_context(unreadable)?;
        if self.is_current(from, to, &original) {
            return Ok(());
        }
        self.fill(from, to, |file| original.rewind().and_then(|()| io::copy(&mut original, file)).map(drop))
    }

    pub fn finish(self) -> Result<()> {
        if let Some(staging) = &self.staging {
            let move_up = |entry: fs::DirEntry| fs::rename(entry.path(), self.root.join(entry.file_name()));
            fs::read_dir(staging)
                .and_then(|entries| entries.collect::<io::Result<Vec<_>>>()?.into_iter().try_for_each(move_up))
                .with_context(|| format!("cannot write to {}", self.root.display()))?;
        }
        // Last, since a directory may be read-only.
        self.inner_directories().rev().try_for_each(|(original, copy)| {
            fs::metadata(original)
                .and_then(|found| fs::set_permissions(copy, found.permissions()))
                .with_context(|| format!("cannot set the mode of {}", copy.display()))
        })
    }
}
