//! Natural loops: a header, and the blocks that can reach one of its back edges without passing it.

use kferry_base::graph::Dominators;
use kferry_ir::Flow;

pub struct Loops {
    /// The header of each block's innermost loop. A header is in its own.
    innermost: Vec<Option<u32>>,
    /// For a header, that of the loop around its own.
    parents: Vec<Option<u32>>,
}

impl Loops {
    /// Each block must stand after those that dominate it.
    pub fn new(flow: &Flow, dominators: &Dominators) -> Self {
        let count = flow.successors.node_count();
        let mut loops = Self { innermost: vec![None; count], parents: vec![None; count] };
        // A finished loop stands for all its blocks, so each edge is followed once.
        let mut leaders: Vec<u32> = (0..count as u32).collect();
        let predecessors = |place| flow.predecessors.successors(place).iter().copied();
        for header in (0..count as u32).rev() {
            let mut pending: Vec<u32> =
                predecessors(header).filter(|&from| dominators.dominates(header, from)).collect();
            if !pending.is_empty() {
                loops.innermost[header as usize] = Some(header);
            }
            while let Some(mut place) = pending.pop() {
                while leaders[place as usize] != place {
                    leaders[place as usize] = leaders[leaders[place as usize] as usize];
                    place = leaders[place as usize];
                }
                if place != header && dominators.is_reachable(place) {
                    leaders[place as usize] = header;
                    let is_header = loops.innermost[place as usize].is_some();
                    (if is_header { &mut loops.parents } else { &mut loops.innermost })[place as usize] = Some(header);
                    pending.extend(predecessors(place));
                }
            }
        }
        loops
    }

    pub fn innermost(&self, place: u32) -> Option<u32> {
        self.innermost[place as usize]
    }

    /// The headers of the loops that a block is in, from the innermost out.
    pub fn around(&self, place: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.innermost(place), |&header| self.parents[header as usize])
    }
}
