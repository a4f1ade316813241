//! What each decoration may be applied to.

use crate::prelude::{Decoration as D, StorageClass as Class, *};
use crate::rules::operations::execution_scope;

pub fn check(cx: &Context) {
    for decor in cx.all_decorations() {
        let (site, target) = (cx.at(decor.source as usize), cx.def(decor.target));
        if target.exists() && target.op() != Op::DecorationGroup {
            cx.report(Applied { decor, site, target }.check());
        }
    }
}

#[derive(Clone, Copy)]
struct Applied<'c> {
    decor: &'c Decor<'c>,
    /// The instruction that states the decoration.
    site: Inst<'c>,
    target: Inst<'c>,
}

#[rustfmt::skip]
const WITH_LOCATIONS: &[Class] = &[
    Class::Input, Class::Output, Class::RayPayloadKHR, Class::IncomingRayPayloadKHR, Class::HitAttributeKHR,
    Class::CallableDataKHR, Class::IncomingCallableDataKHR, Class::ShaderRecordBufferKHR, Class::HitObjectAttributeNV,
    Class::HitObjectAttributeEXT, Class::TileImageEXT,
];

impl<'c> Applied<'c> {
    fn check(self) -> Check {
        // spirv-val lets a group put most decorations anywhere.
        if self.decor.member.is_none() && self.site.word(1) == self.decor.target {
            self.kind_of_target()?;
            if self.site.cx.is_vulkan() {
                self.vulkan_storage_class()?;
            }
        }
        self.meaning()
    }

    fn must(self, holds: bool, code: &'static str, wanted: impl std::fmt::Display) -> Check {
        let (kind, target) = (self.decor.kind, self.target);
        ensure!(self.site, holds, code, "{} is for {wanted}, not for {target}, an {}", kind.name(), target.name());
        Ok(())
    }

    fn is_memory_object(self) -> bool {
        let is_declaration = self.target.is_variable()
            || matches!(self.target.op(), Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT);
        is_declaration && self.target.ty().is_pointer()
    }

    fn kind_of_target(self) -> Check {
        let (cx, target, op) = (self.site.cx, self.target, self.target.op());
        let ty = cx.ty(self.decor.target);
        #[rustfmt::skip]
        let (holds, wanted) = match self.decor.kind {
            D::SpecId => (
                matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstantDataKHR),
                "scalar specialization constants",
            ),
            D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (ty.is_struct(), "structure types"),
            D::ArrayStride => (ty.is_array() || ty.is_pointer() || op == Op::TypeNodePayloadArrayAMDX, "array and pointer types"),
            D::UTFEncodedKHR => (ty.is_array() && ty.element().is(INT), "arrays of integers"),
            D::BuiltIn if BuiltIn(self.decor.value()) == BuiltIn::WorkgroupSize && cx.has(Capability::Shader) => {
                (target.is_constant(), "a constant, when it is a shader's WorkgroupSize")
            }
            D::BuiltIn | D::Invariant | D::Constant | D::Location | D::Index | D::Binding | D::DescriptorSet
            | D::InputAttachmentIndex => (target.is_variable(), "variables"),
            D::NoPerspective | D::Flat | D::Patch | D::Centroid | D::Sample | D::Restrict | D::Aliased | D::Volatile
            | D::Coherent | D::NonWritable | D::NonReadable | D::XfbBuffer | D::XfbStride | D::Component | D::Stream
            | D::RestrictPointer | D::AliasedPointer | D::PerPrimitiveEXT => {
                (self.is_memory_object(), "variables and pointer parameters")
            }
            D::CooperativeMatrixTransposeEXT => (
                matches!(op,
                    Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF | Op::UConvert | Op::SConvert
                    | Op::FConvert | Op::CooperativeMatrixConvertUseEXT
                ) && target.ty().is_cooperative_matrix(),
                "conversions of cooperative matrices",
            ),
            _ => return Ok(()),
        };
        self.must(holds, "decoration-target", wanted)
    }

    fn vulkan_storage_class(self) -> Check {
        let (code, classes): (_, &[Class]) = match self.decor.kind {
            D::Location | D::Component => ("decoration-class StandaloneSpirv-Location-06672", WITH_LOCATIONS),
            D::Index => ("decoration-class", &[Class::Output]),
            D::Binding | D::DescriptorSet => (
                "decoration-class StandaloneSpirv-DescriptorSet-06491",
                &[Class::Uniform, Class::UniformConstant, Class::StorageBuffer, Class::TileAttachmentQCOM],
            ),
            D::InputAttachmentIndex => {
                ("decoration-class StandaloneSpirv-InputAttachmentIndex-06678", &[Class::UniformConstant])
            }
            D::Flat | D::NoPerspective | D::Centroid | D::Sample => {
                ("decoration-class StandaloneSpirv-Flat-04670", &[Class::Input, Class::Output])
            }
            D::PerVertexKHR => ("decoration-class StandaloneSpirv-PerVertexKHR-06777", &[Class::Input]),
            _ => return Ok(()),
        };
        self.in_class(code, classes)
    }

    fn in_class(self, code: &'static str, classes: &[Class]) -> Check {
        let (kind, target, class) = (self.decor.kind, self.target, self.target.storage_class());
        // Blaming the decoration keeps this apart from the variable's own faults.
        ensure!(
            self.site.arg(2),
            class.is_some_and(|class| classes.contains(&class)),
            code,
            "{} is for the storage class {}, but {target} is in {}",
            kind.name(),
            one_of(classes.iter().map(|class| class.name())),
            class.map_or("none", Named::name)
        );
        Ok(())
    }

    /// The rules that hold for members and through groups as well.
    fn meaning(self) -> Check {
        let (cx, target, is_member) = (self.site.cx, self.target, self.decor.member.is_some());
        let ty = cx.ty(self.decor.target);
        match self.decor.kind {
            D::Block | D::BufferBlock => self.must(ty.is_struct(), "decoration-target", "structure types"),
            D::Location => {
                self.must(is_member || target.op() == Op::Variable, "decoration-target", "typed variables and members")
            }
            D::RelaxedPrecision => self.must(is_member || !ty.exists(), "decoration-target", "values and members"),
            D::Component => self.component(),
            D::NonWritable | D::NonReadable if !is_member => self.access(),
            D::Uniform | D::UniformId => self.uniform(),
            D::NoSignedWrap | D::NoUnsignedWrap => {
                let may_wrap = matches!(
                    target.op(),
                    Op::IAdd
                        | Op::ISub
                        | Op::IMul
                        | Op::ShiftLeftLogical
                        | Op::SNegate
                        | Op::ExtInst
                        | Op::ExtInstWithForwardRefsKHR
                );
                self.must(may_wrap, "decoration-target", "integer arithmetic that can wrap")
            }
            D::FPRoundingMode if cx.has(Capability::Shader) => self.shader_rounding(),
            D::FPRoundingMode if cx.has(Capability::Kernel) => self.kernel_rounding(),
            D::Coherent | D::Volatile if cx.memory_model == MemoryModel::Vulkan => {
                let (code, name) = ("decoration-memory-model", self.decor.kind.name());
                Err(self
                    .site
                    .fault(code, format_args!("the Vulkan memory model has memory operands in place of {name}")))
            }
            _ => Ok(()),
        }
    }

    fn component(self) -> Check {
        let (cx, site, first) = (self.site.cx, self.site, self.decor.value());
        let ty = match self.decor.member {
            Some(member) => cx.ty(self.decor.target).member(member as usize),
            None => {
                self.must(self.is_memory_object(), "decoration-target", "variables and pointer parameters")?;
                if self.target.is_variable() {
                    self.in_class("decoration-class", &[Class::Input, Class::Output])?;
                }
                if self.target.is_variable() { self.target.data_type() } else { self.target.ty().pointee() }
            }
        };
        if !cx.is_vulkan() {
            return Ok(());
        }
        let ty = if ty.holds(Holds::RUNTIME_ARRAY) { ty } else { ty.without_arrays() };
        let code = "component-type StandaloneSpirv-Component-10583";
        ensure!(
            site,
            ty.is(NUMBER.or_vector()),
            code,
            "Component is for numbers, vectors and arrays of them, not {ty}"
        );
        ensure!(site, first <= 3, "component-range StandaloneSpirv-Component-04920", "Component {first} is above 3");
        let (code, needed) = match ty.width() {
            16 | 32 => ("component-range StandaloneSpirv-Component-04921", ty.count()),
            64 => {
                let code = "component-type StandaloneSpirv-Component-07703";
                ensure!(site, ty.count() <= 2, code, "{ty} takes more than one location, so it can have no Component");
                let code = "component-range StandaloneSpirv-Component-04923";
                ensure!(site, first % 2 == 0, code, "the 64-bit {ty} must start at component 0 or 2, not {first}");
                ("component-range StandaloneSpirv-Component-04922", ty.count() * 2)
            }
            _ => return Ok(()),
        };
        ensure!(
            site,
            needed <= 4 - first,
            code,
            "{ty} takes {needed} components, which from {first} on pass the fourth"
        );
        Ok(())
    }

    /// `NonWritable` and `NonReadable`.
    fn access(self) -> Check {
        let (cx, target, is_read_only) = (self.site.cx, self.target, self.decor.kind == D::NonWritable);
        self.must(self.is_memory_object(), "decoration-target", "variables and pointer parameters")?;
        let pointee = target.ty().pointee();
        let held = pointee.without_array();
        let is_untyped = target.ty().op() == Op::TypeUntypedPointerKHR;
        let may_be_local = is_read_only && (cx.is_at_least(4) || cx.options.before_hlsl_legalization);
        let is_allowed = match (target.op(), target.storage_class().unwrap_or(Class::Generic)) {
            (Op::RawAccessChainNV, _) => true,
            (Op::BufferPointerEXT, class) => !(is_read_only && class == Class::Uniform),
            (_, Class::Function | Class::Private) if may_be_local && target.is_variable() => true,
            (_, Class::Uniform) => is_untyped || held.is_decorated(D::Block) || held.is_decorated(D::BufferBlock),
            (_, Class::StorageBuffer) => is_untyped || held.is_decorated(D::Block),
            (_, Class::UniformConstant | Class::TileAttachmentQCOM) => {
                held.op() == Op::TypeTensorARM || held.op() == Op::TypeImage && held.word(7) == 2
            }
            _ => false,
        };
        let wanted = if may_be_local {
            "buffers, storage images, tensors, and Private and Function variables"
        } else {
            "buffers, storage images and tensors"
        };
        self.must(is_allowed, "decoration-access", wanted)
    }

    fn uniform(self) -> Check {
        let ty = self.target.ty();
        self.must(ty.exists() && !ty.is_void(), "decoration-target", "values")?;
        if self.site.op() == Op::DecorateId { execution_scope(self.site.arg(3)) } else { Ok(()) }
    }

    /// Section 2.16.2: a shader may choose the rounding only where it narrows a float to store it.
    fn shader_rounding(self) -> Check {
        let (cx, site, target) = (self.site.cx, self.site, self.target);
        self.must(target.op() == Op::FConvert, "decoration-target", "OpFConvert in a shader")?;
        let is_common = matches!(FPRoundingMode(self.decor.value()), FPRoundingMode::RTE | FPRoundingMode::RTZ);
        let code = "rounding-mode StandaloneSpirv-FPRoundingMode-04675";
        ensure!(site, is_common || !cx.is_vulkan(), code, "Vulkan rounds only with RTE or RTZ");
        for arg in target.uses() {
            let user = arg.inst;
            if user.function().is_none() || user.op() == Op::FConvert || user.is_non_semantic() {
                continue;
            }
            let pointer = user.arg(1).ty();
            #[rustfmt::skip]
            let is_visible = matches!(pointer.storage_class(), Some(
                Class::StorageBuffer | Class::PhysicalStorageBuffer | Class::Uniform | Class::PushConstant
                | Class::Input | Class::Output));
            let is_store = user.op() == Op::Store && arg.position() == 2;
            ensure!(
                user,
                is_store && is_visible && pointer.pointee().is(FLOAT.bits(16).or_vector()),
                "rounding-use",
                "{target} has an FPRoundingMode, so it may only be stored, as 16-bit floats, to a buffer or an output"
            );
        }
        Ok(())
    }

    fn kernel_rounding(self) -> Check {
        let (cx, target) = (self.site.cx, self.target);
        let is_conversion =
            matches!(target.op(), Op::FConvert | Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF);
        let is_divide_or_root = target.op() == Op::FDiv || target.extended().is_some() && target.name() == "sqrt";
        let is_allowed = is_conversion || is_divide_or_root && cx.has(Capability::RoundedDivideSqrtINTEL);
        self.must(is_allowed, "decoration-target", "conversions to or from floats")
    }
}
