//! Gives the members of one structure the lowest offsets that a rule allows. Strides and the offsets in inner
//! structures stay, since other types may share them.

use std::str::FromStr;

use super::flatten_decorations;
use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Std140,
    Std430,
    HlslCbuffer,
    Scalar,
}

impl FromStr for Packing {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "std140" | "std140EnhancedLayout" => Ok(Self::Std140),
            "std430" | "std430EnhancedLayout" => Ok(Self::Std430),
            "hlslCbuffer" | "hlslCbufferPackOffset" => Ok(Self::HlslCbuffer),
            "scalar" | "scalarEnhancedLayout" => Ok(Self::Scalar),
            _ => Err(format!("the rule `{name}` is not std140, std430, hlslCbuffer or scalar")),
        }
    }
}

/// A vector register of HLSL, in bytes. std140 aligns aggregates to the same.
const REGISTER: u64 = 16;

pub fn run(module: &mut Module, name: &str, packing: Packing) -> Outcome {
    flatten_decorations::run(module);
    let names = Names::new(module);
    let is_named = |&ty: &Id| is_structure(module, ty) && names.get(ty, None) == Some(name.as_bytes());
    let named: Vec<Id> =
        module.section(Section::Globals).iter().map(|&inst| module.result(inst)).filter(is_named).collect();
    // Front ends give one name to a structure in a buffer and to its twin without a layout.
    let laid_out: Vec<Id> = named.iter().copied().filter(|&ty| has_anywhere(module, ty, Decoration::Offset)).collect();
    if laid_out.is_empty() {
        let lack = if named.is_empty() { "no structure is named" } else { "there are no offsets in the structure" };
        return Err(Diagnostic::error("struct-packing", format!("{lack} `{name}`")));
    }
    let rule = Rule { module, packing };
    let shapes = ByType::new(module, |shapes, ty| rule.structure(shapes, ty));
    let mut changes = Vec::new();
    for ty in laid_out {
        let offsets = rule.offsets(&shapes, ty).ok_or_else(|| {
            let message = format!("a member of `{name}` has no fixed size, or ends beyond 4 GB");
            Diagnostic::error("struct-packing", message)
        })?;
        let stated = module.decorations(ty).filter(|found| module.stated_by(found.1).0 == Decoration::Offset);
        changes.extend(stated.filter_map(|(member, inst)| Some((inst, *offsets.get(member? as usize)?))));
    }
    changes.into_iter().for_each(|(inst, offset)| module.set_operand(inst, 3, offset));
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Shape {
    alignment: u64,
    /// Up to the last byte of data. It is huge if it is not known.
    size: u64,
    is_aggregate: bool,
}

struct Rule<'m> {
    module: &'m Module,
    packing: Packing,
}

impl Rule<'_> {
    fn offsets(&self, shapes: &ByType<Shape>, ty: Id) -> Option<Vec<u32>> {
        let mut end = 0u64;
        let place = |shape: Shape| {
            let mut offset = end.checked_next_multiple_of(shape.alignment)?;
            if self.packing == Packing::HlslCbuffer && (offset % REGISTER).saturating_add(shape.size) > REGISTER {
                offset = offset.checked_next_multiple_of(REGISTER)?;
            }
            end = offset.saturating_add(shape.size);
            if shape.is_aggregate && matches!(self.packing, Packing::Std140 | Packing::Std430) {
                end = end.checked_next_multiple_of(shape.alignment).unwrap_or(u64::MAX);
            }
            u32::try_from(offset).ok()
        };
        self.members(shapes, ty).map(place).collect()
    }

    fn members(&self, shapes: &ByType<Shape>, ty: Id) -> impl Iterator<Item = Shape> {
        (0..self.module.made_by(ty).1.len() as u32).map(move |member| self.member(shapes, ty, member))
    }

    fn structure(&self, shapes: &ByType<Shape>, ty: Id) -> Shape {
        if !is_structure(self.module, ty) {
            return Shape::default();
        }
        let (mut alignment, mut size) = (1, 0);
        for (shape, member) in self.members(shapes, ty).zip(0..) {
            let offset = member_value(self.module, ty, member, Decoration::Offset).unwrap_or(0);
            (alignment, size) = (alignment.max(shape.alignment), size.max(shape.size.saturating_add(offset.into())));
        }
        self.aggregate(alignment, size)
    }

    /// A matrix's layout is stated on the member, so only a member has a shape.
    fn member(&self, shapes: &ByType<Shape>, structure: Id, member: u32) -> Shape {
        let module = self.module;
        let (arrays, element) = dimensions(module, module.made_by(structure).1[member as usize]);
        let inner = match module.made_by(element) {
            (Op::TypeStruct, _) => shapes.of(element),
            (Op::TypeMatrix, &[column, columns]) => {
                let (component, rows) = module.lanes(column);
                let is_row_major = module.member_decoration(structure, member, Decoration::RowMajor).is_some();
                let (count, lanes) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let stride = member_value(module, structure, member, Decoration::MatrixStride);
                let mut line = self.vector(component, lanes);
                // Only HLSL puts a member into the padding of the last column.
                if !is_row_major && self.packing != Packing::HlslCbuffer {
                    line.size = line.size.max(stride.unwrap_or(0).into());
                }
                self.repeated(line, Some(count), stride)
            }
            _ => self.vector(module.lanes(element).0, module.lanes(element).1),
        };
        arrays.iter().rev().fold(inner, |element, &array| {
            self.repeated(element, module.part_count(array), module.decoration_value(array, Decoration::ArrayStride))
        })
    }

    fn vector(&self, component: Id, lanes: u32) -> Shape {
        let bytes = match self.module.made_by(component) {
            (Op::TypeInt | Op::TypeFloat, &[width, ..]) => u64::from(width.div_ceil(8).max(1)),
            // Pointers and bindless handles.
            _ => 8,
        };
        let is_aligned_whole = matches!(self.packing, Packing::Std140 | Packing::Std430);
        let aligned_lanes = if is_aligned_whole { lanes.min(4).next_power_of_two() } else { 1 };
        Shape { alignment: bytes * u64::from(aligned_lanes), size: bytes * u64::from(lanes), is_aggregate: false }
    }

    fn repeated(&self, element: Shape, count: Option<u32>, stride: Option<u32>) -> Shape {
        let last = count.zip(stride).map(|(count, stride)| u64::from(count.saturating_sub(1)) * u64::from(stride));
        self.aggregate(element.alignment, last.unwrap_or(u64::MAX).saturating_add(element.size))
    }

    fn aggregate(&self, alignment: u64, size: u64) -> Shape {
        let least = if matches!(self.packing, Packing::Std140 | Packing::HlslCbuffer) { REGISTER } else { 1 };
        Shape { alignment: alignment.max(least), size, is_aggregate: true }
    }
}
