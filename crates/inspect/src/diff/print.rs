//! The difference as text.

use std::fmt::Write;

use kferry_base::printable;
use kferry_spirv::spec::Op;
use kferry_spirv::{DisassembleOptions, Module, Names, disassemble};

use super::Options;
use super::matching::Matching;
use super::rows::Row;

const OPCODE_COLUMN: usize = 15;

pub fn listing(rows: &[Row], views: [&Module; 2], options: &Options) -> String {
    let names = views.map(|view| if options.friendly_names { Names::friendly(view) } else { Names::numeric() });
    let mut out = Lines { text: String::new(), color: options.color };
    if !options.no_header {
        header(views, options.context.is_none(), &mut out);
    }
    let changes: Vec<usize> = (0..rows.len()).filter(|&place| rows[place].sign != ' ').collect();
    let is_shown = |place: usize, context: usize| {
        let nearest = changes.get(changes.partition_point(|&change| change < place.saturating_sub(context)));
        nearest.is_some_and(|&change| change <= place.saturating_add(context))
    };
    let (mut function, mut follows_shown) = (None, options.context.is_none());
    for (place, &Row { sign, index }) in rows.iter().enumerate() {
        let side = if sign == '+' { 1 } else { 0 };
        let (instruction, names) = (views[side].instruction(index), &names[side]);
        if instruction.opcode() == Op::Function {
            function = instruction.result().map(|id| names.of(id));
        }
        let is_shown = options.context.is_none_or(|context| is_shown(place, context));
        if is_shown && !follows_shown {
            out.push('@', &function.as_ref().map_or("@ declarations".to_owned(), |name| format!("@ %{name}")));
        }
        follows_shown = is_shown;
        if is_shown {
            let text = names.instruction_text(instruction);
            let before = instruction.result().and_then(|_| text.find(" = ")).map_or(0, |end| end + " = ".len());
            let indent = if options.no_indent { 0 } else { OPCODE_COLUMN.saturating_sub(before) };
            out.push(sign, &(" ".repeat(indent) + &text));
        }
    }
    out.text
}

/// The generator is always the old module's: that another tool wrote the same module is no change.
fn header(views: [&Module; 2], is_whole: bool, out: &mut Lines) {
    let [old, new] = views.map(|view| {
        let (mut words, mut text) = (view.words()[..5].to_vec(), Vec::new());
        words[2] = views[0].words()[2];
        if let Ok((header_only, _)) = Module::parse_up_to_damage(&words) {
            let _ = disassemble(&header_only, &DisassembleOptions::default(), &mut text);
        }
        String::from_utf8_lossy(&text).into_owned()
    });
    for (old, new) in old.lines().zip(new.lines()) {
        if old != new && (is_whole || old.starts_with("; Version")) {
            out.push('-', old);
            out.push('+', new);
        } else if is_whole {
            out.push(' ', old);
        }
    }
}

struct Lines {
    text: String,
    color: bool,
}

impl Lines {
    /// A string in the instruction may have several lines, and each gets the sign.
    fn push(&mut self, sign: char, text: &str) {
        let (start, end) = match sign {
            '-' if self.color => ("\x1b[31m", "\x1b[0m"),
            '+' if self.color => ("\x1b[32m", "\x1b[0m"),
            '@' if self.color => ("\x1b[36m", "\x1b[0m"),
            _ => ("", ""),
        };
        for line in text.lines() {
            let _ = writeln!(self.text, "{start}{sign}{}{end}", printable(line.as_bytes()));
        }
    }
}

pub fn id_map(matching: &Matching) -> String {
    let results = matching.sides[0].view.instructions().filter_map(|found| Some((found.result()?, found.opcode())));
    let mut pairs: Vec<_> = results.filter_map(|(id, op)| Some((id, matching.partner(0, id)?, op))).collect();
    pairs.sort_unstable();
    let mut text = String::from(" Src ->  Dst\n");
    for (old, new, op) in pairs {
        let _ = writeln!(text, "{old:4} -> {new:4} [{}]", op.entry().map_or("?", |entry| &entry.name()["Op".len()..]));
    }
    text
}
