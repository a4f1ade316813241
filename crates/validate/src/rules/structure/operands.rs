//! What holds for the operands of every instruction: each id is defined, in time and in reach, and
//! is the kind of thing that can be an operand there.

use std::cell::Cell;

use kferry_spirv::grammar::Class;

use super::flow::Flow;
use super::requirements;
use crate::context::NONE;
use crate::prelude::*;
use crate::rules::memory::{logical_pointers, storage_classes};

/// What a definition is, as far as its uses care.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The walk has not got to it yet.
    Ahead,
    Value,
    Pointer,
    Type,
    /// A pointer type whose storage class is only for some execution models.
    RestrictedType,
    FunctionType,
    Function,
    NonSemantic,
    /// A label, a string, an import and the like.
    Typeless,
}

/// Goes through the module once, in order.
pub struct Walk<'c> {
    flow: &'c Flow,
    /// By the index of the instruction.
    roles: Vec<Role>,
    /// The opcodes whose requirements have been looked into.
    seen: Vec<bool>,
    bound: u32,
    /// The number of instructions before the first function, and the index of the last label or function.
    globals: usize,
    block_start: usize,
    /// The index of the last instruction that had an `OpString` as an operand.
    last_with_string: Cell<usize>,
}

impl<'c> Walk<'c> {
    pub fn new(cx: &Context, flow: &'c Flow) -> Self {
        let roles = vec![Role::Ahead; cx.module.instructions().len()];
        Self {
            flow,
            roles,
            seen: vec![false; 1 << 13],
            bound: cx.module.header().bound,
            globals: cx.globals().len(),
            block_start: 0,
            last_with_string: Cell::new(0),
        }
    }

    #[inline]
    pub fn step(&mut self, i: Inst) -> Check {
        if matches!(i.op(), Op::Label | Op::Function) {
            self.block_start = i.index();
        }
        let outcome = self.operands(i);
        let role = role(i);
        self.roles[i.index()] = role;
        outcome?;
        if i.op() == Op::ExtInstWithForwardRefsKHR {
            let is_ahead = |arg: Arg| arg.def().index() >= i.index();
            let why = "with no forward reference, it must be an OpExtInst";
            ensure!(i, i.args_from(5).any(is_ahead), "id-forward-needed", "{why}");
        }
        if matches!(role, Role::Pointer | Role::Function) {
            logical_pointers::result(i)?;
        }
        // A missing capability is told once for each opcode.
        let is_seen = self.seen.get_mut(usize::from(i.op().0)).is_some_and(|seen| std::mem::replace(seen, true));
        if is_seen { Ok(()) } else { requirements::opcode(i) }
    }

    #[inline]
    fn operands(&self, i: Inst) -> Check {
        for (position, &kind) in i.kinds().iter().enumerate() {
            let word = i.word(position);
            if kind == OperandKind::IdResult {
                if word >= self.bound {
                    let message = format_args!("id {word} is not below the header's bound, {}", self.bound);
                    return Err(i.fault("id-bound", message).caused_by(Cause::Bound));
                }
            } else if kind.is_id() {
                let (definition, is_result_type) = (i.cx.definition_index(word), kind == OperandKind::IdResultType);
                match self.roles.get(definition) {
                    Some(Role::Type) if is_result_type => {}
                    Some(Role::Value) if !is_result_type && self.is_near(definition) => {}
                    _ => self.id(i.arg(position), is_result_type)?,
                }
            } else if kind != OperandKind::CONTINUATION {
                requirements::operand(i, kind, word)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn id(&self, arg: Arg, is_result_type: bool) -> Check {
        let (i, definition) = (arg.inst, arg.inst.cx.definition_index(arg.word()));
        let Some(&role) = self.roles.get(definition) else {
            let name = i.cx.names().of(arg.word());
            return Err(arg
                .fault("id-undefined", format_args!("%{name} is not defined"))
                .caused_by(Cause::Id(arg.word())));
        };
        match role {
            Role::RestrictedType if is_result_type => _ = i.cx.report(storage_classes::used(i, arg.as_type())),
            Role::Ahead => return self.forward(arg),
            Role::FunctionType => return function_type_use(arg),
            _ if is_result_type => return Err(arg.expected("id-result-type", "a type")),
            Role::Value => {}
            Role::Pointer => {
                logical_pointers::operand(arg)?;
                i.cx.report(storage_classes::used(i, arg.ty()));
            }
            Role::Type | Role::RestrictedType => {
                expect!(arg, takes_types(i), "id-is-type", "a value");
            }
            Role::Function => return function_use(arg),
            Role::NonSemantic => {
                let is_allowed = i.is_non_semantic() || is_about_ids(i);
                ensure!(arg, is_allowed, "id-non-semantic", "{} is non-semantic, so it has no value", arg.def());
            }
            Role::Typeless if arg.def().op() == Op::String => {
                if self.last_with_string.replace(i.index()) != i.index() && !takes_typeless(i) {
                    i.cx.warn(arg.expected("id-has-no-type", "a value"));
                }
            }
            Role::Typeless => {
                expect!(arg, takes_typeless(i), "id-has-no-type", "a value");
            }
        }
        if self.is_near(definition) { Ok(()) } else { self.in_reach(arg, definition) }
    }

    /// Most uses are of globals or of values from the same block, and those are always in reach.
    #[inline]
    fn is_near(&self, earlier: usize) -> bool {
        earlier < self.globals || earlier > self.block_start
    }

    #[inline]
    fn in_reach(&self, arg: Arg, definition: usize) -> Check {
        let (cx, i) = (arg.inst.cx, arg.inst);
        let ([home, defined_in], [function, used_in]) = (cx.place_of(definition), cx.place_of(i.index()));
        if home == NONE || function == NONE || defined_in == used_in && home == function {
            return Ok(());
        }
        if defined_in == NONE || arg.def().op() == Op::Label {
            ensure!(arg, home == function, "id-other-function", "{} belongs to another function", arg.def());
        } else if used_in != NONE && i.op() != Op::Phi && !self.flow.is_available(defined_in, used_in) {
            ensure!(arg, home == function, "id-other-function", "{} belongs to another function", arg.def());
            let (from, to) = (cx.label(defined_in), cx.label(used_in));
            let message = format_args!("{} is from the block {from}, which is not on every path to {to}", arg.def());
            return Err(arg.fault("id-dominance", message));
        }
        Ok(())
    }

    fn forward(&self, arg: Arg) -> Check {
        let (i, definition) = (arg.inst, arg.def());
        if !may_be_ahead(arg) {
            let message = format_args!("{definition} is used before it is defined");
            return Err(arg.fault("id-forward", message).caused_by(Cause::Id(arg.word())));
        }
        if definition.op() == Op::Function { function_use(arg) } else { self.in_reach(arg, definition.index()) }
            .and_then(|()| if i.op() == Op::Phi { logical_pointers::operand(arg) } else { Ok(()) })
    }
}

#[inline]
fn role(i: Inst) -> Role {
    match i.op() {
        Op::Function => Role::Function,
        Op::TypeFunction => Role::FunctionType,
        Op::ConstantStringAMDX | Op::SpecConstantStringAMDX => Role::Value,
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR if i.is_non_semantic() => Role::NonSemantic,
        _ if i.has_result_type() && i.ty().is_pointer() => Role::Pointer,
        _ if i.has_result_type() => Role::Value,
        _ => match i.cx.ty(i.id()) {
            ty if ty.storage_class().is_some_and(storage_classes::is_restricted) => Role::RestrictedType,
            ty if ty.exists() => Role::Type,
            _ => Role::Typeless,
        },
    }
}

/// Names and decorations.
fn is_about_ids(i: Inst) -> bool {
    matches!(i.class(), Some(Class::Debug | Class::Annotation))
}

/// Whether an operand other than the Result Type may be a type. The instruction's own rule says which.
fn takes_types(i: Inst) -> bool {
    let op = if i.op() == Op::SpecConstantOp { Op(i.word(3) as u16) } else { i.op() };
    matches!(
        op,
        Op::Function
            | Op::UntypedVariableKHR
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR
            | Op::UntypedImageTexelPointerEXT
            | Op::UntypedVariableLengthArrayINTEL
            | Op::CooperativeMatrixLengthKHR
            | Op::CooperativeMatrixLengthNV
            | Op::ConstantSizeOfEXT
            | Op::SizeOf
            | Op::AbortKHR
            | Op::AsmINTEL
            | Op::TypeStructContinuedINTEL
    ) || i.cx.ty(i.id()).exists()
        || is_about_ids(i)
        || i.is_non_semantic()
        || i.is_debug_info()
}

fn takes_typeless(i: Inst) -> bool {
    matches!(
        i.op(),
        Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::SelectionMerge
            | Op::LoopMerge
            | Op::Phi
            | Op::ExtInst
            | Op::ExtInstWithForwardRefsKHR
            | Op::AliasDomainDeclINTEL
            | Op::AliasScopeDeclINTEL
            | Op::AliasScopeListDeclINTEL
    ) || takes_types(i)
        || i.operands().any(|operand| {
            let aliasing = MemoryAccess::AliasScopeINTELMask.0 | MemoryAccess::NoAliasINTELMask.0;
            operand.kind() == OperandKind::MemoryAccess && operand.word() & aliasing != 0
        })
}

/// Where an instruction names a function that it does not define.
fn function_position(op: Op) -> Option<usize> {
    Some(match op {
        Op::FunctionCall | Op::ConstantFunctionPointerINTEL => 3,
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple | Op::GetKernelMaxNumSubgroups => 3,
        Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize => 4,
        Op::GetKernelLocalSizeForSubgroupCount | Op::CooperativeMatrixPerElementOpEXT => 4,
        Op::CooperativeMatrixReduceEXT => 5,
        Op::EnqueueKernel => 9,
        _ => return None,
    })
}

fn function_use(arg: Arg) -> Check {
    let i = arg.inst;
    let is_allowed = function_position(i.op()).is_some()
        || matches!(i.op(), Op::CooperativeMatrixLoadTensorNV | Op::TaskSequenceCreateALTERA)
        || i.class() == Some(Class::ModeSetting)
        || is_about_ids(i)
        || i.is_non_semantic()
        || i.is_debug_info();
    ensure!(arg, is_allowed, "id-is-function", "{} is a function, not a value", arg.def());
    Ok(())
}

fn function_type_use(arg: Arg) -> Check {
    let i = arg.inst;
    let is_allowed = match i.op() {
        Op::Function | Op::AsmINTEL => true,
        Op::TypePointer => i.cx.has(Capability::FunctionPointersINTEL),
        _ => is_about_ids(i) || i.is_non_semantic() || i.is_debug_info(),
    };
    ensure!(arg, is_allowed, "id-is-function", "{} is the type of a function, not of a value", arg.def());
    Ok(())
}

fn may_be_ahead(arg: Arg) -> bool {
    let (i, position) = (arg.inst, arg.position());
    match i.op() {
        Op::Branch | Op::SelectionMerge | Op::LoopMerge | Op::Name | Op::MemberName | Op::TypeForwardPointer => true,
        Op::BranchConditional | Op::Switch | Op::GroupDecorate | Op::GroupMemberDecorate => position > 1,
        Op::Phi | Op::ExtInstWithForwardRefsKHR => position > 2,
        Op::CooperativeMatrixLoadTensorNV => position > 7,
        Op::GraphEntryPointARM | Op::ConditionalExtensionINTEL => position == 1,
        Op::ExtInst => {
            let is_function = i.name() == "DebugFunction" && arg.def().op() == Op::Function;
            let is_member = i.name() == "DebugTypeComposite" && position >= 13;
            i.is_debug_info() && !i.is_non_semantic() && (is_function || is_member)
        }
        op if function_position(op) == Some(position) => true,
        _ if matches!(i.class(), Some(Class::Annotation | Class::ModeSetting)) => true,
        _ => i.cx.ty(i.id()).exists() && i.cx.is_announced_before(arg.word(), i.index()),
    }
}
