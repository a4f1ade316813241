mod callers;

use std::collections::HashSet;

use kferry_builtins::{Builtin, Feature, Standard, Target, mangle};

fn symbols(name: &str, target: &Target) -> Vec<String> {
    let overloads = Builtin::named(name.as_bytes()).unwrap().overloads(target);
    overloads.iter().map(|overload| mangle(name, &overload.parameters)).collect()
}

#[test]
fn every_overload_lowers_to_a_value_of_its_type() {
    for target in callers::targets() {
        for name in Builtin::names() {
            kferry_spirv::Module::parse(&callers::module(&name, &target)).expect(&name);
        }
    }
}

#[test]
fn every_name_is_found_and_has_distinct_overloads() {
    for name in Builtin::names() {
        assert_eq!(Builtin::named(name.as_bytes()).unwrap().name(), name);
        let overloads = Builtin::named(name.as_bytes()).unwrap().overloads(&callers::targets()[0]);
        let distinct: HashSet<_> = overloads.iter().map(|overload| &overload.parameters).collect();
        assert!(!overloads.is_empty() && distinct.len() == overloads.len(), "{name}");
    }
}

#[test]
fn near_misses_are_not_built_in() {
    for name in ["", "si", "sinf", "vload", "vload5", "convert_float_sat", "convert_int_rte_sat", "acos{", "cos\u{e9}"]
    {
        assert_eq!(Builtin::named(name.as_bytes()), None, "{name}");
    }
}

#[test]
fn a_target_has_only_its_own_overloads() {
    let mut target = Target::default();
    assert_eq!(symbols("cross", &target).len(), 6);
    assert!(symbols("ctz", &target).is_empty());
    target.features.set(Feature::Fp16, false);
    target.features.set(Feature::Fp64, false);
    assert_eq!(symbols("cross", &target), ["_Z5crossDv3_fS_", "_Z5crossDv4_fS_"]);
    assert_eq!(symbols("vload_half", &target).len(), 4);
    target.standard = Standard::Cl2_0;
    assert_eq!(symbols("vload_half", &target), ["_Z10vload_halfmPU3AS4KDh", "_Z10vload_halfmPU3AS2KDh"]);
}

#[test]
fn a_requirement_names_the_version_and_the_features() {
    let requirement = |name: &str| Builtin::named(name.as_bytes()).unwrap().requirement();
    assert_eq!(requirement("ctz"), "OpenCL C 2.0 or later");
    assert_eq!(requirement("convert_double4"), "cl_khr_fp64");
    assert_eq!(requirement("read_pipe"), "OpenCL C 2.0 or later and __opencl_c_pipes");
    assert!(
        requirement("sub_group_all").ends_with("one of cl_khr_subgroups, __opencl_c_subgroups, cl_intel_subgroups")
    );
}
