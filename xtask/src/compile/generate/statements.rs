//! Statements. Every loop has a counter that nothing else writes, and every `goto` goes forward.

use kferry_builtins::Scalar;

use super::{Generator, LANES, Number, Object, Type};

impl Generator {
    pub fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth)).collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let (outer, count) = (self.objects.len(), self.random.usize(1..4));
        let text = format!("{{\n{}}}\n", self.statements(count, depth - 1));
        self.objects.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth == 0 { 12 } else { 18 }) {
            0 | 1 => self.declaration(),
            2 => self.pointer(),
            3 => self.call(),
            4 => self.jump(),
            5 => format!("if ({} {} ({})) {{}}\n", self.scalar(1).0, self.pick(&["&&", "||"]), self.assignment().0),
            12 | 13 => format!("if ({}) {}else {}", self.scalar(2).0, self.block(depth), self.block(depth)),
            14 | 15 => self.counted_loop(depth),
            16 => self.switch(depth),
            17 => {
                let label = self.name("label");
                self.labels.push(label.clone());
                let block = self.block(depth);
                self.labels.pop();
                format!("{block}{label}:;\n")
            }
            _ => self.assignment().1 + ";\n",
        }
    }

    pub fn declaration(&mut self) -> String {
        let (name, ty, is_const) = (self.name("v"), self.any_type(), self.one_in(6));
        let value = if matches!(ty, Type::Array(..)) || self.random.bool() {
            self.initializer(&ty, is_const)
        } else {
            self.value(&ty)
        };
        let text = format!("{}{} = {value};\n", if is_const { "const " } else { "" }, self.declarator(&ty, &name));
        self.objects.push(Object { text: name, ty, is_writable: !is_const, is_addressable: !is_const });
        text
    }

    /// As a scalar, and as it is.
    fn assignment(&mut self) -> (String, String) {
        let (mut target, Number(scalar, mut lanes)) = self.any_number(1, true);
        if lanes > 1 && self.random.bool() {
            let count = self.pick(&LANES.into_iter().filter(|&count| count <= lanes).collect::<Vec<_>>());
            (target, lanes) = (target + &self.swizzle(lanes, count), count);
        }
        let wraps = !scalar.is_signed() && scalar != Scalar::Bool && (lanes > 1 || scalar > Scalar::Int);
        let is_steppable = wraps || (lanes == 1 && scalar < Scalar::Int && scalar != Scalar::Bool);
        let value = self.value(&Type::Number(Number(scalar, lanes)));
        let text = match self.random.u32(..8) {
            0 if is_steppable => format!("{target}{}", self.pick(&["++", "--"])),
            1 if is_steppable => format!("{}{target}", self.pick(&["++", "--"])),
            2 | 3 if wraps && lanes > 1 => format!("{target} {}= {value}", self.pick(&["+", "-", "*", "<<"])),
            2 | 3 if lanes == 1 => format!("{target} {}= (ulong){value}", self.pick(&["+", "-", "*"])),
            4 | 5 => format!("{target} {}= {value}", self.pick(&["^", "|", "&", ">>"])),
            _ => format!("{target} = {value}"),
        };
        (if lanes == 1 { text.clone() } else { format!("({text}).x") }, text)
    }

    /// A part that can be pointed to.
    fn addressable(&mut self, stops_at: impl Fn(&Type) -> bool) -> Option<Object> {
        let whole = self.pick(&self.objects.clone());
        Some(self.part(whole, 1, stops_at)).filter(|found| found.is_addressable)
    }

    fn pointer(&mut self) -> String {
        let (name, stops_at_records) = (self.name("p"), self.random.bool());
        let Some(found) = self.addressable(|ty| matches!(ty, Type::Array(..)) || stops_at_records) else {
            return String::new();
        };
        let Type::Array(element, length) = &found.ty else {
            self.add_variable(&format!("(*{name})"), &found.ty);
            return format!("{} = &{};\n", self.declarator(&found.ty, &format!("*{name}")), found.text);
        };
        let (pointer, distance) = (format!("(*{name})"), format!("{name}_distance"));
        let mut text = format!("{} = {};\n", self.declarator(element, &format!("(*{name}_start)")), found.text);
        text += &format!("{} = {name}_start + {length};\n", self.declarator(element, &pointer));
        text += &format!("{name} -= 1 + (uint){} % {length};\n", self.scalar(1).0);
        text += &format!("long {distance} = {name} - {name}_start + ({name} > {name}_start) + sizeof *{name};\n");
        self.add_variable(&pointer, element);
        self.add_variable(&distance, &Type::Number(Number(Scalar::Long, 1)));
        text
    }

    fn call(&mut self) -> String {
        if self.functions.is_empty() {
            return String::new();
        }
        let function = &self.functions[self.random.usize(..self.functions.len())];
        let (name, [result, by_value, by_pointer]) =
            (function.name.clone(), [&function.result, &function.by_value, &function.by_pointer].map(Type::clone));
        let (pointee, kept) = (self.name("v"), self.name("v"));
        let mut text = format!("{} = {};\n", self.declarator(&by_pointer, &pointee), self.value(&by_pointer));
        self.add_variable(&pointee, &by_pointer);
        text += &format!("{} = {name}({}, &{pointee});\n", self.declarator(&result, &kept), self.value(&by_value));
        self.add_variable(&kept, &result);
        text
    }

    fn jump(&mut self) -> String {
        let mut jumps: Vec<String> = self.labels.iter().map(|label| format!("goto {label}")).collect();
        jumps.extend(["break", "continue"].map(str::to_owned).into_iter().filter(|_| self.loops > 0));
        jumps.extend(self.result.clone().map(|ty| format!("return {}", self.value(&ty))));
        if jumps.is_empty() { String::new() } else { format!("if ({} & 1) {};\n", self.scalar(1).0, self.pick(&jumps)) }
    }

    fn counted_loop(&mut self, depth: u32) -> String {
        let (counter, limit) = (self.name("i"), format!("({} & 3)", self.scalar(1).0));
        self.objects.push(Object {
            text: counter.clone(),
            ty: Type::Number(Number(Scalar::Int, 1)),
            is_writable: false,
            is_addressable: false,
        });
        self.loops += 1;
        let (body, hint) = (self.block(depth), self.pick(&["", "", "", "#pragma unroll 2\n", "#pragma nounroll\n"]));
        self.loops -= 1;
        self.objects.pop();
        match self.random.u32(..3) {
            0 => format!("{hint}for (int {counter} = 0; {counter} < {limit}; {counter}++) {body}"),
            1 => format!("{{ int {counter} = {limit};\n{hint}while ({counter}-- > 0) {body}}}\n"),
            _ => format!("{{ int {counter} = 0;\n{hint}do {body}while (++{counter} < {limit}); }}\n"),
        }
    }

    fn switch(&mut self, depth: u32) -> String {
        let mut labels = ["case 0", "case 1", "case -1", "case 2 ... 3", "default"];
        self.random.shuffle(&mut labels);
        let mut text = format!("switch ({} % 5) {{\n", self.scalar(1).0);
        for label in &labels[..self.random.usize(1..4)] {
            text += &format!("{label}: {}{}", self.block(depth), self.pick(&["break;\n", "break;\n", ""]));
        }
        text + "}\n"
    }
}
