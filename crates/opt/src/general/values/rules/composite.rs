//! Rules for taking composites apart and putting them together, and for casts of their bits.

use kferry_ir::Id;
use kferry_spirv::spec::Op;
use smallvec::{SmallVec, smallvec};

use super::{Better, Site, form, form_with};
use crate::general::editor::Editor;
use crate::general::limits::LOOK_THROUGH;

type Path = SmallVec<[u32; 4]>;

/// In a shuffle, a lane that is undefined.
const ANY_LANE: u32 = u32::MAX;

pub fn rule(editor: &mut Editor, site: &Site) -> Option<Better> {
    let lane = |editor: &Editor, vector: Id, index: Id| {
        let count = editor.part_count(editor.type_of(vector))?;
        editor.constant_bits(index).filter(|&index| index < count.into()).map(|index| index as u32)
    };
    match (site.op, site.operands) {
        (Op::CompositeExtract, [whole, path @ ..]) => match trace(editor, *whole, path) {
            (part, rest) if rest.is_empty() => Some(Better::Value(part)),
            (nearer, rest) => form_with(Op::CompositeExtract, &[nearer], &rest).filter(|_| nearer != *whole),
        },
        (Op::CompositeInsert, [part, whole, path @ ..]) => insert(editor, site, *part, *whole, path),
        (Op::CompositeConstruct, parts) => construct(editor, site, parts),
        (Op::VectorShuffle, [first, second, lanes @ ..]) => shuffle(editor, site, [*first, *second], lanes),
        (Op::VectorExtractDynamic, &[vector, index]) => {
            form_with(Op::CompositeExtract, &[vector], &[lane(editor, vector, index)?])
        }
        (Op::VectorInsertDynamic, &[vector, part, index]) => {
            form_with(Op::CompositeInsert, &[part, vector], &[lane(editor, vector, index)?])
        }
        (Op::Bitcast, &[value]) if editor.type_of(value) == site.ty => Some(Better::Value(value)),
        (Op::Bitcast | Op::CopyLogical, &[value]) => {
            let (inner, &[original]) = editor.source(value) else { return None };
            let is_pointer = |id| editor.target(id).is_some();
            match inner == site.op
                && is_pointer(original) == is_pointer(value)
                && is_pointer(value) == is_pointer(editor.result(site.inst))
            {
                true if editor.type_of(original) == site.ty => Some(Better::Value(original)),
                true if fits_lanes(editor, editor.type_of(original), site.ty) => form(site.op, &[original]),
                _ => None,
            }
        }
        _ => None,
    }
}

/// A bit cast's one lane count must be a multiple of the other.
fn fits_lanes(editor: &Editor, from: Id, to: Id) -> bool {
    let (from, to) = (editor.lanes(from).1, editor.lanes(to).1);
    from.max(to) % from.min(to).max(1) == 0
}

/// The earliest value that has this part, and where.
fn trace(editor: &Editor, mut whole: Id, path: &[u32]) -> (Id, Path) {
    let mut path = Path::from_slice(path);
    for _ in 0..LOOK_THROUGH {
        let Some(&index) = path.first() else { break };
        match editor.made_by(whole) {
            (Op::CompositeExtract, [outer, start @ ..]) => {
                path.insert_from_slice(0, start);
                whole = *outer;
            }
            (Op::CompositeInsert, [part, _, place @ ..]) if path.starts_with(place) => {
                path.drain(..place.len());
                whole = *part;
            }
            (Op::CompositeInsert, [_, before, place @ ..]) if !place.starts_with(&path) => whole = *before,
            (Op::CompositeConstruct, parts) if editor.part_count(editor.type_of(whole)) == Some(parts.len() as u32) => {
                let Some(&part) = parts.get(index as usize) else { break };
                path.remove(0);
                whole = part;
            }
            (Op::CompositeConstruct, parts) if editor.lanes(editor.type_of(whole)).1 > 1 => {
                let lanes = |&part: &Id| (0..editor.lanes(editor.type_of(part)).1).map(move |lane| (part, lane));
                let Some((part, lane)) = parts.iter().flat_map(lanes).nth(index as usize) else { break };
                path = if editor.lanes(editor.type_of(part)).1 > 1 { smallvec![lane] } else { smallvec![] };
                whole = part;
            }
            (Op::VectorShuffle, [first, second, lanes @ ..]) => {
                let Some(&lane) = lanes.get(index as usize).filter(|&&lane| lane != ANY_LANE) else { break };
                let Some(count) = editor.part_count(editor.type_of(*first)) else { break };
                (whole, path[0]) = if lane < count { (*first, lane) } else { (*second, lane - count) };
            }
            // A part that is no composite has one type in both.
            (Op::CopyLogical, &[original])
                if leaf(editor, original, &path).is_some_and(|ty| leaf(editor, whole, &path) == Some(ty)) =>
            {
                whole = original
            }
            _ => break,
        }
    }
    (whole, path)
}

fn leaf(editor: &Editor, whole: Id, path: &[u32]) -> Option<Id> {
    editor.type_at(editor.type_of(whole), path)
}

/// Where a value was extracted from: the composite, and the path.
fn origin<'e>(editor: &'e Editor, part: Id) -> Option<(Id, &'e [u32])> {
    match editor.made_by(part) {
        (Op::CompositeExtract, [whole, path @ ..]) => Some((*whole, path)),
        _ => None,
    }
}

fn insert(editor: &mut Editor, site: &Site, part: Id, whole: Id, path: &[u32]) -> Option<Better> {
    let is_there = || {
        let (source, rest) = trace(editor, whole, path);
        if rest.is_empty() { source == part } else { origin(editor, part) == Some((source, &rest[..])) }
    };
    if editor.made_by(part).0 == Op::Undef || is_there() {
        return Some(Better::Value(whole));
    }
    if let (Op::CompositeInsert, [_, before, place @ ..]) = editor.made_by(whole)
        && place.starts_with(path)
    {
        return form_with(Op::CompositeInsert, &[part, *before], path);
    }
    // Inserts that set every part are one construction.
    let (&[index], Some(count @ ..=16)) = (path, editor.part_count(site.ty)) else { return None };
    let mut parts = SmallVec::<[Id; 4]>::new();
    for at in 0..count {
        let (source, rest) = if at == index { (part, Path::new()) } else { trace(editor, whole, &[at]) };
        parts.push(match rest[..] {
            [] => source,
            [lane] if editor.is_constant(source) => editor.constant_part(source, lane)?,
            _ => return None,
        });
    }
    // Older OpenCL drivers take only constants in an `OpCompositeConstruct`.
    construct(editor, site, &parts).or_else(|| form(Op::CompositeConstruct, &parts).filter(|_| editor.facts.is_shader))
}

fn construct(editor: &Editor, site: &Site, parts: &[Id]) -> Option<Better> {
    editor.part_count(site.ty).filter(|&count| count as usize == parts.len())?;
    let origins: SmallVec<[(Id, &[u32]); 4]> = parts.iter().map(|&part| origin(editor, part)).collect::<Option<_>>()?;
    let (whole, start) = (origins.first()?.0, origins[0].1.split_last()?.1);
    let is_in_place =
        |(&(from, path), index): (&(Id, &[u32]), u32)| from == whole && path.split_last() == Some((&index, start));
    if origins.iter().zip(0..).all(is_in_place) && leaf(editor, whole, start) == Some(site.ty) {
        return if start.is_empty() {
            Some(Better::Value(whole))
        } else {
            form_with(Op::CompositeExtract, &[whole], start)
        };
    }
    let lanes =
        origins.iter().map(|&(from, path)| (editor.lanes(editor.type_of(from)).1 > 1).then(|| Some((from, path[0]))));
    as_shuffle(editor, site, &lanes.collect::<Option<SmallVec<[_; 4]>>>().filter(|_| editor.lanes(site.ty).1 > 1)?)
}

fn shuffle(editor: &Editor, site: &Site, vectors: [Id; 2], lanes: &[u32]) -> Option<Better> {
    let count = editor.part_count(editor.type_of(vectors[0]))?;
    let given = |&lane: &u32| {
        (lane != ANY_LANE).then(|| if lane < count { (vectors[0], lane) } else { (vectors[1], lane - count) })
    };
    let traced: SmallVec<[Option<(Id, Path)>; 4]> =
        lanes.iter().map(|lane| given(lane).map(|(vector, lane)| trace(editor, vector, &[lane]))).collect();
    let scalars: Option<SmallVec<[Id; 4]>> =
        traced.iter().map(|lane| lane.as_ref().filter(|lane| lane.1.is_empty()).map(|lane| lane.0)).collect();
    if let Some(scalars) = scalars.filter(|_| editor.facts.is_shader) {
        return form(Op::CompositeConstruct, &scalars);
    }
    let is_lane = |lane: &&(Id, Path)| lane.1.len() == 1 && editor.lanes(editor.type_of(lane.0)).1 > 1;
    let earliest = traced
        .iter()
        .zip(lanes)
        .map(|(traced, lane)| traced.as_ref().filter(is_lane).map(|lane| (lane.0, lane.1[0])).or(given(lane)));
    let is_new = |better: &Better| !matches!(better, Better::Form(_, operands) if operands.iter().map(|operand| operand.word()).eq(site.operands.iter().copied()));
    as_shuffle(editor, site, &earliest.collect::<SmallVec<[_; 4]>>()).filter(is_new)
}

/// A vector of these lanes, each of a vector or undefined, if no more than two vectors have them.
fn as_shuffle(editor: &Editor, site: &Site, lanes: &[Option<(Id, u32)>]) -> Option<Better> {
    let first = lanes.iter().flatten().next()?.0;
    let second = lanes.iter().flatten().map(|lane| lane.0).find(|&vector| vector != first).unwrap_or(first);
    let is_whole = lanes.iter().zip(0..).all(|(lane, index)| lane.is_none_or(|lane| lane == (first, index)));
    if is_whole && editor.type_of(first) == site.ty {
        return Some(Better::Value(first));
    }
    // Drivers that stand on LLVM need both vectors to be as long.
    if editor.type_of(first) != editor.type_of(second) && !editor.facts.is_shader {
        return None;
    }
    let count = editor.lanes(editor.type_of(first)).1;
    let number = |lane: &Option<(Id, u32)>| match *lane {
        None => Some(ANY_LANE),
        Some((vector, lane)) if vector == first => Some(lane),
        Some((vector, lane)) => (vector == second).then_some(count + lane),
    };
    form_with(Op::VectorShuffle, &[first, second], &lanes.iter().map(number).collect::<Option<Path>>()?)
}
