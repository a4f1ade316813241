//! Sizes, alignments and offsets.

use kferry_llvm::{Layout, read};

/// The size, the alignment and the fields' offsets.
fn measure(layout: &str, ty: &str) -> Option<(u64, u64, Vec<u64>)> {
    let text = format!("target datalayout = \"{layout}\"\n%opaque = type opaque\n@g = external global {ty}");
    let module = read(text.as_bytes()).unwrap();
    let (layout, types, ty) = (Layout::of(&module).unwrap(), &module.types, module.variables[0].symbol.value_type);
    let offsets = if text.ends_with(['}', '>']) && text.contains('{') {
        layout.field_offsets(types, ty).collect()
    } else {
        vec![]
    };
    Some((layout.size_of(types, ty)?, layout.align_of(types, ty)?, offsets))
}

#[test]
fn scalars_and_vectors() {
    for (layout, ty, size, align) in [
        ("", "i1", 1, 1),
        ("", "i24", 4, 4),
        ("", "i64", 8, 4),
        ("i64:64", "i65", 16, 8),
        ("f80:128", "x86_fp80", 16, 16),
        ("", "<3 x float>", 16, 16),
        ("v96:32", "<3 x float>", 12, 4),
        ("", "<9 x i1>", 2, 2),
        ("p:32:32-p1:64:64", "[3 x ptr addrspace(1)]", 24, 8),
        ("p:32:32-p1:64:64", "[3 x ptr addrspace(2)]", 12, 4),
    ] {
        assert_eq!(measure(layout, ty), Some((size, align, vec![])), "{ty} under {layout}");
    }
}

#[test]
fn structs_are_padded_unless_packed() {
    assert_eq!(measure("", "{ i8, { i16, i8 }, double, i8 }"), Some((24, 8, vec![0, 2, 8, 16])));
    assert_eq!(measure("", "<{ i8, { i16, i8 }, double, i8 }>"), Some((14, 1, vec![0, 1, 5, 13])));
    assert_eq!(measure("", "{}"), Some((0, 1, vec![])));
}

#[test]
fn some_types_have_no_size() {
    assert_eq!(measure("", "{ i8, %opaque }"), None);
    assert_eq!(measure("", "[9223372036854775807 x i32]"), None);
}
