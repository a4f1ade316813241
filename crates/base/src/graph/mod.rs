//! Directed graphs over nodes numbered from 0. Every algorithm is iterative, so depth costs no stack.
//!
//! ```
//! use kferry_base::graph::{Dominators, Graph};
//!
//! let diamond: Graph = [vec![1, 2], vec![3], vec![3], vec![]].into_iter().collect();
//! assert_eq!(diamond.postorder([0]), [3, 1, 2, 0]);
//! assert_eq!(Dominators::new(&diamond, [0]).parent(3), Some(0));
//! // Post-dominators are the dominators of the reversed graph, from its exits.
//! assert!(Dominators::new(&diamond.reversed(), [3]).dominates(3, 1));
//! ```

mod dominators;

pub use dominators::Dominators;

/// Each node's successors, in the order in which they were given. An edge may repeat.
#[derive(Clone, Debug)]
pub struct Graph {
    /// Where each node's successors start, and where the last one's end.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

/// What a depth-first search meets.
enum Step {
    Enter { node: u32, parent: Option<u32> },
    Leave(u32),
}

impl Graph {
    /// Adds the next node. Its successors may be nodes that are still to come.
    pub fn push(&mut self, successors: impl IntoIterator<Item = u32>) {
        successors.into_iter().for_each(|node| self.targets.push(node));
        self.starts.push(self.targets.len() as u32);
    }

    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn successors(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// With every edge turned round, so that it lists each node's predecessors, lowest first.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let mut from = 0;
        let edges = self.targets.iter().zip(0..).map(move |(&to, edge)| {
            while self.starts[from + 1] <= edge {
                from += 1;
            }
            (to, from as u32)
        });
        Self::from_edges(self.node_count(), edges)
    }

    /// Sorts items into `count` groups: a group's successors are the places of its items, lowest first.
    pub fn grouping(count: usize, groups: impl Iterator<Item = u32> + Clone) -> Self {
        Self::from_edges(count, groups.zip(0..))
    }

    /// Each node's edges keep their order.
    fn from_edges(count: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Counted two places on, so that filling leaves each start in its own place.
        let mut starts = vec![0; count + 2];
        edges.clone().for_each(|(from, _)| starts[from as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = vec![0; total as usize];
        edges.for_each(|(from, to)| {
            let next = &mut starts[from as usize + 1];
            targets[*next as usize] = to;
            *next += 1;
        });
        starts.pop();
        Self { starts, targets }
    }

    /// The nodes that the roots reach, each after all that a depth-first search finds from it.
    /// Reversed, it has each node before its successors, except along the edges that close cycles.
    pub fn postorder(&self, roots: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.node_count());
        self.search(roots, |step| {
            if let Step::Leave(node) = step {
                order.push(node);
            }
        });
        order
    }

    /// For each node, whether a root reaches it.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.node_count()], Vec::with_capacity(16));
        pending.extend(roots);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node as usize], true) {
                self.successors(node).iter().for_each(|&next| pending.push(next));
            }
        }
        is_reached
    }

    fn search(&self, roots: impl IntoIterator<Item = u32>, mut visit: impl FnMut(Step)) {
        let mut seen = vec![false; self.node_count()];
        let mut is_new = |node: u32| !std::mem::replace(&mut seen[node as usize], true);
        let mut path = Vec::with_capacity(self.node_count().min(256));
        for root in roots {
            if is_new(root) {
                visit(Step::Enter { node: root, parent: None });
                path.push((root, self.successors(root).iter()));
            }
            while let Some((parent, successors)) = path.last_mut() {
                if let Some(&node) = successors.find(|&&node| is_new(node)) {
                    visit(Step::Enter { node, parent: Some(*parent) });
                    path.push((node, self.successors(node).iter()));
                } else {
                    visit(Step::Leave(*parent));
                    path.pop();
                }
            }
        }
    }
}

impl Default for Graph {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

impl<S: IntoIterator<Item = u32>> FromIterator<S> for Graph {
    fn from_iter<I: IntoIterator<Item = S>>(nodes: I) -> Self {
        let nodes = nodes.into_iter();
        let count = nodes.size_hint().0;
        let mut graph = Self { starts: Vec::with_capacity(count + 1), targets: Vec::with_capacity(2 * count) };
        graph.starts.push(0);
        nodes.for_each(|successors| graph.push(successors));
        graph
    }
}
