//! What the files of a project learn from each other.
//!
//! Each file is ported once, and tells what it defines and includes. Only those to which that makes a difference are
//! ported again. To keep them few, the C headers go first, and their definitions are guessed to hold in the folders
//! around them. A guess only saves time: a file that it misled is among those that are ported again.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::c_headers::{self, HeaderFacts};
use super::own_names::seeing;
use super::{Definition, Headers, Project};

/// A header that defines so many of CUDA's names stands in for CUDA on some other platform, and few files see it.
const STAND_IN: usize = 50;

/// What a source tells the rest of its project.
#[derive(Default)]
pub struct FileFacts {
    pub(crate) uses_warp_size: bool,
    /// The numbers in the tree of the files that it includes.
    pub(crate) includes: Vec<usize>,
    pub(crate) c_headers: HeaderFacts,
    definitions: Vec<Definition>,
    /// The sorted keys of the table's names that it has.
    keys: Vec<u32>,
    /// The definitions of those names that it was ported with.
    inherited: Vec<Definition>,
}

/// What the rest of a project means for one source.
#[derive(Clone, Debug, Default)]
pub struct Insight {
    pub(crate) own_names: Vec<Definition>,
    /// The C library's headers that it needs, and that nothing includes for it.
    pub(crate) lacks: Headers,
}

impl Insight {
    pub(crate) const NONE: Self = Self { own_names: Vec::new(), lacks: Headers::NONE };
}

impl FileFacts {
    /// If no file does, all warp code keeps 32 lanes, and none needs a [`crate::LanePlan`].
    pub fn uses_warp_size(&self) -> bool {
        self.uses_warp_size
    }

    pub(crate) fn note_names(&mut self, inherited: &[Definition], keys: Vec<u32>, definitions: Vec<Definition>) {
        self.inherited = inherited.iter().filter(|definition| definition.is_among(&keys)).cloned().collect();
        (self.keys, self.definitions) = (keys, definitions);
    }
}

/// The graph of includes, by the files' indices.
pub struct Includes {
    pub headers: Vec<Vec<usize>>,
    pub includers: Vec<Vec<usize>>,
}

impl Project {
    /// Whether a file is among those to port before [`Self::guesses`] is asked about the others.
    #[doc(hidden)]
    pub fn goes_first(path: &Path) -> bool {
        path.extension().is_some_and(|found| found == "h" || found == "hpp")
    }

    /// The insight that each of the `others` is likely to need, judged by the files that have been `ported`.
    #[doc(hidden)]
    pub fn guesses(ported: &[(&Path, &FileFacts)], others: &[&Path]) -> Vec<Option<Arc<Insight>>> {
        let mut definers =
            ported.iter().filter(|(_, facts)| (1..STAND_IN).contains(&facts.definitions.len())).peekable();
        if definers.peek().is_none() {
            return vec![None; others.len()];
        }
        let folders: Vec<_> = others.iter().map(|path| path.parent().unwrap_or(path)).collect();
        let runs = || folders.chunk_by(|one, other| one.as_os_str() == other.as_os_str());
        let with_users: FxHashSet<_> = runs().flat_map(|run| run[0].ancestors()).collect();
        let mut by_folder = FxHashMap::<&Path, Arc<Insight>>::default();
        for (path, facts) in definers {
            if let Some(folder) = path.ancestors().find(|folder| with_users.contains(folder)) {
                Arc::make_mut(by_folder.entry(folder).or_default()).own_names.extend_from_slice(&facts.definitions);
            }
        }
        let guess = |folder: &Path| folder.ancestors().find_map(|folder| by_folder.get(folder)).cloned();
        runs().flat_map(|run| std::iter::repeat_n(guess(run[0]), run.len())).collect()
    }

    /// Of all the project's ported `files`, the indices of those to port again, each with the insight that it needs.
    #[doc(hidden)]
    pub fn corrections(&self, files: &[(&Path, &FileFacts)]) -> Vec<(usize, Insight)> {
        if files.iter().all(|(_, facts)| facts.definitions.is_empty() && !facts.c_headers.awaits_project()) {
            return Vec::new();
        }
        let includes = self.includes(files);
        let lacking = c_headers::lacking(files.iter().map(|(_, facts)| facts.c_headers).collect(), &includes);
        let mut insights: Vec<_> = lacking.into_iter().map(|lacks| Insight { lacks, ..Insight::NONE }).collect();
        for (definer, (_, facts)) in files.iter().enumerate().filter(|(_, (_, facts))| !facts.definitions.is_empty()) {
            for index in seeing(definer, &includes).into_iter().filter(|&index| index != definer) {
                let used = facts.definitions.iter().filter(|definition| definition.is_among(&files[index].1.keys));
                insights[index].own_names.extend(used.cloned());
            }
        }
        let is_news = |(index, insight): &(usize, Insight)| {
            insight.own_names != files[*index].1.inherited || insight.lacks != Headers::NONE
        };
        insights.into_iter().enumerate().filter(is_news).collect()
    }

    fn includes(&self, files: &[(&Path, &FileFacts)]) -> Includes {
        let numbers = files.iter().map(|(path, _)| self.tree.number_of(path));
        let indices: FxHashMap<_, _> = numbers.zip(0..).collect();
        let headers: Vec<Vec<usize>> = files
            .iter()
            .map(|(_, facts)| facts.includes.iter().filter_map(|&number| indices.get(&Some(number)).copied()).collect())
            .collect();
        let mut includers = vec![Vec::new(); files.len()];
        for (index, headers) in headers.iter().enumerate() {
            headers.iter().for_each(|&header| includers[header].push(index));
        }
        Includes { headers, includers }
    }
}
