use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::places::{Place, Places};
use super::{ports, stage_of};
use crate::jobs::prelude::*;

/// The built-in outputs that only a later stage or the rasterizer reads, and that need not be written.
const OPTIONAL: [(BuiltIn, &str); 3] = [
    (BuiltIn::PointSize, "PointSize"),
    (BuiltIn::ClipDistance, "ClipDistance"),
    (BuiltIn::CullDistance, "CullDistance"),
];

/// What a stage reads of the outputs of the stage before. As text it is a list such as `0-2 5 PointSize`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveInputs {
    /// In order, and apart from each other.
    locations: Vec<Range<u64>>,
    built_ins: BTreeSet<BuiltIn>,
}

impl LiveInputs {
    /// The module's entry points must all be of one stage.
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let (model, places) = (stage_of(module)?, Places::new(module));
        let accesses = ports(module, model, StorageClass::Input).into_iter().flat_map(|port| places.accesses(port));
        let rasterized = OPTIONAL.iter().filter(|_| model == ExecutionModel::Fragment).map(|row| Place::BuiltIn(row.0));
        Ok(Self::new(accesses.flat_map(|access| access.1).chain(rasterized)))
    }

    pub(super) fn new(places: impl IntoIterator<Item = Place>) -> Self {
        let mut live = Self::default();
        for place in places {
            match place {
                Place::Locations(range) => live.locations.push(range.start..range.end.min(1 << 32)),
                Place::BuiltIn(built_in) => drop(live.built_ins.insert(built_in)),
            }
        }
        live.locations.retain(|range| !range.is_empty());
        live.locations.sort_by_key(|range| range.start);
        live.locations.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        live.built_ins.retain(|&built_in| OPTIONAL.iter().any(|row| row.0 == built_in));
        live
    }

    pub(super) fn needs(&self, place: &Place) -> bool {
        match place {
            Place::BuiltIn(built_in) => {
                self.built_ins.contains(built_in) || OPTIONAL.iter().all(|row| row.0 != *built_in)
            }
            Place::Locations(range) => {
                let first_not_below = self.locations.partition_point(|live| live.end <= range.start);
                self.locations.get(first_not_below).is_some_and(|live| live.start < range.end)
            }
        }
    }
}

impl fmt::Display for LiveInputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let locations = self.locations.iter().map(|range| match (range.start, range.end - 1) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        let built_ins = OPTIONAL.iter().filter(|row| self.built_ins.contains(&row.0)).map(|row| row.1.to_owned());
        formatter.write_str(&locations.chain(built_ins).collect::<Vec<_>>().join(" "))
    }
}

impl FromStr for LiveInputs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let place = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            match (OPTIONAL.iter().find(|row| row.1 == item), first.parse::<u32>(), last.parse::<u32>()) {
                (Some(row), ..) => Ok(Place::BuiltIn(row.0)),
                (_, Ok(first), Ok(last)) if first <= last => Ok(Place::Locations(first.into()..u64::from(last) + 1)),
                _ => Err(format!(
                    "`{item}` is not a location, a range such as 0-3, PointSize, ClipDistance or CullDistance"
                )),
            }
        };
        let items = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty());
        items.map(place).collect::<Result<Vec<_>, _>>().map(Self::new)
    }
}
