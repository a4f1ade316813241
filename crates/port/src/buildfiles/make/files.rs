//! A project's Makefiles, and which of them include which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{self, Line};
use super::survey::Survey;
use crate::buildfiles::System;
use crate::buildfiles::script::{Script, Span};
use crate::project::Tree;

const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

pub struct Makefile {
    pub script: Script,
    pub lines: Vec<Line>,
    includes: Vec<usize>,
    pub included_by: Vec<usize>,
    /// The nearest Makefile in a folder above, which may run this one.
    caller: Option<usize>,
}

#[derive(Default)]
pub struct Makefiles {
    files: Vec<Makefile>,
    numbers: FxHashMap<PathBuf, usize>,
    /// By the files that Make may start from.
    surveys: Mutex<FxHashMap<Vec<usize>, Arc<OnceLock<Survey>>>>,
    /// Those that have a C or C++ source in or below them.
    host_folders: FxHashSet<PathBuf>,
}

impl Makefiles {
    /// Reads these files, and whatever they include.
    pub fn new<'a>(mut paths: Vec<&'a Path>, tree: &'a Tree, read: &dyn Fn(&Path) -> Option<Vec<u8>>) -> Self {
        let mut numbers: FxHashMap<_, _> =
            paths.iter().enumerate().map(|(number, &path)| (path.to_owned(), number)).collect();
        let mut files: Vec<Makefile> = Vec::new();
        while let Some(&path) = paths.get(files.len()) {
            let script = Script::new(&read(path).unwrap_or_default(), System::Make);
            let lines = lines::parse(&script);
            let mut number_of = |fragment: &'a Path| {
                *numbers.entry(fragment.to_owned()).or_insert_with(|| {
                    paths.push(fragment);
                    paths.len() - 1
                })
            };
            let fragments =
                included_words(&script, &lines).filter_map(|word| find_fragment(tree, path, script.get(&word)));
            let includes = fragments.map(&mut number_of).collect();
            files.push(Makefile { script, lines, includes, included_by: Vec::new(), caller: None });
        }
        for number in 0..files.len() {
            for fragment in files[number].includes.clone() {
                files[fragment].included_by.push(number);
            }
        }
        for (number, path) in paths.iter().enumerate() {
            let above = path.ancestors().skip(2).flat_map(|folder| DEFAULT_NAMES.map(|name| folder.join(name)));
            let nearest = above.filter_map(|path| numbers.get(&path).copied()).next();
            // A fragment is surveyed with its includers, which could lead back here.
            files[number].caller = nearest.filter(|&caller| files[caller].included_by.is_empty());
        }
        let host_folders = if files.is_empty() { FxHashSet::default() } else { host_folders(tree) };
        Self { files, numbers, surveys: Mutex::default(), host_folders }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.numbers.keys().map(PathBuf::as_path)
    }

    /// The file at `path`, and the survey of all that Make may read together with it.
    pub fn with_survey<T>(&self, path: &Path, work: impl FnOnce(&Makefile, &Survey) -> T) -> Option<T> {
        let number = *self.numbers.get(path)?;
        Some(work(&self.files[number], self.survey(number)?.get()?))
    }

    fn survey(&self, number: usize) -> Option<Arc<OnceLock<Survey>>> {
        let mut starts = self.reach(vec![number], |file| &file.included_by);
        // Files that include each other may have none on top.
        if starts.iter().any(|&start| self.files[start].included_by.is_empty()) {
            starts.retain(|&start| self.files[start].included_by.is_empty());
        }
        let shared = self.surveys.lock().ok()?.entry(starts.clone()).or_default().clone();
        shared.get_or_init(|| {
            let caller = self.files[starts[0]].caller.and_then(|caller| self.survey(caller));
            let inherited = caller.as_ref().and_then(|caller| caller.get()).map(|survey| &survey.exported);
            let files: Vec<_> =
                self.reach(starts, |file| &file.includes).into_iter().map(|at| &self.files[at]).collect();
            Survey::new(&files, inherited.unwrap_or(&FxHashMap::default()))
        });
        Some(shared)
    }

    fn reach(&self, mut pending: Vec<usize>, edges: fn(&Makefile) -> &Vec<usize>) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(edges(&self.files[next]));
            }
        }
        Vec::from_iter(seen)
    }

    pub fn has_host_sources(&self, makefile: &Path) -> bool {
        makefile.parent().is_some_and(|folder| self.host_folders.contains(folder))
    }
}

fn host_folders(tree: &Tree) -> FxHashSet<PathBuf> {
    let is_host = |path: &&Path| path.extension().is_some_and(|found| found == "c" || found == "cc" || found == "cpp");
    let folders: FxHashSet<_> = tree.paths().filter(is_host).flat_map(|path| path.ancestors().skip(1)).collect();
    folders.into_iter().map(Path::to_owned).collect()
}

pub fn included_words<'a>(script: &'a Script, lines: &'a [Line]) -> impl Iterator<Item = Span> {
    lines
        .iter()
        .flat_map(|line| if let Line::Include(span) = line { script.words(span.clone(), true) } else { Vec::new() })
}

/// Variables are not expanded, so what follows the last one must find the file.
fn find_fragment<'a>(tree: &'a Tree, from: &Path, word: &str) -> Option<&'a Path> {
    let tail = word.rsplit([')', '}']).next()?.trim_start_matches('/');
    // Dependency files are a compiler's output.
    tree.find(from, Path::new(tail)).filter(|_| !tail.ends_with(".d"))
}
