//! A name that one file defines is the project's own in each file that can see the definition.
//!
//! Each file is ported alone first, and tells what it defines and includes. Few projects define any of CUDA's names,
//! so only then are the includes followed, and only the files that use such a name are ported again.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::Project;
use crate::Statistics;

/// One of CUDA's names, as the project defines it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub(crate) name: &'static str,
    pub(crate) reach: Reach,
    /// For a function, the numbers of arguments that it takes.
    pub(crate) counts: Option<RangeInclusive<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A macro, a type or an enumerator.
    Everywhere,
    Global,
    Namespace(Vec<u8>),
    Member,
}

/// What a source tells the rest of its project.
#[derive(Default)]
pub struct FileFacts {
    /// If no file does, all warp code keeps 32 lanes, and none needs a [`crate::LanePlan`].
    pub uses_warp_size: bool,
    pub(crate) definitions: Vec<Definition>,
    /// The names of its headers, each followed by a line feed.
    pub(crate) includes: Vec<u8>,
}

impl Project {
    /// The indices of the ported `files` that took one of the project's names for CUDA's, each with the definitions
    /// to port it again with.
    pub fn overlooked_names(&self, files: &[(&Path, &FileFacts, &Statistics)]) -> Vec<(usize, Vec<Definition>)> {
        if files.iter().all(|file| file.1.definitions.is_empty()) {
            return Vec::new();
        }
        let numbers: FxHashMap<_, _> = files.iter().enumerate().map(|(number, file)| (file.0, number)).collect();
        let mut includes = vec![Vec::new(); files.len()];
        let mut included_by = includes.clone();
        for (number, (path, facts, _)) in files.iter().enumerate() {
            for name in String::from_utf8_lossy(&facts.includes).lines() {
                if let Some(&header) = self.tree.find(path, Path::new(name)).and_then(|header| numbers.get(header)) {
                    includes[number].push(header);
                    included_by[header].push(number);
                }
            }
        }
        let mut overlooked = vec![Vec::new(); files.len()];
        for (definer, file) in files.iter().enumerate().filter(|(_, file)| !file.1.definitions.is_empty()) {
            for number in seeing(definer, &includes, &included_by).into_iter().filter(|&number| number != definer) {
                let is_used =
                    |found: &&Definition| files[number].2.references().any(|(used, _)| used.name == found.name);
                overlooked[number].extend(file.1.definitions.iter().filter(is_used).cloned());
            }
        }
        overlooked.into_iter().enumerate().filter(|(_, definitions)| !definitions.is_empty()).collect()
    }
}

/// The files that include `definer`, however indirectly, and those that only such files include.
fn seeing(definer: usize, includes: &[Vec<usize>], included_by: &[Vec<usize>]) -> BTreeSet<usize> {
    let (mut seeing, mut pending) = (BTreeSet::new(), vec![definer]);
    while let Some(next) = pending.pop() {
        if seeing.insert(next) {
            pending.extend(&included_by[next]);
        }
    }
    let mut seeing_includers = FxHashMap::<usize, usize>::default();
    pending.extend(&seeing);
    while let Some(next) = pending.pop() {
        for &header in &includes[next] {
            let count = seeing_includers.entry(header).or_default();
            *count += 1;
            if *count == included_by[header].len() && seeing.insert(header) {
                pending.push(header);
            }
        }
    }
    seeing
}
