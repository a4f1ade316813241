//! Dominator trees, by Lengauer and Tarjan's method with path compression: O(edges × log nodes).

use super::{Graph, Step};

const NONE: u32 = u32::MAX;

/// One node dominates another if it is on every path to it from a root.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    /// Its subtree is the nodes numbered from `first` on, `size` of them. A size of 0 is unreachable.
    first: u32,
    size: u32,
}

impl Dominators {
    /// With several roots, as for all functions of a module at once, the result is a forest.
    pub fn new(graph: &Graph, roots: impl IntoIterator<Item = u32> + Clone) -> Self {
        Self::with_predecessors(graph, &graph.reversed(), roots)
    }

    /// For a caller that has [`Graph::reversed`] already.
    pub fn with_predecessors(
        graph: &Graph,
        predecessors: &Graph,
        roots: impl IntoIterator<Item = u32> + Clone,
    ) -> Self {
        // Nodes go by their numbers in a depth-first search. Number 0 stands above all roots.
        let mut numbers = vec![NONE; graph.node_count()];
        let [mut nodes_by_number, mut parents] = [(); 2].map(|()| Vec::with_capacity(graph.node_count() + 1));
        nodes_by_number.push(NONE);
        parents.push(0);
        graph.search(roots.clone(), |step| {
            if let Step::Enter { node, parent } = step {
                numbers[node as usize] = parents.len() as u32;
                parents.push(parent.map_or(0, |parent| numbers[parent as usize]));
                nodes_by_number.push(node);
            }
        });
        let mut is_root = vec![false; parents.len()];
        roots.into_iter().for_each(|root| is_root[numbers[root as usize] as usize] = true);
        let dominators = Forest::new(&parents).solve(&parents, |number| {
            let from = predecessors.successors(nodes_by_number[number]).iter();
            from.map(|&node| numbers[node as usize])
                .filter(|&number| number != NONE)
                .chain(is_root[number].then_some(0))
        });

        let mut sizes = vec![1; parents.len()];
        (1..parents.len()).rev().for_each(|number| sizes[dominators[number] as usize] += sizes[number]);
        let mut next_free = vec![1; parents.len()];
        let mut nodes = vec![Node { parent: NONE, first: NONE, size: 0 }; graph.node_count()];
        for number in 1..parents.len() {
            let (above, size) = (dominators[number] as usize, sizes[number]);
            let first = next_free[above];
            (next_free[above], next_free[number]) = (first + size, first + 1);
            nodes[nodes_by_number[number] as usize] = Node { parent: nodes_by_number[above], first, size };
        }
        Self { nodes }
    }

    /// Post-dominators. The root is one more node, which follows each node without successors. A cycle with no
    /// way out is taken to have one where a search from node 0 first turns back.
    pub fn of_reversed(graph: &Graph) -> Self {
        let (exit, predecessors) = (graph.node_count() as u32, graph.reversed());
        let (mut lasts, mut leads_out) = (Vec::new(), vec![false; graph.node_count()]);
        let ends = (0..exit).filter(|&node| graph.successors(node).is_empty());
        for last in ends.chain(graph.postorder(0..exit)) {
            let mut pending = Vec::from_iter((!leads_out[last as usize]).then_some(last));
            lasts.extend(&pending);
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut leads_out[node as usize], true) {
                    pending.extend(predecessors.successors(node));
                }
            }
        }
        let mut reversed = predecessors;
        reversed.push(lasts);
        Self::new(&reversed, [exit])
    }

    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.nodes[node as usize].size != 0
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.nodes[node as usize].parent).filter(|&parent| parent != NONE)
    }

    /// In constant time. A reachable node dominates itself; an unreachable one has no part in dominance.
    #[inline]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let above = self.nodes[above as usize];
        self.nodes[below as usize].first.wrapping_sub(above.first) < above.size
    }
}

/// The part of the search tree that has been worked through, from the highest number down.
struct Forest {
    ancestors: Vec<u32>,
    /// The node of least semidominator on the compressed path to its ancestor.
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn new(parents: &[u32]) -> Self {
        let own: Vec<u32> = (0..parents.len() as u32).collect();
        Self { ancestors: parents.to_vec(), best: own.clone(), semi: own, path: Vec::new() }
    }

    /// Gives each number's immediate dominator.
    fn solve<P: Iterator<Item = u32>>(mut self, parents: &[u32], predecessors: impl Fn(usize) -> P) -> Vec<u32> {
        let mut dominators = vec![0; parents.len()];
        // For each node, a linked list of those whose semidominator it is.
        let (mut heads, mut links) = (vec![NONE; parents.len()], vec![NONE; parents.len()]);
        for number in (1..parents.len()).rev() {
            let mut waiting = heads[number];
            while waiting != NONE {
                let best = self.least_on_path(waiting as usize, number);
                dominators[waiting as usize] = if self.semi[best] < number as u32 { best } else { number } as u32;
                waiting = links[waiting as usize];
            }
            for predecessor in predecessors(number) {
                let best = self.least_on_path(predecessor as usize, number);
                self.semi[number] = self.semi[number].min(self.semi[best]);
            }
            links[number] = std::mem::replace(&mut heads[self.semi[number] as usize], number as u32);
        }
        for number in 1..parents.len() {
            if dominators[number] != self.semi[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }

    /// Of `start` and its ancestors numbered above `limit`, the one with the least semidominator.
    fn least_on_path(&mut self, start: usize, limit: usize) -> usize {
        let mut top = start;
        while self.ancestors[top] as usize > limit {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(node) = self.path.pop() {
            if self.semi[self.best[top] as usize] < self.semi[self.best[node] as usize] {
                self.best[node] = self.best[top];
            }
            self.ancestors[node] = self.ancestors[top];
            top = node;
        }
        self.best[start] as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const NODES: u32 = 14;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn removing_a_node_cuts_off_just_what_it_dominates(
            edges in vec(vec(0..NODES, 0..4), NODES as usize),
            roots in vec(0..NODES, 1..3),
        ) {
            let graph: Graph = edges.iter().cloned().collect();
            let (tree, reachable) = (Dominators::new(&graph, roots.clone()), graph.postorder(roots.clone()));
            for above in 0..NODES {
                let others = |nodes: &Vec<u32>| nodes.iter().copied().filter(|&node| node != above).collect::<Vec<_>>();
                let still_reached = edges.iter().map(others).collect::<Graph>().postorder(others(&roots));
                for below in 0..NODES {
                    let is_cut_off = reachable.contains(&below) && !still_reached.contains(&below);
                    prop_assert_eq!(tree.dominates(above, below), is_cut_off);
                    let is_above_parent = tree.parent(below).is_some_and(|parent| tree.dominates(above, parent));
                    prop_assert_eq!(is_above_parent, is_cut_off && above != below);
                }
            }
        }
    }

    #[test]
    fn an_endless_loop_has_post_dominators() {
        let graph: Graph = [vec![1, 5], vec![2, 3], vec![4], vec![4], vec![1], vec![]].into_iter().collect();
        let tree = Dominators::of_reversed(&graph);
        assert_eq!([0, 1, 2, 3, 4, 5].map(|node| tree.parent(node)), [6, 4, 4, 4, 6, 6].map(Some));
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let last = 300_000;
        let chain: Graph = (0..=last).map(|node| [(node + 1).min(last), node / 2]).collect();
        assert_eq!(Dominators::new(&chain, [0]).parent(last), Some(last - 1));
    }
}
