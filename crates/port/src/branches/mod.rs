//! The file's `#if` branches: how they nest, and which of them are to be left alone.

mod condition;
mod inactive;
mod platform;

use std::ops::Range;

use crate::markers::Markers;
use crate::source::{Directive, DirectiveKind, Source};
use crate::{File, Options};

struct Branch {
    opener: Directive,
    body: Range<usize>,
    parent: Option<usize>,
    chain: usize,
    /// Every HIP build takes it, once it has reached the conditional.
    is_certain: bool,
}

/// An `#if` with its `#elif`s and `#else`.
struct Chain {
    branches: Vec<usize>,
    tokens: Range<usize>,
}

#[derive(Default)]
pub struct Branches {
    branches: Vec<Branch>,
    chains: Vec<Chain>,
    /// The tokens at which another branch becomes the innermost.
    changes: Vec<(usize, Option<usize>)>,
    /// Sorted, disjoint runs of tokens that no rule may touch or warn of.
    untouched: Vec<Range<usize>>,
    /// The `#define` of the include guard.
    pub guard: Option<Directive>,
    /// A conditional chooses between HIP and CUDA.
    pub tests_for_hip: bool,
    /// Directives that lack their `#if` or `#endif`.
    pub unbalanced: Vec<Directive>,
}

impl Branches {
    pub fn new(source: &Source, file: &File, options: &Options, markers: &Markers) -> Self {
        let mut this = Self::default();
        this.read_structure(source);
        let mut untouched = platform::decide(source, &mut this);
        this.find_guard(source);
        if let Some(macros) = &options.active_branches_only {
            untouched.extend(inactive::find(source, file, options, macros));
        }
        untouched.extend(markers.off().iter().map(|off| source.token_from(off.start)..source.token_from(off.end)));
        untouched.sort_by_key(|range| range.start);
        for range in untouched {
            match this.untouched.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => this.untouched.push(range),
            }
        }
        this
    }

    fn read_structure(&mut self, source: &Source) {
        let mut current: Option<usize> = None;
        for &directive in &source.directives {
            let (parent, chain) = match (directive.kind, current) {
                (DirectiveKind::If, _) => {
                    self.chains.push(Chain { branches: Vec::new(), tokens: directive.hash..source.end() });
                    (current, self.chains.len() - 1)
                }
                (DirectiveKind::Elif | DirectiveKind::Else | DirectiveKind::Endif, Some(index)) => {
                    let closed = &mut self.branches[index];
                    closed.body.end = directive.hash;
                    self.changes.push((directive.hash, closed.parent));
                    (closed.parent, closed.chain)
                }
                (DirectiveKind::Elif | DirectiveKind::Else | DirectiveKind::Endif, None) => {
                    self.unbalanced.push(directive);
                    continue;
                }
                _ => continue,
            };
            if directive.kind == DirectiveKind::Endif {
                self.chains[chain].tokens.end = directive.end + 1;
                current = parent;
            } else {
                current = Some(self.branches.len());
                self.chains[chain].branches.extend(current);
                self.changes.push((directive.end + 1, current));
                let body = directive.end + 1..source.end();
                self.branches.push(Branch { opener: directive, body, parent, chain, is_certain: false });
            }
        }
        self.unbalanced.extend(current.map(|index| self.branches[index].opener));
    }

    fn find_guard(&mut self, source: &Source) {
        let Some(first) = self.branches.first_mut() else { return };
        let chain = &self.chains[first.chain];
        let is_first = first.opener.hash == 1 || (first.opener.hash == 5 && source.reads(1, &["#", "pragma", "once"]));
        let only_directives_follow = source.outline(chain.tokens.end..source.end()).all(|at| source.is(at, "#"));
        let has_content = source.after(first.body.start) < first.body.end;
        if is_first && only_directives_follow && has_content && source.guarded_macro(&first.opener).is_some() {
            first.is_certain = true;
            self.guard = source.directive_of(first.body.start).copied();
        }
    }

    /// The branches around a token, innermost first.
    fn around(&self, at: usize) -> impl Iterator<Item = &Branch> {
        let innermost =
            self.changes[..self.changes.partition_point(|change| change.0 <= at)].last().and_then(|change| change.1);
        std::iter::successors(innermost, |&index| self.branches[index].parent).map(|index| &self.branches[index])
    }

    /// The tokens that a HIP build can only reach if it reaches `at` too.
    pub fn reach(&self, at: usize) -> Range<usize> {
        self.around(at).find(|branch| !branch.is_certain).map_or(0..usize::MAX, |branch| branch.body.clone())
    }

    pub fn is_unconditional(&self, at: usize) -> bool {
        self.reach(at).start == 0
    }

    /// Whether a token is in a branch that its author meant for HIP.
    pub fn is_for_hip(&self, at: usize) -> bool {
        let is_guard = |branch: &Branch| self.guard.is_some_and(|guard| guard.hash == branch.body.start);
        self.around(at).any(|branch| branch.is_certain && !is_guard(branch))
    }

    /// Whether two tokens are in different branches of one conditional.
    pub fn are_alternatives(&self, one: usize, other: usize) -> bool {
        self.around(one)
            .any(|branch| self.chains[branch.chain].tokens.contains(&other) && !branch.body.contains(&other))
    }

    pub fn is_untouched(&self, at: usize) -> bool {
        self.untouched
            .get(self.untouched.partition_point(|range| range.end <= at))
            .is_some_and(|range| range.start <= at)
    }

    /// The runs of tokens that are to be ported.
    pub fn ported(&self, source: &Source) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(1).chain(self.untouched.iter().map(|range| range.end));
        let ends = self.untouched.iter().map(|range| range.start).chain([source.end()]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}
