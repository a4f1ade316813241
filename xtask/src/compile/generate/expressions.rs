//! Expressions without side effects, and initializers.

use kferry_builtins::Scalar;

use super::{Generator, LANES, Number, Object, Type};

const EDGES: [u64; 12] = [0, 1, 2, 31, 32, 0x7F, 0x80, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX as u64, u64::MAX];

fn unsigned(scalar: Scalar) -> Scalar {
    Scalar::integer(scalar.bits(), false)
}

impl Generator {
    fn literal(&mut self) -> (String, Scalar) {
        let value = if self.random.bool() { self.pick(&EDGES) } else { self.random.u64(..) >> self.random.u32(..64) };
        let fits = |scalar: &Scalar| u128::from(value) < 1 << (scalar.bits() - u32::from(scalar.is_signed()));
        let (text, choices) = match self.random.u32(..4) {
            0 => (format!("{value:#x}"), &[Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong][..]),
            1 if value <= i64::MAX as u64 => (format!("{value}"), &[Scalar::Int, Scalar::Long][..]),
            2 => (format!("0{value:o}L"), &[Scalar::Long, Scalar::ULong][..]),
            _ => (format!("{value}u"), &[Scalar::UInt, Scalar::ULong][..]),
        };
        (text, choices.iter().copied().find(fits).unwrap_or(Scalar::ULong))
    }

    /// An object or a part of one. It stops at a number, or at a record or an array if `stops_at` says so.
    pub fn part(&mut self, mut object: Object, depth: u32, stops_at: impl Fn(&Type) -> bool) -> Object {
        while !stops_at(&object.ty) {
            (object.text, object.ty) = match &object.ty {
                Type::Number(_) => break,
                Type::Array(element, length) => {
                    let index = if depth == 0 {
                        self.random.usize(..*length).to_string()
                    } else {
                        format!("(uint){} % {length}", self.scalar(depth - 1).0)
                    };
                    let text = if self.one_in(4) && object.is_addressable {
                        format!("(*({} + {index}))", object.text)
                    } else {
                        format!("{}[{index}]", object.text)
                    };
                    (text, (**element).clone())
                }
                &Type::Record(record) => {
                    let index = self.random.usize(..self.records[record].fields.len());
                    object.is_addressable &= !self.records[record].is_closed;
                    (format!("{}.f{index}", object.text), self.records[record].fields[index].clone())
                }
            };
        }
        object
    }

    pub fn any_number(&mut self, depth: u32, is_written: bool) -> (String, Number) {
        let choices: Vec<Object> =
            self.objects.iter().filter(|object| object.is_writable || !is_written).cloned().collect();
        let whole = self.pick(&choices);
        match self.part(whole, depth, |_| false) {
            Object { text, ty: Type::Number(number), .. } => (text, number),
            _ => unreachable!("every type is made of numbers"),
        }
    }

    /// No lane comes twice if the vector has enough.
    pub fn swizzle(&mut self, from: u8, count: u8) -> String {
        if from == 2 * count && self.random.bool() {
            return self.pick(&[".lo", ".hi", ".even", ".odd"]).to_owned();
        }
        let mut lanes: Vec<u8> = (0..from).cycle().take(from.max(count).into()).collect();
        self.random.shuffle(&mut lanes);
        let (start, letters) = if from <= 4 && self.random.bool() { (".", "xyzw") } else { (".s", "0123456789abcdef") };
        lanes[..count.into()].iter().fold(start.to_owned(), |text, &lane| text + &letters[lane.into()..][..1])
    }

    /// With the type that it has. At depth 0 it is a literal or an object.
    pub fn scalar(&mut self, depth: u32) -> (String, Scalar) {
        match self.random.u32(..if depth == 0 { 4 } else { 16 }) {
            _ if self.objects.is_empty() && depth == 0 => self.literal(),
            0 => self.literal(),
            1..4 if !self.objects.is_empty() => match self.any_number(depth.min(1), false) {
                (text, Number(scalar, 1)) => (text, scalar),
                (text, Number(scalar, lanes)) => (text + &self.swizzle(lanes, 1), scalar),
            },
            4 => {
                let scalar = self.number().0;
                (format!("(({}){})", scalar.name(), self.scalar(depth - 1).0), scalar)
            }
            5 => {
                let ((text, scalar), operator) = (self.scalar(depth - 1), self.pick(&["-", "~", "!", "+"]));
                let text = if operator == "-" && scalar >= Scalar::Int && scalar.is_signed() {
                    format!("({text} / 2)")
                } else {
                    text
                };
                (format!("({operator} {text})"), if operator == "!" { Scalar::Int } else { scalar.max(Scalar::Int) })
            }
            6 => {
                let [condition, yes, no] = [0; 3].map(|_| self.scalar(depth - 1));
                (format!("({} ? {} : {})", condition.0, yes.0, no.0), yes.1.max(no.1).max(Scalar::Int))
            }
            7 => {
                let number = Number(self.integer(), self.pick(&LANES[1..]));
                (format!("({}){}", self.vector(number, depth - 1), self.swizzle(number.1, 1)), number.0)
            }
            8 => {
                // Small whole numbers are exact in any float.
                let ([left, right], float) =
                    ([0; 2].map(|_| self.scalar(depth - 1).0), self.pick(&["float", "double"]));
                (
                    format!(
                        "((long)(({float})(char){left} * (uchar){right} {} 0.5f))",
                        self.pick(&["+", "-", "*", "/", "<"])
                    ),
                    Scalar::Long,
                )
            }
            _ => self.binary(depth.max(1) - 1),
        }
    }

    fn binary(&mut self, depth: u32) -> (String, Scalar) {
        let [(left, first), (right, second)] = [0; 2].map(|_| self.scalar(depth));
        let common = first.max(second).max(Scalar::Int);
        let operator = self
            .pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]);
        let is_small = first.max(second) < Scalar::Int && (operator != "*" || first.min(second) < Scalar::UShort);
        match operator {
            "+" | "-" | "*" if common.is_signed() && !is_small => {
                (format!("(({left} % 30011) {operator} ({right} % 30013))"), common)
            }
            "/" | "%" => (format!("({left} {operator} {}(({right} & 0x3FF) + 2))", self.pick(&["", "-"])), common),
            "<<" if first.max(Scalar::Int).is_signed() => {
                let ty = unsigned(first.max(Scalar::Int));
                (format!("(({}){left} << {right})", ty.name()), ty)
            }
            "<<" | ">>" => (format!("({left} {operator} {right})"), first.max(Scalar::Int)),
            "+" | "-" | "*" | "&" | "|" | "^" => (format!("({left} {operator} {right})"), common),
            _ => (format!("({left} {operator} {right})"), Scalar::Int),
        }
    }

    pub fn vector(&mut self, ty @ Number(scalar, lanes): Number, depth: u32) -> String {
        let (signed, below) = (Number(Scalar::integer(scalar.bits(), true), lanes), depth.max(1) - 1);
        let lane = |this: &mut Self| format!("({}){}", scalar.name(), this.scalar(below).0);
        match self.random.u32(..if depth == 0 { 3 } else { 10 }) {
            0 | 1 if !self.objects.is_empty() => match self.any_number(below, false) {
                (text, number) if number == ty => text,
                (text, Number(_, 1)) => format!("(({ty})({text}))"),
                (text, Number(_, from)) => format!("convert_{ty}({text}{})", self.swizzle(from, lanes)),
            },
            3 if lanes > 2 => {
                let head = Number(scalar, if lanes == 3 { 2 } else { lanes / 2 });
                let rest = if lanes == 3 { self.scalar(below).0 } else { self.vector(head, below) };
                format!("(({ty})({}, {rest}))", self.vector(head, below))
            }
            4 => {
                let other = Number(self.integer(), lanes);
                let (left, right) = (self.vector(other, below), self.vector(other, below));
                format!("convert_{ty}({left} {} {right})", self.pick(&["<", ">=", "==", "!=", "&&", "||"]))
            }
            5 => format!("({} ? {} : {})", self.vector(signed, below), self.vector(ty, below), self.vector(ty, below)),
            6 => format!("as_{ty}({}{})", self.pick(&["!", "~"]), self.vector(signed, below)),
            7 => format!(
                "({} {} (({} & ({})63) + ({})2))",
                self.vector(ty, below),
                self.pick(&["/", "%"]),
                self.vector(ty, below),
                scalar.name(),
                scalar.name()
            ),
            8 | 9 => {
                let operators =
                    if scalar.is_signed() { &["&", "|", "^", ">>"][..] } else { &["+", "-", "*", "^", "<<", ">>"] };
                let right = if self.one_in(3) { lane(self) } else { self.vector(ty, below) };
                format!("({} {} {right})", self.vector(ty, below), self.pick(operators))
            }
            _ => format!("(({ty})({}))", (0..lanes).map(|_| self.scalar(0).0).collect::<Vec<_>>().join(", ")),
        }
    }

    /// What can be assigned to the type.
    pub fn value(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Number(Number(_, 1)) => self.scalar(3).0,
            Type::Number(number) => self.vector(number, 2),
            _ => {
                let whole = self.pick(&self.objects.clone());
                match self.part(whole, 1, |found| found == ty) {
                    found if found.ty == *ty && found.is_addressable => found.text,
                    _ => format!("({}){}", self.declarator(ty, ""), self.initializer(ty, false)),
                }
            }
        }
    }

    /// It may leave parts out, and may name those that it gives.
    pub fn initializer(&mut self, ty: &Type, is_constant: bool) -> String {
        let parts: Vec<(String, Type)> = match ty {
            Type::Number(Number(_, 1)) if is_constant => {
                let objects = std::mem::take(&mut self.objects);
                let value = self.constant();
                self.objects = objects;
                return value;
            }
            &Type::Number(number) if is_constant => {
                let lane = Type::Number(Number(number.0, 1));
                return format!(
                    "({number})({})",
                    (0..number.1).map(|_| self.initializer(&lane, true)).collect::<Vec<_>>().join(", ")
                );
            }
            Type::Number(Number(_, 1)) => return self.scalar(1).0,
            &Type::Number(number) => return self.vector(number, 1),
            Type::Array(element, length) => {
                (0..*length).map(|index| (format!("[{index}] = "), (**element).clone())).collect()
            }
            Type::Record(record) => self.records[*record]
                .fields
                .iter()
                .enumerate()
                .map(|(index, ty)| (format!(".f{index} = "), ty.clone()))
                .collect(),
        };
        let is_union = matches!(ty, &Type::Record(record) if self.records[record].is_union);
        let (mut parts, is_designated) = (parts, self.one_in(3));
        if is_designated {
            self.random.shuffle(&mut parts);
        }
        parts.truncate(if is_union { 1 } else { self.random.usize(1..=parts.len() + 1).min(4) });
        let items = parts.iter().map(|(name, ty)| {
            let is_constant = is_constant || self.one_in(3);
            format!("{}{}", if is_designated { name } else { "" }, self.initializer(ty, is_constant))
        });
        format!("{{{}}}", items.collect::<Vec<_>>().join(", "))
    }

    /// No object may be in sight.
    fn constant(&mut self) -> String {
        if self.random.bool() { self.literal().0 } else { self.binary(0).0 }
    }
}
