//! The files that porting adds to a project, such as the helper header.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kferry_port::{HELPER_NAME, SuppliedFile};

use super::{Destination, Outcome, Task, patch};
use crate::output;

/// Supplies each project with the files that it needs. A mirror must be finished by now.
pub fn helpers<'a>(ported: impl Iterator<Item = (&'a Task<'a>, &'a Outcome)>) -> Vec<Outcome> {
    let needy = ported.filter_map(|(task, outcome)| Some((task, outcome.needs?)));
    let places: BTreeMap<_, _> = needy.map(|(task, needed)| ((top_folder(task), needed), &task.destination)).collect();
    let supply = |((folder, SuppliedFile { name, text }), destination): ((Option<PathBuf>, _), _)| match folder {
        Some(folder) => file(&folder.join(name), text, destination),
        None if name != HELPER_NAME => Outcome {
            warnings: format!("note: the result needs {name}, which is written if the result goes to a file\n"),
            ..Outcome::default()
        },
        None => Outcome {
            warnings: format!("note: the result includes {HELPER_NAME}, which `kferry port --print-helper` prints\n"),
            ..Outcome::default()
        },
    };
    places.into_iter().map(supply).collect()
}

/// Where the top of the task's project goes; nowhere if the result goes to a stream.
fn top_folder(task: &Task) -> Option<PathBuf> {
    let path = task.destination.path().unwrap_or(&task.input);
    let is_stream = matches!(task.destination, Destination::Stdout) || !path.is_file();
    let depth = task.project.as_ref().map_or(1, |(_, inner)| inner.components().count());
    path.ancestors().nth(depth).filter(|_| !is_stream && !path.starts_with("/dev")).map(Path::to_owned)
}

/// Writes, shows or only checks a file, as the `destination` of a ported file says.
fn file(path: &Path, text: &str, destination: &Destination) -> Outcome {
    let mut outcome = Outcome { name: path.display().to_string(), ..Outcome::default() };
    if let Err(error) = supply(path, text, destination, &mut outcome) {
        outcome.fail(&error);
    }
    outcome
}

fn supply(path: &Path, text: &str, destination: &Destination, outcome: &mut Outcome) -> Result<()> {
    let old =
        path.exists().then(|| fs::read(path)).transpose().with_context(|| format!("cannot read {}", path.display()))?;
    let is_ours =
        |old: &[u8]| String::from_utf8_lossy(old).lines().next().is_some_and(|line| line.contains("kferry port"));
    ensure!(old.as_deref().is_none_or(is_ours), "cannot write {}: the project has a file of that name", path.display());
    let is_stale = old.as_deref() != Some(text.as_bytes());
    // A second run into one mirror writes nothing, but reports what the first did.
    outcome.is_changed = is_stale || destination.path().is_some();
    if outcome.is_changed {
        outcome.changes = patch::whole(path, old.as_deref().filter(|_| destination.path().is_none()), text.as_bytes());
    }
    match destination {
        _ if !is_stale => {}
        Destination::Nowhere => outcome.is_pending = true,
        Destination::Patch => (outcome.text, outcome.is_pending) = (outcome.changes.clone(), true),
        _ => output::replace(path, None, |file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?,
    }
    Ok(())
}
