//! Structures, unions and enumerations.

use kferry_builtins::Scalar;
use kferry_lex::Kind;
use kferry_lex::preprocess::{Place, Symbol};
use rustc_hash::FxHashSet;

use super::attributes::Attributes;
use super::declarators::Declarator;
use crate::arithmetic::{fits, from_integer};
use crate::front::{Checked, Failed, Front};
use crate::limits;
use crate::scope::{Entity, Tag};
use crate::types::{Packing, Type};
use crate::words::Word;

#[derive(Default)]
struct Fields {
    list: Vec<(Option<Symbol>, Type, Packing)>,
    names: FxHashSet<Symbol>,
}

impl Front<'_> {
    /// It starts after the keyword.
    pub(super) fn record(&mut self, is_union: bool) -> Checked<Type> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (place, name) = (self.place(), self.optional_name());
        let ty = self.record_named(name, is_union, place)?;
        if name.is_some() && self.kind() != Kind::OpenBrace {
            return Ok(ty);
        }
        let (open, at_most) = (self.place(), self.pragmas.pack);
        self.expect(Kind::OpenBrace)?;
        let mut fields = Fields::default();
        while !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            self.apply_pragmas();
            self.recovering(|front| front.fields(&mut fields));
        }
        self.close_brace(open)?;
        self.attributes(&mut attributes)?;
        if self.unit.types.size(ty).is_some() {
            return self.fail(place, "redefinition", format!("`{}` is defined twice", self.show(ty)));
        }
        let packing = Packing { is_packed: attributes.is_packed, at_least: attributes.alignment, at_most };
        let size = self.unit.types.complete(ty, &fields.list, packing);
        self.check_object_size(Some(size), place).map(|()| ty)
    }

    fn record_named(&mut self, name: Option<Symbol>, is_union: bool, place: Place) -> Checked<Type> {
        let declares = matches!(self.kind(), Kind::OpenBrace | Kind::Semicolon);
        match name.and_then(|name| if declares { self.tags.get_innermost(name) } else { self.tags.get(name) }) {
            Some(Tag::Record(ty)) if self.unit.types.record(ty).is_some_and(|record| record.is_union == is_union) => {
                Ok(ty)
            }
            Some(_) => self.fail(place, "redefinition", "this tag is another kind of type already"),
            None => {
                let ty = self.unit.types.new_record(name, is_union);
                name.inspect(|&name| self.tags.declare(name, Tag::Record(ty)));
                Ok(ty)
            }
        }
    }

    /// One declaration of them.
    fn fields(&mut self, fields: &mut Fields) -> Checked<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        } else if self.word() == Some(Word::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if specifiers.storage.is_some() || specifiers.is_inferred {
            return self.fail(specifiers.place, "specifiers", "a field takes only a type and qualifiers");
        }
        loop {
            let field = self.declarator(&specifiers)?;
            if self.kind() == Kind::Colon {
                return self.fail(self.place(), "not-opencl", "OpenCL C has no bit-fields");
            }
            let is_anonymous = specifiers.type_name.is_none()
                && self.unit.types.record(field.ty).is_some_and(|record| !record.has_tag);
            if field.name.is_some() || is_anonymous {
                self.add_field(fields, &field)?;
            } else {
                self.warn(field.place, "empty-declaration", "this declares no field");
            }
            if !self.eat(Kind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn add_field(
        &mut self,
        fields: &mut Fields,
        &Declarator { name, ty, place, attributes }: &Declarator,
    ) -> Checked<()> {
        let types = &self.unit.types;
        let is_flexible = matches!(types.element(ty), Some((_, None)))
            && !fields.list.is_empty()
            && self.peek(1).kind == Kind::CloseBrace;
        if types.size(ty).is_none() && !is_flexible {
            return self.incomplete(ty, place);
        } else if types.is_opaque(types.innermost(ty)) {
            return self.fail(place, "opaque-type", format!("a field cannot be `{}`", self.show(ty)));
        } else if ty.space.is_some() {
            return self.fail(
                place,
                "address-space",
                "a field is in the address space of its object, and cannot name one",
            );
        } else if types.depth(ty) >= limits::TYPE_DEPTH {
            return self.too_deep_type(place);
        } else if fields.list.len() == limits::FIELDS {
            self.complain(place, "too-large", format!("a structure may have {} fields", limits::FIELDS));
            self.has_given_up = true;
            return Err(Failed);
        }
        if let Some(twice) = types.names_of(name, ty).into_iter().filter(|&name| !fields.names.insert(name)).min() {
            return self.fail(place, "redefinition", format!("there is a field `{}` already", self.unit.text(twice)));
        }
        fields.list.push((
            name,
            ty,
            Packing { is_packed: attributes.is_packed, at_least: attributes.alignment, at_most: None },
        ));
        Ok(())
    }

    /// It starts after the keyword. As in clang, the type is unsigned unless a value is negative.
    pub(super) fn enumeration(&mut self) -> Checked<Type> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (place, name) = (self.place(), self.optional_name());
        if let Some(name) = name.filter(|_| self.kind() != Kind::OpenBrace) {
            return match self.tags.get(name) {
                Some(Tag::Enum(ty)) => Ok(ty),
                _ => self.fail(place, "undeclared", format!("`enum {}` is not defined", self.unit.text(name))),
            };
        }
        self.expect(Kind::OpenBrace)?;
        let (mut next, mut least, mut most) = (0, 0, 0);
        loop {
            let value = self.enumerator(next)?;
            (next, least, most) = (value + 1, value.min(least), value.max(most));
            if !self.eat(Kind::Comma) || self.kind() == Kind::CloseBrace {
                break;
            }
        }
        self.expect(Kind::CloseBrace)?;
        self.attributes(&mut attributes)?;
        let widths = if attributes.is_packed { &[8, 16, 32, 64][..] } else { &[32, 64] };
        let mut choices = widths.iter().map(|&bits| Scalar::integer(bits, least < 0));
        let Some(ty) = choices.find(|&ty| fits(ty, least) && fits(ty, most)).map(Type::scalar) else {
            return self.fail(place, "too-large", "no integer type holds all of these values");
        };
        match name {
            Some(name) if self.tags.get_innermost(name).is_some() => {
                self.complain(place, "redefinition", "this tag is defined twice")
            }
            Some(name) => self.tags.declare(name, Tag::Enum(ty)),
            None => {}
        }
        Ok(ty)
    }

    fn enumerator(&mut self, next: i128) -> Checked<i128> {
        let (place, name) = (self.place(), self.name()?);
        self.attributes(&mut Attributes::default())?;
        let value = if self.eat(Kind::Assign) { self.integer("an enumerator's value")? } else { next };
        let choices = [Scalar::Int, Scalar::UInt, Scalar::Long];
        let ty = choices.into_iter().find(|&ty| fits(ty, value)).unwrap_or(Scalar::ULong);
        self.declare(name, Entity::Enumerator(Type::scalar(ty), from_integer(ty, value)), place).map(|()| value)
    }
}
