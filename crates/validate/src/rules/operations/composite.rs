//! Making composites, and taking them apart.

use rustc_hash::FxHashSet;

use super::signature::{Want::*, advise_if, same_scalar, signature};
use super::small_types::not_storage_only;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::VectorExtractDynamic], extract_dynamic),
    (&[Op::VectorInsertDynamic], insert_dynamic),
    (&[Op::VectorShuffle], shuffle),
    (&[Op::CompositeConstruct], construct),
    (&[Op::CompositeConstructReplicateEXT], replicate),
    (&[Op::CompositeExtract], extract),
    (&[Op::CompositeInsert], insert),
    (&[Op::CopyObject], copy),
    (&[Op::CopyLogical], copy_logical),
    (&[Op::Transpose], transpose),
];

/// Section 2.17, "Universal Limits".
const MOST_INDEXES: usize = 255;

fn vector<'c>(arg: Arg<'c>) -> Check<Ty<'c>> {
    expect!(arg, arg.ty().is_vector(), "vector-operand", "a vector");
    Ok(arg.ty())
}

fn extract_dynamic(i: Inst) -> Check {
    i.result().must_have_type("vector-operand", vector(i.arg(3))?.element())?;
    signature(i, "vector-operand", &[Is(NUMBER.or(BOOL)), Any, Is(INT)])
}

fn insert_dynamic(i: Inst) -> Check {
    i.arg(4).must_have_type("vector-operand", vector(i.result())?.element())?;
    signature(i, "vector-operand", &[Any, Same, Any, Is(INT)])
}

fn shuffle(i: Inst) -> Check {
    let (ty, mut components) = (vector(i.result())?, i.args_from(5));
    let (wanted, given) = (ty.count(), components.len());
    ensure!(i, wanted == 0 || wanted as usize == given, "shuffle-count", "{ty} has {wanted} components, not {given}");
    let sources = [vector(i.arg(3))?, vector(i.arg(4))?];
    for (position, source) in (3..).zip(sources) {
        expect!(i.arg(position), source.element() == ty.element(), "vector-operand", "components of {}", ty.element());
    }
    if sources.iter().all(|source| source.count() != 0) {
        let total = sources[0].count().saturating_add(sources[1].count());
        if let Some(arg) = components.find(|arg| arg.word() >= total && arg.word() != u32::MAX) {
            let fault = arg.expected("shuffle-index", format_args!("an index below {total}"));
            return advise_if(sources.iter().any(|source| source.op() == Op::TypeVectorIdEXT), i, Err(fault));
        }
    }
    Ok(())
}

fn construct(i: Inst) -> Check {
    let ty = i.ty();
    let mut given = i.args_from(3).len() as u64;
    let wanted = match ty.op() {
        Op::TypeVector | Op::TypeVectorIdEXT => {
            let is_enough = given >= 2 || ty.op() == Op::TypeVectorIdEXT || i.cx.has(Capability::LongVectorEXT);
            ensure!(i, is_enough, "construct-count", "a vector is made from at least 2 constituents");
            given = vector_components(i)?;
            ty.count()
        }
        Op::TypeMatrix | Op::TypeArray | Op::TypeStruct => ty.count(),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => 1,
        _ => return Err(i.result().expected("construct-result", "a composite type")),
    };
    let is_right = u64::from(wanted) == given || wanted == 0 && !ty.is_struct();
    ensure!(i, is_right, "construct-count", "{ty} is made from {wanted} parts, not {given}");
    if !ty.is_vector() {
        for (index, arg) in i.args_from(3).enumerate() {
            let part = if ty.is_struct() { ty.member(index) } else { ty.element() };
            advise_if(wanted == 0, i, arg.must_have_type("construct-constituent", part))?;
        }
    }
    not_storage_only(i.result())
}

/// How many the constituents have in all.
fn vector_components(i: Inst) -> Check<u64> {
    let (component, mut total) = (i.ty().element(), 0);
    for arg in i.args_from(3) {
        let part = arg.ty();
        let fits = part == component || part.op() == Op::TypeVector && part.element() == component;
        expect!(arg, fits, "construct-constituent", "the type {component}, or an OpTypeVector of it");
        total += if part == component { 1 } else { u64::from(part.count()) };
    }
    Ok(total)
}

fn replicate(i: Inst) -> Check {
    let ty = i.ty();
    if ty.is_struct() {
        return ty.members().try_for_each(|member| i.arg(3).must_have_type("construct-constituent", member));
    }
    let has_elements = matches!(ty.op(), Op::TypeMatrix | Op::TypeArray | Op::TypeTensorARM);
    expect!(
        i.result(),
        has_elements || ty.is_vector() || ty.is_cooperative_matrix(),
        "construct-result",
        "a composite type"
    );
    i.arg(3).must_have_type("construct-constituent", ty.element())
}

/// The type that the indexes after `composite` lead to.
fn indexed<'c>(composite: Arg<'c>) -> Check<Ty<'c>> {
    let (i, mut ty) = (composite.inst, composite.ty());
    let indexes = i.args_from(composite.position() + 1);
    let count = indexes.len();
    ensure!(
        i,
        (1..=MOST_INDEXES).contains(&count),
        "composite-indexes",
        "expected 1 to {MOST_INDEXES} indexes, found {count}"
    );
    expect!(composite, ty.exists(), "composite-depth", "a composite");
    for index in indexes {
        let is_bounded = match ty.op() {
            Op::TypeStruct => true,
            Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeMatrix | Op::TypeArray => ty.count() != 0,
            Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => false,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => false,
            _ => return Err(index.fault("composite-depth", format_args!("{ty} has no parts to index"))),
        };
        if is_bounded && index.word() >= ty.count() {
            let fault =
                index.expected("composite-bounds", format_args!("an index below {}, the size of {ty}", ty.count()));
            advise_if(ty.op() == Op::TypeVectorIdEXT, i, Err(fault))?;
        }
        ty = if ty.is_struct() { ty.member(index.word() as usize) } else { ty.element() };
    }
    Ok(ty)
}

fn extract(i: Inst) -> Check {
    i.result().must_have_type("composite-part", indexed(i.arg(3))?)
}

fn insert(i: Inst) -> Check {
    i.arg(4).must_have_type("composite-result", i.ty())?;
    i.arg(3).must_have_type("composite-part", indexed(i.arg(4))?)
}

fn copy(i: Inst) -> Check {
    expect!(i.result(), !i.ty().is_void(), "copy-type", "a type other than void");
    i.arg(3).must_have_type("copy-type", i.ty())
}

fn copy_logical(i: Inst) -> Check {
    let (ty, source) = (i.ty(), i.arg(3).ty());
    expect!(i.arg(3), ty != source, "copy-logical", "a type other than the result's");
    expect!(i.arg(3), logically_match(ty, source), "copy-logical", "a type that logically matches {ty}");
    Ok(())
}

/// Section 2.2.2, "Types": arrays and structures that are built alike.
pub fn logically_match(a: Ty, b: Ty) -> bool {
    logically_match_where(a, b, |_, _| true)
}

/// `agree` must hold for each pair of arrays or structures too.
pub fn logically_match_where(a: Ty, b: Ty, agree: impl Fn(Ty, Ty) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a.slot(), b.slot())) {
            continue;
        }
        match (a.op(), b.op()) {
            _ if !agree(a, b) => return false,
            (Op::TypeArray, Op::TypeArray) if a.word(3) == b.word(3) => pending.push((a.element(), b.element())),
            (Op::TypeStruct, Op::TypeStruct) if a.count() == b.count() => pending.extend(a.members().zip(b.members())),
            _ => return false,
        }
    }
    true
}

fn transpose(i: Inst) -> Check {
    let ty = i.result().must_be("transpose-type", FLOAT.matrix())?;
    let matrix = i.arg(3).must_be("transpose-type", FLOAT.matrix())?;
    same_scalar(i.arg(3), "transpose-type", ty)?;
    let (columns, rows) = (ty.element().count(), ty.count());
    let is_turned = matrix.count() == columns && matrix.element().count() == rows;
    expect!(i.arg(3), is_turned, "transpose-type", "{columns} columns of {rows} rows");
    Ok(())
}
