//! The files of a project, by their paths from its top.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

pub struct Tree {
    paths: Vec<PathBuf>,
    /// Indices into `paths`, by the bytes of the file's name. Each list is in the order of the paths.
    by_name: FxHashMap<Box<[u8]>, Vec<usize>>,
}

impl Tree {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::with_capacity_and_hasher(paths.len(), Default::default());
        for (index, path) in paths.iter().enumerate() {
            by_name.entry(name_of(path.as_os_str().as_encoded_bytes()).into()).or_default().push(index);
        }
        by_name.values_mut().for_each(|numbers| numbers.sort_by_key(|&number| &paths[number]));
        Self { paths, by_name }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    /// Whether any folder has a file with the last name of this path.
    pub fn has_name(&self, path: &[u8]) -> bool {
        self.by_name.contains_key(name_of(path))
    }

    pub fn number_of(&self, path: &Path) -> Option<usize> {
        let namesakes = self.namesakes(path);
        namesakes.binary_search_by(|&number| self.paths[number].as_path().cmp(path)).ok().map(|found| namesakes[found])
    }

    fn namesakes(&self, path: &Path) -> &[usize] {
        self.by_name.get(name_of(path.as_os_str().as_encoded_bytes())).map_or(&[], Vec::as_slice)
    }

    /// The file that `from` means by `name`: the one beside it, or else the nearest whose path ends so.
    /// That stands in for the search paths, which only the build knows.
    pub fn find(&self, from: &Path, name: &Path) -> Option<&Path> {
        self.find_number(from, name).map(|number| self.paths[number].as_path())
    }

    pub fn find_number(&self, from: &Path, name: &Path) -> Option<usize> {
        let namesakes = self.namesakes(name);
        if let &[only] = namesakes
            && let Some(folder) =
                self.paths[only].as_os_str().as_encoded_bytes().strip_suffix(name.as_os_str().as_encoded_bytes())
            && matches!(folder, [] | [.., b'/'])
        {
            return Some(only);
        }
        resolve(from, name).and_then(|beside| self.number_of(&beside)).or_else(|| self.nearest(from, name, namesakes))
    }

    /// The first of those that share the most folders with `from`. A folder's files are a run of the namesakes.
    fn nearest(&self, from: &Path, name: &Path, namesakes: &[usize]) -> Option<usize> {
        let tail: PathBuf = name.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        from.ancestors().skip(1).find_map(|folder| {
            let rest = &namesakes[namesakes.partition_point(|&number| self.paths[number] < *folder)..];
            let mut inside = rest.iter().copied().take_while(|&number| self.paths[number].starts_with(folder));
            inside.find(|&number| self.paths[number].ends_with(&tail) && self.paths[number] != from)
        })
    }

    /// Whether a path that counts from the folder of `from` climbs out of the tree.
    pub fn is_outside(&self, from: &Path, path: &Path) -> bool {
        path.is_relative() && resolve(from, path).is_none()
    }
}

/// The `../` that lead from a file's folder to the top of the tree.
pub fn way_to_top(path: &Path) -> String {
    "../".repeat(path.components().skip(1).count())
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
