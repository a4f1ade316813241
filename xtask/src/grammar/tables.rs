//! Writes `tables.rs`. Rows refer to names and lists by offset, so that loading needs no relocations.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};

use super::json::{Entry, Grammar};

pub fn generate(grammar: &Grammar) -> Result<String> {
    let mut tables = Tables::default();
    let core = tables.add_entries(grammar, &grammar.instructions)?;
    let (mut kind_names, mut kinds, mut set_names, mut sets, mut generators) = Default::default();
    for (index, kind) in grammar.kinds.iter().enumerate() {
        let (name, entries) = (tables.name(&kind.name), tables.add_entries(grammar, &kind.enumerants)?);
        push_row(&mut kind_names, format!("pub const {}: Self = Self({index});", kind.name));
        push_row(&mut kinds, format!("kind({name}, Category::{}, {entries}), // {}", kind.category, kind.name));
    }
    for (index, set) in grammar.sets.iter().enumerate() {
        let (name, entries) = (tables.name(set.import_name), tables.add_entries(grammar, &set.instructions)?);
        push_row(&mut set_names, format!("pub const {}: Self = Self({index});", set.rust_name));
        push_row(&mut sets, format!("({name}, {entries}), // {}", set.import_name));
    }
    for (number, name) in &grammar.generators {
        push_row(&mut generators, format!("({number}, {}), // {name}", tables.name(name)));
    }
    let classes: Vec<_> = tables.classes.iter().map(|class| format!("    {class},\n")).collect();

    let mut out = String::from("use crate::grammar::rows::*;\nuse crate::grammar::*;\n\n");
    out += &format!("pub const CORE: Span = {core};\n");
    out +=
        &format!("pub const ID_KINDS: u8 = {};\n\n", grammar.kinds.iter().filter(|kind| kind.category == "Id").count());
    out += "/// The section of the specification that describes an instruction.\n";
    out += &format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n#[non_exhaustive]\npub enum Class {{\n{}}}\n\n",
        classes.concat()
    );
    out += &format!("impl OperandKind {{\n{}}}\n\n", kind_names.concat());
    out += &format!("impl InstructionSet {{\n{}}}\n\n", set_names.concat());
    for (name, row_type, rows) in [
        ("KINDS", "KindRow", &kinds),
        ("SETS", "(Span, Span)", &sets),
        ("GENERATORS", "(u16, Span)", &generators),
        ("ENTRIES", "Entry", &tables.entries),
        ("SPELLINGS", "Spelling", &tables.spellings),
        ("OPERANDS", "OperandSpec", &tables.operands.rows),
        ("CAPABILITIES", "Capability", &tables.capabilities.rows),
        ("EXTENSIONS", "Span", &tables.extensions.rows),
    ] {
        out += &format!("pub static {name}: [{row_type}; {}] = [\n{}];\n\n", rows.len(), rows.concat());
    }
    Ok(out + &format!("pub const NAMES: &str = concat!(\n{});\n", tables.names.concat()))
}

fn push_row(rows: &mut Vec<String>, row: String) {
    rows.push(format!("    {row}\n"));
}

/// Lists stored end to end, each distinct list once.
#[derive(Default)]
struct Lists {
    rows: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Lists {
    fn add(&mut self, list: Vec<String>) -> String {
        let length = list.len();
        let start = self.starts.entry(list).or_insert_with_key(|list| {
            list.iter().for_each(|item| push_row(&mut self.rows, format!("{item},")));
            self.rows.len() - length
        });
        format!("Span({start}, {length})")
    }
}

#[derive(Default)]
struct Tables {
    names: Vec<String>,
    name_starts: HashMap<String, usize>,
    name_bytes: usize,
    entries: Vec<String>,
    spellings: Vec<String>,
    operands: Lists,
    capabilities: Lists,
    extensions: Lists,
    classes: BTreeSet<String>,
}

impl Tables {
    fn name(&mut self, name: &str) -> String {
        let start = self.name_starts.entry(name.to_owned()).or_insert_with(|| {
            push_row(&mut self.names, format!("{name:?},"));
            self.name_bytes += name.len();
            self.name_bytes - name.len()
        });
        format!("Span({start}, {})", name.len())
    }

    fn add_entries(&mut self, grammar: &Grammar, entries: &[Entry]) -> Result<String> {
        let first = self.entries.len();
        ensure!(
            entries.is_sorted_by(|a, b| a.number < b.number),
            "two entries beside {} share a number",
            entries[0].name
        );
        for entry in entries {
            for spelling in entry.spellings() {
                let row = format!("Spelling({first}, {}, {}),", self.name(spelling), self.entries.len());
                push_row(&mut self.spellings, row);
            }
            let row = self.entry_row(grammar, entry).with_context(|| format!("in {}", entry.name))?;
            push_row(&mut self.entries, row);
        }
        Ok(format!("Span({first}, {})", entries.len()))
    }

    fn entry_row(&mut self, grammar: &Grammar, entry: &Entry) -> Result<String> {
        let mut operands = Vec::new();
        for operand in &entry.operands {
            ensure!(grammar.kinds.iter().any(|kind| kind.name == operand.kind), "no operand kind {}", operand.kind);
            let quantifier = match operand.quantifier {
                None => "One",
                Some('?') => "Optional",
                Some(_) => "Many",
            };
            let name = self.name(operand.name.split([',', '\n']).next().unwrap_or("").trim_matches(['\'', ' ', '+']));
            operands.push(format!("operand(OperandKind::{}, Quantifier::{quantifier}, {name})", operand.kind));
        }
        let extensions = entry.extensions.iter().map(|name| self.name(name)).collect();
        let lists = [
            self.operands.add(operands),
            self.capabilities.add(entry.capabilities.iter().map(|name| format!("Capability::{name}")).collect()),
            self.extensions.add(extensions),
        ];
        let versions = [
            version(entry.version.as_deref().unwrap_or("1.0"))?,
            version(entry.last_version.as_deref().unwrap_or("None"))?,
        ];
        let class = entry.class.as_ref().map_or("None".to_owned(), |class| {
            let class = class.replace("@exclude", "Vendor").replace("_and_", "And").replace(['-', '_'], "");
            self.classes.insert(class.clone());
            format!("Some(Class::{class})")
        });
        let name = self.name(&entry.name);
        Ok(format!("entry({name}, {}, [{}], {versions:?}, {class}), // {}", entry.number, lists.join(", "), entry.name))
    }
}

/// 1.3 is 13, and no version is 0.
fn version(text: &str) -> Result<u8> {
    if text == "None" { Ok(0) } else { text.replace('.', "").parse().with_context(|| format!("odd version {text}")) }
}
