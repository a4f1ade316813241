//! Algebra. A rule looks at one instruction and at how its operands are made, and may name a better way.

mod composite;
mod float;
mod image;
mod integer;
mod logic;
mod pointer;

use kferry_ir::{Id, Inst, Number, Operand};
use kferry_spirv::spec::{Decoration, Op};
use smallvec::SmallVec;

use crate::general::editor::Editor;

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    All,
    AccessChains,
    /// Shifts and masks for multiplying and dividing by powers of two. Drivers do better without it.
    Strength,
}

enum Better {
    Value(Id),
    Form(Op, SmallVec<[Operand; 4]>),
}

/// The instruction that a rule looks at.
struct Site<'a> {
    inst: Inst,
    op: Op,
    ty: Id,
    operands: &'a [u32],
}

fn form(op: Op, ids: &[Id]) -> Option<Better> {
    form_with(op, ids, &[])
}

fn form_with(op: Op, ids: &[Id], literals: &[u32]) -> Option<Better> {
    Some(Better::Form(op, Operand::ids(ids).chain(Operand::literals(literals)).collect()))
}

pub fn is_commutative(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd
            | Op::IMul
            | Op::FAdd
            | Op::FMul
            | Op::Dot
            | Op::BitwiseAnd
            | Op::BitwiseOr
            | Op::BitwiseXor
            | Op::LogicalAnd
            | Op::LogicalOr
            | Op::LogicalEqual
            | Op::LogicalNotEqual
            | Op::IEqual
            | Op::INotEqual
    )
}

/// Applies rules to an instruction until none fits.
pub fn rewrite(editor: &mut Editor, inst: Inst, rules: Rules) {
    for _ in 0..8 {
        // A rule may add constants to the module, so it looks at a copy. For two words, a call that copies is slow.
        let (short, long);
        let operands: &[u32] = match *editor.operands(inst) {
            ref few @ [first, ..] if few.len() <= 2 => {
                short = [first, few[few.len() - 1]];
                &short[..few.len()]
            }
            ref many => {
                long = SmallVec::<[u32; 8]>::from_slice(many);
                &long
            }
        };
        let site = Site { inst, op: editor.op(inst), ty: editor.result_type(inst), operands };
        let better = match rules {
            Rules::All => better(editor, &site),
            Rules::AccessChains => pointer::combine(editor, &site),
            Rules::Strength => integer::reduce_strength(editor, &site),
        };
        let (op, operands) = match better {
            Some(Better::Value(value)) if editor.type_of(value) == site.ty => return editor.replace(inst, value),
            // Before legalization, HLSL keeps a resource in a member of another type.
            Some(Better::Value(value))
                if site.op == Op::CompositeExtract && editor.is_reference(editor.type_of(value)) =>
            {
                return editor.replace(inst, value);
            }
            // Integer operations take operands of either signedness.
            Some(Better::Value(value))
                if site.op != Op::Bitcast && matches!(editor.number(site.ty), Some(Number::Int(_))) =>
            {
                (Op::Bitcast, [Operand::Id(value)].into_iter().collect())
            }
            Some(Better::Form(op, operands)) => (op, operands),
            _ => return,
        };
        // Others, such as `NoSignedWrap`, would be a promise about the new form.
        let is_kept = |(_, stated): (_, Inst)| {
            matches!(
                editor.stated_by(stated).0,
                Decoration::RelaxedPrecision | Decoration::NonUniform | Decoration::NoContraction
            )
        };
        if !editor.decorations(editor.result(inst)).all(is_kept) {
            return;
        }
        editor.reform(inst, op, operands);
    }
}

/// The constant that an instruction would give with these operands.
#[inline]
pub fn evaluate(editor: &mut Editor, inst: Inst, operands: &[u32]) -> Option<Id> {
    let (op, ty) = (editor.op(inst), editor.result_type(inst));
    let first = *operands.get(if op == Op::ExtInst { 2 } else { 0 })?;
    let is_known = |id| editor.is_constant(id) || editor.made_by(id).0 == Op::Undef;
    if ty == 0 || !is_known(first) { None } else { evaluate_on_constant(editor, inst, first, operands) }
}

/// `first` is the first of the operands that is a value.
#[inline(never)]
fn evaluate_on_constant(editor: &mut Editor, inst: Inst, first: Id, operands: &[u32]) -> Option<Id> {
    let (op, ty) = (editor.op(inst), editor.result_type(inst));
    if editor.is_modified(editor.result(inst)) {
        return None;
    }
    let only_moves = matches!(
        op,
        Op::CompositeExtract
            | Op::CompositeInsert
            | Op::CompositeConstruct
            | Op::VectorShuffle
            | Op::Select
            | Op::Bitcast
    );
    let is_float = |ty| matches!(editor.number(ty), Some(Number::Float(_)));
    if editor.facts.has_float_modes && !only_moves && (is_float(ty) || is_float(editor.type_of(first))) {
        return None;
    }
    editor.evaluate(op, ty, operands)
}

fn better(editor: &mut Editor, site: &Site) -> Option<Better> {
    match (site.op, site.operands) {
        (Op::Load | Op::Store, _) => return pointer::access(editor, site),
        (Op::BranchConditional, _) => return logic::branch(editor, site),
        (Op::Undef, _) => {
            return Some(editor.undefined(site.ty)).filter(|&id| id != editor.result(site.inst)).map(Better::Value);
        }
        (Op::CopyObject, &[value]) => return Some(Better::Value(value)),
        _ if editor.facts.has_images && image::takes_image_operands(site.op) => {
            return image::constant_offset(editor, site);
        }
        _ if site.ty == 0 || editor.is_modified(editor.result(site.inst)) || editor.is_storage_only(site.ty) => {
            return None;
        }
        _ => {}
    }
    if let Some(constant) = evaluate(editor, site.inst, site.operands) {
        return Some(Better::Value(constant));
    }
    composite::rule(editor, site)
        .or_else(|| match editor.number(site.ty) {
            Some(Number::Int(_)) => integer::rule(editor, site),
            Some(Number::Float(format)) => float::rule(editor, site, format),
            Some(Number::Bool) => logic::rule(editor, site),
            None => pointer::rule(editor, site),
        })
        .or_else(|| logic::choice(editor, site))
}

impl Editor<'_> {
    /// How a value is made, unless a decoration changes the meaning of that.
    #[inline]
    fn source(&self, id: Id) -> (Op, &[u32]) {
        if self.is_modified(id) { (Op::Nop, &[]) } else { self.made_by(id) }
    }

    /// The operands of a commutative instruction, with a constant last.
    fn constant_last(&self, op: Op, [a, b]: [Id; 2]) -> [Id; 2] {
        if is_commutative(op) && self.is_constant(a) { [b, a] } else { [a, b] }
    }
}
