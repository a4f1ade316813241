//! Which functions to inline. A function is inlined at all its calls, or at none.

use kferry_ir::Function;
use kferry_spirv::spec::{Decoration, FunctionControl, Op};

use crate::general::dead::root_functions;
use crate::general::editor::Editor;
use crate::general::limits;

#[derive(Clone, Copy, PartialEq)]
pub enum Inlining {
    All,
    /// Those that take or return images, samplers and the like.
    Opaque,
    /// Those that are called once, are marked `Inline`, or have no more instructions than this.
    Small(u64),
}

pub struct Plan {
    pub is_inlined: Vec<bool>,
    /// The functions that are still needed afterwards, and have calls to inline.
    pub callers: Vec<usize>,
}

pub fn plan(editor: &Editor, inlining: Inlining, is_continuing: &[bool]) -> Plan {
    let (places, calls, count) = (editor.function_places(), editor.call_graph(), editor.functions.len());
    let mut is_needed = vec![false; count];
    root_functions(editor).into_iter().for_each(|place| is_needed[place as usize] = true);
    let order = calls.postorder((0..count as u32).filter(|&place| is_needed[place as usize]));

    let mut call_counts = vec![0; count];
    for function in order.iter().map(|&place| &editor.functions[place as usize]) {
        for inst in function.code().filter(|&inst| editor.may_name_functions(inst)) {
            for (index, callee) in editor.functions_named_by(inst).filter_map(|id| places.get(&id)).enumerate() {
                match (editor.op(inst), index) {
                    (Op::FunctionCall, 0) => call_counts[*callee as usize] += 1,
                    _ => is_needed[*callee as usize] = true,
                }
            }
        }
    }
    // With what is inlined into it. A callee that has none yet is on a cycle, which is cut there.
    let mut sizes: Vec<Option<u64>> = vec![None; count];
    let (mut is_inlined, mut is_recursive) = (vec![false; count], vec![false; count]);
    for place in order.iter().map(|&place| place as usize) {
        let function = &editor.functions[place];
        let mut size = function.code().filter(|&inst| !editor.is_debug(inst)).count() as u64;
        for &callee in calls.successors(place as u32) {
            match sizes[callee as usize] {
                Some(added) if is_inlined[callee as usize] => size += added,
                Some(_) => {}
                None => is_recursive[callee as usize] = true,
            }
        }
        sizes[place] = Some(size);
        let is_only_use = call_counts[place] == 1 && !is_needed[place];
        let is_wanted = match inlining {
            Inlining::All => true,
            Inlining::Opaque => passes_opaque(editor, function),
            Inlining::Small(most) => {
                let is_asked = editor.operands(function.definition)[0] & FunctionControl::Inline.0 != 0;
                is_only_use || is_asked || size <= most
            }
        };
        let fits = is_only_use || size.saturating_mul(call_counts[place]) <= limits::INLINED_INSTRUCTIONS;
        is_inlined[place] = (is_wanted && fits && call_counts[place] > 0)
            && (!is_recursive[place] && can_inline(editor, function, is_continuing[place]));
    }
    let has_work = |&place: &usize| calls.successors(place as u32).iter().any(|&callee| is_inlined[callee as usize]);
    let left = order.iter().map(|&place| place as usize).filter(|&place| is_needed[place] || !is_inlined[place]);
    Plan { callers: left.filter(has_work).collect(), is_inlined }
}

fn can_inline(editor: &Editor, function: &Function, is_continuing: bool) -> bool {
    // Others may change how the function's code runs.
    let has_only_hints = editor.decorations(editor.result(function.definition)).all(|(_, inst)| {
        matches!(
            editor.stated_by(inst).0,
            Decoration::LinkageAttributes | Decoration::RelaxedPrecision | Decoration::FuncParamAttr
        )
    });
    let ends_invocation = function.blocks.iter().any(|block| {
        let goes_on = matches!(editor.op(block.terminator()), Op::Return | Op::ReturnValue | Op::Unreachable);
        !goes_on && editor.successors(block).next().is_none()
    });
    let is_barred = editor.operands(function.definition)[0] & FunctionControl::DontInline.0 != 0
        || function
            .code()
            .any(|inst| matches!(editor.op(inst), Op::VariableLengthArrayINTEL | Op::UntypedVariableLengthArrayINTEL));
    let breaks_loop = is_continuing && ends_invocation;
    !function.blocks.is_empty() && has_only_hints && !is_barred && !breaks_loop
}

fn passes_opaque(editor: &Editor, function: &Function) -> bool {
    [&function.definition].into_iter().chain(&function.head).any(|&inst| {
        let ty = editor.target(editor.result(inst)).map_or(editor.result_type(inst), |target| target.1);
        editor.holds(ty, |ty| editor.is_handle(ty))
    })
}
