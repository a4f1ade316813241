//! Objects, and their parts.

use super::{Generator, Type};

/// An object, by an expression that names it.
#[derive(Clone)]
pub struct Object {
    pub text: String,
    pub ty: Type,
    pub is_writable: bool,
}

impl Generator {
    /// Puts an object in scope.
    pub fn bring(&mut self, text: &str, ty: &Type, is_writable: bool) {
        self.objects.push(Object { text: text.to_owned(), ty: ty.clone(), is_writable });
    }

    /// A part of some object in scope, more likely of a recent one.
    pub fn place(&mut self, wanted: &Type, is_written: bool, depth: u32) -> Option<String> {
        let fits = |object: &&Object| (object.is_writable || !is_written) && object.ty.holds(wanted);
        let candidates: Vec<_> = self.objects.iter().filter(fits).collect();
        let mut draw = || self.random.usize(..candidates.len().max(1));
        let Object { text, ty, .. } = (*candidates.get(draw().max(draw()))?).clone();
        Some(self.part_of(text, &ty, wanted, is_written, depth))
    }

    /// A writable part of any type.
    pub fn any_place(&mut self) -> (String, Type) {
        loop {
            let mut ty = self.pick(&self.objects.clone()).ty;
            while !ty.parts().is_empty() && !self.chance(3) {
                ty = match ty {
                    Type::Number(kind, lanes) => Type::Number(kind, self.random.usize(1..lanes)),
                    _ => self.pick(&ty.parts()).1,
                };
            }
            if let Some(text) = self.place(&ty, true, 1) {
                return (text, ty);
            }
        }
    }

    /// `value` has the type `ty`, which holds `wanted`.
    pub fn part_of(&mut self, value: String, ty: &Type, wanted: &Type, is_written: bool, depth: u32) -> String {
        match (ty, wanted) {
            (&Type::Number(_, lanes @ 2..), &Type::Number(_, count)) if count > 1 || !self.chance(4) => {
                if lanes == count && self.chance(2) {
                    return value;
                }
                let mut letters = ['x', 'y', 'z', 'w'][..lanes].to_vec();
                self.random.shuffle(&mut letters);
                if !is_written && self.chance(3) {
                    letters[0] = letters[1];
                }
                format!("{value}.{}", String::from_iter(&letters[..count]))
            }
            _ if ty == wanted => value,
            _ => {
                let mut parts = ty.parts();
                parts.retain(|(_, part)| part.holds(wanted));
                let (mut selector, part) = self.pick(&parts);
                if selector.starts_with('[') && depth > 0 && self.chance(3) {
                    selector = format!("[{} % {}u]", self.expression(&Type::UINT, depth - 1), parts.len());
                }
                self.part_of(value + &selector, &part, wanted, is_written, depth)
            }
        }
    }
}
