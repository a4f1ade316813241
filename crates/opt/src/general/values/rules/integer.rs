//! Rules for integers, which wrap around.

use kferry_ir::{Id, Number};
use kferry_spirv::spec::Op;

use super::{Better, Site, form};
use crate::general::editor::Editor;

pub fn rule(editor: &mut Editor, site: &Site) -> Option<Better> {
    match (site.op, site.operands) {
        (Op::SNegate | Op::Not, &[a]) => match editor.source(a) {
            (inner, &[x]) if inner == site.op => Some(Better::Value(x)),
            (Op::ISub, &[x, y]) if site.op == Op::SNegate => form(Op::ISub, &[y, x]),
            _ => None,
        },
        (Op::UConvert | Op::SConvert, &[a]) => conversion(editor, site, a),
        (_, &[a, b]) => {
            let [a, b] = editor.constant_last(site.op, [a, b]);
            identity(editor, site, a, b)
                .or_else(|| cancellation(editor, site, a, b))
                .or_else(|| gathered_constants(editor, site, a, b))
        }
        _ => None,
    }
}

fn identity(editor: &mut Editor, site: &Site, a: Id, b: Id) -> Option<Better> {
    let ones = editor.number(site.ty)?.mask();
    let bits = match (site.op, editor.splat_bits(b)) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, Some(0)) | (Op::IMul | Op::UDiv | Op::SDiv, Some(1)) => {
            None
        }
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, shift)
            if shift == Some(0) || editor.splat_bits(a) == Some(0) =>
        {
            None
        }
        (Op::BitwiseAnd | Op::BitwiseOr, _) if a == b => None,
        (Op::BitwiseAnd, Some(bits)) if bits == ones => None,
        (Op::BitwiseOr, Some(bits)) if bits == ones => Some(ones),
        (Op::IMul | Op::BitwiseAnd, Some(0)) | (Op::UMod | Op::SRem | Op::SMod, Some(1)) => Some(0),
        (Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod, _) if editor.splat_bits(a) == Some(0) => Some(0),
        (Op::ISub | Op::BitwiseXor, _) if a == b => Some(0),
        _ => return None,
    };
    Some(Better::Value(bits.map_or(a, |bits| editor.constant(site.ty, bits))))
}

fn cancellation(editor: &Editor, site: &Site, a: Id, b: Id) -> Option<Better> {
    match (site.op, editor.source(a), editor.source(b)) {
        (Op::IAdd, (Op::ISub, &[x, y]), _) if y == b => Some(Better::Value(x)),
        (Op::IAdd, _, (Op::ISub, &[x, y])) if y == a => Some(Better::Value(x)),
        (Op::ISub, (Op::IAdd, &[x, y]), _) | (Op::BitwiseXor, (Op::BitwiseXor, &[x, y]), _) if x == b || y == b => {
            Some(Better::Value(if x == b { y } else { x }))
        }
        (Op::ISub, _, (Op::ISub, &[x, y])) if x == a => Some(Better::Value(y)),
        (Op::IAdd, _, (Op::SNegate, &[y])) => form(Op::ISub, &[a, y]),
        (Op::IAdd, (Op::SNegate, &[x]), _) => form(Op::ISub, &[b, x]),
        (Op::ISub, _, (Op::SNegate, &[y])) => form(Op::IAdd, &[a, y]),
        _ => None,
    }
}

/// `(x op c) op d` becomes `x op e`.
fn gathered_constants(editor: &mut Editor, site: &Site, a: Id, d: Id) -> Option<Better> {
    let (inner, &[x, c]) = editor.source(a) else { return None };
    let [x, c] = editor.constant_last(inner, [x, c]);
    if !editor.is_constant(d) || !editor.is_constant(c) {
        return None;
    }
    let joining = match (inner, site.op) {
        (Op::IAdd, Op::IAdd) | (Op::ISub, Op::ISub) => Op::IAdd,
        (Op::IAdd, Op::ISub) | (Op::ISub, Op::IAdd) => Op::ISub,
        (Op::BitwiseOr, Op::BitwiseAnd) => {
            // A test of bits that were all just set, or that were all left alone.
            let (set, tested) = (editor.splat_bits(c)?, editor.splat_bits(d)?);
            let is_all_set = set & tested == tested;
            return match set & tested {
                0 => form(Op::BitwiseAnd, &[x, d]),
                _ => is_all_set.then(|| Better::Value(editor.constant(site.ty, tested))),
            };
        }
        _ if inner != site.op => return None,
        (Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, _) => inner,
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _) => {
            let sum = editor.splat_bits(c)?.checked_add(editor.splat_bits(d)?)?;
            let fits = sum < editor.number(site.ty)?.width().into();
            return if fits { form(inner, &[x, editor.constant(site.ty, sum)]) } else { None };
        }
        _ => return None,
    };
    form(inner, &[x, editor.evaluate(joining, site.ty, &[c, d])?])
}

/// Two changes of width become one, or none.
fn conversion(editor: &Editor, site: &Site, a: Id) -> Option<Better> {
    let (inner @ (Op::UConvert | Op::SConvert), &[x]) = editor.source(a) else { return None };
    let width = |ty| editor.number(ty).map(Number::width);
    let (first, middle, last) = (width(editor.type_of(x))?, width(editor.type_of(a))?, width(site.ty)?);
    let op = match () {
        () if last == first && first < middle => return Some(Better::Value(x)),
        () if last < first && last < middle => site.op,
        () if first < middle && first < last && (last < middle || inner == site.op || inner == Op::UConvert) => inner,
        () => return None,
    };
    // `OpUConvert` gives only unsigned types.
    let is_signed = editor.made_by(editor.lanes(site.ty).0).1.get(1) == Some(&1);
    if op == Op::UConvert && is_signed { None } else { form(op, &[x]) }
}

pub fn reduce_strength(editor: &mut Editor, site: &Site) -> Option<Better> {
    let (Op::IMul | Op::UDiv | Op::UMod, &[a, b]) = (site.op, site.operands) else { return None };
    let [a, b] = editor.constant_last(site.op, [a, b]);
    let power = editor.splat_bits(b).filter(|bits| bits.is_power_of_two())?;
    let (op, bits) = match site.op {
        Op::IMul => (Op::ShiftLeftLogical, power.ilog2().into()),
        Op::UDiv => (Op::ShiftRightLogical, power.ilog2().into()),
        _ => (Op::BitwiseAnd, power - 1),
    };
    form(op, &[a, editor.constant(site.ty, bits)])
}
