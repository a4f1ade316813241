//! Vulkan's "Location and Component Assignment": each input and output has a place of its own.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::has_built_in_members;
use crate::limits::TRACKED_LOCATIONS;
use crate::prelude::{Decoration as D, ExecutionModel as Model, StorageClass as Class, *};

pub fn check(cx: &Context) {
    #[rustfmt::skip]
    let has_locations = |entry: &EntryPoint| matches!(entry.model,
        Model::Vertex | Model::TessellationControl | Model::TessellationEvaluation | Model::Geometry | Model::Fragment);
    let mut entries = cx.entry_points().filter(has_locations).peekable();
    if !cx.is_vulkan() || entries.peek().is_none() {
        return;
    }
    let sizes = sizes(cx);
    for entry in entries {
        let mut interface = Interface { entry, sizes: &sizes, taken: FxHashMap::default() };
        let (mut seen, mut tile_images) = (FxHashSet::default(), FxHashMap::default());
        for variable in
            entry.interface().map(Arg::def).filter(|listed| listed.is_variable() && seen.insert(listed.id()))
        {
            cx.report(match variable.storage_class() {
                Some(class @ (Class::Input | Class::Output)) => interface.add(variable, class),
                Some(Class::TileImageEXT) => tile_image(variable, &mut tile_images),
                _ => Ok(()),
            });
        }
    }
}

/// `taken` has the tile images of the entry point so far, by their locations.
fn tile_image<'c>(i: Inst<'c>, taken: &mut FxHashMap<u32, Inst<'c>>) -> Check {
    let Some(location) = i.decoration(D::Location).map(Decor::value) else { return Ok(()) };
    let Some(first) = taken.insert(location, i) else { return Ok(()) };
    let code = "location-overlap StandaloneSpirv-TileImageEXT-08723";
    Err(i.fault(code, format_args!("the tile image {first} has location {location} already")))
}

/// How many locations a type takes, or why it can take none.
#[derive(Clone, Copy)]
enum Size<'c> {
    Locations(u64),
    Opaque(Ty<'c>),
    /// A structure whose members have locations of their own.
    Placed(Ty<'c>),
}

impl<'c> Size<'c> {
    fn map(self, change: impl FnOnce(u64) -> Self) -> Self {
        if let Self::Locations(count) = self { change(count) } else { self }
    }
}

/// By [`Ty::slot`].
fn sizes<'c>(cx: &'c Context<'c>) -> Vec<Size<'c>> {
    let mut table: Vec<Size> = Vec::with_capacity(cx.types().len());
    for ty in cx.types() {
        let of = |part: Ty| table.get(part.slot()).copied().unwrap_or(Size::Locations(1));
        let size = match ty.op() {
            Op::TypeInt | Op::TypeFloat => Size::Locations(1),
            Op::TypeVector | Op::TypeVectorIdEXT => Size::Locations(components(ty).div_ceil(4).max(1)),
            Op::TypeMatrix | Op::TypeArray => {
                of(ty.element()).map(|each| Size::Locations(each.saturating_mul(ty.count().max(1).into())))
            }
            Op::TypeStruct if cx.decorations(ty.id()).iter().any(|decor| decor.kind == D::Location) => Size::Placed(ty),
            Op::TypeStruct => ty.members().fold(Size::Locations(0), |sum, member| {
                sum.map(|sum| of(member).map(|more| Size::Locations(sum.saturating_add(more))))
            }),
            _ if ty.storage_class() == Some(Class::PhysicalStorageBuffer) => Size::Locations(1),
            _ => Size::Opaque(ty),
        };
        table.push(size);
    }
    table
}

/// Those of a scalar or a vector. Other types take whole locations, and give 0.
fn components(ty: Ty) -> u64 {
    if ty.is(NUMBER.or_vector()) { u64::from(ty.count()) * if ty.width() == 64 { 2 } else { 1 } } else { 0 }
}

/// Locations clash only within one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    is_output: bool,
    is_patch: bool,
    is_second_source: bool,
    stream: u32,
}

struct Interface<'c, 't> {
    entry: EntryPoint<'c>,
    sizes: &'t [Size<'c>],
    /// For each component of each location, the id of its variable, or 0.
    taken: FxHashMap<Space, Vec<u32>>,
}

impl<'c> Interface<'c, '_> {
    fn add(&mut self, i: Inst<'c>, class: Class) -> Check {
        if i.is_decorated(D::BuiltIn) {
            return Ok(());
        }
        let value = |kind| i.decoration(kind).map(Decor::value);
        let is_output = class == Class::Output;
        let has_streams = is_output && self.entry.model == Model::Geometry && i.cx.has(Capability::GeometryStreams);
        let stream = value(D::Stream).filter(|_| has_streams).unwrap_or(0);
        let is_second_source = value(D::Index) == Some(1);
        let space = Space { is_output, is_patch: i.is_decorated(D::Patch), is_second_source, stream };
        let ty = self.type_for_one_vertex(i, space)?;
        if has_built_in_members(ty) {
            return Ok(());
        }
        if let Some(location) = value(D::Location) {
            return self.place(i, space, ty, location, value(D::Component).unwrap_or(0));
        }
        ensure!(i, ty.is_struct(), "location-missing StandaloneSpirv-Location-04916", "{i} needs a Location");
        let code = "location-missing StandaloneSpirv-Location-04917";
        ensure!(i, ty.is_decorated(D::Block), code, "{i} is no Block, so it needs a Location");
        for (index, member) in ty.members().enumerate() {
            let value = |kind| ty.member_decoration(index, kind).map(Decor::value);
            let Some(location) = value(D::Location) else {
                let message = format_args!("{i} has no Location, so member {index} of {ty} needs one");
                return Err(i.fault("location-missing StandaloneSpirv-Location-04919", message));
            };
            let stream = value(D::Stream).filter(|_| has_streams).unwrap_or(stream);
            self.place(i, Space { stream, ..space }, member, location, value(D::Component).unwrap_or(0))?;
        }
        Ok(())
    }

    /// Some stages see an array with an element for each vertex, which takes no locations of its own.
    fn type_for_one_vertex(&self, i: Inst<'c>, space: Space) -> Check<Ty<'c>> {
        let (entry, ty) = (self.entry, i.data_type());
        let is_color = space.is_output && entry.model == Model::Fragment;
        let is_misplaced = i.is_decorated(D::Index) && !is_color;
        ensure!(i, !is_misplaced, "location-index", "Index is for Fragment outputs, but {i} belongs to {entry}");
        let is_per_vertex = i.is_decorated(D::PerVertexKHR);
        if is_per_vertex {
            let code = "location-per-vertex StandaloneSpirv-PerVertexKHR-06777";
            ensure!(
                i,
                entry.model == Model::Fragment,
                code,
                "PerVertexKHR is for Fragment, but {i} belongs to {entry}"
            );
            let code = "location-per-vertex StandaloneSpirv-Input-06778";
            ensure!(i, ty.is_array(), code, "{i} has PerVertexKHR, so it must be an array, not {ty}");
        }
        let is_arrayed = match entry.model {
            Model::TessellationControl => !space.is_patch,
            Model::TessellationEvaluation => !space.is_output && !space.is_patch,
            Model::Geometry => !space.is_output,
            _ => !space.is_output && is_per_vertex,
        };
        Ok(if is_arrayed && ty.is_array() { ty.element() } else { ty })
    }

    fn place(&mut self, i: Inst, space: Space, ty: Ty, location: u32, component: u32) -> Check {
        let count = |ty: Ty| match self.sizes[ty.slot()] {
            Size::Locations(count) => Ok(count),
            Size::Opaque(part) => {
                Err(i.fault("location-type", format_args!("{i} holds {part}, which takes no location")))
            }
            Size::Placed(part) => Err(i.fault(
                "location-nested StandaloneSpirv-Location-04918",
                format_args!("{i} gives {part} a Location as a whole, so its members can have none"),
            )),
        };
        let element = ty.without_arrays();
        let (total, each) = (count(ty)?, count(element)?);
        let used = match components(element) {
            0 => 0..each.saturating_mul(4),
            components => component.into()..u64::from(component) + components,
        };
        let end = total.saturating_add(location.into()).min(TRACKED_LOCATIONS);
        for first in (location.into()..end).step_by(each.clamp(1, TRACKED_LOCATIONS) as usize) {
            self.take(i, space, first * 4 + used.start..used.end.saturating_add(first * 4))?;
        }
        Ok(())
    }

    fn take(&mut self, i: Inst, space: Space, slots: Range<u64>) -> Check {
        let (taken, end) = (self.taken.entry(space).or_default(), slots.end.min(TRACKED_LOCATIONS * 4));
        taken.resize(taken.len().max(end as usize), 0);
        let code = if space.is_output {
            "location-overlap StandaloneSpirv-OpEntryPoint-08722"
        } else {
            "location-overlap StandaloneSpirv-OpEntryPoint-08721"
        };
        for slot in slots.start..end {
            let (owner, location, component) =
                (std::mem::replace(&mut taken[slot as usize], i.id()), slot / 4, slot % 4);
            ensure!(
                i,
                owner == 0,
                code,
                "{i} takes component {component} of location {location}, which {} has given to {}",
                self.entry,
                i.cx.def(owner)
            );
        }
        Ok(())
    }
}
