//! What a name can stand for, as far as its function or its file says.

use std::cell::OnceCell;
use std::ops::Range;

use kferry_lex::Kind;
use rustc_hash::FxHashMap;

use super::units::{self, Unit};
use crate::source::Source;

/// How many names deep a value is followed, and how many values one name can have. The rest is unknown.
const MAX_ALIASES: usize = 3;
const MAX_VALUES: usize = 6;

/// By name and by the start of the unit that assigns it; 0 stands for the file. An unknown value is an empty range.
type Assignments<'a> = FxHashMap<(&'a [u8], usize), Vec<Range<usize>>>;

/// Nothing is read before the first question.
pub struct Values<'a> {
    pub source: &'a Source<'a>,
    units: OnceCell<Vec<Unit>>,
    assignments: OnceCell<Assignments<'a>>,
}

impl<'a> Values<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, units: OnceCell::new(), assignments: OnceCell::new() }
    }

    pub fn units(&self) -> &[Unit] {
        self.units.get_or_init(|| units::all(self.source))
    }

    /// The values of the name at `at`: those of its function, or else those of the file.
    pub fn of(&self, at: usize) -> &[Range<usize>] {
        if self.source.kind(at) != Kind::Identifier {
            return &[];
        }
        let all = self.assignments.get_or_init(|| self.collect());
        let unit = self.units()[..self.units().partition_point(|unit| unit.tokens.start <= at)].last();
        let scopes = unit.map(|unit| unit.tokens.start).into_iter().chain([0]);
        scopes.filter_map(|scope| all.get(&(self.source.text(at), scope))).next().map_or(&[], Vec::as_slice)
    }

    fn collect(&self) -> Assignments<'a> {
        let source = self.source;
        let mut all = Assignments::default();
        for Unit { tokens, names } in self.units() {
            for (at, value) in tokens.clone().filter_map(|at| Some((at, self.assigned_at(at)?))) {
                let scope = if names.binary_search(&at).is_ok() { 0 } else { tokens.start };
                let values = all.entry((source.text(at), scope)).or_default();
                if values.len() < MAX_VALUES { values.push(value) } else { values[0] = at..at }
            }
        }
        all
    }

    fn assigned_at(&self, at: usize) -> Option<Range<usize>> {
        let source = self.source;
        let open = source.parent(at);
        let is_parameter =
            || source.kind(open) == Kind::OpenParen && !source.is(open - 1, "for") && source.is_name(at - 1);
        match source.kind(at + 1) {
            _ if source.kind(at) != Kind::Identifier => None,
            _ if source.is_macro_name(at) => source.directive_of(at).map(|define| source.macro_body(define)),
            Kind::Assign | Kind::Comma | Kind::CloseParen if is_parameter() => Some(at..at),
            // Its first size.
            Kind::OpenParen if source.is(at - 1, "dim3") => source.arguments(at + 1)?.into_iter().next(),
            Kind::CompoundAssign => Some(at..at),
            Kind::Assign => {
                let rest = source.following(at + 1).take_while(|&at| !source.is_any(at, &[";", ",", ""]));
                Some(at + 2..rest.last().map_or(at + 2, |last| source.after(last)))
            }
            _ => None,
        }
    }

    /// Whether the tokens pass a test, or are a name all of whose values do.
    pub fn always(&self, tokens: Range<usize>, test: &impl Fn(Range<usize>) -> bool) -> bool {
        self.follow(tokens, MAX_ALIASES, test)
    }

    fn follow(&self, tokens: Range<usize>, steps: usize, test: &impl Fn(Range<usize>) -> bool) -> bool {
        match if tokens.len() == 1 && steps > 0 { self.of(tokens.start) } else { &[] } {
            [] => test(tokens),
            values => values.iter().all(|value| self.follow(value.clone(), steps - 1, test)),
        }
    }
}
