//! The optimizations that keep a module's meaning and need no instructions from the user.

use kferry_base::Diagnostic;
use kferry_ir::Module;

use crate::Options;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Optimization {
    /// All that makes a module faster, in a few sweeps over each function.
    Performance,
    /// The same, where that does not make the module larger.
    Size,
    /// Like `Performance`, but it inlines and splits without limit, as HLSL front ends need.
    Legalize,
    Inline,
    /// Inlines only the calls that pass or return images, samplers and the like.
    InlineOpaque,
    MergeReturn,
    WrapKill,
    PrivateToLocal,
    /// Splits variables of up to this many parts; 0 is no limit.
    ScalarReplacement(u32),
    /// Turns loads and stores of a variable's constant parts into whole ones, with extracts and inserts.
    ConvertAccessChains,
    /// Turns variables that are only loaded and stored whole into values.
    Promote,
    /// Constant propagation and folding, and algebra.
    Simplify,
    CombineAccessChains,
    StrengthReduction,
    /// Value numbering over the whole function.
    Redundancy,
    /// Value numbering in each block.
    LocalRedundancy,
    DeadBranches,
    MergeBlocks,
    IfConversion,
    /// Dead code in functions, and then unused functions and declarations.
    DeadCode,
    /// Inserts into composites, and vector lanes, that nothing reads.
    DeadLanes,
    DeadFunctions,
    DeadVariables,
    DeadConstants,
    RemoveDuplicates,
    CopyPropagateArrays,
    /// Splits a load if less than this share of its parts is used.
    ReduceLoadSize(f64),
    Sink,
    Unroll,
    UnrollPartially(u32),
    HoistInvariants,
}

impl Optimization {
    pub(crate) fn run(self, _module: &mut Module, _options: &Options) -> Result<(), Diagnostic> {
        Err(Diagnostic::error("not-implemented", format!("the pass {self:?} is not implemented")))
    }
}
