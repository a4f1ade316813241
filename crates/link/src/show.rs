//! Symbols and types, as messages show them.

use kferry_ir::{Id, Module, Section};
use kferry_spirv::grammar::OperandKind;
use kferry_spirv::spec::Op;

use crate::limits::{SHOWN_TYPE_BYTES, SHOWN_TYPE_DEPTH};

pub fn symbol(name: &[u8]) -> String {
    format!("\"{}\"", String::from_utf8_lossy(name))
}

pub fn enumerant(kind: OperandKind, value: u32) -> &'static str {
    kind.enumerants().get(value).map_or("?", |entry| entry.name())
}

/// By its debug name, if it has one.
pub fn variable(module: &Module, id: Id) -> String {
    let names_it = |&&inst: &&_| module.op(inst) == Op::Name && module.described_by(inst) == Some(id);
    let name = module.section(Section::Names).iter().find(names_it);
    name.map_or_else(|| "a variable".to_owned(), |&name| symbol(&module.string_at(name, 1)))
}

/// Much as C writes it, such as `void (CrossWorkgroup int32*, float32x4)`.
pub fn ty(module: &Module, ty: Id) -> String {
    let mut text = String::new();
    write_type(module, ty, SHOWN_TYPE_DEPTH, &mut text);
    text
}

fn write_type(module: &Module, ty: Id, depth: u32, out: &mut String) {
    let Some(depth) = depth.checked_sub(1) else { return out.push_str("...") };
    let list = |open: &str, types: &[Id], close: &str, out: &mut String| {
        out.push_str(open);
        for (place, &part) in types.iter().enumerate() {
            out.push_str(if place == 0 { "" } else { ", " });
            if out.len() > SHOWN_TYPE_BYTES {
                out.push_str("...");
                break;
            }
            write_type(module, part, depth, out);
        }
        out.push_str(close);
    };
    let space = |class| format!("{} ", enumerant(OperandKind::StorageClass, class));
    match module.made_by(ty) {
        (Op::TypeInt, &[width, 0]) => *out += &format!("int{width}"),
        (Op::TypeInt, &[width, _]) => *out += &format!("signed int{width}"),
        (Op::TypeFloat, &[width, ..]) => *out += &format!("float{width}"),
        (Op::TypeVector | Op::TypeMatrix, &[part, count]) => list("", &[part], &format!("x{count}"), out),
        (Op::TypeArray | Op::TypeRuntimeArray, &[element, ..]) => {
            let length = module.part_count(ty).map(|length| length.to_string()).unwrap_or_default();
            list("", &[element], &format!("[{length}]"), out);
        }
        (Op::TypeStruct, members) => list("struct {", members, "}", out),
        (Op::TypePointer, &[class, pointee]) => list(&space(class), &[pointee], "*", out),
        (Op::TypeUntypedPointerKHR, &[class]) => list(&space(class), &[], "*", out),
        (Op::TypeFunction, [result, parameters @ ..]) => {
            list("", &[*result], " ", out);
            list("(", parameters, ")", out);
        }
        (op, _) => *out += &op.entry().map_or("?", |entry| entry.name().trim_start_matches("OpType")).to_lowercase(),
    }
}
