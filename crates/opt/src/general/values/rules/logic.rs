//! Rules for truth values, comparisons and choices.

use kferry_ir::Number;
use kferry_spirv::spec::Op;

use super::{Better, Site, evaluate, form, form_with};
use crate::general::editor::Editor;

pub fn rule(editor: &mut Editor, site: &Site) -> Option<Better> {
    let (op, [a, b]) = match (site.op, site.operands) {
        (Op::LogicalNot, &[a]) => {
            return match editor.source(a) {
                (Op::LogicalNot, &[x]) => Some(Better::Value(x)),
                (op, operands) => form(opposite(op)?, operands),
            };
        }
        (op, &[a, b]) => (op, editor.constant_last(op, [a, b])),
        _ => return None,
    };
    let truth = match (op, editor.splat_bits(b)) {
        (Op::LogicalAnd | Op::LogicalEqual, Some(1)) | (Op::LogicalOr | Op::LogicalNotEqual, Some(0)) => {
            return Some(Better::Value(a));
        }
        (Op::LogicalAnd | Op::LogicalOr, Some(_)) => return Some(Better::Value(b)),
        (Op::LogicalAnd | Op::LogicalOr, None) => return (a == b).then_some(Better::Value(a)),
        (Op::LogicalEqual | Op::LogicalNotEqual, Some(_)) => return form(Op::LogicalNot, &[a]),
        (Op::ULessThan, Some(0)) => 0,
        (Op::UGreaterThanEqual, Some(0)) => 1,
        _ if a == b && opposite(op).is_some() => Number::Int(1).apply(op, &[0, 0], Number::Bool)?,
        _ => return None,
    };
    Some(Better::Value(editor.constant(site.ty, truth)))
}

/// Floats have none here: many drivers take an unordered comparison for an ordered one.
fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 6] = [
        [Op::IEqual, Op::INotEqual],
        [Op::LogicalEqual, Op::LogicalNotEqual],
        [Op::ULessThan, Op::UGreaterThanEqual],
        [Op::UGreaterThan, Op::ULessThanEqual],
        [Op::SLessThan, Op::SGreaterThanEqual],
        [Op::SGreaterThan, Op::SLessThanEqual],
    ];
    PAIRS.iter().find(|pair| pair.contains(&op)).map(|pair| if pair[0] == op { pair[1] } else { pair[0] })
}

/// Selects, and what is done to a select between constants.
pub fn choice(editor: &mut Editor, site: &Site) -> Option<Better> {
    if let (Op::Select, &[condition, yes, no]) = (site.op, site.operands) {
        let is_undefined = |id| editor.made_by(id).0 == Op::Undef;
        let is_truth = editor.type_of(condition) == site.ty;
        return match (editor.splat_bits(condition), editor.source(condition)) {
            (Some(bits), _) => Some(Better::Value(if bits == 1 { yes } else { no })),
            _ if yes == no || is_undefined(no) => Some(Better::Value(yes)),
            _ if is_undefined(yes) => Some(Better::Value(no)),
            (_, (Op::LogicalNot, &[opposite])) => form(Op::Select, &[opposite, no, yes]),
            _ => match (editor.splat_bits(yes).filter(|_| is_truth)?, editor.splat_bits(no)?) {
                (1, 0) => Some(Better::Value(condition)),
                (0, 1) => form(Op::LogicalNot, &[condition]),
                _ => None,
            },
        };
    }
    if opposite(site.op).is_none() && !matches!(site.op, Op::UConvert | Op::SConvert) {
        return None;
    }
    let (&first, rest) = site.operands.split_first()?;
    let (Op::Select, &[condition, yes, no]) = editor.source(first) else { return None };
    let mut outcome = |value| evaluate(editor, site.inst, &[&[value], rest].concat());
    form(Op::Select, &[condition, outcome(yes)?, outcome(no)?])
}

pub fn branch(editor: &Editor, site: &Site) -> Option<Better> {
    match (site.operands, editor.source(site.operands[0])) {
        (&[_, yes, no], (Op::LogicalNot, &[opposite])) => form(site.op, &[opposite, no, yes]),
        (&[_, yes, no, likely, unlikely], (Op::LogicalNot, &[opposite])) => {
            form_with(site.op, &[opposite, no, yes], &[unlikely, likely])
        }
        _ => None,
    }
}
