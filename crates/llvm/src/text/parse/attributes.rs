//! Attributes and calling conventions.

use super::Parser;
use super::lexer::Kind;
use crate::fault::{OrFault, Result, require};
use crate::text::spelling::{ACCESSES, ALLOCATION_KINDS, CAPTURES, CONVENTIONS, FLOAT_CLASSES, MEMORY_LOCATIONS};
use crate::{Attribute, AttributeKind, CallingConvention, Name, Slot, Type};

pub type Entries = Vec<(Slot, Attribute)>;

fn kind(word: &str) -> Option<AttributeKind> {
    if word == "address_safety" { Some(AttributeKind::SanitizeAddress) } else { AttributeKind::from_keyword(word) }
}

impl Parser<'_> {
    pub(super) fn convention(&mut self) -> Result<CallingConvention> {
        if self.eat("cc") {
            return self.number().map(CallingConvention);
        }
        if self.eat("riscv_vls_cc") {
            let bits: u32 = if self.is("(") { self.parenthesized(Self::number)? } else { 128 };
            require(bits.is_power_of_two() && (32..=65536).contains(&bits), "this is not a width of vectors")?;
            return Ok(CallingConvention(107 + bits.ilog2()));
        }
        let decode = |word: &str| match word.strip_prefix("cc").and_then(|digits| digits.parse().ok()) {
            Some(number) => Some(number),
            // Searching the table is slow, and most words here are types.
            None if word.len() > 6 || word.ends_with("cc") => CONVENTIONS.number(word).map(|number| number as u32),
            None => None,
        };
        Ok(CallingConvention(self.keyword(decode).unwrap_or(0)))
    }

    pub(super) fn group_definition(&mut self) -> Result {
        self.expect("attributes")?;
        let name = self.take(Kind::Hash, "a group's number")?;
        let (id, mut group) = (self.id(name), Vec::new());
        self.expect("=")?;
        self.expect("{")?;
        while !self.eat("}") {
            group.push(self.attribute()?.ok_or_else(|| self.expected("an attribute"))?);
        }
        self.groups.entry(id).or_default().extend(group);
        Ok(())
    }

    /// Takes any attributes that are next. As in LLVM, a group that is not defined is empty.
    pub(super) fn attributes(&mut self, slot: Slot, entries: &mut Entries) -> Result {
        loop {
            if let Some(attribute) = self.attribute()? {
                entries.push((slot, attribute));
            } else if slot == Slot::Function && matches!(self.text(self.next), [b'#', b'0'..=b'9', ..]) {
                let id = self.id(self.next);
                self.next += 1;
                let group = self.groups.get(&id).map_or(&[][..], Vec::as_slice);
                self.budget.spend(group.iter().map(Attribute::weight).sum())?;
                entries.extend(group.iter().map(|attribute| (slot, attribute.clone())));
            } else {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self) -> Result<Option<Attribute>> {
        use AttributeKind::*;
        if self.kind() == Kind::String {
            return Ok(Some(Attribute::Text(self.string()?, if self.eat("=") { self.string()? } else { Name::EMPTY })));
        }
        let Some(kind) = self.keyword(kind) else { return Ok(None) };
        Ok(Some(match kind {
            Align | AlignStack => {
                self.eat("=");
                let align = if self.is("(") { self.parenthesized(Self::alignment)? } else { self.alignment()? };
                Attribute::Number(kind, align.bytes().or_fault("an alignment cannot be zero")?)
            }
            _ if (kind.may_imply_type() || kind == UwTable) && !self.is("(") => Attribute::Flag(kind),
            ByVal | SRet | InAlloca | ByRef | Preallocated | ElementType => {
                Attribute::Type(kind, self.parenthesized(Self::ty)?)
            }
            UwTable => self.parenthesized(|parser| match parser.eat("sync") {
                true => Ok(Attribute::Number(kind, 1)),
                false => parser.expect("async").map(|()| Attribute::Flag(kind)),
            })?,
            Range => self.parenthesized(|parser| {
                let ty = parser.ty()?;
                require(matches!(parser.module[ty], Type::Int(_)), "a range must be of integers")?;
                let low = parser.number_constant(ty)?;
                parser.expect(",")?;
                Ok(Attribute::Range(low, parser.number_constant(ty)?))
            })?,
            Initializes => Attribute::Initializes(self.list("()", Self::pair)?.into()),
            Memory => Attribute::Number(kind, self.memory()?),
            Captures => Attribute::Number(kind, self.captures()?),
            Dereferenceable | DereferenceableOrNull | AllocSize | VScaleRange | AllocKind | NoFpClass => {
                Attribute::Number(kind, self.parenthesized(|parser| parser.packed(kind))?)
            }
            _ => Attribute::Flag(kind),
        }))
    }

    pub(super) fn pair(&mut self) -> Result<(i64, i64)> {
        self.parenthesized(|parser| Ok((parser.number()?, parser.expect(",").and_then(|()| parser.number())?)))
    }

    fn packed(&mut self, kind: AttributeKind) -> Result<u64> {
        match kind {
            AttributeKind::AllocSize | AttributeKind::VScaleRange => {
                let first: u32 = self.number()?;
                let absent = if kind == AttributeKind::AllocSize { u32::MAX } else { first };
                let second = if self.eat(",") { self.number()? } else { absent };
                Ok(u64::from(first) << 32 | u64::from(second))
            }
            AttributeKind::AllocKind => {
                let names = self.string()?;
                let names = self.module.names.text(names);
                let bits = names.split(',').try_fold(0, |bits, name| Some(bits | ALLOCATION_KINDS.number(name)?));
                bits.or_fault("a kind of allocation is unknown")
            }
            AttributeKind::NoFpClass => {
                let mut bits = self.named_number(FLOAT_CLASSES)?;
                while !self.is(")") {
                    bits |= self.named_number(FLOAT_CLASSES)?;
                }
                Ok(bits)
            }
            _ => self.number(),
        }
    }

    fn memory(&mut self) -> Result<u64> {
        const EVERY_LOCATION: u64 = 0x555;
        let mut effects = 0;
        self.list("()", |parser| {
            let mut locations = EVERY_LOCATION;
            if parser.kind() == Kind::Label {
                let place = MEMORY_LOCATIONS.number(parser.spelled(parser.next));
                locations = 1 << place.ok_or_else(|| parser.expected("a location of memory"))?;
                parser.next += 1;
            }
            let access = parser.required(|word| ACCESSES.number(word), "a kind of access")?;
            effects = effects & !(locations * 3) | (locations * access);
            Ok(())
        })?;
        Ok(effects)
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut returned) = (0, None);
        self.list("()", |parser| {
            if parser.kind() == Kind::Label && parser.spelled(parser.next) == "ret" {
                (returned, parser.next) = (Some(0), parser.next + 1);
            }
            *returned.as_mut().unwrap_or(&mut other) |=
                parser.required(|it| CAPTURES.number(it), "what is captured")?;
            Ok(())
        })?;
        Ok(other << 4 | returned.unwrap_or(other))
    }
}
