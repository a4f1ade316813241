//! Where a pointer leads, and what may change the memory there.

use kferry_ir::{Effect, Id, Inst};
use kferry_spirv::spec::{BuiltIn, Decoration, ImageOperands, MemoryAccess, Op, StorageClass};

use crate::general::editor::Editor;
use crate::general::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Nothing changes it while the invocation runs.
    Constant,
    /// This variable, which only the invocation sees.
    Own(Id),
    /// Others see it, but their writes arrive only at barriers and atomics.
    Shared,
    /// It may be any of those.
    Unknown,
    /// Each access counts.
    Volatile,
}

impl Editor<'_> {
    /// The base and the indexes of an access chain that stays inside what its base points to.
    #[inline]
    pub fn chain(&self, id: Id) -> Option<(Id, &[Id])> {
        match self.made_by(id) {
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indexes @ ..]) => Some((*base, indexes)),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [base, element, indexes @ ..]) => {
                (self.constant_bits(*element) == Some(0)).then_some((*base, indexes))
            }
            _ => None,
        }
    }

    /// The variable that a pointer leads into, if that can be seen.
    #[inline]
    pub fn root(&self, mut pointer: Id) -> Option<Id> {
        for _ in 0..limits::LOOK_THROUGH {
            match self.made_by(pointer) {
                (Op::Variable, _) => return Some(pointer),
                (
                    Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::CopyObject
                    | Op::Bitcast
                    | Op::PtrCastToGeneric,
                    &[base, ..],
                ) => pointer = base,
                _ => break,
            }
        }
        None
    }

    /// Whether a pointer can be made and loaded anywhere, whatever the conditions around it say.
    pub fn is_always_there(&self, mut pointer: Id) -> bool {
        while let Some((base, indexes)) = self.chain(pointer) {
            if self.constant_path(base, indexes).is_none() {
                return false;
            }
            pointer = base;
        }
        // A descriptor that the taken path does not use may be unbound.
        self.made_by(pointer).0 == Op::Variable && !self.has_decoration(pointer, Decoration::Binding)
    }

    /// Whether the parts behind a pointer may be loaded with no word on their alignment.
    pub fn has_aligned_parts(&self, mut pointer: Id) -> bool {
        while let Some((base, _)) = self.chain(pointer) {
            pointer = base;
        }
        let is_packed = |(_, pointee)| self.holds(pointee, |ty| self.has_decoration(ty, Decoration::CPacked));
        self.facts.is_shader
            || (self.made_by(pointer).0 == Op::Variable && !self.target(pointer).is_some_and(is_packed))
    }

    /// Indexes as numbers, if all are constants inside their bounds.
    pub fn constant_path(&self, base: Id, indexes: &[Id]) -> Option<smallvec::SmallVec<[u32; 4]>> {
        let mut ty = self.target(base)?.1;
        let number = |&index: &Id| {
            let index = self
                .constant_bits(index)
                .filter(|&index| self.part_count(ty).is_some_and(|count| index < count.into()))?;
            ty = self.part_type(ty, index as u32)?;
            Some(index as u32)
        };
        indexes.iter().map(number).collect()
    }

    /// Whether a load or a store has no memory operands that ask for more than the access.
    #[inline]
    pub fn is_plain_access(&self, inst: Inst) -> bool {
        let flags = self.operands(inst).get(if self.op(inst) == Op::Load { 1 } else { 2 });
        flags.is_none_or(|flags| flags & !(MemoryAccess::Aligned.0 | MemoryAccess::Nontemporal.0) == 0)
    }

    /// What a load or a store accesses.
    pub fn memory_of(&mut self, access: Inst) -> Memory {
        let pointer = self.operands(access)[0];
        let (root, class) = (self.root(pointer), self.target(pointer).map(|target| target.0));
        if !self.is_plain_access(access) || self.may_be_volatile(root) {
            return Memory::Volatile;
        }
        let is_own = |class| matches!(class, StorageClass::Function | StorageClass::Private);
        let Some((root, (class, pointee))) = root.and_then(|root| Some((root, self.target(root)?))) else {
            return match class {
                Some(StorageClass::UniformConstant | StorageClass::PushConstant) => Memory::Constant,
                Some(StorageClass::Input) => Memory::Volatile,
                Some(class) if !is_own(class) && class != StorageClass::Generic => Memory::Shared,
                _ => Memory::Unknown,
            };
        };
        let has = |decoration| self.has_decoration(root, decoration);
        match class {
            _ if is_own(class) => Memory::Own(root),
            StorageClass::Input => {
                match self.decoration(root, Decoration::BuiltIn).map(|operands| BuiltIn(operands[0])) {
                    Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR) => Memory::Volatile,
                    _ => Memory::Constant,
                }
            }
            StorageClass::UniformConstant | StorageClass::PushConstant => Memory::Constant,
            StorageClass::Uniform if self.has_decoration(self.without_arrays(pointee), Decoration::Block) => {
                Memory::Constant
            }
            StorageClass::Uniform | StorageClass::StorageBuffer
                if has(Decoration::NonWritable) && !has(Decoration::Aliased) =>
            {
                Memory::Constant
            }
            _ => Memory::Shared,
        }
    }

    /// Whether an instruction may go once nothing uses its result.
    #[inline]
    pub fn is_droppable(&mut self, inst: Inst) -> bool {
        let operands = self.operands(inst);
        let lacks = |index: usize, flag: u32| operands.get(index).is_none_or(|flags| flags & flag == 0);
        let is_quiet = match self.op(inst) {
            Op::Load => self.is_plain_access(inst),
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV => lacks(3, MemoryAccess::Volatile.0),
            Op::CooperativeVectorLoadNV => lacks(2, MemoryAccess::Volatile.0),
            Op::ImageRead | Op::ImageSparseRead => lacks(2, ImageOperands::VolatileTexel.0),
            _ => return self.effect(inst) != Effect::Any,
        };
        is_quiet && !(self.facts.has_volatile && self.may_be_volatile(self.root(operands[0])))
    }

    /// One volatile member makes its whole variable count as volatile.
    pub fn may_be_volatile(&mut self, root: Option<Id>) -> bool {
        let Some(root) = root.filter(|_| self.facts.has_volatile) else { return self.facts.has_volatile };
        if let Some(&known) = self.volatile_roots.get(&root) {
            return known;
        }
        let is_marked = |id| {
            self.decorations(id)
                .any(|(_, inst)| matches!(self.stated_by(inst).0, Decoration::Volatile | Decoration::Coherent))
        };
        let is_volatile = is_marked(root) || self.target(root).is_some_and(|target| self.holds(target.1, is_marked));
        self.volatile_roots.insert(root, is_volatile);
        is_volatile
    }
}
