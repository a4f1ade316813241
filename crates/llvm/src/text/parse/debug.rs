//! The `!DI...` nodes.

use super::Parser;
use super::lexer::Kind;
use crate::debug_schema::{Absence, Family, FieldRule, Format, must_be_distinct, rules, subprogram_flags};
use crate::fault::{OrFault, Result, require};
use crate::text::spelling::{ENUM_KINDS, NUMBERED_OPERATIONS, OPERATIONS, VIRTUALITIES};
use crate::{DebugKind, DebugNode, Field, FieldValue, Location, Metadata};

/// Whether older LLVMs had this field, and it now means nothing or is kept elsewhere.
fn is_obsolete(kind: DebugKind, field: &str) -> bool {
    matches!(
        (kind, field),
        (DebugKind::CompileUnit, "subprograms" | "gnuPubnames")
            | (DebugKind::Subprogram, "function")
            | (DebugKind::LocalVariable, "tag")
            | (DebugKind::GlobalVariable, "variable" | "expr")
            | (DebugKind::Namespace, "file" | "line")
            | (DebugKind::Module, "isysroot" | "sysroot")
    )
}

fn operation(word: &str) -> Option<u64> {
    let numbered = || {
        let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let offset = word[name.len()..].parse().ok().filter(|&offset: &u64| offset < 32)?;
        Some(NUMBERED_OPERATIONS.number(name)? + offset)
    };
    OPERATIONS.number(word).or_else(numbered).or_else(|| Family::Encoding.spelling().number(word))
}

impl<'a> Parser<'a> {
    pub(super) fn specialized_node(&mut self, distinct: bool) -> Result<Metadata> {
        let name = self.spelled(self.next).get(1..).unwrap_or("");
        self.next += 1;
        Ok(match name {
            "DILocation" | "MDLocation" => Metadata::Location(self.location(distinct)?),
            "DIArgList" => Metadata::ArgumentList(self.list("()", Self::metadata)?.into()),
            "DIExpression" => {
                let element = |parser: &mut Self| parser.keyword(operation).map_or_else(|| parser.number(), Ok);
                Metadata::Expression(self.list("()", element)?.into())
            }
            _ => {
                let kind = DebugKind::from_keyword(name).or_fault("this kind of node is unknown")?;
                Metadata::Debug(self.debug_node(kind, distinct)?)
            }
        })
    }

    /// Calls `field` with each name, to take its value and say whether the node has such a field.
    fn named_fields(&mut self, mut field: impl FnMut(&mut Self, &'a str) -> Result<bool>) -> Result {
        let each = |parser: &mut Self| {
            // There may be a space before the colon.
            let kind = if parser.is_at(parser.next + 1, ":") { Kind::Word } else { Kind::Label };
            let name = parser.take(kind, "a field's name")?;
            parser.eat(":");
            let known = field(parser, parser.spelled(name))?;
            if known { Ok(()) } else { Err(parser.fault_at(name, "this node has no such field")) }
        };
        self.list("()", each).map(drop)
    }

    fn truth_value(&mut self) -> Result<bool> {
        self.required(|word| word.parse().ok(), "`true` or `false`")
    }

    fn location(&mut self, distinct: bool) -> Result<Location> {
        let (mut location, mut scope) = (Location { distinct, ..Location::default() }, None);
        self.named_fields(|parser, name| {
            match name {
                "line" => location.line = parser.number()?,
                "column" => location.column = parser.number()?,
                "scope" => scope = Some(parser.metadata()?),
                "inlinedAt" => location.inlined_at = (!parser.eat("null")).then(|| parser.metadata()).transpose()?,
                "isImplicitCode" => location.implicit = parser.truth_value()?,
                "atomGroup" => location.atom_group = parser.number()?,
                "atomRank" => location.atom_rank = parser.number()?,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(Location { scope: scope.or_fault("a location needs a scope")?, ..location })
    }

    fn debug_node(&mut self, kind: DebugKind, distinct: bool) -> Result<DebugNode> {
        let rules = rules(kind);
        let default = |rule: &FieldRule| {
            if let Absence::Default(n) = rule.absence { Some(FieldValue::Number(n.into())) } else { None }
        };
        let mut values: Vec<_> = rules.iter().map(default).collect();
        let (mut virtuality, mut local, mut definition, mut optimized) = (0, false, true, false);
        self.named_fields(|parser, name| {
            let current = if name == "variables" { "retainedNodes" } else { name };
            match (kind, name) {
                (DebugKind::Subprogram, "virtuality") => virtuality = parser.named_number(VIRTUALITIES)?,
                (DebugKind::Subprogram, "isLocal") => local = parser.truth_value()?,
                (DebugKind::Subprogram, "isDefinition") => definition = parser.truth_value()?,
                (DebugKind::Subprogram, "isOptimized") => optimized = parser.truth_value()?,
                _ if is_obsolete(kind, name) => parser.skip_field()?,
                _ => match rules.iter().position(|rule| rule.field.keyword() == current) {
                    Some(index) => values[index] = parser.field(rules[index])?,
                    None => return Ok(false),
                },
            }
            Ok(true)
        })?;
        let old_flags = FieldValue::Number(subprogram_flags(virtuality, local, definition, optimized));
        let fields = rules.iter().zip(values).filter_map(|(rule, value)| {
            let value = value.or_else(|| (rule.field == Field::SpFlags).then(|| old_flags.clone()))?;
            rule.keeps(&value).then_some((rule.field, value))
        });
        let node = DebugNode { kind, distinct, fields: fields.collect() };
        Ok(DebugNode { distinct: distinct || must_be_distinct(&node), ..node })
    }

    fn skip_field(&mut self) -> Result {
        if self.is_at(self.next + 1, ",") || self.is_at(self.next + 1, ")") {
            self.next += 1;
            return Ok(());
        }
        self.metadata().map(drop)
    }

    fn field(&mut self, rule: FieldRule) -> Result<Option<FieldValue>> {
        let is_number = self.kind() == Kind::Number;
        let number = match rule.format {
            Format::Size if is_number => self.number()?,
            Format::Bound if is_number => self.number::<i64>()? as u64,
            Format::Node | Format::Size | Format::Bound => {
                return (!self.eat("null")).then(|| self.metadata().map(FieldValue::Reference)).transpose();
            }
            Format::Text => {
                let text = Some(self.string()?).filter(|text| !text.is_empty() || rule.field == Field::Source);
                return Ok(text.map(|text| FieldValue::Reference(self.module.add_metadata(Metadata::String(text)))));
            }
            Format::Tuple => {
                let tuple = self.tuple(false)?;
                return Ok(Some(FieldValue::Reference(self.module.add_metadata(tuple))));
            }
            Format::Decimal => {
                let text = self.spelled(self.next);
                let (digits, radix) =
                    text.strip_prefix("u0x").map_or((text.strip_prefix('-').unwrap_or(text), 10), |it| (it, 16));
                self.next += 1;
                require(
                    !digits.is_empty() && digits.chars().all(|it| it.is_digit(radix)),
                    "this is not a whole number",
                )?;
                return Ok(Some(FieldValue::Decimal(self.module.names.intern(text))));
            }
            Format::Truth => self.truth_value()?.into(),
            Format::Signed => self.number::<i64>()? as u64,
            Format::Named(family) => {
                let mut bits = self.named_number(family.spelling())?;
                while self.eat("|") {
                    bits |= self.named_number(family.spelling())?;
                }
                bits
            }
            Format::Optional if rule.field == Field::EnumKind => self.named_number(ENUM_KINDS)?,
            Format::Unsigned | Format::Optional | Format::Unused => self.number()?,
        };
        Ok(Some(FieldValue::Number(number)))
    }
}
