//! Under Vulkan: which types need an explicit layout, and which may have none.

mod measure;
mod placement;

use measure::Alignment;
use placement::Placement;

use super::resources::is_heap;
use crate::prelude::{Decoration as D, StorageClass as Class, *};

pub fn check(cx: &Context) {
    if !cx.is_vulkan() {
        return;
    }
    let (mut placement, decorated) = (Placement::new(cx), layout_decorations(cx));
    for variable in cx.variables() {
        let (Some(class), ty) = (variable.storage_class(), variable.data_type()) else { continue };
        let block = ty.without_array();
        match class {
            Class::Uniform | Class::StorageBuffer | Class::PushConstant if block.is_struct() => {
                placement.check(variable, block, class, alignment(block, class));
            }
            Class::Workgroup if ty.is_decorated(D::Block) => placement.check(variable, ty, class, alignment(ty, class)),
            Class::Workgroup if variable.op() == Op::UntypedVariableKHR && !block.is_block() => {
                let message = format_args!("{variable} is untyped and in Workgroup, so it must hold a Block");
                cx.report(Err(variable.fault("workgroup-block StandaloneSpirv-None-10684", message)));
            }
            Class::Function | Class::Private if !cx.is_at_least(5) => {}
            Class::Workgroup | Class::Function | Class::Private | Class::UniformConstant if !is_heap(variable) => {
                cx.report(has_no_layout(variable, class, decorated[ty.slot()]));
            }
            _ => {}
        }
    }
    if cx.has_any(&[Capability::UntypedPointersKHR, Capability::PhysicalStorageBufferAddresses]) {
        for i in cx.instructions() {
            if let Some((ty, class)) = interpreted(i) {
                placement.check(i, ty, class, alignment(ty, class));
            }
        }
    }
}

/// The type as which an instruction takes memory that has none of its own.
fn interpreted(i: Inst<'_>) -> Option<(Ty<'_>, Class)> {
    if i.ty().op() == Op::TypePointer && i.storage_class() == Some(Class::PhysicalStorageBuffer) {
        return Some((i.ty().pointee(), Class::PhysicalStorageBuffer));
    }
    let (ty, pointer) = match i.op() {
        Op::BufferPointerEXT => return Some((i.ty().pointee(), i.storage_class()?)),
        Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR => (i.arg(3).as_type(), i.ty()),
        Op::UntypedArrayLengthKHR => (i.arg(3).as_type(), i.arg(4).ty()),
        Op::Load => (i.ty(), i.arg(3).ty()),
        Op::Store => (i.arg(2).ty(), i.arg(1).ty()),
        _ => return None,
    };
    let class = pointer.storage_class().filter(|_| pointer.op() == Op::TypeUntypedPointerKHR)?;
    Some((ty, class))
}

fn alignment(ty: Ty, class: Class) -> Alignment {
    let options = ty.cx.options;
    let is_scalar =
        if class == Class::Workgroup { options.workgroup_scalar_block_layout } else { options.scalar_block_layout };
    let is_uniform = class == Class::Uniform && !ty.is_decorated(D::BufferBlock);
    match () {
        () if is_scalar => Alignment::Scalar,
        () if is_uniform && !options.uniform_buffer_standard_layout => Alignment::Extended,
        () => Alignment::Base,
    }
}

/// By [`Ty::slot`], a layout decoration that the type has or holds.
fn layout_decorations<'c>(cx: &'c Context<'c>) -> Vec<Option<&'c Decor<'c>>> {
    let mut table: Vec<Option<&Decor>> = Vec::with_capacity(cx.types().len());
    for ty in cx.types() {
        let is_layout = |decor: &&Decor| {
            matches!(decor.kind, D::Offset | D::OffsetIdEXT | D::ArrayStride | D::ArrayStrideIdEXT | D::MatrixStride)
                || matches!(decor.kind, D::RowMajor | D::ColMajor)
                || ty.is_block() && matches!(decor.kind, D::Block | D::BufferBlock)
        };
        let own = cx.decorations(ty.id()).iter().find(is_layout).filter(|_| !ty.is_pointer());
        let mut parts = ty.members().chain(ty.is_array().then(|| ty.element()));
        table.push(own.or_else(|| parts.find_map(|part| *table.get(part.slot())?)));
    }
    table
}

fn has_no_layout(i: Inst, class: Class, found: Option<&Decor>) -> Check {
    let Some(decor) = found else { return Ok(()) };
    let (kind, ty) = (decor.kind.name(), i.cx.ty(decor.target));
    let message = format_args!("{i} is in {}, where it can have no explicit layout, but {ty} has {kind}", class.name());
    Err(i.fault("layout-forbidden StandaloneSpirv-None-10684", message))
}
