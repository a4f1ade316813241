//! Control-flow graphs and call graphs in Graphviz's DOT language.

use std::borrow::Cow;
use std::fmt::Write;

use kferry_base::{Diagnostic, printable};
use kferry_ir::{Block, Function, Id, Inst, Module, Section};
use kferry_spirv::spec::{Decoration, Op};
use kferry_spirv::{Names, decode_string};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::DRAWN_CHARACTERS;

const LEGEND: &str = r#"legend_merge_src [shape=plaintext, label=""];
legend_merge_dest [shape=plaintext, label=""];
legend_merge_src -> legend_merge_dest [label=" merge",style=dashed];
legend_continue_src [shape=plaintext, label=""];
legend_continue_dest [shape=plaintext, label=""];
legend_continue_src -> legend_continue_dest [label=" continue",style=dotted];
"#;

/// What to draw.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only the functions of this name or id. In a call graph, also those that they lead to.
    pub function: Option<String>,
    /// Show each block's instructions, and what each branch is taken for.
    pub instructions: bool,
    /// Draw which function calls which, and no blocks.
    pub call_graph: bool,
}

/// With the default options, the text is that of `spirv-cfg`.
pub fn draw(view: &kferry_spirv::Module, options: &Options) -> Result<String, Diagnostic> {
    let (module, names) = (Module::load(view)?, Names::friendly(view));
    let mut drawing = Drawing { view, module: &module, names, out: String::from("digraph {\n") };
    let chosen = match &options.function {
        Some(name) => drawing.functions_named(name)?,
        None => (0..module.functions.len() as u32).collect(),
    };
    if options.call_graph {
        drawing.calls(&chosen);
    } else {
        drawing.out += LEGEND;
        chosen.iter().for_each(|&place| drawing.function(&module.functions[place as usize], options.instructions));
    }
    Ok(drawing.out + "}\n")
}

struct Drawing<'a> {
    view: &'a kferry_spirv::Module<'a>,
    module: &'a Module,
    names: Names,
    out: String,
}

impl Drawing<'_> {
    /// By id, or by any name that it has. Front ends for GLSL put a signature after the name, which may be left out.
    fn functions_named(&self, wanted: &str) -> Result<Vec<u32>, Diagnostic> {
        let (module, bare) = (self.module, wanted.trim_start_matches('%'));
        let is_wanted =
            |name: &[u8]| name.strip_prefix(wanted.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'(', ..]));
        let named: FxHashSet<Id> =
            given_names(module).filter(|found| is_wanted(&found.1)).map(|found| found.0).collect();
        let ids = || module.functions.iter().map(|function| module.result(function.definition));
        let is_chosen = |id: Id| named.contains(&id) || self.names.of(id) == bare || bare.parse() == Ok(id);
        let chosen: Vec<u32> = ids().zip(0..).filter(|&(id, _)| is_chosen(id)).map(|found| found.1).collect();
        if chosen.is_empty() {
            let some: Vec<String> = ids().take(20).map(|id| format!("%{}", self.names.of(id))).collect();
            let more = if ids().len() > some.len() { ", and more that --call-graph shows" } else { "" };
            let list = if some.is_empty() { "none".to_owned() } else { some.join(", ") };
            let error = Diagnostic::error("no-such-function", format!("there is no function `{wanted}`"));
            return Err(error.with_advice(format!("The module has {list}{more}.")));
        }
        Ok(chosen)
    }

    fn function(&mut self, function: &Function, with_instructions: bool) {
        let module = self.module;
        for (place, block) in function.blocks.iter().enumerate() {
            let id = module.result(block.label);
            let _ = write!(self.out, "{id} [label=\"");
            if with_instructions {
                let head = [function.definition].into_iter().chain(function.head.iter().copied());
                let shown = head.filter(|_| place == 0).chain([block.label]).chain(block.code.iter().copied());
                shown.for_each(|inst| self.line(inst));
                self.out += "\", shape=box, fontname=monospace];\n";
            } else if place == 0 {
                let [label, function] = [id, module.result(function.definition)].map(|id| self.names.of(id));
                let _ = writeln!(self.out, "{label}\nFn {function} entry\", shape=box];");
            } else {
                let _ = writeln!(self.out, "{}\"];", self.names.of(id));
            }
            self.edges(block, with_instructions);
        }
    }

    /// Each line is a string of its own, since some releases of Graphviz take no long ones.
    fn line(&mut self, inst: Inst) {
        let text = self.names.instruction_text(self.view.instruction(inst.index()));
        let _ = write!(self.out, "{}\\l\" +\n  \"", escaped(&text));
    }

    fn edges(&mut self, block: &Block, with_labels: bool) {
        let (module, from) = (self.module, self.module.result(block.label));
        let branch = self.view.instruction(block.terminator().index());
        let text = if with_labels { Names::numeric().instruction_text(branch) } else { String::new() };
        let mut reasons: Box<dyn Iterator<Item = &str>> = match branch.opcode() {
            _ if !with_labels => Box::new([].into_iter()),
            Op::BranchConditional => Box::new(["true", "false"].into_iter()),
            Op::Switch => Box::new(["default"].into_iter().chain(text.split(' ').skip(3).step_by(2))),
            _ => Box::new([].into_iter()),
        };
        for to in module.successors(block) {
            let label = reasons.next().map(|reason| format!(" [label=\" {reason}\"]")).unwrap_or_default();
            let _ = writeln!(self.out, "{from} -> {to}{label};");
        }
        for (to, style) in
            module.merge_of(block).into_iter().flat_map(|merge| module.ids(merge).zip(["dashed", "dotted"]))
        {
            let _ = writeln!(self.out, "{from} -> {to} [style={style}];");
        }
    }

    fn calls(&mut self, roots: &[u32]) {
        let (module, graph) = (self.module, self.module.call_graph());
        let id_at = |place: u32| module.result(module.functions[place as usize].definition);
        let entry_points = module.section(Section::EntryPoints).iter().flat_map(|&inst| module.ids(inst).next());
        let entry_points: FxHashSet<Id> = entry_points.collect();
        let given: FxHashMap<Id, _> = given_names(module).rev().filter(|found| !found.1.is_empty()).collect();
        let mut shown = graph.postorder(roots.iter().copied());
        shown.sort_unstable();
        self.out += "rankdir=LR;\n";
        for place in shown {
            let id = id_at(place);
            let look = match module.functions[place as usize].blocks.is_empty() {
                true => ", style=dashed",
                false if entry_points.contains(&id) => ", shape=box",
                false => "",
            };
            let name = given.get(&id).map_or_else(|| self.names.of(id), |name| String::from_utf8_lossy(name).into());
            let _ = writeln!(self.out, "{id} [label=\"{}\"{look}];", escaped(&name));
            let mut callees = graph.successors(place).to_vec();
            callees.sort_unstable();
            for calls in callees.chunk_by(|one, next| one == next) {
                let count = if calls.len() > 1 { format!(" [label=\" {}\"]", calls.len()) } else { String::new() };
                let _ = writeln!(self.out, "{id} -> {}{count};", id_at(calls[0]));
            }
        }
    }
}

/// Those of entry points, debug names and linkage names, in that order.
fn given_names(module: &Module) -> impl DoubleEndedIterator<Item = (Id, Cow<'_, [u8]>)> {
    let statements = [Section::EntryPoints, Section::Names, Section::Annotations].map(|part| module.section(part));
    let named = statements.into_iter().flatten().filter_map(|&inst| match (module.op(inst), module.operands(inst)) {
        (Op::EntryPoint, [_, id, name @ ..]) | (Op::Name, [id, name @ ..]) => Some((*id, name)),
        (Op::Decorate, [id, kind, name @ ..]) if *kind == Decoration::LinkageAttributes.0 => Some((*id, name)),
        _ => None,
    });
    named.map(|(id, name)| (id, decode_string(name)))
}

/// Graphviz reads backslashes and HTML's entities in a label. A long one is cut.
fn escaped(text: &str) -> String {
    let cut = text.char_indices().nth(DRAWN_CHARACTERS).map(|(end, _)| format!("{}...", &text[..end]));
    printable(cut.as_deref().unwrap_or(text).as_bytes())
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
