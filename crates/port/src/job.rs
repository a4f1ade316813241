//! All that the rules know of one file.

use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use crate::branches::Branches;
use crate::findings::Findings;
use crate::markers::Markers;
use crate::mentions::{Mention, Mentions};
use crate::source::Source;
use crate::table::Entry;
use crate::{File, Options};

pub type Rule = fn(&Job, &mut Findings);

/// Left on the include of legacy cuBLAS, so that a second run knows what the calls still are.
pub const LEGACY_CUBLAS_MARK: &str = " /* was cublas.h */";

pub struct Job<'a> {
    pub source: &'a Source<'a>,
    pub file: &'a File<'a>,
    pub options: &'a Options,
    pub markers: Markers,
    pub branches: Branches,
    pub mentions: Mentions<'a>,
    /// The file includes `cublas.h` and not `cublas_v2.h`.
    pub has_legacy_cublas: bool,
    /// The file calls, or will call, the functions of the helper header.
    pub has_helper: bool,
    /// Tokens that a rewrite has dealt with, so that no rule need warn of them.
    pub mended: FxHashSet<usize>,
    device_bodies: Vec<DeviceBody>,
}

pub struct DeviceBody {
    pub tokens: Range<usize>,
    pub is_also_host: bool,
}

impl<'a> Job<'a> {
    pub fn new(source: &'a Source<'a>, file: &'a File<'a>, options: &'a Options) -> Self {
        let markers = Markers::in_source(source);
        let branches = Branches::new(source, file, options, &markers);
        let mentions = Mentions::new(source, &branches, options, &file.insight.own_names);
        let includes = |name: &str| {
            mentions.headers.iter().any(|&at| source.header(at).is_some_and(|found| found.0 == name.as_bytes()))
        };
        let is_marked = |&at: &usize| source.bytes[source.span(at).end..].starts_with(LEGACY_CUBLAS_MARK.as_bytes());
        let has_legacy_cublas =
            (includes("cublas.h") || mentions.headers.iter().any(is_marked)) && !includes("cublas_v2.h");
        let device_bodies = device_bodies(source, &mentions.names);
        Self {
            source,
            file,
            options,
            markers,
            branches,
            mentions,
            has_legacy_cublas,
            has_helper: false,
            mended: FxHashSet::default(),
            device_bodies,
        }
    }

    /// The mentions whose name passes a test.
    pub fn named(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = Mention> {
        self.mentions.names.iter().copied().filter(move |mention| test(mention.entry.name()))
    }

    /// Whether the file was written, or has been ported, with HIP in mind.
    pub fn knows_hip(&self) -> bool {
        let is_hip = |&at: &usize| self.source.header(at).is_some_and(|(name, _)| name.starts_with(b"hip/"));
        self.branches.tests_for_hip || self.file.has_extension(&["hip"]) || self.mentions.headers.iter().any(is_hip)
    }

    /// The body of the kernel or device function that a token is in.
    pub fn device_body(&self, at: usize) -> Option<&DeviceBody> {
        let index = self.device_bodies.partition_point(|body| body.tokens.end <= at);
        self.device_bodies.get(index).filter(|body| body.tokens.start <= at)
    }

    pub fn is_device_only(&self, at: usize) -> bool {
        self.device_body(at).is_some_and(|body| !body.is_also_host)
    }

    /// Whether the user asked for no warnings of this name.
    pub fn is_quiet(&self, entry: &Entry) -> bool {
        self.options.quiet_names.iter().any(|name| name == entry.name())
    }
}

fn device_bodies(source: &Source, names: &[Mention]) -> Vec<DeviceBody> {
    let mut bodies: Vec<DeviceBody> = Vec::new();
    for &Mention { at, .. } in
        names.iter().filter(|mention| matches!(mention.entry.name(), "__global__" | "__device__"))
    {
        if bodies.last().is_some_and(|last| at < last.tokens.end) {
            continue;
        }
        let in_header = |&at: &usize| !matches!(source.kind(at), Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        let parameters = source.following(at).take_while(in_header).find(|&at| source.kind(at) == Kind::OpenParen);
        let brace =
            parameters.and_then(|open| source.body_after(open)).filter(|&at| source.kind(at) == Kind::OpenBrace);
        if let Some((brace, end)) = brace.and_then(|brace| Some((brace, source.mate(brace)?))) {
            let mut header = source.preceding(at).take_while(in_header).chain(source.outline(at..brace));
            bodies.push(DeviceBody { tokens: brace..end, is_also_host: header.any(|at| source.is(at, "__host__")) });
        }
    }
    bodies
}
