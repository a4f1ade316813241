//! `index-out-of-bounds`: a constant index lies outside an array, a vector or a matrix.

use kferry_ir::{Id, Inst, Module, Type};
use kferry_spirv::spec::{Capability, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Remarks;
use super::code::Code;
use super::places::Places;

/// One element of a composite type, which may not exist.
#[derive(Clone, Copy)]
struct Element {
    composite: Id,
    index: i64,
}

pub fn find(code: &Code) -> Vec<Remarks> {
    let module = code.module;
    let accessed = code.live().filter(|&inst| matches!(module.op(inst), Op::Load | Op::Store));
    let mut checker = Checker {
        module,
        places: &code.places,
        is_c: module.has_capability(Capability::Kernel),
        accessed: accessed.flat_map(|inst| module.ids(inst).next()).collect(),
        elements: FxHashMap::default(),
    };
    let finding = |inst| {
        let Element { composite, index } = checker.check(inst)?;
        let size =
            module.part_count(composite).map(|count| format!(", which has {count} elements")).unwrap_or_default();
        Some(vec![(inst, format!("the index {index} is outside {}{size}", code.name(composite)))])
    };
    code.live().filter_map(finding).collect()
}

struct Checker<'m> {
    module: &'m Module,
    places: &'m Places,
    /// C lets a pointer point just past an array, and ends structures with short arrays that stand for longer ones.
    is_c: bool,
    /// The pointers that are loaded from or stored to.
    accessed: FxHashSet<Id>,
    /// The pointers to a known element of an array in a variable. C indexes arrays by way of those.
    elements: FxHashMap<Id, Element>,
}

impl Checker<'_> {
    /// Gives the element that does not exist.
    fn check(&mut self, inst: Inst) -> Option<Element> {
        let (module, result) = (self.module, self.module.result(inst));
        match (module.op(inst), module.operands(inst)) {
            (Op::VectorExtractDynamic, &[vector, index]) | (Op::VectorInsertDynamic, &[vector, _, index]) => {
                self.outside(Element { composite: module.type_of(vector), index: signed(module, index)? }, false)
            }
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indexes @ ..]) => self.chain(result, *base, indexes),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [base, step, indexes @ ..]) => {
                let (step, is_address) =
                    (signed(module, *step), indexes.is_empty() && !self.accessed.contains(&result));
                if let Some((&Element { composite, index }, step)) = self.elements.get(base).zip(step) {
                    let moved = Element { composite, index: index.saturating_add(step) };
                    self.elements.extend(indexes.is_empty().then_some((result, moved)));
                    return self.outside(moved, is_address).or_else(|| self.chain(result, *base, indexes));
                }
                self.chain(result, *base, indexes)
            }
            (Op::Bitcast, &[base]) => {
                let (composite, pointee) = (module.target(base)?.1, module.target(result)?.1);
                let decays =
                    module.made_by(base).0 == Op::Variable && module.ty(composite) == Type::Array { element: pointee };
                self.elements.extend(decays.then_some((result, Element { composite, index: 0 })));
                None
            }
            _ => None,
        }
    }

    fn chain(&mut self, result: Id, base: Id, indexes: &[Id]) -> Option<Element> {
        let (module, is_variable) =
            (self.module, self.places.of(base).is_some_and(|place| self.module.made_by(place.root).0 == Op::Variable));
        let mut composite = module.target(base)?.1;
        for (&index, left) in indexes.iter().zip((0..indexes.len()).rev()) {
            let index = signed(module, index);
            let may_be_longer = self.is_c && !is_variable && module.part_count(composite) == Some(1);
            if let Some(index) = index.filter(|_| module.made_by(composite).0 != Op::TypeStruct && !may_be_longer) {
                let element = Element { composite, index };
                if let Some(outside) = self.outside(element, left == 0 && !self.accessed.contains(&result)) {
                    return Some(outside);
                }
                self.elements.extend((is_variable && left == 0).then_some((result, element)));
            }
            composite = module.part_type(composite, index.unwrap_or(0) as u32)?;
        }
        None
    }

    fn outside(&self, element: Element, is_only_address: bool) -> Option<Element> {
        let end = self.module.part_count(element.composite).map_or(i64::MAX, i64::from);
        let is_past_end = element.index > end || (element.index == end && !(self.is_c && is_only_address));
        (element.index < 0 || is_past_end).then_some(element)
    }
}

/// Indexes are signed, whatever their type.
fn signed(module: &Module, constant: Id) -> Option<i64> {
    let Type::Int { width: width @ 1..=64 } = module.ty(module.type_of(constant)) else { return None };
    Some((module.constant_bits(constant)? as i64) << (64 - width) >> (64 - width))
}
