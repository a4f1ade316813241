//! Takes from functions the parameters and the results that nobody wants.

use kferry_ir::{Function, Id, Inst, Module, Operand, Type};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;

use crate::candidate::Wanted;
use crate::slice::can_stand_in;

/// What is left of a function's signature.
struct Narrowed {
    keeps_parameters: Vec<bool>,
    is_made_void: bool,
}

pub fn narrow(module: &mut Module, wanted: &mut Wanted) {
    let mut narrowed = FxHashMap::<Id, Narrowed>::default();
    module.edit_functions(|module, function| {
        let id = module.result(function.definition);
        narrowed.extend(narrow_one(module, function, wanted).map(|signature| (id, signature)));
    });
    if narrowed.is_empty() {
        return;
    }
    module.edit_functions(|module, function| {
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.code) {
            let (Op::FunctionCall, [callee, arguments @ ..]) = (module.op(*inst), module.operands(*inst)) else {
                continue;
            };
            let Some(signature) = narrowed.get(callee) else { continue };
            let kept = arguments.iter().zip(&signature.keeps_parameters).filter(|pair| *pair.1).map(|pair| *pair.0);
            let operands: Vec<Id> = [*callee].into_iter().chain(kept).collect();
            module.set_operands(*inst, Operand::ids(&operands));
            // The old call stays behind with its result, which its users will get a constant for.
            if signature.is_made_void {
                let void = module.declare(Op::TypeVoid, 0, &[]);
                let call = module.create_value(Op::FunctionCall, void, Operand::ids(&operands)).0;
                wanted.pass_on(std::mem::replace(inst, call), call);
            }
        }
    });
}

fn narrow_one(module: &mut Module, function: &mut Function, wanted: &Wanted) -> Option<Narrowed> {
    let (definition, result) = (function.definition, module.result_type(function.definition));
    if module.has_decoration(module.result(definition), Decoration::LinkageAttributes) && wanted.has(definition) {
        return None;
    }
    let parameters: Vec<Inst> =
        function.head.iter().copied().filter(|&inst| module.op(inst) == Op::FunctionParameter).collect();
    let is_used = |id: Id| function.code().any(|inst| wanted.has(inst) && module.ids(inst).any(|used| used == id));
    let is_needed = |inst: Inst| !can_stand_in(module, module.result_type(inst)) && is_used(module.result(inst));
    let keeps_parameters: Vec<bool> = parameters.iter().map(|&inst| wanted.has(inst) || is_needed(inst)).collect();
    let returns: Vec<Inst> = function.code().filter(|&inst| module.op(inst) == Op::ReturnValue).collect();
    let is_made_void =
        module.ty(result) != Type::Void && !returns.iter().chain([&definition]).any(|&inst| wanted.has(inst));
    if !is_made_void && !keeps_parameters.contains(&false) {
        return None;
    }
    let mut keeps = keeps_parameters.iter();
    function.head.retain(|inst| !parameters.contains(inst) || keeps.next() == Some(&true));
    let result = if is_made_void { module.declare(Op::TypeVoid, 0, &[]) } else { result };
    for &inst in returns.iter().filter(|_| is_made_void) {
        module.set_op(inst, Op::Return);
        module.set_operands(inst, []);
    }
    let kept = parameters.iter().zip(&keeps_parameters).filter(|pair| *pair.1).map(|pair| module.result_type(*pair.0));
    let types: Vec<Operand> = [result].into_iter().chain(kept).map(Operand::Id).collect();
    let signature = module.declare(Op::TypeFunction, 0, &types);
    module.set_result_type(definition, result);
    module.set_operand(definition, 1, signature);
    Some(Narrowed { keeps_parameters, is_made_void })
}
