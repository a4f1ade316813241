use std::path::{Path, PathBuf};

use crate::{Insight, LanePlan, Options, Project};

static NO_INSIGHT: Insight = Insight::NONE;

/// A source to port. The library opens no file itself.
pub struct File<'a> {
    pub(crate) path: &'a Path,
    pub(crate) text: &'a [u8],
    pub(crate) project: Option<(&'a Project, &'a Path)>,
    pub(crate) insight: &'a Insight,
    pub(crate) lanes: Option<&'a LanePlan>,
    read: &'a dyn Fn(&Path) -> Option<Vec<u8>>,
}

impl<'a> File<'a> {
    /// The path's extension tells whether only a GPU compiler builds the file.
    pub fn new(path: &'a Path, text: &'a [u8]) -> Self {
        Self { path, text, project: None, insight: &NO_INSIGHT, lanes: None, read: &|_| None }
    }

    /// Lets the porter read the project's headers, to tell them from the SDK's of the same name and
    /// to learn their macros.
    #[must_use]
    pub fn with_header_reader(self, read: &'a dyn Fn(&Path) -> Option<Vec<u8>>) -> Self {
        Self { read, ..self }
    }

    /// Places the file at `path` in a project. If the project has a build file there, the file is ported as one.
    #[must_use]
    pub fn in_project(self, project: &'a Project, path: &'a Path) -> Self {
        Self { project: Some((project, path)), ..self }
    }

    /// Gives the file what its [`Project`] has learnt from the other files.
    #[doc(hidden)]
    #[must_use]
    pub fn with_insight(self, insight: &'a Insight) -> Self {
        Self { insight, ..self }
    }

    /// Without a plan, the file's warp code is judged alone.
    #[doc(hidden)]
    #[must_use]
    pub fn with_lanes(self, lanes: Option<&'a LanePlan>) -> Self {
        Self { lanes, ..self }
    }

    /// The `../` that lead from its folder to the top of its project, where the supplied files go.
    pub(crate) fn way_to_top(&self) -> String {
        self.project.map(|(_, path)| crate::project::way_to_top(path)).unwrap_or_default()
    }

    pub(crate) fn has_extension(&self, extensions: &[&str]) -> bool {
        self.path
            .extension()
            .is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
    }

    /// Looks a header up as a compiler would for an `#include` in the file `from`.
    pub(crate) fn find_header(
        &self,
        from: &Path,
        name: &[u8],
        is_quoted: bool,
        options: &Options,
    ) -> Option<(PathBuf, Vec<u8>)> {
        let name = str::from_utf8(name).ok()?;
        let beside = from.parent().filter(|_| is_quoted);
        let mut candidates = beside
            .into_iter()
            .chain(options.include_directories.iter().map(PathBuf::as_path))
            .map(|folder| folder.join(name));
        candidates.find_map(|path| (self.read)(&path).map(|text| (path, text)))
    }
}
