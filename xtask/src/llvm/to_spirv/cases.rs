//! Small functions of LLVM IR whose results are defined for every input: one operation each, on a random type.

use std::fmt::{self, Display};

use fastrand::Rng;

/// Each operand and each result has so much room.
pub const SLOT_BYTES: usize = 256;

const WIDTHS: &[u32] = &[1, 1, 2, 3, 7, 8, 9, 16, 24, 31, 32, 33, 48, 63, 64, 65, 96, 127, 128, 129, 192];
/// 0 is for a scalar.
const LANES: &[u32] = &[0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 8, 16, 17];

#[derive(Clone, Copy)]
struct Type {
    is_float: bool,
    bits: u32,
    lanes: u32,
}

impl Type {
    fn ints(self, bits: u32) -> Self {
        Self { is_float: false, bits, ..self }
    }

    fn scalar(self) -> Self {
        Self { lanes: 0, ..self }
    }

    fn all_bits(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    fn constant(self, value: impl Display) -> Value {
        Value {
            ty: self,
            name: if self.lanes == 0 { value.to_string() } else { format!("splat ({} {value})", self.scalar()) },
        }
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.is_float) {
            (0, true) => formatter.write_str(if self.bits == 32 { "float" } else { "double" }),
            (0, false) => write!(formatter, "i{}", self.bits),
            (lanes, _) => write!(formatter, "<{lanes} x {}>", self.scalar()),
        }
    }
}

#[derive(Clone)]
struct Value {
    ty: Type,
    name: String,
}

impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.ty, self.name)
    }
}

struct Case<'a> {
    random: &'a mut Rng,
    lines: Vec<String>,
    operands: usize,
}

/// Defines `@caseINDEX`, which takes the addresses of its operands and of its result.
pub fn case(random: &mut Rng, index: usize) -> String {
    let mut case = Case { random, lines: Vec::new(), operands: 0 };
    let lanes = case.pick(LANES);
    let ty = case.integers(lanes);
    let result = match case.random.u32(..13) {
        0..3 => case.arithmetic(ty),
        3..6 => case.intrinsic(ty),
        6 => case.cast(ty),
        7 => case.bitcast(ty),
        8 | 9 => case.lanes(Type { lanes: lanes.max(1), ..ty }),
        10 => case.memory(ty),
        _ => case.floats(ty),
    };
    case.store(result);
    let body = case.lines.join("\n  ");
    format!(
        "define internal void @case{index}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{\n  {body}\n  ret void\n}}\n"
    )
}

impl Case<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn integers(&mut self, lanes: u32) -> Type {
        let widths: Vec<u32> = WIDTHS.iter().copied().filter(|&bits| lanes <= 3 || bits <= 65).collect();
        Type { is_float: false, bits: self.pick(&widths), lanes }
    }

    fn add(&mut self, ty: Type, text: String) -> Value {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {text}"));
        Value { ty, name }
    }

    fn binary(&mut self, op: &str, left: &Value, right: &Value) -> Value {
        let ty = if op.contains("cmp") { left.ty.ints(1) } else { left.ty };
        self.add(ty, format!("{op} {left}, {}", right.name))
    }

    fn convert(&mut self, op: &str, value: &Value, to: Type) -> Value {
        if op != "bitcast" && value.ty.to_string() == to.to_string() {
            value.clone()
        } else {
            self.add(to, format!("{op} {value} to {to}"))
        }
    }

    fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        self.add(then.ty, format!("select {condition}, {then}, {otherwise}"))
    }

    fn call(&mut self, ty: Type, name: &str, arguments: &[Value]) -> Value {
        let arguments: Vec<_> = arguments.iter().map(Value::to_string).collect();
        self.add(ty, format!("call {ty} @llvm.{name}({})", arguments.join(", ")))
    }

    /// Memory holds only whole bytes, and floats get only one kind of NaN.
    fn operand(&mut self, ty: Type) -> Value {
        let (stored, offset) = (Type { bits: ty.bits.next_multiple_of(8), ..ty }, self.operands % 4 * SLOT_BYTES);
        self.operands += 1;
        let pointer = self.add(ty, format!("getelementptr i8, ptr addrspace(1) %in, i64 {offset}")).name;
        let value = self.add(stored, format!("load {stored}, ptr addrspace(1) {pointer}, align 8"));
        if ty.is_float { self.with_nan_as(&value, "0x7FF8000000000000") } else { self.convert("trunc", &value, ty) }
    }

    fn with_nan_as(&mut self, value: &Value, replacement: &str) -> Value {
        let is_nan = self.binary("fcmp uno", value, value);
        self.select(&is_nan, &value.ty.constant(replacement), value)
    }

    fn store(&mut self, value: Value) {
        let bytes = value.ty.ints(value.ty.bits.next_multiple_of(8));
        let value =
            if value.ty.is_float { self.with_nan_as(&value, "1.25") } else { self.convert("zext", &value, bytes) };
        self.lines.push(format!("store {value}, ptr addrspace(1) %out, align 8"));
    }

    /// A constant or an operand, less than `limit`.
    fn below(&mut self, ty: Type, limit: u32) -> Value {
        if limit == 1 || self.random.bool() {
            return ty.constant(self.random.u32(..limit));
        }
        let value = self.operand(ty);
        self.binary("urem", &value, &ty.constant(limit))
    }

    fn arithmetic(&mut self, ty: Type) -> Value {
        let (left, right) = (self.operand(ty), self.operand(ty));
        let ops = [
            "add", "sub", "mul", "and", "or", "xor", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "icmp",
            "icmp",
        ];
        match self.pick(&ops) {
            "icmp" => {
                let predicate = self.pick(&["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]);
                self.binary(&format!("icmp {predicate}"), &left, &right)
            }
            op @ ("shl" | "lshr" | "ashr") => {
                let amount = self.below(ty, ty.bits);
                self.binary(op, &left, &amount)
            }
            op @ ("udiv" | "sdiv" | "urem" | "srem") if ty.bits > 1 => {
                // Neither 0 nor -1.
                let next = self.binary("add", &right, &ty.constant(1));
                let is_unsafe = self.binary("icmp ult", &next, &ty.constant(2));
                let divisor = self.select(&is_unsafe, &ty.constant(1), &right);
                self.binary(op, &left, &divisor)
            }
            "udiv" | "sdiv" | "urem" | "srem" => self.add(ty, format!("freeze {left}")),
            op => self.binary(op, &left, &right),
        }
    }

    fn intrinsic(&mut self, ty: Type) -> Value {
        let (left, right, sign) = (self.operand(ty), self.operand(ty), self.pick(&["s", "u"]));
        let names = [
            "max",
            "min",
            "add.sat",
            "sub.sat",
            "shl.sat",
            "add",
            "sub",
            "mul",
            "cmp",
            "fshl",
            "fshr",
            "abs",
            "ctlz",
            "cttz",
            "ctpop",
            "bswap",
            "bitreverse",
        ];
        match self.pick(&names) {
            "shl.sat" => {
                let amount = self.below(ty, ty.bits);
                self.call(ty, &format!("{sign}shl.sat"), &[left, amount])
            }
            op @ ("add" | "sub" | "mul") => {
                let (pair, half) = (format!("{{{ty}, {}}}", ty.ints(1)), self.random.usize(..2));
                let both = self.add(ty, format!("call {pair} @llvm.{sign}{op}.with.overflow({left}, {right})")).name;
                self.add([ty, ty.ints(1)][half], format!("extractvalue {pair} {both}, {half}"))
            }
            "cmp" => {
                let to = ty.ints(self.pick(&[2, 8, 33]));
                self.call(to, &format!("{sign}cmp"), &[left, right])
            }
            name @ ("fshl" | "fshr") => {
                // LLVM 22 for x86 takes only constant amounts above 128 bits.
                let is_constant = ty.bits > 128 || self.random.bool();
                let amount = if is_constant { ty.constant(self.random.u32(..ty.bits)) } else { self.operand(ty) };
                let low = if self.random.bool() { right } else { left.clone() };
                self.call(ty, name, &[left, low, amount])
            }
            name @ ("abs" | "ctlz" | "cttz") => self.call(ty, name, &[left, ty.ints(1).scalar().constant(0)]),
            "bswap" if !ty.bits.is_multiple_of(16) => self.call(ty, "bitreverse", &[left]),
            name @ ("ctpop" | "bswap" | "bitreverse") => self.call(ty, name, &[left]),
            name => self.call(ty, &format!("{sign}{name}"), &[left, right]),
        }
    }

    fn cast(&mut self, ty: Type) -> Value {
        let (value, to) = (self.operand(ty), self.integers(ty.lanes));
        let op = if to.bits < ty.bits { "trunc" } else { self.pick(&["zext", "sext"]) };
        self.convert(op, &value, to)
    }

    fn bitcast(&mut self, ty: Type) -> Value {
        let all = ty.all_bits();
        // LLVM 22 for x86 miscompiles a cast to `<9 x i1>` and the like.
        let is_sound =
            |&lanes: &u32| all.is_multiple_of(lanes) && (lanes < all || lanes < 8 || lanes.is_power_of_two());
        let counts: Vec<u32> = (1..=all.min(128)).filter(is_sound).collect();
        let (value, lanes) = (self.operand(ty), self.pick(&counts));
        let is_float = matches!(all / lanes, 32 | 64) && self.random.bool();
        self.convert("bitcast", &value, Type { is_float, bits: all / lanes, lanes: if lanes == 1 { 0 } else { lanes } })
    }

    fn lanes(&mut self, ty: Type) -> Value {
        let (vector, index) = (self.operand(ty), self.below(ty.ints(32).scalar(), ty.lanes));
        match self.random.u32(..5) {
            0 => self.add(ty.scalar(), format!("extractelement {vector}, {index}")),
            1 => {
                let element = self.operand(ty.scalar());
                self.add(ty, format!("insertelement {vector}, {element}, {index}"))
            }
            2 => {
                let (other, lanes) = (self.operand(ty), self.pick(&[1, 2, 3, 4, 5, 8]));
                let mask: Vec<_> = (0..lanes).map(|_| format!("i32 {}", self.random.u32(..2 * ty.lanes))).collect();
                self.add(
                    Type { lanes, ..ty },
                    format!("shufflevector {vector}, {other}, <{lanes} x i32> <{}>", mask.join(", ")),
                )
            }
            3 => {
                let lanes = self.pick(&[0, ty.lanes]);
                let (other, condition) = (self.operand(ty), self.operand(Type { lanes, ..ty.ints(1) }));
                self.select(&condition, &vector, &other)
            }
            _ => {
                let step = self.pick(&["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"]);
                self.call(ty.scalar(), &format!("vector.reduce.{step}"), &[vector])
            }
        }
    }

    /// Through an array of structures, between neighbours that must stay as they are.
    fn memory(&mut self, ty: Type) -> Value {
        let byte = ty.ints(8).scalar();
        let (value, neighbour, index) = (self.operand(ty), self.operand(byte), self.below(byte, 3));
        let record = if self.random.bool() { format!("{{i8, {ty}, i8}}") } else { format!("<{{i8, {ty}, i8}}>") };
        let array = self.add(ty, format!("alloca [3 x {record}]")).name;
        let [whole, middle, last] = ["", ", i32 1", ", i32 2"].map(|field| {
            self.add(ty, format!("getelementptr [3 x {record}], ptr {array}, i32 0, {index}{field}")).name
        });
        self.lines.push(format!("call void @llvm.memset(ptr {whole}, {neighbour}, i64 1, i1 false)"));
        self.lines.extend([format!("store {neighbour}, ptr {last}"), format!("store {value}, ptr {middle}, align 1")]);
        let loaded = self.add(ty, format!("load {record}, ptr {whole}, align 1")).name;
        let [first, result, last] = [(byte, 0), (ty, 1), (byte, 2)]
            .map(|(ty, field)| self.add(ty, format!("extractvalue {record} {loaded}, {field}")));
        let are_kept = self.binary("icmp eq", &first, &last);
        self.select(&are_kept, &result, &ty.constant(0))
    }

    fn floats(&mut self, integers: Type) -> Value {
        let ty = Type { is_float: true, bits: self.pick(&[32, 64]), ..integers };
        let (left, right, sign) = (self.operand(ty), self.operand(ty), self.pick(&["s", "u"]));
        match self.random.u32(..8) {
            0 | 1 => {
                let value = self.operand(integers);
                self.convert(&format!("{sign}itofp"), &value, ty)
            }
            // LLVM 22 for x86 has none that are wider.
            2 | 3 => self.call(integers.ints(integers.bits.min(128)), &format!("fpto{sign}i.sat"), &[left]),
            4 => {
                let classes = ty.ints(32).scalar().constant(self.random.u32(..1024));
                self.call(ty.ints(1), "is.fpclass", &[left, classes])
            }
            5 => {
                let predicates =
                    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];
                let predicate = self.pick(&predicates);
                self.binary(&format!("fcmp {predicate}"), &left, &right)
            }
            6 => {
                let name = self.pick(&["minimum", "maximum", "minimumnum", "maximumnum", "copysign"]);
                self.call(ty, name, &[left, right])
            }
            _ => {
                let name = self.pick(&["fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint"]);
                self.call(ty, name, &[left])
            }
        }
    }
}
