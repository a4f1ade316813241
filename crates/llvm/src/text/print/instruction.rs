//! Blocks and instructions.

use super::constant::{Typed, typed};
use super::names::Quoted;
use super::{Item, List, Printer};
use crate::text::Id;
use crate::{Align, Atomic, BlockId, Call, Flags, Function, Inst, Op, Slot, Type, TypeId};

/// Each with a space before it.
impl Item for Flags {
    fn print(self, printer: &mut Printer) {
        let fast = Self::FAST.when(self.contains(Self::FAST));
        for flag in std::iter::once(fast).chain(self.without(fast).iter()) {
            put!(printer, flag.keyword().map(|word| (" ", word)));
        }
    }
}

impl Item for Align {
    fn print(self, printer: &mut Printer) {
        put!(printer, self.bytes().map(|bytes| (", align ", bytes)));
    }
}

impl Item for Atomic {
    fn print(self, printer: &mut Printer) {
        put!(printer, (!self.scope.is_empty()).then_some((" syncscope(", Quoted(self.scope), ")")));
        put!(printer, " ", self.ordering.keyword());
    }
}

pub fn predicate(op: &Op) -> impl Item {
    match op {
        Op::CompareInts { predicate, .. } => Some((" ", predicate.keyword())),
        Op::CompareFloats { predicate, .. } => Some((" ", predicate.keyword())),
        _ => None,
    }
}

fn labels(blocks: &[BlockId]) -> impl Item {
    ("[", List(blocks.iter().map(|&block| ("label ", block))), "]")
}

fn unwind(block: Option<BlockId>) -> impl Item {
    (if block.is_some() { " unwind label " } else { " unwind to caller" }, block)
}

impl Printer<'_> {
    pub(super) fn block(&mut self, function: &Function, block: BlockId) {
        let module = self.module;
        match self.locals.blocks[block.index()] {
            Id::Numbered(_) if block.0 == 0 => {}
            id => put!(self, (block.0 > 0).then_some("\n"), id, ":\n"),
        }
        for (id, inst) in function.insts_of(block) {
            if let Op::DebugRecord { kind, operands } = &inst.op {
                put!(self, "    #", kind.keyword(), "(", List(operands), ")\n");
                continue;
            }
            put!(self, "  ", self.locals.insts[id.index()].map(|id| ("%", id, " = ")));
            self.instruction(inst);
            put!(self, inst.location.map(|location| (", !dbg ", location)));
            self.attachments(&module[inst.attachments], ", ");
            put!(self, "\n");
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        let (op, ty) = (&inst.op, inst.ty);
        put!(self, (inst.flags & Flags::TAIL_KINDS).keyword().map(|word| (word, " ")), op.keyword());
        if let Op::Load { atomic: Some(_), .. } | Op::Store { atomic: Some(_), .. } = op {
            put!(self, " atomic");
        }
        put!(self, inst.flags.without(Flags::TAIL_KINDS), predicate(op));
        match *op {
            Op::Return(None) => put!(self, " void"),
            Op::Branch(target) => put!(self, " label ", target),
            Op::BranchIf { condition, then, otherwise } => {
                put!(self, " ", Typed(condition), ", label ", then, ", label ", otherwise);
            }
            Op::Switch { value, default, ref cases } => {
                put!(self, " ", Typed(value), ", label ", default, " [\n");
                cases.iter().for_each(|&(case, target)| put!(self, "    ", Typed(case), ", label ", target, "\n"));
                put!(self, "  ]");
            }
            Op::IndirectBranch { address, ref targets } => put!(self, " ", Typed(address), ", ", labels(targets)),
            Op::Unreachable | Op::DebugRecord { .. } => {}

            Op::Binary { left, right, .. }
            | Op::CompareInts { left, right, .. }
            | Op::CompareFloats { left, right, .. } => {
                put!(self, " ", Typed(left), ", ", right);
            }
            Op::Cast { value, .. } => put!(self, " ", Typed(value), " to ", ty),
            Op::Phi(ref incoming) => {
                put!(self, " ", ty, " ", List(incoming.iter().map(|&(value, from)| ("[ ", (value, ", ", from), " ]"))));
            }
            Op::Return(Some(_))
            | Op::Negate(_)
            | Op::Select { .. }
            | Op::Freeze(_)
            | Op::ExtractElement { .. }
            | Op::InsertElement { .. }
            | Op::ShuffleVector { .. }
            | Op::ExtractValue { .. }
            | Op::InsertValue { .. }
            | Op::Resume(_) => self.operands_after(" ", op),
            Op::VaArg(list) => put!(self, " ", Typed(list), ", ", ty),

            Op::Alloca { allocated, count, align } => {
                let is_one = self.type_of(count) == TypeId::I32 && self.module.as_unsigned(count) == Some(1);
                put!(self, " ", allocated, (!is_one).then_some((", ", Typed(count))), align);
                let space = self.module.types.address_space(ty).filter(|&space| space != 0);
                put!(self, space.map(|space| (", addrspace(", space, ")")));
            }
            Op::Load { pointer, align, atomic } => put!(self, " ", ty, ", ", Typed(pointer), atomic, align),
            Op::Store { pointer, value, align, atomic } => put!(self, " ", typed(&[value, pointer]), atomic, align),
            Op::GetElementPtr { source, .. } => self.operands_after((" ", source, ", "), op),
            Op::Fence(atomic) => put!(self, atomic),
            Op::CompareExchange { pointer, expected, new, align, atomic, failure } => {
                put!(self, " ", typed(&[pointer, expected, new]), atomic, " ", failure.keyword(), align);
            }
            Op::AtomicRmw { op, pointer, value, align, atomic } => {
                put!(self, " ", op.keyword(), " ", typed(&[pointer, value]), atomic, align);
            }

            Op::Call(ref call) => self.call(call, inst),
            Op::CallBranch { ref call, default, ref targets } => {
                self.call(call, inst);
                put!(self, "\n          to label ", default, " ", labels(targets));
            }
            Op::Invoke { ref call, normal, unwind: target } => {
                self.call(call, inst);
                put!(self, "\n          to label ", normal, unwind(Some(target)));
            }
            Op::LandingPad { cleanup, ref clauses } => {
                put!(self, " ", ty, cleanup.then_some("\n          cleanup"));
                for &clause in clauses {
                    let is_filter = matches!(self.module[self.type_of(clause)], Type::Array { .. });
                    put!(self, "\n          ", if is_filter { "filter " } else { "catch " }, Typed(clause));
                }
            }
            Op::CatchSwitch { parent, ref handlers, unwind: target } => {
                put!(self, " within ", parent, " ", labels(handlers), unwind(target));
            }
            Op::CatchPad { parent, ref arguments } | Op::CleanupPad { parent, ref arguments } => {
                put!(self, " within ", parent, " [", typed(arguments), "]");
            }
            Op::CatchReturn { pad, target } => put!(self, " from ", pad, " to label ", target),
            Op::CleanupReturn { pad, unwind: target } => put!(self, " from ", pad, unwind(target)),
        }
    }

    fn operands_after(&mut self, start: impl Item, op: &Op) {
        put!(self, start);
        self.typed_operands(op);
    }

    fn call(&mut self, call: &Call, inst: &Inst) {
        let types = &self.module.types;
        let variadic = types.signature(call.signature).is_some_and(|signature| signature.2);
        put!(self, call.convention);
        self.attributes(call.attributes, Slot::Result, inst.ty);
        self.code_space(types.address_space(self.type_of(call.callee)).unwrap_or(0));
        put!(self, " ", if variadic { call.signature } else { inst.ty }, " ", call.callee, "(");
        self.separated(", ", (0..).zip(&call.arguments), |printer, (index, &argument)| {
            let ty = printer.type_of(argument);
            put!(printer, ty);
            printer.attributes(call.attributes, Slot::Parameter(index), ty);
            put!(printer, " ", argument);
        });
        let forwards = variadic && inst.flags.contains(Flags::MUST_TAIL);
        put!(self, super::types::ellipsis(forwards, call.arguments.len()), ")");
        self.attribute_group(call.attributes);
        if !call.bundles.is_empty() {
            let bundles = call.bundles.iter().map(|bundle| (Quoted(bundle.tag), "(", (typed(&bundle.values), ")")));
            put!(self, " [ ", List(bundles), " ]");
        }
    }
}
