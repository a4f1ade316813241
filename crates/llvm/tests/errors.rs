//! What is refused, with which words, and where.

use kferry_llvm::read;

/// `»` marks where the error must start.
fn refused(marked: &str, message: &str) {
    let error = read(marked.replace('»', "").as_bytes()).expect_err(marked);
    assert!(error.message.contains(message), "{marked:.200}: {}", error.message);
    if let Some(start) = marked.find('»') {
        assert_eq!(error.span.map(|span| span.start), Some(start), "{marked}");
    }
}

#[test]
fn definitions() {
    for (text, message) in [
        ("»kernel void k() {}", "expected a definition of LLVM IR, found `kernel`"),
        ("@a = global [1 x i8] c»\"a", "this string has no end"),
        ("@a = global i8 0\n»@a = global i8 1", "`@a` is defined twice"),
        ("@a = global ptr »@b", "`@b` is not defined"),
        ("@a = global ptr addrspace(1) »@b\n@b = global i8 0", "`@b` has the type `ptr`, and `ptr addrspace(1)` is"),
        ("@a = global »%t undef", "`%t` is not defined"),
        ("@a = global float »0.1", "expected an exact `float`"),
        ("@a = global [2 x i8] »[i8 0]", "a constant does not fit its type"),
        ("@a = global [1 x i8] »[i16 0]", "a constant does not fit its type"),
        ("@a = global i8 0, align »3", "power of two"),
        ("»@a = global i8 0, comdat", "its comdat is not defined"),
        ("@a = global »<2 x {}> undef", "a vector's elements"),
        ("@a = global »i0 0", "width is out of range"),
        ("%t = type { »[1 x %t] }", "a struct holds itself"),
        ("@a = alias i8, ptr @b\n@b = alias i8, getelementptr (i8, ptr @a, i8 1)", "aliases form a cycle"),
        ("target datalayout = »\"e-i8:24\"", "malformed part, \"i8:24\""),
        ("!a = !{»!0}", "`!0` is not defined"),
        ("!0 = !{}\n»!0 = !{}", "`!0` is defined twice"),
        ("!0 = !DIFile(»line: 1)", "no such field"),
        ("define void @f() »{ ret void", "this has no `}`"),
    ] {
        refused(text, message);
    }
}

#[test]
fn instructions() {
    for (body, message) in [
        ("%a = add i32 %x, »%y\nret void", "`%y` is not defined"),
        ("%a = add i64 »%x, 1\nret void", "`%x` has the type `i32`, and `i64` is needed"),
        ("»%x = add i32 1, 1\nret void", "`%x` is defined twice"),
        ("%1 = add i32 1, 1\n»%1 = add i32 1, 1\nret void", "must be 2 or more"),
        ("%a = add i32 1, 1 »", "expected an instruction, found `}`"),
        ("br label »%nowhere", "`%nowhere` is not defined"),
        ("»br label %0", "the entry block"),
        ("»ret i32 0", "result type"),
        ("»%a = fadd i32 %x, %x\nret void", "types do not match"),
        ("»%a = and nsw i32 %x, %x\nret void", "a flag that is not for it"),
        ("»%a = zext i32 %x to i8\nret void", "cannot cast"),
        ("»%a = bitcast i32 %x to <3 x i8>\nret void", "cannot cast"),
        ("»%a = load i32, i32 %x\nret void", "needs a pointer"),
        ("»%a = getelementptr { i8 }, ptr %p, i32 0, i32 %x\nret void", "an index does not fit"),
        ("%a = extractvalue [2 x i8] undef, »2\nret void", "an index does not fit"),
        ("»%a = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>\nret void", "its mask"),
        ("»call void (i32) %p()\nret void", "too few arguments"),
        ("»%a = call void %p()\nret void", "cannot have a name"),
        ("»%a = add i32 %a, 1\nret void", "does not dominate"),
        (
            "br i1 true, label %a, label %b\na: %v = add i32 1, 1\nbr label %b\nb: »%w = freeze i32 %v\nret void",
            "dominate",
        ),
        ("br label %a\na: »%v = phi i32 [ 1, %a ]\nret void", "not the predecessors"),
        ("»switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na: ret void", "a case comes twice"),
        ("»ret void, !dbg !{}", "not a location"),
        ("%a = add i32 1, »add (i32 %x, i32 1)\nret void", "not constant"),
    ] {
        refused(&format!("define void @f(i32 %x, ptr %p) {{ {body}}}"), message);
    }
}

#[test]
fn limits() {
    let deep = |open: &str, middle: &str, close: &str| [&open.repeat(5000), middle, &close.repeat(5000)].concat();
    for text in [
        format!("@a = external global {}", deep("[1 x ", "i8", "]")),
        format!("@a = external global {}", deep("void (", "", ")*")),
        format!("@a = global i8 {}", deep("add (i8 1, i8 ", "1", ")")),
        format!("!0 = {}", deep("!{", "", "}")),
        format!("!0 = {}", deep("!DILexicalBlock(scope: ", "null", ")")),
        (0..300).map(|n| format!("%{n} = type {{ %{} }}\n", n + 1)).collect::<String>() + "%300 = type {}",
    ] {
        refused(&text, "nesting is deeper than 200");
    }
    let doubling: String = (1..60).map(|n| format!("%{n} = type {{ %{0}, %{0} }}\n", n - 1)).collect();
    refused(&format!("%0 = type {{}}\n{doubling}"), "a type has more than");
    refused(&format!("@a = global i8 {}", "1".repeat(20_001)), "more than 20000 digits");
    let splats: String = (0..99).map(|n| format!("@{n} = global <65536 x i8> splat (i8 undef)\n")).collect();
    refused(&splats, "expands to far more than its size");
}

#[test]
fn bitcode_errors_name_their_byte() {
    let bitcode = include_bytes!("modules/globals.bc");
    assert_eq!(read(&bitcode[..500]).unwrap_err().message, "bitcode at byte 32: the file is cut short");
    assert_eq!(read(&bitcode[..4]).unwrap_err().message, "bitcode at byte 4: the file holds no module");
    assert!(read(b"\xde\xc0\x17\x0b").unwrap_err().message.contains("wrapper"));
}
