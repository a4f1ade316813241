//! Types. All but identified structs are interned, so two types are equal if their ids are.

use std::ops::Index;

use super::Name;
use super::interner::Interner;

ids!(TypeId);

/// Every module has these types, used or not.
impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const I1: Self = Self(4);
    pub const I8: Self = Self(5);
    pub const I16: Self = Self(6);
    pub const I32: Self = Self(7);
    pub const I64: Self = Self(8);
    pub const HALF: Self = Self(9);
    pub const FLOAT: Self = Self(10);
    pub const DOUBLE: Self = Self(11);
}

keywords! {
    /// The code is that of the type's record.
    FloatKind {
        Half = 10 "half", BFloat = 23 "bfloat", Float = 3 "float", Double = 4 "double",
        X86Fp80 = 13 "x86_fp80", Fp128 = 14 "fp128", PpcFp128 = 15 "ppc_fp128",
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Mmx,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    /// `ptr` has no pointee.
    Pointer {
        pointee: Option<TypeId>,
        space: u32,
    },
    Vector {
        element: TypeId,
        count: u32,
    },
    /// `<vscale x count x element>`
    ScalableVector {
        element: TypeId,
        count: u32,
    },
    Array {
        element: TypeId,
        count: u64,
    },
    /// A literal struct has no name. An identified one has a name, empty if it is only numbered.
    Struct {
        name: Option<Name>,
        fields: Box<[TypeId]>,
        packed: bool,
    },
    /// An identified struct without a body, such as `%opencl.image2d_t`.
    Opaque {
        name: Name,
    },
    Function {
        result: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    /// `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`
    Target {
        name: Name,
        types: Box<[TypeId]>,
        numbers: Box<[u32]>,
    },
}

impl Type {
    /// The types that this one is made of, a pointer's pointee among them.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Self::Pointer { pointee, .. } => (*pointee, &[]),
            Self::Vector { element, .. } | Self::ScalableVector { element, .. } | Self::Array { element, .. } => {
                (Some(*element), &[])
            }
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function { result, parameters, .. } => (Some(*result), parameters),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// The name of an identified struct, with or without a body.
    pub fn struct_name(&self) -> Option<Name> {
        match *self {
            Self::Struct { name, .. } => name,
            Self::Opaque { name } => Some(name),
            _ => None,
        }
    }
}

/// A type's parts have lower ids than it has, except for the fields of identified structs.
#[derive(Clone, Debug)]
pub struct Types(Interner<Type>);

impl Default for Types {
    fn default() -> Self {
        let mut types = Self(Interner::with_capacity(100));
        let plain = [Type::Void, Type::Label, Type::Metadata, Type::Token];
        let floats = [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(Type::Float);
        for ty in plain.into_iter().chain([1, 8, 16, 32, 64].map(Type::Int)).chain(floats) {
            types.intern(ty);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0.items[id.index()]
    }
}

impl Types {
    /// Each identified struct is a new type.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        TypeId(if ty.struct_name().is_some() { self.0.add_distinct(ty) } else { self.0.intern(ty) })
    }

    pub fn find(&self, ty: &Type) -> Option<TypeId> {
        self.0.find(ty).map(TypeId)
    }

    /// Gives an [`Type::Opaque`] its name and body, which may point to it.
    pub fn define_struct(&mut self, id: TypeId, definition: Type) {
        assert!(self[id].struct_name().is_some() && definition.struct_name().is_some());
        self.0.items[id.index()] = definition;
    }

    pub fn int(&mut self, bits: u32) -> TypeId {
        self.intern(Type::Int(bits))
    }

    pub fn vector(&mut self, element: TypeId, count: u32) -> TypeId {
        self.intern(Type::Vector { element, count })
    }

    pub fn array(&mut self, element: TypeId, count: u64) -> TypeId {
        self.intern(Type::Array { element, count })
    }

    pub fn literal_struct(&mut self, fields: &[TypeId]) -> TypeId {
        self.intern(Type::Struct { name: None, fields: fields.into(), packed: false })
    }

    pub fn function(&mut self, result: TypeId, parameters: &[TypeId], variadic: bool) -> TypeId {
        self.intern(Type::Function { result, parameters: parameters.into(), variadic })
    }

    /// `element`, or a vector of it if `shape` is a vector.
    pub fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { count, .. } => self.vector(element, count),
            Type::ScalableVector { count, .. } => self.intern(Type::ScalableVector { element, count }),
            _ => element,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        self.0.items.iter().enumerate().map(|(index, ty)| (TypeId(index as u32), ty))
    }

    pub fn count(&self) -> usize {
        self.0.items.len()
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } | Type::ScalableVector { element, .. } => element,
            _ => id,
        }
    }

    /// The length of a vector.
    pub fn lanes(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Vector { count, .. } | Type::ScalableVector { count, .. } => Some(count),
            _ => None,
        }
    }

    /// The width of an integer, or of a vector's integers.
    pub fn int_bits(&self, id: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self[self.scalar(id)] { Some(bits) } else { None }
    }

    /// The format of a float, or of a vector's floats.
    pub fn float_kind(&self, id: TypeId) -> Option<FloatKind> {
        if let Type::Float(kind) = self[self.scalar(id)] { Some(kind) } else { None }
    }

    /// The address space of a pointer, or of a vector's pointers.
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        if let Type::Pointer { space, .. } = self[self.scalar(id)] { Some(space) } else { None }
    }

    /// What a typed pointer, or a vector of them, points to.
    pub fn pointee(&self, id: TypeId) -> Option<TypeId> {
        if let Type::Pointer { pointee, .. } = self[self.scalar(id)] { pointee } else { None }
    }

    /// How many members a struct, an array or a vector of fixed length has.
    pub fn member_count(&self, id: TypeId) -> Option<u64> {
        match &self[id] {
            Type::Struct { fields, .. } => Some(fields.len() as u64),
            Type::Array { count, .. } => Some(*count),
            Type::Vector { count, .. } => Some(u64::from(*count)),
            _ => None,
        }
    }

    /// The type of a member. The index matters only in a struct.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match &self[id] {
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { element, .. } | Type::Vector { element, .. } | Type::ScalableVector { element, .. } => {
                Some(*element)
            }
            _ => None,
        }
    }

    /// A function type's result, its parameters, and whether it is variadic.
    pub fn signature(&self, id: TypeId) -> Option<(TypeId, &[TypeId], bool)> {
        match &self[id] {
            Type::Function { result, parameters, variadic } => Some((*result, parameters, *variadic)),
            _ => None,
        }
    }
}
