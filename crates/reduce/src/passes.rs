//! What each pass would like to change.

use kferry_ir::{Inst, Module, Section, Set};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use crate::candidate::{Base, Change};
use crate::engine::Group;
use crate::limits::WORTH_OPTIMIZING;
use crate::search::Outlook;

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Drop,
    Branches,
    Forward,
    Optimize,
    Trim,
}

impl Pass {
    pub const ALL: [Self; 5] = [Self::Drop, Self::Branches, Self::Forward, Self::Optimize, Self::Trim];

    pub fn name(self) -> &'static str {
        match self {
            Self::Drop => "dropping instructions",
            Self::Branches => "choosing branches",
            Self::Forward => "skipping computations",
            Self::Optimize => "optimizing",
            Self::Trim => "trimming declarations",
        }
    }

    pub fn outlook(self) -> Outlook {
        if self == Self::Trim { Outlook::All } else { Outlook::Few }
    }

    pub fn changes(self, base: &Base) -> Vec<Change> {
        match self {
            Self::Drop => droppable(base).map(Change::Drop).collect(),
            Self::Branches => branches(base),
            Self::Forward => code(base).filter_map(|inst| forward(base, inst)).collect(),
            _ if base.target_function.is_some() => Vec::new(),
            Self::Optimize => optimizations(base),
            Self::Trim => trimmings(base),
        }
    }
}

fn code(base: &Base) -> impl Iterator<Item = Inst> {
    base.functions().flat_map(|function| function.code())
}

/// All but what a function or a module cannot be without, and what only says something about another instruction.
fn droppable(base: &Base) -> impl Iterator<Item = Inst> {
    use Section::*;
    let (module, is_whole) = (&base.module, base.target_function.is_none());
    let sections =
        [Imports, EntryPoints, Sources, Names, Processes, Globals, Tail].map(|section| module.section(section));
    let outside = sections.into_iter().flatten().copied().filter(move |_| is_whole);
    let can_go = move |&inst: &Inst| match module.op(inst) {
        Op::Label | Op::Return | Op::Unreachable | Op::TypeForwardPointer => false,
        Op::Function | Op::FunctionParameter => is_whole,
        _ => true,
    };
    outside.chain(base.functions().flat_map(|function| function.instructions())).filter(can_go)
}

/// The droppable instructions by kind. A kind comes before those that its instructions need, so that a test for
/// the needed one does not make the other seem to matter.
pub fn kinds(base: &Base) -> Vec<Group> {
    let (mut kinds, mut places) = (Vec::<(u8, Group)>::new(), FxHashMap::default());
    for inst in droppable(base) {
        let kind = kind_of(&base.module, inst);
        let place = *places.entry(kind).or_insert(kinds.len());
        if place == kinds.len() {
            kinds.push((kind.0, Vec::new()));
        }
        kinds[place].1.push(Change::Drop(inst));
    }
    kinds.reverse();
    kinds.sort_by_key(|kind| kind.0);
    kinds.into_iter().map(|kind| kind.1).collect()
}

/// A rank, and what tells kinds of one rank apart. What seldom matters is lumped together.
fn kind_of(module: &Module, inst: Inst) -> (u8, Op, u32) {
    let op = module.op(inst);
    match (op, op.entry().and_then(|entry| entry.class()), module.extended(inst)) {
        (_, Some(Class::Debug), _) | (_, _, Some((Set::DebugInfo, _))) => (0, Op::Nop, 0),
        (Op::Branch | Op::Phi, ..) => (1, op, 0),
        (Op::BranchConditional | Op::SelectionMerge, ..) => (2, op, 0),
        (_, _, Some((_, number))) => (3, op, number),
        (Op::Variable | Op::Function | Op::FunctionParameter | Op::EntryPoint, ..) => (5, Op::Nop, 0),
        (_, Some(Class::ConstantCreation), _) | (Op::Undef | Op::ExtInstImport, ..) => (6, Op::Nop, 0),
        _ if op.entry().is_some_and(|entry| entry.name().starts_with("OpType")) => (7, Op::Nop, 0),
        _ if module.target(module.result(inst)).is_some() && op != Op::Load => (4, op, 0),
        _ => (3, op, 0),
    }
}

fn branches(base: &Base) -> Vec<Change> {
    let (module, mut changes) = (&base.module, Vec::new());
    for block in base.functions().flat_map(|function| &function.blocks) {
        changes.extend(module.merge_of(block).filter(|&merge| module.op(merge) == Op::LoopMerge).map(Change::Unloop));
        if module.op(block.terminator()) != Op::Branch {
            changes.extend(module.successors(block).map(|label| Change::Take(block.terminator(), label)));
        }
    }
    changes
}

/// An operand of the result's own type. A constant would be no better than dropping the instruction.
fn forward(base: &Base, inst: Inst) -> Option<Change> {
    let (module, result) = (&base.module, base.module.result(inst));
    let is_computed = |id| {
        let op = module.made_by(id).0;
        !matches!(op, Op::Function | Op::Undef)
            && op.entry().and_then(|entry| entry.class()) != Some(Class::ConstantCreation)
    };
    let operand = module.ids(inst).find(|&id| module.type_of(id) == module.result_type(inst) && is_computed(id))?;
    (result != 0 && !base.uses.of(result).is_empty()).then_some(Change::Forward(inst, operand))
}

fn optimizations(base: &Base) -> Vec<Change> {
    let module = &base.module;
    let is_large = module.functions.iter().flat_map(|function| function.instructions()).count() > WORTH_OPTIMIZING;
    let all: [(bool, &'static [&'static str]); 5] = [
        (is_large, &["--inline-entry-points-exhaustive", "--eliminate-dead-functions"]),
        (is_large, &["--private-to-local", "--scalar-replacement", "--ssa-rewrite"]),
        (true, &["--freeze-spec-const", "--fold-spec-const-op-composite", "--eliminate-dead-const"]),
        (is_large, &["--simplify-instructions"]),
        (true, &["--eliminate-dead-members"]),
    ];
    all.into_iter().filter(|found| found.0).map(|found| Change::Optimize(found.1)).collect()
}

/// Each comes after those that may make it valid.
fn trimmings(base: &Base) -> Vec<Change> {
    use Section::{Annotations, Capabilities, ExecutionModes, Extensions};
    let module = &base.module;
    let is_chain = |&inst: &Inst| {
        matches!(module.op(inst), Op::AccessChain | Op::InBoundsAccessChain)
            && !base.uses.of(module.result(inst)).is_empty()
    };
    let is_constant = |&inst: &Inst| {
        let op = module.op(inst);
        op != Op::ConstantNull && op.entry().and_then(|entry| entry.class()) == Some(Class::ConstantCreation)
    };
    let constants = module.section(Section::Globals).iter().copied().filter(is_constant).map(Change::Zero);
    let statements = [ExecutionModes, Annotations, Capabilities, Extensions].map(|section| module.section(section));
    let statements = statements.into_iter().flat_map(|section| section.iter().rev().copied().map(Change::Strip));
    code(base)
        .filter(is_chain)
        .map(Change::Localize)
        .chain(constants)
        .chain(statements)
        .chain([Change::CompactIds])
        .collect()
}
