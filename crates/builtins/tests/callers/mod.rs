//! Modules that call every overload. `cargo xtask builtins` shows the same ones to the peer's validator.

use kferry_builtins::{Base, Builtin, Feature, Overload, Special, Standard, Target};
use kferry_ir::{Builder, Id};
use kferry_spirv::spec::{FunctionControl, LinkageType, Op};

/// Between them, they have every overload.
pub fn targets() -> [Target; 2] {
    let mut newest = Target::default();
    newest.standard = Standard::Cl3_0;
    let mut named_spaces = newest;
    named_spaces.address_bits = 32;
    named_spaces.features.set(Feature::GenericAddressSpace, false);
    named_spaces.features.set(Feature::Pipes, false);
    [newest, named_spaces]
}

/// A module with a function for each overload of the name, which passes on its own parameters.
pub fn module(name: &str, target: &Target) -> Vec<u32> {
    let mut builder = Builder::new(target.address_bits);
    // OpenCL's environment lets a write name its level, and the validators refuse that in any module.
    let mut target = *target;
    target.features.set(Feature::MipmapImageWrites, false);
    let overloads = Builtin::named(name.as_bytes()).expect("a listed name is known").overloads(&target);
    for (number, overload) in overloads.iter().enumerate() {
        let function = add_caller(&mut builder, overload);
        builder.link(function, format!("caller{number}").as_bytes(), LinkageType::Export);
    }
    builder.finish(None).and_then(|module| module.to_words()).expect("the module is small")
}

fn add_caller(builder: &mut Builder, overload: &Overload) -> Id {
    let types: Vec<Id> = overload.parameters.iter().map(|parameter| parameter.declare(builder)).collect();
    let (function, result) = (builder.new_id(), overload.result.declare(builder));
    let mut arguments = builder.begin_function(function, result, &types, FunctionControl::None);
    builder.begin_body();
    if overload.takes_constant_last() {
        arguments[types.len() - 1] = builder.u32(4);
    }
    if overload.special == Special::Packet {
        arguments.extend([builder.u32(4); 2]);
    }
    let value = overload.lower(builder, &arguments);
    if overload.result.base == Base::Void && overload.result.pointer.is_none() {
        builder.effect(Op::Return, &[]);
    } else {
        assert_eq!(builder.type_of(value), result, "the result of {overload:?}");
        builder.effect(Op::ReturnValue, &[value]);
    }
    builder.end_function();
    function
}
