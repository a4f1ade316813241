//! What one file says of its warps: the input to the choice of lanes in `lanes.rs`.

use std::hash::BuildHasher;
use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::FxBuildHasher;

use super::units::Unit;
use super::values::Values;
use super::{ptx, signs, warp};
use crate::hazards::warp::spans_lanes;
use crate::job::Job;
use crate::source::Source;
use crate::{File, Options};

/// A hash. Two names that share one only join their groups.
pub type Name = u64;

pub const SPANS_LANES: u8 = 1;
pub const USES_WARP_SIZE: u8 = 2;
pub const COUNTS_ON_32: u8 = 4;

/// A function, a class, a constant or a macro.
pub struct Piece {
    pub tokens: Range<usize>,
    pub defines: Vec<Name>,
    pub uses: Vec<Name>,
    pub is_kernel: bool,
    pub traits: u8,
    pub launches: Vec<Launch>,
    /// A token at which a piece that launches kernels divides by 32.
    pub division: Option<usize>,
}

pub struct Launch {
    pub kernel: Name,
    /// The rows of its blocks do not fill wavefronts of 64.
    pub is_odd: bool,
}

/// What one file says of its warps.
#[derive(Default)]
pub struct LaneFacts {
    pub(super) pieces: Vec<Piece>,
}

impl LaneFacts {
    /// A file that cannot be ported has none.
    pub fn of(file: &File, options: &Options) -> Self {
        Source::new(file.text).map(|source| Self::read(&Job::new(&source, file, options))).unwrap_or_default()
    }

    pub(super) fn read(job: &Job) -> Self {
        let values = Values::new(job.source);
        let marks = marks(job, &values);
        let units = values.units().iter().filter(|unit| !job.branches.is_untouched(unit.tokens.start));
        Self { pieces: units.map(|unit| Piece::read(job, &values, &marks, unit)).collect() }
    }
}

fn name(source: &Source, at: usize) -> Name {
    FxBuildHasher.hash_one(source.text(at))
}

/// The traits that the uses of `warpSize`, the warp functions and PTX give, in the order of their tokens.
fn marks(job: &Job, values: &Values) -> Vec<(usize, u8)> {
    let spans = |is_narrow: bool| if is_narrow { SPANS_LANES | COUNTS_ON_32 } else { SPANS_LANES };
    let (calls, is_cuda) = warp::calls(job);
    let calls = calls.into_iter().filter(|call| is_cuda && spans_lanes(call.entry.name()));
    let mut marks: Vec<_> = signs::warp_sizes(job).iter().map(|mention| (mention.at, USES_WARP_SIZE)).collect();
    marks.extend(calls.map(|call| (call.at, spans(values.is_narrow_call(call)))));
    marks.extend(ptx::lane_reads(job).map(|(at, gives_mask)| (at, spans(gives_mask))));
    marks.sort_unstable();
    marks
}

impl Piece {
    fn read(job: &Job, values: &Values, marks: &[(usize, u8)], Unit { tokens, names }: &Unit) -> Self {
        let source = job.source;
        let ported = || tokens.clone().filter(|&at| !job.branches.is_untouched(at));
        let marks = &marks[marks.partition_point(|mark| mark.0 < tokens.start)..];
        let mut traits = marks.iter().take_while(|mark| mark.0 < tokens.end).fold(0, |all, mark| all | mark.1);
        if ported().any(|at| values.is_narrow_token(at, tokens) || source.is_any(at, &["warp32", "warp32_size"])) {
            traits |= COUNTS_ON_32;
        }
        let used = ported().filter(|&at| source.kind(at) == Kind::Identifier && names.binary_search(&at).is_err());
        let mut uses: Vec<_> = used.map(|at| name(source, at)).collect();
        uses.sort_unstable();
        uses.dedup();
        let chevrons = &job.mentions.chevrons[job.mentions.chevrons.partition_point(|&at| at < tokens.start)..];
        let launches: Vec<_> =
            chevrons.iter().take_while(|&&at| at < tokens.end).filter_map(|&at| Launch::read(values, at)).collect();
        Self {
            tokens: tokens.clone(),
            defines: names.iter().map(|&at| name(source, at)).collect(),
            uses,
            is_kernel: !source.is_macro_name(tokens.start)
                && source.outline(tokens.clone()).any(|at| source.is(at, "__global__")),
            traits,
            division: if launches.is_empty() { None } else { ported().find(|&at| values.divides_by_32(at)) },
            launches,
        }
    }
}

impl Launch {
    fn read(values: &Values, chevrons: usize) -> Option<Self> {
        let source = values.source;
        let mut arguments = source.following(chevrons).take_while(|&at| source.kind(at) != Kind::ShiftRight);
        let comma = arguments.find(|&at| source.kind(at) == Kind::Comma)?;
        let last = arguments.take_while(|&at| source.kind(at) != Kind::Comma).last()?;
        let kernel = source.template_start(chevrons - 1).unwrap_or(chevrons) - 1;
        Some(Self { kernel: name(source, kernel), is_odd: values.is_odd_block(comma + 1..source.after(last)) })
    }
}
