//! The types that the language names itself, and the way to and from those of built-in functions.

use kferry_builtins::{self as builtins, Access, Base, Feature, Image, Pointer, Scalar, Standard, Target};

use super::{CONST, POINTER_SIZED, Type, TypeKind, Types, VOLATILE};

impl Types {
    /// A scalar or a vector, such as `uint`, `size_t` or `float4`.
    pub fn number_named(&self, name: &str) -> Option<Type> {
        match name {
            "size_t" | "uintptr_t" => return Some(self.address_integer(false).qualified(POINTER_SIZED)),
            "ptrdiff_t" | "intptr_t" => return Some(self.address_integer(true).qualified(POINTER_SIZED)),
            _ => {}
        }
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let scalar = *Scalar::ALL[1..].iter().find(|scalar| scalar.name() == stem)?;
        let place = ["", "2", "3", "4", "8", "16"].iter().position(|&lanes| lanes == &name[stem.len()..])?;
        Some(Type::number(scalar, super::LANE_COUNTS[place]))
    }

    pub fn named(&mut self, name: &str, target: &Target) -> Option<Type> {
        let is_2_0 = target.standard >= Standard::Cl2_0;
        let kind = match name {
            "sampler_t" => TypeKind::Sampler,
            "event_t" => TypeKind::Event,
            "reserve_id_t" if is_2_0 => TypeKind::ReserveId,
            "cl_mem_fence_flags" => return Some(Type::UINT),
            "memory_order" | "memory_scope" if is_2_0 => return Some(Type::UINT),
            "atomic_flag" if is_2_0 => TypeKind::Atomic(Scalar::Int),
            _ if name.starts_with("atomic_") && is_2_0 => {
                let scalar = self.number_named(&name["atomic_".len()..])?.as_scalar();
                TypeKind::Atomic(scalar.filter(|scalar| scalar.bits() >= 32)?)
            }
            _ => match Image::ALL.iter().find(|image| image.1 == name) {
                Some(&(image, _)) if target.has(Feature::Images) => TypeKind::Image(image, Access::ReadOnly),
                _ => return self.number_named(name),
            },
        };
        Some(self.intern(kind))
    }

    pub fn of_built_in(&mut self, ty: builtins::Type) -> Type {
        let base = match ty.base {
            Base::Void => Type::VOID,
            Base::Number(scalar, lanes) => Type::number(scalar, lanes),
            Base::MemoryOrder | Base::MemoryScope => Type::UINT,
            Base::Atomic(scalar) => self.intern(TypeKind::Atomic(scalar)),
            Base::Image(image, access) => self.intern(TypeKind::Image(image, access)),
            Base::Pipe(access) => self.intern(TypeKind::Pipe(Type::VOID, access)),
            Base::Sampler => self.intern(TypeKind::Sampler),
            Base::Event => self.intern(TypeKind::Event),
            Base::ReserveId => self.intern(TypeKind::ReserveId),
        };
        let Some(Pointer { space, is_const, is_volatile }) = ty.pointer else { return base };
        self.pointer(base.in_space(space).qualified((u8::from(is_const) * CONST) | (u8::from(is_volatile) * VOLATILE)))
    }

    /// Pointers, arrays, records and functions are none.
    pub fn as_base(&self, ty: Type) -> Option<Base> {
        Some(match self.kind(ty) {
            TypeKind::Void => Base::Void,
            TypeKind::Number(scalar, lanes) => Base::Number(scalar, lanes),
            TypeKind::Atomic(scalar) => Base::Atomic(scalar),
            TypeKind::Image(image, access) => Base::Image(image, access),
            TypeKind::Pipe(_, access) => Base::Pipe(access),
            TypeKind::Sampler => Base::Sampler,
            TypeKind::Event => Base::Event,
            TypeKind::ReserveId => Base::ReserveId,
            _ => return None,
        })
    }
}
