//! Declarators: the pointers, arrays and parameters around a name.

use kferry_builtins::Space;
use kferry_lex::Kind;
use kferry_lex::preprocess::{Place, Symbol};
use smallvec::SmallVec;

use super::attributes::Attributes;
use super::specifiers::{Specifiers, qualifier};
use crate::front::{Checked, Failed, Front};
use crate::limits;
use crate::types::{Parameter, Signature, Type, TypeKind};
use crate::words::Word;

pub struct Declarator {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub place: Place,
    pub attributes: Attributes,
}

/// One step from a type to another.
enum Derivation {
    Pointer(u8, Option<Space>),
    Array(Option<u64>),
    Function(Vec<Parameter>, bool),
}

/// From the name outwards.
type Derivations = SmallVec<[Derivation; 2]>;

impl Front<'_> {
    pub(super) fn type_name(&mut self) -> Checked<Type> {
        let specifiers = self.specifiers()?;
        let Declarator { name, ty, place, attributes } = self.declarator(&specifiers)?;
        match name.is_some() || specifiers.storage.is_some() || specifiers.is_inferred {
            _ if specifiers.is_broken => Err(Failed),
            true => self.fail(place, "syntax", "expected a type alone"),
            false => Ok(attributes.alignment.map_or(ty, |bytes| ty.aligned(bytes))),
        }
    }

    /// The name may be absent.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Checked<Declarator> {
        let mut found =
            Declarator { name: None, ty: specifiers.ty, place: specifiers.place, attributes: specifiers.attributes };
        let mut derivations = Derivations::new();
        self.derivations(&mut found, &mut derivations)?;
        if self.word() == Some(Word::Asm) {
            return self.fail(self.place(), "not-implemented", "`asm` labels are not implemented");
        }
        self.attributes(&mut found.attributes)?;
        found.ty = self.with_type_attributes(found.ty, &mut found.attributes)?;
        for derivation in derivations.into_iter().rev() {
            found.ty = self.derive(found.ty, derivation, found.place)?;
            if self.unit.types.depth(found.ty) > limits::TYPE_DEPTH {
                return self.too_deep_type(found.place);
            }
        }
        if found.name.is_some_and(|name| self.unit.symbols.text(name).len() > limits::NAME_BYTES) {
            return self.fail(
                found.place,
                "too-large",
                format!("this name is over the limit of {} bytes", limits::NAME_BYTES),
            );
        }
        Ok(found)
    }

    pub(super) fn too_deep_type<T>(&mut self, place: Place) -> Checked<T> {
        self.fail(place, "too-deep", format!("this type nests deeper than the limit of {}", limits::TYPE_DEPTH))
    }

    fn derivations(&mut self, found: &mut Declarator, derivations: &mut Derivations) -> Checked<()> {
        let mut pointers = Derivations::new();
        self.attributes(&mut found.attributes)?;
        while self.eat(Kind::Star) {
            let (qualifiers, space) = self.pointer_qualifiers(&mut found.attributes)?;
            pointers.push(Derivation::Pointer(qualifiers, space));
        }
        if self.kind() == Kind::Caret {
            return self.unexpected("a name");
        } else if self.is_name(self.peek(0)) {
            found.place = self.place();
            found.name = self.optional_name();
        } else if self.kind() == Kind::OpenParen && self.peek(1).kind != Kind::CloseParen && !self.starts_type(1) {
            self.in_parentheses(|front| front.derivations(found, derivations))?;
        }
        loop {
            derivations.push(match self.kind() {
                Kind::OpenBracket => Derivation::Array(self.array_length()?),
                Kind::OpenParen => self.in_parentheses(|front| front.scoped(Self::parameters))?,
                _ => break,
            });
        }
        derivations.extend(pointers.into_iter().rev());
        Ok(())
    }

    fn pointer_qualifiers(&mut self, attributes: &mut Attributes) -> Checked<(u8, Option<Space>)> {
        let (mut qualifiers, mut space) = (0, None);
        loop {
            self.attributes(attributes)?;
            match self.word() {
                Some(Word::Where(named)) => space = Some(named),
                Some(word) if qualifier(word) != 0 => qualifiers |= qualifier(word),
                _ => return Ok((qualifiers, space.or(attributes.space.take()))),
            }
            self.at += 1;
        }
    }

    fn array_length(&mut self) -> Checked<Option<u64>> {
        self.at += 1;
        while self.word().is_some_and(|word| word == Word::Static || qualifier(word) != 0) {
            self.at += 1;
        }
        if self.eat(Kind::CloseBracket) {
            return Ok(None);
        }
        let length = self.nested(|front| front.integer_within(0..=limits::OBJECT_BYTES, "an array's length"))?;
        self.expect(Kind::CloseBracket).map(|()| Some(length))
    }

    fn parameters(&mut self) -> Checked<Derivation> {
        let mut parameters = Vec::new();
        let mut is_broken = false;
        while self.kind() != Kind::CloseParen {
            if !parameters.is_empty() {
                self.expect(Kind::Comma)?;
            }
            if self.eat(Kind::Ellipsis) {
                return Ok(Derivation::Function(parameters, true));
            }
            let specifiers = self.specifiers()?;
            let Declarator { name, ty, place, .. } = self.declarator(&specifiers)?;
            if ty.is(Type::VOID) && name.is_none() && parameters.is_empty() {
                break;
            }
            if specifiers.storage.is_some() || specifiers.is_inferred || specifiers.is_inline || specifiers.is_kernel {
                return self.fail(specifiers.place, "specifiers", "a parameter takes only a type and qualifiers");
            }
            is_broken |= specifiers.is_broken;
            let ty = self.parameter_type(ty, place)?;
            let type_name = specifiers.type_name.filter(|_| !self.unit.types.is_pointer(specifiers.ty));
            parameters.push(Parameter { name, ty, place, type_name, enum_name: specifiers.enum_name });
            if parameters.len() > limits::PARAMETERS {
                return self.fail(place, "too-large", format!("a function may have {} parameters", limits::PARAMETERS));
            }
        }
        if is_broken { Err(Failed) } else { Ok(Derivation::Function(parameters, false)) }
    }

    fn derive(&mut self, ty: Type, derivation: Derivation, place: Place) -> Checked<Type> {
        match derivation {
            Derivation::Pointer(qualifiers, space) => {
                let pointer = self.pointer_type(ty.or_in_space(self.default_space()), place)?;
                self.with_qualifiers(pointer, qualifiers, space, place)
            }
            Derivation::Array(length) => self.array_type(ty, length, place),
            Derivation::Function(parameters, is_variadic) => {
                self.check_result_type(ty, place)?;
                let types = &mut self.unit.types;
                types.signatures.push(Signature { result: ty.plain(), parameters, is_variadic });
                Ok(types.intern(TypeKind::Function(types.signatures.len() as u32 - 1)))
            }
        }
    }
}
