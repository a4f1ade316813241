//! Seeded kernels whose every result the language defines.
//!
//! An expression has no side effects, nothing signed overflows, every variable is initialized, and padding is never read.

mod expressions;
mod statements;

use std::fmt;

use fastrand::Rng;
use kferry_builtins::Scalar;

/// How many `ulong`s a work-item reads, and how many it writes.
pub const INPUTS: usize = 8;
pub const OUTPUTS: usize = 16;

const LANES: [u8; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Clone, Copy, PartialEq)]
struct Number(Scalar, u8);

#[derive(Clone, PartialEq)]
enum Type {
    Number(Number),
    Array(Box<Type>, usize),
    Record(usize),
}

struct Record {
    name: String,
    fields: Vec<Type>,
    is_union: bool,
    /// Pointers to its parts would be misaligned, or would alias.
    is_closed: bool,
}

/// An object, by an expression that names it.
#[derive(Clone)]
struct Object {
    text: String,
    ty: Type,
    is_writable: bool,
    is_addressable: bool,
}

struct Function {
    name: String,
    result: Type,
    by_value: Type,
    by_pointer: Type,
}

struct Generator {
    random: Rng,
    seed: u64,
    names: usize,
    records: Vec<Record>,
    functions: Vec<Function>,
    objects: Vec<Object>,
    result: Option<Type>,
    loops: usize,
    /// Those ahead of the statement being written.
    labels: Vec<String>,
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.0.name(), if self.1 == 1 { String::new() } else { self.1.to_string() })
    }
}

pub fn kernel_name(seed: u64) -> String {
    format!("kernel{seed}")
}

/// Its names are its own, so several programs can share a source.
pub fn program(seed: u64) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        seed,
        names: 0,
        records: Vec::new(),
        functions: Vec::new(),
        objects: Vec::new(),
        result: None,
        loops: 0,
        labels: Vec::new(),
    };
    let records: String = (0..3).map(|_| generator.record()).collect();
    let tables: String = (0..2).map(|_| generator.table()).collect();
    let functions: String = (0..2).map(|_| generator.function()).collect();
    records + &tables + &functions + &generator.kernel()
}

impl Generator {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}_{}", self.seed, self.names)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn integer(&mut self) -> Scalar {
        self.pick(&Scalar::ALL[1..9])
    }

    fn number(&mut self) -> Number {
        match self.random.u32(..12) {
            0 => Number(Scalar::Bool, 1),
            1..5 => Number(self.integer(), self.pick(&LANES)),
            _ => Number(self.integer(), 1),
        }
    }

    /// What can be assigned, passed and returned.
    fn value_type(&mut self) -> Type {
        match self.records.len() {
            count @ 1.. if self.one_in(3) => Type::Record(self.random.usize(..count)),
            _ => Type::Number(self.number()),
        }
    }

    fn any_type(&mut self) -> Type {
        if self.one_in(4) { Type::Array(Box::new(self.any_type()), self.random.usize(1..4)) } else { self.value_type() }
    }

    fn declarator(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Number(number) => format!("{number} {name}"),
            Type::Array(element, length) => self.declarator(element, &format!("{name}[{length}]")),
            Type::Record(index) => format!("{} {name}", self.records[*index].name),
        }
    }

    fn record(&mut self) -> String {
        let (name, is_union, is_packed) = (self.name("Record"), self.one_in(5), self.one_in(4));
        let count = self.random.usize(1..5);
        let field = |_| {
            if !is_union {
                return self.any_type();
            }
            // Every member covers all 16 bytes.
            let scalar = self.integer();
            let count = 128 / scalar.bits() as u8;
            if self.random.bool() {
                Type::Number(Number(scalar, count))
            } else {
                Type::Array(Box::new(Type::Number(Number(scalar, 1))), count.into())
            }
        };
        let fields: Vec<Type> = (0..count).map(field).collect();
        let mut text = format!("typedef {} {{", if is_union { "union" } else { "struct" });
        for (index, field) in fields.iter().enumerate() {
            let aligned = if !is_union && self.one_in(8) { " __attribute__((aligned(32)))" } else { "" };
            text += &format!(" {}{aligned};", self.declarator(field, &format!("f{index}")));
        }
        // Through an array in a packed structure, clang assumes the elements' own alignment.
        let is_packed = is_packed && fields.iter().all(|field| matches!(field, Type::Number(_)));
        text += &format!(" }} {}{name};\n", if is_packed { "__attribute__((packed)) " } else { "" });
        self.records.push(Record { name, fields, is_union, is_closed: is_union || is_packed });
        text
    }

    fn table(&mut self) -> String {
        let (name, ty) = (self.name("table"), self.any_type());
        let text = format!("constant {} = {};\n", self.declarator(&ty, &name), self.initializer(&ty, true));
        self.objects.push(Object { text: name, ty, is_writable: false, is_addressable: false });
        text
    }

    fn add_variable(&mut self, text: &str, ty: &Type) {
        self.objects.push(Object { text: text.to_owned(), ty: ty.clone(), is_writable: true, is_addressable: true });
    }

    fn function(&mut self) -> String {
        let function = Function {
            name: self.name("function"),
            result: self.value_type(),
            by_value: self.value_type(),
            by_pointer: self.value_type(),
        };
        let outer = self.objects.len();
        self.add_variable("a", &function.by_value);
        self.add_variable("(*p)", &function.by_pointer);
        self.result = Some(function.result.clone());
        let parameters =
            format!("{}, {}", self.declarator(&function.by_value, "a"), self.declarator(&function.by_pointer, "*p"));
        let head = self.declarator(&function.result, &function.name);
        let text =
            format!("{head}({parameters}) {{\n{}return {};\n}}\n", self.statements(4, 2), self.value(&function.result));
        self.objects.truncate(outer);
        self.result = None;
        self.functions.push(function);
        text
    }

    fn kernel(&mut self) -> String {
        let mut text =
            format!("kernel void {}(global const ulong *in, global ulong *out) {{\n", kernel_name(self.seed));
        text += &format!("in += get_global_id(0) * {INPUTS}; out += get_global_id(0) * {OUTPUTS};\n");
        for index in 0..INPUTS {
            let ty = Type::Number(Number(self.integer(), 1));
            text += &format!("{} = in[{index}];\n", self.declarator(&ty, &format!("in{index}")));
            self.add_variable(&format!("in{index}"), &ty);
        }
        text.extend((0..4).map(|_| self.declaration()));
        text += &self.statements(10, 3);
        for (index, object) in self.objects.clone().iter().enumerate() {
            text += &self.checksum(&object.text, &object.ty, index % OUTPUTS, 0);
        }
        text + "}\n"
    }

    fn checksum(&self, text: &str, ty: &Type, slot: usize, depth: usize) -> String {
        let add = |value: String| format!("out[{slot}] = out[{slot}] * 1000003 + {value};\n");
        match ty {
            Type::Number(Number(_, 1)) => add(text.to_owned()),
            Type::Number(Number(_, lanes)) => (0..*lanes).map(|lane| add(format!("{text}.s{lane:x}"))).collect(),
            Type::Array(element, length) => {
                let inner = self.checksum(&format!("{text}[i{depth}]"), element, slot, depth + 1);
                format!("for (int i{depth} = 0; i{depth} < {length}; i{depth}++) {{\n{inner}}}\n")
            }
            Type::Record(index) => {
                let fields = self.records[*index].fields.iter().enumerate();
                fields.map(|(index, field)| self.checksum(&format!("{text}.f{index}"), field, slot, depth)).collect()
            }
        }
    }
}
