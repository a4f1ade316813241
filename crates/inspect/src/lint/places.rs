//! What each pointer points into.

use std::ops::Deref;

use kferry_ir::{Id, Inst, Module, Section, Set};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use crate::limits::PATH_LENGTH;

/// The indexes that lead to a part of a composite. A longer one is cut, and so stands for more than it should.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path {
    indexes: [u32; PATH_LENGTH],
    length: u8,
}

impl Path {
    pub fn of(first: &[u32], then: &[u32]) -> Self {
        let mut path = Self::default();
        for (slot, &index) in path.indexes.iter_mut().zip(first.iter().chain(then)) {
            (*slot, path.length) = (index, path.length + 1);
        }
        path
    }

    pub fn overlaps(self, other: &[u32]) -> bool {
        self.iter().zip(other).all(|(one, other)| one == other)
    }
}

impl Deref for Path {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.indexes[..self.length.into()]
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    /// A variable or a parameter.
    pub root: Id,
    pub path: Path,
    /// Whether it is all of what the path leads to, and not just somewhere in that.
    pub is_exact: bool,
}

impl Place {
    /// The path from the root to a part of what is here.
    pub fn path_to(self, part: Path) -> Path {
        if self.is_exact { Path::of(&self.path, &part) } else { self.path }
    }

    /// If all of `path` lies in this place, the way from here to it.
    pub fn covering(self, path: Path) -> Option<Path> {
        path.strip_prefix(&*self.path).filter(|_| self.is_exact).map(|rest| Path::of(rest, &[]))
    }
}

pub struct Places(FxHashMap<Id, Place>);

impl Places {
    pub fn new(module: &Module) -> Self {
        let mut places = Self(FxHashMap::default());
        let code = module.functions.iter().flat_map(|function| function.instructions());
        for inst in module.section(Section::Globals).iter().copied().chain(code) {
            let root = module.result(inst);
            let place = match module.op(inst) {
                _ if module.target(root).is_none() => None,
                Op::Variable | Op::FunctionParameter => Some(Place { root, path: Path::default(), is_exact: true }),
                _ => places.derived(module, inst),
            };
            places.0.extend(place.map(|place| (root, place)));
        }
        places
    }

    pub fn of(&self, pointer: Id) -> Option<Place> {
        self.0.get(&pointer).copied()
    }

    fn derived(&self, module: &Module, inst: Inst) -> Option<Place> {
        let (&base, operands) = module.operands(inst).split_first()?;
        let mut place = self.of(base)?;
        let indexes = match (module.op(inst), operands) {
            (Op::CopyObject | Op::PtrCastToGeneric | Op::GenericCastToPtr, _) => &[],
            (Op::AccessChain | Op::InBoundsAccessChain, _) => operands,
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [element, indexes @ ..])
                if module.constant_bits(*element) == Some(0) =>
            {
                indexes
            }
            // It may now point anywhere in the variable.
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::Bitcast, _) => {
                return Some(Place { root: place.root, path: Path::default(), is_exact: false });
            }
            _ => return None,
        };
        for &index in indexes {
            match module.constant_bits(index).filter(|_| place.is_exact && place.path.len() < PATH_LENGTH) {
                Some(index) => place.path = Path::of(&place.path, &[index as u32]),
                None => place.is_exact = false,
            }
        }
        Some(place)
    }
}

/// What an instruction does with a pointer among its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    None,
    Read,
    /// It may write, or pass the pointer on to what may.
    Write,
}

/// The pointers with known places that an instruction takes, and what it does with each.
pub fn accesses(module: &Module, places: &Places, inst: Inst) -> impl Iterator<Item = (Place, Access)> {
    let only_describes = matches!(module.extended(inst), Some((Set::DebugInfo | Set::NonSemantic, _)));
    let only_derives = module.op(inst) != Op::Variable && places.of(module.result(inst)).is_some();
    let access = move |position| match (module.op(inst), position) {
        _ if only_describes || only_derives => Access::None,
        (Op::LifetimeStart | Op::LifetimeStop, _) => Access::None,
        (Op::Load, 0) | (Op::CopyMemory | Op::CopyMemorySized, 1) => Access::Read,
        _ => Access::Write,
    };
    module.ids(inst).enumerate().filter_map(move |(position, id)| Some((places.of(id)?, access(position))))
}
