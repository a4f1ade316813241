//! What each declared function stands for.

use kferry_builtins::{Access, Base, Builtin, Features, Overload, Special, Standard, Target, Type};
use kferry_llvm::{Function, Module};

use super::demangle::{self, DIALECTS, Parameter};
use super::facts::Fact;
use super::friendly::Friendly;
use super::handles::Handle;

pub struct Callee {
    pub meaning: Meaning,
    /// What its symbol tells of its parameters. It may end early.
    pub parameters: Vec<Fact>,
    pub result: Fact,
}

pub enum Meaning {
    /// It is defined here, or imported.
    Function,
    /// It has the name of a built-in, and no meaning that kferry knows. It is imported.
    UnknownBuiltIn,
    /// With its name, less `llvm.` and the types.
    Intrinsic(Box<str>),
    /// Several overloads differ only in how they access an image.
    BuiltIn(Vec<Overload>),
    SamplerInitializer,
    Friendly(Friendly),
}

/// How the names of extensions' built-in functions start.
const FAMILIES: [&str; 6] = ["intel_", "amd_", "arm_", "ndrange_", "sub_group_", "work_group_"];

/// One for each of the module's functions.
pub fn classify(module: &Module, address_bits: u32) -> Vec<Callee> {
    let mut target = Target::default();
    (target.standard, target.address_bits, target.features) = (Standard::Cl3_0, address_bits, Features::ALL);
    module.functions.iter().map(|function| callee(module, function, &target)).collect()
}

impl From<Meaning> for Callee {
    fn from(meaning: Meaning) -> Self {
        Self { meaning, parameters: Vec::new(), result: Fact::Unknown }
    }
}

fn callee(module: &Module, function: &Function, target: &Target) -> Callee {
    let symbol = str::from_utf8(&module[function.symbol.name]).unwrap_or_default();
    if !function.is_declaration() {
        return Meaning::Function.into();
    } else if symbol.starts_with("llvm.") {
        return Meaning::Intrinsic(super::intrinsics::stem(symbol).into()).into();
    } else if symbol == "__translate_sampler_initializer" {
        return Callee { result: Fact::Handle(Handle::Plain(Base::Sampler)), ..Meaning::SamplerInitializer.into() };
    }
    let (name, mangled) = demangle::split(symbol).map_or((symbol, None), |(name, rest)| (name, Some(rest)));
    let found = match mangled {
        _ if name.starts_with("__spirv_") => None,
        Some(mangled) => by_symbol(name, mangled, target),
        None => by_plain_name(name, function.arguments.len(), target),
    };
    found.unwrap_or_else(|| {
        let parameters = mangled.and_then(|rest| demangle::parameters(rest, DIALECTS[0])).unwrap_or_default();
        let starts = |families: &[&str]| families.iter().any(|family| name.starts_with(family));
        let is_reserved = starts(&["__spirv_", "__builtin_spirv_"])
            || mangled.is_some() && (Builtin::named(name.as_bytes()).is_some() || starts(&FAMILIES));
        let unknown = if is_reserved { Meaning::UnknownBuiltIn } else { Meaning::Function };
        let friendly = Friendly::named(name);
        let result = friendly.as_ref().map_or(Fact::Unknown, |friendly| friendly.result(&parameters));
        let meaning = friendly.map_or(unknown, Meaning::Friendly);
        Callee { meaning, parameters: parameters.into_iter().map(Fact::from).collect(), result }
    })
}

/// Headers have differed in the signs of counts and flags, so a symbol that fits no overload may fit one loosely.
fn by_symbol(name: &str, mangled: &str, target: &Target) -> Option<Callee> {
    let builtin = Builtin::named(name.as_bytes())?;
    let attempt = |overloads: &[Overload], parameters: &[Parameter], is_exact| {
        let takes = |overload: &&Overload| {
            overload.parameters.len() == parameters.len()
                && overload.parameters.iter().zip(parameters).all(|(&ty, &given)| fits(given, ty, is_exact))
        };
        built_in(overloads.iter().filter(takes).cloned().collect())
    };
    // Nearly always the generic type stands among the parameters.
    let quickly = demangle::parameters(mangled, DIALECTS[0]).and_then(|parameters| {
        let is_named = |base| {
            parameters.iter().any(|given| match (*given, base) {
                (Parameter::Data(Base::Number(scalar, lanes)), Base::Number(its_scalar, its_lanes)) => {
                    (scalar, lanes) == (its_scalar, its_lanes)
                }
                (Parameter::Handle(handle), Base::Image(..)) => handle.fits(base),
                _ => false,
            })
        };
        attempt(&builtin.overloads_where(target, is_named), &parameters, true)
    });
    quickly.or_else(|| {
        let overloads = builtin.overloads(target);
        let mut attempts = [true, false].into_iter().flat_map(|is_exact| DIALECTS.map(|dialect| (is_exact, dialect)));
        attempts.find_map(|(is_exact, dialect)| attempt(&overloads, &demangle::parameters(mangled, dialect)?, is_exact))
    })
}

/// Those that clang itself knows, and so does not mangle: `printf`, `__to_global`, `__read_pipe_2` and the like.
fn by_plain_name(symbol: &str, count: usize, target: &Target) -> Option<Callee> {
    let name = if symbol == "printf" { symbol } else { symbol.strip_prefix("__")? };
    let stem = ["_2", "_4", "_ro", "_wo"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let takes = |overload: &&Overload| match overload.special {
        Special::None => false,
        Special::Packet => {
            let excluded = if name.ends_with("_ro") { Access::WriteOnly } else { Access::ReadOnly };
            overload.parameters.len() + 2 == count
                && !(name.ends_with('o') && overload.parameters[0].base == Base::Pipe(excluded))
        }
        _ => overload.parameters.len() >= count,
    };
    built_in(Builtin::named(stem.as_bytes())?.overloads(target).iter().filter(takes).cloned().collect())
}

fn fits(given: Parameter, ty: Type, is_exact: bool) -> bool {
    let outline = |base| match base {
        Base::Number(scalar, lanes) => Some((scalar.is_float(), scalar.bits(), lanes)),
        Base::Atomic(scalar) => Some((scalar.is_float(), scalar.bits(), 1)),
        Base::MemoryOrder | Base::MemoryScope => Some((false, 32, 1)),
        _ => None,
    };
    match (given, ty.pointer) {
        (Parameter::Handle(handle), None) => handle.fits(ty.base),
        (Parameter::Pointer(Some(Base::Number(given, 1))), Some(_)) if matches!(ty.base, Base::Atomic(_)) => {
            !is_exact && ty.base == Base::Atomic(given)
        }
        (Parameter::Data(base), None) | (Parameter::Pointer(Some(base)), Some(_)) if base == ty.base => true,
        (Parameter::Data(base), None) => !is_exact && outline(base).is_some() && outline(base) == outline(ty.base),
        _ => false,
    }
}

fn built_in(overloads: Vec<Overload>) -> Option<Callee> {
    let first = overloads.first()?;
    let fact = |ty: Type| match Handle::of_base(ty.base) {
        _ if ty.pointer.is_some() => Fact::from(Parameter::Pointer(Some(ty.base))),
        handle => handle.map_or(Fact::Unknown, Fact::Handle),
    };
    let parameter = |(place, &ty): (usize, &Type)| {
        let is_open = matches!(ty.base, Base::Image(..)) && overloads.iter().any(|other| other.parameters[place] != ty);
        if is_open { Fact::Handle(Handle::Unqualified(ty.base)) } else { fact(ty) }
    };
    let (parameters, result) = (first.parameters.iter().enumerate().map(parameter).collect(), fact(first.result));
    Some(Callee { meaning: Meaning::BuiltIn(overloads), parameters, result })
}
