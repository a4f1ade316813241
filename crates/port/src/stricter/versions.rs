//! HIP has what CUDA had by 11.0, so a test for that release or an older one passes.

use kferry_lex::Kind;

use super::Mender;
use crate::mentions::Mention;

impl Mender<'_, '_> {
    pub(super) fn version(&mut self, Mention { at, entry }: Mention) {
        let (job, source) = (self.job, self.job.source);
        let value = if entry.name().ends_with("MAJOR__") { 11 } else { 11000 };
        let is_comparison = |at: usize| source.is_any(at, &["<", "<=", ">", ">="]);
        let compared = match () {
            () if is_comparison(at + 1) => source.integer(at + 2),
            () if is_comparison(at - 1) => source.integer(at - 2),
            () => None,
        };
        let is_sure = match source.directive_of(at).filter(|directive| directive.is_condition()) {
            // `defined(CUDART_VERSION) && ...` is the author's way to leave HIP out.
            Some(condition) => {
                let is_tested = |other: usize| {
                    source.is_tested_macro(other)
                        && source.text(other).windows(3).any(|part| part == b"CUD" || part == b"HIP")
                };
                compared.is_some_and(|other| other <= value)
                    && !condition.operands().any(is_tested)
                    && !self.defines_warp_functions()
            }
            // Elsewhere it would not compile at all.
            None => source.directive_of(at).is_none() && source.kind(at + 1) != Kind::HashHash,
        };
        if is_sure && !job.branches.tests_for_hip {
            self.findings.edits.replace(source.span(at), format!("{value} /* {} */", entry.name()).into_bytes());
            if compared.is_some_and(|other| other <= value) {
                self.mended.insert(at);
            }
        }
    }

    /// Outside an `#if`, a test for the generations whose features every AMD GPU has.
    pub(super) fn architecture(&mut self, at: usize) {
        const KEPLER: u64 = 350;
        let source = self.job.source;
        let is_old = source.is_any(at + 1, &["<", ">="]) && source.integer(at + 2).is_some_and(|other| other <= KEPLER);
        if is_old && source.directive_of(at).is_none() {
            self.replace(at, format!("{KEPLER} /* __CUDA_ARCH__ */"));
        }
    }

    /// A file's own `__shfl_sync` for old CUDA serves HIP too, and its calls are left to it.
    fn defines_warp_functions(&self) -> bool {
        *self.has_warp_macros.get_or_init(|| {
            let source = self.job.source;
            let mut macros =
                source.directives_of(crate::source::DirectiveKind::Define).map(|define| source.text(define.subject()));
            macros.any(|name| name.starts_with(b"__") && (name.ends_with(b"_sync") || name == b"__syncwarp"))
        })
    }
}
