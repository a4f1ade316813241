//! Seeded GLSL compute programs whose every result is defined, and that give an optimizer much to do.
//!
//! A program is compiled once, so the order of its side effects is fixed. Integers wrap. Every float object holds a
//! whole number from -64 to 64, so that arithmetic is exact in any order, and the sign of a zero is never seen.
//! An invocation touches only its own part of memory, except between the two barriers.

mod expressions;
mod forms;
mod places;
mod statements;
mod types;

use fastrand::Rng;

use places::Object;
use types::{Kind, Type};

/// How much a function may weigh with its callees inlined, in statements.
const HEAVIEST: usize = 60;

/// `vulkan.c` agrees with the sizes and bindings here, and gives the first two specialization constants other values.
const PRELUDE: &str = "#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const int SPECIAL_INT = 3;
layout(constant_id = 1) const bool SPECIAL_BOOL = false;
layout(constant_id = 2) const uint SPECIAL_UINT = 9u;
layout(constant_id = 3) const float SPECIAL_FLOAT = -5.0;
layout(binding = 0) readonly buffer Inputs { ivec4 signs[8][2]; uint words[8][8]; uvec4 common_; } inputs;
layout(binding = 1) buffer Results { uint words[8][4]; uint traces[8]; uint total; } results;
#define ID gl_LocalInvocationIndex
uint trace = 1u;
";

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    In,
    ConstIn,
    Out,
    InOut,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Option<Type>,
    parameters: Vec<(Direction, Type)>,
    weight: usize,
}

#[derive(Default)]
struct Generator {
    random: Rng,
    text: String,
    names: usize,
    records: Vec<Type>,
    functions: Vec<Function>,
    /// Those in scope.
    objects: Vec<Object>,
    result: Option<Type>,
    weight: usize,
    is_in_main: bool,
    /// Whether expressions are made of literals alone.
    is_constant: bool,
    /// How many blocks, loops, and loops or switches are open.
    nesting: usize,
    loops: usize,
    breakable: usize,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), text: PRELUDE.to_owned(), ..Generator::default() };
    generator.program();
    generator.text
}

impl Generator {
    fn program(&mut self) {
        for _ in 0..self.random.usize(1..3) {
            self.record();
        }
        let words = |count| Type::Array(Box::new(Type::UINT), count);
        self.bring("inputs.signs[ID]", &Type::Array(Box::new(Type::Number(Kind::Int, 4)), 2), false);
        self.bring("inputs.words[ID]", &words(8), false);
        self.bring("inputs.common_", &Type::Number(Kind::Uint, 4), false);
        self.bring("results.words[ID]", &words(4), true);
        // glslang's copies of truth values out of a buffer are not always valid.
        let stored =
            std::iter::repeat_with(|| self.any_type()).find(|ty| !ty.holds(&Type::BOOL)).expect("it has no end");
        let common = self.small_type();
        self.line(format!("layout(binding = 2) buffer Scratch {{ {stored} own[8]; }} scratch;"));
        self.line(format!("shared {common} tile[8];"));
        let first_global = self.objects.len();
        self.bring("scratch.own[ID]", &stored, true);
        for _ in 0..self.random.usize(1..4) {
            let (ty, name, is_const) = (self.any_type(), self.name("g"), self.chance(4));
            let value = self.literal(&ty);
            self.line(format!("{}{ty} {name} = {value};", if is_const { "const " } else { "" }));
            self.bring(&name, &ty, !is_const);
        }
        let first_value = self.expression(&common, 1);
        self.bring("tile[ID]", &common, true);
        for _ in 0..self.random.usize(1..5) {
            self.function();
        }

        let globals = self.objects[first_global..].to_vec();
        self.open("void finish() {");
        globals.iter().filter(|object| object.is_writable).for_each(|object| self.observe(&object.text, &object.ty));
        self.line("results.traces[ID] = trace;");
        self.close("}");
        self.main(&common, &first_value);
    }

    fn main(&mut self, common: &Type, first_value: &str) {
        (self.result, self.weight, self.is_in_main) = (None, 0, true);
        let first_local = self.objects.len();
        self.open("void main() {");
        self.line(format!("tile[ID] = {first_value};"));
        (0..3).for_each(|_| self.declaration());
        self.observed_call(self.functions.len() - 1);
        self.weight /= 4;
        if self.chance(3) {
            self.line("barrier();");
            self.observe("tile[ID ^ 1u]", common);
            self.line("barrier();");
        }
        self.statements(4..8);
        self.observe_some(first_local);
        self.line("finish();");
        self.close("}");
    }

    fn record(&mut self) {
        let name = self.name("S");
        let fields: Vec<Type> = (0..self.random.usize(1..4)).map(|_| self.small_type()).collect();
        let members: String = fields.iter().enumerate().map(|(index, ty)| format!(" {ty} m{index};")).collect();
        self.line(format!("struct {name} {{{members} }};"));
        self.records.push(Type::Record(name, fields));
    }

    fn function(&mut self) {
        let (name, outer) = (self.name("f"), self.objects.len());
        (self.result, self.weight) = ((!self.chance(4)).then(|| self.any_type()), 0);
        let (mut parameters, mut heads, mut unwritten) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.random.usize(..4) {
            let (ty, name) = (self.any_type(), self.name("p"));
            let (direction, word) = self.pick(&[
                (Direction::In, "in"),
                (Direction::ConstIn, "const in"),
                (Direction::Out, "out"),
                (Direction::InOut, "inout"),
            ]);
            heads.push(format!("{word} {ty} {name}"));
            match direction {
                Direction::Out => unwritten.push((name, ty.clone())),
                _ => self.bring(&name, &ty, direction != Direction::ConstIn),
            }
            parameters.push((direction, ty));
        }
        let result = self.result.as_ref().map_or("void".to_owned(), Type::to_string);
        self.open(format!("{result} {name}({}) {{", heads.join(", ")));
        unwritten.iter().for_each(|(name, ty)| self.initialize(name, ty));
        self.declaration();
        self.statements(1..5);
        self.observe_some(outer);
        let last = self.return_statement();
        self.line(last);
        self.close("}");
        self.objects.truncate(outer);
        self.functions.push(Function { name, result: self.result.clone(), parameters, weight: self.weight });
    }

    /// Makes the results depend on every part of a value.
    fn observe(&mut self, text: &str, ty: &Type) {
        let weigh = |(scalar, factor): (String, usize)| format!(" + uint(int({scalar})) * {}u", 2 * factor + 1);
        let sum: String = ty.scalars(text).into_iter().zip(0..).map(weigh).collect();
        self.line(format!("trace = trace * 31u{sum};"));
    }

    /// Some of the objects from `first` on stay unobserved, so that there is dead code too.
    fn observe_some(&mut self, first: usize) {
        for object in self.objects.clone().split_off(first) {
            if !self.chance(3) {
                self.observe(&object.text, &object.ty);
            }
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// True one time in `times`.
    fn chance(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.nesting), line.as_ref());
    }

    fn open(&mut self, line: impl AsRef<str>) {
        self.line(line);
        self.nesting += 1;
    }

    fn close(&mut self, line: impl AsRef<str>) {
        self.nesting -= 1;
        self.line(line);
    }
}
