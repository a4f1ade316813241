//! Hints to unroll a loop. LLVM has them on the branch back, and SPIR-V on the first block.

use kferry_llvm::{BlockId, Inst};
use kferry_spirv::Version;
use kferry_spirv::spec::LoopControl;
use rustc_hash::FxHashSet;

use super::Translator;

impl Translator<'_> {
    /// The `LoopControl` that `!llvm.loop` asks for, with its operand.
    pub(super) fn unroll_hint(&mut self, branch: &Inst) -> Option<Vec<u32>> {
        let module = self.module;
        module.operands(module.attachment(&module[branch.attachments], "llvm.loop")?).iter().flatten().find_map(
            |&hint| {
                let count = module.operand(hint, 1).and_then(|count| module.metadata_number(count));
                match (module.metadata_string(module.operand(hint, 0)?)?.strip_prefix(b"llvm.loop.unroll.")?, count) {
                    (b"disable", _) | (b"count", Some(1)) => Some(vec![LoopControl::DontUnroll.0]),
                    (b"count", Some(count)) if self.use_version(Version::new(1, 4)) => {
                        Some(vec![LoopControl::PartialCount.0, count as u32])
                    }
                    (b"enable" | b"full" | b"count", _) => Some(vec![LoopControl::Unroll.0]),
                    _ => None,
                }
            },
        )
    }

    /// A hint stands on an `OpLoopMerge`, so it needs a loop with one way back, whose first or last block leaves it.
    pub(super) fn place_hints(&mut self, latches: Vec<(BlockId, Vec<u32>)>) {
        let graph = &self.body.graph;
        let (dominators, backward) = (kferry_base::graph::Dominators::new(graph, [0]), graph.reversed());
        let mut merges = FxHashSet::default();
        for (BlockId(last), control) in latches {
            let Some(&head) = graph.successors(last).iter().find(|&&next| dominators.dominates(next, last)) else {
                continue;
            };
            let (mut inside, mut pending) = (FxHashSet::from_iter([head]), vec![last]);
            while let Some(block) = pending.pop() {
                pending.extend(backward.successors(block).iter().filter(|_| !inside.contains(&block)));
                inside.insert(block);
            }
            let has_one_way_back =
                backward.successors(head).iter().all(|&from| from == last || !dominators.dominates(head, from));
            let exits = [last, head].into_iter().flat_map(|block| graph.successors(block));
            let merge = exits.copied().find(|&next| !inside.contains(&next) && dominators.dominates(head, next));
            if let Some(merge) = merge.filter(|&merge| has_one_way_back && merges.insert(merge)) {
                self.body.hints.insert(BlockId(head), (BlockId(merge), BlockId(last), control));
            }
        }
    }
}
