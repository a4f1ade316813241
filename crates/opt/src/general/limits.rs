//! How far the optimizer lets code grow. Past a limit it leaves the code as it is.

/// The most instructions that unrolling may bring a function to.
pub const UNROLLED_INSTRUCTIONS: u64 = 1 << 19;

/// The most loops inside each other that are unrolled.
pub const UNROLLED_DEPTH: usize = 16;

/// The most instructions that all the inlined copies of one function may have.
pub const INLINED_INSTRUCTIONS: u64 = 1 << 20;

/// The most instructions that splitting one variable may add for its whole loads and stores.
pub const SPLIT_INSTRUCTIONS: usize = 1 << 16;

/// The most parts of a composite that is held as one value in place of a variable.
pub const VALUE_PARTS: u32 = 256;

/// How often a recipe goes back to a function's variables and loops.
pub const ROUNDS: usize = 2 * UNROLLED_DEPTH;

/// How many definitions a question about one value looks through.
pub const LOOK_THROUGH: usize = 64;

/// The most instructions in a loop that unswitching copies.
pub const UNSWITCHED_INSTRUCTIONS: usize = 1000;

/// The most rounds of a loop that peeling follows.
pub const PEELED_ROUNDS: usize = 1 << 12;

/// How many branches unswitching or peeling takes out of one loop.
pub const BRANCHES_A_LOOP: usize = 3;
