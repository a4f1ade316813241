//! Writes `constants.rs`: a Rust name for each opcode and enumerant.

use super::json::{Entry, Grammar};

pub fn generate(grammar: &Grammar) -> String {
    let mut out = String::new();
    out += &block("Op(u16), \"An opcode.\"", &grammar.instructions, "Op");
    for kind in grammar.kinds.iter().filter(|kind| !kind.enumerants.is_empty()) {
        let what = if kind.category == "BitEnum" { "The bits" } else { "A value" };
        let name = &kind.name;
        out += &block(&format!("{name}(u32), \"{what} of a `{name}` operand.\""), &kind.enumerants, "");
    }
    for set in &grammar.sets {
        let head =
            format!("{}(u32), \"An instruction of `{}`.\"", set.rust_name, set.import_name.trim_end_matches('.'));
        out += &block(&head, &set.instructions, "");
    }
    out
}

fn block(head: &str, entries: &[Entry], prefix: &str) -> String {
    let mut out = format!("open_enum! {{ {head};\n");
    for entry in entries {
        for name in entry.spellings().map(|name| name.strip_prefix(prefix).unwrap_or(name)) {
            let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
            out += &format!("    {lead}{name} = {},\n", entry.number);
        }
    }
    out + "}\n"
}
