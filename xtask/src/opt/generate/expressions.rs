use std::collections::HashMap;

use super::forms::*;
use super::{Direction, Generator, HEAVIEST, Kind, Type};

const EDGES: [u32; 8] = [0, 1, 0xffff_ffff, 0x8000_0000, 0x7fff_ffff, 0xffff, 0x100, 0xffff_fffe];

impl Generator {
    /// It binds as tightly as a name does.
    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, 0) };
        let made = match self.random.u32(..24) {
            0..4 => Some(self.leaf(ty, depth + 1)),
            4 | 5 if !self.is_constant => {
                self.is_constant = true;
                let constant = self.expression(ty, depth + 1);
                self.is_constant = false;
                Some(constant)
            }
            6 | 7 if !self.is_constant => self.call_giving(ty, depth),
            8 if !self.is_constant => self.side_effect(ty, depth),
            9 if matches!(ty, Type::Array(..)) => Some(self.form(&[ARRAY_CHOICE], ty, depth)),
            9 => Some(self.form(&[CHOICE], ty, depth)),
            10 | 11 => self.construction(ty, depth),
            12 => Some(self.any_type()).filter(|whole| whole.holds(ty)).map(|whole| {
                let value = self.expression(&whole, depth);
                self.part_of(value, &whole, ty, false, 0)
            }),
            _ => None,
        };
        made.unwrap_or_else(|| match *ty {
            Type::Number(Kind::Int | Kind::Uint, 1) if self.chance(10) => self.form(&[SCALAR_INTEGER], ty, depth),
            Type::Number(Kind::Int, _) => self.form(&[INTEGER, INT], ty, depth),
            Type::Number(Kind::Uint, _) => self.form(&[INTEGER, UINT], ty, depth),
            Type::Number(Kind::Float, _) => self.form(&[FLOAT], ty, depth),
            Type::Number(Kind::Bool, 1) => self.form(&[BOOL, SCALAR_BOOL], ty, depth),
            Type::Number(Kind::Bool, _) => self.form(&[BOOL, VECTOR_BOOL], ty, depth),
            Type::Matrix(..) if self.chance(3) => self.form(&[MATRIX], ty, depth),
            _ => self.leaf(ty, depth + 1),
        })
    }

    fn leaf(&mut self, ty: &Type, depth: u32) -> String {
        let place = if self.is_constant || self.chance(10) { None } else { self.place(ty, false, depth) };
        place.unwrap_or_else(|| match ty {
            // The comma keeps glslang from folding what is made of it.
            _ if self.is_constant || self.chance(4) => format!("(0, {})", self.literal(ty)),
            Type::Number(Kind::Float, 1) => format!("float({} >> 26)", self.leaf(&Type::INT, 0)),
            Type::Number(Kind::Bool, 1) => format!("bool({} & 2)", self.leaf(&Type::INT, 0)),
            _ => self.construction(ty, 0).unwrap_or_else(|| self.literal(ty)),
        })
    }

    pub fn literal(&mut self, ty: &Type) -> String {
        let bits = match self.random.u32(..6) {
            0 | 1 => self.pick(&EDGES),
            2 => self.random.u32(..),
            _ => self.random.i32(-3..12) as u32,
        };
        match *ty {
            Type::Number(Kind::Int, 1) if bits == 1 << 31 => "int(0x80000000)".to_owned(),
            Type::Number(Kind::Int, 1) => format!("({})", bits as i32),
            Type::Number(Kind::Uint, 1) => format!("{bits}u"),
            Type::Number(Kind::Float, 1) => format!("({}.0)", bits as i32 % 64),
            Type::Number(Kind::Bool, 1) => self.random.bool().to_string(),
            Type::Number(kind, _) if self.chance(3) => format!("{ty}({})", self.literal(&Type::Number(kind, 1))),
            _ => format!("{ty}({})", Vec::from_iter(ty.parts().iter().map(|part| self.literal(&part.1))).join(", ")),
        }
    }

    fn construction(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let parts: Vec<Type> = match *ty {
            Type::Number(_, 1) => return None,
            Type::Number(kind, _) if self.chance(4) => vec![Type::Number(kind, 1)],
            Type::Number(kind, lanes) if self.chance(2) => {
                let first = self.random.usize(1..lanes);
                vec![Type::Number(kind, first), Type::Number(kind, lanes - first)]
            }
            _ => ty.parts().into_iter().map(|part| part.1).collect(),
        };
        let depth = if parts.len() > 2 { depth.min(1) } else { depth };
        Some(format!("{ty}({})", Vec::from_iter(parts.iter().map(|part| self.expression(part, depth))).join(", ")))
    }

    fn side_effect(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let place = self.place(ty, true, depth)?;
        Some(match ty {
            Type::Number(Kind::Int | Kind::Uint, _) if self.chance(2) => format!("({place}++)"),
            _ => format!("({place} = {})", self.expression(ty, depth)),
        })
    }

    /// The functions that would not make this one too heavy.
    pub fn callable(&self) -> Vec<usize> {
        (0..self.functions.len()).filter(|&index| self.weight + self.functions[index].weight < HEAVIEST).collect()
    }

    fn call_giving(&mut self, wanted: &Type, depth: u32) -> Option<String> {
        let giving = |index: usize| Some((index, self.functions[index].result.clone().filter(|ty| ty.holds(wanted))?));
        let candidates: Vec<_> = self.callable().into_iter().filter_map(giving).collect();
        let (index, result) = self.random.choice(candidates)?;
        let call = self.call(index, depth, false)?;
        Some(self.part_of(call, &result, wanted, false, 0))
    }

    /// With `may_declare`, a variable is declared for each output that has no place to go.
    pub fn call(&mut self, index: usize, depth: u32, may_declare: bool) -> Option<String> {
        let function = self.functions[index].clone();
        self.weight += function.weight;
        let mut argument = |(direction, ty): &(Direction, Type)| match direction {
            Direction::In | Direction::ConstIn => Some(self.expression(ty, depth)),
            _ => self.place(ty, true, depth).or_else(|| may_declare.then(|| self.declare(ty))),
        };
        let arguments: Vec<_> = function.parameters.iter().map(&mut argument).collect::<Option<_>>()?;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    fn form(&mut self, tables: &[&str], ty: &Type, depth: u32) -> String {
        let forms: Vec<_> = tables.iter().flat_map(|table| table.lines().skip(1)).collect();
        let form = self.pick(&forms);
        format!("({})", self.fill(form, ty, depth))
    }

    /// Replaces the placeholders that [`super::forms`] lists.
    pub fn fill(&mut self, form: &str, ty: &Type, depth: u32) -> String {
        let (kind, lanes) = if let Type::Number(kind, lanes) = *ty { (kind, lanes) } else { (Kind::Float, 1) };
        let (size, mut repeated) = (self.random.usize(2..4), HashMap::new());
        let of = |kind| Type::Number(kind, lanes);
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            let mut operand = |ty: Type| match letter {
                "x" | "y" | "j" | "v" | "g" => {
                    repeated.entry(letter).or_insert_with(|| self.expression(&ty, depth.min(1))).clone()
                }
                _ => self.expression(&ty, depth),
            };
            text += &match letter {
                "a" | "x" | "y" => operand(ty.clone()),
                "i" | "j" => operand(of(Kind::Int)),
                "u" | "v" => operand(of(Kind::Uint)),
                "f" | "g" => operand(of(Kind::Float)),
                "b" => operand(of(Kind::Bool)),
                "c" => operand(Type::BOOL),
                "s" => operand(Type::Number(kind, 1)),
                "p" => operand(Type::Number(Kind::Float, size)),
                "q" => operand(Type::Number(Kind::Int, size)),
                "m" => operand(Type::Matrix(size, lanes)),
                "t" => operand(Type::Matrix(lanes, size)),
                "w" => self.form(&[WIDE, WIDE_VECTOR][..lanes.min(2)], &of(Kind::Float), depth),
                "k" => self.literal(ty),
                "n" => self.random.u32(..32).to_string(),
                "T" => ty.to_string(),
                "I" => of(Kind::Int).to_string(),
                "U" => of(Kind::Uint).to_string(),
                "P" => size.to_string(),
                _ => unreachable!("`{form}` has an unknown placeholder"),
            };
            text += rest;
        }
        text
    }
}
