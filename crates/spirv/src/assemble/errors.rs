//! The wording of the assembler's errors, and the search for what a misspelt name meant.

use kferry_base::Diagnostic;

use super::lexer::Token;
use crate::Version;
use crate::grammar::{Category, Entries, Entry, InstructionSet, OperandKind, OperandSpec, SPEC_CONSTANT_OPERATIONS};
use crate::number::{Misfit, NumberType};

/// `None` stands for a failure that an earlier error explains.
pub type Failure = Option<Box<Diagnostic>>;

#[cold]
pub fn error(code: &'static str, token: Token, message: String, advice: Option<String>) -> Failure {
    let mut diagnostic = Diagnostic::error(code, message).at(token.span());
    diagnostic.advice = advice;
    Some(Box::new(diagnostic))
}

#[cold]
pub fn expected(what: &str, found: Token) -> Failure {
    let shown = if found.text.is_empty() { "the end of the text".to_owned() } else { format!("`{}`", found.shown()) };
    let advice = if found.text.contains(&0) {
        Some("The text has zero bytes. If it is UTF-16, save it with a byte-order mark.")
    } else if found.text.contains(&b'\x1b') {
        Some("The text has colour codes; disassemble with --no-color.")
    } else if !found.text.is_ascii() && !found.text.starts_with(b"\"") {
        Some("Only strings and comments may have characters beyond ASCII.")
    } else if found.text.len() > 1 && found.text.contains(&b'=') {
        Some("`=` needs a space on each side.")
    } else if found.text.starts_with(b"|") {
        Some("Join the names of a mask without spaces: `Volatile|Aligned`.")
    } else if found.text.starts_with(b"//") || found.text.starts_with(b"#") {
        Some("A comment starts with `;`.")
    } else {
        None
    };
    error("syntax", found, format!("expected {what}, found {shown}"), advice.map(str::to_owned))
}

#[cold]
pub fn missing_operand(instruction: &Entry, operand: &OperandSpec, at: usize) -> Failure {
    let message = format!("{} lacks its operand `{}`", instruction.name(), operand.name());
    error("missing-operand", Token { text: &[], start: at }, message, None)
}

#[cold]
pub fn extra_operand(token: Token) -> Failure {
    if matches!(token.text, [b'|' | b'/' | b'#' | b',', ..]) {
        return expected("an instruction", token);
    }
    error("extra-operand", token, format!("`{}` is one operand too many", token.shown()), None)
}

#[cold]
pub fn bad_number(token: Token, number_type: NumberType, misfit: Misfit) -> Failure {
    let text = token.shown();
    let code = if misfit == Misfit::Unsupported { "no-literal" } else { "bad-number" };
    let (message, advice) = match (misfit, number_type) {
        (Misfit::Range, _) => (format!("`{text}` cannot be held by {number_type}"), None),
        (Misfit::Unsupported, _) => {
            (format!("there is no literal for {number_type}"), Some("Give its words, low first: `!1 !0`."))
        }
        (Misfit::Syntax, NumberType::Integer { .. }) => (format!("`{text}` is not {number_type}"), None),
        (Misfit::Syntax, NumberType::Float { .. }) => (
            format!("`{text}` is not {number_type}"),
            Some("Write `1.5`, `2e-3` or `0x1.8p+0`. A 32-bit infinity is `0x1p+128`, and a NaN `0x1.8p+128`."),
        ),
    };
    error(code, token, message, advice.map(str::to_owned))
}

#[cold]
pub fn unknown_opcode(token: Token) -> Failure {
    let advice = suggestion(token, Entries::CORE.spellings());
    let code = match token.text {
        [b'O', b'p', b'A'..=b'Z', ..] => "unknown-opcode",
        _ => "syntax",
    };
    if advice.is_none() && !token.text.iter().all(u8::is_ascii_alphanumeric) || token.text.is_empty() {
        return expected("an instruction", token);
    }
    error(code, token, format!("unknown opcode `{}`", token.shown()), advice)
}

#[cold]
pub fn too_new(token: Token, needed: Version, version: Version) -> Failure {
    let message = format!("{} needs SPIR-V {needed}, and the module is {version}", token.shown());
    error("too-new", token, message, Some(format!("Assemble with --target-env spv{needed}.")))
}

#[cold]
pub fn unknown_enumerant(token: Token, kind: OperandKind) -> Failure {
    let names = kind.enumerants();
    let advice = suggestion(token, names.spellings()).or_else(|| {
        let numbered = str::from_utf8(token.text).ok()?.parse().ok().and_then(|number| names.get(number));
        let few = (names.all().len() <= 10).then(|| names.all().iter().map(Entry::name).collect::<Vec<_>>().join(", "));
        numbered
            .map(|entry| format!("Did you mean `{}`?", entry.name()))
            .or(few.map(|names| format!("It is one of {names}.")))
    });
    let code = if kind.category() == Category::BitEnum { "unknown-mask" } else { "unknown-enumerant" };
    error(code, token, format!("unknown {kind:?} `{}`", token.shown()), advice)
}

#[cold]
pub fn unknown_operation(token: Token) -> Failure {
    let names = SPEC_CONSTANT_OPERATIONS.iter().filter_map(|operation| operation.entry()?.name().strip_prefix("Op"));
    let message = format!("`{}` is not an operation of OpSpecConstantOp", token.shown());
    error("unknown-operation", token, message, suggestion(token, names))
}

#[cold]
pub fn unknown_set(token: Token, name: &[u8]) -> Failure {
    let advice = suggestion(Token { text: name, ..token }, InstructionSet::all().map(InstructionSet::import_name));
    error("unknown-set", token, format!("unknown instruction set {}", token.shown()), advice)
}

#[cold]
pub fn unknown_extended(token: Token, set: InstructionSet) -> Failure {
    let (message, advice) = if set == InstructionSet::OTHER_NON_SEMANTIC {
        (
            format!("this set has no grammar to look up `{}` in", token.shown()),
            Some("Give the instruction's number.".to_owned()),
        )
    } else {
        let message = format!("{} has no instruction `{}`", set.import_name().trim_end_matches('.'), token.shown());
        (message, suggestion(token, set.instructions().spellings()))
    };
    error("unknown-extended-instruction", token, message, advice)
}

fn suggestion<'a>(token: Token, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let written = str::from_utf8(token.text).ok().filter(|text| text.starts_with(char::is_alphabetic))?;
    let folded = written.to_ascii_lowercase();
    let allowed = (written.len() / 3).clamp(2, 6);
    let distances = names.filter(|name| name.len().abs_diff(written.len()) <= allowed).map(|name| {
        let name_folded = name.to_ascii_lowercase();
        let without_op =
            name_folded.strip_prefix("op") == Some(&folded) || folded.strip_prefix("op") == Some(&name_folded);
        (if without_op { 0 } else { strsim::osa_distance(&folded, &name_folded) }, name)
    });
    let (distance, name) = distances.min_by_key(|candidate| candidate.0)?;
    (distance <= allowed && distance < written.len()).then(|| format!("Did you mean `{name}`?"))
}
