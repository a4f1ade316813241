//! A conditional without its `#if` or `#endif` does not build, and its branches cannot be trusted.

use crate::findings::Findings;
use crate::job::Job;

pub fn check(job: &Job, findings: &mut Findings) {
    for directive in &job.branches.unbalanced {
        let span = job.source.span_of(&(directive.hash..directive.subject()));
        let message = "this directive lacks its #if or its #endif";
        findings.warn("unbalanced-conditional", span, message, "Mend the conditional, and port the file again.");
    }
}
