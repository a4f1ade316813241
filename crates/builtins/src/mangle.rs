//! Itanium's mangling of a function's name, as clang has it for SPIR targets.

use crate::{Access, Base, Pointer, Space, Type};

/// The symbol of the overload of `name` that has these parameters.
pub fn mangle(name: &str, parameters: &[Type]) -> String {
    let mut mangler = Mangler { text: format!("_Z{}{name}", name.len()), seen: Vec::new() };
    for parameter in if parameters.is_empty() { &[Type::VOID] } else { parameters } {
        match parameter.pointer {
            Some(pointer) => mangler.add(Part::Pointer(pointer, parameter.base)),
            None => mangler.add(Part::Plain(parameter.base)),
        }
    }
    mangler.text
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Plain(Base),
    Qualified(Pointer, Base),
    Pointer(Pointer, Base),
}

struct Mangler {
    text: String,
    /// What a later mention abbreviates by its place here.
    seen: Vec<Part>,
}

impl Mangler {
    fn add(&mut self, part: Part) {
        if let Some(place) = self.seen.iter().position(|&seen| seen == part) {
            self.text += &format!("S{}_", place.checked_sub(1).map(base_36).unwrap_or_default());
            return;
        }
        match part {
            Part::Plain(Base::Void) => return self.text.push('v'),
            Part::Plain(Base::Number(scalar, 1)) => {
                let codes = ["b", "c", "h", "s", "t", "i", "j", "l", "m", "Dh", "f", "d"];
                return self.text.push_str(codes[scalar as usize]);
            }
            Part::Plain(Base::Number(scalar, lanes)) => self.wrap(&format!("Dv{lanes}_"), Base::Number(scalar, 1)),
            Part::Plain(Base::Atomic(scalar)) => self.wrap("U7_Atomic", Base::Number(scalar, 1)),
            Part::Plain(Base::MemoryOrder) => self.name("memory_order"),
            Part::Plain(Base::MemoryScope) => self.name("memory_scope"),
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
            Part::Qualified(pointer, base) => {
                if pointer.space != Space::Private {
                    self.text += &format!("U3AS{}", pointer.space as u8);
                }
                self.text.extend(pointer.is_volatile.then_some('V'));
                self.wrap(if pointer.is_const { "K" } else { "" }, base);
            }
            Part::Pointer(pointer, base) => {
                self.text.push('P');
                self.add(Part::Qualified(pointer, base));
            }
        }
        self.seen.push(part);
    }

    fn wrap(&mut self, prefix: &str, inner: Base) {
        self.text += prefix;
        self.add(Part::Plain(inner));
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
