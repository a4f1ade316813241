//! What porting one file needs to know of the others.

pub mod c_headers;
mod insight;
pub mod outside;
mod own_names;
mod tree;

use std::path::{Path, PathBuf};

pub use c_headers::Headers;
pub use insight::{FileFacts, Insight};
pub use own_names::{Definition, Reach};
pub use tree::{Tree, way_to_top};

use crate::buildfiles::{self, BuildFiles};
use crate::{File, Options, Ported};

/// A directory of sources and build files. Every path that it takes or gives counts from its top.
pub struct Project {
    tree: Tree,
    build_files: BuildFiles,
}

impl Project {
    /// Of the `paths`, only the build files are given to `read`.
    pub fn new(paths: Vec<PathBuf>, read: &dyn Fn(&Path) -> Option<Vec<u8>>) -> Self {
        let tree = Tree::new(paths);
        Self { build_files: BuildFiles::new(&tree, read), tree }
    }

    /// Whether a file is a build file by its name alone.
    #[doc(hidden)]
    pub fn names_build_file(path: &Path) -> bool {
        buildfiles::system_of(path).is_some()
    }

    /// Whether a file is a build file by its name, or because a Makefile includes it.
    pub fn has_build_file(&self, path: &Path) -> bool {
        self.build_files.system(path).is_some()
    }

    pub(crate) fn port_build_file(&self, file: &File, path: &Path, options: &Options) -> Option<Ported> {
        self.build_files.port(file, path, &self.tree, options)
    }
}
