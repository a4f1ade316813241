/// What holds for all passes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keeps unused variables that have a binding.
    pub preserve_bindings: bool,
    /// Keeps unused variables that an entry point lists.
    pub preserve_interface: bool,
    /// Keeps unused specialization constants.
    pub preserve_spec_constants: bool,
}
