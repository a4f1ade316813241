//! Which construct each block is in (section 2.11, "Structured Control Flow").

use kferry_base::graph::Graph;
use kferry_ir::{Flow, Function};
use kferry_spirv::spec::Op;

use crate::general::editor::Editor;

/// The blocks that a header names. A loop is what has a continue target.
#[derive(Clone, Copy)]
pub struct Header {
    pub merge: u32,
    pub continue_target: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The innermost construct's header. A header is itself in the construct around its own.
    pub header: Option<u32>,
    /// The innermost construct is that header's continue construct.
    pub is_continue: bool,
    /// The innermost loop or switch, which a break leaves.
    pub breakable: Option<u32>,
    pub is_in_loop: bool,
    /// At any depth.
    pub is_in_continue: bool,
}

/// In a kernel there are headers, but all blocks are outside every construct.
pub struct Structure {
    pub headers: Vec<Option<Header>>,
    pub contexts: Vec<Context>,
    /// Each block before those that it dominates, and each construct before its merge block. Blocks
    /// that not even a merge instruction leads to are left out.
    pub order: Vec<u32>,
}

impl Structure {
    pub fn new(editor: &Editor, function: &Function, flow: &Flow) -> Self {
        let header = |block| {
            let merge = editor.merge_of(block)?;
            let place = |index: usize| flow.place(*editor.operands(merge).get(index)?);
            let continue_target = if editor.op(merge) == Op::LoopMerge { Some(place(1)?) } else { None };
            Some(Header { merge: place(0)?, continue_target })
        };
        let headers: Vec<Option<Header>> = function.blocks.iter().map(header).collect();
        let binding = |place: u32| headers[place as usize].filter(|_| editor.facts.is_shader);
        // What the search visits first comes last in the order.
        let edges = |place: u32| {
            let named =
                binding(place).into_iter().flat_map(|header| [header.merge].into_iter().chain(header.continue_target));
            named.chain(flow.successors.successors(place).iter().rev().copied())
        };
        let mut order = (0..headers.len() as u32).map(edges).collect::<Graph>().postorder([0]);
        order.reverse();

        // A header comes before its construct, so its exits have their contexts before any break meets them.
        let mut contexts: Vec<Option<Context>> = vec![None; headers.len()];
        for &place in order.iter().filter(|_| editor.facts.is_shader) {
            let mut context = *contexts[place as usize].get_or_insert_default();
            if let Some(header) = binding(place) {
                contexts[header.merge as usize].get_or_insert(context);
                let is_switch = editor.op(function.blocks[place as usize].terminator()) == Op::Switch;
                context = Context { header: Some(place), is_continue: false, ..context };
                context.is_in_loop |= header.continue_target.is_some();
                if is_switch || header.continue_target.is_some() {
                    context.breakable = Some(place);
                }
                if let Some(target) = header.continue_target {
                    contexts[target as usize].get_or_insert(Context {
                        is_continue: true,
                        is_in_continue: true,
                        ..context
                    });
                }
            }
            for &next in flow.successors.successors(place) {
                contexts[next as usize].get_or_insert(context);
            }
        }
        Self { contexts: contexts.into_iter().map(Option::unwrap_or_default).collect(), headers, order }
    }

    pub fn header(&self, place: u32) -> Option<Header> {
        self.headers[place as usize]
    }

    pub fn context(&self, place: u32) -> Context {
        self.contexts[place as usize]
    }

    pub fn continue_target(&self, place: u32) -> Option<u32> {
        self.header(place)?.continue_target
    }

    /// Whether a block is the header itself, or is in its construct and in no deeper one.
    pub fn is_directly_in(&self, place: u32, header: u32) -> bool {
        place == header || self.context(place).header == Some(header)
    }

    /// Whether a block's code may run more than once in a call.
    pub fn repeats(&self, place: u32) -> bool {
        self.context(place).is_in_loop || self.continue_target(place).is_some()
    }

    /// For each block, whether a header names it as its merge block or its continue target.
    pub fn named_blocks(&self) -> Vec<bool> {
        let mut is_named = vec![false; self.headers.len()];
        for header in self.headers.iter().flatten() {
            [header.merge].into_iter().chain(header.continue_target).for_each(|place| is_named[place as usize] = true);
        }
        is_named
    }
}
