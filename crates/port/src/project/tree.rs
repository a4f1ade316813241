//! The files of a project, by their paths from its top.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

pub struct Tree {
    paths: Vec<PathBuf>,
    /// Indices into `paths`, by the bytes of the file's name.
    by_name: FxHashMap<Box<[u8]>, Vec<usize>>,
}

impl Tree {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::with_capacity_and_hasher(paths.len(), Default::default());
        for (index, path) in paths.iter().enumerate() {
            by_name.entry(name_of(path.as_os_str().as_encoded_bytes()).into()).or_default().push(index);
        }
        Self { paths, by_name }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    /// Whether any folder has a file with the last name of this path.
    pub fn has_name(&self, path: &[u8]) -> bool {
        self.by_name.contains_key(name_of(path))
    }

    /// The file that `from` means by `name`: the one beside it, or else the nearest whose path ends so.
    /// That stands in for the search paths, which only the build knows.
    pub fn find(&self, from: &Path, name: &Path) -> Option<&Path> {
        let namesakes = self.by_name.get(name.file_name().map(OsStr::as_encoded_bytes)?)?;
        let namesakes = || namesakes.iter().map(|&index| self.paths[index].as_path());
        let beside = resolve(from, name);
        namesakes().find(|path| Some(*path) == beside.as_deref()).or_else(|| {
            let tail: PathBuf = name.components().filter(|part| matches!(part, Component::Normal(_))).collect();
            let shared = |path: &&Path| path.iter().zip(from).take_while(|(one, other)| one == other).count();
            namesakes().filter(|path| path.ends_with(&tail) && *path != from).rev().max_by_key(shared)
        })
    }

    /// Whether a path that counts from the folder of `from` climbs out of the tree.
    pub fn is_outside(&self, from: &Path, path: &Path) -> bool {
        path.is_relative() && resolve(from, path).is_none()
    }
}

fn name_of(path: &[u8]) -> &[u8] {
    &path[path.iter().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |slash| slash + 1)..]
}

fn resolve(from: &Path, path: &Path) -> Option<PathBuf> {
    let mut resolved = from.parent()?.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => resolved.pop().then_some(())?,
            Component::Normal(name) => resolved.push(name),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(resolved)
}
