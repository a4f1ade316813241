//! Whole modules. Each `modules/NAME.bc` is `llvm-as-22 <NAME.ll` (`llvm-as-14` for typed pointers), and
//! `cargo xtask llvm read modules` confirms that LLVM reads both as we do.

use std::fs;
use std::path::Path;

use kferry_llvm::{Module, Name, Op, print, read};

fn file(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap()
}

fn printed(bytes: &[u8]) -> String {
    let mut module = read(bytes).unwrap();
    module.source_filename = Name::EMPTY;
    print(&module).unwrap()
}

#[test]
fn text_and_bitcode_print_as_the_text() {
    for name in ["debug", "globals", "instructions", "typed_pointers"] {
        let text = String::from_utf8(file(&format!("modules/{name}.ll"))).unwrap();
        assert_eq!(printed(text.as_bytes()), text, "{name}.ll");
        assert_eq!(printed(&file(&format!("modules/{name}.bc"))), text, "{name}.bc");
    }
}

#[test]
fn old_syntax_prints_as_todays() {
    for name in ["llvm_3_2", "llvm_3_7"] {
        let expected = String::from_utf8(file(&format!("old/{name}.printed"))).unwrap();
        assert_eq!(printed(&file(&format!("old/{name}.ll"))), expected);
        assert_eq!(printed(expected.as_bytes()), expected);
    }
}

#[test]
fn wrapped_and_padded_bitcode_is_read() {
    let bitcode = file("modules/globals.bc");
    let header = [0x0b17_c0de, 0, 20, bitcode.len() as u32, 7].map(u32::to_le_bytes);
    assert_eq!(printed(&[header.as_flattened(), &bitcode, b"more"].concat()), printed(&bitcode));
    assert_eq!(printed(&[&bitcode[..], &[0; 12]].concat()), printed(&bitcode));
}

#[test]
fn text_is_read_however_it_was_saved() {
    let text = String::from_utf8(file("modules/instructions.ll")).unwrap();
    let saved = [b"\xef\xbb\xbf; caf\xe9\r\n/* a\r\nb */", text.trim_end().replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(printed(&saved), text);
}

#[test]
fn other_spellings_give_the_same_module() {
    let pairs = [
        ("@a = global <2 x i8> splat (i8 255)", "@a = global <2 x i8> <i8 -1, i8 u0xff>"),
        ("@a = global [2 x i8] [i8 97, i8 92]", r#"@"\61" = global [2 x i8] c"a\\""#),
        ("@a = global { i8, float } { i8 0, float 0.0 }", "@a = global { i8, float } zeroinitializer"),
        ("@a = global half -1.5e+0", "@a = global half 0xHBE00"),
        ("@a = global i128 s0xF0", "@a = global i128 -16"),
        ("@a = global i8* @a", "@a = global ptr @a"),
        ("!a = !{!0}\n!a = !{!0}\n!0 = !{!{}}", "!a = !{!5, !5}\n!5 = !{!2}\n!2 = !{}"),
        ("declare void @f() #3 #4\nattributes #3 = { cold align=8 }", "declare void @f() cold align 8"),
        (
            "define void @f() { call void @llvm.trap() ret void uselistorder ptr @f, { 1, 0 } }\n^0 = flags: 8",
            "define void @f() { call void () @llvm.trap() ret void }\ndeclare void @llvm.trap()",
        ),
    ];
    for (one, other) in pairs {
        assert_eq!(printed(one.as_bytes()), printed(other.as_bytes()));
    }
}

#[test]
fn locations_name_their_files_in_old_and_new_metadata() {
    let first_place = |module: &Module| {
        let insts = module.functions.iter().flat_map(|function| &function.insts);
        let load = insts.filter(|inst| matches!(inst.op, Op::Load { .. })).find_map(|inst| inst.location).unwrap();
        let location = module.location(load).unwrap();
        let (directory, name) = module.source_file(location.scope).unwrap();
        format!("{}/{}:{}:{}", directory.escape_ascii(), name.escape_ascii(), location.line, location.column)
    };
    assert_eq!(first_place(&read(&file("old/llvm_3_2.ll")).unwrap()), "/src/k.cl:7:3");
    assert_eq!(first_place(&read(&file("modules/typed_pointers.bc")).unwrap()), "/src/walk.cl:7:3");
}
