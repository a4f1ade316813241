//! Structures and unions, and where their fields stand.

use kferry_lex::preprocess::Symbol;
use rustc_hash::FxHashMap;

use super::{CONST, Type, TypeKind, Types};

#[derive(Default)]
pub struct Record {
    /// Its tag, or else the first typedef of it.
    pub name: Option<Symbol>,
    pub has_tag: bool,
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// A name inside an anonymous field leads to that field.
    pub field_named: FxHashMap<Symbol, u32>,
    /// Absent until it is complete.
    pub size: Option<u64>,
    pub alignment: u64,
    pub depth: u32,
    /// These count the fields of fields too.
    pub has_const: bool,
    pub has_pointer: bool,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub offset: u64,
}

/// What attributes and `#pragma pack` ask of a field or a record.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    pub is_packed: bool,
    pub at_least: Option<u64>,
    pub at_most: Option<u64>,
}

impl Types {
    pub fn new_record(&mut self, name: Option<Symbol>, is_union: bool) -> Type {
        self.records.push(Record { name, has_tag: name.is_some(), is_union, alignment: 1, ..Record::default() });
        self.intern(TypeKind::Record(self.records.len() as u32 - 1))
    }

    pub fn record_mut(&mut self, ty: Type) -> Option<&mut Record> {
        if let TypeKind::Record(index) = self.kind(ty) { Some(&mut self.records[index as usize]) } else { None }
    }

    /// Lays out the fields, and gives the size.
    pub fn complete(&mut self, ty: Type, fields: &[(Option<Symbol>, Type, Packing)], packing: Packing) -> u64 {
        let mut record = std::mem::take(self.record_mut(ty).expect("it is a record"));
        let mut end = 0;
        for (&(name, ty, own), index) in fields.iter().zip(0..) {
            let usual = if packing.is_packed || own.is_packed { 1 } else { self.alignment(ty) };
            let alignment = usual.max(own.at_least.unwrap_or(1)).min(packing.at_most.unwrap_or(u64::MAX));
            let offset = if record.is_union { 0 } else { u64::next_multiple_of(end, alignment) };
            end = end.max(offset + self.size(ty).unwrap_or(0));
            record.alignment = record.alignment.max(alignment);
            record.depth = record.depth.max(self.depth(ty) + 1);
            record.fields.push(Field { name, ty, offset });
            record.field_named.extend(self.names_of(name, ty).into_iter().map(|name| (name, index)));

            let inner = self.innermost(ty);
            record.has_const |= inner.has(CONST) || self.record(inner).is_some_and(|inner| inner.has_const);
            record.has_pointer |= self.is_pointer(inner) || self.record(inner).is_some_and(|inner| inner.has_pointer);
        }
        record.alignment = record.alignment.max(packing.at_least.unwrap_or(1));
        let size = end.next_multiple_of(record.alignment);
        record.size = Some(size);
        *self.record_mut(ty).expect("it is a record") = record;
        size
    }

    /// The names that a field brings into its record.
    pub fn names_of(&self, name: Option<Symbol>, ty: Type) -> Vec<Symbol> {
        match (name, self.record(ty)) {
            (None, Some(anonymous)) => anonymous.field_named.keys().copied().collect(),
            _ => name.into_iter().collect(),
        }
    }

    /// The type of one field of an object of type `whole`, and its offset.
    pub fn field(&self, whole: Type, index: u32) -> (Type, u64) {
        let Field { ty, offset, .. } = self.record(whole).expect("it is a record").fields[index as usize];
        (self.part(whole, ty, offset), offset)
    }
}
