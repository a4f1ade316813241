//! The form of the instructions that decorate, and decoration groups.

use kferry_spirv::grammar::Category;
use rustc_hash::FxHashSet;

use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::Decorate], decorate),
    (&[Op::DecorateId], decorate_id),
    (&[Op::MemberDecorate], member_decorate),
    (&[Op::MemberDecorateIdEXT], member_decorate_id),
    (&[Op::DecorationGroup], decoration_group),
    (&[Op::GroupDecorate], group_decorate),
    (&[Op::GroupMemberDecorate], group_member_decorate),
];

#[rustfmt::skip]
const NOT_FOR_MEMBERS: &[Decoration] = {
    use Decoration as D;
    &[
        D::SpecId, D::Block, D::BufferBlock, D::ArrayStride, D::ArrayStrideIdEXT, D::GLSLShared, D::GLSLPacked,
        D::CPacked, D::Aliased, D::Constant, D::Uniform, D::UniformId, D::SaturatedConversion, D::Index, D::Binding,
        D::DescriptorSet, D::FuncParamAttr, D::FPRoundingMode, D::FPFastMathMode, D::LinkageAttributes,
        D::NoContraction, D::InputAttachmentIndex, D::Alignment, D::MaxByteOffset, D::AlignmentId, D::MaxByteOffsetId,
        D::NoSignedWrap, D::NoUnsignedWrap, D::NonUniform, D::RestrictPointer, D::AliasedPointer, D::CounterBuffer,
    ]
};

const ONLY_FOR_MEMBERS: &[Decoration] =
    &[Decoration::RowMajor, Decoration::ColMajor, Decoration::MatrixStride, Decoration::OffsetIdEXT];

/// SPV_INTEL_function_variants gives the id of `ConditionalINTEL` in a plain `OpDecorate`.
fn takes_ids(kind: Decoration) -> bool {
    let parameters = OperandKind::Decoration.enumerants().get(kind.0).map_or(&[][..], |entry| entry.operands());
    kind != Decoration::ConditionalINTEL && parameters.iter().any(|operand| operand.kind().category() == Category::Id)
}

fn decorate(i: Inst) -> Check {
    let kind = Decoration(i.word(2));
    let is_glsl_layout = matches!(kind, Decoration::GLSLShared | Decoration::GLSLPacked);
    let code = "decoration-glsl-layout StandaloneSpirv-GLSLShared-04669";
    ensure!(i, !(is_glsl_layout && i.cx.is_vulkan()), code, "Vulkan has no {}", kind.name());
    ensure!(i, !takes_ids(kind), "decoration-opcode", "{} takes ids, so it needs OpDecorateId", kind.name());
    if kind == Decoration::FPFastMathMode {
        fast_math_mode(i, i.word(3))?;
    }
    not_member_only(i, kind)
}

/// A mask that allows transformations must allow their two simplest kinds.
pub fn fast_math_mode(i: Inst, mask: u32) -> Check {
    let implied = FPFastMathMode::AllowContract.0 | FPFastMathMode::AllowReassoc.0;
    let is_whole = mask & FPFastMathMode::AllowTransform.0 == 0 || mask & implied == implied;
    ensure!(i, is_whole, "fast-math-transform", "AllowTransform needs both AllowContract and AllowReassoc");
    Ok(())
}

fn not_member_only(i: Inst, kind: Decoration) -> Check {
    let is_misplaced = ONLY_FOR_MEMBERS.contains(&kind) && i.arg(1).def().op() != Op::DecorationGroup;
    ensure!(i, !is_misplaced, "decoration-member-only", "{} is only for members of structures", kind.name());
    Ok(())
}

fn decorate_id(i: Inst) -> Check {
    let (target, kind) = (i.arg(1), Decoration(i.word(2)));
    not_a_group(target)?;
    ensure!(i, takes_ids(kind), "decoration-opcode", "{} needs OpDecorate", kind.name());
    not_member_only(i, kind)?;
    if kind == Decoration::ArrayStrideIdEXT {
        let array = target.as_type();
        expect!(target, array.is_array() && holds_descriptors(array), "heap-layout-target", "an array of descriptors");
        i.arg(3).must_be("heap-layout-operand", INT32)?;
        ensure!(i, i.arg(3).int() != Some(0), "heap-stride-zero", "the stride of {array} is zero");
    }
    parameters_come_first(i, 3)
}

fn holds_descriptors(ty: Ty) -> bool {
    ty.holds(Holds::IMAGE_OR_SAMPLER | Holds::ACCELERATION_STRUCTURE | Holds::BUFFER_OR_TENSOR)
}

fn parameters_come_first(i: Inst, first: usize) -> Check {
    let target = i.arg(1).def();
    for parameter in i.args_from(first) {
        let is_earlier = parameter.def().index() < target.index();
        expect!(parameter, is_earlier, "decoration-operand-order", "an id that is defined before {target}");
    }
    Ok(())
}

fn member_decorate(i: Inst) -> Check {
    member_exists(i.arg(1), i.word(2))?;
    let kind = Decoration(i.word(3));
    ensure!(i, !NOT_FOR_MEMBERS.contains(&kind), "decoration-on-member", "{} is not for members", kind.name());
    Ok(())
}

fn member_decorate_id(i: Inst) -> Check {
    member_exists(i.arg(1), i.word(2))?;
    expect!(i.arg(3), Decoration(i.word(3)) == Decoration::OffsetIdEXT, "decoration-opcode", "OffsetIdEXT");
    expect!(i.arg(1), holds_descriptors(i.arg(1).as_type()), "heap-layout-target", "a structure with descriptors");
    i.arg(4).must_be("heap-layout-operand", INT32)?;
    parameters_come_first(i, 4)
}

fn member_exists(target: Arg, member: u32) -> Check {
    let ty = target.as_type();
    expect!(target, ty.is_struct(), "decoration-structure", "a structure type");
    let count = ty.count();
    ensure!(target.inst, member < count, "decoration-member-index", "{ty} has no member {member}: it has {count}");
    Ok(())
}

fn decoration_group(i: Inst) -> Check {
    let may_use = |user: Inst| {
        matches!(user.op(), Op::Name | Op::Decorate | Op::DecorateId | Op::GroupDecorate | Op::GroupMemberDecorate)
            || user.is_non_semantic()
    };
    match i.uses().find(|arg| !may_use(arg.inst)) {
        Some(arg) => Err(arg.fault("decoration-group-use", format_args!("{i} is a decoration group"))),
        None => Ok(()),
    }
}

fn is_a_group(group: Arg) -> Check {
    expect!(group, group.def().op() == Op::DecorationGroup, "decoration-group", "an OpDecorationGroup");
    Ok(())
}

fn not_a_group(target: Arg) -> Check {
    expect!(target, target.def().op() != Op::DecorationGroup, "decoration-of-group", "anything but a group");
    Ok(())
}

fn group_decorate(i: Inst) -> Check {
    is_a_group(i.arg(1))?;
    let mut seen = FxHashSet::default();
    for target in i.args_from(2) {
        not_a_group(target)?;
        ensure!(i, seen.insert(target.word()), "decoration-group-repeat", "{} is listed twice", target.def());
    }
    Ok(())
}

fn group_member_decorate(i: Inst) -> Check {
    is_a_group(i.arg(1))?;
    i.args_from(2).step_by(2).try_for_each(|target| member_exists(target, i.word(target.position() + 1)))
}
