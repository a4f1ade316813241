//! SPV_ARM_graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::declared_by;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::TypeGraphARM], graph_type),
    (&[Op::GraphARM], |i| declared_by(i.result(), "graph-type", Op::TypeGraphARM).map(drop)),
    (&[Op::GraphConstantARM], |i| declared_by(i.result(), "graph-constant", Op::TypeTensorARM).map(drop)),
    (&[Op::GraphEntryPointARM], entry_point),
];

/// The inputs, and then the outputs, of an `OpTypeGraphARM`.
fn ports(ty: Ty<'_>) -> (&[u32], &[u32]) {
    let all = ty.def().words().get(3..).filter(|_| ty.op() == Op::TypeGraphARM).unwrap_or_default();
    all.split_at(all.len().min(ty.word(2) as usize))
}

fn graph_type(i: Inst) -> Check {
    ensure!(
        i,
        i.args_from(3).len() > i.word(2) as usize,
        "graph-type",
        "a graph needs a type for each input, and an output"
    );
    for arg in i.args_from(3) {
        let ty = arg.as_type().without_array();
        expect!(arg, ty.op() == Op::TypeTensorARM, "graph-type", "a tensor type, or an array of one");
    }
    Ok(())
}

fn entry_point(i: Inst) -> Check {
    expect!(i.arg(1), i.arg(1).def().op() == Op::GraphARM, "graph-entry", "an OpGraphARM");
    let (inputs, outputs) = ports(i.arg(1).ty());
    let (wanted, found) = (inputs.len() + outputs.len(), i.id_args().count() - 1);
    ensure!(i, found == wanted, "graph-entry", "the graph has {wanted} inputs and outputs, but {found} are listed");
    for (arg, &port) in i.id_args().skip(1).zip(inputs.iter().chain(outputs)) {
        let (variable, port) = (arg.def(), i.cx.ty(port));
        let is_right = variable.op() == Op::Variable && variable.storage_class() == Some(StorageClass::UniformConstant);
        expect!(arg, is_right && variable.data_type() == port, "graph-entry", "a UniformConstant variable of {port}");
    }
    Ok(())
}

/// The ports of one side of a graph that have been named so far, each with its elements.
#[derive(Default)]
struct SeenPorts(FxHashMap<u64, FxHashSet<Option<u64>>>);

impl SeenPorts {
    /// Checks an input or an output, whose index and optional element index start at `index`.
    fn port(&mut self, value: Arg, index: Arg, ports: &[u32], constant_code: &'static str) -> Check {
        let i = index.inst;
        let element = i.optional(index.position() + 1);
        for arg in i.args_from(index.position()) {
            arg.must_be("graph-index", INT32)?;
            expect!(arg, arg.def().is_constant() || !i.cx.is_vulkan(), constant_code, "a constant");
        }
        let Some(number) = index.int() else { return Ok(()) };
        let port = ports.get(number as usize).map(|&port| i.cx.ty(port));
        let mut ty =
            port.ok_or_else(|| index.expected("graph-index", format_args!("an index below {}", ports.len())))?;
        if let Some(element) = element {
            expect!(element, ty.is_array(), "graph-index", "no element index, since {ty} is no array");
            let is_inside = ty.count() == 0 || element.int().is_none_or(|at| at < ty.count().into());
            expect!(element, is_inside, "graph-index", "an index below {}", ty.count());
            ty = ty.element();
        }
        value.must_have_type("graph-port-type", ty)?;
        if element.is_some_and(|element| element.int().is_none()) {
            return Ok(());
        }
        let (seen, element) = (self.0.entry(number).or_default(), element.and_then(Arg::int));
        let is_new = !seen.contains(&None) && (element.is_some() || seen.is_empty()) && seen.insert(element);
        ensure!(i, is_new, "graph-port-twice", "an earlier {} has the same indexes", i.name());
        Ok(())
    }
}

/// `before` is the last instruction that has a meaning: non-semantic ones may stand anywhere.
fn order(i: Inst, before: Op) -> Check {
    let (holds, wanted) = match i.op() {
        Op::GraphInputARM => (matches!(before, Op::GraphARM | Op::GraphInputARM), "come first in a graph"),
        Op::GraphEndARM => (before == Op::GraphSetOutputARM, "follow an OpGraphSetOutputARM"),
        Op::GraphSetOutputARM => return Ok(()),
        _ => (before != Op::GraphSetOutputARM || i.is_non_semantic(), "come before the graph's OpGraphSetOutputARM"),
    };
    ensure!(i, holds, "graph-order", "{} must {wanted}", i.name());
    Ok(())
}

pub fn check_graphs(cx: &Context) {
    if !cx.has(Capability::GraphARM) {
        return;
    }
    let (mut constants, mut names) = (FxHashSet::default(), FxHashSet::default());
    let (mut graph, mut inputs, mut outputs) = (cx.ty(0), SeenPorts::default(), SeenPorts::default());
    let mut before = Op::Nop;
    for i in cx.instructions() {
        cx.report(order(i, before).and_then(|()| match i.op() {
            Op::GraphARM => {
                (graph, inputs, outputs) = (i.ty(), SeenPorts::default(), SeenPorts::default());
                Ok(())
            }
            Op::GraphInputARM => {
                inputs.port(i.result(), i.arg(3), ports(graph).0, "graph-index StandaloneSpirv-OpGraphInputARM-09931")
            }
            Op::GraphSetOutputARM => outputs.port(
                i.arg(1),
                i.arg(2),
                ports(graph).1,
                "graph-index StandaloneSpirv-OpGraphSetOutputARM-09932",
            ),
            Op::GraphConstantARM if !constants.insert(i.word(3)) => {
                Err(i.arg(3).fault("graph-constant", "an earlier constant has the same one"))
            }
            Op::GraphEntryPointARM if !names.insert(i.string()) => {
                Err(i.fault("graph-entry", "an earlier graph entry point has the same name"))
            }
            _ => Ok(()),
        }));
        if !i.is_non_semantic() {
            before = i.op();
        }
    }
}
