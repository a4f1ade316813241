//! Removes the capabilities that nothing needs, and the extensions that only they needed.
//!
//! The grammar tells what opcodes and enumerants need, but many capabilities also allow things that it does not
//! list. So only those in [`TRIMMED`] can go, for which this file has all the other rules.

use std::collections::BTreeSet;

use Capability as C;
use kferry_spirv::Version;
use kferry_spirv::grammar::{Category, Entry, OperandKind};
use kferry_spirv::spec::{Dim, ImageFormat, Scope};

use crate::jobs::prelude::*;

#[rustfmt::skip]
const TRIMMED: &[Capability] = &[
    C::Float16, C::Float64, C::Int8, C::Int16, C::Int64,
    C::StorageBuffer16BitAccess, C::UniformAndStorageBuffer16BitAccess, C::StoragePushConstant16,
    C::StorageInputOutput16, C::StorageBuffer8BitAccess, C::UniformAndStorageBuffer8BitAccess, C::StoragePushConstant8,
    C::Geometry, C::Tessellation, C::DrawParameters, C::DemoteToHelperInvocation, C::DerivativeControl,
    C::InterpolationFunction, C::ComputeDerivativeGroupQuadsKHR, C::ComputeDerivativeGroupLinearKHR,
    C::MinLod, C::ImageMSArray, C::ImageQuery, C::StorageImageReadWithoutFormat, C::StorageImageWriteWithoutFormat,
    C::Groups, C::GroupNonUniform, C::GroupNonUniformVote, C::GroupNonUniformArithmetic, C::GroupNonUniformBallot,
    C::GroupNonUniformShuffle, C::GroupNonUniformShuffleRelative, C::GroupNonUniformClustered, C::GroupNonUniformQuad,
    C::GroupNonUniformPartitionedEXT, C::QuadControlKHR,
    C::RayQueryKHR, C::RayTracingKHR, C::RayTraversalPrimitiveCullingKHR, C::ShaderClockKHR,
    C::VulkanMemoryModelDeviceScope, C::PhysicalStorageBufferAddresses,
    C::FragmentShaderSampleInterlockEXT, C::FragmentShaderPixelInterlockEXT, C::FragmentShaderShadingRateInterlockEXT,
];

pub fn run(module: &mut Module) -> Outcome {
    // The IR does not keep which kind each operand is of, and the view of words does.
    let words = module.to_words()?;
    let view = kferry_spirv::Module::parse(&words)?;
    let is_conditional = |&inst: &Inst| module.op(inst) != Op::Capability;
    if view.unknowns().len() > 0 || module.section(Section::Capabilities).iter().any(is_conditional) {
        return Ok(());
    }
    let declared = module.section(Section::Capabilities).iter().map(|&inst| Capability(module.operands(inst)[0]));
    let mut needs = Needs {
        version: module.version,
        declared: declared.collect(),
        needed: BTreeSet::new(),
        extensions: BTreeSet::new(),
        stored: 0,
    };
    needs.of_grammar(module, &view);
    needs.of_numbers(module);
    needs.of_images(module);
    // Ray flags are values, so any ray may be culled.
    if needs.needed.contains(&C::RayQueryKHR) || needs.needed.contains(&C::RayTracingKHR) {
        needs.needed.insert(C::RayTraversalPrimitiveCullingKHR);
    }

    let is_kept = |capability: &Capability| !TRIMMED.contains(capability) || needs.needed.contains(capability);
    let kept: Vec<Capability> = implied_by(needs.declared.iter().copied()).into_iter().filter(is_kept).collect();
    module.remove_from(Section::Capabilities, |module, inst| !is_kept(&Capability(module.operands(inst)[0])));
    // One that was only implied must now be stated. The later ones imply the earlier.
    kept.iter().rev().for_each(|&capability| module.add_capability(capability));

    kept.iter().copied().filter_map(entry_of).for_each(|entry| needs.extensions_of(entry));
    for name in TRIMMED.iter().copied().filter_map(entry_of).flat_map(Entry::extensions) {
        let is_imported =
            module.section(Section::Imports).iter().any(|&inst| *module.string_at(inst, 0) == *name.as_bytes());
        if !needs.extensions.contains(name) && !is_imported {
            module.remove_extension(name);
        }
    }
    Ok(())
}

fn entry_of(capability: Capability) -> Option<&'static Entry> {
    OperandKind::Capability.enumerants().get(capability.0)
}

/// They are among what they imply.
fn implied_by(capabilities: impl Iterator<Item = Capability>) -> BTreeSet<Capability> {
    let (mut all, mut pending) = (BTreeSet::new(), capabilities.collect::<Vec<_>>());
    while let Some(capability) = pending.pop() {
        if all.insert(capability) {
            pending.extend(entry_of(capability).into_iter().flat_map(Entry::capabilities));
        }
    }
    all
}

struct Needs {
    version: Version,
    declared: BTreeSet<Capability>,
    /// It may have some that the module lacks.
    needed: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    /// The widths that a needed and declared storage capability allows.
    stored: u32,
}

impl Needs {
    /// Which of several is the right one depends on the stage or on the operands, so all that are declared stay.
    fn any_of(&mut self, choices: &[Capability]) {
        let is_any_declared = choices.iter().any(|choice| self.declared.contains(choice));
        self.needed.extend(choices.iter().filter(|choice| !is_any_declared || self.declared.contains(choice)));
    }

    /// An extension is not needed for what a later version took into the core.
    fn extensions_of(&mut self, entry: &'static Entry) {
        if !entry.first_version().is_some_and(|first| first.minor() > 0 && first <= self.version) {
            self.extensions.extend(entry.extensions());
        }
    }

    fn entry(&mut self, entry: Option<&'static Entry>) {
        if let Some(entry) = entry {
            self.any_of(entry.capabilities());
            self.extensions_of(entry);
        }
    }

    fn of_grammar(&mut self, module: &Module, view: &kferry_spirv::Module) {
        for instruction in view.instructions() {
            match (instruction.opcode(), instruction.words()) {
                (Op::Capability, _) => continue,
                // The execution mode tells which kind of interlock it is.
                (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => continue,
                (Op::ExtInst, &[_, _, _, set, number, ..]) => {
                    self.entry(view.imported_set(set).and_then(|set| set.instructions().get(number)));
                }
                (op, _) => self.entry(op.entry()),
            }
            for operand in instruction.operands() {
                let (kind, word) = (operand.kind(), operand.word());
                match kind.category() {
                    Category::ValueEnum => self.entry(kind.enumerants().get(word)),
                    Category::BitEnum => {
                        let bits = (0..32).map(|shift| word & 1 << shift).filter(|&bit| bit != 0);
                        bits.for_each(|bit| self.entry(kind.enumerants().get(bit)));
                    }
                    _ if kind == OperandKind::IdScope
                        && constant_index(module, word).is_none_or(|scope| scope == Scope::Device.0) =>
                    {
                        self.any_of(&[C::VulkanMemoryModelDeviceScope]);
                    }
                    _ => {}
                }
            }
        }
    }

    fn of_numbers(&mut self, module: &Module) {
        // The widths in a type, which are powers of two, as one mask.
        let widths = ByType::new(module, |widths, ty| match module.made_by(ty) {
            (Op::TypeInt | Op::TypeFloat, &[width, ..]) => width,
            _ => widths.of_parts(module, ty).fold(0, |all, part| all | part),
        });
        let (mut declared, mut only_stored) = (0, 0);
        for &inst in module.section(Section::Globals) {
            let (arithmetic, width) = match (module.op(inst), module.operands(inst)) {
                (Op::TypeFloat, &[16]) => (C::Float16, 16),
                (Op::TypeFloat, &[64]) => (C::Float64, 64),
                (Op::TypeInt, &[8, _]) => (C::Int8, 8),
                (Op::TypeInt, &[16, _]) => (C::Int16, 16),
                (Op::TypeInt, &[64, _]) => (C::Int64, 64),
                // A variable tells which kind of block it is.
                (Op::TypePointer, &[class, pointee]) if class != StorageClass::Uniform.0 => {
                    self.of_storage(StorageClass(class), widths.of(pointee));
                    continue;
                }
                _ => continue,
            };
            self.any_of(&[arithmetic]);
            declared |= width;
            only_stored |= if module.has_capability(arithmetic) { 0 } else { width };
        }
        for variable in global_variables(module).into_iter().filter(|variable| variable.class == StorageClass::Uniform)
        {
            let is_storage = module.has_decoration(module.without_arrays(variable.ty), Decoration::BufferBlock);
            // For 8 bits, the class counts and not the kind of block.
            self.of_storage(variable.class, widths.of(variable.ty) & if is_storage { 8 } else { 8 | 16 });
            self.of_storage(StorageClass::StorageBuffer, widths.of(variable.ty));
        }
        // An untyped pointer may point to any type, and a storage capability may be all that allows one to be declared.
        let unplaced = if module.has_capability(C::UntypedPointersKHR) { declared } else { only_stored & !self.stored };
        for class in
            [StorageClass::StorageBuffer, StorageClass::Uniform, StorageClass::PushConstant, StorageClass::Input]
        {
            self.of_storage(class, unplaced);
        }
    }

    fn of_storage(&mut self, class: StorageClass, widths: u32) {
        use StorageClass as S;
        let (for_8, for_16) = match class {
            S::StorageBuffer | S::PhysicalStorageBuffer | S::ShaderRecordBufferKHR => {
                (Some(C::StorageBuffer8BitAccess), C::StorageBuffer16BitAccess)
            }
            S::Uniform => (Some(C::UniformAndStorageBuffer8BitAccess), C::UniformAndStorageBuffer16BitAccess),
            S::PushConstant => (Some(C::StoragePushConstant8), C::StoragePushConstant16),
            S::Input | S::Output => (None, C::StorageInputOutput16),
            _ => return,
        };
        for (capability, width) in for_8.map(|capability| (capability, 8)).into_iter().chain([(for_16, 16)]) {
            if widths & width != 0 {
                self.needed.insert(capability);
                self.stored |= if self.declared.contains(&capability) { width } else { 0 };
            }
        }
    }

    fn of_images(&mut self, module: &Module) {
        let lacks_format = |inst| {
            let image = module.made_by(module.type_of(module.operands(inst)[0])).1;
            image.get(6) == Some(&ImageFormat::Unknown.0) && image[1] != Dim::SubpassData.0
        };
        self.needed.extend(module.instructions().filter_map(|inst| match (module.op(inst), module.operands(inst)) {
            // Arrayed, multisampled, and not known to be sampled.
            (Op::TypeImage, &[_, _, _, 1, 1, 0 | 2, ..]) => Some(C::ImageMSArray),
            (Op::ImageRead | Op::ImageSparseRead, _) if lacks_format(inst) => Some(C::StorageImageReadWithoutFormat),
            (Op::ImageWrite, _) if lacks_format(inst) => Some(C::StorageImageWriteWithoutFormat),
            _ => None,
        }));
    }
}
