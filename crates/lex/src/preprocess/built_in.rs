//! Macros whose value is worked out at each use.

use std::path::Path;

use super::Lexeme;
use super::engine::{Engine, Flow};
use super::lexeme::SPACING;
use super::text::string_literal;
use crate::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltIn {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    /// It is a macro only for `defined`; it acts when it reaches the output.
    Pragma,
    HasInclude,
    HasIncludeNext,
    /// A question for [`Options::has`](super::Options::has).
    Has,
    /// A question about something that kferry has none of.
    HasNone,
}

pub const BUILT_INS: &[(&str, BuiltIn)] = &[
    ("__FILE__", BuiltIn::File),
    ("__FILE_NAME__", BuiltIn::FileName),
    ("__BASE_FILE__", BuiltIn::BaseFile),
    ("__LINE__", BuiltIn::Line),
    ("__COUNTER__", BuiltIn::Counter),
    ("__INCLUDE_LEVEL__", BuiltIn::IncludeLevel),
    ("_Pragma", BuiltIn::Pragma),
    ("__has_include", BuiltIn::HasInclude),
    ("__has_include_next", BuiltIn::HasIncludeNext),
    ("__has_builtin", BuiltIn::Has),
    ("__has_attribute", BuiltIn::Has),
    ("__has_feature", BuiltIn::Has),
    ("__has_extension", BuiltIn::Has),
    ("__has_c_attribute", BuiltIn::HasNone),
    ("__has_declspec_attribute", BuiltIn::HasNone),
    ("__has_warning", BuiltIn::HasNone),
];

impl Engine<'_> {
    pub fn built_in(&mut self, name: Lexeme, built_in: BuiltIn) -> Flow<Lexeme> {
        let number = |value: u32| (Kind::Number, value.to_string().into_bytes());
        let string = |text: &str| (Kind::String, string_literal(text));
        let (kind, text) = match built_in {
            BuiltIn::Pragma => return Ok(name),
            BuiltIn::File => string(self.sources.position(name.place).file),
            BuiltIn::FileName => {
                let file = self.sources.position(name.place).file;
                string(Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or(file))
            }
            BuiltIn::BaseFile => string(&self.sources.files[0].name),
            BuiltIn::Line => number(self.sources.position_of(self.sources.outer_last(name.place)).line),
            BuiltIn::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            BuiltIn::IncludeLevel => number(self.includers.len() as u32),
            _ => number(self.query(name, built_in)?.into()),
        };
        self.spend_bytes(text.len(), name.place)?;
        Ok(Lexeme { kind, symbol: self.symbols.intern(&text), place: name.place, flags: name.flags & SPACING })
    }

    fn query(&mut self, name: Lexeme, built_in: BuiltIn) -> Flow<bool> {
        let query = self.shown(name);
        if !self.is_before_parenthesis() {
            return self.error(name.place, "has-operand", format!("expected `(` after `{query}`")).map(|()| false);
        }
        self.next()?;
        let answer = if matches!(built_in, BuiltIn::HasInclude | BuiltIn::HasIncludeNext) {
            if !self.input.scanner.in_directive {
                self.error(name.place, "has-operand", format!("`{query}` can only be used in a directive"))?;
            }
            let Some(header) = self.header_name()? else { return Ok(false) };
            self.has_include(&header, built_in == BuiltIn::HasIncludeNext)?
        } else if built_in == BuiltIn::HasNone {
            while !matches!(self.next()?.kind, Kind::CloseParen | Kind::End | Kind::DirectiveEnd) {}
            return Ok(false);
        } else {
            let operand = if query == "__has_attribute" { self.next_expanded()? } else { self.next()? };
            if operand.kind != Kind::Identifier {
                return self.error(operand.place, "has-operand", format!("`{query}` takes a name")).map(|()| false);
            }
            let word = self.symbols.text(operand.symbol);
            let bare = word.strip_prefix(b"__").and_then(|word| word.strip_suffix(b"__"));
            self.options.has.is_some_and(|has| has(&query, bare.filter(|_| query != "__has_builtin").unwrap_or(word)))
        };
        let close = self.next_expanded()?;
        if close.kind != Kind::CloseParen {
            self.error(close.place, "has-operand", format!("expected `)` to close `{query}`"))?;
        }
        Ok(answer)
    }
}
