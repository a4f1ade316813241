//! Attributes and calling conventions.

use super::constant::Typed;
use super::names::{Quoted, stated};
use super::{Item, List, Printer};
use crate::text::spelling::{
    ACCESSES, ALLOCATION_KINDS, CAPTURES, CONVENTIONS, FLOAT_CLASSES, MEMORY_LOCATIONS, OTHER_MEMORY,
};
use crate::{Attribute, AttributeKind, AttributesId, CallingConvention, Slot, TypeId};

/// With a space before it; nothing for C's.
impl Item for CallingConvention {
    fn print(self, printer: &mut Printer) {
        match CONVENTIONS.name(self.0.into()) {
            _ if self == Self::C => {}
            Some(name) => put!(printer, " ", name),
            None => put!(printer, " cc ", self.0),
        }
    }
}

impl Printer<'_> {
    /// The attributes of a result or a parameter of type `ty`, each after a space.
    pub(super) fn attributes(&mut self, id: AttributesId, slot: Slot, ty: TypeId) {
        let module = self.module;
        for attribute in module[id].of(slot) {
            if self.is_full() {
                return;
            }
            put!(self, " ");
            self.attribute(attribute, false);
            // Text must now say the type that these once took from the pointer.
            if matches!(attribute, Attribute::Flag(kind) if kind.may_imply_type()) {
                put!(self, module.types.pointee(ty).map(|pointee| ("(", pointee, ")")));
            }
        }
    }

    /// ` #N`, if there are attributes of the function itself.
    pub(super) fn attribute_group(&mut self, id: AttributesId) {
        let module = self.module;
        let entries = module[id].entries();
        let group = &entries[..entries.partition_point(|entry| entry.0 == Slot::Function)];
        if !group.is_empty() {
            let number = *self.group_numbers.entry(group).or_insert_with(|| {
                self.groups.push(group);
                self.groups.len() as u32 - 1
            });
            put!(self, " #", number);
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        for (number, group) in (0u32..).zip(std::mem::take(&mut self.groups)) {
            put!(self, "attributes #", number, " = { ");
            self.separated(" ", group, |printer, entry| printer.attribute(&entry.1, true));
            put!(self, " }\n");
        }
    }

    fn attribute(&mut self, attribute: &Attribute, in_group: bool) {
        put!(self, attribute.kind().map(AttributeKind::keyword));
        match *attribute {
            Attribute::Flag(_) => {}
            Attribute::Type(_, ty) => put!(self, "(", ty, ")"),
            Attribute::Number(AttributeKind::Align | AttributeKind::AlignStack, bytes) if in_group => {
                put!(self, "=", bytes);
            }
            Attribute::Number(AttributeKind::Align, bytes) => put!(self, " ", bytes),
            Attribute::Number(kind, number) => {
                put!(self, "(");
                self.packed(kind, number);
                put!(self, ")");
            }
            Attribute::Range(low, high) => {
                // A bound of `i1` is a number too.
                match [low, high].map(|bound| self.module.as_signed(bound)) {
                    [Some(first), Some(last)] => put!(self, "(", self.type_of(low), " ", first, ", ", last, ")"),
                    _ => put!(self, "(", Typed(low), ", ", high, ")"),
                }
            }
            Attribute::Initializes(ref ranges) => {
                put!(self, "(", List(ranges.iter().map(|&(start, end)| ("(", (start, ", ", end), ")"))), ")");
            }
            Attribute::Text(key, value) => put!(self, Quoted(key), stated("=", value)),
        }
    }

    /// What is in the parentheses of an attribute with a number.
    fn packed(&mut self, kind: AttributeKind, number: u64) {
        let (high, low) = (number >> 32, number as u32);
        match kind {
            AttributeKind::AllocSize => put!(self, high, (low != u32::MAX).then_some((",", low))),
            AttributeKind::VScaleRange => put!(self, high, ",", low),
            AttributeKind::UwTable => put!(self, if number == 1 { "sync" } else { "async" }),
            AttributeKind::AllocKind => put!(self, "\"", ALLOCATION_KINDS.split(number).0.join(",").as_str(), "\""),
            AttributeKind::NoFpClass => put!(self, FLOAT_CLASSES.split(number).0.join(" ").as_str()),
            AttributeKind::Captures => {
                let names = |bits| if bits == 0 { vec!["none"] } else { CAPTURES.split(bits).0 };
                let (other, returned) = (number >> 4 & 0xf, number & 0xf);
                put!(self, List(names(other)), (returned != other).then(|| (", ret: ", List(names(returned)))));
            }
            AttributeKind::Memory => {
                let access = |place: u64| ACCESSES.name(number >> place & 3);
                let special = MEMORY_LOCATIONS.entries().filter(|location| access(location.1) != access(OTHER_MEMORY));
                let special: Vec<_> = special.map(|(name, place)| (name, ": ", access(place))).collect();
                if special.is_empty() || number >> OTHER_MEMORY & 3 != 0 {
                    put!(self, access(OTHER_MEMORY), (!special.is_empty()).then_some(", "));
                }
                put!(self, List(special));
            }
            _ => put!(self, number),
        }
    }
}
