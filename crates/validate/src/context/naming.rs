//! The names of opcodes and enumerants, for messages.

use std::fmt::Display;

use kferry_spirv::grammar::{Entry, OperandKind};
use kferry_spirv::spec::*;

pub trait Named: Copy {
    fn name(self) -> &'static str;
}

impl Named for Op {
    fn name(self) -> &'static str {
        self.entry().map_or("an unknown opcode", Entry::name)
    }
}

macro_rules! named {
    ($($kind:ident)*) => {$(
        impl Named for $kind {
            fn name(self) -> &'static str {
                OperandKind::$kind.enumerants().get(self.0).map_or("an unknown value", Entry::name)
            }
        }
    )*};
}

named! {
    AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel GroupOperation ImageFormat
    ImageOperands LoopControl MemoryAccess MemoryModel MemorySemantics Scope StorageClass
}

/// "A", "A or B", "A, B or C".
pub fn one_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => items.concat(),
    }
}
