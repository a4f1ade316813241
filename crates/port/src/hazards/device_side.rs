//! HIP has no dynamic parallelism: device code can neither launch kernels nor call the runtime.

use kferry_lex::Kind;

use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::table::{Library, Target};

pub fn check(job: &Job, findings: &mut Findings) {
    let source = job.source;
    for &at in job.mentions.chevrons.iter().filter(|&&at| job.is_device_only(at) && !source.is(at - 1, "operator")) {
        findings.warn(
            "device-launch",
            source.span_of(&(at..at + 2)),
            "a kernel launch from device code: HIP has no dynamic parallelism",
            "Launch the kernel from the host, or call its body as a __device__ function.",
        );
    }
    for &Mention { at, entry } in &job.mentions.names {
        let is_runtime_call =
            entry.library == Library::Runtime && entry.is_function() && source.kind(at + 1) == Kind::OpenParen;
        let is_renamed = || matches!(entry.target(job.options), Target::Renamed(_));
        if is_runtime_call
            && entry.name().starts_with("cuda")
            && job.is_device_only(at)
            && is_renamed()
            && !job.is_quiet(entry)
        {
            let message = format!("`{}` is called from device code: HIP has no device-side runtime", entry.name());
            findings.warn("device-runtime", source.span(at), message, "Make the call from the host.");
        }
    }
}
