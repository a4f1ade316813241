//! Types as a user would write them.

use kferry_lex::preprocess::Symbols;

use super::{CONST, RESTRICT, Type, TypeKind, Types, VOLATILE};

impl Types {
    /// The outermost address space is left out: it says where an object is, not what it is.
    pub fn show(&self, ty: Type, symbols: &Symbols) -> String {
        self.show_around(Type { space: None, ..ty }, String::new(), symbols)
    }

    fn show_around(&self, ty: Type, inside: String, symbols: &Symbols) -> String {
        let qualifiers = [(CONST, "const"), (VOLATILE, "volatile"), (RESTRICT, "restrict")];
        let qualifiers = qualifiers.into_iter().filter(|row| ty.has(row.0)).map(|row| row.1);
        let lead: String =
            ty.space.map(|space| space.name()).into_iter().chain(qualifiers).flat_map(|word| [word, " "]).collect();
        let base = match self.kind(ty) {
            TypeKind::Pointer(pointee) => {
                let inside = format!("*{lead}{inside}").trim_end().to_owned();
                let needs_brackets = self.element(pointee).is_some();
                return self.show_around(pointee, if needs_brackets { format!("({inside})") } else { inside }, symbols);
            }
            TypeKind::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.show_around(ty.carried_to(element), format!("{inside}[{length}]"), symbols);
            }
            TypeKind::Function(_) => "function".to_owned(),
            TypeKind::Void => "void".to_owned(),
            TypeKind::Number(scalar, 1) => scalar.name().to_owned(),
            TypeKind::Number(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            TypeKind::Record(index) => {
                let record = &self.records[index as usize];
                let keyword = if record.is_union { "union" } else { "struct" };
                match record.name.map(|name| String::from_utf8_lossy(symbols.text(name))) {
                    Some(tag) if record.has_tag => format!("{keyword} {tag}"),
                    Some(typedef) => typedef.into_owned(),
                    None => format!("{keyword} {{...}}"),
                }
            }
            TypeKind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            TypeKind::Image(image, access) => format!("{} {}", access.name(), image.name()),
            TypeKind::Pipe(packet, access) => format!("{} pipe {}", access.name(), self.show(packet, symbols)),
            TypeKind::Sampler => "sampler_t".to_owned(),
            TypeKind::Event => "event_t".to_owned(),
            TypeKind::ReserveId => "reserve_id_t".to_owned(),
        };
        let gap = if inside.is_empty() || inside.starts_with('[') { "" } else { " " };
        format!("{lead}{base}{gap}{inside}")
    }
}
