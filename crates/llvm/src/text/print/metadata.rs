//! Metadata.

use super::names::{MetadataName, Quoted};
use super::{Item, List, Printer};
use crate::debug_schema::{Absence, Family, FieldRule, Format, rules};
use crate::text::spelling::{OPERATIONS, operation_arguments};
use crate::{Attachment, DebugNode, FieldValue, Location, Metadata, MetadataId};

/// As an operand: a node's number, or anything else in place.
impl Item for MetadataId {
    fn print(self, printer: &mut Printer) {
        let module = printer.module;
        match module[self] {
            _ if printer.is_full() => {}
            Metadata::String(name) => put!(printer, "!", Quoted(name)),
            Metadata::Value { ty, value } => put!(printer, ty, " ", value),
            Metadata::Expression(ref elements) => printer.debug_expression(elements),
            Metadata::ArgumentList(ref values) => put!(printer, "!DIArgList(", List(values), ")"),
            _ => put!(printer, "!", printer.node_number(self)),
        }
    }
}

impl Printer<'_> {
    fn node_number(&mut self, id: MetadataId) -> u32 {
        let mut next = || {
            self.nodes.push(id);
            self.nodes.len() as u32 - 1
        };
        match self.module[id] {
            // Bitcode repeats a location for each instruction that has it.
            Metadata::Location(location) if !location.distinct => {
                *self.location_numbers.entry(location).or_insert_with(next)
            }
            _ => *self.node_numbers[id.index()].get_or_insert_with(&mut next),
        }
    }

    pub(super) fn attachments(&mut self, attachments: &[Attachment], before: &str) {
        for attachment in attachments {
            put!(self, before, MetadataName(attachment.kind), " ", attachment.node);
        }
    }

    pub(super) fn metadata_definitions(&mut self) {
        let module = self.module;
        for named in &module.named_metadata {
            put!(self, MetadataName(named.name), " = !{", List(&named.nodes), "}\n");
        }
        self.paragraph();
        let mut number = 0;
        while let Some(&id) = self.nodes.get(number as usize) {
            put!(self, "!", number, " = ");
            match &module[id] {
                Metadata::Location(location) => self.location(location),
                Metadata::Debug(node) => self.debug_node(node),
                node => {
                    put!(self, matches!(node, Metadata::Node { distinct: true, .. }).then_some("distinct "), "!");
                    self.tuple(id);
                }
            }
            put!(self, "\n");
            number += 1u32;
        }
    }

    fn tuple(&mut self, id: MetadataId) {
        let module = self.module;
        put!(
            self,
            "{",
            List(module.operands(id).iter().map(|&operand| (operand, operand.is_none().then_some("null")))),
            "}"
        );
    }

    fn location(&mut self, location: &Location) {
        let stated = |words, number: u64| (number != 0).then_some((words, number));
        put!(self, location.distinct.then_some("distinct "), "!DILocation(line: ", location.line);
        put!(self, stated(", column: ", location.column.into()), ", scope: ", location.scope);
        put!(self, location.inlined_at.map(|id| (", inlinedAt: ", id)));
        put!(self, location.implicit.then_some(", isImplicitCode: true"));
        put!(
            self,
            stated(", atomGroup: ", location.atom_group),
            stated(", atomRank: ", location.atom_rank.into()),
            ")"
        );
    }

    fn debug_expression(&mut self, elements: &[u64]) {
        let mut arguments = 0;
        put!(self, "!DIExpression(");
        self.separated(", ", elements, |printer, &element| match OPERATIONS.name(element).filter(|_| arguments == 0) {
            Some(name) => {
                arguments = operation_arguments(name);
                put!(printer, OPERATIONS.prefix, name);
            }
            None => {
                arguments = arguments.saturating_sub(1);
                put!(printer, element);
            }
        });
        put!(self, ")");
    }

    fn debug_node(&mut self, node: &DebugNode) {
        put!(self, node.distinct.then_some("distinct "), "!", node.kind.keyword(), "(");
        let shown = |rule: &&FieldRule| match (node.get(rule.field), rule.absence) {
            _ if rule.format == Format::Unused => false,
            (Some(value), Absence::Default(number)) => *value != FieldValue::Number(number.into()),
            (value, absence) => value.is_some() || absence != Absence::Zero,
        };
        self.separated(", ", rules(node.kind).iter().filter(shown), |printer, rule| {
            put!(printer, rule.field.keyword(), ": ");
            printer.field(rule.format, node.get(rule.field));
        });
        put!(self, ")");
    }

    fn field(&mut self, format: Format, value: Option<&FieldValue>) {
        let module = self.module;
        match (value, format) {
            (Some(&FieldValue::Reference(id)), Format::Text) => {
                put!(self, Quoted(module.metadata_string(id).unwrap_or_default()));
            }
            (Some(&FieldValue::Reference(id)), Format::Tuple) => self.tuple(id),
            (Some(&FieldValue::Reference(id)), _) => put!(self, id),
            (Some(&FieldValue::Decimal(name)), _) => put!(self, &*module.names.text(name)),
            (Some(&FieldValue::Number(number)), _) => self.number(format, number),
            (None, Format::Text) => put!(self, "\"\""),
            (None, Format::Node) => put!(self, "null"),
            (None, _) => self.number(format, 0),
        }
    }

    fn number(&mut self, format: Format, number: u64) {
        match format {
            Format::Truth => put!(self, if number == 0 { "false" } else { "true" }),
            Format::Signed | Format::Bound => put!(self, number as i64),
            Format::Named(Family::Flags | Family::SubprogramFlags) if number == 0 => put!(self, number),
            Format::Named(family @ (Family::Flags | Family::SubprogramFlags)) => {
                let spelling = family.spelling();
                let (names, rest) = spelling.split(number);
                self.separated(" | ", &names, |printer, name| put!(printer, spelling.prefix, *name));
                put!(self, (rest != 0).then_some(((!names.is_empty()).then_some(" | "), rest)));
            }
            Format::Named(family) => match family.spelling().name(number) {
                Some(name) => put!(self, family.spelling().prefix, name),
                None => put!(self, number),
            },
            _ => put!(self, number),
        }
    }
}
