//! Calls the library through its exported names. `cargo xtask library` does so from C and C++, beside the peer.

mod client;
mod declarations;

use std::ptr::{null, null_mut};

use client::{Context, checked, optimize};
use declarations::*;
use kferry_capi as _;

const SHADER: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %1 "main" %2
OpExecutionMode %1 OriginUpperLeft
OpDecorate %2 Location 0
%3 = OpTypeVoid
%4 = OpTypeFunction %3
%5 = OpTypeFloat 32
%6 = OpTypePointer Output %5
%2 = OpVariable %6 Output
%7 = OpConstant %5 1.5
%1 = OpFunction %3 None %4
%8 = OpLabel
%9 = OpFAdd %5 %7 %7
OpStore %2 %9
OpReturn
OpFunctionEnd
"#;

const NO_HEADER: u32 = 1 << 5;

fn shader() -> (Context, Vec<u32>) {
    let context = Context::new(VULKAN_1_1);
    let words = context.assemble(SHADER).unwrap();
    (context, words)
}

#[test]
fn text_comes_back_from_either_byte_order() {
    let (context, words) = shader();
    assert_eq!(words[1], 0x1_0300);
    assert_eq!(context.disassemble(&words, NO_HEADER).unwrap(), SHADER);
    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(context.disassemble(&swapped, NO_HEADER).unwrap(), SHADER);
    assert_eq!(context.validate(&swapped), Ok(()));
}

#[test]
fn text_ends_at_a_terminator() {
    let (context, words) = shader();
    assert_eq!(context.assemble(&format!("{SHADER}\0nonsense")).unwrap(), words);
    assert_eq!(context.assemble("").unwrap().len(), 5);
}

#[test]
fn a_fault_in_text_has_its_place() {
    let failure = Context::new(VULKAN_1_1).assemble("OpNop\nOpCapability Nothing").unwrap_err();
    assert_eq!((failure.status, failure.position), (INVALID_TEXT, [1, 13, 19]));
}

#[test]
fn the_parser_calls_back_up_to_a_fault() {
    let ((context, words), mut found) = (shader(), Vec::new());
    context.parse(&words, &mut found).unwrap();
    assert_eq!(found.len(), SHADER.lines().count());
    assert_eq!(found[10].0, 43);
    assert_eq!(found[10].1[2], Operand { offset: 3, word_count: 1, operand_type: 9, number: [3, 32, 0] });

    found.clear();
    let failure = context.parse(&words[..9], &mut found).unwrap_err();
    assert_eq!((failure.status, failure.position[2], found.len()), (INVALID_BINARY, 2, 1));
}

#[test]
fn the_status_tells_the_kind_of_a_broken_rule() {
    let context = Context::new(VULKAN_1_1);
    let cases = [
        ("OpStore %2 %9", "OpStore %2 %99", INVALID_ID),
        ("OpFAdd", "OpIAdd", INVALID_DATA),
        ("OpReturn", "OpBranch %8", INVALID_CFG),
        ("OpReturn", "OpCapability Shader OpReturn", INVALID_LAYOUT),
        ("OpReturn", "OpEmitVertex OpReturn", INVALID_CAPABILITY),
    ];
    for (old, new, status) in cases {
        let failure = context.validate(&context.assemble(&SHADER.replace(old, new)).unwrap()).unwrap_err();
        assert_eq!(failure.status, status, "{failure:?}");
    }
}

#[test]
fn null_pointers_are_refused() {
    let (context, words) = shader();
    let (start, count) = (words.as_ptr(), words.len());
    let status = |call: &dyn Fn(Out<Diagnostic>) -> i32| checked(call).unwrap_err().status;
    // SAFETY: each pointer is null or valid.
    unsafe {
        assert_eq!(status(&|why| spvValidateBinary(null_mut(), start, count, why)), INVALID_TABLE);
        assert_eq!(status(&|why| spvValidateBinary(context.0, null(), count, why)), INVALID_BINARY);
        assert_eq!(status(&|why| spvBinaryToText(context.0, start, count, 0, null_mut(), why)), INVALID_POINTER);
        assert_eq!(status(&|why| spvTextToBinary(context.0, null(), 1, null_mut(), why)), INVALID_TEXT);
        assert_eq!(spvOptimizerRun(null_mut(), start, count, null_mut(), null_mut()), INVALID_POINTER);
    }
    assert!(Context::new(-1).0.is_null());
}

#[test]
fn threads_get_one_result_from_the_optimizer() {
    let (context, words) = shader();
    let work = || context.disassemble(&optimize(&words, "-O", true).unwrap(), 0).unwrap();
    let text = work();
    assert!(!text.contains("OpFAdd") && text.contains(" 3\n"), "{text}");
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(work(), text)))));
}

#[test]
fn the_optimizer_tells_why_it_fails() {
    let (context, words) = shader();
    assert!(optimize(&words, "--no-such-pass", true).unwrap_err().contains("names no pass"));
    assert!(optimize(&words, "--loop-fusion=2", true).unwrap_err().contains("not implemented"));
    let invalid = context.assemble(&SHADER.replace("OpFAdd", "OpIAdd")).unwrap();
    assert!(optimize(&invalid, "--strip-debug", true).unwrap_err().contains("OpIAdd"));
    assert_eq!(optimize(&invalid, "--strip-debug", false).unwrap()[5..], invalid[5..]);
}

/// A panic that left the library would end the process.
#[test]
fn damaged_modules_give_a_result_or_a_reason() {
    let (context, words) = shader();
    let mut refused = 0;
    for index in 0..words.len() {
        for word in [0, 1, 5, 8, words[index] ^ 1, words[index] ^ 1 << 16] {
            let damaged = [&words[..index], &[word], &words[index + 1..]].concat();
            let is_parsed = context.parse(&damaged, &mut Vec::new()).is_ok();
            assert_eq!(context.disassemble(&damaged, 0).is_ok(), is_parsed);
            let is_valid = context.validate(&damaged).is_ok();
            let outcomes = [optimize(&damaged, "-O", false), context.link(&[&damaged], 0).map_err(|why| why.message)];
            for reason in outcomes.into_iter().filter_map(Result::err) {
                assert!(!is_valid && !reason.is_empty(), "word {index} as {word:#x}: {reason}");
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn the_linker_resolves_imports() {
    let context = Context::new(UNIVERSAL_1_3);
    let [import, export] = ["Import", "Export"].map(|linkage| {
        let text = format!(
            r#"OpCapability Kernel  OpCapability Linkage  OpMemoryModel Logical OpenCL
            OpDecorate %n LinkageAttributes "n" {linkage}
            %int = OpTypeInt 32 0  %pointer = OpTypePointer CrossWorkgroup %int
            %n = OpVariable %pointer CrossWorkgroup"#
        );
        context.assemble(&text).unwrap()
    });
    let library = context.disassemble(&context.link(&[&import, &export], 1).unwrap(), 0).unwrap();
    assert!(library.contains("Export") && !library.contains("Import"), "{library}");
    assert_eq!(context.link(&[&import], 0).unwrap_err().status, INVALID_BINARY);
    assert_eq!(context.link(&[&export], 1 << 20).unwrap_err().status, INVALID_VALUE);
}

#[test]
fn the_headers_passes_are_flags_of_the_optimizer() {
    let lines = include_str!("../../include/spirv-tools/kferry_passes.hpp").lines();
    let flags: Vec<_> = lines.filter_map(|line| line.strip_prefix("KFERRY_PASS(")?.split('"').nth(1)).collect();
    assert!(flags.len() > 60);
    flags
        .iter()
        .for_each(|flag| assert!(kferry_opt::flag_argument(flag.split('=').next().unwrap()).is_some(), "{flag}"));
}
