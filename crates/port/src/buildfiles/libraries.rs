//! The table of libraries to link, `data/libraries.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::BuildJob;
use super::script::Span;
use crate::{Options, Rocm};

#[derive(Clone, Copy)]
pub enum Counterpart {
    Library(Library),
    Unneeded,
    Missing(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Library {
    /// As after `-l`.
    pub file: Option<&'static str>,
    pub package: Option<&'static str>,
    pub target: &'static str,
}

/// Until this release, the runtime's own library has hipRTC in it.
const SEPARATE_RTC: Rocm = Rocm::new(6, 0);

static ROWS: LazyLock<FxHashMap<String, (&str, Option<&str>)>> = LazyLock::new(|| {
    let rows = super::rows(include_str!("../../data/libraries.txt"));
    rows.flat_map(|(_, names, right, warning)| {
        names.split(' ').map(move |name| (name.to_ascii_lowercase(), (right, warning)))
    })
    .collect()
});

pub fn find(name: &str, options: &Options) -> Option<Counterpart> {
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix("_static").unwrap_or(&name);
    let &(right, warning) = ROWS.get(if name == "nvrtc" && options.rocm < SEPARATE_RTC { "cudart" } else { name })?;
    let (hip, roc) = right.split_once(" roc=").unwrap_or((right, right));
    let mut words = if options.roc { roc } else { hip }.split([' ', ',']);
    let present = |word: &'static str| (word != "-").then_some(word);
    Some(match (words.next(), words.next(), words.next()) {
        (Some(file), Some(package), Some(target)) => {
            Counterpart::Library(Library { file: present(file), package: present(package), target })
        }
        _ => warning.map_or(Counterpart::Unneeded, Counterpart::Missing),
    })
}

/// Like [`find`], for the name of a library's file, which rules out such words as `toolkit`.
pub fn find_file(name: &str, options: &Options) -> Option<Counterpart> {
    let is_file = name.starts_with(|first: char| first.is_ascii_lowercase())
        && !["toolkit", "cub", "thrust", "cccl"].contains(&name);
    find(name, options).filter(|_| is_file)
}

pub fn report_missing(job: &mut BuildJob, span: Span, advice: &str) {
    let message = format!("`{}` has no counterpart in ROCm, and stays", job.script.get(&span));
    job.findings.warn("build-library", span, message, advice);
}
