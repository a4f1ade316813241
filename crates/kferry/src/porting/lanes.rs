//! A kernel and its helpers must agree on the lanes of a warp, in whichever files they are.

use std::path::Path;

use kferry_port::{File, LaneFacts, MAX_SOURCE_BYTES, Options, ProjectLanes, Rewrites};

use crate::{batch, input};

/// A file that cannot be read is reported when it is ported.
pub fn survey(sources: &[&Path], options: &Options) -> ProjectLanes {
    let read =
        |path: &Path| path.is_file().then(|| input::read(path, MAX_SOURCE_BYTES).ok()).flatten().unwrap_or_default();
    let matter = || batch::each(sources, |path| LaneFacts::matter(&read(path))).contains(&true);
    if options.rewrites == Rewrites::None || sources.len() < 2 || !matter() {
        return ProjectLanes::default();
    }
    let facts = batch::each(sources, |path| LaneFacts::of(&File::new(path, &read(path)), options));
    ProjectLanes::new(sources.iter().copied().zip(&facts).filter(|(path, _)| path.is_file()))
}
