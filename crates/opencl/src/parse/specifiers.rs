//! What a declaration starts with: its storage, its qualifiers and its base type.

use kferry_builtins::{Access, Feature, Scalar, Space};
use kferry_lex::Kind;
use kferry_lex::preprocess::{Lexeme, Place, Symbol};
use smallvec::SmallVec;

use super::attributes::{Attributes, set_largest};
use crate::front::{Checked, Front, lacks_feature};
use crate::scope::Entity;
use crate::types::{CONST, EnumName, RESTRICT, Type, TypeKind, VOLATILE};
use crate::words::{Basic, Word};

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Type,
    /// `typedef`, `static` or `extern`.
    pub storage: Option<Word>,
    pub is_inline: bool,
    pub is_kernel: bool,
    pub attributes: Attributes,
    pub type_name: Option<Symbol>,
    pub enum_name: Option<EnumName>,
    /// `__auto_type`: the initializer gives the type.
    pub is_inferred: bool,
    /// The type had an error, so what is declared with it is too.
    pub is_broken: bool,
    pub place: Place,
}

/// The parts of a type, which may come in any order.
#[derive(Default)]
struct Parts {
    basics: SmallVec<[Basic; 4]>,
    named: Option<Type>,
    qualifiers: u8,
    space: Option<Space>,
    access: Option<Access>,
    is_pipe: bool,
}

impl Front<'_> {
    /// Whether a type's name starts `ahead` tokens from here.
    #[inline]
    pub(super) fn starts_type(&mut self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        match self.word_of(token) {
            Some(word) => word.starts_specifiers(),
            None => token.kind == Kind::Identifier && matches!(self.meaning(token.symbol), Some(Entity::Typedef(..))),
        }
    }

    /// A misspelt type counts too.
    pub(super) fn starts_declaration(&mut self) -> bool {
        self.starts_type(0) || self.word() == Some(Word::StaticAssert) || self.is_at_unknown_type()
    }

    fn is_at_unknown_type(&mut self) -> bool {
        let (first, second) = (self.peek(0), self.peek(1));
        let declares =
            second.kind == Kind::Identifier || (second.kind == Kind::Star && self.peek(2).kind == Kind::Identifier);
        declares && self.is_name(first) && matches!(self.meaning(first.symbol), None | Some(Entity::Broken))
    }

    pub(super) fn specifiers(&mut self) -> Checked<Specifiers> {
        let mut found = Specifiers {
            ty: Type::INT,
            storage: None,
            is_inline: false,
            is_kernel: false,
            attributes: Attributes::default(),
            type_name: None,
            enum_name: None,
            is_inferred: false,
            is_broken: false,
            place: self.place(),
        };
        let (mut parts, start) = (Parts::default(), self.at);
        while self.kind() == Kind::Identifier {
            let token = self.peek(0);
            let has_type = parts.named.is_some() || !parts.basics.is_empty() || found.is_inferred;
            match self.word() {
                Some(word) if word.starts_specifiers() => self.specifier_word(word, &mut found, &mut parts)?,
                Some(Word::Extension) => self.at += 1,
                None if !has_type => parts.named = Some(self.named_type(token, &mut found)?),
                _ => break,
            }
        }
        let ty = match (parts.named, basic_type(&mut parts.basics)) {
            (Some(named), _) if parts.basics.is_empty() => named,
            (None, Some(basic)) => basic,
            _ if found.is_inferred => Type::INT,
            _ if parts.basics.is_empty() => {
                return self.unexpected(if self.at == start { "a declaration" } else { "a type" });
            }
            _ => return self.fail(found.place, "specifiers", "these words make no type of OpenCL C"),
        };
        let ty = self.with_parts(ty, &parts, found.place)?;
        found.ty = self.with_type_attributes(ty, &mut found.attributes)?;
        Ok(found)
    }

    fn named_type(&mut self, token: Lexeme, found: &mut Specifiers) -> Checked<Type> {
        self.at += 1;
        let meaning = self.meaning(token.symbol);
        if let Some(Entity::Typedef(ty, enum_name)) = meaning {
            (found.type_name, found.enum_name) = (Some(token.symbol), enum_name);
            return Ok(ty);
        }
        if !matches!(meaning, Some(Entity::Broken)) {
            self.report_unknown(token.symbol, token.place, true);
        }
        found.is_broken = true;
        Ok(Type::INT)
    }

    fn specifier_word(&mut self, word: Word, found: &mut Specifiers, parts: &mut Parts) -> Checked<()> {
        if word == Word::Attribute {
            return self.attributes(&mut found.attributes);
        }
        let token = self.next();
        let is_second = match word {
            Word::Typedef | Word::Static | Word::Extern => {
                found.storage.replace(word).is_some_and(|other| other != word)
            }
            Word::Where(space) => parts.space.replace(space).is_some_and(|other| other != space),
            Word::Use(access) => parts.access.replace(access).is_some_and(|other| other != access),
            Word::Struct | Word::Union => {
                parts.named.replace(self.nested(|front| front.record(word == Word::Union))?).is_some()
            }
            Word::Enum => {
                let tag = self.peek(0);
                found.enum_name = Some(if self.is_name(tag) { EnumName::Tag(tag.symbol) } else { EnumName::Anonymous });
                parts.named.replace(self.nested(Self::enumeration)?).is_some()
            }
            Word::Typeof => parts.named.replace(self.in_parentheses(Self::type_or_type_of_expression)?).is_some(),
            _ => false,
        };
        if is_second {
            return self.fail(
                token.place,
                "specifiers",
                format!("`{}` contradicts an earlier word", self.unit.text(token.symbol)),
            );
        }
        parts.qualifiers |= qualifier(word);
        match word {
            Word::Basic(basic) => parts.basics.push(basic),
            Word::Inline => found.is_inline = true,
            Word::Kernel => found.is_kernel = true,
            Word::Noreturn => found.attributes.never_returns = true,
            Word::AutoType => found.is_inferred = true,
            Word::Pipe => parts.is_pipe = true,
            Word::Alignas => {
                let bytes = self.in_parentheses(|front| match front.starts_type(0) {
                    true => front.type_name().map(|ty| front.unit.types.alignment(ty)),
                    false => front.alignment_argument(),
                })?;
                set_largest(&mut found.attributes.alignment, bytes)?;
            }
            Word::Refused => {
                self.complain(token.place, "not-opencl", format!("OpenCL C has no `{}`", self.unit.text(token.symbol)))
            }
            _ => {}
        }
        Ok(())
    }

    fn with_parts(&mut self, mut ty: Type, parts: &Parts, place: Place) -> Checked<Type> {
        if ty.as_number().is_some_and(|number| number.0 == Scalar::Double) {
            self.require(Feature::Fp64, "`double`", place)?;
        }
        if parts.is_pipe {
            self.require(Feature::Pipes, "a pipe", place)?;
            if self.unit.types.size(ty).is_none()
                || self.unit.types.is_opaque(ty)
                || parts.access == Some(Access::ReadWrite)
            {
                return self.fail(place, "specifiers", "a pipe holds plain data, and is `read_only` or `write_only`");
            }
            ty = self.unit.types.intern(TypeKind::Pipe(ty.plain(), Access::ReadOnly));
        }
        if let Some(access) = parts.access {
            let kind = match self.unit.types.kind(ty) {
                TypeKind::Image(image, _) => TypeKind::Image(image, access),
                TypeKind::Pipe(packet, _) => TypeKind::Pipe(packet, access),
                _ => {
                    return self.fail(place, "specifiers", format!("`{}` is only for images and pipes", access.name()));
                }
            };
            if access == Access::ReadWrite {
                self.require(Feature::ReadWriteImages, "a `read_write` image", place)?;
            }
            ty = ty.carried_to(self.unit.types.intern(kind));
        }
        self.with_qualifiers(ty, parts.qualifiers, parts.space, place)
    }

    pub(super) fn with_qualifiers(
        &mut self,
        ty: Type,
        qualifiers: u8,
        space: Option<Space>,
        place: Place,
    ) -> Checked<Type> {
        if qualifiers & RESTRICT != 0 && !self.unit.types.is_pointer(self.unit.types.innermost(ty)) {
            return self.fail(place, "specifiers", "`restrict` is only for pointers");
        }
        if space.zip(ty.space).is_some_and(|(new, old)| new != old) {
            return self.fail(place, "address-space", "this type is in two address spaces");
        }
        if space == Some(Space::Generic) {
            self.require(Feature::GenericAddressSpace, "the generic address space", place)?;
        }
        Ok(space.map_or(ty, |space| ty.in_space(space)).qualified(qualifiers))
    }

    fn require(&mut self, feature: Feature, what: &str, place: Place) -> Checked<()> {
        if self.target.has(feature) {
            return Ok(());
        }
        let message = format!("{what} needs {}, which the target lacks", feature.name());
        Err(self.report(lacks_feature(message), place, Vec::new()))
    }

    pub(super) fn type_or_type_of_expression(&mut self) -> Checked<Type> {
        if self.starts_type(0) {
            self.type_name()
        } else {
            self.unevaluated(Self::expression).map(|expr| self.ty(expr))
        }
    }
}

pub fn qualifier(word: Word) -> u8 {
    match word {
        Word::Const => CONST,
        Word::Volatile => VOLATILE,
        Word::Restrict => RESTRICT,
        _ => 0,
    }
}

fn basic_type(words: &mut [Basic]) -> Option<Type> {
    use Basic::*;
    words.sort_unstable();
    let (is_signed, size) = match &*words {
        [] => return None,
        [Void] => return Some(Type::VOID),
        [Bool] => return Some(Type::BOOL),
        [Half] => return Some(Type::scalar(Scalar::Half)),
        [Float] => return Some(Type::scalar(Scalar::Float)),
        [Double] => return Some(Type::scalar(Scalar::Double)),
        [sign @ (Signed | Unsigned), size @ ..] => (*sign == Signed, size),
        size => (true, size),
    };
    let bits = match size {
        [Char] => 8,
        [Short] | [Short, Int] => 16,
        [] | [Int] => 32,
        // The language reserves `long long`. Kernels that use it mean C's.
        [Long] | [Long, Int] | [Long, Long] | [Long, Long, Int] => 64,
        _ => return None,
    };
    Some(Type::scalar(Scalar::integer(bits, is_signed)))
}
