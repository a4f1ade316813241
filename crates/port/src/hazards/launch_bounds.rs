//! The second argument of `__launch_bounds__` has another unit in HIP.

use crate::findings::Findings;
use crate::job::Job;

pub fn check(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for mention in job.named(|name| name == "__launch_bounds__").filter(|mention| !source.is_macro_name(mention.at)) {
        let arguments = source.arguments(mention.at + 1).unwrap_or_default();
        if let Some(second) = arguments.get(1).filter(|tokens| !tokens.is_empty() && !job.is_quiet(mention.entry)) {
            findings.warn(
                "launch-bounds",
                source.span_of(second),
                "the second argument of `__launch_bounds__` counts blocks per multiprocessor in CUDA, but warps per execution unit in HIP",
                "Write blocks * threads / warpSize / 4 there, or remove it; HIP takes no third argument.",
            );
        }
    }
}
