//! NonSemantic.Graph.DebugInfo.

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
