//! Types.

use super::names::Quoted;
use super::{Item, Printer};
use crate::{Type, TypeId, limits};

impl Item for TypeId {
    fn print(self, printer: &mut Printer) {
        printer.ty(self, 0);
    }
}

/// ` addrspace(N)`, or nothing for space 0.
pub fn address_space(space: u32) -> impl Item {
    (space != 0).then_some((" addrspace(", space, ")"))
}

impl Printer<'_> {
    /// The depth is for types in messages, which have not been verified.
    fn ty(&mut self, id: TypeId, depth: u32) {
        if self.is_full() || depth > limits::NESTING {
            return put!(self, "...");
        }
        let part = |printer: &mut Self, &part: &TypeId| printer.ty(part, depth + 1);
        let module = self.module;
        match &module[id] {
            Type::Void => put!(self, "void"),
            Type::Label => put!(self, "label"),
            Type::Metadata => put!(self, "metadata"),
            Type::Token => put!(self, "token"),
            Type::X86Mmx => put!(self, "x86_mmx"),
            Type::X86Amx => put!(self, "x86_amx"),
            Type::Int(bits) => put!(self, "i", bits),
            Type::Float(kind) => put!(self, kind.keyword()),
            Type::Pointer { pointee: None, space } => put!(self, "ptr", address_space(*space)),
            Type::Pointer { pointee: Some(pointee), space } => {
                part(self, pointee);
                put!(self, address_space(*space), "*");
            }
            ty @ (Type::Vector { element, count } | Type::ScalableVector { element, count }) => {
                put!(self, if let Type::Vector { .. } = ty { "<" } else { "<vscale x " }, count, " x ");
                part(self, element);
                put!(self, ">");
            }
            Type::Array { element, count } => {
                put!(self, "[", count, " x ");
                part(self, element);
                put!(self, "]");
            }
            Type::Struct { name: None, fields, packed } => self.braced(fields, *packed, part),
            Type::Struct { name: Some(name), .. } | Type::Opaque { name } => {
                let printed = *self.struct_ids.entry(id).or_insert_with(|| {
                    self.structs.push(id);
                    self.struct_namer.id(*name)
                });
                put!(self, "%", printed);
            }
            Type::Function { result, parameters, variadic } => {
                part(self, result);
                put!(self, " (");
                self.separated(", ", parameters, part);
                put!(self, ellipsis(*variadic, parameters.len()), ")");
            }
            Type::Target { name, types, numbers } => {
                put!(self, "target(", Quoted(*name), (!types.is_empty()).then_some(", "));
                self.separated(", ", types, part);
                self.separated("", numbers, |printer, number| put!(printer, ", ", number));
                put!(self, ")");
            }
        }
    }

    /// The fields of a struct type, or of a constant of one.
    pub(super) fn braced<T>(&mut self, fields: &[T], packed: bool, each: impl FnMut(&mut Self, &T)) {
        let space = (!fields.is_empty()).then_some(" ");
        put!(self, packed.then_some("<"), "{", space);
        self.separated(", ", fields, each);
        put!(self, space, "}", packed.then_some(">"));
    }

    pub(super) fn struct_definitions(&mut self) {
        let (module, mut next) = (self.module, 0);
        while let Some(&id) = self.structs.get(next) {
            next += 1;
            put!(self, id, " = type ");
            match &module[id] {
                Type::Struct { fields, packed, .. } => self.braced(fields, *packed, |printer, ty| put!(printer, ty)),
                _ => put!(self, "opaque"),
            }
            put!(self, "\n");
        }
    }
}

/// What ends a list of `count` parameters.
pub fn ellipsis(variadic: bool, count: usize) -> Option<&'static str> {
    variadic.then_some(if count == 0 { "..." } else { ", ..." })
}
