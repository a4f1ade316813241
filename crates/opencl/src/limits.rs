//! What is refused for its size. `docs/limits.md` lists these.

use std::cell::Cell;

/// Of statements, brackets, operators before an operand, and declarators.
pub const NESTING: u32 = 1024;

/// Of pointers, arrays and structures within each other. SPIR-V allows structures 255 deep.
pub const TYPE_DEPTH: u32 = 250;

pub const OBJECT_BYTES: u64 = 1 << 40;

/// How far into an object a constant other than zero may stand.
pub const INITIALIZED_BYTES: u64 = 256 << 20;

/// Padding can double them, and SPIR-V allows 16,383.
pub const FIELDS: usize = 8000;

/// A structure's result takes one more, and SPIR-V allows 255.
pub const PARAMETERS: usize = 254;

pub const ALIGNMENT: u64 = 1 << 28;

pub const NAME_BYTES: usize = 16 << 10;

pub const ERRORS: usize = 20;
pub const WARNINGS: usize = 1000;

/// A chain such as `a + b + c` makes a tree as deep as it is long, so recursion takes its stack from the heap.
/// The first levels fit any stack, and so spare most programs the slow question of how large it is.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let result = if depth < 32 { work() } else { stacker::maybe_grow(96 << 10, 1 << 20, work) };
    DEPTH.set(depth);
    result
}
