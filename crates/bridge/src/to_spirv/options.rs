//! What the caller may choose.

use kferry_spirv::Version;

/// The options of [`to_spirv`](super::to_spirv()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToSpirv {
    /// In place of the module's own triple, as `llc` takes it. `spirv` leaves the width of pointers to the module.
    pub triple: Option<String>,
    /// The output has the lowest version that serves, and at most this one.
    pub max_version: Version,
    /// Rules about extensions, of which the last that applies holds: whether it is allowed, and its name or `all`.
    /// Without a rule, an extension is used only if the module cannot be translated otherwise.
    pub extensions: Vec<(bool, String)>,
    /// Keep the types and qualifiers of kernels' parameters even where the module has not kept their names.
    pub keeps_argument_types: bool,
    /// Whether the driver may fuse multiplications with additions. By default the module's flags decide.
    pub may_contract: Option<bool>,
}

impl Default for ToSpirv {
    fn default() -> Self {
        Self {
            triple: None,
            max_version: Version::LATEST,
            extensions: Vec::new(),
            keeps_argument_types: false,
            may_contract: None,
        }
    }
}

impl ToSpirv {
    pub(super) fn allows(&self, extension: &str) -> Option<bool> {
        self.extensions.iter().rfind(|rule| rule.1 == extension || rule.1 == "all").map(|rule| rule.0)
    }
}
