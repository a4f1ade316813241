//! Runs the passes, and asks for verdicts.
//!
//! The candidates that count are those of one sequential search. To keep several tests busy, copies of the search run
//! ahead on guessed verdicts, and only fill a cache. So the result does not depend on how many tests run at once.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use kferry_base::Diagnostic;
use kferry_ir::Module;
use kferry_validate::Report;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::{Base, Change};
use crate::limits::LOOKAHEAD;
use crate::passes::{self, Pass};
use crate::rules::Rules;
use crate::search::{Outlook, Search, Verdict};
use crate::{Options, Progress, Tester};

/// How a reduction ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    /// The smallest interesting module.
    pub words: Vec<u32>,
    /// How many verdicts were used.
    pub steps: usize,
    /// Whether [`Options::step_limit`] ended it, so that the module may shrink further.
    pub reached_step_limit: bool,
}

/// The reduction of one module.
pub struct Reducer {
    rules: Rules,
    options: Options,
    best: Words,
    verdicts: FxHashMap<u64, bool>,
    /// The verdicts that the sequential search has used.
    used: FxHashSet<u64>,
    reached_step_limit: bool,
}

type Words = Rc<[u32]>;

/// Changes that are tried together or not at all.
pub type Group = Vec<Change>;

/// A search through one list of groups, and the module that its accepted changes give.
#[derive(Clone)]
struct Walk<'a> {
    base: &'a Base<'a>,
    pass: Pass,
    settled: &'a [Change],
    groups: &'a [Group],
    search: Search,
    current: Words,
}

impl Walk<'_> {
    fn candidate(&self) -> Option<Words> {
        let chosen = self.search.chosen().flat_map(|place| &self.groups[place]);
        self.base.with(self.settled.iter().chain(chosen).copied(), self.pass != Pass::Drop).map(Words::from)
    }

    fn advance(&mut self, verdict: Verdict, candidate: Option<Words>) {
        self.search.advance(verdict);
        if let Some(candidate) = candidate.filter(|_| verdict == Verdict::Passed) {
            self.current = candidate;
        }
    }
}

/// Fewer words, or as many and a lower bound on ids.
fn size(words: &[u32]) -> (usize, u32) {
    (words.len(), words[3])
}

fn fingerprint(words: &[u32]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(words)
}

fn verdict_of(passed: bool) -> Verdict {
    if passed { Verdict::Passed } else { Verdict::Failed }
}

impl Reducer {
    /// Fails if the module cannot be reduced. The caller should then see that it is interesting at all.
    pub fn new(words: &[u32], options: &Options) -> Result<Self, Report> {
        let refusal = |error| Report::from_iter([error]);
        let view = kferry_spirv::Module::parse(words).map_err(refusal)?;
        view.require_known().map_err(refusal)?;
        let (rules, module) = (Rules::new(words, options)?, Module::load(&view).map_err(refusal)?);
        if let Some(id) = options.target_function.filter(|id| !module.function_places().contains_key(id)) {
            return Err(refusal(Diagnostic::error("no-such-function", format!("%{id} is not a function"))));
        }
        let (verdicts, used) = (FxHashMap::from_iter([(fingerprint(words), true)]), FxHashSet::default());
        Ok(Self { rules, options: options.clone(), best: words.into(), verdicts, used, reached_step_limit: false })
    }

    /// Goes round the passes until none of them finds anything smaller.
    pub fn run<T: Tester>(mut self, tester: &mut T) -> Result<Reduced, T::Error> {
        let mut fruitless = 0;
        for (turn, pass) in Pass::ALL.into_iter().cycle().enumerate() {
            let words = self.best.clone();
            let Ok(view) = kferry_spirv::Module::parse(&words) else { break };
            let Some(base) = Base::new(&view, self.options.target_function) else { break };
            match pass {
                Pass::Drop if turn == 0 => self.drop_by_kinds(&base, tester)?,
                Pass::Optimize if !self.rules.are_strict() => {}
                _ => self.run_pass(&base, pass, tester)?,
            }
            fruitless = if size(&self.best) < size(&words) { 0 } else { fruitless + 1 };
            if fruitless == Pass::ALL.len() || self.reached_step_limit {
                break;
            }
        }
        Ok(Reduced { words: self.best.to_vec(), steps: self.used.len(), reached_step_limit: self.reached_step_limit })
    }

    /// There are few kinds, and one instruction of each kind that matters is often enough.
    fn drop_by_kinds<T: Tester>(&mut self, base: &Base, tester: &mut T) -> Result<(), T::Error> {
        let (kinds, pass) = (passes::kinds(base), Pass::Drop);
        let walk = self.walk(base, pass, &kinds, Outlook::AllButFew);
        let Walk { search, current, .. } = self.finish(walk, tester)?;
        let settled: &[Change] = &Vec::from_iter(search.chosen().flat_map(|place| kinds[place].iter().copied()));
        let needed = || search.refused().iter().map(|&place| &kinds[place]);

        let all_but_firsts: &[Group] = &[needed().flat_map(|kind| kind[1..].iter().copied()).collect()];
        let walk = Walk { base, pass, settled, groups: all_but_firsts, search: Search::new(1, Outlook::All), current };
        let Walk { search: firsts, current, .. } = self.finish(walk, tester)?;
        if !firsts.refused().is_empty() {
            let singles = needed().filter(|kind| kind.len() > 1).flatten();
            let mut groups: Vec<Group> = singles.map(|&change| vec![change]).collect();
            groups.sort_by_key(|group| std::cmp::Reverse(group[0].subject().map(|inst| inst.index())));
            let search = Search::new(groups.len(), Outlook::AllButFew);
            self.finish(Walk { base, pass, settled, groups: &groups, search, current }, tester)?;
        }
        Ok(())
    }

    fn run_pass<T: Tester>(&mut self, base: &Base, pass: Pass, tester: &mut T) -> Result<(), T::Error> {
        let mut groups: Vec<Group> = pass.changes(base).into_iter().map(|change| vec![change]).collect();
        if pass == Pass::Trim {
            // Many of these are invalid, and the validator can tell which for nothing.
            let mut walk = self.walk(base, pass, &groups, pass.outlook());
            while !walk.search.is_done() {
                let candidate = walk.candidate().filter(|words| self.rules.admit(words));
                walk.advance(verdict_of(candidate.is_some()), candidate);
            }
            groups = walk.search.chosen().map(|place| groups[place].clone()).collect();
        }
        self.finish(self.walk(base, pass, &groups, pass.outlook()), tester).map(drop)
    }

    /// One that starts from the best module so far.
    fn walk<'a>(&self, base: &'a Base<'a>, pass: Pass, groups: &'a [Group], outlook: Outlook) -> Walk<'a> {
        let search = Search::new(groups.len(), outlook);
        Walk { base, pass, settled: &[], groups, search, current: self.best.clone() }
    }

    fn finish<'a, T: Tester>(&mut self, mut walk: Walk<'a>, tester: &mut T) -> Result<Walk<'a>, T::Error> {
        while !walk.search.is_done() && !self.reached_step_limit {
            let candidate = walk.candidate();
            let verdict = match self.without_test(&walk, &candidate) {
                Ok(verdict) => verdict,
                Err(words) => self.by_test(&walk, words, tester)?,
            };
            walk.advance(verdict, candidate);
            if size(&walk.current) < size(&self.best) {
                self.best = walk.current.clone();
                tester.improved(&self.best, &Progress { pass: walk.pass.name(), steps: self.used.len() })?;
            }
        }
        Ok(walk)
    }

    /// Fails with the candidate if only the test can judge it.
    fn without_test<'w>(&self, walk: &Walk, candidate: &'w Option<Words>) -> Result<Verdict, &'w Words> {
        match candidate {
            Some(words) if *words == walk.current => Ok(Verdict::Idle),
            // To drop an instruction may cost a constant, which the next one that is dropped can share.
            Some(words) if walk.pass != Pass::Drop && size(words) >= size(&walk.current) => Ok(Verdict::Failed),
            Some(words) if self.verdicts.contains_key(&fingerprint(words)) || self.rules.admit(words) => Err(words),
            _ => Ok(Verdict::Failed),
        }
    }

    fn by_test<T: Tester>(&mut self, walk: &Walk, words: &Words, tester: &mut T) -> Result<Verdict, T::Error> {
        let key = fingerprint(words);
        if !self.used.contains(&key) && self.options.step_limit.is_some_and(|limit| self.used.len() >= limit) {
            self.reached_step_limit = true;
            return Ok(Verdict::Failed);
        }
        if !self.verdicts.contains_key(&key) {
            let batch = self.batch(walk, words, tester.width());
            let verdicts = tester.test(&Vec::from_iter(batch.iter().map(|words| &**words)))?;
            self.verdicts.extend(batch.iter().map(|words| fingerprint(words)).zip(verdicts));
        }
        self.used.insert(key);
        Ok(verdict_of(self.verdicts.get(&key) == Some(&true)))
    }

    /// The candidate that is needed now, and those that are likeliest to be needed after it.
    fn batch(&self, walk: &Walk, first: &Words, width: usize) -> Vec<Words> {
        let (mut batch, mut futures) = (Vec::new(), VecDeque::from([walk.clone()]));
        for _ in 0..width * LOOKAHEAD {
            let Some(walk) = futures.pop_front().filter(|_| batch.len() < width) else { break };
            let candidate = if batch.is_empty() { Some(first.clone()) } else { walk.candidate() };
            let judged = if batch.is_empty() { Err(first) } else { self.without_test(&walk, &candidate) };
            let guesses = match judged
                .or_else(|words| self.verdicts.get(&fingerprint(words)).map(|&known| verdict_of(known)).ok_or(words))
            {
                Ok(verdict) => vec![verdict],
                Err(words) => {
                    batch.extend((!batch.contains(words)).then(|| words.clone()));
                    // Where little passes, a long line of failures is likelier than a success.
                    if walk.search.expects_failure() {
                        vec![Verdict::Failed]
                    } else {
                        vec![Verdict::Failed, Verdict::Passed]
                    }
                }
            };
            for verdict in guesses {
                let mut next = walk.clone();
                next.advance(verdict, candidate.clone());
                futures.extend((!next.search.is_done()).then_some(next));
            }
        }
        batch
    }
}
