use std::fmt;

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Uint,
    Float,
    Bool,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar, or a vector of so many lanes.
    Number(Kind, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Box<Type>, usize),
    Record(String, Vec<Type>),
}

impl Type {
    pub const BOOL: Self = Self::Number(Kind::Bool, 1);
    pub const INT: Self = Self::Number(Kind::Int, 1);
    pub const UINT: Self = Self::Number(Kind::Uint, 1);

    /// Its direct parts, each with the text that selects it.
    pub fn parts(&self) -> Vec<(String, Self)> {
        let indexed = |part: Self, count: usize| (0..count).map(|index| (format!("[{index}]"), part.clone())).collect();
        match self {
            Self::Number(_, 1) => Vec::new(),
            Self::Number(kind, lanes) => indexed(Self::Number(*kind, 1), *lanes),
            Self::Matrix(columns, rows) => indexed(Self::Number(Kind::Float, *rows), *columns),
            Self::Array(element, length) => indexed((**element).clone(), *length),
            Self::Record(_, fields) => (0..).map(|index| format!(".m{index}")).zip(fields.iter().cloned()).collect(),
        }
    }

    /// Each scalar in `value`, which has this type.
    pub fn scalars(&self, value: &str) -> Vec<String> {
        match self {
            Self::Number(_, 1) => vec![value.to_owned()],
            _ => self.parts().iter().flat_map(|(selector, part)| part.scalars(&format!("{value}{selector}"))).collect(),
        }
    }

    /// Whether a part of it, or a swizzle of one, has the type `wanted`.
    pub fn holds(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Number(own, lanes), Self::Number(kind, fewer)) => own == kind && lanes >= fewer,
            _ => self == wanted || self.parts().iter().any(|(_, part)| part.holds(wanted)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(kind, 1) => out.write_str(["int", "uint", "float", "bool"][*kind as usize]),
            Self::Number(kind, lanes) => write!(out, "{}vec{lanes}", ["i", "u", "", "b"][*kind as usize]),
            Self::Matrix(columns, rows) => write!(out, "mat{columns}x{rows}"),
            Self::Array(element, length) => {
                let element = element.to_string();
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(out, "{base}[{length}]{inner}")
            }
            Self::Record(name, _) => out.write_str(name),
        }
    }
}

impl Generator {
    pub fn number_type(&mut self) -> Type {
        let kind = self.pick(&[Kind::Int, Kind::Int, Kind::Uint, Kind::Uint, Kind::Float, Kind::Float, Kind::Bool]);
        Type::Number(kind, self.pick(&[1, 1, 1, 1, 2, 3, 4]))
    }

    pub fn small_type(&mut self) -> Type {
        self.type_within(4)
    }

    pub fn any_type(&mut self) -> Type {
        self.type_within(9)
    }

    /// The driver's time grows with the number of scalars.
    fn type_within(&mut self, scalars: usize) -> Type {
        loop {
            let ty = match self.random.u32(..10) {
                0 => Type::Matrix(self.random.usize(2..4), self.random.usize(2..4)),
                1 | 2 => Type::Array(Box::new(self.small_type()), self.random.usize(1..5)),
                3 | 4 if !self.records.is_empty() => self.pick(&self.records.clone()),
                _ => self.number_type(),
            };
            if ty.scalars("").len() <= scalars {
                return ty;
            }
        }
    }
}
