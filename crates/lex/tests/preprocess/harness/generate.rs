//! Seeded programs: macros that call, paste and quote one another, and conditions. Most are valid.

use fastrand::Rng;

const OBJECTS: &[&str] = &["A", "B", "C", "AB"];
/// Names and parameters.
const FUNCTIONS: &[(&str, &[&str])] =
    &[("F", &["x"]), ("G", &["x", "y"]), ("H", &["..."]), ("V", &["x", "..."]), ("FA", &["x"]), ("N", &[])];
const WORDS: &[&str] = &["A", "B", "C", "F", "G", "H", "V", "N", "a", "e", "1", "20"];
const SIGNS: &[&str] = &["+", "-", "<", "=", ".", "/", "*", "[", "\"s\\n\"", "'\"'", "1e", "__LINE__", "__COUNTER__"];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "7u",
    "63",
    "0100",
    "'a'",
    "'\\377'",
    "4294967295",
    "0xFFFFFFFFFFFFFFFF",
    "0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF",
    "0x80000000000000000000000000000000",
    "unknown",
    "defined A",
    "defined(Z)",
];
const OPERATORS: &[&str] = &["+", "-", "*", "&", "|", "^", "&&", "||", "<", "<=", ">", ">=", "==", "!="];

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), out: String::new(), parameters: &[] };
    for name in OBJECTS {
        writer.definition(&format!("{name} "), &[]);
    }
    for (name, parameters) in FUNCTIONS {
        writer.definition(&format!("{name}({})", parameters.join(",")), parameters);
    }
    writer.out += "#define Q(...) #__VA_ARGS__\n#define XQ(...) Q(__VA_ARGS__)\n";
    writer.parameters = &[];
    for _ in 0..3 {
        let (open, close) = if writer.random.bool() { ("XQ(", ")\n") } else { ("", ";\n") };
        writer.out += open;
        writer.call(2);
        writer.items(2);
        writer.out += close;
    }
    for directive in ["#if", "#elif", "#endif\n#if", "#if", "#endif\n#elif", "#endif\n#if"] {
        writer.out += directive;
        writer.expression(4);
        writer.out += "\n__LINE__\n";
    }
    writer.out + "#endif\n"
}

struct Writer {
    random: Rng,
    out: String,
    /// Those of the macro being defined.
    parameters: &'static [&'static str],
}

impl Writer {
    fn put(&mut self, choices: &[&str]) {
        self.out += choices[self.random.usize(..choices.len())];
    }

    fn definition(&mut self, head: &str, parameters: &'static [&'static str]) {
        self.out.extend(["#define ", head]);
        self.parameters = parameters;
        self.items(1);
        if !parameters.is_empty() && self.random.bool() {
            self.out.push(' ');
            self.parameter();
            self.items(1);
        }
        self.out.push('\n');
    }

    fn items(&mut self, depth: u32) {
        for _ in 0..self.random.usize(..5) {
            let needs_space = self.out.ends_with(|last: char| last.is_alphanumeric() || "_./".contains(last));
            self.put(if needs_space {
                &[" ", "/**/ "][..1 + usize::from(!self.out.ends_with('/'))]
            } else {
                &["", " "]
            });
            self.item(depth);
        }
    }

    fn item(&mut self, depth: u32) {
        let is_variadic = self.parameters.contains(&"...");
        let is_in_definition = self.out.rsplit('\n').next().is_some_and(|line| line.starts_with('#'));
        match self.random.u32(..24) {
            0..5 if depth > 0 => self.call(depth - 1),
            5 if depth > 0 => self.bracketed("(", depth - 1),
            6..8 if depth > 0 && is_variadic => self.bracketed("__VA_OPT__(", depth - 1),
            8 if is_in_definition => {
                self.operand();
                self.put(&["##", " ## ", "##A##"]);
                self.operand();
            }
            10 if !self.parameters.is_empty() => {
                self.put(&["#", "# "]);
                self.parameter();
            }
            9 | 11 if is_variadic => self.put(&[", ## __VA_ARGS__", ",##__VA_ARGS__"]),
            12 if is_in_definition && self.random.u32(..6) == 0 => self.put(&["(", ")", ",", "H("]),
            13..16 => self.put(SIGNS),
            _ => self.operand(),
        }
    }

    fn bracketed(&mut self, open: &str, depth: u32) {
        self.out += open;
        self.items(depth);
        self.out.push(')');
    }

    fn call(&mut self, depth: u32) {
        let (name, parameters) = FUNCTIONS[self.random.usize(..FUNCTIONS.len())];
        self.out += name;
        self.put(&["(", " ("]);
        let count = if parameters.contains(&"...") { self.random.usize(1..=3) } else { parameters.len() };
        for index in 0..count {
            self.out += if index > 0 { "," } else { "" };
            match self.random.u32(..4) {
                0 => {}
                1 => self.operand(),
                _ => self.items(depth),
            }
        }
        self.put(&[")", " )"]);
    }

    fn operand(&mut self) {
        if self.parameters.is_empty() || self.random.bool() { self.put(WORDS) } else { self.parameter() }
    }

    fn parameter(&mut self) {
        let name = self.parameters[self.random.usize(..self.parameters.len())];
        self.out += if name == "..." { "__VA_ARGS__" } else { name };
    }

    fn expression(&mut self, depth: u32) {
        self.out.push(' ');
        if depth == 0 {
            return self.put(NUMBERS);
        }
        let (open, close) = if self.random.bool() { ("(", ")") } else { ("", "") };
        self.put(&["", "", "", "-", "~", "!"]);
        self.out += open;
        self.expression(depth - 1);
        match self.random.u32(..8) {
            0 => self.put(&[" / 3", " % -7", " / -1", " % 5u", " << 1", " << 70", " >> 3u", " >> 127"]),
            1 => {
                for sign in [" ?", " :"] {
                    self.out += sign;
                    self.expression(depth - 1);
                }
            }
            _ => {
                self.out.push(' ');
                self.put(OPERATORS);
                let depth = self.random.u32(..depth);
                self.expression(depth);
            }
        }
        self.out += close;
    }
}
