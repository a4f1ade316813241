//! Where differences between invocations come from, and which instructions need there to be none.

use kferry_ir::{Id, Inst, Module, Section};
use kferry_spirv::grammar::{Class, OperandKind};
use kferry_spirv::spec::{BuiltIn, Decoration, ExecutionMode, GroupOperation, Op, Scope, StorageClass};

use super::code::Code;
use super::places::Path;

/// The invocations that must run an instruction together.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// The four neighbours between which a derivative is taken.
    Quad,
    Workgroup,
}

/// What is known of a result, whatever its operands.
pub enum Agreement {
    Same,
    Differs(&'static str),
    AsOperands,
}

/// One bit for each dimension in which a workgroup may have several invocations.
pub type Dimensions = u8;
const ALL_DIMENSIONS: Dimensions = 0b111;

fn class_of(op: Op) -> Option<Class> {
    op.entry()?.class()
}

/// The first operand, if it is a constant. For barriers and group operations, that is their scope.
fn scope(module: &Module, inst: Inst) -> Option<Scope> {
    Some(Scope(module.constant_bits(*module.operands(inst).first()?)? as u32))
}

impl Group {
    /// What to say of an instruction that the whole group must run, if it may not.
    #[rustfmt::skip]
    pub fn complaint(self, module: &Module, inst: Inst) -> Option<&'static str> {
        let op = module.op(inst);
        if self == Self::Quad {
            let chooses_level = matches!(op,
                Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjImplicitLod
                | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleImplicitLod
                | Op::ImageSparseSampleDrefImplicitLod | Op::ImageSparseSampleProjImplicitLod
                | Op::ImageSparseSampleProjDrefImplicitLod | Op::ImageQueryLod);
            let takes_derivative = chooses_level || class_of(op) == Some(Class::Derivative);
            return takes_derivative.then_some("derivative with divergent control flow");
        }
        let complaint = match op {
            Op::ControlBarrier => "barrier with divergent control flow",
            _ if class_of(op) == Some(Class::Group) => "workgroup operation with divergent control flow",
            _ => return None,
        };
        (scope(module, inst) == Some(Scope::Workgroup)).then_some(complaint)
    }

    #[rustfmt::skip]
    pub fn agreement(self, code: &Code, inst: Inst) -> Agreement {
        let (module, op) = (code.module, code.module.op(inst));
        let is_quad = self == Self::Quad;
        let spans_group = || scope(module, inst).is_some_and(|scope| scope == Scope::Workgroup || is_quad);
        let operation = || {
            let mut operands = code.view.instruction(inst.index()).operands();
            operands.find(|operand| operand.kind() == OperandKind::GroupOperation).map(|found| GroupOperation(found.word()))
        };
        match op {
            _ if is_quad && module.has_decoration(module.result(inst), Decoration::Uniform) => Agreement::Same,
            Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR
            | Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupAllKHR | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR | Op::SubgroupReadInvocationKHR if is_quad => Agreement::Same,
            Op::GroupAll | Op::GroupAny | Op::GroupBroadcast | Op::GroupNonUniformAll | Op::GroupNonUniformAny
            | Op::GroupNonUniformAllEqual | Op::GroupNonUniformBroadcast | Op::GroupNonUniformBroadcastFirst
            | Op::GroupNonUniformBallot if spans_group() => Agreement::Same,
            Op::GroupNonUniformElect | Op::GroupNonUniformInverseBallot | Op::IsHelperInvocationEXT | Op::ReadClockKHR => {
                Agreement::Differs("each invocation gets a result of its own")
            }
            Op::ImageRead | Op::ImageSparseRead if is_quad => Agreement::Differs("each fragment may read another texel"),
            _ if class_of(op) == Some(Class::Atomic) => Agreement::Differs("each invocation finds another value there"),
            _ => match operation() {
                Some(GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan) => {
                    Agreement::Differs("a scan gives each invocation another result")
                }
                Some(GroupOperation::Reduce) if spans_group() && op != Op::GroupNonUniformBallotBitCount => Agreement::Same,
                _ => Agreement::AsOperands,
            },
        }
    }

    /// Why invocations that read one address may find different values. `variable` is 0 if it is not known.
    pub fn memory_difference(
        self,
        module: &Module,
        class: StorageClass,
        variable: Id,
        path: Path,
        wide: Dimensions,
    ) -> Option<&'static str> {
        let pointee = module.target(variable).map_or(0, |target| target.1);
        let decoration = |wanted| {
            let block = if module.made_by(pointee).0 == Op::TypeStruct { 0 } else { 1 };
            let structure = if block == 0 { pointee } else { module.part_type(pointee, 0).unwrap_or(0) };
            let member = path.get(block).copied().unwrap_or(0);
            module.decoration(variable, wanted).or_else(|| module.member_decoration(structure, member, wanted))
        };
        let has = |wanted| decoration(wanted).is_some();
        let is_old_buffer = || {
            let element = module.part_type(pointee, 0).unwrap_or(0);
            [pointee, element].iter().any(|&block| module.has_decoration(block, Decoration::BufferBlock))
        };
        match class {
            StorageClass::Input => {
                let built_in = decoration(Decoration::BuiltIn).and_then(|operands| operands.first());
                let is_same = built_in.is_some_and(|&built_in| self.shares(BuiltIn(built_in), path, wide))
                    || (self == Self::Quad && (has(Decoration::Flat) || has(Decoration::PerPrimitiveEXT)));
                (!is_same).then_some("each invocation has its own input")
            }
            StorageClass::Output if self == Self::Quad => Some("each invocation has its own output"),
            // Unless there is a race, a workgroup's invocations agree on what is in memory. Fragments have no barrier.
            _ if self == Self::Workgroup || has(Decoration::NonWritable) => None,
            StorageClass::Uniform if !is_old_buffer() => None,
            StorageClass::UniformConstant | StorageClass::PushConstant => None,
            _ => Some("other invocations may be writing that memory"),
        }
    }

    #[rustfmt::skip]
    fn shares(self, built_in: BuiltIn, path: Path, wide: Dimensions) -> bool {
        use BuiltIn as B;
        match built_in {
            B::NumWorkgroups | B::WorkgroupSize | B::WorkgroupId | B::WorkDim | B::GlobalSize | B::EnqueuedWorkgroupSize
            | B::GlobalOffset | B::SubgroupSize | B::SubgroupMaxSize | B::NumSubgroups | B::NumEnqueuedSubgroups
            | B::DrawIndex | B::DeviceIndex | B::ViewIndex | B::PatchVertices | B::PrimitiveId => true,
            B::FrontFacing | B::Layer | B::ViewportIndex | B::SubgroupId => self == Self::Quad,
            B::LocalInvocationId | B::GlobalInvocationId | B::LocalInvocationIndex | B::GlobalLinearId => {
                wide & path.first().map_or(ALL_DIMENSIONS, |&dimension| 1 << dimension.min(3)) == 0
            }
            _ => false,
        }
    }
}

/// For each function, the dimensions in which the workgroups that run it may be wider than 1.
pub fn wide_dimensions(code: &Code) -> Vec<Dimensions> {
    let module = code.module;
    let bits = |sizes: &[u32], size_of: &dyn Fn(u32) -> Option<u64>| {
        let narrow = sizes.iter().zip(0..3).filter(|(size, _)| size_of(**size) == Some(1));
        narrow.fold(ALL_DIMENSIONS, |wide, (_, dimension)| wide & !(1 << dimension))
    };
    let by_id = |id| module.constant_bits(id);
    let mut sizes = vec![ALL_DIMENSIONS; module.functions.len()];
    for &inst in module.section(Section::ExecutionModes) {
        let [function, mode, operands @ ..] = module.operands(inst) else { continue };
        let Some(place) = code.function_at(*function) else { continue };
        match ExecutionMode(*mode) {
            ExecutionMode::LocalSize => sizes[place as usize] = bits(operands, &|size| Some(size.into())),
            ExecutionMode::LocalSizeId => sizes[place as usize] = bits(operands, &by_id),
            _ => {}
        }
    }
    for &inst in module.section(Section::Annotations) {
        let (op, parts) = module.made_by(module.described_by(inst).unwrap_or(0));
        if module.stated_by(inst) == (Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.0]) && op != Op::Variable {
            sizes.fill(bits(parts, &by_id));
        }
    }
    let calls = module.call_graph();
    let mut wide =
        Vec::from_iter(code.bodies.iter().zip(sizes).map(|(body, own)| if body.callers.is_empty() { own } else { 0 }));
    for caller in calls.postorder(0..wide.len() as u32).into_iter().rev() {
        calls.successors(caller).iter().for_each(|&callee| wide[callee as usize] |= wide[caller as usize]);
    }
    wide
}
