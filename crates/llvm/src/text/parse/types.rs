//! Types, and the definitions of named ones.

use super::Parser;
use super::lexer::Kind;
use crate::fault::{Result, require};
use crate::text::Id;
use crate::{FloatKind, Name, Type, TypeId};

impl Id {
    pub(super) fn name(self) -> Name {
        if let Self::Named(name) = self { name } else { Name::EMPTY }
    }
}

impl Parser<'_> {
    /// Takes the definitions that start at these places. A name for another type must come before its uses in others.
    pub(super) fn type_definitions(&mut self, starts: &[usize]) -> Result {
        let is_struct = |start: &usize| {
            let body = start + 3 + usize::from(self.is_at(start + 3, "<"));
            self.is_at(body, "{") || self.is_at(body, "opaque")
        };
        let (structs, aliases): (Vec<_>, Vec<_>) = starts.iter().partition(|start| is_struct(start));
        let mut ids = Vec::new();
        for &start in &structs {
            let name = self.id(start).name();
            ids.push(self.intern(Type::Opaque { name }, start));
            self.name_type(start, ids[ids.len() - 1])?;
        }
        for start in aliases {
            self.take_early(start, |parser| {
                parser.next += 3;
                let ty = parser.ty()?;
                parser.name_type(start, ty)
            })?;
        }
        for (start, id) in structs.into_iter().zip(ids) {
            self.take_early(start, |parser| {
                parser.next += 3;
                if !parser.eat("opaque") {
                    let definition = parser.struct_body(parser.module[id].struct_name())?;
                    parser.module.types.define_struct(id, definition);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn name_type(&mut self, place: usize, ty: TypeId) -> Result {
        let id = self.id(place);
        self.named_types.insert(id, ty).map_or(Ok(()), |_| Err(self.redefined(place)))
    }

    fn intern(&mut self, ty: Type, place: usize) -> TypeId {
        let id = self.module.types.intern(ty);
        self.type_places.resize(self.module.types.count(), place);
        id
    }

    pub(super) fn pointer(&mut self, pointee: TypeId, space: u32) -> Result<TypeId> {
        Ok(self.intern(Type::pointer(self.module.typed_pointers.then_some(pointee), space.into())?, self.next - 1))
    }

    /// `addrspace(N)`, if it is next.
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let space = match parser.text(parser.next) {
                b"\"A\"" => parser.layout.alloca_space,
                b"\"G\"" => parser.layout.globals_space,
                b"\"P\"" => parser.layout.program_space,
                _ => return parser.number().map(Some),
            };
            parser.next += 1;
            Ok(Some(space))
        })
    }

    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let start = self.next;
        let mut ty = self.nested(Self::plain_type)?;
        loop {
            ty = if self.is("*") || self.is("addrspace") && self.is_at(self.next + 4, "*") {
                let space = self.address_space()?.unwrap_or(0);
                self.expect("*")?;
                self.pointer(ty, space)?
            } else if self.is("(") {
                let (parameters, variadic) = self.nested(|parser| parser.parameters(Self::ty))?;
                self.intern(Type::Function { result: ty, parameters: parameters.into(), variadic }, start)
            } else {
                return Ok(ty);
            };
        }
    }

    /// A list in parentheses, and whether it ends in `...`.
    pub(super) fn parameters<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let (mut items, mut variadic) = (Vec::new(), false);
        self.list("()", |parser| {
            require(!variadic, "`...` must come last")?;
            variadic = parser.eat("...");
            if !variadic {
                items.push(item(parser)?);
            }
            Ok(())
        })?;
        Ok((items, variadic))
    }

    fn plain_type(&mut self) -> Result<TypeId> {
        let start = self.next;
        let ty = match self.kind() {
            Kind::Local => {
                let id = self.id(start);
                self.next += 1;
                return self.named_types.get(&id).copied().ok_or_else(|| self.undefined(start));
            }
            Kind::Mark(b'<') if !self.is_at(start + 1, "{") => {
                self.next += 1;
                let scalable = self.eat("vscale") && self.eat("x");
                let (count, element) = self.elements(">")?;
                Type::vector(count, element, scalable)?
            }
            Kind::Mark(b'{' | b'<') => self.struct_body(None)?,
            Kind::Mark(b'[') => {
                self.next += 1;
                self.elements("]").map(|(count, element)| Type::Array { element, count })?
            }
            _ if self.eat("ptr") => Type::pointer(None, self.address_space()?.unwrap_or(0).into())?,
            _ if self.eat("target") => self.parenthesized(Self::target_type)?,
            _ => self.required(keyword_type, "a type")??,
        };
        Ok(self.intern(ty, start))
    }

    fn elements(&mut self, close: &str) -> Result<(u64, TypeId)> {
        let count = self.number()?;
        self.expect("x")?;
        let element = self.ty()?;
        self.expect(close).map(|()| (count, element))
    }

    fn struct_body(&mut self, name: Option<Name>) -> Result<Type> {
        let (fields, packed) = self.fields(Self::ty)?;
        Ok(Type::Struct { name, fields: fields.into(), packed })
    }

    /// The fields of a struct type or constant, and whether they are packed.
    pub(super) fn fields<T>(&mut self, field: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let packed = self.eat("<");
        let fields = self.list("{}", field)?;
        if packed {
            self.expect(">")?;
        }
        Ok((fields, packed))
    }

    fn target_type(&mut self) -> Result<Type> {
        let (name, mut types, mut numbers) = (self.string()?, Vec::new(), Vec::new());
        while self.eat(",") {
            if self.kind() == Kind::Number || !numbers.is_empty() {
                numbers.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        Ok(Type::Target { name, types: types.into(), numbers: numbers.into() })
    }
}

fn keyword_type(word: &str) -> Option<Result<Type>> {
    if let Some(bits) = word.strip_prefix('i') {
        return bits.parse().ok().map(Type::int);
    }
    Some(Ok(match word {
        "void" => Type::Void,
        "label" => Type::Label,
        "metadata" => Type::Metadata,
        "token" => Type::Token,
        "x86_mmx" => Type::X86Mmx,
        "x86_amx" => Type::X86Amx,
        _ => Type::Float(FloatKind::from_keyword(word)?),
    }))
}
