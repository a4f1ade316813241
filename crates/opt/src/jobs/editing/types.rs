//! Facts about types, each found in one walk over the declarations.

use crate::jobs::prelude::*;

pub struct ByType<T>(FxHashMap<Id, T>);

impl<T: Copy + Default> ByType<T> {
    /// `find` is given each type after its parts.
    pub fn new(module: &Module, find: impl Fn(&Self, Id) -> T) -> Self {
        let mut table = Self(FxHashMap::default());
        for &inst in module.section(Section::Globals) {
            if module.result_type(inst) == 0 && module.result(inst) != 0 {
                table.0.insert(module.result(inst), find(&table, module.result(inst)));
            }
        }
        table
    }

    pub fn of(&self, ty: Id) -> T {
        self.0.get(&ty).copied().unwrap_or_default()
    }

    /// For a structure's members, or once for the elements of another composite.
    pub fn of_parts(&self, module: &Module, ty: Id) -> impl Iterator<Item = T> {
        let count = if is_structure(module, ty) { module.made_by(ty).1.len() as u32 } else { 1 };
        (0..count).filter_map(move |index| module.part_type(ty, index)).map(|part| self.of(part))
    }
}

impl ByType<u64> {
    /// The sum over all members, elements or columns. An array of unknown length counts as one element.
    pub fn total(&self, module: &Module, ty: Id) -> u64 {
        let copies = if is_structure(module, ty) { 1 } else { module.part_count(ty).unwrap_or(1) };
        self.of_parts(module, ty).fold(0, u64::saturating_add).saturating_mul(copies.into())
    }
}

pub fn is_structure(module: &Module, ty: Id) -> bool {
    module.made_by(ty).0 == Op::TypeStruct
}

pub fn is_array(module: &Module, ty: Id) -> bool {
    matches!(module.made_by(ty).0, Op::TypeArray | Op::TypeRuntimeArray)
}

/// The array types from this one inwards, and what the last of them holds.
pub fn dimensions(module: &Module, mut ty: Id) -> (Vec<Id>, Id) {
    let mut arrays = Vec::new();
    while is_array(module, ty) {
        arrays.push(ty);
        ty = module.made_by(ty).1[0];
    }
    (arrays, ty)
}

/// Arrays as long as these, of another element.
pub fn arrays_of(module: &mut Module, arrays: &[Id], element: Id) -> Id {
    arrays.iter().rev().fold(element, |element, &array| {
        let (op, operands) = module.made_by(array);
        let operands: Vec<Operand> = [element].iter().chain(&operands[1..]).copied().map(Operand::Id).collect();
        module.declare(op, 0, &operands)
    })
}

/// Tells which types are small enough to take apart by recursion.
pub struct Extents {
    depths: ByType<u32>,
    parts: ByType<u64>,
}

impl Extents {
    pub fn new(module: &Module) -> Self {
        let is_aggregate = |ty| is_structure(module, ty) || is_array(module, ty);
        Self {
            depths: ByType::new(module, |depths, ty| depths.of_parts(module, ty).max().map_or(0, |depth| depth + 1)),
            parts: ByType::new(module, |parts, ty| if is_aggregate(ty) { parts.total(module, ty).max(1) } else { 1 }),
        }
    }

    pub fn check(&self, ty: Id) -> Outcome {
        if self.depths.of(ty) <= limits::TYPE_DEPTH && self.parts.of(ty) <= limits::TYPE_PARTS {
            return Ok(());
        }
        let (levels, parts) = (limits::TYPE_DEPTH, limits::TYPE_PARTS);
        let message = format!("the type %{ty} must be taken apart, and has over {levels} levels or {parts} parts");
        Err(Diagnostic::error("too-large", message))
    }
}
