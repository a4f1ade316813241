//! Warnings for what a module uses and no rule covers, so that "valid" never claims too much.

use crate::prelude::*;

const CHECKED: &str = include_str!("checked_extensions.txt");

pub fn warn(cx: &Context) {
    let preamble = cx.globals().take_while(|i| i.op() != Op::MemoryModel);
    for i in preamble.filter(|i| matches!(i.op(), Op::Extension | Op::ConditionalExtensionINTEL)) {
        let name = i.string();
        if !CHECKED.lines().any(|checked| checked == name) {
            let message = format_args!("the rules of {name} are not checked, beyond its grammar");
            cx.warn(i.fault("unchecked-extension", message));
        }
    }
}
