//! Sets, freezes and folds specialization constants.

use kferry_base::Diagnostic;
use kferry_ir::{Inst, Module, Operand, Section};
use kferry_spirv::NumberType;
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;

/// A `SpecId` that the module lacks is no error, so that one list can serve many modules.
pub fn set_defaults(module: &mut Module, values: &[(u32, String)]) -> Result<(), Diagnostic> {
    let values: FxHashMap<u32, &str> = values.iter().map(|(number, text)| (*number, text.as_str())).collect();
    for inst in module.section(Section::Globals).to_vec() {
        let Some((number, &text)) = spec_id(module, inst).and_then(|number| values.get_key_value(&number)) else {
            continue;
        };
        set_default(module, inst, text).map_err(|wanted| {
            Diagnostic::error("spec-value", format!("specialization constant {number} takes {wanted}, not {text:?}"))
        })?;
    }
    Ok(())
}

/// The error says what the constant takes.
fn set_default(module: &mut Module, inst: Inst, text: &str) -> Result<(), String> {
    let bits = text.strip_prefix("!0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    if matches!(module.op(inst), Op::SpecConstantTrue | Op::SpecConstantFalse) {
        let op = match (text, bits) {
            ("true" | "1", _) | (_, Some(1..)) => Op::SpecConstantTrue,
            ("false" | "0", _) | (_, Some(0)) => Op::SpecConstantFalse,
            _ => return Err("true or false".to_owned()),
        };
        module.set_op(inst, op);
        return Ok(());
    }
    let ty = module.result_type(inst);
    let (op, operands) = module.made_by(ty);
    let number = NumberType::declared_by(op, &[&[ty], operands].concat()).ok_or("no single value")?;
    let mut words = Vec::new();
    match bits {
        Some(bits) => words = words_of_bits(number, bits).ok_or_else(|| number.to_string())?,
        None => number.encode(text.as_bytes(), &mut words).map_err(|_| number.to_string())?,
    }
    module.set_operands(inst, Operand::literals(&words));
    Ok(())
}

/// The bits must fit the type's words. Within a word, those beyond its width become what a literal must have there.
fn words_of_bits(number: NumberType, bits: u64) -> Option<Vec<u32>> {
    let (NumberType::Integer { width, .. } | NumberType::Float { width, .. }) = number;
    let spare = u64::BITS.checked_sub(width).filter(|&spare| spare < u64::BITS)?;
    let literal = match number {
        NumberType::Integer { signed: true, .. } => ((bits << spare) as i64 >> spare) as u64,
        _ => bits << spare >> spare,
    };
    let words = [literal as u32, (literal >> 32) as u32];
    (number.words() == 2 || bits >> 32 == 0).then(|| words[..number.words()].to_vec())
}

/// What is made of the frozen constants stays as it is, for [`fold`].
pub fn freeze(module: &mut Module, chosen: Option<&[u32]>) {
    let mut marks = Vec::new();
    for inst in module.section(Section::Globals).to_vec() {
        let frozen = match module.op(inst) {
            Op::SpecConstant => Op::Constant,
            Op::SpecConstantTrue => Op::ConstantTrue,
            Op::SpecConstantFalse => Op::ConstantFalse,
            _ => continue,
        };
        if chosen.is_none_or(|chosen| spec_id(module, inst).is_some_and(|number| chosen.contains(&number))) {
            module.set_op(inst, frozen);
            marks.extend(module.decorations(module.result(inst)).map(|(_, mark)| mark));
        }
    }
    // Only now, since constants may share a decoration through a group.
    marks.retain(|&mark| module.stated_by(mark).0 == Decoration::SpecId);
    marks.into_iter().for_each(|mark| module.remove(mark));
}

/// Each keeps its id. Merging it with an equal constant could make two types the same, which is not valid.
pub fn fold(module: &mut Module) {
    for inst in module.section(Section::Globals).to_vec() {
        if !module.ids(inst).all(|id| module.is_constant(id)) {
            continue;
        }
        match module.op(inst) {
            Op::SpecConstantComposite => module.set_op(inst, Op::ConstantComposite),
            Op::SpecConstantCompositeReplicateEXT => module.set_op(inst, Op::ConstantCompositeReplicateEXT),
            Op::SpecConstantOp => fold_operation(module, inst),
            _ => {}
        }
    }
    module.order_globals();
}

fn fold_operation(module: &mut Module, inst: Inst) {
    let (operands, first_new) = (module.operands(inst).to_vec(), module.bound());
    let value = module.evaluate(Op(operands[0] as u16), module.result_type(inst), &operands[1..]);
    let Some(made) = value.filter(|&id| module.is_constant(id)).and_then(|id| module.definition(id)) else { return };
    module.reform(inst, module.op(made), module.marked_operands(made).collect::<Vec<_>>());
    if module.result(made) >= first_new {
        module.remove(made);
    }
}

fn spec_id(module: &Module, inst: Inst) -> Option<u32> {
    module.decoration_value(module.result(inst), Decoration::SpecId)
}
