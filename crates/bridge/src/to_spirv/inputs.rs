//! SPIR-V's built-in variables, which LLVM IR reads as `__spirv_BuiltInNAME`: a variable, or a function.

use kferry_ir::Id;
use kferry_llvm::TypeId;
use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::{BuiltIn, Capability, Op};

use super::legal::Shape;
use super::{Result, Translator};

/// The built-in that a variable of this name stands for.
pub fn built_in_variable(name: &[u8]) -> Option<BuiltIn> {
    built_in_named(name.strip_prefix(b"__spirv_BuiltIn")?)
}

pub fn built_in_named(name: &[u8]) -> Option<BuiltIn> {
    OperandKind::BuiltIn.enumerants().named(name).map(|entry| BuiltIn(entry.number()))
}

impl Translator<'_> {
    /// `lane` is a number, or the index that the call computes.
    pub(super) fn read_built_in(&mut self, built_in: BuiltIn, lane: Option<Id>, ty: TypeId) -> Result<Id> {
        use BuiltIn as B;
        let size = self.code.address_shape();
        let shape = match built_in {
            B::NumWorkgroups
            | B::WorkgroupSize
            | B::WorkgroupId
            | B::LocalInvocationId
            | B::GlobalInvocationId
            | B::GlobalSize
            | B::EnqueuedWorkgroupSize
            | B::GlobalOffset => Shape { lanes: 3, ..size },
            B::GlobalLinearId | B::LocalInvocationIndex => size,
            B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
                self.code.require(Capability::GroupNonUniformBallot);
                Shape { lanes: 4, ..Shape::int(32) }
            }
            _ => Shape::int(32),
        };
        let stored = self.code.type_for(shape);
        let variable = self.code.built_in(built_in, stored);
        let all = self.code.value(Op::Load, stored, &[variable]);
        let value = match lane.filter(|_| shape.lanes > 1).map(|lane| (lane, self.code.constant_bits(lane))) {
            None => all,
            Some((_, Some(known))) if known < shape.lanes.into() => self.code.extract(all, known as u32),
            Some((lane, _)) => {
                self.code.apply(Op::VectorExtractDynamic, shape.scalar(), [shape.of(all), size.of(lane)]).id
            }
        };
        self.result_as(value, ty)
    }
}
