//! Mends CUDA code that would not compile as HIP, though HIP can do what it asks.
//!
//! These rewrites keep the meaning, and need no helper. They take their tokens out of the job's mentions, so that
//! nothing warns of what has been mended.

mod arguments;
mod labels;
mod older_rocm;
mod operators;
mod versions;

use kferry_lex::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Rewrites;
use crate::findings::Findings;
use crate::job::Job;
use crate::mentions::Mention;
use crate::rewrites::runtime_header;

struct Mender<'a, 'b> {
    job: &'a Job<'b>,
    findings: &'a mut Findings,
    mended: FxHashSet<usize>,
    own_extremes: FxHashMap<&'static str, bool>,
    has_warp_macros: std::cell::OnceCell<bool>,
}

pub fn claim(job: &mut Job, findings: &mut Findings) {
    if job.options.rewrites == Rewrites::None {
        return;
    }
    let mut mender = Mender {
        job,
        findings,
        mended: FxHashSet::default(),
        own_extremes: FxHashMap::default(),
        has_warp_macros: Default::default(),
    };
    mender.status_names();
    for &mention in &job.mentions.names {
        if !mender.mended.contains(&mention.at) {
            mender.mend(mention);
        }
    }
    mender.labels();
    mender.older_headers();
    job.mended = mender.mended;
    job.mentions.forget(&job.mended);
}

impl Mender<'_, '_> {
    fn mend(&mut self, mention @ Mention { at, entry }: Mention) {
        match entry.name() {
            "CUDART_VERSION" | "CUDA_VERSION" | "__CUDACC_VER_MAJOR__" => self.version(mention),
            "__CUDA_ARCH__" => self.architecture(at),
            "CUDART_CB" | "CUDA_CB" | "CUDAAPI" | "CUDARTAPI" | "__grid_constant__" => self.annotation(at),
            "CUdeviceptr" => self.stored_number(at),
            "CUctxCreateParams" => self.context_parameters(at),
            "umin" | "umax" | "llmin" | "llmax" | "ullmin" | "ullmax" => self.typed_extreme(mention),
            "cudaHostGetDevicePointer" | "cudaMallocPitch" => self.cast_argument(at, 0, "void **"),
            "sincos" | "sincospi" => self.float_overload(at),
            "nvrtcCompileProgram" => self.cast_argument(at, 2, "const char **"),
            name if matches!(name, "cudaGraphicsResource" | "cudaLaunchParams") || name.starts_with("cudaExternal") => {
                self.tag(mention)
            }
            _ if entry.is_type() => self.operator(mention),
            _ => self.older_name(mention),
        }
    }

    fn replace(&mut self, at: usize, text: impl Into<String>) {
        self.findings.edits.replace(self.job.source.span(at), text.into().into_bytes());
        self.mended.insert(at);
    }

    /// Keeps from HIP the function whose parameters open at `open`, and whose body ends at `close`.
    fn leave_to_cuda(&mut self, open: usize, close: usize) {
        let (job, source) = (self.job, self.job.source);
        let is_header = |at: &usize| {
            !matches!(source.kind(*at), Kind::Semicolon | Kind::CloseBrace | Kind::OpenBrace | Kind::DirectiveEnd)
        };
        let start = source.preceding(open).take_while(is_header).last().unwrap_or(open);
        runtime_header::insert_lines(job, self.findings, source.span(start).start, &["#ifndef __HIP_PLATFORM_AMD__"]);
        let end = source.span(close).end;
        let next_line = runtime_header::next_line(source.bytes, end..source.bytes.len());
        let is_line_free = source.bytes[end..next_line].trim_ascii().is_empty();
        runtime_header::insert_lines(job, self.findings, if is_line_free { next_line } else { end }, &["#endif"]);
    }

    /// `struct NAME`, where HIP's name is not the structure's own but a typedef.
    fn tag(&mut self, Mention { at, entry }: Mention) {
        let source = self.job.source;
        if !source.is_any(at - 1, &["struct", "enum"]) || entry.since(self.job.options) > self.job.options.rocm {
            return;
        }
        if entry.name() == "cudaGraphicsResource" {
            self.findings.count(entry, Some("_hipGraphicsResource"));
            self.replace(at, "_hipGraphicsResource");
        } else if !source.is_any(at + 1, &[";", "{"]) {
            self.findings.edits.delete(source.span(at - 1).start..source.span(at).start);
        }
    }

    /// Windows's calling conventions, which are the only one on 64 bits, and a hint that changes no result.
    fn annotation(&mut self, at: usize) {
        let source = self.job.source;
        if !source.is_macro_name(at) && !source.is_tested_macro(at) && !source.is(at - 1, "undef") {
            let span = source.span(at);
            let has_space = source.bytes.get(span.end) == Some(&b' ');
            self.findings.edits.delete(span.start..if has_space { span.end + 1 } else { span.end });
            self.mended.insert(at);
        }
    }
}
