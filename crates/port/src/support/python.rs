//! The table as a Python module, in the shape that PyTorch's hipify reads.

use std::collections::BTreeSet;

use super::{Document, entries, whole_target};
use crate::Options;
use crate::table::{Category, Entry, Library};

const MAPS: [&str; 3] = ["CUDA_TYPE_NAME_MAP", "CUDA_IDENTIFIER_MAP", "CUDA_INCLUDE_MAP"];

const HEAD: &str = r#""""CUDA's names and their counterparts in ROCm, from kferry's table.

Each value is (counterpart, kind, library). A name that has none maps to itself, and has HIP_UNSUPPORTED as a
fourth item. Some calls also need other arguments, which `kferry port --lookup NAME` shows.
"""

import collections

HIP_UNSUPPORTED = "HIP_UNSUPPORTED"
"#;

/// `cuda_to_hip_mappings.py`.
pub fn python_map(options: &Options) -> Document {
    let mut constants = BTreeSet::new();
    let mut maps = MAPS.map(|name| format!("\n{name} = collections.OrderedDict([\n"));
    for entry in entries().iter().filter(|entry| is_mapped(entry, options)) {
        // A namespace's name alone could be any word.
        let end = if entry.category == Category::Namespace && !entry.name().contains("::") { "::" } else { "" };
        let (name, target) = (entry.name().to_owned() + end, whole_target(entry, options).map(|target| target + end));
        let kind = format!("CONV_{}", entry.category.label().to_uppercase());
        let library = format!("API_{:?}", entry.library).to_uppercase();
        let mark = if target.is_some() { "" } else { ", HIP_UNSUPPORTED" };
        let map = if entry.is_header() { 2 } else { usize::from(!entry.is_type()) };
        maps[map] += &format!("    ({name:?}, ({:?}, {kind}, {library}{mark})),\n", target.as_ref().unwrap_or(&name));
        constants.extend([kind, library]);
    }
    let constants: String = constants.iter().map(|name| format!("{name} = {name:?}\n")).collect();
    let text = format!("{HEAD}{constants}{}])\n\nCUDA_TO_HIP_MAPPINGS = [{}]\n", maps.join("])\n"), MAPS.join(", "));
    Document { name: "cuda_to_hip_mappings.py".to_owned(), text }
}

/// `__CUDA_ARCH__` has a counterpart only where its value is not read, which a map cannot tell.
fn is_mapped(entry: &Entry, options: &Options) -> bool {
    let is_same = whole_target(entry, options).is_some_and(|target| target == entry.name());
    !(entry.library == Library::Language && is_same) && entry.name() != "__CUDA_ARCH__"
}
