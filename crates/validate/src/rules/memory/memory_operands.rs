//! The Memory Operands of loads, stores and copies (section 3.2, "Memory Operands").

use MemoryAccess as Access;
use StorageClass as S;

use crate::prelude::*;
use crate::rules::operations::memory_scope;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
    Both,
}

impl Direction {
    /// That of a load or a store.
    pub fn of(i: Inst) -> Self {
        if i.has_result_type() { Self::Read } else { Self::Write }
    }
}

/// A mask, which may be absent, and the parameters after it.
#[derive(Clone, Copy)]
pub struct MemoryOperands<'c>(pub Arg<'c>);

impl<'c> MemoryOperands<'c> {
    pub fn has(self, bit: MemoryAccess) -> bool {
        self.0.word() & bit.0 != 0
    }

    /// Where the parameter of this bit is, or would be.
    fn parameter(self, bit: u32) -> Arg<'c> {
        const WITH_PARAMETER: u32 = Access::Aligned.0
            | Access::MakePointerAvailable.0
            | Access::MakePointerVisible.0
            | Access::AliasScopeINTELMask.0
            | Access::NoAliasINTELMask.0;
        self.0.inst.arg(self.0.position() + 1 + (self.0.word() & WITH_PARAMETER & (bit - 1)).count_ones() as usize)
    }

    /// The position of the next operand.
    pub fn end(self) -> usize {
        self.parameter(1 << 31).position()
    }

    /// `data` is the type that is read or written, unless that is what the pointers point to.
    #[inline]
    pub fn check(self, pointers: &[Ty], direction: Direction, data: Option<Ty>) -> Check {
        let is_physical = pointers.iter().any(|pointer| pointer.word(2) == S::PhysicalStorageBuffer.0);
        if self.0.word() == 0 && !is_physical {
            return Ok(());
        }
        self.availability(pointers, direction)?;
        if !self.has(Access::Aligned) {
            let code = "memory-alignment StandaloneSpirv-PhysicalStorageBuffer64-04708";
            ensure!(self.0.inst, !is_physical, code, "an access to PhysicalStorageBuffer needs the operand Aligned");
            return Ok(());
        }
        let alignment = self.parameter(Access::Aligned.0);
        expect!(alignment, alignment.word().is_power_of_two(), "memory-alignment", "a power of two");
        if is_physical {
            let size =
                pointers.iter().map(|pointer| widest_scalar(data.unwrap_or(pointer.pointee()))).fold(1, u32::max);
            let code = "memory-alignment StandaloneSpirv-PhysicalStorageBuffer64-06314";
            expect!(alignment, alignment.word() >= size, code, "at least {size}, the size of the widest scalar");
        }
        Ok(())
    }

    fn availability(self, pointers: &[Ty], direction: Direction) -> Check {
        let mask = self.0;
        for (bit, wrong_way, verb) in [
            (Access::MakePointerAvailable, Direction::Read, "read"),
            (Access::MakePointerVisible, Direction::Write, "written"),
        ] {
            if self.has(bit) {
                ensure!(
                    mask,
                    direction != wrong_way,
                    "memory-direction",
                    "{} is not for what is only {verb}",
                    bit.name()
                );
                ensure!(
                    mask,
                    self.has(Access::NonPrivatePointer),
                    "memory-non-private",
                    "{} needs NonPrivatePointer",
                    bit.name()
                );
                memory_scope(self.parameter(bit.0))?;
            }
        }
        for class in pointers.iter().filter_map(|pointer| pointer.storage_class()) {
            let is_shared = matches!(
                class,
                S::Uniform
                    | S::Workgroup
                    | S::CrossWorkgroup
                    | S::Generic
                    | S::Image
                    | S::StorageBuffer
                    | S::PhysicalStorageBuffer
            );
            let is_allowed = is_shared || !self.has(Access::NonPrivatePointer);
            ensure!(mask, is_allowed, "memory-non-private", "NonPrivatePointer is not for {} pointers", class.name());
        }
        Ok(())
    }
}

/// In bytes.
fn widest_scalar(ty: Ty) -> u32 {
    let sizes = [
        (Holds::INT64 | Holds::FLOAT64 | Holds::PHYSICAL_POINTER, 8),
        (Holds::INT32 | Holds::FLOAT32, 4),
        (Holds::INT16 | Holds::FLOAT16, 2),
    ];
    sizes.into_iter().find(|&(holds, _)| ty.holds(holds)).map_or(1, |(_, size)| size)
}
