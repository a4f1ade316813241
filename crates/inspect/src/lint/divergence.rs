//! `divergent-derivative` and `divergent-barrier`: only some invocations of a group may run an instruction.
//!
//! Each such instruction asks a question: can the invocations disagree on reaching it? The answer is yes if it is yes
//! to any of some other questions, on a branch's condition, on that value's operands, on what a variable holds, and so
//! on. All the questions make a graph. A search from those whose answer is plainly yes finds the others, and the
//! shortest chain of reasons for each.

use std::collections::VecDeque;

use kferry_ir::{Id, Inst};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::Remarks;
use super::code::{Code, Site};
use super::guards::Guard;
use super::memory::Writers;
use super::places::Path;
use super::sources::{Dimensions, Group, wide_dimensions};
use crate::limits::{CALL_DEPTH, DIVERGENCE_EDGES, FINDINGS, OFFSET_STEPS, REASONS};

/// The calls through which a question came into its function. With none, it is about all callers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Context(u32);

/// Can the invocations of a group disagree on...
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Nothing to ask: they do.
    Yes,
    /// ...whether they run this block?
    Reach(Context, Site),
    /// ...the same, in a call for which this guard holds?
    ReachUnder(Context, Site, Guard),
    /// ...this part of a value?
    Value(Context, Id, Path),
    /// ...this part of a function's variable or a parameter's pointee, just before an instruction?
    Held(Context, Inst, Id, Path),
    /// ...this part of a private variable, at any time?
    Private(Id, Path),
}

/// Why one question's answer follows from another's.
#[derive(Clone, Copy)]
pub enum Reason {
    /// It goes without saying.
    None,
    Branch(Inst),
    Call(Inst),
    Computed(Inst),
    Argument(Inst),
    Stored(Inst),
    /// A write, a return or a phi's edge that only some invocations run.
    Partial(Inst),
    Source(Inst, &'static str),
}

pub struct Search<'c> {
    pub code: &'c Code<'c>,
    pub group: Group,
    pub writers: Writers,
    pub wide: Vec<Dimensions>,
    /// For each context but the first: the one around it, the call, and its depth.
    frames: Vec<(Context, Inst, u32)>,
    contexts: FxHashMap<(Context, Inst), Context>,
    questions: Vec<Question>,
    numbers: FxHashMap<Question, u32>,
    /// The question that is being worked on.
    current: u32,
    /// If the first question's answer is yes, so is the second's.
    edges: Vec<(u32, u32, Reason)>,
}

pub fn find(code: &Code, group: Group, is_cut_short: &mut bool) -> Vec<Remarks> {
    let concerned = code.live().filter_map(|inst| Some((inst, code.site(inst)?, group.complaint(code.module, inst)?)));
    let concerned: Vec<_> = concerned.collect();
    if concerned.is_empty() {
        return Vec::new();
    }
    let mut search = Search::new(code, group);
    let asked: Vec<u32> =
        concerned.iter().map(|found| search.number(Question::Reach(Context::default(), found.1))).collect();
    *is_cut_short |= !search.explore();
    search.forget_equal_offsets();
    let causes = search.causes();
    let divergent = concerned.into_iter().zip(asked).filter(|&(_, question)| causes[question as usize].is_some());
    let finding = |((inst, site, complaint), question): ((Inst, Site, &str), u32)| {
        let chain = std::iter::successors(causes[question as usize], |&(cause, _)| causes[cause as usize]);
        let mut reasons: Vec<_> = chain.filter_map(|(_, reason)| explain(code, reason)).collect();
        if reasons.len() > REASONS {
            let cut = reasons.drain(REASONS / 2..reasons.len() - REASONS / 2).count();
            reasons[REASONS / 2].1.insert_str(0, &format!("({cut} steps later) "));
        }
        let label = code.module.functions[site.function as usize].blocks[site.block as usize].label;
        [(inst, format!("{complaint} located in block {}", code.name(code.module.result(label))))]
            .into_iter()
            .chain(reasons)
            .collect()
    };
    divergent.take(FINDINGS + 1).map(finding).collect()
}

fn explain(code: &Code, reason: Reason) -> Option<(Inst, String)> {
    let result = |inst| code.name(code.module.result(inst));
    Some(match reason {
        Reason::None => return None,
        Reason::Branch(inst) => (inst, "invocations may take different ways at this branch".to_owned()),
        Reason::Call(inst) => (inst, "only some invocations make this call".to_owned()),
        Reason::Computed(inst) => (inst, format!("{} differs between them", result(inst))),
        Reason::Argument(inst) => (inst, "an argument of this call differs".to_owned()),
        Reason::Stored(inst) => (inst, "what is written here differs".to_owned()),
        Reason::Partial(inst) => (inst, "only some invocations run this".to_owned()),
        Reason::Source(inst, why) => (inst, why.to_owned()),
    })
}

impl<'c> Search<'c> {
    fn new(code: &'c Code<'c>, group: Group) -> Self {
        Self {
            code,
            group,
            writers: Writers::new(code),
            wide: wide_dimensions(code),
            frames: Vec::new(),
            contexts: FxHashMap::default(),
            questions: vec![Question::Yes],
            numbers: FxHashMap::from_iter([(Question::Yes, 0)]),
            current: 0,
            edges: Vec::new(),
        }
    }

    fn number(&mut self, question: Question) -> u32 {
        *self.numbers.entry(question).or_insert_with(|| {
            self.questions.push(question);
            self.questions.len() as u32 - 1
        })
    }

    /// The answer to the current question is yes if the answer to this one is.
    pub fn ask(&mut self, question: Question, reason: Reason) {
        let cause = self.number(question);
        self.edges.push((cause, self.current, reason));
    }

    pub fn ask_reach(&mut self, context: Context, inst: Inst, reason: Reason) {
        self.code.site(inst).into_iter().for_each(|site| self.ask(Question::Reach(context, site), reason));
    }

    /// The context inside a call, unless that would be too deep.
    pub fn enter(&mut self, context: Context, call: Inst) -> Option<Context> {
        let depth = self.frame(context).map_or(0, |frame| frame.2) + 1;
        (depth <= CALL_DEPTH).then(|| {
            *self.contexts.entry((context, call)).or_insert_with(|| {
                self.frames.push((context, call, depth));
                Context(self.frames.len() as u32)
            })
        })
    }

    fn frame(&self, context: Context) -> Option<(Context, Inst, u32)> {
        context.0.checked_sub(1).map(|place| self.frames[place as usize])
    }

    /// The calls that may have led into the function, each with its own context.
    pub fn callers(&self, context: Context, site: Site) -> Vec<(Context, Inst)> {
        match self.frame(context) {
            Some((outer, call, _)) => vec![(outer, call)],
            None => self.code.body(site).callers.iter().map(|&call| (context, call)).collect(),
        }
    }

    /// Gives whether it came to an end.
    fn explore(&mut self) -> bool {
        while let Some(&question) = self.questions.get(self.current as usize) {
            match question {
                _ if self.edges.len() > DIVERGENCE_EDGES => return false,
                Question::Yes => {}
                Question::Reach(context, site) => self.reach(context, site, self.code.guard(site)),
                Question::ReachUnder(context, site, guard) => self.reach(context, site, Some(guard)),
                Question::Value(context, id, path) => self.value(context, id, path),
                Question::Held(context, before, root, path) => self.held(context, before, root, path),
                Question::Private(root, path) => self.private(root, path),
            }
            self.current += 1;
        }
        true
    }

    fn reach(&mut self, context: Context, site: Site, guard: Option<Guard>) {
        let code = self.code;
        let deciders = code.body(site).deciders.successors(site.block);
        for &block in deciders {
            let decider = Site { block, ..site };
            if guard.is_some_and(|guard| code.guard(decider) == Some(guard.opposite())) {
                continue;
            }
            let branch = code.terminator(decider);
            for condition in code.module.ids(branch).take(1) {
                self.ask_value(context, condition, Path::default(), Reason::Branch(branch));
            }
            let guarded = guard.map(|guard| Question::ReachUnder(context, decider, guard));
            self.ask(guarded.unwrap_or(Question::Reach(context, decider)), Reason::None);
        }
        if site.block != 0 {
            return self.ask(Question::Reach(context, Site { block: 0, ..site }), Reason::None);
        }
        for (outer, call) in self.callers(context, site) {
            self.ask_reach(outer, call, Reason::Call(call));
        }
    }

    /// Two numbers that have the same input added to them, as in `i = id; i < id + n`, compare alike for all.
    fn forget_equal_offsets(&mut self) {
        let (module, causes) = (self.code.module, self.causes());
        let only_adds = |reason| match reason {
            Reason::None | Reason::Stored(_) | Reason::Argument(_) | Reason::Source(..) => true,
            Reason::Computed(inst) => {
                let converts = matches!(module.op(inst), Op::UConvert | Op::SConvert | Op::Bitcast);
                converts || matches!(module.op(inst), Op::IAdd | Op::Load | Op::Phi | Op::CompositeExtract)
            }
            _ => false,
        };
        let added_input = |mut question: u32| {
            for _ in 0..OFFSET_STEPS {
                let (cause, reason) = causes[question as usize].filter(|found| only_adds(found.1))?;
                if let (Reason::Source(load, _), Question::Value(_, _, part)) =
                    (reason, self.questions[question as usize])
                {
                    let place =
                        self.code.places.of(module.ids(load).next()?).filter(|_| module.op(load) == Op::Load)?;
                    return Some((place.root, place.path_to(part)));
                }
                // The address that a value is loaded from is no part of it.
                if matches!(self.questions[cause as usize], Question::Value(_, id, _) if module.target(id).is_some()) {
                    return None;
                }
                question = cause;
            }
            None
        };
        let mut inputs = FxHashMap::<u32, Vec<_>>::default();
        for &(cause, question, reason) in &self.edges {
            if matches!(reason, Reason::Computed(inst) if (Op::IEqual..=Op::SLessThanEqual).contains(&module.op(inst)))
            {
                inputs.entry(question).or_default().push(added_input(cause));
            }
        }
        let cancels = |question| matches!(inputs.get(&question).map(Vec::as_slice), Some([Some(one), Some(other)]) if one == other);
        self.edges.retain(|edge| !cancels(edge.1));
    }

    /// For each question whose answer is yes, the one that it follows from.
    fn causes(&mut self) -> Vec<Option<(u32, Reason)>> {
        self.edges.sort_by_key(|edge| edge.0);
        let (mut causes, mut pending) = (vec![None; self.questions.len()], VecDeque::from([0]));
        while let Some(cause) = pending.pop_front() {
            let edges = &self.edges[self.edges.partition_point(|edge| edge.0 < cause)..];
            for &(_, question, reason) in edges.iter().take_while(|edge| edge.0 == cause) {
                if causes[question as usize].is_none() {
                    causes[question as usize] = Some((cause, reason));
                    pending.push_back(question);
                }
            }
        }
        causes
    }
}
