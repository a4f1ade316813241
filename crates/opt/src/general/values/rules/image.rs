//! Rules for the operands of image instructions.

use kferry_ir::Operand;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{ImageOperands, Op};
use smallvec::SmallVec;

use super::{Better, Site};
use crate::general::editor::Editor;

pub fn takes_image_operands(op: Op) -> bool {
    op.entry().is_some_and(|entry| entry.class() == Some(Class::Image))
}

/// An offset that has become a constant says so: Vulkan takes any other only in a gather.
pub fn constant_offset(editor: &Editor, site: &Site) -> Option<Better> {
    let place = (0..site.operands.len()).find(|&index| !editor.is_id(site.inst, index))?;
    let has = |operand: ImageOperands| site.operands[place] & operand.0 != 0;
    if !has(ImageOperands::Offset) || has(ImageOperands::ConstOffset) {
        return None;
    }
    // The ids follow in the order of their bits, and a gradient has two.
    let earlier = [ImageOperands::Bias, ImageOperands::Lod, ImageOperands::Grad, ImageOperands::Grad];
    let &offset = site.operands.get(place + 1 + earlier.into_iter().filter(|&operand| has(operand)).count())?;
    editor.is_constant(offset).then(|| {
        let mut operands: SmallVec<_> = editor.marked_operands(site.inst).collect();
        operands[place] =
            Operand::Literal(site.operands[place] ^ (ImageOperands::Offset.0 | ImageOperands::ConstOffset.0));
        Better::Form(site.op, operands)
    })
}
