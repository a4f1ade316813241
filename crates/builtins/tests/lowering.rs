//! Choices that a validator cannot see: which of several valid instructions and constants a call gets.

use kferry_builtins::{Builtin, Standard, Target, mangle};
use kferry_ir::Builder;
use kferry_spirv::spec::{FunctionControl, Op};
use kferry_spirv::{DisassembleOptions, Module, disassemble};

/// The listing of a call to this symbol, whose last arguments are these constants.
fn listing(symbol: &str, constants: &[u32]) -> String {
    let mut target = Target::default();
    target.standard = Standard::Cl3_0;
    let tail = symbol[2..].trim_start_matches(|letter: char| letter.is_ascii_digit());
    let name = &tail[..symbol[2..symbol.len() - tail.len()].parse().unwrap()];
    let overloads = Builtin::named(name.as_bytes()).unwrap().overloads(&target);
    let overload = overloads.iter().find(|overload| mangle(name, &overload.parameters) == symbol).unwrap();

    let mut builder = Builder::new(64);
    let open = &overload.parameters[..overload.parameters.len() - constants.len()];
    let types: Vec<_> = open.iter().map(|parameter| parameter.declare(&mut builder)).collect();
    let (function, void) = (builder.new_id(), builder.void());
    let mut arguments = builder.begin_function(function, void, &types, FunctionControl::None);
    arguments.iter().zip(["a", "b", "c"]).for_each(|(&id, name)| builder.name(id, name.as_bytes()));
    arguments.extend(constants.iter().map(|&constant| builder.u32(constant)));
    builder.begin_body();
    overload.lower(&mut builder, &arguments);
    builder.effect(Op::Return, &[]);
    builder.end_function();

    let (words, mut text) = (builder.finish(None).unwrap().to_words().unwrap(), Vec::new());
    disassemble(&Module::parse(&words).unwrap(), &DisassembleOptions::default(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn calls_get_their_instructions() {
    const FETCH_MIN: &str = "_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope";
    let cases: &[(&str, &[u32], &str)] = &[
        ("_Z7barrierj", &[1], "OpControlBarrier %uint_2 %uint_2 %uint_272"),
        ("_Z18work_group_barrierj12memory_scope", &[6, 2], "OpControlBarrier %uint_2 %uint_1 %uint_2576"),
        ("_Z17sub_group_barrierj", &[0], "OpControlBarrier %uint_3 %uint_3 %uint_0"),
        ("_Z14read_mem_fencej", &[2], "OpMemoryBarrier %uint_2 %uint_514"),
        (FETCH_MIN, &[3, 4], "OpAtomicUMin %uint %a %uint_3 %uint_772 %b"),
        (FETCH_MIN, &[0, 3], "OpAtomicUMin %uint %a %uint_0 %uint_0 %b"),
        ("_Z14atomic_cmpxchgPU3AS1Viii", &[], "OpAtomicCompareExchange %uint %a %uint_1 %uint_0 %uint_0 %c %b"),
        ("_Z15atomic_exchangePU3AS4VU7_Atomicdd", &[], "OpAtomicExchange %ulong"),
        ("_Z15get_global_sizej", &[3], "%ulong_1 = OpConstant"),
        ("_Z12convert_longc", &[], "OpSConvert %ulong %a"),
        ("_Z13convert_ulongc", &[], "OpSConvert %ulong %a"),
        ("_Z17convert_ulong_satc", &[], "OpSatConvertSToU %ulong %a"),
        ("_Z16convert_long_sath", &[], "OpUConvert %ulong %a"),
        ("_Z15convert_int_satj", &[], "OpSatConvertUToS %uint %a"),
        ("_Z16convert_char_sati", &[], "SaturatedConversion"),
        ("_Z17convert_float_rtnm", &[], "FPRoundingMode RTN"),
        ("_Z3dotDv4_hDv4_c", &[], "OpSUDot %uint %b %a"),
        ("_Z8upsamplech", &[], "s_upsample %a %b"),
        ("_Z10isnotequalDv2_dS_", &[], "%ulong_18446744073709551615 = OpConstant"),
        ("_Z31sub_group_non_uniform_broadcastij", &[1], "OpGroupNonUniformBroadcast %uint %uint_3 %a %uint_1"),
        ("_Z31sub_group_non_uniform_broadcastij", &[], "OpGroupNonUniformShuffle %uint %uint_3 %a %b"),
    ];
    for (symbol, constants, expected) in cases {
        let listing = listing(symbol, constants);
        assert!(listing.contains(expected), "{symbol} lacks `{expected}`:\n{listing}");
    }
}
