//! Built-in variables, each of which is a function in OpenCL C.

use kferry_llvm::{CastOp, TypeId};
use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::BuiltIn;

use super::Signs;
use crate::to_llvm::{Builtins, Translated, Translator, unsupported};

fn function_for(built_in: BuiltIn) -> Option<&'static str> {
    Some(match built_in {
        BuiltIn::WorkDim => "get_work_dim",
        BuiltIn::GlobalSize => "get_global_size",
        BuiltIn::GlobalInvocationId => "get_global_id",
        BuiltIn::GlobalOffset => "get_global_offset",
        BuiltIn::GlobalLinearId => "get_global_linear_id",
        BuiltIn::WorkgroupSize => "get_local_size",
        BuiltIn::EnqueuedWorkgroupSize => "get_enqueued_local_size",
        BuiltIn::LocalInvocationId => "get_local_id",
        BuiltIn::LocalInvocationIndex => "get_local_linear_id",
        BuiltIn::NumWorkgroups => "get_num_groups",
        BuiltIn::WorkgroupId => "get_group_id",
        BuiltIn::SubgroupSize => "get_sub_group_size",
        BuiltIn::SubgroupMaxSize => "get_max_sub_group_size",
        BuiltIn::NumSubgroups => "get_num_sub_groups",
        BuiltIn::NumEnqueuedSubgroups => "get_enqueued_num_sub_groups",
        BuiltIn::SubgroupId => "get_sub_group_id",
        BuiltIn::SubgroupLocalInvocationId => "get_sub_group_local_id",
        BuiltIn::SubgroupEqMask => "get_sub_group_eq_mask",
        BuiltIn::SubgroupGeMask => "get_sub_group_ge_mask",
        BuiltIn::SubgroupGtMask => "get_sub_group_gt_mask",
        BuiltIn::SubgroupLeMask => "get_sub_group_le_mask",
        BuiltIn::SubgroupLtMask => "get_sub_group_lt_mask",
        _ => return None,
    })
}

impl Translator<'_> {
    /// One of three lanes is asked for by dimension.
    pub(in crate::to_llvm) fn built_in_variable(&mut self, built_in: u32, ty: TypeId) -> Translated {
        if self.out.types.lanes(ty) != Some(3) {
            return self.ask_for(built_in, ty, None);
        }
        let lane = self.out.types.scalar(ty);
        let lanes = (0..3).map(|dimension| self.ask_for(built_in, lane, Some(dimension)));
        let lanes = lanes.collect::<Translated<Vec<_>>>()?;
        Ok(self.join(ty, &lanes))
    }

    fn ask_for(&mut self, built_in: u32, ty: TypeId, dimension: Option<u32>) -> Translated {
        let name = OperandKind::BuiltIn.enumerants().get(built_in).map_or("?", |entry| entry.name());
        let dimension = dimension.map(|dimension| self.i32(dimension));
        if self.builtins == Builtins::Spirv {
            return Ok(self.call_friendly(&format!("BuiltIn{name}"), ty, dimension.as_slice(), Signs::SIGNED));
        }
        if let Some(function) = function_for(BuiltIn(built_in)).filter(|_| self.out.types.int_bits(ty).is_some()) {
            let answer = self.call_opencl(function, dimension.as_slice(), Signs::UNSIGNED)?;
            if self.lanes_of(answer) == self.out.types.lanes(ty) {
                return Ok(self.resize(CastOp::ZExt, answer, ty));
            }
        }
        unsupported(format_args!("the built-in variable {name}, as a `{}`,", self.type_name(ty)))
    }
}
