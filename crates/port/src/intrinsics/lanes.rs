//! How many lanes each piece of warp code gets.
//!
//! CUDA's meaning survives if a warp keeps 32 lanes, each half of a wavefront being one. Code that is written
//! in terms of `warpSize` should get the whole wavefront instead. A kernel and its helpers must agree, so the
//! pieces that name each other form groups. A group gets the wavefront if it uses `warpSize` and shows no sign
//! of counting on 32. In any other group with a warp function, `warpSize` is pinned to 32.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lane_facts::{COUNTS_ON_32, LaneFacts, Launch, Name, Piece, SPANS_LANES, USES_WARP_SIZE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    ThirtyTwo,
    Wave,
}

impl Lanes {
    pub fn scope(self) -> &'static str {
        match self {
            Self::ThirtyTwo => "kferry::warp32",
            Self::Wave => "kferry::wave",
        }
    }
}

/// The lanes of one file's warp code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LanePlan {
    /// The pieces that are in a group with a warp function, in order.
    pieces: Vec<(Range<usize>, Lanes)>,
    /// Where the host divides by 32, and launches only warp code that gets the wavefront.
    pub(super) doubts: Vec<usize>,
}

impl LanePlan {
    /// A plan for each of the files that are built together.
    pub fn for_files(files: &[LaneFacts]) -> Vec<Self> {
        let pieces =
            files.iter().enumerate().flat_map(|(file, facts)| facts.pieces.iter().map(move |piece| (file, piece)));
        let pieces: Vec<_> = pieces.collect();
        let verdicts = Graph::new(&pieces).verdicts();
        let kernels = pieces.iter().zip(&verdicts).filter(|((_, piece), _)| piece.is_kernel);
        let kernels: FxHashSet<_> =
            kernels.flat_map(|((_, piece), &lanes)| piece.defines.iter().map(move |&name| (name, lanes))).collect();

        let mut plans = vec![Self::default(); files.len()];
        for (&(file, piece), lanes) in pieces.iter().zip(verdicts) {
            let plan = &mut plans[file];
            // A macro inside a function takes the function's lanes.
            if plan.pieces.last().is_none_or(|(outer, _)| outer.end <= piece.tokens.start) {
                plan.pieces.extend(lanes.map(|lanes| (piece.tokens.clone(), lanes)));
            }
            let launches = |lanes| piece.launches.iter().any(|launch| kernels.contains(&(launch.kernel, Some(lanes))));
            plan.doubts.extend(piece.division.filter(|_| launches(Lanes::Wave) && !launches(Lanes::ThirtyTwo)));
        }
        plans
    }

    fn verdict(&self, at: usize) -> Option<Lanes> {
        let found = self.pieces.get(self.pieces.partition_point(|(tokens, _)| tokens.end <= at));
        found.filter(|(tokens, _)| tokens.start <= at).map(|found| found.1)
    }

    pub(super) fn at(&self, at: usize) -> Lanes {
        self.verdict(at).unwrap_or(Lanes::ThirtyTwo)
    }

    pub(super) fn is_pinned(&self, at: usize) -> bool {
        self.verdict(at) == Some(Lanes::ThirtyTwo)
    }
}

/// The first nodes are the pieces. Each name is a node too, between its definers and its users, so that edges stay few.
struct Graph {
    traits: Vec<u8>,
    users: Vec<Vec<usize>>,
    piece_count: usize,
}

impl Graph {
    /// Each piece comes with the number of its file.
    fn new(pieces: &[(usize, &Piece)]) -> Self {
        let launches = pieces.iter().flat_map(|(_, piece)| &piece.launches);
        let oddly_launched: FxHashSet<_> =
            launches.filter(|launch| launch.is_odd).map(|&Launch { kernel, .. }| kernel).collect();
        let is_odd = |piece: &Piece| piece.is_kernel && piece.defines.iter().any(|name| oddly_launched.contains(name));
        let mut traits: Vec<_> =
            pieces.iter().map(|(_, piece)| piece.traits | if is_odd(piece) { COUNTS_ON_32 } else { 0 }).collect();
        let mut users = vec![Vec::new(); pieces.len()];
        // By file, or by none for the whole project.
        let mut names = FxHashMap::<(Option<usize>, Name), usize>::default();
        // The host code that launches two kernels does not tie them together.
        for (node, &(file, piece)) in pieces.iter().enumerate().filter(|(_, (_, piece))| !piece.is_kernel) {
            for key in piece.defines.iter().flat_map(|&name| [(Some(file), name), (None, name)]) {
                let next = pieces.len() + names.len();
                users[node].push(*names.entry(key).or_insert(next));
            }
        }
        traits.resize(pieces.len() + names.len(), 0);
        users.resize(traits.len(), Vec::new());
        for (node, &(file, piece)) in pieces.iter().enumerate() {
            // The file's own definition hides those of the others.
            let used =
                piece.uses.iter().filter_map(|&name| names.get(&(Some(file), name)).or(names.get(&(None, name))));
            used.for_each(|&name| users[name].push(node));
        }
        Self { traits, users, piece_count: pieces.len() }
    }

    /// For each piece, if its group has a warp function.
    fn verdicts(self) -> Vec<Option<Lanes>> {
        let Self { mut traits, users, piece_count } = self;
        // A piece has the traits of all that it uses.
        let mut pending: Vec<_> = (0..traits.len()).filter(|&node| traits[node] != 0).collect();
        while let Some(node) = pending.pop() {
            for &user in &users[node] {
                if traits[node] & !traits[user] != 0 {
                    traits[user] |= traits[node];
                    pending.push(user);
                }
            }
        }
        // A piece that deals in lanes is in one group with its users. A name that nobody uses ties nothing.
        let mut groups = Groups((0..traits.len()).collect());
        for node in (0..traits.len()).filter(|&node| traits[node] & (SPANS_LANES | USES_WARP_SIZE) != 0) {
            let ties = users[node].iter().filter(|&&user| user < piece_count || !users[user].is_empty());
            ties.for_each(|&user| groups.join(node, user));
        }
        for node in 0..traits.len() {
            traits[groups.root(node)] |= traits[node];
        }
        let lanes = |traits: u8| if traits == SPANS_LANES | USES_WARP_SIZE { Lanes::Wave } else { Lanes::ThirtyTwo };
        (0..piece_count)
            .map(|node| Some(traits[groups.root(node)]).filter(|traits| traits & SPANS_LANES != 0).map(lanes))
            .collect()
    }
}

/// Disjoint sets: each node's parent.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
    }
}
