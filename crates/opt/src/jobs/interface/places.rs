//! Which locations and built-ins each access to an input or an output touches.

use std::ops::Range;

use super::{Port, location_counts};
use crate::jobs::prelude::*;

#[derive(Clone)]
pub enum Place {
    Locations(Range<u64>),
    BuiltIn(BuiltIn),
}

/// Every location.
const ANYWHERE: Place = Place::Locations(0..1 << 32);

/// What a pointer points to.
#[derive(Clone, Copy)]
struct Part {
    ty: Id,
    location: Option<u64>,
    built_in: Option<BuiltIn>,
    lacks_vertex: bool,
    /// An index was not known, so further ones tell nothing.
    is_vague: bool,
}

pub struct Places<'m> {
    module: &'m Module,
    uses: Uses,
    counts: ByType<u64>,
}

impl<'m> Places<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, uses: Uses::new(module), counts: location_counts(module) }
    }

    /// Each instruction that does something with the port or with a part of it.
    pub fn accesses(&self, port: Port) -> Vec<(Inst, Vec<Place>)> {
        let (module, id) = (self.module, port.variable.id);
        let whole = Part {
            ty: port.ty,
            location: module.decoration_value(id, Decoration::Location).map(u64::from),
            built_in: module.decoration_value(id, Decoration::BuiltIn).map(BuiltIn),
            lacks_vertex: port.per_vertex.is_some(),
            is_vague: false,
        };
        let (mut found, mut pending) = (Vec::new(), vec![(id, whole)]);
        while let Some((pointer, part)) = pending.pop() {
            for &user in self.uses.of(pointer).iter().filter(|&&user| !is_mention(module, user)) {
                if is_chain(module.op(user)) {
                    let inner = module.operands(user)[1..].iter().fold(part, |part, &index| self.step(part, index));
                    pending.push((module.result(user), inner));
                } else {
                    found.push((user, self.of(part)));
                }
            }
        }
        found
    }

    fn step(&self, part: Part, index: Id) -> Part {
        let inner = match (self.module.made_by(part.ty), constant_index(self.module, index)) {
            _ if part.lacks_vertex => return Part { lacks_vertex: false, ..part },
            _ if part.is_vague || part.built_in.is_some() => None,
            ((Op::TypeStruct, _), Some(index)) => self.members(part).nth(index as usize),
            ((Op::TypeArray | Op::TypeMatrix, &[ty, _]), Some(index)) => part.location.map(|first| Part {
                ty,
                location: Some(first.saturating_add(self.counts.of(ty).saturating_mul(index.into()))),
                ..part
            }),
            _ => None,
        };
        // Below an array of unknown length, the locations cannot be counted.
        let is_counted = self.counts.of(part.ty) < u32::MAX.into();
        inner.filter(|inner| is_counted || inner.built_in.is_some()).unwrap_or(Part { is_vague: true, ..part })
    }

    fn members(&self, structure: Part) -> impl Iterator<Item = Part> {
        let mut next = structure.location;
        self.module.made_by(structure.ty).1.iter().zip(0..).map(move |(&ty, member)| {
            let value = |decoration| member_value(self.module, structure.ty, member, decoration);
            let location = value(Decoration::Location).map(u64::from).or(next);
            next = location.map(|location| location.saturating_add(self.counts.of(ty)));
            Part { ty, location, built_in: value(Decoration::BuiltIn).map(BuiltIn), ..structure }
        })
    }

    fn of(&self, part: Part) -> Vec<Place> {
        let place = |part: Part| match (part.built_in, part.location) {
            (Some(built_in), _) => Place::BuiltIn(built_in),
            (None, Some(first)) => Place::Locations(first..first.saturating_add(self.counts.of(part.ty))),
            (None, None) => ANYWHERE,
        };
        if is_structure(self.module, part.ty) { self.members(part).map(place).collect() } else { vec![place(part)] }
    }
}
