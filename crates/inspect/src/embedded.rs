//! What a module says about how it was made: its sources, its entry points and its compiler's settings.

use std::borrow::Cow;

use kferry_spirv::grammar::InstructionSet;
use kferry_spirv::spec::{Op, ShaderDebugInfo};
use kferry_spirv::{Module, source_files};
use rustc_hash::{FxHashMap, FxHashSet};

/// The longest name that common file systems take, less room for a number.
const FILE_NAME_BYTES: usize = 200;

/// A source file that the module holds or names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// As the module has it, so it may be anything.
    pub name: Vec<u8>,
    /// A plain name for a file, with no directory in it. No two sources have the same one.
    pub file_name: String,
    /// Empty if the module only names the file.
    pub text: Vec<u8>,
}

/// In the module's order. One that is stated twice, as by `OpSource` and by `DebugSource`, is given once.
pub fn sources(module: &Module) -> Vec<Source> {
    let files = source_files(module);
    let with_text: FxHashSet<&[u8]> =
        files.iter().filter(|file| !file.text.is_empty()).map(|file| &*file.name).collect();
    let (mut seen, mut taken, mut unnamed) = (FxHashSet::default(), FxHashMap::default(), 0..);
    let wanted = files.iter().filter(|file| !file.text.is_empty() || !with_text.contains(&*file.name));
    let sources = wanted.filter(|file| seen.insert((&file.name, &file.text))).map(|file| {
        let name = match file.name.is_empty() {
            true => format!("unnamed-{}.hlsl", unnamed.next().unwrap_or(0)).into_bytes(),
            false => file.name.clone(),
        };
        let file_name = if file.text.is_empty() { String::new() } else { distinct(plain_name(&name), &mut taken) };
        Source { name, file_name, text: file.text.clone() }
    });
    sources.collect()
}

/// The last part of a path of any system, without what some system would not take as a mere name.
fn plain_name(path: &[u8]) -> String {
    let last = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
    let last = String::from_utf8_lossy(&last[last.len().saturating_sub(FILE_NAME_BYTES)..]);
    let name = last.replace(|letter: char| letter.is_control() || "<>:\"|?*\u{FFFD}".contains(letter), "_");
    let name = name.trim_end_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_device = match stem.as_bytes() {
        [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9'] => true,
        _ => ["CON", "PRN", "AUX", "NUL"].contains(&&*stem),
    };
    if name.is_empty() || is_device { format!("source{name}") } else { name.to_owned() }
}

/// `taken` has each name in use, in lower case, with the next number to try.
fn distinct(name: String, taken: &mut FxHashMap<String, u32>) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut candidate = name.clone();
    while taken.contains_key(&candidate.to_lowercase()) {
        let number = taken.entry(name.to_lowercase()).or_insert(2);
        candidate = format!("{stem}-{number}{extension}");
        *number += 1;
    }
    taken.insert(candidate.to_lowercase(), 2);
    candidate
}

/// Their names, in the module's order.
pub fn entry_points<'m>(module: &'m Module) -> impl Iterator<Item = Cow<'m, [u8]>> {
    let all = module.instructions().filter(|instruction| instruction.opcode() == Op::EntryPoint);
    all.filter_map(|instruction| instruction.operands().find_map(|operand| operand.string()))
}

/// The arguments that `DebugEntryPoint` records, and the notes of `OpModuleProcessed`.
pub fn compiler_settings<'m>(module: &'m Module) -> impl Iterator<Item = Cow<'m, [u8]>> {
    let holders = module.instructions().filter_map(|instruction| match (instruction.opcode(), instruction.words()) {
        (Op::ModuleProcessed, _) => Some(instruction),
        (Op::ExtInst, &[_, _, _, set, number, _, _, _, arguments]) => {
            let is_debug = module.imported_set(set) == Some(InstructionSet::ShaderDebugInfo);
            module.definition(arguments).filter(|_| is_debug && number == ShaderDebugInfo::DebugEntryPoint.0)
        }
        _ => None,
    });
    holders.filter_map(|holder| holder.operands().find_map(|operand| operand.string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_has_no_directory_in_it() {
        let paths = ["../../a.cl", "/usr/include/b.h", "C:\\x\\c.hlsl", "C:d", "..", "x/", "nul.h", "a\nb", "漢.frag"];
        let names = ["a.cl", "b.h", "c.hlsl", "C_d", "source", "source", "sourcenul.h", "a_b", "漢.frag"];
        assert_eq!(paths.map(|path| plain_name(path.as_bytes())), names);
    }

    #[test]
    fn equal_names_get_numbers() {
        let mut taken = FxHashMap::default();
        let names = ["a.h", "a-2.h", "A.h", "a.h"].map(|name| distinct(name.to_owned(), &mut taken));
        assert_eq!(names, ["a.h", "a-2.h", "A-3.h", "a-4.h"]);
    }
}
