/// What holds for all passes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Keeps unused variables that have a binding.
    pub preserve_bindings: bool,
    /// Keeps unused variables that an entry point lists.
    pub preserve_interface: bool,
    /// Keeps unused specialization constants.
    pub preserve_spec_constants: bool,
    /// Ids are compacted after a pass that goes beyond this.
    pub max_id_bound: u32,
    /// The most instructions in a loop that peeling copies.
    pub peeling_threshold: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            preserve_bindings: false,
            preserve_interface: false,
            preserve_spec_constants: false,
            max_id_bound: kferry_spirv::limits::ID_BOUND,
            peeling_threshold: 1000,
        }
    }
}
