//! Everything that kferry writes: files that appear whole or not at all, and the standard streams.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::loaded::Rendered;

/// Writes to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    print_with(|stdout| stdout.write_all(bytes))
}

/// Like [`print`], for content that need not be held in memory.
pub fn print_with(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match fill(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes to standard error, where a failure has nowhere to be told.
pub fn report(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn report_error(error: &anyhow::Error) {
    report(&error_line(error));
}

pub fn error_line(error: &anyhow::Error) -> String {
    if error.is::<Rendered>() { error.to_string() } else { format!("error: {error:#}\n") }
}

/// Refuses outputs that would replace an input or each other. Each output comes with what it is made from.
pub fn check_distinct<'a>(
    mut inputs: impl Iterator<Item = &'a Path>,
    outputs: impl Iterator<Item = (&'a Path, &'a Path)>,
) -> Result<()> {
    let is_device = |path: &Path| fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    let (mut real_inputs, mut origins) = (None::<HashSet<_>>, HashMap::new());
    for (output, origin) in outputs.filter(|(output, _)| !is_device(output)) {
        if let Some(other) = origins.insert(std::path::absolute(output)?, origin) {
            bail!("{} and {} would both be written to {}", other.display(), origin.display(), output.display());
        }
        if let Ok(real) = fs::canonicalize(output) {
            let real_inputs = real_inputs.get_or_insert_with(|| inputs.by_ref().flat_map(fs::canonicalize).collect());
            ensure!(!real_inputs.contains(&real), "the output would replace the input {}", output.display());
        }
    }
    Ok(())
}

pub fn create_directory(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the directory {}", path.display()))
}

/// Gives `path` new content. An existing file keeps its mode, a link is followed, and a device or
/// pipe such as `/dev/null` is written to directly.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    write_file_with(path, Former::Precious, |file| file.write_all(content))
}

/// Like [`write_file`], but a file that has this content already keeps its time, so that builds skip it.
pub fn update_file(path: &Path, content: &[u8]) -> Result<()> {
    let is_current = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() == content.len() as u64);
    if is_current && !path.starts_with("/dev") && holds(path, content) { Ok(()) } else { write_file(path, content) }
}

/// Whether a file can be read, and has just this content.
pub fn holds(path: &Path, mut content: impl Read) -> bool {
    let mut compare = || -> io::Result<bool> {
        let (mut file, mut theirs) = (BufReader::with_capacity(1 << 16, File::open(path)?), Vec::new());
        loop {
            let ours = file.fill_buf()?;
            let length = ours.len();
            theirs.clear();
            content.by_ref().take(length.max(1) as u64).read_to_end(&mut theirs)?;
            if ours != theirs || length == 0 {
                return Ok(ours == theirs);
            }
            file.consume(length);
        }
    };
    compare().unwrap_or(false)
}

/// What the file is that an output replaces.
#[derive(Clone, Copy, PartialEq)]
pub enum Former {
    /// It is replaced in one step, for which file systems first send the new content to the disk.
    Precious,
    /// An earlier run's result. It is removed once the new one is written, which saves that: a sixth of a short run.
    Stale,
}

/// Like [`write_file`], for content that need not be held in memory.
pub fn write_file_with(path: &Path, former: Former, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &mut File| fill(file);
    match fs::metadata(path) {
        // The shell may have redirected such a stream to a file that others write too.
        _ if ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|open| path.starts_with(open)) => {
            File::options().append(true).open(path).and_then(|mut stream| fill(&mut stream))
        }
        Ok(existing) if existing.is_file() => fs::canonicalize(path).and_then(|real| {
            replace(&real, Some(existing.permissions()), |file| {
                fill(file)?;
                if former == Former::Stale {
                    // Another run may have removed it. Any other cause stops the renaming too.
                    let _ = fs::remove_file(&real);
                }
                Ok(())
            })
        }),
        Ok(_) => File::create(path).and_then(|mut device| fill(&mut device)),
        Err(_) => replace(path, None, fill),
    }
    .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes `path` with the mode that `model` has.
pub fn write_like(model: &Path, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    fs::metadata(model)
        .and_then(|model| replace(path, Some(model.permissions()), fill))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Puts a new file at `path` once `fill` has written all of it. A link there is replaced, not followed.
pub fn replace(
    path: &Path,
    mode: Option<Permissions>,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut staged = stage(path, |name| File::create_new(name))?;
    if let Some(mode) = mode {
        staged.as_file().set_permissions(mode)?;
    }
    fill(staged.as_file_mut())?;
    staged.persist(path)?;
    Ok(())
}

/// Makes `link` a symbolic link to `target`, in place of whatever file is there.
pub fn write_link(link: &Path, target: &Path) -> Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    stage(link, |name| symlink(target, name))
        .and_then(|staged| Ok(staged.persist(link)?))
        .with_context(|| format!("cannot make the link {}", link.display()))
}

/// A temporary name beside `path`, since a rename is atomic only within one file system.
fn stage<T>(path: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<tempfile::NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".kferry-").make_in(path.parent().unwrap_or(Path::new("")), create)
}
