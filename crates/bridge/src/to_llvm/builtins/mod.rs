//! Instructions that become calls.
//!
//! A family of instructions gives the name of an OpenCL function, and the table of built-ins gives the overload that
//! fits the arguments. So no symbol is made up that OpenCL lacks.

mod atomics;
mod friendly;
mod groups;
mod images;
mod library;
mod ordering;
mod pipes;
mod work_items;

use kferry_builtins::{
    self as table, Base, Builtin, Feature, Overload, Pointer, Scalar, Space, Standard, Target, mangle, mangle_spir_1_2,
};
use kferry_llvm::{Attribute, AttributeKind, AttributesId, CallingConvention, Name, Slot, Type, TypeId, Value};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Builtins, Instruction, Translated, Translator, op_name, unsupported};

/// Which arguments are unsigned, by a bit for each. It matters only where overloads differ in that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signs(u32);

impl Signs {
    pub const SIGNED: Self = Self(0);
    pub const UNSIGNED: Self = Self(u32::MAX);

    pub fn all(are_signed: bool) -> Self {
        if are_signed { Self::SIGNED } else { Self::UNSIGNED }
    }

    fn is_signed(self, place: usize) -> bool {
        self.0 >> place.min(31) & 1 == 0
    }
}

type Types = SmallVec<[TypeId; 8]>;

#[derive(Default)]
pub struct Callees {
    /// By a function's name and its arguments: the overload, and its signature.
    chosen: FxHashMap<(Name, Types, Signs), (Value, TypeId)>,
    /// What a call states, by what its callee states.
    pub call_attributes: FxHashMap<AttributesId, AttributesId>,
}

pub fn rounding_suffix(mode: u32) -> &'static str {
    ["_rte", "_rtz", "_rtp", "_rtn"][mode as usize % 4]
}

/// A pointer into one of the address spaces that the translation makes.
fn unqualified(space: u32) -> Pointer {
    let space = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic][space as usize];
    Pointer { space, is_const: false, is_volatile: false }
}

fn on_function(kinds: &[AttributeKind]) -> Vec<(Slot, Attribute)> {
    [AttributeKind::NoUnwind].iter().chain(kinds).map(|&kind| (Slot::Function, Attribute::Flag(kind))).collect()
}

impl Translator<'_> {
    pub(super) fn built_in(&mut self, it: Instruction) -> Translated {
        if it.op == Op::ExtInst {
            return self.extended_instruction(it);
        } else if it.op == Op::BitReverse {
            return self.bit_reverse(it);
        } else if self.builtins == Builtins::Spirv {
            return self.friendly_instruction(it);
        }
        let families = [Self::library_call, Self::image, Self::atomic, Self::barrier, Self::group, Self::pipe];
        for family in families {
            if let Some(value) = family(self, it)? {
                return Ok(value);
            }
        }
        unsupported(op_name(it.op))
    }

    /// Calls the overload that takes these arguments. A pointer may be cast to the generic space for it.
    pub(super) fn call_opencl(&mut self, name: &str, arguments: &[Value], signs: Signs) -> Translated {
        let key = (self.out.names.intern(name), self.types_of(arguments), signs);
        let (callee, signature) = match self.callees.chosen.get(&key) {
            Some(&known) => known,
            None => {
                let chosen = self.choose(name, &key.1, signs)?;
                *self.callees.chosen.entry(key).or_insert(chosen)
            }
        };
        let parameters = Types::from(self.out.types.signature(signature).map_or(&[][..], |signature| signature.1));
        let arguments: SmallVec<[Value; 8]> =
            arguments.iter().zip(parameters).map(|(&argument, ty)| self.cast_pointer(argument, ty)).collect();
        Ok(self.call(callee, signature, &arguments))
    }

    fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    fn choose(&mut self, name: &str, types: &[TypeId], signs: Signs) -> Translated<(Value, TypeId)> {
        let described = types.iter().enumerate().map(|(place, &ty)| self.describe(ty, signs.is_signed(place)));
        let given: Option<Vec<_>> = described.collect();
        let best = |has_generic: bool| {
            let mut target = Target::default();
            (target.standard, target.address_bits) = (Standard::Cl3_0, self.address_bits);
            target.features.set(Feature::GenericAddressSpace, has_generic);
            let (given, overloads) = (given.as_ref()?, Builtin::named(name.as_bytes())?.overloads(&target));
            let scored = overloads.into_iter().filter_map(|overload| Some((mismatches(&overload, given)?, overload)));
            scored.min_by_key(|scored| scored.0).map(|scored| scored.1)
        };
        let prefers_generic = self.builtins == Builtins::OpenCl2_0;
        let Some(overload) = best(prefers_generic).or_else(|| best(!prefers_generic)) else {
            let shown: Vec<_> = types.iter().map(|&ty| self.type_name(ty)).collect();
            return unsupported(format_args!("a call of `{name}({})`, which OpenCL lacks,", shown.join(", ")));
        };
        Ok(self.declare_overload(&overload, types))
    }

    fn declare_overload(&mut self, overload: &Overload, given: &[TypeId]) -> (Value, TypeId) {
        let parameter = |(taken, &ty): (&table::Type, &TypeId)| match (taken.pointer, self.out.types.pointee(ty)) {
            (Some(pointer), Some(_)) if taken.base == Base::Void => {
                self.out.pointer_to(TypeId::I8, pointer.space as u32)
            }
            (Some(pointer), Some(pointee)) => self.out.pointer_to(pointee, pointer.space as u32),
            _ => ty,
        };
        let parameters: Types = overload.parameters.iter().zip(given).map(parameter).collect();
        let result = match overload.result.base {
            Base::Number(scalar, lanes) => self.number_type(scalar, lanes.into()),
            Base::Event => given[given.len() - 1],
            _ => TypeId::VOID,
        };
        let mut attributes = match overload {
            _ if overload.is_pure() => on_function(&[AttributeKind::ReadNone]),
            _ if overload.is_convergent() && !self.is_spir => on_function(&[AttributeKind::Convergent]),
            _ => on_function(&[]),
        };
        let slots = [Slot::Result].into_iter().chain((0..).map(Slot::Parameter));
        for (slot, ty) in slots.zip([&overload.result].into_iter().chain(&overload.parameters)) {
            if let (
                Base::Number(
                    scalar @ (Scalar::Bool | Scalar::Char | Scalar::UChar | Scalar::Short | Scalar::UShort),
                    1,
                ),
                None,
            ) = (ty.base, ty.pointer)
            {
                let kind = if scalar.is_signed() { AttributeKind::SignExt } else { AttributeKind::ZeroExt };
                attributes.push((slot, Attribute::Flag(kind)));
            }
        }
        let symbol = if self.is_spir { mangle_spir_1_2 } else { mangle }(&overload.name(), &overload.parameters);
        let signature = self.out.types.function(result, &parameters, false);
        (self.declare(&symbol, signature, attributes), signature)
    }

    /// The module may have the symbol already, even with another type.
    fn declare(&mut self, symbol: &str, signature: TypeId, attributes: Vec<(Slot, Attribute)>) -> Value {
        let name = self.out.names.intern(symbol);
        if let Some(&known) = self.linked.get(&name) {
            return known;
        }
        let declared = self.out.new_symbol(symbol, signature, 0);
        let id = self.out.add_function(declared);
        self.out[id].attributes = self.out.attributes(attributes);
        if !symbol.starts_with("llvm.") {
            self.out[id].convention = CallingConvention::SPIR_FUNC;
        }
        *self.linked.entry(name).or_insert(Value::Function(id))
    }

    /// Calls a function that takes exactly these arguments.
    fn call_symbol(&mut self, symbol: &str, result: TypeId, arguments: &[Value], kinds: &[AttributeKind]) -> Value {
        let parameters = self.types_of(arguments);
        let signature = self.out.types.function(result, &parameters, false);
        let callee = self.declare(symbol, signature, on_function(kinds));
        self.call(callee, signature, arguments)
    }

    pub(super) fn call_intrinsic(&mut self, name: &str, result: TypeId, arguments: &[Value]) -> Value {
        self.call_symbol(name, result, arguments, &[])
    }

    /// What OpenCL C calls a type that is no pointer there.
    pub(super) fn base_of(&self, ty: TypeId, is_signed: bool) -> Option<Base> {
        let scalar = match self.out.types.scalar(ty) {
            TypeId::VOID => return Some(Base::Void),
            TypeId::I1 => Scalar::Bool,
            TypeId::HALF => Scalar::Half,
            TypeId::FLOAT => Scalar::Float,
            TypeId::DOUBLE => Scalar::Double,
            TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 => {
                Scalar::integer(self.out.types.int_bits(ty)?, is_signed)
            }
            _ => return self.handles.meaning(ty),
        };
        Some(Base::Number(scalar, self.out.types.lanes(ty).unwrap_or(1).try_into().ok()?))
    }

    fn describe(&self, ty: TypeId, is_signed: bool) -> Option<table::Type> {
        if let Some(base) = self.base_of(ty, is_signed) {
            return Some(table::Type { base, pointer: None });
        }
        let Type::Pointer { pointee: Some(pointee), space } = self.out[ty] else { return None };
        let pointer = Some(unqualified(space));
        Some(table::Type { base: self.base_of(pointee, is_signed).unwrap_or(Base::Void), pointer })
    }

    pub(super) fn number_type(&mut self, scalar: Scalar, lanes: u32) -> TypeId {
        let element = match scalar {
            Scalar::Bool => TypeId::I1,
            Scalar::Half => TypeId::HALF,
            Scalar::Float => TypeId::FLOAT,
            Scalar::Double => TypeId::DOUBLE,
            _ => self.out.types.int(scalar.bits()),
        };
        if lanes == 1 { element } else { self.out.types.vector(element, lanes) }
    }
}

/// How many of the arguments differ from the parameters in their signs. It gives nothing if they differ in more.
fn mismatches(overload: &Overload, given: &[table::Type]) -> Option<usize> {
    let is_integer = |scalar: Scalar| scalar != Scalar::Bool && !scalar.is_float();
    let differs = |(taken, given): (&table::Type, &table::Type)| {
        let spaces = [taken, given].map(|ty| ty.pointer.map(|pointer| pointer.space));
        let is_widened = matches!(spaces, [Some(Space::Generic), Some(space)] if space != Space::Constant);
        match (taken.base, given.base) {
            _ if spaces[0] != spaces[1] && !is_widened => None,
            (taken, given) if taken == given || taken == Base::Void => Some(0),
            (Base::MemoryOrder | Base::MemoryScope, Base::Number(Scalar::Int | Scalar::UInt, 1)) => Some(0),
            (Base::Number(a, a_lanes), Base::Number(b, b_lanes)) => {
                (a_lanes == b_lanes && a.bits() == b.bits() && is_integer(a) && is_integer(b)).then_some(1)
            }
            _ => None,
        }
    };
    (overload.parameters.len() == given.len()).then(|| overload.parameters.iter().zip(given).map(differs).sum())?
}
