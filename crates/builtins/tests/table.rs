mod callers;

use std::collections::HashSet;

use kferry_builtins::{Builtin, Feature, Standard, Target, mangle, mangle_spir_1_2};

fn symbols(name: &str, target: &Target) -> Vec<String> {
    let overloads = Builtin::named(name.as_bytes()).unwrap().overloads(target);
    overloads.iter().map(|overload| mangle(name, &overload.parameters)).collect()
}

#[test]
fn every_overload_lowers_to_valid_code() {
    for target in callers::targets() {
        for name in Builtin::names() {
            let report = kferry_validate::validate(&callers::module(&name, &target), &Default::default());
            assert!(report.is_valid(), "{name}: {report:?}");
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

#[test]
fn symbols_abbreviate_and_order_qualifiers_as_each_dialect_does() {
    for (name, today, spir_1_2) in [
        ("vload4", "_Z6vload4mPU3AS1Kf", "_Z6vload4mPKU3AS1f"),
        ("remquo", "_Z6remquoDv3_fS_PDv3_i", "_Z6remquoDv3_fS_PDv3_i"),
        ("atomic_inc", "_Z10atomic_incPU3AS3Vj", "_Z10atomic_incPVU3AS3j"),
        ("get_work_dim", "_Z12get_work_dimv", "_Z12get_work_dimv"),
        ("read_imagef", "_Z11read_imagef20ocl_image1d_array_roDv2_i", "_Z11read_imagef16ocl_image1darrayDv2_i"),
    ] {
        let overloads = Builtin::named(name.as_bytes()).unwrap().overloads(&Target::default());
        let overload = overloads.iter().find(|overload| mangle(name, &overload.parameters) == today).expect(today);
        assert_eq!(mangle_spir_1_2(name, &overload.parameters), spir_1_2);
    }
}
