//! Itanium's mangling of a function's name, as clang has it for SPIR targets.

use crate::{Access, Base, Pointer, Type};

/// The symbol of the overload of `name` that has these parameters.
pub fn mangle(name: &str, parameters: &[Type]) -> String {
    mangle_parts(name, parameters.iter().map(Part::from))
}

/// Like [`mangle`], for a function of the user's, which may take any type.
pub fn mangle_parts(name: &str, parameters: impl Iterator<Item = Part>) -> String {
    Mangler::default().symbol(name, parameters)
}

/// The same symbol in SPIR 1.2, which keeps the habits of clang 3.2.
pub fn mangle_spir_1_2(name: &str, parameters: &[Type]) -> String {
    mangle_parts_spir_1_2(name, parameters.iter().map(Part::from))
}

pub fn mangle_parts_spir_1_2(name: &str, parameters: impl Iterator<Item = Part>) -> String {
    Mangler { is_spir_1_2: true, ..Mangler::default() }.symbol(name, parameters)
}

/// A type, as a symbol spells it.
#[derive(Clone, PartialEq)]
pub enum Part {
    Plain(Base),
    /// A structure, a union or an enumeration.
    Named(String),
    /// Its qualifiers are on its elements.
    Array(Option<u64>, Box<Part>),
    Qualified {
        qualifiers: Pointer,
        is_restrict: bool,
        inner: Box<Part>,
    },
    Pointer(Box<Part>),
}

impl From<&Type> for Part {
    fn from(ty: &Type) -> Self {
        let Some(qualifiers) = ty.pointer else { return Self::Plain(ty.base) };
        Self::Pointer(Self::Qualified { qualifiers, is_restrict: false, inner: Self::Plain(ty.base).into() }.into())
    }
}

#[derive(Default)]
struct Mangler {
    is_spir_1_2: bool,
    text: String,
    /// What a later mention abbreviates by its place here.
    seen: Vec<Part>,
}

impl Mangler {
    fn symbol(mut self, name: &str, parameters: impl Iterator<Item = Part>) -> String {
        self.text = format!("_Z{}{name}", name.len());
        let mut parameters = parameters.peekable();
        let void = parameters.peek().is_none().then_some(Part::Plain(Base::Void));
        parameters.chain(void).for_each(|parameter| self.add(&parameter));
        self.text
    }

    fn add(&mut self, part: &Part) {
        if let Some(place) = self.seen.iter().position(|seen| seen == part) {
            self.text += &format!("S{}_", place.checked_sub(1).map(base_36).unwrap_or_default());
            return;
        }
        match *part {
            Part::Plain(Base::Void) => return self.text.push('v'),
            Part::Plain(Base::Number(scalar, 1)) => {
                let codes = ["b", "c", "h", "s", "t", "i", "j", "l", "m", "Dh", "f", "d"];
                return self.text.push_str(codes[scalar as usize]);
            }
            Part::Plain(Base::Number(scalar, lanes)) => self.wrap(&format!("Dv{lanes}_"), Base::Number(scalar, 1)),
            Part::Plain(Base::Atomic(scalar)) => self.wrap("U7_Atomic", Base::Number(scalar, 1)),
            Part::Plain(Base::MemoryOrder) => self.name("memory_order"),
            Part::Plain(Base::MemoryScope) => self.name("memory_scope"),
            Part::Plain(Base::Image(image, _)) if self.is_spir_1_2 => {
                self.name(&format!("ocl_{}", image.name().trim_end_matches("_t").replace('_', "")));
            }
            Part::Plain(Base::Image(image, access)) => {
                let access = match access {
                    Access::ReadOnly => "ro",
                    Access::WriteOnly => "wo",
                    Access::ReadWrite => "rw",
                };
                self.name(&format!("ocl_{}_{access}", image.name().trim_end_matches("_t")));
            }
            Part::Plain(Base::Pipe(_)) => self.name("ocl_pipe"),
            Part::Plain(Base::Sampler) => self.name("ocl_sampler"),
            Part::Plain(Base::Event) => self.name("ocl_event"),
            Part::Plain(Base::ReserveId) => self.name("ocl_reserveid"),
            Part::Named(ref name) => self.name(name),
            Part::Array(length, ref element) => {
                self.text += &format!("A{}_", length.map(|length| length.to_string()).unwrap_or_default());
                self.add(element);
            }
            Part::Qualified { qualifiers: pointer, is_restrict, ref inner } => {
                let space = ["", "U3AS1", "U3AS2", "U3AS3", "U3AS4"][pointer.space as usize];
                let (v, k) = (if pointer.is_volatile { "V" } else { "" }, if pointer.is_const { "K" } else { "" });
                let r = if is_restrict { "r" } else { "" };
                let qualifiers = if self.is_spir_1_2 { [r, v, k, space] } else { [space, r, v, k] }.concat();
                self.text += &qualifiers;
                self.add(inner);
                // Today's clang counts `private` as a qualifier, though it writes nothing for it.
                if self.is_spir_1_2 && qualifiers.is_empty() {
                    return;
                }
            }
            Part::Pointer(ref pointee) => {
                self.text.push('P');
                self.add(pointee);
            }
        }
        let is_opaque = matches!(part, Part::Plain(Base::Image(..) | Base::Sampler | Base::Event));
        if !(self.is_spir_1_2 && is_opaque) {
            self.seen.push(part.clone());
        }
    }

    fn wrap(&mut self, prefix: &str, inner: Base) {
        self.text += prefix;
        self.add(&Part::Plain(inner));
    }

    fn name(&mut self, name: &str) {
        self.text += &format!("{}{name}", name.len());
    }
}

fn base_36(number: usize) -> String {
    let mut digits = if number < 36 { String::new() } else { base_36(number / 36) };
    digits.extend(char::from_digit((number % 36) as u32, 36).map(|digit| digit.to_ascii_uppercase()));
    digits
}
