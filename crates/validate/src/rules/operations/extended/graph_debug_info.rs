//! NonSemantic.Graph.DebugInfo.

use rustc_hash::FxHashMap;

use super::{FIRST, no_result, number, string};
use crate::prelude::*;

const OPERAND: &str = "graph-debug-operand";

pub fn check(i: Inst, which: GraphDebugInfo) -> Check {
    no_result(i)?;
    let subject = i.arg(FIRST);
    match which {
        GraphDebugInfo::DebugGraph => {
            expect!(subject, subject.def().op() == Op::GraphARM, OPERAND, "an OpGraphARM");
        }
        GraphDebugInfo::DebugOperation => {
            let graph = Some((InstructionSet::GraphDebugInfo, GraphDebugInfo::DebugGraph.0));
            expect!(subject, subject.def().extended() == graph, OPERAND, "a DebugGraph");
            ensure!(i, i.word_count() > FIRST + 2, OPERAND, "DebugOperation needs at least one instruction");
        }
        GraphDebugInfo::DebugTensor => tensor(subject, i.optional(FIRST + 2))?,
        _ => return Ok(()),
    }
    string(i.arg(FIRST + 1))
}

fn tensor(subject: Arg, index: Option<Arg>) -> Check {
    let (ty, is_tensor) = (subject.ty(), |ty: Ty| ty.op() == Op::TypeTensorARM);
    let Some(index) = index else {
        expect!(subject, is_tensor(ty), OPERAND, "a tensor, or else an Index after Name");
        return Ok(());
    };
    let is_composite = ty.is_array() && is_tensor(ty.element()) || ty.is_struct() && ty.members().all(is_tensor);
    expect!(subject, is_composite, OPERAND, "a composite of tensors, since there is an Index");
    number(index)
}

/// The instructions of a `DebugOperation` are in the graph that it names.
pub fn check_operations(cx: &Context) {
    if !cx.has(Capability::GraphARM) {
        return;
    }
    let (mut graph_of, mut graph) = (FxHashMap::default(), None);
    for i in cx.instructions() {
        match i.op() {
            Op::GraphARM => graph = Some(i.id()),
            Op::GraphEndARM => graph = None,
            _ => {}
        }
        graph_of.extend(graph.map(|graph| (i.index(), graph)));
    }
    let operation = Some((InstructionSet::GraphDebugInfo, GraphDebugInfo::DebugOperation.0));
    for i in cx.instructions().filter(|i| i.extended() == operation) {
        let graph = i.arg(FIRST).def().arg(FIRST).def();
        if let Some(stray) = i.args_from(FIRST + 2).find(|arg| graph_of.get(&arg.def().index()) != Some(&graph.id())) {
            cx.report(Err(stray.expected(OPERAND, format_args!("an instruction in the graph {graph}"))));
        }
    }
}
