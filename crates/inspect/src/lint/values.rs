//! What a difference in a value may come from. The parts of a composite are followed apart, since one dimension of an
//! invocation's id often differs while another does not.

use kferry_ir::{Id, Inst, Set};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{GlslStd450, Op, OpenClStd, StorageClass};

use super::code::Site;
use super::divergence::{Context, Question, Reason, Search};
use super::places::Path;
use super::sources::{Agreement, Group};

impl Search<'_> {
    /// What is declared outside functions, as constants and the addresses of variables are, is the same for all.
    pub fn ask_value(&mut self, context: Context, id: Id, path: Path, reason: Reason) {
        if self.code.module.definition(id).is_some_and(|inst| self.code.site(inst).is_some()) {
            self.ask(Question::Value(context, id, path), reason);
        }
    }

    pub fn value(&mut self, context: Context, id: Id, path: Path) {
        let (code, module) = (self.code, self.code.module);
        let Some((inst, site)) = module.definition(id).and_then(|inst| Some((inst, code.site(inst)?))) else { return };
        match self.group.agreement(code, inst) {
            Agreement::Same => return,
            Agreement::Differs(why) => return self.ask(Question::Yes, Reason::Source(inst, why)),
            Agreement::AsOperands => {}
        }
        if let Some(shared) = self.gathered(id) {
            return self.ask_value(context, shared, path, Reason::Computed(inst));
        }
        let interpolations = GlslStd450::InterpolateAtCentroid.0..=GlslStd450::InterpolateAtOffset.0;
        let interpolates =
            matches!(module.extended(inst), Some((Set::Glsl, number)) if interpolations.contains(&number));
        match (module.op(inst), module.operands(inst)) {
            (Op::Variable, _) => {}
            (Op::Load, &[pointer, ..]) => self.load(context, inst, pointer, path, Reason::Computed(inst)),
            (_, &[_, _, pointer, ..]) if interpolates => {
                self.load(context, inst, pointer, path, Reason::Computed(inst))
            }
            (Op::FunctionParameter, _) => self.parameter(context, inst, site, path),
            (Op::Phi, incoming) => self.phi(context, inst, site, incoming, path),
            _ => match code.callee(inst).and_then(|callee| Some((callee, self.enter(context, inst)?))) {
                Some((callee, inner)) => self.returned(inner, callee, path),
                None => self.operands(context, inst, path),
            },
        }
    }

    /// An invocation that takes the least or greatest of its own value and one from workgroup memory is presumably
    /// gathering what all have put there, its own value included. Gives the one from memory.
    #[rustfmt::skip]
    pub fn gathered(&self, value: Id) -> Option<Id> {
        use OpenClStd as C;
        let inst = self.code.module.definition(value)?;
        let &[_, _, first, second] = self.code.module.operands(inst) else { return None };
        let is_extreme = match self.code.module.extended(inst) {
            Some((Set::Glsl, number)) => (GlslStd450::FMin.0..=GlslStd450::SMax.0).contains(&number),
            Some((Set::OpenCl, number)) => matches!(C(number),
                C::fmin | C::fmax | C::fmin_common | C::fmax_common | C::s_min | C::s_max | C::u_min | C::u_max),
            _ => false,
        };
        [first, second].into_iter().find(|&operand| is_extreme && self.is_shared_load(operand))
    }

    fn is_shared_load(&self, value: Id) -> bool {
        let module = self.code.module;
        let (Op::Load, &[pointer, ..]) = module.made_by(value) else { return false };
        module.target(pointer).is_some_and(|target| target.0 == StorageClass::Workgroup)
    }

    fn parameter(&mut self, context: Context, inst: Inst, site: Site, path: Path) {
        let callers = self.callers(context, site);
        if callers.is_empty() && self.group == Group::Quad {
            self.ask(Question::Yes, Reason::Source(inst, "nothing is known of the function's callers"));
        }
        for (outer, call) in callers {
            if let Some(argument) = self.argument(call, site, self.code.module.result(inst)) {
                self.ask_value(outer, argument, path, Reason::Argument(call));
            }
        }
    }

    /// What a call passes for a parameter of the function at `site`.
    pub fn argument(&self, call: Inst, site: Site, parameter: Id) -> Option<Id> {
        let place = self.code.body(site).parameters.iter().position(|&own| own == parameter)?;
        self.code.module.operands(call).get(1 + place).copied()
    }

    fn phi(&mut self, context: Context, inst: Inst, site: Site, incoming: &[u32], path: Path) {
        let body = self.code.body(site);
        let loops_back = |pair: &&[u32]| body.flow.place(pair[1]).is_some_and(|block| block >= site.block);
        if let Some(shared) = incoming.chunks_exact(2).filter(loops_back).find_map(|pair| self.gathered(pair[0])) {
            return self.ask_value(context, shared, path, Reason::Computed(inst));
        }
        let has_choice =
            incoming.chunks_exact(2).any(|pair| pair[0] != incoming[0] && pair[0] != self.code.module.result(inst));
        for pair in incoming.chunks_exact(2) {
            let Some(block) = body.flow.place(pair[1]).filter(|&block| body.is_reachable[block as usize]) else {
                continue;
            };
            self.ask_value(context, pair[0], path, Reason::Computed(inst));
            if has_choice {
                self.ask(Question::Reach(context, Site { block, ..site }), Reason::Computed(inst));
            }
        }
    }

    fn returned(&mut self, inner: Context, callee: u32, path: Path) {
        let code = self.code;
        let returns = &code.bodies[callee as usize].returns;
        for &inst in returns {
            code.module.ids(inst).for_each(|value| self.ask_value(inner, value, path, Reason::None));
            if returns.len() > 1 {
                self.ask_reach(inner, inst, Reason::Partial(inst));
            }
        }
    }

    fn operands(&mut self, context: Context, inst: Inst, path: Path) {
        let module = self.code.module;
        let (op, ty) = (module.op(inst), module.result_type(inst));
        let lanes = |value: Id| module.lanes(module.type_of(value)).1;
        let mut ask = |id, first: &[u32], then: &[u32]| {
            self.ask_value(context, id, Path::of(first, then), Reason::Computed(inst))
        };
        match (op, module.operands(inst), &*path) {
            (Op::CopyObject | Op::CopyLogical, &[value], _) => ask(value, &path, &[]),
            (Op::CompositeExtract, [composite, indexes @ ..], _) => ask(*composite, indexes, &path),
            (Op::VectorExtractDynamic, &[vector, index], _) if module.constant_bits(index).is_some() => {
                ask(vector, &[module.constant_bits(index).unwrap_or(0) as u32], &[]);
            }
            (Op::CompositeConstruct, parts, [index, rest @ ..])
                if module.part_count(ty) == Some(parts.len() as u32) =>
            {
                parts.get(*index as usize).into_iter().for_each(|&part| ask(part, rest, &[]));
            }
            (Op::CompositeInsert, [part, composite, indexes @ ..], _) => match path.strip_prefix(indexes) {
                Some(rest) => ask(*part, rest, &[]),
                None => {
                    ask(*composite, &path, &[]);
                    path.overlaps(indexes).then(|| ask(*part, &[], &[]));
                }
            },
            (Op::VectorShuffle, [first, second, chosen @ ..], _) => {
                let wanted = chosen.iter().zip(0..).filter(|&(_, lane)| path.overlaps(&[lane]));
                for (&lane, _) in wanted.filter(|chosen| *chosen.0 != u32::MAX) {
                    match lane.checked_sub(lanes(*first)) {
                        Some(lane) => ask(*second, &[lane], &[]),
                        None => ask(*first, &[lane], &[]),
                    }
                }
            }
            _ => {
                use Class::{Arithmetic, Bit, Conversion, RelationalAndLogical};
                let class = op.entry().and_then(|entry| entry.class());
                let is_by_lane = matches!(class, Some(Arithmetic | Bit | Conversion | RelationalAndLogical))
                    && !matches!(op, Op::VectorTimesMatrix | Op::MatrixTimesVector);
                for id in module.ids(inst) {
                    let keeps_lane = is_by_lane && lanes(id) > 1 && lanes(id) == module.lanes(ty).1;
                    ask(id, if keeps_lane { &path } else { &[] }, &[]);
                }
            }
        }
    }
}
