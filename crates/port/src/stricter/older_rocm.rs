//! What an older ROCm has in another form.

use kferry_lex::Kind;

use super::Mender;
use crate::Rocm;
use crate::mentions::Mention;
use crate::rewrites::includes;

/// Before this release, `threadIdx.x` may be an object that only converts to a number.
const PLAIN_COORDINATES: Rocm = Rocm::new(6, 0);

impl Mender<'_, '_> {
    pub(super) fn older_name(&mut self, Mention { at, entry }: Mention) {
        let (job, source) = (self.job, self.job.source);
        if job.options.rocm < PLAIN_COORDINATES
            && matches!(entry.name(), "threadIdx" | "blockIdx" | "blockDim" | "gridDim")
        {
            return self.coordinate(at);
        }
        if entry.since(job.options) <= job.options.rocm || source.is_macro_name(at) || source.is_tested_macro(at) {
            return;
        }
        match entry.name() {
            "cuGetErrorString" => self.error_text(at, "hipGetErrorString"),
            "cuGetErrorName" => self.error_text(at, "hipGetErrorName"),
            "deviceOverlap" | "unifiedAddressing" => self.ability(at),
            "sharedMemPerMultiprocessor" => self.replace(at, "maxSharedMemoryPerMultiProcessor"),
            "sharedMemPerBlockOptin" => self.replace(at, "sharedMemPerBlock"),
            "CUDART_PI_F" => self.replace(at, "3.141592654f"),
            "CUDART_PI" => self.replace(at, "3.141592653589793"),
            "CUDART_INF_F" => self.replace(at, "__builtin_inff()"),
            "CUDART_INF" => self.replace(at, "__builtin_inf()"),
            "CUDART_NAN_F" => self.replace(at, "__builtin_nanf(\"\")"),
            "CUDART_NAN" => self.replace(at, "__builtin_nan(\"\")"),
            _ => {}
        }
    }

    /// Headers whose declarations were in the runtime's own, or whose names each get a value or a warning.
    pub(super) fn older_headers(&mut self) {
        let (job, source) = (self.job, self.job.source);
        for &at in job.mentions.headers.iter().filter(|_| job.options.rocm < Rocm::new(6, 0)) {
            let is_older = |name: &[u8]| [&b"cuda_gl_interop.h"[..], b"cudaGL.h", b"math_constants.h"].contains(&name);
            let entry =
                source.header(at).filter(|header| is_older(header.0)).and_then(|_| includes::sdk_header(job, at));
            if entry.is_some_and(|entry| entry.since(job.options) > job.options.rocm) {
                self.replace(at, "<hip/hip_runtime.h>");
            }
        }
    }

    /// Where no conversion is asked for, the object would be ambiguous, or be printed as it is.
    fn coordinate(&mut self, at: usize) {
        let source = self.job.source;
        let is_argument = source.kind(at + 1) == Kind::Dot
            && source.is_any(at - 1, &["(", ","])
            && source.is_any(at + 3, &[")", ","]);
        if is_argument && source.is_any(source.parent(at).saturating_sub(1), &["min", "max", "printf"]) {
            self.findings.edits.prefix(source.span(at).start, b"(unsigned)");
        }
    }

    /// The runtime's function gives the text that the driver's writes through a pointer.
    fn error_text(&mut self, at: usize, function: &str) {
        let source = self.job.source;
        let is_plain = |tokens: &std::ops::Range<usize>| !tokens.is_empty() && tokens.len() <= 2;
        let arguments = source.arguments(at + 1).filter(|_| source.declaration_at(at, false).is_none());
        let Some([error, text]) = arguments.as_deref().filter(|list| list.len() == 2 && is_plain(&list[1])) else {
            return;
        };
        if !error.is_empty() {
            let place = &source.bytes[source.span_of(text)];
            let place = place.strip_prefix(b"&").map_or([b"*", place].concat(), <[u8]>::to_vec);
            self.findings.edits.replace(source.span(at), [b"(", &place[..], b" = ", function.as_bytes()].concat());
            self.findings.edits.replace(source.span_of(&(error.end..text.end + 1)), b"), hipSuccess)");
            self.mended.insert(at);
        }
    }

    /// A member of `cudaDeviceProp` that is true of every AMD GPU.
    fn ability(&mut self, at: usize) {
        let source = self.job.source;
        let start =
            source.postfix_start(at).filter(|&start| !source.is(start - 1, "&") && source.kind(at + 1) != Kind::Assign);
        // A call or an increment on the way to the member must still happen.
        if let Some(start) = start.filter(|&start| (start..at).all(|at| !source.is_any(at, &["(", "++", "--"]))) {
            self.findings
                .edits
                .replace(source.span_of(&(start..at + 1)), format!("1 /* {} */", source.shown(at)).into_bytes());
            self.mended.extend(start..=at);
        }
    }
}
