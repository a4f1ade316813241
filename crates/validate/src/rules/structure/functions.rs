//! Functions, their parameters, and calls.

use kferry_base::graph::Graph;

use crate::prelude::*;
use crate::rules::operations::logically_match_where;

pub const RULES: Rules = &[(&[Op::Function], function), (&[Op::FunctionCall], call)];

fn function(i: Inst) -> Check {
    let signature = i.arg(4).as_type();
    expect!(i.arg(4), signature.op() == Op::TypeFunction, "function-type", "an OpTypeFunction");
    i.result().must_have_type("function-result", i.cx.ty(signature.word(2)))?;
    let (mut wanted, mut given) = (signature.def().args_from(3), 0);
    let count = wanted.len();
    for parameter in parameters(i) {
        given += 1;
        if let Some(ty) = wanted.next() {
            i.cx.report(parameter.result().must_have_type("parameter-type", ty.as_type()));
        }
    }
    let fault = || i.fault("parameter-count", format_args!("it has {given} parameters, but {signature} has {count}"));
    if given < count {
        i.cx.warn(fault());
    }
    if given > count { Err(fault()) } else { Ok(()) }
}

/// That of an `OpFunction`, if its function type agrees.
pub fn result_type(function: Inst) -> Option<Ty> {
    let (ty, signature) = (function.ty(), function.arg(4).as_type());
    (ty.exists() && signature.op() == Op::TypeFunction && signature.word(2) == ty.id()).then_some(ty)
}

/// Those of an `OpFunction`.
pub fn parameters(function: Inst) -> impl Iterator<Item = Inst> {
    let after = std::iter::successors(Some(function.next()), |i| Some(i.next()));
    after
        .take_while(|i| !matches!(i.op(), Op::Label | Op::FunctionEnd | Op::Nop))
        .filter(|i| i.op() == Op::FunctionParameter)
}

fn call(i: Inst) -> Check {
    let (cx, callee) = (i.cx, i.arg(3).def());
    expect!(i.arg(3), callee.op() == Op::Function, "call-function", "a function");
    let Some(result) = result_type(callee) else { return Ok(()) };
    i.result().must_have_type("call-result", result)?;
    let signature = callee.arg(4).as_type();
    let (arguments, parameters) = (i.args_from(4), signature.def().args_from(3));
    let (given, count) = (arguments.len(), parameters.len());
    ensure!(i, given == count, "call-count", "it passes {given} arguments, but {callee} takes {count}");
    for (argument, ty) in arguments.zip(parameters.map(Arg::as_type)) {
        if argument.ty() != ty && !(cx.options.before_hlsl_legalization && point_alike(argument.ty(), ty)) {
            argument.must_have_type("call-argument", ty)?;
        }
        if crate::rules::memory::logical_pointers::is_logical(ty) && !cx.relaxes_logical_pointers() {
            logical_argument(argument, StorageClass(ty.word(2)))?;
        }
    }
    Ok(())
}

/// The parameter's types may lack decorations of the argument's, but have no others.
fn point_alike(argument: Ty, parameter: Ty) -> bool {
    let covers = |given: Ty, wanted: Ty| {
        wanted.cx.decorations(wanted.id()).iter().all(|decor| {
            let own = given.cx.decorations_at(given.id(), decor.member);
            own.iter().any(|own| own.kind == decor.kind && own.parameters == decor.parameters)
        })
    };
    [argument.op(), parameter.op()] == [Op::TypePointer; 2]
        && covers(argument, parameter)
        && logically_match_where(argument.pointee(), parameter.pointee(), covers)
}

fn logical_argument(argument: Arg, class: StorageClass) -> Check {
    use StorageClass as S;
    let (i, cx) = (argument.inst, argument.inst.cx);
    match class {
        S::UniformConstant => return Ok(()),
        S::Function | S::Private | S::Workgroup | S::AtomicCounter | S::TileImageEXT | S::ShaderRecordBufferKHR => {}
        S::StorageBuffer => {
            i.needs("call-pointer-class", "a StorageBuffer argument", &[Capability::VariablePointersStorageBuffer])?;
        }
        _ => {
            return Err(
                argument.fault("call-pointer-class", format_args!("{} pointers cannot be passed", class.name()))
            );
        }
    }
    let value = argument.def();
    let is_declaration = value.is_variable() || matches!(value.op(), Op::FunctionParameter | Op::BufferPointerEXT);
    let is_allowed = is_declaration || crate::rules::memory::logical_pointers::may_vary(cx, class);
    expect!(argument, is_allowed, "call-pointer-object", "a variable or a parameter");
    Ok(())
}

/// Vulkan allows no recursion in what an entry point reaches.
pub fn check_recursion(cx: &Context) {
    if !cx.is_vulkan() {
        return;
    }
    let place = |id: &u32| cx.function_index(*id).map(|index| index as u32);
    let calls: Graph = cx.functions().iter().map(|function| function.callees.iter().filter_map(place)).collect();
    let mut is_done = vec![false; calls.node_count()];
    for caller in calls.postorder(cx.entry_points().filter_map(|entry| place(&entry.function))) {
        if let Some(&callee) = calls.successors(caller).iter().find(|&&callee| !is_done[callee as usize]) {
            let [caller, callee] = [caller, callee].map(|place| cx.def(cx.functions()[place as usize].id));
            let message = format_args!("its call of {callee} closes a cycle, and Vulkan allows no recursion");
            cx.report(Err(caller.fault("call-recursion StandaloneSpirv-None-04634", message)));
        }
        is_done[caller as usize] = true;
    }
}
