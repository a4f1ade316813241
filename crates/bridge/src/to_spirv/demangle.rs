//! As much of Itanium's mangling as the symbols of built-in functions use.

use kferry_builtins::{Base, Scalar};

use super::handles::Handle;

/// Qualifiers and address spaces are dropped: they do not choose among a built-in's meanings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Data(Base),
    Handle(Handle),
    Pointer(Option<Base>),
    Other,
}

/// Compilers differ in which types a later `S_` counts.
#[derive(Clone, Copy)]
pub struct Dialect {
    counts_handles: bool,
    counts_private: bool,
}

/// Today's clang, SPIR 1.2, and the two between them.
pub const DIALECTS: [Dialect; 4] = [
    Dialect { counts_handles: true, counts_private: true },
    Dialect { counts_handles: false, counts_private: false },
    Dialect { counts_handles: true, counts_private: false },
    Dialect { counts_handles: false, counts_private: true },
];

/// Pointers and qualifiers within each other. No built-in comes near it.
const DEPTH: u32 = 16;

/// The name of a function outside any namespace, and the rest of its symbol.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    let mut rest = symbol.strip_prefix("_Z")?;
    Some((take_name(&mut rest)?, rest))
}

/// Reads the rest that [`split`] gave.
pub fn parameters(rest: &str, dialect: Dialect) -> Option<Vec<Parameter>> {
    let (mut reader, mut parameters) = (Reader { rest, dialect, seen: Vec::new(), arguments: Vec::new() }, Vec::new());
    if reader.take("I") {
        // A template's name counts among the types, and its result comes before its parameters.
        reader.seen.push(Parameter::Other);
        while !reader.take("E") {
            let argument = reader.parameter(0)?;
            reader.arguments.push(argument);
        }
        reader.parameter(0)?;
    }
    while !matches!(reader.rest, "" | "z") {
        parameters.push(reader.parameter(0)?);
    }
    parameters.retain(|&parameter| parameter != Parameter::Data(Base::Void));
    Some(parameters)
}

fn take_number(text: &mut &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits.parse().ok()
}

fn take_name<'a>(text: &mut &'a str) -> Option<&'a str> {
    let length = take_number(text)?;
    let (name, rest) = text.split_at_checked(length)?;
    *text = rest;
    Some(name)
}

struct Reader<'a> {
    rest: &'a str,
    dialect: Dialect,
    seen: Vec<Parameter>,
    /// Those of a template.
    arguments: Vec<Parameter>,
}

impl Reader<'_> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn is_at_qualifier(&self) -> bool {
        self.rest.starts_with(['U', 'r', 'V', 'K']) && !self.rest.starts_with("U7_Atomic")
    }

    fn parameter(&mut self, depth: u32) -> Option<Parameter> {
        if depth > DEPTH {
            return None;
        }
        let found = if self.is_at_qualifier() {
            while self.is_at_qualifier() {
                if self.take("U") {
                    take_name(&mut self.rest)?;
                } else {
                    self.rest = &self.rest[1..];
                }
            }
            self.parameter(depth + 1)?
        } else if self.take("P") || self.take("R") {
            self.pointer(depth)?
        } else if self.take("U7_Atomic") {
            Parameter::Data(Base::Atomic(self.scalar()?))
        } else if self.take("Dv") {
            let lanes = take_number(&mut self.rest)?.try_into().ok().filter(|_| self.take("_"))?;
            Parameter::Data(Base::Number(self.scalar()?, lanes))
        } else if self.take("S") {
            let place = self.place()?;
            return self.seen.get(place).copied();
        } else if self.take("T") {
            let place = self.place()?;
            *self.arguments.get(place)?
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            match named(take_name(&mut self.rest)?) {
                handle @ Parameter::Handle(_) if !self.dialect.counts_handles => return Some(handle),
                other => other,
            }
        } else if self.take("v") {
            return Some(Parameter::Data(Base::Void));
        } else {
            return Some(Parameter::Data(Base::Number(self.scalar()?, 1)));
        };
        self.seen.push(found);
        Some(found)
    }

    /// `_` is the first, and `0_` the second.
    fn place(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_once('_')?;
        self.rest = rest;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, 36).ok()?.checked_add(1) }
    }

    fn pointer(&mut self, depth: u32) -> Option<Parameter> {
        let (is_private, is_nested, text) = (!self.is_at_qualifier(), self.rest.starts_with('P'), self.rest);
        let pointee = self.parameter(depth + 1)?;
        if is_private && self.dialect.counts_private {
            self.seen.push(pointee);
        }
        let spelling = &text[..text.len() - self.rest.len()];
        Some(match pointee {
            // `__spirv_Event` and its kin name the struct that such a handle points to.
            Parameter::Handle(_) if spelling.contains("__spirv_") && !is_nested && !spelling.contains("4P") => pointee,
            Parameter::Data(base) | Parameter::Handle(Handle::Plain(base)) => Parameter::Pointer(Some(base)),
            _ => Parameter::Pointer(None),
        })
    }

    fn scalar(&mut self) -> Option<Scalar> {
        if self.take("Dh") || self.take("DF16_") {
            return Some(Scalar::Half);
        }
        let scalar = match self.rest.bytes().next()? {
            b'b' => Scalar::Bool,
            b'c' | b'a' => Scalar::Char,
            b'h' => Scalar::UChar,
            b's' => Scalar::Short,
            b't' => Scalar::UShort,
            b'i' => Scalar::Int,
            b'j' => Scalar::UInt,
            b'l' | b'x' => Scalar::Long,
            b'm' | b'y' => Scalar::ULong,
            b'f' => Scalar::Float,
            b'd' => Scalar::Double,
            _ => return None,
        };
        self.rest = &self.rest[1..];
        Some(scalar)
    }
}

fn named(name: &str) -> Parameter {
    let handle = match (name, name.strip_prefix("__spirv_")) {
        ("memory_order", _) => return Parameter::Data(Base::MemoryOrder),
        ("memory_scope", _) => return Parameter::Data(Base::MemoryScope),
        (_, Some(rest)) => Handle::of_spirv_name(rest.split('_').next().unwrap_or(rest), rest),
        _ => name.strip_prefix("ocl_").and_then(Handle::named),
    };
    handle.map_or(Parameter::Other, Parameter::Handle)
}
