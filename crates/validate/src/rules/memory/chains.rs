//! Access chains, and the other instructions that make, measure or compare pointers.

use StorageClass as S;

use super::logical_pointers::{is_logical, may_vary};
use crate::prelude::*;

#[rustfmt::skip]
const CHAINS: &[Op] = &[
    Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain, Op::InBoundsPtrAccessChain, Op::UntypedAccessChainKHR,
    Op::UntypedInBoundsAccessChainKHR, Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR,
];

pub const RULES: Rules = &[
    (CHAINS, access_chain),
    (&[Op::RawAccessChainNV], raw_chain),
    (&[Op::ArrayLength, Op::UntypedArrayLengthKHR], array_length),
    (&[Op::PtrEqual, Op::PtrNotEqual, Op::PtrDiff], comparison),
    (&[Op::BufferPointerEXT], buffer_pointer),
];

pub fn is_chain(op: Op) -> bool {
    CHAINS.contains(&op)
}

/// The operands of any of the eight access chains.
#[derive(Clone, Copy)]
pub struct Chain<'c> {
    pub base: Arg<'c>,
    pub is_untyped: bool,
    pub element: Option<Arg<'c>>,
}

impl<'c> Chain<'c> {
    #[inline]
    pub fn of(i: Inst<'c>) -> Option<Self> {
        let (is_untyped, has_element) = match i.op() {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return None,
        };
        let base = i.arg(3 + usize::from(is_untyped));
        Some(Self { base, is_untyped, element: has_element.then(|| i.arg(base.position() + 1)) })
    }

    /// The type that the first index goes into.
    #[inline]
    pub fn start(self) -> Ty<'c> {
        if self.is_untyped { self.base.inst.arg(3).as_type() } else { self.base.ty().pointee() }
    }

    /// Vulkan allows an Element in only three storage classes.
    pub fn may_step(self) -> Check {
        let i = self.base.inst;
        match S(self.base.ty().word(2)) {
            _ if !i.cx.is_vulkan() => Ok(()),
            S::PhysicalStorageBuffer => Ok(()),
            S::Workgroup => {
                i.needs("chain-class StandaloneSpirv-Base-07651", "a Workgroup base", &[Capability::VariablePointers])
            }
            S::StorageBuffer => i.needs(
                "chain-class StandaloneSpirv-Base-07652",
                "a StorageBuffer base",
                &[Capability::VariablePointersStorageBuffer],
            ),
            _ => Err(self.base.expected(
                "chain-class StandaloneSpirv-Base-07650",
                "a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer",
            )),
        }
    }

    #[inline]
    pub fn indexes(self) -> impl ExactSizeIterator<Item = Arg<'c>> {
        self.base.inst.args_from(self.element.unwrap_or(self.base).position() + 1)
    }
}

/// What an index picks from a composite.
#[inline]
pub fn indexed<'c>(ty: Ty<'c>, index: Arg) -> Check<Ty<'c>> {
    if ty.is_struct() {
        let Some(member) = index.int() else { return Err(index.expected("chain-member", "an OpConstant")) };
        expect!(index, member < ty.count().into(), "chain-member", "an index below {}, for {ty}", ty.count());
        return Ok(ty.member(member as usize));
    }
    let is_composite = ty.is_array()
        || ty.is_vector()
        || ty.is_cooperative_matrix()
        || matches!(ty.op(), Op::TypeMatrix | Op::TypeNodePayloadArrayAMDX);
    ensure!(index, is_composite, "chain-depth", "{ty} has no parts to index");
    Ok(ty.element())
}

fn access_chain(i: Inst) -> Check {
    let Some(chain) = Chain::of(i) else { return Ok(()) };
    let (cx, result, base) = (i.cx, i.ty(), chain.base.ty());
    let pointer = if chain.is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    expect!(i.result(), result.op() == pointer, "chain-result", "an {}", pointer.name());
    expect!(chain.base, base.op() == Op::TypePointer || base.op() == pointer, "chain-base", "a pointer");
    expect!(i.result(), result.word(2) == base.word(2), "chain-result", "the storage class of {base}");
    if chain.is_untyped {
        base_type(i.arg(3), chain)?;
    }
    let (count, limit) = (chain.indexes().len(), cx.options.limits.access_chain_indexes);
    ensure!(i, count <= limit as usize, "limit-chain-indexes", "it has {count} indexes, above the limit of {limit}");
    let mut ty = chain.start();
    for index in chain.indexes() {
        let is_signed = index.must_be("chain-index", INT)?.word(3) == 1;
        if is_signed && is_logical(base) && !cx.relaxes_logical_pointers() {
            let is_negative = index.def().signed_int().is_some_and(|value| value < 0);
            expect!(index, !is_negative, "chain-index", "an index that is not negative");
        }
        ty = indexed(ty, index)?;
    }
    expect!(i.result(), chain.is_untyped || result.pointee() == ty, "chain-result", "a pointer to {ty}");
    chain.element.map_or(Ok(()), |element| stepped(chain, element))
}

fn base_type(arg: Arg, chain: Chain) -> Check {
    let (cx, ty) = (arg.inst.cx, arg.as_type());
    expect!(arg, ty.exists() && !ty.is_pointer(), "chain-base-type", "a type that is no pointer");
    let mut source = chain.base.def();
    while source.op() == Op::CopyObject && source.arg(3).def().index() < source.index() {
        source = source.arg(3).def();
    }
    let held = if source.is_variable() { source.data_type() } else { cx.ty(0) };
    if held.exists() && (held.is_block_array() || ty.is_block_array()) {
        expect!(arg, held == ty, "chain-base-type", "{held}, as an array of blocks cannot be seen as another type");
    }
    Ok(())
}

fn stepped(chain: Chain, element: Arg) -> Check {
    let (i, base) = (element.inst, chain.base.ty());
    let (cx, class) = (i.cx, StorageClass(base.word(2)));
    element.must_be("chain-element", INT)?;
    let is_first = !chain.start().is_block() || element.int().is_none_or(|value| value == 0);
    expect!(element, is_first, "chain-element", "0, as {} is a block", chain.start());
    let is_laid_out = matches!(class, S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant)
        || class == S::Workgroup && cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR);
    if is_laid_out && cx.has(Capability::Shader) && i.op() != Op::InBoundsPtrAccessChain {
        let has_stride = base.is_decorated(Decoration::ArrayStride) || base.is_decorated(Decoration::ArrayStrideIdEXT);
        expect!(chain.base, has_stride, "chain-stride", "a pointer whose type has an ArrayStride");
    }
    chain.may_step()
}

fn raw_chain(i: Inst) -> Check {
    let (result, class, stride, mask) = (i.ty(), i.storage_class(), i.arg(4), i.arg(7));
    let is_buffer = matches!(class, Some(S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform));
    let wanted = "a typed StorageBuffer, PhysicalStorageBuffer or Uniform pointer";
    expect!(i.result(), result.op() == Op::TypePointer && is_buffer, "raw-chain-result", "{wanted}");
    let is_whole = matches!(result.pointee().op(), Op::TypeArray | Op::TypeMatrix | Op::TypeStruct);
    expect!(i.result(), !is_whole, "raw-chain-result", "a pointer to no array, matrix or structure");
    let is_fixed = stride.def().op() == Op::Constant && stride.ty().is(INT);
    expect!(stride, is_fixed, "raw-chain-operand", "an integer OpConstant");
    i.arg(5).must_be("raw-chain-operand", INT32)?;
    i.arg(6).must_be("raw-chain-operand", INT32)?;
    let [per_component, per_element] =
        [RawAccessChainOperands::RobustnessPerComponentNV, RawAccessChainOperands::RobustnessPerElementNV]
            .map(|bit| mask.word() & bit.0 != 0);
    ensure!(mask, !(per_component && per_element), "raw-chain-robustness", "the two kinds exclude each other");
    ensure!(mask, !per_element || stride.int() != Some(0), "raw-chain-robustness", "elements need a stride above 0");
    let has_bounds = class != Some(S::PhysicalStorageBuffer);
    ensure!(mask, has_bounds || mask.word() == 0, "raw-chain-robustness", "a physical pointer has no bounds to check");
    Ok(())
}

fn array_length(i: Inst) -> Check {
    i.result().must_be("array-length-result", UINT.bits(32 | 64))?;
    let is_untyped = i.op() == Op::UntypedArrayLengthKHR;
    let (pointer, member) = if is_untyped { (i.arg(4), i.arg(5)) } else { (i.arg(3), i.arg(4)) };
    let wanted = if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    expect!(pointer, pointer.ty().op() == wanted, "array-length-structure", "an {}", wanted.name());
    let ty = if is_untyped { i.arg(3).as_type() } else { pointer.ty().pointee() };
    let is_unsized = ty.members().next_back().is_some_and(|last| last.op() == Op::TypeRuntimeArray);
    expect!(i.arg(3), is_unsized, "array-length-structure", "a structure that ends in a runtime array");
    expect!(member, member.word() == ty.count() - 1, "array-length-member", "{}, the last member", ty.count() - 1);
    let is_uniform_block = pointer.ty().storage_class() == Some(S::Uniform) && ty.is_decorated(Decoration::Block);
    let code = "array-length-structure StandaloneSpirv-OpArrayLength-11805";
    ensure!(
        pointer,
        !is_uniform_block || !i.cx.is_vulkan(),
        code,
        "the length of a uniform block's array is not known"
    );
    Ok(())
}

fn comparison(i: Inst) -> Check {
    let (cx, first, second) = (i.cx, i.arg(3).ty(), i.arg(4).ty());
    i.result().must_be("pointer-comparison", if i.op() == Op::PtrDiff { INT } else { BOOL })?;
    expect!(i.arg(3), first.is_pointer(), "pointer-comparison", "a pointer");
    let is_untyped = [first, second].iter().any(|ty| ty.op() == Op::TypeUntypedPointerKHR);
    if is_untyped && i.op() != Op::PtrDiff {
        let is_alike = first.storage_class() == second.storage_class();
        expect!(i.arg(4), is_alike, "pointer-comparison", "a pointer in the storage class of {first}");
    } else {
        i.arg(4).must_have_type("pointer-comparison", first)?;
    }
    let class = StorageClass(first.word(2));
    if is_logical(first) {
        i.needs("pointer-comparison", "comparing logical pointers", &[Capability::VariablePointersStorageBuffer])?;
    }
    if cx.addressing_model == AddressingModel::Logical {
        let wanted =
            "a variable pointer, which needs VariablePointers, or VariablePointersStorageBuffer for that class";
        expect!(i.arg(3), may_vary(cx, class), "pointer-comparison", "{wanted}");
    }
    ensure!(
        i,
        class != S::PhysicalStorageBuffer,
        "pointer-comparison",
        "PhysicalStorageBuffer pointers do not compare"
    );
    Ok(())
}

fn buffer_pointer(i: Inst) -> Check {
    let is_buffer = matches!(i.storage_class(), Some(S::Uniform | S::StorageBuffer));
    expect!(i.result(), is_buffer, "buffer-pointer", "a Uniform or StorageBuffer pointer");
    let is_in_heap = i.cx.pointer_root(i.word(3)).heap() == Some(BuiltIn::ResourceHeapEXT);
    let is_allowed = i.arg(3).ty().op() == Op::TypeUntypedPointerKHR && is_in_heap;
    expect!(i.arg(3), is_allowed, "buffer-pointer", "an untyped pointer into ResourceHeapEXT");
    Ok(())
}
