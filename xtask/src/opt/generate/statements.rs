use std::ops::Range;

use super::{Generator, HEAVIEST, Kind, Type};

const DEPTH: u32 = 2;
const DEEPEST_NESTING: usize = 5;

/// What opens and closes a loop of at most five rounds, whose counter is `@`. See `forms.rs` for the `$` signs.
const LOOPS: [(Type, &str, &str); 15] = [
    (Type::INT, "for (@ = 0; @ < $n % 5; @++) {", "}"),
    (Type::INT, "for (@ = 0; @ < 2; ++@) {", "}"),
    (Type::INT, "for (@ = -2; @ <= $n % 6; @ += 3) {", "}"),
    (Type::INT, "for (@ = $n % 4; @ >= 0; @--) {", "}"),
    (Type::INT, "for (@ = 6; 0 != @; @ -= 2) {", "}"),
    (Type::INT, "for (@ = 0x7ffffffe; @ > 0; @++) {", "}"),
    (Type::INT, "for (@ = 0; @ < SPECIAL_INT - 2; @++) {", "}"),
    (Type::INT, "for (@ = 0; @ < ($a & 3); @++) {", "}"),
    (Type::UINT, "for (@ = $n % 3; @ < 3u; @--) {", "}"),
    (Type::UINT, "for (@ = 1u; @ < $nu; @ *= 3u) {", "}"),
    (Type::UINT, "for (@ = $a & 3u; @ < 4u && $c; @++, trace += @) {", "}"),
    (Type::INT, "while (true) { if (@++ >= $n % 4) break;", "}"),
    (Type::INT, "do {", "} while (++@ < $n % 4);"),
    (Type::UINT, "do {", "} while (@++ < 2u && $c);"),
    (Type::INT, "do {", "} while (false);"),
];

/// Each writes the place `@`, of the type that it is listed with.
const UPDATES: [(Type, &str); 10] = [
    (Type::INT, "@ += $a;"),
    (Type::INT, "@--;"),
    (Type::UINT, "@ ^= $a;"),
    (Type::UINT, "@ = atomicAdd(results.words[ID][$a & 3u], $a);"),
    (Type::UINT, "atomicExchange(results.words[ID][$n & 3], @++);"),
    (Type::UINT, "atomicAdd(results.total, @ *= $a);"),
    (Type::UINT, "{ uint carry; @ = uaddCarry($a, $a, carry); trace += carry; }"),
    (Type::INT, "{ int high, low; imulExtended($a, $a, high, low); @ = high - low; }"),
    (Type::Number(Kind::Float, 1), "{ float whole; trace += uint(modf(abs($a) * 0.25, whole) * 4.0); @ = whole; }"),
    (Type::Number(Kind::Int, 2), "@ *= $s;"),
];

impl Generator {
    pub fn statements(&mut self, count: Range<usize>) {
        (0..self.random.usize(count)).for_each(|_| self.statement());
    }

    fn statement(&mut self) {
        self.weight += 1;
        let may_nest = self.nesting < DEEPEST_NESTING && self.weight < HEAVIEST / 3;
        match self.random.u32(..if may_nest { 20 } else { 12 }) {
            0 | 1 => self.declaration(),
            2..6 => {
                let (place, ty) = self.any_place();
                let value = self.expression(&ty, DEPTH);
                self.line(format!("{place} = {value};"));
            }
            6 | 7 => {
                let (ty, form) = self.pick(&UPDATES);
                let place = self.place(&ty, true, 1).unwrap_or_else(|| self.declare(&ty));
                let update = self.fill(form, &ty, 1);
                self.line(update.replace('@', &place));
            }
            8 => {
                let ty = self.number_type();
                let value = self.expression(&ty, DEPTH + 1);
                self.observe_value(&value, &ty);
            }
            9 => match self.random.choice(self.callable()) {
                Some(index) => self.observed_call(index),
                None => self.copy(),
            },
            10 => self.copy(),
            11 => {
                let (condition, jump) = (self.expression(&Type::BOOL, DEPTH), self.jump());
                self.line(format!("if ({condition}) {jump}"));
            }
            12..15 => self.selection(),
            15 | 16 => self.switch(),
            _ if self.loops < 2 => self.repetition(),
            _ => self.selection(),
        }
    }

    pub fn declaration(&mut self) {
        let ty = self.any_type();
        self.declare(&ty);
    }

    pub fn declare(&mut self, ty: &Type) -> String {
        let name = self.name("v");
        self.line(format!("{ty} {name};"));
        self.initialize(&name, ty);
        name
    }

    /// Writes all of an object, at once or part by part, and puts it in scope.
    pub fn initialize(&mut self, name: &str, ty: &Type) {
        match ty {
            Type::Array(element, length) if self.chance(2) => {
                let (index, hint) = (self.name("i"), self.pick(&["", "[[unroll]] "]));
                self.bring(&index, &Type::INT, false);
                let value = self.expression(element, 1);
                self.objects.pop();
                self.line(format!(
                    "{hint}for (int {index} = 0; {index} < {length}; {index}++) {name}[{index}] = {value};"
                ));
            }
            _ => {
                let mut parts = ty.parts();
                if parts.is_empty() || !self.chance(3) {
                    parts = vec![(String::new(), ty.clone())];
                }
                self.random.shuffle(&mut parts);
                for (selector, part) in parts {
                    let value = self.expression(&part, 1);
                    self.line(format!("{name}{selector} = {value};"));
                }
            }
        }
        self.bring(name, ty, true);
    }

    /// A copy, whose source may change before the copy is read.
    fn copy(&mut self) {
        let ((source, ty), name, is_writable) = (self.any_place(), self.name("c"), self.chance(3));
        self.line(format!("{ty} {name} = {source};"));
        if self.chance(2) {
            let value = self.expression(&ty, 1);
            self.line(format!("{source} = {value};"));
        }
        self.bring(&name, &ty, is_writable);
    }

    fn observe_value(&mut self, value: &str, ty: &Type) {
        let name = self.name("v");
        self.line(format!("{ty} {name} = {value};"));
        self.observe(&name, ty);
    }

    pub fn observed_call(&mut self, index: usize) {
        let call = self.call(index, 1, true).expect("it may declare its outputs");
        match self.functions[index].result.clone() {
            Some(ty) => self.observe_value(&call, &ty),
            None => self.line(call + ";"),
        }
    }

    pub fn return_statement(&mut self) -> String {
        match self.result.clone() {
            Some(ty) => format!("return {};", self.expression(&ty, DEPTH)),
            None if self.is_in_main => "{ finish(); return; }".to_owned(),
            None => "return;".to_owned(),
        }
    }

    fn jump(&mut self) -> String {
        match self.random.u32(..5) {
            0 | 1 if self.breakable > 0 => "break;".to_owned(),
            2 | 3 if self.loops > 0 => "continue;".to_owned(),
            _ => self.return_statement(),
        }
    }

    /// One in `jumps` ends in a jump.
    fn block(&mut self, jumps: u32) {
        let outer = self.objects.len();
        self.statements(1..3);
        self.observe_some(outer);
        if self.chance(jumps) {
            let jump = self.jump();
            self.line(jump);
        }
        self.objects.truncate(outer);
    }

    fn selection(&mut self) {
        let hint = self.pick(&["", "", "", "", "[[flatten]] ", "[[dont_flatten]] "]);
        let condition = self.expression(&Type::BOOL, DEPTH);
        self.open(format!("{hint}if ({condition}) {{"));
        self.block(5);
        if self.chance(2) {
            self.nesting -= 1;
            self.open("} else {");
            self.block(5);
        }
        self.close("}");
    }

    fn switch(&mut self) {
        let mut labels = ["case -1:", "case 0:", "case 1:", "case 2: case 7:", "default:"];
        self.random.shuffle(&mut labels);
        let selector = self.expression(&Type::INT, DEPTH);
        self.open(format!("switch (({selector} & 3) - 1) {{"));
        self.breakable += 1;
        for label in &labels[..self.random.usize(1..4)] {
            self.open(format!("{label} {{"));
            self.block(5);
            let end = self.pick(&["} break;", "} break;", "}"]);
            self.close(end);
        }
        self.breakable -= 1;
        self.close("}");
    }

    fn repetition(&mut self) {
        let ((ty, head, tail), counter) = (self.pick(&LOOPS), self.name("i"));
        let hint = self.pick(&["", "", "[[unroll]] ", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "]);
        self.line(format!("{ty} {counter} = {ty}(0);"));
        self.bring(&counter, &ty, false);
        let [head, tail] = [head, tail].map(|form| self.fill(form, &ty, 1).replace('@', &counter));
        self.open(format!("{hint}{head}"));
        (self.loops, self.breakable) = (self.loops + 1, self.breakable + 1);
        self.block(12);
        (self.loops, self.breakable) = (self.loops - 1, self.breakable - 1);
        self.close(tail);
    }
}
