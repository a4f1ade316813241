//! Warnings for what a module uses and no rule covers, so that "valid" never claims too much.

use crate::prelude::*;

/// One belongs here if each instruction, built-in, mode and storage class that it adds has its rule.
const CHECKED: &str = include_str!("checked_extensions.txt");

pub fn warn(cx: &Context) {
    let preamble = cx.globals().take_while(|i| i.op() != Op::MemoryModel);
    for i in preamble.filter(|i| matches!(i.op(), Op::Extension | Op::ConditionalExtensionINTEL)) {
        let name = i.string();
        if !CHECKED.lines().any(|checked| checked == name) {
            let message = format_args!("the rules of {name} are not checked in full");
            cx.warn(i.fault("unchecked-extension", message));
        }
    }
}
