//! How many lanes each piece of warp code gets.
//!
//! CUDA's meaning survives if a warp keeps 32 lanes, each half of a wavefront being one. Code that is written
//! in terms of `warpSize` should get the whole wavefront instead. A kernel and its helpers must agree, so the
//! pieces that name each other form groups. A group gets the wavefront if it uses `warpSize` and shows no sign
//! of counting on 32. In any other group with a warp function, `warpSize` is pinned to 32.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};

use kferry_lex::Kind;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::units::Unit;
use super::values::Values;
use super::{ptx, signs, warp};
use crate::hazards::warp::spans_lanes;
use crate::job::Job;
use crate::source::Source;
use crate::{File, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A hash. Two names that share one only join their groups.
type Name = u64;

const SPANS_LANES: u8 = 1;
const USES_WARP_SIZE: u8 = 2;
const COUNTS_ON_32: u8 = 4;

struct Piece {
    tokens: Range<usize>,
    /// Empty for a kernel: the host code that launches two does not tie them together.
    defines: Vec<Name>,
    uses: Vec<Name>,
    kernel_names: Vec<Name>,
    traits: u8,
}

/// What one file says of its warps.
#[derive(Default)]
pub struct LaneFacts {
    pieces: Vec<Piece>,
    /// The kernels that it launches with blocks that do not fill their wavefronts.
    oddly_launched: Vec<Name>,
}

impl LaneFacts {
    /// Whether a project that has this file needs [`ProjectLanes`]. If none does, all its warps keep 32 lanes.
    pub fn matter(text: &[u8]) -> bool {
        let mut uses = memchr::memmem::find_iter(text, b"warpSize");
        uses.any(|at| !matches!(text[..at], [.., b'.' | b'_' | b'a'..=b'z'] | [.., b'-', b'>']))
    }

    /// A file that cannot be ported has none.
    pub fn of(file: &File, options: &Options) -> Self {
        Source::new(file.text).map(|source| Self::read(&Job::new(&source, file, options))).unwrap_or_default()
    }

    fn read(job: &Job) -> Self {
        let source = job.source;
        let values = Values::new(source);
        let name = |at: usize| FxBuildHasher.hash_one(source.text(at));
        let mut marks: Vec<_> = signs::warp_sizes(job).iter().map(|mention| (mention.at, USES_WARP_SIZE)).collect();
        let (calls, is_cuda) = warp::calls(job);
        for call in calls.into_iter().filter(|call| is_cuda && spans_lanes(call.entry.name())) {
            marks.push((call.at, if values.is_narrow_call(call) { SPANS_LANES | COUNTS_ON_32 } else { SPANS_LANES }));
        }
        for (at, gives_mask) in ptx::lane_reads(job) {
            marks.push((at, if gives_mask { SPANS_LANES | COUNTS_ON_32 } else { SPANS_LANES }));
        }
        marks.sort_unstable();

        let units = values.units().iter().filter(|unit| !job.branches.is_untouched(unit.tokens.start));
        let pieces = units.map(|Unit { tokens, names }| {
            let ported = || tokens.clone().filter(|&at| !job.branches.is_untouched(at));
            let inside = &marks[marks.partition_point(|mark| mark.0 < tokens.start)..];
            let mut traits = inside.iter().take_while(|mark| mark.0 < tokens.end).fold(0, |all, mark| all | mark.1);
            if ported().any(|at| values.is_narrow_token(at, tokens) || source.is_any(at, &["warp32", "warp32_size"])) {
                traits |= COUNTS_ON_32;
            }
            let mut uses: Vec<_> = ported()
                .filter(|&at| source.kind(at) == Kind::Identifier && names.binary_search(&at).is_err())
                .map(name)
                .collect();
            uses.sort_unstable();
            uses.dedup();
            let is_kernel = source.outline(tokens.clone()).any(|at| source.is(at, "__global__"))
                && !source.is_macro_name(tokens.start);
            let names = names.iter().copied().map(name).collect();
            let (defines, kernel_names) = if is_kernel { (Vec::new(), names) } else { (names, Vec::new()) };
            Piece { tokens: tokens.clone(), defines, uses, kernel_names, traits }
        });
        let launches = job.mentions.chevrons.iter().filter_map(|&at| {
            let mut arguments = source.following(at).take_while(|&at| source.kind(at) != Kind::ShiftRight);
            let comma = arguments.find(|&at| source.kind(at) == Kind::Comma)?;
            let last = arguments.take_while(|&at| source.kind(at) != Kind::Comma).last()?;
            let kernel = source.template_start(at - 1).unwrap_or(at) - 1;
            values.is_odd_block(comma + 1..last + 1).then(|| name(kernel))
        });
        Self { pieces: pieces.collect(), oddly_launched: launches.collect() }
    }
}

/// The pieces of a file that are in a group with a warp function, in order.
type Verdicts = Vec<(Range<usize>, Lanes)>;

/// The lanes of the warp code in all the files of a project.
#[derive(Clone, Debug, Default)]
pub struct ProjectLanes(FxHashMap<PathBuf, Verdicts>);

impl ProjectLanes {
    /// Each path is that which the file's [`File`] will have.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a Path, &'a LaneFacts)>) -> Self {
        let (paths, facts): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        Self(paths.into_iter().map(Path::to_owned).zip(decide(&facts)).collect())
    }
}

/// A graph of the pieces and the names between them. A name is a node too, so that the edges stay few.
fn decide(files: &[&LaneFacts]) -> Vec<Verdicts> {
    let pieces =
        || files.iter().enumerate().flat_map(|(file, facts)| facts.pieces.iter().map(move |piece| (file, piece)));
    let oddly_launched: rustc_hash::FxHashSet<_> = files.iter().flat_map(|facts| &facts.oddly_launched).collect();
    let is_oddly_launched = |piece: &Piece| piece.kernel_names.iter().any(|name| oddly_launched.contains(name));
    let mut traits: Vec<_> =
        pieces().map(|(_, piece)| piece.traits | if is_oddly_launched(piece) { COUNTS_ON_32 } else { 0 }).collect();
    let mut users = vec![Vec::new(); traits.len()];
    let mut names = FxHashMap::<(Option<usize>, Name), usize>::default();
    for (node, (file, piece)) in pieces().enumerate() {
        for key in piece.defines.iter().flat_map(|&name| [(Some(file), name), (None, name)]) {
            let name = *names.entry(key).or_insert_with(|| {
                traits.push(0);
                users.push(Vec::new());
                users.len() - 1
            });
            users[node].push(name);
        }
    }
    let mut is_used = vec![false; users.len()];
    for (node, (file, piece)) in pieces().enumerate() {
        // The file's own definition hides those of the others.
        for &name in piece.uses.iter().filter_map(|&name| names.get(&(Some(file), name)).or(names.get(&(None, name)))) {
            users[name].push(node);
            is_used[name] = true;
        }
        is_used[node] = true;
    }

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
    // A piece that deals in lanes is in one group with its users.
    let mut groups = Groups((0..traits.len()).collect());
    for node in (0..traits.len()).filter(|&node| traits[node] & (SPANS_LANES | USES_WARP_SIZE) != 0) {
        users[node].iter().filter(|&&user| is_used[user]).for_each(|&user| groups.join(node, user));
    }
    for node in 0..traits.len() {
        traits[groups.root(node)] |= traits[node];
    }

    let mut verdicts = vec![Verdicts::new(); files.len()];
    for (node, (file, piece)) in pieces().enumerate() {
        let traits = traits[groups.root(node)];
        if traits & SPANS_LANES != 0 {
            let lanes = if traits == SPANS_LANES | USES_WARP_SIZE { Lanes::Wave } else { Lanes::ThirtyTwo };
            // A macro inside a function takes the function's lanes.
            if verdicts[file].last().is_none_or(|(outer, _)| outer.end <= piece.tokens.start) {
                verdicts[file].push((piece.tokens.clone(), lanes));
            }
        }
    }
    verdicts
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

pub struct FileLanes(Verdicts);

impl FileLanes {
    /// A file that the project's lanes do not cover is a project of its own.
    pub fn new(job: &Job) -> Self {
        Self(match job.options.lanes.0.get(job.file.path) {
            Some(verdicts) => verdicts.clone(),
            None if signs::warp_sizes(job).is_empty() => Verdicts::new(),
            None => decide(&[&LaneFacts::read(job)]).swap_remove(0),
        })
    }

    fn verdict(&self, at: usize) -> Option<Lanes> {
        let found = self.0.get(self.0.partition_point(|(tokens, _)| tokens.end <= at));
        found.filter(|(tokens, _)| tokens.start <= at).map(|found| found.1)
    }

    pub fn at(&self, at: usize) -> Lanes {
        self.verdict(at).unwrap_or(Lanes::ThirtyTwo)
    }

    pub fn is_pinned(&self, at: usize) -> bool {
        self.verdict(at) == Some(Lanes::ThirtyTwo)
    }
}
