//! The words of numeric literals, and the text that they are printed as.

use kferry_spirv::{AssembleOptions, Module, Names, assemble};

/// The bits of the constant and its printed form, or `None` if it is refused.
fn constant(declaration: &str, literal: &str) -> Option<(u64, String)> {
    let text = format!("%t = OpType{declaration}\n%c = OpConstant %t {literal}");
    let words = assemble(text.as_bytes(), &AssembleOptions::default()).ok()?;
    let module = Module::parse(&words).unwrap();
    let constant = module.instruction(1);
    let bits = constant.words()[3..].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
    Some((bits, Names::numeric().instruction_text(constant).replace("%2 = OpConstant %1 ", "")))
}

#[track_caller]
fn check(declaration: &str, accepted: &[(&str, u64, &str)], refused: &str) {
    for &(literal, bits, printed) in accepted {
        assert_eq!(constant(declaration, literal), Some((bits, printed.to_owned())), "{literal}");
        assert_eq!(constant(declaration, printed), Some((bits, printed.to_owned())), "{printed}");
    }
    for literal in refused.split(' ') {
        assert_eq!(constant(declaration, literal), None, "{literal}");
    }
}

#[test]
fn integers() {
    check(
        "Int 8 0",
        &[("+1", 1, "1"), ("010", 8, "8"), ("0XfF", 255, "255")],
        "-0 -1 256 0x100 08 0x 1.0 1e2 1u 0b1 --1",
    );
    check(
        "Int 8 1",
        &[("0x80", 0xFFFF_FF80, "-128"), ("-0x10", 0xFFFF_FFF0, "-16"), ("-0", 0, "0")],
        "128 -129 0200 -0xff",
    );
    check("Int 48 1", &[("0xffffffffffff", u64::MAX, "-1")], "0x1000000000000");
    check("Int 64 0", &[("0xffffffffffffffff", u64::MAX, "18446744073709551615")], "18446744073709551616");
    check("Int 64 1", &[("0x8000000000000000", 1 << 63, "-9223372036854775808")], "9223372036854775808");
}

#[test]
fn a_type_with_no_literals_takes_immediates() {
    check("Float 40", &[("!1 !2", 2 << 32 | 1, "!0x1 !0x2")], "1");
    assert_eq!(constant("Int 128 0", "!1 !0 !0 !0").unwrap().1, "!0x1 !0x0 !0x0 !0x0");
}

#[test]
fn singles() {
    let accepted = [
        ("-0", 0x8000_0000, "-0"),
        (".1", 0x3DCC_CCCD, "0.100000001"),
        ("100", 0x42C8_0000, "100"),
        ("0x0.001p0", 0x3980_0000, "0.000244140625"),
        ("0.0001", 0x38D1_B717, "9.99999975e-05"),
        ("123456789", 0x4CEB_79A3, "123456792"),
        ("999999936", 0x4E6E_6B27, "999999936"),
        ("-1e9", 0xCE6E_6B28, "-1e+09"),
        ("1e10", 0x5015_02F9, "1e+10"),
        ("1e-40", 0x1_16C2, "0x1.16c2p-133"),
        ("1e-50", 0, "0"),
        ("0x1.000003p0", 0x3F80_0001, "1.00000012"),
        ("0x1p99999999999999999999", 0x7F80_0000, "0x1p+128"),
        ("-0x1.0002p128", 0xFF80_0100, "-0x1.0002p+128"),
    ];
    check("Float 32", &accepted, ". 1e 1f 1e39 inf nan 0x1 0x1.8 0x1p 0x1p1x 0x1..p0");
}

#[test]
fn doubles() {
    let accepted = [
        ("0.1", 0x3FB9_9999_9999_999A, "0.10000000000000001"),
        ("1e16", 0x4341_C379_37E0_8000, "10000000000000000"),
        ("1e17", 0x4376_3457_85D8_A000, "1e+17"),
        ("0x1.ffffffffffffffffp0", 0x3FFF_FFFF_FFFF_FFFF, "1.9999999999999998"),
        ("5e-324", 1, "0x1p-1074"),
        ("0x1.8p1024", 0x7FF8 << 48, "0x1.8p+1024"),
    ];
    check("Float 64", &accepted, "1e309");
}

#[test]
fn narrow_floats_round_toward_zero() {
    check(
        "Float 16",
        &[("0.1", 0x2E66, "0x1.998p-4"), ("65520", 0x7BFF, "0x1.ffcp+15"), ("1e-7", 1, "0x1p-24")],
        "65536",
    );
    check("Float 16 BFloat16KHR", &[("0.1", 0x3DCC, "0x1.98p-4"), ("0x1.8p128", 0x7FC0, "0x1.8p+128")], "1e39");
    check("Float 8 Float8E5M2EXT", &[("65535", 0x7B, "0x1.cp+15"), ("-0x1p20", 0xFC, "-0x1p+16")], "65536");
}

#[test]
fn the_top_exponent_of_a_format_without_infinity_holds_numbers() {
    check(
        "Float 8 Float8E4M3EXT",
        &[("256", 0x78, "0x1p+8"), ("448", 0x7E, "0x1.cp+8"), ("0x1.ep8", 0x7F, "0x1.ep+8")],
        "449 0x1p9",
    );
    check("Float 6 Float6E2M3EXT", &[("5", 0x1A, "0x1.4p+2"), ("-0.13", 0x21, "-0x1p-3")], "7.9");
    check("Float 6 Float6E3M2EXT", &[("16", 0x1C, "0x1p+4"), ("1e-40", 0, "0x0p+0")], "31");
    check("Float 4 Float4E2M1EXT", &[("4", 6, "0x1p+2"), ("0.7", 1, "0x1p-1")], "7");
}

#[test]
fn scales_and_fixed_point_must_be_exact() {
    check("Float 8 Float8UnsignedE8M0EXT", &[("0.5", 0x7E, "0x1p-1"), ("0x1p128", 0xFF, "0x1p+128")], "0 -1 3");
    check("Float 8 MXInt8EXT", &[("-1", 0xC0, "-0x1p+0"), ("-2", 0x80, "-0x1p+1")], "2 0.3");
}
