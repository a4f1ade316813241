//! The rules of types.

use kferry_base::graph::Graph;

use super::{Place, Placed, at};
use crate::fault::{OrFault, Result, check_nesting, require, too_large};
use crate::{Module, Type, TypeId, limits};

/// The size of a type or a constant as a tree.
#[derive(Clone, Copy)]
pub struct Size {
    depth: u32,
    parts: u64,
}

impl Size {
    pub const LEAF: Self = Self { depth: 0, parts: 1 };

    pub fn include(&mut self, part: Self) {
        self.depth = self.depth.max(part.depth + 1);
        self.parts += part.parts;
    }

    pub fn check(self, what: &str, most_parts: u64) -> Result {
        if self.parts > most_parts {
            return Err(too_large(format!("{what} has more than {most_parts} parts")));
        }
        check_nesting(self.depth)
    }
}

/// Whether an instruction may give a value of this type.
pub fn is_value(ty: &Type) -> bool {
    !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Function { .. })
}

/// Whether an aggregate or a variable may hold this type.
pub fn is_member(ty: &Type) -> bool {
    is_value(ty) && *ty != Type::Token
}

/// Gives, for each type, whether it can be in memory.
pub fn check(module: &Module) -> Placed<Vec<bool>> {
    let types = &module.types;
    // As text spells a type: through pointers, up to the names of structs.
    let mut spelled: Vec<Size> = Vec::with_capacity(types.count());
    for (id, ty) in types.iter() {
        let mut size = Size::LEAF;
        if ty.struct_name().is_none() {
            ty.parts().for_each(|part| size.include(spelled[part.index()]));
        }
        at(Place::Type(id), size.check("a type", limits::TYPE_PARTS).and_then(|()| parts_fit(module, ty)))?;
        spelled.push(size);
    }

    // As memory holds it: through structs, up to pointers.
    let held = |ty: &Type| if let Type::Pointer { .. } = ty { 0 } else { usize::MAX };
    let graph: Graph = types.iter().map(|(_, ty)| ty.parts().take(held(ty)).map(|part| part.0)).collect();
    let (mut sizes, mut sized) = (vec![None; types.count()], vec![false; types.count()]);
    for id in graph.postorder(0..types.count() as u32).into_iter().map(TypeId) {
        let (mut size, parts) = (Size::LEAF, graph.successors(id.0));
        for &part in parts {
            size.include(at(Place::Type(id), sizes[part as usize].or_fault("a struct holds itself"))?);
        }
        at(Place::Type(id), size.check("a type", limits::TYPE_PARTS))?;
        sizes[id.index()] = Some(size);
        sized[id.index()] = match &types[id] {
            Type::Opaque { .. } => false,
            Type::Target { .. } => true,
            ty => is_member(ty) && parts.iter().all(|&part| sized[part as usize]),
        };
    }
    Ok(sized)
}

fn parts_fit(module: &Module, ty: &Type) -> Result {
    let mut parts = ty.parts().map(|part| &module[part]);
    match ty {
        Type::Pointer { pointee, .. } => {
            require(pointee.is_some() == module.typed_pointers, "typed and opaque pointers are mixed")?;
            let fits = parts.all(|part| is_member(part) || matches!(part, Type::Function { .. }));
            require(fits, "a pointer cannot point to this type")
        }
        Type::Vector { .. } | Type::ScalableVector { .. } => require(
            parts.all(|part| matches!(part, Type::Int(_) | Type::Float(_) | Type::Pointer { .. })),
            "a vector's elements are not numbers or pointers",
        ),
        Type::Array { .. } | Type::Struct { .. } => require(parts.all(is_member), "an aggregate cannot hold this type"),
        Type::Function { .. } => {
            let result = parts.next().is_some_and(|result| is_value(result) || *result == Type::Void);
            let parameters = parts.all(|part| is_value(part) || *part == Type::Metadata);
            require(result && parameters, "a function cannot take or give this type")
        }
        _ => Ok(()),
    }
}
